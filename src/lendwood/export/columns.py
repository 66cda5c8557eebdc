"""Which of a model's columns an export needs, and the number for each of their levels."""

from lendwood.model.credit_model import CreditModel
from lendwood.trees.forest import LEAF


def used_columns(model: CreditModel) -> list[int]:
    """The input columns that a tree tests or a derived ratio is made of."""
    count = len(model.schema.predictors)
    tested = set(model.ensemble.forest.column.tolist()) - {LEAF}
    ratios = model.ensemble.features.ratios
    parts = {column for ratio in ratios for column in (ratio.first, ratio.second)}
    return sorted({column for column in tested if column < count} | parts)


def level_numbers(model: CreditModel, column: int) -> list[float]:
    """What the trees see for each level: the number that was learned for it, or else its code."""
    codes = range(len(model.schema.predictors[column].levels))
    return [float(number) for number in model.ensemble.features.encodings.get(column, codes)]
