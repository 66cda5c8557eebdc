"""Cells that say whether something happened, or what did."""

import re
from collections.abc import Callable, Collection

import polars as pl

from lendwood.schema.fields import FieldTable
from lendwood.schema.texts import category_key, read_distinct
from lendwood.wording.messages import Message

_ANSWERS = dict.fromkeys(("1", "true", "yes", "y", "t", "x", "是", "有"), True)
_ANSWERS |= dict.fromkeys(("0", "false", "no", "n", "f", "否", "无"), False)
_RISKY = re.compile(
    r"(in |payment )?default(ed)?|bad|risky|bankrupt(cy)?|insolven(t|cy)|liquidat(ed|ion)|lost|loss"
    r"|(written|write|charged?)[- ]?off|chgoff|delist(ed|ing)|non-?performing|npl|[sg]?\*? ?st|pt"
    r"|non-?accrual|已?(违约|破产|核销|退市|代偿|垫款)|不良|坏账|呆[账滞]|次级|可疑|损失|实施\*?st"
    r"|逾期 ?(90|180|360) ?天以上"
)
_HARMLESS = re.compile(
    r"(fully )?(re|pre)?paid([- ](off|in full))?|settled|good|normal|performing|current"
    r"|(no|non|not)[- ]?(default(ed)?|risky)|已?(结清|还清|还款)|正常(结清)?|未违约|提前还款"
)


def yes_or_no(columns: FieldTable, field: str) -> pl.Series:
    return _read(columns, field, _ANSWERS.get, Message("accounts.not_yes_or_no"))


def asks(header: str) -> bool:
    """Whether 1 under it means yes. Under a status it is a code, which could mean anything."""
    return not re.search("(?i)status|状态", header)


def says_default(texts: pl.Series, takes_yes: bool) -> pl.Series:
    """Whether each cell plainly says so."""
    keys = {text: category_key(text) for text in texts.drop_nulls().unique()}
    said = [
        x for x, key in keys.items() if (takes_yes and _ANSWERS.get(key)) or _RISKY.fullmatch(key)
    ]
    return texts.is_in(said).fill_null(False)


def unknown_statuses(columns: FieldTable, field: str) -> list[str]:
    answers = _ANSWERS if asks(columns.headers[field]) else {}
    keys = {text: category_key(text) for text in columns.texts(field).drop_nulls().unique().sort()}
    return [
        text
        for text, key in keys.items()
        if not (key in answers or _RISKY.fullmatch(key) or _HARMLESS.fullmatch(key))
    ]


def is_risky(
    columns: FieldTable, field: str, risky: Collection[str], non_risky: Collection[str]
) -> pl.Series:
    """By the user's words first. A word that is not known has to be named."""
    named = dict.fromkeys(map(category_key, risky), True) | dict.fromkeys(
        map(category_key, non_risky), False
    )
    keys = set(map(category_key, columns.texts(field).drop_nulls().unique()))
    # Of two values, naming one names the other.
    if field == "outcome" and len(keys) == 2 and len(said := keys & named.keys()) == 1:
        named |= dict.fromkeys(keys - said, not named[min(said)])

    def meaning(key: str) -> bool | None:
        if key in named or (key in _ANSWERS and field == "outcome"):
            return named.get(key, _ANSWERS.get(key))
        return True if _RISKY.fullmatch(key) else False if _HARMLESS.fullmatch(key) else None

    return _read(columns, field, meaning, Message("accounts.unknown_outcome"))


def _read(
    columns: FieldTable, field: str, meaning: Callable[[str], bool | None], problem: Message
) -> pl.Series:
    texts = columns.texts(field)
    meanings = {text: meaning(category_key(text)) for text in texts.drop_nulls().unique()}
    answers = texts.replace_strict(meanings, default=None, return_dtype=pl.Boolean)
    columns.refuse(field, answers.is_null() & texts.is_not_null(), problem)
    return answers.cast(pl.Boolean)


def with_kinds(columns: FieldTable) -> FieldTable:
    """Events with a column that calls some of them harmless, under whatever header."""
    table = columns.table
    for name in () if "event" in columns or "outcome" in columns else table.frame.columns:
        texts = read_distinct(table, name)[0]
        if name not in columns.headers.values() and any(
            _HARMLESS.fullmatch(category_key(text)) for text in texts
        ):
            return FieldTable(table, columns.candidates | {"event": [name]})
    return columns
