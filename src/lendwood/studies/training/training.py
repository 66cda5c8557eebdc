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
from lendwood.schema.sample import Sample
from lendwood.schema.truth import Truth
from lendwood.studies import verdicts
from lendwood.studies.provenance import settings_of, summarise, versions
from lendwood.studies.results import TrainingResult
from lendwood.studies.training import influence
from lendwood.studies.training.assessment import FOLDS, Assessment, assess
from lendwood.validation.cross_validation import check_enough
from lendwood.validation.discrimination import auc, delong_error
from lendwood.validation.findings import gravest_first
from lendwood.validation.leaks import find_leaks
from lendwood.validation.timeline import Timeline


def train_model(dataset: Dataset, settings: Settings, policy: Policy, lang: str) -> CreditModel:
    counted = dataset.weight > 0
    sample = dataset.sample
    sample = sample if counted.all() else sample.take(counted)
    truth = sample.truth
    check_enough(truth, FOLDS)
    timeline = Timeline.of(None if dataset.periods is None else dataset.periods[counted])
    assessed = assess(sample, timeline, settings, policy)
    calibration = calibrate(assessed.scores, truth.risky, truth.weight)
    calibration = policy.anchored(calibration, assessed.scores, truth)
    data = summarise(dataset)
    model = CreditModel(
        schema=dataset.schema,
        ensemble=assessed.ensemble,
        calibration=calibration,
        grades=policy.grades,
        cutoff=policy.cutoff_at(calibration.default_rate),
        horizon=int(policy.horizon),
        method=settings.method,
        lang=lang,
        baseline=_baseline(sample, truth, assessed, calibration, policy.grades),
        validation=assessed.validation.to_json(),
        provenance={
            "lendwood": __version__,
            "values_sha256": data.values_sha256,
            "settings": _settings_used(settings, dataset.schema.names),
        },
    )
    leaks = [
        leak.column for leak in find_leaks(dataset.values, dataset.risky, dataset.schema.predictors)
    ]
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
        **influence.describe(model, sample.values, truth, settings.seed),
        points=points_table(assessed.scorecard, dataset.schema.predictors),
        settings=model.provenance["settings"],
        versions=versions(),
    )
    return replace(model, training=result)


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


def _settings_used(settings: Settings, names: list[str]) -> dict[str, object]:
    """Those that bear on the method."""
    used = {
        key: getattr(settings, key) for key in ("method", "seed", *settings_of(settings.method))
    }
    if "directions" in used:
        del used["directions"]
        for key, sign in (("increasing", 1), ("decreasing", -1)):
            used[key] = [names[i] for i, way in enumerate(settings.directions) if way == sign]
    return used | {"folds": FOLDS}
