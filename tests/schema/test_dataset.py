import numpy as np
import polars as pl
import pytest

from lendwood import LendwoodError
from lendwood.requests.data import Roles
from lendwood.schema.numbers import read_numbers
from lendwood.schema.preparation import prepare
from lendwood.tables.read import read_table
from lendwood.validation.leaks import find_leaks
from lendwood.wording.plain import plain

ROWS = 120
RANDOM = np.random.default_rng(0)
RATIO = RANDOM.normal(size=ROWS).round(3)
STATUS = RANDOM.choice(["good", "bad"], ROWS)
FIRM = np.arange(ROWS) // 4


def dataset(columns=None, status=STATUS, risky="bad", **roles):
    table = read_table({"ratio": RATIO, **(columns or {}), "status": status})
    return prepare(table, Roles(risky=risky, **roles))


def leaks(data):
    return find_leaks(data.values, data.risky, data.schema.predictors)


def cycle(*cells):
    return [cells[row % len(cells)] for row in range(ROWS)]


@pytest.mark.parametrize(
    ("labels", "risky"),
    [
        (["违约", "正常", "违约"], "违约"),
        ([2, 1, 2], "2"),
        ([0, 1, 0], 0),
        (["1.0", "0", "1"], 1),
        ([1.0, 0.0, 1.0], "1"),
        (["Bad ", "good", "ｂａｄ"], "bad"),
        ([True, False, True], "TRUE"),
    ],
)
def test_the_user_names_the_risky_value_in_any_spelling(labels, risky):
    assert list(dataset(status=cycle(*labels), risky=risky).risky) == cycle(True, False, True)


@pytest.mark.parametrize(
    ("labels", "roles", "message"),
    [
        ("ab", {"risky": None}, r"'a' \(60 rows\), 'b' \(60 rows\). Say which .* risky="),
        ("ab", {"risky": "c"}, r"'a' \(60 rows\).*No row has the risky value 'c'"),
        ("abc", {"risky": "a"}, r"'c' \(40 rows\). Name each value with risky= or non_risky="),
        ("abc", {"risky": ["a", "b"]}, "Name each value"),
        ("ab", {"risky": "a", "non_risky": "c"}, "Name each value"),
        ("ab", {"risky": "a", "non_risky": "A"}, "more than one of risky=, non_risky="),
        ("a", {"risky": "a"}, "Every row is risky"),
        ([None], {}, "target 'status' is empty"),
        ("ab", {"target": "statsu"}, "no column 'statsu' for target=. Did you mean 'status'"),
        ("ab", {"firm": "status"}, "named by both target= .* and firm="),
        ("ab", {"risky": "a", "ignore": "Ratio"}, "no column to predict from"),
    ],
)
def test_label_and_role_errors(labels, roles, message):
    with pytest.raises(LendwoodError, match=message):
        dataset(status=cycle(*labels), **roles)


def test_several_values_for_an_outcome():
    data = dataset(status=cycle(*"abc"), risky=["a", "b"], non_risky="c")
    assert list(data.risky) == cycle(True, True, False)


def test_rows_with_no_label_are_left_out_and_counted():
    data = dataset(status=cycle("bad", None, "good", "N/A"))
    assert list(data.rows) == list(range(0, ROWS, 2))
    np.testing.assert_array_equal(data.values[:, 0], RATIO[::2])
    assert "Rows left out for having no label: 60." in map(str, data.describe())


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("n", RANDOM.permutation(ROWS) + 1, "a row counter"),
        ("n", np.arange(ROWS) * 100, "a row counter"),
        ("n", RANDOM.choice(4 * ROWS, ROWS, replace=False), "a row counter"),
        ("x", 913301001234567891 + FIRM, "an identifier"),
        ("opened", cycle(20200131, 20210315), "dates"),
        ("ID", RANDOM.integers(10**6, size=ROWS), "an identifier"),
        ("loan_no", RANDOM.choice(10**6, ROWS, replace=False), "an identifier"),
        ("x", [f"{913301001234567891 + 977 * row}" for row in range(ROWS)], "an identifier"),
        ("x", [f"{row * 37:06d}" for row in range(ROWS)], "an identifier"),
        ("x", [f"Acme {row}" for row in range(ROWS)], "an identifier"),
        ("LoanNr_ChkDgt", RANDOM.choice(10**6, ROWS, replace=False) + 10**6, "an identifier"),
        ("x", RANDOM.choice(9 * 10**9, ROWS, replace=False) + 10**9, "an identifier"),
        ("ApprovalDate", RANDOM.integers(9_000, 19_000, ROWS), "dates"),
        ("放款日期", RANDOM.uniform(43_000, 45_000, ROWS), "dates"),
        ("opened", RANDOM.integers(41_000, 46_000, ROWS), "dates"),
        ("applied", cycle(202003, 202011, 202101), "dates"),
        ("applied", cycle(2020.03, 2020.1, 2021.01), "dates"),
        ("core", cycle("C1", "C2", "C3"), "an identifier"),
        ("flags", cycle(None, "R5: negative equity"), "notes"),
        ("filed", cycle("2024-04-30", "2023-04-28"), "dates"),
        ("Unnamed: 0", RATIO, "no name"),
        ("x", cycle(None), "empty"),
        ("x", cycle("N/A", "--", None), "empty"),
    ],
)
def test_what_is_never_a_predictor_by_accident(name, cells, reason):
    data = dataset({name: cells})
    assert (data.schema.names, plain(data.left_out)) == (["ratio"], {name: reason})
    assert f"Left out ({reason}): {name!r}." in map(str, data.describe())


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("assets", np.sort(RANDOM.choice(10**9, ROWS, replace=False)), "numeric"),
        ("revenue", RANDOM.choice(9 * 10**7, ROWS, replace=False) + 10**7, "numeric"),
        ("number of shares", RANDOM.choice(10**8, ROWS, replace=False), "numeric"),
        ("paid_to_date", RANDOM.integers(9_000, 19_000, ROWS), "numeric"),
        ("amount", cycle(11_000, 41_000, 36_000), "numeric"),
        ("NKID", cycle(0, 1, 2, 3), "numeric"),
        ("trade", cycle(722410, 451120, 531210, 0), "categorical"),
        ("salary", RANDOM.integers(33_000, 49_000, ROWS), "numeric"),
        ("x", cycle("Baa1", "A3", "Ba2", "WD"), "ordered"),
        ("x", cycle("A1", "B2", "A3"), "categorical"),
        ("internal_rating", cycle("G1", "G12", "G2"), "ordered"),
        ("index", RATIO, "numeric"),
        ("paid", RANDOM.integers(500, size=ROWS), "numeric"),
        ("period", cycle(12, 24, 36), "numeric"),
        ("sme", cycle(0, 1), "categorical"),
        ("x", cycle("1.2", "inf", "#DIV/0!", "--", "N/A", "0.8"), "numeric"),
        ("industry_code", cycle(10, 47, 62), "categorical"),
        ("x", cycle("01", "02", "10"), "categorical"),
        ("x", cycle("A", "B", "C"), "categorical"),
        ("R9", cycle("A", "B", "C"), "ordered"),
        ("x", cycle("AA+", "bbb", "NR"), "ordered"),
    ],
)
def test_what_is_a_predictor(name, cells, kind):
    assert dataset({name: cells}).schema.predictors[1].kind == kind


def test_options_override_the_guesses():
    data = dataset(
        {"n": range(ROWS), "company": cycle(5, 7, 9), "size": cycle("Large", "small", "mid")},
        numeric="n",
        categorical="company",
        ordered=["size=small,mid,large"],
    )
    assert data.firms is None
    assert data.values[:3, 1:].tolist() == [[0, 0, 2], [1, 1, 0], [2, 2, 1]]
    assert list(data.schema.category_counts) == [0, 0, 3, 0]
    with pytest.raises(LendwoodError, match="row 2, column 'size': 'tiny' is not on the scale"):
        dataset({"size": cycle("small", "tiny")}, ordered={"size": ["small", "large"]})


def test_ratings_rank_from_best_to_worst_and_a_typo_is_named():
    ratings = cycle("AAA", "AA+", "AA", "aa−", "BBB", "B-", "CCC", "D")
    assert (np.diff(dataset({"r": ratings}).values[:8, 1]) > 0).all()
    with pytest.raises(LendwoodError, match="row 120, column 'r': 'AAB' is not a rating"):
        dataset({"r": [*ratings[:-1], "AAB"]})


@pytest.mark.parametrize("last", ["1.2.5", "l.5"])
def test_one_late_typo_names_file_row_column_and_value(tmp_path, last):
    path = tmp_path / "book.csv"
    path.write_text("x,y\n" + "0.5,1\n1.5,0\n" * 549 + f"{last},1\n" + "0.5,1\n" * 3000)
    with pytest.raises(LendwoodError, match=f"book.csv, row 1100, column 'x': '{last}' is not a"):
        prepare(read_table(path), Roles(risky=1))


@pytest.mark.parametrize("name", ["x", "industry_code"])
def test_thousands_of_categories_are_a_predictor(name):
    table = read_table({name: [f"c{i % 3000}" for i in range(20_000)], "y": [0, 1] * 10_000})
    assert list(prepare(table, Roles(risky=1)).schema.category_counts) == [3000]


def test_too_many_categories():
    table = read_table({"x": [f"c{i}" for i in range(50_002)], "y": [0, 1] * 25_001})
    with pytest.raises(LendwoodError, match="limit of 50,000 categories"):
        prepare(table, Roles(risky=1, categorical="x"))


@pytest.mark.parametrize(
    ("firm", "period"),
    [("Stkcd", "Accper"), ("证券代码", "报告期"), ("Company", "Quarter"), ("who", "year")],
)
def test_firm_and_period_are_recognised(firm, period):
    data = dataset({firm: [f"F{f}" for f in FIRM], period: cycle(*(f"2013Q{q}" for q in "1234"))})
    assert (data.schema.firm, data.schema.period, data.schema.names) == (firm, period, ["ratio"])
    assert list(data.firms) == list(FIRM)
    assert str(data.periods[3]) == "2013-12-31"


def test_ids_stay_distinct_and_a_blank_joins_no_firm():
    ids = cycle("002415", "2415", "913301001234567891", "913301001234567892", " 2415", None)
    assert list(dataset({"firm": ids}).firms[:12]) == [0, 1, 2, 3, 1, 4, 0, 1, 2, 3, 1, 5]


def test_the_name_of_a_firm_is_no_predictor():
    assert dataset({"firm": FIRM, "x": [f"Acme {f}" for f in FIRM]}).schema.names == ["ratio"]


@pytest.mark.parametrize(
    "cells",
    [
        (STATUS == "bad") + RANDOM.normal(size=ROWS) / 9,
        np.where(STATUS == "bad", np.nan, RATIO),
        np.where(STATUS == "bad", "written off", cycle("open", "zero")),
        np.where(STATUS == "bad", 2, cycle(1, 3)),
    ],
    ids=["by size", "by blanks", "by category", "by a middle code"],
)
def test_a_column_that_gives_the_outcome_away_is_named(cells):
    (leak,) = leaks(dataset({"after": cells}))
    assert str(leak.message).startswith("Likely leak: 'after'")


def test_many_small_categories_are_no_leak():
    assert leaks(dataset({"x": np.arange(ROWS)}, categorical="x")) == []


def test_weights():
    assert list(dataset({"w": cycle(2, 0, 1, 0.5)}, weight="w").weight[:4]) == [2, 0, 1, 0.5]
    with pytest.raises(LendwoodError, match=r"sum to 1, .*multiply each by 120"):
        dataset({"w": cycle(1 / ROWS)}, weight="w")
    for wrong in (-1, None):
        with pytest.raises(LendwoodError, match=r"row 2, column 'w': .* is not a weight"):
            dataset({"w": cycle(1, wrong)}, weight="w")


def test_as_declared_guesses_nothing_and_keeps_the_files_order(tmp_path):
    (tmp_path / "book.arff").write_text(
        "@relation r\n@attribute firm numeric\n@attribute status {good,bad}\n"
        "@attribute r {B,unused,AA}\n@attribute gap numeric\n@data\n"
        "1,bad,AA,?\n1,good,B,?\n2,?,B,?\n"
    )
    table = read_table(tmp_path / "book.arff")
    data = prepare(table, Roles(target="status", risky="bad"), as_declared=True)
    np.testing.assert_array_equal(data.values, [[1, 2, np.nan], [1, 0, np.nan]])
    assert list(data.schema.category_counts) == [0, 3, 0]
    assert (data.label_texts, data.label_position, data.risky_is_first) == (
        ["bad", "good"],
        1,
        False,
    )
    assert "Firms seem to repeat in 'firm'" in str(data.warnings[0])
    guessed = prepare(table, Roles(target="status", risky="bad")).schema
    assert [(p.name, p.kind) for p in guessed.predictors] == [("r", "categorical")]


def test_the_slovak_files(shared):
    table = read_table(shared / "data/raw/slovak-bankrupt-manufacture-2013.csv")
    assert read_numbers(table, "V7")[0] == 329.85
    labelled = table.frame.with_columns(y=pl.int_range(pl.len()) % 2)
    kinds = [p.kind for p in prepare(read_table(labelled), Roles(risky=1)).schema.predictors]
    assert kinds == ["numeric"] * 63
    data = prepare(read_table(shared / "data/slovak-sme.parquet"), Roles(target="risky", risky=1))
    assert (data.schema.firm, len(data.schema.names)) == ("firm", 64)
    assert "firm" not in data.schema.names


def test_the_folds_know_a_firm_by_the_same_key_as_the_indicators():
    ids = cycle(
        "Acme", "ACME ", "000035", "000035.SZ", "sz000035", "天源", "*ST天源", "STEEL", "35"
    )
    assert list(dataset({"firm": ids}).firms[:9]) == [0, 0, 1, 1, 1, 2, 2, 3, 4]
