"""Values that many firms share, such as a core enterprise's ratios. Each counts once."""

from collections.abc import Sequence

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.schema.groups import numbered
from lendwood.schema.truth import Truth

_FEWEST_UNITS, _MOST_KINDS = 4, 3
_SAMPLE_ROWS = 20_000


def shared_units(values: Floats, truth: Truth, cores: Ints | None) -> list[Ints]:
    """Ways to group the rows by what they share: the core enterprise, and each telltale column."""
    firms = truth.firm_codes()
    found = [] if cores is None else [numbered(cores)]
    for column in values.T:
        if len(found) < _MOST_KINDS and _is_shared(column[:_SAMPLE_ROWS], firms[:_SAMPLE_ROWS]):
            units = numbered(column)
            found += [] if any(np.array_equal(units, each) for each in found) else [units]
    return [units for units in found if units.max() + 1 >= _FEWEST_UNITS]


def _is_shared(column: Floats, firms: Ints) -> bool:
    """Different firms have the same values, though these have too many digits to meet by chance."""
    known = ~np.isnan(column)
    different, rows = np.unique(column[known], return_counts=True)
    if len(different) < _FEWEST_UNITS or rows[rows < 3].sum() > rows.sum() / 20:
        return False
    digits = [
        f"{abs(value):.11e}".partition("e") for value in different[:: -(-len(different) // 99)]
    ]
    lengths = np.array([len(mantissa.rstrip("0")) - 1 for mantissa, _, _ in digits])
    step = np.median(10.0 ** (np.array([int(power) for _, _, power in digits]) + 1 - lengths))
    if np.median(lengths) < 3 or np.median(np.diff(different)) < 5 * step:
        return False
    pairs = np.unique(firms[known] * len(different) + different.searchsorted(column[known]))
    return bool(len(pairs) >= 3 * len(different))


def shared_noise(bins: Ints, truth: Truth, shared: Sequence[Ints]) -> float:
    """What the units add to 1 / n, where n is the number of independent values behind the bins."""
    if not shared:
        return 0.0
    count = int(bins.max()) + 1
    shares = np.bincount(bins, truth.weight) / truth.weight.sum()

    def variance(units: Ints) -> float:
        cells = np.bincount(units * count + bins, truth.weight, (units.max() + 1) * count)
        table = cells.reshape(-1, count)
        gaps = table - table.sum(axis=1, keepdims=True) * shares
        return float(np.sum(gaps[:, shares > 0] ** 2 / shares[shares > 0])) + 1e-12

    firms = truth.firm_codes()
    effect = max(variance(u) / variance(numbered(u * (firms.max() + 1) + firms)) for u in shared)
    return max(effect - 1, 0) / truth.independent_firms
