"""Rows that are copies of each other. One of them in training gives the others' outcome away."""

import numpy as np

from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.runtime.parallel import run
from lendwood.schema.groups import TOP_RANK, first_rows, identical, joined, ranks

_LARGEST_GROUP = 0.2  # of the rows, which is a whole fold
_MOST_MIXED = 30  # more identical rows than this, with both outcomes, are a kind of firm
_ORDERINGS, _NEIGHBOURS = 6, 2
_DISTANCES = 0.3 * 0.75 ** np.arange(16)  # that may count as near; 1 is that of any two rows
_LEAST_DEVIATE = 4.5


def with_copies(firms: Ints | None, values: Floats, risky: Bools, near: bool = True) -> Ints | None:
    """Groups that keep whole both the firms and each set of identical or nearly identical rows."""
    rows, pattern = np.arange(len(values)), identical(*values.T)
    firsts = first_rows(pattern)
    owners = firsts if firms is None else firms[firsts]
    pairs = (
        firsts[_near_pairs(values[firsts], risky[firsts], owners)]
        if near
        else np.empty((2, 0), int)
    )
    copied = np.flatnonzero(_are_copies(values[firsts], pattern, risky)[pattern])
    links = np.hstack([pairs, [copied, firsts[pattern[copied]]]])
    own = np.array([rows, rows if firms is None else first_rows(firms)[firms]])
    while (own[1, links[0]] != own[1, links[1]]).any():
        groups = joined(len(rows), *np.hstack([links, own]))
        # A chain of likenesses can run through much of a file, and then marks no copies.
        is_chain = np.bincount(groups)[groups[links[0]]] > max(2, _LARGEST_GROUP * len(rows))
        if not is_chain.any():
            return groups
        links = links[:, ~is_chain]
    return firms


def _are_copies(patterns: Floats, pattern: Ints, risky: Bools) -> Bools:
    """For each pattern, whether its rows are more alike than a few coarse columns make likely."""
    rows, risky_rows = np.bincount(pattern), np.bincount(pattern, risky)
    is_kind = (rows > _MOST_MIXED) & (risky_rows > 0) & (risky_rows < rows)
    by_chance, at = np.where(rows > 1, float(len(pattern)), 0), np.flatnonzero(rows > 1)
    twins = 1.0  # the chance that two rows are identical
    for column in patterns.T if len(at) else ():  # the rows expected, were columns independent
        different, counts = np.unique(column, return_counts=True)
        shares = counts / len(column)
        by_chance[at] *= shares[different.searchsorted(column[at])]
        twins *= float(shares @ shares)
    has_excess = rows @ (rows - 1) > 2 * len(pattern) ** 2 * twins
    # Related columns give an excess too, but leave many rows of each class alone of their kind.
    has_excess &= any(
        4 * np.sum(side == 1) < np.sum(side > 1) for side in (risky_rows, rows - risky_rows)
    )
    return np.asarray((rows > 1) & ~is_kind & (by_chance < (10 if has_excess else 0.01)))


def _near_pairs(values: Floats, risky: Bools, firms: Ints) -> Ints:
    """2 × pairs. Rows are near up to the distance at which their outcomes abruptly stop agreeing.

    Real neighbours agree about as often as the next ones out, so most files have no such distance.
    """
    lines, best, limit = ranks(values.T), 0, -1.0
    found = run(lambda seed: _neighbours(lines, seed), range(_ORDERINGS))
    others, distances = (np.vstack(part) for part in zip(*found, strict=True))
    distances[firms[others] == firms] = np.inf  # a firm's own rows say nothing about copies
    strangers = np.random.default_rng(0).integers(len(values), size=(2, 1000))
    reaches = _DISTANCES * _distances(*lines[:, strangers].swapaxes(0, 1)).mean()
    rows = np.flatnonzero(distances.min(axis=0) <= reaches[0])
    order = distances[:, rows].T.argsort(axis=1, kind="stable")
    others, distances = (np.take_along_axis(a[:, rows].T, order, 1) for a in (others, distances))
    differ = risky[others] != risky[rows, None]
    for reach in reaches:
        within = (distances <= reach).sum(axis=1)
        at = np.flatnonzero((within > 0) & (within < np.isfinite(distances).sum(axis=1)))
        inside, outside = differ[at, within[at] - 1].sum(), differ[at, within[at]].sum()
        gain = outside - inside
        if 4 * inside <= outside and gain >= max(
            best, _LEAST_DEVIATE * (inside + outside) ** 0.5, 1
        ):
            best, limit = gain, reach
    at, place = (distances <= limit).nonzero()
    return np.array([rows[at], others[at, place]])


def _neighbours(lines: Ints, seed: int) -> tuple[Ints, np.ndarray]:
    """Each row's neighbours and their distances, in an order by the side of 32 random planes."""
    draws, count = np.random.default_rng(seed), lines.shape[1]
    planes = draws.integers(-3, 4, (32, len(lines)))  # small and whole, so that sums are exact
    if len(lines) > 3:
        planes[:, seed::_ORDERINGS] = 0  # one order is blind to any one changed cell
    heights = planes.astype(np.float32) @ lines.astype(np.float32)
    keys = np.zeros(count, np.uint32)
    for height in heights:
        keys = 2 * keys + (height > height[draws.integers(count)])
    order = np.lexsort((heights[0], keys))
    in_order = lines.take(order, axis=1)
    others = np.empty((2, _NEIGHBOURS, count), np.int32)
    distances = np.empty(others.shape, np.float32)
    for step in range(_NEIGHBOURS):
        after = np.roll(order, -1 - step)
        apart = _distances(in_order, np.roll(in_order, -1 - step, axis=1))
        others[0, step, order], others[1, step, after] = after, order
        distances[0, step, order] = distances[1, step, after] = apart
    return others.reshape(-1, count), distances.reshape(-1, count)


def _distances(first: Ints, second: Ints) -> Floats:
    """The sum of the gaps in rank, less the widest, since a copy may have one cell changed."""
    gaps = np.abs(first - second)
    widest = gaps.max(axis=0) if len(gaps) > 3 else 0
    return np.asarray((gaps.sum(axis=0, dtype=np.int32) - widest) / TOP_RANK)
