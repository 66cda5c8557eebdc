"""Where the table is in a grid of cells: below titles, and below any rows of labels and units."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from lendwood.tables import limits
from lendwood.tables.numerals import NO_NUMBER_MARKS, is_numeral
from lendwood.tables.omissions import PassedOver
from lendwood.tables.table import row_error
from lendwood.wording.messages import LendwoodError, Message

Row = Sequence[str]  # its cells as text, "" where empty
# A block of rows names its columns by position, and has two more.
ROW = "row"  # the row's number
MISFIT = "misfit"  # the row's count of cells, if they do not fit the header

MARGIN_ROWS = 60  # how far from the top the header is looked for, and notes from the bottom

_UNIT = re.compile(
    r"没有单位|单位.*|[千万亿百]*元|[%¥$€£]|CNY|RMB|USD|EUR|[(\[（].*[)\]）]|units?", re.I
)
_DATE = re.compile(r"\d{1,4}[-/.年]\d{1,2}")


@dataclass(frozen=True)
class Layout:
    header: int  # the position of the header among the rows
    start: int  # the position of the first data row
    columns: dict[int, str]  # each column's position and name
    passed_over: tuple[PassedOver, ...]


def find_layout(rows: Sequence[Row], name: object) -> Layout:
    """Find the header in the first rows of a file."""
    top: dict[int, Row] = {}
    for position, row in enumerate(rows):
        if len(top) < MARGIN_ROWS and filled(row):
            top[position] = [cell.strip() for cell in row]
    if not top:
        raise LendwoodError("tables.empty", name=name)
    positions, filled_rows = list(top), list(top.values())
    at = _find_header(filled_rows, positions)
    header = filled_rows[at]
    if _lacks_names(header, filled_rows[at + 1 :]):
        raise row_error(name, positions[at] + 1, Message("tables.no_header"))
    last = at + _count_label_rows(filled_rows[at + 1 :])
    start = positions[last] + 1
    above = [top[positions[at] - 1]] if positions[at] - 1 in top else []
    labels = [row for row in filled_rows[at + 1 : last + 1] if not any(map(_UNIT.fullmatch, row))]
    header = _completed(header, above + labels)[: len(header)]

    used = {index for index, cell in enumerate(header) if cell}
    for row in rows[start:]:
        used.update(
            i for i, cell in enumerate(row[: len(header)]) if i not in used and cell.strip()
        )
    limits.check(name, len(used), limits.COLUMNS, "columns")
    names = column_names(header)
    passed = [PassedOver.of(p + 1, "above", top[p]) for p in positions[:at]]
    for p in positions[at + 1 : last + 1]:
        by_column = dict(zip(names, top[p], strict=False))
        passed.append(replace(PassedOver.of(p + 1, "labels", top[p]), labels=by_column))
    return Layout(positions[at], start, {i: names[i] for i in sorted(used)}, tuple(passed))


def column_names(header: Iterable[object]) -> list[str]:
    """Distinct names: a blank becomes "column 3", and a second "cash" becomes "cash (2)"."""
    names: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for position, cell in enumerate(header, 1):
        name = given = str(cell).strip() or f"column {position}"
        if name.startswith("^") and name.endswith("$"):
            name += " "  # or polars would take the name for a pattern
        while name in names:
            copies[given] += 1
            name = f"{given} ({copies[given] + 1})"
        names[name] = None
    return list(names)


def filled(row: Row) -> list[str]:
    return [text for cell in row if (text := cell.strip())]


def _is_value(cell: str) -> bool:
    return is_numeral(cell) or _DATE.match(cell) is not None


def _find_header(rows: Sequence[Row], positions: Sequence[int]) -> int:
    """The first row that spans the table, unless a better row of words comes before the data."""
    counts = [len(filled(row)) for row in rows]
    widest = max(counts)
    best = first = next(index for index, count in enumerate(counts) if 2 * count > widest)
    if not any(_is_value(cell) for row in rows[first + 1 :] for cell in row):
        return first  # words cannot be told from data that is all words
    for index in range(first + 1, min(first + 12, len(rows) - 1)):
        if any(map(_is_value, rows[index])):
            if counts[index] == widest and not any(map(_is_value, rows[best])):
                break
            continue
        gain = len(set(filled(rows[index]))) - len(set(filled(rows[best])))
        # A header over row labels lacks its first name, yet is whole.
        lacks_only_first = gain == 1 and not rows[best][0] and counts[best] == widest - 1
        follows_gap = positions[index] > positions[index - 1] + 1 and counts[index] == widest
        if (gain > 0 and not lacks_only_first) or (gain == 0 and follows_gap):
            best = index
    return best


def _completed(header: Row, neighbours: Sequence[Row]) -> list[str]:
    """Where a header has two rows, a cell merged across both has its name in the other one."""
    names = list(header)
    for row in neighbours:
        if len(filled(row)) > 1:
            names = [name or other for name, other in zip_longest(names, row, fillvalue="")]
    return names


def _lacks_names(row: Row, below: Sequence[Row]) -> bool:
    """Whether a header is like the rows below it. Years and 0, 1, 2 can be names."""
    numerals = [cell for cell in row if is_numeral(cell)]
    are_years = all(re.fullmatch(r"(19|20)\d\d(\d{4})?", cell) for cell in numerals)
    is_count = all(map(str.isdecimal, numerals)) and (
        len({int(cell) - index for index, cell in enumerate(numerals)}) == 1
    )
    if len(numerals) > 1 and (are_years or is_count):
        return False
    others = [other for other in below if other[1:] != row[1:]]
    columns = [{other[i] for other in others if i < len(other)} for i in range(len(row))]
    alike = sum(bool(cell) and cell in column for cell, column in zip(row, columns, strict=True))
    named = [
        not _is_value(cell)
        for cell, column in zip(row, columns, strict=True)
        if cell and any(map(_is_value, column))
    ]
    is_numbers = 2 * len(numerals) > len(filled(row)) or (bool(named) and not any(named))
    return (is_numbers and not are_years) or 2 * alike > len(filled(row))


def _count_label_rows(rows: Sequence[Row]) -> int:
    """How many rows below the header hold words, such as units, over columns of numbers."""
    for count, row in enumerate(rows[:2]):
        below = rows[count + 1 :]
        if below and all(cell.strip("-–—") == "" for cell in row):
            continue  # "no unit" throughout, or a ruled line
        over_numbers = []
        for index, cell in enumerate(row):
            if cell.lower() in NO_NUMBER_MARKS or "inf" in cell.lower()[:4]:
                continue
            column = [other[index] for other in below if index < len(other)]
            if _is_value(cell) or cell in column[1:]:
                return count
            if any(map(_is_value, column)):
                over_numbers.append(cell)
        # Labels differ from each other, where a firm's "pending" is the same all along.
        are_labels = len(set(over_numbers)) >= max(3 if row[0] else 2, len(over_numbers) / 2)
        next_row = rows[1] if count == 0 and len(rows) > 2 else ()
        has_units = not any(map(_is_value, next_row)) and any(map(_UNIT.fullmatch, next_row))
        if not (
            are_labels or any(map(_UNIT.fullmatch, over_numbers)) or (over_numbers and has_units)
        ):
            return count
    return len(rows[:2])
