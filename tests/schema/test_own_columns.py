"""Columns and outcomes that are easily taken for something else."""

import numpy as np
import polars as pl
import pytest

import lendwood
from lendwood import LendwoodError
from lendwood.requests.data import Roles
from lendwood.schema.preparation import prepare
from lendwood.tables.read import read_table
from tests.panels import firms


def test_a_predictor_named_like_a_result_survives_rescoring():
    data = firms().rename({"debt": "pd"})
    model = lendwood.train(data, risky=1, method="scorecard")
    once = model.score(data)
    assert "pd" in model.schema.names
    assert model.score(once)["pd"].equals(once["pd"])
    assert model.score_one(once.row(0, named=True)).pd == once["pd"][0]


@pytest.mark.parametrize("reasons", [True, False])
def test_our_own_results_are_not_learned_from(reasons):
    model = lendwood.train(firms(), risky=1, method="scorecard")
    scored = model.score(model.score(firms(), reasons=reasons), reasons=reasons)
    assert prepare(read_table(scored), Roles(risky=1)).schema.names == model.schema.names


def test_amounts_whose_names_end_in_id_are_predictors():
    amounts = np.random.default_rng(1).choice(900_000, (3, 600), replace=False)
    added = dict(zip(("amount_paid", "unpaid", "liquid"), amounts, strict=True))
    names = prepare(
        read_table(firms().with_columns(**added)), Roles(target="risky", risky=1)
    ).schema.names
    assert names[-3:] == list(added)


def test_plus_and_minus_are_labels():
    data = firms().with_columns(pl.col("risky").replace_strict({1: "+", 0: "-"}))
    assert prepare(read_table(data), Roles(risky="+")).risky.sum() == firms()["risky"].sum()


def test_loans_that_still_run_can_be_left_out():
    outcome = pl.col("risky").replace_strict({1: "lost", 0: "paid"})
    data = firms().with_columns(
        risky=pl.when(pl.int_range(600) < 500).then(outcome).otherwise(pl.lit("current"))
    )
    with pytest.raises(LendwoodError, match="drop_outcome="):
        lendwood.train(data, risky="lost")
    model = lendwood.train(data, risky="lost", drop_outcome="current", method="scorecard")
    closed = lendwood.train(data.head(500), risky="lost", method="scorecard")
    assert model.score(data)["pd"].equals(closed.score(data)["pd"])
    assert model.schema.outcomes(read_table(data)).known.sum() == 500


def test_no_reason_says_that_a_value_differs_from_itself():
    data = firms().with_columns(pl.col("debt").round().clip(-1, 1), pl.col("R1").round())
    reasons = lendwood.train(data, risky=1).score(data).select(pl.col("^reason_.$")).unpivot()
    parts = reasons["value"].drop_nulls().str.extract_groups(r"is (\S+) \(typical: (\S+)\)")
    parts = parts.struct.unnest().drop_nulls()
    assert len(parts) > 100
    assert (parts["1"] != parts["2"]).all()
