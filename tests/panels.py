"""Simulated firms for the tests of training, scoring and monitoring."""

import numpy as np
import polars as pl


def firms(rows=600, seed=1, level=-1.2, shift=0.0):
    """One row a firm. Risk falls with R1, rises with debt, and is higher in mining."""
    generator = np.random.default_rng(seed)
    liquidity, debt, noise = generator.normal(size=(3, rows))
    debt += shift
    sector = generator.choice(["retail", "mining", "farming"], rows)
    log_odds = level - 1.5 * liquidity + debt + 1.2 * (sector == "mining")
    return pl.DataFrame(
        {
            "firm": [f"F{seed}x{number:06}" for number in range(rows)],
            "R1": 2 + liquidity / 2,
            "debt": debt,
            "noise": noise,
            "sector": sector,
            "risky": (generator.logistic(size=rows) < log_odds).astype(int),
        }
    )


def panel(count=150, quarters=8, seed=1, signal=2.0):
    """Firms whose indicators and outcomes both persist. Without `signal` they are unrelated."""
    generator = np.random.default_rng(seed)
    traits = generator.normal(size=(count, 6))
    risky = generator.logistic(size=count) < signal * traits[:, 0] - 0.6
    firm, quarter = np.divmod(np.arange(count * quarters), quarters)
    values = traits[firm] + 0.15 * generator.normal(size=(len(firm), 6))
    return pl.DataFrame(
        {
            "firm": [f"{number:06}" for number in firm],
            "period": [f"{2020 + q // 4}Q{q % 4 + 1}" for q in quarter],
            **{f"x{column}": values[:, column] for column in range(6)},
            "risky": risky[firm].astype(int),
        }
    )


def coded(rows=3000, seed=1):
    """Risk falls as `months` rises, but its lowest values are codes: -7 is safe, and -9 risky."""
    generator = np.random.default_rng(seed)
    months = generator.integers(0, 84, rows).astype(float)
    code = generator.choice([0, -7, -9], rows, p=[0.7, 0.2, 0.1])
    chance = np.select([code == -7, code == -9], [0.03, 0.6], 0.5 - months / 180)
    return pl.DataFrame(
        {
            "months": np.where(code == 0, months, code),
            "debt": generator.normal(size=rows).round(3),
            "risky": (generator.random(rows) < chance).astype(int),
        }
    )
