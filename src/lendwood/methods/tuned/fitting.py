"""Fitting the default model: a trial on held-out firms, then every member again on all rows."""

from dataclasses import replace
from functools import partial

import numpy as np

from lendwood.ensemble.ensemble import Ensemble
from lendwood.methods.binning import bin_sample
from lendwood.methods.settings import Settings
from lendwood.methods.subspaces import Member, assemble, fit_members
from lendwood.methods.tuned.ratios import find_ratios
from lendwood.methods.tuned.styles import STYLES, boosted_member
from lendwood.methods.tuned.trend import Trend
from lendwood.methods.tuned.trial import Trial, run_trial
from lendwood.schema.sample import Sample
from lendwood.trees.binned.grower import BinnedColumns

LONGER = 1.25  # a member can run longer on all the rows, and in a mix, than alone on a fold
ROUNDS_PER_SHARE, FEWEST_ROUNDS, MOST_ROUNDS = 800, 100, 500
LEAST_GAIN = 0.02  # of the held-out loss, for derived ratios to stay


def fit_tuned(sample: Sample, settings: Settings) -> Ensemble:
    seed = settings.seed
    data, features = bin_sample(sample, settings)
    trial = run_trial(sample, data, seed)

    # A constraint could not be kept in a ratio, and a code would mean nothing there.
    free_columns = np.flatnonzero((sample.category_counts | data.directions | data.code_bins) == 0)
    if settings.ratios and (ratios := find_ratios(sample, free_columns, trial, seed)):
        wider, wider_features = bin_sample(sample, settings, ratios)
        second_trial = run_trial(sample, wider, seed)
        if second_trial.loss < (1 - LEAST_GAIN) * trial.loss:
            data, features, trial = wider, wider_features, second_trial

    places = np.flatnonzero(trial.shares >= min(1e-9, trial.shares.max())).tolist()
    members = fit_members(partial(_final_member, sample, data, trial, seed), places)
    ensemble = assemble(members, "log-odds", "sum")
    intercepts = ensemble.intercepts + trial.intercept / len(members)
    return replace(ensemble, intercepts=intercepts, features=features)


def _final_member(
    sample: Sample, data: BinnedColumns, trial: Trial, seed: int, place: int
) -> Member:
    share = float(trial.shares[place])
    if place == len(STYLES):
        member = Trend(sample, data, seed).member()
    else:
        # Many small steps average the random cuts out; a minor member needs fewer.
        style, length = STYLES[place], LONGER * trial.lengths[place]
        wanted = max(ROUNDS_PER_SHARE * share, FEWEST_ROUNDS, length / style.shrinkage)
        rounds = int(min(wanted, MOST_ROUNDS))
        member = boosted_member(sample, data, style, length / rounds, rounds, seed + 1000 * place)
    trees = [replace(forest, value=share * forest.value) for forest in member.trees]
    return Member(trees, share * member.intercept)
