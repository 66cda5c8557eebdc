"""The rows below a header that are not data: totals, headings, the header again, and notes."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
import polars as pl

from lendwood.tables import totals
from lendwood.tables.layout import MARGIN_ROWS, MISFIT, ROW, Layout, Row, filled
from lendwood.tables.numerals import is_numeral
from lendwood.tables.omissions import Omissions, PassedOver

_NOTE = re.compile(
    r"(data )?(sources?|notes?) *[:：]|(数据|资料)来源|(来源|备?注释?|说明|单位|制表人?)[:：]"
    r"|```|# |©|\x1a",  # the last is Ctrl-Z, with which old programs end a file
    re.I,
)


def sift(
    blocks: Iterable[pl.DataFrame],
    read_again: Callable[[], Iterable[pl.DataFrame]],
    layout: Layout,
    decimal: str | None,
) -> Iterator[tuple[pl.DataFrame, Omissions]]:
    """Each block's data rows, with all that has been left out so far.

    The rows are read again, to be added up, only if one of them may be a total.
    """
    adding_up = cache(lambda: totals.adding_up(_mark_last(read_again()), decimal))
    passed, previous, empty_rows = list(layout.passed_over), layout.start, 0
    for block, is_last in _mark_last(blocks):
        whys = _headings(block, previous, is_last) | _headers(block, layout)
        empty_rows += block[ROW][-1] - previous - block.height
        previous = block[ROW][-1]
        if (suspected := totals.suspects(block, is_last)).any():
            rows = block[ROW].filter(suspected)
            is_plain = totals.plainly_totals(block, suspected, decimal).all()
            whys = {row: "total" for row in rows if is_plain or row in adding_up()} | whys
        if is_last:
            whys |= _notes(block, whys)
        if whys:
            is_left = block[ROW].is_in(list(whys))
            left, block = block.filter(is_left), block.filter(~is_left)
            for row, cells in zip(left[ROW], _texts(left), strict=True):
                passed.append(PassedOver.of(row, whys[row], cells))
        yield block, Omissions(tuple(passed), empty_rows)


def _mark_last(blocks: Iterable[pl.DataFrame]) -> Iterator[tuple[pl.DataFrame, bool]]:
    """Say which block is the last, and make it long enough to hold all of the footer."""
    held = None
    for block in (block for block in blocks if block.height):
        if held is not None and block.height <= MARGIN_ROWS:
            block = pl.concat([held, block], how="vertical_relaxed")
        elif held is not None:
            yield held, False
        held = block
    if held is not None:
        yield held, True


def _texts(block: pl.DataFrame) -> list[tuple[str, ...]]:
    return block.drop(ROW, MISFIT).cast(pl.String).fill_null("").rows() if block.height else []


def _headers(block: pl.DataFrame, layout: Layout) -> dict[int, str]:
    """Files that were joined end to end, and printed pages, repeat their header."""
    last, names = block.to_series(-3), list(layout.columns.values())
    if last.dtype != pl.String or all(map(is_numeral, names)):
        return {}
    rows = block.filter(last.str.ends_with(names[-1]))
    return {
        number: "header"
        for number, row in zip(rows[ROW], _texts(rows), strict=True)
        if len(filled(row)) > 1 and {cell.lstrip("\ufeff") for cell in filled(row)} <= set(names)
    }


def _headings(block: pl.DataFrame, previous: int, is_last: bool) -> dict[int, str]:
    """A lone text among the rows. A firm with only its name has its separators, and no gap."""
    steps = np.diff(block[ROW].to_numpy(), prepend=previous)
    stands_apart = (steps > steps.min()) | block[MISFIT].eq_missing(1).to_numpy()
    stands_apart[-1] &= not is_last  # which may be a row that was cut short
    rows = block.filter(stands_apart)
    forms = {_form(row[0]) for row in _texts(block.head(20 * rows.height)) if len(filled(row)) > 1}
    return {
        number: "heading"
        for number, row in zip(rows[ROW], _texts(rows), strict=True)
        # An id like the others is a firm's, and a line of figures is a row with other separators.
        if _is_lone(row) and not ("9" in _form(row[0]) and _form(row[0]) in forms)
        if sum(map(is_numeral, re.split(r"[,;|\t]", filled(row)[0]))) < 2
    }


def _form(text: str) -> str:
    return re.sub("[0-9]", "9", text.strip())


def _notes(block: pl.DataFrame, whys: dict[int, str]) -> dict[int, str]:
    tail = block.tail(MARGIN_ROWS)
    numbers, rows, notes = tail[ROW].to_list(), _texts(tail), {}
    while rows:
        if whys.get(numbers[-1], "heading") == "heading":
            if not _is_note(rows[-1], rows[:-1], _after_gap(rows, numbers)):
                break
            notes[numbers[-1]] = "below"
        del rows[-1], numbers[-1]
    return notes


def _is_lone(row: Row) -> bool:
    return len(filled(row)) == 1 < len(row) and not is_numeral(filled(row)[0])


def _after_gap(rows: Sequence[Row], numbers: Sequence[int]) -> bool:
    """Whether more empty rows than usual part the last row from the last full one."""
    steps = [after - before for before, after in pairwise(numbers)]
    usual = min(steps) if len(steps) > 1 else 1
    for above, step in zip(rows[-2::-1], steps[::-1], strict=True):
        if step > usual or len(filled(above)) > 2:
            return step > usual
    return False


def _is_note(row: Row, above: Sequence[Row], after_gap: bool) -> bool:
    cells = filled(row)
    if not cells or not above:
        return False
    first, at = cells[0], [cell.strip() for cell in row].index(cells[0])
    if any(other[at].strip() == first for other in above):
        return False
    if _NOTE.match(first):
        return len(cells) < len(row) or not any(map(is_numeral, cells))
    # A firm with nothing but its name is still a row, so a note needs another sign.
    is_sentence = re.search("[:：。]", first) is not None or len(first.split()) > 6
    return _is_lone(row) and (after_gap or is_sentence)
