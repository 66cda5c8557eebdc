"""Tables to CSV, xlsx, Parquet or JSON Lines, by the extension. Users' text stays text."""

import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

import polars as pl

from lendwood.runtime.outputs import Output, atomic_path
from lendwood.tables import limits
from lendwood.tables.delimited_writer import write_delimited
from lendwood.tables.excel_writer import SHEET_ROWS, write_workbook
from lendwood.tables.numerals import CODE, WHOLE, parse_plain
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError

EXTENSIONS = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".ndjson")
_HEADER_BYTES = 1 << 20
_SPELLING = ("CSV", "Excel")  # formats whose text columns may hold numbers


def table_output(path: str | Path | None, columns: Iterable[str]) -> Output:
    """A table to write. An earlier one is known by having these columns."""

    if path is not None:
        _check_extension(path)
    return Output(path, lambda found: set(columns) <= set(_first_row(found)))


def _first_row(path: Path) -> Iterable[str]:
    """As we write it. A workbook that a spreadsheet has saved since keeps its texts elsewhere."""
    try:
        if path.suffix.lower() == ".parquet":
            return pl.scan_parquet(path, glob=False).collect_schema().names()
        if path.suffix.lower() == ".xlsx":
            with ZipFile(path) as book, book.open("xl/worksheets/sheet1.xml") as sheet:
                has_one_sheet = "xl/worksheets/sheet2.xml" not in book.namelist()
                line = sheet.read(_HEADER_BYTES * has_one_sheet).partition(b"</row>")[0]
        else:
            with path.open("rb") as file:
                line = file.readline(_HEADER_BYTES)
    except pl.exceptions.PolarsError, BadZipFile, KeyError, zlib.error:
        return []
    return re.split('[,;\t"<>\r\n\ufeff]', line.decode(errors="replace"))


def check_rows(path: str | Path | None, counts: Iterable[int]) -> None:
    """Refuse more rows than the format holds. `counts` is read only if there is such a limit."""
    if path is not None and Path(path).suffix.lower() == ".xlsx":
        for rows in accumulate(counts):
            limits.check(path, rows, SHEET_ROWS, "excel_rows")


def _check_extension(path: str | Path) -> None:
    if Path(path).suffix.lower() not in EXTENSIONS:
        raise LendwoodError("tables.no_extension", path=path)


def write_table(frame: pl.DataFrame, path: str | Path, like: Table | None = None) -> None:
    write_chunks([frame], path, like)


def write_chunks(
    frames: Iterable[pl.DataFrame], path: str | Path, like: Table | None = None
) -> None:
    """Write frames with the same columns as one file, which appears whole or not at all.

    `like` is the table, or any chunk of it, whose cells the frames repeat. A CSV then keeps its
    decimal mark, and the other formats store as numbers what a CSV could only spell.
    """
    _check_extension(path)
    extension = Path(path).suffix.lower()
    decimal = like.decimal if like is not None else None
    with atomic_path(path) as draft:
        if extension in (".csv", ".tsv"):
            separator = "\t" if extension == ".tsv" else ";" if decimal == "," else ","
            write_delimited(map(_flat, frames), draft, separator, decimal)
            return
        spelled = like.frame.columns if like is not None and like.format in _SPELLING else []
        with TemporaryDirectory(dir=draft.parent, prefix=draft.stem) as folder:
            is_csv = like is not None and like.format == "CSV"
            parts, types = _spool(frames, Path(folder), spelled if is_csv else [], decimal)
            typed = (_with_types(pl.read_ipc(part.read_bytes()), types, decimal) for part in parts)
            if extension == ".xlsx":
                sizes = (pl.scan_ipc(part, glob=False).select(pl.len()) for part in parts)
                check_rows(path, (size.collect().item() for size in sizes))
                write_workbook(types.names(), _sheet_rows(typed, spelled, decimal), draft)
            elif extension == ".parquet":
                _write_parquet(typed, draft)
            else:
                _write_json_lines(typed, draft)


def _flat(frame: pl.DataFrame, keep_nested: bool = False) -> pl.DataFrame:
    """Turn into text the types that only Parquet can hold."""
    columns = []
    for column in frame:
        if isinstance(column.dtype, pl.Enum | pl.Categorical):
            column = column.cast(pl.String)
        elif column.dtype in (pl.Binary, pl.Duration) or (
            column.dtype.is_nested() and not keep_nested
        ):
            texts = [None if cell is None else str(cell) for cell in column.to_list()]
            column = pl.Series(column.name, texts, pl.String)
        columns.append(column)
    return pl.DataFrame(columns)


def _spool(
    frames: Iterable[pl.DataFrame], folder: Path, spelled: list[str], decimal: str | None
) -> tuple[list[Path], pl.Schema]:
    """Set the frames aside on disk, to learn each column's type from all of its cells."""
    parts: list[Path] = []
    empties = []
    for frame in frames:
        parts.append(folder / str(len(parts)))
        with parts[-1].open("wb") as file:
            frame.write_ipc(file, compression="lz4")
        types = {c.name: _spelled_type(c, decimal) if c.name in spelled else c.dtype for c in frame}
        empties.append(pl.DataFrame(schema=types))
    return parts, pl.concat(empties, how="vertical_relaxed").schema


def _are_plain_numbers(column: pl.Series, decimal: str | None) -> pl.Series:
    """Which cells lose nothing as numbers, as 002415 or a long id would."""
    fraction = rf"-?(0|[1-9][0-9]*)([{decimal}][0-9]+([eE][-+]?[0-9]+)?|[eE][-+][0-9]+)"
    return column.str.contains(f"^({WHOLE}|{fraction})$" if decimal else f"^{WHOLE}$")


def _spelled_type(column: pl.Series, decimal: str | None) -> pl.DataType:
    if column.dtype != pl.String:
        return column.dtype
    if _are_plain_numbers(column, None).all():
        return pl.Int64()
    return pl.Float64() if _are_plain_numbers(column, decimal).all() else pl.String()


def _sheet_rows(
    frames: Iterable[pl.DataFrame], spelled: list[str], decimal: str | None
) -> Iterator[tuple[object, ...]]:
    """A sheet can mix types in a column, so the numbers around an N/A stay numbers."""
    for frame in frames:
        columns = []
        for column in _flat(frame):
            cells = column.to_list()
            is_text = column.name in spelled and column.dtype == pl.String
            if is_text and not column.str.contains(CODE).any():
                for row in _are_plain_numbers(column, decimal).arg_true():
                    cells[row] = float(cells[row].replace(",", "."))
            columns.append(cells)
        yield from zip(*columns, strict=True)


def _with_types(frame: pl.DataFrame, types: pl.Schema, decimal: str | None) -> pl.DataFrame:
    return pl.DataFrame(
        parse_plain(column, decimal or ".")
        if column.dtype == pl.String and types[column.name] == pl.Float64
        else column.cast(types[column.name])
        for column in frame
    )


def _write_json_lines(frames: Iterable[pl.DataFrame], draft: Path) -> None:
    with draft.open("wb") as file:
        for frame in frames:
            _flat(frame, keep_nested=True).write_ndjson(file)


def _write_parquet(frames: Iterator[pl.DataFrame], draft: Path) -> None:
    from polars.io.plugins import register_io_source

    first = next(frames)
    source = register_io_source(lambda *_: chain([first], frames), schema=first.schema)
    with draft.open("wb") as file:
        source.sink_parquet(file)
