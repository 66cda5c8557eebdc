"""Trees of a few distinct tests, as tables.

A row's answers to a tree's tests are the bits of a pattern. The tree's output depends on nothing
else, and nor do its exact contributions, so both are worked out once for each pattern. For
outputs, neighbouring trees whose tests fit in one byte share a table.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lendwood.runtime.arrays import Bools, Bytes, Floats, Ints
from lendwood.runtime.kernels import kernel, step
from lendwood.trees.binned.nodes import MOST_TESTS, BinnedTree
from lendwood.trees.forest import LEAF, Forest
from lendwood.trees.shapley import Explainer

PATTERNS = 2**MOST_TESTS
_ANSWERS = np.arange(PATTERNS) >> np.arange(MOST_TESTS)[:, None] & 1  # test × pattern
_BYTE = 8  # tests
_NO_TEST = 0, 0, 255  # no bin is above 255
_TOGETHER = 4  # tables whose outputs are added in one pass over the sums


@dataclass(frozen=True, eq=False)
class Tables:
    forest: Forest
    tests: Ints  # tree × test: the column, the shift of its bins, and the last bin that goes left
    bits: Ints  # the place of each node's test among its tree's
    run_starts: Ints  # the first tree of each run whose outputs are added up, and one more

    @classmethod
    def of(cls, forest: Forest, nodes: BinnedTree, run_starts: Ints) -> Tables | None:
        """None if some tree has too many tests."""
        inner = np.flatnonzero(nodes["left"])
        trees = np.searchsorted(forest.starts, inner, "right") - 1
        shift = nodes["missing_right"][inner].astype(np.int64)
        tests = np.stack([nodes["column"][inner], shift, nodes["cut"][inner] - shift], axis=1)
        keys = trees << 40 | tests[:, 0] << 9 | tests[:, 1] << 8 | tests[:, 2]
        distinct, places = np.unique(keys, return_inverse=True)
        bits = np.zeros(len(nodes), np.int32)
        bits[inner] = places - np.searchsorted(distinct, trees << 40)
        if bits.max(initial=0) >= MOST_TESTS:
            return None
        padded = np.tile(np.array(_NO_TEST, np.int32), (len(forest), _BYTE, 1))
        padded[trees, bits[inner]] = tests
        return cls(forest, padded, bits, run_starts)

    def add_outputs(self, bins: Bytes, sums: Floats) -> None:
        """Add each tree's output to its run's line of `sums`."""
        _add_outputs(*self._shared, bins, sums, _scratch(bins))

    def add_contributions(self, bins: Bytes, parts: Floats) -> None:
        _add_contributions(self.tests, *self._contributions, bins, parts, _scratch(bins)[0])

    @cached_property
    def _shared(self) -> tuple[Ints, Floats, Ints]:
        """Each table's tests and outputs, and each run's first table."""
        is_test = (self.tests != _NO_TEST).any(axis=2)
        counts, starts, taken = is_test.sum(axis=1), set(self.run_starts.tolist()), 0
        firsts, shifts = [], np.empty(len(counts), np.int64)
        for tree, count in enumerate(counts.tolist()):
            if tree in starts or taken + count > _BYTE:
                firsts.append(tree)
                taken = 0
            shifts[tree], taken = taken, taken + count
        tests = np.tile(np.array(_NO_TEST, np.int32), (len(firsts), _BYTE, 1))
        trees, bits = is_test.nonzero()
        tests[np.searchsorted(firsts, trees, "right") - 1, shifts[trees] + bits] = self.tests[
            is_test
        ]
        own = (np.arange(2**_BYTE) >> np.arange(_BYTE + 1)[:, None]) % PATTERNS
        outputs = np.take_along_axis(self._outputs(), own[shifts], axis=1)
        tables = np.add.reduceat(outputs, np.array(firsts, np.intp))
        return tests, tables, np.searchsorted(firsts, self.run_starts)

    def _outputs(self) -> Floats:
        forest, patterns = self.forest, np.arange(PATTERNS, dtype=np.int32)
        is_inner = forest.column != LEAF
        onward = np.where(is_inner, forest.first_child, np.arange(len(is_inner), dtype=np.int32))
        masks, places = is_inner << self.bits, forest.starts[:-1, None].repeat(PATTERNS, 1)
        while is_inner[places].any():
            places = onward[places] + (masks[places] & patterns > 0)
        return forest.value[places]

    @cached_property
    def _contributions(self) -> tuple[Bools, Floats]:
        """The first of a tree's tests on a column has that column's table. Others are unused."""
        forest, columns = self.forest, self.tests[:, :MOST_TESTS, 0]
        firsts = (columns[:, :, None] == columns[:, None, :]).argmax(axis=2)
        trees = np.repeat(np.arange(len(forest)), np.diff(forest.starts))
        credited = (trees * MOST_TESTS + firsts[trees, self.bits]).astype(np.int32)
        tables = np.zeros((len(forest) * MOST_TESTS, PATTERNS))
        on_answers = replace(forest, threshold=np.full(len(trees), 0.5))
        Explainer(on_answers).add_parts(1.0 * _ANSWERS, tables, self.bits, credited)
        tables = tables.reshape(len(forest), MOST_TESTS, PATTERNS)
        return np.asarray(tables.any(axis=2)), tables


def _scratch(bins: Bytes) -> Bytes:
    return np.empty((_TOGETHER, bins.shape[1]), np.uint8)


@step
def _test(tests: Ints, place: int, bins: Bytes) -> Any:
    test = tests[place]
    return bins[test[0]], np.uint8(test[1]), np.uint8(test[2]), np.uint8(1 << place)


@step
def _answer(test: Any, row: int) -> Any:
    """Less 1, the missing bin wraps round to 255, to the right of every cut."""
    line, shift, cut, bit = test
    return np.uint8(bit if np.uint8(line[row] - shift) > cut else 0)


@step
def _find_patterns(tests: Ints, bins: Bytes, patterns: Bytes) -> None:
    """Byte arithmetic without branches, which a processor does 32 or 64 rows at a time."""
    for first in range(0, _BYTE, 4):
        a, b = _test(tests, first, bins), _test(tests, first + 1, bins)
        c, d = _test(tests, first + 2, bins), _test(tests, first + 3, bins)
        for row in range(len(patterns)):
            found = _answer(a, row) | _answer(b, row) | _answer(c, row) | _answer(d, row)
            patterns[row] = found | (patterns[row] if first else np.uint8(0))


@kernel
def _add_outputs(
    tests: Ints, outputs: Floats, run_starts: Ints, bins: Bytes, sums: Floats, patterns: Bytes
) -> None:
    for run in range(len(sums)):
        total, end = sums[run], run_starts[run + 1]
        for t in range(run_starts[run], end, _TOGETHER):
            for k in range(min(_TOGETHER, end - t)):
                _find_patterns(tests[t + k], bins, patterns[k])
            if t + _TOGETHER > end:
                for k in range(end - t):
                    for row in range(len(total)):
                        total[row] += outputs[t + k, patterns[k, row]]
                continue
            for row in range(len(total)):
                running = total[row]
                for k in range(_TOGETHER):
                    running += outputs[t + k, patterns[k, row]]
                total[row] = running


@kernel
def _add_contributions(
    tests: Ints, is_used: Bools, tables: Floats, bins: Bytes, parts: Floats, patterns: Bytes
) -> None:
    for t in range(len(tests)):
        _find_patterns(tests[t], bins, patterns)
        for k in range(MOST_TESTS):
            if is_used[t, k]:
                line, table = parts[tests[t, k, 0]], tables[t, k]
                for row in range(len(patterns)):
                    line[row] += table[patterns[row]]
