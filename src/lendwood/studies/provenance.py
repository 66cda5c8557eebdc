"""The account of a run's data, settings and software that a validator asks for."""

import hashlib
import platform
from pathlib import Path

import numba
import numpy as np
import polars as pl

from lendwood import __version__
from lendwood.methods.by_name import DEFAULT_METHOD, METHODS, PAPER_METHODS
from lendwood.runtime.arrays import Bools, Floats
from lendwood.schema.dataset import Dataset
from lendwood.studies.results import ColumnSummary, DataSummary

_READING = ("format", "sheet", "encoding", "separator", "decimal", "header_row")


def summarise(dataset: Dataset) -> DataSummary:
    table, schema = dataset.table, dataset.schema
    missing = np.isnan(dataset.values)
    return DataSummary(
        name=Path(table.name).name,
        file_sha256=None if table.format == "data frame" else _file_hash(Path(table.name)),
        values_sha256=values_hash(dataset.values, dataset.risky, dataset.weight),
        reading={key: str(fact) for key in _READING if (fact := getattr(table, key))},
        rows=len(dataset),
        risky_rows=int(dataset.risky.sum()),
        unlabelled_rows=dataset.unlabelled_rows,
        firms=None if dataset.firms is None else dataset.firm_count,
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


def values_hash(values: Floats, risky: Bools, weight: Floats) -> str:
    digest = hashlib.sha256(risky.tobytes() + weight.tobytes())
    for column in values.T:
        digest.update(np.where(np.isnan(column), np.nan, column + 0.0).data)  # one NaN, one zero
    return digest.hexdigest()


def settings_of(name: str) -> list[str]:
    """The fields of `Settings` that the commands can set and that the method heeds."""
    method = METHODS[name]
    heeded = {
        "rate": method.default_rate is not None,
        "members": method.default_rate is not None,
        "rounds": method.boosted,
        "ratios": name == DEFAULT_METHOD,
        "directions": name not in PAPER_METHODS,
    }
    return [setting for setting, applies in heeded.items() if applies]


def versions() -> dict[str, str]:
    libraries = {module.__name__: module.__version__ for module in (np, numba, pl)}
    return {"lendwood": __version__, "python": platform.python_version(), **libraries}


def _file_hash(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
