"""Firms' statements as a lender saw them on a given day: balances and trailing-year flows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from lendwood.accounts.statements.calendar import month_number
from lendwood.requests.supply_chain import Calendar
from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.schema.periods import Days

ABSENT = -1
_MONTHS_A_FIRM = 1 << 20  # keys of two firms lie further apart than any two dates


class History:
    """All statements, one row for each firm and period, to be looked up by month.

    `statements` has `firm`, `period`, `published`, `opening` and a column for each item. An
    opening row repeats a year end: it fills in for that year end in later rows' history only.
    """

    def __init__(self, statements: pl.DataFrame, calendar: Calendar):
        key = pl.col("firm").rank("dense").cast(pl.Int64) * _MONTHS_A_FIRM
        keyed = statements.with_columns(key=key + month_number(pl.col("period"))).sort("key")
        self.closing = keyed.filter(~pl.col("opening"))
        self.opening = keyed.filter(pl.col("opening"))
        self.calendar = calendar

    def latest_keys(self, firms: pl.Series, keys: Ints, known_on: Days) -> Ints:
        """Each firm's last statement, no later than the month of `keys`, public on `known_on`."""
        first_keys = self.closing.group_by("firm").agg(pl.col("key").min())
        first = (
            firms.to_frame("firm")
            .join(first_keys, on="firm", how="left", maintain_order="left")["key"]
            .fill_null(ABSENT)
            .to_numpy()
        )
        stored, published = self.closing["key"].to_numpy(), self.closing["published"].to_numpy()
        wanted = first - first % _MONTHS_A_FIRM + keys % _MONTHS_A_FIRM
        rows = np.searchsorted(stored, wanted, side="right") - 1
        found = (first != ABSENT) & (wanted >= first)
        waiting = np.flatnonzero(found)
        while len(waiting := waiting[published[rows[waiting]] > known_on[waiting]]):
            found[waiting] = stored[rows[waiting]] > first[waiting]
            rows[waiting] -= 1
            waiting = waiting[found[waiting]]
        return np.where(found, stored[rows], ABSENT)


@dataclass(frozen=True)
class Window:
    """Flows over one stretch of time, at a yearly rate."""

    flows: tuple[Floats, ...]
    annualised: Bools  # the stretch is the year to date, for want of last year's figures


class View:
    """The statements at `keys` and those before them, as far as public on `known_on`."""

    def __init__(self, history: History, keys: Ints, known_on: Days):
        self.history = history
        self.keys = keys
        self.known_on = known_on
        self.present: Bools = keys != ABSENT
        self._lookups: dict[tuple[bool, int, bool], Ints] = {}

    @cached_property
    def months(self) -> Ints:
        """How many months of the financial year have passed, from 1 to 12."""
        calendar = self.history.calendar
        if calendar.flows == "yearly":
            return np.full_like(self.keys, 12)
        return (self.keys % _MONTHS_A_FIRM - calendar.year_end - 1) % 12 + 1

    def months_behind(self, later: "View") -> Ints:
        return np.where(self.present, (later.keys - self.keys) % _MONTHS_A_FIRM, 0)

    def undated(self) -> Bools:
        """Whether each statement lacks a publication date."""
        blank = self.history.closing["published"].is_null().to_numpy()
        return np.asarray(self.present & blank[self._rows(False, 0)])

    def now(self, item: str) -> Floats:
        return self._stated(item, 0)

    def year_ago(self, item: str) -> Floats:
        return self._stated(item, 12)

    def fell_within_year(self, item: str) -> Bools:
        """Whether a year-to-date total is below the last quarter's."""
        cumulative = self.history.calendar.flows in (None, "year-to-date")
        return np.asarray(cumulative & (self.months > 3) & (self.now(item) < self._stated(item, 3)))

    def opening_balance(self, item: str, window: Window) -> Floats:
        return np.where(
            window.annualised, self._stated(item, 0, from_year_end=True), self.year_ago(item)
        )

    def window(self, *items: str) -> Window:
        """The trailing year: this year to date + last full year − last year's same stretch."""
        to_date = [self._to_date(item, 0) for item in items]
        rest = [
            np.where(
                self.months == 12,
                0,
                self._to_date(item, 0, from_year_end=True) - self._to_date(item, 12),
            )
            for item in items
        ]
        annualised = np.isnan(rest).any(axis=0)
        flows = [
            np.where(annualised, recent * 12 / self.months, recent + earlier)
            for recent, earlier in zip(to_date, rest, strict=True)
        ]
        return Window(tuple(flows), np.asarray(annualised))

    def _to_date(self, item: str, back: int, from_year_end: bool = False) -> Floats:
        total = self._stated(item, back, from_year_end)
        if self.history.calendar.flows == "quarterly":
            months = 12 if from_year_end else self.months
            for earlier in (3, 6, 9):
                quarter = self._stated(item, back + earlier, from_year_end)
                total = total + np.where(earlier < months, quarter, 0)
        return total

    def _stated(self, item: str, back: int, from_year_end: bool = False) -> Floats:
        """The item `back` months before the period, or before the last year end."""
        values = self._column(False, item, back, from_year_end)
        if self.history.opening.height and (back or from_year_end):
            return np.where(np.isnan(values), self._column(True, item, back, from_year_end), values)
        return values

    def _column(self, opening: bool, item: str, back: int, from_year_end: bool = False) -> Floats:
        frame = self.history.opening if opening else self.history.closing
        return np.append(frame[item].to_numpy(), np.nan)[self._rows(opening, back, from_year_end)]

    def _rows(self, opening: bool, back: int, from_year_end: bool = False) -> Ints:
        if (opening, back, from_year_end) not in self._lookups:
            frame = self.history.opening if opening else self.history.closing
            stored = frame["key"].to_numpy()
            wanted = self.keys - back - from_year_end * self.months
            rows = np.searchsorted(stored, wanted).clip(max=len(stored) - 1)
            secret = frame["published"].to_numpy()[rows] > self.known_on
            found = (stored[rows] == wanted) & ~secret
            self._lookups[opening, back, from_year_end] = np.where(found, rows, ABSENT)
        return self._lookups[opening, back, from_year_end]
