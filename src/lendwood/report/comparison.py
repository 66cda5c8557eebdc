"""The report of `compare`: the paper's Table 2 and Figure 2 on the user's data."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

from lendwood.report.charts import Axis, Chart, Colour, Series
from lendwood.report.common_charts import each
from lendwood.report.formats import percent
from lendwood.report.grids import Cell, Grid, Mark, figures, grid, page_words
from lendwood.report.page import write_page
from lendwood.studies.comparison.results import Comparison, MethodResult
from lendwood.wording.words import Words

Results = Sequence[MethodResult]
MEASURES = ("accuracy", "type_i_error", "type_ii_error", "f_measure")
COLOURS: tuple[Colour, ...] = ("grey", "amber", "teal", "blue", "red", "purple")


def write_comparison_report(result: Comparison, path: str | Path) -> None:
    t = page_words("comparison")
    rates = sorted({row.rate for row in result.results if row.rate is not None})
    sweeps = {name: _sweep(t, result, name, rates) for name in MEASURES if len(rates) > 1}
    charts = {"sweeps": sweeps, "auc_chart": auc_chart(t, result)}
    write_page(path, t, result=result, grids=comparison_grids(t, result), **charts)


def comparison_grids(t: Words, result: Comparison) -> dict[str, Grid]:
    best = max(result.table, key=lambda row: row.auc)
    swept = [row for row in result.results if row.rate and len(result.results) > len(result.table)]
    counts = (
        {
            **_method(t, row),
            "description": t.term("about", row.method),
            **figures(
                t, row.counts, "risky_caught risky_missed non_risky_passed non_risky_refused"
            ),
        }
        for row in result.table
    )
    weighted = (
        _method(t, row)
        | figures(t, row.counts, "accuracy")
        | figures(t, row.counts.weighted, "fp_rate")
        | {"weighted_miss": percent(1 - row.counts.accuracy)}
        | {"weighted_f": percent(row.counts.weighted.f_measure)}
        for row in result.table
        if result.weka
    )
    marks = {True: Mark(t("within_noise"), "note"), False: Mark(t("beyond_noise"), "good")}
    leads = (
        {"over": t.term("method", lead.over)}
        | figures(t, lead, "difference interval")
        | {"result": marks[lead.within_noise]}
        for lead in result.leads
    )
    return {
        "table": _results(t, "paper_table", result.table, [best], "measures_note", "best_shaded"),
        "random_folds": _results(t, "random_folds", result.random_folds, [], "random_note"),
        "sweep": _results(t, "sweep_table", swept, result.table, "accurate_shaded"),
        "counts": grid(t, t("counts_table"), counts, 2),
        "weighted": grid(t, t("weighted_table"), weighted, note=t("weighted_note")),
        "leads": grid(t, t("lead_table", method=t.term("method", best.method)), leads),
    }


def _method(t: Words, row: MethodResult) -> dict[str, Cell]:
    return {"method": t.term("method", row.method)}


def _results(t: Words, caption: str, results: Results, chosen: Results, *notes: str) -> Grid:
    rows = (
        _method(t, row)
        | figures(t, row, "rate")
        | figures(t, row.counts, " ".join(MEASURES))
        | figures(t, row, "auc auc_interval")
        for row in results
    )
    styles = {place: "chosen" for place, row in enumerate(results) if row in chosen}
    return grid(t, t(caption), rows, note=" ".join(map(t, notes)), styles=styles)


def _sweep(t: Words, result: Comparison, measure: str, rates: list[float]) -> Chart:
    """A method that has no subspace rate is a level line."""
    series = []
    for best, colour in zip(result.table, cycle(COLOURS)):
        rows = [row for row in result.results if row.method == best.method]
        name, values = t.term("method", best.method), each((row.counts for row in rows), measure)
        if best.rate is None:
            series.append(Series(name, [rates[0], rates[-1]], values.repeat(2), "dashed", colour))
        else:
            series.append(Series(name, each(rows, "rate"), values, "dotted-line", colour))
    return Chart(Axis(t("rate"), rates[0], rates[-1]), Axis(t(measure), percent=True), series)


def auc_chart(t: Words, result: Comparison) -> Chart:
    places = range(len(result.table))
    low, high = each(result.table, "auc_interval").T
    series = [Series(t("auc_seen"), places, each(result.table, "auc"), "dots", low=low, high=high)]
    if result.random_folds:
        aucs = each(result.random_folds, "auc")
        series.append(Series(t("random_folds"), places, aucs, "dots", "amber"))
    names = [t.term("method", row.method) for row in result.table]
    return Chart(Axis(names=names), Axis("AUC"), series, size="full")
