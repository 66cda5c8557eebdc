"""A default model of 18 simulated columns at work: one applicant, the service, and a large book.

python -m benchmarks.serving [--seconds 60] [--rows 10000000]
"""

import argparse
import json
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import psutil

import lendwood
from benchmarks.harness import LENDWOOD, show, timed, timed_process

TRAINING_ROWS = 10_000
CLIENTS = 32
PART_ROWS = 500_000


def simulated(rows, seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 18)).round(4)
    log_odds = x[:, :8] @ np.linspace(1, 0.2, 8) + x[:, 8] * x[:, 9] + np.abs(x[:, 10]) - 3.5
    frame = pl.DataFrame(x, schema=[f"R{n}" for n in range(1, 19)])
    return frame.with_columns(risky=pl.Series(random.logistic(size=rows) < log_odds).cast(pl.Int8))


def latencies(seconds):
    return [len(seconds), *(1000 * np.percentile(seconds, [50, 99])).tolist()]


def in_python(model, applicants, reasons):
    model.score_one(applicants[0], reasons)
    return latencies([timed(lambda a=a: model.score_one(a, reasons))[0] for a in applicants])


@contextmanager
def service(path):
    command = [*LENDWOOD, "serve", path, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            port = int(re.search(r":(\d+)/", process.stdout.readline())[1])
            yield port, psutil.Process(process.pid)
        finally:
            process.terminate()


def client(port, bodies, seconds):
    """Each request's time, and how many were not answered with a PD."""
    times, errors, end = [], 0, time.perf_counter() + seconds
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        while (start := time.perf_counter()) < end:
            body = bodies[len(times) % len(bodies)]
            connection.request("POST", "/score", body, {"Content-Type": "application/json"})
            errors += "pd" not in json.loads(connection.getresponse().read())
            times.append(time.perf_counter() - start)
    return times, errors


def under_load(port, server, bodies, clients, seconds):
    with ThreadPoolExecutor(clients) as pool:
        runs = [pool.submit(client, port, bodies, seconds) for _ in range(clients)]
        time.sleep(seconds / 10)
        early = server.memory_info().rss / 1e6
        times, errors = zip(*(run.result() for run in runs), strict=True)
    late = server.memory_info().rss / 1e6
    return [clients, seconds, *latencies(np.concatenate(times)), sum(errors), early, late]


def large_book(path, folder, rows):
    book = folder / "book"
    book.mkdir()
    with (folder / "book.csv").open("wb") as file:
        for start in range(0, rows, PART_ROWS):
            part = simulated(min(PART_ROWS, rows - start), seed=start + 2)
            part.write_parquet(book / f"{start:012}.parquet")
            part.write_csv(file, include_header=start == 0)
    for source, output in (("book", "scored.parquet"), ("book.csv", "scored.csv")):
        command = [*LENDWOOD, "score", path, source, "-o", output, "--no-reasons"]
        yield [f"{source} to {output}", *timed_process(command, folder)[:2]]


def main(seconds=60, rows=10_000_000):
    with TemporaryDirectory() as name:
        path = Path(name, "model.lendwood")
        model = lendwood.train(simulated(TRAINING_ROWS, seed=0), risky=1, output=path)
        forest = model.ensemble.forest
        applicants = simulated(2000, seed=1).drop("risky").rows(named=True)
        show(
            f"One applicant in Python: {len(forest):,} trees, {forest.starts[-1]:,} nodes",
            ["reasons", "calls", "median ms", "99th percentile ms"],
            [[reasons, *in_python(model, applicants, reasons)] for reasons in (False, True)],
        )
        bodies = [json.dumps(applicant).encode() for applicant in applicants]
        with service(path) as (port, server):
            client(port, bodies, 1)
            loads = [(1, min(seconds, 10)), (CLIENTS, seconds)]
            header = ["clients", "seconds", "requests", "median ms", "99th percentile ms", "errors"]
            show(
                "The service, with reasons; its memory a tenth of the way in and at the end",
                [*header, "MB early", "MB late"],
                [under_load(port, server, bodies, *load) for load in loads],
            )
        show(
            f"`score --no-reasons` on {rows:,} rows",
            ["files", "seconds", "peak MB"],
            large_book(path, Path(name), rows),
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--rows", type=int, default=10_000_000)
    main(**vars(parser.parse_args()))
