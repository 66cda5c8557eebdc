"""Firms' statements as a lender saw them on a given day: balances and trailing-year flows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from lendwood.accounts.statements.calendar import (
    MONTHLY,
    OPEN,
    QUARTERLY,
    TO_DATE,
    YEARLY,
    find_calendars,
)
from lendwood.requests.supply_chain import Calendar
from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.schema.periods import Days
from lendwood.wording.messages import Message

ABSENT = -1
_MONTHS_A_FIRM = 1 << 20  # keys of two firms lie further apart than any two dates
_JUMP = 200  # times, which is a change of unit and no real one


class History:
    """All statements in all their versions, to be looked up by firm and month.

    An opening row repeats an earlier statement: it fills in for that in later rows' history only.
    """

    def __init__(self, statements: pl.DataFrame, calendar: Calendar, notes: list[Message]):
        own = statements.filter(~pl.col("opening"))["firm"].unique().sort()
        numbered = statements.join(own.to_frame().with_row_index("number"), "firm")
        key = pl.col("number").cast(pl.Int64) * _MONTHS_A_FIRM + pl.col("month")
        keyed = numbered.with_columns(key=key).sort("key", "published")
        self.versions = keyed.filter(~pl.col("opening"))
        self.closing = self.versions.unique("key", keep="first", maintain_order=True)
        self.opening = keyed.filter(pl.col("opening"))
        self.calendars = find_calendars(self.closing, calendar, notes)

    def has(self, *items: str) -> bool:
        return all(self.versions[item].is_not_null().any() for item in items)

    def latest_keys(self, firms: pl.Series, months: Ints, known_on: Days) -> Ints:
        """Each firm's last statement, no later than `months`, public on `known_on`."""
        first_keys = self.closing.group_by("firm").agg(pl.col("key").min())
        first = (
            firms.to_frame("firm")
            .join(first_keys, on="firm", how="left", maintain_order="left")["key"]
            .fill_null(ABSENT)
            .to_numpy()
        )
        stored = self.closing["key"].to_numpy()
        published = self.closing["published"].fill_null(self.closing["period"]).to_numpy()
        wanted = first - first % _MONTHS_A_FIRM + months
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
        self.flows: Ints = history.calendars.flows[keys // _MONTHS_A_FIRM]
        self._lookups: dict[tuple[bool, int, bool], Ints] = {}
        self._jumped: dict[tuple[bool, int, bool], Bools] = {}

    @cached_property
    def months(self) -> Ints:
        """How many months of the financial year have passed, from 1 to 12."""
        year_ends = self.history.calendars.year_ends[self.keys // _MONTHS_A_FIRM]
        return np.where(
            self.flows == YEARLY, 12, (self.keys % _MONTHS_A_FIRM - year_ends - 1) % 12 + 1
        )

    def months_before(self, months: Ints) -> Ints:
        return np.where(self.present, months - self.keys % _MONTHS_A_FIRM, 0)

    def undated(self) -> Bools:
        """Whether each statement lacks a publication date."""
        return self._is(self.history.versions["published"].is_null())

    def redated(self) -> Bools:
        return self._is(self.history.versions["redated"])

    def _is(self, versions: pl.Series) -> Bools:
        return np.asarray(self.present & versions.to_numpy()[self._rows(False, 0)])

    @cached_property
    def has_jumped(self) -> Bools:
        """Whether a statement of the last year seems to be in another unit."""
        earlier = (self._jumps(False, back, False) for back in (3, 6, 9, 12))
        return np.asarray(np.any([*earlier, self._jumps(True, 0, True)], axis=0))

    @cached_property
    def has_two_units(self) -> Bools:
        """Whether the income statement and the balance sheet seem to differ in theirs."""
        with np.errstate(all="ignore"):
            turnover = self.now("revenue") * 12 / self.months / self.now("total_assets")
        is_odd = (turnover > _JUMP) | ((turnover > 0) & (turnover < 0.2 / _JUMP))
        return np.asarray(is_odd & (self.now("total_assets") > 0))

    def now(self, item: str) -> Floats:
        return self._stated(item, 0)

    def year_ago(self, item: str) -> Floats:
        return self._stated(item, 12)

    def fell_within_year(self, item: str) -> Bools:
        """Whether a year-to-date total is below the last quarter's."""
        cumulative = self.flows == TO_DATE
        return np.asarray(cumulative & (self.months > 3) & (self.now(item) < self._stated(item, 3)))

    def a_year_earlier(self) -> View:
        keys = np.where(self._jumps(False, 12, False), ABSENT, self.keys - 12)
        return View(self.history, np.where(self.present, keys, ABSENT), self.known_on)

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
        months = 12 if from_year_end else self.months
        for kind, length in ((MONTHLY, 1), (QUARTERLY, 3)):
            if (is_single := self.flows == kind).any():
                for earlier in range(length, 12, length):
                    single = self._stated(item, back + earlier, from_year_end)
                    total = total + np.where(is_single & (earlier < months), single, 0)
        return np.where(self.flows == OPEN, np.nan, total)

    def _stated(self, item: str, back: int, from_year_end: bool = False) -> Floats:
        """The item `back` months before the period, or before the last year end."""
        values = self._column(False, item, back, from_year_end)
        if self.history.opening.height and (back or from_year_end):
            return np.where(np.isnan(values), self._column(True, item, back, from_year_end), values)
        return values

    def _column(self, opening: bool, item: str, back: int, from_year_end: bool = False) -> Floats:
        values = self._as_given(opening, item, back, from_year_end)
        return np.where(self._jumps(opening, back, from_year_end), np.nan, values)

    def _jumps(self, opening: bool, back: int, from_year_end: bool) -> Bools:
        if (opening, back, from_year_end) not in self._jumped:
            then = self._as_given(opening, "total_assets", back, from_year_end)
            now = self._as_given(False, "total_assets", 0, False)
            is_jump = (np.minimum(then, now) > 0) & (
                np.maximum(then, now) / _JUMP > np.minimum(then, now)
            )
            self._jumped[opening, back, from_year_end] = is_jump
        return self._jumped[opening, back, from_year_end]

    def _as_given(self, opening: bool, item: str, back: int, from_year_end: bool) -> Floats:
        frame = self.history.opening if opening else self.history.versions
        return np.append(frame[item].to_numpy(), np.nan)[self._rows(opening, back, from_year_end)]

    def _rows(self, opening: bool, back: int, from_year_end: bool = False) -> Ints:
        """Of each statement, the last version that was public."""
        if (opening, back, from_year_end) not in self._lookups:
            frame = self.history.opening if opening else self.history.versions
            stored = np.append(frame["key"].to_numpy(), np.iinfo(np.int64).min)
            # A statement whose true date is lost came out before those of later periods.
            dates = frame["published"].set(frame["redated"], None)
            published = np.append(dates.to_numpy(), np.datetime64("NaT", "D"))
            wanted = self.keys - back - from_year_end * self.months
            rows = np.searchsorted(stored[:-1], wanted, side="right") - 1
            while (is_secret := (stored[rows] == wanted) & (published[rows] > self.known_on)).any():
                rows -= is_secret
            self._lookups[opening, back, from_year_end] = np.where(
                stored[rows] == wanted, rows, ABSENT
            )
        return self._lookups[opening, back, from_year_end]
