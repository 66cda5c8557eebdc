"""Which column is the target, the firm, the period and the weight."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from lendwood.requests.data import Roles
from lendwood.requests.declaration import Pairs, listed, read_pairs
from lendwood.schema.names import FIRM_NAMES, PERIOD_NAMES, find_columns, is_unnamed, require_column
from lendwood.schema.periods import counts_periods, holds_periods
from lendwood.schema.results import FLAGS, our_columns
from lendwood.schema.special import MOST_CODES
from lendwood.schema.texts import read_texts
from lendwood.tables.frames import cell_text
from lendwood.tables.numerals import SMALL_FRACTION, parse_plain, tidy
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError, Message, Option

_SAMPLE_ROWS = 10_000


@dataclass(frozen=True)
class Assignment:
    """Roles as columns of one table."""

    target: str | None
    firm: str | None
    period: str | None
    weight: str | None
    benchmark: str | None
    ignored: frozenset[str]
    kinds: dict[str, str]  # of the predictors that the user declared
    scales: dict[str, tuple[str, ...]]
    codes: dict[str, tuple[float, ...] | None]  # None where the user says that there are none
    results: set[str]  # of an earlier scoring

    def role_of(self, column: str) -> str | None:
        roles = ("target", "firm", "period", "weight", "benchmark")
        return next((role for role in roles if getattr(self, role) == column), None)


def find_target(table: Table, roles: Roles) -> str:
    if roles.target is None:
        named = [column for column in table.frame.columns if not is_unnamed(column)]
        if ours := our_columns(table.frame):
            named = [column for column in named if column not in (*ours, FLAGS)]
        return (named or table.frame.columns)[-1]
    return require_column(table, roles.target, Option("target"))


def assign_roles(
    table: Table, roles: Roles, target: str | None, guess: bool = True, benchmark: str | None = None
) -> Assignment:
    # What gave each column its role.
    options: dict[str | None, Message | Option] = {target: Message("schema.default_target")}

    def claim(name: str, role: str) -> str:
        option = Option(role)
        column = require_column(table, name, option)
        if options.setdefault(column, option) != option:
            raise LendwoodError(
                "schema.two_roles", column=column, first=options[column], second=option
            )
        return column

    firm, period, weight = (
        None if name is None else claim(name, role)
        for role, name in (("firm", roles.firm), ("period", roles.period), ("weight", roles.weight))
    )
    # Ignoring the firm or the weight asks for nothing new: neither is a predictor.
    ignored = {require_column(table, name, Option("ignore")) for name in as_texts(roles.ignore)}
    ignored = {claim(name, "ignore") for name in sorted(ignored - {firm, period, weight})}
    kinds = {
        claim(name, kind): kind
        for kind in ("numeric", "categorical")
        for name in as_texts(getattr(roles, kind))
    }
    scales = {claim(name, "ordered"): levels for name, levels in read_scales(roles.ordered).items()}

    # The benchmark may be given a scale, or be ignored, besides.
    benchmark = benchmark and require_column(table, benchmark, Option("benchmark"))
    if benchmark and benchmark not in (*scales, *ignored):
        claim(benchmark, "benchmark")
    if guess:
        period = period or guess_period(table, options)
    declared = kinds, scales, _codes(table, roles.special), our_columns(table.frame)
    return Assignment(target, firm, period, weight, benchmark, frozenset(ignored), *declared)


def named_firm(table: Table, taken: Collection[str | None] = ()) -> str | None:
    """A column with one of the usual names, unless it holds fractions, or a yes or no."""
    for column in find_columns(table, FIRM_NAMES):
        if column not in taken:
            ids = read_texts(table.first_values(column, _SAMPLE_ROWS), column).drop_nulls()
            is_amount = ids.str.contains(SMALL_FRACTION).any()
            if not is_amount and ids.n_unique() > (2 if len(table) >= 20 else 0):
                return column
    return None


def guess_period(table: Table, taken: Collection[str | None] = ()) -> str | None:
    """A column with one of the usual names that holds periods, as a loan term would not."""
    candidates = [column for column in find_columns(table, PERIOD_NAMES) if column not in taken]
    tests = holds_periods, counts_periods
    return next((column for holds in tests for column in candidates if holds(table, column)), None)


def as_texts(given: Any) -> tuple[str, ...]:
    """An option's values as a file would spell them."""
    return tuple(map(cell_text, listed(given)))


def read_scales(given: Pairs) -> dict[str, tuple[str, ...]]:
    if isinstance(given, Mapping):
        return {str(column): as_texts(levels) for column, levels in given.items()}
    scales, example = {}, "COLUMN=low,middle,high"
    for column, text in read_pairs(given, "ordered", example):
        scales[column] = tuple(level.strip() for level in text.replace("，", ",").split(","))
        if len(scales[column]) < 2 or not all(scales[column]):
            wanted = Option("ordered", example)
            raise LendwoodError("options.not_a_pair", example=wanted, text=f"{column}={text}")
    return scales


def _codes(table: Table, given: Pairs) -> dict[str, tuple[float, ...] | None]:
    example = "COLUMN=-9,-8"
    if isinstance(given, Mapping):
        given = {name: ",".join(as_texts(codes)) or "none" for name, codes in given.items()}
    found: dict[str, tuple[float, ...] | None] = {}
    for name, text in read_pairs(given, "special", example):
        column = require_column(table, name, Option("special"))
        numbers = parse_plain(tidy(pl.Series(re.split("[,，]", text))), ".").fill_null(np.nan)
        codes = tuple(sorted({*(found.get(column) or ()), *numbers}))
        if text.lower() != "none" and not (np.isfinite(codes).all() and len(codes) <= MOST_CODES):
            wanted = Option("special", example)
            raise LendwoodError("schema.bad_codes", most=MOST_CODES, example=wanted, text=text)
        found[column] = None if text.lower() == "none" else codes
    return found


def named_outcomes(roles: Roles) -> tuple[tuple[str, ...], ...]:
    return as_texts(roles.risky), as_texts(roles.non_risky), as_texts(roles.drop_outcome)
