"""A fitted model of any method: members, each a run of trees, and the rule that combines them."""

from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any, Literal

import numpy as np

from lendwood.ensemble.features import Features
from lendwood.runtime.arrays import Floats, Ints
from lendwood.trees.evaluation import Evaluator
from lendwood.trees.forest import LEAF, Forest

Leaves = Literal["probability", "smoothed", "log-odds"]
Combination = Literal["mean", "vote", "sum"]

HARD_MARGIN = 1e-3  # keeps log-odds finite where a probability can be exactly 0 or 1
LARGEST_LOG_ODDS = 200.0  # a member's, before averaging: its exponential is finite everywhere


def logistic(log_odds: Floats) -> Floats:
    # In place, since on a large book fresh memory costs more than the arithmetic.
    result = np.asarray(np.clip(log_odds, -LARGEST_LOG_ODDS, LARGEST_LOG_ODDS), np.float64)
    np.exp(np.negative(result, out=result), out=result)
    result += 1
    return np.reciprocal(result, out=result)


def logit(probability: Any) -> Any:
    return np.log(probability / (1 - probability))


def _total(lines: Floats) -> Floats:
    """Added in order, so that a row alone gets the same bits as in a batch."""
    total: Floats = reduce(np.add, lines)
    return total


@dataclass(frozen=True, eq=False)
class Ensemble:
    """A member's score is its intercept plus a term for each of its trees.

    `leaves` says what a tree's output t is, and so what its term is:

    - "probability": the term is t. The member is one tree, and its score is a probability.
    - "smoothed": the term is ln(p / (1 - p)) with p = smoothing + (1 - 2 smoothing) t.
    - "log-odds": the term is t.

    `combination` says what becomes of the members' scores:

    - "sum": they add up to the log-odds of risky.
    - "mean": r is the mean of their probabilities of risky, and s of non-risky.
    - "vote": r is the share of members whose probability is a half or more, and s the rest.

    In the last two cases the probability is r, and the log-odds ln((r + margin) / (s + margin)).
    """

    forest: Forest
    member_starts: Ints  # int32: each member's first tree, then the number of trees
    intercepts: Floats
    leaves: Leaves
    combination: Combination
    smoothing: float = 0.0
    features: Features = field(default_factory=Features)

    @property
    def margin(self) -> float:
        return HARD_MARGIN if self.leaves == "probability" or self.combination == "vote" else 0.0

    def probability(self, values: Floats) -> Floats:
        """Each row's probability of risky, as the method itself gives it."""
        scores = self._member_scores(values)
        if self.combination == "sum":
            return logistic(_total(scores))
        return self._shares(scores)[0]

    def log_odds(self, values: Floats) -> Floats:
        scores = self._member_scores(values)
        if self.combination == "sum":
            return _total(scores)
        risky, non_risky = self._shares(scores)
        return np.log((risky + self.margin) / (non_risky + self.margin))

    def contributions(self, values: Floats) -> tuple[Floats, float]:
        """Each column's part in each row's log-odds, and the base value that completes the sum.

        For a sum of trees these are exact TreeSHAP values. Any other model is first read as the
        mean of its members' log-odds, and what that leaves over in a row is shared among the
        columns in proportion to their absolute contributions.
        """
        parts = self.features.credit_columns(self.feature_contributions(values))
        base = self._explainer.base + float(self.intercepts.sum()) / self._divisor
        if self.leaves == "log-odds" and self.combination == "sum":
            return parts, base
        tested = np.isin(np.arange(values.shape[1]), self.forest.column)
        if not tested.any():
            return parts, float(self.log_odds(np.zeros((1, values.shape[1])))[0])
        left_over = self.log_odds(values) - base - parts.sum(axis=1)
        claims = np.abs(parts) + 1e-12 * tested
        return parts + claims * (left_over / claims.sum(axis=1))[:, None], base

    def feature_contributions(self, values: Floats) -> Floats:
        """Of each column and then of each derived ratio, before those go to their columns."""
        return self._explainer.contributions(values, values.shape[1] + len(self.features.ratios))

    def ratio_importance(self, values: Floats) -> Floats:
        """The mean absolute contribution of each derived ratio."""
        if not self.features.ratios:
            return np.zeros(0)
        parts = self.feature_contributions(values)[:, values.shape[1] :]
        return np.asarray(np.abs(parts).mean(axis=0))

    def renumbered(self, places: Ints) -> Ensemble:
        """The same model for rows whose column j has moved to `places[j]`."""
        ratios = len(places) + np.arange(len(self.features.ratios))
        column = np.concatenate([places, ratios, [LEAF]]).astype(np.int32)[self.forest.column]
        features = self.features.renumbered(places.tolist())
        return replace(self, forest=replace(self.forest, column=column), features=features)

    def _member_scores(self, values: Floats) -> Floats:
        scores = self._evaluator.sums(values, self.smoothing)
        scores += self.intercepts[:, None]
        return scores

    def _shares(self, scores: Floats) -> tuple[Floats, Floats]:
        if self.leaves == "probability":
            risky = np.clip(scores, 0, 1)
            non_risky = 1 - risky
        else:
            risky, non_risky = logistic(scores), logistic(-scores)
        if self.combination == "vote":
            risky = (risky >= non_risky).astype(np.float64)
            non_risky = 1 - risky
        return _total(risky) / len(scores), _total(non_risky) / len(scores)

    @property
    def _divisor(self) -> int:
        return 1 if self.combination == "sum" else len(self.intercepts)

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self.forest, self.member_starts, self.features.transform)

    @cached_property
    def _explainer(self) -> Evaluator:
        """Of the trees as terms of the log-odds."""
        if self.leaves == "log-odds" and self._divisor == 1:
            return self._evaluator
        value = self.forest.value
        if self.leaves != "log-odds":
            edge = self.smoothing or HARD_MARGIN / (1 + 2 * HARD_MARGIN)
            smoothed = edge + (1 - 2 * edge) * value
            value = np.where(self.forest.column == LEAF, logit(smoothed), 0)
        forest = replace(self.forest, value=value / self._divisor)
        return Evaluator(forest, self.member_starts, self.features.transform)
