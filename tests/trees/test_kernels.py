"""Each kernel against a slow and obvious version."""

import math
import os
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from lendwood.methods.binning import bin_sample
from lendwood.methods.by_name import fit
from lendwood.methods.settings import Settings
from lendwood.trees.binned.bins import assign_bins, edge_table, find_cuts
from lendwood.trees.binned.grower import BinnedColumns, BinnedGrower
from lendwood.trees.binned.growing import Rules
from lendwood.trees.binned.nodes import from_forest, step_tree, step_trees, to_forest
from lendwood.trees.binned.tables import Tables
from lendwood.trees.c45 import entropy
from lendwood.trees.evaluation import Evaluator
from lendwood.trees.forest import LEAF, Forest
from lendwood.trees.walking import walk
from tests.methods.samples import mixed_sample


def output(forest, node, row, known):
    """A tree's expected output when only the columns in `known` are revealed."""
    column, children = forest.column[node], forest.children(node)
    if column == LEAF:
        return forest.value[node]
    if column not in known:
        shares = forest.cover[children] / forest.cover[children].sum()
    elif math.isnan(row[column]):
        shares = forest.share[children]
    else:
        threshold = forest.threshold[node]
        branch = row[column] if math.isnan(threshold) else row[column] > threshold
        shares = np.arange(len(children)) == branch
    return sum(
        s * output(forest, c, row, known) for s, c in zip(shares, children, strict=True) if s
    )


def one_run(forest):
    return np.array([0, len(forest)], np.int32)


def total(forest, row, known):
    return sum(output(forest, root, row, known) for root in forest.starts[:-1])


@pytest.fixture(scope="module", params=["rs", "tuned-rs-rab", "scorecard"])
def fitted(request):
    sample = mixed_sample()
    model = fit(sample, Settings(method=request.param, members=3, ratios=False))
    return model.forest, model.features.transform(sample.values.T.copy()).T


def test_prediction_on_thresholds_and_their_neighbours(fitted):
    forest, values = fitted
    rng, values = np.random.default_rng(0), values.copy()
    tests = np.flatnonzero((forest.column != LEAF) & (np.abs(forest.threshold) < 1e300))
    for row, node in enumerate(rng.choice(tests, 30)):
        cut = forest.threshold[node]
        values[row, forest.column[node]] = np.nextafter(cut, cut + row % 3 - 1)
    runs = np.array([0, len(forest) // 2, len(forest)], np.int32)
    evaluator = Evaluator(forest, runs)
    expected = [total(forest, row, range(5)) for row in values[:30]]
    np.testing.assert_allclose(evaluator.sums(values[:30]).sum(axis=0), expected, atol=1e-12)
    walk(forest, runs, 0.0, values.T.copy(), walked := np.zeros((2, len(values))))
    np.testing.assert_allclose(evaluator.sums(values), walked, rtol=0, atol=1e-12)
    np.testing.assert_array_equal(evaluator.sums(values[:1]), evaluator.sums(values)[:, :1])


def test_contributions_are_shapley_values(fitted):
    forest, values = fitted
    starts = forest.starts[:9]
    nodes = {name: array[: starts[-1]] for name, array in forest.arrays().items()}
    forest, rows = Forest(**nodes | {"starts": starts}), values[:12]
    assert np.isnan(rows).any()
    explainer = Evaluator(forest, one_run(forest))
    for row, parts in zip(rows, explainer.contributions(rows, 5), strict=True):
        subsets = [frozenset(s) for size in range(6) for s in combinations(range(5), size)]
        worth = {known: total(forest, row, known) for known in subsets}
        expected = [
            sum(
                (worth[s | {j}] - worth[s]) / (5 * math.comb(4, len(s)))
                for s in subsets
                if j not in s
            )
            for j in range(5)
        ]
        np.testing.assert_allclose(parts, expected, atol=1e-9)
        assert explainer.base == pytest.approx(worth[frozenset()])


@pytest.mark.parametrize("seed", range(8))
def test_a_binned_split_is_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    lines = np.round(rng.normal(size=(4, 300)), 1)
    lines[rng.random(lines.shape) < 0.2] = np.nan
    signed = rng.uniform(0.5, 2, 300) * np.where(
        np.nan_to_num(lines[0]) > rng.logistic(size=300), 1, -1
    )
    edges = edge_table([find_cuts(line, np.ones(300), 20) for line in lines])
    bins = np.empty(lines.shape, np.uint8)
    assign_bins(lines, edges, bins, 0)
    for line, line_edges, found in zip(lines, edges, bins, strict=True):
        np.testing.assert_array_equal(found, np.searchsorted(line_edges, line) * ~np.isnan(line))

    data = BinnedColumns(bins, edges, *np.zeros((3, 4), np.int64))
    grower = BinnedGrower(data, 4, Rules(1, 30, False, 1.0, 0.01, 0.0, 1e6), seed)
    _, patterns, outputs = grower.grow(np.arange(4), signed, np.abs(signed).sum())
    leaves = grower.leaves(patterns)
    share = signed / np.abs(signed).sum()

    def purity(left):
        return sum(
            share[side].sum() ** 2 / (np.abs(share[side]).sum() + 0.02) for side in (left, ~left)
        )

    lefts = [
        np.where(b == 0, blank, b <= cut)
        for b in bins
        for cut in range(25)
        for blank in (True, False)
    ]
    assert purity(leaves == 1) == pytest.approx(max(map(purity, lefts)), rel=1e-4)
    risky, others = (
        share[(leaves == 1) & (share > 0)].sum(),
        -share[(leaves == 1) & (share < 0)].sum(),
    )
    assert outputs[0] == pytest.approx(math.log((risky + 0.01) / (others + 0.01)), abs=1e-4)


@pytest.mark.parametrize("depth", [2, 6])
def test_a_tree_as_stored_gives_each_row_the_output_that_boosting_saw(depth):
    sample = mixed_sample(rows=800)
    data, _ = bin_sample(sample, Settings())
    grower = BinnedGrower(data, 5, Rules(depth, 2, True, 1.0, 0.005, 0.002, 300.0), 0)
    signed = np.where(sample.risky, 1.0, -1.0)
    # Each bin's upper edge stands for its values.
    lines = np.where(data.bins == 0, np.nan, np.take_along_axis(data.edges, data.bins, 1))
    for _ in range(20):
        tree, patterns, outputs = grower.grow(np.arange(5), signed, 800.0)
        forest, walked = to_forest([tree], data.edges), np.zeros((1, 800))
        walk(forest, np.array([0, 1], np.int32), 0.0, lines, walked)
        np.testing.assert_array_equal(walked[0], outputs[patterns])
        assert 2 <= len({tuple(node)[:3] for node in tree if node["left"]}) <= depth


@pytest.mark.parametrize("steps", [1, 2, 6, 7, 16])
def test_a_step_function_in_parts_has_the_same_outputs_and_base(steps):
    rng = np.random.default_rng(steps)
    function = 0, list(range(1, steps)), rng.normal(size=steps + 1), rng.random(steps + 1)
    edges, values = edge_table([np.arange(steps - 1.0)]), np.c_[[np.nan, *range(-1, steps)]]
    whole, parts = (
        to_forest(trees, edges) for trees in ([step_tree(*function)], step_trees(*function))
    )
    assert Tables.of(parts, from_forest(parts)[0], one_run(parts))
    for evaluator in (Evaluator(forest, one_run(forest)) for forest in (whole, parts)):
        outputs = evaluator.contributions(values, 1)[:, 0] + evaluator.base
        assert outputs == pytest.approx([total(whole, row, {0}) for row in values])
        assert evaluator.base == pytest.approx(total(whole, values[0], set()))


def test_the_rough_entropy_is_as_close_as_the_exact_scan_assumes():
    for share in np.concatenate([np.geomspace(1e-12, 0.5, 300), np.linspace(0.01, 0.99, 700)]):
        exact = -share * math.log2(share) - (1 - share) * math.log2(1 - share)
        rough = entropy.rough_entropy.py_func(np.float32(share), np.float32(1 - share))
        assert abs(rough - exact) < 3e-6


def test_kernels_stay_within_their_arrays(tmp_path):
    """Compiled code checks no bounds, so run every method once with checks, from an empty cache."""
    script = """
from lendwood.methods.by_name import fit
from lendwood.requests.modelling import METHODS
from lendwood.methods.settings import Settings
from tests.methods.samples import mixed_sample
for rows, blank_share in ((12, 0.0), (700, 0.6), (3000, 0.1)):
    sample = mixed_sample(rows=rows, blank_share=blank_share)
    for method in METHODS:
        model = fit(sample, Settings(method=method, members=2))
        model.log_odds(sample.values), model.contributions(sample.values[:70])
"""
    settings = {**os.environ, "NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    root = Path(__file__).parents[2]
    run = subprocess.run(
        [sys.executable, "-c", script], env=settings, cwd=root, capture_output=True
    )
    assert run.returncode == 0, run.stderr.decode()


def test_a_changed_step_in_another_file_renews_the_cached_kernel(tmp_path):
    start = "from lendwood.runtime.kernels import kernel, step\n"
    whole = "from part import part\n@kernel\ndef whole():\n    return part()\nprint(whole())"
    (tmp_path / "whole.py").write_text(start + whole)
    for number in ("1", "22"):
        (tmp_path / "part.py").write_text(f"{start}@step\ndef part():\n    return {number}")
        printed = subprocess.check_output([sys.executable, tmp_path / "whole.py"], text=True)
        assert printed.strip() == number
