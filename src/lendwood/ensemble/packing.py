"""An ensemble as plain arrays and JSON, and back, with every index checked."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any, get_args

import numpy as np

from lendwood.ensemble.ensemble import Combination, Ensemble, Leaves
from lendwood.ensemble.features import SIGNS, Features, Ratio
from lendwood.runtime.arrays import Ints
from lendwood.trees.forest import LEAF, Forest
from lendwood.wording.errors import LendwoodError

_INDEX_ARRAYS = {"starts", "column", "first_child", "child_count", "member_starts"}
_LARGEST = 1e100  # no fitted output or weight comes near, and sums of such stay finite


def pack(ensemble: Ensemble) -> tuple[dict[str, Any], dict[str, Any]]:
    encodings = ensemble.features.encodings
    arrays = {
        **ensemble.forest.arrays(),
        "member_starts": ensemble.member_starts,
        "intercepts": ensemble.intercepts,
        **{f"encoding_{column}": numbers for column, numbers in encodings.items()},
    }
    meta = {
        "leaves": ensemble.leaves,
        "combination": ensemble.combination,
        "smoothing": ensemble.smoothing,
        "encoded_columns": list(encodings),
        "ratios": [asdict(ratio) for ratio in ensemble.features.ratios],
    }
    return {name: np.ascontiguousarray(array) for name, array in arrays.items()}, meta


def unpack(arrays: Mapping[str, Any], meta: Any, category_counts: Ints) -> Ensemble:
    """Rebuild an ensemble. Kernels check no bounds, so nothing doubtful may pass here."""

    def array(name: str) -> Any:
        dtype = np.int32 if name in _INDEX_ARRAYS else np.float64
        _require(arrays[name].dtype == dtype and arrays[name].ndim == 1, f"the array {name}")
        return np.array(arrays[name])

    try:
        ensemble = Ensemble(
            forest=Forest(*(array(field.name) for field in fields(Forest))),
            member_starts=array("member_starts"),
            intercepts=array("intercepts"),
            leaves=meta["leaves"],
            combination=meta["combination"],
            smoothing=float(meta["smoothing"]),
            features=Features(
                {column: array(f"encoding_{column}") for column in meta["encoded_columns"]},
                tuple(Ratio(**ratio) for ratio in meta["ratios"]),
            ),
        )
        _check_forest(ensemble.forest, _feature_kinds(ensemble.features, category_counts))
        _check_members(ensemble)
    except (KeyError, IndexError, TypeError) as error:
        raise LendwoodError("The model is damaged: its trees are incomplete.") from error
    return ensemble


def _require(holds: Any, what: str) -> None:
    if not np.all(holds):
        raise LendwoodError(f"The model is damaged: there is a fault in {what}.")


def _feature_kinds(features: Features, category_counts: Ints) -> Ints:
    """The number of categories of each feature, or 0 where it is numeric."""
    counts = np.array(category_counts)
    for ratio in features.ratios:
        for column in (ratio.first, ratio.second):
            _require(type(column) is int and column >= 0 and counts[column] == 0, "a ratio")
        _require(ratio.operation in SIGNS, "a ratio")
    for column, numbers in features.encodings.items():
        _require(type(column) is int and column >= 0, "a category's number")
        _require(0 < len(numbers) == counts[column], "a category's number")
        counts[column] = 0
    return np.concatenate([counts, np.zeros(len(features.ratios), counts.dtype)])


def _check_forest(forest: Forest, category_counts: Ints) -> None:
    nodes = len(forest.column)
    sizes = [len(array) for name, array in forest.arrays().items() if name != "starts"]
    _require(set(sizes) == {nodes}, "the number of nodes")
    _require([forest.starts[0] == 0, forest.starts[-1] == nodes], "the trees' roots")
    _require(forest.starts[1:] > forest.starts[:-1], "the trees' roots")
    _require((forest.column >= LEAF) & (forest.column < len(category_counts)), "a node's column")
    _require(np.abs(forest.value) < _LARGEST, "a leaf's output")
    _require((forest.cover >= 0) & (forest.cover < _LARGEST), "a node's weight")
    _require((forest.share >= 0) & (forest.share <= 1), "a node's share")

    inner = np.flatnonzero(forest.column != LEAF)
    first, count = (a[inner].astype(np.int64) for a in (forest.first_child, forest.child_count))
    categories = category_counts[forest.column[inner]]
    _require(forest.child_count[forest.column == LEAF] == 0, "a leaf")
    _require(np.isnan(forest.threshold[inner]) == (categories > 0), "a node's test")
    _require(count == np.where(categories > 0, categories, 2), "a node's branches")
    tree_end = forest.starts[np.searchsorted(forest.starts, inner, side="right")]
    _require((first > inner) & (first + count <= tree_end), "a node's branches")
    # Every node but a root has exactly one parent.
    parents = np.cumsum(
        np.bincount(first, minlength=nodes + 1) - np.bincount(first + count, minlength=nodes + 1)
    )
    parents[forest.starts] += 1
    _require(parents == 1, "a node's branches")


def _check_members(ensemble: Ensemble) -> None:
    starts, forest = ensemble.member_starts, ensemble.forest
    _require(len(starts) == len(ensemble.intercepts) + 1 > 1, "the members")
    _require([starts[0] == 0, starts[-1] == len(forest)], "the members")
    _require(starts[1:] >= starts[:-1], "the members")
    _require(np.abs(ensemble.intercepts) < _LARGEST, "the members")
    _require(ensemble.leaves in get_args(Leaves), "the kind of leaf")
    _require(ensemble.combination in get_args(Combination), "the combination of members")
    _require(0 <= ensemble.smoothing <= 0.5, "the smoothing")
    _require((ensemble.smoothing > 0) == (ensemble.leaves == "smoothed"), "the smoothing")
    if ensemble.leaves != "log-odds":
        _require((forest.value >= 0) & (forest.value <= 1), "a leaf's output")
