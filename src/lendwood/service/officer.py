"""The loan officer's page."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Header, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader

from lendwood.model.credit_model import CreditModel
from lendwood.report.page import environment
from lendwood.requests.data import ReadOptions
from lendwood.requests.declaration import declared
from lendwood.service.terms import Page
from lendwood.service.uploads import blank_upload
from lendwood.wording.catalogue import LANGUAGES, entries
from lendwood.wording.messages import language_of, words
from lendwood.wording.words import Words

FOLDER = Path(__file__).with_name("page")


def page_routes(model: CreditModel) -> APIRouter:
    routes = APIRouter(include_in_schema=False)
    template = templates().get_template("officer.html")
    pages = {lang: template.render(officer_content(lang)) for lang in LANGUAGES}
    style, script = styles(FOLDER / "officer.css"), (FOLDER / "officer.js").read_bytes()

    @routes.get("/")
    async def page(lang: str = "", accept_language: Annotated[str, Header()] = "") -> Response:
        return HTMLResponse(pages[page_language(lang, accept_language) or words(model.lang).lang])

    @routes.get("/template")
    def template_file() -> Response:
        return blank_upload(model)

    @routes.get("/officer.css")
    async def page_style() -> Response:
        return Response(style, media_type="text/css")

    @routes.get("/officer.js")
    async def page_script() -> Response:
        return Response(script, media_type="text/javascript")

    return routes


def templates(*more: Path) -> Environment:
    return environment().overlay(loader=FileSystemLoader([*more, FOLDER]))


def styles(own: Path) -> str:
    """A page's own, after those that all pages share."""
    shared = environment().get_template("base.css").render()
    return "\n".join([shared, *(path.read_text("utf-8") for path in (FOLDER / "frame.css", own))])


def page_language(asked: str, accept_language: str) -> str | None:
    """English is many a browser's default, and so says nothing of its user."""
    own = language_of(accept_language.partition(",")[0].partition(";")[0])
    return language_of(asked) or (own if own != "en" else None)


def officer_content(lang: str) -> dict[str, object]:
    t = Words(lang, Page(), ("officer", "report"))
    texts = {  # for the script
        id.removeprefix("officer.").removeprefix("report."): text
        for topic in ("report", "officer", "flags")
        for id, text in entries(lang, topic).items()
    }
    others = [Words(other, t.door) for other in LANGUAGES if other != lang]
    return {"t": t, "texts": texts, "others": others, "reading": declared(ReadOptions)}
