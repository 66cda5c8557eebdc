"""What indicators take for granted. Each assumption can be set."""

from dataclasses import dataclass
from datetime import date

from lendwood.requests.data import Values
from lendwood.requests.declaration import Options, option

FLOW_KINDS = "year-to-date", "monthly", "quarterly", "yearly"


@dataclass(frozen=True, kw_only=True)
class Calendar(Options):
    flows: str | None = option(among=FLOW_KINDS)
    year_end: int | None = option(None, "MONTH", least=1, most=12)


@dataclass(frozen=True, kw_only=True)
class Labelling(Options):
    horizon: int = option(12, "MONTHS", least=1, most=1200)
    same_date: bool = option(False)
    plain_st: bool = option(False)
    observed_until: date | str | None = option(value="DATE")
    risky: Values = option(value="VALUE")
    non_risky: Values = option(value="VALUE")
