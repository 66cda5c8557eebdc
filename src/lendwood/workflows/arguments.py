"""The arguments that `compare` and `train` share, checked and turned into data and settings."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from typing import Any

from lendwood.methods.by_name import METHODS
from lendwood.schema.dataset import Dataset, Roles, prepare
from lendwood.schema.names import require_column
from lendwood.studies.provenance import settings_of
from lendwood.tables.read import ReadOptions, Source, read_table
from lendwood.validation.leaks import find_leaks
from lendwood.wording.errors import LendwoodError

Log = Callable[[str], object] | None
Names = str | Iterable[str] | None

_READING = {field.name for field in fields(ReadOptions)}


def read_dataset(data: Source, options: Mapping[str, Any], log: Log) -> Dataset:
    """`options` holds fields of both `Roles` and `ReadOptions`."""
    roles = Roles(**{key: value for key, value in options.items() if key not in _READING})
    reading = ReadOptions(**{key: value for key, value in options.items() if key in _READING})
    dataset = prepare(read_table(data, reading), roles)
    if log:
        leaks = find_leaks(dataset.values, dataset.risky, dataset.schema.predictors)
        for line in (*dataset.describe(), *map(str, leaks)):
            log(line)
    return dataset


def as_list(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def directions(dataset: Dataset, increasing: Names, decreasing: Names) -> tuple[int, ...]:
    """For each predictor, 1 if risk may only rise with it and -1 if it may only fall."""
    kinds = {predictor.name: predictor.kind for predictor in dataset.schema.predictors}
    signs: dict[str, int] = {}
    for option, names, sign in (("--increasing", increasing, 1), ("--decreasing", decreasing, -1)):
        for name in as_list(names):
            column = require_column(dataset.table, name, option)
            if column not in kinds:
                raise LendwoodError(f"{option} names {column!r}, which is not a predictor.")
            if kinds[column] == "categorical":
                raise LendwoodError(
                    f"{option} names {column!r}, whose categories have no order. "
                    "Give one with --ordered."
                )
            if signs.setdefault(column, sign) != sign:
                raise LendwoodError(f"{column!r} is named by both --increasing and --decreasing.")
    return tuple(signs.get(name, 0) for name in kinds) if signs else ()


def check_options_apply(methods: Iterable[str], **given: Any) -> None:
    """Refuse an option that none of the methods would heed."""
    chosen = set(methods)
    for option, value in given.items():
        setting = "directions" if option in ("increasing", "decreasing") else option
        takers = [name for name in METHODS if setting in settings_of(name)]
        if as_list(value) and not chosen.intersection(takers):
            raise LendwoodError(f"--{option} applies only to --method {' or '.join(takers)}.")
