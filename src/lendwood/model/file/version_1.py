"""Version 1. Its keys stay, whatever the fields are named."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from lendwood.ensemble.ensemble import Ensemble
from lendwood.ensemble.features import Features, Ratio
from lendwood.model.calibration import Calibration
from lendwood.model.file.records import Record, read_as
from lendwood.model.file.version_1_baseline import read_baseline
from lendwood.model.grades import GradeScale
from lendwood.model.parts import ModelParts
from lendwood.schema.predictor import Predictor, far_range
from lendwood.schema.schema import Schema
from lendwood.trees.forest import Forest

Arrays = Mapping[str, Any]


def _array(dtype: type) -> Any:
    def checked(stored: Any) -> Any:
        if stored.dtype != dtype or stored.ndim != 1:
            raise TypeError
        return np.array(stored)

    return checked


_indexes, _numbers = _array(np.int32), _array(np.float64)


def _range(stored: Any) -> Any:
    return None if stored is None else read_as([float], stored)


PREDICTOR = Record(
    Predictor,
    name=("name", None),
    kind=("kind", None),
    levels=("levels", [None]),
    typical=("typical", float),
    usual_range=("usual_range", _range),
    far_range=("far_range", _range),
)
SCHEMA = Record(
    Schema,
    predictors=("predictors", [PREDICTOR]),
    target=("target", None),
    risky_labels=("risky_labels", [None]),
    non_risky_labels=("non_risky_labels", [None]),
    firm=("firm", None),
    period=("period", None),
    decimal=("decimal", None),
)
CALIBRATION = Record(
    Calibration,
    slope=("slope", float),
    intercept=("intercept", float),
    default_rate=("default_rate", float),
    anchored=("anchored", bool),
    floor=("floor", float),
)
GRADES = Record(GradeScale, names=("names", [None]), upper_pds=("upper_pds", [float]))
MODEL = Record(
    ModelParts,
    method=("method", str),
    horizon=("horizon_months", int),
    cutoff=("cutoff", float),
    lang=("lang", str),
    calibration=("calibration", CALIBRATION),
    grades=("grades", GRADES),
    schema=("schema", SCHEMA),
    validation=("validation", dict),
    provenance=("provenance", dict),
)
RATIO = Record(Ratio, operation=("operation", None), first=("first", None), second=("second", None))
RULE = Record(
    Ensemble,
    leaves=("leaves", None),
    combination=("combination", None),
    smoothing=("smoothing", float),
)
FOREST = Record(
    Forest,
    starts=("starts", _indexes),
    column=("column", _indexes),
    threshold=("threshold", _numbers),
    first_child=("first_child", _indexes),
    child_count=("child_count", _indexes),
    share=("share", _numbers),
    cover=("cover", _numbers),
    value=("value", _numbers),
)


def read(document: Any, arrays: Arrays) -> ModelParts:
    with np.errstate(all="ignore"):  # a damaged file fails the checks that follow
        baseline = read_baseline(document, CALIBRATION(document["calibration"]))
    ensemble = read_ensemble(document["ensemble"], arrays)
    parts: ModelParts = MODEL(document, ensemble=ensemble, baseline=baseline)
    columns = zip(parts.schema.predictors, parts.baseline.columns, strict=True)
    predictors = tuple(_with_narrow_range(p, column.bins.marks) for p, column in columns)
    return replace(parts, schema=replace(parts.schema, predictors=predictors))


def _with_narrow_range(predictor: Predictor, tenths: tuple[float, ...]) -> Predictor:
    """This version's `far_range` reaches beyond the wildest training values. Its tenths do not."""
    if not (predictor.usual_range and predictor.far_range and tenths):
        return predictor
    (low, high), (least, most) = predictor.usual_range, predictor.far_range
    narrow = far_range(low, tenths[0], tenths[-1], high)
    return replace(predictor, far_range=(max(least, narrow[0]), min(most, narrow[1])))


def read_ensemble(rule: Any, arrays: Arrays) -> Ensemble:
    encodings = {j: _numbers(arrays[f"encoding_{j}"]) for j in rule["encoded_columns"]}
    ensemble: Ensemble = RULE(
        rule,
        forest=FOREST(arrays),
        member_starts=_indexes(arrays["member_starts"]),
        intercepts=_numbers(arrays["intercepts"]),
        features=Features(encodings, read_as([RATIO], rule["ratios"])),
    )
    return ensemble
