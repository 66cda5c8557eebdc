import numpy as np
import polars as pl

SIZES = {"sme_sales": (300, 3000)}


def random_book(seed, count=300, overdue=False):
    draws = np.random.default_rng(seed)
    core, pd = draws.integers(8, size=count), 10 ** draws.uniform(-4, -0.3, count)
    book = {
        "firm": [f"F{number}" for number in range(count)],
        "core": [f"C{number}" for number in core],
        "core_pd": (10 ** draws.uniform(-3.5, -0.7, 8))[core],
        "pd": pd,
        "grade": np.where(pd < 0.01, "A", "B"),
        "exposure": draws.uniform(10, 200, count),
        "guarantee": draws.choice([0, 0.5, 1], count),
        "lgd": draws.uniform(0.1, 0.9, count),
        "term_days": draws.choice([30, 90, 180, 365, 900], count),
        "rate": draws.uniform(0.03, 0.12, count),
        "sales": draws.uniform(100, 4000, count),
        "receivables": draws.uniform(10, 400, count),
    }
    if overdue:
        book["days_overdue"] = draws.choice([0, 0, 0, 45, 120], count)
        book["pd_at_origination"] = pd * draws.uniform(0.3, 1.5, count)
    return pl.DataFrame(book)
