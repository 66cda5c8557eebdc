"""The one firm key: 000035 and 000035.SZ are one firm, as are Acme and ACME, 天源 and *ST天源."""

import numpy as np
import polars as pl

from lendwood.runtime.arrays import Ints
from lendwood.schema.texts import merged, read_distinct
from lendwood.tables.numerals import MISSING_MARKS
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError, Text

# PT marked firms suspended after three years of losses, the step beyond *ST, and 退 marks
# those being delisted. The letters must stand apart from the name, or "STEEL Ltd" and
# Indonesia's "PT Astra" would count.
STAR_ST = r"^(?:[SG]? ?\* ?ST|PT ?\p{Han}|退市\p{Han})|\p{Han}退$"
PLAIN_ST = r"^[SG]?ST(?:$|[\s\p{Han}])"
# An exchange is dropped only from a code of its own range, since SZ and SH may also be branches.
_EXCHANGES = {"sz": "[023][0-9]", "s[hs]": "(?:6[0-9]|90)", "bj": "(?:[48][0-9]|92)"}
_LISTED = "|".join(
    rf"^(?:{mark}\.?{start}[0-9]{{4}}|{start}[0-9]{{4}}\.{mark})$"
    for mark, start in _EXCHANGES.items()
)
_STATUS = r"^(?:[SGＳＧ]? ?[*＊]? ?[SＳ][TＴ]|[PＰ][TＴ]|退市)\s*|退$"


def firm_keys(ids: pl.Series) -> pl.Series:
    """What all spellings of an id share, and null for a mark such as N/A. Leading zeros count."""
    keys = ids.str.to_lowercase()
    # Most ids are plain, and the rules for the others are slow.
    odd = keys.str.contains(r"[^a-z0-9_-]|^(s[zh]|bj|[sg]?st)").arg_true()
    if len(odd):
        plain = without_status(ids.gather(odd)).str.normalize("NFKC").str.to_lowercase()
        plain = plain.str.replace_all(r"[\x00\u200b\ufeff\s]", "")
        digits = plain.str.replace_all("[^0-9]", "")
        plain = digits.zip_with(plain.str.contains(_LISTED), plain)
        # Vendors write Hong Kong's five digits as four, and pandas an id among blanks as 35.0.
        plain = plain.str.replace(r"^0?([0-9]{4})\.hk$", "0$1")
        keys = keys.scatter(odd, plain.str.replace(r"^([0-9]+)\.0$", "$1"))
    return keys.set(keys.is_in(MISSING_MARKS), None)


def firm_codes(table: Table, column: str) -> Ints:
    """Number the firms from 0 as they first appear. A row with no id is a firm of its own."""
    ids, positions = read_distinct(table, column)
    keys = firm_keys(ids)
    if keys.has_nulls() or not (keys.equals(ids) or keys.n_unique() == len(ids)):
        ids, positions = merged(keys, positions)
    codes = positions.astype(np.int64)
    codes[positions < 0] = len(ids) + np.arange(np.count_nonzero(positions < 0))
    return codes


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
    spellings = pl.concat([known, ids]).drop_nulls().unique(maintain_order=True)
    if (keys := firm_keys(spellings)).n_unique() == len(keys):
        return ids
    changes = (
        pl.DataFrame({"id": spellings, "key": keys})
        .with_columns(first=pl.col("id").first().over("key"))
        .filter(
            pl.col("key").is_not_null(),
            pl.col("id") != pl.col("first"),
            pl.col("first").is_in(known.implode()),
        )
    )
    return ids.replace(changes["id"], changes["first"])


def check_leading_zeros(ids: pl.Series, known: pl.Series, source: Text) -> None:
    """A spreadsheet turns 000035 into 35, which would match no firm and pass unseen."""
    known, spellings = known.unique().sort(), ids.drop_nulls().unique().sort()
    codes = set(firm_keys(known).drop_nulls())
    # Where a file has both 002415 and 2415, it has kept its zeros and they are two firms.
    unmatched = codes - set(firm_keys(spellings))
    by_digits = {code.lstrip("0"): code for code in sorted(unmatched) if code.isdigit()}
    for code in firm_keys(spellings).drop_nulls():
        if code not in codes and code.lstrip("0") in by_digits:
            raise LendwoodError(
                "schema.lost_zeros", source=source, code=code, padded=by_digits[code.lstrip("0")]
            )
