"""The financial indicators of Table 1 in Zhu et al. (2016).

The paper names them and gives no formulas. These are the usual definitions.
"""

import numpy as np

from lendwood.accounts.statements.history import Window
from lendwood.accounts.statements.working import Formulas, Working
from lendwood.runtime.arrays import Floats

DAYS_A_YEAR = 360


def _quick_ratio(terms: Working) -> Floats:
    quick_assets = terms.balance("current_assets") - terms.balance("inventory")
    return terms.over_balance(quick_assets, "current_liabilities")


def _working_capital_turnover(terms: Working) -> Floats:
    window, items = terms.window("revenue"), ("current_assets", "current_liabilities")
    opening = np.subtract(*(terms.view.opening_balance(item, window) for item in items))
    closing = np.subtract(*(terms.balance(item) for item in items))
    capital = terms.average("working_capital", opening, closing)
    return terms.over(terms.comparable(window.flows[0]), "working_capital", capital)


def _profit_margin(terms: Working) -> Floats:
    profit, revenue = terms.window("net_profit", "revenue").flows
    return terms.over(profit, "revenue", revenue)


def earnings(terms: Working) -> tuple[Floats, Window]:
    """Before tax, and before interest where that is given."""
    window, interest = terms.window("total_profit"), terms.view.window("interest_expense")
    given = ~np.isnan(interest.flows[0])
    terms.doubts.append(("annualised", given & interest.annualised))
    return window.flows[0] + np.where(given, interest.flows[0], 0), window


def _return_on_assets(terms: Working) -> Floats:
    earned, window = earnings(terms)
    return terms.over_average(earned, "total_assets", window)


def _asset_growth(terms: Working) -> Floats:
    earlier = terms.view.year_ago("total_assets")
    terms.flag("no_item", np.isnan(earlier), "earlier_assets")
    return terms.over(terms.balance("total_assets"), "earlier_assets", earlier) - 1


def _receivables_turnover(terms: Working) -> Floats:
    return terms.flow_over_average("revenue", "receivables")


def _collection_period(terms: Working) -> Floats:
    turnover = _receivables_turnover(terms)
    return terms.over(np.full_like(turnover, DAYS_A_YEAR), "revenue", turnover)


OF_THE_SME: Formulas = {
    "R1": lambda terms: terms.over_balance(terms.balance("current_assets"), "current_liabilities"),
    "R2": _quick_ratio,
    "R3": lambda terms: terms.over_balance(terms.balance("cash"), "current_liabilities"),
    "R4": _working_capital_turnover,
    "R5": lambda terms: terms.flow_over_average("net_profit", "equity"),
    "R6": _profit_margin,
    "R7": _return_on_assets,
    "R8": _asset_growth,
    "R14": _collection_period,
    "R15": _receivables_turnover,
}
OF_THE_CORE: Formulas = {
    "R10": _quick_ratio,
    "R11": lambda terms: terms.flow_over_average("revenue", "total_assets"),
    "R12": _profit_margin,
}
