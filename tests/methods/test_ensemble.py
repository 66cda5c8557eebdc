"""What holds for a fitted model of any method."""

import json

import numpy as np
import pytest

from lendwood.ensemble.checks import check_ensemble
from lendwood.methods.by_name import fit
from lendwood.methods.settings import Settings
from lendwood.model.file.version_2 import read_ensemble, write_ensemble
from lendwood.requests.modelling import METHODS
from tests.methods.samples import mixed_sample

SAMPLE = mixed_sample()


@pytest.fixture(scope="module", params=METHODS)
def model(request):
    return fit(SAMPLE, Settings(method=request.param, members=3, rounds=3))


def test_contributions_add_up_to_the_log_odds(model):
    parts, base = model.contributions(SAMPLE.values)
    np.testing.assert_allclose(base + parts.sum(axis=1), model.log_odds(SAMPLE.values), atol=1e-9)


@pytest.mark.parametrize("method", ["dt", "rab", "tuned-rs-rab", "scorecard"])
def test_the_base_value_is_the_average_firms(method):
    sample = mixed_sample(blank_share=0)
    model = fit(sample, Settings(method=method))
    assert model.contributions(sample.values)[1] == pytest.approx(
        model.log_odds(sample.values).mean()
    )


def test_a_row_alone_scores_exactly_as_in_a_batch(model):
    batch, parts = model.log_odds(SAMPLE.values), model.contributions(SAMPLE.values)[0]
    for row in range(0, len(SAMPLE), 23):
        assert model.log_odds(SAMPLE.values[[row]])[0] == batch[row]
        np.testing.assert_array_equal(model.contributions(SAMPLE.values[[row]])[0][0], parts[row])


def unpack(arrays, meta, category_counts):
    ensemble = read_ensemble(meta, arrays)
    check_ensemble(ensemble, category_counts)
    return ensemble


def test_packing_keeps_the_scores(model):
    meta, arrays = write_ensemble(model)
    copy = unpack(arrays, json.loads(json.dumps(meta)), SAMPLE.category_counts)
    np.testing.assert_array_equal(copy.log_odds(SAMPLE.values), model.log_odds(SAMPLE.values))


def test_a_wrong_index_is_refused_or_harmless(model):
    meta, arrays = write_ensemble(model)
    rng, refused = np.random.default_rng(0), 0
    for _ in range(150):
        name = rng.choice(["starts", "column", "first_child", "child_count", "member_starts"])
        changed = arrays[name].copy()
        changed[rng.integers(len(changed))] = rng.choice([-2, -1, 0, 1, 7, 2**31 - 1, -(2**31)])
        try:
            copy = unpack({**arrays, name: changed}, meta, SAMPLE.category_counts)
        except ValueError, IndexError:
            refused += 1
        else:
            assert np.isfinite(copy.log_odds(SAMPLE.values)).all()
    assert refused > 75
