"""Bounds on input, set well above real use. docs/reference/input-files.md lists them."""

import polars as pl

from lendwood.wording.messages import LendwoodError, Message

FILE_BYTES = 4_000_000_000  # of a file that is read whole
UNPACKED_BYTES = 8_000_000_000
UNPACKED_RATIO = 100  # applies only past SMALL_UNPACKED_BYTES
SMALL_UNPACKED_BYTES = 250_000_000
CELLS = 500_000_000  # of a table that is read whole
LOOSE_CELLS = 50_000_000  # of a sheet, an ARFF file or JSON Lines, which are read cell by cell
COLUMNS = 5_000
CELL_CHARACTERS = 100_000
LINE_CHARACTERS = 10_000_000
CATEGORIES = 50_000


def check(name: object, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        counted = Message(f"tables.unit.{unit}")
        raise LendwoodError("tables.over_limit", name=name, limit=limit, unit=counted)


def check_unpacked(name: object, unpacked: int, packed: int) -> None:
    limit = min(UNPACKED_BYTES, max(SMALL_UNPACKED_BYTES, UNPACKED_RATIO * packed))
    check(name, unpacked, limit, "unpacked")


def first_long_cell(frame: pl.DataFrame) -> tuple[int, str] | None:
    """The position and column of a cell that is over the limit, if there is one."""
    for column in frame.select(pl.col(pl.String)):
        # Bytes are quick to count, and are never fewer than characters.
        if (column.str.len_bytes() > CELL_CHARACTERS).any():
            too_long = (column.str.len_chars() > CELL_CHARACTERS).arg_true()
            if len(too_long):
                return too_long[0], column.name
    return None
