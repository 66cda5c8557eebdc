"""Rows by period: results over time, the out-of-time split, and moves between grades."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.schema.truth import Truth, as_count
from lendwood.validation.discrimination import auc
from lendwood.validation.results import Migration, PeriodRow
from lendwood.validation.stability import migration

MOST_PERIODS = 80
FEWEST_OUT_OF_TIME = 10  # rows of each class, on each side of the split
_PLENTY = 50  # defaults to test on


@dataclass(frozen=True, eq=False)
class Timeline:
    months: Ints | None  # each row's month, counted from 1970; None if periods are only numbered
    period: Ints  # each row's position in `labels`, or -1 if it has no date
    labels: tuple[str, ...]

    @classmethod
    def of(cls, dates: NDArray[Any] | None) -> Timeline | None:
        """Dates become years, quarters or months: the longest that keep them apart.

        Scattered dates, such as those of loans, take the shortest that gives few enough periods.
        """
        if dates is None or not (known := ~np.isnat(dates)).any():
            return None
        if dates.dtype.kind == "m":
            numbers = dates.astype(np.int64)
            runs = np.array_split(steps := np.unique(numbers[known]), min(len(steps), MOST_PERIODS))
            period = np.searchsorted([run[0] for run in runs], numbers, "right") - 1
            return cls(None, period, tuple(_stretch(str(run[0]), str(run[-1])) for run in runs))
        months = np.where(known, dates.astype("datetime64[M]").astype(np.int64), 0)
        distinct = np.unique(months[known])
        counts = {span: len(np.unique(distinct // span)) for span in (12, 3, 1)}
        span = max(
            (s for s in counts if s == 12 or counts[s] <= MOST_PERIODS), key=counts.__getitem__
        )
        starts = np.unique(distinct // span) * span
        period = np.where(known, np.searchsorted(starts, months, "right") - 1, -1)
        return cls(months, period, tuple(_label(int(start), span) for start in starts))

    def split(self, horizon: int, risky: Bools) -> tuple[Bools, Bools, str]:
        """The rows whose outcome was known when the test began, the test's rows, and its name.

        The test is the latest stretch with a fifth of the defaults, or else the longest possible.
        """
        wanted = np.clip(risky.sum() / 5, FEWEST_OUT_OF_TIME, _PLENTY)
        chosen = None
        for start in reversed(range(len(self.labels))):
            test = self.period >= start
            training = (self.period >= 0) & ~test
            if self.months is not None:
                training &= self.months + horizon <= self.months[test].min()
            attempt = training, test, _stretch(self.labels[start], self.labels[-1])
            if not has_enough(risky[test]) and start:
                continue
            if not has_enough(risky[training]):
                return chosen or attempt
            chosen = attempt
            if risky[test].sum() >= wanted:
                break
        return attempt

    def results(
        self, scores: Floats, pd: Floats, truth: Truth, known: Bools
    ) -> tuple[PeriodRow, ...]:
        """A line for each period. Outcomes count only in the rows where they are `known`."""
        lines = []
        for place, label in enumerate(self.labels):
            rows = self.period == place
            line = PeriodRow(
                label, as_count(truth.weight[rows].sum()), truth.take(rows).mean(pd[rows])
            )
            seen = truth.take(rows & known)
            if len(seen):
                line = replace(line, risky_rows=seen.risky_count, risky_rate=seen.risky_rate)
            if seen.has_both_classes:
                line = replace(line, auc=auc(scores[rows & known], seen))
            lines.append(line)
        return tuple(lines)

    def migrations(self, firms: Ints, grades: Ints, grade_count: int) -> tuple[Migration, ...]:
        """From each period to the next. A firm with several rows in one has its worst grade."""

        def grade_by_firm(place: int) -> Ints:
            worst, rows = np.full(firms.max() + 1, -1), self.period == place
            np.maximum.at(worst, firms[rows], grades[rows])
            return worst

        steps = pairwise(map(grade_by_firm, range(len(self.labels))))
        return tuple(
            migration(periods, then[both], now[both], grade_count)
            for periods, (then, now) in zip(pairwise(self.labels), steps, strict=True)
            if (both := (then >= 0) & (now >= 0)).any()
        )


def has_enough(risky: Bools) -> bool:
    return bool(np.bincount(risky, minlength=2).min() >= FEWEST_OUT_OF_TIME)


def _stretch(first: str, last: str) -> str:
    return first if first == last else f"{first}–{last}"


def _label(start: int, span: int) -> str:
    year, month = 1970 + start // 12, start % 12
    return {12: f"{year}", 3: f"{year}Q{month // 3 + 1}", 1: f"{year}-{month + 1:02}"}[span]
