"""What the user says about a table. Whatever is left unsaid is worked out from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from lendwood.requests.declaration import Names, Options, Pairs, option

Values = Any | Iterable[Any]


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Options):
    sheet: str | int | Iterable[str | int] | None = option(value="NAME")
    encoding: str | None = option(value="NAME")
    decimal: str | None = option(among={"point": ".", "comma": ",", ".": ".", ",": ","})
    dates: str | None = option(among=("dmy", "mdy"))


@dataclass(frozen=True, kw_only=True)
class KeyColumns(Options):
    target: str | None = option(value="COL")
    firm: str | None = option(value="COL")
    period: str | None = option(value="COL")
    weight: str | None = option(value="COL")
    drop_outcome: Values = option(value="VALUE")


@dataclass(frozen=True, kw_only=True)
class Scales(Options):
    ordered: Pairs = option(value="COL=A,B,C")


@dataclass(frozen=True, kw_only=True)
class Benchmarking(Scales):
    benchmark: str | None = option(value="COL")


@dataclass(frozen=True, kw_only=True)
class Roles(Scales, KeyColumns):
    risky: Values = option(value="VALUE")
    non_risky: Values = option(value="VALUE")
    ignore: Names = option(value="COL")
    categorical: Names = option(value="COL")
    numeric: Names = option(value="COL")
    special: Pairs = option(value="COL=V,V")


@dataclass(frozen=True, kw_only=True)
class OwnHeaders(Options):
    mapping: Pairs = option(value="FIELD=HEADER")


@dataclass(frozen=True, kw_only=True)
class BadRows(Options):
    skip_bad_rows: bool = option(False)


@dataclass(frozen=True, kw_only=True)
class Reasons(Options):
    reasons: bool = option(True)


@dataclass(frozen=True, kw_only=True)
class Scoring(Reasons, BadRows):
    pass
