"""Each loan's chance of default over any time, alone and together with its core enterprise."""

from dataclasses import dataclass, fields, replace

import numpy as np
import polars as pl
from scipy.special import ndtr

from lendwood.book import factors
from lendwood.book.factors import Economy, Obligors
from lendwood.requests.lending import LoanTerms
from lendwood.runtime.arrays import Bools, Floats, Ints
from lendwood.runtime.parallel import run

DAYS_A_YEAR = 365
ANY_ECONOMY = Economy()
_BLOCK = 32_768  # loans whose figures stay in the cache


@dataclass(frozen=True, eq=False)
class Credit:
    """An entry for each loan. PDs are of one year, and a core enterprise without one has 1."""

    pd: Floats
    core_pd: Floats
    guarantee: Floats
    years: Floats  # to maturity; 1 where the term is not known
    rho: Floats
    core_rho: Floats
    kappa: Floats

    @classmethod
    def of(cls, loans: pl.DataFrame, terms: LoanTerms) -> Credit:
        pd, core_pd = loans["pd_12m"].to_numpy(), loans["core_pd"].fill_null(1).to_numpy()
        rho = factors.basel_correlation(pd) - loans["size_relief"].to_numpy()
        core_rho = factors.basel_correlation(core_pd)
        if terms.economy_correlation is not None:
            rho = core_rho = np.full_like(pd, terms.economy_correlation)
        kappa = terms.chain_correlation * loans["core"].is_not_null().to_numpy()
        return cls(
            pd, core_pd, loans["guarantee"].to_numpy(), years_of(loans), rho, core_rho, kappa
        )

    @property
    def first_year(self) -> Floats:
        """How much of the coming year each loan runs."""
        return self.years.clip(max=1)

    def take(self, rows: Ints | Bools | slice) -> Credit:
        return replace(self, **{each.name: getattr(self, each.name)[rows] for each in fields(self)})

    def obligors(self, years: Floats) -> tuple[Obligors, Obligors]:
        """The suppliers and their core enterprises."""
        return (
            factors.obligors(factors.over_years(self.pd, years), self.rho, self.kappa),
            factors.obligors(factors.over_years(self.core_pd, years), self.core_rho, 1.0),
        )

    def joint(self, years: Floats, economy: Economy = ANY_ECONOMY) -> tuple[Floats, Floats]:
        """The chance that both default, and the supplier's given that the core enterprise does."""
        supplier, core = (each.given(economy) for each in self.obligors(years))
        given = factors.default_given_other(
            supplier.threshold, core.threshold, supplier.correlation(core)
        )
        given[self.pd == 0] = 0
        core_pd = _chance(self.core_pd, self.core_rho, years, economy)
        return np.minimum(self.alone(years, economy), core_pd * given), given

    def alone(self, years: Floats, economy: Economy = ANY_ECONOMY) -> Floats:
        return _chance(self.pd, self.rho, years, economy)

    def unpaid(self, years: Floats, economy: Economy = ANY_ECONOMY) -> Floats:
        """The chance of a default, less the share of it that a guarantee makes good."""
        if len(years) > _BLOCK:
            parts = [slice(start, start + _BLOCK) for start in range(0, len(years), _BLOCK)]
            return np.concatenate(
                run(lambda part: self.take(part).unpaid(years[part], economy), parts)
            )
        chance, rows = self.alone(years, economy), self.guarantee > 0
        joint = self.take(rows).joint(years[rows], economy)[0]
        chance[rows] -= self.guarantee[rows] * (chance[rows] - joint)
        return chance


def years_of(loans: pl.DataFrame) -> Floats:
    return np.asarray(loans["term_days"].fill_null(DAYS_A_YEAR).to_numpy() / DAYS_A_YEAR)


def _chance(pd: Floats, rho: Floats, years: Floats, economy: Economy) -> Floats:
    pd = factors.over_years(pd, years)
    if economy == ANY_ECONOMY:
        return pd
    return np.where(pd % 1 == 0, pd, ndtr(factors.obligors(pd, rho, 0.0).given(economy).threshold))
