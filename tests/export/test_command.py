import sys
from dataclasses import replace

import numpy as np
import pytest

import lendwood
from lendwood.export.sql import to_sql
from lendwood.trees.forest import join
from tests.applicants import simulate


def test_the_command_writes_what_was_asked_for(cli, simulated, tmp_path):
    model, _ = simulated("dt")
    model.save(tmp_path / "model")
    options = "--format", "sql", "--dialect", "mysql", "--table", "book.loans", "--keep", "id"
    assert "Wrote out.txt" in cli("export", "model", *options, "-o", "out.txt").stdout
    written = (tmp_path / "out.txt").read_text(encoding="utf-8")
    assert written == to_sql(model, "mysql", "book.loans", ["id"])
    assert "FROM `book`.`loans`" in written


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        ("out.txt", {}, 'format="sql" or format="onnx"'),
        ("out.sql", {"dialect": "oracle"}, "sqlite, duckdb, postgres or mysql, not 'oracle'"),
        ("out.sql", {"keep": ["PD"]}, "Cannot keep 'PD'"),
        ("out.sql", {"dialect": "mysql", "table": "t" * 65}, "cannot be a name in MySQL"),
        ("out.onnx", {"table": "loans"}, "only to format=.sql"),
        ("out.onnx", {}, "not dt: .* Use format=.sql"),
        ("model", {"format": "sql"}, "is an input of this run"),
    ],
)
def test_a_refusal_writes_nothing(simulated, tmp_path, output, options, message):
    simulated("dt")[0].save(tmp_path / "model")
    with pytest.raises(lendwood.LendwoodError, match=message):
        lendwood.export_model(tmp_path / "model", tmp_path / output, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_a_model_too_large_for_its_target_is_refused(simulated, tmp_path):
    model, _ = simulated("dt")
    ensemble = replace(
        model.ensemble,
        forest=join([model.ensemble.forest] * 1700),
        member_starts=np.arange(1701, dtype=np.int32),
        intercepts=np.zeros(1700),
    )
    with pytest.raises(lendwood.LendwoodError, match=r"too large for PostgreSQL.*limit is 1,664"):
        lendwood.export_model(
            replace(model, ensemble=ensemble), tmp_path / "a.sql", None, "postgres"
        )
    assert not list(tmp_path.iterdir())


def test_a_missing_extra_says_how_to_install_it(simulated, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(lendwood.LendwoodError, match=r'pip install "\.\[onnx\]"'):
        lendwood.export_model(simulated("dt")[0], tmp_path / "model.onnx")


def test_the_postgres_export_is_the_same_in_every_client_encoding(tmp_path):
    model = lendwood.train(simulate(), risky=1, method="scorecard")
    lendwood.export_model(model, tmp_path / "m.sql", dialect="postgres", table="申请")
    assert (tmp_path / "m.sql").read_bytes().isascii()
