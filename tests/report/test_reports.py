"""Each report in headless Chromium. `visit` fails a test on a request or a console error."""

import re

import numpy as np
import polars as pl
import pytest

import lendwood
from lendwood.report.comparison import write_comparison_report
from lendwood.report.monitoring import write_monitoring_report
from lendwood.report.training import write_training_report
from lendwood.wording.messages import speaking
from tests.applicants import MARKUP, QUOTED, simulate

COLUMNS = {"risky": 1, "target": "risky", "categorical": ["region"]}
both_languages = pytest.mark.parametrize("lang", ["en", "zh"])


def panel(seed=0):
    """200 firms over four years."""
    rows = np.arange(800)
    return simulate(800, seed).with_columns(firm=rows % 200, period=2020 + rows // 200)


@pytest.fixture(scope="module")
def model():
    return lendwood.train(panel(), default_rate=0.03, **COLUMNS)


@pytest.fixture(scope="module")
def comparison():
    return lendwood.compare(panel(), method=["dt", "rs", "scorecard"], folds=3, **COLUMNS)


@pytest.fixture
def read(visit, tmp_path):
    """Write a report, open it, and check what holds for all of them."""

    def write_and_open(write, result, lang="en"):
        with speaking(lang):
            write(result, tmp_path / "report.html")
        page = visit(tmp_path / "report.html")
        assert page.locator(".headline").inner_text() == result.verdict.text(lang)
        findings = page.locator(".findings li > :last-child").all_text_contents()
        assert findings == [found.text(lang) for found in result.findings]
        assert page.locator("script, img").count() == 0
        assert not re.search(r"\b(nan|inf)\b|\{\w+\}", page.locator("body").inner_html())
        page.emulate_media(media="print")
        page.set_viewport_size({"width": 673, "height": 900})  # A4 inside its margins
        assert page.evaluate("document.documentElement.scrollWidth") == 673
        return page

    return write_and_open


def rows(page, selector):
    return [row.split("\t") for row in page.locator(f"{selector} tbody tr").all_inner_texts()]


@both_languages
def test_the_training_report_shows_the_result(read, model, lang):
    page, validation = read(write_training_report, model.training, lang), model.training.validation
    shown = validation.performance, validation.out_of_time.performance, validation.random_folds
    assert [row[3] for row in rows(page, "#ranking")] == [f"{p.auc:.3f}" for p in shown]
    grades = [(row.grade, str(row.rows)) for row in validation.backtest.grades]
    assert [(row[0], row[2]) for row in rows(page, "#grading")] == grades
    assert page.locator("#decisions .chosen td").first.inner_text() == f"{model.cutoff:.2%}"
    assert [row[0] for row in rows(page, "#over_time")] == [p.period for p in validation.periods]
    assert {MARKUP, QUOTED} <= {row[0] for row in rows(page, "#drivers")}
    assert page.locator("#drivers svg").count() == len(model.training.effects)
    assert model.training.data.values_sha256 in page.locator("#provenance").inner_text()


def test_the_chinese_report_has_no_english_sentence(read, model):
    text = read(write_training_report, model.training, "zh").locator("body").inner_text()
    assert not re.findall(r"[A-Za-z]+ [a-z]+ [a-z]+", text)


def test_the_drawn_roc_curve_has_the_reported_area(read, model):
    page = read(write_training_report, model.training)
    points = page.locator("#ranking svg polyline").first.get_attribute("points")
    x, y = np.array([point.split(",") for point in points.split()], float).T
    area = np.trapezoid((y - y[0]) / (y[-1] - y[0]), (x - x[0]) / (x[-1] - x[0]))
    assert area == pytest.approx(model.validation["auc"], abs=0.005)


@pytest.mark.parametrize("method", ["scorecard", "dt"])
def test_a_model_without_skill_firms_or_periods_has_a_report(read, method):
    data = simulate(200).with_columns(risky=np.arange(200) % 2)
    page = read(write_training_report, lendwood.train(data, method=method, **COLUMNS).training)
    assert "no skill" in page.locator(".verdict.alarm").inner_text()
    assert "no period column" in page.locator("#over_time").inner_text()


@both_languages
def test_the_comparison_has_table_2_and_figure_2(read, comparison, lang):
    page = read(write_comparison_report, comparison, lang)
    counts = [row.counts for row in comparison.table]
    figures = [
        [f"{c.accuracy:.2%}", f"{c.type_i_error:.1%}", f"{c.type_ii_error:.1%}"] for c in counts
    ]
    assert [row[2:5] for row in rows(page, ".unnumbered")] == figures
    assert {"en": "Scorecard", "zh": "评分卡"}[lang] in page.locator(".headline").inner_text()
    assert page.locator("#sweep svg").count() == 4
    assert page.locator("#sweep svg").first.locator("circle").count() == 5  # the rates of RS


def test_a_weka_run_of_one_method_has_its_weighted_figures(read):
    result = lendwood.compare(simulate(200), method=["dt"], weka=True, risky=1)
    page = read(write_comparison_report, result)
    assert rows(page, "#methods")[-1][2] == f"{result.table[0].counts.weighted.fp_rate:.1%}"
    assert page.locator("#sweep svg").count() == 0


@both_languages
def test_the_monitoring_report_shows_drift_migration_and_back_tests(read, model, lang):
    result = lendwood.monitor(model, panel(seed=1).with_columns(pl.col(MARKUP) + 2))
    page = read(write_monitoring_report, result, lang)
    assert rows(page, "#stability")[1][:3:2] == [MARKUP, f"{result.columns[0].psi:.3f}"]
    assert page.locator("#stability .badge.alarm").count() >= 1
    cells = page.locator("td.heat").all_inner_texts()
    assert sum(int(cell) for cell in cells if cell != "·") == result.migrations[-1].firms
    assert page.locator("#backtests svg").count() == 4


@pytest.mark.parametrize(("outcomes", "charts"), [({}, 0), ({"risky": 0}, 1)])
def test_monitoring_works_before_any_firm_has_defaulted(read, model, outcomes, charts):
    data = simulate(40, seed=2).drop("risky").with_columns(**outcomes)
    page = read(write_monitoring_report, lendwood.monitor(model, data))
    assert page.locator("#backtests svg").count() == charts
