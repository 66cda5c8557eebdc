"""WEKA 3.6.14's random draws, for repeating one of its runs: its folds and its subspaces."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from lendwood.runtime.arrays import Bools, Floats, Ints

RowTexts = NDArray[np.object_]

_ESCAPES = str.maketrans(
    {"\\": "\\\\", "'": "\\'", '"': '\\"', "%": "\\%", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
)


class JavaRandom:
    """java.util.Random, as the Java API documents it."""

    _MULTIPLIER, _MASK = 0x5DEECE66D, 2**48 - 1

    def __init__(self, seed: int) -> None:
        self._state = (seed ^ self._MULTIPLIER) & self._MASK

    def bits(self) -> int:
        """The next 31 random bits."""
        self._state = (self._state * self._MULTIPLIER + 0xB) & self._MASK
        return self._state >> 17

    def below(self, bound: int) -> int:
        if bound & (bound - 1) == 0:
            return bound * self.bits() >> 31
        while True:
            bits = self.bits()
            if bits - bits % bound + bound <= 2**31:
                return bits % bound

    def shuffle(self, items: list[int]) -> None:
        for i in range(len(items) - 1, 0, -1):
            j = self.below(i + 1)
            items[i], items[j] = items[j], items[i]


def weka_folds(first_class: Bools, folds: int, seed: int) -> list[tuple[Ints, Ints]]:
    """Each fold's training rows and test rows, in the order that WEKA gives them."""
    random = JavaRandom(seed)
    rows = list(range(len(first_class)))
    random.shuffle(rows)
    # Grouping is by exchanges, which disturb the other class's order; a stable sort would not.
    labels, end = first_class.tolist(), 1
    for place in range(1, len(rows)):
        if labels[rows[place]] == labels[rows[0]]:
            rows[end], rows[place] = rows[place], rows[end]
            end += 1
    tests = [rows[fold::folds] for fold in range(folds)]
    splits = []
    for fold, test in enumerate(tests):
        training = [row for other in (*tests[:fold], *tests[fold + 1 :]) for row in other]
        random.shuffle(training)
        splits.append((np.array(training), np.array(test)))
    return splits


def predicts_first_class(probability: Floats) -> Bools:
    """WEKA's label from the first class's probability. A tie, up to rounding, goes to it."""
    return probability >= 0.5 - 1e-14


def weka_subspaces(
    rows: RowTexts, columns: int, size: int, members: int, seed: int, boosted: bool
) -> Ints:
    """RandomSubSpace's draws, which it seeds from the text of one of `rows`."""
    text = str(rows[JavaRandom(seed).below(len(rows))])
    random = JavaRandom(_java_hash(text) + seed)
    order, subspaces = list(range(columns)), []
    for _ in range(members):
        if boosted:
            random.bits()  # spent on a seed that RealAdaBoost has no use for
        random.shuffle(order)
        subspaces.append(order[:size])
    return np.array(subspaces)


def row_texts(
    values: Floats,
    levels_per_column: Sequence[Sequence[str]],
    label_texts: Iterable[object],
    label_position: int,
) -> RowTexts:
    """For each row, an object whose `str` is the row as WEKA writes it. Few are ever written."""
    rows = zip(values, label_texts, strict=True)
    return np.array([_RowText(x, levels_per_column, str(y), label_position) for x, y in rows])


@dataclass(frozen=True, slots=True)
class _RowText:
    values: Floats
    levels_per_column: Sequence[Sequence[str]]
    label: str
    label_position: int

    def __str__(self) -> str:
        cells = [
            "?" if math.isnan(x) else _quoted(levels[int(x)]) if levels else _number(x)
            for x, levels in zip(self.values.tolist(), self.levels_per_column, strict=True)
        ]
        cells.insert(self.label_position, _quoted(self.label))
        return ",".join(cells)


def _java_hash(text: str) -> int:
    code = 0
    for unit in np.frombuffer(text.encode("utf-16-le"), "<u2").tolist():
        code = (31 * code + unit) % 2**32
    return code - 2**32 * (code >= 2**31)


def _number(x: float) -> str:
    if abs(x) * 1e6 >= 2**63:  # Java's usual form for a double, such as 1.5E13
        digits = Decimal(repr(abs(x))).normalize()
        figures = "".join(map(str, digits.as_tuple().digits))
        return f"{'-' * (x < 0)}{figures[0]}.{figures[1:] or 0}E{digits.adjusted()}"
    whole, millionths = divmod(int(abs(x) * 1e6 + 0.5), 10**6)
    text = f"{whole}.{millionths:06d}".rstrip("0").rstrip(".")
    return "-" + text if x < 0 and text != "0" else text


def _quoted(label: str) -> str:
    escaped = label.translate(_ESCAPES)
    plain = escaped == label and label not in ("", "?") and not set(label) & set(" ,{}")
    return label if plain else f"'{escaped}'"
