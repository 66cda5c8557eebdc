"""Rows that were made by interpolating between others of their class, as SMOTE does.

No folds can part them from their parents, since they chain the whole class together.
"""

import numpy as np

from lendwood.runtime.arrays import Bools, Floats

_ROWS_TRIED, _MOST_ROWS, _COLUMNS = 40, 20_000, range(4, 9)
_CLOSE = 0.02


def has_synthetic_rows(values: Floats, risky: Bools) -> bool:
    """Columns that are tied to each other would put rows on a line in both classes alike."""
    lower, higher = sorted(_share_between(values[side][:_MOST_ROWS]) for side in (risky, ~risky))
    return higher >= 0.2 and lower <= higher / 4


def _share_between(values: Floats) -> float:
    """Of the rows, the share that lie on a straight line between two others."""
    variety = np.array([len(np.unique(column[~np.isnan(column)])) for column in values[:500].T])
    columns = np.argsort(-variety, kind="stable")[: _COLUMNS[-1]]
    columns = columns[2 * variety[columns] > min(len(values), 500)]
    if len(columns) not in _COLUMNS or len(values) < _ROWS_TRIED:
        return 0.0
    values, found = values[:, columns], 0
    with np.errstate(all="ignore"):
        for row in np.linspace(0, len(values) - 1, _ROWS_TRIED).astype(int):
            # Rows on one line through this one have the same slope, and so sort side by side.
            steps = values - values[row]
            steps = steps[np.argsort(steps[:, 0] / steps[:, 1])]
            ratios = steps[1:] / steps[:-1]
            is_line = (np.abs(ratios / ratios[:, :1] - 1) < _CLOSE).all(axis=1) & (ratios[:, 0] < 0)
            # Rows that differ only in size, such as steady balances, lie on one line by nature.
            found += bool((is_line & (steps[1:].min(axis=1) * steps[1:].max(axis=1) < 0)).any())
    return found / _ROWS_TRIED
