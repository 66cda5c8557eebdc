"""The lists of data and of results; bringing a file in, reading a report, and downloading."""

import shutil
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, JSONResponse
from starlette.requests import ClientDisconnect

from lendwood.runtime.outputs import atomic_path
from lendwood.service.uploads import download
from lendwood.wording.messages import LendwoodError, Message
from lendwood.workbench.folder import (
    KINDS,
    TABLES,
    Stored,
    described,
    existing,
    free_name,
    inside,
    stored,
)
from lendwood.workbench.jobs import Jobs
from lendwood.workbench.layout import TheJobs, go_to, link, page
from lendwood.workflows.indicators import indicators_template

routes = APIRouter()
_PAGES = {"model": "/model", "report": "/report"} | dict.fromkeys(TABLES, "/rows")
# A report may have come from anywhere, so it runs no script and loads nothing.
_SANDBOX = (
    "sandbox allow-same-origin allow-modals; default-src 'none'; style-src 'unsafe-inline'; "
    "img-src data:; frame-ancestors 'self'"
)


@routes.get("/")
def data(request: Request) -> Response:
    files = stored(["table", "policy", "model"])
    tables = _by_folder([file for file in files if file.kind != "model"])
    return page(request, "data", folders=tables, has_model=any(f.kind == "model" for f in files))


@routes.get("/results")
def results(request: Request) -> Response:
    files = stored(["scored", "offers", "loans", "report", "export"])
    return page(request, "results", folders=_by_folder(files))


def _by_folder(files: list[Stored]) -> list[tuple[str, list[Stored]]]:
    folders = defaultdict(list)
    for file in files:
        folders[file.name.rpartition("/")[0]].append(file)
    return sorted(folders.items())


@routes.get("/open")
def open_file(name: str = "") -> Response:
    """Where a file that was just brought in is best seen."""
    file = described(_file(name).as_posix())
    if file and file.kind == "table":
        return go_to(link("/columns", data=name))
    return go_to(link(_PAGES.get(file.kind if file else "", "/"), name=name))


@routes.get("/report")
def report(request: Request, name: str = "") -> Response:
    _file(name)
    return page(request, "report", name=name)


@routes.get("/view")
def view(name: str = "") -> Response:
    headers = {"Content-Security-Policy": _SANDBOX}
    return Response(_file(name).read_bytes(), media_type="text/html", headers=headers)


@routes.get("/download")
def download_file(name: str = "") -> Response:
    path = _file(name)
    return FileResponse(path, filename=path.name, media_type="application/octet-stream")


@routes.get("/template")
def statements_template() -> Response:
    return download("statements.xlsx", indicators_template)


def _file(name: str) -> Path:
    if not (path := existing(name)).is_file() or path.suffix.lower() not in KINDS:
        raise LendwoodError("workbench.gone", name=name)
    return path


@routes.post("/folder")
def new_folder(jobs: TheJobs, name: str = "") -> Response:
    """A folder that is brought in never joins another, whose firms would count as its own."""
    with jobs.naming:
        inside(name := free_name(inside(name).name, jobs.is_taken)).mkdir()
    return JSONResponse({"name": name})


@routes.put("/file")
async def upload(request: Request, jobs: TheJobs, name: str = "", taken: str = "") -> Response:
    """`taken` says what to do if the name is: "replace", "keep" both, or else ask."""
    try:
        with TemporaryFile() as body:
            async for chunk in request.stream():
                body.write(chunk)
            return await run_in_threadpool(_keep, body, name, taken, jobs)
    except (LendwoodError, OSError, ClientDisconnect) as error:
        return JSONResponse({"detail": str(error)}, 422)


def _keep(body: IO[bytes], name: str, taken: str, jobs: Jobs) -> Response:
    if inside(name).suffix.lower() not in KINDS:
        raise LendwoodError("workbench.unknown_kind", name=name)
    with jobs.naming:
        name = free_name(name, jobs.is_taken) if taken == "keep" else name
        if jobs.is_taken(name) and taken != "replace":
            return JSONResponse({"detail": str(Message("workbench.exists", name=name))}, 409)
        if jobs.is_in_use(name):
            raise LendwoodError("workbench.in_use", name=name)
        (path := inside(name)).parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(path) as draft, draft.open("wb") as file:
            body.seek(0)
            shutil.copyfileobj(body, file)
    return JSONResponse({"name": name})
