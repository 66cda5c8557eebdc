"""What the portfolio figures take for granted. Each assumption can be set."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lendwood.wording.errors import LendwoodError

MOST_SCENARIOS = 10_000_000
# One-year PDs for a core enterprise that has only a rating. They are our own round figures for
# an international scale, starting at Basel's floor of 0.05%.
RATING_PDS = {
    **dict.fromkeys(("AAA+", "AAA", "AAA-", "AA+", "AA", "AA-"), 0.0005),
    **{"A+": 0.0006, "A": 0.0008, "A-": 0.001, "BBB+": 0.0015, "BBB": 0.0025, "BBB-": 0.004},
    **{"BB+": 0.006, "BB": 0.01, "BB-": 0.016, "B+": 0.025, "B": 0.045, "B-": 0.08},
    **{"CCC+": 0.15, "CCC": 0.25, "CCC-": 0.35, "CC": 0.5, "C": 0.7, "D": 1.0},
}


@dataclass(frozen=True)
class Assumptions:
    lgd: float = 0.4  # for loans without their own; Basel's senior unsecured corporate figure
    guarantee: float = 0.0  # for loans without their own
    economy_correlation: float | None = None  # None: Basel's corporate formula, by PD
    chain_correlation: float = 0.15
    rating_pds: Mapping[str, float] = field(default_factory=dict)  # changes to RATING_PDS
    confidence: tuple[float, ...] = (0.99, 0.999)
    scenarios: int = 100_000
    seed: int = 1

    def __post_init__(self) -> None:
        shares = {
            "--lgd": self.lgd,
            "--guarantee": self.guarantee,
            "--economy-correlation": self.economy_correlation or 0,
            "--chain-correlation": self.chain_correlation,
            **{f"--rating-pd {rating}": pd for rating, pd in self.rating_pds.items()},
        }
        for option, share in shares.items():
            if not 0 <= share <= 1:
                raise LendwoodError(f"{option} must be from 0 to 1, as 0.4 for 40%, not {share:g}.")
        if not self.confidence or not all(0 < level < 1 for level in self.confidence):
            raise LendwoodError("--confidence must lie between 0 and 1, as 0.99 for 99%.")
        fewest = round(1 / (1 - max(self.confidence)))
        if not fewest <= self.scenarios <= MOST_SCENARIOS:
            raise LendwoodError(
                f"--scenarios must be from {fewest:,}, the fewest that show a "
                f"{100 * max(self.confidence):g}% loss, to {MOST_SCENARIOS:,}."
            )
        if self.seed < 0:
            raise LendwoodError(f"--seed must be 0 or more, not {self.seed}.")
