"""How a method is fitted, and the lender's choices that turn its score into a decision."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from lendwood.requests.declaration import File, Names, Options, declared, option
from lendwood.requests.running import Seeded
from lendwood.wording.messages import LendwoodError, Option

PAPER_METHODS = ("dt", "rs", "rab", "rs-rab")
DEFAULT_METHOD, CHALLENGER = CREDIT_METHODS = ("tuned-rs-rab", "scorecard")
METHODS = (*PAPER_METHODS, *CREDIT_METHODS)
DEFAULT_RATES = {"rs": 0.8, "rs-rab": 0.6}  # of the methods with subspaces: the paper's best
IN_SUBSPACES, BOOSTED = tuple(DEFAULT_RATES), ("rab", "rs-rab")
PD_FLOOR = 0.0005  # Basel framework, CRE32.4


@dataclass(frozen=True, kw_only=True)
class Fitting(Seeded):
    """An option added here reaches `train`, `compare`, the methods, the report and the file."""

    members: int = option(10, "N", least=1, most=10_000, methods=IN_SUBSPACES)
    rounds: int = option(10, "N", least=1, most=10_000, methods=BOOSTED)
    ratios: bool = option(True, methods=(DEFAULT_METHOD,))
    increasing: Names = option(value="COL", methods=CREDIT_METHODS)
    decreasing: Names = option(value="COL", methods=CREDIT_METHODS)

    def check_heeded(self, methods: Collection[str]) -> None:
        """Refuse an option that none of the methods would heed."""
        for entry in declared(type(self)):
            takers = entry.rule.methods if entry.rule else ()
            value = getattr(self, entry.name) if takers else None
            if value and value != entry.default and not set(takers) & set(methods):
                raise LendwoodError("options.not_heeded", option=Option(entry.name), methods=takers)


@dataclass(frozen=True, kw_only=True)
class OneMethod(Fitting):
    method: str = option(DEFAULT_METHOD, among=METHODS)
    rate: float | None = option(value="R", above=0, most=1, methods=IN_SUBSPACES)


@dataclass(frozen=True, kw_only=True)
class Appetite(Options):
    default_rate: float | None = option(value="RATE", above=PD_FLOOR, below=1)
    cutoff: float | None = option(value="PD", above=PD_FLOOR, below=1)
    cost_ratio: float | None = option(value="N", least=1e-6, below=round(1 / PD_FLOOR) - 1)
    grades: Mapping[str, float] | File | None = option(value="SCALE")

    def check(self) -> None:
        super().check()
        if self.cutoff is not None and self.cost_ratio is not None:
            raise LendwoodError("options.two_cutoffs")


@dataclass(frozen=True, kw_only=True)
class Choices(Appetite):
    horizon: int = option(12, "MONTHS", least=0, most=600)
