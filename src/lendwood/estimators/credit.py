"""The default model and its challenger as scikit-learn estimators."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from lendwood.ensemble.points import PointsTable, points_table
from lendwood.estimators.base import Classifier
from lendwood.methods.constraints import directions
from lendwood.methods.settings import Settings
from lendwood.requests.declaration import listed
from lendwood.requests.modelling import CHALLENGER, DEFAULT_METHOD
from lendwood.runtime import parallel
from lendwood.schema.predictor import Predictor
from lendwood.schema.sample import Sample
from lendwood.schema.special import find_codes, sorted_sample
from lendwood.wording.messages import LendwoodError

ColumnKeys = Sequence[str | int] | None


@dataclass(kw_only=True, eq=False, repr=False)
class _CreditClassifier(Classifier):
    increasing: ColumnKeys = None
    decreasing: ColumnKeys = None
    risky: Any = None

    def _risky_class(self) -> Any:
        if self.risky is not None and self.risky not in self.classes_.tolist():
            raise LendwoodError(
                "methods.no_such_class", risky=self.risky, classes=self.classes_.tolist()
            )
        return self.classes_[1] if self.risky is None else self.risky

    def _special(self, sample: Sample) -> dict[int, tuple[float, ...]]:
        numeric = np.flatnonzero(sample.category_counts == 0).tolist()
        found = parallel.run(lambda j: find_codes(sorted_sample(sample.values[:, j])), numeric)
        return {column: codes for column, codes in zip(numeric, found, strict=True) if codes}

    def _settings(self) -> Settings:
        names = self._column_names()
        counts = np.array([len(levels or ()) for levels in self.categories_])
        increasing, decreasing = (
            [names[key] if key in range(len(names)) else key for key in listed(columns)]
            for columns in (self.increasing, self.decreasing)
        )
        signs = directions(names, counts, increasing, decreasing)
        return replace(super()._settings(), directions=signs)


@dataclass(kw_only=True, eq=False, repr=False)
class TunedRSRABClassifier(_CreditClassifier):
    """The default model: boosted trees in random subspaces, blended with a logistic trend.

    Parameters
    ----------
    ratios : bool
        Look for differences and quotients of columns that clearly help.
    increasing, decreasing : list of column names or positions
        Columns whose rise may only raise, or only lower, the probability of risky.
    risky : label or None
        The risky class; by default the second of `classes_`.
    random_state : int, RandomState or None
    n_jobs : int or None
        Threads; all cores by default. The result does not depend on it.
    """

    _method = DEFAULT_METHOD
    ratios: bool = Settings.ratios

    @property
    def derived_ratios_(self) -> list[str]:
        """The ratios that were kept, such as "sales / assets"."""
        return [ratio.name(self._column_names()) for ratio in self.ensemble_.features.ratios]


class ScorecardClassifier(_CreditClassifier):
    """Monotone weight-of-evidence bins with logistic regression. Print it to read its points.

    The parameters are those of `TunedRSRABClassifier`. A column without a given direction takes
    the one that fits better.
    """

    _method = CHALLENGER

    def points_table(self) -> PointsTable:
        """The points of each bin. 600 points mean odds of 50 to 1, and 20 more double them."""
        check_is_fitted(self, "ensemble_")
        predictors = [
            Predictor(name, "categorical" if levels else "numeric", levels or ())
            for name, levels in zip(self._column_names(), self.categories_, strict=True)
        ]
        return points_table(self.ensemble_, predictors)

    def __str__(self) -> str:
        return str(self.points_table()) if hasattr(self, "ensemble_") else repr(self)
