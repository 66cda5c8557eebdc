"""Provisions, capital and prices for a million simulated loans, without the loss simulation."""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import lendwood
from benchmarks.harness import LENDWOOD, show, timed, timed_process


def write_book(path, count):
    draws = np.random.default_rng(0)
    core, pd = draws.integers(500, size=count), 10 ** draws.uniform(-3.5, -0.7, count)
    columns = {
        "firm": np.arange(count),
        "core": core,
        "core_pd": (10 ** draws.uniform(-3.3, -1.3, 500))[core],
        "pd": pd,
        "pd_at_origination": pd * draws.uniform(0.4, 1, count),
        "exposure": draws.lognormal(13, 1, count).round(),
        "guarantee": draws.choice([0, 0.5, 0.8, 1], count),
        "term_days": draws.choice([30, 90, 180, 365, 730], count),
        "days_overdue": draws.choice([0, 45, 120], count, p=[0.96, 0.03, 0.01]),
        "rate": draws.uniform(0.04, 0.12, count).round(4),
        "sales": draws.lognormal(17, 1, count).round(),
        "receivables": draws.lognormal(13.5, 1, count).round(),
    }
    pl.DataFrame(columns).write_csv(path)


def measure(count, folder):
    write_book(book := folder / "book.csv", count)
    for name, options in (("portfolio", {"scenarios": 0}), ("price", {"budget": 2e5 * count})):
        options |= {"sme_sales": "3e7,3e8"}
        seconds = timed(partial(getattr(lendwood, name), book, **options), 2)[0]
        flags = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
        command = [*LENDWOOD, name, book, *flags, "-o", folder / f"{name}.csv"]
        yield [f"{count:,}", name, seconds, *timed_process(command)[:2]]


def main(loans=1_000_000):
    with TemporaryDirectory() as name:
        rows = [row for count in (loans // 1000, loans) for row in measure(count, Path(name))]
    show(
        "Lending terms (target: 10 s for both)",
        ["Loans", "", "Python, s", "Command, s", "MB"],
        rows,
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
