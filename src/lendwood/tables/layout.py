"""Where the table is in a grid of cells: below titles and units, above totals and notes."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from lendwood.tables import limits
from lendwood.tables.numerals import NO_NUMBER_MARKS, is_numeral
from lendwood.tables.table import row_error
from lendwood.wording.messages import LendwoodError, Message

Row = Sequence[str]  # its cells as text, "" where empty

MARGIN_ROWS = 60  # how far from the top the header is looked for, and notes from the bottom

_UNIT = re.compile(
    r"没有单位|单位.*|[千万亿百]*元|[%¥$€£]|CNY|RMB|USD|EUR|[(\[（].*[)\]）]|units?", re.I
)
_TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|average|mean|[合总小] *计|总和|汇总|平均值?)[:：]?", re.I
)
_NOTE = re.compile(
    r"(data )?(sources?|notes?) *[:：]|(数据|资料)?来源|(备?注释?|说明|单位|制表人?)[:：]"
    r"|```|# |©|\x1a",  # the last is Ctrl-Z, with which old programs end a file
    re.I,
)
_DATE = re.compile(r"\d{1,4}[-/.年]\d{1,2}")


@dataclass(frozen=True)
class Layout:
    header: int  # the position of the header among the rows
    start: int  # the position of the first data row
    columns: dict[int, str]  # each column's position and name
    notes: tuple[Message, ...]


def find_layout(rows: Sequence[Row], name: object) -> Layout:
    """Find the header in the first rows of a file."""
    top: dict[int, Row] = {}
    for position, row in enumerate(rows):
        if len(top) < MARGIN_ROWS and _filled(row):
            top[position] = [cell.strip() for cell in row]
    if not top:
        raise LendwoodError("tables.empty", name=name)
    positions, filled_rows = list(top), list(top.values())
    at = _find_header(filled_rows, positions)
    header = filled_rows[at]
    if _lacks_names(header):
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
    notes = [passed_over(p + 1, top[p], "above") for p in positions[:at]]
    notes += [passed_over(p + 1, top[p], "labels") for p in positions[at + 1 : last + 1]]
    return Layout(positions[at], start, {i: names[i] for i in sorted(used)}, tuple(notes))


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


def count_footer_rows(rows: Sequence[Row], numbers: Sequence[int]) -> int:
    """How many of a table's last rows, given with their row numbers, are totals and notes."""
    end = len(rows)
    while end and _is_footer(rows[end - 1], rows[: end - 1], _after_gap(rows[:end], numbers)):
        end -= 1
    return len(rows) - end


def passed_over(number: int, row: Row, why: str) -> Message:
    place, text = Message(f"tables.why.{why}"), " ".join(_filled(row))
    return Message("tables.passed_over", row=number, why=place, text=text)


def _filled(row: Row) -> list[str]:
    return [text for cell in row if (text := cell.strip())]


def _is_value(cell: str) -> bool:
    return is_numeral(cell) or _DATE.match(cell) is not None


def _find_header(rows: Sequence[Row], positions: Sequence[int]) -> int:
    """The first row that spans the table, unless a better row of words comes before the data."""
    counts = [len(_filled(row)) for row in rows]
    widest = max(counts)
    best = first = next(index for index, count in enumerate(counts) if 2 * count > widest)
    if not any(_is_value(cell) for row in rows[first + 1 :] for cell in row):
        return first  # words cannot be told from data that is all words
    for index in range(first + 1, min(first + 12, len(rows) - 1)):
        if any(map(_is_value, rows[index])):
            if counts[index] == widest and not any(map(_is_value, rows[best])):
                break
            continue
        gain = len(set(_filled(rows[index]))) - len(set(_filled(rows[best])))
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
        if len(_filled(row)) > 1:
            names = [name or other for name, other in zip_longest(names, row, fillvalue="")]
    return names


def _lacks_names(row: Row) -> bool:
    """Years and 0, 1, 2 can be names. Other numbers mean that the names are missing."""
    numerals = [cell for cell in row if is_numeral(cell)]
    counting = all(cell.isdecimal() for cell in numerals) and (
        len({int(cell) - index for index, cell in enumerate(numerals)}) == 1
        or all(re.fullmatch(r"(19|20)\d\d(\d{4})?", cell) for cell in numerals)
    )
    return 2 * len(numerals) > len(_filled(row)) and not counting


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
        if len(over_numbers) < 2 and not any(map(_UNIT.fullmatch, over_numbers)):
            return count
    return len(rows[:2])


def _after_gap(rows: Sequence[Row], numbers: Sequence[int]) -> bool:
    """Whether an empty row parts the last row from the last full one."""
    for index in range(len(rows) - 1, 0, -1):
        if numbers[index] > numbers[index - 1] + 1:
            return True
        if len(_filled(rows[index - 1])) > 2:
            break
    return False


def _is_footer(row: Row, above: Sequence[Row], after_gap: bool) -> bool:
    cells = _filled(row)
    if not cells or not above:
        return False
    first, at = cells[0], [cell.strip() for cell in row].index(cells[0])
    if any(other[at].strip() == first for other in above):
        return False
    if _TOTAL.fullmatch(first):
        return all(_is_value(cell) or cell.lower() in NO_NUMBER_MARKS for cell in cells[1:])
    if _NOTE.match(first):
        return len(cells) < len(row) or not any(map(is_numeral, cells))
    # A firm with nothing but its name is still a row, so a note needs another sign.
    alone = len(cells) == 1 and len(row) > 1 and not is_numeral(first)
    return alone and (
        after_gap or re.search("[:：。]", first) is not None or len(first.split()) > 6
    )
