"""A sample's features as bins, for the tuned model and the scorecard."""

from dataclasses import replace

import numpy as np

from lendwood.ensemble.features import CODE_STEP, Features, Ratio
from lendwood.methods.categories import encode_categories
from lendwood.methods.settings import Settings
from lendwood.runtime import parallel
from lendwood.runtime.arrays import Floats
from lendwood.schema.sample import Sample
from lendwood.trees.binned.bins import BLOCK, assign_bins, edge_table, find_cuts
from lendwood.trees.binned.grower import BinnedColumns
from lendwood.trees.binned.growing import RISKIER_SIDE
from lendwood.trees.blocks import for_each_block

ROWS_FOR_CUTS = 40_000


def bin_sample(
    sample: Sample, settings: Settings, ratios: tuple[Ratio, ...] = (), bin_count: int = 0
) -> tuple[BinnedColumns, Features]:
    """Both classes have an equal say in the cuts, which makes them fine where risky firms lie."""
    bin_count = bin_count or (62 if sample.rarer_weight < 1_000 else 250)
    encoded = {
        column: encode_categories(sample, column, settings.seed)
        for column in np.flatnonzero(sample.category_counts).tolist()
    }

    def features(rows: slice | np.ndarray, values: Floats) -> Floats:
        lines = Features({}, ratios, sample.special).transform(np.array(values.T, order="C"))
        for column, (_, training) in encoded.items():
            lines[column] = training[rows]
        return lines

    rows, weight = sample.thinned(ROWS_FOR_CUTS, settings.seed)
    risky, lines = sample.risky[rows], features(rows, sample.values[rows])
    weight = weight / np.bincount(risky, weight)[risky.view(np.uint8)]
    code_bins = np.array([len(sample.special.get(column, ())) for column in range(len(lines))])

    def cuts(column: int) -> Floats:
        """Each code has a bin of its own, before those of the amounts."""
        line, codes = lines[column], code_bins[column]
        amounts = np.where(line > CODE_STEP, line, np.nan) if codes else line
        between_codes = CODE_STEP * (np.arange(codes, 0, -1) - 0.5)
        return np.append(between_codes, find_cuts(amounts, weight, bin_count - codes))

    edges = edge_table(parallel.run(cuts, range(len(lines))))
    bins = np.empty((len(edges), len(sample)), np.uint8)
    for_each_block(
        sample.values,
        4 * BLOCK,
        lambda rows, block: assign_bins(features(rows, block.T), edges, bins, rows.start),
    )

    # A blank where training had none must not flatter a firm. A new category counts as average.
    stand_ins = np.full(len(edges), RISKIER_SIDE)
    for column in np.flatnonzero(bins.min(axis=1) == 0).tolist():
        known = bins[column, rows][bins[column, rows] > code_bins[column]]
        stand_ins[column] = np.median(known) if len(known) else RISKIER_SIDE
    for column in encoded:
        stand_ins[column] = np.searchsorted(edges[column], 0.0)
    directions = np.zeros(len(edges), np.int64)
    directions[: len(settings.directions)] = settings.directions
    encodings = {column: final for column, (final, _) in encoded.items()}
    binned = BinnedColumns(bins, edges, directions, stand_ins, code_bins)
    return binned, Features(encodings, ratios, sample.special)


def recode_categories(data: BinnedColumns, sample: Sample, seed: int) -> BinnedColumns:
    """The same bins with the categories learned again from `sample`'s weights."""
    if not sample.category_counts.any():
        return data
    bins = data.bins.copy()
    for column in np.flatnonzero(sample.category_counts).tolist():
        line = slice(column, column + 1)
        assign_bins(
            encode_categories(sample, column, seed)[1][None], data.edges[line], bins[line], 0
        )
    return replace(data, bins=bins)
