"""A short summary of a model or a result, for a notebook."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import singledispatch

from lendwood.book.offers import Offers
from lendwood.book.portfolio import Portfolio
from lendwood.model.credit_model import CreditModel
from lendwood.report import comparison, monitoring, portfolio, recalibration, training
from lendwood.report.charts import Chart
from lendwood.report.grids import Grid, page_words
from lendwood.report.inspection import columns_grid
from lendwood.report.offers import OfferSummary
from lendwood.report.page import environment
from lendwood.studies.comparison.results import Comparison
from lendwood.studies.inspection import Inspection
from lendwood.studies.monitoring.results import Monitoring
from lendwood.studies.recalibration.results import Recalibration
from lendwood.studies.training.results import TrainingResult
from lendwood.wording.findings import Finding
from lendwood.wording.messages import speaking, words
from lendwood.wording.words import Words

_MOST_FINDINGS = 6


@dataclass
class _Summary:
    t: Words
    level: str
    headline: str
    text: str = ""
    findings: list[tuple[str, str]] = field(default_factory=list)
    charts: dict[str, Chart] = field(default_factory=dict)  # by the id of the caption
    grids: list[Grid] = field(default_factory=list)


def summary(result: object) -> str:
    shown = _summary(result)
    return (
        environment()
        .get_template("notebook.html")
        .render(t=shown.t, shown=shown, most=_MOST_FINDINGS)
    )


def _concluded(
    t: Words, verdict: Finding, findings: Iterable[Finding], charts: dict[str, Chart], *grids: Grid
) -> _Summary:
    found = [(each.level, t.say(each)) for each in findings]
    return _Summary(t, verdict.level, t.say(verdict), "", found, charts, list(grids))


def _captioned(charts: dict[str, Chart], *names: str) -> dict[str, Chart]:
    return {f"{name}_figure": charts[name] for name in names if name in charts}


@singledispatch
def _summary(result: object) -> _Summary:
    raise TypeError(type(result))


@_summary.register
def _(model: CreditModel) -> _Summary:
    made = model.training or model.recalibration
    with speaking(words(model.lang).lang):
        shown = (
            _summary(made) if made else _concluded(page_words("training"), model.verdict, (), {})
        )
        shown.text = model.describe()
    return shown


@_summary.register
def _(result: TrainingResult) -> _Summary:
    t = page_words("training")
    charts = _captioned(training.training_charts(t, result), "roc", "calibration")
    grids = training.training_grids(t, result, most=5)
    return _concluded(
        t, result.verdict, result.findings, charts, grids["ranking"], grids["importance"]
    )


@_summary.register
def _(result: Comparison) -> _Summary:
    t = page_words("comparison")
    charts = {"auc_figure": comparison.auc_chart(t, result)}
    return _concluded(
        t, result.verdict, result.findings, charts, comparison.comparison_grids(t, result)["table"]
    )


@_summary.register
def _(result: Monitoring) -> _Summary:
    t = page_words("monitoring")
    charts = _captioned(monitoring.monitoring_charts(t, result), "score", "calibration", "roc")
    return _concluded(
        t,
        result.verdict,
        result.findings,
        charts,
        monitoring.monitoring_grids(t, result, most=5)["stability"],
    )


@_summary.register
def _(result: Recalibration) -> _Summary:
    t = page_words("recalibration")
    charts = recalibration.recalibration_charts(t, result)
    grids = recalibration.recalibration_grids(t, result)
    drawn = {"grade_figure": charts["grades"]} if "grades" in charts else {}
    return _concluded(t, result.verdict, result.findings, drawn, grids["settings"])


@_summary.register
def _(result: Portfolio) -> _Summary:
    book = portfolio.BookSummary(result)
    charts = {"histogram": portfolio.histogram(result, book.t)} if result.tails else {}
    grids = book.grids(0, 0)
    return _Summary(
        book.t,
        "note",
        *book.headline(),
        book.findings(),
        charts,
        [grids["losses"], grids["stages"]],
    )


@_summary.register
def _(result: Offers) -> _Summary:
    offers = OfferSummary(result)
    charts, grids = {"profit_figure": offers.profit_chart()}, [offers.grids(0, 0)["outcomes"]]
    return _Summary(offers.t, "note", offers.headline(), "", offers.findings(), charts, grids)


@_summary.register
def _(result: Inspection) -> _Summary:
    t = page_words("commands")
    found = [
        ("alarm", text)
        for text in (*result.problems, *(t.say(leak.message) for leak in result.leaks))
    ]
    notes = [("note", text) for text in result.notes]
    return _Summary(
        t,
        "alarm" if found else "note",
        result.reading,
        "",
        found + notes,
        {},
        [columns_grid(t, result)],
    )
