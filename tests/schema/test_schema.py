import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lendwood import LendwoodError
from lendwood.requests.data import Roles
from lendwood.schema.preparation import prepare
from lendwood.tables.read import read_table
from lendwood.tables.write import write_table
from lendwood.wording.messages import words

TRAINING = {
    "firm": ["002415", "2415", "600000", "000001"],
    "Quick ratio": [0.512345, 1.5, -1.0, 0.0],
    "roe": [0.1, None, 0.3, 0.2],
    "unused": [None] * 4,
    "sector": ["steel", "Food", "steel", "7"],
    "rating": ["AA", "B", "BBB", "AA"],
    "status": ["good", "bad", "good", "bad"],
}
SCHEMA = prepare(read_table(TRAINING), Roles(risky="bad")).schema
USUAL = {"Quick ratio": 1.0, "roe": 0.2, "sector": "steel", "rating": "AA"}


def encode(**changes):
    return SCHEMA.encode(read_table([USUAL | changes]))


@pytest.mark.parametrize(
    ("column", "cell", "flags"),
    [
        ("Quick ratio", None, "Quick ratio: missing"),
        ("roe", None, "roe: missing"),
        ("roe", "#DIV/0!", "roe: missing"),
        ("roe", float("-inf"), "roe: infinite"),
        ("sector", "mining", "sector: unseen category"),
        ("sector", "N/A", "sector: missing"),
        ("rating", "Z", "rating: unseen category"),
    ],
)
def test_a_doubtful_cell_is_missing_and_flagged(column, cell, flags):
    encoded = encode(**{column: cell})
    assert encoded.flags(words()).to_list() == [flags]
    assert list(np.isnan(encoded.values[0])) == [name == column for name in SCHEMA.names]


def test_a_far_value_is_kept_and_every_flag_is_listed():
    encoded = encode(roe=1e9, sector="mining", rating="CCC")
    assert encoded.values[0, 1] == 1e9
    assert (
        encoded.flags(words()).item()
        == "roe: far out of range; sector: unseen category; rating: far out of range"
    )


def test_columns_are_matched_by_name_and_typed_by_the_model():
    shuffled = {"RATING ": "aa", "extra": 1, "unused": 5, "Sector": 7.0, "ROE": "20%"}
    encoded = SCHEMA.encode(read_table([shuffled | {"quick_ratio": "1"}]))
    np.testing.assert_array_equal(encoded.values, encode(sector="7").values)
    assert encoded.flags(words()).item() == ""


def test_an_absent_or_doubled_column_is_named(tmp_path):
    with pytest.raises(LendwoodError, match="lacks the columns 'Quick ratio', 'rating'"):
        SCHEMA.encode(read_table({"roe": [1], "sector": ["a"]}))
    for doubled in ("roe,roe", "ROE,Roe"):
        (tmp_path / "new.csv").write_text(f"Quick ratio,sector,rating,{doubled}\n1,a,A,1,2\n")
        with pytest.raises(LendwoodError, match="more than one column named 'roe'"):
            SCHEMA.encode(read_table(tmp_path / "new.csv"))


def test_an_unreadable_cell_stops_the_run_or_marks_its_row():
    table = read_table([USUAL, USUAL | {"roe": "0.2x"}])
    with pytest.raises(LendwoodError, match=r"row 2, column 'roe': '0\.2x' .*skip_bad_rows=True"):
        SCHEMA.encode(table)
    encoded = SCHEMA.encode(table, skip_bad_rows=True)
    assert (list(encoded.unscored), encoded.flags(words()).to_list()) == (
        [False, True],
        ["", "roe: unreadable"],
    )


@pytest.mark.parametrize("separator", [";", "\t"])
@pytest.mark.parametrize("trained_on", ["0.5", "0,5", "5"])
def test_other_rows_never_change_what_a_number_is(tmp_path, trained_on, separator):
    training = {"x": [trained_on, "2"], "z": ["1", "2"], "y": [0, 1]}
    schema, readings = prepare(read_table(training), Roles(risky=1)).schema, set()

    def first_value(*lines):
        (tmp_path / "new.csv").write_text("\n".join(["x;z", *lines]).replace(";", separator))
        return schema.encode(read_table(tmp_path / "new.csv", keep_text=True)).values[0, 0]

    for neighbour in ("7;1", "0,3;1", "0.3;1"):
        try:
            readings.add(first_value("20.000;1", neighbour))
        except LendwoodError as error:
            assert "decimal=" in str(error)
    assert len(readings) == 1
    assert (first_value("20.000;0,3"), first_value("20.000;0.3")) == (20_000, 20)


cells = st.one_of(
    st.none(),
    st.floats(),
    st.booleans(),
    st.integers(-(10**20), 10**20),
    st.sampled_from(["", " ", "N/A", "12%", "1.5", "x", "STEEL", "food ", "7.0", "b+", "NR"]),
)


@given(st.fixed_dictionaries({name: st.just(cell) | cells for name, cell in USUAL.items()}))
def test_one_record_is_encoded_as_it_is_in_a_batch(record):
    batch = SCHEMA.encode(read_table([record, record]), skip_bad_rows=True)
    if batch.unscored[0] and not batch.without_figures[0]:
        with pytest.raises(LendwoodError, match="is not a number"):
            SCHEMA.encode_record(record)
        return
    alone = SCHEMA.encode_record(record)
    np.testing.assert_array_equal(alone.values[0], batch.values[0])
    assert alone.flags(words()).item() == batch.flags(words())[0]


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet", "jsonl"])
def test_names_that_mean_something_to_polars_or_sql(tmp_path, extension):
    names = ["*", "^.*$", "^a$", 'a"; DROP', "<script>", "row", "0"]
    columns = [["1.5", "N/A"], ["a", "b"], ["AA", "B"], [1.0, 2.5], [True, False], [3, 9], [0, 1]]
    path = tmp_path / f"book.{extension}"
    write_table(pl.DataFrame(dict(zip(names, columns, strict=True))), path)
    table = read_table(path)
    data = prepare(table, Roles(risky=1))
    assert [name.strip() for name in data.schema.names] == names[:5]
    np.testing.assert_array_equal(data.schema.encode(table).values, data.values)
    write_table(table.frame, tmp_path / "again.parquet", like=table)
    assert read_table(tmp_path / "again.parquet").frame.columns == table.frame.columns


def test_outcomes_of_new_data():
    outcomes = SCHEMA.outcomes(read_table({"Status": ["GOOD", None]}))
    assert (list(outcomes.risky), list(outcomes.known)) == ([False, False], [True, False])
    assert SCHEMA.outcomes(read_table([USUAL])) is None
    with pytest.raises(LendwoodError, match=r"'1' \(1 row\).*knows 'bad' as risky"):
        SCHEMA.outcomes(read_table({"status": [1]}))
