import numpy as np
import onnx
import polars as pl
import pytest

import lendwood
from tests.applicants import QUOTED
from tests.export.awkward import assert_agrees, awkward_rows

onnxruntime = pytest.importorskip("onnxruntime")


def check(model, rows, folder):
    lendwood.export_model(model, folder / "model.onnx")
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    columns = rows.with_columns(pl.col(pl.String).fill_null(""))
    feed = {i.name: c.to_numpy() for i, c in zip(session.get_inputs(), columns, strict=True)}
    assert_agrees(model, rows, *session.run(["pd", "grade"], feed))
    return session


@pytest.mark.parametrize("method", ["tuned-rs-rab", "scorecard"])
def test_agrees_under_hostile_names(simulated, tmp_path, method):
    model, data = simulated(method)
    rows = awkward_rows(model, data)
    infinite = rows.head(2).with_columns(pl.Series(QUOTED, [np.inf, -np.inf]))
    session = check(model, pl.concat([rows, infinite]), tmp_path)
    names = [name.replace("grade", "input_grade") for name in model.schema.names]
    assert [column.name for column in session.get_inputs()] == names
    assert session.get_modelmeta().custom_metadata_map["model_id"] == model.id


@pytest.mark.parametrize(
    ("name", "method"),
    [("sme-377", "tuned-rs-rab"), ("german", "tuned-rs-rab"), ("german", "scorecard")],
)
def test_models_of_real_data_agree(real, tmp_path, name, method):
    model, data = real(name, method)
    check(model, awkward_rows(model, data, thresholds=1000), tmp_path)


def test_derived_ratios_are_included(simulated, tmp_path):
    model, data = simulated("tuned-rs-rab")
    assert model.ensemble.features.ratios
    check(model, awkward_rows(model, data), tmp_path)


def test_a_model_without_trees_gives_its_one_pd(treeless, tmp_path):
    model, rows = treeless
    lendwood.export_model(model, tmp_path / "model.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    (pd,) = session.run(["pd"], {"x": rows["x"].to_numpy()})
    np.testing.assert_allclose(pd, model.score(rows)["pd"])
