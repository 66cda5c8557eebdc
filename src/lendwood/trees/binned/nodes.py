"""Trees that test bins, and the ways between them and the flat tree format."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from lendwood.runtime.arrays import Floats
from lendwood.trees.binned.bins import MOST_CUTS, edge_table
from lendwood.trees.forest import LEAF, Forest

MOST_NODES = 255  # a row's place in a tree fits in a byte
MOST_TESTS = 6  # distinct ones, in a tree that is kept as a table
BELOW_ALL = -sys.float_info.max  # the threshold of a test that asks only "is it missing?"

BinnedTree = Any  # an array of NODE, with the root first and siblings side by side
NODE = np.dtype(
    [
        ("column", np.int32),
        ("cut", np.uint8),  # the last bin that goes left
        ("missing_right", np.uint8),
        ("left", np.uint8),  # the left child's place in its tree; 0 at a leaf
        ("value", np.float64),
        ("cover", np.float64),  # needed at the leaves only
    ],
    align=True,
)


def to_forest(trees: Sequence[BinnedTree], edges: Floats) -> Forest:
    """The same trees on raw values."""
    sizes = [len(tree) for tree in trees]
    nodes = np.frombuffer(b"".join(tree.tobytes() for tree in trees), NODE)
    starts = np.cumsum([0, *sizes], dtype=np.int32)
    inner = nodes["left"] > 0
    first_child = (np.repeat(starts[:-1], sizes) + nodes["left"]) * inner
    left = first_child[inner]
    share = np.zeros(len(nodes))
    share[left + nodes["missing_right"][inner]] = 1
    cover = np.where(inner, 0.0, nodes["cover"])
    while not np.array_equal(cover[inner], below := cover[left] + cover[left + 1]):
        cover[inner] = below
    threshold = np.zeros(len(nodes))
    threshold[inner] = np.maximum(edges[nodes["column"][inner], nodes["cut"][inner]], BELOW_ALL)
    return Forest(
        starts=starts,
        column=np.where(inner, nodes["column"], np.int32(LEAF)),
        threshold=threshold,
        first_child=first_child,
        child_count=2 * inner.astype(np.int32),
        share=share,
        cover=cover,
        value=np.where(inner, 0.0, nodes["value"]),
    )


def from_forest(forest: Forest) -> tuple[BinnedTree, Floats] | None:
    """All the forest's nodes as tests of bins, and the bins' edges; None if they do not fit."""
    inner = np.flatnonzero(forest.column != LEAF)
    left, threshold = forest.first_child[inner], forest.threshold[inner]
    sizes = np.diff(forest.starts)
    if (
        sizes.max(initial=0) > MOST_NODES
        or (forest.child_count[inner] != 2).any()
        or not np.isfinite(threshold).all()
        or not (np.abs(forest.share[left] - forest.share[left + 1]) == 1).all()
    ):
        return None
    nodes, cuts = np.zeros(len(forest.column), NODE), []
    tested = forest.column[inner]
    for column in range(tested.max(initial=0) + 1):
        tests = np.flatnonzero(tested == column)
        points, place = np.unique(threshold[tests], return_inverse=True)
        if len(points) > MOST_CUTS:
            return None
        nodes["cut"][inner[tests]] = place + 1
        cuts.append(points)
    nodes["column"], nodes["value"] = forest.column, forest.value
    nodes["missing_right"][inner] = forest.share[left + 1]
    nodes["left"][inner] = left - np.repeat(forest.starts[:-1], sizes)[inner]
    return nodes, edge_table(cuts)


def step_tree(column: int, cuts: Sequence[int], values: Floats, covers: Floats) -> BinnedTree:
    """A step function of one column as a balanced tree.

    `values` and `covers` are for the missing bin, then for each step; a step ends at its cut.
    """
    last_bins = [0, *cuts]
    nodes, spans = [], [(0, len(values))]
    for first, end in spans:
        if end - first == 1:
            nodes.append((0, 0, 0, 0, values[first], covers[first]))
        else:
            middle = (first + end) // 2 if first else 1
            nodes.append((column, last_bins[middle - 1], 0, len(spans), 0.0, 0.0))
            spans += [(first, middle), (middle, end)]
    return np.array(nodes, NODE)


def step_trees(
    column: int, cuts: Sequence[int], values: Floats, covers: Floats
) -> list[BinnedTree]:
    """The same function as a sum of trees, each with few enough tests for a table."""
    trees, each = [], MOST_TESTS - 1  # one test is for the missing bin
    for first in range(0, max(len(cuts), 1), each):
        steps = values[1 + first : 2 + first + each]
        part = np.append(0.0, steps - steps[0]) if first else np.append(values[0], steps)
        merged = np.add.reduceat(covers, [0, 1, *range(2 + first, 1 + first + len(steps))])
        trees.append(step_tree(column, cuts[first : first + each], part, merged))
    return trees
