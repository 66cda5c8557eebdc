"""The data files of SAS, SPSS and Stata."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from lendwood.requests.data import ReadOptions
from lendwood.runtime.extras import require_extra
from lendwood.tables import limits
from lendwood.tables.frames import cell_text, whole_if_possible
from lendwood.tables.numerals import find_decimal
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError, Message

# For each extension, its program and pyreadstat's function
STAT_FORMATS = {
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".dta": ("Stata", "read_dta"),
}


def read_stat_file(path: Path, options: ReadOptions) -> Table:
    program, function = STAT_FORMATS[path.suffix.lower()]
    require_extra("stat", Message("tables.stat_file", program=program))
    import pyreadstat

    def read(**more: Any) -> Any:
        with path.open("rb") as file:
            reader = getattr(pyreadstat, function)
            return reader(file, encoding=options.encoding, output_format="polars", **more)

    try:
        about = read(metadataonly=True)[1]
        limits.check(path, about.number_columns, limits.COLUMNS, "columns")
        cells = about.number_columns * (about.number_rows or 0)
        limits.check(path, cells, limits.LOOSE_CELLS, "cells")
        frame, about = read()
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise LendwoodError(
            "tables.bad_stat_file", path=path, program=program, error=str(error)
        ) from None
    types, labels = about.readstat_variable_types, about.variable_value_labels
    frame = pl.DataFrame([_as_shown(c, types[c.name], labels.get(c.name, {})) for c in frame])
    decimal = options.decimal or find_decimal([frame], trust_points=True)
    return Table(frame, str(path), program, np.arange(1, frame.height + 1), decimal)


def _as_shown(column: pl.Series, stored_as: str, labels: Mapping[Any, str]) -> pl.Series:
    """Labels stand for a column's codes if most have one. Else they only mark a few values."""
    if column.dtype == pl.String:
        column = column.replace("", None)
    values = column.drop_nulls().unique().to_list() if len(labels) > 1 else []
    if 2 * sum(value in labels for value in values) > len(values):
        return column.replace_strict({v: labels.get(v, cell_text(v)) for v in values}, default=None)
    column = whole_if_possible(column)
    return column.cast(pl.Float32) if stored_as == "float" and column.dtype.is_float() else column
