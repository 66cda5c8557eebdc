"""CSV and its kin, a block of lines at a time.

polars parses the regular blocks. The csv module, which is slower but knows how many cells each
row has, takes any block with a short row, a long row or an odd quote.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import polars as pl

from lendwood.errors import LendwoodError
from lendwood.tables import limits
from lendwood.tables.layout import MARGIN_ROWS, Layout, count_footer_rows, find_layout, passed_over
from lendwood.tables.numerals import find_decimal
from lendwood.tables.table import ReadOptions, Table
from lendwood.tables.text import find_encoding, open_text, read_line, read_lines

BLOCK_CHARACTERS = 1 << 22
_HEAD_ROWS = 300
_SEPARATORS = "\t;|,"  # the first wins a tie, since commas also occur inside numbers
# A block names its columns by position, and has two more.
_ROW, _CELLS = "row", "cells"  # the row's number; its count of cells, if that is wrong


def read_delimited(path: Path, options: ReadOptions, *, keep_text: bool) -> Iterator[Table]:
    """Yield the file in chunks. Unless `keep_text`, columns of plain fractions come as floats."""
    encoding = options.encoding or find_encoding(path)
    with open_text(path, encoding) as stream:
        lines = list(islice(read_lines(stream, path), MARGIN_ROWS))
        _check_is_text(path, "".join(lines))
        separator = _find_separator(lines)
        records = _records(chain(lines, read_lines(stream, path)), separator, path, 0)
        head = list(islice(records, _HEAD_ROWS))
    layout = find_layout(head, path)
    file = _File(path, encoding, separator, layout, len(head[layout.header]))
    body = file.frame_of(enumerate(head[layout.start :], layout.start + 1))

    # The file is read twice only if its first rows do not show the decimal mark.
    decimal = options.decimal or find_decimal(
        chain([body], file.blocks()), trust_points=separator == ","
    )
    floats = [] if keep_text or decimal != "." else _fraction_columns(body)
    notes = layout.notes
    for block, is_last in _mark_last(file.blocks(floats), body.clear()):
        if is_last:
            block, footer_notes = _without_footer(block)
            notes += footer_notes
        file.check_rows(block)
        yield Table(
            block.select(pl.col(str(i)).alias(name) for i, name in layout.columns.items()),
            name=str(path),
            format="CSV",
            row_numbers=block[_ROW].to_numpy(),
            decimal=decimal,
            encoding=encoding,
            separator=separator,
            header_row=layout.header + 1,
            notes=notes,
        )


@dataclass(frozen=True)
class _File:
    path: Path
    encoding: str
    separator: str
    layout: Layout
    width: int  # the cells in the header, empty ones included

    def blocks(self, floats: Collection[str] = ()) -> Iterator[pl.DataFrame]:
        """The rows below the header, without the empty ones."""
        with open_text(self.path, self.encoding) as stream:
            lines = read_lines(stream, self.path)
            done = len(
                list(islice(_records(lines, self.separator, self.path, 0), self.layout.start))
            )
            while text := stream.read(BLOCK_CHARACTERS) + read_line(stream, self.path):
                block = self._parse_regular(text, floats)
                if block is None and floats:
                    block = self._parse_regular(text, ())
                if block is not None:
                    yield _without_empty_rows(
                        block.with_columns(
                            pl.int_range(done + 1, done + 1 + block.height).alias(_ROW),
                            pl.lit(None, pl.Int64).alias(_CELLS),
                        )
                    )
                    done += block.height
                    continue
                # A quoted cell may run past the block's end, so the reader can draw on `lines`.
                own_lines, rows = io.StringIO(text), []
                for row in _records(chain(own_lines, lines), self.separator, self.path, done):
                    done += 1
                    if row:
                        rows.append((done, row))
                    if own_lines.tell() == len(text):
                        break
                yield self.frame_of(rows)

    def _parse_regular(self, text: str, floats: Collection[str]) -> pl.DataFrame | None:
        """Parse a block in which every row has the header's width, or else return None."""
        has_quotes = '"' in text
        if has_quotes and (' "' in text and re.search(f'(?m)(^|[{self.separator}]) +"', text)):
            return None
        # Short lines under a wide header would take memory out of all proportion.
        if text.count("\n") * (self.width - 1) > len(text) or text.startswith(("\n", "\ufeff")):
            return None
        schema = {str(i): pl.Float64 if str(i) in floats else pl.String for i in range(self.width)}
        try:
            block = pl.read_csv(
                text.encode(), has_header=False, separator=self.separator, schema=schema
            )
        except pl.exceptions.PolarsError:
            return None
        if block.to_series(-1).has_nulls():  # which is also how polars fills a short row
            between_cells = text.count(self.separator)
            for cells in block.select(pl.col(pl.String)) if has_quotes else ():
                between_cells -= int(cells.str.count_matches(self.separator, literal=True).sum())
            if between_cells != block.height * (self.width - 1):
                return None
        unused = [str(i) for i in range(self.width) if i not in self.layout.columns]
        if any(block[name].null_count() < block.height for name in unused):
            return None
        return block.drop(unused)

    def frame_of(self, numbered_rows: Iterable[tuple[int, list[str]]]) -> pl.DataFrame:
        """A block made of rows from the csv module."""
        columns = self.layout.columns
        needed = max(columns) + 1
        unused = [index for index in range(needed) if index not in columns]
        records, misfits = [], 0
        for number, row in numbered_rows:
            if not "".join(row).strip():
                continue
            fits = (
                len(row) >= needed and not "".join(row[needed:] + [row[i] for i in unused]).strip()
            )
            cells = [row[index] or None if index < len(row) else None for index in columns]
            records.append((*cells, number, None if fits else len(row)))
            misfits += not fits
            if misfits > MARGIN_ROWS:  # too many for notes, so check_rows will refuse the file
                break
        schema = {str(index): pl.String for index in columns} | {_ROW: pl.Int64, _CELLS: pl.Int64}
        return pl.DataFrame(records, schema, orient="row")

    def check_rows(self, block: pl.DataFrame) -> None:
        if block[_CELLS].null_count() < block.height:
            number, count = block.drop_nulls(_CELLS).select(_ROW, _CELLS).row(0)
            problem = (
                "has a value in a column with no name. Name the column, or quote the cell that"
                f" holds a {self.separator!r}"
                if count == self.width
                else f"has {count} cells where the header has {self.width}. Look there for a"
                f" missing or extra {self.separator!r}, or a file cut short"
            )
            raise LendwoodError(f"{self.path}, row {number} {problem}.")


def _records(lines: Iterable[str], separator: str, path: Path, done: int) -> Iterator[list[str]]:
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            done += 1
            yield row
    except csv.Error as error:
        problem = "has a quote that is not closed, or text after a closing quote"
        if "limit" in str(error):
            problem = (
                f"is over the limit of {limits.CELL_CHARACTERS:,} characters in a cell,"
                " or has a quote that is not closed"
            )
        raise LendwoodError(f"{path}, row {done + 1} {problem}.") from None


def _check_is_text(path: Path, start: str) -> None:
    if re.match(r"\s*<(\?xml|!doctype|html|table|meta)", start, re.I):
        raise LendwoodError(f"{path} is a web page or XML. Open it in Excel and save it as xlsx.")
    if start.startswith("%PDF") or len(re.findall("[\x01-\x08]", start)) > len(start) / 100:
        raise LendwoodError(f"{path} is not CSV, Excel, Parquet, ARFF or JSON Lines.")


def _find_separator(lines: list[str]) -> str:
    """The separator that cuts the most lines into the same number of cells."""
    unquoted = re.sub(r'"[^"]*"', "", "".join(lines)).split("\n")

    def agreeing_lines(separator: str) -> int:
        counts = Counter(line.count(separator) for line in unquoted if separator in line)
        return max(counts.values(), default=0)

    return max(_SEPARATORS, key=agreeing_lines) if any(map(agreeing_lines, _SEPARATORS)) else ","


def _fraction_columns(head: pl.DataFrame) -> list[str]:
    """Columns that can skip the text stage: neither ids like 002415 nor months like 2013.10."""
    texts = pl.col(pl.String)
    plain = texts.cast(pl.Float64, strict=False).null_count() == texts.null_count()
    fractions = texts.str.contains(r"^-?(0|[1-9][0-9]{0,2}|[1-9][0-9]{4,12})\.[0-9]*[1-9]").any()
    return [column.name for column in head.select(plain & fractions) if column.item()]


def _without_empty_rows(block: pl.DataFrame) -> pl.DataFrame:
    cells = block.drop(_ROW, _CELLS)
    if any(column.dtype == pl.Float64 and not column.has_nulls() for column in cells):
        return block
    empty = block
    for name in cells.columns:
        empty = empty.filter(empty[name].cast(pl.String).str.strip_chars().fill_null("") == "")
        if empty.is_empty():
            return block
    return block.join(empty, on=_ROW, how="anti", maintain_order="left")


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


def _without_footer(block: pl.DataFrame) -> tuple[pl.DataFrame, tuple[str, ...]]:
    tail = block.tail(MARGIN_ROWS)
    rows = tail.drop(_ROW, _CELLS).cast(pl.String).fill_null("").rows()
    numbers = tail[_ROW].to_list()
    footer = range(len(rows) - count_footer_rows(rows, numbers), len(rows))
    notes = tuple(passed_over(numbers[i], rows[i], "below the data") for i in footer)
    return block.head(block.height - len(footer)), notes
