"""The rows of a delimited file, a block of lines at a time.

polars parses the regular blocks. The csv module, which is slower but knows how many cells each
row has, takes any block with a short row, a long row or an odd quote.
"""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np
import polars as pl

from lendwood.tables import limits
from lendwood.tables.layout import MARGIN_ROWS, MISFIT, ROW, Layout
from lendwood.tables.table import row_error
from lendwood.tables.text_file import is_gzip, open_text, read_line, read_lines
from lendwood.wording.messages import Message

BLOCK_CHARACTERS = 1 << 22


@dataclass(frozen=True)
class DelimitedFile:
    path: Path
    encoding: str
    separator: str
    layout: Layout
    width: int  # the cells in a regular row, empty ones included

    def blocks(self, floats: Collection[str] = ()) -> Iterator[pl.DataFrame]:
        """The rows below the header, without the empty ones. Cells are text, except `floats`."""
        with open_text(self.path, self.encoding) as stream:
            lines = read_lines(stream, self.path)
            done = sum(1 for _ in islice(self._records(lines, 0), self.layout.start))
            while text := stream.read(BLOCK_CHARACTERS) + read_line(stream, self.path):
                block = self._parse_block(text, floats)
                if block is not None:
                    yield _numbered(block, done)
                    done += block.height
                    continue
                # A quoted cell may run past the block's end, so the reader can draw on `lines`.
                own_lines, rows = io.StringIO(text), []
                for row in self._records(chain(own_lines, lines), done):
                    done += 1
                    if row:
                        rows.append((done, row))
                    if own_lines.tell() == len(text):
                        break
                yield self.block_of(rows)

    def single_block(self, floats: Collection[str]) -> pl.DataFrame | None:
        """All rows at once, which is twice as fast, if the file is plain UTF-8 and regular."""
        if self.encoding != "utf-8" or self.layout.start != 1 or is_gzip(self.path):
            return None
        with self.path.open("rb") as file:
            if not re.fullmatch(rb"[^\r]*\r?\n", file.readline(limits.LINE_CHARACTERS)):
                return None
        block = self._parse_regular(self.path.resolve(), floats, header_rows=1)
        return None if block is None else _numbered(block, 1)

    def _parse_block(self, text: str, floats: Collection[str]) -> pl.DataFrame | None:
        if not text[0].isprintable() and text[0] != "\t":  # polars would skip or unpack it
            return None
        block = self._parse_regular(text.encode(), floats)
        return self._parse_block(text, ()) if block is None and floats else block

    def _parse_regular(
        self, source: Path | bytes, floats: Collection[str], header_rows: int = 0
    ) -> pl.DataFrame | None:
        """Parse lines that all have the regular width. Return None if any has not."""
        if self.separator == " ":  # polars knows no runs of spaces
            return None
        size = len(source) if isinstance(source, bytes) else source.stat().st_size
        schema = {str(i): pl.Float64 if str(i) in floats else pl.String for i in range(self.width)}
        scan = partial(pl.scan_csv, source, has_header=False, separator=self.separator, glob=False)
        try:
            # Short lines under a wide header would take memory out of all proportion.
            line_count = scan(infer_schema=False).select(pl.len()).collect().item()
            if line_count * self.width > min(size + 1, limits.CELLS):
                return None
            block = scan(schema=schema, skip_rows=header_rows).collect()
        except pl.exceptions.PolarsError:
            return None
        texts = block.select(pl.col(pl.String))
        if any(_has_quote_after_space(cells) for cells in texts):
            return None
        if block.to_series(-1).has_nulls():  # which is also how polars fills a short row
            quoted = sum(
                int(c.str.count_matches(self.separator, literal=True).sum()) for c in texts
            )
            expected = (header_rows + block.height) * (self.width - 1) + quoted
            if _count_byte(source, ord(self.separator)) != expected:
                return None
        unused = [str(i) for i in range(self.width) if i not in self.layout.columns]
        if any(block[name].null_count() < block.height for name in unused):
            return None
        return block.drop(unused)

    def _records(self, lines: Iterable[str], done: int) -> Iterator[list[str]]:
        return read_records(lines, self.separator, self.path, done)

    def block_of(self, numbered_rows: Iterable[tuple[int, list[str]]]) -> pl.DataFrame:
        """A block made of rows from the csv module."""
        columns = self.layout.columns
        needed = max(columns) + 1
        unused = [index for index in range(needed) if index not in columns]
        records, misfits = [], []
        for number, row in numbered_rows:
            if not "".join(row).strip():
                continue
            fits = (
                len(row) >= needed and not "".join(row[needed:] + [row[i] for i in unused]).strip()
            )
            cells = [row[index] or None if index < len(row) else None for index in columns]
            records.append((*cells, number, None if fits else len(row)))
            if not fits:
                misfits.append((number, len(row)))
                if 2 * len(misfits) > len(records) + 2 * MARGIN_ROWS:  # too many for notes
                    self._refuse(*misfits[0])
        schema = {str(index): pl.String for index in columns} | {ROW: pl.Int64, MISFIT: pl.Int64}
        return pl.DataFrame(records, schema, orient="row")

    def check_rows(self, block: pl.DataFrame) -> None:
        if block[MISFIT].null_count() < block.height:
            self._refuse(*block.drop_nulls(MISFIT).select(ROW, MISFIT).row(0))
        for cells in block.select(pl.col(pl.String)):
            # Two stray quotes make one cell of all that lies between them: just so many whole rows.
            if (has_lines := cells.str.contains("\n", literal=True)).any() and self.width > 2:
                lines, signs = (
                    cells.filter(has_lines).str.count_matches(each, literal=True)
                    for each in ("\n", self.separator)
                )
                has_figures = cells.filter(has_lines).str.contains("[0-9]")
                are_rows = has_figures & (signs == lines * (self.width - 1))
                for row in block[ROW].filter(has_lines).filter(are_rows):
                    raise row_error(self.path, row, Message("tables.open_quote"))

    def _refuse(self, number: int, count: int) -> None:
        needed = max(self.layout.columns) + 1
        problem = Message("tables.misfit", count=count, needed=needed, separator=self.separator)
        if count == needed:
            problem = Message("tables.unnamed_value")
        raise row_error(self.path, number, problem)


def read_records(
    lines: Iterable[str], separator: str, path: Path, done: int
) -> Iterator[list[str]]:
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            done += 1
            yield row
    except csv.Error as error:
        problem = Message("tables.open_quote")
        if "limit" in str(error):
            problem = Message("tables.long_or_open", limit=limits.CELL_CHARACTERS)
        raise row_error(path, done + 1, problem) from None


def _has_quote_after_space(cells: pl.Series) -> bool:
    """polars keeps such quotes in the cell, where the csv module takes them for quoting."""
    spaced = cells.filter(cells.str.starts_with(" "))
    return len(spaced) > 0 and bool(spaced.str.contains('^ +"').any())


def _count_byte(source: Path | bytes, byte: int) -> int:
    data = (
        np.frombuffer(source, np.uint8)
        if isinstance(source, bytes)
        else np.memmap(source, mode="r")
    )
    step = 1 << 18
    return sum(
        int(np.count_nonzero(data[at : at + step] == byte)) for at in range(0, len(data), step)
    )


def _numbered(block: pl.DataFrame, rows_before: int) -> pl.DataFrame:
    """Number the rows, and then drop the empty ones."""
    numbered = block.with_columns(
        pl.int_range(rows_before + 1, rows_before + 1 + block.height).alias(ROW),
        pl.lit(None, pl.Int64).alias(MISFIT),
    )
    empty = pl.int_range(block.height, dtype=pl.UInt32, eager=True)
    for cells in sorted(block, key=lambda cells: cells.dtype == pl.String):
        suspects = cells if len(empty) == len(cells) else cells.gather(empty)
        is_blank = suspects.is_null()
        if cells.dtype == pl.String:
            is_blank = suspects.str.strip_chars().fill_null("") == ""
        empty = empty.filter(is_blank)
        if empty.is_empty():
            return numbered
    return numbered.filter(pl.repeat(True, block.height, eager=True).scatter(empty, False))
