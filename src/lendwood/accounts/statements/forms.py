"""Statements whose items run down the rows: statutory forms, yfinance's and analysts' sheets."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise
from typing import Any

import numpy as np

from lendwood.accounts.statements.titles import Title, last_day_in, read_title
from lendwood.requests.data import ReadOptions
from lendwood.schema.fields import HeaderMap
from lendwood.schema.headers import FORMS, ITEMS, STATEMENTS
from lendwood.schema.names import name_key
from lendwood.schema.numbers import read_numbers
from lendwood.schema.periods import period_of, read_periods
from lendwood.schema.units import currency_in, label_key, stated_unit
from lendwood.tables.cell_grids import CellGrid
from lendwood.tables.frames import cell_text
from lendwood.tables.numerals import is_numeral
from lendwood.tables.table import row_error
from lendwood.tables.workbook import Cells
from lendwood.wording.messages import LendwoodError, Message

_LABEL = re.compile(r"([:：]|期[起止]|日期|时间)\s*$")
_ROLES = {name_key(name): (role, place) for role in FORMS for place, name in enumerate(FORMS[role])}
_KEYS = {name_key(name): key for key in ("firm", "period", "published") for name in STATEMENTS[key]}
_NIL_IF_BLANK = {
    "cash",
    "receivables",
    "inventory",
    "retained_earnings",
    "cost_of_sales",
    "interest_expense",
}


@dataclass
class FormStatement:
    """One column of a form."""

    firm: str | None
    period: date
    opening: bool  # given only for comparison, and so known no earlier than the form's own date
    published: date | None
    place: Message
    is_statutory: bool
    currency: str | None
    is_to_date: bool  # by its header: 本期金额 may be a month's or a quarter's too
    starts_late: bool
    items: dict[str, float] = field(default_factory=dict)


class FormReader:
    def __init__(self, headers: HeaderMap, options: ReadOptions) -> None:
        self._headers, self._options = headers, options
        self._items = {
            label_key(name): (item, rank)
            for item in ITEMS
            for rank, name in enumerate((*headers.headers.get(item, ()), *ITEMS[item]))
        }

    def is_form(self, cells: Cells) -> bool:
        """Whether some column names several items, each with a figure beside it."""
        found = defaultdict(set)
        for row in cells:
            for column, item, _ in self._labels(row[:12]):
                if any(is_numeral(cell_text(cell)) for cell in row[column + 1 : column + 6]):
                    found[column].add(item)
        return any(len(items) > 1 for items in found.values())

    def _labels(self, row: list[Any]) -> list[tuple[int, str, int]]:
        """The column, item and rank of each cell that names an item."""
        keys = (
            (at, label_key(c))
            for at, c in enumerate(row)
            if isinstance(c, str) and not c[:2].isdigit()
        )
        return [(column, *self._items[key]) for column, key in keys if key in self._items]

    def read(self, grid: CellGrid, file_name: str) -> list[FormStatement]:
        """A sheet may hold several forms, each under its own title and header."""
        blocks: list[_Block] = []
        above: list[str] = []
        for number, row in enumerate(grid.cells):
            texts = list(map(cell_text, row))
            if labels := self._labels(row) if blocks else []:
                blocks[-1].lines += [(number, *label) for label in labels]
                self._headers.seen |= {name_key(texts[column]) for column, _, _ in labels}
                above = []
            elif _is_header(texts, is_first=not blocks):
                earlier = blocks[-1].title if blocks else Title()
                blocks.append(
                    _Block(grid, number, texts, read_title([*above, *texts[:1]], earlier))
                )
                above = []
            elif not blocks or not any(map(is_numeral, texts)):
                above.append("\t".join(text for text in texts if text))
        footer = read_title(above, Title())
        for block in (block for block in blocks if not block.title.unit):
            currency = block.title.currency or footer.currency
            block.title = block.title._replace(unit=footer.unit, currency=currency)
        found = [each for block in blocks for each in block.statements(self._options, file_name)]
        if not found:
            raise LendwoodError("accounts.form_without_columns", name=grid.name)
        return found


def _is_header(texts: list[str], is_first: bool) -> bool:
    """Only the first header may have plain numbers for dates, as amounts can look like those."""
    roles = {_ROLES.get(label_key(text), ("",))[0] for text in texts if text} - {""}
    dated = [text for text in texts[1:] if _is_date(text) and (is_first or not is_numeral(text))]
    is_title = len(dated) == 1 and any(
        re.search("[:：]", text) for text in texts if text not in dated
    )
    filled = [text for text in texts if text]
    labels = [before for before, text in pairwise(filled) if text in dated]
    is_title |= (
        bool(labels) and all(map(_LABEL.search, labels)) and _KEYS.get(name_key(labels[0])) is None
    )
    has_periods = any(_KEYS.get(name_key(text)) == "period" for text in texts)
    return bool(roles - {"value"} or (dated and not is_title) or (roles and has_periods))


def _is_date(text: str) -> bool:
    return (
        bool(re.search(r"(19|20)\d\d|[a-zA-Z/].*\d\d", text))
        and not re.fullmatch(r"\d{5}(\.\d+)?", text)
        and (period_of(text) is not None or re.fullmatch(r"\d\d?/\d\d?/\d{4}", text) is not None)
    )


class _Block:
    """A header, the title above it, and the items below."""

    def __init__(self, grid: CellGrid, row: int, header: list[str], title: Title) -> None:
        self.grid, self.row, self.header, self.title = grid, row, header, title
        self.lines: list[tuple[int, int, str, int]] = []  # row, column, item and rank

    def statements(self, options: ReadOptions, file_name: str) -> list[FormStatement]:
        grid = self.grid
        keys = {_KEYS.get(name_key(text)): at for at, text in enumerate(self.header)}
        halves = sorted({column for _, column, _, _ in self.lines})
        columns = {half: self._columns(half, halves, options) for half in halves}
        cells = [
            (row, column, half, item, when)
            for row, half, item, _ in sorted(self.lines, key=lambda line: line[3])
            for column, when in columns[half].items()
            if column < len(grid.cells[row])
        ]
        if not cells:
            return []
        places = [(row, column) for row, column, *_ in cells]
        for row, column in sorted(grid.uncalculated & set(places)):
            raise row_error(
                grid.name, row + 1, Message("tables.uncalculated", column=self.header[column])
            )
        table = grid.table(self.header[places[0][1]], places, options)
        values = read_numbers(table, table.frame.columns[0])

        def own(key: str) -> list[Any]:
            """For each cell, its row's firm or date, where the rows have their own."""
            if key not in keys or keys[key] in halves:
                return [None] * len(cells)
            at = [(row, keys[key]) for row, _ in places]
            if key == "firm":
                return [cell_text(grid.cells[row][column]).strip() or None for row, column in at]
            return list(read_periods(grid.table(key, at, options), key).tolist())

        found: dict[tuple[Any, ...], FormStatement] = {}
        said = zip(cells, values, own("firm"), own("period"), own("published"), strict=True)
        for at, ((row, column, half, item, when), value, named, period, published) in enumerate(
            said
        ):
            is_statutory = when in ("closing", "year_start", "year_ago")
            firm = named or self._firm_above(row, keys.get("firm"))
            day = when if isinstance(when, date) else period or self._date(file_name)
            is_opening = when in ("year_start", "year_ago")
            if is_opening:
                published = day
                day = date(day.year - 1, 12, 31) if when == "year_start" else _year_before(day)
            header = self.header[column]
            statement = FormStatement(
                firm,
                day,
                is_opening,
                published,
                table.place(at),
                is_statutory,
                currency_in(header) or self.title.currency,
                bool(re.search("累计|本年|this", label_key(header))),
                self.title.starts_late,
            )
            statement = found.setdefault((firm, day, is_opening, published), statement)
            unit = (
                stated_unit(cell_text(grid.cells[row][half]))
                or stated_unit(header)
                or self.title.unit
                or 1
            )
            if np.isnan(value) and is_statutory and item in _NIL_IF_BLANK:
                value = 0.0
            if not np.isnan(value):
                statement.items.setdefault(item, float(value) * unit)
        return [statement for statement in found.values() if any(statement.items.values())]

    def _firm_above(self, row: int, column: int | None) -> str | None:
        """A firm's name may stand on only the first of its rows."""
        above = (
            ()
            if column is None
            else (cells[column : column + 1] for cells in self.grid.cells[row : self.row : -1])
        )
        return next(
            (text for cells in above for c in cells if (text := cell_text(c).strip())),
            self.title.firm,
        )

    def _columns(self, half: int, halves: list[int], options: ReadOptions) -> dict[int, date | str]:
        """The date or role of each column of figures between these labels and the next."""
        stop = next((other for other in halves if other > half + 1), len(self.header))
        span = range(half + 1, min(stop, len(self.header)))
        if dated := [column for column in span if _is_date(self.header[column])]:
            table = self.grid.table("period", [(self.row, column) for column in dated], options)
            return dict(zip(dated, read_periods(table, "period").tolist(), strict=True))
        roles = sorted(
            (_ROLES[key], c) for c in span if (key := label_key(self.header[c])) in _ROLES
        )
        first = {role: column for (role, _), column in reversed(roles)}
        now, then = (self.header[first[r]] if r in first else "" for r in ("closing", "year_ago"))
        if "累计" in now and "上期" in then:  # last month, beside the year to date
            del first["year_ago"]
        return {column: role for role, column in first.items()}

    def _date(self, file_name: str) -> date:
        if day := self.title.day or last_day_in(file_name):
            return day
        raise row_error(self.grid.name, self.row + 1, Message("accounts.form_without_date"))


def _year_before(day: date) -> date:
    return day.replace(year=day.year - 1, day=min(day.day, 28) if day.month == 2 else day.day)
