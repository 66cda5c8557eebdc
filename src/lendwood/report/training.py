"""The validation report that `train` writes beside the model."""

from itertools import groupby
from pathlib import Path

from lendwood.ensemble.points import ANCHOR_ODDS, ANCHOR_POINTS, POINTS_TO_DOUBLE
from lendwood.report.charts import Axis, Chart, Series
from lendwood.report.figures import (
    calibration_chart,
    each,
    period_chart,
    ranking_charts,
    share_axis,
)
from lendwood.report.formats import percent, short
from lendwood.report.page import write_page
from lendwood.report.words import Words
from lendwood.studies.results import Effect, TrainingResult
from lendwood.validation.results import CutoffRow, Decisions, GradeRow


def write_training_report(result: TrainingResult, path: str | Path, lang: str = "en") -> None:
    t = Words("training", lang)
    validation = result.validation
    scorecard = validation.challenger.curves if validation.challenger else None
    charts = {
        **ranking_charts(t, validation.curves, validation.performance, scorecard),
        **_cutoff_charts(t, validation.decisions),
        "calibration": calibration_chart(t, validation.calibration),
        "grades": _grade_chart(t, validation.backtest.grades),
        "periods": period_chart(t, validation.periods),
    }
    write_page(
        path,
        t,
        result=result,
        charts=charts,
        effects=_effect_charts(t, result.effects),
        cutoffs=_some_cutoffs(validation.decisions),
        columns={column.name: column for column in result.data.predictors},
        points={name: list(rows) for name, rows in groupby(result.points.rows, lambda r: r.column)},
        points_scale={"points": ANCHOR_POINTS, "odds": ANCHOR_ODDS, "step": POINTS_TO_DOUBLE},
    )


def _some_cutoffs(decisions: Decisions) -> list[CutoffRow]:
    """The chosen cut-off among those that come nearest to refusing round shares of the firms."""
    rows = {}
    for share in (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7):
        nearest = min(decisions.by_cutoff, key=lambda row: abs(row.refused - share))
        rows[nearest.cutoff] = nearest
    rows[decisions.chosen.cutoff] = decisions.chosen
    return [rows[cutoff] for cutoff in sorted(rows)]


def _grade_chart(t: Words, grades: tuple[GradeRow, ...]) -> Chart:
    places, risky = range(len(grades)), each(grades, "risky_rows")
    return Chart(
        Axis(t("grade"), names=[row.grade for row in grades]),
        Axis(t("rows")),
        [
            Series(t("non_risky"), places, each(grades, "rows") - risky, "bars"),
            Series(t("risky"), places, risky, "bars", "red"),
        ],
    )


def _cutoff_charts(t: Words, decisions: Decisions) -> dict[str, Chart]:
    rows, chosen = decisions.by_cutoff, decisions.chosen.cutoff
    cutoffs = each(rows, "cutoff")
    across = Axis(t("cutoff_axis"), percent=True, log=True)
    marks = [(f"{t('cutoff')} {percent(chosen, 2)}", chosen)]
    errors = [
        Series(t("non_risky_refused"), cutoffs, each(rows, "type_i_error")),
        Series(t("risky_passed"), cutoffs, each(rows, "type_ii_error"), colour="red"),
    ]
    cost = [Series("", cutoffs, each(rows, "cost"))]
    return {
        "errors": Chart(across, share_axis(t("error_rate")), errors, marks),
        "cost": Chart(across, Axis(t("cost"), low=0), cost, marks),
    }


def _effect_charts(t: Words, effects: tuple[Effect, ...]) -> dict[str, Chart]:
    """Bins are evenly spaced, since financial ratios have long tails, and share one scale."""
    sizes = [point.contribution for effect in effects for point in effect.points]
    up = Axis(t("log_odds"), 1.05 * min([0, *sizes]), 1.05 * max([0, *sizes]))
    charts = {}
    for effect in effects:
        names = [
            t.term("bin", point.label) if point.value is None else short(point.value)
            for point in effect.points
        ]
        parts, places = each(effect.points, "contribution"), range(len(names))
        bars = [
            Series("", places, parts.clip(min=0), "bars", "red"),
            Series("", places, parts.clip(max=0), "bars"),
        ]
        charts[effect.column] = Chart(Axis(names=names), up, bars, size="third", overlaid=True)
    return charts
