"""The paper's four methods as scikit-learn estimators, with WEKA 3.6.14's arithmetic."""

from dataclasses import dataclass
from typing import Any

from sklearn.utils.validation import check_is_fitted

from lendwood.estimators.base import Classifier
from lendwood.methods.settings import Settings
from lendwood.methods.weka import RowTexts, row_texts
from lendwood.requests.modelling import DEFAULT_RATES
from lendwood.runtime.arrays import Floats
from lendwood.trees.c45.text import tree_text


@dataclass(kw_only=True, eq=False, repr=False)
class _PaperClassifier(Classifier):
    min_leaf_weight: float = Settings.min_leaf_weight
    confidence: float = Settings.confidence

    def _risky_class(self) -> Any:
        """These methods treat both classes alike, but for ties, which go to WEKA's first class."""
        return self.classes_[0]

    def _row_texts(self, values: Floats, labels: Any) -> RowTexts | None:
        if not getattr(self, "weka_draws", False):
            return None
        levels = [column or () for column in self.categories_]
        return row_texts(values, levels, labels, label_position=len(levels))


@dataclass(kw_only=True, eq=False, repr=False)
class _InSubspaces:
    members: int = Settings.members
    vote: bool = Settings.vote
    weka_draws: bool = False


@dataclass(kw_only=True, eq=False, repr=False)
class _Boosted:
    rounds: int = Settings.rounds
    epsilon: float | None = Settings.epsilon
    stump: bool = Settings.stump


@dataclass(kw_only=True, eq=False, repr=False)
class C45Classifier(_PaperClassifier):
    """A C4.5 decision tree, as WEKA's J48 grows and prunes it. Print it to read the tree.

    Parameters
    ----------
    min_leaf_weight : float
        The least weight in two branches of a test (J48's -M).
    confidence : float
        Lower values prune more (-C). At most 0.5.
    prune : bool
        False is J48's -U.
    subtree_raising : bool
        False is J48's -S.
    random_state : int, RandomState or None
        Unused: the tree draws nothing at random.
    n_jobs : int or None
        Threads; all cores by default. The result does not depend on it.
    """

    _method = "dt"
    prune: bool = Settings.prune
    subtree_raising: bool = Settings.subtree_raising

    def to_text(self) -> str:
        """The tree, a branch to a line. A leaf shows its class, its weight and its errors."""
        check_is_fitted(self, "ensemble_")
        classes = (str(self.classes_[0]), str(self.classes_[1]))
        return tree_text(self.ensemble_.forest, self._column_names(), self.categories_, classes)

    def __str__(self) -> str:
        return self.to_text() if hasattr(self, "ensemble_") else repr(self)


@dataclass(kw_only=True, eq=False, repr=False)
class RandomSubspaceClassifier(_InSubspaces, _PaperClassifier):
    """Random Subspace over C4.5 (the paper's RS).

    Parameters
    ----------
    rate : float
        The share of the columns that each member sees, above 0 and at most 1.
    members : int
    vote : bool
        Take a majority vote, as the paper prints it. WEKA averages probabilities.
    weka_draws : bool
        Draw the subspaces that WEKA would for the seed `random_state`, from a file with these
        columns and then the class.
    min_leaf_weight, confidence, random_state, n_jobs
        See `C45Classifier`.
    """

    _method = "rs"
    rate: float = DEFAULT_RATES["rs"]


@dataclass(kw_only=True, eq=False, repr=False)
class RealAdaBoostClassifier(_Boosted, _PaperClassifier):
    """Real AdaBoost over C4.5 (the paper's RAB).

    Parameters
    ----------
    rounds : int
        At most this many trees: WEKA stops at a tree that does more harm than good.
    epsilon : float or None
        A fixed ε in the leaf output, as the paper prints it, for weights that sum to 1.
        None is WEKA's smoothing.
    stump : bool
        Boost WEKA's decision stump in place of C4.5.
    min_leaf_weight, confidence, random_state, n_jobs
        See `C45Classifier`.
    """

    _method = "rab"


@dataclass(kw_only=True, eq=False, repr=False)
class RSRABClassifier(_InSubspaces, _Boosted, _PaperClassifier):
    """Random Subspace over Real AdaBoost over C4.5: the method of Zhu and others (2016).

    The parameters are those of `RandomSubspaceClassifier` and `RealAdaBoostClassifier`.
    """

    _method = "rs-rab"
    rate: float = DEFAULT_RATES["rs-rab"]
