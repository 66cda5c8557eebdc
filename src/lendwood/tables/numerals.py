"""Numbers as people write them: 1,234.50, 1.234,50, (300), 12.5%, ¥1,200, 3.5万."""

import re
import unicodedata
from collections.abc import Iterable

import polars as pl

# Written in place of a value, in a column of any kind. Compared in lower case.
MISSING_MARKS = frozenset(
    {"", "?", "-", "--", "---", "–", "—", "——", "na", "n/a", "n.a.", "nan", "null", "\\n", "<na>"}
    | {"nat", "(null)", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
    | {"#spill!", "#calc!"}
)
# Among numbers these mean the same, though among words they could be a category.
NO_NUMBER_MARKS = MISSING_MARKS | {
    *("none", "nil", "missing", "unknown", "n.a", "n.m.", "nm", "n/m", ".", "..", "...", "/", "−"),
    *("无", "空", "缺失", "不适用", "暂无", "未知"),
}

# What tells an id from an amount. No amount is written 002415, or with 18 digits.
CODE = r"^\s*(0[0-9]+|[0-9]{16,})\s*$"
WHOLE = "(0|-?[1-9][0-9]{0,14})"  # so, a whole number that is no code
SMALL_FRACTION = r"^-?[0-9]{1,4}[.,][0-9]*[1-9]$"  # and a ratio or an index, which no id is

_CURRENCY = r"(?:US\$|HK\$|[¥$€£]|RMB|CNY|USD|EUR|GBP|HKD|元)"
_EXPONENTS = {"%": -2, "‰": -3, "千": 3, "万": 4, "百万": 6, "千万": 7, "亿": 8, "万亿": 12}
# These patterns are given both to `re` and to polars, so they keep to what the two share.
_NUMERAL = (
    rf"^(?P<before>[-+(]?) ?{_CURRENCY}? ?(?P<sign>[-+(]?) ?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?:[eE](?P<exponent>[-+]?[0-9]{1,3}))?"
    rf" ?(?P<inside>\)?) ?(?P<scale>{'|'.join(_EXPONENTS)})? ?{_CURRENCY}?(?P<after>[-)]?)$"
)
_SIGNS = {"": "", "+": "", "-": "-", "()": "-"}
_LOOKALIKES = {"−": "-", "–": "-", "‐": "-", "’": "'", "。": ".", "∞": "inf", "\u200b": ""}
_EITHER_WAY = r"^[1-9][0-9]{0,2}[.,][0-9]{3}$"
_PERHAPS_EITHER_WAY = r"[\d--0]\d{0,2}[.,．，。]\d{3}(\D|$)"


def _digits_pattern(decimal: str) -> str:
    """Digits that are well formed under this decimal mark, with thousands in proper groups."""
    mark, group = (r"\.", ",") if decimal == "." else (",", r"\.")
    grouped = (
        rf"[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[1-9][0-9]{{0,2}}(?:[ '][0-9]{{3}})+"
        r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"  # lakhs and crores
    )
    return rf"^(?:[0-9]*|{grouped})(?:{mark}[0-9]*)?$"


def is_numeral(cell: str) -> bool:
    """Whether one cell looks like a number under either decimal mark."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").strip()
    return len(text) < 100 and re.match(_NUMERAL, text) is not None


def tidy(texts: pl.Series) -> pl.Series:
    """Cells without full-width forms, look-alike signs and surrounding space."""
    return texts.str.normalize("NFKC").str.replace_many(_LOOKALIKES).str.strip_chars()


def _parts(texts: pl.Series) -> pl.DataFrame:
    return tidy(texts).str.extract_groups(_NUMERAL).struct.unnest()


def are_numerals(texts: pl.Series) -> pl.Series:
    """Which cells are numbers under one decimal mark or the other."""
    pattern = f"{_digits_pattern('.')}|{_digits_pattern(',')}"
    return _parts(texts)["digits"].str.contains(pattern).fill_null(False)


def read_two_ways(texts: pl.Series) -> pl.Series:
    """Which cells, like 1,234, are a different number under each decimal mark."""
    found = texts.str.contains(_PERHAPS_EITHER_WAY).fill_null(False)
    at = found.arg_true()
    if at.is_empty():
        return found
    return found.scatter(
        at, _parts(texts.gather(at))["digits"].str.contains(_EITHER_WAY).fill_null(False)
    )


def show_mark(texts: pl.Series, decimal: str) -> pl.Series:
    """Which cells are numbers under this decimal mark alone."""
    digits, other = _parts(texts)["digits"], "," if decimal == "." else "."
    fit, fit_other = (digits.str.contains(_digits_pattern(mark)) for mark in (decimal, other))
    return (fit & ~fit_other).fill_null(False)


def find_decimal(frames: Iterable[pl.DataFrame], *, trust_points: bool) -> str | None:
    """The decimal mark that most cells show, in the first rows where any cell shows one.

    With `trust_points`, 1.234 shows a decimal point. That holds where programs wrote the text,
    and in comma-separated files, which the lands of the decimal comma do not use.
    """
    for frame in frames:
        texts = frame.select(pl.col(pl.String))
        if texts.width == 0:
            continue
        for rows in (texts.head(200), texts.slice(200)):
            marked = pl.concat([cells.filter(cells.str.contains("[.,．，]")) for cells in rows])
            if marked.is_empty():
                continue
            digits = _parts(marked.head(50_000))["digits"].drop_nulls()
            point = digits.str.contains(_digits_pattern("."))
            comma = digits.str.contains(_digits_pattern(","))
            lead = int(point.sum()) - int(comma.sum())
            if lead or (point ^ comma).any():
                return "." if lead >= 0 else ","
            if trust_points and (point & digits.str.contains(".", literal=True)).any():
                return "."
    return None


def parse_plain(texts: pl.Series, decimal: str) -> pl.Series:
    """The quick way, for cells such as -1234.5 and 1e-3. Any other cell gives null."""
    if decimal == ",":
        texts = texts.str.replace_many({".": "?", ",": "."})
    return texts.cast(pl.Float64, strict=False)


def parse_written(texts: pl.Series, decimal: str) -> pl.Series:
    """The thorough way. A cell that is no number under this decimal mark gives null."""
    digits = pl.col("digits")
    bare = digits.str.replace_all(rf"[^0-9{decimal}]", "").str.replace(",", ".", literal=True)
    sign = pl.concat_str("before", "sign", "inside", "after").replace_strict(_SIGNS, default=None)
    # Scaling through the exponent keeps 12.3% equal to 0.123 to the last bit.
    exponent = pl.col("exponent").cast(pl.Int32).fill_null(0) + pl.col("scale").replace_strict(
        _EXPONENTS, default=0, return_dtype=pl.Int32
    )
    number = pl.concat_str(sign, bare, pl.lit("e"), exponent).cast(pl.Float64, strict=False)
    well_formed = pl.when(digits.str.contains(_digits_pattern(decimal))).then(number)
    return (
        _parts(texts).select(well_formed).to_series().fill_null(parse_plain(tidy(texts), decimal))
    )
