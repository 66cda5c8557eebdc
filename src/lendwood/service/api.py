"""The routes of the JSON API."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Response, UploadFile

from lendwood.model.credit_model import CreditModel
from lendwood.requests.data import ReadOptions, Reasons, Scoring
from lendwood.requests.running import Request
from lendwood.schema.results import REASON_COLUMNS
from lendwood.service.bodies import (
    Answer,
    BatchAnswer,
    Description,
    Problem,
    Result,
    applicant_type,
    describe,
)
from lendwood.service.parameters import from_query
from lendwood.service.uploads import score_upload
from lendwood.wording.messages import words

MOST_APPLICANTS = 10_000


def api_routes(model: CreditModel) -> APIRouter:
    t = words()
    refusals: dict[int | str, dict[str, Any]] = {
        status: {"model": Problem, "description": t(f"service.status.{status}")}
        for status in (400, 401, 413, 422)
    }
    routes, Applicant = APIRouter(responses=refusals), applicant_type(model)
    Batch = Annotated[list[Applicant], Body(max_length=MOST_APPLICANTS, fail_fast=True)]  # type: ignore[valid-type]
    Language, ForJson = from_query(Request), from_query(Reasons, Request)
    ForFiles = from_query(Scoring, ReadOptions, Request)

    @routes.get("/model", description=t("service.route.model"))
    async def describe_model(_: Language) -> Description:  # type: ignore[valid-type]
        return describe(model, words(model.lang))

    # One applicant takes less time than a hop to another thread would add under load.
    @routes.post("/score", description=t("service.route.one"))
    async def score_one(applicant: Applicant, options: ForJson) -> Answer:  # type: ignore[valid-type]
        score = model.score_one(_cells(model, applicant), **options)
        texts = [reason.text for reason in score.reasons]
        return Answer.model_validate(vars(score) | {"model_id": model.id, "reasons": texts})

    @routes.post("/score/batch", description=t("service.route.batch"))
    def score_batch(applicants: Batch, options: ForJson) -> BatchAnswer:  # type: ignore[valid-type]
        results = _score_all(model, applicants, options) if applicants else []
        return BatchAnswer(model_id=model.id, results=results)

    @routes.post(
        "/score/file",
        description=t("service.route.file"),
        response_class=Response,
        responses={200: {"content": {"application/octet-stream": {}}}},
    )
    def score_file(file: UploadFile, options: ForFiles) -> Response:  # type: ignore[valid-type]
        return score_upload(model, file, **options)

    return routes


def _cells(model: CreditModel, applicant: Any) -> dict[str, Any]:
    return dict(zip(model.schema.names, vars(applicant).values(), strict=True))


def _score_all(model: CreditModel, applicants: list[Any], options: dict[str, Any]) -> list[Result]:
    scored = model.score([_cells(model, applicant) for applicant in applicants], **options)
    return [
        Result(**row, reasons=[row[name] for name in REASON_COLUMNS if row.get(name)])
        for row in scored.iter_rows(named=True)
    ]
