"""WEKA's decision stump: one test with three groups, yes, no and missing."""

import numpy as np

from lendwood.runtime.arrays import Floats, Ints
from lendwood.trees.forest import LEAF, Forest
from lendwood.trees.sorted_columns import SortedColumns

ROUNDING = 1e-12  # entropies this close, as a share of the weight, tie; the earlier test wins


def grow_stump(data: SortedColumns, columns: Ints, epsilon: float, signed_weight: Floats) -> Forest:
    """Known values go to the first branches. A last branch takes the missing ones whole."""
    classes = np.stack([np.maximum(signed_weight, 0), np.maximum(-signed_weight, 0)], axis=1)
    overall = classes.sum(axis=0)
    noise = ROUNDING * overall.sum()
    least, best = np.inf, None
    for column in columns:
        yes, no, missing, thresholds = _tests(data, column, classes)
        entropy = _entropy(yes) + _entropy(no) + _entropy(missing)
        if entropy.min(initial=np.inf) < least - noise:
            least = entropy.min()
            test = int(np.argmax(entropy <= least + noise))
            best = column, test, thresholds[test], np.stack([yes[test], no[test], missing])
    if best is None:
        return _tree(LEAF, 0.0, _outputs(overall[None], epsilon), overall.sum(keepdims=True))

    column, test, threshold, groups = best
    cover = groups.sum(axis=1)
    if cover[2] == 0:
        groups[2] = overall
    groups[groups.sum(axis=1) == 0] = groups[2]
    categories = data.category_counts[column]
    branches = np.append(np.arange(categories) != test if categories else [0, 1], 2)
    covers = (cover / np.bincount(branches, minlength=3).clip(1))[branches]
    outputs = _outputs(np.vstack([overall, groups[branches]]), epsilon)
    return _tree(column, threshold, outputs, np.append(cover.sum(), covers))


def _tests(data: SortedColumns, column: int, classes: Floats) -> tuple[Floats, ...]:
    """The class weights of each test's yes and no groups and of the missing, and its threshold."""
    known, missing = np.split(data.order[column], [data.known_counts[column]])
    x, categories = data.values[column, known], data.category_counts[column]
    if categories:
        yes = np.zeros((categories, 2))
        np.add.at(yes, x.astype(np.intp), classes[known])
        no, thresholds = yes.sum(axis=0) - yes, np.full(categories, np.nan)
    else:
        cuts = np.flatnonzero(x[:-1] < x[1:])
        yes = np.cumsum(classes[known], axis=0)[cuts]
        no = np.cumsum(classes[known[::-1]], axis=0)[::-1][cuts + 1]
        thresholds = (x[cuts] + x[cuts + 1]) / 2
    return yes, no, classes[missing].sum(axis=0), thresholds


def _entropy(classes: Floats) -> Floats:
    def mass_log(weight: Floats) -> Floats:
        return weight * np.log(np.where(weight > 0, weight, 1))

    return np.asarray(mass_log(classes.sum(axis=-1)) - mass_log(classes).sum(axis=-1))


def _outputs(classes: Floats, epsilon: float) -> Floats:
    risky, non_risky = classes[:, 0], classes[:, 1]
    if epsilon:
        return np.log((risky + epsilon) / (non_risky + epsilon))
    return risky / (risky + non_risky)


def _tree(column: int, threshold: float, value: Floats, cover: Floats) -> Forest:
    size = len(value)
    root = np.arange(size) == 0
    return Forest(
        starts=np.array([0, size], np.int32),
        column=np.where(root, column, LEAF).astype(np.int32),
        threshold=np.where(root, threshold, 0.0),
        first_child=(root & (size > 1)).astype(np.int32),
        child_count=(root * (size - 1)).astype(np.int32),
        share=1.0 * (np.arange(size) == size - 1),
        cover=cover,
        value=value,
    )
