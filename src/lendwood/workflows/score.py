"""Score a file into another, a chunk at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from lendwood.model import scored_rows
from lendwood.model.credit_model import REFUSE, CreditModel, as_model
from lendwood.runtime.cluster import on_cluster
from lendwood.runtime.outputs import check_outputs
from lendwood.runtime.parallel import stream, threads
from lendwood.tables.read import ReadOptions, Source, Table, read_chunks
from lendwood.tables.write import check_extension, write_chunks
from lendwood.validation.findings import check_language


@dataclass
class Tally:
    """How many rows were scored, refused, flagged, and left without a PD."""

    rows: int = 0
    refused: int = 0
    flagged: int = 0
    skipped: int = 0

    def add(self, other: "Tally") -> None:
        for name, count in vars(other).items():
            setattr(self, name, getattr(self, name) + count)


def score(
    model: CreditModel | str | Path,
    data: Source,
    output: str | Path,
    *,
    reasons: bool = True,
    lang: str | None = None,
    skip_bad_rows: bool = False,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    log: Callable[[str], object] | None = None,
    **reading: Any,
) -> Tally:
    """Write `data` with its scores to `output`. CSV and Parquet stream in bounded memory.

    Parameters
    ----------
    model : CreditModel or path
    data : path or data frame
    output : path
        CSV, TSV, xlsx, Parquet or JSON Lines, by its extension. It appears whole or not at all.
    reasons, lang, skip_bad_rows, **reading
        As for `CreditModel.score`.
    n_jobs, scheduler, log
        As for `lendwood.train`.

    Returns
    -------
    Tally
    """
    check_outputs([output], [model, data])
    check_extension(output)
    model = as_model(model)
    task = partial(_score_chunk, model, reasons, check_language(lang or model.lang), skip_bad_rows)
    tally, say = Tally(), log or (lambda line: None)
    chunks = read_chunks(data, ReadOptions(**reading))
    first = next(chunks)
    for line in _describe(model, first):
        say(line)

    def tables() -> Iterator[Table]:
        for chunk in chain([first], chunks):
            yield chunk
        for line in chunk.notes:
            say(line)

    def frames() -> Iterator[pl.DataFrame]:
        for frame, counts in stream(task, tables()):
            tally.add(counts)
            yield frame

    with threads(n_jobs), on_cluster(scheduler):
        write_chunks(frames(), output, like=first)
    return tally


def _score_chunk(
    model: CreditModel, reasons: bool, lang: str, skip_bad_rows: bool, chunk: Table
) -> tuple[pl.DataFrame, Tally]:
    results = model.results(chunk, reasons, lang, skip_bad_rows)
    tally = Tally(
        rows=len(results),
        refused=int((results["decision"] == REFUSE).sum()),
        flagged=int((results["flags"] != "").sum()),
        skipped=results["pd"].null_count(),
    )
    return scored_rows.beside(chunk.frame, results), tally


def _describe(model: CreditModel, first: Table) -> list[str]:
    renamed = scored_rows.displaced(first.frame.columns)
    return [
        model.describe(),
        f"Reading {first.name} ({first.describe()}).",
        *(f"The input's column {old!r} is kept as {new!r}." for old, new in renamed.items()),
    ]
