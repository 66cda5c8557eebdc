"""Columns read as periods. A year, half, quarter or month stands for its last day."""

import calendar
import re
import unicodedata
from datetime import date, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lendwood.schema.numbers import parse_numbers, read_numbers
from lendwood.schema.texts import is_missing, read_distinct, read_texts
from lendwood.tables.numerals import are_numerals
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError, Message, Option

Days = NDArray[Any]  # datetime64, or timedelta64 for periods that are only numbered

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ORDINALS = {"一": 1, "二": 2, "三": 3, "四": 4, "上": 1, "下": 2, "中": 1, "半": 1}
_YEAR = r"(?P<year>(?:19|2[01])\d\d)"
_ANY_YEAR = r"(?P<year>(?:19|2[01])?\d\d)"
_NAME = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_GAP = r"[-/._ ]"
_TIME = re.compile(r"[t ]\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|[-+]\d\d(:?\d\d)?)?$")
_SPELLINGS = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"{_YEAR} ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?(?P<day>\d\d?) ?日?",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)?",
        rf"(?:fy ?)?{_YEAR} ?(?:年度?|年?年报|年末)?",
        rf"(?:fy ?)?{_YEAR}(?:年?{_GAP}?q)?(?P<quarter>[1-4])",
        rf"{_YEAR} ?年? ?[第前]?(?P<quarter>[1-4一二三四])季(?:度末?|报)?",
        rf"q(?P<quarter>[1-4]){_GAP}?(?:fy|')?{_ANY_YEAR}",
        rf"(?P<quarter>[1-4])q{_GAP}?{_ANY_YEAR}",
        rf"(?:fy)?{_ANY_YEAR}q(?P<quarter>[1-4])",
        rf"{_YEAR}{_GAP}?h(?P<half>[12])",
        rf"h(?P<half>[12]){_GAP}?{_YEAR}",
        rf"{_YEAR}年?(?P<half>[上下中半])(?:半年|报|年报|年度)",
        rf"{_YEAR}[-/.年m](?P<month>\d\d?)月?",
        rf"{_YEAR}年(?:0?1[月期]?[-—–~至])?第?(?P<month>\d\d?)[月期][末底份]?",
        rf"(?P<month>\d\d?)[-/.]{_YEAR}",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?{_GAP}?{_NAME},?{_GAP}?{_ANY_YEAR}",
        rf"{_NAME}{_GAP}(?P<day>\d\d?)(?:st|nd|rd|th)?,?{_GAP}{_ANY_YEAR}",
        rf"{_NAME}{_GAP}?{_ANY_YEAR}",
        rf"{_YEAR}{_GAP}{_NAME}(?:{_GAP}(?P<day>\d\d?))?",
    )
]
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.]) ?(\d\d?)\2 ?{_ANY_YEAR}", re.ASCII)
_EXCEL_DAY = re.compile(r"([2-6]\d{4})(\.\d+)?", re.ASCII)  # 1954 to 2091


def read_periods(table: Table, column: str) -> Days:
    """A column as days, with NaT for blanks."""
    spellings, positions = read_distinct(table, column)
    texts = _with_octobers([_tidy(spelling) for spelling in spellings])

    def first_row(index: int) -> int:
        return int(np.argmax(positions == index))

    day_first = [_parse(text, day_first=True) for text in texts]
    month_first = [_parse(text, day_first=False) for text in texts]
    order = table.dates or _shown_order(texts, day_first, month_first)
    days = month_first if order == "mdy" else day_first
    for index, text in enumerate(texts):
        if days[index] is None and not is_missing(text):
            problem = Message("schema.not_a_period")
            if day_first[index] or month_first[index]:
                problem = Message("schema.other_order", order=order)
            raise table.cell_error(first_row(index), column, problem)
        if order is None and day_first[index] != month_first[index]:
            problem = Message("schema.two_orders")
            raise table.cell_error(first_row(index), column, problem)
    return np.array([*days, None], "datetime64[D]")[positions]


def read_timing(table: Table, column: str) -> Days:
    """`read_periods`, or else plain numbers that put the rows in order, as steps of no length."""
    if holds_periods(table, column) or not _holds_numbers(table, column):
        return read_periods(table, column)
    numbers = read_numbers(table, column)
    if len(wrong := np.flatnonzero((numbers % 1 > 0) | (np.abs(numbers) > 1e15))):
        raise table.cell_error(wrong[0], column, Message("schema.not_a_period"))
    return np.asarray(numbers.astype("timedelta64[ns]"))  # a unit whose items are plain integers


def span(periods: Days) -> tuple[str, str] | None:
    """The first and the last."""
    known = periods[~np.isnat(periods)]
    return (str(known.min().item()), str(known.max().item())) if len(known) else None


def counts_periods(table: Table, column: str) -> bool:
    """Whether a column runs 1, 2, 3 and so on, with hardly a gap."""
    if not _holds_numbers(table, column):
        return False
    numbers = parse_numbers(table, column).values
    steps = np.unique(numbers[~np.isnan(numbers)])
    is_run = len(steps) >= 3 and (steps % 1 == 0).all() and np.ptp(steps) < 1.2 * len(steps)
    return bool(is_run and 2 * len(steps) <= len(numbers))


def _holds_numbers(table: Table, column: str) -> bool:
    first = read_texts(table.first_values(column, 200), column).drop_nulls()
    return 2 * are_numerals(first).sum() > len(first)


def period_of(text: str) -> date | None:
    """One text that needs no other to tell the day from the month."""
    days = {_parse(_tidy(text), day_first) for day_first in (True, False)} - {None}
    return days.pop() if len(days) == 1 else None


def day_of_option(name: str, given: object) -> date:
    if (day := period_of(str(given))) is None:
        raise LendwoodError("options.not_a_day", option=Option(name), value=given)
    return day


def holds_periods(table: Table, column: str) -> bool:
    """Whether most of a column's first values are periods of some spelling."""
    first = read_texts(table.first_values(column, 200), column).drop_nulls()
    texts = [text for text in map(_tidy, first) if not is_missing(text)]
    readable = sum(bool(_parse(text, True) or _parse(text, False)) for text in texts)
    return 2 * readable > len(texts)


def _with_octobers(texts: list[str]) -> list[str]:
    """A spreadsheet stores the month 2013.10 as 2013.1, which beside 2013.01 is not January."""
    if not any(re.fullmatch(r"\d{4}\.0\d", text) for text in texts):
        return texts
    return [re.sub(r"^(\d{4}\.1)$", r"\g<1>0", text) for text in texts]


def _tidy(spelling: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", spelling[:100]).lower().split())
    return _TIME.sub("", text).removesuffix(".0")


def _shown_order(
    texts: list[str], day_first: list[date | None], month_first: list[date | None]
) -> str | None:
    """The order that dates like 31/01/2024 show. With points, as in 01.04.2024, the day leads."""
    lead = month_first.count(None) - day_first.count(None)
    if lead:
        return "dmy" if lead > 0 else "mdy"
    marks = {match[2] for match in map(_YEAR_LAST.fullmatch, texts) if match}
    return "dmy" if marks == {"."} else None


def _parse(text: str, day_first: bool) -> date | None:
    try:
        if match := _YEAR_LAST.fullmatch(text):
            day, month = (match[1], match[3]) if day_first else (match[3], match[1])
            return _day_of({"year": match["year"], "month": month, "day": day})
        for spelling in _SPELLINGS:
            if match := spelling.fullmatch(text):
                return _day_of({key: value for key, value in match.groupdict().items() if value})
    except ValueError:
        return None
    serial = _EXCEL_DAY.fullmatch(text)
    return date(1899, 12, 30) + timedelta(int(serial[1])) if serial else None


def _day_of(parts: dict[str, str]) -> date:
    year = int(parts["year"])
    if year < 100:
        year += 2000 if year < 69 else 1900  # as POSIX has it
    month = _MONTHS.index(parts["name"]) + 1 if "name" in parts else int(parts.get("month", 12))
    for unit, months in (("quarter", 3), ("half", 6)):
        if unit in parts:
            month = months * int(_ORDINALS.get(parts[unit], parts[unit]))
    return date(year, month, int(parts.get("day", calendar.monthrange(year, month)[1])))
