import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from lendwood import LendwoodError
from lendwood.model.calibration import PD_FLOOR, anchor, calibrate
from lendwood.model.grade_input import read_scale
from lendwood.model.grades import GradeScale


def simulated(rows=20_000):
    generator = np.random.default_rng(1)
    scores = generator.normal(5, 4, rows)
    return scores, generator.random(rows) < expit(0.4 * scores - 3), generator.uniform(0, 2, rows)


def test_the_map_is_a_weighted_logistic_regression():
    scores, risky, weight = simulated()
    expected = LogisticRegression(alpha=1e-9, tol=1e-9).fit(scores[:, None], risky, weight)
    found = calibrate(scores, risky, weight)
    assert found.slope == pytest.approx(expected.coef_.item(), rel=2e-3)
    assert found.intercept == pytest.approx(expected.intercept_.item(), rel=2e-3)


def test_anchoring_agrees_with_bayes_rule():
    scores, risky, weight = simulated()
    before = calibrate(scores, risky, weight)
    after = anchor(before, scores, risky, weight, 0.02)
    shift = np.log(0.02 / 0.98) - np.log(before.default_rate / (1 - before.default_rate))
    assert after.intercept == pytest.approx(before.intercept + shift, abs=0.03)
    assert (after.slope, after.anchored) == (before.slope, True)


@pytest.mark.parametrize("scores", [[-200.0, 200.0], [0.0, 0.0], [1.0, -1.0]])
def test_separable_constant_and_reversed_scores_give_a_rising_finite_map(scores):
    found = calibrate(np.repeat(scores, 20), np.arange(40) >= 20, np.ones(40))
    low, middle, high = found.pd(np.array([-1e9, 0, 200]))
    assert PD_FLOOR == low < middle < high < 1
    assert middle == pytest.approx(0.5)


def test_a_pd_on_a_bound_takes_the_better_grade():
    scale = GradeScale(("A", "B"), (0.1, 1))
    assert scale.positions(np.array([0.1, np.nextafter(0.1, 1), 1])).tolist() == [0, 1, 1]


def test_a_scale_from_text_mapping_or_file(tmp_path):
    (tmp_path / "scale.csv").write_text("grade,upper_pd\n01,1%\n02,25%\n03,100%\n")
    expected = GradeScale(("01", "02", "03"), (0.01, 0.25, 1))
    assert read_scale(tmp_path / "scale.csv") == expected
    assert read_scale("01=0.01, 02=25%, 03=1") == expected
    assert read_scale({"01": 0.01, "02": 0.25, "03": 1}) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A=0.1,B=0.5", "B, must reach a PD of 1"),
        ("A=0.5,B=0.1,C=1", "rise from best to worst"),
        ("A=0.5,A=1", "a name of its own"),
        ("A=1", "2 to 100 grades"),
        ("A=low,B=1", "'low' is not a number"),
        ("nowhere.csv", "does not exist"),
    ],
)
def test_bad_scales(text, message):
    with pytest.raises(LendwoodError, match=message):
        read_scale(text)
