"""The columns that scoring adds to a table, and how to know them when that table comes back."""

from collections.abc import Iterable
from typing import Any

import polars as pl

APPROVE, REFUSE, REFER = DECISIONS = "approve", "refuse", "refer"
MOST_REASONS = 4
REASON_COLUMNS = tuple(f"reason_{rank + 1}" for rank in range(MOST_REASONS))
HORIZON = "horizon_months"
RESULT_COLUMNS = ("pd", "grade", "decision", *REASON_COLUMNS, HORIZON)
FLAGS = "flags"
UNIT = "amount_unit"  # only where the lines above the data state one
_KEPT = "input_"


def displaced(columns: Iterable[Any]) -> dict[str, str]:
    """New names for the input columns that are named like a result."""
    taken, names = set(columns), {}
    for name in RESULT_COLUMNS:
        if name in taken:
            names[name] = _KEPT + name
            while names[name] in taken:
                names[name] = _KEPT + names[name]
    return names


def our_columns(frame: pl.DataFrame) -> set[str]:
    """The results of any earlier scorings."""
    ours = {name for name in frame.columns if name.replace(_KEPT, "") in REASON_COLUMNS}
    prefixes = {
        name.removesuffix("decision") for name in frame.columns if name.endswith("decision")
    }
    for prefix in prefixes:
        if not prefix.replace(_KEPT, "") and _is_scored(frame, prefix):
            ours |= {prefix + name for name in RESULT_COLUMNS}
    return ours


def own_column(frame: pl.DataFrame, name: str) -> str:
    """Where the user's column of that name is, given that a result may have displaced it."""
    is_displaced = name in RESULT_COLUMNS and _KEPT + name in frame and _is_scored(frame, "")
    return _KEPT + name if is_displaced else name


def _is_scored(frame: pl.DataFrame, prefix: str) -> bool:
    if not {prefix + name for name in RESULT_COLUMNS[:3]} <= set(frame.columns):
        return False
    decisions = frame.get_column(prefix + "decision")
    return (
        not decisions.dtype.is_nested() and decisions.cast(pl.String).is_in(DECISIONS).all() is True
    )
