"""CSV and its kin: the separator, the header, the number format, and then the rows."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import polars as pl

from lendwood.requests.data import ReadOptions
from lendwood.tables.delimited_file import MISFIT, ROW, DelimitedFile, read_records
from lendwood.tables.layout import MARGIN_ROWS, count_footer_rows, find_layout, passed_over
from lendwood.tables.numerals import find_decimal
from lendwood.tables.table import Table
from lendwood.tables.text_file import find_encoding, open_text, read_lines
from lendwood.wording.messages import LendwoodError, Message

_HEAD_ROWS = 300
_FRACTION = re.compile(r"(?!(19|20)\d\d\.\d\d?$)-?(0|[1-9]\d{0,12})\.\d*[1-9]")
_SEPARATORS = "\t;|,"  # the first wins a tie, since commas also occur inside numbers


def read_delimited(path: Path, options: ReadOptions, *, keep_text: bool) -> Iterator[Table]:
    """Yield the file in chunks. Unless `keep_text`, columns of plain fractions come as floats."""
    encoding = options.encoding or find_encoding(path)
    with open_text(path, encoding) as stream:
        lines = list(islice(read_lines(stream, path), MARGIN_ROWS))
        _check_is_text(path, "".join(lines))
        separator = _find_separator(lines)
        records = read_records(chain(lines, read_lines(stream, path)), separator, path, 0)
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
    notes = layout.notes
    for block, is_last in _mark_last(blocks, body.clear()):
        if is_last:
            block, footer_notes = _without_footer(block)
            notes += footer_notes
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
            notes=notes,
        )


def _check_is_text(path: Path, start: str) -> None:
    if re.match(r"\s*<(\?xml|!doctype|html|table|meta)", start, re.I):
        raise LendwoodError("tables.web_page", path=path)
    if start.startswith("%PDF") or len(re.findall("[\x01-\x08]", start)) > len(start) / 100:
        raise LendwoodError("tables.unknown_format", path=path)


def _find_separator(lines: list[str]) -> str:
    """The separator that cuts the most lines into the same number of cells."""
    unquoted = re.sub(r'"[^"]*"', "", "".join(lines)).split("\n")

    def agreeing_lines(separator: str) -> int:
        counts = Counter(line.count(separator) for line in unquoted if separator in line)
        return max(counts.values(), default=0)

    return max(_SEPARATORS, key=agreeing_lines) if any(map(agreeing_lines, _SEPARATORS)) else ","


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


def _mark_last(
    blocks: Iterator[pl.DataFrame], empty: pl.DataFrame
) -> Iterator[tuple[pl.DataFrame, bool]]:
    """Say which block is the last, and make it long enough to hold all of the footer."""
    held = next(blocks, empty)
    for block in blocks:
        if block.height > MARGIN_ROWS:
            yield held, False
            held = block
        else:
            held = pl.concat([held, block], how="vertical_relaxed")
    yield held, True


def _without_footer(block: pl.DataFrame) -> tuple[pl.DataFrame, tuple[Message, ...]]:
    tail = block.tail(MARGIN_ROWS)
    rows = tail.drop(ROW, MISFIT).cast(pl.String).fill_null("").rows()
    numbers = tail[ROW].to_list()
    footer = range(len(rows) - count_footer_rows(rows, numbers), len(rows))
    notes = tuple(passed_over(numbers[i], rows[i], "below") for i in footer)
    return block.head(block.height - len(footer)), notes
