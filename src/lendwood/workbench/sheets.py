"""A table as a page shows it: its rows chosen and sorted, and its cells short enough to read."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import polars as pl

from lendwood.report.formats import fixed, number, percent
from lendwood.schema.numbers import parse_numbers
from lendwood.schema.periods import holds_periods, read_periods
from lendwood.schema.ratings import RATINGS, as_rating
from lendwood.schema.results import DECISIONS, FLAGS
from lendwood.schema.texts import read_texts
from lendwood.tables.frames import cell_text
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError, words

Style = Callable[[str], str]
_LONG_FRACTION = re.compile(r"-?\d+[.,]\d{7,}([eE][-+]?\d+)?")
_OF_A_LOAN = (
    "pd core_pd guarantee lgd pd_at_origination pd_12m pd_to_maturity capital_lgd risk_weight"
)
_OF_A_PRICE = (
    "rate proposed_rate unpaid_pd capital funding operating_cost expected_loss capital_cost"
    " lost_interest required_rate guarantee_worth proposed_return"
)
_SHARES = {
    "scored": {"pd"},
    "offers": {*_OF_A_LOAN.split(), *_OF_A_PRICE.split()},
    "loans": {*_OF_A_LOAN.split(), "rate", "joint_pd", "pd_if_core_defaults", "pd_in_year"},
}
_AMOUNTS = {
    "offers": {
        "request",
        "limit",
        "sales",
        "receivables",
        "core_cap",
        "core_lent",
        "expected_profit",
    },
    "loans": {
        "exposure",
        "sales",
        "receivables",
        "expected_loss",
        "expected_loss_without_guarantee",
        "ecl",
        "rwa",
    },
}
# A scored table keeps the user's own columns, whose names could be any of the reports'.
_HEADINGS = {
    "scored": ["workbench.heading"],
    "offers": ["workbench.heading", "offers.part", "lending", "offers"],
    "loans": ["workbench.heading", "lending", "portfolio"],
}


@dataclass(frozen=True)
class Selection:
    search: str = ""
    decision: str = ""
    grade: str = ""
    flagged: bool = False
    sort: str = ""
    descending: bool = False

    def positions(self, table: Table, kind: str) -> pl.Series:
        frame, tests = table.frame, [pl.repeat(True, pl.len())]
        if self.search.strip():
            pattern = "(?i)" + pl.escape_regex(self.search.strip())
            texts = (_text(cells) for cells in frame if not cells.dtype.is_nested())
            shown = (_as_shown(cells, kind) for cells in frame if _style(cells.name, kind))
            tests.append(
                pl.any_horizontal(False, *(x.str.contains(pattern) for x in (*texts, *shown)))
            )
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
    """Numbers, dates and ratings have their own order. Grades go as their PDs do."""
    column = "pd" if column == "grade" and "pd" in table.frame else column
    with suppress(LendwoodError):
        numbers = parse_numbers(replace(table, is_decimal_given=True), column)
        if 2 * len(numbers.unreadable) < table.frame[column].count():
            return pl.Series(numbers.values, nan_to_null=True)
        if holds_periods(table, column):
            return pl.Series(read_periods(table, column))
        texts = read_texts(table, column)
        ratings = {text: as_rating(text) for text in texts.drop_nulls().unique().head(100)}
        ranks = {text: RATINGS.index(rating) for text, rating in ratings.items() if rating}
        if 2 * len(ranks) > len(ratings):
            return texts.replace_strict(ranks, default=None)
    return table.frame[column]


def heading_of(kind: str, column: str) -> str | None:
    """The words for a column of a result."""
    found = (words().find(f"{topic}.{column}") for topic in _HEADINGS.get(kind, []))
    return next(filter(None, found), None)


def shown_rows(frame: pl.DataFrame, kind: str = "table") -> list[dict[str, str]]:
    styles = {name: _style(name, kind) for name in frame.columns}
    return [
        {name: _styled(cell_text(cell), styles[name]) for name, cell in row.items()}
        for row in frame.iter_rows(named=True)
    ]


def _as_shown(cells: pl.Series, kind: str) -> pl.Expr:
    style, texts = _style(cells.name, kind), cells.cast(pl.String)
    distinct = texts.drop_nulls().unique()
    shown = pl.Series([_styled(text, style) for text in distinct], dtype=pl.String)
    return pl.lit(texts.replace(distinct, shown))


def _style(column: str, kind: str) -> Style | None:
    """For the columns of a result that are not shown as the file has them."""
    if kind != "table" and column == "decision":
        t = words()
        return lambda text: t(f"officer.{text}") if text in DECISIONS else text
    if kind == "offers" and column in ("limited_by", "no_offer"):
        return lambda text: words().find(f"offers.because.{text}") or text
    if column in _SHARES.get(kind, []):
        return lambda text: percent(_number(text), 4 if column == "joint_pd" else 2)
    return (lambda text: fixed(_number(text), 2)) if column in _AMOUNTS.get(kind, []) else None


def _styled(text: str, style: Style | None) -> str:
    with suppress(ValueError):
        if style or _LONG_FRACTION.fullmatch(text):
            return style(text) if style else number(_number(text), 6)
    return text


def _number(text: str) -> float:
    return float(text.replace(",", "."))
