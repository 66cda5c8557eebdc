"""The lender's present rating or score, which a model is set against."""

from dataclasses import dataclass

import numpy as np

from lendwood.runtime.arrays import Floats
from lendwood.schema import kinds
from lendwood.schema.ratings import RATINGS, UNRATED, as_rating, grade_order
from lendwood.schema.texts import category_key, is_missing, read_distinct
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError


@dataclass(frozen=True, eq=False)
class Yardstick:
    column: str
    values: Floats  # for each row of the table; NaN where it has none
    is_scale: bool  # on which higher is worse. A number may run either way.


def read_yardstick(
    table: Table, column: str, scale: tuple[str, ...] | None, codes: tuple[float, ...] | None = ()
) -> Yardstick:
    if scale is None and kinds.holds_numbers(table.frame.get_column(column)):
        numbers = kinds.numeric_column(table, column)
        is_code = np.isin(
            numbers.values, numbers.predictor.summarising(numbers.values, codes).special
        )
        found = Yardstick(column, np.where(is_code, np.nan, numbers.values), is_scale=False)
    else:
        found = Yardstick(column, _places(table, column, scale), is_scale=True)
    if len(np.unique(found.values[~np.isnan(found.values)])) < 2:
        raise LendwoodError("schema.flat_benchmark", column=column)
    return found


def _places(table: Table, column: str, scale: tuple[str, ...] | None) -> Floats:
    if scale is not None:
        return kinds.ordered_column(table, column, scale).values
    spellings, positions = read_distinct(table, column)
    keys = list(map(category_key, spellings))
    grades = {key for key in keys if not is_missing(key) and key not in UNRATED}
    if all(map(as_rating, grades)):
        return kinds.ordered_column(table, column, RATINGS).values
    if (order := grade_order(grades)) is None:
        raise LendwoodError("schema.unordered_benchmark", column=column, levels=sorted(grades))
    return np.array([*(order.index(k) if k in grades else np.nan for k in keys), np.nan])[positions]
