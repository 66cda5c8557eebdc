"""The yearly rate at which a loan just earns the hurdle on its capital.

For each unit lent over T years at the simple rate r, with capital K, the expected profit is

    (1 − PD) r T − LGD × unpaid − funding × (1 − K) T − operating cost × T

since a default loses all the interest, and a guarantee makes good only the principal.
"""

import numpy as np
import polars as pl

from lendwood.book.capital import capital_terms, risk_weights
from lendwood.book.credit import Credit
from lendwood.requests.lending import Pricing
from lendwood.runtime.arrays import Floats

PARTS = "funding", "operating_cost", "expected_loss", "capital_cost", "lost_interest"
MOST_PD = 0.2  # for capital, which Basel's formula lowers again at higher PDs


def with_prices(loans: pl.DataFrame, pricing: Pricing) -> pl.DataFrame:
    """`loans` have their amount as `exposure`, and any proposed `rate`."""
    credit, lgd = Credit.of(loans, pricing), loans["lgd"].to_numpy()
    years, funding = credit.years, pricing.funding_cost
    pd, unpaid = credit.alone(years), credit.unpaid(years)
    weight, bare_weight = risk_weights(loans, pricing, MOST_PD)
    capital, paying = pricing.capital_ratio * weight, np.where(pd < 1, 1 - pd, np.nan)

    def costs(chance: Floats, weights: Floats) -> list[Floats]:
        fixed = (np.full(len(loans), cost) for cost in (funding, pricing.operating_cost))
        return [
            *fixed,
            lgd * chance / years,
            (pricing.hurdle - funding) * pricing.capital_ratio * weights,
        ]

    parts = costs(unpaid, weight)
    cost = np.sum(parts, axis=0)
    rate = cost / paying
    figures = {
        "pd_to_maturity": pd,
        "unpaid_pd": unpaid,
        "risk_weight": weight,
        "capital": capital,
        **dict(zip(PARTS, [*parts, rate - cost], strict=True)),
        "required_rate": rate,
        "guarantee_worth": np.sum(costs(pd, bare_weight), axis=0) / paying - rate,
    }
    priced = loans.rename({"rate": "proposed_rate"}).with_columns(*capital_terms(loans, pricing))
    priced = priced.with_columns(*pl.DataFrame(figures, nan_to_null=True))
    return priced.with_columns(
        proposed_return=pricing.hurdle + surplus(pl.col("proposed_rate")) / pl.col("capital")
    )


def surplus(rate: pl.Expr) -> pl.Expr:
    """What a unit lent at that rate earns in a year, beyond the hurdle."""
    return (rate - pl.col("required_rate")) * (1 - pl.col("pd_to_maturity"))
