"""The kinds of boosted member, and Real AdaBoost over binned trees in random subspaces."""

from dataclasses import dataclass

import numpy as np

from lendwood.methods.boosting import Booster
from lendwood.methods.subspaces import Member, draw_subspaces
from lendwood.runtime.arrays import Bytes, Floats
from lendwood.schema.sample import Sample
from lendwood.trees.binned.grower import BinnedColumns, BinnedGrower
from lendwood.trees.binned.growing import Rules
from lendwood.trees.binned.nodes import BinnedTree, to_forest

# In rows of the rarer class:
EPSILON, MIN_LEAF = 5.0, 3.0
ROWS_PER_RARE_ROW = 5  # a tree learns from a sample of about this size,
FEWEST_ROWS, MOST_ROWS = 300, 250_000  # within these limits
ROWS_FOR_COVER = 20_000


@dataclass(frozen=True)
class Style:
    depth: int
    cuts: int
    sharpened: bool
    rate: float  # the share of the columns that each round sees
    shrinkage: float  # while the member's length is being chosen
    prior_share: float  # in the mix, before held-out rows have their say


STYLES = (
    Style(depth=6, cuts=1, sharpened=False, rate=0.4, shrinkage=0.08, prior_share=0.5),
    Style(depth=4, cuts=4, sharpened=True, rate=0.35, shrinkage=0.1, prior_share=0.15),
    Style(depth=3, cuts=1, sharpened=False, rate=0.5, shrinkage=0.15, prior_share=0.15),
)


def start_boosting(
    sample: Sample, data: BinnedColumns, style: Style, shrinkage: float, rounds: int, seed: int
) -> tuple[Booster[BinnedTree], BinnedGrower]:
    rng = np.random.default_rng(seed)
    subspaces = draw_subspaces(len(data.bins), style.rate, rounds, rng)
    rare, total = max(sample.rarer_weight, 1.0), max(float(sample.weight.sum()), 2.0)
    whole = 2 * rare * (1 - rare / total)  # the damped weight of all rows at the start
    # A small sample is still allowed splits.
    least = min(1.0, whole / 40)
    rules = Rules(
        depth=style.depth,
        cuts=style.cuts,
        sharpened=style.sharpened,
        shrinkage=shrinkage,
        epsilon=least * EPSILON / whole,
        min_leaf=least * MIN_LEAF / whole,
        sample_size=float(np.clip(ROWS_PER_RARE_ROW * rare, FEWEST_ROWS, MOST_ROWS)),
    )
    grower = BinnedGrower(data, subspaces.shape[1], rules, int(rng.integers(2**63)))
    upcoming = iter(subspaces)

    def learn(signed_weight: Floats, total: float) -> tuple[BinnedTree, Bytes, Floats]:
        return grower.grow(next(upcoming), signed_weight, total)

    return Booster(learn, sample.risky, sample.weight, damped=True), grower


def boosted_member(
    sample: Sample, data: BinnedColumns, style: Style, shrinkage: float, rounds: int, seed: int
) -> Member:
    booster, grower = start_boosting(sample, data, style, shrinkage, rounds, seed)
    rows, weight = sample.thinned(ROWS_FOR_COVER, seed)
    trees = []
    for _ in range(rounds):
        tree, patterns, _ = booster.next_round()
        if len(tree) > 1:
            tree["cover"] = np.bincount(grower.leaves(patterns[rows]), weight, len(tree))
            trees.append(tree.copy())
    return Member([to_forest(trees, data.edges)], booster.prior)
