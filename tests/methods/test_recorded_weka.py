"""Fitted probabilities against those that WEKA 3.6.14 recorded."""

import json
from pathlib import Path

import numpy as np
import pytest

from lendwood.methods import by_name
from lendwood.methods.settings import Settings
from lendwood.methods.weka import JavaRandom, row_texts
from lendwood.requests.data import Roles
from lendwood.schema.preparation import prepare
from lendwood.schema.sample import Sample
from lendwood.tables.read import read_table

OWN_DATA = Path(__file__).parents[1] / "data"
DEBIAN_EXAMPLES = Path("/usr/share/doc/weka/examples")
FIRST_CLASS = {
    "simulated": "0",
    "sme-377": "0",
    "labor": "bad",
    "credit-g": "good",
    "breast-cancer": "no-recurrence-events",
}


@pytest.mark.parametrize("name", FIRST_CLASS)
def test_probabilities_equal_wekas(name, request):
    data, answers = OWN_DATA / "simulated.arff", OWN_DATA / "simulated.json"
    if name != "simulated":
        shared = request.getfixturevalue("shared")
        data = (shared / "data" if name == "sme-377" else DEBIAN_EXAMPLES) / f"{name}.arff"
        answers = shared / "weka" / f"{name}.json"
    if not data.exists():
        pytest.skip("Debian's weka package is not installed")
    dataset = prepare(read_table(data), Roles(risky=FIRST_CLASS[name]), as_declared=True)
    values, schema = dataset.values, dataset.schema
    sample = Sample(
        dataset.risky, dataset.weight, values=values, category_counts=schema.category_counts
    )
    levels = [predictor.levels for predictor in schema.predictors]
    rows = row_texts(values, levels, dataset.label_texts, len(levels))

    recorded = json.loads(answers.read_text())["first_class_probability"]
    assert {"dt", "rab", "rab-stump"} < set(recorded)
    for key, expected in recorded.items():
        method, _, rate = key.removesuffix("-stump").partition("@")
        settings = Settings(method=method, rate=float(rate) if rate else None, stump="stump" in key)
        probability = by_name.fit(sample, settings, rows).probability(values)
        np.testing.assert_allclose(probability, expected, rtol=0, atol=1e-7, err_msg=key)


def test_java_random_gives_javas_first_draws():
    random = JavaRandom(42)
    assert [random.below(10) for _ in range(5)] == [0, 3, 8, 4, 0]


def test_rows_are_written_as_weka_writes_them():
    values = np.array([[-4e-7, 1.2345675, np.nan, 1.5e13, 0, 1]])
    levels = [(), (), (), (), ("it's",), ("a", "b c")]
    assert str(row_texts(values, levels, ["?"], 1)[0]) == r"0,'?',1.234568,?,1.5E13,'it\'s','b c'"
