"""Our trees against those of Debian's J48, run now, on seeded random data."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lendwood import C45Classifier

WEKA = Path("/usr/share/java/weka.jar")
CASES = range(int(os.environ.get("LENDWOOD_J48_CASES", 150)))
OPTIONS = [
    ("", {}),
    ("", {}),
    ("-U", {"prune": False}),
    ("-S", {"subtree_raising": False}),
    ("-C 0.1 -M 5", {"confidence": 0.1, "min_leaf_weight": 5}),
]


def random_case(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([25, 80, 300, 1200]))
    blank_share = rng.choice([0, 0, 0.05, 0.35])
    frame, signal = pd.DataFrame(), np.zeros(rows)
    for column in range(rng.integers(1, 8)):
        blank = rng.random(rows) < blank_share * rng.integers(2)
        if rng.random() < 0.35:
            count = rng.choice([2, 3, 5, 12, 30])
            codes = rng.integers(count - rng.integers(2), size=rows)
            signal += rng.normal(size=count)[codes]
            levels = [f"v{code}" for code in range(count)]
            frame[f"c{column}"] = pd.Categorical.from_codes(np.where(blank, -1, codes), levels)
        else:
            x = rng.normal(size=rows)
            signal += rng.normal() * x + np.sin(3 * x)
            # Ties, and values closer than J48's gap and its tolerance.
            x = np.round(x, rng.choice([0, 1, 3, 12])) * rng.choice([1, 1, 1, 1e-3, 1e4])
            frame[f"n{column}"] = np.where(blank, np.nan, x)
    labels = np.where(signal + rng.logistic(size=rows) > np.median(signal), "a", "b")
    weight = [
        np.ones(rows),
        rng.choice([0, 0.5, 1, 2], rows),
        rng.exponential(size=rows),
        rng.lognormal(-2, 2.5, rows),
    ][rng.integers(4)]
    return frame, labels, weight * max(1, 8 / weight.sum())


def as_arff(frame, labels, weight):
    lines = ["@relation random"]
    for name, column in frame.items():
        kind = "numeric" if name[0] == "n" else "{" + ",".join(column.cat.categories) + "}"
        lines.append(f"@attribute {name} {kind}")
    lines += ["@attribute class {a,b}", "@data"]
    for row, label, row_weight in zip(frame.itertuples(index=False), labels, weight, strict=True):
        cells = ["?" if pd.isna(cell) else str(cell) for cell in row]
        lines.append(f"{','.join(cells)},{label},{{{row_weight}}}")
    return "\n".join(lines)


@pytest.fixture(scope="module")
def weka_answers(tmp_path_factory):
    if not (WEKA.exists() and shutil.which("javac")):
        pytest.skip("needs Debian's weka package and a JDK")
    folder = tmp_path_factory.mktemp("j48")
    for seed in CASES:
        (folder / f"{seed}.arff").write_text(as_arff(*random_case(seed)))
    cases = [f"{seed}.arff {OPTIONS[seed % len(OPTIONS)][0]}" for seed in CASES]
    command = ["java", "-cp", WEKA, Path(__file__).with_name("J48Trees.java"), *cases]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return run.stdout.split("END")


def branches(text):
    """Each line's depth, column, answer, threshold and weight."""
    pattern = r"^([| ]*)(\w+) (?:= (\w+)|(<=|>) ([-+.\deE]+))(?:: \w \(([.\dE]+))?"
    found = re.findall(pattern, text, re.MULTILINE)
    numbers = np.array([[float(x or "nan") for x in line[4:]] for line in found]).reshape(-1, 2)
    return [line[:4] for line in found], numbers[:, 0], numbers[:, 1]


@pytest.mark.parametrize("seed", CASES)
def test_tree_equals_j48s(seed, weka_answers):
    frame, labels, weight = random_case(seed)
    model = C45Classifier(**OPTIONS[seed % len(OPTIONS)][1]).fit(frame, labels, weight)
    text, probabilities = weka_answers[seed].split("PROBABILITIES")

    (tests, cuts, weights), (our_tests, our_cuts, our_weights) = (
        branches(text),
        branches(str(model)),
    )
    assert our_tests == tests
    assert len(tests) + 1 == int(re.search(r"Size of the tree :\s+(\d+)", text)[1])
    np.testing.assert_allclose(our_cuts, cuts, atol=1e-6)  # WEKA prints six places
    np.testing.assert_allclose(our_weights, weights, atol=0.011)
    expected = np.array(probabilities.split(), float)
    np.testing.assert_allclose(model.predict_proba(frame)[:, 0], expected, rtol=0, atol=1e-7)
