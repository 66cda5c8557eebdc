import json

import numpy as np
import polars as pl
import pytest

import lendwood
from lendwood import LendwoodError
from lendwood.studies.training import assessment
from tests.panels import firms, panel


def codes(model):
    return [found.code for found in model.training.findings]


def test_persistent_indicators_unrelated_to_risk_show_no_skill():
    model = lendwood.train(panel(signal=0), risky=1)
    # From one simulated panel to the next, this AUC has a standard deviation of 0.06.
    assert model.validation["auc"] == pytest.approx(0.5, abs=0.15)
    assert "no skill" in model.training.verdict.text()
    assert model.validation["random_folds"]["auc"] > model.validation["auc"] + 0.1
    assert "optimistic_folds" in codes(model)


def test_no_fit_sees_the_rows_that_judge_it(monkeypatch):
    data, jobs, fit_one = panel(), [], assessment._fit_one
    monkeypatch.setattr(
        assessment, "_fit_one", lambda sample, job: jobs.append(job[1]) or fit_one(sample, job)
    )
    later = lendwood.train(data, risky=1, method="scorecard", n_jobs=1).validation["out_of_time"]
    for training, test in jobs[1:6]:
        assert not set(data[training]["firm"]) & set(data[test]["firm"])
    training, test = jobs[-1]
    assert (data[training]["period"].max(), set(data[test]["period"])) == ("2020Q4", {"2021Q4"})
    assert (later["period"], later["training_rows"], later["dropped_rows"]) == ("2021Q4", 600, 450)


def test_too_few_risky_rows_out_of_time_is_said():
    model = lendwood.train(panel(25), risky=1, method="dt", horizon=24)
    assert model.validation["out_of_time"] is None
    assert "no_out_of_time" in codes(model)


@pytest.mark.parametrize("method", ["tuned-rs-rab", "scorecard", "dt", "rs", "rab", "rs-rab"])
def test_validation_foretells_results_on_new_firms(method):
    model, new = lendwood.train(firms(1000), risky=1, method=method), firms(8000, seed=2)
    later = lendwood.monitor(model, new).outcomes.performance
    assert later.auc == pytest.approx(model.validation["auc"], abs=0.05)
    assert later.log_loss == pytest.approx(model.validation["log_loss"], abs=0.05)
    assert later.mean_pd == pytest.approx(later.risky_rate, abs=0.04)


def test_an_anchored_pd_fits_the_portfolio_that_the_sample_was_drawn_from():
    portfolio = firms(60_000, level=-6)
    rate = portfolio["risky"].mean()
    sample = pl.concat([portfolio.filter(risky=1).head(400), portfolio.filter(risky=0).head(700)])
    model = lendwood.train(sample, risky=1, method="scorecard", default_rate=rate, horizon=24)
    assert model.score(portfolio, reasons=False)["pd"].mean() == pytest.approx(rate, rel=0.15)
    assert f"24-month PD, anchored to {rate:.2%}" in model.describe()
    assert "miscalibrated" not in codes(model)
    assert lendwood.monitor(model, portfolio.drop("risky")).verdict.level == "good"


@pytest.mark.parametrize(("rows", "level"), [(15_000, -7.3), (1000, -1.2)])
def test_the_default_cutoff_is_useful_at_any_default_rate(rows, level):
    model = lendwood.train(firms(rows, level=level), risky=1, method="scorecard")
    chosen = model.validation["decisions"]["chosen"]
    assert max(chosen["type_i_error"], chosen["type_ii_error"]) < 0.3


def test_costs_set_the_cutoff():
    assert lendwood.train(firms(200), risky=1, method="dt", cost_ratio=4).cutoff == 0.2


def test_a_leak_is_the_first_finding_and_spoils_the_verdict():
    data = firms(200).with_columns(written_off=pl.col("risky") * 5 + pl.col("noise") / 10)
    model = lendwood.train(data, risky=1, target="risky", method="rab")
    assert model.training.findings[0].figures == {"column": "written_off"}
    assert model.training.verdict.level == "alarm"
    assert model.score(data)["pd"].is_between(0.0005, 1, closed="left").all()


def test_constraints_hold_for_the_pd():
    model = lendwood.train(firms(), risky=1, increasing="noise", decreasing=["r1"])
    grid = firms(1).select(pl.all().gather([0] * 50))
    for column, sign in (("noise", 1), ("R1", -1)):
        pd = model.score(grid.with_columns(**{column: np.linspace(-3, 4, 50)}))["pd"]
        assert (sign * np.diff(pd) >= 0).all()
    assert model.provenance["settings"]["decreasing"] == ["R1"]


def test_rows_of_no_weight_change_nothing():
    data = firms(300).with_columns(w=1.0)
    extra = data.head(40).with_columns(w=0.0, risky=1 - pl.col("risky"))
    plain, padded = (
        lendwood.train(frame, risky=1, target="risky", weight="w", method="rab").validation
        for frame in (data, pl.concat([data, extra]))
    )
    assert plain == padded


def test_importance_finds_the_true_drivers():
    result = lendwood.train(firms(1000), risky=1).training
    assert [item.name for item in result.importance] == ["R1", "debt", "sector", "noise"]
    assert sum(item.share for item in result.group_importance) == pytest.approx(1)
    points = result.effects[0].points
    assert points[0].contribution > 1 > -1 > points[-1].contribution


def test_command_writes_model_report_and_json(cli, tmp_path):
    firms(300).write_csv(tmp_path / "in.csv")
    printed = json.loads(cli("train", "in.csv", "--risky", 1, "-o", "m.lendwood", "--json").stdout)
    assert 0.75 < printed["validation"]["auc"] < 0.92
    assert lendwood.load(tmp_path / "m.lendwood").validation == printed["validation"]
    assert printed["model_id"] in (tmp_path / "m.html").read_text()
    cli("train", "in.csv", "--risky", 1, "-o", "one.lendwood", "--jobs", 1)
    assert (tmp_path / "one.lendwood").read_bytes() == (tmp_path / "m.lendwood").read_bytes()


def test_command_prints_the_scorecards_points(cli, tmp_path):
    firms(300).write_csv(tmp_path / "in.csv")
    run = cli("train", "in.csv", "--risky", 1, "-o", "m", "--method", "scorecard")
    assert "Bins and their points" in run.stdout
    assert "mining" in run.stdout


def test_the_data_is_never_overwritten(cli, tmp_path):
    firms(60).write_csv(tmp_path / "in.csv")
    assert "is an input" in cli("train", "in.csv", "--risky", 1, "-o", "in.csv", status=1).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cutoff": 0.1, "cost_ratio": 5}, "not both"),
        ({"cutoff": 5}, "Write 5% as 0.05"),
        ({"default_rate": float("nan")}, "default_rate= must be above 0.0005"),
        ({"cost_ratio": 0}, "cost_ratio= must be at least"),
        ({"horizon": -1}, "horizon= must be at least 0 and at most 600"),
        ({"lang": "fr"}, "no language 'fr'"),
        ({"rounds": 5}, "rounds= applies only where method= is rab or rs-rab"),
        ({"method": "dt", "increasing": "debt"}, "increasing= applies only"),
        ({"increasing": "sector"}, "categories have no order"),
        ({"increasing": "firm"}, "not a predictor"),
        ({"increasing": "dept"}, "Did you mean 'debt'"),
        ({"increasing": "debt", "decreasing": "debt"}, "named by both"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(LendwoodError, match=message):
        lendwood.train(firms(60), risky=1, **options)


def test_too_few_risky_firms():
    data = panel(20).with_columns(risky=pl.col("firm") < "000003")
    with pytest.raises(LendwoodError, match="Too few risky firms for 5 folds: the data has 3"):
        lendwood.train(data, risky=True)


@pytest.mark.parametrize("method", ["tuned-rs-rab", "rs-rab", "scorecard"])
def test_the_order_of_the_columns_changes_nothing(method):
    data = firms().with_columns(
        sales=(pl.col("noise") * 2 + 0.02 * pl.col("debt")).exp(),
        assets=(pl.col("noise") * 2).exp(),
    )
    data, options = data.drop("debt"), {"target": "risky", "risky": 1, "method": method}
    options |= {} if method == "rs-rab" else {"decreasing": "R1"}
    first, second = (lendwood.train(d, **options) for d in (data, data[:, ::-1]))
    assert first.ensemble.features.ratios or method != "tuned-rs-rab"
    assert first.score(data)["pd"].equals(second.score(data)["pd"])
