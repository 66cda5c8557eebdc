"""JSON Lines: one object for each row."""

import json
from pathlib import Path

import numpy as np

from lendwood.requests.data import ReadOptions
from lendwood.tables.frames import build_frame, columns_of_records
from lendwood.tables.layout import column_names
from lendwood.tables.table import Table
from lendwood.tables.text_file import find_encoding, open_text, read_lines
from lendwood.wording.messages import LendwoodError


def read_json_lines(path: Path, options: ReadOptions) -> Table:
    encoding = options.encoding or find_encoding(path)
    records = {}
    with open_text(path, encoding) as stream:
        for number, line in enumerate(read_lines(stream, path), 1):
            if line.isspace():
                continue
            try:
                records[number] = json.loads(line)
            except ValueError, RecursionError:
                records[number] = None
            if not isinstance(records[number], dict):
                raise LendwoodError("tables.not_json", path=path, number=number)
    columns = columns_of_records(list(records.values()), path)
    # A key may hold half of a surrogate pair, which is no character.
    keys = (key.encode(errors="replace").decode() for key in columns)
    named = dict(zip(column_names(keys), columns.values(), strict=True))
    frame, decimal = build_frame(named, options.decimal, trust_points=True)
    return Table(
        frame, str(path), "JSON Lines", np.array(list(records)), decimal, encoding=encoding
    )
