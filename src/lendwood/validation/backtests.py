"""PDs against outcomes: the tests of the ECB (2019) and of Basel working paper 14."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import special

from lendwood.runtime.arrays import Floats, Ints
from lendwood.schema.truth import Truth, as_count
from lendwood.validation.results import Backtest, CalibrationBin, GradeRow
from lendwood.wording.findings import Finding

SIGNIFICANCE = 0.01
CALIBRATION_BINS = 10


def jeffreys_p(rows: float, defaults: float, pd: float) -> float:
    """Small when so many defaults show that the PD is too low."""
    return float(special.betainc(defaults + 0.5, rows - defaults + 0.5, pd))


def critical_count(rows: int, pd: float, correlation: float = 0.0) -> int:
    """The least k with P(defaults ≥ k) ≤ 1%, in the one-factor model with that correlation."""
    economy = np.linspace(-7, 7, 2801) if correlation else np.zeros(1)
    density = np.exp(-(economy**2) / 2)
    distance = special.ndtri(pd) + math.sqrt(correlation) * economy
    chance = special.ndtr(distance / math.sqrt(1 - correlation))

    def is_rare(count: int) -> bool:
        tail = np.average(special.bdtrc(count - 1, rows, chance), weights=density)
        return bool(tail <= SIGNIFICANCE)

    return bisect_left(range(rows + 1), True, key=is_rare)


def hosmer_lemeshow(rows: Floats, defaults: Floats, pd: Floats) -> tuple[float, float]:
    """The statistic and its p. Out of sample, each grade is a degree of freedom."""
    variance = np.maximum(rows * pd * (1 - pd), 1e-12)
    statistic = float(np.sum((rows * pd - defaults) ** 2 / variance))
    return statistic, float(special.chdtrc(len(rows), statistic))


def grade_rows(
    names: Sequence[str], upper_pds: Sequence[float], grades: Ints, pd: Floats, weight: Floats
) -> tuple[GradeRow, ...]:
    """The grade table before outcomes."""
    weights = np.bincount(grades, weight, len(names))
    pd_sums = np.bincount(grades, weight * pd, len(names))
    return tuple(
        GradeRow(
            grade=name,
            upper_pd=upper_pds[place],
            rows=as_count(weights[place]),
            share=float(weights[place] / weights.sum()),
            mean_pd=float(pd_sums[place] / weights[place]) if weights[place] else None,
        )
        for place, name in enumerate(names)
    )


def backtest(
    table: Sequence[GradeRow], grades: Ints, expected: Floats, truth: Truth, correlation: float = 0
) -> Backtest:
    """Add outcomes and tests to a grade table. `expected` is each row's PD under test."""
    rows, defaults, forecast = _totals(grades, len(table), expected, truth)
    worth = truth.row_worth
    filled = np.flatnonzero(rows)
    tested = list(table)
    for place in filled.tolist():
        pd = float(forecast[place] / rows[place])
        tested[place] = replace(
            table[place],
            risky_rows=as_count(defaults[place] / worth),
            expected_rate=pd,
            risky_rate=float(defaults[place] / rows[place]),
            jeffreys_p=jeffreys_p(rows[place], defaults[place], pd),
            critical_count=math.ceil(
                critical_count(round(rows[place]), pd, correlation) / worth - 1e-6
            ),
        )
    overall = jeffreys_p(rows.sum(), defaults.sum(), truth.mean(expected))
    fit = hosmer_lemeshow(rows[filled], defaults[filled], forecast[filled] / rows[filled])
    return Backtest(tuple(tested), overall, *fit)


def level_p(expected: Floats, truth: Truth, effect: float) -> float:
    """The Jeffreys p of all rows, where `effect` of them tell as much as one."""
    rows = float(truth.weight.sum()) * truth.row_worth / effect
    return jeffreys_p(rows, rows * truth.risky_rate, truth.mean(expected))


def level_finding(level: str, code: str, result: Backtest, pd: Floats, truth: Truth) -> Finding:
    return Finding(
        level, code, p=result.jeffreys_p, expected=truth.mean(pd), actual=truth.risky_rate
    )


def grade_findings(
    result: Backtest, grades: Ints, expected: Floats, truth: Truth, effect: float
) -> list[Finding]:
    """The failed tests that chance cannot explain.

    The table's tests treat rows as independent and grades one by one. Here counts shrink by the
    design `effect`, and the grades share the 1% between them.
    """
    totals = _totals(grades, len(result.grades), expected, truth)
    rows, defaults, forecast = (total / effect for total in totals)
    level = SIGNIFICANCE / np.count_nonzero(rows)
    found, some_grade_is_off = [], False
    for place in np.flatnonzero(rows):
        row = result.grades[place]
        p = jeffreys_p(rows[place], defaults[place], forecast[place] / rows[place])
        some_grade_is_off |= bool(min(p, 1 - p) < level)
        if p < level and defaults[place] > 1:
            figures = {"expected": row.expected_rate, "actual": row.risky_rate}
            found.append(
                Finding("warning", "grade_too_low", grade=row.grade, p=row.jeffreys_p, **figures)
            )
    if some_grade_is_off and result.hosmer_lemeshow_p < SIGNIFICANCE:
        found.append(Finding("warning", "miscalibrated", p=result.hosmer_lemeshow_p))
    return found


def calibration_bins(pd: Floats, truth: Truth) -> tuple[CalibrationBin, ...]:
    """Expected against actual rates in about ten bins of like size."""
    edges = np.unique(np.quantile(pd, np.arange(1, CALIBRATION_BINS) / CALIBRATION_BINS))
    bins = np.searchsorted(edges, pd)
    rows, defaults, forecast = _totals(bins, len(edges) + 1, pd, truth)
    low, high = special.betaincinv(defaults + 0.5, rows - defaults + 0.5, [[0.025], [0.975]])
    low[defaults == 0], high[defaults == rows] = 0, 1
    return tuple(
        CalibrationBin(
            rows=as_count(truth.weight[bins == place].sum()),
            mean_pd=float(forecast[place] / rows[place]),
            risky_rate=float(defaults[place] / rows[place]),
            risky_rate_interval=(float(low[place]), float(high[place])),
        )
        for place in np.flatnonzero(rows)
    )


def _totals(bins: Ints, count: int, pd: Floats, truth: Truth) -> list[Floats]:
    """Each bin's rows, defaults and expected defaults."""
    weight = truth.weight * truth.row_worth
    return [np.bincount(bins, weight * part, count).astype(float) for part in (1, truth.risky, pd)]


def design_effect(pd: Floats, truth: Truth, shared: Sequence[Ints] = ()) -> float:
    """How many rows tell as much as one. A firm's err together, and so may a `shared` unit's."""
    residual = truth.weight * (truth.risky - pd * truth.risky_rate / truth.mean(pd))
    alone = max(np.sum(residual**2), 1e-300)
    by_unit = (np.bincount(units, residual) for units in (truth.firm_codes(), *shared))
    return max(1.0, *(float(sums @ sums / alone) for sums in by_unit))
