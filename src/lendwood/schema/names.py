"""Finding columns by name, whatever their case, width or spacing."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from lendwood.tables.table import Table
from lendwood.wording.catalogue import LANGUAGES
from lendwood.wording.messages import LendwoodError, Message, Option, Text, did_you_mean
from lendwood.wording.words import Door, Words

# In order of preference: a code says more surely which firm is meant than a name does.
FIRM_NAMES = (
    *("firm", "firm id", "firm code", "Stkcd", "证券代码", "股票代码", "ts code", "company id"),
    *("company code", "公司代码", "企业代码", "企业代号", "企业编号", "企业ID"),
    *("统一社会信用代码", "Wind代码"),
    *("stock code", "ticker", "symbol", "gvkey", "permno", "cik", "isin", "sme", "sme id"),
    *("borrower id", "obligor id", "customer id", "client id", "supplier id", "enterprise id"),
    *("entity id", "客户编号", "客户号", "客户代码", "客户ID", "借款人编号", "借款人代码"),
    *("借款人ID", "borrower code", "company", "borrower", "obligor", "customer", "client"),
    *("supplier", "enterprise", "firm name", "company name", "企业", "公司"),
    *("企业名称", "公司名称", "客户名称", "借款人", "供应商", "ShortName", "证券简称", "股票简称"),
    *("公司简称", "证券名称", "股票名称", "borrower name", "customer name", "client name"),
    *("supplier name", "借款人名称", "供应商名称", "借款企业", "融资企业"),
)
CORE_NAMES = ("core", "core id", "core name", "core enterprise", "核心企业")
PERIOD_NAMES = (
    *("period", "Accper", "会计期间", "报告期", "报告日", "报告日期", "统计截止日期", "截止日期"),
    *("end date", "period end", "report date", "reporting date", "report period", "statement date"),
    *("reporting period", "as of", "as of date", "datadate", "year quarter", "fiscal quarter"),
    *("quarter", "季度", "期间", "date", "日期", "year month", "month", "年月", "月份", "year"),
    *("fiscal year", "fyear", "年度", "年份", "会计年度"),
)
_NUMBER_NAME = re.compile(r"(?i)[\W_](no\.?|nr|num|number)$")
_CODE_NAME = re.compile(
    r"(?i:(^|[\W_])(id|code|key|name|ref|zip|postcode|phone|naics|sic))$|[a-z](I[Dd]|Code|Name)$"
    r"|((?<![A-Z])ID|号|代码|编码|名称|简称)$|^(?i:id)[\W_]"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ID_WORDS = {"id", "no", "nr", "nbr", "num", "number", "code", "key", "ref"}
_DATE_WORDS = {"date", "dt", "time", "timestamp", "datetime"}
# These settle only what the values leave open.
_GROUP_NAME = re.compile(r"(?i)industr|sector|region|city|branch|product|core|行业|地区|城市|核心")
_AMOUNT_NAME = re.compile(
    r"(?i)amount|salary|revenue|sales|income|capital|assets|balance|price|profit|paid|liquid"
    r"|额|收入|资[本产]|工资"
)
_RATING_NAME = re.compile(
    r"(?i)(?<![a-z])(rating|grade)|(?-i:[a-z](Rating|Grade))|评级|等级|^r(9|18)$"
)
_UNNAMED = re.compile(r"column \d+|Unnamed: \d+(\.\d+)?|__index_level_\d+__")


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Also without the apostrophe that keeps a spreadsheet from taking a header for a formula."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_\u200b\ufeff]|^'(?=\s*[-=+@])", "", plain)


def is_firm_name(column: str) -> bool:
    return name_key(column) in map(name_key, FIRM_NAMES)


def is_code_name(column: str) -> bool:
    """Whether a name, such as loan_id or 行业代码, says that its digits are no amount."""
    return is_firm_name(column) or _CODE_NAME.search(column) is not None


def is_group_name(column: str) -> bool:
    return _GROUP_NAME.search(column) is not None


def is_amount_name(column: str) -> bool:
    return _AMOUNT_NAME.search(column) is not None and not hints_at_an_id(column, loosely=False)


def is_rating_name(column: str) -> bool:
    return _RATING_NAME.search(column) is not None


def is_number_name(column: str) -> bool:
    """Such as loan_no. Unlike a code, it may be a count, which would repeat."""
    return _NUMBER_NAME.search(column) is not None


def hints_at_an_id(column: str, loosely: bool) -> bool:
    """Such as LoanNr or, `loosely`, custid. Only their values can tell these from `unpaid`."""
    return bool(_ID_WORDS & set(_words(column))) or (loosely and column.lower().endswith("id"))


def is_date_name(column: str) -> bool:
    words = _words(column) or [""]
    ends = (
        {words[0], words[-1]} - {"date"} if words[-2:] == ["to", "date"] else {words[0], words[-1]}
    )
    return bool(_DATE_WORDS & ends) or column.endswith(("日期", "日", "时间"))


def _words(column: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(column)]


def is_unnamed(column: str) -> bool:
    return _UNNAMED.fullmatch(column) is not None


def find_columns(table: Table, names: str | Iterable[str]) -> list[str]:
    """The columns that go by any of `names`, in the order of `names`, exact spellings first."""
    by_key: dict[str, list[str]] = {}
    for column in table.frame.columns:
        by_key.setdefault(name_key(column), []).append(column)
    found = [
        column
        for name in ([names] if isinstance(names, str) else names)
        for column in sorted(by_key.get(name_key(name), []), key=name.__ne__)
    ]
    return list(dict.fromkeys(found))


def find_column(table: Table, names: str | Iterable[str]) -> str | None:
    """The column that goes by the earliest of `names`, if there is one."""
    return next(iter(find_columns(table, names)), None)


def require_column(table: Table, name: str, option: Option) -> str:
    """The column that the user named with `option`."""
    column = find_column(table, str(name))
    if column is None:
        headers = table.frame.columns
        hint = did_you_mean(str(name), headers) or Message("schema.it_has", columns=headers)
        raise LendwoodError(
            "schema.no_column", table=table.name, name=name, option=option, hint=hint
        )
    return column


def _label_keys(name: str) -> list[str]:
    """A sheet may be headed as the scoring page is labelled: `Current ratio (R1)`."""
    return [name_key(Words(lang, Door()).column(name)) for lang in LANGUAGES]


def match_columns(names: Sequence[str], columns: Sequence[str], source: Text) -> list[str]:
    """The one column for each of a model's `names`."""
    present, wanted = set(columns), set(names)
    spare: dict[str, list[str]] = {}
    for column in columns:
        if column not in wanted:
            spare.setdefault(name_key(column), []).append(column)
    matched, absent = [], []
    for name in names:
        found = [name] if name in present else spare.pop(name_key(name), [])
        found = found or [column for key in _label_keys(name) for column in spare.pop(key, [])]
        if found and f"{found[0]} (2)" in present and f"{name} (2)" not in wanted:
            found.append(found[0])
        if len(found) > 1:
            raise LendwoodError("schema.two_columns", source=source, name=name)
        matched += found
        absent += [] if found else [name]
    if absent:
        raise LendwoodError("schema.lacks", source=source, count=len(absent), absent=absent)
    return matched
