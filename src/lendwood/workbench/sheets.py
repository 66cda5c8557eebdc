"""A table as a page shows it: its rows chosen and sorted, and its cells short enough to read."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

import polars as pl

from lendwood.report.formats import fixed, number, percent
from lendwood.schema.numbers import parse_numbers
from lendwood.schema.results import DECISIONS, FLAGS
from lendwood.tables.frames import cell_text
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError, words

_LONG_FRACTION = re.compile(r"-?\d+[.,]\d{7,}([eE][-+]?\d+)?")
_SHARES = {"scored": ["pd"], "offers": ["pd", "rate"], "loans": ["pd", "joint_pd"]}
_AMOUNTS = {
    "offers": ["request", "limit"],
    "loans": ["exposure", "expected_loss", "provision", "capital"],
}


@dataclass(frozen=True)
class Selection:
    search: str = ""
    decision: str = ""
    grade: str = ""
    flagged: bool = False
    sort: str = ""
    descending: bool = False

    def positions(self, table: Table) -> pl.Series:
        frame, tests = table.frame, [pl.repeat(True, pl.len())]
        if self.search.strip():
            pattern = "(?i)" + pl.escape_regex(self.search.strip())
            texts = (_text(cells) for cells in frame if not cells.dtype.is_nested())
            tests.append(pl.any_horizontal(False, *(text.str.contains(pattern) for text in texts)))
        for name, wanted in (("decision", self.decision), ("grade", self.grade)):
            if wanted and name in frame:
                tests.append(_text(frame[name]) == wanted)
        if self.flagged and FLAGS in frame:
            tests.append(_text(frame[FLAGS]) != "")
        positions = frame.select(pl.all_horizontal(tests)).to_series().arg_true()
        if self.sort not in frame:
            return positions
        keys = _sort_keys(table, self.sort).gather(positions).to_frame("key")
        ordered = keys.with_columns(at=positions).sort(
            "key", descending=self.descending, nulls_last=True, maintain_order=True
        )
        return ordered["at"]


def _text(cells: pl.Series) -> pl.Expr:
    return pl.lit(cells).cast(pl.String, strict=False)


def _sort_keys(table: Table, column: str) -> pl.Series:
    """A column of mostly numbers goes by size. Grades go as their PDs do, whatever their names."""
    column = "pd" if column == "grade" and "pd" in table.frame else column
    cells = table.frame[column]
    with suppress(LendwoodError):
        numbers = parse_numbers(replace(table, is_decimal_given=True), column)
        if 2 * len(numbers.unreadable) < cells.count():
            return pl.Series(numbers.values, nan_to_null=True)
    return cells


def shown_rows(frame: pl.DataFrame, kind: str = "table") -> list[dict[str, str]]:
    rows = frame.iter_rows(named=True)
    return [{name: _shown(cell, name, kind) for name, cell in row.items()} for row in rows]


def _shown(cell: object, column: str, kind: str) -> str:
    text, t = "" if cell is None else cell_text(cell), words()
    if kind != "table" and column == "decision" and text in DECISIONS:
        return t(f"officer.{text}")
    if kind == "offers" and column in ("limited_by", "no_offer"):
        return t.find(f"offers.because.{text}") or text
    with suppress(ValueError):
        if column in _SHARES.get(kind, []):
            return percent(float(text.replace(",", ".")), 2)
        if column in _AMOUNTS.get(kind, []):
            return fixed(float(text.replace(",", ".")), 2)
        if _LONG_FRACTION.fullmatch(text):
            return number(float(text.replace(",", ".")), 6)
    return text
