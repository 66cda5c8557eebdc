"""Errors and cost by cut-off."""

import numpy as np

from lendwood.runtime.arrays import Bools, Floats
from lendwood.schema.truth import Truth
from lendwood.validation.confusion import Counts
from lendwood.validation.results import CutoffRow, Decisions

_ROUND_CUTOFFS = [
    *(step / scale for scale in (1000, 100) for step in (1, 1.5, 2, 3, 5, 7)),
    *(step / 100 for step in (10, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90)),
]


def cutoff_for(cost_ratio: float) -> float:
    """The PD at which passing a firm and refusing it cost the same."""
    return 1 / (1 + cost_ratio)


def decisions(
    pd: Floats, refused: Bools, truth: Truth, cutoff: float, default_rate: float
) -> Decisions:
    """`refused` holds the decisions under test, which rows took from their own fold's cut-off."""
    cost_ratio = (1 - cutoff) / cutoff

    def row(at: float, counts: Counts) -> CutoffRow:
        wrongly_refused = (1 - default_rate) * counts.type_i_error
        missed = default_rate * counts.type_ii_error
        return CutoffRow(
            cutoff=at,
            refused=wrongly_refused + default_rate - missed,
            type_i_error=counts.type_i_error,
            type_ii_error=counts.type_ii_error,
            cost=wrongly_refused + cost_ratio * missed,
        )

    counts = Counts.of(truth.risky, refused, truth.weight)
    chosen = row(cutoff, counts)
    others = [
        row(at, Counts.of(truth.risky, pd >= at, truth.weight))
        for at in _ROUND_CUTOFFS
        if not np.isclose(at, cutoff)
    ]
    by_cutoff = sorted([chosen, *others], key=lambda line: line.cutoff)
    return Decisions(cost_ratio, counts, chosen, tuple(by_cutoff))
