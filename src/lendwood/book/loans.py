"""A table of scored loans or applications, checked and completed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from lendwood.book.amounts import amounts, unit_of_amounts
from lendwood.book.capital import size_relief
from lendwood.book.cells import (
    check_cells,
    class_stages,
    days_of,
    days_overdue,
    decisions_of,
    doubtful_defaults,
    ids_of,
    said_decisions,
    shares,
)
from lendwood.book.cores import core_pds, have_failed
from lendwood.book.factors import over_years
from lendwood.requests.lending import LoanTerms
from lendwood.schema.answers import asks, says_default
from lendwood.schema.fields import FieldTable
from lendwood.schema.firms import as_spelled_in
from lendwood.schema.results import APPROVE, REFER, REFUSE, UNIT
from lendwood.wording.messages import LendwoodError, Message, Notice, Text
from lendwood.wording.plain import plain


@dataclass(frozen=True, eq=False)
class Loans:
    """A checked book. Its `frame` is in an order that the loans fix, whatever the file's."""

    name: Text
    amount_column: str  # whose unit all amounts are in
    frame: pl.DataFrame
    assumed: dict[str, int]  # for `lgd` and `guarantee`, how many loans took the assumed value
    rating_pds: dict[str, float]  # the ratings that stood in for a PD
    refused: int  # loans that the model would refuse
    repeated_firms: int  # firms with rows of several periods
    notes: list[Message]  # how the file was read
    left_out: int = 0  # for not being approved

    def assumptions(self, terms: LoanTerms) -> dict[str, Any]:
        """As JSON, with what was taken for this book."""
        used = {"rating_pds": self.rating_pds, "loans_assumed": self.assumed}
        return dict(plain(terms)) | {"as_of": terms.as_of and str(terms.as_of)} | used


def read_loans(columns: FieldTable, terms: LoanTerms, approved_only: bool) -> Loans:
    notes, rows = columns.table.account(), len(columns.table)
    require_scored(columns)
    failed: list[str] = []
    if approved_only:  # a borrower in default is seldom approved
        if not _repeated_firms(columns):
            failed = every_name(columns, rows_in_default(columns, terms)).to_list()
        columns = _approved(columns, notes)
    left_out, columns = rows - len(columns.table), _with_pds(columns, notes)
    columns.refuse("pd", shares(columns, "pd").is_null(), Message("book.not_a_pd"))
    columns.refuse(
        "exposure", amounts(columns, "exposure").is_null(), Message("book.not_an_exposure")
    )
    return checked(columns, terms, notes, left_out, failed)


def require_scored(columns: FieldTable) -> None:
    if "pd" not in columns:
        raise LendwoodError("book.no_pd", name=columns.table.name)
    columns.require("exposure")


def checked(
    columns: FieldTable,
    terms: LoanTerms,
    notes: list[Message],
    left_out: int = 0,
    failed_elsewhere: Sequence[str] = (),
    **more: pl.Series,
) -> Loans:
    """Rows may still lack a PD or an exposure."""
    check_cells(columns)
    notes += doubtful_defaults(columns)
    exposure = amounts(columns, "exposure")
    if not exposure.sum():
        raise LendwoodError("book.no_exposure", name=columns.table.name)
    firms, cores = ids_of(columns, "firm"), ids_of(columns, "core")
    lgd, guarantee = shares(columns, "lgd"), shares(columns, "guarantee")
    columns.refuse("guarantee", (guarantee > 0) & cores.is_null(), Message("book.no_core"))
    assumed = {
        "lgd": lgd.null_count(),
        "guarantee": guarantee.filter(cores.is_not_null()).null_count(),
    }
    guarantee = guarantee.fill_null(cores.is_not_null() * terms.guarantee)
    core_pd, rating_pds = core_pds(columns, cores, shares(columns, "core_pd"), terms, notes)
    columns.refuse("core", (guarantee > 0) & core_pd.is_null(), Message("book.core_unrated"))
    pd, horizon = shares(columns, "pd"), columns.numbers("horizon_months").fill_null(terms.horizon)
    if "horizon_months" in columns:
        columns.refuse("horizon_months", ~horizon.is_between(1, 600), Message("book.not_a_horizon"))
    term, overdue = days_of(columns, terms)
    elsewhere = pl.Series(failed_elsewhere, dtype=pl.String)
    in_default = _defaulted(columns, firms, overdue, terms)
    for table in columns.each_header("firm") if failed_elsewhere else ():
        ids = ids_of(table, "firm")
        in_default |= ids.is_in(as_spelled_in(elsewhere, ids).implode()).fill_null(False)
    failed = pl.concat([every_name(columns, in_default), elsewhere])
    core_pd = core_pd.set(have_failed(cores, failed, notes), 1.0)
    yearly = pl.Series(
        "pd_12m", over_years(pd.to_numpy(), 12 / horizon.to_numpy()), nan_to_null=True
    )
    sales = amounts(columns, "sales")
    frame = pl.DataFrame(
        [
            pl.Series("row", columns.table.row_numbers, pl.Int64),
            *([columns.texts("loan")] if "loan" in columns else []),
            *(firms, cores, exposure, pd, core_pd, guarantee, lgd.fill_null(terms.lgd)),
            *(columns.texts("grade"), columns.texts("sector"), horizon, term, overdue),
            *(shares(columns, "pd_at_origination"), shares(columns, "rate"), sales),
            amounts(columns, "receivables"),
            yearly.set(in_default, 1.0),
            class_stages(columns),
            size_relief(sales, terms.sme_sales).alias("size_relief"),
        ]
    ).with_columns(**more)
    if unit := unit_of_amounts(columns):  # so that the output can be read as a book
        frame = frame.with_columns(pl.lit(unit).alias(UNIT))
    refused = int(said_decisions(columns).is_in([REFUSE, REFER]).sum())
    frame = frame.with_row_index("position").sort(
        "exposure", "pd", pl.exclude("position", "row", "exposure", "pd"), "position"
    )
    return Loans(
        columns.table.name,
        columns.headers["exposure"],
        frame,
        assumed,
        rating_pds,
        refused,
        _repeated_firms(columns),
        notes,
        left_out,
    )


def rows_in_default(columns: FieldTable, terms: LoanTerms) -> pl.Series:
    """Only with a date to go by is a loan past its maturity."""
    overdue = days_of(columns, terms)[1] if terms.as_of else days_overdue(columns)
    return _defaulted(columns, ids_of(columns, "firm"), overdue, terms)


def every_name(columns: FieldTable, rows: pl.Series) -> pl.Series:
    """Another table, or the column of cores, may know a firm by its code or by its name."""
    tables = columns.each_header("firm") if rows.any() else []
    names = (ids_of(table, "firm").filter(rows).drop_nulls() for table in tables)
    return pl.concat([pl.Series(dtype=pl.String), *names])


def _defaulted(
    columns: FieldTable, firms: pl.Series, overdue: pl.Series, terms: LoanTerms
) -> pl.Series:
    """A borrower that has defaulted on one loan has defaulted on all (Basel, CRE36.68)."""
    own = (overdue >= terms.default_days).fill_null(False) | (class_stages(columns) == 3)
    own |= shares(columns, "pd").eq_missing(1)
    own |= says_default(columns.texts("in_default"), asks(columns.headers.get("in_default", "")))
    if not own.any():
        return own
    rows = pl.DataFrame([own.alias("own"), firms, columns.texts("period")])
    shared = pl.col("own").any().over("firm", "period") & pl.col("firm").is_not_null()
    return rows.select(shared | pl.col("own")).to_series()


def total(values: pl.Expr) -> pl.Expr:
    return values.cum_sum().last()  # in row order, so that threads change no digit


def in_file_order(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.sort("position").drop("position")


def _approved(columns: FieldTable, notes: list[Message]) -> FieldTable:
    columns.require("decision")
    approved = decisions_of(columns).eq_missing(APPROVE)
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
    if "period" not in columns:
        return 0
    rows = pl.DataFrame([columns.texts("firm"), columns.texts("period")]).drop_nulls().unique()
    return rows.filter(pl.col("firm").is_duplicated())["firm"].n_unique()
