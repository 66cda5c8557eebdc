"""Folds, and the check that the data can fill them."""

import numpy as np

from lendwood.methods.folds import assign_folds
from lendwood.runtime.arrays import Ints
from lendwood.schema.truth import Truth
from lendwood.wording.errors import LendwoodError

Split = tuple[Ints, Ints]  # training rows, test rows


def check_enough(truth: Truth, folds: int, advice: str = "") -> None:
    """Refuse data that cannot put both classes in each fold."""
    if folds < 2:
        raise LendwoodError(f"Cross-validation needs at least 2 folds, not {folds}.")
    unit = "firms" if truth.firms_repeat else "rows"
    for name, rows in (("risky", truth.risky), ("non-risky", ~truth.risky)):
        side = truth.take(rows & (truth.weight > 0))
        if (count := side.firm_count) < folds:
            raise LendwoodError(
                f"Too few {name} {unit} for {folds} folds: the data has {count}, and each fold "
                f"needs at least one. Add data{advice}."
            )


def stratified_splits(truth: Truth, folds: int, seed: int, by_firm: bool = True) -> list[Split]:
    fold = assign_folds(truth.risky, truth.firms if by_firm else None, folds, seed)
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(folds)]
