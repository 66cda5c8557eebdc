"""The book's expected loss, provisions and capital in bad years and under shocks."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import ndtri

from lendwood.book.capital import risk_weights
from lendwood.book.credit import ANY_ECONOMY, Credit
from lendwood.book.factors import Economy, over_years
from lendwood.book.provisions import expected_credit_loss, read_outlook, stages
from lendwood.requests.declaration import read_pairs
from lendwood.requests.lending import Assumptions
from lendwood.runtime.arrays import Floats
from lendwood.schema.texts import category_key
from lendwood.wording.messages import LendwoodError

MEASURES = "expected_loss", "ecl", "rwa"
_NEARLY_SURE = 1 - 1e-9  # a shock does not put a loan in default, which would free its capital


@dataclass(frozen=True)
class Stress:
    kind: str  # base, bad_year, core_downgrade, core_default, sector or lgd
    subject: str | None  # the core enterprise or the sector
    size: float | None  # one year in so many, the multiple of the PD, or the rise in LGD
    expected_loss: float
    ecl: float
    rwa: float


def stress_tests(
    loans: pl.DataFrame, cores: pl.DataFrame, assumptions: Assumptions
) -> list[Stress]:
    base = _totals(loans)
    found = [Stress("base", None, None, *base.tolist())]

    def add(
        kind: str,
        subject: str | None,
        size: float | None,
        struck: pl.DataFrame,
        economy: Economy | None = None,
    ) -> None:
        """`struck` are the loans that it touches. They still have their base figures."""
        totals = base - _totals(struck) + _revalued(struck, assumptions, economy)
        found.append(Stress(kind, subject, size, *totals.tolist()))

    for rarity in assumptions.bad_years:
        add("bad_year", None, rarity, loans, Economy(float(ndtri(1 / rarity)), 0))
    costliest = cores.sort("loss_if_core_defaults", "core")["core"].tail(1).implode()
    is_large = (pl.col("share") >= assumptions.large_core) | pl.col("core").is_in(costliest)
    for core in cores.filter(is_large)["core"]:
        chain = loans.filter(core=core)
        if chain["core_pd"][0] is not None:
            worse = (pl.col("core_pd") * assumptions.downgrade).clip(upper_bound=1)
            add("core_downgrade", core, assumptions.downgrade, chain.with_columns(worse))
        years = Credit.of(chain, assumptions).first_year
        pd = over_years(chain["pd_if_core_defaults"].to_numpy(), 1 / years)
        add("core_default", core, None, _at_pds(chain, pd).with_columns(guarantee=0.0))
    for sector, multiple, hit in _sectors(loans, assumptions):
        add("sector", sector, multiple, _at_pds(hit, hit["pd_12m"].to_numpy() * multiple))
    for rise in assumptions.lgd_shock:
        add("lgd", None, rise, loans.with_columns((pl.col("lgd") + rise).clip(upper_bound=1)))
    return found


def _totals(loans: pl.DataFrame) -> Floats:
    return np.array([loans[measure].to_numpy().sum() for measure in MEASURES])


def _at_pds(loans: pl.DataFrame, pd: Floats) -> pl.DataFrame:
    pd = np.where(loans["pd_12m"] == 1, 1, pd.clip(max=_NEARLY_SURE))
    return loans.with_columns(pd_12m=pd, pd=over_years(pd, loans["horizon_months"].to_numpy() / 12))


def _revalued(loans: pl.DataFrame, assumptions: Assumptions, economy: Economy | None) -> Floats:
    credit = Credit.of(loans, assumptions)
    unpaid = credit.unpaid(credit.first_year, economy or ANY_ECONOMY)
    outlook = [(economy, 1.0)] if economy else read_outlook(assumptions.economy)
    ecl = expected_credit_loss(loans, credit, stages(loans, assumptions), assumptions, outlook)
    exposure, weights = loans["exposure"].to_numpy(), risk_weights(loans, assumptions)[0]
    return np.array(
        [
            np.sum(each)
            for each in (exposure * loans["lgd"].to_numpy() * unpaid, ecl, exposure * weights)
        ]
    )


def _sectors(
    loans: pl.DataFrame, assumptions: Assumptions
) -> list[tuple[str, float, pl.DataFrame]]:
    names, found = loans["sector"].drop_nulls().unique().sort().to_list(), []
    for sector, text in read_pairs(assumptions.sector_shock, "sector_shock", "retail=2"):
        spellings = [name for name in names if category_key(name) == category_key(str(sector))]
        if not spellings:
            raise LendwoodError("book.no_sector", sector=sector, sectors=names)
        multiple = pl.Series([text]).cast(pl.Float64, strict=False).item()
        if multiple is None or not 0 < multiple < math.inf:
            raise LendwoodError("book.bad_shock", sector=sector, text=text)
        found.append((spellings[0], multiple, loans.filter(pl.col("sector").is_in(spellings))))
    return found
