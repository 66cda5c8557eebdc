"""A table's cells as the numbers that the trees test, by the rules of `Schema.encode`."""

import math
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lendwood.ensemble.features import Ratio
from lendwood.export.columns import spellings
from lendwood.export.sql_dialects import Dialect
from lendwood.schema.predictor import Predictor
from lendwood.schema.texts import category_key
from lendwood.tables.numerals import NO_NUMBER_MARKS

_INFINITIES = ("inf", "-inf", "infinity", "-infinity")
_ANY_NUMBER = -sys.float_info.max, sys.float_info.max
_LOG_LARGEST = math.log(sys.float_info.max)
_LOG_SMALLEST = -745.133  # just above the logarithm of half the smallest double


class Cell(NamedTuple):
    """Expressions for one cell."""

    number: str
    text: str


def read_cell(dialect: Dialect, predictor: Predictor) -> Cell:
    cell = f"source.{dialect.name(predictor.name)}"
    case = "LOWER" if _is_case_blind(predictor) else ""
    return Cell(dialect.as_number.format(cell), dialect.as_text.format(cell, case))


def unreadable(dialect: Dialect, cell: Cell) -> str:
    """True of a cell that is neither a plain number nor a way to write that there is none."""
    marks = ", ".join(map(dialect.text, sorted({*NO_NUMBER_MARKS, *_INFINITIES})))
    return f"{cell.number} IS NULL AND {cell.text} NOT IN ({marks})"


def doubt(dialect: Dialect, predictor: Predictor, cell: Cell) -> str:
    """1 for a cell that is doubtful, or that only `score` can read, and else 0."""
    if predictor.levels:
        is_sound = f"{cell.text} IN ({', '.join(map(dialect.text, _spellings(predictor)))})"
    else:
        low, high = map(dialect.threshold, predictor.far_range or _ANY_NUMBER)
        is_sound = f"{cell.number} BETWEEN {low} AND {high}"
        if predictor.special:
            is_sound += (
                f" OR {cell.number} IN ({', '.join(map(dialect.threshold, predictor.special))})"
            )
    return f"\n    CASE WHEN {is_sound} THEN 0 ELSE 1 END"


def level(dialect: Dialect, predictor: Predictor, cell: Cell, numbers: Sequence[float]) -> str:
    """The entry of `numbers` for a cell's level, or NULL for an unseen one."""
    outputs = {
        dialect.text(text): dialect.threshold(numbers[code])
        for text, code in _spellings(predictor).items()
        if not math.isnan(numbers[code])
    }
    return dialect.double.format(_lookup(cell.text, outputs, "NULL"))


def with_codes_moved(dialect: Dialect, name: str, moves: Mapping[float, float]) -> str:
    outputs = {dialect.threshold(code): dialect.number(place) for code, place in moves.items()}
    return _lookup(name, outputs, name)


def derived(ratio: Ratio) -> str:
    first, second = f"x{ratio.first}", f"x{ratio.second}"
    if ratio.operation == "difference":
        return f"{first} - {second}"
    # A server stops with an error where a quotient overflows or underflows.
    size = f"LN(ABS({first})) - LN(ABS({second}))"
    return (
        f"CASE WHEN {second} = 0 THEN NULL WHEN {first} = 0 THEN {first} / {second}"
        f" WHEN {size} > {_LOG_LARGEST} THEN NULL WHEN {size} < {_LOG_SMALLEST} THEN 0"
        f" ELSE {first} / {second} END"
    )


def _lookup(subject: str, outputs: Mapping[str, str], otherwise: str) -> str:
    cases = " ".join(f"WHEN {key} THEN {output}" for key, output in outputs.items())
    return f"CASE {subject} {cases} ELSE {otherwise} END" if outputs else otherwise


def _spellings(predictor: Predictor) -> dict[str, int]:
    is_lowered, known = _is_case_blind(predictor), spellings(predictor)
    return {
        t: code for t, code in known.items() if not is_lowered or t.encode() == t.encode().lower()
    }


def _is_case_blind(predictor: Predictor) -> bool:
    """False only where a file declared two categories that are otherwise read as one."""
    return len(set(map(category_key, predictor.levels))) == len(predictor.levels)
