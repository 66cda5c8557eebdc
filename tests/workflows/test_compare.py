import json
from pathlib import Path

import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import lendwood
from lendwood import LendwoodError
from tests.panels import firms, panel

DATA = Path(__file__).parents[1] / "data"
EXAMPLES = Path("/usr/share/doc/weka/examples")


def assert_equals_weka(results, recorded, risky_is_first):
    answers = json.loads(recorded.read_text())["cross_validation"]
    found = {r["method"] + (f"@{r['rate']}" if r["rate"] else ""): r for r in results}
    assert set(found) == set(answers) - {"rab-stump"}
    for key, result in found.items():
        caught, missed, passed, refused = result["counts"].values()
        if risky_is_first:
            assert [[caught, missed], [refused, passed]] == answers[key]["confusion"], key
        else:
            assert [[passed, refused], [missed, caught]] == answers[key]["confusion"], key
        weighted = [answers[key][f"weighted_{name}"] for name in ("tp_rate", "fp_rate", "f")]
        assert list(result["weighted"].values()) == pytest.approx(weighted, abs=1e-8)


def declared_classes(path):
    last = [line for line in path.read_text().splitlines() if line.lower().startswith("@attr")][-1]
    return [label.strip(" '") for label in last[last.index("{") + 1 : last.index("}")].split(",")]


@pytest.mark.parametrize("risky", [0, 1])
def test_weka_command_gives_the_recorded_matrices_whichever_class_is_risky(cli, risky):
    path = DATA / "simulated.arff"
    printed = cli("compare", path, "--risky", declared_classes(path)[risky], "--weka", "--json")
    assert_equals_weka(json.loads(printed.stdout)["results"], DATA / "simulated.json", risky == 0)


@pytest.mark.parametrize(
    ("name", "risky"), [("sme-377", 0), ("credit-g", 1), ("labor", 0), ("breast-cancer", 1)]
)
def test_weka_gives_the_recorded_matrices_on_real_data(shared, name, risky):
    path = (shared / "data" if name == "sme-377" else EXAMPLES) / f"{name}.arff"
    if not path.exists():
        pytest.skip("Debian's weka package, which has this file, is not installed")
    result = lendwood.compare(path, risky=declared_classes(path)[risky], weka=True)
    assert_equals_weka(result.to_json()["results"], shared / "weka" / f"{name}.json", risky == 0)


def test_the_table_takes_each_methods_most_accurate_rate():
    result = lendwood.compare(firms(200), risky=1, folds=3, members=3, rounds=2)
    methods = [row.method for row in result.table]
    assert methods == ["dt", "rs", "rab", "rs-rab", "tuned-rs-rab", "scorecard"]
    sweep = [row for row in result.results if row.method == "rs"]
    assert [row.rate for row in sweep] == [0.5, 0.6, 0.7, 0.8, 0.9]
    assert result.table[1].counts.accuracy == max(row.counts.accuracy for row in sweep)
    assert "best_rate" in [found.code for found in result.findings]
    assert result.leads[0].method == max(result.table, key=lambda row: row.auc).method


def test_predictions_reproduce_the_figures(tmp_path):
    path = tmp_path / "out.csv"
    (row,) = lendwood.compare(firms(), risky=1, method="rab", repeats=2, predictions=path).results
    saved = pl.read_csv(path)
    first, second = saved.partition_by("repeat")
    assert first["row"].to_list() == list(range(1, 601))
    assert not first["fold"].equals(second["fold"])
    aucs = [roc_auc_score(part["risky"], part["pd"]) for part in (first, second)]
    assert row.auc == pytest.approx(sum(aucs) / 2)
    assert row.counts.risky_caught == len(saved.filter(risky=1, decision="refuse"))


def test_firms_stay_whole_and_random_folds_are_named_optimistic():
    result = lendwood.compare(panel(60, signal=0), risky=1, method="rs-rab", rate=0.6, folds=5)
    assert result.predictions.group_by("firm").n_unique()["fold"].max() == 1
    assert result.random_folds[0].auc > 0.9 > 0.65 > result.table[0].auc
    assert result.verdict.code == "none_has_skill"
    assert any("optimistic" in found.text() for found in result.findings)


def test_a_clear_lead_and_one_within_noise():
    data = firms(1500)
    assert lendwood.compare(data, risky=1, method="dt,scorecard").verdict.code == "clear_lead"
    close = lendwood.compare(firms(200), risky=1, method=["tuned-rs-rab", "scorecard"], folds=3)
    assert close.verdict.code == "lead_within_noise"


def test_threads_do_not_change_the_result():
    one, many = (
        lendwood.compare(firms(200), risky=1, method="rs-rab", rate=0.5, n_jobs=n) for n in (1, 3)
    )
    assert one.to_json() == many.to_json()


def test_command_prints_table_2_and_the_sweep(cli, tmp_path):
    firms(200).write_csv(tmp_path / "in.csv")
    run = cli("compare", "in.csv", "--risky", 1, "--method", "rs", "--report", "c.html")
    assert "Firm: 'firm'" in run.stderr
    for words in ("Type II", "Figure 2", "most accurate rate", "Verdict"):
        assert words in run.stdout
    assert "<svg" in (tmp_path / "c.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weka": True, "firm": "firm"}, "weka=True cannot take firm="),
        ({"weka": True, "method": "scorecard"}, "only the paper's methods"),
        ({"method": "forest"}, "or scorecard, not 'forest'"),
        ({"folds": 1}, "folds= must be at least 2"),
        ({"folds": 50}, "Too few risky rows for 50 folds"),
        ({"repeats": 0}, "repeats= must be at least 1"),
        ({"rate": 1.5}, "rate= must be above 0 and at most 1"),
        ({"method": "dt", "rate": 0.5}, "rate= applies only where method= is rs or rs-rab"),
        ({"predictions": "out.txt"}, "Cannot tell the format"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(LendwoodError, match=message):
        lendwood.compare(firms(60), risky=1, **options)
