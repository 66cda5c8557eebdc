"""What the trees see: the input columns, categories as numbers, and derived ratios."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from lendwood.runtime.arrays import Floats

Operation = Literal["difference", "quotient"]
CODE_STEP = -1e300  # a column's codes stand at multiples of this, below all its amounts
SIGNS: dict[Operation, str] = {"difference": "-", "quotient": "/"}


@dataclass(frozen=True)
class Ratio:
    """The difference or quotient of two numeric columns; missing where that is not finite."""

    operation: Operation
    first: int
    second: int

    def name(self, column_names: Sequence[str]) -> str:
        return f"{column_names[self.first]} {SIGNS[self.operation]} {column_names[self.second]}"

    def of(self, values: Floats) -> Floats:
        return derive(self.operation, values[:, self.first], values[:, self.second])


def derive(operation: Operation, first: Floats, second: Floats) -> Floats:
    with np.errstate(all="ignore"):
        result = first - second if operation == "difference" else first / second
    result[np.isinf(result)] = np.nan
    return result


@dataclass(frozen=True, eq=False)
class Features:
    """Feature j is input column j, and the ratios follow the last column.

    A column in `encodings` has each category's code replaced by that category's number.
    A column in `special` has its codes moved below its amounts, where no test of an amount parts
    them. A missing value stays missing.
    """

    encodings: Mapping[int, Floats] = field(default_factory=dict)
    ratios: tuple[Ratio, ...] = ()
    special: Mapping[int, tuple[float, ...]] = field(default_factory=dict)

    def moved_codes(self, column: int) -> dict[float, float]:
        """The number that stands for each code of a column. They rise as the codes do."""
        codes = self.special.get(column, ())
        return {code: CODE_STEP * (len(codes) - place) for place, code in enumerate(codes)}

    def transform(self, lines: Floats) -> Floats:
        """Of a line for each column, which may be overwritten."""
        if self.ratios:
            derived = [derive(r.operation, lines[r.first], lines[r.second]) for r in self.ratios]
            lines = np.concatenate([lines, derived])
        for column, numbers in self.encodings.items():
            codes = np.fmin(lines[column], len(numbers)).astype(np.intp)
            lines[column] = np.append(numbers, np.nan)[codes]
        for column in self.special:
            for code, number in self.moved_codes(column).items():
                lines[column, lines[column] == code] = number
        return lines

    def renumbered(self, places: Sequence[int]) -> Features:
        return Features(
            {places[column]: numbers for column, numbers in self.encodings.items()},
            tuple(Ratio(r.operation, places[r.first], places[r.second]) for r in self.ratios),
            {places[column]: codes for column, codes in self.special.items()},
        )

    def credit_columns(self, contributions: Floats) -> Floats:
        """Contributions by input column: a ratio's goes half to each of its two columns."""
        columns = contributions.shape[1] - len(self.ratios)
        for place, ratio in enumerate(self.ratios, columns):
            contributions[:, [ratio.first, ratio.second]] += contributions[:, [place]] / 2
        return contributions[:, :columns]
