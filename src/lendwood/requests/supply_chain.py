"""What indicators and a book's figures take for granted. Each assumption can be set."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from lendwood.requests.data import Values
from lendwood.requests.declaration import Options, Pairs, option
from lendwood.requests.running import Seeded
from lendwood.wording.messages import LendwoodError, Option


@dataclass(frozen=True, kw_only=True)
class Calendar(Options):
    flows: str | None = option(among=("year-to-date", "quarterly", "yearly"))
    year_end: int | None = option(None, "MONTH", least=1, most=12)


@dataclass(frozen=True, kw_only=True)
class Labelling(Options):
    horizon: int = option(12, "MONTHS", least=1, most=1200)
    same_date: bool = option(False)
    plain_st: bool = option(False)
    observed_until: date | str | None = option(value="DATE")
    risky: Values = option(value="VALUE")
    non_risky: Values = option(value="VALUE")

    def check(self) -> None:
        super().check()
        try:
            self.last_day()
        except ValueError:
            raise LendwoodError(
                "options.not_a_day", option=Option("observed_until"), value=self.observed_until
            ) from None

    def last_day(self) -> date | None:
        given = self.observed_until
        return None if given is None else date.fromisoformat(str(given)[:10])


@dataclass(frozen=True, kw_only=True)
class Assumptions(Seeded):
    lgd: float = option(0.4, "SHARE", least=0, most=1)  # Basel's senior unsecured corporate figure
    guarantee: float = option(0.0, "SHARE", least=0, most=1)
    economy_correlation: float | None = option(value="SHARE", least=0, most=1)
    chain_correlation: float = option(0.15, "SHARE", least=0, most=1)
    rating_pds: Pairs = option(value="RATING=PD")
    confidence: Iterable[float] = option((0.99, 0.999), "LEVEL", above=0, below=1)
    scenarios: int = option(100_000, "N", most=10_000_000)

    def check(self) -> None:
        super().check()
        level = max(self.confidence)
        if self.scenarios < (fewest := round(1 / (1 - level))):
            raise LendwoodError("options.few_scenarios", fewest=fewest, percent=100 * level)
