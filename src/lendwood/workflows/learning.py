"""What `compare` and `train` both start with."""

from typing import NamedTuple

from lendwood.methods.constraints import directions
from lendwood.requests.commands import CompareRequest, TrainRequest
from lendwood.requests.declaration import listed
from lendwood.schema.dataset import Dataset, prepare
from lendwood.schema.names import require_column
from lendwood.tables.read import read_table
from lendwood.validation.leaks import find_leaks
from lendwood.wording.messages import Option


class Material(NamedTuple):
    dataset: Dataset
    leaks: list[str]
    directions: tuple[int, ...]


def read_material(
    request: CompareRequest | TrainRequest, as_declared: bool = False, benchmark: str | None = None
) -> Material:
    dataset = prepare(read_table(request.data, request), request, as_declared, benchmark)
    leaks = find_leaks(dataset.values, dataset.risky, dataset.schema.predictors)
    request.tell(*dataset.describe(), *(leak.message for leak in leaks))
    increasing, decreasing = (
        [require_column(dataset.table, name, Option(way)) for name in listed(getattr(request, way))]
        for way in ("increasing", "decreasing")
    )
    schema = dataset.schema
    ratings = [predictor.name for predictor in schema.predictors if predictor.is_rating]
    signs = directions(schema.names, dataset.category_counts, increasing, decreasing, ratings)
    return Material(dataset, [leak.column for leak in leaks], signs)
