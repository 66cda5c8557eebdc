"""The invoices of one table, checked."""

from dataclasses import dataclass
from datetime import date
from functools import cache

import numpy as np
import polars as pl

from lendwood.runtime.arrays import Bools, Ints
from lendwood.runtime.parallel import run
from lendwood.schema.answers import yes_or_no
from lendwood.schema.fields import FieldTable
from lendwood.schema.firms import firm_keys
from lendwood.schema.headers import PURCHASES, SALES
from lendwood.schema.names import find_column
from lendwood.schema.texts import read_distinct
from lendwood.wording.messages import LendwoodError, Message, Notice, Option

NEVER, UNKNOWN = 1 << 22, -(1 << 22)  # as days: not yet, and not in the ledger at all
_VOID = r"(?i)作废|无效|失败|草稿|\bvoid|cancel|invalid|draft|reject"
_NOT_VOID, _CREDIT = r"(?i)[未非]作废|\bno[nt]\W?(void|cancel)", r"(?i)红字|credit|贷项"
_PARTNERS = {"sales": "buyer", "purchases": "seller"}
_PAID_IN_FULL = 0.98  # allows for bank charges and rounding

Ids = tuple[pl.Series, Ints]  # as `read_distinct` gives them


@dataclass(frozen=True, eq=False)
class Invoices:
    firms: Ids
    partners: Ids
    partner_ids: dict[str, str]  # by name, where the table gives both
    has_lines: bool  # a row for each line of an invoice
    columns: dict[str, np.ndarray]


def read_invoices(kind: str, columns: FieldTable, own_firm: str, notes: list[Message]) -> Invoices:
    table, partner = columns.table, _PARTNERS[kind]
    _check_side(kind, columns)
    columns.require("date", "total" if "total" in columns else "amount")
    nobody = np.zeros(len(table), np.int64)

    @cache  # the status is asked several questions
    def ids(field: str) -> Ids:
        if field in columns:
            return read_distinct(table, columns.headers[field])
        return pl.Series([own_firm]), nobody - (field != "firm")

    def matches(field: str, pattern: str) -> Bools:
        texts, positions = ids(field)
        return np.append(texts.str.contains(pattern).to_numpy(), False)[positions]

    firms, partners = run(ids, ["firm", partner])
    day = columns.dates("date")
    amount = _net_amounts(columns, notes)
    is_void = matches("status", _VOID) & ~matches("status", _NOT_VOID)
    no_firm = np.append(firm_keys(firms[0]).is_null().to_numpy(), True)[firms[1]]
    columns.refuse("firm", pl.Series(no_firm), Message("accounts.no_firm"))
    columns.refuse("date", day.is_null(), Message("accounts.no_invoice_date"))
    columns.refuse("date", day > date.today(), Message("accounts.future"))
    if "void" in columns:
        is_void |= yes_or_no(columns, "void").fill_null(False).to_numpy()
    columns.refuse(
        "total" if "amount" not in columns else "amount",
        amount.is_null() & pl.Series(~is_void),
        Message("accounts.no_amount"),
    )
    values = amount.fill_null(0).to_numpy()
    for field in {"kind", "status"} & columns.headers.keys():
        if (is_credit := matches(field, _CREDIT)).any():
            values = np.where(is_credit, -np.abs(values), values)
    days = {"day": day.to_physical().to_numpy()}
    for field, blank in (("due", UNKNOWN), ("settled", NEVER)):
        days[field] = np.full(len(table), UNKNOWN, np.int32)
        if field in columns:
            days[field] = columns.ends(field).to_physical().fill_null(blank).to_numpy(writable=True)
    if "paid" in columns and "settled" in columns:
        days["settled"][
            (columns.amounts("paid") < _PAID_IN_FULL * amount).fill_null(False).to_numpy()
        ] = NEVER
    if "due" in columns and "settled" not in columns:
        notes.append(
            Notice(
                "accounts.no_settlements",
                name=table.name,
                option=Option("mapping", "settled=HEADER"),
            )
        )
    disputed = np.full(len(table), -1, np.int8)
    if "disputed" in columns:
        disputed = yes_or_no(columns, "disputed").fill_null(False).to_numpy().astype(np.int8)
    figures = {**days, "amount": values, "void": is_void, "disputed": disputed, **_marks(columns)}
    return Invoices(firms, *_with_names(columns, partner, partners), "line" in columns, figures)


def _check_side(kind: str, columns: FieldTable) -> None:
    """A file that names the firm and only the other kind of partner is of the other side."""
    names = PURCHASES["seller"] if kind == "sales" else SALES["buyer"]
    other = find_column(columns.table, names)
    if other and _PARTNERS[kind] not in columns and other != columns.headers.get("firm"):
        raise LendwoodError(f"accounts.other_side.{kind}", name=columns.table.name, column=other)


def _net_amounts(columns: FieldTable, notes: list[Message]) -> pl.Series:
    amount = columns.amounts("amount")
    if "total" not in columns or not amount.has_nulls():
        return amount
    if "tax" not in columns:
        notes.append(
            Notice("accounts.with_tax", name=columns.table.name, column=columns.headers["total"])
        )
    return amount.fill_null(columns.amounts("total") - columns.amounts("tax").fill_null(0))


def _with_names(columns: FieldTable, field: str, ids: Ids) -> tuple[Ids, dict[str, str]]:
    """A partner without an id goes by its name."""
    if len(columns.candidates.get(field, ())) < 2:
        return ids, {}
    (texts, at), (names, named) = ids, read_distinct(columns.table, columns.candidates[field][-1])
    has_id = np.append(firm_keys(texts).is_not_null().to_numpy(), False)[at]
    own = len(texts) + np.arange(len(names) + 1)
    own[named[has_id]] = at[has_id]
    own[-1], texts = -1, pl.concat([texts, names])
    keys = zip(firm_keys(names), firm_keys(texts.gather(own[:-1])), strict=True)
    return (texts, np.where(has_id, at, own[named])), {name: id for name, id in keys if name and id}


def _marks(columns: FieldTable) -> dict[str, np.ndarray]:
    """Hashes of each row's number and line. Without a number, only all its cells can tell it."""
    frame = columns.table.frame
    numbers = (
        pl.col(header).cast(pl.String).str.strip_chars_start("0 '-—/").replace("", None)
        for header in columns.candidates.get("number", ())
    )
    number = frame.with_columns(_=pl.coalesce(*numbers, pl.lit(None, pl.String)))["_"]
    marks = number.hash()
    if number.has_nulls():
        marks = marks.zip_with(number.is_not_null(), frame.cast(pl.String).hash_rows())
    lines = columns.candidates.get("line")
    line = (
        frame[lines].cast(pl.String).hash_rows()
        if lines
        else pl.zeros(len(frame), pl.UInt64, eager=True)
    )
    return {"number": marks.to_numpy(), "line": line.to_numpy()}
