"""Writing CSV and TSV, so that a spreadsheet reads its characters right and runs none of it."""

import codecs
import io
import shutil
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from lendwood.runtime.outputs import atomic_path
from lendwood.tables.numerals import are_numerals

_NEEDS_CARE = r"^(\s*[=+@＝＋－＠]|\s+-|-[0-9.]*[^0-9.]|$)"


def write_delimited(
    frames: Iterable[pl.DataFrame], draft: Path, separator: str, decimal: str | None
) -> None:
    is_ascii, has_mark = True, False
    with draft.open("wb") as file:
        for index, frame in enumerate(frames):
            parts = [_all_defused(frame)]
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


def _all_defused(frame: pl.DataFrame) -> pl.DataFrame:
    """Most columns hold nothing worse than a negative number, which one quick search shows."""
    frame = pl.DataFrame([column.alias(str(i)) for i, column in enumerate(frame)])
    found = frame.select(pl.col(pl.String).str.contains(_NEEDS_CARE).any())
    return frame.with_columns(_defused(frame[flag.name]) for flag in found if flag.item())


def _defused(column: pl.Series) -> pl.Series:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if column.dtype != pl.String:
        return column
    if (column == "").any():
        column = column.replace("", None)  # or polars would write a pair of quotes
    at = column.str.contains(r"^\s*[-=+@＝＋－＠]").arg_true()
    at = at.filter(column.gather(at).cast(pl.Float64, strict=False).is_null())
    if at.is_empty():
        return column
    texts = column.gather(at)
    harmless = are_numerals(texts) | texts.str.contains(r"^\s*-+\s*$")
    return column.clone().scatter(at, texts.zip_with(harmless, "'" + texts))
