"""What both exports need to know of a model's columns."""

from lendwood.model.credit_model import CreditModel
from lendwood.schema.predictor import Predictor
from lendwood.schema.texts import category_key
from lendwood.trees.forest import LEAF

OUTPUTS = ("pd", "grade", "doubtful")
_PLACES = (0, 1, 2, 4)  # after the point, in the numeric types that a level may be stored in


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


def spellings(predictor: Predictor) -> dict[str, int]:
    """The likely ways to write each level, with the code that `score` gives them.

    An export knows no others, and counts them as doubtful. So it cannot read one differently.
    """
    texts = ["1", "0", "true", "false", "True", "False", "TRUE", "FALSE"]
    for name in predictor.levels:
        key = category_key(name)
        # SQLite lowers only the letters of ASCII.
        texts += [name, key, name.lower(), name.encode().lower().decode(), name.upper()]
        if key.isascii() and key.removeprefix("-").replace(".", "", 1).isdigit():
            texts += [f"{float(key):.{places}f}" for places in _PLACES]
    codes = {text: predictor.code(text) for text in texts}
    last = predictor.far_range[1] if predictor.far_range else len(predictor.levels)
    return {text: int(code) for text, code in codes.items() if 0 <= code <= last}
