"""The account of a run's data, settings and software that a validator asks for."""

import hashlib
import platform
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numba
import numpy as np
import polars as pl

from lendwood import __version__
from lendwood.methods.settings import Settings
from lendwood.requests.declaration import declared
from lendwood.requests.modelling import OneMethod
from lendwood.runtime.arrays import Bools, Floats
from lendwood.schema.dataset import Dataset
from lendwood.wording.messages import Message, Text

_READING = ("format", "sheet", "encoding", "separator", "decimal", "header_row")


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    kind: str  # "numeric", "ordered" or "categorical"
    missing: float  # the share of rows


@dataclass(frozen=True)
class DataSummary:
    """The data of a run and how it was read."""

    name: Text
    file_sha256: str | None  # None for a data frame or a folder
    values_sha256: str  # of the values as parsed, so the same in any format
    reading: Mapping[str, str]  # format, encoding, header row and the like
    rows: int
    risky_rows: int | None  # None where there are no outcomes
    unlabelled_rows: int
    firms: int | None
    target: str | None
    risky_labels: tuple[str, ...]
    firm: str | None
    period: str | None
    weight: str | None
    predictors: tuple[ColumnSummary, ...]
    left_out: Mapping[str, Message]  # column: why


def summarise(dataset: Dataset) -> DataSummary:
    table, schema = dataset.table, dataset.schema
    missing = np.isnan(dataset.values)
    return DataSummary(
        name=table.path.name if table.path else table.name,
        file_sha256=_file_hash(table.path),
        values_sha256=_values_hash(dataset.values, dataset.risky, dataset.weight),
        reading={key: str(fact) for key in _READING if (fact := getattr(table, key))},
        rows=len(dataset),
        risky_rows=int(dataset.risky.sum()),
        unlabelled_rows=dataset.unlabelled_rows,
        firms=None if dataset.firm_column is None else dataset.firm_count + dataset.copied_rows,
        target=schema.target,
        risky_labels=schema.risky_labels,
        firm=schema.firm,
        period=schema.period,
        weight=dataset.weight_column,
        predictors=tuple(
            ColumnSummary(predictor.name, predictor.kind, share)
            for predictor, share in zip(schema.predictors, missing.mean(0).tolist(), strict=True)
        ),
        left_out=dataset.left_out,
    )


def _values_hash(values: Floats, risky: Bools, weight: Floats) -> str:
    digest = hashlib.sha256(risky.tobytes() + weight.tobytes())
    for column in values.T:
        digest.update(np.where(np.isnan(column), np.nan, column + 0.0).data)  # one NaN, one zero
    return digest.hexdigest()


def settings_used(settings: Settings, names: list[str]) -> dict[str, object]:
    """The commands' options that bear on the method."""
    used: dict[str, object] = {"method": settings.method, "seed": settings.seed}
    resolved: dict[str, object] = {"rate": settings.subspace_rate}
    for key, sign in (("increasing", 1), ("decreasing", -1)):
        resolved[key] = [names[i] for i, way in enumerate(settings.directions) if way == sign]
    for entry in declared(OneMethod):
        if entry.rule and settings.method in (entry.rule.methods or [settings.method]):
            used[entry.name] = resolved.get(entry.name, getattr(settings, entry.name))
    return used


def versions() -> dict[str, str]:
    libraries = {module.__name__: module.__version__ for module in (np, numba, pl)}
    return {"lendwood": __version__, "python": platform.python_version(), **libraries}


def _file_hash(path: Path | None) -> str | None:
    if path is None or not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
