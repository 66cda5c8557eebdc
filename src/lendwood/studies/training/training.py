"""From prepared rows to a validated, calibrated model."""

from dataclasses import replace

import numpy as np
import polars as pl

from lendwood import __version__
from lendwood.ensemble.points import points_table
from lendwood.methods.settings import Settings
from lendwood.model.calibration import calibrate
from lendwood.model.credit_model import CreditModel, decision_names
from lendwood.model.policy import Policy
from lendwood.schema.dataset import Dataset
from lendwood.schema.results import DECISIONS, REFER
from lendwood.studies import verdicts
from lendwood.studies.benchmarking import contest, one_column_findings
from lendwood.studies.provenance import settings_used, summarise, versions
from lendwood.studies.training import influence
from lendwood.studies.training.assessment import FOLDS, assess
from lendwood.studies.training.profiling import profile
from lendwood.studies.training.results import TrainingResult
from lendwood.validation.cross_validation import check_enough
from lendwood.wording.findings import gravest_first
from lendwood.wording.messages import words

_MOST_TRIED = 10_000  # rows, for the share that is referred


def train_model(
    dataset: Dataset, settings: Settings, policy: Policy, leaks: list[str]
) -> CreditModel:
    counted = dataset if dataset.weight.all() else dataset.take(dataset.weight > 0)
    merged, places = counted.merged()
    truth, seed = merged.truth, settings.seed
    check_enough(truth, FOLDS)
    of_the_data = verdicts.data_findings(counted, leaks)
    assessed = assess(merged, settings, policy, verdicts.cast_doubt(of_the_data))
    fitted = calibrate(assessed.scores, truth.risky, truth.weight)
    calibration = policy.anchored(fitted, assessed.scores, truth)
    seen = assessed.ensemble.log_odds(merged.values)
    baseline, evidence = profile(merged, assessed.scores, seen, fitted)
    data = summarise(dataset)
    model = CreditModel(
        schema=dataset.schema,
        ensemble=assessed.ensemble,
        calibration=calibration,
        grades=policy.scale,
        cutoff=policy.cutoff_at(calibration.default_rate),
        horizon=int(policy.horizon),
        method=settings.method,
        lang=words().lang,
        baseline=baseline,
        validation=assessed.validation.to_json(),
        provenance={
            "lendwood": __version__,
            "values_sha256": data.values_sha256,
            "settings": settings_used(settings, dataset.schema.names) | {"folds": FOLDS},
        },
    )
    pd = assessed.pd[places]
    refused = assessed.refused[places]
    everyone = np.ones(len(counted), bool)
    benchmark = contest(counted, model.method, assessed.scores[places], pd, refused, everyone, seed)
    found = [
        *of_the_data,
        *assessed.findings,
        *verdicts.training_findings(assessed.validation, calibration),
    ]
    if benchmark:
        found += benchmark.findings
    elif model.verdict.level != "alarm":
        found += one_column_findings(
            merged, evidence, assessed.scores, model.validation["auc"], seed
        )
    result = TrainingResult(
        model_id=model.id,
        method=model.method,
        verdict=model.verdict,
        findings=gravest_first(found),
        data=data,
        validation=assessed.validation,
        calibration=calibration,
        horizon=model.horizon,
        grades=model.grades,
        cutoff=model.cutoff,
        referred=_share_referred(model, merged),
        **influence.describe(model, merged.values, truth, seed),
        points=points_table(assessed.scorecard, dataset.schema.predictors),
        evidence=evidence,
        benchmark=benchmark,
        predictions=counted.identities().with_columns(
            risky=counted.risky.astype(np.int8),
            fold=assessed.fold[places] + 1,
            pd=pd,
            grade=pl.Series(model.grades.names).gather(model.grades.positions(pd)),
            decision=decision_names(refused),
        ),
        settings=model.provenance["settings"],
        versions=versions(),
    )
    return replace(model, training=result)


def _share_referred(model: CreditModel, dataset: Dataset) -> float:
    count = len(dataset.weight)
    rows = np.unique(np.linspace(0, count - 1, min(count, _MOST_TRIED)).astype(np.int64))
    encoded = model.schema.encode(dataset.table.take(dataset.rows[rows]), skip_bad_rows=True)
    is_referred = model.decide(encoded)[1] == DECISIONS.index(REFER)
    return float(np.average(is_referred, weights=dataset.weight[rows]))
