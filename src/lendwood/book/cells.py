"""The columns of a loan table, read so that no default stands in for something that was said."""

import re

import polars as pl

from lendwood.book.credit import DAYS_A_YEAR
from lendwood.requests.lending import LONGEST_TERM, LoanTerms
from lendwood.schema.answers import asks, says_default, unknown_statuses
from lendwood.schema.fields import FieldTable
from lendwood.schema.firms import as_spelled_in
from lendwood.schema.headers import OUTCOMES
from lendwood.schema.names import find_columns
from lendwood.schema.periods import day_of_option
from lendwood.schema.results import APPROVE, DECISIONS, REFER, REFUSE
from lendwood.schema.texts import read_texts
from lendwood.wording.messages import LendwoodError, Message, Notice, Option

# What a header holds if it is probably meant for a field, which would otherwise take its default
_NEARLY = {
    "lgd": r"lgd|loss.?given|损失率",
    "guarantee": r"^guarant\w*\W*(pct|percent|ratio|rate|cover\w*|%)?\W*$|^担保(率|比率|覆盖率)",
    "term_days": r"^(loan.?|remaining.?)?(term|tenor)(\W|_in|_y|$)|期限",
    "days_overdue": r"^(overdue|past.?due|arrears)$|days.*(overdue|arrears|past.?due)|逾期(天|日)",
    "rate": r"^(年|月|日|执行|贷款)?利率($|\W)",
}
_SAMPLE, _MOST_STATUSES = 1000, 30
_SAME_AS = {"term_days": ("term_days", "term_months", "maturity")}
NONE = r"(?i)^(无|none|nil)$"
_DECISIONS = {
    **dict.fromkeys(("approved", "accept", "批准", "通过", "同意"), APPROVE),
    **dict.fromkeys(
        ("refused", "reject", "rejected", "decline", "declined", "拒绝", "否决"), REFUSE
    ),
    **dict.fromkeys(("referred", "转人工", "待定"), REFER),
}
_CLASS_STAGES = {"正常": 1, "关注": 2, "次级": 3, "可疑": 3, "损失": 3}
_CLASS_STAGES |= {"1": 1, "2": 2, "3": 3, "4": 3, "5": 3}  # its number, or the stage itself
_CLASS_STAGES |= {
    "pass": 1,
    "normal": 1,
    "special mention": 2,
    "substandard": 3,
    "doubtful": 3,
    "loss": 3,
}


def said_decisions(columns: FieldTable) -> pl.Series:
    """In our words where they are known, and else as the table has them."""
    return columns.texts("decision").str.to_lowercase().replace(_DECISIONS)


def decisions_of(columns: FieldTable) -> pl.Series:
    decisions = said_decisions(columns)
    columns.refuse("decision", ~decisions.is_in(DECISIONS), Message("book.not_a_decision"))
    return decisions


def shares(columns: FieldTable, field: str) -> pl.Series:
    """Under a header such as `LGD (%)`, 45 is 45%."""
    values = columns.numbers(field)
    if columns.is_percent(field):
        is_bare = ~columns.texts(field).str.contains("[%％]").fill_null(False)
        # A sheet stores 45% as 0.45, and people type 0.45 under such a header too.
        if not (values.filter(is_bare) > 1).any():
            columns.refuse(field, is_bare & (values > 0), Message("book.percent_or_share"))
        values = (values / 100).zip_with(is_bare, values)
    columns.refuse(field, ~values.is_between(0, 1), Message("book.not_a_share"))
    return values


def days_of(columns: FieldTable, terms: LoanTerms) -> tuple[pl.Series, pl.Series]:
    """To maturity, and overdue. A loan owed past its maturity is overdue, with no known term."""
    sources = {
        "term_days": columns.numbers("term_days"),
        "term_months": columns.numbers("term_months") * DAYS_A_YEAR / 12,
    }
    if "maturity" in columns and (
        terms.as_of is not None or not sources.keys() & columns.headers.keys()
    ):
        if terms.as_of is None:
            raise LendwoodError("book.needs_as_of", column=columns.headers["maturity"])
        dates = (each.dates("maturity") for each in columns.each_header("maturity"))
        latest = pl.select(pl.max_horizontal(*dates)).to_series()  # an extension has its own column
        left = latest - day_of_option("as_of", terms.as_of)
        sources = {"maturity": left.dt.total_days().cast(pl.Float64), **sources}
    for field, days in sources.items():
        columns.refuse(field, days > LONGEST_TERM, Message("book.not_a_term"))
    term = pl.select(
        pl.coalesce(*sources.values(), pl.lit(terms.term_days, pl.Float64))
    ).to_series()
    overdue, is_owed = days_overdue(columns), columns.numbers("exposure").ne_missing(0)
    overdue = pl.select(
        days_overdue=pl.max_horizontal(overdue, pl.when((term < 0) & is_owed).then(-term))
    ).to_series()
    is_running = (term > 0) | ((term == 0) & (overdue.fill_null(0) == 0))
    return pl.select(term_days=pl.when(is_running).then(term.clip(1))).to_series(), overdue


def _refuse_near_names(columns: FieldTable) -> None:
    spare = [name for name in columns.table.frame.columns if name not in columns.headers.values()]
    for field, pattern in _NEARLY.items():
        if not any(each in columns for each in _SAME_AS.get(field, [field])):
            for name in (name for name in spare if re.search(pattern, name, re.I)):
                hint = Message("book.or_months") if field in _SAME_AS else ""
                raise LendwoodError(
                    "book.nearly_named",
                    column=name,
                    option=Option("mapping", f"{field}={name}"),
                    hint=hint,
                )


def ids_of(columns: FieldTable, field: str) -> pl.Series:
    texts = columns.texts(field)
    texts = texts.set(texts.str.contains(f"{NONE}|^(未知|unknown)$").fill_null(False), None)
    return as_spelled_in(texts, texts)


def days_overdue(columns: FieldTable) -> pl.Series:
    """The worst, where principal and interest each have a column."""
    tables = columns.each_header("days_overdue") or [columns]
    each = (table.numbers("days_overdue").alias(str(n)) for n, table in enumerate(tables))
    days = pl.DataFrame(list(each)).max_horizontal().alias("days_overdue")
    columns.refuse("days_overdue", days < 0, Message("book.not_an_amount"))
    return days


def class_stages(columns: FieldTable) -> pl.Series:
    """The least stage that each loan's class among China's five allows."""
    texts = columns.texts("loan_class").str.to_lowercase().str.strip_suffix("类")
    stages = texts.replace_strict(_CLASS_STAGES, default=None, return_dtype=pl.Int8)
    columns.refuse(
        "loan_class", stages.is_null() & texts.is_not_null(), Message("book.not_a_class")
    )
    return stages.fill_null(1).alias("class_stage")


def check_cells(columns: FieldTable) -> None:
    _refuse_near_names(columns)
    cells = {field: columns.table.frame[header] for field, header in columns.headers.items()}
    for field in (field for field, each in cells.items() if each.dtype == pl.String):
        is_error = cells[field].str.contains(r"^#([A-Z/0]+[!?]|N/A)$")
        columns.refuse(field, is_error, Message("book.sheet_error"))
    # An export with a row for each guarantor, pledge or month would count a loan several times.
    if "loan" in columns and columns.texts("loan").n_unique() < len(columns.table):
        rows = pl.DataFrame([ids_of(columns, "loan"), columns.texts("firm")])
        is_repeat = pl.col("loan").is_not_null() & ~pl.struct(pl.all()).is_first_distinct()
        columns.refuse("loan", rows.select(is_repeat).to_series(), Message("book.repeated_loan"))


def doubtful_defaults(columns: FieldTable) -> list[Message]:
    """Statuses that are not known, and columns that may be a scored history's later outcomes."""
    table, notes = columns.table, list[Message]()
    if "in_default" in columns and (unknown := unknown_statuses(columns, "in_default")):
        header = columns.headers["in_default"]
        notes.append(Notice("book.unknown_statuses", column=header, statuses=unknown))
    texts = table.frame.select(pl.col(pl.String)).head(_SAMPLE)
    names = [cells.name for cells in texts if cells.n_unique() <= _MOST_STATUSES]
    outcomes = find_columns(table, OUTCOMES["outcome"])
    for name in dict.fromkeys([*outcomes, *names]):
        if name not in columns.headers.values() and not table.frame[name].dtype.is_nested():
            count = says_default(read_texts(table, name), name in outcomes and asks(name)).sum()
            option = Option("mapping", f"in_default={name}")
            notes += [
                Notice("book.unread_defaults", column=name, count=count, option=option)
            ] * bool(count)
    return notes
