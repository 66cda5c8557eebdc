import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lendwood.report import formats
from lendwood.report.charts import Axis, Chart, Series
from lendwood.report.drawing import Drawing


@given(st.lists(st.floats(-1e15, 1e15).map(lambda value: round(value, 12)), min_size=1))
def test_a_chart_holds_its_points_in_order_between_labelled_ticks(values):
    series = Series("", range(len(values)), sorted(values))
    drawing = Drawing(Chart(Axis(), Axis(), [series]))
    heights = [y for _, y in drawing.points(series)]
    assert len(heights) == len(values)
    assert heights == sorted(heights, reverse=True)
    assert drawing.y.ticks[-1][0] <= min(heights) <= max(heights) <= drawing.y.ticks[0][0]
    assert 2 <= len(drawing.y.ticks) <= 8


def test_a_log_axis_puts_a_value_at_its_tick():
    series = Series("", [0.001, 0.01, np.nan, 1], [1, 2, 3, 4])
    drawing = Drawing(Chart(Axis(percent=True, log=True), Axis(), [series]))
    ticks = {label: x for x, label in drawing.x.ticks}
    assert [x for x, _ in drawing.points(series)] == [ticks["0.1%"], ticks["1%"], ticks["100%"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (formats.fixed(-0.0001), "0.000"),
        (formats.fixed(float("nan")), "–"),
        (formats.percent(None), "–"),
        (formats.percent(-0.125), "−12.5%"),
        (formats.number(1234567.8), "1,234,568"),
        (formats.short(1234567.8), "1.23M"),
        (formats.p_value(1e-9), "< 0.001"),
    ],
)
def test_figures_are_written_for_a_reader(text, expected):
    assert text == expected


def test_a_line_that_another_would_hide_is_widened():
    lines = [
        Series(name, [0, 1], y) for name, y in zip("abcd", [[1, 2]] * 3 + [[2, 1]], strict=True)
    ]
    drawing = Drawing(Chart(Axis(), Axis(), lines))
    assert [drawing.covered(line) for line in lines] == [2, 1, 0, 0]
