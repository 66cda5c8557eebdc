"""Change in a population: PSI, grade concentration and migration."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.validation.results import Concentration, Migration, Stability

MISSING, OTHER, NEW = "(missing)", "(other)", "(new)"
STATUSES = "stable", "shifted", "alarm"
SHIFTED, ALARM = 0.10, 0.25  # the rules of thumb
_FEWEST_OF_THE_REST = 10


def stability(
    name: str,
    bins: Sequence[str],
    expected: Floats,
    actual: Floats,
    sizes: tuple[float, float],
    among: int = 1,
) -> Stability:
    """Where one bin holds most rows, it would hide any move among the rest, so they count too."""
    whole = _psi(name, bins, expected, actual, sizes, among)
    rest = np.arange(len(bins)) != expected.argmax()
    then, now = (counts[rest].sum() / counts.sum() for counts in (expected, actual))
    if then > 0.5 or min(fewer := (then * sizes[0], now * sizes[1])) < _FEWEST_OF_THE_REST:
        return whole
    part = _psi(name, bins, expected * rest, actual * rest, fewer, among)
    if STATUSES.index(part.status) > STATUSES.index(whole.status):
        return replace(part, without=bins[int(expected.argmax())])
    return whole


def _psi(
    name: str,
    bins: Sequence[str],
    expected: Floats,
    actual: Floats,
    sizes: tuple[float, float],
    among: int,
) -> Stability:
    """PSI between two sets of counts, which come from so many independent values each.

    Half a value is added to each bin, which keeps the index finite where one side is empty. An
    alarm must beat the noise of the largest `among` so many, as wide files have many chances.
    """
    from scipy.special import chdtri  # here, because scoring imports this file and must be quick

    used = (expected > 0) | (actual > 0)
    shares = [counts[used] / counts.sum() for counts in (expected, actual)]
    then, now = (
        (share * size + 0.5) / (size + 0.5 * len(share))
        for share, size in zip(shares, sizes, strict=True)
    )
    psi = float(np.sum((now - then) * np.log(now / then)))
    quantiles = chdtri(max(len(now) - 1, 1), [0.01, 0.01 / among])
    noise, widest_noise = ((1 / sizes[0] + 1 / sizes[1]) * quantiles).tolist()
    exceeded = (psi > max(noise, SHIFTED)) + (psi > max(widest_noise, ALARM))
    labels = tuple(label for label, kept in zip(bins, used, strict=True) if kept)
    before, after = (tuple(share.tolist()) for share in shares)
    return Stability(
        name, psi, noise, STATUSES[exceeded], labels, before, after, widest_noise, sizes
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
        return float(np.sum(np.abs(end - start) * moves) / max(float(np.sum(reach * moves)), 1))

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
