"""Indicators from CSV, the portfolio simulation and the demo, each as a whole warm command."""

from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.harness import LENDWOOD, show, timed_process
from lendwood.schema.headers import BALANCES, FLOWS


def write_statements(folder, firms, quarters=40):
    """Made-up statements, together and apart, with 2% of them and 1% of the cells missing."""
    random, rows, cores = np.random.default_rng(0), firms * quarters, firms // 50
    months = pl.date_range(date(2010, 3, 1), date(2040, 1, 1), "3mo", eager=True)[:quarters]
    periods = np.tile(months.dt.month_end().to_numpy(), firms)
    ids = np.array([f"{number:06}" for number in range(firms)])
    columns = {
        "firm": ids.repeat(quarters),
        "period": periods,
        "published": periods + random.integers(15, 120, rows).astype("timedelta64[D]"),
    }
    for item in (*BALANCES, *FLOWS):
        amounts = random.normal(1e7, 4e6, (rows // 4, 4))
        amounts = (amounts.cumsum(axis=1) if item in FLOWS else amounts).ravel().round(2)
        columns[item] = np.where(random.random(rows) < 0.01, np.nan, amounts)
    frame = pl.DataFrame(columns, nan_to_null=True).filter(random.random(rows) > 0.02)
    frame.write_csv(folder / "statements.csv")
    frame.drop(FLOWS).write_csv(folder / "balance.csv")
    frame.drop(BALANCES).write_csv(folder / "income.csv")
    smes = ids[cores:]
    links = {"firm": smes, "core": random.choice(ids[:cores], len(smes)), "core_rating": "AA"}
    pl.DataFrame(links).write_csv(folder / "links.csv")
    events = {"firm": smes[::10], "date": random.choice(periods, len(smes[::10]))}
    pl.DataFrame(events).write_csv(folder / "events.csv")


def write_loans(folder, loans, cores):
    random = np.random.default_rng(0)
    chain = np.arange(loans) % cores
    book = {
        "core": chain,
        "core_pd": random.uniform(0.001, 0.02, cores)[chain],
        "pd": random.beta(1, 19, loans),
        "exposure": random.lognormal(14, 1, loans),
        "guarantee": random.random(loans),
    }
    pl.DataFrame(book).write_csv(folder / "loans.csv")


def main():
    rows = []
    with TemporaryDirectory() as name:
        folder = Path(name)

        def measure(title, command):
            runs = [timed_process([*LENDWOOD, *command.split()], folder)[:2] for _ in range(2)]
            rows.append([title, *min(runs)])

        rest = "--links links.csv --events events.csv -o out.csv"
        for firms in (500, 5000):
            write_statements(folder, firms)
            measure(
                f"indicators, {firms:,} firms × 40 quarters", f"indicators statements.csv {rest}"
            )
        measure("  from two files", f"indicators balance.csv income.csv {rest}")
        for loans, cores in ((1000, 20), (10_000, 200), (10_000, 10_000)):
            write_loans(folder, loans, cores)
            title = f"portfolio, {loans:,} loans in {cores:,} chains × 100,000 scenarios"
            measure(title, "portfolio loans.csv --report report.html")
        measure("demo", "demo")
    show("Supply chain, on simulated data (the better of two runs)", ["", "Seconds", "MB"], rows)


if __name__ == "__main__":
    main()
