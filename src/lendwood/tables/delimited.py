"""CSV and its kin: the separator, the header, the number format, and then the rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

import polars as pl

from lendwood.requests.data import ReadOptions
from lendwood.tables.body import sift
from lendwood.tables.delimited_file import DelimitedFile, read_records
from lendwood.tables.layout import MARGIN_ROWS, ROW, find_layout
from lendwood.tables.numerals import find_decimal, is_numeral
from lendwood.tables.table import Table
from lendwood.tables.text_file import find_encoding, open_text, read_lines
from lendwood.wording.messages import LendwoodError

_HEAD_ROWS = 300
_FRACTION = re.compile(r"(?!(19|20)\d\d\.\d\d?$)-?(0|[1-9]\d{0,12})\.\d*[1-9]")
_SEPARATORS = "\t;|,"  # the first wins a tie, since commas also occur inside numbers


@contextmanager
def open_records(
    path: Path, options: ReadOptions
) -> Iterator[tuple[Iterator[list[str]], str, str]]:
    """The rows as the csv module gives them, with the encoding and the separator."""
    encoding = options.encoding or find_encoding(path)
    with open_text(path, encoding) as stream:
        lines = list(islice(read_lines(stream, path), MARGIN_ROWS))
        _check_is_text(path, "".join(lines))
        separator = _find_separator(lines)
        yield (
            read_records(chain(lines, read_lines(stream, path)), separator, path, 0),
            encoding,
            separator,
        )


def read_delimited(path: Path, options: ReadOptions, *, keep_text: bool) -> Iterator[Table]:
    """Yield the file in chunks. Unless `keep_text`, columns of plain fractions come as floats."""
    with open_records(path, options) as (records, encoding, separator):
        head = list(islice(records, _HEAD_ROWS))
    layout = find_layout(head, path)
    # Some programs end each data row with a separator, but not the header.
    width = max(len(row) for row in (head[layout.header], *head[layout.start : layout.start + 1]))
    file = DelimitedFile(path, encoding, separator, layout, width)
    body = file.block_of(enumerate(head[layout.start :], layout.start + 1))

    # The file is read twice only if its first rows do not show the decimal mark.
    decimal = options.decimal or find_decimal(
        chain([body], file.blocks()), trust_points=separator == ","
    )
    floats = [] if keep_text or decimal != "." else _fraction_columns(body)
    single = None if keep_text or len(head) < _HEAD_ROWS else file.single_block(floats)
    blocks = file.blocks(floats) if single is None else iter([single])
    again = file.blocks if single is None else lambda: [single]
    for block, omitted in sift(blocks, again, layout, decimal):
        file.check_rows(block)
        yield Table(
            block.select(pl.col(str(i)).alias(name) for i, name in layout.columns.items()),
            name=str(path),
            format="CSV",
            row_numbers=block[ROW].to_numpy(),
            decimal=decimal,
            encoding=encoding,
            separator=separator,
            header_row=layout.header + 1,
            omitted=omitted,
        )


def _check_is_text(path: Path, start: str) -> None:
    if re.match(r"\s*<(\?xml|!doctype|html|table|meta)", start, re.I):
        raise LendwoodError("tables.web_page", path=path)
    if start.startswith("%PDF") or len(re.findall("[\x01-\x08]", start)) > len(start) / 100:
        raise LendwoodError("tables.unknown_format", path=path)


def _find_separator(lines: list[str]) -> str:
    """The separator that cuts the most lines into the same number of cells."""
    unquoted = re.sub(r'"[^"]*"', "x", "".join(lines)).split("\n")

    def agreement(counts: Iterable[int]) -> tuple[int, int]:
        """The lines that agree, and their count of separators."""
        tally = Counter(count for count in counts if count > 0)
        return max(((lines, count) for count, lines in tally.items()), default=(0, 0))

    found = {sign: agreement(line.count(sign) for line in unquoted) for sign in _SEPARATORS}
    best = max(found, key=lambda sign: found[sign][0])
    # Names hold spaces too, so spaces must do better in every way, and set numbers apart.
    words = [line.split() for line in unquoted]
    spaced = agreement(len(each) - 1 for each in words)
    has_numbers = 2 * sum(any(map(is_numeral, each)) for each in words if each[1:]) >= spaced[0]
    if spaced[0] > max(found[best][0], 1) and spaced[1] > found[best][1] and has_numbers:
        return " "
    return best if found[best][0] else ","


def _fraction_columns(head: pl.DataFrame) -> list[str]:
    """Columns that can skip the text stage: neither ids like 002415 nor months like 2013.10."""
    texts = head.select(pl.col(pl.String))
    floats = texts.cast(pl.Float64, strict=False)
    return [
        cells.name
        for cells, parsed in zip(texts, floats, strict=True)
        if parsed.null_count() == cells.null_count()
        if any(cell and _FRACTION.match(cell) for cell in cells.to_list())
    ]
