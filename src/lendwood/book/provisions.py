"""Expected credit loss in the three stages of IFRS 9 and CAS 22."""

import math
from collections.abc import Sequence

import numpy as np
import polars as pl

from lendwood.book.credit import ANY_ECONOMY, Credit
from lendwood.book.factors import Economy
from lendwood.requests.declaration import Pairs, read_pairs
from lendwood.requests.lending import Assumptions
from lendwood.runtime.arrays import Floats, Ints
from lendwood.wording.messages import LendwoodError

Outlook = Sequence[tuple[Economy, float]]  # each scenario, with its weight
_WILDEST = 6


def read_outlook(given: Pairs) -> Outlook:
    """The scenarios are the economy's means. What variance they leave of 1 is spread around each.

    Were each taken as certain, a base scenario at 0 would give less than the PD.
    """
    pairs = read_pairs(given, "economy", "-1=0.3")
    try:
        states = [(float(z), float(weight)) for z, weight in pairs]
    except ValueError:
        raise LendwoodError("book.bad_economy", most=_WILDEST) from None
    if not states:
        return [(ANY_ECONOMY, 1.0)]
    total = math.fsum(weight for _, weight in states)
    if not (abs(total - 1) < 0.002 and all(abs(z) <= _WILDEST and w > 0 for z, w in states)):
        raise LendwoodError("book.bad_economy", most=_WILDEST)
    variance = max(0.0, 1 - math.fsum(weight * z**2 for z, weight in states) / total)
    return [(Economy(z, variance), weight / total) for z, weight in states]


def stages(loans: pl.DataFrame, assumptions: Assumptions) -> Ints:
    pd, then = pl.col("pd"), pl.col("pd_at_origination")
    has_worsened = (pd >= assumptions.stage_multiple * then * (1 - 1e-12)) & (pd > then)
    is_late = (pl.col("days_overdue") > assumptions.stage_days) | (pl.col("class_stage") == 2)
    stage = pl.when(pl.col("pd_12m") == 1).then(3).when(is_late | has_worsened).then(2).otherwise(1)
    return loans.select(stage).to_series().to_numpy()


def expected_credit_loss(
    loans: pl.DataFrame, credit: Credit, stage: Ints, assumptions: Assumptions, outlook: Outlook
) -> Floats:
    """A year's defaults are discounted from its end, or from maturity. Stage 3's loss is now."""
    life = np.where(stage > 1, credit.years, credit.first_year)
    rate = loans["rate"].fill_null(assumptions.discount_rate).to_numpy() * (stage < 3)
    lost = np.zeros(len(loans))
    for economy, weight in outlook:
        before = np.zeros(len(loans))
        for year in range(math.ceil(life.max(initial=0))):
            rows = np.flatnonzero(life > year)
            until = life[rows].clip(max=year + 1)
            unpaid = credit.take(rows).unpaid(until, economy)
            lost[rows] += weight * (unpaid - before[rows]) / (1 + rate[rows]) ** until
            before[rows] = unpaid
    return np.asarray((loans["exposure"] * loans["lgd"]).to_numpy() * lost)
