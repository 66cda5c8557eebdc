"""What a book's figures and an offer take for granted, as options or in a policy file."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from lendwood.requests.declaration import File, Names, Options, Pairs, declared, option, read_pairs
from lendwood.requests.running import Seeded
from lendwood.wording.messages import LendwoodError, did_you_mean

RATING_SCALES = "international", "china"
LONGEST_TERM = 18_263  # days in 50 years


@dataclass(frozen=True, kw_only=True)
class LoanTerms(Options):
    horizon: int = option(12, "MONTHS", least=1, most=600)
    term_days: int | None = option(value="DAYS", least=1, most=LONGEST_TERM)
    as_of: date | str | None = option(value="DATE")
    default_days: int = option(90, "DAYS", least=1)
    lgd: float = option(0.4, "SHARE", least=0, most=1)  # Basel's senior unsecured corporate figure
    guarantee: float = option(0.0, "SHARE", least=0, most=1)
    economy_correlation: float | None = option(value="SHARE", least=0, most=1)
    chain_correlation: float = option(0.15, "SHARE", least=0, most=1)
    rating_scale: str | None = option(among=RATING_SCALES)
    rating_pds: Pairs = option(value="RATING=PD")
    sme_sales: Any = option(value="LOW,HIGH")
    capital_lgd: float = option(0.4, "SHARE", above=0, most=1)
    maturity_floor: float = option(0.0, "YEARS", least=0, most=5)


@dataclass(frozen=True, kw_only=True)
class Assumptions(Seeded, LoanTerms):
    stage_days: int = option(30, "DAYS", least=0)
    stage_multiple: float = option(2.0, "N", above=1, most=1e9)
    discount_rate: float = option(0.0, "RATE", least=0, most=1)
    economy: Pairs = option(value="Z=WEIGHT")
    bad_years: Iterable[float] = option((25.0, 100.0), "N", above=2, most=1e6)
    large_core: float = option(0.1, "SHARE", least=0.01, most=1)
    downgrade: float = option(4.0, "N", least=1, most=1e6)
    unrated_pd: float = option(0.01, "PD", above=0, most=1)
    sector_shock: Pairs = option(value="SECTOR=N")
    lgd_shock: Iterable[float] = option((), "SHARE", above=0, most=1)
    confidence: Iterable[float] = option((0.99, 0.999), "LEVEL", above=0, below=1)
    scenarios: int = option(100_000, "N", most=10_000_000)

    def check(self) -> None:
        super().check()
        level = max(self.confidence)
        if self.scenarios and self.scenarios < (fewest := round(1 / (1 - level))):
            raise LendwoodError("options.few_scenarios", fewest=fewest, percent=100 * level)


@dataclass(frozen=True, kw_only=True)
class Pricing(LoanTerms):
    funding_cost: float = option(0.03, "RATE", least=0, most=1)
    operating_cost: float = option(0.01, "RATE", least=0, most=1)
    hurdle: float = option(0.12, "RATE", least=0, most=1)
    capital_ratio: float = option(0.08, "SHARE", above=0, most=1)
    max_rate: float = option(0.24, "RATE", above=0, most=1)
    advance_rate: float = option(0.8, "SHARE", above=0, most=1)
    sales_share: float = option(0.3, "SHARE", above=0, most=1)
    core_cap: float | None = option(value="AMOUNT", least=0, most=1e30)
    budget: float | None = option(value="AMOUNT", least=0, most=1e30)

    def check(self) -> None:
        super().check()
        if self.hurdle < self.funding_cost:
            raise LendwoodError("options.low_hurdle")


@dataclass(frozen=True, kw_only=True)
class WithPolicy(Options):
    policy: File | None = option(value="FILE")
    ignore: Names = option(value="COL")

    @classmethod
    def completed(cls, keywords: dict[str, Any]) -> dict[str, Any]:
        """One policy serves both commands, and an option that is given comes before it."""
        if not isinstance(path := keywords.get("policy"), str | Path):
            return keywords
        try:
            stated = tomllib.loads(Path(path).read_text("utf-8-sig"))
        except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
            raise LendwoodError("options.bad_policy", path=path, error=str(error)) from None
        stated = {key.replace("-", "_"): value for key, value in stated.items()}
        known = [entry.name for group in (Assumptions, Pricing) for entry in declared(group)]
        for key in sorted(stated.keys() - set(known)):
            hint = did_you_mean(key, known)
            raise LendwoodError("options.not_in_policy", path=path, key=key, hint=hint)
        given = {key: value for key, value in keywords.items() if value is not None}
        if isinstance(stated.get("rating_pds"), dict) and "rating_pds" in given:
            changes = read_pairs(given["rating_pds"], "rating_pds", "AA=0.002")
            given["rating_pds"] = stated["rating_pds"] | dict(changes)
        return {e.name: stated[e.name] for e in declared(cls) if e.name in stated} | given
