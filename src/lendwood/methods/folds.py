"""Stratified folds that keep each firm whole."""

import numpy as np

from lendwood.runtime.arrays import Bools, Ints


def assign_folds(risky: Bools, groups: Ints | None, folds: int, seed: int) -> Ints:
    """Each row's fold, from 0. Without `groups` every row is a firm of its own.

    Firms are shuffled, lined up by their risky rows and then by their size, and dealt out to and
    fro, so that the folds get like shares of both.
    """
    firm = np.arange(len(risky)) if groups is None else np.unique(groups, return_inverse=True)[1]
    risky_rows, rows = np.bincount(firm, risky), np.bincount(firm)
    shuffled = np.random.default_rng(seed).permutation(len(rows))
    line = shuffled[np.lexsort((-rows[shuffled], -risky_rows[shuffled]))]
    lap, seat = np.divmod(np.arange(len(line)), folds)
    fold_of_firm = np.empty_like(line)
    fold_of_firm[line] = seat if groups is None else np.where(lap % 2, folds - 1 - seat, seat)
    return fold_of_firm[firm]
