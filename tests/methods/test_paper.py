"""The paper's printed forms, against slow and obvious versions."""

from dataclasses import replace

import numpy as np

from lendwood.methods.by_name import fit
from lendwood.methods.settings import Settings
from lendwood.methods.subspaces import subspace_size
from lendwood.trees.evaluation import Evaluator
from tests.methods.samples import mixed_sample, sample_of


def test_fixed_epsilon_follows_the_papers_steps():
    sample, epsilon = mixed_sample(blank_share=0), 0.01
    model = fit(sample, Settings(method="rab", epsilon=epsilon, rounds=3))
    numbered = replace(model.forest, value=np.arange(len(model.forest.value), dtype=float))
    leaves = Evaluator(numbered, np.arange(4, dtype=np.int32)).sums(sample.values).astype(int)
    y = np.where(sample.risky, 1, -1)
    weight = np.exp(-y * model.intercepts[0] / 2)
    for leaf in leaves:
        output = model.forest.value[leaf]
        weight /= weight.sum()
        for cell in (leaf == node for node in np.unique(leaf)):
            risky, others = weight[cell & sample.risky].sum(), weight[cell & ~sample.risky].sum()
            np.testing.assert_allclose(output[cell], np.log((risky + epsilon) / (others + epsilon)))
        weight *= np.exp(-y * output / 2)


def test_a_vote_counts_the_members():
    sample = mixed_sample()
    model = fit(sample, Settings(method="rs", vote=True, members=5, rate=0.6))
    each = Evaluator(model.forest, model.member_starts).sums(sample.values)
    np.testing.assert_allclose(model.probability(sample.values), (each >= 0.5).mean(axis=0))
    assert len(np.unique(model.probability(sample.values))) > 2


def test_subspace_sizes_are_wekas():
    assert [subspace_size(18, rate / 10) for rate in range(5, 10)] == [9, 11, 13, 14, 16]


def test_long_boosting_of_separable_data_stays_finite():
    values = np.arange(40.0)[:, None]
    model = fit(sample_of(values, values[:, 0] > 25), Settings(method="rab", rounds=500))
    assert np.isfinite(model.log_odds(values)).all()
    np.testing.assert_array_equal(model.probability(values) > 0.5, values[:, 0] > 25)
