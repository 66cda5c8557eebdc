"""Statements from any number of tables and forms, as rows with the same columns."""

import re
from datetime import date

import polars as pl

from lendwood.accounts.currencies import Currencies
from lendwood.accounts.owners import Origin, firms_of
from lendwood.accounts.sources import Sources
from lendwood.accounts.statements.forms import FormStatement
from lendwood.accounts.statements.versions import as_versions, month_number
from lendwood.requests.commands import IndicatorsRequest
from lendwood.requests.supply_chain import FLOW_KINDS
from lendwood.schema.fields import FieldTable
from lendwood.schema.firms import (
    PLAIN_ST,
    STAR_ST,
    as_spelled_in,
    check_leading_zeros,
    marked,
    without_status,
)
from lendwood.schema.headers import FLOWS, ITEMS, LISTED_NAMES
from lendwood.schema.names import find_column, name_key
from lendwood.wording.messages import LendwoodError, Message, Text

USUAL_ITEMS = [
    item
    for item in ITEMS
    if item not in ("interest_expense", "cost_of_sales", "retained_earnings", "operating_cash_flow")
]
# Of CSMAR, Tushare and Wind: the kinds of row that give way to a consolidated one, the least first.
_SCOPES = (
    r"^(4|5|11|40800[45]000)$|调整",
    r"(?i)^(b|6|9|10|12|40800[69]000|408010000)$|母公司|parent",
    r"^([2378]|40800[2378]000)$|单季",
)
_FLOWS_IN_A_HEADER = {"[本当单]月(?!止|累计)": "monthly", "[本当单]季(?!度?(止|累计))": "quarterly"}
_COSTS = "interest_expense", "cost_of_sales"  # which some layouts give a minus sign
_CHINESE_VENDORS = ("ts_code", "B001101000", "OPERATE_INCOME", "OPER_REV")  # always year-to-date
_COLUMNS = pl.Schema(
    {
        "firm": pl.String,
        "period": pl.Date,
        "published": pl.Date,
        "name": pl.String,
        "opening": pl.Boolean,
    }
    | {"scope": pl.Int8, "flows": pl.String, "year_end": pl.Int64, "is_chinese": pl.Boolean}
    | dict.fromkeys(ITEMS, pl.Float64)
)


def read_statements(
    sources: Sources, request: IndicatorsRequest, currencies: Currencies, notes: list[Message]
) -> pl.DataFrame:
    """The frame that `History` takes, with `name` where the names show a listed firm's status."""
    tables, firm_id = [columns for columns, _ in sources.statements], request.firm_id
    own_firms = [firm_id] * len(tables) if firm_id else _own_firms(sources)
    frames = [_rows(columns, firm) for columns, firm in zip(tables, own_firms, strict=True)]
    for columns, firm in zip(tables, own_firms, strict=True):
        currencies.add_table(columns, firm, ITEMS)
    if forms := [form for form, _ in sources.forms]:
        for form in forms if request.flows is None else ():
            if (
                form.starts_late
                and form.is_statutory
                and not form.is_to_date
                and form.items.keys() & FLOWS
            ):
                raise LendwoodError("accounts.part_of_a_year", place=form.place)
        frames.append(_form_rows(sources.forms, firm_id))
        stated = pl.Series([form.currency for form in forms], dtype=pl.String)
        currencies.add(frames[-1]["firm"], stated, lambda position: forms[position].place)
    rows = pl.concat(
        frame.select(*_COLUMNS)
        .cast(_COLUMNS)
        .with_row_index("position")
        .with_columns(source=number)
        for number, frame in enumerate(frames)
    )
    rows = rows.with_columns(
        as_spelled_in(rows["firm"], rows["firm"]), month=month_number(pl.col("period"))
    )
    for columns, frame in zip(tables[1:], frames[1:], strict=False):
        check_leading_zeros(frame["firm"], frames[0]["firm"], columns.table.name)

    def place(source: int, position: int) -> tuple[Text, bool]:
        """Where a row is, and whether it names its firm."""
        if source < len(tables):
            return tables[source].table.place(position), "firm" in tables[source]
        return forms[position].place, bool(forms[position].firm)

    merged = as_versions(_best_scope(rows, notes), place)
    if merged["opening"].all():
        raise LendwoodError("accounts.all_opening")
    if absent := [item for item in USUAL_ITEMS if merged[item].is_null().all()]:
        notes.append(Message("accounts.absent_items", absent=absent))
    return merged if _names_show_status(tables, merged["name"]) else merged.drop("name")


def _best_scope(rows: pl.DataFrame, notes: list[Message]) -> pl.DataFrame:
    """A row gives way only to a better one of the same statement, or is one of its versions."""
    scope, same = pl.col("scope"), ("firm", "month", "opening", "source")
    if not rows["scope"].max():
        return rows
    is_version = (
        (scope == 1)
        & (scope == scope.min().over(*same, "published"))
        & pl.col("published").is_not_null()
    )
    is_stray_quarter = (scope == 3) & (scope.min().over("firm", "source") < 3)
    kept = rows.filter(((scope == scope.min().over(same)) | is_version) & ~is_stray_quarter)
    if len(kept) < len(rows):
        notes.append(Message("accounts.not_consolidated", count=len(rows) - len(kept)))
    return kept


def _own_firms(sources: Sources) -> list[str]:
    """A lone balance sheet and income statement are one firm's, unless named by two codes."""
    names = firms_of(
        [() if "firm" in columns else origin for columns, origin in sources.statements]
    )
    tables = zip((columns for columns, _ in sources.statements), names, strict=True)
    alone = [(columns, name) for columns, name in tables if "firm" not in columns]
    items = [item for columns, _ in alone for item in ITEMS if item in columns]
    codes = set(re.findall(r"\d{6}", " ".join(name for _, name in alone)))
    is_one_firm = alone and len(items) == len(set(items)) and len(codes) < 2
    return [alone[0][1] if is_one_firm else name for name in names]


def _rows(columns: FieldTable, own_firm: str) -> pl.DataFrame:
    columns.require("period")
    firm, period, published = columns.texts("firm"), *map(columns.dates, ("period", "published"))
    names = columns.texts("name") if "name" in columns else firm.alias("name")
    if "firm" in columns:
        columns.refuse("firm", firm.is_null(), Message("accounts.no_firm"))
    columns.refuse("period", period.is_null(), Message("accounts.no_period"))
    columns.refuse("period", period.dt.truncate("1y") > date.today(), Message("accounts.future"))
    frame = pl.DataFrame([without_status(firm.fill_null(own_firm)), period, published, names])
    # A year of 52 weeks can end on 1 January, but then the firm's others miss the month's end.
    day, is_new_year = pl.col("period"), pl.col("period").dt.ordinal_day() == 1
    by_weeks = ((day != day.dt.month_end()) & (day.dt.day() > 1)).any().over("firm")
    opening = frame.select(is_new_year & ~by_weeks).to_series()
    starts = (period.dt.day() == 1) & ~opening
    if 2 * starts.sum() > (~opening).sum():
        columns.refuse("period", starts, Message("accounts.month_start"))
    columns.refuse(
        "published", (published < period) & ~opening, Message("accounts.published_early")
    )
    is_vendors = find_column(columns.table, _CHINESE_VENDORS) is not None
    flows, year_end = columns.texts("flows").str.to_lowercase(), columns.numbers("year_end")
    columns.refuse(
        "flows", ~flows.is_in(FLOW_KINDS), Message("accounts.not_flows", kinds=FLOW_KINDS)
    )
    columns.refuse(
        "year_end", ~year_end.is_in(list(map(float, range(1, 13)))), Message("accounts.not_a_month")
    )
    scope = _scope(columns)
    for words, kind in _FLOWS_IN_A_HEADER.items():
        if re.search(words, columns.headers.get("revenue", "")):
            flows = flows.fill_null(kind)
    return frame.with_columns(
        *(_item(columns, item) for item in ITEMS),
        opening=opening,
        scope=scope,
        flows=flows.fill_null(
            pl.select(pl.when(is_vendors & (scope < 3)).then(pl.lit(FLOW_KINDS[0]))).to_series()
        ),
        year_end=year_end.fill_null(12) if is_vendors else year_end,
        is_chinese=not "".join(columns.headers.get(item, "") for item in ITEMS).isascii(),
    )


def _scope(columns: FieldTable) -> pl.Series:
    texts = columns.texts("scope")
    is_vague = name_key(columns.headers.get("scope", "")) in ("类型", "scope")
    if is_vague:  # its numbers may be anything
        texts = texts.set(texts.str.contains("^[0-9]+$").fill_null(False), None)
    ranks = (pl.lit(texts).str.contains(kinds) * rank for rank, kinds in enumerate(_SCOPES, 1))
    return pl.select(pl.max_horizontal(*ranks, columns.texts("revised") == "1", 0)).to_series()


def _item(columns: FieldTable, item: str) -> pl.Series:
    amounts = columns.amounts(item)
    if item == "revenue":  # firms that file with the SEC each choose one of several tags
        for spare in columns.each_header(item)[1:] if amounts.has_nulls() else ():
            amounts = amounts.fill_null(spare.amounts(item))
    return amounts.abs() if item in _COSTS else amounts


def _form_rows(forms: list[tuple[FormStatement, Origin]], firm_id: str | None) -> pl.DataFrame:
    """A statutory form runs from January, and its negative interest is income."""
    own_firms = firms_of([() if form.firm or firm_id else origin for form, origin in forms])
    records = [
        {
            item: abs(value) if item in _COSTS and not form.is_statutory else value
            for item, value in form.items.items()
        }
        | {
            "firm": form.firm or firm_id or own_firm,
            "period": form.period,
            "published": form.published,
        }
        | {"opening": form.opening, "scope": 0, "is_chinese": form.is_statutory}
        | {"year_end": 12 if form.is_statutory else None}
        | {"flows": FLOW_KINDS[0] if form.is_to_date else None}
        for (form, _), own_firm in zip(forms, own_firms, strict=True)
    ]
    frame = pl.DataFrame(records, _COLUMNS)
    return frame.with_columns(without_status(frame["firm"]), name=frame["firm"])


def _names_show_status(tables: list[FieldTable], names: pl.Series) -> bool:
    """Ordinary names say nothing of risk, and must not label every firm as sound."""
    headers = {name_key(columns.headers.get("name", "")) for columns in tables}
    any_marked = marked(pl.lit(names.unique()), f"{STAR_ST}|{PLAIN_ST}").any()
    return bool(headers & set(map(name_key, LISTED_NAMES)) or pl.select(any_marked).item())
