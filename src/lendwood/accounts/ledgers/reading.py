"""Invoices from any number of tables, as arrays in the order of firm and date."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from lendwood.accounts.ledgers.invoices import Ids, read_invoices
from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.runtime.parallel import run
from lendwood.schema.fields import FieldTable
from lendwood.schema.firms import as_spelled_in, check_leading_zeros, firm_keys
from lendwood.schema.groups import row_hashes
from lendwood.schema.texts import merged
from lendwood.wording.messages import Message

_LEDGER_GAP, _FEWEST_FOR_A_GAP = 183, 20


@dataclass(frozen=True, eq=False)
class Ledger:
    """An entry for each invoice. Days count from 1970."""

    firms: pl.Series  # the ids, in order
    starts: Ints  # each firm's first invoice, and one more
    partners: pl.Series  # their firm keys
    partner_ids: dict[str, str]  # the key of an id, by that of its name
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
    parts = [read_invoices(kind, columns, own_firm, notes) for columns, own_firm in tables]
    ids, firm = _pooled([part.firms for part in parts])
    ids, firm = merged(as_spelled_in(ids, pl.concat([known, ids.sort()])), firm)
    check_leading_zeros(ids, known, tables[0][0].table.name)
    firm = ids.rank("ordinal").to_numpy().astype(np.int64)[firm] - 1
    partners, partner = _pooled([part.partners for part in parts])
    partners, partner = merged(firm_keys(partners), partner)
    rest = {key: np.concatenate([part.columns[key] for part in parts]) for key in parts[0].columns}
    invoice = row_hashes(firm, partner, rest["day"], rest.pop("number"))
    rows = _without_duplicates(row_hashes(invoice, rest["amount"], rest.pop("line")), rest)
    if len({part.has_lines for part in parts}) > 1:  # an invoice may be given both ways
        is_line = np.concatenate([np.full(len(part.firms[1]), part.has_lines) for part in parts])
        rows = rows[~(is_line & np.isin(invoice, invoice[~is_line]))[rows]]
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
    by_name = {name: id for part in parts for name, id in part.partner_ids.items()}
    return Ledger(ids.sort(), starts, partners, by_name, partner[rows].astype(np.int32), **columns)


def _pooled(parts: list[Ids]) -> Ids:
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
