"""The table of methods by name, and the one way to fit any of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from lendwood.ensemble.ensemble import Ensemble
from lendwood.methods.paper import fit_paper_method
from lendwood.methods.scorecard import fit_scorecard
from lendwood.methods.settings import Settings
from lendwood.methods.tuned.fitting import fit_tuned
from lendwood.methods.weka import RowTexts
from lendwood.runtime.arrays import Ints
from lendwood.schema.sample import Sample
from lendwood.wording.errors import LendwoodError


@dataclass(frozen=True)
class Method:
    title: str
    boosted: bool = False
    default_rate: float | None = None  # None if the user sets no subspace rate for it
    fit: Callable[[Sample, Settings], Ensemble] | None = None  # None for the paper's methods


METHODS = {
    "dt": Method("DT"),
    "rs": Method("RS", default_rate=0.8),
    "rab": Method("RAB", boosted=True),
    "rs-rab": Method("RS-RAB", boosted=True, default_rate=0.6),
    "tuned-rs-rab": Method("Tuned RS-RAB", fit=fit_tuned),
    "scorecard": Method("Scorecard", fit=fit_scorecard),
}
PAPER_METHODS = tuple(name for name, method in METHODS.items() if method.fit is None)
DEFAULT_METHOD = Settings().method


def method_name(given: str) -> str:
    name = given.strip().lower()
    if name not in METHODS:
        raise LendwoodError(f"There is no method {given!r}. Use {', '.join(METHODS)}.")
    return name


def fit(sample: Sample, settings: Settings, weka_rows: RowTexts | None = None) -> Ensemble:
    """Fit `settings.method`. Given `weka_rows`, subspaces are drawn as WEKA draws them."""
    if sample.column_order is not None:
        return _fit_in_order(sample, settings, sample.column_order)
    method = METHODS[method_name(settings.method)]
    _check_weights(sample, settings)
    if sample.category_counts[np.flatnonzero(settings.directions)].any():
        raise LendwoodError("Categories have no order, so they cannot be increasing or decreasing.")
    if method.fit:
        return method.fit(sample, settings)
    if any(settings.directions):
        raise LendwoodError(
            f"{method.title} cannot keep a column increasing or decreasing. "
            f"Use {DEFAULT_METHOD} or scorecard."
        )
    return fit_paper_method(
        sample, settings, weka_rows, boosted=method.boosted, default_rate=method.default_rate
    )


def _fit_in_order(sample: Sample, settings: Settings, order: Ints) -> Ensemble:
    values, counts = sample.values.take(order, axis=1), sample.category_counts[order]
    directions = tuple(settings.directions[column] for column in order if settings.directions)
    reordered = replace(sample, values=values, category_counts=counts, column_order=None)
    return fit(reordered, replace(settings, directions=directions)).renumbered(order)


def _check_weights(sample: Sample, settings: Settings) -> None:
    weight = sample.weight
    if not (np.isfinite(weight) & (weight >= 0)).all():
        raise LendwoodError("Weights must be finite and not negative.")
    total, needed = weight.sum(), 2 * settings.min_leaf_weight
    if total == 0:
        raise LendwoodError("All weights are zero. Give at least some rows a weight above zero.")
    if total < needed <= len(weight):
        raise LendwoodError(
            f"The weights sum to {total:.3g}, but a weight counts as that many rows and a split "
            f"needs {needed:g}. Multiply them by {len(weight) / total:.6g}, so that they average 1."
        )
