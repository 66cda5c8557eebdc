"""The validation report that `train` writes beside the model."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from lendwood.ensemble.points import ANCHOR_ODDS, ANCHOR_POINTS, POINTS_TO_DOUBLE, PointsTable
from lendwood.report import common_grids
from lendwood.report.charts import Axis, Chart, Series
from lendwood.report.common_charts import (
    calibration_chart,
    each,
    period_chart,
    ranking_charts,
    share_axis,
)
from lendwood.report.formats import fixed, percent, short
from lendwood.report.grids import Cell, Grid, Mark, figures, grid, page_words
from lendwood.report.page import write_page
from lendwood.studies.training.results import Effect, Importance, TrainingResult, Validation
from lendwood.validation.results import CutoffRow, Decisions, Evidence, GradeRow
from lendwood.wording.words import Words


def write_training_report(result: TrainingResult, path: str | Path) -> None:
    t = page_words("training")
    write_page(
        path,
        t,
        result=result,
        charts=training_charts(t, result),
        effects=_effect_charts(t, result.effects),
        grids=training_grids(t, result),
        binnings=[_binning(t, each) for each in result.evidence],
    )


def training_charts(t: Words, result: TrainingResult) -> dict[str, Chart]:
    validation = result.validation
    scorecard = validation.challenger.curves if validation.challenger else None
    return {
        **ranking_charts(t, validation.curves, validation.performance, scorecard),
        **_cutoff_charts(t, validation.decisions),
        "calibration": calibration_chart(t, validation.calibration),
        "grades": _grade_chart(t, validation.backtest.grades),
        "periods": period_chart(t, validation.periods),
    }


def training_grids(t: Words, result: TrainingResult, most: int | None = None) -> dict[str, Grid]:
    """`most` cuts the lists of columns short."""
    v, rival = result.validation, result.validation.challenger
    ranking = {
        t("firms_held_out" if v.by_firm else "out_of_fold"): v.performance,
        t("out_of_time"): v.out_of_time.performance if v.out_of_time else None,
        t("random_folds"): v.random_folds,
    }
    contest = (
        {t.term("method", result.method): v.performance, t("scorecard"): rival.performance}
        if rival
        else {}
    )
    groups = [
        {"group": t.term("group", i.name), **bar} for i, bar in _bars(result.group_importance)
    ]
    ratios = [{"ratio": i.name, **bar} for i, bar in _bars(result.ratios)]
    return {
        "ranking": common_grids.performances(t, "ranking_table", ranking, t("ranking_note")),
        "challenger": common_grids.performances(t, "challenger_table", contest),
        "backtest": replace(
            common_grids.backtest(t, v.backtest, result.findings),
            remark=t("unanchored_rates") if result.calibration.anchored else "",
        ),
        "confusion": common_grids.confusion(t, v.decisions.counts),
        "periods": common_grids.periods(t, v.periods),
        "calibration": _calibration(t, v),
        "cutoffs": _cutoffs(t, v.decisions),
        "groups": grid(t, t("group_table"), groups, 2),
        "ratios": grid(
            t, t("ratio_table"), ratios[:most], 2, note=t("ratio_note"), out_of=len(ratios)
        ),
        "importance": _importance(t, result, most),
        "points": _points(t, result.points),
        "information": _information(t, result.evidence),
        **common_grids.benchmark(t, result.benchmark),
    }


def _bars(items: Sequence[Importance]) -> list[tuple[Importance, dict[str, Cell]]]:
    """The first is the largest."""
    return [
        (item, {"importance": Mark(percent(item.share), length=item.share / (items[0].share or 1))})
        for item in items
    ]


def _importance(t: Words, result: TrainingResult, most: int | None) -> Grid:
    columns = {column.name: column for column in result.data.predictors}
    rows = (
        {
            "column": t.column(item.name),
            "kind": t.term("kind", columns[item.name].kind),
            **bar,
            "missing": percent(columns[item.name].missing),
        }
        for item, bar in _bars(result.importance[:most])
    )
    return grid(t, t("importance_table"), rows, 3, out_of=len(columns))


def _information(t: Words, evidence: Sequence[Evidence]) -> Grid:
    largest = evidence[0].information_value or 1
    rows = (
        {
            "column": t.column(each.column),
            "information_value": Mark(
                fixed(each.information_value), length=each.information_value / largest
            ),
            **figures(t, each, "noise"),
        }
        for each in evidence
    )
    return grid(t, t("information_table"), rows, 2, note=t("information_note"))


def _binning(t: Words, evidence: Evidence) -> Grid:
    rows = (
        {"bin": t.term("bin", b.bin)} | figures(t, b, "rows risky_rate woe") for b in evidence.bins
    )
    value = fixed(evidence.information_value)
    return grid(t, t("binning_table", column=t.column(evidence.column), value=value), rows)


def _calibration(t: Words, validation: Validation) -> Grid:
    bands = [*enumerate(validation.calibration, 1), (t("total"), validation.performance)]
    rows = ({"band": str(name), **figures(t, b, "rows mean_pd risky_rate")} for name, b in bands)
    return grid(
        t, t("calibration_table"), rows, note=t("at_sample_rate"), styles={len(bands) - 1: "total"}
    )


def _cutoffs(t: Words, decisions: Decisions) -> Grid:
    shown = _some_cutoffs(decisions)
    rows = (figures(t, row, "cutoff refused type_i_error type_ii_error cost") for row in shown)
    styles = {shown.index(decisions.chosen): "chosen"}
    return grid(t, t("cutoff_table"), rows, note=t("errors_note"), styles=styles)


def _points(t: Words, points: PointsTable) -> Grid:
    rows: list[dict[str, Cell]] = [
        {
            "column": t.column(column),
            "bins": [(row.bin or t("blank_bin"), fixed(row.points, 1)) for row in bins],
        }
        for column, bins in groupby(points.rows, lambda row: row.column)
    ]
    scale = {"points": ANCHOR_POINTS, "odds": ANCHOR_ODDS, "step": POINTS_TO_DOUBLE}
    note = t("points_note", base=fixed(points.base, 1), **scale)
    return grid(t, t("points_table"), rows, 2, note=note)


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
