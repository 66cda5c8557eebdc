"""Unchanged books are quiet, and changed ones are not. benchmarks/validation.py has many more."""

import numpy as np
import polars as pl
import pytest

import lendwood
from benchmarks import books
from tests.panels import firms

pytestmark = pytest.mark.filterwarnings("ignore::lendwood.LendwoodWarning")


@pytest.fixture(scope="module")
def model():
    return lendwood.train(books.book(1, 2000), risky=1)


def codes(result):
    return {found.code for found in result.findings}


@pytest.mark.parametrize("kind", books.UNCHANGED)
def test_an_unchanged_book_raises_no_alarm(kind):
    result = lendwood.monitor(*books.unchanged(kind, seed=1))
    assert result.verdict.level != "alarm"
    assert (result.approved_below is not None) == ("approved" in kind)


@pytest.mark.parametrize(
    ("change", "code", "remedy"),
    list(
        zip(
            books.CHANGES,
            ["column_alarm", "column_alarm", "pd_too_low"],
            ["retrain", "retrain", "recalibrate"],
            strict=True,
        )
    ),
)
def test_a_change_is_an_alarm_and_a_warning_with_a_remedy(change, code, remedy):
    model, later = books.changed(change, seed=2)
    with pytest.warns(lendwood.LendwoodWarning):
        result = lendwood.monitor(model, later)
    assert (result.verdict.level, code in codes(result), result.remedy) == ("alarm", True, remedy)


def test_a_lost_ranking_needs_retraining(model):
    later = books.book(2).with_columns(pl.col("risky").shuffle(1))
    assert lendwood.monitor(model, later).remedy == "retrain"


def test_every_quarter_of_the_demo_is_quiet(tmp_path):
    folder = lendwood.demo(tmp_path, run=lambda step: None)
    inputs = {name: folder / f"{name}.csv" for name in ("statements", "links", "events")}
    rows = lendwood.indicators(**inputs).frame
    model = lendwood.train(rows, risky=1, default_rate=0.03)
    levels = {lendwood.monitor(model, part).verdict.level for part in rows.partition_by("period")}
    assert "alarm" not in levels
    assert (
        len(
            {
                lendwood.monitor(model, part).verdict.code
                for part in (rows, rows[1:], rows.reverse())
            }
        )
        == 1
    )


def test_row_order_changes_nothing(model):
    later = books.book(2, 300, quarters=3)
    first, second = (
        lendwood.monitor(model, rows).to_json()
        for rows in (later, later.sample(fraction=1, shuffle=True, seed=1))
    )
    assert first.pop("data")["rows"] == second.pop("data")["rows"]
    assert first == second


@pytest.mark.parametrize("share", [0.5, 0.9, 0.97])
def test_a_lopsided_column_shows_its_change(share):
    draws = np.random.default_rng(0)

    def rows(seed, flag, factor):
        late = (draws.random(1000) > share) * draws.integers(1, 20, 1000) * factor
        return firms(1000, seed).with_columns(audited=(draws.random(1000) < 0.95) * flag, late=late)

    model = lendwood.train(rows(1, 1, 1), target="risky", risky=1, method="scorecard")
    alarmed = {
        c.name for c in lendwood.monitor(model, rows(2, 0, 30)).columns if c.status == "alarm"
    }
    assert alarmed == {"audited", "late"}
    assert lendwood.monitor(model, rows(2, 1, 1)).verdict.level == "good"


def test_a_column_stuck_at_a_few_values_is_not_excused_as_shared(model):
    stuck = np.array([3.1234, 3.5678, 4.9012, 5.3456, 6.7891])[np.arange(1000) % 5]
    assert (
        lendwood.monitor(model, books.book(2).with_columns(x3=stuck)).columns[0].status == "alarm"
    )


def test_a_change_among_approved_loans_is_still_caught(model):
    later = books.book(2, 3000)
    approved = later.filter(model.score(later, reasons=False)["pd"] < model.cutoff)
    assert "pd_too_low" in codes(lendwood.monitor(model, books.doubled(approved, 1)))
    assert "column_alarm" in codes(lendwood.monitor(model, approved.with_columns(pl.col("x3") + 1)))


def test_outcomes_of_approved_loans_alone_are_judged_under_the_cutoff(model):
    later = books.book(2, 3000)
    is_approved = model.score(later, reasons=False)["pd"] < model.cutoff
    result = lendwood.monitor(
        model, later.with_columns(pl.when(is_approved).then("risky").alias("risky"))
    )
    assert (result.verdict.level, result.approved_below) == ("good", None)
    assert result.outcomes.approved_below == model.cutoff


def test_an_anchor_that_the_book_belies_is_an_alarm():
    model = lendwood.train(firms(2000), risky=1, default_rate=0.03)
    assert "pd_too_low" in codes(lendwood.monitor(model, books.at_rate(firms(3000, 2), 0.07)))


def test_the_report_says_what_was_done(model, tmp_path):
    later = books.doubled(books.book(2), 1).with_columns(
        pl.col("sector").replace("mining", "software")
    )
    result = lendwood.monitor(model, later, correlation=0.15, report=tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "asset correlation of 0.15" in page
    assert "pd_may_be_low" in codes(result)
    assert result.columns[0].bins[-1] == "(new)"
    assert ">new</text>" in page
    for column in result.columns:
        assert (column.status == "alarm") == (column.psi > max(0.25, column.alarm_noise))


@pytest.mark.parametrize("failed", [None, 0.0, pl.col("core_1") * 1000])
def test_a_failed_feed_of_core_figures_is_an_alarm(failed):
    model = lendwood.train(books.book(1, cores=12), risky=1, method="scorecard")
    result = lendwood.monitor(
        model, books.book(2, cores=12).with_columns(core_1=failed).drop("risky")
    )
    assert (result.columns[0].name, result.columns[0].status) == ("core_1", "alarm")


def test_a_few_overrides_leave_it_a_book_of_approved_loans(model):
    later = books.book(2, 3000)
    is_kept = (model.score(later, reasons=False)["pd"] < model.cutoff) | pl.Series(
        np.arange(3000) % 10 == 0
    )
    result = lendwood.monitor(model, later.filter(is_kept))
    assert (result.verdict.level, result.approved_below) == ("good", model.cutoff)
