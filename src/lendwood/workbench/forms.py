"""A request's fields as a form, and what was typed there as the request's keywords."""

from collections.abc import Iterable, Mapping
from dataclasses import MISSING
from pathlib import PurePosixPath
from typing import Any

import polars as pl

from lendwood.model.grade_input import is_scale_text
from lendwood.requests.data import ReadOptions
from lendwood.requests.declaration import Declared, declared, listed
from lendwood.tables.numerals import parse_written
from lendwood.wording.messages import LendwoodError, Option
from lendwood.workbench.folder import TABLES, existing, stored

Typed = dict[str, list[str]]  # by field, without blanks and untouched ticks

# The kinds of file that each input takes.
INPUTS: dict[str, tuple[str, ...]] = {
    "model": ("model",),
    "policy": ("policy",),
    **dict.fromkeys(("data", "scored", "book", "links", "events", "outcomes"), TABLES),
    **dict.fromkeys(("statements", "sales", "purchases"), ("table",)),
}
# These reach other machines, or are the workbench's own to set.
_WITHHELD = "scheduler", "n_jobs", "lang", "predictions"


def offered(request: Any) -> list[Declared]:
    return [e for e in declared(request) if not e.is_callable and e.name not in _WITHHELD]


def typed_in(entries: Iterable[Declared], pairs: Iterable[tuple[str, Any]]) -> Typed:
    """A box for several values has one on each line. Of a single value, the last counts."""
    by_name, typed = {entry.name: entry for entry in entries}, Typed()
    for name, text in pairs:
        if name in by_name and isinstance(text, str):
            is_several = by_name[name].is_repeatable
            lines = text.splitlines() if is_several else [text]
            values = [line if name in INPUTS else " ".join(line.split()) for line in lines]
            typed[name] = [*(typed.get(name, []) if is_several else []), *filter(None, values)]
    return {
        name: list(dict.fromkeys(values))
        for name, values in typed.items()
        if values and not (by_name[name].kind is bool and values == [str(by_name[name].default)])
    }


def as_typed(keywords: Mapping[str, Any]) -> Typed:
    return {name: list(map(str, listed(given))) for name, given in keywords.items()}


def keywords_of(entries: Iterable[Declared], typed: Typed) -> dict[str, Any]:
    """A blank field is left out, so that its default or the policy applies."""
    keywords = {}
    for entry in entries:
        values = [_value(entry, text) for text in typed.get(entry.name, [])]
        if entry.default is MISSING and entry.name in INPUTS and not values:
            raise LendwoodError("options.required", option=Option(entry.name))
        if values:
            keywords[entry.name] = values if entry.is_repeatable else values[0]
    return keywords


def reading_of(typed: Typed) -> ReadOptions:
    return ReadOptions(**keywords_of(offered(ReadOptions), typed))


def _value(entry: Declared, text: str) -> Any:
    if entry.name in INPUTS or (entry.name == "grades" and not is_scale_text(text)):
        existing(text)
    if entry.kind is bool:
        return text == "True"
    if entry.kind is str:
        return text
    number = int(text) if text.isdecimal() else _number(entry, text)
    return text if number is None else int(number) if number % 1 == 0 else number


def _number(entry: Declared, text: str) -> Any:
    """As a file's cell is read, so 3% and 1,000,000 will do. The request refuses what is left."""
    if entry.rule and entry.rule.value == "AMOUNT" and any(map(str.isalpha, text)):
        raise LendwoodError("workbench.no_unit", option=Option(entry.name))  # the file has its own
    point, comma = (parse_written(pl.Series([text]), mark).item() for mark in ".,")
    if "." in text and None not in (point, comma) and point != comma:
        raise LendwoodError("workbench.two_ways", option=Option(entry.name), text=text)
    return comma if point is None else point


def choices_of(entry: Declared) -> list[str]:
    """The files that an input may take, and the folders of them if it takes several."""
    files = stored(INPUTS[entry.name])
    if entry.name == "scored":
        files.sort(key=lambda file: file.kind != "scored")
    names = [file.name for file in files]
    folders = {str(folder) for name in names for folder in PurePosixPath(name).parents} - {"."}
    return [*(sorted(folders) if entry.is_repeatable else []), *names]
