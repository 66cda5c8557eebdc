"""The default model and its challenger as scikit-learn estimators."""

from collections.abc import Sequence
from typing import Any

from sklearn.utils.validation import check_is_fitted

from lendwood.ensemble.points import PointsTable, points_table
from lendwood.estimators.base import Classifier
from lendwood.methods.settings import Settings
from lendwood.schema.predictor import Predictor
from lendwood.wording.errors import LendwoodError

ColumnKeys = Sequence[str | int] | None


class _CreditClassifier(Classifier):
    increasing: ColumnKeys
    decreasing: ColumnKeys
    risky: Any

    def _risky_class(self) -> Any:
        if self.risky is not None and self.risky not in self.classes_.tolist():
            raise LendwoodError(f"risky={self.risky!r} is not one of {self.classes_.tolist()}.")
        return self.classes_[1] if self.risky is None else self.risky

    def _directions(self) -> tuple[int, ...]:
        names = self._column_names()
        directions = [0] * len(names)
        for direction, columns in ((1, self.increasing), (-1, self.decreasing)):
            for column in [columns] if isinstance(columns, str | int) else columns or ():
                if column not in names and column not in range(len(names)):
                    raise LendwoodError(f"There is no column {column!r} to constrain.")
                place = names.index(column) if isinstance(column, str) else column
                if directions[place] == -direction:
                    raise LendwoodError(f"{column!r} cannot be both increasing and decreasing.")
                directions[place] = direction
        return tuple(directions)


class TunedRSRABClassifier(_CreditClassifier):
    """The default model: boosted members of several styles, tuned on held-out rows as it fits.

    Parameters
    ----------
    ratios : bool
        Look for differences and quotients of columns that clearly help.
    increasing, decreasing : list of column names or positions
        ColumnKeys whose rise may only raise, or only lower, the probability of risky.
    risky : label or None
        The risky class; by default the second of `classes_`.
    random_state : int, RandomState or None
    n_jobs : int or None
        Threads; all cores by default. The result does not depend on it.
    """

    def __init__(
        self,
        *,
        ratios: bool = True,
        increasing: ColumnKeys = None,
        decreasing: ColumnKeys = None,
        risky: Any = None,
        random_state: Any = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.ratios, self.increasing, self.decreasing = ratios, increasing, decreasing
        self.risky, self.random_state, self.n_jobs = risky, random_state, n_jobs

    @property
    def derived_ratios_(self) -> list[str]:
        """The ratios that were kept, such as "sales / assets"."""
        return [ratio.name(self._column_names()) for ratio in self.ensemble_.features.ratios]

    def _settings(self) -> Settings:
        return Settings(
            "tuned-rs-rab", self._seed(), ratios=self.ratios, directions=self._directions()
        )


class ScorecardClassifier(_CreditClassifier):
    """Monotone weight-of-evidence bins with logistic regression. Print it to read its points.

    The parameters are those of `TunedRSRABClassifier`. A column without a given direction takes
    the one that fits better.
    """

    def __init__(
        self,
        *,
        increasing: ColumnKeys = None,
        decreasing: ColumnKeys = None,
        risky: Any = None,
        random_state: Any = 1,
        n_jobs: int | None = None,
    ) -> None:
        self.increasing, self.decreasing = increasing, decreasing
        self.risky, self.random_state, self.n_jobs = risky, random_state, n_jobs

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

    def _settings(self) -> Settings:
        return Settings("scorecard", self._seed(), directions=self._directions())
