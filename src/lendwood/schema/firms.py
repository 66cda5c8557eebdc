"""Matching firms across files, which spell a listed firm 000035, 000035.SZ or *ST and its name."""

import re
from pathlib import Path

import polars as pl

from lendwood.wording.errors import LendwoodError

# PT marked firms suspended after three years of losses, the step beyond *ST. The letters must
# stand apart from the name, or "STEEL Ltd" and Indonesia's "PT Astra" would count.
STAR_ST = r"^(?:[SG]? ?\* ?ST|PT ?\p{Han})"
PLAIN_ST = r"^[SG]?ST(?:$|[\s\p{Han}])"
_EXCHANGE = r"(?i)^(?:(\d{6})\.(?:SZ|SH|SS|BJ)|(?:SZ|SH|BJ)\.?(\d{6}))$"
_STATUS = r"^(?:[SGＳＧ]? ?[*＊]? ?[SＳ][TＴ]|[PＰ][TＴ])\s*"
_KIND_OF_STATEMENT = re.compile(
    r"(?<![a-z])(balances?( ?sheets?)?|sheets?\d*|income|statements?|financials|bs|is|pl|pnl)"
    r"(?![a-z])|(合并)?(资产负债表|利润表|损益表|财务报表)",
    re.I,
)


def marked(name: pl.Expr, pattern: str) -> pl.Expr:
    return name.str.normalize("NFKC").str.strip_chars().str.contains(pattern)


def without_status(ids: pl.Series) -> pl.Series:
    """A name that serves as an id must not change when the firm is marked *ST."""
    spellings = ids.unique()
    name = pl.lit(spellings)
    plain = pl.when(marked(name, f"{STAR_ST}|{PLAIN_ST}")).then(name.str.replace(_STATUS, ""))
    return ids.replace(spellings, pl.select(plain.otherwise(name)).to_series())


def as_spelled_in(ids: pl.Series, known: pl.Series) -> pl.Series:
    """Respell each id as the first of `known` that differs only in typing, exchange or status."""
    known = known.drop_nulls().unique(maintain_order=True)
    first = dict(zip(_code(without_status(known)).reverse(), known.reverse(), strict=True))
    spellings = ids.drop_nulls().unique()
    changes = {
        spelling: first[code]
        for spelling, code in zip(spellings, _code(without_status(spellings)), strict=True)
        if first.get(code, spelling) != spelling
    }
    return ids.replace(changes) if changes else ids


def check_leading_zeros(ids: pl.Series, known: pl.Series, source: str) -> None:
    """A spreadsheet turns 000035 into 35, which would match no firm and pass unseen."""
    known, spellings = known.unique().sort(), ids.drop_nulls().unique().sort()
    codes = set(_code(known))
    # Where a file has both 002415 and 2415, it has kept its zeros and they are two firms.
    unmatched = codes - set(_code(spellings))
    by_digits = {code.lstrip("0"): code for code in sorted(unmatched) if code.isdigit()}
    for code in _code(spellings):
        if code not in codes and code.lstrip("0") in by_digits:
            raise LendwoodError(
                f"{source} has the firm {code!r}, where the statements have "
                f"{by_digits[code.lstrip('0')]!r}. Store ids as text, to keep their leading zeros."
            )


def firm_of_file(path: Path, sheet: str | None) -> str:
    """For a file without a firm column: `acme_income.csv` and `acme/income.csv` are acme's."""
    for name in (sheet or "", path.name.removesuffix(".gz").rpartition(".")[0], path.parent.name):
        if firm := _KIND_OF_STATEMENT.sub("", name).strip(" _-."):
            return firm
    return "firm"


def _code(ids: pl.Series) -> pl.Series:
    """What all spellings of an id share. Leading zeros count."""
    plain = ids.str.normalize("NFKC").str.replace_all(r"[\x00\u200b\ufeff]", "")
    plain = plain.str.replace_all(r"\s+", " ").str.strip_chars().str.to_lowercase()
    return plain.str.replace(_EXCHANGE, "${1}${2}")
