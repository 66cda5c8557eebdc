"""Reading and typing a CSV, beside a bare `polars.read_csv`, and how the cost grows."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import show, timed, timed_process
from lendwood.requests.data import Roles
from lendwood.schema.preparation import prepare
from lendwood.tables.read import read_chunks, read_table
from lendwood.tables.write import write_chunks
from lendwood.wording.messages import words

ROWS = 1_000_000


def simulated(rows, shape):
    """20 columns: ratios and a label, or a lender's mix of ids, counts, words and blanks."""
    random = np.random.default_rng(0)
    columns = {f"x{i}": random.normal(size=rows).round(4) for i in range(19)}
    if shape == "mixed":
        columns = {
            "firm": pl.Series(np.arange(rows) // 4).cast(pl.String).str.zfill(6),
            "year": 2020 + np.arange(rows) % 4,
            "sector": pl.Series(["retail", "steel", "food"]).gather(random.integers(3, size=rows)),
            **{f"n{i}": random.integers(5000, size=rows) for i in range(3)},
            **{
                f"x{i}": np.where(random.random(rows) < 0.05, np.nan, columns[f"x{i}"])
                for i in range(13)
            },
        }
    return pl.DataFrame(columns | {"risky": random.integers(2, size=rows)}, nan_to_null=True)


def read_and_type(path):
    return len(prepare(read_table(path), Roles(risky=1)))


def stream(path, output):
    """What `score` does around the model: read, encode and write, a chunk at a time."""
    first = next(read_chunks(path))
    schema = prepare(first, Roles(risky=1)).schema
    frames = (
        chunk.frame.with_columns(schema.encode(chunk).flags(words())) for chunk in read_chunks(path)
    )
    write_chunks(frames, output, like=first)


def in_new_process(call):
    """Seconds, and peak megabytes."""
    program = f"from benchmarks.reading import *; {call}"
    return timed_process([sys.executable, "-c", program], cwd=Path(__file__).parents[1])[:2]


def main():
    with tempfile.TemporaryDirectory() as folder:
        rows, growth, streams = [], [], []
        _, idle_megabytes = in_new_process("pass")
        for shape in ("ratios", "mixed"):
            path = Path(folder) / f"{shape}.csv"
            simulated(ROWS, shape).write_csv(path)
            bare, _ = timed(lambda path=path: pl.read_csv(path).height, repeats=5)
            ours, _ = timed(partial(read_and_type, path), repeats=5)
            rows.append([shape, bare, ours, ours / bare])
        show(
            f"A clean CSV of {ROWS:,} × 20 (simulated)",
            ["Columns", "polars.read_csv, s", "Read and typed, s", "Ratio"],
            rows,
        )

        for count in (ROWS // 10, ROWS):
            path = str(Path(folder) / f"{count}.csv")
            simulated(count, "ratios").write_csv(path)
            seconds, _ = timed(partial(read_and_type, path), repeats=3)
            _, megabytes = in_new_process(f"read_and_type({path!r})")
            growth.append([f"{count:,}", seconds, megabytes - idle_megabytes])
            for extension in ("csv", "parquet"):
                call = f"stream({path!r}, {f'{folder}/out.{extension}'!r})"
                streams.append([f"{count:,}", extension, *in_new_process(call)])
        growth.append(["Growth", *np.divide(growth[1][1:], growth[0][1:])])
        show("Ten times the rows", ["Rows", "Seconds", "MB above an idle process"], growth)
        show("Read, encoded and written in chunks", ["Rows", "To", "Seconds", "Peak MB"], streams)


if __name__ == "__main__":
    main()
