"""Parquet files, and folders of them."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import polars as pl

from lendwood.requests.data import ReadOptions
from lendwood.tables import limits
from lendwood.tables.layout import column_names
from lendwood.tables.numerals import find_decimal
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError

CHUNK_CELLS = 2_000_000


def read_parquet(path: Path, options: ReadOptions, *, whole: bool) -> Iterator[Table]:
    try:
        parts = _scan_parts(path)
        names = parts[0].collect_schema().names()
        limits.check(path, len(names), limits.COLUMNS, "columns")
        if whole:
            limits.check(path, sum(map(_row_count, parts)) * len(names), limits.CELLS, "cells")
        texts = (chunk for part in parts for chunk in _chunks(part.select(pl.col(pl.String))))
        decimal = options.decimal or find_decimal(texts, trust_points=True)
        done = 0
        for frame in (chunk for part in parts for chunk in _chunks(part)):
            numbers = np.arange(done + 1, done + 1 + frame.height)
            yield Table(frame, str(path), "Parquet", numbers, decimal)
            done += frame.height
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise LendwoodError("tables.bad_parquet", path=path, cause=cause) from None


def _chunks(scan: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    """Slices, since `collect_batches` reads ahead by a gigabyte where row groups are large."""
    if width := len(scan.collect_schema()):
        step = max(1, CHUNK_CELLS // width)
        for start in range(0, _row_count(scan), step):
            yield scan.slice(start, step).collect()


def _row_count(scan: pl.LazyFrame) -> int:
    return int(scan.select(pl.len()).collect().item())


def _scan_parts(path: Path) -> list[pl.LazyFrame]:
    """One scan for each file, with the same columns in the same order."""
    if not path.is_dir():
        return [_scan(path, ())]
    files = [
        file
        for file in sorted(path.rglob("*"), key=_natural_order)
        if file.suffix.lower() in (".parquet", ".pq") and file.is_file()
        if not any(part.startswith((".", "_")) for part in file.relative_to(path).parts)
    ]
    if not files:
        raise LendwoodError("tables.no_parquet", path=path)
    scans = [_scan(file, file.relative_to(path).parent.parts) for file in files]
    names = scans[0].collect_schema().names()
    for file, scan in zip(files, scans, strict=True):
        if odd := set(names) ^ set(scan.collect_schema().names()):
            raise LendwoodError("tables.parts_differ", first=files[0], file=file, column=min(odd))
    return [scan.select(pl.selectors.by_name(names)) for scan in scans]


def _scan(file: Path, folders: tuple[str, ...]) -> pl.LazyFrame:
    """A folder named like firm=002415 adds a column. It stays text, so ids keep their zeros."""
    scan = pl.scan_parquet(file.resolve(), glob=False, hive_partitioning=False)
    for key, _, value in (folder.partition("=") for folder in folders if "=" in folder):
        if key not in scan.collect_schema():
            cell = None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            scan = scan.with_columns(pl.lit(cell, pl.String).alias(key))
    names = scan.collect_schema().names()
    return scan.rename(dict(zip(names, column_names(names), strict=True)))


def _natural_order(file: Path) -> str:
    """part-2 before part-10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(file))
