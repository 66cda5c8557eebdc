"""The charts that the training and the monitoring report share."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from lendwood.report.charts import Axis, Chart, Series, Size
from lendwood.runtime.arrays import Floats
from lendwood.validation.results import CalibrationBin, Curves, Performance, PeriodRow
from lendwood.wording.words import Words


def each(rows: Iterable[object], name: str) -> Floats:
    """One field of every row, with NaN for None."""
    return np.array([getattr(row, name) for row in rows], dtype=np.float64)


def share_axis(label: str) -> Axis:
    return Axis(label, 0, 1, percent=True)


def ranking_charts(
    t: Words, curves: Curves, performance: Performance, scorecard: Curves | None = None
) -> dict[str, Chart]:
    """ROC, CAP and KS."""
    caught, refused = share_axis(t("risky_refused")), share_axis(t("refused"))
    chance = Series(t("chance"), [0, 1], [0, 1], "dashed", "grey")
    roc = [Series(t("model"), curves.non_risky, curves.risky)]
    if scorecard:
        roc.append(Series(t("scorecard"), scorecard.non_risky, scorecard.risky, colour="amber"))
    cap = [
        Series(t("model"), curves.everyone, curves.risky),
        Series(t("perfect"), [0, performance.risky_rate, 1], [0, 1, 1], "dashed", "teal"),
    ]
    ks = [
        Series(t("risky"), curves.everyone, curves.risky, colour="red"),
        Series(t("non_risky"), curves.everyone, curves.non_risky),
    ]
    widest = curves.everyone[np.argmax(np.abs(curves.risky - curves.non_risky))]
    return {
        "roc": Chart(share_axis(t("non_risky_refused")), caught, [*roc, chance]),
        "cap": Chart(refused, caught, [*cap, chance]),
        "ks": Chart(
            refused, share_axis(t("class_refused")), ks, [(f"KS {performance.ks:.3f}", widest)]
        ),
    }


def calibration_chart(t: Words, bins: Sequence[CalibrationBin]) -> Chart:
    predicted = each(bins, "mean_pd")
    low, high = each(bins, "risky_rate_interval").T
    ends = [predicted.min(), predicted.max()]
    # Where few firms default, most bins would crowd into the corner of a linear chart.
    log = bool(np.median(predicted) < 0.03)
    least = 10 ** np.floor(np.log10(predicted.min())) if log else 0
    return Chart(
        Axis(t("mean_pd"), least, percent=True, log=log),
        Axis(t("risky_rate"), least, percent=True, log=log),
        [
            Series(t("seen"), predicted, each(bins, "risky_rate"), "dots", low=low, high=high),
            Series(t("perfect_calibration"), ends, ends, "dashed", "grey"),
        ],
    )


def period_chart(t: Words, periods: Sequence[PeriodRow]) -> Chart:
    places = range(len(periods))
    series = [Series(t("mean_pd"), places, each(periods, "mean_pd"), "dotted-line")]
    if any(period.risky_rate is not None for period in periods):
        rates = each(periods, "risky_rate")
        series.append(Series(t("risky_rate"), places, rates, "dotted-line", "red"))
    names = [period.period for period in periods]
    return Chart(Axis(t("period"), names=names), Axis(low=0, percent=True), series, size="full")


def then_and_now(
    t: Words, bins: Sequence[str], then: ArrayLike, now: ArrayLike, size: Size
) -> Chart:
    places = range(len(bins))
    return Chart(
        Axis(names=[_tick(t, name) for name in bins]),
        Axis(t("share"), percent=True),
        [Series(t("then"), places, then, "bars", "pale"), Series(t("now"), places, now, "bars")],
        size=size,
    )


def _tick(t: Words, name: str) -> str:
    """Under a bar there is room for only the top of a range."""
    return re.sub(r"^\(\S+, (\S+)\]$", r"≤ \1", t.term("bin", name))
