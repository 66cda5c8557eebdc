"""Weights, periods, ratings, the benchmark and the weights of evidence."""

import json

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import lendwood
from lendwood import LendwoodError, LendwoodWarning
from lendwood.schema.ratings import RATINGS
from tests.panels import firms, panel


def codes(model):
    return {found.code for found in model.training.findings}


@pytest.mark.parametrize("method", ["tuned-rs-rab", "scorecard", "rs-rab"])
def test_a_weight_of_n_is_n_copies(method):
    rows = firms(300).drop("firm")
    times = np.where(rows["risky"], 1, np.random.default_rng(0).integers(20, 60, 300))
    weighted = lendwood.train(
        rows.with_columns(w=times), target="risky", risky=1, weight="w", method=method
    )
    repeated = lendwood.train(rows[np.arange(300).repeat(times)], risky=1, method=method)
    assert weighted.score(firms(100, 2)).equals(repeated.score(firms(100, 2)))
    assert weighted.validation == repeated.validation
    figures = weighted.validation
    assert figures["mean_pd"] == pytest.approx(np.average(rows["risky"], weights=times), rel=0.15)
    assert figures["auc"] > (0.65 if method == "rs-rab" else 0.75)
    for grade in (g for g in figures["backtest"]["grades"] if g["rows"]):
        assert grade["risky_rate"] == pytest.approx(grade["risky_rows"] / grade["rows"])


def test_the_out_of_time_test_takes_the_latest_stretch_with_enough_defaults():
    days = np.datetime64("2018-01-01") + np.sort(np.random.default_rng(0).integers(0, 1826, 1500))
    later = lendwood.train(firms(1500).with_columns(date=days), target="risky", risky=1).validation[
        "out_of_time"
    ]
    assert later["period"].endswith("–2022-12")
    assert 50 <= later["risky_rows"] < 70


def test_periods_may_be_numbered_and_the_last_may_be_thin():
    numbers = np.append(np.arange(599) % 13 + 1, 14)
    model = lendwood.train(firms().with_columns(period=numbers), target="risky", risky=1)
    later = model.validation["out_of_time"]
    assert (model.schema.period, later["period"][-3:], later["dropped_rows"]) == (
        "period",
        "–14",
        0,
    )
    assert [line["period"] for line in model.validation["periods"]] == [
        str(n) for n in range(1, 15)
    ]
    assert len(lendwood.monitor(model, firms(seed=2).with_columns(period=numbers)).periods) == 14


@pytest.mark.parametrize("method", ["tuned-rs-rab", "scorecard"])
def test_a_worse_rating_never_lowers_the_pd(method):
    rows, scale = firms(800), RATINGS[1:-3:2]
    # Against the scale at its bad end, so that only a constraint can keep the order.
    place = np.where(rows["risky"], 4, np.random.default_rng(0).integers(len(scale), size=800))
    place[::3] = np.arange(267) % len(scale)
    model = lendwood.train(
        rows.with_columns(rating=np.array(scale)[place]), target="risky", risky=1, method=method
    )
    pds = [model.score(rows.with_columns(rating=pl.lit(r)), reasons=False)["pd"] for r in RATINGS]
    assert (np.diff(pds, axis=0) >= 0).all()


def test_a_leak_is_a_warning_and_shows_in_the_model(tmp_path):
    with pytest.warns(LendwoodWarning, match="leak"):
        model = lendwood.train(
            firms().with_columns(lost=pl.col("risky") * 5),
            target="risky",
            risky=1,
            output=tmp_path / "m",
        )
    assert "cannot be trusted" in repr(model)
    assert repr(lendwood.load(tmp_path / "m")) == repr(model)


def test_predictions_are_out_of_fold():
    data = panel().with_columns(pl.when(pl.int_range(1200) > 4).then("risky"))
    model = lendwood.train(data, risky=1)
    rows = model.predictions
    assert rows["firm"].equals(data["firm"].gather(rows["row"] - 1))
    assert (rows["row"][0], rows.group_by("firm").n_unique()["fold"].max()) == (6, 1)
    assert ((rows["pd"] - rows["risky"]) ** 2).mean() == pytest.approx(model.validation["brier"])


def scored_by_the_lender(rows=800, seed=1):
    """`score` falls as risk rises, and is blank for a tenth."""
    score = (100 * pl.col("R1") + 20 * pl.col("noise")).round()
    return firms(rows, seed).with_columns(score=pl.when(pl.int_range(rows) % 10 > 0).then(score))


def test_the_benchmark_is_no_predictor_and_is_judged_on_the_same_rows():
    data = scored_by_the_lender()
    model = lendwood.train(data, target="risky", risky=1, benchmark="score")
    contest, rated = model.training.benchmark, data.drop_nulls()
    figures = contest.figures
    assert "score" not in model.schema.names
    assert (figures.rows, figures.higher_is_riskier) == (720, False)
    assert figures.benchmark_auc == pytest.approx(roc_auc_score(rated["risky"], -rated["score"]))
    assert (
        0
        < figures.lead.interval[0]
        < figures.auc - figures.benchmark_auc
        < figures.lead.interval[1]
    )
    assert "beats_benchmark" in codes(model)
    _, theirs_alone, ours_alone, _ = figures.swaps
    assert abs(theirs_alone.rows - ours_alone.rows) < 5
    refused = contest.firms.filter(decision="refuse")
    assert (len(refused), refused["risky"].mean()) == (
        ours_alone.rows,
        pytest.approx(ours_alone.risky_rate),
    )
    assert (refused["benchmark"].cast(float) > float(figures.refused_from)).all()


def test_monitor_takes_a_benchmark_of_grades(cli, tmp_path):
    lendwood.train(firms(), risky=1, output=tmp_path / "m")
    grade = (14 - pl.col("R1").rank() // 50).cast(int)
    later = firms(seed=2).with_columns(grade="G" + grade.cast(str), place=grade)
    later.with_columns(word=pl.col("sector")).write_csv(tmp_path / "later.csv")
    run = cli("monitor", "m", "later.csv", "--benchmark", "grade", "--json", "--report", "r.html")
    found = json.loads(run.stdout)["benchmark"]
    assert found["benchmark_auc"] == pytest.approx(roc_auc_score(later["risky"], later["place"]))
    assert found["firms"][0]["firm"] in (tmp_path / "r.html").read_text("utf-8")
    assert (
        "no plain order" in cli("monitor", "m", "later.csv", "--benchmark", "word", status=1).stderr
    )
    cli(
        "monitor",
        "m",
        "later.csv",
        "--benchmark",
        "word",
        "--ordered",
        "word=retail,farming,mining",
    )


def test_a_benchmark_without_values_is_refused():
    with pytest.raises(LendwoodError, match="fewer than two different"):
        lendwood.train(firms().with_columns(s=1), target="risky", risky=1, benchmark="s")


def test_one_column_that_does_it_all_is_named():
    assert "one_column" in codes(lendwood.train(panel(), risky=1))
    assert "one_column" not in codes(lendwood.train(firms(2000), risky=1))


def test_weights_of_evidence_by_hand():
    data = firms()
    evidence = {each.column: each for each in lendwood.train(data, risky=1).training.evidence}
    sectors = data.group_by("sector").agg(
        good=(1 - pl.col("risky")).sum(), bad=pl.col("risky").sum()
    )
    good, bad = (
        sectors.sort("sector")[key].to_numpy() / sectors[key].sum() for key in ("good", "bad")
    )
    assert [b.woe for b in evidence["sector"].bins] == pytest.approx(np.log(good / bad))
    assert evidence["sector"].information_value == pytest.approx((good - bad) @ np.log(good / bad))
    assert (
        evidence["noise"].information_value
        < evidence["noise"].noise
        < evidence["R1"].information_value
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_a_lender_s_own_grades_keep_their_order_whichever_way_they_run(sign):
    rows = firms(800).with_columns(
        grade="G" + ((sign * pl.col("debt")).rank() // 67).cast(int).cast(str)
    )
    model = lendwood.train(rows.drop("debt"), target="risky", risky=1)
    pds = [
        model.score(rows.with_columns(grade=pl.lit(f"G{n}")), reasons=False)["pd"]
        for n in range(12)
    ]
    assert (sign * np.diff(pds, axis=0) >= 0).all()
    assert sign * (pds[-1] - pds[0]).mean() > 0.1


def test_a_benchmark_s_codes_are_no_scores_and_its_reversal_is_named():
    coded = scored_by_the_lender().with_columns(pl.col("score").fill_null(9999))
    assert (
        lendwood.train(
            coded, target="risky", risky=1, benchmark="score"
        ).training.benchmark.figures.rows
        == 720
    )
    words = firms().with_columns(
        q=pl.when(pl.col("R1") > 2).then(pl.lit("good")).otherwise(pl.lit("poor"))
    )
    assert "benchmark_reversed" in codes(
        lendwood.train(words, target="risky", risky=1, benchmark="q", ordered="q=poor,good")
    )


def test_a_model_remembers_its_weight_column():
    first, later = (firms(seed=seed).with_columns(w=10 - 9 * pl.col("risky")) for seed in (1, 2))
    model = lendwood.train(first, target="risky", risky=1, weight="w")
    assert lendwood.monitor(model, later).verdict.level == "good"
    assert lendwood.recalibrate(model, later).cutoff == pytest.approx(model.cutoff, rel=0.3)
