import sqlite3
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from lendwood.ensemble.features import Features, Ratio
from lendwood.export.sql import to_sql
from lendwood.export.sql_dialects import DIALECTS
from lendwood.model.grades import GradeScale
from lendwood.requests.modelling import METHODS
from lendwood.trees.forest import LEAF, Forest, join
from tests.applicants import QUOTED
from tests.export.awkward import assert_agrees, awkward_rows


def run(database, model, rows):
    database.fill(rows.with_columns(key=pl.int_range(pl.len())))
    return database.query(to_sql(model, database.dialect, keep=["key"])).sort("key")


def check(database, model, rows):
    result = run(database, model, rows)
    assert_agrees(model, rows, result["pd"], result["grade"])


@pytest.mark.parametrize("method", METHODS)
def test_every_method_agrees_under_hostile_names(database, simulated, method):
    model, data = simulated(method)
    check(database, model, awkward_rows(model, data))


@pytest.mark.parametrize(
    ("name", "method"),
    [("sme-377", "tuned-rs-rab"), ("sme-377", "rs-rab"), ("german", "rs"), ("german", "scorecard")],
)
def test_models_of_real_data_agree(database, real, name, method):
    model, data = real(name, method)
    check(database, model, awkward_rows(model, data))


def with_forest(model, forest, **changes):
    starts = np.array([0, len(forest)], np.int32)
    parts = {"leaves": "log-odds", "combination": "sum", "smoothing": 0.0, "features": Features()}
    ensemble = replace(
        model.ensemble,
        forest=forest,
        member_starts=starts,
        intercepts=np.zeros(1),
        **parts | changes,
    )
    return replace(model, ensemble=ensemble)


def ladder(column, thresholds, share):
    """A tree as deep as it has tests: the first child of each is a leaf."""
    nodes = np.arange(2 * len(thresholds) + 1, dtype=np.int32)
    is_test = (nodes % 2 == 0) & (nodes < nodes[-1])
    return Forest(
        starts=np.array([0, len(nodes)], np.int32),
        column=np.where(is_test, column, LEAF).astype(np.int32),
        threshold=np.append(np.repeat(thresholds, 2), 0.0),
        first_child=(nodes + 1) * is_test,
        child_count=2 * is_test.astype(np.int32),
        share=np.where(nodes % 2, share, 1 - share),
        cover=np.ones(len(nodes)),
        value=np.sin(nodes),
    )


@pytest.mark.parametrize("share", [0.0, 0.03])
def test_a_very_deep_tree_stays_within_the_parsers_limits(database, simulated, share):
    model, data = simulated("dt")
    model = with_forest(model, ladder(0, np.linspace(-2, 2, 90), share))
    check(database, model, awkward_rows(model, data))


def test_a_ratio_that_is_not_finite_is_missing(database, simulated):
    model, data = simulated("dt")
    ratios = Ratio("quotient", 3, 4), Ratio("difference", 3, 4)
    count = len(model.schema.predictors)
    forest = join([ladder(count + n, [-1.0, 0.0, 1.0, np.inf], 1.0) for n in range(2)])
    model = with_forest(model, forest, features=Features(ratios=ratios))
    edges = pl.DataFrame({"x0": [None, 0.0, 5e-324, 1.0, 3.0, -1e300, 1e300]})
    pairs = edges.join(edges.rename({"x0": "log_odds"}), how="cross")
    check(database, model, data.head(len(pairs)).with_columns(pairs))


def test_members_may_vote(database, simulated):
    model, data = simulated("rs-rab")
    model = replace(model, ensemble=replace(model.ensemble, combination="vote"))
    check(database, model, data.head(100))


def test_cells_are_read_as_python_reads_them(database, simulated):
    model, data = simulated("scorecard")
    rows = data.head(8).with_columns(
        pl.Series(QUOTED, ["1.5", " -2e-1 ", "", "N/A", "inf", "3", ".5", None]),
        sector=pl.Series(["RETAIL", " retail ", "", "Énergie", "O'Neil\\", "制造业", "?", "retai"]),
        grade=pl.Series(["aaa", "BB+", "C ", "NR", "D", "b", None, "A"]),
        region=pl.col("region").cast(pl.Float64),
    )
    check(database, model, rows)


def test_a_cell_that_is_no_number_gives_no_pd(database, simulated):
    model, data = simulated("scorecard")
    rows = data.head(3).with_columns(pl.Series(QUOTED, ["1.5", "12 or so", "1,5"]))
    result = run(database, model, rows)
    assert result["pd"].is_null().to_list() == [False, True, True]
    assert result["grade"].is_null().to_list() == [False, True, True]


def test_table_and_grade_names_stay_names(database, simulated):
    model, data = simulated("dt")
    model = replace(model, grades=GradeScale(("'); --", "良好\\"), (0.3, 1.0)))
    database.fill(data.head(50), QUOTED)
    result = database.query(to_sql(model, database.dialect, table=QUOTED))
    assert result.columns == ["pd", "grade", "doubtful"]
    assert_agrees(model, data.head(50), result["pd"], result["grade"])


def test_a_column_that_the_table_lacks_is_an_error_and_not_text(database, simulated):
    model, data = simulated("scorecard")
    database.fill(data.head(3).drop("sector"))
    with pytest.raises(Exception, match="sector"):
        database.query(to_sql(model, database.dialect))


def test_sqlite_reads_thresholds_back_to_the_last_bit():
    random = np.random.default_rng(1)
    values = random.normal(size=20_000) * 10.0 ** random.integers(-12, 12, 20_000)
    connection, write = sqlite3.connect(":memory:"), DIALECTS["sqlite"].threshold
    read = [connection.execute(f"SELECT {write(value)}").fetchone()[0] for value in values]
    connection.close()
    assert read == values.tolist()


def test_a_model_without_trees_gives_its_one_pd(database, treeless):
    model, rows = treeless
    database.fill(rows)
    result = database.query(to_sql(model, database.dialect))
    np.testing.assert_allclose(result["pd"], model.score(rows)["pd"])
