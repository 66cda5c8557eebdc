"""Starting the workbench, and putting its pages together."""

import os
import shutil
import socket
import tempfile
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException

from lendwood.requests.commands import AppRequest
from lendwood.service.sockets import address_of, answer, listen
from lendwood.wording.messages import LendwoodError, Message, words
from lendwood.workbench.folder import HIDDEN
from lendwood.workbench.gate import Gate, Keys
from lendwood.workbench.history import Spelling
from lendwood.workbench.jobs import Jobs
from lendwood.workbench.layout import asset_routes, problem_page
from lendwood.workbench.pages import columns, files, models, rows, steps
from lendwood.workbench.pages.scoring import scoring_page

HOST, USUAL_PORT = "127.0.0.1", 8642


def open_workbench(request: AppRequest, spell: Spelling) -> None:
    """Serve until interrupted."""
    with _listener(request.port) as listener:
        scratch = _enter(Path(request.folder), listener.getsockname()[1])
        address, t = address_of(HOST, listener), words()

        def show_link(token: str) -> None:
            request.tell(t("workbench.link", link=f"{address}?token={token}"))

        keys, jobs = Keys(show_link), Jobs(spell)
        app = _application(jobs, keys)
        request.tell(Message("workbench.opened", folder=Path.cwd()))
        link = f"{address}?token={keys.renew()}"
        if request.browser:
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        try:
            answer(app, listener)
        finally:
            jobs.stop_all()
            shutil.rmtree(scratch, ignore_errors=True)


def _listener(port: int | None) -> socket.socket:
    """With the same port each time, a tab that was left open comes back to life."""
    if port is None:
        with suppress(LendwoodError):
            return listen(HOST, USUAL_PORT)
    return listen(HOST, port or 0)


def _enter(folder: Path, port: int) -> Path:
    """From here on, a file's name is the one that the page and the command both show.

    Temporary files hold firms' data too, so they go to the folder that is returned.
    """
    scratch = folder.resolve() / HIDDEN / f"scratch-{port}"
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        scratch.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LendwoodError("runtime.cannot_write", path=folder, cause=error.strerror) from error
    os.chdir(folder)
    tempfile.tempdir = os.environ["TMPDIR"] = str(scratch)
    return scratch


def _application(jobs: Jobs, keys: Keys) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.jobs = jobs
    for part in (files, columns, rows, models, steps):
        app.include_router(part.routes)
    app.include_router(asset_routes)
    app.mount("/scoring", scoring_page)

    @app.exception_handler(LendwoodError)
    def refused(request: Request, error: LendwoodError) -> Response:
        return problem_page(422, str(error.message), request)

    @app.exception_handler(HTTPException)
    def absent(request: Request, error: HTTPException) -> Response:
        return problem_page(error.status_code, str(Message("workbench.no_page")), request)

    app.add_middleware(Gate, keys=keys)
    return app
