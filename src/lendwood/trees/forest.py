"""The one tree format: any number of trees in flat arrays that know nothing of training."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from lendwood.runtime.arrays import Floats, Ints

LEAF = -1


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees laid end to end. All arrays but `starts` have one entry for each node.

    A tree's root comes first, children come after their parent, and siblings are neighbours.
    A row's output from a tree is the `value` of the leaf that it reaches:

    - at a numeric test it takes the first child if `x <= threshold`, else the second;
    - at a category test (`threshold` is NaN) it takes child number `x`;
    - if `x` is missing it takes every child, and their outputs are added, each times its `share`.
    """

    starts: Ints  # int32: each tree's root, then the number of nodes
    column: Ints  # int32: the column tested, or LEAF
    threshold: Floats
    first_child: Ints  # int32: a position in these arrays; 0 at a leaf
    child_count: Ints  # int32
    share: Floats  # the part of a missing value that comes here from the parent
    cover: Floats  # the training weight that came here
    value: Floats  # a leaf's output

    def __len__(self) -> int:
        return len(self.starts) - 1

    def arrays(self) -> dict[str, Ints | Floats]:
        """The fields by name, in order."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def children(self, node: int) -> range:
        return range(self.first_child[node], self.first_child[node] + self.child_count[node])


def join(forests: Sequence[Forest]) -> Forest:
    """The trees of all the forests, in order."""
    offsets = np.cumsum([0, *(forest.starts[-1] for forest in forests)], dtype=np.int32)

    def chain(name: str, dtype: type) -> np.ndarray:
        return np.concatenate([np.empty(0, dtype), *(getattr(f, name) for f in forests)])

    child_count = chain("child_count", np.int32)
    shift = np.repeat(offsets[:-1], np.diff(offsets)) * (child_count > 0)
    roots = [f.starts[:-1] + offset for f, offset in zip(forests, offsets, strict=False)]
    return Forest(
        starts=np.concatenate([*roots, offsets[-1:]]),
        column=chain("column", np.int32),
        threshold=chain("threshold", np.float64),
        first_child=chain("first_child", np.int32) + shift,
        child_count=child_count,
        share=chain("share", np.float64),
        cover=chain("cover", np.float64),
        value=chain("value", np.float64),
    )
