"""A simulated sample with every kind of column, under names and categories that try to escape."""

import numpy as np
import polars as pl

QUOTED = 'a"; DROP TABLE `t`; --'
MARKUP = "<script>alert(1)</script>"
CHINESE = "流动比率 (%)"
SECTORS = ["O'Neil\\", "制造业", "Énergie", "<img src=x onerror=alert(1)>", "retail"]


def simulate(rows=600, seed=0):
    random = np.random.default_rng(seed)
    first, second, third = random.normal(size=(3, rows))
    debt = np.exp(random.normal(3, 1.5, rows))
    cover = random.normal(0, 0.05, rows)
    sector, rating, region = random.integers(0, 5, (3, rows))
    log_odds = 1.2 * first - second + 30 * cover + 0.5 * (sector % 3 + rating + region % 2) - 3
    frame = pl.DataFrame(
        {
            QUOTED: first,
            MARKUP: np.where(random.random(rows) < 0.15, np.nan, second),
            CHINESE: third.round(1),
            "x0": debt,
            "log_odds": debt * (1 + cover),
            "sector": np.array(SECTORS)[sector],
            "grade": np.array(["AAA", "A", "BBB", "B", "C"])[rating],
            "region": region,
            "risky": (random.logistic(size=rows) < log_odds).astype(int),
        }
    )
    return frame.fill_nan(None)
