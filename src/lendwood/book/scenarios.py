"""A book's loss in each of many seeded scenarios."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri

from lendwood.book.factors import Obligors
from lendwood.runtime import parallel
from lendwood.runtime.arrays import Floats, Ints
from lendwood.runtime.kernels import kernel
from lendwood.wording.messages import Message

_BLOCK = 250  # scenarios that share a random stream; fixed, so that threads change nothing
_SLICE_BITS = 10
_SLICE_SHIFT = np.uint64(64 - _SLICE_BITS)
# Normal quantiles that cut the unit interval into equal slices. A uniform draw's slice settles
# nearly every default without evaluating Φ.
_EDGES = ndtri(np.linspace(0, 1, 2**_SLICE_BITS + 1))


@dataclass(frozen=True, eq=False)
class Positions:
    """One entry for each loan."""

    supplier: Obligors
    core: Obligors
    borrower: Ints  # loans to one firm share its own luck
    chain: Ints
    at_risk: Floats  # exposure × LGD
    guaranteed: Floats  # the part of that which a surviving core enterprise pays


def simulate(positions: Positions, scenarios: int, seed: int) -> tuple[Floats, Floats]:
    """Each scenario's loss with the guarantees, and without them."""
    supplier, core = positions.supplier, positions.core
    own = np.maximum(supplier.own, 1e-12)
    limits = np.array([supplier.threshold, supplier.economy, supplier.chain]) / own
    terms = np.column_stack(
        [core.threshold, core.economy, core.chain, positions.at_risk, positions.guaranteed]
    )
    borrower, chain = positions.borrower.astype(np.uint64), positions.chain.astype(np.uint32)
    loans = borrower, chain, limits, terms
    factor_count = int(chain.max()) + 2  # the last is the economy
    net, gross = np.empty(scenarios), np.empty(scenarios)

    def run_block(start: int) -> None:
        random = np.random.Generator(np.random.SFC64([seed, start]))
        # Many chains would make a block's factors large, so they are drawn a few rows at a time.
        rows = max(1, min(_BLOCK, 2**20 // factor_count))
        work = tuple(np.empty(len(chain), kind) for kind in (np.uint32, np.uint64, np.float64))
        stop = min(start + _BLOCK, scenarios)
        for first in range(start, stop, rows):
            part = slice(first, min(first + rows, stop))
            factors = random.standard_normal((len(net[part]), factor_count))
            keys = random.integers(2**64, size=len(factors), dtype=np.uint64)
            _losses(factors, keys, loans, _EDGES, work, net[part], gross[part])

    parallel.run(run_block, range(0, scenarios, _BLOCK), Message("runtime.progress.scenarios"))
    return net, gross


@kernel
def _losses(
    factors: Floats, keys: Ints, loans: Any, edges: Floats, work: Any, net: Floats, gross: Floats
) -> None:
    (borrower, chain, limits, terms), (near, draws, bounds) = loans, work
    for scenario in range(len(keys)):
        economy, key, fortunes = factors[scenario, -1], keys[scenario], factors[scenario]
        for loan in range(len(borrower)):
            # The SplitMix64 generator, at the borrower's place in the stream.
            bits = key + borrower[loan] * np.uint64(0x9E3779B97F4A7C15)
            bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
            bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
            draws[loan] = bits ^ (bits >> np.uint64(31))
            bounds[loan] = limits[0, loan] - limits[1, loan] * economy
        count = np.uint32(0)
        for loan in range(len(borrower)):  # without a branch, since no processor can foresee it
            bounds[loan] = limit = bounds[loan] - limits[2, loan] * fortunes[chain[loan]]
            near[count] = loan
            count = np.uint32(count + (limit > edges[draws[loan] >> _SLICE_SHIFT]))
        lost = recovered = 0.0
        for loan in near[:count]:
            bits, limit = draws[loan], bounds[loan]
            undecided = limit < edges[(bits >> _SLICE_SHIFT) + np.uint64(1)]
            if undecided and bits * 2.0**-64 >= 0.5 * math.erfc(-limit / math.sqrt(2.0)):
                continue
            core = terms[loan, 1] * economy + terms[loan, 2] * fortunes[chain[loan]]
            lost += terms[loan, 3]
            recovered += terms[loan, 4] * (core >= terms[loan, 0])
        net[scenario], gross[scenario] = lost - recovered, lost
