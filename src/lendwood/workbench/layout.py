"""What all the pages share: their frame, their links, their style and their script."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment

from lendwood.report.grids import page_words
from lendwood.service.officer import styles, templates
from lendwood.wording.catalogue import LANGUAGES
from lendwood.wording.messages import words
from lendwood.wording.words import Words
from lendwood.workbench.jobs import Jobs

TEMPLATES = Path(__file__).with_name("templates")
ASSETS = "/workbench.css", "/workbench.js"
asset_routes = APIRouter()


def _jobs(request: Request) -> Any:
    return request.app.state.jobs


TheJobs = Annotated[Jobs, Depends(_jobs)]


def link(path: str, pairs: Iterable[tuple[str, Any]] = (), /, **more: Any) -> str:
    """All that a page shows follows from its address, so no tab can disturb another."""
    more = {"lang": words().lang} | more
    given = [*((key, value) for key, value in pairs if key not in more), *more.items()]
    query = [(key, value) for key, value in given if value not in (None, "")]
    return f"{quote(path)}?{urlencode(query, doseq=True, quote_via=quote, safe='/')}"


def go_to(address: str) -> Response:
    return RedirectResponse(address, 303)


def page(request: Request | None, template: str, status: int = 200, /, **content: Any) -> Response:
    """Without a request, it is for someone who has not been let in."""
    t = page_words("workbench")
    pairs = request.query_params.multi_items() if request else []
    frame = {
        "t": t,
        "w": t,  # the scoring page has a `t` of its own
        "jobs": request and _jobs(request),
        "pairs": pairs,
        "path": request.scope["path"] if request else "/",
        "languages": [Words(lang, t.door) for lang in LANGUAGES if lang != t.lang],
    }
    text = _environment().get_template(f"{template}.html").render(frame | content)
    return HTMLResponse(text.encode(errors="replace"), status)


def problem_page(status: int, text: str, request: Request | None = None) -> Response:
    return page(request, "problem", status, text=text)


@cache
def _environment() -> Environment:
    environment = templates(TEMPLATES)
    environment.globals = {**environment.globals, "link": link, "home": Path.cwd()}
    return environment


@asset_routes.get(ASSETS[0])
def style() -> Response:
    return Response(styles(TEMPLATES / "workbench.css"), media_type="text/css")


@asset_routes.get(ASSETS[1])
def script() -> Response:
    return Response((TEMPLATES / "workbench.js").read_bytes(), media_type="text/javascript")
