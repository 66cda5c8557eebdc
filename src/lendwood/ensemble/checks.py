"""Every index and range of a stored ensemble. Kernels check no bounds, so none may be wrong."""

from typing import Any, get_args

import numpy as np

from lendwood.ensemble.ensemble import Combination, Ensemble, Leaves
from lendwood.ensemble.features import SIGNS, Features
from lendwood.runtime.arrays import Ints
from lendwood.trees.forest import LEAF, Forest

_LARGEST = 1e100  # no fitted output or weight comes near, and sums of such stay finite


def check_ensemble(ensemble: Ensemble, category_counts: Ints) -> None:
    """Raise ValueError or IndexError unless the ensemble is safe on such columns."""
    _check_forest(ensemble.forest, _feature_kinds(ensemble.features, category_counts))
    _check_members(ensemble)


def _require(holds: Any) -> None:
    if not np.all(holds):
        raise ValueError


def _feature_kinds(features: Features, category_counts: Ints) -> Ints:
    """The number of categories of each feature, or 0 where it is numeric."""
    counts = np.array(category_counts)
    for ratio in features.ratios:
        for column in (ratio.first, ratio.second):
            _require(type(column) is int and column >= 0 and counts[column] == 0)
        _require(ratio.operation in SIGNS)
    for column in features.special:
        _require(type(column) is int and column >= 0 and counts[column] == 0)
    for column, numbers in features.encodings.items():
        _require(type(column) is int and column >= 0)
        _require(0 < len(numbers) == counts[column])
        counts[column] = 0
    return np.concatenate([counts, np.zeros(len(features.ratios), counts.dtype)])


def _check_forest(forest: Forest, category_counts: Ints) -> None:
    nodes = len(forest.column)
    sizes = [len(array) for name, array in forest.arrays().items() if name != "starts"]
    _require(set(sizes) == {nodes})
    _require([forest.starts[0] == 0, forest.starts[-1] == nodes])
    _require(forest.starts[1:] > forest.starts[:-1])
    _require((forest.column >= LEAF) & (forest.column < len(category_counts)))
    _require(np.abs(forest.value) < _LARGEST)
    _require((forest.cover >= 0) & (forest.cover < _LARGEST))
    _require((forest.share >= 0) & (forest.share <= 1))

    inner = np.flatnonzero(forest.column != LEAF)
    first, count = (a[inner].astype(np.int64) for a in (forest.first_child, forest.child_count))
    categories = category_counts[forest.column[inner]]
    _require(forest.child_count[forest.column == LEAF] == 0)
    _require(np.isnan(forest.threshold[inner]) == (categories > 0))
    _require(count == np.where(categories > 0, categories, 2))
    tree_end = forest.starts[np.searchsorted(forest.starts, inner, side="right")]
    _require((first > inner) & (first + count <= tree_end))
    # Every node but a root has exactly one parent.
    parents = np.cumsum(
        np.bincount(first, minlength=nodes + 1) - np.bincount(first + count, minlength=nodes + 1)
    )
    parents[forest.starts] += 1
    _require(parents == 1)


def _check_members(ensemble: Ensemble) -> None:
    starts, forest = ensemble.member_starts, ensemble.forest
    _require(len(starts) == len(ensemble.intercepts) + 1 > 1)
    _require([starts[0] == 0, starts[-1] == len(forest)])
    _require(starts[1:] >= starts[:-1])
    _require(np.abs(ensemble.intercepts) < _LARGEST)
    _require(ensemble.leaves in get_args(Leaves))
    _require(ensemble.combination in get_args(Combination))
    _require(0 <= ensemble.smoothing <= 0.5)
    _require((ensemble.smoothing > 0) == (ensemble.leaves == "smoothed"))
    if ensemble.leaves != "log-odds":
        _require((forest.value >= 0) & (forest.value <= 1))
