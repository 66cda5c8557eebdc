"""Version 1's baseline, which kept only tenths of the PD and each column's overall shares.

The cells are drawn between those tenths and the grades' bounds, with each grade's outcomes.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from lendwood.ensemble.ensemble import logistic, logit
from lendwood.model.bands import Bands
from lendwood.model.baseline import Baseline, Cells, Profile
from lendwood.model.calibration import Calibration, anchor
from lendwood.model.file.records import Record, read_as
from lendwood.runtime.arrays import Floats

BANDS = Record(Bands, marks=("marks", [float]), categorical=("categorical", bool))
_CELLS = 200
_TAIL = 1.5  # in log-odds, beyond the outermost known points


def read_baseline(document: Any, line: Calibration) -> Baseline:
    stored, rate = document["baseline"], float(document["validation"]["risky_rate"])
    tops = np.array(document["grades"]["upper_pds"], float)
    by_grade = tops[:-1], np.cumsum(stored["grade_shares"])[:-1]
    pd = _spread(*map(np.append, _tenths(stored["unseen_pd"]), by_grade, strict=True))
    rows = document["validation"]["backtest"]["grades"]
    shares, rates = (
        np.array([row[key] or 0 for row in rows], float) for key in ("share", "risky_rate")
    )
    grades = np.searchsorted(tops[:-1], pd)

    def by_outcome(chance: Floats, totals: Floats) -> Floats:
        return np.asarray(chance * totals[grades] / np.bincount(grades, chance)[grades] + 1e-12)

    unseen = _cells(
        pd, line, by_outcome(1 - pd, shares * (1 - rates)), by_outcome(pd, shares * rates)
    )
    pd = _spread(*_tenths(stored["seen_pd"]))
    scores, truth = unseen.rows(rate)
    fitted = anchor(line, scores, truth.risky, truth.weight, rate) if line.anchored else line
    firms = int(stored["firms"]) * (1 - rate), int(stored["firms"]) * rate
    columns = tuple(
        Profile(
            BANDS(column["bins"]),
            (read_as([float], column["shares"]),),
            None,
            _blanks(column),
            max(column["shares"]),
        )
        for column in stored["columns"]
    )
    seen = _cells(pd, line, 1 - pd, pd)
    return Baseline(
        firms,
        tuple(dict.fromkeys((rate, line.default_rate))),
        columns,
        unseen,
        seen,
        None,
        replace(fitted, anchored=False),
        firms[1],
    )


def _blanks(column: Any) -> tuple[float, float]:
    """A column with many blanks may have had whole periods of them."""
    return 0.0, float(column["shares"][-1] >= 0.25)


def _tenths(stored: Any) -> tuple[Floats, Floats]:
    marks = np.array(stored["bins"]["marks"], float)
    return marks, np.cumsum(stored["shares"])[: len(marks)]


def _spread(pds: Floats, shares_below: Floats) -> Floats:
    """The PDs of cells of equal weight, from some points of the distribution."""
    odds = np.sort(_log_odds(pds))
    odds = np.r_[odds[0] - _TAIL, odds, odds[-1] + _TAIL]
    shares = np.r_[0, np.sort(shares_below), 1]
    return logistic(np.interp((np.arange(_CELLS) + 0.5) / _CELLS, shares, odds))


def _cells(pd: Floats, line: Calibration, non_risky: Floats, risky: Floats) -> Cells:
    scores = (_log_odds(pd) - line.intercept) / line.slope
    return Cells(
        *(tuple(x.tolist()) for x in (scores, non_risky / non_risky.sum(), risky / risky.sum()))
    )


def _log_odds(pd: Floats) -> Floats:
    return np.asarray(logit(pd.clip(1e-9, 1 - 1e-9)))
