"""The four methods of Zhu and others (2016), with WEKA's arithmetic.

Each is C4.5 with or without boosting around it, on all columns or in random subspaces.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from lendwood.ensemble.ensemble import Ensemble, Leaves
from lendwood.methods.boosting import Booster
from lendwood.methods.settings import Settings
from lendwood.methods.subspaces import Member, assemble, draw_subspaces, fit_members, subspace_size
from lendwood.methods.weka import RowTexts, weka_subspaces
from lendwood.requests.modelling import BOOSTED
from lendwood.runtime.arrays import Floats, Ints
from lendwood.schema.sample import Sample
from lendwood.trees.c45.grower import C45Grower
from lendwood.trees.forest import Forest
from lendwood.trees.sorted_columns import SortedColumns, sort_columns
from lendwood.trees.stump import grow_stump
from lendwood.trees.walking import walk

_ONE_TREE = np.array([0, 1], np.int32)


def fit_paper_method(sample: Sample, settings: Settings, weka_rows: RowTexts | None) -> Ensemble:
    columns, rate = sample.values.shape[1], settings.subspace_rate
    boosted = settings.method in BOOSTED
    if rate is None:
        subspaces: Ints = np.arange(columns)[None]
    elif weka_rows is None:
        rng = np.random.default_rng(settings.seed)
        subspaces = draw_subspaces(columns, rate, settings.members, rng)
    else:
        size = subspace_size(columns, rate)
        subspaces = weka_subspaces(
            weka_rows, columns, size, settings.members, settings.seed, boosted
        )

    data = sort_columns(sample.values, sample.category_counts)
    fit = partial(_boosted_member if boosted else _single_tree, data, sample, settings)
    members = fit_members(fit, list(subspaces))
    leaves: Leaves = (
        "probability" if not boosted else "log-odds" if settings.epsilon else "smoothed"
    )
    if rate is None and leaves == "log-odds":
        return assemble(members, leaves, "sum")
    smoothing = _smoothing(sample, settings) if boosted else 0.0
    return assemble(members, leaves, "vote" if settings.vote else "mean", smoothing)


def _smoothing(sample: Sample, settings: Settings) -> float:
    """WEKA smooths a leaf's probability p to (Z p + 1) / (Z + 2), where Z is the total weight."""
    return 0.0 if settings.epsilon else 1 / (float(sample.weight.sum()) + 2)


def _grower(
    data: SortedColumns, columns: Ints, settings: Settings, epsilon: float
) -> Callable[[Floats], Forest]:
    if settings.stump:
        return partial(grow_stump, data, columns, epsilon)
    pruning = (settings.confidence, settings.prune, settings.subtree_raising)
    return C45Grower(data, columns, settings.min_leaf_weight, *pruning, epsilon).grow


def _single_tree(data: SortedColumns, sample: Sample, settings: Settings, columns: Ints) -> Member:
    signed_weight = np.where(sample.risky, sample.weight, -sample.weight)
    return Member([_grower(data, columns, settings, 0.0)(signed_weight)], 0.0)


def _boosted_member(
    data: SortedColumns, sample: Sample, settings: Settings, columns: Ints
) -> Member:
    own_weight, own_total = np.array(sample.weight), float(sample.weight.sum())
    # The paper's weights sum to 1, and so its ε is a share of the total weight.
    grow = _grower(data, columns, settings, (settings.epsilon or 0) * own_total)
    smoothing = _smoothing(sample, settings)
    rows = np.arange(len(sample), dtype=np.uint32)

    def learn(signed_weight: Floats, total: float) -> tuple[Forest, Ints, Floats]:
        tree, log_odds = grow(signed_weight * (own_total / total)), np.zeros((1, len(rows)))
        # Reasons compare a firm with the average firm, so covers count the rows' own weights.
        cover = walk(tree, _ONE_TREE, smoothing, data.values, log_odds, own_weight)
        # A row can lie in several leaves, so it is its own cell.
        return replace(tree, cover=cover), rows, log_odds[0]

    booster = Booster(learn, sample.risky, sample.weight, damped=False)
    signs, may_stop = np.where(sample.risky, 1.0, -1.0), sample.weight.all()
    trees = []
    for _ in range(settings.rounds):
        tree, _, log_odds = booster.next_round()
        # WEKA stops when the sum of the weights' logarithms rises, which a zero weight prevents.
        if may_stop and (signs * log_odds).sum() < 0:
            break
        trees.append(tree)
    return Member(trees, booster.prior)
