"""The routes of the JSON API."""

from typing import Annotated, Any

import polars as pl
from fastapi import APIRouter, Body, Response, UploadFile

from lendwood.model.credit_model import CreditModel
from lendwood.model.reasons import REASON_COLUMNS
from lendwood.service.messages import (
    Answer,
    BatchAnswer,
    Description,
    Language,
    Problem,
    Result,
    applicant_type,
    describe,
)
from lendwood.service.uploads import score_upload

MOST_APPLICANTS = 10_000
REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": description}
    for status, description in {
        400: "An unknown Host header, or a body that cannot be parsed",
        401: "The token is missing or wrong",
        413: "The body is too large",
        422: "A field or a cell is missing or unreadable",
    }.items()
}


def api_routes(model: CreditModel) -> APIRouter:
    routes = APIRouter(responses=REFUSALS)
    Applicant = applicant_type(model)
    Batch = Annotated[list[Applicant], Body(max_length=MOST_APPLICANTS, fail_fast=True)]  # type: ignore[valid-type]

    @routes.get("/model")
    async def describe_model(lang: Language | None = None) -> Description:
        """The model's columns, grades and cut-off."""
        return describe(model, lang or model.lang)

    # One applicant takes less time than a hop to another thread would add under load.
    @routes.post("/score")
    async def score_one(
        applicant: Applicant,  # type: ignore[valid-type]
        reasons: bool = True,
        lang: Language | None = None,
    ) -> Answer:
        """Score one applicant."""
        score = model.score_one(_cells(applicant), reasons=reasons, lang=lang)
        texts = [reason.text for reason in score.reasons]
        return Answer.model_validate(vars(score) | {"model_id": model.id, "reasons": texts})

    @routes.post("/score/batch")
    def score_batch(
        applicants: Batch, reasons: bool = True, lang: Language | None = None
    ) -> BatchAnswer:
        """Score a list of applicants."""
        results = _score_all(model, applicants, reasons, lang) if applicants else []
        return BatchAnswer(model_id=model.id, results=results)

    @routes.post(
        "/score/file",
        response_class=Response,
        responses={200: {"content": {"application/octet-stream": {}}}},
    )
    def score_file(
        file: UploadFile,
        reasons: bool = True,
        lang: Language | None = None,
        skip_bad_rows: bool = False,
    ) -> Response:
        """Score a spreadsheet or any other file that `lendwood score` reads, and send it back."""
        return score_upload(model, file, reasons=reasons, lang=lang, skip_bad_rows=skip_bad_rows)

    return routes


def _cells(applicant: Any) -> dict[str, Any]:
    return dict(applicant.model_dump(by_alias=True))


def _score_all(
    model: CreditModel, applicants: list[Any], reasons: bool, lang: str | None
) -> list[Result]:
    kinds = {p.name: pl.String if p.levels else pl.Float64 for p in model.schema.predictors}
    frame = pl.DataFrame([_cells(applicant) for applicant in applicants], schema=kinds)
    scored = model.score(frame, reasons=reasons, lang=lang)
    return [
        Result(**row, reasons=[row[name] for name in REASON_COLUMNS if row.get(name)])
        for row in scored.iter_rows(named=True)
    ]
