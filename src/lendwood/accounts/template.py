"""A workbook to fill in with statements, invoices, links and events."""

from dataclasses import replace
from pathlib import Path

import xlsxwriter

from lendwood.runtime.outputs import atomic_path
from lendwood.schema.headers import ITEMS
from lendwood.wording.catalogue import LANGUAGES
from lendwood.wording.messages import words

_TEXT, _DATE, _AMOUNT = "@", "yyyy-mm-dd", "#,##0.00"
_SHEETS = {
    "statements": {"firm": _TEXT, "period": _DATE, "published": _DATE}
    | dict.fromkeys(ITEMS, _AMOUNT),
    "sales": {
        **{"firm": _TEXT, "buyer": _TEXT, "number": _TEXT, "date": _DATE, "amount": _AMOUNT},
        **{"status": _TEXT, "due": _DATE, "settled": _DATE, "disputed": _TEXT},
    },
    "purchases": {
        "firm": _TEXT,
        "seller": _TEXT,
        "number": _TEXT,
        "date": _DATE,
        "amount": _AMOUNT,
        "status": _TEXT,
    },
    "links": {
        **{"firm": _TEXT, "core": _TEXT, "start": _DATE, "end": _DATE, "core_rating": _TEXT},
        **dict.fromkeys(("goods", "industry_trend", "relationship"), "General"),
        "sme_rating": _TEXT,
    },
    "events": {"firm": _TEXT, "date": _DATE, "end": _DATE},
}


def write_template(path: str | Path) -> None:
    with atomic_path(path) as draft, xlsxwriter.Workbook(draft) as book:
        heading = book.add_format({"bold": True, "bg_color": "#DDE6F0"})
        for name, columns in _SHEETS.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            sheet.write_row(0, 0, columns, heading)
            for index, cell_format in enumerate(columns.values()):
                sheet.set_column(index, index, 18, book.add_format({"num_format": cell_format}))
        guide = book.add_worksheet("guide")
        t, each = words(), [replace(words(), lang=lang) for lang in LANGUAGES]
        titles = [t("accounts.guide.sheet"), t("accounts.guide.column")]
        guide.write_row(0, 0, titles + [say("accounts.guide.meaning") for say in each], heading)
        guide.set_column(0, 1, 18)
        guide.set_column(2, 1 + len(each), 50)
        entries = [
            (name, column, *(say(f"accounts.guide.{name}.{column}") for say in each))
            for name, columns in _SHEETS.items()
            for column in columns
        ]
        for row, entry in enumerate(entries, 1):
            guide.write_row(row, 0, entry)
