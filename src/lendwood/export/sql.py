"""A model as one SELECT: a chain of steps from a table's cells to the results."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from lendwood import __version__
from lendwood.ensemble.ensemble import LARGEST_LOG_ODDS, Ensemble
from lendwood.export import sql_inputs
from lendwood.export.columns import OUTPUTS, level_numbers, used_columns
from lendwood.export.sql_dialects import DIALECTS, Dialect
from lendwood.export.sql_trees import TreeWriter, chain
from lendwood.model.credit_model import CreditModel
from lendwood.wording.messages import LendwoodError, Message

_CARRIED = ("readable", "doubtful")
Clause = tuple[str, dict[str, str]]  # its name, and its columns' names and expressions


def to_sql(
    model: CreditModel, dialect: str = "sqlite", table: str = "applicants", keep: Sequence[str] = ()
) -> str:
    """One SELECT that gives the columns in `keep` and the results for each row of `table`."""
    for name in keep:
        if name.lower() in OUTPUTS:
            raise LendwoodError("export.reserved", name=name)
    query = _query(model, DIALECTS[dialect], table, list(dict.fromkeys(keep)))
    _check_limit(DIALECTS[dialect], len(query.encode()), DIALECTS[dialect].most_bytes, "bytes")
    return query


def _query(model: CreditModel, dialect: Dialect, table: str, keep: list[str]) -> str:
    source = ".".join(map(dialect.name, table.split("."))) + " AS source"
    carried = {f"kept{n}": f"source.{dialect.name(name)}" for n, name in enumerate(keep)}
    clauses = []
    for step, columns in (*_input_steps(model, dialect), *_score_steps(model, dialect)):
        columns = carried | columns
        _check_limit(dialect, len(columns), dialect.most_columns, "columns")
        select = _select(columns or {"unused": "1"}, source, dialect.fence)
        source = f"lendwood_{step}"
        clauses.append(f"{source} AS (\n{select}\n)")
        carried = {name: name for name in columns if name in carried or name in _CARRIED}
    result = {dialect.name(name): f"kept{n}" for n, name in enumerate(keep)}
    result |= {"pd": "pd", "grade": _grade(model, dialect), "doubtful": "doubtful"}
    return (
        f"-- Model {model.id}, exported by Lendwood {__version__} for {dialect.title}.\n"
        "WITH " + ",\n".join(clauses) + f"\n{_select(result, source, '')};\n"
    )


def _select(columns: dict[str, str], source: str, fence: str) -> str:
    lines = (name if name == value else f"{value} AS {name}" for name, value in columns.items())
    return "SELECT\n  " + ",\n  ".join(lines) + f"\nFROM {source} {fence}".rstrip()


def _input_steps(model: CreditModel, dialect: Dialect) -> Iterator[Clause]:
    cells: dict[str, str] = {}
    inputs, faults, doubts, unused_doubts = {}, ["1 = 0"], [], ["0"]
    features, used = model.ensemble.features, set(used_columns(model))
    for column, predictor in enumerate(model.schema.predictors):
        expressions = sql_inputs.read_cell(dialect, predictor)
        if column not in used:
            unused_doubts.append(sql_inputs.doubt(dialect, predictor, expressions))
            continue
        cell = sql_inputs.Cell(f"number{column}", f"text{column}")
        cells |= zip(cell, expressions, strict=True)
        doubts.append(sql_inputs.doubt(dialect, predictor, cell))
        if predictor.levels:
            numbers = level_numbers(model, column)
            inputs[column] = sql_inputs.level(dialect, predictor, cell, numbers)
        else:
            inputs[column] = cell.number
            faults.append(sql_inputs.unreadable(dialect, cell))
    readable = "CASE" + "".join(f"\n    WHEN {fault} THEN 0" for fault in faults) + " ELSE 1 END"
    counts = {"readable": readable, "doubtful": chain(["unused_doubts", *doubts])}
    yield "cells", cells | {"unused_doubts": chain(unused_doubts)}
    yield "inputs", {f"x{column}": value for column, value in inputs.items()} | counts
    if features.ratios or features.special:
        moved = {
            f"x{j}": sql_inputs.with_codes_moved(dialect, f"x{j}", features.moved_codes(j))
            for j in inputs
        }
        ratios = enumerate(features.ratios, len(model.schema.predictors))
        yield "features", moved | {f"x{j}": sql_inputs.derived(ratio) for j, ratio in ratios}


def _score_steps(model: CreditModel, dialect: Dialect) -> Iterator[Clause]:
    ensemble, calibration, number = model.ensemble, model.calibration, dialect.number
    members = _members(ensemble, dialect)
    if ensemble.combination == "sum":
        score = chain(list(members.values()))
    else:
        yield "members", members
        score = _mean_log_odds(ensemble, dialect, list(members))
    log_odds = f"{number(calibration.intercept)} + {number(calibration.slope)} * {score}"
    yield "scores", {"log_odds": log_odds}
    pd, floor = _logistic("log_odds", dialect), dialect.threshold(calibration.floor)
    has_none = f"readable = 0 OR doubtful = {len(model.schema.predictors)}"
    floored = f"CASE WHEN {has_none} THEN NULL WHEN {pd} < {floor} THEN {floor} ELSE {pd} END"
    yield "pds", {"pd": floored}


def _members(ensemble: Ensemble, dialect: Dialect) -> dict[str, str]:
    writer, number = TreeWriter(ensemble.forest, dialect), dialect.number
    smoothing = ensemble.smoothing

    def term(tree: int) -> str:
        output = writer.tree(tree)
        if ensemble.leaves != "smoothed":
            return f"\n    {output}"
        # ln(p / (1 - p)), in a form that names p once
        return f"\n    -LN(1 / ({number(smoothing)} + {number(1 - 2 * smoothing)} * {output}) - 1)"

    return {
        f"member{n}": chain([number(ensemble.intercepts[n]), *map(term, range(start, stop))])
        for n, (start, stop) in enumerate(pairwise(ensemble.member_starts))
    }


def _mean_log_odds(ensemble: Ensemble, dialect: Dialect, members: list[str]) -> str:
    """`Ensemble.log_odds` of members that are averaged or that vote."""
    if ensemble.leaves == "probability":
        pairs = [(member, f"(1 - {member})") for member in members]
    else:
        pairs = [(_logistic(m, dialect), _logistic(f"-{m}", dialect)) for m in members]
    if ensemble.combination == "vote":
        vote = "CASE WHEN {} THEN 1 ELSE 0 END"
        pairs = [(vote.format(f"{r} >= {s}"), vote.format(f"{r} < {s}")) for r, s in pairs]
    margin = dialect.number(ensemble.margin * len(members))
    risky, non_risky = (chain([margin, *side]) for side in zip(*pairs, strict=True))
    return f"LN({risky} / {non_risky})"


def _logistic(column: str, dialect: Dialect) -> str:
    most = f"{LARGEST_LOG_ODDS:g}"
    held = f"CASE WHEN ABS({column}) > {most} THEN {most} * SIGN({column}) ELSE {column} END"
    return f"({dialect.number(1)} / (1 + EXP(-{held})))"


def _grade(model: CreditModel, dialect: Dialect) -> str:
    grades = zip(model.grades.upper_pds, model.grades.names, strict=True)
    cases = (f"\n    WHEN pd <= {dialect.threshold(pd)} THEN {dialect.text(n)}" for pd, n in grades)
    return f"CASE{''.join(cases)} END"


def _check_limit(dialect: Dialect, needed: int, limit: int, unit: str) -> None:
    if needed > limit:
        raise LendwoodError(
            "export.too_large",
            database=dialect.title,
            needed=needed,
            unit=Message(f"tables.unit.{unit}"),
            limit=limit,
        )
