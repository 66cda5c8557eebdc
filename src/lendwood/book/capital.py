"""Risk weights by the foundation IRB approach of the Basel framework (CRE31 and CRE32)."""

import math
import re
from typing import Any

import numpy as np
import polars as pl
from scipy.special import ndtr, ndtri

from lendwood.book.credit import DAYS_A_YEAR
from lendwood.book.factors import basel_correlation
from lendwood.requests.declaration import listed
from lendwood.requests.lending import LoanTerms
from lendwood.requests.modelling import PD_FLOOR
from lendwood.runtime.arrays import Floats
from lendwood.wording.messages import LendwoodError

_USUAL_MATURITY, _LONGEST_MATURITY = 2.5, 5  # years; CRE32.44
_AFTER_HAIRCUT, _SECURED_LGD = 0.6, 0.2  # of receivables; CRE32.10


def size_relief(sales: pl.Series, given: Any) -> pl.Series:
    """How much lower a small firm's correlation is (CRE31.8)."""
    if given is None:
        if sales.is_not_null().any():
            raise LendwoodError("book.needs_sme_sales")
        return sales.fill_null(0)
    low, high = sales_bounds(given)
    return (0.04 * (high - sales.clip(low, high)) / (high - low)).fill_null(0)


def sales_bounds(given: Any) -> tuple[float, float]:
    try:
        low, high = map(
            float, re.split("[,，]", given) if isinstance(given, str) else listed(given)
        )
    except ValueError, TypeError:
        low = high = math.nan
    if not 0 <= low < high < math.inf:
        raise LendwoodError("book.bad_sme_sales", value=given)
    return low, high


def capital_terms(loans: pl.DataFrame, terms: LoanTerms) -> pl.DataFrame:
    """Each loan's `maturity_years` and `capital_lgd`."""
    years = (pl.col("term_days") / DAYS_A_YEAR).clip(terms.maturity_floor, _LONGEST_MATURITY)
    secured = (_AFTER_HAIRCUT * pl.col("receivables") / pl.col("exposure")).fill_nan(0).clip(0, 1)
    relief = secured.fill_null(0) * max(terms.capital_lgd - _SECURED_LGD, 0)
    return loans.select(
        maturity_years=years.fill_null(_USUAL_MATURITY), capital_lgd=terms.capital_lgd - relief
    )


def risk_weights(
    loans: pl.DataFrame, terms: LoanTerms, most_pd: float = 1
) -> tuple[Floats, Floats]:
    """With the guarantee, and without. A guarantor stands in only where it is the better risk."""
    maturity, lgd = (column.to_numpy() for column in capital_terms(loans, terms))
    pd, core_pd = loans["pd_12m"].to_numpy(), loans["core_pd"].fill_null(1).to_numpy()
    own = risk_weight(pd.clip(max=most_pd), lgd, maturity, loans["size_relief"].to_numpy())
    share = loans["guarantee"].to_numpy() * (core_pd < pd)
    rows, weights = np.flatnonzero(share), own.copy()
    theirs = risk_weight(core_pd[rows].clip(max=most_pd), terms.capital_lgd, maturity[rows], 0)
    weights[rows] -= share[rows] * (own[rows] - theirs).clip(0)
    return weights, own


def risk_weight(
    pd: Floats, lgd: Floats | float, maturity: Floats, relief: Floats | float
) -> Floats:
    """12.5 K, which is 0 for a loan in default (CRE31.5)."""
    pd = pd.clip(PD_FLOOR)
    rho = basel_correlation(pd) - relief
    bad_year = ndtr((ndtri(pd) + np.sqrt(rho) * ndtri(0.999)) / np.sqrt(1 - rho))
    b = (0.11852 - 0.05478 * np.log(pd)) ** 2
    return np.asarray(12.5 * lgd * (bad_year - pd) * (1 + (maturity - 2.5) * b) / (1 - 1.5 * b))
