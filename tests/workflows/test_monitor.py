import json

import polars as pl
import pytest

import lendwood
from lendwood import LendwoodError
from tests.panels import firms, panel


@pytest.fixture(scope="module")
def model():
    return lendwood.train(firms(2000), risky=1)


def codes(result):
    return {found.code for found in result.findings}


@pytest.mark.parametrize("method", ["tuned-rs-rab", "dt", "rs-rab"])
def test_neither_the_training_firms_nor_others_like_them_have_drifted(method):
    model = lendwood.train(firms(500), risky=1, method=method)
    for seed in (1, 2):
        result = lendwood.monitor(model, firms(500, seed).drop("risky"))
        assert result.verdict.code == "stable_so_far"
        assert result.outcomes is None


def test_a_shifted_column_is_named(model):
    result = lendwood.monitor(model, firms(1000, seed=2, shift=1.5).drop("risky"))
    assert (result.columns[0].name, result.columns[0].status) == ("debt", "alarm")
    assert [column.status for column in result.columns[1:]] == ["stable"] * 3
    assert result.score.status != "stable"
    assert result.verdict.level == "alarm"


def test_wholly_new_categories_give_a_large_finite_psi(model):
    result = lendwood.monitor(model, firms(300, seed=2).with_columns(sector=pl.lit("software")))
    assert 5 < result.columns[0].psi < 30
    assert "column_alarm" in codes(result)
    assert result.flagged_rows == 300


def test_outcomes_add_the_back_tests(model):
    assert lendwood.monitor(model, firms(1000, seed=2)).verdict.code == "stable"
    assert "pd_too_low" in codes(lendwood.monitor(model, firms(1000, seed=2, level=0)))
    shuffled = firms(1000, seed=2).with_columns(pl.col("risky").shuffle(1))
    assert "auc_fell" in codes(lendwood.monitor(model, shuffled))


def test_back_tests_that_training_rows_flatter_are_named_as_such():
    model = lendwood.train(panel(), risky=1, method="rs-rab")
    assert "training_data" in codes(lendwood.monitor(model, panel()[1:]))
    assert "training_data" not in codes(lendwood.monitor(model, panel(seed=2)))


def test_outcomes_may_be_partly_known_or_all_alike(model):
    data = firms(200, seed=2).with_columns(pl.when(pl.int_range(200) < 30).then(0).alias("risky"))
    result = lendwood.monitor(model, data)
    assert sum(row.rows for row in result.outcomes.backtest.grades) == 30
    assert sum(row.rows for row in result.grades) == 200
    assert "one_outcome" in codes(result)


def test_one_row_can_be_monitored(model):
    result = lendwood.monitor(model, firms(1, seed=2).drop("risky"))
    assert result.verdict.level == "good"
    assert "few_rows" in codes(result)


def test_migration_and_exposure():
    model = lendwood.train(panel(), risky=1, method="scorecard")
    data = panel(80, quarters=2, seed=2).with_columns(exposure=pl.int_range(160) == 0)
    result = lendwood.monitor(model, data)
    place = {name: position for position, name in enumerate(model.grades.names)}
    grades = [place[grade] for grade in model.score(data)["grade"]]
    (moved,) = result.migrations
    assert (moved.from_period, moved.to_period, moved.firms) == ("2020Q1", "2020Q2", 80)
    assert (
        moved.downgraded == sum(a < b for a, b in zip(grades[::2], grades[1::2], strict=True)) / 80
    )
    assert result.exposure_concentration.index == pytest.approx(1)


def test_the_exit_status_tells_a_scheduler(model, cli, tmp_path):
    model.save(tmp_path / "m")
    firms(500, seed=2).write_csv(tmp_path / "same.csv")
    firms(500, seed=2, shift=2).write_csv(tmp_path / "moved.csv")
    assert "No alarm" in cli("monitor", "m", "same.csv").stdout
    run = cli("monitor", "m", "moved.csv", "--json", "--report", "r.html", status=3)
    assert json.loads(run.stdout)["status"] == "alarm"
    assert (tmp_path / "r.html").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "defaulted"}, "no column 'defaulted' for target="),
        ({"correlation": 1}, "correlation= must be"),
        ({"exposure": "debt"}, "is not an amount"),
    ],
)
def test_bad_options(model, options, message):
    with pytest.raises(LendwoodError, match=message):
        lendwood.monitor(model, firms(50), **options)
