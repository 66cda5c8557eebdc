"""Starting a step, its progress and its end, and the list of all steps."""

import re
import secrets
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from lendwood.service.terms import worded_for_page
from lendwood.wording.messages import LendwoodError
from lendwood.workbench.folder import described
from lendwood.workbench.forms import Typed, typed_in
from lendwood.workbench.history import StepRecord
from lendwood.workbench.jobs import Jobs
from lendwood.workbench.layout import TheJobs, go_to, link, page
from lendwood.workbench.pages.step_form import form_content, is_learning
from lendwood.workbench.tasks import TASKS, Task

routes = APIRouter()
_MOST_LISTED = 200


@routes.get("/new/{command}")
def new_step(request: Request, command: str, jobs: TheJobs) -> Response:
    task = _task(command)
    typed = typed_in(task.entries, request.query_params.multi_items())
    if is_learning(task) and not {"data", "risky"} <= typed.keys():
        return go_to(link("/columns", typed.items()))
    return page(request, "new", **form_content(task, typed, jobs))


@routes.post("/new/{command}")
async def start_step(request: Request, command: str, jobs: TheJobs) -> Response:
    task, sent = _task(command), await request.form(max_fields=20_000)
    typed, id = typed_in(task.entries, sent.multi_items()), str(sent.get("step", ""))
    id = id if re.fullmatch(r"[0-9a-f-]{8,36}", id) else secrets.token_hex(8)
    return await run_in_threadpool(_start, request, task, typed, id, jobs)


def _start(request: Request, task: Task, typed: Typed, id: str, jobs: Jobs) -> Response:
    """The page names the step, so that one which is sent again after an outage runs only once."""
    try:
        with jobs.naming:
            if id not in jobs.steps:
                jobs.start(task.step(id, typed, jobs))
    except LendwoodError as error:
        return page(request, "new", 422, **form_content(task, typed, jobs, *worded_for_page(error)))
    return go_to(link(f"/steps/{id}"))


@routes.get("/steps")
def all_steps(request: Request, jobs: TheJobs) -> Response:
    known = [step for step in jobs.newest_first() if step.command in TASKS]
    return page(request, "steps", steps=known[:_MOST_LISTED])


@routes.get("/steps/{id}")
def one_step(request: Request, id: str, jobs: TheJobs) -> Response:
    step = StepRecord(**vars(_step(id, jobs)))  # a copy, which cannot end halfway down the page
    task = _task(step.command)
    typed = task.again(step, jobs.is_taken)
    content: dict[str, Any] = {"typed": typed}
    if step.state == "failed":
        content = form_content(task, typed, jobs, step.error, step.at_fault)
    files = {name: described(name) if step.wrote(name) else None for name in step.outputs}
    return page(request, "step", step=step, files=files, **content | {"pairs": []})


@routes.post("/steps/{id}/cancel")
def cancel(id: str, jobs: TheJobs) -> Response:
    jobs.cancel(_step(id, jobs))
    return go_to(link(f"/steps/{id}"))


def _task(command: str) -> Task:
    if command not in TASKS:
        raise LendwoodError("workbench.no_page")
    return TASKS[command]


def _step(id: str, jobs: Jobs) -> StepRecord:
    if id not in jobs.steps:
        raise LendwoodError("workbench.no_page")
    return jobs.steps[id]
