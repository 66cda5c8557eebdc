"""Score a file into another, a chunk at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice

import polars as pl

from lendwood.model import scored_rows
from lendwood.model.credit_model import CreditModel, as_model
from lendwood.requests.commands import ScoreRequest
from lendwood.requests.data import Scoring
from lendwood.requests.functions import takes
from lendwood.runtime.cluster import on_cluster
from lendwood.runtime.outputs import check_outputs
from lendwood.runtime.parallel import stream, threads
from lendwood.schema.results import DECISIONS, FLAGS, displaced
from lendwood.schema.table_units import unit_to_keep
from lendwood.tables.omissions import Omissions
from lendwood.tables.read import read_chunks
from lendwood.tables.table import Table
from lendwood.tables.write import check_rows, table_output, write_chunks
from lendwood.wording.messages import LendwoodError, Message, words
from lendwood.wording.words import Words


@dataclass
class Tally:
    """What became of a file's rows. Each is among `rows` or in `omitted`."""

    rows: int = 0  # approved, referred or refused
    approved: int = 0
    referred: int = 0
    refused: int = 0
    flagged: int = 0
    skipped: int = 0  # referred without a PD
    omitted: Omissions = field(default_factory=Omissions)

    def add(self, counts: Mapping[str, int]) -> None:
        for name, count in counts.items():
            setattr(self, name, getattr(self, name) + count)

    def summary(self) -> Message:
        counts = {name: getattr(self, name) for name in ("rows", "approved", "referred", "refused")}
        skipped = Message("model.without_pd", count=self.skipped) if self.skipped else ""
        return Message("model.tally", **counts, skipped=skipped, flagged=self.flagged)


@takes(ScoreRequest)
def score(request: ScoreRequest) -> Tally:
    """Write `data` with its scores to `output`. CSV and Parquet stream in bounded memory.

    Returns
    -------
    Tally
    """
    output = table_output(request.output, ("pd", "grade", "decision", FLAGS))
    check_outputs([output], [request.model, request.data], request.overwrite)
    model, tally = as_model(request.model), Tally()
    task = partial(_score_chunk, model, request.part(Scoring), words(model.lang))
    chunks = read_chunks(request.data, request)
    first, *second = islice(chunks, 2)
    check_rows(request.output, map(len, read_chunks(request.data, request) if second else [first]))
    request.tell(
        model.describe(), Message("tables.reading", name=first.name, facts=first.describe())
    )
    for old, new in displaced(first.frame.columns).items():
        request.tell(Message("model.kept_as", old=old, new=new))

    def tables() -> Iterator[Table]:
        for chunk in chain([first], second, chunks):
            if unit_to_keep(chunk) != unit_to_keep(first):
                raise LendwoodError("model.late_unit", name=first.name)
            yield chunk
        tally.omitted = chunk.omitted

    def frames() -> Iterator[pl.DataFrame]:
        for frame, counts in stream(task, tables()):
            tally.add(counts)
            yield frame

    with threads(request.n_jobs), on_cluster(request.scheduler):
        write_chunks(frames(), request.output, like=first)
    request.tell(*tally.omitted.notes)
    return tally


def _score_chunk(
    model: CreditModel, scoring: Scoring, t: Words, chunk: Table
) -> tuple[pl.DataFrame, dict[str, int]]:
    results = model.results(chunk, scoring, t)
    decided = zip(("approved", "refused", "referred"), DECISIONS, strict=True)
    counts = {name: int((results["decision"] == decision).sum()) for name, decision in decided}
    counts |= {"rows": len(results), "skipped": results["pd"].null_count()}
    counts["flagged"] = int((results["flags"] != "").sum())
    return scored_rows.beside(chunk, results), counts
