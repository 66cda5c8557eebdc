"""How a table is read: each column's role and kind, its faults, and likely leaks."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from lendwood.requests.data import Roles
from lendwood.schema.columns import read_column, settle
from lendwood.schema.kinds import Column
from lendwood.schema.labels import Outcomes, guess_outcomes, learn_outcomes
from lendwood.schema.periods import read_timing, span
from lendwood.schema.preparation import labelled_part
from lendwood.schema.roles import as_texts, assign_roles, find_target, named_outcomes
from lendwood.schema.schema import as_matrix
from lendwood.schema.texts import is_missing, read_distinct
from lendwood.tables.table import Table
from lendwood.validation.leaks import Leak, find_leaks
from lendwood.wording.display import Displayed
from lendwood.wording.messages import LendwoodError, Message


@dataclass(frozen=True)
class ColumnFacts:
    name: str
    role: str  # target, firm, period, weight, predictor, left out or unreadable
    kind: str | None  # of a predictor: numeric, ordered or categorical
    missing_share: float
    detail: str


@dataclass(frozen=True)
class Inspection(Displayed):
    """How a file was read. `problems` are the errors that training on it would meet."""

    name: str
    rows: int
    reading: str  # the next six fields, as one line
    format: str
    sheet: str | None
    encoding: str | None
    separator: str | None
    decimal: str | None
    header_row: int | None
    notes: tuple[str, ...]
    columns: tuple[ColumnFacts, ...]
    leaks: tuple[Leak, ...]
    problems: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def inspect_table(table: Table, given: Roles) -> Inspection:
    target = find_target(table, given)
    outcomes = (
        learn_outcomes(table, target, *named_outcomes(given))
        if as_texts(given.risky)
        else guess_outcomes(table, target)
    )
    assigned = assign_roles(table, given, target if outcomes or given.target else None)
    labelled = table if outcomes is None else labelled_part(table, outcomes)
    risky = np.zeros(len(table), bool) if outcomes is None else outcomes.risky[outcomes.known]
    facts, read, problems, periods = {}, {}, [], None
    for name in table.frame.columns:
        try:
            if role := assigned.role_of(name):
                facts[name] = _role_facts(table, name, role)
                periods = read_timing(labelled, name) if role == "period" else periods
            else:
                read[name] = read_column(labelled, assigned, name)
        except LendwoodError as error:
            problems.append(str(error))
            facts[name] = ColumnFacts(name, "unreadable", None, _null_share(table, name), "")
    settled = settle(labelled, assigned, read, risky, periods)
    if settled.firm:
        facts[settled.firm.name] = _role_facts(table, settled.firm.name, "firm")
    facts |= {column.predictor.name: _predictor_facts(column) for column in settled.predictors}
    for name, why in settled.left_out.items():
        facts[name] = ColumnFacts(name, "left out", None, _null_share(table, name), str(why))
    return Inspection(
        str(table.name),
        len(table),
        str(table.describe()),
        table.format,
        table.sheet,
        table.encoding,
        table.separator,
        table.decimal,
        table.header_row,
        tuple(map(str, table.omitted.notes)),
        tuple(facts[name] for name in table.frame.columns),
        _leaks(settled.predictors, outcomes),
        tuple(problems),
    )


def _span(low: object, high: object) -> str:
    return str(Message("report.from_to", low=low, high=high))


def _null_share(table: Table, name: str) -> float:
    return table.frame.get_column(name).null_count() / len(table)


def _role_facts(table: Table, name: str, role: str) -> ColumnFacts:
    if role == "period":
        days = read_timing(table, name)
        detail = _span(*ends) if (ends := span(days)) else ""
        return ColumnFacts(name, role, None, float(np.isnat(days).mean()), detail)
    spellings, positions = read_distinct(table, name)
    rows = dict(zip(spellings, np.bincount(positions + 1)[1:].tolist(), strict=True))
    rows = {text: count for text, count in rows.items() if not is_missing(text)}
    detail = str(Message("studies.different", count=len(rows)))
    if role == "target" and len(rows) <= 5:
        detail = ", ".join(f"{text} ({count:,})" for text, count in sorted(rows.items()))
    return ColumnFacts(name, role, None, 1 - sum(rows.values()) / len(table), detail)


def _predictor_facts(column: Column) -> ColumnFacts:
    predictor, is_blank = column.predictor, np.isnan(column.values)
    known = column.values[~is_blank & ~np.isin(column.values, predictor.special)]
    if predictor.kind == "numeric":
        detail = _span(f"{known.min():.6g}", f"{known.max():.6g}") if len(known) else ""
    else:
        seen = [predictor.levels[int(code)] for code in np.unique(known)]
        detail = ", ".join(level[:20] for level in seen[:4])
        if len(seen) > 4:
            detail = str(Message("terms.and_more", shown=detail, count=len(seen) - 4))
    if predictor.special:
        detail = str(Message("studies.codes", detail=detail, codes=predictor.code_texts))
    if column.marked:
        detail = str(Message("studies.marked", detail=detail, count=column.marked))
    return ColumnFacts(predictor.name, "predictor", predictor.kind, float(is_blank.mean()), detail)


def _leaks(columns: list[Column], outcomes: Outcomes | None) -> tuple[Leak, ...]:
    if outcomes is None or not columns:
        return ()
    values = as_matrix([column.values for column in columns])
    predictors = tuple(column.predictor for column in columns)
    return tuple(find_leaks(values, outcomes.risky[outcomes.known], predictors))
