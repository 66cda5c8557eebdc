"""What the paper's indicators lack: leverage, size, cover, growth and trends."""

from collections.abc import Callable, Mapping

import numpy as np

from lendwood.accounts.flags import RowFlags
from lendwood.accounts.statements.formulas import DAYS_A_YEAR, OF_THE_SME, earnings
from lendwood.accounts.statements.history import History, View
from lendwood.accounts.statements.working import Formulas, Working, work_out
from lendwood.runtime.arrays import Floats

TRENDED = {
    "leverage": ("equity", "total_assets"),
    "R1": ("current_assets", "current_liabilities"),
    "R7": ("total_profit", "total_assets"),
}
EARLIER_YEARS = 3


def _liabilities(terms: Working) -> Floats:
    return terms.balance("total_assets") - terms.balance("equity")


def _size(terms: Working) -> Floats:
    assets = terms.balance("total_assets")
    return -np.log(terms.over(np.ones(len(assets)), "total_assets", assets))


def _inventory_days(terms: Working) -> Floats:
    window = terms.window("cost_of_sales")
    stock = terms.average(
        "inventory", terms.view.opening_balance("inventory", window), terms.balance("inventory")
    )
    return terms.over(DAYS_A_YEAR * stock, "cost_of_sales", terms.comparable(window.flows[0]))


def _interest_cover(terms: Working) -> Floats:
    profit, interest = terms.window("total_profit", "interest_expense").flows
    return terms.over(profit + interest, "interest_expense", interest)


def _cash_flow_to_liabilities(terms: Working) -> Floats:
    flow = terms.comparable(terms.window("operating_cash_flow").flows[0])
    return terms.over(flow, "liabilities", _liabilities(terms))


def _revenue_growth(terms: Working) -> Floats:
    """Of the trailing year, or else of the same stretch of the year, so that seasons cancel."""
    view = terms.view
    now, then = terms.window("revenue"), view.a_year_earlier().window("revenue")
    is_whole = ~(now.annualised | then.annualised | np.isnan(then.flows[0]))
    recent = np.where(is_whole, now.flows[0], view.now("revenue") + 0 * now.flows[0])
    earlier = np.where(is_whole, then.flows[0], view.year_ago("revenue"))
    terms.flag("no_item", np.isnan(earlier), "earlier_revenue")
    return terms.over(recent, "earlier_revenue", earlier) - 1


def _has_negative_equity(terms: Working) -> Floats:
    equity = terms.balance("equity")
    return np.where(np.isnan(equity), np.nan, equity < 0)


def _altman_z(terms: Working) -> Floats:
    """Altman's Z″ for private firms of any industry, without the constant of its later form."""
    capital = terms.balance("current_assets") - terms.balance("current_liabilities")
    earned = terms.comparable(earnings(terms)[0])
    on_assets = 6.56 * capital + 3.26 * terms.balance("retained_earnings") + 6.72 * earned
    cushion = terms.over(terms.balance("equity"), "liabilities", _liabilities(terms))
    return terms.over_balance(on_assets, "total_assets") + 1.05 * cushion


# Each formula, after the items that it needs
_FURTHER: dict[str, tuple[str, Callable[[Working], Floats]]] = {
    "leverage": (
        "equity total_assets",
        lambda terms: terms.over_balance(_liabilities(terms), "total_assets"),
    ),
    "log_assets": ("total_assets", _size),
    "asset_turnover": (
        "revenue total_assets",
        lambda terms: terms.flow_over_average("revenue", "total_assets"),
    ),
    "inventory_days": ("inventory cost_of_sales", _inventory_days),
    "interest_cover": ("total_profit interest_expense", _interest_cover),
    "retained_earnings_to_assets": (
        "retained_earnings total_assets",
        lambda terms: terms.over_balance(terms.balance("retained_earnings"), "total_assets"),
    ),
    "cash_flow_to_liabilities": (
        "operating_cash_flow equity total_assets",
        _cash_flow_to_liabilities,
    ),
    "revenue_growth": ("revenue", _revenue_growth),
    "negative_equity": ("equity", _has_negative_equity),
    "altman_z": (
        "current_assets current_liabilities retained_earnings total_profit equity total_assets",
        _altman_z,
    ),
}


def further_formulas(history: History) -> Formulas:
    return {
        name: formula for name, (items, formula) in _FURTHER.items() if history.has(*items.split())
    }


def trends(view: View, now: Mapping[str, Floats], flags: RowFlags) -> dict[str, Floats]:
    """Each main ratio's change over a year, and its mean at this date in the three years before.

    That mean says nothing of how often, or beyond three years how long, a firm has reported.
    """
    formulas = OF_THE_SME | further_formulas(view.history)
    chosen = {name: formulas[name] for name, items in TRENDED.items() if view.history.has(*items)}
    years, earlier = [], view
    for _ in range(EARLIER_YEARS):
        earlier = earlier.a_year_earlier()
        years.append(work_out(chosen, earlier, RowFlags(flags.rows)))
    found = {}
    for name in chosen:
        values = np.array([year[name] for year in years])
        counts = np.isfinite(values).sum(axis=0)
        found[f"{name}_change"] = now[name] - values[0]
        found[f"{name}_earlier"] = np.nansum(values, axis=0) / np.where(counts, counts, np.nan)
    for name, values in found.items():
        flags.add(name, "no_earlier", np.isnan(values) & view.present)
    return found
