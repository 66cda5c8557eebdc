"""What the reports on a book and on offers share: money, a loan's terms, and the assumptions."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from lendwood.book.capital import sales_bounds
from lendwood.book.loans import Loans
from lendwood.report.formats import fixed, number, percent, whole
from lendwood.report.grids import Grid, grid
from lendwood.requests.declaration import Declared, declared, listed, read_pairs
from lendwood.requests.lending import LoanTerms
from lendwood.wording.messages import Option, words

Loan = Mapping[str, Any]
_AS_PERCENTS = ("SHARE", "RATE", "PD", "LEVEL")


def level_text(share: float) -> str:
    return f"{number(100 * share, 6)}%"


class LendingSummary:
    """A book's figures as text in one language."""

    def __init__(self, page: str, book: Loans, terms: LoanTerms) -> None:
        self.t = replace(words(), topics=(page, "lending", "report"))
        self.book, self.terms = book, terms
        # Exposures may be in yuan or in millions: keep about four digits of a typical one.
        typical = float(book.frame["exposure"].sum()) / len(book.frame)
        self._decimals = int(np.clip(4 - np.floor(np.log10(typical)), 0, 8))

    def money(self, amount: float | None) -> str:
        return fixed(amount, self._decimals)

    def counted(self, counts: Iterable[tuple[str, str, int]]) -> list[tuple[str, str]]:
        """A finding for each (level, id, count) that counts anything."""
        return [(level, self.t(key, count=whole(count))) for level, key, count in counts if count]

    def name(self, loan: Loan) -> str:
        return str(loan.get("loan") or loan["firm"] or self.t("row_number", row=loan["row"]))

    def risks(self, loans: Iterable[Loan], out_of: int) -> Grid:
        """What each loan's chances of default come from."""
        rows = (
            {
                "loan": self.name(loan),
                "core": loan["core"] or "",
                "pd": percent(loan["pd"], 3),
                "horizon_months": number(loan["horizon_months"]),
                "term_days": number(loan["term_days"]),
                "pd_to_maturity": percent(loan["pd_to_maturity"], 3),
                "core_pd": percent(loan["core_pd"], 2),
                "guaranteed": percent(loan["guarantee"], 1),
                "lgd": percent(loan["lgd"]),
            }
            for loan in loans
        )
        return grid(self.t, self.t("risk_table"), rows, 2, note=self.t("risk_note"), out_of=out_of)

    def capital(self, loans: Iterable[Loan]) -> Grid:
        rows = (
            {
                "loan": self.name(loan),
                "pd_12m": percent(loan["pd_12m"], 3),
                "sales": self.money(loan["sales"]),
                "receivables": self.money(loan["receivables"]),
                "capital_lgd": percent(loan["capital_lgd"], 2),
                "maturity_years": fixed(loan["maturity_years"]),
                "risk_weight": percent(loan["risk_weight"], 2),
            }
            | ({"rwa": self.money(loan["rwa"])} if "rwa" in loan else {})
            for loan in loans
        )
        return grid(self.t, self.t("capital_table"), rows, note=self.t("capital_note"))

    def assumptions(self) -> Grid:
        t = self.t
        rows = (
            {
                "assumption": t(f"options.{entry.name}.label"),
                "option": t.say(Option(entry.name)),
                "value": self._value(entry),
            }
            for entry in declared(type(self.terms))
        )
        return grid(t, t("assumption_table"), rows, 3)

    def _value(self, entry: Declared) -> str:
        t, name, book = self.t, entry.name, self.book
        value, form = getattr(self.terms, name), entry.rule.value if entry.rule else ""
        if name == "rating_pds":
            return ", ".join(f"{key} {level_text(pd)}" for key, pd in book.rating_pds.items()) or t(
                "unset.any"
            )
        if value is None or value == ():
            return t.find(f"unset.{name}") or t("unset.any")
        if name == "sme_sales":
            low, high = map(self.money, sales_bounds(value))
            return t("from_to", low=low, high=high)
        if "=" in form:
            return ", ".join(f"{key}={text}" for key, text in read_pairs(value, name, form))
        if entry.kind is str:
            return str(value)
        style = level_text if form in _AS_PERCENTS else self.money if form == "AMOUNT" else number
        text = ", ".join(map(style, listed(value)))
        return (
            t("assumed_value", value=text, count=whole(book.assumed[name]))
            if name in book.assumed
            else text
        )
