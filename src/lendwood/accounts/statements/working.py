"""Working out an indicator, with a flag wherever a term is missing or doubtful."""

from collections.abc import Callable

import numpy as np

from lendwood.accounts.flags import RowFlags
from lendwood.accounts.statements.calendar import OPEN
from lendwood.accounts.statements.history import View, Window
from lendwood.runtime.arrays import Bools, Floats
from lendwood.wording.messages import Message

Formulas = dict[str, Callable[["Working"], Floats]]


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
            self.flag("open_calendar", stated & (self.view.flows == OPEN))
            self.flag("quarter_missing", stated & np.isnan(flow) & (self.view.flows != OPEN))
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

    def comparable(self, flow: Floats) -> Floats:
        """A flow that is to be set against a balance."""
        self.flag("two_units", self.view.has_two_units)
        return np.where(self.view.has_two_units, np.nan, flow)

    def over_balance(self, numerator: Floats, item: str) -> Floats:
        return self.over(numerator, item, self.balance(item))

    def over_average(self, numerator: Floats, item: str, window: Window) -> Floats:
        opening = self.view.opening_balance(item, window)
        return self.over(
            self.comparable(numerator), item, self.average(item, opening, self.balance(item))
        )

    def flow_over_average(self, flow: str, item: str) -> Floats:
        window = self.window(flow)
        return self.over_average(window.flows[0], item, window)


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
