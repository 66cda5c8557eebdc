import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import lendwood
from benchmarks import books
from lendwood import LendwoodError, LendwoodWarning
from tests.panels import firms


@pytest.fixture(scope="module")
def parent():
    return lendwood.train(books.book(1), risky=1)


def pds(model, rows):
    return model.score(rows, reasons=False)["pd"].to_numpy()


def test_half_of_a_worse_book_mends_the_model_for_the_other_half(parent, tmp_path):
    later = books.doubled(books.book(2, 2000), 1)
    with pytest.warns(LendwoodWarning, match="too low"):
        assert lendwood.monitor(parent, later[1000:]).remedy == "recalibrate"
    lendwood.recalibrate(parent, later[:1000], output=tmp_path / "new")
    model = lendwood.load(tmp_path / "new")
    result = lendwood.monitor(model, later[1000:])
    assert (result.verdict.level, model.parent) == ("good", parent.id)
    assert (
        min(result.outcomes.backtest.jeffreys_p, result.outcomes.backtest.hosmer_lemeshow_p) > 0.01
    )
    assert pds(model, later[:1000]).mean() == pytest.approx(later["risky"][:1000].mean(), rel=0.01)
    np.testing.assert_array_equal(model.ensemble.forest.value, parent.ensemble.forest.value)


@pytest.mark.parametrize(("rows", "code"), [(400, "level_refitted"), (2000, "slope_refitted")])
def test_the_slope_moves_only_where_the_defaults_suffice(parent, rows, code):
    model = lendwood.recalibrate(parent, books.book(2, rows))
    assert model.recalibration.verdict.code == code
    assert (model.calibration.slope == parent.calibration.slope) == (code == "level_refitted")


def test_without_data_it_gives_what_training_would_have(parent):
    choices, rows = {"default_rate": 0.02, "grades": "A=1%,B=5%,C=100%"}, books.book(2)
    model, trained = (
        lendwood.recalibrate(parent, **choices),
        lendwood.train(books.book(1), risky=1, **choices),
    )
    np.testing.assert_allclose(pds(model, rows), pds(trained, rows), rtol=0.01)
    assert (model.cutoff, model.grades) == (trained.cutoff, trained.grades)


def test_a_chosen_cutoff_and_scale_stay(parent):
    chosen, rows = (
        lendwood.recalibrate(parent, cost_ratio=4, grades={"A": 0.1, "B": 1}),
        books.book(2),
    )
    np.testing.assert_array_equal(pds(chosen, rows), pds(parent, rows))
    later = lendwood.recalibrate(chosen, rows)
    assert (later.cutoff, later.grades.names, later.parent) == (0.2, ("A", "B"), chosen.id)


def test_decisions_before_and_after_are_those_of_score(parent):
    rows = books.book(2)
    model = lendwood.recalibrate(parent, rows, cutoff=0.3)
    before, after = (pds(each, rows) >= each.cutoff for each in (parent, model))
    shares = {(c.before, c.after): c.share for c in model.recalibration.decisions}
    assert shares["refuse", "approve"] == pytest.approx(np.mean(before & ~after))


def test_approved_loans_do_not_drag_the_default_rate_down(parent):
    rows = books.book(2, 6000)
    model = lendwood.recalibrate(parent, rows.filter(pds(parent, rows) < parent.cutoff))
    assert model.cutoff == pytest.approx(parent.cutoff, rel=0.3)


def test_a_lost_ranking_is_an_alarm(parent):
    with pytest.warns(LendwoodWarning, match="has fallen"):
        model = lendwood.recalibrate(
            parent, books.book(2, 2000).with_columns(pl.col("risky").shuffle(1))
        )
    assert model.calibration.slope == parent.calibration.slope


def test_a_model_of_version_1_can_be_recalibrated(tmp_path):
    path = Path(__file__).parents[1] / "data" / "version-1-scorecard.lendwood"
    old = lendwood.load(path)
    lendwood.recalibrate(path, default_rate=old.calibration.default_rate, output=tmp_path / "m")
    new = lendwood.load(tmp_path / "m")
    assert (new.parent, new.calibration.intercept) == (
        old.id,
        pytest.approx(old.calibration.intercept, abs=0.1),
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "Give later outcomes, or one of"),
        (books.book(2).drop("risky"), "no outcomes in a column 'risky'"),
        (books.book(2, 30), "needs 10 risky and 10 non-risky"),
    ],
)
def test_bad_requests(parent, data, message):
    with pytest.raises(LendwoodError, match=message):
        lendwood.recalibrate(parent, data)


def test_the_command_writes_both_files_and_never_over_the_parent(parent, cli, tmp_path):
    parent.save(tmp_path / "old.lendwood")
    books.book(2).write_csv(tmp_path / "later.csv")
    run = cli("recalibrate", "old.lendwood", "later.csv", "-o", "new.lendwood", "--json")
    assert json.loads(run.stdout)["parent"] == parent.id
    assert parent.id in (tmp_path / "new.html").read_text("utf-8")
    assert (
        "Grades after"
        in cli("recalibrate", "old.lendwood", "--cutoff", 0.2, "-o", "new.lendwood").stdout
    )
    cli("recalibrate", "old.lendwood", "--cutoff", 0.2, "-o", "old.lendwood", status=1)


def test_a_report_beside_the_model_is_never_left_stale(tmp_path):
    lendwood.train(firms(200), risky=1, output=tmp_path / "m.lendwood", report=tmp_path / "m.html")
    model = lendwood.train(firms(200, 2), risky=1, output=tmp_path / "m.lendwood")
    assert model.id in (tmp_path / "m.html").read_text("utf-8")
    with pytest.raises(LendwoodError, match="overwrite"):
        lendwood.monitor(model, firms(50), report=tmp_path / "m.html")
