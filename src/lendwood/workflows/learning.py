"""What `compare` and `train` both start with."""

from typing import NamedTuple

import numpy as np

from lendwood.methods.constraints import directions
from lendwood.requests.commands import CompareRequest, TrainRequest
from lendwood.requests.declaration import listed
from lendwood.schema.dataset import Dataset
from lendwood.schema.names import is_rating_name, require_column
from lendwood.schema.preparation import prepare
from lendwood.tables.read import read_table
from lendwood.validation.discrimination import auc
from lendwood.validation.leaks import find_leaks
from lendwood.wording.messages import Option


class Material(NamedTuple):
    dataset: Dataset
    leaks: list[str]  # columns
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
    signs = directions(
        schema.names, dataset.category_counts, increasing, decreasing, _ratings(dataset)
    )
    return Material(dataset, [leak.column for leak in leaks], signs)


def _ratings(dataset: Dataset) -> dict[str, int]:
    """Which way risk goes with each rating. A lender's own grades may run from either end."""
    signs = {}
    for predictor, values in zip(dataset.schema.predictors, dataset.values.T, strict=True):
        if predictor.is_rating:
            signs[predictor.name] = 1
        elif predictor.kind != "categorical" and is_rating_name(predictor.name):
            known = ~np.isnan(values) & ~np.isin(values, predictor.special)
            signs[predictor.name] = -1 if auc(values[known], dataset.truth.take(known)) < 0.5 else 1
    return signs
