"""The input's columns with the model's beside them. No input cell is lost."""

from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from lendwood.model.reasons import REASON_COLUMNS

RESULT_COLUMNS = ("pd", "grade", "decision", *REASON_COLUMNS)
FLAGS = "flags"


def displaced(columns: Iterable[Any]) -> dict[str, str]:
    """New names for the input columns that are named like a result."""
    taken, names = set(columns), {}
    for name in RESULT_COLUMNS:
        if name in taken:
            names[name] = f"input_{name}"
            while names[name] in taken:
                names[name] = f"input_{names[name]}"
    return names


def beside(frame: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    """Flags that the input already has, such as those of `lendwood indicators`, come first."""
    if FLAGS in frame.columns:
        old, new = frame[FLAGS], results[FLAGS]
        if isinstance(old.dtype, pl.List):
            old = old.cast(pl.List(pl.String)).list.join("; ")
        old = old.cast(pl.String).fill_null("")
        merged = pl.when(old == "").then(new).when(old.str.ends_with(pl.lit(new))).then(old)
        results = results.with_columns(merged.otherwise(old + "; " + new).alias(FLAGS))
    return frame.rename(displaced(frame.columns)).with_columns(results)


def is_pandas(data: object) -> bool:
    return type(data).__module__.partition(".")[0] == "pandas"


def to_pandas(frame: pl.DataFrame, like: Any, columns: Sequence[str]) -> Any:
    """Some columns under the index of a pandas frame. polars' own way would need pyarrow."""
    return type(like)({name: frame[name].to_numpy() for name in columns}, index=like.index)
