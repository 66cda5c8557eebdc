"""The report of `recalibrate`: grades and decisions, before and after."""

from pathlib import Path

from lendwood.report.charts import Chart
from lendwood.report.common_charts import calibration_chart, each, then_and_now
from lendwood.report.formats import fixed, p_value, percent
from lendwood.report.grids import Grid, figures, grid, page_words
from lendwood.report.page import write_page
from lendwood.studies.recalibration.results import Recalibration, Standing
from lendwood.wording.words import Words


def write_recalibration_report(result: Recalibration, path: str | Path) -> None:
    t = page_words("recalibration")
    write_page(
        path,
        t,
        result=result,
        charts=recalibration_charts(t, result),
        grids=recalibration_grids(t, result),
    )


def recalibration_charts(t: Words, result: Recalibration) -> dict[str, Chart]:
    before, after, charts = result.before, result.after, {}
    if _has_one_scale(result):
        shares = each(before.grades, "share"), each(after.grades, "share")
        charts["grades"] = then_and_now(t, [row.grade for row in after.grades], *shares, "full")
    if before.bins and after.bins:
        charts |= {
            "then": calibration_chart(t, before.bins),
            "now": calibration_chart(t, after.bins),
        }
    return charts


def recalibration_grids(t: Words, result: Recalibration) -> dict[str, Grid]:
    then, now = (_settings(t, standing) for standing in (result.before, result.after))
    settings = ({"": t(key), "then": then[key], "now": now[key]} for key in then)
    changes = (
        {"then": t.term("decision", c.before), "now": t.term("decision", c.after)}
        | figures(t, c, "share risky_rate")
        for c in result.decisions
    )
    names = "grade upper_pd share mean_pd risky_rate"
    return {
        "settings": grid(t, t("settings_table"), settings),
        "decisions": grid(t, t("decision_table"), changes, 2, note=t("decision_note")),
        "then": grid(t, t("grades_then"), (figures(t, g, names) for g in result.before.grades)),
        "now": grid(t, t("grades_now"), (figures(t, g, names) for g in result.after.grades)),
    }


def _settings(t: Words, standing: Standing) -> dict[str, str]:
    line = standing.calibration
    tested = (
        {} if standing.jeffreys_p is None else {"overall_jeffreys": p_value(standing.jeffreys_p)}
    )
    return {
        "model_id": standing.model_id,
        "default_rate": percent(line.default_rate, 2),
        "is_anchored": t("yes" if line.anchored else "no"),
        "slope": fixed(line.slope),
        "intercept": fixed(line.intercept),
        "cutoff": percent(standing.cutoff, 2),
        "mean_pd": percent(standing.mean_pd, 2),
        "refused": percent(standing.refused),
        **tested,
    }


def _has_one_scale(result: Recalibration) -> bool:
    before, after = (
        [(g.grade, g.upper_pd) for g in s.grades] for s in (result.before, result.after)
    )
    return before == after
