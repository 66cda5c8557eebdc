"""The PD of each loan's core enterprise, as stated or from its rating."""

import polars as pl

from lendwood.book.ratings import RATING_PDS, SCALES, own_pds, rating_name
from lendwood.requests.lending import RATING_SCALES, LoanTerms
from lendwood.schema.fields import FieldTable
from lendwood.schema.firms import as_spelled_in
from lendwood.schema.ratings import UNRATED
from lendwood.wording.messages import Message, Notice

_SCALE_NAMES = {"国际": "international", "国内": "china", "中国": "china", "domestic": "china"}


def core_pds(
    columns: FieldTable, cores: pl.Series, stated: pl.Series, terms: LoanTerms, notes: list[Message]
) -> tuple[pl.Series, dict[str, float]]:
    """And the ratings that were used. A stated PD comes before a rating."""
    stated = one_for_each_core(columns, "core_pd", stated, cores)
    texts = columns.texts("core_rating")
    needed = stated.is_null() & cores.is_not_null() & ~texts.str.to_lowercase().is_in(UNRATED)
    texts = pl.select(pl.when(needed).then(texts)).to_series()
    ratings = texts.replace({text: rating_name(text) for text in texts.drop_nulls().unique()})
    own = own_pds(terms.rating_pds)
    columns.refuse("core_rating", ~ratings.is_in([*RATING_PDS, *own]), Message("book.not_a_rating"))
    scales = columns.texts("rating_scale").str.to_lowercase().replace(_SCALE_NAMES)
    columns.refuse(
        "rating_scale",
        ~scales.is_in(RATING_SCALES),
        Message("book.not_a_scale", scales=RATING_SCALES),
    )
    rated = pl.DataFrame({"core": cores, "rating": ratings, "scale": scales})
    scale = pl.col("scale").fill_null(pl.col("scale").first(ignore_nulls=True).over("core"))
    rated = rated.select("rating", scale.fill_null(terms.rating_scale or ""))
    columns.refuse(
        "core_rating",
        ~ratings.is_in(list(own)) & (rated["scale"] == ""),
        Message("book.needs_scale"),
    )
    used = rated.drop_nulls().unique().sort("scale", "rating")
    used = used.with_columns(
        pl.Series("pd", [(SCALES.get(s, {}) | own)[r] for r, s in used.rows()], pl.Float64)
    )
    if unused := sorted(own.keys() - {*RATING_PDS, *used["rating"]}):
        notes.append(Notice("book.unused_ratings", ratings=unused))
    pds = rated.join(used, ["rating", "scale"], "left", maintain_order="left")["pd"]
    has_both = used["scale"].n_unique() > 1
    named = {f"{r} ({s})" if has_both else r: pd for r, s, pd in used.sort("pd", "rating").rows()}
    pds = one_for_each_core(columns, "core_rating", pds, cores)
    return stated.fill_null(pds).alias("core_pd"), named


def have_failed(cores: pl.Series, failed: pl.Series, notes: list[Message]) -> pl.Series:
    """Whether each core enterprise is among the borrowers in default.

    Firms and cores are often each numbered from 1, so a short number shows nothing.
    """
    found = cores.is_in(as_spelled_in(failed, cores).implode()).fill_null(False)
    if not found.any():
        return found
    is_short = cores.str.contains("^[0-9]{1,5}$").fill_null(False)
    for id, rows in (
        ("book.failed_cores", found & ~is_short),
        ("book.perhaps_failed", found & is_short),
    ):
        if rows.any():
            notes.append(Notice(id, cores=cores.filter(rows).unique().sort().to_list()))
    return found & ~is_short


def one_for_each_core(
    columns: FieldTable, field: str, values: pl.Series, cores: pl.Series
) -> pl.Series:
    first = pl.col("value").first(ignore_nulls=True).over("core")
    loans = pl.DataFrame({"core": cores, "value": values})
    shared = loans.select(pl.when(pl.col("core").is_not_null()).then(first)).to_series()
    columns.refuse(
        field, values != shared, Message("book.two_caps" if field == "core_cap" else "book.two_pds")
    )
    return shared
