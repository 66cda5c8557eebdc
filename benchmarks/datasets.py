"""The inputs of the benchmarks: simulated shapes, and the real sets where they are at hand."""

import numpy as np
import polars as pl

from benchmarks.harness import SHARED

REAL_SETS = (
    "sme-377",
    "slovak-sme",
    "taiwan-bankruptcy",
    "american",
    "german",
    "taiwan-card",
    "polish-5year",
    "polish-1year",
)
SHAPES = {
    "plain": {},
    "300 columns": {"columns": 300},
    "a third missing": {"missing": 1 / 3},
    "mostly categories": {"categories": 14},
    "0.3% default rate": {"default_rate": 0.003},
    "many ties": {"levels": 5},
}
LENDERS_SHAPES = {
    "6,000 × 12, mixed": {"rows": 6_000, "columns": 12, "missing": 0.08, "categories": 4},
    "2,000 × 26": {"rows": 2_000, "columns": 26},
    "20,000 × 18": {"rows": 20_000},
}


def simulated(rows, columns=18, missing=0.0, categories=0, default_rate=0.2, levels=0, seed=0):
    """Correlated indicators, and a `risky` column that depends on eight of them with noise."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(columns, rows)) + 0.5 * rng.normal(size=rows)
    if levels:
        x = np.clip(np.round(x), -(levels // 2), levels // 2)
    danger = x[0] - 0.8 * x[1] + 0.6 * x[2] * x[3] + np.sin(2 * x[4]) + 0.5 * np.abs(x[5])
    danger += (x[6] > 1) - 0.4 * x[7] + rng.logistic(size=rows)
    frame = {}
    for column, values in enumerate(x):
        series = pl.Series(np.round(values, 5))
        if column >= columns - categories:
            count = (3, 8, 30)[column % 3]
            codes = np.clip((values + 3) / 6 * count, 0, count - 1).astype(int)
            series = pl.Series([f"kind {code}" for code in rng.permutation(count)])[codes]
        frame[f"x{column + 1}"] = series.scatter(np.flatnonzero(rng.random(rows) < missing), None)
    risky = danger > np.quantile(danger, 1 - default_rate)
    return pl.DataFrame({**frame, "risky": risky.astype(np.int8)})


def real(name):
    """Predictors, outcomes, firms (or None) and each row's fixed fold."""
    frame = pl.read_parquet(SHARED / "data" / f"{name}.parquet")
    folds = np.loadtxt(SHARED / "data" / "folds" / f"{name}.txt", dtype=int)
    firms = frame["firm"].to_numpy() if "firm" in frame.columns else None
    return (
        frame.drop("risky", "firm", "period", strict=False),
        frame["risky"].to_numpy(),
        firms,
        folds,
    )


def means(rows):
    """Of lines that start with a set's name. The Polish sets flatter our derived ratios."""
    others = [row for row in rows if not row[0].startswith("polish")]
    return [
        [title, *np.mean([row[1:] for row in chosen], axis=0).tolist()]
        for title, chosen in (("Mean", rows), ("Mean without the Polish", others))
        if chosen
    ]
