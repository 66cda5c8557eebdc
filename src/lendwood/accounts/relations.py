"""The links between SMEs and core enterprises, and the events that label SMEs."""

import polars as pl

from lendwood.accounts.indicators import SCORES
from lendwood.schema.fields import FieldTable
from lendwood.schema.firms import (
    PLAIN_ST,
    as_spelled_in,
    check_leading_zeros,
    marked,
)
from lendwood.schema.numbers import parse_numbers
from lendwood.wording.messages import LendwoodError, Message

_RECOVERY = r"(?i)\b(cure|recover|normal|repaid|lifted|removed)|^performing|撤销|摘帽|正常"


def read_links(columns: FieldTable, known: pl.Series, notes: list[Message]) -> pl.DataFrame:
    """`firm`, `core`, `start`, `end` and the scores that are given. `known` have statements."""
    columns.require("core")
    cores = _matched(columns, "core", known, notes)
    firms = _firms(columns, known.filter(~known.is_in(cores.implode())), known, notes)
    columns.refuse("core", cores == firms, Message("accounts.own_core"))
    start, end = columns.dates("start"), columns.dates("end")
    is_year = columns.texts("start").str.contains(r"^\d{4}$").fill_null(False)
    start = start.dt.truncate("1y").zip_with(is_year, start)  # "from 2020" takes in all of 2020
    columns.refuse("end", end < start, Message("accounts.link_ends_early"))
    scores = [_scores(columns, code) for code in SCORES if code in columns]
    links = pl.DataFrame([firms, cores, start, end, *scores])
    repeats = ~links.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    same_start = ~links.select(pl.struct("firm", "start").is_first_distinct()).to_series()
    problem = Message("accounts.links_conflict")
    columns.refuse("firm" if "firm" in columns else "core", same_start & ~repeats, problem)
    used = set(columns.headers.values())
    if unused := [header for header in columns.table.frame.columns if header not in used]:
        notes.append(Message("accounts.unused", unused=unused, name=columns.table.name))
    return links.filter(~repeats)


def read_events(
    columns: FieldTable, smes: pl.Series, plain_st: bool, notes: list[Message]
) -> pl.DataFrame:
    """`firm`, `date` and `end` of each event that counts."""
    columns.require("date")
    dates, ends, kinds = columns.dates("date"), columns.dates("end"), columns.texts("event")
    columns.refuse("date", dates.is_null(), Message("accounts.no_event_date"))
    columns.refuse("end", ends < dates, Message("accounts.event_ends_early"))
    problem = Message("accounts.recovery")
    columns.refuse("event", kinds.str.contains(_RECOVERY), problem)
    events = pl.DataFrame([_firms(columns, smes, smes, notes), dates, ends, kinds])
    kind = pl.col("event").str.to_uppercase()
    counted = events if plain_st else events.filter(~marked(kind, PLAIN_ST).fill_null(False))
    if len(counted) < len(events):
        notes.append(Message("accounts.plain_st", count=len(events) - len(counted)))
    if names := counted["event"].drop_nulls().unique().sort().to_list():
        notes.append(Message("accounts.counted", names=names))
    return counted.drop("event")


def _firms(
    columns: FieldTable, smes: pl.Series, known: pl.Series, notes: list[Message]
) -> pl.Series:
    if "firm" not in columns and len(smes) == 1:
        return columns.texts("firm").fill_null(smes[0])
    columns.require("firm")
    firms = _matched(columns, "firm", known, notes)
    columns.refuse("firm", firms.is_null(), Message("accounts.no_firm"))
    if not firms.is_in(known.implode()).any():
        raise LendwoodError(
            "accounts.no_match", name=columns.table.name, firm=firms[0], known=known.to_list()
        )
    return firms


def _matched(columns: FieldTable, field: str, known: pl.Series, notes: list[Message]) -> pl.Series:
    firms = as_spelled_in(columns.texts(field), known)
    check_leading_zeros(firms, known, columns.table.name)
    strangers = firms.filter(~firms.is_in(known.implode())).unique(maintain_order=True)
    if len(strangers):
        notes.append(
            Message(
                "accounts.strangers",
                firms=strangers.to_list(),
                column=columns.headers[field],
                name=columns.table.name,
            )
        )
    return firms


def _scores(columns: FieldTable, code: str) -> pl.Series:
    """The lender's own scale: numbers if most of it is, else text."""
    texts = columns.texts(code)
    if 2 * len(parse_numbers(columns.table, columns.headers[code]).unreadable) >= texts.count():
        return texts
    numbers = columns.numbers(code)
    whole = numbers.cast(pl.Int64, strict=False)
    return whole if whole.eq_missing(numbers).all() else numbers
