"""Seeded rows of awkward cells get one result from every door, or are marked."""

import numpy as np
import polars as pl
import pytest
from fastapi.testclient import TestClient

import lendwood
from lendwood import LendwoodError
from lendwood.export.sql import to_sql
from lendwood.service.application import create_app
from lendwood.service.guard import Access
from tests.panels import coded

NUMBERS = [
    *(
        None,
        "",
        " ",
        "N/A",
        "--",
        "nan",
        "inf",
        "-Infinity",
        "1e9",
        "-1e9",
        "1e-2",
        "+1",
        ".5",
        "5.",
    ),
    *(
        " 1.5 ",
        "1.5\u3000",
        "１２",
        "12%",
        "(3)",
        "−2",
        "1,250.5",
        "1_0",
        "0x10",
        "1 2",
        "abc",
        "¥3",
    ),
    *("-7", "-7.0", "-9", "-8", "007", "TRUE", "false", "1\r", "\t2"),
]
AWKWARD = {
    "months": NUMBERS,
    "debt": NUMBERS,
    "audited": [None, "TRUE", "true", "False", "1", "0", "1.0", "2", "yes", "ＴＲＵＥ"],
    "rating": [None, "bbb", "BBB ", "BBB\u3000", "BBB\xa0", "BBB\r", "ＢＢＢ", "NR", "Baa2", "A−"],
    "trade": [
        None,
        "CAFÉ",
        "café",
        "cafe\u0301",
        "cafe",
        "a  b",
        "A B",
        "7",
        "07",
        "7.00",
        "7e0",
        "?",
    ],
}


@pytest.fixture(scope="module")
def trained():
    generator, data = np.random.default_rng(1), coded()

    def telling(safe, risky):
        is_risky = data["risky"].to_numpy() ^ (generator.random(len(data)) < 0.35)
        return np.where(is_risky, *(generator.choice(each, len(data)) for each in (risky, safe)))

    data = data.with_columns(
        debt=pl.col("debt") + pl.col("risky"),
        audited=telling([True], [False]),
        rating=telling(["AA", "A-"], ["BBB", "B"]),
        trade=telling(["Café", "7"], ["a b", "钢铁"]),
    )
    return lendwood.train(data, target="risky", risky=1), data.drop("risky")


@pytest.fixture(scope="module")
def rows(trained):
    """As text. Each awkward cell stands in several rows, and then some rows have two."""
    plain = trained[1].cast(pl.String).to_dicts()
    changes = [{name: cell} for name, cells in AWKWARD.items() for cell in cells]
    pairs = np.random.default_rng(2).choice(changes, (100, 2))
    changes = [*changes * 2, *(a | b for a, b in pairs), *[{}] * 30, dict.fromkeys(AWKWARD)]
    return pl.DataFrame(
        [row | change for row, change in zip(plain, changes, strict=False)]
    ).with_row_index("n")


@pytest.fixture(scope="module")
def expected(trained, rows):
    scored = trained[0].score(rows, skip_bad_rows=True, reasons=False)
    assert scored["decision"].n_unique() == 3
    return scored


def results(frame):
    return frame.select("pd", "decision", pl.col("flags").fill_null("")).rows()


def test_the_command_line(trained, rows, expected, cli, tmp_path):
    trained[0].save(tmp_path / "m")
    rows.write_csv(tmp_path / "in.csv", quote_style="non_numeric")
    cli("score", "m", "in.csv", "-o", "out.parquet", "--skip-bad-rows")
    assert results(pl.read_parquet(tmp_path / "out.parquet")) == results(expected)


def test_one_row_at_a_time_in_python_and_the_service(trained, rows, expected):
    model = trained[0]
    client = TestClient(create_app(model, Access()), base_url="http://localhost")
    for record, result in zip(rows.to_dicts(), results(expected), strict=True):
        answer = client.post("/score?reasons=false", json=record)
        if "unreadable" in result[2]:
            assert answer.status_code == 422
            with pytest.raises(LendwoodError):
                model.score_one(record)
            continue
        score = model.score_one(record, reasons=False)
        assert (score.pd, score.decision, score.flags) == result
        assert tuple(map(answer.json().get, ("pd", "decision", "flags"))) == result
    readable = ~expected["flags"].str.contains("unreadable")
    batch = client.post("/score/batch", json=rows.filter(readable).to_dicts()).json()["results"]
    assert results(pl.DataFrame(batch)) == results(expected.filter(readable))


def assert_same_or_marked(expected, pd, doubtful):
    unmarked = np.asarray(doubtful) == 0
    assert unmarked[-31:-1].all()
    assert (expected["flags"].filter(unmarked) == "").all()
    np.testing.assert_allclose(np.asarray(pd)[unmarked], expected["pd"].filter(unmarked), atol=1e-9)
    assert np.isnan(np.asarray(pd)[-1])


def test_sql(trained, rows, expected, database):
    database.fill(rows.cast({"n": pl.Int64}))
    found = database.query(to_sql(trained[0], database.dialect, keep=["n"])).sort("n")
    assert_same_or_marked(expected, found["pd"], found["doubtful"])


def test_onnx(trained, rows, tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")
    model = trained[0]
    numeric = [predictor.name for predictor in model.schema.predictors if not predictor.levels]
    truth = {"true": "1", "false": "0"}
    rows = rows.with_columns(pl.col(numeric).replace(truth).cast(pl.Float64, strict=False))
    lendwood.export_model(model, tmp_path / "m.onnx")
    feed = rows.drop("n").with_columns(pl.col(pl.String).fill_null(""))
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    pd, _, doubtful = session.run(None, {column.name: column.to_numpy() for column in feed})
    assert_same_or_marked(model.score(rows), pd, doubtful)
