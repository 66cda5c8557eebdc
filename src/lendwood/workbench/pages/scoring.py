"""The scoring page of `serve`, for each model of the folder, at /scoring/NAME.lendwood/."""

import re

from fastapi import FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from lendwood.service.application import create_app
from lendwood.service.guard import Access
from lendwood.service.officer import officer_content
from lendwood.wording.messages import LendwoodError, words
from lendwood.workbench.folder import model_in, while_unchanged
from lendwood.workbench.layout import page


async def scoring_page(scope: Scope, receive: Receive, send: Send) -> None:
    if not (parts := re.fullmatch(r"(?i)/scoring/(.+\.lendwood)(/.*)", scope["path"])):
        raise LendwoodError("workbench.no_page")
    name, rest = parts.groups()
    service = await run_in_threadpool(_service_of, name)
    if rest == "/":
        answer = page(Request(scope), "scoring", name=name, **officer_content(words().lang))
        await answer(scope, receive, send)
    else:
        await service({**scope, "path": rest, "root_path": ""}, receive, send)


@while_unchanged(8)
def _service_of(name: str) -> FastAPI:
    return create_app(model_in(name), Access())
