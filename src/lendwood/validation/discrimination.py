"""How well scores rank risky firms above the rest: AUC, KS, the curves and their intervals."""

import math
from collections.abc import Sequence

import numpy as np

from lendwood.runtime.arrays import Bools, Floats
from lendwood.schema.truth import Truth
from lendwood.validation.results import AucTest, Curves, Lead, Performance

CURVE_POINTS = 200
# Large samples have narrow intervals, which fewer resamples place well enough.
MOST_RESAMPLES, FEWEST_RESAMPLES, RESAMPLED_ROWS = 1000, 200, 10_000_000
_BLOCK_CELLS = 200_000


class _Ranking:
    """Scores sorted once, so that the AUC under any weights is one running sum."""

    def __init__(self, scores: Floats, risky: Bools) -> None:
        non_risky = np.flatnonzero(~risky)
        self.non_risky = non_risky[np.argsort(scores[non_risky], kind="stable")]
        self.risky = np.flatnonzero(risky)
        self.below = np.searchsorted(scores[self.non_risky], scores[self.risky], "left")
        self.not_above = np.searchsorted(scores[self.non_risky], scores[self.risky], "right")

    def placements(self, weights: Floats) -> Floats:
        """The share of the non-risky weight that each risky row outranks; a tie counts half."""
        running = np.zeros((len(weights), len(self.non_risky) + 1))
        np.cumsum(weights.take(self.non_risky, axis=1), axis=1, out=running[:, 1:])
        outranked = running.take(self.below, axis=1) + running.take(self.not_above, axis=1)
        return outranked / (2 * running[:, -1:])

    def aucs(self, weights: Floats) -> Floats:
        """An AUC for each line of weights; NaN for a line that lacks a class."""
        risky = weights.take(self.risky, axis=1)
        with np.errstate(invalid="ignore"):
            return np.asarray((risky * self.placements(weights)).sum(axis=1) / risky.sum(axis=1))


def auc(scores: Floats, truth: Truth) -> float:
    return float(_Ranking(scores, truth.risky).aucs(truth.weight[None])[0])


def resampled_aucs(score_sets: Sequence[Floats], truth: Truth, seed: int) -> Floats:
    """Each set's AUC on the same resamples of firms: sets × resamples."""
    rankings = [_Ranking(scores, truth.risky) for scores in score_sets]
    firm = truth.firm_codes()
    firms = int(firm.max()) + 1
    resamples = min(MOST_RESAMPLES, max(FEWEST_RESAMPLES, RESAMPLED_ROWS // len(truth)))
    block = max(1, _BLOCK_CELLS // len(truth))
    generator = np.random.default_rng(seed)
    blocks = []
    for start in range(0, resamples, block):
        lines = min(block, resamples - start)
        drawn = generator.integers(firms, size=(lines, firms)) + firms * np.arange(lines)[:, None]
        times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(lines, firms)
        weights = times.take(firm, axis=1) * truth.weight
        blocks.append([ranking.aucs(weights) for ranking in rankings])
    return np.concatenate(blocks, axis=1)


def interval(resampled: Floats) -> tuple[float, float]:
    """The central 95% of the resamples that held both classes."""
    ordered = np.sort(resampled[~np.isnan(resampled)])
    tail = len(ordered) // 40
    return float(ordered[tail]), float(ordered[-1 - tail])


def lead(method: str, over: str, difference: float, resampled: Floats) -> Lead:
    low, high = interval(resampled)
    return Lead(method, over, difference, (low, high), within_noise=low <= 0 <= high)


def performance(scores: Floats, pd: Floats, truth: Truth, resampled: Floats) -> Performance:
    """Ranking figures from `scores`, and figures of fit from `pd`."""
    area = auc(scores, truth)
    whole = _whole_curves(scores, truth)
    likelihood = np.maximum(np.where(truth.risky, pd, 1 - pd), 1e-15)
    return Performance(
        rows=truth.count,
        risky_rows=truth.risky_count,
        auc=area,
        auc_interval=interval(resampled),
        gini=2 * area - 1,
        ks=float(np.abs(whole.risky - whole.non_risky).max()),
        log_loss=truth.mean(-np.log(likelihood)),
        brier=truth.mean((pd - truth.risky) ** 2),
        mean_pd=truth.mean(pd),
        risky_rate=truth.risky_rate,
    )


def judge(scores: Floats, pd: Floats, truth: Truth, seed: int) -> Performance:
    """`performance`, where no other scores share the resamples."""
    return performance(scores, pd, truth, resampled_aucs([scores], truth, seed)[0])


def curves(scores: Floats, truth: Truth) -> Curves:
    """The curves, thinned evenly along their length. The point of the KS stays."""
    whole = _whole_curves(scores, truth)
    travelled = whole.risky + whole.non_risky
    steps = np.searchsorted(travelled, np.linspace(0, travelled[-1], CURVE_POINTS))
    kept = np.union1d(steps, [np.abs(whole.risky - whole.non_risky).argmax(), len(travelled) - 1])
    return Curves(whole.everyone[kept], whole.risky[kept], whole.non_risky[kept])


def _whole_curves(scores: Floats, truth: Truth) -> Curves:
    place = np.unique(-scores, return_inverse=True)[1] + 1

    def refused(weight: Floats) -> Floats:
        running = np.cumsum(np.bincount(place, weight))
        return np.asarray(running / running[-1])

    weight = truth.weight
    return Curves(refused(weight), refused(weight * truth.risky), refused(weight * ~truth.risky))


def delong_error(scores: Floats, truth: Truth, sizes: Sequence[float] = ()) -> float:
    """The AUC's standard error (DeLong, DeLong and Clarke-Pearson, 1988).

    `sizes` are the independent non-risky and risky rows, if not those of `truth`.
    """
    variance = 0.0
    for is_risky, side in enumerate((~truth.risky, truth.risky)):
        places = _Ranking(scores, side).placements(truth.weight[None])[0]
        members = truth.take(side)
        spread = members.mean((places - members.mean(places)) ** 2)
        variance += spread / max((sizes[is_risky] if sizes else members.independent_firms) - 1, 1)
    return math.sqrt(variance)


def auc_test(development: float, grades: Floats, truth: Truth) -> AucTest:
    now, error = auc(grades, truth), delong_error(grades, truth)
    p = math.erfc((development - now) / max(error, 1e-12) / math.sqrt(2)) / 2
    return AucTest(development, now, error, p)
