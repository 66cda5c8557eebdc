import numpy as np
import pytest

from lendwood.validation.confusion import Counts


@pytest.mark.parametrize(
    ("cells", "printed"),
    [
        ((96, 36, 204, 41), (79.58, 23.6, 20.4, 79.7)),
        ((84, 48, 219, 26), (80.37, 27.3, 19.6, 79.9)),
        ((76, 56, 201, 44), (73.47, 33.9, 26.5, 73.2)),
        ((105, 27, 222, 23), (86.74, 16.6, 13.3, 86.7)),
    ],
)
def test_weighted_figures_are_those_of_the_papers_table_2(cells, printed):
    counts = Counts(*cells)
    weighted = counts.weighted
    others = (weighted.fp_rate, 1 - weighted.tp_rate, weighted.f_measure)
    assert (round(100 * counts.accuracy, 2), *(round(100 * x, 1) for x in others)) == printed


def test_figures_follow_the_papers_equations():
    counts = Counts(risky_caught=105, risky_missed=27, non_risky_passed=222, non_risky_refused=23)
    assert counts.type_i_error == 23 / 245
    assert counts.type_ii_error == 27 / 132
    assert counts.f_measure == pytest.approx(2 / (245 / 222 + 249 / 222))


def test_counts_are_sums_of_weights():
    risky, refused = np.array([1, 1, 0, 0], bool), np.array([1, 0, 0, 1], bool)
    assert Counts.of(risky, refused, np.array([2, 0.5, 3, 1])) == Counts(2, 0.5, 3, 1)
