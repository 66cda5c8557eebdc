"""The geometry of a chart, which templates/parts.html turns into inline SVG.

A plotting library takes longer to draw one report than Lendwood takes to fit a small model.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from lendwood.report.charts import Axis, Chart, Series
from lendwood.report.formats import number, short
from lendwood.runtime.arrays import Floats

SIZES = {"full": (740, 270), "half": (360, 270), "third": (240, 180)}
MARGINS = {"left": 52, "right": 16, "top": 10, "bottom": 40}
CHARACTER_WIDTH = 5.8  # of a tick label; a Chinese character takes two
SLANTED_SPACING = 12


class Scale:
    """An axis laid between two pixel positions, with its ticks."""

    def __init__(self, axis: Axis, values: Floats, start: float, end: float, most: int) -> None:
        self.axis, self.start, self.end = axis, start, end
        self.slant_depth = 0  # the further pixels that slanted names take
        if axis.names:
            self.low, self.high = -0.5, len(axis.names) - 0.5
            self._name_ticks()
            return
        values = self._stretched(values[values > 0] if axis.log else values)
        values = values[np.isfinite(values)]
        low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
        low = low if axis.low is None else float(self._stretched(axis.low))
        high = high if axis.high is None else float(self._stretched(axis.high))
        if high - low <= 1e-9 * abs(low):
            high = low + (abs(low) or 1.0)
        step = math.ceil((high - low) / most) if axis.log else round_step((high - low) / most)
        self.low = math.floor(low / step + 1e-9) * step if axis.low is None else low
        self.high = math.ceil(high / step - 1e-9) * step if axis.high is None else high
        steps = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
        ticks = [10.0 ** (n * step) if axis.log else n * step for n in steps]
        self.ticks = [(float(self(tick)), self._label(tick)) for tick in ticks]

    def __call__(self, values: ArrayLike) -> Floats:
        """Pixel positions. A value beyond the axis is drawn at its end."""
        part = np.clip((self._stretched(values) - self.low) / (self.high - self.low), 0, 1)
        return np.round(self.start + part * (self.end - self.start), 1)

    def _stretched(self, values: ArrayLike) -> Floats:
        floats = np.asarray(values, dtype=np.float64)
        return np.log10(np.maximum(floats, 1e-300)) if self.axis.log else floats

    def _label(self, tick: float) -> str:
        return f"{number(100 * tick)}%" if self.axis.percent else short(tick, 4)

    def _name_ticks(self) -> None:
        """Names that do not fit side by side are slanted, and thinned out only if they must be."""
        names = [_clipped(name) for name in self.axis.names]
        widest = CHARACTER_WIDTH * max(len(name.encode("gb18030")) + 1 for name in names)
        room = abs(self.end - self.start) / len(names)
        self.slant_depth = round(0.64 * widest) - 4 if widest > room else 0  # at 40 degrees
        every = math.ceil(SLANTED_SPACING / room) if self.slant_depth else 1
        # Counted from the end, where the latest period or the bin of missing values is.
        places = range((len(names) - 1) % every, len(names), every)
        self.ticks = [(float(self(place)), names[place]) for place in places]


def _clipped(name: str, most: int = 22) -> str:
    """Cut in the middle, since names that start alike differ at the end."""
    if len(encoded := name.encode("gb18030", "replace")) <= most:
        return name
    half = most // 2 - 1
    head, tail = (
        each[:half].decode("gb18030", "ignore")
        for each in (encoded, name[::-1].encode("gb18030", "replace"))
    )
    return f"{head}…{tail[::-1]}"


def round_step(least: float) -> float:
    """The smallest of 1, 2 and 5 times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * (1 - 1e-9))


class Drawing:
    """A chart in pixels."""

    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        self.width, self.height = SIZES[chart.size]
        self._bars = [series for series in chart.series if series.style == "bars"]
        across = _joined([*(series.x for series in chart.series), [x for _, x in chart.marks]])
        up = [part for s in chart.series for part in (s.y, s.low, s.high) if part is not None]
        right, bottom = self.width - MARGINS["right"], self.height - MARGINS["bottom"]
        self.x = Scale(chart.x, across, MARGINS["left"], right, self.width // 60)
        self.height += self.x.slant_depth - (0 if chart.x.label else 16)
        self.titles = [
            _clipped(axis.label, int(room / CHARACTER_WIDTH))
            for axis, room in ((chart.x, self.width), (chart.y, self.height))
        ]
        self.y = Scale(chart.y, _joined([*up, [0] * len(self._bars)]), bottom, MARGINS["top"], 5)

    def points(self, series: Series) -> list[tuple[float, float]]:
        x, y = self.x(series.x), self.y(series.y)
        known = ~np.isnan(x + y)
        return list(zip(x[known].tolist(), y[known].tolist(), strict=True))

    def line(self, series: Series) -> str:
        # A curve through a million rows has few distinct pixels.
        return " ".join(f"{x:g},{y:g}" for x, y in dict.fromkeys(self.points(series)))

    def covered(self, series: Series) -> int:
        """How many of the lines drawn after this one run along it. It is widened to show."""
        lines = [other for other in self.chart.series if other.style not in ("bars", "dots")]
        place = next((n for n, other in enumerate(lines) if other is series), len(lines))
        own = self._heights(series)
        gaps = (np.abs(self._heights(other) - own) for other in lines[place + 1 :])
        return sum(bool(np.mean(gap < 1.5) > 0.7) for gap in gaps)

    def _heights(self, series: Series) -> Floats:
        x, y = self.x(series.x), self.y(series.y)
        across, known = np.linspace(self.x.start, self.x.end, 20), ~np.isnan(x + y)
        if not known.any():
            return across * np.nan
        return np.asarray(np.interp(across, x[known], y[known], np.nan, np.nan))

    def intervals(self, series: Series) -> str:
        if series.low is None or series.high is None:
            return ""
        ends = zip(self.x(series.x), self.y(series.low), self.y(series.high), strict=True)
        return "".join(f"M{x:g},{a:g}V{b:g}" for x, a, b in ends if not math.isnan(x + a + b))

    def bars(self, series: Series) -> str:
        """The outline of a series' bars."""
        beside = [series] if self.chart.overlaid else self._bars
        points = self.points(series)
        gaps = [abs(after[0] - before[0]) for before, after in pairwise(points)]
        width = min([*gaps, 60]) * 0.8 / len(beside)
        place = next(n for n, other in enumerate(beside) if other is series)
        shift, base = width * (place - len(beside) / 2), self.y(0)
        return "".join(f"M{x + shift:.1f},{base:g}V{y:g}h{width:.1f}V{base:g}z" for x, y in points)


def _joined(parts: Sequence[ArrayLike]) -> Floats:
    return np.concatenate([np.empty(0), *(np.asarray(part, dtype=np.float64) for part in parts)])
