"""A method's validation: every figure comes from rows that played no part in what it judges."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from lendwood.ensemble.ensemble import Ensemble
from lendwood.methods.by_name import fit
from lendwood.methods.settings import Settings
from lendwood.model.calibration import calibrate
from lendwood.model.policy import Policy
from lendwood.requests.modelling import CHALLENGER
from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.runtime.parallel import run
from lendwood.schema.dataset import Dataset
from lendwood.schema.sample import Sample
from lendwood.schema.truth import Truth, as_count
from lendwood.studies.training.results import Challenger, Validation
from lendwood.validation import backtests, discrimination
from lendwood.validation.cross_validation import Split, stratified_splits
from lendwood.validation.decisions import decisions
from lendwood.validation.results import OutOfTime, Performance
from lendwood.validation.stability import concentration
from lendwood.validation.timeline import FEWEST_OUT_OF_TIME, Timeline, has_enough
from lendwood.wording.findings import Finding
from lendwood.wording.messages import Message

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Assessment:
    ensemble: Ensemble  # fitted on every row
    scorecard: Ensemble  # likewise; the same as `ensemble` if that is the method
    scores: Floats  # each row's log-odds, out of fold
    pd: Floats  # and its PD
    refused: Bools
    fold: Ints
    validation: Validation
    findings: list[Finding]


@dataclass(frozen=True, eq=False)
class _Unseen:
    """Out-of-fold results. Each fold's calibration and cut-off come from the other folds."""

    scores: Floats
    sample_pd: Floats  # before any anchoring, and so comparable with the sample's outcomes
    pd: Floats
    refused: Bools


def assess(dataset: Dataset, settings: Settings, policy: Policy, doubtful: bool) -> Assessment:
    """Fit the method on all rows, and validate it."""
    sample, truth, timeline = dataset.sample, dataset.truth, Timeline.of(dataset.periods)
    seed = settings.seed
    everything: Split = (np.arange(len(sample)), np.arange(0))
    folds = stratified_splits(truth, FOLDS, seed)
    shuffled = (
        stratified_splits(truth, FOLDS, seed, by_firm=False) if dataset.random_folds_flatter else []
    )
    later, stretch, found = _out_of_time_split(timeline, truth, policy.horizon)
    plan = [(settings, splits) for splits in ([everything], folds, shuffled, later)]
    if settings.method != CHALLENGER:
        simple = Settings(method=CHALLENGER, seed=seed, directions=settings.directions)
        plan += [(simple, [everything]), (simple, folds)]
    (ensemble,), by_fold, by_shuffled, by_later, *rival = _fit_all(sample, plan)

    unseen = _cross_calibrate(by_fold, folds, truth, policy)
    rivals = [_cross_calibrate(rival[1], folds, truth, Policy())] if rival else []
    performance, challenger = _rank(unseen, rivals, truth, settings)
    validation, failed = _validation(unseen, performance, truth, timeline, policy)
    validation = replace(
        validation, challenger=challenger, doubtful=doubtful, by_firm=bool(shuffled)
    )
    if shuffled:
        random = _cross_calibrate(by_shuffled, shuffled, truth, Policy())
        optimistic = discrimination.judge(random.scores, random.sample_pd, truth, seed)
        validation = replace(validation, random_folds=optimistic)
    if timeline and later:
        out_of_time = _out_of_time(by_later[0], later[0], unseen, truth, timeline, stretch, seed)
        validation = replace(validation, out_of_time=out_of_time)
    scorecard = rival[0][0] if rival else ensemble
    fold = np.empty(len(truth), np.int64)
    for number, (_, test) in enumerate(folds):
        fold[test] = number
    decided = unseen.scores, unseen.pd, unseen.refused, fold
    return Assessment(ensemble, scorecard, *decided, validation, found + failed)


def _fit_all(sample: Sample, plan: Sequence[tuple[Settings, list[Split]]]) -> list[list[Any]]:
    """One run for all the fits keeps every core busy. Results are grouped as the plan is."""
    jobs = [(settings, split) for settings, splits in plan for split in splits]
    results = iter(run(partial(_fit_one, sample), jobs, Message("runtime.progress.training")))
    return [[next(results) for _ in splits] for _, splits in plan]


def _fit_one(sample: Sample, job: tuple[Settings, Split]) -> Ensemble | Floats:
    """The test rows' log-odds or, where no rows are held out, the model itself."""
    settings, (training, test) = job
    if not len(test):
        return fit(sample, settings)
    return fit(sample.take(training), settings).log_odds(sample.values[test])


def _cross_calibrate(
    by_fold: Sequence[Floats], folds: Sequence[Split], truth: Truth, policy: Policy
) -> _Unseen:
    scores, sample_pd, pd, cutoff = np.empty((4, len(truth)))
    scores[np.concatenate([test for _, test in folds])] = np.concatenate(by_fold)
    for others, test in folds:
        known = truth.take(others)
        calibration = calibrate(scores[others], known.risky, known.weight)
        sample_pd[test] = calibration.pd(scores[test])
        calibration = policy.anchored(calibration, scores[others], known)
        pd[test], cutoff[test] = (
            calibration.pd(scores[test]),
            policy.cutoff_at(calibration.default_rate),
        )
    return _Unseen(scores, sample_pd, pd, pd >= cutoff)


def _rank(
    unseen: _Unseen, rivals: list[_Unseen], truth: Truth, settings: Settings
) -> tuple[Performance, Challenger | None]:
    entrants = [unseen, *rivals]
    resampled = discrimination.resampled_aucs([e.scores for e in entrants], truth, settings.seed)
    ours, *theirs = (
        discrimination.performance(entrant.scores, entrant.sample_pd, truth, aucs)
        for entrant, aucs in zip(entrants, resampled, strict=True)
    )
    if not rivals:
        return ours, None
    gap = ours.auc - theirs[0].auc
    lead = discrimination.lead(settings.method, CHALLENGER, gap, resampled[0] - resampled[1])
    return ours, Challenger(theirs[0], discrimination.curves(rivals[0].scores, truth), lead)


def _validation(
    unseen: _Unseen, figures: Performance, truth: Truth, timeline: Timeline | None, policy: Policy
) -> tuple[Validation, list[Finding]]:
    scale, expected = policy.scale, unseen.sample_pd
    grades: Ints = scale.positions(unseen.pd)
    table = backtests.grade_rows(scale.names, scale.upper_pds, grades, unseen.pd, truth.weight)
    backtest = backtests.backtest(table, grades, expected, truth)
    rate = policy.default_rate or truth.risky_rate
    every_row = np.ones(len(truth), bool)
    validation = Validation(
        folds=FOLDS,
        performance=figures,
        curves=discrimination.curves(unseen.scores, truth),
        calibration=backtests.calibration_bins(expected, truth),
        backtest=backtest,
        concentration=concentration([row.share for row in table]),
        decisions=decisions(unseen.pd, unseen.refused, truth, policy.cutoff_at(rate), rate),
        periods=timeline.results(unseen.scores, expected, truth, every_row) if timeline else (),
    )
    effect = backtests.design_effect(expected, truth)
    found = backtests.grade_findings(backtest, grades, expected, truth, effect)
    if backtests.level_p(expected, truth, effect) < backtests.SIGNIFICANCE:
        found.append(backtests.level_finding("alarm", "pd_too_low", backtest, expected, truth))
    return validation, found


def _out_of_time_split(
    timeline: Timeline | None, truth: Truth, horizon: int
) -> tuple[list[Split], str, list[Finding]]:
    """The split and the name of its test, or else why there is none."""
    if timeline is None:
        return [], "", []
    *masks, stretch = timeline.split(horizon, truth.risky)
    training, test = map(np.flatnonzero, masks)
    sides = [truth.risky[training], truth.risky[test]]
    if all(map(has_enough, sides)):
        return [(training, test)], stretch, []
    too_few = Finding(
        "note",
        "no_out_of_time",
        needed=FEWEST_OUT_OF_TIME,
        period=stretch,
        training_rows=len(training),
        training_risky=int(sides[0].sum()),
        test_rows=len(test),
        test_risky=int(sides[1].sum()),
    )
    return [], stretch, [too_few]


def _out_of_time(
    scores: Floats,
    split: Split,
    unseen: _Unseen,
    truth: Truth,
    timeline: Timeline,
    stretch: str,
    seed: int,
) -> OutOfTime:
    training, test = split
    calibration = calibrate(unseen.scores[training], truth.risky[training], truth.weight[training])
    return OutOfTime(
        period=stretch,
        training_rows=as_count(truth.weight[training].sum()),
        dropped_rows=as_count(
            truth.weight[timeline.period >= 0].sum() - truth.weight[np.r_[split]].sum()
        ),
        performance=discrimination.judge(scores, calibration.pd(scores), truth.take(test), seed),
    )
