"""Exact TreeSHAP (Lundberg and others 2020), by Gaussian quadrature.

Let a leaf's path test some distinct columns. For each, `zero` is the share of training weight that
follows the path at its tests, and `one` the share of this row that does. Column i's Shapley value
from that leaf is

    value × (one_i - zero_i) × ∫ Π_{j≠i} (zero_j + (one_j - zero_j) t) dt, for t from 0 to 1.

The integrand is a polynomial, so a few Gauss-Legendre points give it exactly. The product over all
columns is built on the way down the tree and the leaves' sums on the way up (as in Yu and others
2022, Linear TreeSHAP), for a block of rows at a time so that the inner loops are vector code.
"""

import math
from typing import Any

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.runtime.kernels import int64, kernel, step
from lendwood.trees.forest import Forest

BLOCK = 64
LEAST_SHARE = 1e-12  # of a branch that no training row took, so that no factor is zero


class Explainer:
    def __init__(self, forest: Forest) -> None:
        self._forest = forest
        nodes = len(forest.column)
        self._zero, self._earlier = np.ones(nodes), np.zeros(nodes, np.int64)
        self._point_counts = np.zeros(len(forest), np.int64)
        self.base, self._depth = _describe_paths(
            *self._tree(), forest.cover, self._zero, self._earlier, self._point_counts,
            np.empty((3, nodes), np.int64), np.empty(nodes),
        )  # fmt: skip
        most = int(self._point_counts.max(initial=0))
        self._rules = np.zeros((most + 1, 2, most))
        for count in set(self._point_counts.tolist()):
            points, weights = np.polynomial.legendre.leggauss(count)
            self._rules[count, :, :count] = (points + 1) / 2, weights / 2

    def add_parts(
        self, lines: Floats, parts: Floats, read: Ints | None = None, credited: Ints | None = None
    ) -> None:
        """Add each column's part in each row's sum of outputs. With `base` they add up to it.

        `read` and `credited` give each test's line of `lines` and of `parts`, if not its column's.
        """
        column, share = self._forest.column, self._forest.share
        places = column if read is None else read, column if credited is None else credited
        paths = (self._zero, self._earlier, self._point_counts, self._rules, *places)
        levels, rows = self._depth + 1, lines.shape[1]
        work = np.ones((3, levels, self._rules.shape[2], rows)), np.ones((levels, rows))
        _explain(*self._tree(), share, paths, lines, parts, *work, *np.empty((2, levels), np.int64))

    def _tree(self) -> tuple[Ints, Any]:
        forest = self._forest
        return forest.starts, (
            forest.column, forest.threshold, forest.first_child, forest.child_count, forest.value
        )  # fmt: skip


@kernel
def _describe_paths(
    starts: Ints, tree: Any, cover: Floats, zero: Floats, earlier: Ints, point_counts: Ints,
    counts: Ints, reach: Floats,
) -> tuple[float, int]:  # fmt: skip
    """Return the expected sum of outputs and the greatest depth, and fill in for each node:

    its `zero` for the column that its parent tests, and the depth of the last node above it that
    was reached by a test of the same column, or 0.
    """
    column, _, first_child, child_count, value = tree
    parent, depth, distinct = counts[0], counts[1], counts[2]
    base, deepest = 0.0, 0
    for t in range(len(point_counts)):
        root = starts[t]
        depth[root], distinct[root], reach[root] = 0, 0, 1.0
        for node in range(root, starts[t + 1]):
            deepest = max(deepest, depth[node])
            point_counts[t] = max(point_counts[t], (distinct[node] + 1) // 2, 1)
            if child_count[node] == 0:
                base += reach[node] * value[node]
                continue
            above = node
            while above != root and column[parent[above]] != column[node]:
                above = parent[above]
            children = range(first_child[node], first_child[node] + child_count[node])
            total = 0.0
            for child in children:
                total += max(cover[child], LEAST_SHARE * cover[node], 1e-300)
            for child in children:
                part = max(cover[child], LEAST_SHARE * cover[node], 1e-300) / total
                zero[child], earlier[child] = max(zero[above] * part, 1e-150), depth[above]
                parent[child], depth[child] = node, depth[node] + 1
                reach[child], distinct[child] = reach[node] * part, distinct[node] + (above == root)
    return base, deepest


@step
def _descend(
    x: Floats, threshold: float, branch: int, share: float, zero: float, points: Floats,
    work: Floats, one: Floats, level: int, earlier: int,
) -> None:  # fmt: skip
    """Put the branch's factor in place of the one that its column had on the path so far."""
    product, inverse, below = work[0], work[1], work[2]
    for r in range(len(x)):
        taken = x[r] if math.isnan(threshold) else 1.0 * (x[r] > threshold)
        one[level, r] = one[earlier, r] * (share if math.isnan(x[r]) else 1.0 * (taken == branch))
    for q in range(len(points)):
        for r in range(len(x)):
            factor = zero + (one[level, r] - zero) * points[q]
            product[level, q, r] = product[level - 1, q, r] * inverse[earlier, q, r] * factor
            inverse[level, q, r] = 1 / factor
            below[level, q, r] = 0


@step
def _ascend(
    parts: Floats, leaf_value: float, zero: float, earlier_zero: float, weights: Floats,
    work: Floats, one: Floats, level: int, earlier: int,
) -> None:  # fmt: skip
    """Credit the column for the leaves below, less what its earlier test will claim for them."""
    product, inverse, below = work[0], work[1], work[2]
    for q in range(len(weights)):
        for r in range(len(parts)):
            leaves = below[level, q, r] + leaf_value * product[level, q, r]
            now = (one[level, r] - zero) * inverse[level, q, r]
            before = (one[earlier, r] - earlier_zero) * inverse[earlier, q, r]
            parts[r] += weights[q] * leaves * (now - before)
            below[level - 1, q, r] += leaves


@kernel
def _explain(
    starts: Ints, tree: Any, share: Floats, paths: Any, lines: Floats, parts: Floats,
    work: Floats, one: Floats, path: Ints, next_branch: Ints,
) -> None:  # fmt: skip
    _, threshold, first_child, child_count, value = tree
    zero, earlier, point_counts, rules, read, credited = paths
    for t in range(len(point_counts)):
        count = point_counts[t]
        points, weights = rules[count, 0, :count], rules[count, 1, :count]
        level, path[0], next_branch[0] = int64(0), starts[t], 0
        while level >= 0:
            node, branch = path[level], next_branch[level]
            if branch < child_count[node]:
                child = first_child[node] + branch
                next_branch[level] += 1
                level += 1
                path[level], next_branch[level] = child, 0
                _descend(
                    lines[read[node]], threshold[node], branch, share[child], zero[child],
                    points, work, one, level, earlier[child],
                )  # fmt: skip
                continue
            if level > 0:
                _ascend(
                    parts[credited[path[level - 1]]], 0.0 if child_count[node] else value[node],
                    zero[node], zero[path[earlier[node]]], weights, work, one, level, earlier[node],
                )  # fmt: skip
            level -= 1
