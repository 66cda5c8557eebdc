"""What the form of a step shows."""

from contextlib import suppress
from typing import Any

from lendwood.schema.fields import HeaderMap
from lendwood.schema.headers import APPLICATIONS, LOANS
from lendwood.wording.messages import LendwoodError
from lendwood.workbench.folder import table_in
from lendwood.workbench.forms import INPUTS, Typed, choices_of, reading_of
from lendwood.workbench.jobs import Jobs
from lendwood.workbench.pages import columns
from lendwood.workbench.tasks import Task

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


def is_learning(task: Task) -> bool:
    return task.request.command in columns.LEARNERS


def form_content(
    task: Task, typed: Typed, jobs: Jobs, error: str = "", at_fault: list[str] | None = None
) -> dict[str, Any]:
    """The fields in their groups. What the page of columns settled is only carried along."""
    entries = {entry.name: entry for entry in task.entries}
    choices = {name: choices_of(entry) for name, entry in entries.items() if name in INPUTS}
    if len(choices.get("model", [])) == 1:
        typed = {"model": choices["model"]} | typed
    settled = [entry.name for entry in columns.ENTRIES] if is_learning(task) else []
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
            table = table_in(typed["scored"][0], reading_of(typed), True)
            found = HeaderMap(typed.get("mapping"), layout).find(table, layout).headers
            return {
                "headers": table.frame.columns,
                "found": {f: found.get(f) for f in _LOAN_FIELDS},
            }
    return {"headers": [], "found": {}}
