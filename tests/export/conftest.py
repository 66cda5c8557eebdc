"""Models to export, and the four databases."""

import os
import sqlite3
from contextlib import closing
from functools import cache

import duckdb
import polars as pl
import psycopg
import pymysql
import pytest

import lendwood
from tests.applicants import simulate


@pytest.fixture(scope="session")
def simulated():
    """A method's model of the simulated sample, and that sample."""

    @cache
    def train(method):
        data = simulate()
        options = {"members": 3, "rounds": 3} if method == "rs-rab" else {}
        return lendwood.train(data, risky=1, method=method, categorical=["region"], **options), data

    return train


@pytest.fixture(scope="session")
def real(shared):
    @cache
    def train(name, method):
        data = pl.read_parquet(shared / "data" / f"{name}.parquet")
        return lendwood.train(data, target="risky", risky=1, method=method), data

    return train


@pytest.fixture(scope="session")
def treeless():
    """A model that found nothing in its one column, and that column."""
    data = pl.DataFrame({"x": [0.5, 0.5, 1.5, 1.5] * 50, "risky": [0, 1] * 100})
    model = lendwood.train(data, risky=1, method="scorecard")
    assert not len(model.ensemble.forest)
    return model, data.select("x").head(3)


def _setting(name):
    if name not in os.environ:
        pytest.skip(f"{name} is not set; `source .ci/databases` starts the server")
    return os.environ[name]


CONNECTORS = {
    "sqlite": lambda: sqlite3.connect(":memory:"),
    "duckdb": duckdb.connect,
    "postgres": lambda: psycopg.connect(_setting("LENDWOOD_TEST_POSTGRES"), autocommit=True),
    "mysql": lambda: pymysql.connect(
        unix_socket=_setting("LENDWOOD_TEST_MARIADB"), user="root", database="test"
    ),
}


class Database:
    def __init__(self, dialect, connection):
        self.dialect, self.cursor = dialect, connection.cursor()

    def fill(self, frame, table="applicants"):
        """Values go in as parameters, so that no code under test has a part in it."""
        quote = "`" if self.dialect == "mysql" else '"'
        mark = "?" if self.dialect in ("sqlite", "duckdb") else "%s"
        types = {pl.Float64: "DOUBLE PRECISION", pl.Int64: "BIGINT", pl.Boolean: "BOOLEAN"}
        table, *names = (
            quote + n.replace(quote, 2 * quote) + quote for n in [table, *frame.columns]
        )
        columns = (
            f"{name} {types.get(c.dtype, 'TEXT')}" for name, c in zip(names, frame, strict=True)
        )
        charset = "CHARSET utf8mb4" if self.dialect == "mysql" else ""
        self.cursor.execute(f"CREATE TEMPORARY TABLE {table} ({', '.join(columns)}) {charset}")
        if self.dialect == "duckdb":
            self.cursor.register("given", frame.to_arrow())
            self.cursor.execute(f"INSERT INTO {table} SELECT * FROM given")
        else:
            marks = ", ".join([mark] * frame.width)
            self.cursor.executemany(f"INSERT INTO {table} VALUES ({marks})", frame.rows())

    def query(self, sql):
        self.cursor.execute(sql)
        names = [column[0] for column in self.cursor.description]
        rows = list(self.cursor.fetchall())
        return pl.DataFrame(rows, schema=names, orient="row", infer_schema_length=None)


@pytest.fixture(params=CONNECTORS)
def database(request):
    with closing(CONNECTORS[request.param]()) as connection:
        yield Database(request.param, connection)
