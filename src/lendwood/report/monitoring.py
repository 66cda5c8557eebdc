"""The report of `monitor`: what has moved since training, and whether outcomes fit the model."""

import re
from collections.abc import Sequence
from pathlib import Path

from numpy.typing import ArrayLike

from lendwood.report.charts import Axis, Chart, Series, Size
from lendwood.report.figures import calibration_chart, each, period_chart, ranking_charts
from lendwood.report.page import write_page
from lendwood.report.words import Words
from lendwood.studies.results import Monitoring

COLUMNS_DRAWN = 4


def write_monitoring_report(result: Monitoring, path: str | Path, lang: str = "en") -> None:
    t = Words("monitoring", lang)
    score, outcomes = result.score, result.outcomes
    grades, shares = [row.grade for row in result.grades], each(result.grades, "share")
    charts = {
        "score": _then_and_now(t, score.bins, score.expected, score.actual, "full"),
        "grades": _then_and_now(t, grades, result.training_shares, shares, "full"),
        "periods": period_chart(t, result.periods),
    }
    if outcomes:
        charts["calibration"] = calibration_chart(t, outcomes.calibration)
    if outcomes and outcomes.curves and outcomes.performance:
        charts |= ranking_charts(t, outcomes.curves, outcomes.performance)
    shifts = {
        column.name: _then_and_now(t, column.bins, column.expected, column.actual, "half")
        for column in result.columns[:COLUMNS_DRAWN]
    }
    write_page(path, t, result=result, charts=charts, shifts=shifts)


def _then_and_now(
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
