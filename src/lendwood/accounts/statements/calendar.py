"""What stretch of time each firm's income statements cover, and when its year ends."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from lendwood.requests.supply_chain import FLOW_KINDS, Calendar
from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.wording.messages import LendwoodError, Message, Notice

TO_DATE, MONTHLY, QUARTERLY, YEARLY, OPEN = range(5)
_CODES = dict(zip(FLOW_KINDS, (TO_DATE, MONTHLY, QUARTERLY, YEARLY), strict=True))
_WORST_MISS = 0.7  # in the logarithm of revenue, so that one wild step decides nothing
_FALL, _UNEVEN = -0.02, 0.08


@dataclass(frozen=True, eq=False)
class Calendars:
    """For each firm."""

    flows: Ints
    year_ends: Ints


def find_calendars(statements: pl.DataFrame, given: Calendar, notes: list[Message]) -> Calendars:
    """`statements` are in order, one for each `number` of a firm and `month`.

    A firm's own columns count first, then the options, and then how its revenue runs.
    """
    firms = (
        statements.group_by("number")
        .agg(
            pl.col("firm", "flows", "year_end").first(ignore_nulls=True), pl.col("is_chinese").any()
        )
        .sort("number")
    )
    said_flows = firms["flows"].fill_null(given.flows or "")
    has_flows = (said_flows != "").to_numpy()
    has_end = firms["year_end"].is_not_null().to_numpy() | (given.year_end is not None)
    flows = said_flows.replace_strict(_CODES, default=TO_DATE).to_numpy(writable=True)
    ends = firms["year_end"].fill_null(given.year_end or 12).to_numpy(writable=True)
    rows = statements.filter(pl.col("revenue") > 0)
    firm, month = rows["number"].to_numpy(), rows["month"].to_numpy()
    steps = _Rises(firm, month, rows["revenue"].to_numpy(), len(firms))
    may_move = ~has_flows & ~has_end

    usual = steps.misses(ends)
    level = steps.total(np.minimum(np.abs(steps.growth), _WORST_MISS))
    falls = steps.falls(ends) > 0
    others = [np.full(len(firms), end) for end in range(1, 13)]
    misses = np.array(
        [
            np.where((steps.falls(end) > 0) | ~steps.reports_in(end), np.inf, steps.misses(end))
            for end in others
        ]
    )
    moves = may_move & falls & (2 * misses.min(axis=0) <= np.minimum(usual, level))
    is_level = ~has_flows & ~moves & (level < 0.6 * usual) & (usual - level > 0.5)
    # Level revenue may be of single quarters or of twelve months, but only the first is uneven.
    is_quarterly = falls & (level > _UNEVEN * steps.counts) & (steps.total(steps.gaps == 3) >= 3)
    flows[is_level] = np.where(is_quarterly, QUARTERLY, OPEN)[is_level]
    # Single months can be too uneven to look level, but a total to date does not keep falling.
    keeps_falling = ~moves & (steps.falls(ends) >= np.maximum(2, steps.counts / 6))
    flows[keeps_falling & ~has_flows & ~is_level] = OPEN
    ends[moves] = 1 + misses.argmin(axis=0)[moves]

    counts, own_month = np.bincount(firm, minlength=len(firms)), np.zeros(len(firms), np.int64)
    own_month[firm] = (month - 1) % 12 + 1
    is_yearly = (counts > 0) & (np.bincount(firm, (month - own_month[firm]) % 12, len(firms)) == 0)
    is_odd = is_yearly & (own_month != ends) & may_move & ~firms["is_chinese"].to_numpy()
    # Among quarterly statements, two in the same month may be chance.
    is_sure = is_odd & (counts >= (3 if steps.counts.any() else 2))
    among_yearly = 2 * np.sum(is_yearly & (own_month == ends)) >= len(firms)
    flows[is_odd & ~is_sure & ((counts > 1) | among_yearly)] = OPEN
    ends[is_sure] = own_month[is_sure]

    names = firms["firm"]
    if 2 * np.sum((is_level | keeps_falling) & (flows == OPEN)) > np.sum(counts > 0):
        raise LendwoodError("accounts.not_cumulative", firms=names.filter(flows == OPEN).to_list())
    found = {
        "own_year_end": moves | is_sure,
        "single_quarters": is_level & (flows == QUARTERLY),
        "open_calendar": flows == OPEN,
    }
    notes += [
        Notice(f"accounts.{id}", firms=names.filter(rows).to_list())
        for id, rows in found.items()
        if rows.any()
    ]
    if (~has_flows & (flows == TO_DATE))[firm[(month - ends[firm]) % 12 > 0]].any():
        notes.append(Message("accounts.taken_to_date"))
    return Calendars(flows, ends)


class _Rises:
    """From each statement to its firm's next, where that is within the year."""

    def __init__(self, firm: Ints, month: Ints, revenue: Floats, firms: int) -> None:
        self._firms, self._reported = firms, np.zeros((firms, 12), bool)
        self._reported[firm, month % 12] = True
        at = np.flatnonzero((np.diff(firm) == 0) & (np.diff(month) < 12))
        self._firm, self._months = firm[at], np.array([month[at], month[at + 1]])
        self.growth, self.gaps = np.diff(np.log(revenue))[at], np.diff(month)[at]
        self.counts = np.bincount(self._firm, minlength=firms)

    def total(self, values: np.ndarray) -> Floats:
        return np.bincount(self._firm, values, self._firms).astype(float)

    def reports_in(self, months: Ints) -> Bools:
        return np.asarray(self._reported[np.arange(self._firms), months % 12])

    def misses(self, year_ends: Ints) -> Floats:
        """How far the steps are from those of an even year to date."""
        before, after = self._passed(year_ends)
        return self.total(np.minimum(np.abs(self.growth - np.log(after / before)), _WORST_MISS))

    def falls(self, year_ends: Ints) -> Floats:
        """How often within a year, as a total to date cannot."""
        before, after = self._passed(year_ends)
        return self.total((after > before) & (self.growth < _FALL))

    def _passed(self, year_ends: Ints) -> Ints:
        return np.asarray((self._months - year_ends[self._firm] - 1) % 12 + 1)
