"""Invoices from any number of tables, as arrays in the order of firm and date."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from lendwood.accounts.answers import yes_or_no
from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.runtime.parallel import run
from lendwood.schema.fields import FieldTable
from lendwood.schema.firms import as_spelled_in, check_leading_zeros, firm_keys
from lendwood.schema.groups import row_hashes
from lendwood.schema.headers import PURCHASES, SALES
from lendwood.schema.names import find_column
from lendwood.schema.texts import merged, read_distinct
from lendwood.wording.messages import LendwoodError, Message, Notice

NEVER, UNKNOWN = 1 << 22, -(1 << 22)  # as days: not yet, and not in the ledger at all
_VOID, _CREDIT = r"(?i)作废|\bvoid|cancel", r"(?i)红字|credit|贷项"
_PARTNERS = {"sales": "buyer", "purchases": "seller"}
_LEDGER_GAP, _FEWEST_FOR_A_GAP = 183, 20


@dataclass(frozen=True, eq=False)
class Ledger:
    """An entry for each invoice. Days count from 1970."""

    firms: pl.Series  # the ids, in order
    starts: Ints  # each firm's first invoice, and one more
    partners: pl.Series  # their firm keys
    partner: Ints  # a position in those, or -1
    day: Ints
    amount: Floats  # without tax; a credit note's is negative
    void: Bools
    due: Ints
    settled: Ints
    disputed: Ints  # 1, 0, or -1 if the ledger does not say

    @property
    def last_day(self) -> date:
        """One mistyped year does not prolong a ledger."""
        days = np.flatnonzero(np.bincount(self.day - self.day.min())) + self.day.min()
        is_stray = len(days) >= _FEWEST_FOR_A_GAP and days[-1] - days[-2] > _LEDGER_GAP
        return date.fromordinal(int(days[-1 - is_stray]) + date(1970, 1, 1).toordinal())


def read_ledger(
    kind: str, tables: list[tuple[FieldTable, str]], known: pl.Series, notes: list[Message]
) -> Ledger:
    """`known` are the ids of other inputs, whose spelling stands."""
    parts = [_invoices(kind, columns, own_firm, notes) for columns, own_firm in tables]
    ids, firm = _pooled([part[0] for part in parts])
    ids, firm = merged(as_spelled_in(ids, pl.concat([known, ids.sort()])), firm)
    check_leading_zeros(ids, known, tables[0][0].table.name)
    firm = ids.rank("ordinal").to_numpy().astype(np.int64)[firm] - 1
    partners, partner = _pooled([part[1] for part in parts])
    partners, partner = merged(firm_keys(partners), partner)
    rest = {key: np.concatenate([part[2][key] for part in parts]) for key in parts[0][2]}
    rows = _without_duplicates(
        row_hashes(firm, partner, rest["day"], rest["amount"], rest.pop("mark")), rest
    )
    if len(rows) < len(firm):
        notes.append(Message(f"accounts.duplicates.{kind}", count=len(firm) - len(rows)))
    # The row's own number in the low bits makes a plain sort do, which is faster than argsort.
    days = rest["day"][rows] - rest["day"].min()
    keys = firm[rows] * (int(days.max()) + 1) + days
    bits = len(firm).bit_length()
    rows = (
        np.sort(keys << bits | rows) & ((1 << bits) - 1)
        if int(keys.max()).bit_length() + bits < 63
        else rows[keys.argsort(kind="stable")]
    )
    columns = dict(zip(rest, run(lambda values: values[rows], list(rest.values())), strict=True))
    starts = np.append(0, np.cumsum(np.bincount(firm[rows], minlength=len(ids))))
    return Ledger(ids.sort(), starts, partners, partner[rows].astype(np.int32), **columns)


def _pooled(parts: list[tuple[pl.Series, Ints]]) -> tuple[pl.Series, Ints]:
    """Several results of `read_distinct` as one, whose texts may repeat."""
    if len(parts) == 1:
        return parts[0]
    starts = np.cumsum([0, *(len(texts) for texts, _ in parts)])
    positions = [
        np.where(at < 0, -1, at + start) for (_, at), start in zip(parts, starts, strict=False)
    ]
    return pl.concat([texts for texts, _ in parts]), np.concatenate(positions)


def _without_duplicates(hashes: np.ndarray, columns: dict[str, np.ndarray]) -> Ints:
    """The first of each invoice, which takes on what a later export says has become of it."""
    ordered = np.sort(hashes)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    at = np.flatnonzero(pl.Series(hashes).is_in(pl.Series(repeated).implode()).to_numpy())
    _, firsts, places = np.unique(hashes[at], return_index=True, return_inverse=True)
    for key, merge in (("void", np.maximum), ("disputed", np.maximum), ("settled", np.minimum)):
        merge.at(columns[key], at[firsts][places], columns[key][at])
    kept = np.ones(len(hashes), bool)
    kept[at], kept[at[firsts]] = False, True
    return np.flatnonzero(kept)


def _invoices(
    kind: str, columns: FieldTable, own_firm: str, notes: list[Message]
) -> tuple[tuple[pl.Series, Ints], tuple[pl.Series, Ints], dict[str, np.ndarray]]:
    table, partner = columns.table, _PARTNERS[kind]
    _check_side(kind, columns)
    columns.require("date", "total" if "total" in columns else "amount")
    nobody = np.zeros(len(table), np.int64)

    def ids(field: str) -> tuple[pl.Series, Ints]:
        if field in columns:
            return read_distinct(table, columns.headers[field])
        return pl.Series([own_firm]), nobody - (field != "firm")

    def matches(field: str, pattern: str) -> Bools:
        texts, positions = ids(field)
        return np.append(texts.str.contains(pattern).to_numpy(), False)[positions]

    firms, partners = run(ids, ["firm", partner])
    day, amount, is_void = (
        columns.dates("date"),
        _net_amounts(columns, notes),
        matches("status", _VOID),
    )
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
    disputed = np.full(len(table), -1, np.int8)
    if "disputed" in columns:
        disputed = yes_or_no(columns, "disputed").fill_null(False).to_numpy().astype(np.int8)
    # Without a number, only all of its cells can tell an invoice from its duplicate.
    marks = [columns.headers[field] for field in ("number", "line") if field in columns]
    cells = table.frame.select(
        pl.col(marks if "number" in columns else table.frame.columns).cast(pl.String)
    )
    mark = cells.hash_rows().to_numpy()
    return (
        firms,
        partners,
        {**days, "amount": values, "void": is_void, "disputed": disputed, "mark": mark},
    )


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
