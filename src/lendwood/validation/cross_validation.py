"""Folds, and the check that the data can fill them."""

import numpy as np

from lendwood.methods.folds import assign_folds
from lendwood.runtime.arrays import Ints
from lendwood.schema.truth import Truth
from lendwood.wording.messages import LendwoodError, Message, Text

Split = tuple[Ints, Ints]  # training rows, test rows


def check_enough(truth: Truth, folds: int, advice: Text = "") -> None:
    """Refuse data that cannot put both classes in each fold."""
    id = "studies.few_firms" if truth.firms_repeat else "studies.few_rows"
    for name, rows in (("risky", truth.risky), ("non_risky", ~truth.risky)):
        if (count := truth.take(rows & (truth.weight > 0)).firm_count) < folds:
            outcome = Message(f"terms.outcome.{name}")
            raise LendwoodError(id, outcome=outcome, folds=folds, count=count, advice=advice)


def stratified_splits(truth: Truth, folds: int, seed: int, by_firm: bool = True) -> list[Split]:
    fold = assign_folds(truth.risky, truth.firms if by_firm else None, folds, seed)
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(folds)]
