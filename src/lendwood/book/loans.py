"""A table of scored loans, checked and completed for the portfolio model."""

import polars as pl

from lendwood.book.portfolio import Loans
from lendwood.book.ratings import RATING_PDS, rating_name, rating_scale
from lendwood.requests.supply_chain import Assumptions
from lendwood.schema.fields import FieldTable
from lendwood.schema.firms import as_spelled_in
from lendwood.schema.ratings import UNRATED
from lendwood.schema.results import APPROVE, DECISIONS, REFER, REFUSE
from lendwood.wording.messages import LendwoodError, Message, Notice

_LARGEST_EXPOSURE = 1e30  # far above any book, and far below where sums would overflow


def read_loans(columns: FieldTable, assumptions: Assumptions, approved_only: bool) -> Loans:
    notes = columns.table.account()
    if "pd" not in columns:
        raise LendwoodError("book.no_pd", name=columns.table.name)
    columns.require("exposure")
    if approved_only:
        columns = _approved(columns, notes)
    columns = _with_pds(columns, notes)
    pd, exposure = _shares(columns, "pd"), columns.numbers("exposure")
    firms, cores = (as_spelled_in(ids, ids) for ids in map(columns.texts, ("firm", "core")))
    columns.refuse("pd", pd.is_null(), Message("book.not_a_pd"))
    usable = exposure.is_between(0, _LARGEST_EXPOSURE).fill_null(False)
    columns.refuse("exposure", ~usable, Message("book.not_an_exposure"))
    if not exposure.sum():
        raise LendwoodError("book.no_exposure", name=columns.table.name)
    lgd, guarantee = _shares(columns, "lgd"), _shares(columns, "guarantee")
    problem = Message("book.no_core")
    columns.refuse("guarantee", (guarantee > 0) & cores.is_null(), problem)
    assumed = {
        "lgd": lgd.null_count(),
        "guarantee": guarantee.filter(cores.is_not_null()).null_count(),
    }
    guarantee = guarantee.fill_null(cores.is_not_null() * assumptions.guarantee)
    core_pd, rating_pds = _core_pds(columns, cores, assumptions)
    if unused := sorted(rating_scale(assumptions.rating_pds).keys() - {*RATING_PDS, *rating_pds}):
        notes.append(Notice("book.unused_ratings", ratings=unused))
    problem = Message("book.core_unrated")
    columns.refuse("core", (guarantee > 0) & core_pd.is_null(), problem)
    frame = pl.DataFrame(
        [
            pl.Series("row", columns.table.row_numbers, pl.Int64),
            *([columns.texts("loan")] if "loan" in columns else []),
            *(firms, cores, exposure, pd, core_pd, guarantee),
            lgd.fill_null(assumptions.lgd),
        ]
    )
    refused = int(columns.texts("decision").is_in([REFUSE, REFER]).sum())
    repeated = _repeated_firms(columns)
    return Loans(columns.table.name, frame, assumed, rating_pds, refused, repeated, notes)


def _approved(columns: FieldTable, notes: list[Message]) -> FieldTable:
    columns.require("decision")
    decisions = columns.texts("decision").str.to_lowercase()
    columns.refuse("decision", ~decisions.is_in(DECISIONS), Message("book.not_a_decision"))
    approved = decisions.eq_missing(APPROVE)
    if not approved.any():
        raise LendwoodError("book.none_approved", name=columns.table.name, decision=APPROVE)
    notes.append(Message("book.not_approved", count=(~approved).sum()))
    return columns.only(approved)


def _with_pds(columns: FieldTable, notes: list[Message]) -> FieldTable:
    """A row that scoring left without a PD is no loan if it has no exposure either."""
    is_no_loan = columns.texts("decision").eq_missing(REFER) & columns.numbers("pd").is_null()
    is_no_loan &= columns.numbers("exposure").is_null()
    if is_no_loan.any():
        notes.append(Notice("book.no_loans", count=is_no_loan.sum()))
    return columns.only(~is_no_loan) if is_no_loan.any() else columns


def _repeated_firms(columns: FieldTable) -> int:
    """How many firms have rows of several periods, as a scored history would."""
    rows = pl.DataFrame([columns.texts("firm"), columns.texts("period")]).drop_nulls().unique()
    return rows.filter(pl.col("firm").is_duplicated())["firm"].n_unique()


def _shares(columns: FieldTable, field: str) -> pl.Series:
    shares = columns.numbers(field)
    columns.refuse(field, ~shares.is_between(0, 1), Message("book.not_a_share"))
    return shares


def _core_pds(
    columns: FieldTable, cores: pl.Series, assumptions: Assumptions
) -> tuple[pl.Series, dict[str, float]]:
    """Each loan's core PD, and the ratings used. A stated PD comes before a rating."""
    stated = _one_for_each_core(columns, "core_pd", _shares(columns, "core_pd"), cores)
    texts = columns.texts("core_rating")
    needed = stated.is_null() & cores.is_not_null() & ~texts.str.to_lowercase().is_in(UNRATED)
    texts = pl.select(pl.when(needed).then(texts)).to_series()
    ratings = texts.replace({text: rating_name(text) for text in texts.drop_nulls().unique()})
    scale = rating_scale(assumptions.rating_pds)
    problem = Message("book.not_a_rating")
    columns.refuse("core_rating", ~ratings.is_in(list(scale)), problem)
    rated = ratings.replace_strict(scale, default=None, return_dtype=pl.Float64)
    rated = _one_for_each_core(columns, "core_rating", rated, cores)
    used = set(ratings)
    core_pd = stated.fill_null(rated).alias("core_pd")
    return core_pd, {rating: pd for rating, pd in scale.items() if rating in used}


def _one_for_each_core(
    columns: FieldTable, field: str, pds: pl.Series, cores: pl.Series
) -> pl.Series:
    first = pl.col("pd").first(ignore_nulls=True).over("core")
    loans = pl.DataFrame({"core": cores, "pd": pds})
    shared = loans.select(pl.when(pl.col("core").is_not_null()).then(first)).to_series()
    problem = Message("book.two_pds")
    columns.refuse(field, pds != shared, problem)
    return shared
