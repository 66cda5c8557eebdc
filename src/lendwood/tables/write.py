"""Tables to CSV, xlsx, Parquet or JSON Lines, by the extension. Users' text stays text."""

import codecs
import io
import math
import shutil
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from decimal import Decimal
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from lendwood.errors import LendwoodError
from lendwood.runtime.outputs import atomic_path
from lendwood.tables import limits
from lendwood.tables.numerals import are_numerals, parse_plain
from lendwood.tables.table import Table

EXTENSIONS = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".ndjson")
SHEET_ROWS = 1_048_575
SHEET_CELL_CHARACTERS = 32_767


def check_extension(path: str | Path) -> None:
    """Refuse, before any work, a name that does not say which format to write."""
    if Path(path).suffix.lower() not in EXTENSIONS:
        raise LendwoodError(
            f"Cannot tell the format of {path}."
            " End its name in .csv, .tsv, .xlsx, .parquet or .jsonl."
        )


def write_table(frame: pl.DataFrame, path: str | Path, like: Table | None = None) -> None:
    write_chunks([frame], path, like)


def write_chunks(
    frames: Iterable[pl.DataFrame], path: str | Path, like: Table | None = None
) -> None:
    """Write frames with the same columns as one file, which appears whole or not at all.

    `like` is the table, or any chunk of it, whose cells the frames repeat. A CSV then keeps its
    decimal mark, and the other formats store as numbers what a CSV could only spell.
    """
    check_extension(path)
    extension = Path(path).suffix.lower()
    decimal = like.decimal if like is not None else None
    with atomic_path(path) as draft:
        if extension in (".csv", ".tsv"):
            separator = "\t" if extension == ".tsv" else ";" if decimal == "," else ","
            _write_delimited(frames, draft, separator, decimal)
            return
        spelled = like.frame.columns if like is not None and like.format == "CSV" else []
        with TemporaryDirectory(dir=draft.parent, prefix=".lendwood-") as folder:
            if extension == ".xlsx":
                frames = _within_a_sheet(frames, path)
            parts, types = _spool(frames, Path(folder), spelled, decimal)
            typed = (_with_types(pl.read_ipc(part.read_bytes()), types, decimal) for part in parts)
            if extension == ".xlsx":
                _write_workbook(typed, draft)
            elif extension == ".parquet":
                _write_parquet(typed, draft)
            else:
                with draft.open("wb") as file:
                    for frame in typed:
                        _flat(frame, keep_nested=True).write_ndjson(file)


def _write_delimited(
    frames: Iterable[pl.DataFrame], draft: Path, separator: str, decimal: str | None
) -> None:
    is_ascii, has_mark = True, False
    with draft.open("wb") as file:
        for index, frame in enumerate(frames):
            cells = [_defused(column) for column in _flat(frame)]
            parts = [pl.DataFrame(cells)]
            if index == 0:
                parts.insert(0, _defused(pl.Series(frame.columns)).to_frame().transpose())
            buffer = io.BytesIO()
            for part in parts:
                part.write_csv(
                    buffer, include_header=False, separator=separator, decimal_comma=decimal == ","
                )
            text = buffer.getvalue()
            is_ascii = is_ascii and text.isascii()
            # Excel reads UTF-8 only after this mark, which some programs trip on. ASCII needs none.
            if index == 0 and not is_ascii:
                has_mark = file.write(codecs.BOM_UTF8) > 0
            file.write(text)
    if not is_ascii and not has_mark:
        with atomic_path(draft) as marked, marked.open("wb") as file, draft.open("rb") as unmarked:
            file.write(codecs.BOM_UTF8)
            shutil.copyfileobj(unmarked, file)


def _defused(column: pl.Series) -> pl.Series:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if column.dtype != pl.String:
        return column
    at = column.str.contains(r"^\s*[-=+@＝＋－＠]").arg_true()
    at = at.filter(column.gather(at).cast(pl.Float64, strict=False).is_null())
    if at.is_empty():
        return column
    texts = column.gather(at)
    harmless = are_numerals(texts) | texts.str.contains(r"^\s*-+\s*$")
    return column.clone().scatter(at, texts.zip_with(harmless, "'" + texts))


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


def _spelled_type(column: pl.Series, decimal: str | None) -> pl.DataType:
    """A type of number that loses nothing of the text, as it would of 002415 or a long id."""
    whole = r"(0|-?[1-9][0-9]{0,14})"
    fraction = rf"-?(0|[1-9][0-9]*)([{decimal}][0-9]+([eE][-+]?[0-9]+)?|[eE][-+][0-9]+)"
    if column.dtype != pl.String:
        return column.dtype
    if column.str.contains(f"^{whole}$").all():
        return pl.Int64()
    if decimal and column.str.contains(f"^({whole}|{fraction})$").all():
        return pl.Float64()
    return pl.String()


def _with_types(frame: pl.DataFrame, types: pl.Schema, decimal: str | None) -> pl.DataFrame:
    return pl.DataFrame(
        parse_plain(column, decimal or ".")
        if column.dtype == pl.String and types[column.name] == pl.Float64
        else column.cast(types[column.name])
        for column in frame
    )


def _write_parquet(frames: Iterator[pl.DataFrame], draft: Path) -> None:
    from polars.io.plugins import register_io_source

    first = next(frames)
    source = register_io_source(lambda *_: chain([first], frames), schema=first.schema)
    with draft.open("wb") as file:
        source.sink_parquet(file)


def _within_a_sheet(frames: Iterable[pl.DataFrame], path: str | Path) -> Iterator[pl.DataFrame]:
    rows = 0
    for frame in frames:
        rows += frame.height
        limits.check(path, rows, SHEET_ROWS, "rows in an Excel sheet. Write CSV or Parquet")
        yield frame


def _write_workbook(frames: Iterable[pl.DataFrame], draft: Path) -> None:
    import xlsxwriter

    options = {"constant_memory": True, "remove_timezone": True, "use_zip64": True}
    with xlsxwriter.Workbook(draft, options) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same bytes on every run
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        bold = book.add_format({"bold": True})
        day = book.add_format({"num_format": "yyyy-mm-dd"})
        moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        row = 0
        for frame in frames:
            for index, name in enumerate(frame.columns if row == 0 else []):
                sheet.set_column(index, index, min(40, max(12, len(name) + 2)))
                sheet.write_string(0, index, name, bold)
            for cells in _flat(frame).iter_rows():
                row += 1
                for index, cell in enumerate(cells):
                    if cell is None or cell != cell:
                        continue
                    if isinstance(cell, bool):
                        sheet.write_boolean(row, index, cell)
                    elif isinstance(cell, date):
                        sheet.write_datetime(
                            row, index, cell, day if type(cell) is date else moment
                        )
                    elif _excel_holds(cell):
                        sheet.write_number(row, index, cell)
                    else:
                        text = str(cell)
                        unit = "characters in an Excel cell. Write CSV or Parquet"
                        limits.check(f"Row {row + 1}", len(text), SHEET_CELL_CHARACTERS, unit)
                        sheet.write_string(row, index, text)


def _excel_holds(cell: object) -> bool:
    """Excel has no infinity, and shows only 15 digits of a long id."""
    if isinstance(cell, int):
        return abs(cell) < 10**15
    return isinstance(cell, float | Decimal) and math.isfinite(cell)
