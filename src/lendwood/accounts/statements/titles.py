"""What the lines above a form say: whose it is, of when, and in which unit."""

import re
import unicodedata
from datetime import date, timedelta
from typing import NamedTuple

from lendwood.schema.periods import period_of
from lendwood.schema.units import stated_currency, stated_unit

DATE_IN_TEXT = re.compile(
    r"(?<!\d)(?:19|20)\d\d(?: ?年 ?(?:第?\d\d? ?[月期](?: ?\d\d? ?日)?"
    r"|[第前]?[1-4一二三四]季度?|上半年|半年度|度)?"
    r"|[-/.]\d\d?(?:[-/.]\d\d?)?|\d{4}|\d\d|[qQ][1-4])?(?!\d)"
)
_MONTH_RANGE = re.compile(r"(?<=年) ?\d\d? ?[月期]? ?[-—–~至] ?(?=\d\d? ?[月期])")
# From a month other than January, as in 2023年4-6月 or 2023-04-01至2023-06-30
_LATE_START = re.compile(
    r"\d{4}(?:[-/.]|年 ?)(?:0?[2-9]|1[0-2])(?!\d)[-/.\d月日 ]{0,6}[至~—–]"
    r"|年 ?(?:0?[2-9]|1[0-2]) ?月? ?- ?\d\d? ?月|年 ?第?[2-4二三四]季"
)
_SPLIT_DATE = re.compile(
    r"(?<=\d[年月])\t(?=\d\d?\t?[月日期])"
    r"|(?<=\d)\t(?=[年月日期](?:\t|$))|(?<=\t[年月])\t(?=\d)",
    re.M,
)
_FIRM = re.compile(
    r"(?i)(?:(?:编制|编报|核算|填报)单位|(?:纳税人|单位|企业|公司)名称|company|firm|entity)"
    r" ?[:\t][ \t]*"
    r"(.*?)(?=\t|  | ?(?<!\d)(?:19|20)\d\d ?[-/年]| ?(?:金额)?单位 ?:|$)"
)
# A company's name with no label of those, or leading the form's own. 母公司 is a kind of form.
_COMPANY = re.compile(
    r"^(?:(?:单位|公司) ?:\s*)?"
    r"((?:[^\W\d]|[()])[\w()]*?(?<![母及子本])(?:公司|集团))(?:合并)?(?:\w{2,4}表)?(?=\s|$)"
)
_NOT_THE_PERIOD = re.compile(
    r"(?<=[一-鿿]{2})(?<!报表|报告|截止|截至|会计|所属|债表|起止)(?:日期|时间) ?[:\t]\s*\S+"
    r"|(?i:(?:export|print|generat|creat|download|fil|prepar)ed(?: on| at)?) ?:?\s*\S+"
    r"|\S*\[\d{4}\]\S*|\S*识别号 ?[:\t]\s*\S+"
)


class Title(NamedTuple):
    firm: str | None = None
    day: date | None = None
    unit: float | None = None
    currency: str | None = None
    starts_late: bool = False


def read_title(lines: list[str], earlier: Title) -> Title:
    """What they leave unsaid is as in the `earlier` form of the sheet."""
    text = _SPLIT_DATE.sub("", unicodedata.normalize("NFKC", "\n".join(lines)))
    found = (pattern.search(line) for pattern in (_FIRM, _COMPANY) for line in text.splitlines())
    firms = (each[1].strip() for each in found if each)
    day = last_day_in(_MONTH_RANGE.sub("", _NOT_THE_PERIOD.sub("", _FIRM.sub("", text))))
    currency = stated_currency(text)
    is_alike = None in (currency, earlier.currency) or currency == earlier.currency
    return Title(
        next(firms, None) or earlier.firm,
        day or earlier.day,
        stated_unit(text) or (earlier.unit if is_alike else None),
        currency or earlier.currency,
        bool(_LATE_START.search(text)) if day else earlier.starts_late,
    )


def last_day_in(text: str) -> date | None:
    """Of a stretch, such as 2023-01-01 至 2023-06-30. A month's end comes before other days."""
    texts = DATE_IN_TEXT.findall(text)
    fuller = [each for each in texts if len(each) > 4] or texts
    days = [day for each in reversed(fuller) if (day := period_of(each.replace(" ", "")))]
    return max(days, key=lambda day: (day + timedelta(1)).day == 1, default=None)
