"""The report of `compare`: the paper's Table 2 and Figure 2 on the user's data."""

from itertools import cycle
from pathlib import Path

from lendwood.report.charts import Axis, Chart, Colour, Series
from lendwood.report.figures import each
from lendwood.report.page import write_page
from lendwood.report.words import Words
from lendwood.studies.results import Comparison

MEASURES = ("accuracy", "type_i_error", "type_ii_error", "f_measure")
COLOURS: tuple[Colour, ...] = ("grey", "amber", "teal", "blue", "red", "purple")


def write_comparison_report(result: Comparison, path: str | Path, lang: str = "en") -> None:
    t = Words("comparison", lang)
    rates = sorted({row.rate for row in result.results if row.rate is not None})
    sweeps = {name: _sweep(t, result, name, rates) for name in MEASURES if len(rates) > 1}
    write_page(path, t, result=result, sweeps=sweeps, auc_chart=_auc_chart(t, result))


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


def _auc_chart(t: Words, result: Comparison) -> Chart:
    places = range(len(result.table))
    low, high = each(result.table, "auc_interval").T
    series = [Series(t("auc_seen"), places, each(result.table, "auc"), "dots", low=low, high=high)]
    if result.random_folds:
        aucs = each(result.random_folds, "auc")
        series.append(Series(t("random_folds"), places, aucs, "dots", "amber"))
    names = [t.term("method", row.method) for row in result.table]
    return Chart(Axis(names=names), Axis("AUC"), series, size="full")
