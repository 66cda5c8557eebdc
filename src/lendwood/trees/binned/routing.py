"""Many rows through a binned tree at once.

Each node in turn moves on the rows that stand at it. That does more work than walking each row
down, but it is byte arithmetic without branches, which a processor does 32 or 64 rows at a time.
"""

import numpy as np

from lendwood.runtime.arrays import Bytes, Floats, Ints
from lendwood.runtime.kernels import kernel, step
from lendwood.trees.binned.nodes import BinnedTree


@step
def _route_block(tree: BinnedTree, bins: Bytes, places: Bytes) -> None:
    for row in range(len(places)):
        places[row] = 0
    for place in range(len(tree)):
        node = tree[place]
        if node.left:
            here, left, shift = np.uint8(place), node.left, node.missing_right
            cut, line = np.uint8(node.cut - shift), bins[node.column]
            for row in range(len(places)):
                # Less 1, the missing bin wraps round to 255, to the right of every cut.
                child = np.uint8(left + np.uint8(np.uint8(line[row] - shift) > cut))
                places[row] = child if places[row] == here else places[row]


@kernel
def add_outputs(
    nodes: BinnedTree, value: Floats, starts: Ints, run_starts: Ints, bins: Bytes, sums: Floats,
    leaves: Bytes,
) -> None:  # fmt: skip
    """Add each tree's output to its run's line of `sums`. `leaves` is room for a byte a row."""
    for run in range(len(sums)):
        total = sums[run]
        for t in range(run_starts[run], run_starts[run + 1]):
            _route_block(nodes[starts[t] : starts[t + 1]], bins, leaves)
            outputs = value[starts[t] :]
            for row in range(len(leaves)):
                total[row] += outputs[leaves[row]]
