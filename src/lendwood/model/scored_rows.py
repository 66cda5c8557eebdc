"""The input's columns with the model's beside them. No input cell is lost."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from lendwood.schema.results import FLAGS, UNIT, displaced
from lendwood.schema.table_units import unit_to_keep
from lendwood.tables.table import Table


def beside(table: Table, results: pl.DataFrame) -> pl.DataFrame:
    """Flags that the input already has, such as those of `lendwood indicators`, come first."""
    frame = table.frame
    if UNIT not in frame and (unit := unit_to_keep(table)):
        frame = frame.with_columns(pl.lit(unit).alias(UNIT))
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
