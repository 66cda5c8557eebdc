"""From prepared rows to a validated, calibrated model."""

from dataclasses import replace

import numpy as np

from lendwood import __version__
from lendwood.ensemble.points import points_table
from lendwood.methods.settings import Settings
from lendwood.model.bands import Bands
from lendwood.model.baseline import Baseline, Distribution
from lendwood.model.calibration import Calibration, calibrate, portfolio_weight
from lendwood.model.credit_model import CreditModel
from lendwood.model.grades import GradeScale
from lendwood.model.policy import Policy
from lendwood.schema.dataset import Dataset
from lendwood.schema.results import DECISIONS, REFER
from lendwood.schema.sample import Sample
from lendwood.schema.truth import Truth
from lendwood.studies import verdicts
from lendwood.studies.provenance import settings_used, summarise, versions
from lendwood.studies.training import influence
from lendwood.studies.training.assessment import FOLDS, Assessment, assess
from lendwood.studies.training.results import TrainingResult
from lendwood.validation.cross_validation import check_enough
from lendwood.validation.discrimination import auc, delong_error
from lendwood.validation.timeline import Timeline
from lendwood.wording.findings import gravest_first
from lendwood.wording.messages import words

_MOST_TRIED = 10_000  # rows, for the share that is referred


def train_model(
    dataset: Dataset, settings: Settings, policy: Policy, leaks: list[str]
) -> CreditModel:
    counted = dataset if dataset.weight.all() else dataset.take(dataset.weight > 0)
    sample, truth, timeline = counted.sample, counted.truth, Timeline.of(counted.periods)
    check_enough(truth, FOLDS)
    assessed = assess(sample, timeline, settings, policy)
    calibration = calibrate(assessed.scores, truth.risky, truth.weight)
    calibration = policy.anchored(calibration, assessed.scores, truth)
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
        baseline=_baseline(sample, truth, assessed, calibration, policy.scale),
        validation=assessed.validation.to_json(),
        provenance={
            "lendwood": __version__,
            "values_sha256": data.values_sha256,
            "settings": settings_used(settings, dataset.schema.names) | {"folds": FOLDS},
        },
    )
    found = [
        *verdicts.data_findings(truth, leaks),
        *assessed.findings,
        *verdicts.training_findings(assessed.validation, calibration),
    ]
    result = TrainingResult(
        model_id=model.id,
        method=model.method,
        verdict=verdicts.training_verdict(assessed.validation, leaks),
        findings=gravest_first(found),
        data=data,
        validation=assessed.validation,
        calibration=calibration,
        horizon=model.horizon,
        grades=model.grades,
        cutoff=model.cutoff,
        referred=_share_referred(model, counted),
        **influence.describe(model, sample.values, truth, settings.seed),
        points=points_table(assessed.scorecard, dataset.schema.predictors),
        settings=model.provenance["settings"],
        versions=versions(),
    )
    return replace(model, training=result)


def _share_referred(model: CreditModel, dataset: Dataset) -> float:
    count = len(dataset.weight)
    rows = np.unique(np.linspace(0, count - 1, min(count, _MOST_TRIED)).astype(np.int64))
    encoded = model.schema.encode(dataset.table.take(rows), skip_bad_rows=True)
    is_referred = model.decide(encoded)[1] == DECISIONS.index(REFER)
    return float(np.average(is_referred, weights=dataset.weight[rows]))


def _baseline(
    sample: Sample, truth: Truth, assessed: Assessment, calibration: Calibration, scale: GradeScale
) -> Baseline:
    weight = portfolio_weight(truth.risky, truth.weight, calibration.default_rate)
    effective_share = 1 / (len(weight) * np.sum(weight**2))
    unseen = calibration.pd(assessed.scores)
    seen = calibration.pd(assessed.ensemble.log_odds(sample.values))
    grades = scale.positions(assessed.pd)
    return Baseline(
        firms=max(1, round(truth.firm_count * effective_share)),
        columns=tuple(
            Distribution.of(Bands.of(column, categorical=bool(categories)), column, weight)
            for column, categories in zip(sample.values.T, sample.category_counts, strict=True)
        ),
        unseen_pd=Distribution.of(Bands.of(unseen), unseen, weight),
        seen_pd=Distribution.of(Bands.of(seen), seen, weight),
        grade_shares=tuple(np.bincount(grades, weight, len(scale.names)).round(9).tolist()),
        grade_auc=auc(grades.astype(float), truth),
        grade_auc_error=delong_error(grades.astype(float), truth),
    )
