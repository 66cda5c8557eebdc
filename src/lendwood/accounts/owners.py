"""Whose a file is, where nothing in it says."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from lendwood.accounts.statements.titles import DATE_IN_TEXT
from lendwood.schema.periods import period_of
from lendwood.wording.messages import LendwoodError

Origin = tuple[str, ...]  # the names of its sheet, file and folders that could be a firm's

_KIND_OF_FILE = re.compile(
    r"(?<![a-z])(balances?([ _]?sheets?)?|sheets?\d*|income|statements?|stmt|financials"
    r"|bs|is|pl|pnl|cash[ _]?flows?|annual|quarterly|sales|purchases|invoices|ledger)(?![a-z])"
    r"|(合并)?(资产负债表|利润表|损益表|现金流量表|财务报表)"
    r"|(销项|进项|销售|采购)(发票)?(信息|明细)?|发票(信息|明细)?",
    re.I,
)


def origin_of(path: Path, sheet: str | None, last_day: date | None = None) -> Origin:
    """`acme_income.csv` and `acme/2023/income.csv` are acme's. `last_day` is that of its rows."""

    def undated(found: re.Match[str]) -> str:
        """The digits of `supplier2001` are a date only if the rows are of then."""
        day, could_be_id = period_of(found[0]), found[0].isdigit() and len(found[0]) < 8
        is_date = day and last_day and (not could_be_id or 0 <= (day - last_day).days < 366)
        return "" if is_date else found[0]

    folders = [parent.name for parent in path.parents if not period_of(parent.name)]
    names = sheet or "", path.name.removesuffix(".gz").rpartition(".")[0], *folders
    bare = (_KIND_OF_FILE.sub("", DATE_IN_TEXT.sub(undated, name)).strip(" _-.") for name in names)
    return tuple(filter(None, bare))


def firms_of(origins: Sequence[Origin]) -> list[str]:
    """A name that comes in several folders is that of the export, and each folder is a firm."""
    homes, names = defaultdict(set), defaultdict(set)
    for origin in filter(None, origins):
        homes[origin[0]].add(origin[1:])
        names[origin[1:]].add(origin[0])
    shared = {name for name, places in homes.items() if len(places - {()}) > 1}
    if not shared:
        return [origin[0] if origin else "firm" for origin in origins]
    for name in sorted(shared):
        if any(len(names[home]) > 1 for home in homes[name]):
            raise LendwoodError("accounts.whose_files", name=name)
    return firms_of([each[1:] if each[1:] and each[0] in shared else each for each in origins])
