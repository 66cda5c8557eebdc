"""ARFF, WEKA's format: quoted names, comments, sparse rows, row weights and dates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl

from lendwood.requests.data import ReadOptions
from lendwood.tables import limits
from lendwood.tables.layout import column_names
from lendwood.tables.table import Table, row_error
from lendwood.tables.text_file import find_encoding, open_text, read_lines
from lendwood.wording.messages import LendwoodError, Message

# Commas count as white space. A token keeps its quotes, so that '?' and '{' stay values.
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|%.*|[^\0- ,{}%'"]+|[{}'"]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_DATE_FIELDS = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"},
    **{"dd": "%d", "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M"},
    **{"ss": "%S", "SSS": "%f", "a": "%p", "EEE": "%a", "Z": "%z", "X": "%z", "XXX": "%z"},
}


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str  # numeric, nominal, string or date
    levels: tuple[str, ...] = ()
    date_format: str = ""

    @property
    def zero(self) -> str | None:
        """What a sparse row means by leaving this attribute out."""
        if self.kind == "date":
            return datetime(1970, 1, 1).strftime(self.date_format)
        return "0" if self.kind == "numeric" else next(iter(self.levels), None)


def read_arff(path: Path, options: ReadOptions) -> Table:
    encoding = options.encoding or find_encoding(path)
    attributes: list[_Attribute] = []
    rows: list[list[str | None]] = []
    numbers, weights = [], []
    zeros = None  # set at @data
    with open_text(path, encoding) as stream:
        for number, tokens in _token_lines(read_lines(stream, path)):
            try:
                if "'" in tokens or '"' in tokens:
                    raise LendwoodError("tables.arff.open_quote")
                if zeros is not None:
                    cells, weight = _data_row(tokens, zeros)
                    rows.append(cells)
                    numbers.append(number)
                    weights.append(weight)
                elif tokens[0].lower() == "@data" and attributes:
                    zeros = [attribute.zero for attribute in attributes]
                elif tokens[0].lower() != "@relation":
                    attributes.append(_attribute(tokens, attributes))
            except LendwoodError as error:
                raise row_error(path, number, error.message) from None
            limits.check(path, len(attributes), limits.COLUMNS, "columns")
            limits.check(path, len(rows) * len(attributes), limits.LOOSE_CELLS, "cells")
    if zeros is None:
        raise LendwoodError("tables.arff.no_data", path=path)
    schema = dict.fromkeys(column_names(attribute.name for attribute in attributes), pl.String)
    texts = Table(pl.DataFrame(rows, schema, orient="row"), str(path), "ARFF", np.array(numbers))
    return Table(
        pl.DataFrame([_typed(texts, *pair) for pair in zip(schema, attributes, strict=True)]),
        name=str(path),
        format="ARFF",
        row_numbers=texts.row_numbers,
        decimal=".",
        encoding=encoding,
        weight=np.array(weights) if set(weights) - {1.0} else None,
    )


def _token_lines(lines: Iterator[str]) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(lines, 1):
        tokens = _TOKEN.findall(line)
        if tokens and tokens[-1].startswith("%"):
            tokens.pop()
        if tokens:
            yield number, tokens


def _unquote(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _attribute(tokens: list[str], earlier: list[_Attribute]) -> _Attribute:
    if tokens[0].lower() != "@attribute" or len(tokens) < 3:
        raise LendwoodError("tables.arff.attribute")
    name, kind = _unquote(tokens[1]), tokens[2].lower()
    if any(attribute.name == name for attribute in earlier):
        raise LendwoodError("tables.arff.declared_twice", name=name)
    if kind in ("numeric", "real", "integer"):
        return _Attribute(name, "numeric")
    if kind == "string":
        return _Attribute(name, kind)
    if kind == "date":
        pattern = _unquote(tokens[3]) if tokens[3:] else "yyyy-MM-dd'T'HH:mm:ss"
        return _Attribute(name, kind, date_format=_date_format(pattern))
    if kind != "{":
        raise LendwoodError("tables.arff.type", kind=kind)
    if tokens[-1] != "}":
        raise LendwoodError("tables.arff.open_list")
    levels = tuple(map(_unquote, tokens[3:-1]))
    if len(set(levels)) < len(levels):
        raise LendwoodError("tables.arff.value_twice")
    return _Attribute(name, "nominal", levels)


def _date_format(java_pattern: str) -> str:
    pieces = []
    for match in re.finditer(r"'([^']*)'|([A-Za-z])\2*|.", java_pattern):
        if not match[2]:
            pieces.append((match[1] or match[0]).replace("%", "%%"))
        elif match[0] in _JAVA_DATE_FIELDS and _JAVA_DATE_FIELDS[match[0]] not in pieces:
            pieces.append(_JAVA_DATE_FIELDS[match[0]])
        else:
            raise LendwoodError("tables.arff.date_format", part=match[0])
    return "".join(pieces)


def _data_row(tokens: list[str], zeros: list[str | None]) -> tuple[list[str | None], float]:
    weight = 1.0
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        try:
            tokens, weight = tokens[:-3], float(tokens[-2])
        except ValueError:
            raise LendwoodError("tables.arff.weight", weight=tokens[-2]) from None
    if tokens[0] != "{":
        if len(tokens) != len(zeros):
            raise LendwoodError("tables.arff.width", values=len(tokens), attributes=len(zeros))
        return [None if token == "?" else _unquote(token) for token in tokens], weight
    if tokens[-1] != "}" or len(tokens) % 2:
        raise LendwoodError("tables.arff.sparse")
    cells, previous = zeros.copy(), -1
    for index, token in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
        if not re.fullmatch("[0-9]{1,9}", index) or not previous < int(index) < len(zeros):
            raise LendwoodError("tables.arff.index", index=index)
        previous = int(index)
        cells[previous] = None if token == "?" else _unquote(token)
    return cells, weight


def _typed(texts: Table, name: str, attribute: _Attribute) -> pl.Series:
    cells = texts.frame.get_column(name)
    if attribute.kind == "numeric":
        column, problem = cells.cast(pl.Float64, strict=False), Message("tables.arff.not_a_number")
    elif attribute.kind == "nominal":
        column = cells.cast(pl.Enum(attribute.levels), strict=False)
        problem = Message("tables.arff.undeclared")
    elif attribute.kind == "date":
        moments = [_moment(cell, attribute.date_format) for cell in cells]
        column = pl.Series(cells.name, moments, pl.Datetime("ms"))
        problem = Message("tables.arff.not_a_date")
    else:
        return cells
    if column.null_count() > cells.null_count():
        position = (column.is_null() & cells.is_not_null()).arg_true()[0]
        raise texts.cell_error(position, name, problem)
    return column


def _moment(cell: str | None, date_format: str) -> datetime | None:
    try:
        return None if cell is None else datetime.strptime(cell, date_format).replace(tzinfo=None)
    except ValueError:
        return None
