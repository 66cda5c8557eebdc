"""Categories as numbers: each one's log-odds of risk, against that of all rows."""

import numpy as np

from lendwood.methods.folds import assign_folds
from lendwood.runtime.arrays import Bools, Floats
from lendwood.schema.sample import Sample

PRIOR_ROWS = 3.0  # each category starts with this many rows of the rarer class, at the overall rate
WELL_FILLED = 10.0  # rows of the rarer class for each category, on average
FOLDS = 5


def encode_categories(sample: Sample, column: int, seed: int) -> tuple[Floats, Floats]:
    """Each category's number, and the number to train on for each row.

    Where categories are thin, a row's own outcome would show in its category's number. So each row
    then trains on a number worked out from other firms.
    """
    count = int(sample.category_counts[column])
    codes = np.fmin(sample.values[:, column], count).astype(np.intp)

    def numbers(rows: Bools | slice) -> Floats:
        risky, weight = sample.risky[rows], sample.weight[rows]
        tally = np.bincount(2 * codes[rows] + risky, weight, 2 * count + 2).reshape(-1, 2)
        overall = tally.sum(axis=0) + 0.5
        lift = (tally + PRIOR_ROWS * overall / overall.min()) / overall
        return np.append(np.log(lift[:-1, 1] / lift[:-1, 0]), np.nan)

    final = numbers(slice(None))
    training = final[codes]
    if sample.rarer_weight < WELL_FILLED * count:
        folds = assign_folds(sample.risky, sample.firms, FOLDS, seed)
        for fold in range(FOLDS):
            training[folds == fold] = numbers(folds != fold)[codes[folds == fold]]
    return final[:-1], training
