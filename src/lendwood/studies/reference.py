"""The development sample as it would look if it had been selected as a later book was."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lendwood.model.bands import RANGES, Bands
from lendwood.model.baseline import Cells
from lendwood.model.parts import ModelParts
from lendwood.runtime.arrays import Floats
from lendwood.schema.truth import Truth
from lendwood.validation import discrimination
from lendwood.validation.results import AucTest, Stability
from lendwood.validation.stability import stability
from lendwood.wording.findings import Finding

_OVERRIDES = 0.2  # of those that a cut-off refuses, the most that a book of approved loans holds
_LEAST_CUT, _FEWEST_CUT = 0.03, 10  # a share and a number of firms, whose absence shows a cut-off
_ONE_PERCENT_DEVIATE = 2.326


@dataclass(frozen=True, eq=False)
class Reference:
    model: ModelParts
    rate: float  # of default, before any cut-off
    cutoff: float | None = None
    overrides: float = 0.0  # the share of the firms at or above it that are kept

    def rows(self, cells: Cells) -> tuple[Floats, Truth]:
        """PDs and outcomes. The weights add up to the share of the firms that are kept."""
        scores, truth = cells.rows(self.rate)
        pd = self.model.calibration.pd(scores)
        kept = np.where(pd < (self.cutoff or math.inf), 1, max(self.overrides, 1e-9))
        return pd, Truth(truth.risky, truth.weight * kept)

    @cached_property
    def truth(self) -> Truth:
        return self.rows(self.model.baseline.unseen)[1]

    @cached_property
    def kept(self) -> Floats:
        """The share of the non-risky firms, and of the risky, that pass the cut-off."""
        return np.asarray(
            np.bincount(self.truth.risky, self.truth.weight) / [1 - self.rate, self.rate]
        )

    @cached_property
    def size(self) -> float:
        """How many independent firms it rests on."""
        shares = np.array([1 - self.truth.risky_rate, self.truth.risky_rate])
        return float(1 / np.sum(shares**2 / (self.kept * self.model.baseline.firms)))

    def grades(self, cells: Cells) -> tuple[Floats, Truth]:
        pd, truth = self.rows(cells)
        return self.model.grades.positions(pd).astype(float), truth

    def score_drift(self, pd: Floats, truth: Truth, shared_noise: float = 0.0) -> Stability:
        """A book mixes firms that the model learned from with new ones, so the nearer counts."""
        sizes = tuple(1 / (1 / n + shared_noise) for n in (self.size, truth.independent_firms))

        def against(cells: Cells) -> Stability:
            then, then_truth = self.rows(cells)
            bins = _tenths(then, then_truth.weight)
            shares = bins.shares(then, then_truth.weight), bins.shares(pd, truth.weight)
            return stability("pd", bins.labels(), *shares, (sizes[0], sizes[1]))

        baseline = self.model.baseline
        return min(map(against, (baseline.unseen, baseline.seen)), key=lambda each: each.psi)

    def ranking_test(
        self, pd: Floats, truth: Truth
    ) -> tuple[AucTest, list[Finding], list[Finding]]:
        """With a finding if the AUC has fallen, and one if the rows rank as only training's do."""
        test, by_chance = self._auc_test(self.model.grades.positions(pd).astype(float), truth)
        fell = Finding("alarm", "auc_fell", then=test.development, now=test.now, p=test.p)
        seen = discrimination.auc(*self.grades(self.model.baseline.seen))
        is_flattered = test.now > max(test.development + by_chance, (test.development + seen) / 2)
        return (
            test,
            [fell] if test.development - test.now > by_chance else [],
            [Finding("warning", "training_data")] if is_flattered else [],
        )

    def _auc_test(self, grades: Floats, truth: Truth) -> tuple[AucTest, float]:
        """The ECB's test, which takes development's AUC as exact, and the gap that chance allows.

        DeLong's error is near 0 with a handful of defaults, so it is held to that of a sample in
        which the risky firms' ranks are spread evenly over the top half.
        """
        then = self.grades(self.model.baseline.unseen)
        test = discrimination.auc_test(discrimination.auc(*then), grades, truth)
        least_error = 0.5 / math.sqrt(12 * truth.take(truth.risky).independent_firms)
        own_error = discrimination.delong_error(*then, list(self.kept * self.model.baseline.firms))
        return test, _ONE_PERCENT_DEVIATE * math.hypot(
            max(test.standard_error, least_error), own_error
        )


def references(model: ModelParts, pd: Floats, truth: Truth) -> list[Reference]:
    """One for each default rate that the model has stood for, the nearest to the book first."""
    rates = dict.fromkeys((model.calibration.default_rate, *model.baseline.rates))
    found = [_selected(Reference(model, rate), pd, truth) for rate in rates]
    return sorted(found, key=lambda each: each.score_drift(pd, truth).psi)


def _selected(whole: Reference, pd: Floats, truth: Truth) -> Reference:
    """Under the model's cut-off, or the book's highest PD, if firms above that are missing."""
    model, firms = whole.model, truth.independent_firms
    then, then_truth = whole.rows(model.baseline.unseen)
    best = whole
    for cutoff in (model.cutoff, float(pd.max()) * 1.001):
        expected = best.rows(model.baseline.unseen)[1].mean(then >= cutoff)
        found = truth.mean(pd >= cutoff)
        is_missed = _LEAST_CUT <= expected <= 0.95 and expected * firms >= _FEWEST_CUT
        if is_missed and found < _OVERRIDES * expected:
            share = then_truth.mean(then >= cutoff)
            best = Reference(model, whole.rate, cutoff, found / (1 - found) * (1 - share) / share)
    if best is whole:
        return whole
    drifts = [each.score_drift(pd, truth) for each in (whole, best)]
    return best if drifts[1].psi < drifts[0].psi and drifts[1].status != "alarm" else whole


def _tenths(pd: Floats, weight: Floats) -> Bands:
    """Cut midway between cells."""
    levels, places = np.unique(pd, return_inverse=True)
    below = np.cumsum(np.bincount(places, weight))[:-1] / weight.sum()
    if not len(below):
        return Bands(())
    ends = np.unique(np.abs(below - np.arange(1, RANGES)[:, None] / RANGES).argmin(axis=1))
    return Bands.at((levels[ends] + levels[ends + 1]) / 2)
