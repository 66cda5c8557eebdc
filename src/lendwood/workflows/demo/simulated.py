"""A simulated book of suppliers and core enterprises. No figure in it is a real firm's.

Each firm has a hidden health that drifts from quarter to quarter. It shows, with noise, in the
firm's statements, invoices and rating. A supplier defaults when it, its core enterprise or its
trade is weak.
"""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from lendwood.runtime.arrays import Floats

_QUARTERS = 17  # the first three only build up the first year's flows
_PERIODS = pl.date_range(date(2020, 3, 1), date(2024, 3, 1), "3mo", eager=True).dt.month_end()
_RATINGS = np.array(["AAA", "AA+", "AA", "AA-", "A+", "A", "A-", "BBB", "BB", "B", "CCC"])


@dataclass(frozen=True, eq=False)
class SimulatedBook:
    statements: pl.DataFrame
    links: pl.DataFrame
    events: pl.DataFrame
    loans: pl.DataFrame  # firm, and what it asks for on which terms
    sales: pl.DataFrame  # invoices


def simulate_book(
    suppliers: int = 200, cores: int = 12, seed: int = 1, first_id: int = 1
) -> SimulatedBook:
    """Quarterly statements from 2020Q4 to 2024Q1. Books of any seed share the core enterprises."""
    world, random = np.random.default_rng(0), np.random.default_rng([1, seed])
    core_ids = np.array([f"CORE-{number:02}" for number in range(1, cores + 1)])
    core_health = 0.6 * _drifting(world, cores)
    core_statements = _statements(world, core_ids, core_health + 0.8, size=8e9)
    industry = _score(core_health.mean(axis=1) + world.normal(0, 0.8, cores))

    ids = np.array([f"SME-{number:04}" for number in range(first_id, first_id + suppliers)])
    pull = 1 / np.arange(2, cores + 2)
    chain = random.choice(cores, suppliers, p=pull / pull.sum())
    health = _drifting(random, suppliers)
    goods, relationship = _score(random.normal(size=(2, suppliers)))
    links = pl.DataFrame(
        {
            "firm": ids,
            "core": core_ids[chain],
            "start": pl.repeat(date(2020, 1, 1), suppliers, eager=True),
            "core_rating": _rating(5 - 4 * core_health[:, 0])[chain],
            "goods": goods,
            "industry_trend": industry[chain],
            "relationship": relationship,
            "sme_rating": _rating(7.5 - health[:, 0] + random.normal(0, 0.8, suppliers)),
        }
    )
    trade = 0.2 * (goods - 3) + 0.4 * (relationship - 3) + 0.2 * (industry[chain] - 3)
    events = _defaults(random, ids, 2.6 * health + 1.2 * core_health[chain] + trade[:, None])
    statements = (
        pl.concat([_statements(random, ids, health, size=6e7), core_statements])
        .join(events, on="firm", how="left", maintain_order="left")
        .filter(pl.col("date").is_null() | (pl.col("published") < pl.col("date")))
        .drop("date")
    )
    loans = {
        "firm": ids,
        "exposure": (1000 * np.round(random.lognormal(7.6, 0.6, suppliers))).astype(np.int64),
        "guarantee": random.choice([0, 0.3, 0.5, 0.8, 1], suppliers),
        "lgd": np.round(0.6 - 0.05 * goods, 2),
    }
    bills = np.random.default_rng([2, seed])
    loans |= {
        "term_days": bills.choice([60, 90, 90, 120, 180], suppliers),
        "receivables": (loans["exposure"] * bills.uniform(1, 2, suppliers))
        .round(-3)
        .astype(np.int64),
        "rate": bills.choice([0.05, 0.055, 0.06], suppliers),
        "rating_scale": np.repeat("international", suppliers),
    }
    sales = (
        _invoices(random, ids, core_ids[chain], health)
        .join(events.rename({"date": "failed"}), on="firm", how="left", maintain_order="left")
        .filter(pl.col("failed").is_null() | (pl.col("date") < pl.col("failed")))
        .drop("failed")
    )
    return SimulatedBook(statements, links, events, pl.DataFrame(loans), sales)


def _drifting(random: np.random.Generator, firms: int, persistence: float = 0.97) -> Floats:
    """Firms × quarters of a standard normal that changes slowly."""
    path = random.normal(size=(firms, _QUARTERS))
    for quarter in range(1, _QUARTERS):
        path[:, quarter] *= np.sqrt(1 - persistence**2)
        path[:, quarter] += persistence * path[:, quarter - 1]
    return path


def _score(level: Floats) -> np.ndarray:
    return np.round(3 + level).clip(1, 5).astype(np.int64)


def _rating(notches: Floats) -> np.ndarray:
    return np.asarray(_RATINGS[np.round(notches).clip(0, len(_RATINGS) - 1).astype(int)])


def _statements(
    random: np.random.Generator, ids: np.ndarray, health: Floats, size: float
) -> pl.DataFrame:
    def trait(typical: float, by_health: float, spread: float) -> Floats:
        return typical * np.exp(by_health * health + spread * _drifting(random, len(ids), 0.8))

    def to_date(flow: Floats) -> Floats:
        years = np.split(flow, range(4, _QUARTERS, 4), axis=1)
        return np.hstack([year.cumsum(axis=1) for year in years])

    growth = np.cumsum(np.log(trait(1.02, 0.012, 0.02)), axis=1)
    assets = size * random.lognormal(0, 0.6, (len(ids), 1)) * np.exp(growth)
    current = assets * trait(0.55, 0, 0.15).clip(max=0.9)
    owed = current / trait(1.7, 0.2, 0.2)
    revenue = assets * trait(0.22, 0.08, 0.25)
    profit = revenue * np.log(trait(1.06, 0.06, 0.04))
    items = {
        "cash": current * trait(0.2, 0.25, 0.2).clip(max=0.35),
        "receivables": current * trait(0.26, -0.15, 0.2).clip(max=0.38),
        "inventory": current * trait(0.18, -0.05, 0.2).clip(max=0.27),
        "current_assets": current,
        "total_assets": assets,
        "current_liabilities": owed,
        "equity": assets - owed - assets * trait(0.15, -0.15, 0.3),
        "revenue": to_date(revenue),
        "interest_expense": to_date(0.008 * owed),
        "total_profit": to_date(profit),
        "net_profit": to_date(profit - 0.25 * profit.clip(min=0)),
    }
    periods = np.tile(_PERIODS.to_numpy(), len(ids))
    delay = random.integers(20, 31, len(periods)).astype("timedelta64[D]")
    columns = {"firm": ids.repeat(_QUARTERS), "period": periods, "published": periods + delay}
    amounts = {item: np.round(values.ravel()).astype(np.int64) for item, values in items.items()}
    return pl.DataFrame(columns | amounts).filter(pl.col("period") >= _PERIODS[3])


def _invoices(
    random: np.random.Generator, ids: np.ndarray, cores: np.ndarray, health: Floats
) -> pl.DataFrame:
    """A weak firm sells less, to fewer buyers, who pay later and dispute more."""
    firm, quarter = np.divmod(
        np.repeat(np.arange(health.size), random.poisson(5 * np.exp(0.25 * health)).ravel()),
        _QUARTERS,
    )
    state, count = health[firm, quarter], len(firm)
    day = _PERIODS.to_numpy()[quarter] - random.integers(0, 90, count).astype("timedelta64[D]")
    buyer = random.geometric(1 / (3 + state.clip(-1.5)))
    settled = day + (30 + random.gamma(3, 12 * np.exp(-0.3 * state))).astype("timedelta64[D]")
    is_credit = random.random(count) < 0.04 * np.exp(-0.4 * state)
    amount = random.lognormal(0, 0.5, len(ids))[firm] * random.lognormal(13 + 0.2 * state, 0.6)
    invoices = {
        "firm": ids[firm],
        "buyer": np.where(
            buyer == 1, cores[firm], np.char.add("BUYER-", (7 * firm + buyer).astype(str))
        ),
        "number": np.arange(1, count + 1),
        "date": day,
        "amount": np.where(is_credit, -0.3 * amount, amount).round(2),
        "status": np.where(random.random(count) < 0.03 * np.exp(-0.4 * state), "void", "valid"),
        "due": day + np.timedelta64(60, "D"),
        "settled": np.where(settled <= _PERIODS.to_numpy()[-1], settled, np.datetime64("NaT", "D")),
        "disputed": np.where(random.random(count) < 0.03 * np.exp(-0.5 * state), "yes", "no"),
    }
    return pl.DataFrame(invoices).sort("date", "number")


def _defaults(random: np.random.Generator, ids: np.ndarray, strength: Floats) -> pl.DataFrame:
    """Each defaulting firm and its date, some weeks after a statement came out."""
    fails = random.random(strength.shape) < 0.35 / (1 + np.exp(3.3 + strength))
    fails[:, :3] = fails[:, -1] = False
    delay = random.integers(35, 90, len(ids)).astype("timedelta64[D]")
    dates = _PERIODS.to_numpy()[fails.argmax(axis=1)] + delay
    return pl.DataFrame({"firm": ids, "date": dates}).filter(fails.any(axis=1)).sort("date", "firm")
