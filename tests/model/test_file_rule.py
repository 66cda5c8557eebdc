"""docs/reference/model-file.md is enough to score a model: this follows it step by step."""

import json
import math

import numpy as np
import polars as pl
import pytest
from safetensors import safe_open
from scipy.special import expit, logit

import lendwood
from tests.panels import firms


def features_of(row, document, arrays):
    features = []
    for place, predictor in enumerate(document["schema"]["predictors"]):
        cell, levels = row[predictor["name"]], predictor["levels"]
        if levels:
            cell = levels.index(cell) if cell in levels else None
        if cell is not None and place in document["ensemble"]["encoded_columns"]:
            cell = arrays[f"encoding_{place}"][cell]
        features.append(math.nan if cell is None else cell)
    for ratio in document["ensemble"]["ratios"]:
        first, second = features[ratio["first"]], features[ratio["second"]]
        features.append(first - second if ratio["operation"] == "difference" else first / second)
    return features


def output(node, features, arrays):
    if arrays["column"][node] == -1:
        return arrays["value"][node]
    x, first = features[arrays["column"][node]], arrays["first_child"][node]
    if math.isnan(x):
        children = range(first, first + arrays["child_count"][node])
        return sum(arrays["share"][child] * output(child, features, arrays) for child in children)
    threshold = arrays["threshold"][node]
    return output(first + int(x if math.isnan(threshold) else x > threshold), features, arrays)


def documented_pd(row, document, arrays):
    rule, line = document["ensemble"], document["calibration"]
    features = features_of(row, document, arrays)
    terms = np.array([output(root, features, arrays) for root in arrays["starts"][:-1]])
    if rule["leaves"] == "smoothed":
        terms = logit(rule["smoothing"] + (1 - 2 * rule["smoothing"]) * terms)
    members = np.split(terms, arrays["member_starts"][1:-1])
    scores = arrays["intercepts"] + [member.sum() for member in members]
    log_odds = scores.sum()
    if rule["combination"] == "mean":
        is_probability = rule["leaves"] == "probability"
        r, m = (scores.mean(), 0.001) if is_probability else (expit(scores).mean(), 0)
        rest = 1 - r if is_probability else expit(-scores).mean()
        log_odds = math.log((r + m) / (rest + m))
    return max(line["floor"], expit(line["slope"] * log_odds + line["intercept"]))


@pytest.mark.parametrize("method", ["tuned-rs-rab", "scorecard", "dt", "rs", "rab", "rs-rab"])
def test_the_documented_rule_gives_the_pd(method, tmp_path):
    model = lendwood.train(firms(300), risky=1, method=method, output=tmp_path / "m")
    with safe_open(tmp_path / "m", "numpy") as file:
        document, names = json.loads(file.metadata()["lendwood"])["model"], file.keys()
        arrays = {name: file.get_tensor(name) for name in names}
    data = firms(12, seed=2).with_columns(pl.col("R1").shift(3), pl.col("sector").shift(-3))
    expected = [documented_pd(row, document, arrays) for row in data.to_dicts()]
    np.testing.assert_allclose(model.score(data)["pd"], expected, rtol=1e-9)
