"""A table's cells as the numbers that the trees test, by the rules of `Schema.encode`."""

import math
import re
import sys
from collections.abc import Mapping, Sequence

from lendwood.ensemble.features import Ratio
from lendwood.export.sql_dialects import Dialect
from lendwood.schema.predictor import Predictor
from lendwood.schema.texts import category_key
from lendwood.tables.numerals import NO_NUMBER_MARKS

_INFINITIES = ("inf", "-inf", "infinity", "-infinity")
_LOG_LARGEST = math.log(sys.float_info.max)
_LOG_SMALLEST = -745.133  # just above the logarithm of half the smallest double


def cells(dialect: Dialect, predictor: Predictor, column: int) -> dict[str, str]:
    """A column both as a number and as text."""
    cell = f"source.{dialect.name(predictor.name)}"
    case = "LOWER" if _is_case_blind(predictor) else ""
    return {
        f"number{column}": dialect.as_number.format(cell),
        f"text{column}": dialect.as_text.format(cell, case),
    }


def unreadable(dialect: Dialect, column: int) -> str:
    """True of a cell that is neither a plain number nor a way to write that there is none."""
    marks = ", ".join(map(dialect.text, sorted({*NO_NUMBER_MARKS, *_INFINITIES})))
    return f"number{column} IS NULL AND text{column} NOT IN ({marks})"


def level(dialect: Dialect, predictor: Predictor, column: int, numbers: Sequence[float]) -> str:
    """The entry of `numbers` for a cell's level, or NULL for an unseen one."""
    by_text, by_number = {}, {}
    is_case_blind = _is_case_blind(predictor)
    for name, number in zip(predictor.levels, numbers, strict=True):
        output = "NULL" if math.isnan(number) else dialect.threshold(number)
        if not is_case_blind:
            by_text[dialect.text(name)] = output
            continue
        key = category_key(name)
        for spelling in (name.lower(), name.encode().lower().decode(), key):  # SQLite: ASCII only
            by_text[dialect.text(spelling)] = output
        if len(key) <= 15 and re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", key):
            by_number[dialect.threshold(float(key))] = output
        elif key in ("true", "false") and len(predictor.levels) <= 2:  # often stored as 1 and 0
            by_number[str(int(key == "true"))] = output
    otherwise = _lookup(f"number{column}", by_number, "NULL")
    return dialect.double.format(_lookup(f"text{column}", by_text, otherwise))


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


def _is_case_blind(predictor: Predictor) -> bool:
    """False only where a file declared two categories that are otherwise read as one."""
    return len(set(map(category_key, predictor.levels))) == len(predictor.levels)
