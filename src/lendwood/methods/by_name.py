"""The one way to fit any method."""

from dataclasses import replace

import numpy as np

from lendwood.ensemble.ensemble import Ensemble
from lendwood.methods.paper import fit_paper_method
from lendwood.methods.scorecard import fit_scorecard
from lendwood.methods.settings import Settings
from lendwood.methods.tuned.fitting import fit_tuned
from lendwood.methods.weka import RowTexts
from lendwood.requests.modelling import CHALLENGER, DEFAULT_METHOD, PAPER_METHODS
from lendwood.runtime.arrays import Ints
from lendwood.schema.sample import Sample
from lendwood.schema.truth import check_total
from lendwood.wording.messages import LendwoodError

_CREDIT_METHODS = {DEFAULT_METHOD: fit_tuned, CHALLENGER: fit_scorecard}


def fit(sample: Sample, settings: Settings, weka_rows: RowTexts | None = None) -> Ensemble:
    """Fit `settings.method`. Given `weka_rows`, subspaces are drawn as WEKA draws them."""
    if sample.column_order is not None:
        return _fit_in_order(sample, settings, sample.column_order)
    _check_weights(sample, settings)
    if settings.method in PAPER_METHODS:
        return fit_paper_method(sample, settings, weka_rows)
    # A row tells as much whether its class was thinned or copied. That moves only the overall odds.
    ensemble = _CREDIT_METHODS[settings.method](sample.levelled(), settings)
    non_risky, risky = sample.class_weights()
    shift = np.log(risky / non_risky) / len(ensemble.intercepts)
    return replace(ensemble, intercepts=ensemble.intercepts + shift)


def _fit_in_order(sample: Sample, settings: Settings, order: Ints) -> Ensemble:
    values, counts = sample.values.take(order, axis=1), sample.category_counts[order]
    directions = tuple(settings.directions[column] for column in order if settings.directions)
    special = {j: sample.special[c] for j, c in enumerate(order.tolist()) if c in sample.special}
    reordered = replace(
        sample, values=values, category_counts=counts, special=special, column_order=None
    )
    return fit(reordered, replace(settings, directions=directions)).renumbered(order)


def _check_weights(sample: Sample, settings: Settings) -> None:
    weight = sample.weight
    if not (np.isfinite(weight) & (weight >= 0)).all():
        raise LendwoodError("methods.bad_weights")
    if not weight.any():
        raise LendwoodError("methods.zero_weights")
    if (needed := 2 * settings.min_leaf_weight) <= len(weight):
        check_total(weight, needed)
