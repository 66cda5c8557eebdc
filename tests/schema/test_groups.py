"""Copies and firms are found by measuring, and real categories are left alone."""

import numpy as np
import polars as pl
import pytest

import lendwood
from benchmarks import books
from lendwood.requests.data import Roles
from lendwood.schema.preparation import prepare
from lendwood.tables.read import read_table
from tests.panels import firms, panel


def dataset(frame, **roles):
    return prepare(read_table(frame), Roles(risky=1, target="risky", **roles))


@pytest.mark.parametrize("kind", books.NO_SKILL)
def test_files_without_skill_are_not_said_to_have_it(kind):
    with pytest.warns(lendwood.LendwoodWarning, match="no skill"):
        lendwood.train(books.no_skill(kind, seed=1), risky=1)


@pytest.mark.parametrize(
    "change",
    [pl.col("debt"), pl.col("R1", "debt", "noise").round(2), pl.col("noise").reverse()],
    ids=["identical", "rounded", "one cell changed"],
)
def test_a_copy_shares_its_original_s_fold(change):
    rows = firms(300).drop("firm")
    groups = dataset(pl.concat([rows, rows.with_columns(change)])).firms
    assert np.mean(groups[:300] == groups[300:]) > 0.97
    assert len(set(groups)) > 270


def test_copies_under_new_ids_are_held_out_together_in_both_commands():
    rows = firms(200)
    data = pl.concat([rows, rows.with_columns(pl.col("firm") + "b")])
    trained = lendwood.train(data, risky=1)
    for result in (trained, lendwood.compare(data, risky=1, method="dt")):
        assert result.predictions["fold"][:200].equals(result.predictions["fold"][200:])
    assert "copied_firms" in {found.code for found in trained.training.findings}


@pytest.mark.parametrize("seed", range(5))
def test_rows_that_are_alike_by_chance_are_not_copies(seed):
    rows = firms(1500, seed).drop("firm")
    coarse = rows.select(pl.col("R1", "debt") > 1.5, "sector", "risky")
    assert [dataset(each).firms for each in (rows, coarse, rows.select("R1", "risky"))] == [
        None
    ] * 3


@pytest.mark.parametrize("has_period", [True, False])
@pytest.mark.parametrize(
    "spelling",
    [
        pl.col("firm").cast(int),
        pl.col("firm").cast(int) * 7919 % 1009 + 10**8,
        "Co " + pl.col("firm"),
    ],
)
def test_the_firm_is_found_under_any_header(spelling, has_period):
    data = panel() if has_period else panel().drop("period")
    found = dataset(data.with_columns(spelling.alias("counterparty")).drop("firm"))
    assert (found.schema.firm, found.schema.names) == ("counterparty", dataset(data).schema.names)
    np.testing.assert_array_equal(found.firms, dataset(data).firms)


def test_the_headline_is_that_with_the_firm_named():
    data = books.no_skill("invoices", seed=2)
    (column,) = (name for name in data.columns if name[0] != "x" and name != "risky")
    data = data.with_columns(("E" + pl.col(column).cast(str)).alias("企业代号")).drop(column)
    with pytest.warns(lendwood.LendwoodWarning):
        found, named = (
            lendwood.train(data, target="risky", risky=1, firm=firm) for firm in (None, "企业代号")
        )
    assert found.validation["auc"] == named.validation["auc"]


@pytest.mark.parametrize("levels", [12, 30, 80])
@pytest.mark.parametrize("has_firm", [True, False])
def test_a_core_enterprise_or_a_strong_score_is_not_the_firm(levels, has_firm):
    draws, rows = np.random.default_rng(levels), firms(1500)
    core, (effect, ratio) = draws.integers(levels, size=1500), draws.normal(size=(2, levels))
    score = draws.integers(1, 100, 1500)
    rows = rows.with_columns(
        buyer=np.array([f"Group {number}" for number in core]),
        buyer_ratio=ratio[core],
        score=score,
        risky=(draws.logistic(size=1500) < 1.5 * effect[core] + (score - 60) / 15).astype(int),
    )
    found = dataset(rows if has_firm else rows.drop("firm"))
    assert not found.firms_repeat
    assert {"buyer", "buyer_ratio", "score"} <= set(found.schema.names)


def test_an_amount_that_tells_firms_apart_groups_them_and_stays_a_predictor():
    capital = np.random.default_rng(0).lognormal(12, 2, 150).round().repeat(8)
    found = dataset(panel().drop("firm", "period").with_columns(capital=capital))
    assert (found.schema.firm, found.firm_count, found.schema.names[-1]) == (None, 150, "capital")
    assert "capital" in dataset(panel().with_columns(capital=capital)).schema.names


def test_a_code_comes_before_a_masked_name():
    names = [
        "***公司" if number % 4 == 0 else f"{chr(0x4E00 + number)}公司" for number in range(123)
    ]
    data = firms(123).rename({"firm": "企业代号"}).with_columns(企业名称=pl.Series(names))
    found = dataset(data)
    assert (found.schema.firm, found.firm_count) == ("企业代号", 123)


def test_inspect_names_the_same_firm():
    data = panel().with_columns(pl.col("firm").cast(int)).rename({"firm": "account"})
    assert lendwood.inspect(data).columns[0].role == "firm"


def test_a_few_large_firms_among_many_small_ones_are_found():
    draws = np.random.default_rng(0)
    firm = np.r_[np.arange(15).repeat(40), np.arange(15, 600)]
    data = (
        firms(len(firm))
        .drop("firm")
        .with_columns(ref=firm + 7000, risky=(draws.random(600) < 0.3)[firm].astype(int))
    )
    assert dataset(data).firm_count == 600


def test_a_category_that_varies_within_firms_stays_though_it_has_more_values_than_they():
    data = panel(18, 40).with_columns(area=np.resize([f"area {n}" for n in range(31)], 720))
    assert "area" in dataset(data).schema.names


def smote(rows, count, draws):
    real = rows.filter(risky=1).drop("risky").to_numpy()
    first, second = real[draws.integers(len(real), size=(2, count))]
    made = (first + draws.random((count, 1)) * (second - first)).round(4)
    return pl.concat(
        [rows, pl.DataFrame(made, rows.columns[:-1]).with_columns(risky=pl.lit(1, pl.Int64))]
    )


def test_what_no_folds_can_mend_is_an_alarm():
    draws = np.random.default_rng(0)
    noise = pl.DataFrame(draws.normal(size=(500, 6)).round(4)).with_columns(
        risky=(draws.random(500) < 0.08).astype(int)
    )
    nameless = panel().with_columns(pl.when(pl.col("firm") > "000040").then("firm"))
    for data, code in ((smote(noise, 400, draws), "synthetic_rows"), (nameless, "blank_ids")):
        with pytest.warns(lendwood.LendwoodWarning, match="Likely leak"):
            model = lendwood.train(data, risky=1)
        assert (model.verdict.code, model.training.findings[0].code) == ("doubtful_skill", code)
