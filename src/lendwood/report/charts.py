"""Charts as data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from numpy.typing import ArrayLike

Colour = Literal["blue", "red", "teal", "amber", "purple", "grey", "pale"]
Size = Literal["full", "half", "third"]


@dataclass(frozen=True)
class Axis:
    """An open end follows the data. With `names`, the values are positions in that list."""

    label: str = ""
    low: float | None = None
    high: float | None = None
    percent: bool = False
    log: bool = False
    names: Sequence[str] = ()


@dataclass(frozen=True)
class Series:
    """Points without a finite value are passed over. A series without a name has no legend."""

    name: str
    x: ArrayLike
    y: ArrayLike
    style: Literal["line", "dashed", "dots", "dotted-line", "bars"] = "line"
    colour: Colour = "blue"
    low: ArrayLike | None = None  # with `high`: an interval around each point
    high: ArrayLike | None = None


@dataclass(frozen=True)
class Chart:
    x: Axis
    y: Axis
    series: Sequence[Series]
    marks: Sequence[tuple[str, float]] = ()  # labelled upright lines at these values of x
    size: Size = "half"
    overlaid: bool = False  # whether the bars of several series share a place or stand side by side
