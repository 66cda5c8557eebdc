"""The report of `monitor`: what has moved since training, and whether outcomes fit the model."""

from pathlib import Path

from lendwood.report import common_grids
from lendwood.report.charts import Chart
from lendwood.report.common_charts import (
    calibration_chart,
    each,
    period_chart,
    ranking_charts,
    then_and_now,
)
from lendwood.report.formats import percent, whole
from lendwood.report.grids import Grid, Mark, figures, grid, page_words
from lendwood.report.page import write_page
from lendwood.studies.monitoring.drift import STATUS_LEVELS
from lendwood.studies.monitoring.results import Monitoring
from lendwood.validation.results import Stability
from lendwood.wording.words import Words

COLUMNS_DRAWN = 4


def write_monitoring_report(result: Monitoring, path: str | Path) -> None:
    t = page_words("monitoring")
    shifts = {
        _name(t, column): then_and_now(t, column.bins, column.expected, column.actual, "half")
        for column in result.columns[:COLUMNS_DRAWN]
    }
    charts, grids = monitoring_charts(t, result), monitoring_grids(t, result)
    write_page(path, t, result=result, charts=charts, shifts=shifts, grids=grids)


def monitoring_charts(t: Words, result: Monitoring) -> dict[str, Chart]:
    score, outcomes = result.score, result.outcomes
    grades, shares = [row.grade for row in result.grades], each(result.grades, "share")
    charts = {
        "score": then_and_now(t, score.bins, score.expected, score.actual, "full"),
        "grades": then_and_now(t, grades, result.training_shares, shares, "full"),
        "periods": period_chart(t, result.periods),
    }
    if outcomes:
        charts["calibration"] = calibration_chart(t, outcomes.calibration)
    if outcomes and outcomes.curves and outcomes.performance:
        charts |= ranking_charts(t, outcomes.curves, outcomes.performance)
    return charts


def monitoring_grids(t: Words, result: Monitoring, most: int | None = None) -> dict[str, Grid]:
    """`most` cuts the lists of columns and periods short."""
    crowding = {
        "then": result.training_concentration,
        "now": result.concentration,
        "by_exposure": result.exposure_concentration,
    }
    concentrations = (
        {"": t(name), **figures(t, found, "coefficient_of_variation index")}
        for name, found in crowding.items()
        if found
    )
    grades = (
        figures(t, row, "grade upper_pd rows mean_pd")
        | {"now": percent(row.share), "then": percent(then)}
        for row, then in zip(result.grades, result.training_shares, strict=True)
    )
    bandwidths = "downgrade_bandwidth upgrade_bandwidth"
    moves = (
        figures(t, move, f"from_period to_period firms downgraded upgraded {bandwidths}")
        for move in result.migrations[-(most or 0) :]
    )
    grids = {
        "stability": _stability(t, result, most),
        **common_grids.benchmark(t, result.benchmark),
        "concentration": grid(t, t("concentration_table"), concentrations),
        "grades": grid(t, t("grade_table"), grades),
        "periods": common_grids.periods(t, result.periods),
        "migrations": grid(t, t("migration_table"), moves, 2, detail=bandwidths.split()),
    }
    if outcomes := result.outcomes:
        ranking, test = {t("now"): outcomes.performance}, outcomes.auc_test
        tests = [figures(t, test, "development now standard_error p")] if test else []
        grids |= {
            "backtest": common_grids.backtest(t, outcomes.backtest, result.findings),
            "ranking": common_grids.performances(t, "ranking_table", ranking),
            "auc_test": grid(t, t("auc_test"), tests, note=t("auc_test_note")),
            "confusion": common_grids.confusion(t, outcomes.counts),
        }
    return grids


def _stability(t: Words, result: Monitoring, most: int | None) -> Grid:
    named = [(t("score"), result.score), *((_name(t, c), c) for c in result.columns[:most])]
    rows = (
        {"column": name}
        | {"values": " / ".join(map(whole, item.values))}
        | figures(t, item, "psi noise alarm_noise")
        | {"result": Mark(t.term("status", item.status), STATUS_LEVELS[item.status])}
        for name, item in named
    )
    return grid(
        t,
        t("stability_table"),
        rows,
        out_of=1 + len(result.columns),
        styles={0: "chosen"},
        detail=["values"],
    )


def _name(t: Words, column: Stability) -> str:
    name = t.column(column.name)
    return t("without", name=name, bin=t.term("bin", column.without)) if column.without else name
