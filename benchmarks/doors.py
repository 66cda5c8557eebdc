"""Each feature through each door, on simulated data of several sizes and shapes.

python -m benchmarks.doors [--rows 377 10000] [--shapes plain "many ties"]

A command's time is the whole process. Python's is the call alone, with compiled code loaded. The
workbench's runs from sending the form to the finished page, and the service's is one upload.
"""

import argparse
import os
import shlex
import subprocess
import time
import warnings
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
import numpy as np

import lendwood
from benchmarks.datasets import SHAPES, simulated
from benchmarks.harness import LENDWOOD, show, timed, timed_process
from benchmarks.ledgers import write_ledger
from benchmarks.serving import service
from lendwood.cli.commands import COMMANDS

SIZES = (377, 10_000, 100_000)
EXACT_AND_WIDE_ROWS = 50_000
UPLOAD_BYTES = 19e6  # within the service's default limit
THINKING = 2  # seconds between steps, in which the workbench readies its next process
LEARNING = {"data": "data.csv", "risky": "1"}
SCORING = {"model": "m.lendwood", "data": "loans.csv"}
# A feature's command, its keywords, and the most rows that it is run on.
FEATURES = {
    "inspect": ("inspect", LEARNING, None),
    "train": ("train", LEARNING | {"output": "m.lendwood", "report": "m.html"}, None),
    "train rs-rab": (
        "train",
        LEARNING | {"method": "rs-rab", "output": "exact.lendwood", "report": "exact.html"},
        EXACT_AND_WIDE_ROWS,
    ),
    "compare": ("compare", LEARNING | {"report": "c.html"}, 1_000),
    "score": ("score", SCORING | {"output": "scored.csv"}, None),
    "score, no reasons": ("score", SCORING | {"output": "bare.csv", "reasons": False}, None),
    "score to Excel": ("score", SCORING | {"output": "scored.xlsx"}, 10_000),
    "monitor": ("monitor", SCORING | {"report": "r.html"}, None),
    "recalibrate": ("recalibrate", SCORING | {"output": "n.lendwood", "report": "n.html"}, None),
    "price": ("price", {"scored": "scored.csv", "output": "o.csv", "report": "o.html"}, None),
    "portfolio": (
        "portfolio",
        {"scored": "scored.csv", "output": "p.csv", "report": "p.html"},
        10_000,
    ),
    "indicators": ("indicators", {"sales": "sales.csv", "output": "i.csv"}, None),
    "export": ("export", {"model": "m.lendwood", "output": "m.sql"}, None),
}


@contextmanager
def workbench(folder):
    command = [*LENDWOOD, "app", folder, "--no-browser", "--port", "0"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process,
        httpx2.Client(trust_env=False, follow_redirects=True, timeout=600) as browser,
    ):
        try:
            process.stdout.readline()
            browser.base_url = browser.get(process.stdout.readline().split()[-1]).url
            yield browser
        finally:
            process.terminate()


def as_a_step(browser, command, keywords):
    """The step's seconds, and those of the slowest page that was drawn meanwhile."""
    if command == "inspect":
        return timed(lambda: browser.get("/columns", params=keywords).raise_for_status())[0], ""
    form = {name: str(value) for name, value in keywords.items()} | {"overwrite": "True"}
    time.sleep(THINKING)
    start, slowest = time.perf_counter(), 0.0
    page = browser.post(f"/new/{command}", data=form).raise_for_status()
    while "data-poll" in page.text:
        time.sleep(0.05)
        seconds, page = timed(partial(browser.get, page.url))
        slowest = max(slowest, seconds)
    assert "badge good" in page.text, page.text
    return time.perf_counter() - start, slowest


def scored_rows(browser):
    views = {
        "open": {},
        "sort": {"sort": "pd"},
        "filter": {"decision": "refuse"},
        "search": {"search": "x3"},
    }
    for name, query in views.items():
        seconds, page = timed(partial(browser.get, "/rows", params={"name": "scored.csv"} | query))
        page.raise_for_status()
        yield [f"scored rows: {name}", "", "", "", seconds, "", ""]


def upload(folder):
    with (
        service(folder / "m.lendwood") as (port, _),
        httpx2.Client(trust_env=False, timeout=600) as client,
    ):

        def post():
            files = {"file": ("data.csv", (folder / "loans.csv").read_bytes())}
            client.post(f"http://127.0.0.1:{port}/score/file", files=files).raise_for_status()

        return timed(post, repeats=2)[0]


def features(folder, rows, browser):
    for name, (command, keywords, most) in FEATURES.items():
        if rows > (most or rows):
            continue
        words = [*LENDWOOD, *shlex.split(COMMANDS[command].line(keywords))[1:]]
        line = [name, *timed_process(words, folder, (0, 3))[:2]]
        call = partial(
            getattr(lendwood, "export_model" if command == "export" else command), **keywords
        )
        with chdir(folder), warnings.catch_warnings(action="ignore"):
            line.append(timed(call, repeats=1 + (rows < 1_000))[0])
        fits = (folder / "loans.csv").stat().st_size < UPLOAD_BYTES
        yield [
            *line,
            *as_a_step(browser, command, keywords),
            upload(folder) if name == "score" and fits else "",
        ]
    yield from scored_rows(browser)


def write_inputs(folder, count, options):
    simulated(count, **options).write_csv(folder / "data.csv")
    random = np.random.default_rng(1)
    terms = {
        "exposure": random.integers(1, 999, count) * 1e3,
        "core": random.integers(0, 50, count),
    }
    loans = simulated(count, **options, seed=1).with_columns(**terms, core_pd=0.002, guarantee=0.5)
    loans.write_csv(folder / "loans.csv")
    write_ledger(folder / "sales.csv", count, max(count // 500, 2), "buyer", 0)


def start_up(folder):
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "empty")
    first, warm = (timed_process([*LENDWOOD, "demo"], folder)[0] for _ in range(2))
    del os.environ["NUMBA_CACHE_DIR"]
    helping = min(timed_process([*LENDWOOD, "--help"])[0] for _ in range(5))
    rows = [["--help", helping], ["demo, warm", warm], ["demo, added by compiling", first - warm]]
    show("Start-up", ["Command", "Seconds"], rows)


def main(rows=SIZES, shapes=tuple(SHAPES), compiling=True):
    with TemporaryDirectory() as name:
        folder = Path(name)
        if compiling:
            start_up(folder)
        for shape in shapes:
            options = SHAPES[shape]
            for count in rows:
                count = min(count, EXACT_AND_WIDE_ROWS) if "columns" in options else count
                if count * options.get("default_rate", 1) < 10:
                    continue  # too few risky rows to train on
                write_inputs(folder, count, options)
                header = [
                    "Feature",
                    "Command, s",
                    "MB",
                    "Python, s",
                    "Workbench, s",
                    "Slowest page, s",
                    "Service, s",
                ]
                with workbench(folder) as browser:
                    show(f"{count:,} rows, {shape}", header, list(features(folder, count, browser)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=SIZES)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=tuple(SHAPES))
    parser.add_argument("--compiling", action=argparse.BooleanOptionalAction, default=True)
    main(**vars(parser.parse_args()))
