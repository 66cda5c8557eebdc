"""The loan officer's page."""

from pathlib import Path

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, FileSystemLoader, PackageLoader

from lendwood.report.page import environment
from lendwood.report.words import Words
from lendwood.service.messages import Language
from lendwood.validation.findings import LANGUAGES

FOLDER = Path(__file__).with_name("page")


def page_routes(default_lang: str) -> APIRouter:
    routes = APIRouter(include_in_schema=False)
    loader = ChoiceLoader([FileSystemLoader(FOLDER), PackageLoader("lendwood.report")])
    template = environment().overlay(loader=loader).get_template
    pages = {
        lang: template("officer.html").render(t=Words("officer", lang, FOLDER))
        for lang in LANGUAGES
    }
    style = template("base.css").render() + (FOLDER / "officer.css").read_text(encoding="utf-8")
    script = (FOLDER / "officer.js").read_bytes()

    @routes.get("/")
    async def page(lang: Language | None = None) -> Response:
        return HTMLResponse(pages[lang or default_lang])

    @routes.get("/officer.css")
    async def page_style() -> Response:
        return Response(style, media_type="text/css")

    @routes.get("/officer.js")
    async def page_script() -> Response:
        return Response(script, media_type="text/javascript")

    return routes
