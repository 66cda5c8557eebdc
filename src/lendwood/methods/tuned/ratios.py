"""Finding the differences and quotients of columns that explain what the trees get wrong."""

import numpy as np

from lendwood.ensemble.ensemble import logistic
from lendwood.ensemble.features import SIGNS, Operation, Ratio, derive
from lendwood.methods.tuned.trial import Trial
from lendwood.runtime import parallel
from lendwood.runtime.arrays import Floats, Ints
from lendwood.schema.sample import Sample

MOST_PAIRS = 600
MOST_RATIOS = 12
MOST_ROWS = 3_000
GROUPS = 12
# Chance passes this about once in three million tries (chi-square with 11 degrees of freedom).
LEAST_CHI_SQUARE = 52.0


def find_ratios(sample: Sample, free_columns: Ints, trial: Trial, seed: int) -> tuple[Ratio, ...]:
    """Rank the held-out rows by each candidate, and test whether their errors differ by rank."""
    held_out = sample.take(trial.rows).weighted(trial.weight)
    rows, weight = held_out.thinned(MOST_ROWS, seed)
    # In random order, so that ties say nothing even if the file is sorted by outcome.
    order = np.random.default_rng(seed).permutation(len(rows))[: len(rows) // GROUPS * GROUPS]
    rows, weight = rows[order], weight[order]
    if len(free_columns) < 2 or not len(rows):
        return ()
    held_out, scores = held_out.take(rows).weighted(weight), trial.log_odds[rows]
    lines = np.ascontiguousarray(held_out.values.T)
    first, second = _related_pairs(lines, free_columns)
    candidates = [
        Ratio(op, int(a), int(b)) for op in SIGNS for a, b in zip(first, second, strict=True)
    ]

    def ranked(operation: Operation) -> Ints:
        derived = derive(operation, lines[first], lines[second])
        return np.argsort(np.fmin(derived, np.inf), axis=1).reshape(len(first), GROUPS, -1)

    groups = np.concatenate(parallel.run(ranked, SIGNS))
    found: list[Ratio] = []
    while len(found) < MOST_RATIOS:
        statistics, corrections = _test(held_out, scores, groups)
        best = int(statistics.argmax())
        if statistics[best] < LEAST_CHI_SQUARE:
            break
        found.append(candidates[best])
        # Allow for this one, so that the next must explain something else.
        scores[groups[best]] += corrections[best][:, None]
        alive = np.flatnonzero(statistics >= LEAST_CHI_SQUARE / 2)
        alive = alive[alive != best]
        if not len(alive):
            break
        groups, candidates = groups[alive], [candidates[i] for i in alive]
    return tuple(found)


def _related_pairs(lines: Floats, columns: Ints) -> tuple[Ints, Ints]:
    """The most rank-correlated pairs: trees hardly see what two such columns do not share."""
    ranks = np.argsort(np.argsort(np.fmin(lines[columns], np.inf), axis=1), axis=1)
    # Whole numbers, so that the sums are exact in any order.
    centred = np.where(np.isnan(lines[columns]), 0, 2.0 * ranks - (lines.shape[1] - 1))
    first, second = np.triu_indices(len(columns), 1)
    strongest = np.argsort(-np.abs(centred @ centred.T)[first, second], kind="stable")[:MOST_PAIRS]
    return columns[first[strongest]], columns[second[strongest]]


def _test(held_out: Sample, scores: Floats, groups: Ints) -> tuple[Floats, Floats]:
    """Each candidate's score statistic, and the change in log-odds that each group asks for."""
    p, weight = logistic(scores), held_out.weight
    errors = weight * (held_out.risky - p)
    variance = (errors**2 + weight**2 * p * (1 - p)) / 2
    # A firm's rows err together, which would pass for evidence.
    repetition = 1.0
    if held_out.firms is not None:
        by_firm = np.bincount(np.unique(held_out.firms, return_inverse=True)[1], errors)
        repetition = max(1.0, (by_firm**2).sum() / max((errors**2).sum(), 1e-12))
    sums, spreads = errors[groups].sum(axis=2), variance[groups].sum(axis=2) + 0.5
    return (sums**2 / spreads).sum(axis=1) / repetition, np.clip(sums / spreads, -2, 2)
