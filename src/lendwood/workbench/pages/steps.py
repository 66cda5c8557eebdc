"""The form of a step, its progress and its end, and the list of all steps."""

import re
import secrets
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from lendwood.requests.data import ReadOptions
from lendwood.schema.fields import HeaderMap
from lendwood.schema.headers import APPLICATIONS, LOANS
from lendwood.service.terms import worded_for_page
from lendwood.wording.messages import LendwoodError
from lendwood.workbench.folder import described, table_in
from lendwood.workbench.forms import (
    INPUTS,
    Typed,
    choices_of,
    keywords_of,
    offered,
    typed_in,
)
from lendwood.workbench.history import StepRecord
from lendwood.workbench.jobs import Jobs
from lendwood.workbench.layout import TheJobs, go_to, link, page
from lendwood.workbench.pages import columns
from lendwood.workbench.tasks import TASKS, Task

routes = APIRouter()
_LAYOUTS = {"price": APPLICATIONS, "portfolio": LOANS}
_LOAN_FIELDS = (
    "exposure",
    "core",
    "term_days",
    "term_months",
    "lgd",
    "guarantee",
    "sales",
    "receivables",
)
_MOST_LISTED = 200


@routes.get("/new/{command}")
def new_step(request: Request, command: str, jobs: TheJobs) -> Response:
    task = _task(command)
    typed = typed_in(task.entries, request.query_params.multi_items())
    if _is_learning(task) and not {"data", "risky"} <= typed.keys():
        return go_to(link("/columns", typed.items()))
    return page(request, "new", **_form(task, typed, jobs))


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
        return page(request, "new", 422, **_form(task, typed, jobs, *worded_for_page(error)))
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
        content = _form(task, typed, jobs, step.error, step.at_fault)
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


def _is_learning(task: Task) -> bool:
    return task.request.command in ("train", "compare")


def _form(
    task: Task, typed: Typed, jobs: Jobs, error: str = "", at_fault: list[str] | None = None
) -> dict[str, Any]:
    """The fields in their groups. What the page of columns settled is only carried along."""
    entries = {entry.name: entry for entry in task.entries}
    choices = {name: choices_of(entry) for name, entry in entries.items() if name in INPUTS}
    if len(choices.get("model", [])) == 1:
        typed = {"model": choices["model"]} | typed
    settled = [entry.name for entry in columns.ENTRIES] if _is_learning(task) else []
    first = [name for name in task.first.split() if name not in settled]
    last = [*task.outputs, *(["overwrite"] if "overwrite" in entries else [])]
    return {
        "command": task.request.command,
        "entries": entries,
        "typed": typed,
        "pairs": list(typed.items()),
        "choices": choices,
        "usual": task.usual_names(typed, jobs.is_taken),
        "settled": settled,
        "first": first,
        "more": [name for name in entries if name not in (*settled, *first, *last)],
        "last": last,
        "error": error,
        "fault": next((name for name in at_fault or [] if name in entries), None),
        **_loan_columns(task, typed),
    }


def _loan_columns(task: Task, typed: Typed) -> dict[str, Any]:
    """The table's headers, and the one that each field would take by itself."""
    if (layout := _LAYOUTS.get(task.request.command)) and "scored" in typed:
        with suppress(LendwoodError):  # the step itself will say why
            reading = ReadOptions(**keywords_of(offered(ReadOptions), typed))
            table = table_in(typed["scored"][0], reading, True)
            found = HeaderMap(typed.get("mapping"), layout).find(table, layout).headers
            return {
                "headers": table.frame.columns,
                "found": {f: found.get(f) for f in _LOAN_FIELDS},
            }
    return {"headers": [], "found": {}}
