"""What each column tells by itself: weights of evidence and the information value."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtri

from lendwood.runtime.arrays import Floats, Ints
from lendwood.schema.truth import Truth, as_count
from lendwood.validation.results import Evidence, EvidenceBin


def evidence(
    column: str, labels: Sequence[str], bins: Ints, truth: Truth, sizes: Sequence[float]
) -> Evidence:
    """`sizes` are the independent rows of each class. A bin that lacks a class gets half a row."""
    tally = np.bincount(2 * bins + truth.risky, truth.weight, 2 * len(labels)).reshape(-1, 2)
    used = np.flatnonzero(tally.any(axis=1))
    tally = tally[used]
    shares: Floats = np.where(tally > 0, tally, truth.class_weights() / 2) / tally.sum(axis=0)
    woe = np.log(shares[:, 0] / shares[:, 1])
    lines = (
        EvidenceBin(
            labels[place],
            as_count(both.sum()),
            both.sum() / tally.sum(),
            as_count(both[1]),
            both[1] / both.sum(),
            float(weight),
        )
        for place, both, weight in zip(used.tolist(), tally, woe, strict=True)
    )
    noise = chdtri(max(len(used) - 1, 1), 0.01) * (1 / sizes[0] + 1 / sizes[1])
    return Evidence(column, float((shares[:, 0] - shares[:, 1]) @ woe), float(noise), tuple(lines))
