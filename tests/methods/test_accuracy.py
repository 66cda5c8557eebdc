"""Floors for the default model and the scorecard, on simulated data whose true PDs are known.

The default model's floors on log loss lie about halfway between what it reaches, and what it
reaches with the mix of its members frozen or with undamped weights.
"""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss, roc_auc_score

from lendwood.methods.binning import bin_sample
from lendwood.methods.by_name import fit
from lendwood.methods.settings import Settings
from lendwood.methods.subspaces import assemble
from lendwood.methods.tuned.styles import STYLES, boosted_member
from tests.methods.samples import sample_of

ROWS, NEW_ROWS, SEEDS = 2_000, 20_000, range(4)
TRUE_PDS = {
    "linear": lambda x: expit(x @ np.linspace(-0.8, 0.8, x.shape[1]) - 2),
    "interactions": lambda x: expit(3 * x[:, 0] * x[:, 1] + 2 * np.abs(x[:, 2]) - 4),
    "steps, with surprises": lambda x: 0.03 + 0.9 * ((x[:, 0] > 0.5) & (x[:, 1] < 0.3)),
}


def shortfalls(fit_sample, true_pds):
    """The mean log loss over that of the true PDs, and the mean AUC under theirs."""
    found = []
    for seed in SEEDS:
        generator = np.random.default_rng(seed)
        values = generator.normal(size=(ROWS + NEW_ROWS, 10))
        true_pd = true_pds(values)
        risky = generator.random(len(values)) < true_pd
        model = fit_sample(sample_of(values[:ROWS], risky[:ROWS]))
        pd, best, risky = model.probability(values[ROWS:]), true_pd[ROWS:], risky[ROWS:]
        loss = log_loss(risky, pd) - log_loss(risky, best)
        found.append((loss, roc_auc_score(risky, best) - roc_auc_score(risky, pd)))
    return np.mean(found, axis=0)


@pytest.mark.parametrize(
    ("method", "shape", "most_loss", "most_auc"),
    [
        ("tuned-rs-rab", "linear", 0.0115, 0.0117),
        ("tuned-rs-rab", "interactions", 0.0375, 0.025),
        ("tuned-rs-rab", "steps, with surprises", 0.0275, 0.003),
        ("scorecard", "linear", 0.021, 0.024),
    ],
)
def test_new_firms_are_predicted_nearly_as_well_as_can_be(method, shape, most_loss, most_auc):
    loss, auc = shortfalls(lambda sample: fit(sample, Settings(method=method)), TRUE_PDS[shape])
    assert loss < most_loss
    assert auc < most_auc


def test_a_long_run_is_not_taken_over_by_a_few_mislabelled_rows():
    def deep_member(sample):
        bins, style = bin_sample(sample, Settings())[0], STYLES[0]
        member = boosted_member(sample, bins, style, style.shrinkage, rounds=400, seed=1)
        return assemble([member], "log-odds", "sum")

    loss, _ = shortfalls(deep_member, lambda x: 0.02 + 0.96 * (x[:, 0] + x[:, 1] > 1))
    assert loss < 0.122
