"""The paper's experiment: several methods on the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from lendwood.methods import weka as as_weka
from lendwood.methods.by_name import fit
from lendwood.methods.settings import Settings
from lendwood.model.credit_model import decision_names
from lendwood.requests.commands import CompareRequest
from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.runtime.parallel import run
from lendwood.schema.dataset import Dataset
from lendwood.schema.sample import Sample
from lendwood.schema.truth import Truth
from lendwood.studies import verdicts
from lendwood.studies.comparison.results import Comparison, MethodResult
from lendwood.studies.provenance import summarise, versions
from lendwood.validation import discrimination
from lendwood.validation.confusion import Counts
from lendwood.validation.cross_validation import Split, check_enough, stratified_splits
from lendwood.validation.results import Lead
from lendwood.wording.findings import Finding, gravest_first
from lendwood.wording.messages import Message


@dataclass(frozen=True, eq=False)
class _Entry:
    """One method at one rate. The arrays are repeats × rows."""

    result: MethodResult
    settings: Settings
    fold: Ints
    pd: Floats
    refused: Bools
    resampled: Floats  # the AUC, averaged over repeats, on each resample


def compare_methods(
    dataset: Dataset, entrants: Sequence[Settings], design: CompareRequest, leaks: list[str]
) -> Comparison:
    truth = dataset.truth
    check_enough(truth, design.folds, Message("studies.fewer_folds"))
    trials = _entries(dataset, truth, entrants, design, by_firm=True)
    table = [
        max(
            (t for t in trials if t.result.method == method), key=lambda t: t.result.counts.accuracy
        )
        for method in dict.fromkeys(settings.method for settings in entrants)
    ]
    best, *others = sorted(table, key=lambda trial: -trial.result.auc)
    leads = [_lead(best, other) for other in others]
    found = verdicts.data_findings(dataset, leaks)
    verdict = verdicts.comparison_verdict(best.result, leads, verdicts.cast_doubt(found))
    found += verdicts.comparison_findings(best.result, leads)
    shuffled = []
    if dataset.random_folds_flatter:
        shuffled = _entries(dataset, truth, [t.settings for t in table], design, by_firm=False)
        random = shuffled[table.index(best)].result.auc
        found.append(Finding("note", "optimistic_folds", random=random, auc=best.result.auc))
    if len(table) < len(trials):
        found.append(Finding("note", "best_rate"))
    sizes = {"members": entrants[0].members, "rounds": entrants[0].rounds}
    return Comparison(
        results=tuple(trial.result for trial in trials),
        table=tuple(trial.result for trial in table),
        random_folds=tuple(trial.result for trial in shuffled),
        leads=tuple(leads),
        verdict=verdict,
        findings=gravest_first(found),
        data=summarise(dataset),
        weka=design.weka,
        by_firm=truth.firms_repeat,
        settings={"folds": design.folds, "repeats": design.repeats, "seed": design.seed, **sizes},
        versions=versions(),
        predictions=_predictions(dataset, trials),
    )


def _entries(
    dataset: Dataset,
    truth: Truth,
    entrants: Sequence[Settings],
    design: CompareRequest,
    by_firm: bool,
) -> list[_Entry]:
    fold, pds, refusals = _cross_predict(dataset, truth, entrants, design, by_firm)
    resampled = discrimination.resampled_aucs(list(pds.reshape(-1, len(truth))), truth, design.seed)
    resampled = resampled.reshape(*pds.shape[:2], -1).mean(axis=1)
    return [
        _Entry(_result(settings, pd, refused, aucs, truth), settings, fold, pd, refused, aucs)
        for settings, pd, refused, aucs in zip(entrants, pds, refusals, resampled, strict=True)
    ]


def _cross_predict(
    dataset: Dataset,
    truth: Truth,
    entrants: Sequence[Settings],
    design: CompareRequest,
    by_firm: bool,
) -> tuple[Ints, Floats, Bools]:
    """Each row's fold in each repeat; then its PD and decision, as entrants × repeats × rows."""
    seeds = range(design.seed, design.seed + design.repeats)
    # WEKA's arithmetic favours the first class that a file declares, whichever that is.
    flipped = design.weka and not dataset.risky_is_first
    learned = dataset.risky ^ flipped
    sample = dataset.sample
    if design.weka:  # WEKA's draws and ties go by the file's order of columns
        sample = replace(sample, risky=learned, column_order=None)
    splits = [
        as_weka.weka_folds(learned, design.folds, seed)
        if design.weka
        else stratified_splits(truth, design.folds, seed, by_firm)
        for seed in seeds
    ]
    jobs = [
        (replace(settings, seed=seed), split)
        for seed, folds in zip(seeds, splits, strict=True)
        for split in folds
        for settings in entrants  # quick and slow ones in turn, so that progress is even
    ]
    task = partial(_predict_fold, sample, _weka_rows(dataset) if design.weka else None)
    label = Message("runtime.progress.folds" if by_firm else "runtime.progress.random_folds")
    predicted = iter(run(task, jobs, label))
    fold = np.empty((design.repeats, len(truth)), np.int32)
    chance = np.empty((len(entrants), *fold.shape))
    for repeat, number, entrant in np.ndindex(design.repeats, design.folds, len(entrants)):
        test = splits[repeat][number][1]
        fold[repeat, test], chance[entrant, repeat, test] = number, next(predicted)
    refused = as_weka.predicts_first_class(chance) ^ flipped if design.weka else chance >= 0.5
    return fold, 1 - chance if flipped else chance, refused


def _predict_fold(sample: Sample, weka_rows: Any, job: tuple[Settings, Split]) -> Floats:
    settings, (training, test) = job
    texts = None if weka_rows is None else weka_rows[training]
    return fit(sample.take(training), settings, weka_rows=texts).probability(sample.values[test])


def _weka_rows(dataset: Dataset) -> Any:
    levels = [predictor.levels for predictor in dataset.schema.predictors]
    return as_weka.row_texts(dataset.values, levels, dataset.label_texts, dataset.label_position)


def _result(
    settings: Settings, pd: Floats, refused: Bools, resampled: Floats, truth: Truth
) -> MethodResult:
    return MethodResult(
        method=settings.method,
        rate=settings.rate,
        counts=Counts.of(truth.risky, refused, truth.weight),
        auc=float(np.mean([discrimination.auc(repeat, truth) for repeat in pd])),
        auc_interval=discrimination.interval(resampled),
    )


def _lead(best: _Entry, other: _Entry) -> Lead:
    gap, resampled = best.result.auc - other.result.auc, best.resampled - other.resampled
    return discrimination.lead(best.result.method, other.result.method, gap, resampled)


def _predictions(dataset: Dataset, trials: Sequence[_Entry]) -> pl.DataFrame:
    rows = dataset.identities().with_columns(risky=dataset.risky.astype(np.int8))
    return pl.concat(
        rows.with_columns(
            method=pl.lit(trial.result.method),
            rate=pl.lit(trial.result.rate, pl.Float64),
            repeat=repeat + 1,
            fold=trial.fold[repeat] + 1,
            pd=trial.pd[repeat],
            decision=decision_names(trial.refused[repeat]),
        )
        for trial in trials
        for repeat in range(len(trial.pd))
    )
