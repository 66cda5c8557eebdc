"""The units that a table states for its amounts apart from their headers, as 单位：万元 does."""

from collections import defaultdict

from lendwood.schema.headers import LOANS
from lendwood.schema.names import find_columns
from lendwood.schema.results import UNIT
from lendwood.schema.texts import read_distinct
from lendwood.schema.units import stated_currency, unit_of, unit_words
from lendwood.tables.table import Table
from lendwood.wording.messages import LendwoodError

_LOAN_HEADERS = [header for headers in LOANS.values() for header in headers]


def units_about(table: Table) -> list[str]:
    """Those of its title or footer, and its row of units. Its sheets must agree."""
    lines, cells = defaultdict(list), []
    for row in table.omitted.passed_over:
        if row.why not in ("total", "header"):
            lines[row.sheet].append(row.text)
            cells += [cell.strip() for cell in row.labels.values() if unit_of(cell)]
    titles = [words for each in lines.values() if (words := unit_words("\n".join(each)))]
    if any(differ(titles[0], other) for other in titles[1:]):
        raise LendwoodError("schema.two_units", name=table.name)
    return list(dict.fromkeys([*titles[:1], *cells]))


def unit_to_keep(table: Table) -> str:
    """For a copy without those lines. Where one unit cannot say it all, prices refuse it."""
    rows = [row.labels for row in table.omitted.passed_over if row.labels]
    terms = find_columns(table, _LOAN_HEADERS) if rows else []
    has_percent = any({"%", "％"} & set(row.get(name, "")) for row in rows for name in terms)
    return " ".join([*units_about(table), *["%"] * has_percent])


def stated_units(table: Table) -> list[str]:
    """Those about it, and those in a column of units."""
    columns = (read_distinct(table, name)[0] for name in find_columns(table, ("金额单位", UNIT)))
    return [*units_about(table), *(cell for cells in columns for cell in cells if unit_of(cell))]


def sole_unit(table: Table) -> str:
    units = stated_units(table)
    return units[0] if units and not any(differ(units[0], other) for other in units) else ""


def differ(first: str, second: str) -> bool:
    currencies = {stated_currency(f"({words})") for words in (first, second)} - {None}
    return unit_of(first) != unit_of(second) or len(currencies) > 1
