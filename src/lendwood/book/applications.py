"""A table of applications, beside what is already lent."""

import polars as pl

from lendwood.book.amounts import amounts
from lendwood.book.cells import check_cells, decisions_of, doubtful_defaults, ids_of
from lendwood.book.cores import one_for_each_core
from lendwood.book.loans import Loans, checked, every_name, require_scored, rows_in_default, total
from lendwood.requests.lending import Pricing
from lendwood.schema.fields import FieldTable
from lendwood.schema.firms import as_spelled_in, check_leading_zeros
from lendwood.schema.results import APPROVE
from lendwood.wording.messages import LendwoodError, Message, Notice, Option


def read_applications(columns: FieldTable, lent: FieldTable | None, pricing: Pricing) -> Loans:
    """With each one's `decision`, its core enterprise's `core_cap`, and what is `core_lent` now."""
    require_scored(columns)
    notes, decisions = columns.table.account(), decisions_of(columns)
    if "decision" in columns:
        columns.refuse("decision", decisions.is_null(), Message("book.not_a_decision"))
    decisions = decisions.fill_null(APPROVE)
    for field, problem in (("pd", "book.unscored"), ("exposure", "book.not_a_request")):
        columns.refuse(
            field, columns.numbers(field).is_null() & (decisions == APPROVE), Message(problem)
        )
    cores = ids_of(columns, "core")
    caps = one_for_each_core(columns, "core_cap", amounts(columns, "core_cap"), cores)
    caps = pl.select(
        pl.when(cores.is_not_null()).then(pl.coalesce(caps, pl.lit(pricing.core_cap, pl.Float64)))
    ).to_series()
    if pricing.core_cap is not None:
        columns.require("core")
    used, failed = pl.zeros(len(cores), pl.Float64, eager=True), []
    if lent is not None:
        notes += [*lent.table.account(), *([Notice("book.no_caps")] * caps.is_null().all())]
        check_leading_zeros(
            ids_of(lent, "firm"), ids_of(columns, "firm").drop_nulls(), lent.table.name
        )
        notes += doubtful_defaults(lent)
        used, failed = (
            _lent_by_core(lent, columns, cores),
            _failed_borrowers(lent, columns, pricing),
        )
    more = {"decision": decisions, "core_cap": caps, "core_lent": used}
    return checked(columns, pricing, notes, 0, failed, **more)


def _failed_borrowers(lent: FieldTable, applications: FieldTable, pricing: Pricing) -> list[str]:
    in_default = rows_in_default(lent, pricing)
    for columns in (lent, applications) if in_default.any() else ():
        if "firm" not in columns:
            raise LendwoodError(
                "book.no_borrowers",
                book=lent.table.name,
                name=columns.table.name,
                option=Option("mapping", "firm=HEADER"),
            )
    return every_name(lent, in_default).to_list()


def _lent_by_core(lent: FieldTable, applications: FieldTable, cores: pl.Series) -> pl.Series:
    lent.require("core", "exposure")
    check_cells(lent)
    theirs = as_spelled_in(lent.texts("core"), cores)
    exposure = amounts(lent, "exposure", applications)
    check_leading_zeros(theirs, cores.drop_nulls(), lent.table.name)
    lent.refuse("exposure", exposure.is_null(), Message("book.not_an_exposure"))
    sums = (
        pl.DataFrame([theirs, exposure])
        .sort("exposure")
        .group_by("core")
        .agg(total(pl.col("exposure")))
    )
    return (
        cores.to_frame().join(sums, "core", "left", maintain_order="left")["exposure"].fill_null(0)
    )
