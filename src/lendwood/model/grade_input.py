"""The user's own master scale, from a mapping, a line of text or a file."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from lendwood.model.grades import DEFAULT_SCALE, GradeScale
from lendwood.requests.declaration import Source
from lendwood.schema.numbers import read_numbers
from lendwood.schema.texts import read_texts
from lendwood.tables.read import read_table
from lendwood.wording.messages import LendwoodError, Message

Grades = GradeScale | Mapping[str, float] | str | Path | None


def is_scale_text(text: str) -> bool:
    """As against the name of a file."""
    return "=" in text and not os.path.isfile(text)  # noqa: PTH113 (long text is no error here)


def read_scale(given: Grades) -> GradeScale:
    if given is None or isinstance(given, GradeScale):
        return given or DEFAULT_SCALE
    source: Source = given
    if isinstance(given, Mapping):
        source = {"grade": list(given), "upper_pd": list(given.values())}
    elif is_scale_text(str(given)):
        pairs = [entry.rpartition("=") for entry in str(given).replace("，", ",").split(",")]
        source = {"grade": [p[0] for p in pairs], "upper_pd": [p[2] for p in pairs]}
    table = read_table(source, keep_text=True)
    if table.format == "data frame":
        table = replace(table, name=Message("model.scale"))
    if table.frame.width != 2:
        raise LendwoodError("model.scale_columns", name=table.name)
    names, bounds = table.frame.columns
    upper_pds = read_numbers(table, bounds).tolist()
    return GradeScale(tuple(read_texts(table, names)), tuple(upper_pds))
