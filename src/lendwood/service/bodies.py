"""The API's requests and answers. The OpenAPI description is made from these."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, WrapValidator, create_model
from pydantic_core import PydanticKnownError

from lendwood.model.credit_model import CreditModel
from lendwood.model.glossary import group_of
from lendwood.schema.numbers import could_be_read
from lendwood.schema.predictor import Predictor
from lendwood.tables.frames import cell_text
from lendwood.tables.limits import CELL_CHARACTERS
from lendwood.wording.messages import words
from lendwood.wording.words import Words


def _about(name: str, **more: Any) -> Any:
    return Field(description=words()(f"service.field.{name}"), **more)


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
    horizon: int = _about("horizon")
    anchored: bool
    cutoff: float = _about("cutoff")
    grades: list[str] = _about("grades")
    columns: list[ColumnAbout]


class Result(BaseModel):
    pd: float | None = _about("pd")
    grade: str | None
    decision: Literal["approve", "refer", "refuse"] = _about("decision")
    flags: str = _about("flags")
    reasons: list[str] = _about("reasons")


class Answer(Result):
    model_id: str
    doubts: dict[str, str] = _about("doubts")
    decisive: list[str] = _about("decisive")
    contributions: dict[str, float] = _about("contributions")
    base: float | None = _about("base")


class BatchAnswer(BaseModel):
    model_id: str
    results: list[Result] = _about("results")


class Problem(BaseModel):
    detail: str
    fields: list[str] = _about("fields", default=[])


def describe(model: CreditModel, t: Words) -> Description:
    columns = [
        ColumnAbout(
            name=predictor.name,
            label=t.column(predictor.name),
            group=t.term("group", group_of(predictor.name)),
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
    about = words()("service.applicant")
    return create_model("Applicant", __doc__=about, **fields)


def _field(predictor: Predictor) -> Any:
    t = words()
    about = Field(
        alias=predictor.name, title=t.column(predictor.name), examples=[_typical(predictor)]
    )
    if not predictor.levels:
        as_in_a_file = WrapValidator(_number_or_text, json_schema_input_type=float | str | None)
        return Annotated[float | None, as_in_a_file, about]
    known = t("service.levels", levels=predictor.levels)
    return Annotated[
        str | None,
        Field(max_length=CELL_CHARACTERS, description=known),
        BeforeValidator(_as_text, json_schema_input_type=str | float | bool | None),
        about,
    ]


def _number_or_text(cell: object, as_number: Callable[[object], object]) -> object:
    """Text is left for the model to read, as it reads a file's."""
    if not isinstance(cell, str):
        return as_number(cell)
    if not could_be_read(cell):
        raise PydanticKnownError("float_parsing")
    return cell


def _as_text(cell: object) -> object:
    return cell_text(cell) if isinstance(cell, int | float) else cell


def _typical(predictor: Predictor) -> float | str:
    return predictor.levels[int(predictor.typical)] if predictor.levels else predictor.typical
