"""The web application: its routes, its guard, and errors as answers."""

import numpy as np
from fastapi import FastAPI, Request, Response, Security
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer

from lendwood import __version__
from lendwood.model.credit_model import CreditModel
from lendwood.service.api import MOST_APPLICANTS, api_routes
from lendwood.service.bodies import Health, Problem
from lendwood.service.guard import Access, Guard
from lendwood.service.officer import page_routes
from lendwood.wording.messages import LendwoodError, Message, words

MOST_PROBLEMS = 20
_FAULTS = "missing", "too_long", "float"  # how pydantic's codes for them start


def create_app(model: CreditModel, access: Access) -> FastAPI:
    # So that no applicant waits for the kernels.
    model.contributions(np.zeros((1, len(model.schema.names))))
    model.score_one(dict.fromkeys(model.schema.names))
    app = FastAPI(
        title="Lendwood",
        version=__version__,
        description=words()("service.about", id=model.id),
        docs_url=None,  # FastAPI's own pages load their scripts from elsewhere
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )

    @app.get("/health")
    async def health() -> Health:
        return Health(status="ok", model_id=model.id)

    # This only describes the token. The guard checks it, before any of the body is read.
    security = [Security(HTTPBearer(auto_error=False))] if access.token else []
    app.include_router(api_routes(model), dependencies=security)
    app.include_router(page_routes(model))
    app.exception_handler(RequestValidationError)(_invalid_request)
    app.exception_handler(LendwoodError)(_unreadable_data)
    app.add_middleware(Guard, access=access, headers={"X-Model-Id": model.id})
    return app


async def _invalid_request(_: Request, error: RequestValidationError) -> Response:
    """Name each field at fault. The stock answer echoes the input, and fails on a NaN in it."""
    sentences, fields = [], []
    for fault in error.errors()[:MOST_PROBLEMS]:
        part, *steps = fault["loc"]
        if fault["type"] == "json_invalid":
            sentences.append(Message("service.not_json", place=steps[0]))
            continue
        place = [Message("service.numbered", number=s + 1) if type(s) is int else s for s in steps]
        kind = next((kind for kind in _FAULTS if fault["type"].startswith(kind)), "other")
        sentences.append(
            Message(f"service.fault.{kind}", place=place or [part], most=MOST_APPLICANTS)
        )
        fields += [step for step in steps if isinstance(step, str)]
    return _refusal(Problem(detail=" ".join(map(str, sentences)), fields=fields))


async def _unreadable_data(_: Request, error: LendwoodError) -> Response:
    detail, column = str(error.message), error.message.fields.get("column")
    fields = [] if column is None else [column]
    return _refusal(Problem(detail=detail.encode(errors="replace").decode(), fields=fields))


def _refusal(problem: Problem) -> Response:
    return Response(problem.model_dump_json(), 422, media_type="application/json")
