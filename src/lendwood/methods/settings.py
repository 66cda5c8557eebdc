"""How a method is to be fitted."""

from dataclasses import dataclass

from lendwood.requests.declaration import option
from lendwood.requests.modelling import DEFAULT_RATES, OneMethod


@dataclass(frozen=True, kw_only=True)
class Settings(OneMethod):
    """The commands' options, and those that only the estimators have."""

    vote: bool = option(False)  # as printed: members vote, where WEKA averages their probabilities
    epsilon: float | None = option(above=0, most=1)  # as printed: a fixed ε in the leaf output
    stump: bool = option(False)
    min_leaf_weight: float = option(2.0, above=0, most=10**12)
    confidence: float = option(0.25, above=0, most=0.5)
    prune: bool = option(True)
    subtree_raising: bool = option(True)
    directions: tuple[int, ...] = ()  # for each column: 1 if risk rises with it, -1 if it falls

    @property
    def subspace_rate(self) -> float | None:
        """None for a method without subspaces."""
        return (self.rate or DEFAULT_RATES[self.method]) if self.method in DEFAULT_RATES else None
