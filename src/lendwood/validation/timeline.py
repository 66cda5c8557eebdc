"""Rows by period: results over time, the out-of-time split, and moves between grades."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.schema.truth import Truth
from lendwood.validation.discrimination import auc
from lendwood.validation.results import Migration, PeriodRow
from lendwood.validation.stability import migration

MOST_PERIODS = 80


@dataclass(frozen=True, eq=False)
class Timeline:
    months: Ints  # each row's month, counted from 1970
    period: Ints  # each row's position in `labels`, or -1 if it has no date
    labels: tuple[str, ...]

    @classmethod
    def of(cls, dates: NDArray[Any] | None) -> "Timeline | None":
        """Dates become years, quarters or months: the longest that keep them apart.

        Scattered dates, such as those of loans, take the shortest that gives few enough periods.
        """
        if dates is None or not (known := ~np.isnat(dates)).any():
            return None
        months = np.where(known, dates.astype("datetime64[M]").astype(np.int64), 0)
        distinct = np.unique(months[known])
        counts = {span: len(np.unique(distinct // span)) for span in (12, 3, 1)}
        span = max(
            (s for s in counts if s == 12 or counts[s] <= MOST_PERIODS), key=counts.__getitem__
        )
        starts = np.unique(distinct // span) * span
        period = np.where(known, np.searchsorted(starts, months, "right") - 1, -1)
        return cls(months, period, tuple(_label(int(start), span) for start in starts))

    def split(self, horizon: int) -> tuple[Bools, Bools]:
        """The rows whose outcome was known when the last period began, and that period's rows."""
        test = self.period == len(self.labels) - 1
        settled = self.months + horizon <= self.months[test].min()
        return (self.period >= 0) & ~test & settled, test

    def results(
        self, scores: Floats, pd: Floats, truth: Truth, known: Bools
    ) -> tuple[PeriodRow, ...]:
        """A line for each period. Outcomes count only in the rows where they are `known`."""
        lines = []
        for place, label in enumerate(self.labels):
            rows = self.period == place
            line = PeriodRow(label, int(rows.sum()), truth.take(rows).mean(pd[rows]))
            seen = truth.take(rows & known)
            if len(seen):
                line = replace(line, risky_rows=int(seen.risky.sum()), risky_rate=seen.risky_rate)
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


def _label(start: int, span: int) -> str:
    year, month = 1970 + start // 12, start % 12
    return {12: f"{year}", 3: f"{year}Q{month // 3 + 1}", 1: f"{year}-{month + 1:02}"}[span]
