"""Which column is the target, the firm, the period and the weight."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from lendwood.schema.names import (
    FIRM_NAMES,
    PERIOD_NAMES,
    find_columns,
    is_code_name,
    is_unnamed,
    require_column,
)
from lendwood.schema.periods import holds_periods
from lendwood.schema.texts import read_distinct, read_texts
from lendwood.tables.frames import cell_text
from lendwood.tables.numerals import are_numerals
from lendwood.tables.table import Table
from lendwood.wording.errors import LendwoodError

_SAMPLE_ROWS = 10_000


@dataclass(frozen=True)
class Roles:
    """What the user says about the columns. Whatever is left unsaid is worked out.

    Parameters
    ----------
    target : str, optional
        The column of outcomes. By default, the last.
    risky, non_risky : value or list of values
        The target's values for each outcome. `non_risky` is needed only with more than two.
    firm, period, weight : str, optional
    ignore, categorical, numeric : str or list of str
        Columns to leave out, and columns to use as predictors of that kind.
    ordered : dict of str to list, or list of "COLUMN=low,middle,high"
        Columns whose values form a scale.
    as_declared : bool
        Guess nothing, and keep columns and categories in the file's order, as WEKA does.
    """

    target: str | None = None
    risky: Any = ()
    non_risky: Any = ()
    firm: str | None = None
    period: str | None = None
    weight: str | None = None
    ignore: Any = ()
    categorical: Any = ()
    ordered: Any = field(default_factory=dict)
    as_declared: bool = False
    numeric: Any = ()

    def __post_init__(self) -> None:
        for name in ("risky", "non_risky", "ignore", "categorical", "numeric"):
            object.__setattr__(self, name, _texts(getattr(self, name)))
        scales = self.ordered
        if not isinstance(scales, Mapping):
            scales = dict(map(_parse_scale, _texts(scales)))
        object.__setattr__(self, "ordered", {str(k): _texts(v) for k, v in scales.items()})


@dataclass(frozen=True)
class Assignment:
    """Roles as columns of one table."""

    target: str | None
    firm: str | None
    period: str | None
    weight: str | None
    ignored: frozenset[str]
    kinds: dict[str, str]  # of the predictors that the user declared
    scales: dict[str, tuple[str, ...]]

    def role_of(self, column: str) -> str | None:
        roles = ("target", "firm", "period", "weight")
        return next((role for role in roles if getattr(self, role) == column), None)


def find_target(table: Table, roles: Roles) -> str:
    if roles.target is None:
        named = [column for column in table.frame.columns if not is_unnamed(column)]
        return (named or table.frame.columns)[-1]
    return require_column(table, str(roles.target), "--target")


def assign_roles(table: Table, roles: Roles, target: str | None) -> Assignment:
    # What gave each column its role.
    options = {target: "--target (by default, the last column)"}

    def claim(name: str, option: str) -> str:
        column = require_column(table, str(name), option)
        if options.setdefault(column, option) != option:
            raise LendwoodError(
                f"Column {column!r} is named by both {options[column]} and {option}."
            )
        return column

    firm, period, weight = (
        None if name is None else claim(name, f"--{role}")
        for role in ("firm", "period", "weight")
        for name in [getattr(roles, role)]
    )
    # Ignoring the firm or the weight asks for nothing new: neither is a predictor.
    ignored = {require_column(table, name, "--ignore") for name in roles.ignore}
    ignored = {claim(name, "--ignore") for name in sorted(ignored - {firm, period, weight})}
    kinds = {
        claim(name, f"--{kind}"): kind
        for kind in ("numeric", "categorical", "ordered")
        for name in getattr(roles, kind)
    }
    scales = {claim(name, "--ordered"): levels for name, levels in roles.ordered.items()}

    if not roles.as_declared:
        # An ignored firm column still keeps each firm in one fold, which is never the worse way.
        firm = firm or guess_firm(table, set(options) - ignored)
        period = period or guess_period(table, {*options, firm})
        if firm is None and period is not None:
            firm = _panel_key(table, period, set(options) - ignored)
    return Assignment(target, firm, period, weight, frozenset(ignored), kinds, scales)


def guess_firm(table: Table, taken: Collection[str | None] = ()) -> str | None:
    """A column with one of the usual names, unless it holds fractions, or a yes or no."""
    for column in find_columns(table, FIRM_NAMES):
        if column not in taken:
            ids = read_texts(table.first_values(column, _SAMPLE_ROWS), column).drop_nulls()
            is_amount = ids.str.contains(r"^-?[0-9]{1,4}[.,][0-9]*[1-9]$").any()
            if not is_amount and ids.n_unique() > (2 if len(table) >= 20 else 0):
                return column
    return None


def _panel_key(table: Table, period: str, taken: Collection[str | None]) -> str | None:
    """Whatever its name, an id that recurs but never within a period is the firm."""
    head = replace(table, frame=table.frame.head(_SAMPLE_ROWS))
    periods, period_codes = read_distinct(head, period)
    if len(head) < 8 * len(periods):  # too few rows in a period for that to mean anything
        return None
    for cells in head.frame.select(pl.selectors.string() | pl.selectors.integer()):
        if cells.name in (*taken, period) or cells.has_nulls():
            continue
        ids, codes = read_distinct(head, cells.name)
        is_id = is_code_name(cells.name) or not are_numerals(ids.head(20)).any()
        if is_id and len(np.unique(codes * len(periods) + period_codes)) == len(head):
            whole = table.frame.get_column(cells.name)
            if 1.2 * whole.n_unique() < len(whole):
                return cells.name
    return None


def guess_period(table: Table, taken: Collection[str | None] = ()) -> str | None:
    """A column with one of the usual names that holds periods, as a loan term would not."""
    candidates = [column for column in find_columns(table, PERIOD_NAMES) if column not in taken]
    return next((column for column in candidates if holds_periods(table, column)), None)


def _texts(given: Any) -> tuple[str, ...]:
    if given is None:
        return ()
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return tuple(map(cell_text, given if several else [given]))


def _parse_scale(text: str) -> tuple[str, list[str]]:
    column, _, levels = text.partition("=")
    scale = [level.strip() for level in levels.replace("，", ",").split(",")]
    if len(scale) < 2 or not all(scale):
        raise LendwoodError(f"--ordered takes COLUMN=low,middle,high, not {text!r}.")
    return column, scale
