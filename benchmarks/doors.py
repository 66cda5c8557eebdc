"""Each feature through each door, on simulated data of several sizes and shapes.

python -m benchmarks.doors [--rows 377 10000] [--shapes plain "many ties"]

A command's time is the whole process. Python's is the call alone, with compiled code loaded. The
service's is one upload. Memory is the process's peak.
"""

import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.datasets import SHAPES, simulated
from benchmarks.harness import LENDWOOD, show, timed, timed_process
from benchmarks.serving import service

SIZES = (377, 10_000, 1_000_000)
EXACT_AND_WIDE_ROWS = 50_000
UPLOAD_BYTES = 19e6  # within the service's default limit

# A feature's command, its Python call, and the most rows that it is run on.
FEATURES = {
    "inspect": ("inspect {0}", "inspect({0!r})", None),
    "train": ("train {0} --risky 1 -o m", "train({0!r}, risky=1, report='r.html')", None),
    "train rs-rab": (
        "train {0} --risky 1 --method rs-rab -o exact",
        "train({0!r}, risky=1, method='rs-rab', report='r.html')",
        EXACT_AND_WIDE_ROWS,
    ),
    "compare": ("compare {0} --risky 1", "compare({0!r}, risky=1)", 10_000),
    "score": ("score m {0} -o out.csv", "load('m').score({0!r})", None),
    "score, no reasons": (
        "score m {0} -o out.csv --no-reasons",
        "load('m').score({0!r}, reasons=False)",
        None,
    ),
    "monitor": ("monitor m {0} --report r.html", "monitor('m', {0!r}, report='r.html')", None),
    "export": ("export m -o m.sql", "export_model('m', 'm.sql')", None),
}  # fmt: skip
CALL = """
import time, lendwood
lendwood.{}
start = time.perf_counter()
lendwood.{}
print(time.perf_counter() - start)
"""
FIT = """
import sys, time, polars as pl
frame = pl.read_csv("data.csv")
X, y = frame.drop("risky"), frame["risky"].to_numpy()
text = [name for name, kind in X.schema.items() if kind == pl.String]
if sys.argv[1] == "catboost":
    from catboost import CatBoostClassifier
    model = CatBoostClassifier(cat_features=text, verbose=False, allow_writing_files=False)
    X = X.with_columns(pl.col(text).fill_null("")).to_pandas()
else:
    from lendwood import TunedRSRABClassifier
    model = TunedRSRABClassifier().fit(X[:300], [0, 1] * 150)  # loads compiled code
start = time.perf_counter()
model.fit(X, y)
print(time.perf_counter() - start)
"""


def in_python(folder, program, *arguments):
    _, megabytes, printed = timed_process([sys.executable, "-c", program, *arguments], folder)
    return [float(printed), megabytes]


def upload(folder):
    with service(folder / "m") as (port, _), httpx.Client(trust_env=False, timeout=600) as client:

        def post():
            files = {"file": ("data.csv", (folder / "data.csv").read_bytes())}
            client.post(f"http://127.0.0.1:{port}/score/file", files=files).raise_for_status()

        return timed(post, repeats=2)[0]


def features(folder, rows, every_door):
    for name, (command, call, most) in FEATURES.items():
        if rows > (most or rows) or (name == "compare" and not every_door):
            continue
        words = [*LENDWOOD, *command.format("data.csv").split()]
        line = [
            name,
            *min(timed_process(words, folder, (0, 3))[:2] for _ in range(1 + (rows < 1000))),
        ]
        program = CALL.format(call.format("small.csv"), call.format("data.csv"))
        line += in_python(folder, program) if every_door else ["", ""]
        fits = (folder / "data.csv").stat().st_size < UPLOAD_BYTES
        yield [*line, upload(folder) if name == "score" and fits else ""]
    for name, peer in (("fit alone", "ours"), ("fit alone, CatBoost", "catboost")):
        yield [name, "", "", *in_python(folder, FIT, peer), ""]


def start_up(folder):
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "empty")
    first, warm = (timed_process([*LENDWOOD, "demo"], folder)[0] for _ in range(2))
    del os.environ["NUMBA_CACHE_DIR"]
    helping = min(timed_process([*LENDWOOD, "--help"])[0] for _ in range(5))
    rows = [["--help", helping], ["demo, warm", warm], ["demo, added by compiling", first - warm]]
    show("Start-up", ["Command", "Seconds"], rows)


def main(rows=SIZES, shapes=tuple(SHAPES)):
    with TemporaryDirectory() as name:
        folder = Path(name)
        start_up(folder)
        for shape in shapes:
            options = SHAPES[shape]
            simulated(300, **options | {"default_rate": 0.2}).write_csv(folder / "small.csv")
            for count in rows:
                count = min(count, EXACT_AND_WIDE_ROWS) if "columns" in options else count
                if count * options.get("default_rate", 1) < 10:
                    continue  # too few risky rows to train on
                simulated(count, **options).write_csv(folder / "data.csv")
                header = ["Feature", "Command, s", "MB", "Python, s", "MB", "Service, s"]
                show(
                    f"{count:,} rows, {shape}",
                    header,
                    list(features(folder, count, shape == "plain")),
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=SIZES)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=tuple(SHAPES))
    main(**vars(parser.parse_args()))
