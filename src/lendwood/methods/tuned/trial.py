"""Trying the members on held-out firms, to choose how long each runs and how they are mixed."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from lendwood.methods.binning import recode_categories
from lendwood.methods.folds import assign_folds
from lendwood.methods.logistic import fit_logistic
from lendwood.methods.tuned import trend
from lendwood.methods.tuned.styles import STYLES, Style, start_boosting
from lendwood.runtime import parallel
from lendwood.runtime.arrays import Floats, Ints
from lendwood.schema.sample import Sample
from lendwood.trees.binned.grower import BinnedColumns
from lendwood.wording.messages import LendwoodError

FOLDS = 4
ENOUGH_HELD_OUT = 1_200  # rows of the rarer class; a large sample needs only some of the folds
MOST_SCORED = 60_000
ROUNDS_PER_LOOK, MOST_LOOKS = 10, 60
MIX_PENALTY = 60.0
LEAST_SHARE = 0.04


class _Fold(NamedTuple):
    sample: Sample  # the held-out rows have weight zero
    data: BinnedColumns
    scored: Ints
    seed: int


@dataclass(frozen=True, eq=False)
class Trial:
    lengths: list[float]  # for each style, rounds times shrinkage
    shares: Floats  # of each style, then of the trend
    intercept: float
    # The held-out rows that were scored, and how the mix did on them.
    rows: Ints
    weight: Floats
    log_odds: Floats
    loss: float


def run_trial(sample: Sample, data: BinnedColumns, seed: int) -> Trial:
    fold_of_row = assign_folds(sample.risky, sample.firms, FOLDS, seed)
    if not fold_of_row.any():
        raise LendwoodError("methods.one_firm")
    count = int(np.clip(np.ceil(FOLDS * ENOUGH_HELD_OUT / max(sample.rarer_weight, 1)), 1, FOLDS))
    folds, weights = [], []
    for fold in range(count):
        held_out = fold_of_row == fold
        training = sample.weighted(sample.weight * ~held_out)
        scored, weight = sample.weighted(sample.weight * held_out).thinned(
            MOST_SCORED // count, seed
        )
        folds.append(_Fold(training, recode_categories(data, training, seed), scored, seed + fold))
        weights.append(weight)
    rows, weight = np.concatenate([fold.scored for fold in folds]), np.concatenate(weights)
    loss = partial(_log_loss, np.where(sample.risky[rows], -1.0, 1.0), weight)

    def try_member(style: Style | None) -> tuple[float, Floats]:
        if style is None:
            scores = [trend.Trend(f.sample, f.data, f.seed).log_odds(f.scored) for f in folds]
            return 0.0, np.concatenate(scores)
        return _best_length(style, folds, loss)

    lengths, scores = zip(*parallel.run(try_member, [*STYLES, None]), strict=True)
    prior = np.array([*(style.prior_share for style in STYLES), trend.PRIOR_SHARE])
    lines = np.array(scores)
    kept = np.ones(len(prior), bool)
    for _ in range(2):  # once more without the members that are not worth their trees
        shares = np.zeros(len(prior))
        intercept, shares[kept] = fit_logistic(
            lines[kept], sample.risky[rows], weight, MIX_PENALTY, np.ones(kept.sum()), prior[kept]
        )
        kept = shares >= min(LEAST_SHARE, shares.max())
    mixed = intercept + (shares[:, None] * lines).sum(axis=0)
    return Trial(list(lengths[:-1]), shares, intercept, rows, weight, mixed, loss(mixed))


def _log_loss(signs: Floats, weight: Floats, log_odds: Floats) -> float:
    return float((weight * np.log1p(np.exp(signs * log_odds))).sum())


def _best_length(style: Style, folds: list[_Fold], loss: partial[float]) -> tuple[float, Floats]:
    """Boost all folds in step until their pooled loss has not improved for a while."""
    rounds = ROUNDS_PER_LOOK * MOST_LOOKS
    boosters = [
        start_boosting(f.sample, f.data, style, style.shrinkage, rounds, f.seed)[0] for f in folds
    ]
    least, best_look, best_scores = np.inf, 0, np.empty(0)
    for look in range(1, MOST_LOOKS + 1):
        for booster in boosters:
            for _ in range(ROUNDS_PER_LOOK):
                booster.next_round()
        scores = np.concatenate(
            [b.log_odds(f.scored) for b, f in zip(boosters, folds, strict=True)]
        )
        if (now := loss(scores)) < least * (1 - 2e-4) - 0.05:
            least, best_look, best_scores = now, look, scores
        elif look >= 3 + 1.2 * best_look:
            break
    return best_look * ROUNDS_PER_LOOK * style.shrinkage, best_scores
