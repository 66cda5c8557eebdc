"""The one way in: any supported file or frame becomes a Table."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from lendwood.requests.data import ReadOptions
from lendwood.requests.declaration import Source
from lendwood.tables import limits
from lendwood.tables.arff import read_arff
from lendwood.tables.delimited import read_delimited
from lendwood.tables.excel_reader import read_excel
from lendwood.tables.frames import read_frame
from lendwood.tables.json_lines import read_json_lines
from lendwood.tables.parquet import read_parquet
from lendwood.tables.stat_files import STAT_FORMATS, read_stat_file
from lendwood.tables.table import THE_DATA, Table
from lendwood.tables.text_file import check_gzip
from lendwood.wording.messages import LendwoodError, Message

_DEFAULTS = ReadOptions()
_WHOLE_FILE_READERS = {
    "excel": read_excel,
    "stat": read_stat_file,
    "arff": read_arff,
    "json lines": read_json_lines,
}


def read_table(
    source: Source, options: ReadOptions = _DEFAULTS, *, keep_text: bool = False
) -> Table:
    """Read all of a file or frame.

    Parameters
    ----------
    source : path, pandas or polars frame, dict of columns, or list of records
        A path names a file of any format that the manual lists, or a folder of Parquet files.
    options : ReadOptions
    keep_text : bool
        Keep every cell of a CSV as the file spells it, for output that repeats the input.
    """
    chunks, cells = [], 0
    for chunk in _read(source, options, whole=True, keep_text=keep_text):
        cells += chunk.frame.height * chunk.frame.width
        limits.check(chunk.name, cells, limits.CELLS, "cells")
        chunks.append(chunk)
    if len(chunks) == 1:
        return chunks[0]
    return replace(
        chunks[-1],
        frame=pl.concat([chunk.frame for chunk in chunks], how="vertical_relaxed"),
        row_numbers=np.concatenate([chunk.row_numbers for chunk in chunks]),
    )


def read_chunks(source: Source, options: ReadOptions = _DEFAULTS) -> Iterator[Table]:
    """Read CSV and Parquet a chunk at a time, in bounded memory, and other sources whole.

    There is at least one chunk. All have the same columns and decimal mark, cells are as the file
    spells them, and the last chunk knows all that was omitted.
    """
    return _read(source, options, whole=False, keep_text=True)


def _read(source: Source, options: ReadOptions, *, whole: bool, keep_text: bool) -> Iterator[Table]:
    if isinstance(source, Table):
        yield source
        return
    is_path = isinstance(source, str | os.PathLike)
    chunks = (
        _read_file(Path(source), options, whole, keep_text)
        if is_path
        else [read_frame(source, options)]
    )
    has_rows = False
    for chunk in chunks:
        limits.check(chunk.name, chunk.frame.width, limits.COLUMNS, "columns")
        if long_cell := limits.first_long_cell(chunk.frame):
            raise chunk.cell_error(
                *long_cell, Message("tables.long_cell", limit=limits.CELL_CHARACTERS)
            )
        if len(chunk):
            has_rows = True
            yield replace(
                chunk,
                dates=options.dates,
                is_decimal_given=options.decimal is not None,
                path=Path(source) if is_path else None,
            )
    if not has_rows:
        raise LendwoodError("tables.no_rows", name=source if is_path else THE_DATA)


def _read_file(path: Path, options: ReadOptions, whole: bool, keep_text: bool) -> Iterator[Table]:
    kind = file_kind(path)
    if options.sheet is not None and kind != "excel":
        raise LendwoodError("tables.no_sheets", path=path)
    if whole or kind in _WHOLE_FILE_READERS:
        limits.check(path, path.stat().st_size, limits.FILE_BYTES, "bytes")
    if kind == "parquet":
        yield from read_parquet(path, options, whole=whole)
        return
    check_gzip(path)
    if kind == "delimited":
        yield from read_delimited(path, options, keep_text=keep_text)
    else:
        yield _WHOLE_FILE_READERS[kind](path, options)


def file_kind(path: Path) -> str:
    """Content counts before the extension, since many an exported .xls is really text."""
    if path.is_dir():
        return "parquet"
    if not path.is_file():
        raise LendwoodError("tables.not_ordinary" if path.exists() else "tables.absent", path=path)
    try:
        with path.open("rb") as file:
            start = file.read(5)
    except OSError as error:
        raise LendwoodError("tables.cannot_read", path=path, cause=error.strerror) from None
    if not start:
        raise LendwoodError("tables.empty", name=path)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "excel"
    if path.suffix.lower() in STAT_FORMATS:
        return "stat"
    extension = path.name.lower().removesuffix(".gz").rpartition(".")[2]
    if start == b"PAR1\x15" or extension in ("parquet", "pq"):
        return "parquet"
    if extension in ("jsonl", "ndjson", "json"):
        return "json lines"
    return "arff" if extension == "arff" else "delimited"
