"""What all the estimators share: scikit-learn's conventions around one method."""

from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, check_is_fitted, validate_data

from lendwood.estimators.inputs import as_columns, encode, find_levels
from lendwood.methods import by_name
from lendwood.methods.settings import Settings
from lendwood.methods.weka import RowTexts
from lendwood.runtime import parallel
from lendwood.runtime.arrays import Floats
from lendwood.schema.sample import Sample
from lendwood.wording.messages import LendwoodError


@dataclass(kw_only=True, eq=False, repr=False)
class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A two-class estimator. Its parameters are fields, most of them named as in `Settings`."""

    _method: ClassVar[str]

    random_state: Any = Settings.seed
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array, pandas or polars frame
            Numbers, text or categories. NaN, null and infinite values are missing.
        y : array of two classes
        sample_weight : array, optional
            A weight counts as that many rows; weights are not rescaled.
        groups : array, optional
            Each row's firm. Any split that a method makes within `fit` keeps a firm whole.
        """
        columns = as_columns(X)
        validate_data(self, X, y, skip_check_array=True)
        self.categories_ = find_levels(columns)
        values = encode(columns, self.categories_)
        labels = self._learn_classes(y)
        weight = np.ones(len(values)) if sample_weight is None else np.array(sample_weight, float)
        if weight.ndim != 1:
            raise LendwoodError("methods.weight_shape")
        firms = None if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1]
        check_consistent_length(values, labels, weight, firms)

        self.risky_class_ = self._risky_class()
        counts = np.array([len(levels or ()) for levels in self.categories_], np.int32)
        sample = Sample(
            labels == self.risky_class_, weight, firms, values=values, category_counts=counts
        )
        with parallel.threads(self.n_jobs):
            sample = replace(sample, special=self._special(sample))
            self.ensemble_ = by_name.fit(sample, self._settings(), self._row_texts(values, labels))
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each class, in the order of `classes_`."""
        with parallel.threads(self.n_jobs):
            values = self._values(X)
            risky = self.ensemble_.probability(values)
        both = (risky, 1 - risky) if self.risky_class_ == self.classes_[0] else (1 - risky, risky)
        return np.column_stack(both)

    def predict(self, X: Any) -> Any:
        """Each row's more probable class; the first of `classes_` on a tie."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _settings(self) -> Settings:
        names = {field.name for field in fields(Settings)}
        chosen = {name: value for name, value in self.get_params().items() if name in names}
        return Settings(method=self._method, seed=self._seed(), **chosen)

    def _risky_class(self) -> Any:
        raise NotImplementedError

    def _special(self, sample: Sample) -> dict[int, tuple[float, ...]]:
        return {}

    def _row_texts(self, values: Floats, labels: Any) -> RowTexts | None:
        return None

    def _learn_classes(self, y: Any) -> Any:
        labels = column_or_1d(y, warn=True)
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(self.classes_) == 1:
            raise LendwoodError("methods.one_class")
        if len(self.classes_) != 2:
            raise LendwoodError("methods.many_classes", count=len(self.classes_))
        return labels

    def _values(self, X: Any) -> Floats:
        check_is_fitted(self, "ensemble_")
        columns = as_columns(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        return encode(columns, self.categories_)

    def _seed(self) -> int:
        if isinstance(self.random_state, int | np.integer):
            if self.random_state < 0:
                raise LendwoodError("methods.negative_state", value=self.random_state)
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _column_names(self) -> list[str]:
        unnamed = [f"x{column}" for column in range(self.n_features_in_)]
        return list(getattr(self, "feature_names_in_", unnamed))
