"""Indicators from simulated invoices, against a bare read of the same files."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import lendwood
from benchmarks.harness import LENDWOOD, show, timed, timed_process


def write_ledger(path, invoices, firms, partner, seed):
    """Three years in the layout of a Chinese VAT export, in no order, with 2% duplicates."""
    random, count = np.random.default_rng(seed), round(invoices / 1.02)
    firm, amount = random.integers(firms, size=count), random.lognormal(9, 1.5, count).round(2)
    amount[random.random(count) < 0.02] *= -1
    day = np.datetime64("2021-01-01") + random.integers(0, 1095, count).astype("timedelta64[D]")
    frame = pl.DataFrame(
        {
            "firm": firm,
            "partner": 5 * firm + random.geometric(0.1, count),
            "day": day,
            "amount": amount,
        }
    )
    frame = frame.select(
        pl.format("E{}", "firm").alias("企业代号"),
        pl.Series("发票号码", random.integers(10**6, 10**8, count)),
        pl.col("day").dt.strftime("%Y/%-m/%-d").alias("开票日期"),
        pl.format("B{}", "partner").alias(partner),
        pl.col("amount").alias("金额"),
        (0.13 * pl.col("amount")).round(2).alias("税额"),
        (1.13 * pl.col("amount")).round(2).alias("价税合计"),
        pl.Series("发票状态", ["有效发票", "作废发票"]).gather(
            (random.random(count) < 0.05).astype(int)
        ),
    )
    pl.concat([frame, frame.head(invoices - count)]).write_csv(path)


def measure(invoices, firms, folder):
    sales, purchases, output = (folder / f"{name}.csv" for name in ("sales", "purchases", "out"))
    write_ledger(sales, invoices * 3 // 5, firms, "购方单位代号", 1)
    write_ledger(purchases, invoices * 2 // 5, firms, "销方单位代号", 2)
    bare = timed(lambda: [pl.read_csv(path) for path in (sales, purchases)], 3)[0]
    ours, result = timed(lambda: lendwood.indicators(sales=sales, purchases=purchases), 3)
    command = [*LENDWOOD, "indicators", "--sales", sales, "--purchases", purchases, "-o", output]
    seconds, megabytes, _ = timed_process(command)
    return [f"{invoices:,}", f"{len(result.frame):,}", bare, ours, ours / bare, seconds, megabytes]


def main(invoices=5_000_000):
    with TemporaryDirectory() as name:
        rows = [measure(count, count // 250, Path(name)) for count in (invoices // 10, invoices)]
    header = ["Invoices", "Rows out", "Bare read, s", "Python, s", "Ratio", "Command, s", "Its MB"]
    show("Twelve quarters from ledgers (targets: a ratio of 10, and 3 GB)", header, rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
