"""All that a model file keeps of a model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lendwood.ensemble.ensemble import Ensemble
from lendwood.model.baseline import Baseline
from lendwood.model.calibration import Calibration
from lendwood.model.grades import GradeScale
from lendwood.schema.schema import Schema


@dataclass(frozen=True, eq=False, repr=False)
class ModelParts:
    schema: Schema
    ensemble: Ensemble
    calibration: Calibration
    grades: GradeScale
    cutoff: float
    horizon: int
    method: str
    lang: str
    baseline: Baseline
    validation: Mapping[str, Any]
    provenance: Mapping[str, Any]
