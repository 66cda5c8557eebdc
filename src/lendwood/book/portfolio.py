"""What a book of guaranteed loans can lose: by loan, by core enterprise and as a whole.

A loan loses exposure × LGD when its borrower defaults. The core enterprise pays its guaranteed
share of that loss unless it has defaulted too.
"""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl

from lendwood.book import factors
from lendwood.book.scenarios import Positions, simulate
from lendwood.requests.supply_chain import Assumptions
from lendwood.runtime.arrays import Floats, Ints
from lendwood.wording.display import Displayed
from lendwood.wording.messages import Message, Text


@dataclass(frozen=True, eq=False)
class Loans:
    """A checked book. `frame` has row, firm, core, exposure, pd, core_pd, guarantee and lgd."""

    name: Text
    frame: pl.DataFrame
    assumed: dict[str, int]  # for `lgd` and `guarantee`, how many loans took the assumed value
    rating_pds: dict[str, float]  # the ratings that stood in for a PD
    refused: int  # loans that the model would refuse
    repeated_firms: int  # firms with rows of several periods
    notes: list[Message]  # how the file was read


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
        Each loan in the input's order, with its joint PD and expected losses.
    cores : polars.DataFrame
        Each core enterprise, the largest first, with the loss if it defaults.
    tails : list of Tail
        The loss and the expected shortfall at each confidence level.
    losses, losses_without_guarantee : numpy.ndarray
        The book's loss in each scenario, in rising order.
    """

    book: Loans
    assumptions: Assumptions
    loans: pl.DataFrame
    cores: pl.DataFrame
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
    def herfindahl(self) -> float:
        """The sum of the core enterprises' squared shares of the book's exposure."""
        return math.fsum(self.cores["share"] ** 2)

    def to_json(self) -> dict[str, Any]:
        used = {"rating_pds": self.book.rating_pds, "loans_assumed": self.book.assumed}
        return {
            "exposure": self.exposure,
            "expected_loss": self.expected_loss,
            "expected_loss_without_guarantee": self.expected_loss_without_guarantee,
            "simulated_mean_loss": float(self.losses.mean()),
            "tails": [asdict(tail) for tail in self.tails],
            "herfindahl": self.herfindahl,
            "assumptions": asdict(self.assumptions) | used,
            "cores": self.cores.to_dicts(),
            "loans": self.loans.to_dicts(),
        }


def assess(book: Loans, assumptions: Assumptions) -> Portfolio:
    positions = _positions(book.frame, assumptions)
    loans = _by_loan(book.frame, positions)
    net, gross = map(np.sort, simulate(positions, assumptions.scenarios, assumptions.seed))
    tails = [_tail(net, gross, level) for level in sorted(set(assumptions.confidence))]
    return Portfolio(book, assumptions, loans, _by_core(loans), tails, net, gross)


def _positions(loans: pl.DataFrame, assumptions: Assumptions) -> Positions:
    rho, in_chain = assumptions.economy_correlation, loans["core"].is_not_null().to_numpy()
    core_pd = loans["core_pd"].fill_null(1).to_numpy()  # without one, nothing is guaranteed
    at_risk = (loans["exposure"] * loans["lgd"]).to_numpy()
    firms = _codes(loans["firm"])
    return Positions(
        supplier=factors.obligors(
            loans["pd"].to_numpy(), rho, assumptions.chain_correlation * in_chain
        ),
        core=factors.obligors(core_pd, rho, np.ones(len(loans))),
        borrower=np.where(firms > 0, firms, len(loans) + 1 + np.arange(len(loans))),
        chain=_codes(loans["core"]),
        at_risk=at_risk,
        guaranteed=at_risk * loans["guarantee"].to_numpy(),
    )


def _codes(ids: pl.Series) -> Ints:
    """Numbers from 1 in the order of the ids, and 0 for a blank."""
    return ids.rank("dense").fill_null(0).to_numpy()


def _by_loan(loans: pl.DataFrame, positions: Positions) -> pl.DataFrame:
    supplier, core = positions.supplier, positions.core
    correlation = supplier.economy * core.economy + supplier.chain * core.chain
    stressed = factors.default_given_other(supplier.threshold, core.threshold, correlation)
    stressed[loans["pd"].to_numpy() == 0] = 0
    rated, pd = pl.col("core_pd").is_not_null(), pl.col("pd")
    joint = pl.min_horizontal(pd, pl.col("core_pd") * stressed)
    at_risk = pl.col("exposure") * pl.col("lgd")
    return loans.with_columns(
        correlation=pl.when(rated).then(correlation),
        joint_pd=pl.when(rated).then(joint),
        pd_if_core_defaults=pl.when(rated).then(stressed),
        expected_loss_without_guarantee=at_risk * pd,
        expected_loss=at_risk * (pd - pl.col("guarantee") * (pd - joint)),
    )


def _by_core(loans: pl.DataFrame) -> pl.DataFrame:
    exposure, at_risk = pl.col("exposure"), pl.col("exposure") * pl.col("lgd")
    stressed = at_risk * pl.col("pd_if_core_defaults")

    def total(amounts: pl.Expr) -> pl.Expr:
        return amounts.cum_sum().last()  # in row order, so that threads change no digit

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
            loss_if_core_defaults=total(stressed),
            loss_if_chain_defaults=total(at_risk),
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
