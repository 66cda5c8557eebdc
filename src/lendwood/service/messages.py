"""The API's requests and answers. The OpenAPI description is made from these."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, create_model

from lendwood.model.credit_model import CreditModel
from lendwood.model.glossary import group_label, group_of, label
from lendwood.schema.predictor import Predictor
from lendwood.tables.frames import cell_text
from lendwood.tables.limits import CELL_CHARACTERS

Language = Literal["en", "zh"]


class Health(BaseModel):
    status: Literal["ok"]
    model_id: str


class ColumnAbout(BaseModel):
    name: str
    label: str
    group: str
    kind: str
    levels: list[str]
    typical: float | str


class Description(BaseModel):
    model_id: str
    method: str
    horizon: int = Field(description="The PD's horizon, in months.")
    anchored: bool
    cutoff: float = Field(description="A PD at or above this is refused.")
    grades: list[str] = Field(description="Best first.")
    columns: list[ColumnAbout]


class Result(BaseModel):
    pd: float = Field(description="The probability that the firm turns risky within the horizon.")
    grade: str
    decision: Literal["approve", "refuse"]
    flags: str = Field(description='Doubtful values, as in "R1: missing; R2: far out of range".')
    reasons: list[str] = Field(description="What raises the risk most, strongest first.")


class Answer(Result):
    model_id: str
    contributions: dict[str, float] = Field(description="Each column's part in the log-odds.")
    base: float | None = Field(description="Completes their sum to the log-odds before the floor.")


class BatchAnswer(BaseModel):
    model_id: str
    results: list[Result] = Field(description="In the order of the applicants.")


class Problem(BaseModel):
    detail: str
    fields: list[str] = Field([], description="The fields at fault, where there are any.")


def describe(model: CreditModel, lang: str) -> Description:
    columns = [
        ColumnAbout(
            name=predictor.name,
            label=label(predictor.name, lang),
            group=group_label(group_of(predictor.name), lang),
            kind=predictor.kind,
            levels=list(predictor.levels),
            typical=_typical(predictor),
        )
        for predictor in model.schema.predictors
    ]
    return Description(
        model_id=model.id,
        method=model.method,
        horizon=model.horizon,
        anchored=model.calibration.anchored,
        cutoff=model.cutoff,
        grades=list(model.grades.names),
        columns=columns,
    )


def applicant_type(model: CreditModel) -> Any:
    """A class with a field for each of the model's columns, whatever their names."""
    fields: dict[str, Any] = {
        f"column{n}": _field(predictor) for n, predictor in enumerate(model.schema.predictors)
    }
    about = "Every field is required: null says that a value is missing. Others are passed over."
    return create_model("Applicant", __doc__=about, **fields)


def _field(predictor: Predictor) -> Any:
    about = Field(alias=predictor.name, title=label(predictor.name), examples=[_typical(predictor)])
    if not predictor.levels:
        return Annotated[float | None, about]
    known = f"One of: {', '.join(predictor.levels)}. Any other is flagged and read as missing."
    return Annotated[
        str | None,
        Field(max_length=CELL_CHARACTERS, description=known),
        BeforeValidator(_as_text, json_schema_input_type=str | float | bool | None),
        about,
    ]


def _as_text(cell: object) -> object:
    return cell_text(cell) if isinstance(cell, int | float) else cell


def _typical(predictor: Predictor) -> float | str:
    return predictor.levels[int(predictor.typical)] if predictor.levels else predictor.typical
