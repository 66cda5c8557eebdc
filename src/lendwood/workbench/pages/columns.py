"""How a table is read: its preview, its outcome and its columns' roles, all open to change."""

from collections.abc import Iterable
from typing import Any

from fastapi import APIRouter, Request, Response

from lendwood.requests.commands import CompareRequest, InspectRequest, TrainRequest
from lendwood.requests.data import ReadOptions
from lendwood.schema.labels import count_outcomes
from lendwood.schema.names import name_key
from lendwood.schema.roles import find_target
from lendwood.service.terms import worded_for_page
from lendwood.studies.inspection import inspect_table
from lendwood.wording.messages import LendwoodError
from lendwood.workbench.folder import TABLES, stored, table_in
from lendwood.workbench.forms import Typed, as_typed, keywords_of, offered, typed_in
from lendwood.workbench.jobs import Jobs
from lendwood.workbench.layout import TheJobs, go_to, link, page
from lendwood.workbench.sheets import shown_rows

routes = APIRouter()
ENTRIES = offered(InspectRequest)
_NAMES = {entry.name for entry in ENTRIES}
# What was chosen for the next step is carried through. That of `compare` keeps several methods.
_LEARNING = [*offered(TrainRequest), *offered(CompareRequest)]
LEARNERS = "train", "compare"  # the commands that this page leads to
MEANINGS = "risky", "non_risky", "drop_outcome"  # of an outcome
ROLES = "ignore", "numeric", "categorical", "firm", "period", "weight"
_PREVIEW_ROWS, _MOST_OUTCOMES = 6, 20


@routes.get("/columns")
def columns(request: Request, jobs: TheJobs, then: str = "") -> Response:
    pairs = request.query_params.multi_items()
    typed = typed_in(ENTRIES, _as_options(pairs, request.query_params.get("target", "")))
    later = {k: v for k, v in typed_in(_LEARNING, pairs).items() if k not in _NAMES}
    if "data" not in typed:
        return page(request, "choose", files=stored(TABLES))
    if typed.keys() == {"data"}:
        typed = _as_last_used(typed["data"][0], jobs)
    found = _inspected(typed)
    is_ready = "risky" in typed and "result" in found and not found["result"].problems
    if is_ready and then in LEARNERS:
        return go_to(link(f"/new/{then}", (typed | later).items()))
    return page(
        request,
        "columns",
        typed=typed,
        later=later,
        pairs=list((typed | later).items()),
        is_ready=is_ready,
        was_stopped=bool(then),
        entries={entry.name: entry for entry in ENTRIES},
        meanings=MEANINGS,
        roles=ROLES,
        given={name_key(name): role for role in ROLES for name in typed.get(role, [])},
        name_key=name_key,
        **found,
    )


def _as_options(pairs: Iterable[tuple[str, str]], target: str) -> list[tuple[str, str]]:
    """The page has a control for each outcome and each column, whose value names an option.

    The outcomes of another column, and the target's own role, go when the target is changed.
    """
    given, options = dict(pairs), []
    for key, value in pairs:
        if key == "sole_risky":  # of two outcomes
            key, value = f"outcome:{value}", "risky"
        kind, _, subject = key.partition(":")
        if kind == "outcome" and value in MEANINGS and given.get("outcomes_of") == target:
            options.append((value, subject))
        elif kind == "role" and value in ROLES and subject != target:
            options.append((value, " ".join(subject.split())))
        else:
            options.append((key, value))
    return options


def _as_last_used(name: str, jobs: Jobs) -> Typed:
    for step in jobs.newest_first():
        if step.command in LEARNERS and step.keywords.get("data") == name:
            earlier = as_typed(step.keywords)
            return {entry.name: earlier[entry.name] for entry in ENTRIES if entry.name in earlier}
    return {"data": [name]}


def _inspected(typed: Typed) -> dict[str, Any]:
    """As much as can be had. The outcomes are needed most when they are what is wrong."""
    found: dict[str, Any] = {"error": "", "at_fault": []}
    try:
        keywords = keywords_of(ENTRIES, typed)
        asked = InspectRequest(**keywords)
        found["keywords"] = keywords
        found["table"] = table = table_in(asked.data, asked.part(ReadOptions), False)
        found["preview"] = shown_rows(table.frame.head(_PREVIEW_ROWS))
        found["target"] = target = find_target(table, asked)
        outcomes = count_outcomes(table, target)
        found["outcomes"] = outcomes if 2 <= len(outcomes) <= _MOST_OUTCOMES else {}
        found["result"] = inspect_table(table, asked)
    except LendwoodError as error:
        found["error"], found["at_fault"] = worded_for_page(error)
    return found
