"""How a method is to be fitted."""

from dataclasses import dataclass
from numbers import Integral, Real

from lendwood.wording.errors import LendwoodError

MOST_MEMBERS = MOST_ROUNDS = 10_000


@dataclass(frozen=True)
class Settings:
    method: str = "tuned-rs-rab"
    seed: int = 1
    # The paper's methods
    rate: float | None = None  # the share of columns in a subspace; None is the method's own
    members: int = 10
    rounds: int = 10
    vote: bool = False  # as printed: members vote, where WEKA averages their probabilities
    epsilon: float | None = None  # as printed: a fixed ε in the leaf output
    stump: bool = False
    min_leaf_weight: float = 2.0
    confidence: float = 0.25
    prune: bool = True
    subtree_raising: bool = True
    # The tuned model and the scorecard
    ratios: bool = True
    directions: tuple[int, ...] = ()  # for each column: 1 if risk rises with it, -1 if it falls

    def __post_init__(self) -> None:
        _check_whole("The seed", self.seed, 0, 2**63 - 1)
        _check_whole("The number of members", self.members, 1, MOST_MEMBERS)
        _check_whole("The number of rounds", self.rounds, 1, MOST_ROUNDS)
        _check_positive("The least weight in a leaf", self.min_leaf_weight, 1e12)
        _check_positive("The pruning confidence", self.confidence, 0.5)
        if self.rate is not None:
            _check_positive("The subspace rate", self.rate, 1)
        if self.epsilon is not None:
            _check_positive("Epsilon", self.epsilon, 1)
        if not set(self.directions) <= {-1, 0, 1}:
            raise LendwoodError("A column's direction must be 1, -1 or 0.")


def _check_whole(name: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise LendwoodError(f"{name} must be a whole number from {least} to {most:,}, not {value}.")


def _check_positive(name: str, value: object, most: float) -> None:
    if not isinstance(value, Real) or not 0 < float(value) <= most:
        raise LendwoodError(f"{name} must be above 0 and at most {most:g}, not {value}.")
