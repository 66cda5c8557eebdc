"""The financial indicators of Table 1 in Zhu et al. (2016).

The paper names them and gives no formulas. These are the usual definitions.
"""

from collections.abc import Callable

import numpy as np

from lendwood.accounts.flags import RowFlags
from lendwood.accounts.statements.history import View, Window
from lendwood.runtime.arrays import Bools, Floats
from lendwood.wording.messages import Message

DAYS_A_YEAR = 360


class Working:
    """The terms of one indicator. Each term flags the rows where it is missing or doubtful."""

    def __init__(self, view: View, code: str, flags: RowFlags):
        self.view, self.code, self.flags = view, code, flags
        self.doubts: list[tuple[str, Bools]] = []  # worth a flag only where a value results

    def flag(self, cause: str, where: Bools, item: str = "") -> None:
        named = {"item": Message(f"terms.item.{item}")} if item else {}
        self.flags.add(self.code, cause, where & self.view.present, **named)

    def balance(self, item: str) -> Floats:
        values = self.view.now(item)
        self.flag("no_item", np.isnan(values), item)
        return values

    def window(self, *items: str) -> Window:
        window = self.view.window(*items)
        for item, flow in zip(items, window.flows, strict=True):
            stated = ~np.isnan(self.balance(item))
            self.flag("quarter_missing", stated & np.isnan(flow))
        self.doubts.append(("annualised", window.annualised))
        if "revenue" in items:
            self.doubts.append(("revenue_fell", self.view.fell_within_year("revenue")))
        return window

    def average(self, name: str, opening: Floats, closing: Floats) -> Floats:
        """The mean of both ends. One negative end makes it meaningless, however large the other."""
        self.doubts.append(("closing_only", np.isnan(opening)))
        opening = np.where(np.isnan(opening), closing, opening)
        negative = (opening < 0) | (closing < 0)
        self.flag("negative", negative, name)
        return np.where(negative, np.nan, opening / 2 + closing / 2)

    def over(self, numerator: Floats, name: str, denominator: Floats) -> Floats:
        self.flag("zero", denominator == 0, name)
        self.flag("negative", denominator < 0, name)
        return numerator / np.where(denominator > 0, denominator, np.nan)

    def over_balance(self, numerator: Floats, item: str) -> Floats:
        return self.over(numerator, item, self.balance(item))

    def over_average(self, numerator: Floats, item: str, window: Window) -> Floats:
        opening = self.view.opening_balance(item, window)
        return self.over(numerator, item, self.average(item, opening, self.balance(item)))

    def flow_over_average(self, flow: str, item: str) -> Floats:
        window = self.window(flow)
        return self.over_average(window.flows[0], item, window)


def _quick_ratio(terms: Working) -> Floats:
    quick_assets = terms.balance("current_assets") - terms.balance("inventory")
    return terms.over_balance(quick_assets, "current_liabilities")


def _working_capital_turnover(terms: Working) -> Floats:
    window, items = terms.window("revenue"), ("current_assets", "current_liabilities")
    opening = np.subtract(*(terms.view.opening_balance(item, window) for item in items))
    closing = np.subtract(*(terms.balance(item) for item in items))
    capital = terms.average("working_capital", opening, closing)
    return terms.over(window.flows[0], "working_capital", capital)


def _profit_margin(terms: Working) -> Floats:
    profit, revenue = terms.window("net_profit", "revenue").flows
    return terms.over(profit, "revenue", revenue)


def _return_on_assets(terms: Working) -> Floats:
    window, interest = terms.window("total_profit"), terms.view.window("interest_expense")
    given = ~np.isnan(interest.flows[0])
    terms.doubts.append(("annualised", given & interest.annualised))
    earnings = window.flows[0] + np.where(given, interest.flows[0], 0)
    return terms.over_average(earnings, "total_assets", window)


def _asset_growth(terms: Working) -> Floats:
    earlier = terms.view.year_ago("total_assets")
    terms.flag("no_item", np.isnan(earlier), "earlier_assets")
    return terms.over(terms.balance("total_assets"), "earlier_assets", earlier) - 1


def _receivables_turnover(terms: Working) -> Floats:
    return terms.flow_over_average("revenue", "receivables")


def _collection_period(terms: Working) -> Floats:
    turnover = _receivables_turnover(terms)
    return terms.over(np.full_like(turnover, DAYS_A_YEAR), "revenue", turnover)


Formulas = dict[str, Callable[[Working], Floats]]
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


def work_out(formulas: Formulas, view: View, flags: RowFlags) -> dict[str, Floats]:
    """Each indicator for each statement of the view; NaN, with a flag, where it has no value."""
    indicators = {}
    for code, formula in formulas.items():
        terms = Working(view, code, flags)
        with np.errstate(over="ignore", invalid="ignore"):
            values = formula(terms)
        terms.flag("too_large", np.isinf(values))
        for cause, where in terms.doubts:
            terms.flag(cause, where & np.isfinite(values))
        indicators[code] = np.where(np.isfinite(values), values, np.nan)
    return indicators
