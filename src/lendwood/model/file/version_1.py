"""Version 1, as docs/model-file.md gives it. Its keys stay, whatever the fields are named."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lendwood.ensemble.ensemble import Ensemble
from lendwood.ensemble.features import Features, Ratio
from lendwood.model.bands import Bands
from lendwood.model.baseline import Baseline, Distribution
from lendwood.model.calibration import Calibration
from lendwood.model.file.records import Record, read_as
from lendwood.model.grades import GradeScale
from lendwood.model.parts import ModelParts
from lendwood.schema.predictor import Predictor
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
    had_blanks=("had_blanks", None),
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
BANDS = Record(Bands, marks=("marks", [float]), categorical=("categorical", bool))
DISTRIBUTION = Record(Distribution, bins=("bins", BANDS), shares=("shares", [float]))
BASELINE = Record(
    Baseline,
    firms=("firms", int),
    columns=("columns", [DISTRIBUTION]),
    unseen_pd=("unseen_pd", DISTRIBUTION),
    seen_pd=("seen_pd", DISTRIBUTION),
    grade_shares=("grade_shares", [float]),
    grade_auc=("grade_auc", float),
    grade_auc_error=("grade_auc_error", float),
)
MODEL = Record(
    ModelParts,
    method=("method", str),
    horizon=("horizon_months", int),
    cutoff=("cutoff", float),
    lang=("lang", str),
    calibration=("calibration", CALIBRATION),
    grades=("grades", GRADES),
    schema=("schema", SCHEMA),
    baseline=("baseline", BASELINE),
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
    parts: ModelParts = MODEL(document, ensemble=read_ensemble(document["ensemble"], arrays))
    return parts


def write(parts: ModelParts) -> tuple[dict[str, Any], Arrays]:
    rule, arrays = write_ensemble(parts.ensemble)
    entries = list(MODEL.write(parts).items())
    entries.insert(-3, ("ensemble", rule))  # the order of the keys is part of the model's id
    return dict(entries), arrays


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


def write_ensemble(ensemble: Ensemble) -> tuple[dict[str, Any], Arrays]:
    encodings, ratios = ensemble.features.encodings, ensemble.features.ratios
    features = {"encoded_columns": list(encodings), "ratios": list(map(RATIO.write, ratios))}
    return RULE.write(ensemble) | features, {
        **FOREST.write(ensemble.forest),
        "member_starts": ensemble.member_starts,
        "intercepts": ensemble.intercepts,
        **{f"encoding_{j}": numbers for j, numbers in encodings.items()},
    }
