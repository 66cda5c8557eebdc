"""Has the population moved?"""

from dataclasses import replace

import numpy as np

from lendwood.model.bands import Bands
from lendwood.model.credit_model import CreditModel
from lendwood.runtime.arrays import Floats, Ints
from lendwood.runtime.parallel import run
from lendwood.studies.later_rows import LaterRows
from lendwood.studies.reference import Reference
from lendwood.validation.results import Stability
from lendwood.validation.sharing import shared_noise
from lendwood.validation.stability import MISSING, NEW, stability
from lendwood.wording.findings import Finding

STATUS_LEVELS = {"stable": "good", "shifted": "warning", "alarm": "alarm"}
_MOST_UNMEASURED = 0.25
_MOST_BY_SELECTION = 2.0  # of PSI


def drift(
    model: CreditModel, book: LaterRows, pd: Floats, reference: Reference, shared: list[Ints]
) -> tuple[Stability, tuple[Stability, ...]]:
    """Of the score, and of each column, largest first."""
    dataset, truth, baseline = book.dataset, book.dataset.truth, model.baseline
    firms = reference.size, truth.independent_firms

    def noise(then: float | None, bins: Ints) -> float:
        """A later book may have fewer cores. But values that only now repeat are a fault in it."""
        most = _MOST_UNMEASURED if then is None else 4 * then
        return max(then or 0, min(shared_noise(bins, truth, shared), most))

    def of(column: int) -> Stability:
        profile, predictor = baseline.columns[column], model.schema.predictors[column]
        places = profile.bins.positions(dataset.values[:, column].copy())
        places[book.unseen.get(column, [])] = len(profile.bins)
        labels = [*profile.bins.labels(predictor.levels), NEW]
        blanks = truth.mean(places == len(profile.bins) - 1)
        then = np.append(profile.expected(reference.truth.weight, blanks), 0)
        values = dataset.values[:, column]
        is_absent = truth.mean(book.doubtful[:, column]) > 0.5 + then[-2]
        is_stuck = (
            truth.mean(values == np.sort(values)[len(values) // 2]) > 0.95 and profile.fullest < 0.8
        )
        # No few core enterprises explain a column that has failed as a whole.
        extra = 0 if (is_broken := is_absent or is_stuck) else noise(profile.shared_noise, places)
        sizes = 1 / (1 / firms[0] + extra), 1 / (1 / firms[1] + extra)
        now = np.bincount(places, truth.weight, len(labels)).astype(float)
        found = stability(predictor.name, labels, then, now, sizes, len(baseline.columns))
        # Shares that were not kept by score cannot tell a move from the effect of the selection.
        is_selected = reference.cutoff or reference.rate != baseline.rates[:2][-1]
        if (
            profile.shared_noise is None
            and is_selected
            and not is_broken
            and found.status == "alarm"
        ):
            level = max(found.alarm_noise, _MOST_BY_SELECTION)
            return replace(
                found, alarm_noise=level, status="alarm" if found.psi > level else "shifted"
            )
        return found

    score = reference.score_drift(
        pd, truth, noise(baseline.shared_noise, Bands.of(pd).positions(pd))
    )
    columns = run(of, range(len(baseline.columns)))
    return score, tuple(sorted(columns, key=lambda each: -each.psi))


def drift_findings(score: Stability, columns: tuple[Stability, ...]) -> list[Finding]:
    found = []
    if score.status != "stable":
        found.append(Finding(STATUS_LEVELS[score.status], f"score_{score.status}", psi=score.psi))
    for column in columns:
        if column.status != "stable":
            code = f"column_{column.status}"
            found.append(
                Finding(STATUS_LEVELS[column.status], code, column=column.name, psi=column.psi)
            )
        elif dict(zip(column.bins, column.actual, strict=True)).get(MISSING) == 1:
            found.append(Finding("note", "all_blank", column=column.name))
    return found
