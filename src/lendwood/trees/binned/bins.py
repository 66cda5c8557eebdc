"""Values as one-byte bins. Bin 0 is the missing values; bin b holds edge b - 1 < x <= edge b."""

from collections.abc import Sequence

import numpy as np

from lendwood.runtime.arrays import Bytes, Floats
from lendwood.runtime.kernels import kernel

MOST_CUTS = 254
PARTS = 16
BLOCK = 2048  # rows whose bins stay in the nearest cache


def find_cuts(x: Floats, weight: Floats, bins: int) -> Floats:
    """Rising cut points that give each bin a like weight, and a heavy value a bin of its own."""
    known = ~np.isnan(x)
    distinct, place = np.unique(x[known], return_inverse=True)
    last = np.arange(len(distinct) - 1)
    if len(distinct) > bins:
        below = np.cumsum(np.bincount(place, weight[known]))
        ends = np.searchsorted(below, below[-1] * np.arange(1, bins) / bins)
        heavy = ends[1:][ends[1:] == ends[:-1]]
        last = np.unique(np.concatenate([ends, heavy - 1]).clip(0, last[-1]))
    return _short_between(distinct[last], distinct[last + 1])


def _short_between(low: Floats, high: Floats) -> Floats:
    """Near the midpoints, numbers of few digits, which read well in a table."""
    with np.errstate(all="ignore"):
        places = -np.floor(np.log10((high - low) / 2))
        scale, middle = 10.0 ** np.abs(places), low / 2 + high / 2
        short = np.where(
            places > 0, np.rint(middle * scale) / scale, np.rint(middle / scale) * scale
        )
    return np.where((low <= short) & (short < high), short, low) + 0.0


def edge_table(cuts: Sequence[Floats]) -> Floats:
    """A line of edges for each column, padded to the length that `assign_bins` searches."""
    width = max(PARTS, 2 ** (max(map(len, cuts), default=0) + 1).bit_length())
    edges = np.full((len(cuts), width), np.inf)
    edges[:, 0] = -np.inf
    for line, points in zip(edges, cuts, strict=True):
        line[1 : len(points) + 1] = points
    return edges


@kernel
def assign_bins(lines: Floats, edges: Floats, bins: Bytes, start: int) -> None:
    """Write each value's bin from `start` on. NaN is above no edge, and so falls in bin 0."""
    for column in range(len(lines)):
        x, line, found = lines[column], edges[column], bins[column, start:]
        span = len(line) // PARTS
        while span > 1 and line[span * PARTS // 2 - 1] == np.inf:  # this column has fewer edges
            span //= 2
        # Plain comparisons, which compile to vector code, find the sixteenth that a value is in.
        ends = line[span - 1 :: span]
        for row in range(len(x)):
            part = 0
            for end in range(PARTS - 1):
                part += x[row] > ends[end]
            found[row] = part
        # A binary search finds each further bit, for all rows at once so that no step waits.
        while span > 1:
            middles = line[span // 2 - 1 :: span]
            for row in range(len(x)):
                found[row] = 2 * found[row] + (x[row] > middles[found[row]])
            span //= 2
