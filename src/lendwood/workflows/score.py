"""Score a file into another, a chunk at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain

import polars as pl

from lendwood.model import scored_rows
from lendwood.model.credit_model import REFUSE, CreditModel, as_model
from lendwood.requests.commands import ScoreRequest
from lendwood.requests.data import Scoring
from lendwood.requests.functions import takes
from lendwood.runtime.cluster import on_cluster
from lendwood.runtime.outputs import check_outputs
from lendwood.runtime.parallel import stream, threads
from lendwood.tables.read import read_chunks
from lendwood.tables.table import Table
from lendwood.tables.write import check_extension, write_chunks
from lendwood.wording.messages import Message, words
from lendwood.wording.words import Words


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


@takes(ScoreRequest)
def score(request: ScoreRequest) -> Tally:
    """Write `data` with its scores to `output`. CSV and Parquet stream in bounded memory.

    Returns
    -------
    Tally
    """
    check_outputs([request.output], [request.model, request.data])
    check_extension(request.output)
    model, tally = as_model(request.model), Tally()
    task = partial(_score_chunk, model, request.part(Scoring), words(model.lang))
    chunks = read_chunks(request.data, request)
    first = next(chunks)
    request.tell(
        model.describe(), Message("tables.reading", name=first.name, facts=first.describe())
    )
    for old, new in scored_rows.displaced(first.frame.columns).items():
        request.tell(Message("model.kept_as", old=old, new=new))

    def tables() -> Iterator[Table]:
        for chunk in chain([first], chunks):
            yield chunk
        request.tell(*chunk.notes)

    def frames() -> Iterator[pl.DataFrame]:
        for frame, counts in stream(task, tables()):
            tally.add(counts)
            yield frame

    with threads(request.n_jobs), on_cluster(request.scheduler):
        write_chunks(frames(), request.output, like=first)
    return tally


def _score_chunk(
    model: CreditModel, scoring: Scoring, t: Words, chunk: Table
) -> tuple[pl.DataFrame, Tally]:
    results = model.results(chunk, scoring, t)
    tally = Tally(
        rows=len(results),
        refused=int((results["decision"] == REFUSE).sum()),
        flagged=int((results["flags"] != "").sum()),
        skipped=results["pd"].null_count(),
    )
    return scored_rows.beside(chunk.frame, results), tally
