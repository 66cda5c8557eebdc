"""Rows in groups, each given as a number for every row."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from lendwood.runtime.arrays import Floats, Ints
from lendwood.runtime.parallel import run

TOP_RANK = 1023


def numbered(keys: np.ndarray) -> Ints:
    """From 0, in the order in which the keys first appear."""
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[places]


def first_rows(groups: Ints) -> Ints:
    return np.unique(groups, return_index=True)[1]


def row_hashes(*columns: np.ndarray | pl.Series) -> np.ndarray:
    return pl.DataFrame({str(j): cells for j, cells in enumerate(columns)}).hash_rows().to_numpy()


def identical(*columns: np.ndarray) -> Ints:
    """Rows that agree in all the columns."""
    return numbered(row_hashes(*columns))


def joined(count: int, first: Ints, second: Ints) -> Ints:
    """The groups that result when each row of `first` joins its partner in `second`."""
    from scipy.sparse import coo_array, csgraph  # slow to import, and most files link no rows

    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return numbered(csgraph.connected_components(links, directed=False)[1])


def ranks(columns: Iterable[Floats]) -> Ints:
    """Columns × rows, from 0 to `TOP_RANK`. Ties share their middle rank, and blanks come last."""

    def of(column: Floats) -> Ints:
        _, places, counts = np.unique(column, return_inverse=True, return_counts=True)
        middles = (np.cumsum(counts) - counts / 2) * (TOP_RANK / len(column))
        return np.asarray(middles.astype(np.int16)[places])

    return np.array(run(of, list(columns)))
