"""What a book of guaranteed loans can lose: by loan, by core enterprise and as a whole.

A loan loses exposure × LGD when its borrower defaults. The core enterprise pays its guaranteed
share of that loss unless it has defaulted too.
"""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl

from lendwood.book.capital import capital_terms, risk_weights
from lendwood.book.credit import Credit
from lendwood.book.factors import Obligors
from lendwood.book.loans import Loans, in_file_order, total
from lendwood.book.provisions import expected_credit_loss, read_outlook, stages
from lendwood.book.scenarios import Positions, simulate
from lendwood.book.stress import MEASURES, Stress, stress_tests
from lendwood.requests.lending import Assumptions
from lendwood.runtime.arrays import Floats, Ints
from lendwood.wording.display import Displayed

_FIRST_COLUMNS = {"row", "loan", "firm", "core", "exposure", "pd", "core_pd", "guarantee", "lgd"}


@dataclass(frozen=True)
class Tail:
    confidence: float
    loss: float
    loss_interval: tuple[float, float]  # 95%, for the simulation's own noise
    expected_shortfall: float
    loss_without_guarantee: float
    expected_shortfall_without_guarantee: float


@dataclass(frozen=True, eq=False)
class Portfolio(Displayed):
    """A book's losses. Amounts are in the unit of the exposures.

    Attributes
    ----------
    loans : polars.DataFrame
        Each loan in the input's order, with its expected losses, stage, provision and capital.
    cores : polars.DataFrame
        Each core enterprise, the largest first, with the loss if it defaults.
    stages, grades : polars.DataFrame
        The totals by stage and by grade.
    stress : list of Stress
        The base case, and each stress test.
    tails : list of Tail
        The loss and the expected shortfall at each confidence level.
    losses, losses_without_guarantee : numpy.ndarray
        The book's loss in each scenario, in rising order.
    """

    book: Loans
    assumptions: Assumptions
    loans: pl.DataFrame
    cores: pl.DataFrame
    stages: pl.DataFrame
    grades: pl.DataFrame
    stress: list[Stress]
    tails: list[Tail]
    losses: Floats
    losses_without_guarantee: Floats

    @property
    def exposure(self) -> float:
        return math.fsum(self.loans["exposure"])

    @property
    def expected_loss(self) -> float:
        return math.fsum(self.loans["expected_loss"])

    @property
    def expected_loss_without_guarantee(self) -> float:
        return math.fsum(self.loans["expected_loss_without_guarantee"])

    @property
    def ecl(self) -> float:
        return math.fsum(self.loans["ecl"])

    @property
    def rwa(self) -> float:
        return math.fsum(self.loans["rwa"])

    @property
    def herfindahl(self) -> float:
        """The sum of the core enterprises' squared shares of the book's exposure."""
        return math.fsum(self.cores["share"] ** 2)

    def to_json(self) -> dict[str, Any]:
        return {
            "exposure": self.exposure,
            "expected_loss": self.expected_loss,
            "expected_loss_without_guarantee": self.expected_loss_without_guarantee,
            "simulated_mean_loss": float(self.losses.mean()) if self.tails else None,
            "ecl": self.ecl,
            "rwa": self.rwa,
            "left_out": self.book.left_out,
            "tails": [asdict(tail) for tail in self.tails],
            "herfindahl": self.herfindahl,
            "assumptions": self.book.assumptions(self.assumptions),
            "stages": self.stages.to_dicts(),
            "grades": self.grades.to_dicts(),
            "stress": [asdict(test) for test in self.stress],
            "cores": self.cores.to_dicts(),
            "loans": self.loans.to_dicts(),
        }


def assess(book: Loans, assumptions: Assumptions) -> Portfolio:
    credit = Credit.of(book.frame, assumptions)
    loans = _by_loan(book.frame, credit, assumptions)
    cores = _by_core(loans)
    stress = stress_tests(loans, cores, assumptions)
    net, gross, tails = np.empty(0), np.empty(0), []
    if assumptions.scenarios:
        losses = simulate(_positions(loans, assumptions), assumptions.scenarios, assumptions.seed)
        net, gross = map(np.sort, losses)
        tails = [_tail(net, gross, level) for level in sorted(set(assumptions.confidence))]
    totals = (
        _totals(loans, "stage").sort("stage"),
        _totals(loans.drop_nulls("grade"), "grade").sort("mean_pd", "grade"),
    )
    return Portfolio(
        book, assumptions, in_file_order(loans), cores, *totals, stress, tails, net, gross
    )


def _positions(loans: pl.DataFrame, assumptions: Assumptions) -> Positions:
    loans = loans.sort("core", maintain_order=True)  # so that the chains' factors are read in turn
    credit = Credit.of(loans, assumptions)
    at_risk, firms = (loans["exposure"] * loans["lgd"]).to_numpy(), _codes(loans["firm"])
    return Positions(
        *credit.obligors(credit.first_year),
        borrower=np.where(firms > 0, firms, len(loans) + 1 + np.arange(len(loans))),
        chain=_codes(loans["core"]),
        at_risk=at_risk,
        guaranteed=at_risk * credit.guarantee,
    )


def _codes(ids: pl.Series) -> Ints:
    """Numbers from 1 in the order of the ids, and 0 for a blank."""
    return ids.rank("dense").fill_null(0).to_numpy()


def _by_loan(loans: pl.DataFrame, credit: Credit, assumptions: Assumptions) -> pl.DataFrame:
    # A core enterprise without a PD guarantees nothing, but its default still hurts its chain.
    guessed = Credit.of(
        loans.with_columns(pl.col("core_pd").fill_null(assumptions.unrated_pd)), assumptions
    )
    years, stage = credit.first_year, stages(loans, assumptions)
    pd, (joint, stressed) = credit.alone(years), guessed.joint(years)
    rated, at_risk = pl.col("core_pd").is_not_null(), pl.col("exposure") * pl.col("lgd")
    weights = risk_weights(loans, assumptions)[0]
    first = [name for name in loans.columns if name in _FIRST_COLUMNS]
    figures = {
        "correlation": pl.when(rated).then(Obligors.correlation(*credit.obligors(years))),
        "joint_pd": pl.when(rated).then(joint),
        "pd_if_core_defaults": pl.when(pl.col("core").is_not_null()).then(stressed),
        "expected_loss_without_guarantee": at_risk * pd,
        "expected_loss": at_risk * (pd - credit.guarantee * (pd - joint)),
    }
    return loans.select(
        *first, *(each.alias(name) for name, each in figures.items()), pl.exclude(first)
    ).with_columns(
        *capital_terms(loans, assumptions),
        pd_in_year=pd,
        pd_to_maturity=credit.alone(credit.years),
        stage=stage,
        ecl=expected_credit_loss(
            loans, credit, stage, assumptions, read_outlook(assumptions.economy)
        ),
        risk_weight=weights,
        rwa=pl.col("exposure") * weights,
    )


def _totals(loans: pl.DataFrame, by: str) -> pl.DataFrame:
    sums = total(pl.col("exposure", *MEASURES))
    return loans.group_by(by).agg(
        pl.len().alias("loans"), sums, mean_pd=total(pl.col("pd_12m")) / pl.len()
    )


def _by_core(loans: pl.DataFrame) -> pl.DataFrame:
    exposure, at_risk = pl.col("exposure"), pl.col("exposure") * pl.col("lgd")
    return (
        loans.drop_nulls("core")
        .group_by("core")
        .agg(
            core_pd=pl.col("core_pd").first(),
            loans=pl.len(),
            exposure=total(exposure),
            share=total(exposure) / math.fsum(loans["exposure"]),
            guaranteed_exposure=total(exposure * pl.col("guarantee")),
            expected_loss_without_guarantee=total(pl.col("expected_loss_without_guarantee")),
            expected_loss=total(pl.col("expected_loss")),
            loss_if_core_defaults=total(at_risk * pl.col("pd_if_core_defaults")),
            loss_if_chain_defaults=total(at_risk),
            ecl=total(pl.col("ecl")),
            rwa=total(pl.col("rwa")),
        )
        .sort("exposure", "core", descending=[True, False])
    )


def _tail(net: Floats, gross: Floats, level: float) -> Tail:
    """From sorted losses. The interval takes the binomial's spread of the quantile's rank."""
    rank = max(0, math.ceil(round(level * len(net), 6)) - 1)
    spread = math.ceil(1.96 * math.sqrt(len(net) * level * (1 - level)))
    low, high = net.take([rank - spread, rank + spread], mode="clip").tolist()

    def shortfall(losses: Floats) -> float:
        excess = (losses[rank:] - losses[rank]).sum()
        return float(losses[rank] + excess / (len(losses) * (1 - level)))

    return Tail(
        level, float(net[rank]), (low, high), shortfall(net), float(gross[rank]), shortfall(gross)
    )
