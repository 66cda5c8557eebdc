"""Version 2, as the manual gives it: special codes, and a baseline kept by score."""

from dataclasses import replace
from typing import Any

from lendwood.ensemble.ensemble import Ensemble
from lendwood.model.baseline import Baseline, Cells, Profile
from lendwood.model.file import version_1
from lendwood.model.file.records import Record, read_as
from lendwood.model.file.version_1 import CALIBRATION, FOREST, RATIO, RULE, Arrays
from lendwood.model.file.version_1_baseline import BANDS
from lendwood.model.parts import ModelParts


def _measured(stored: Any) -> float | None:
    return None if stored is None else float(stored)


CELLS = Record(
    Cells, scores=("scores", [float]), non_risky=("non_risky", [float]), risky=("risky", [float])
)
PROFILE = Record(
    Profile,
    bins=("bins", BANDS),
    shares=("shares", [[float]]),
    shared_noise=("shared_noise", _measured),
    blanks=("blanks", [float]),
    fullest=("fullest", float),
)
BASELINE = Record(
    Baseline,
    firms=("firms", [float]),
    rates=("rates", [float]),
    columns=("columns", [PROFILE]),
    unseen=("unseen", CELLS),
    seen=("seen", CELLS),
    shared_noise=("shared_noise", _measured),
    fitted=("fitted", CALIBRATION),
    fitted_defaults=("fitted_defaults", float),
)
PREDICTOR = version_1.PREDICTOR.but(special=("special", [float]))
SCHEMA = version_1.SCHEMA.but(
    predictors=("predictors", [PREDICTOR]),
    dropped_labels=("dropped_labels", [str]),
    weight=("weight", None),
)
MODEL = version_1.MODEL.but(schema=("schema", SCHEMA), baseline=("baseline", BASELINE))


def read(document: Any, arrays: Arrays) -> ModelParts:
    parts: ModelParts = MODEL(document, ensemble=read_ensemble(document["ensemble"], arrays))
    unit = str(document["schema"].get("amount_unit", ""))
    return replace(parts, schema=replace(parts.schema, amount_unit=unit))


def write(parts: ModelParts) -> tuple[dict[str, Any], Arrays]:
    rule, arrays = write_ensemble(parts.ensemble)
    document = MODEL.write(parts) | {"ensemble": rule}
    if parts.schema.amount_unit:
        document["schema"]["amount_unit"] = parts.schema.amount_unit
    return document, arrays


def read_ensemble(rule: Any, arrays: Arrays) -> Ensemble:
    ensemble = version_1.read_ensemble(rule, arrays)
    special = {entry["column"]: read_as([float], entry["codes"]) for entry in rule["special"]}
    return replace(ensemble, features=replace(ensemble.features, special=special))


def write_ensemble(ensemble: Ensemble) -> tuple[dict[str, Any], Arrays]:
    features = ensemble.features
    rule = RULE.write(ensemble) | {
        "encoded_columns": list(features.encodings),
        "ratios": list(map(RATIO.write, features.ratios)),
        "special": [{"column": j, "codes": list(codes)} for j, codes in features.special.items()],
    }
    return rule, {
        **FOREST.write(ensemble.forest),
        "member_starts": ensemble.member_starts,
        "intercepts": ensemble.intercepts,
        **{f"encoding_{j}": numbers for j, numbers in features.encodings.items()},
    }
