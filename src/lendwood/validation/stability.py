"""Change in a population: PSI, grade concentration and migration."""

import math
from collections.abc import Sequence

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.validation.results import Concentration, Migration, Stability

MISSING, OTHER = "(missing)", "(other)"
SHIFTED, ALARM = 0.10, 0.25  # the rules of thumb


def stability(
    name: str,
    bins: Sequence[str],
    expected: Floats,
    actual: Floats,
    firms: tuple[int, int],
    among: int = 1,
) -> Stability:
    """PSI between two sets of counts, which come from so many firms each.

    Half a firm is added to each bin, which keeps the index finite where one side is empty. Size
    is counted in firms because a firm's rows are near copies of each other. An alarm must also
    beat the noise of the largest `among` so many indices, or wide files would raise one by chance.
    """
    from scipy.special import chdtri  # here, because scoring imports this file and must be quick

    used = (expected > 0) | (actual > 0)
    shares = [counts[used] / counts.sum() for counts in (expected, actual)]
    then, now = (
        (share * size + 0.5) / (size + 0.5 * len(share))
        for share, size in zip(shares, firms, strict=True)
    )
    psi = float(np.sum((now - then) * np.log(now / then)))
    quantiles = chdtri(max(len(now) - 1, 1), [0.01, 0.01 / among])
    noise, widest_noise = ((1 / firms[0] + 1 / firms[1]) * quantiles).tolist()
    exceeded = (psi > max(noise, SHIFTED)) + (psi > max(widest_noise, ALARM))
    status = ("stable", "shifted", "alarm")[exceeded]
    labels = tuple(label for label, kept in zip(bins, used, strict=True) if kept)
    return Stability(
        name, psi, noise, status, labels, tuple(shares[0].tolist()), tuple(shares[1].tolist())
    )


def concentration(amounts: Floats | Sequence[float]) -> Concentration:
    """From the rows, or the exposure, in each grade of the scale."""
    shares = np.divide(amounts, np.sum(amounts))
    grades = len(shares)
    variation = math.sqrt(grades * np.sum((shares - 1 / grades) ** 2))
    return Concentration(variation, 1 + math.log((variation**2 + 1) / grades) / math.log(grades))


def migration(periods: tuple[str, str], then: Ints, now: Ints, grades: int) -> Migration:
    """`then` and `now` are the grades of the same firms."""
    counts = np.bincount(then * grades + now, minlength=grades**2).reshape(grades, grades)
    start, end = np.indices(counts.shape)
    reach = np.maximum(start, grades - 1 - start)

    def bandwidth(moves: Ints) -> float:
        return float(np.sum(np.abs(end - start) * moves) / max(np.sum(reach * moves), 1))

    worse, better = np.triu(counts, 1), np.tril(counts, -1)
    return Migration(
        *periods,
        firms=len(then),
        counts=tuple(map(tuple, counts.tolist())),
        downgraded=float(worse.sum() / len(then)),
        upgraded=float(better.sum() / len(then)),
        downgrade_bandwidth=bandwidth(worse),
        upgrade_bandwidth=bandwidth(better),
    )
