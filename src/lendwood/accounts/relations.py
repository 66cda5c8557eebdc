"""The files beside the accounts: links to core enterprises, dated events, and outcomes."""

from datetime import date

import polars as pl

from lendwood.accounts.links import SCORES
from lendwood.requests.supply_chain import Labelling
from lendwood.schema.answers import is_risky
from lendwood.schema.fields import FieldTable
from lendwood.schema.firms import PLAIN_ST, as_spelled_in, check_leading_zeros, marked
from lendwood.schema.groups import row_hashes
from lendwood.schema.numbers import parse_numbers
from lendwood.schema.roles import as_texts
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError, Message

_RECOVERY = r"(?i)\b(cure|recover|lifted|removed)|撤销|摘帽"


def read_links(
    columns: FieldTable, known: pl.Series, has_statements: bool, notes: list[Message]
) -> pl.DataFrame:
    """`firm`, `core`, `start`, `end` and the scores that are given. `known` have accounts."""
    columns.require("core")
    cores = _matched(columns, "core", known, notes if has_statements else [])
    firms = _firms(columns, known.filter(~known.is_in(cores.implode())), known, notes)
    columns.refuse("core", cores == firms, Message("accounts.own_core"))
    start, end = columns.dates("start"), columns.ends("end")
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
    columns: FieldTable, smes: pl.Series, labelling: Labelling, notes: list[Message]
) -> pl.DataFrame:
    """`firm`, `date` and `end` of each event that counts."""
    columns.require("date")
    firms = _firms(columns, smes, smes, notes)
    named = (as_texts(labelling.risky), as_texts(labelling.non_risky))
    kinds = columns.texts("event")
    is_event = is_risky(columns, "outcome", *named).fill_null("outcome" not in columns)
    if "outcome" not in columns:
        is_named = kinds.is_in(named[1])
        columns.refuse(
            "event", kinds.str.contains(_RECOVERY) & ~is_named, Message("accounts.recovery")
        )
        is_event = is_risky(columns, "event", *named).fill_null(True)
    if not is_event.all():
        notes.append(
            Message("accounts.not_events", count=(~is_event).sum(), name=columns.table.name)
        )
    columns, firms, kinds = columns.only(is_event), firms.filter(is_event), kinds.filter(is_event)
    dates, ends = columns.dates("date"), columns.ends("end")
    columns.refuse("date", dates.is_null(), Message("accounts.no_event_date"))
    columns.refuse("date", dates > date.today(), Message("accounts.future"))
    columns.refuse("end", ends < dates, Message("accounts.event_ends_early"))
    events = pl.DataFrame([firms, dates, ends, kinds])
    kind = pl.col("event").str.to_uppercase()
    counted = (
        events if labelling.plain_st else events.filter(~marked(kind, PLAIN_ST).fill_null(False))
    )
    if len(counted) < len(events):
        notes.append(Message("accounts.plain_st", count=len(events) - len(counted)))
    if names := counted["event"].drop_nulls().unique().sort().to_list():
        notes.append(Message("accounts.counted", names=names))
    return counted.drop("event")


def read_outcomes(
    columns: FieldTable, smes: pl.Series, labelling: Labelling, notes: list[Message]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`firm` and `risky`, one row for each; and the file's other columns for the same rows."""
    columns.require("outcome")
    risky = is_risky(columns, "outcome", as_texts(labelling.risky), as_texts(labelling.non_risky))
    labels = pl.DataFrame(
        {"firm": _firms(columns, smes, smes, notes), "risky": risky.cast(pl.Int8)}
    )
    others = columns.table.frame.drop(columns.headers.values())
    others = pl.DataFrame([_carried(columns.table, name) for name in others.columns])
    is_new = pl.Series(row_hashes(*labels, *others)).is_first_distinct()
    is_second = ~labels["firm"].is_first_distinct() & is_new
    columns.refuse(
        "firm" if "firm" in columns else "outcome", is_second, Message("accounts.two_outcomes")
    )
    said = columns.texts("outcome").filter(risky).unique().sort().to_list()
    notes.append(
        Message("accounts.risky_by_outcome", column=columns.headers["outcome"], values=said)
    )
    return labels.filter(is_new), others.filter(is_new) if others.width else others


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


def _carried(table: Table, name: str) -> pl.Series:
    """Numbers are read here, since the output may have another decimal mark."""
    cells = table.frame.get_column(name)
    if cells.dtype != pl.String or not cells.str.contains("[.,]").any():
        return cells
    numbers = parse_numbers(table, name)
    return cells if len(numbers.unreadable) else pl.Series(name, numbers.values, nan_to_null=True)
