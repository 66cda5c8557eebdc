"""What a sheet's values do not tell: formats that pad, merges, and formulas with no result."""

import io
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from lendwood.wording.messages import LendwoodError

Place = tuple[int, int]  # row and column, from 0
_PADDING = re.compile(r"(00+)(?:_.|\\? )?(?:;.*)?")
_PLACE = rb"([A-Z]{1,3})([0-9]{1,7})"
_CELL = re.compile(rb'r="%b"' % _PLACE)
_MERGE = re.compile(rb'mergeCell ref="%b:%b"' % (_PLACE, _PLACE))
_STYLED = rb'c (?=[^<>]*?\bs="(%b)")[^<>]*?\br="%b"'
# A formula's cell, and the result that is stored after the formula
_FORMULA = re.compile(
    rb"<(?:\w+:)?c ([^<>]*)>\s*<(?:\w+:)?f\b(?:[^<>]*/>|[^<>]*>[^<]*<[^<>]*>)"
    rb"\s*(?:<(?:\w+:)?v\b[^<>]*>([^<]*))?"
)


@dataclass(frozen=True)
class Details:
    padded: dict[Place, int] = field(default_factory=dict)  # to this many digits
    merged: list[tuple[int, int, int]] = field(default_factory=list)  # top, bottom and column
    uncalculated: list[Place] = field(default_factory=list)


def details_of(path: Path, sheet: str) -> Details:
    if not zipfile.is_zipfile(path):
        return _of_xls(path, sheet)
    with zipfile.ZipFile(path) as archive:
        try:
            return (
                _of_xlsx(archive, sheet) if "xl/workbook.xml" in archive.namelist() else Details()
            )
        except (ElementTree.ParseError, KeyError) as error:
            raise LendwoodError("tables.bad_workbook", path=path, error=str(error)) from None


def _of_xlsx(archive: zipfile.ZipFile, name: str) -> Details:
    members = {member.lower().replace("\\", "/"): member for member in archive.namelist()}

    def part(member: str) -> ElementTree.Element:
        return ElementTree.fromstring(
            archive.read(members[member]) if member in members else "<a/>"
        )

    book = part("xl/workbook.xml")
    targets = {
        link.get("Id"): link.get("Target", "") for link in part("xl/_rels/workbook.xml.rels")
    }
    links = {
        sheet.get("name"): link
        for sheet in book.iterfind("{*}sheets/{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id")
    }
    target = targets[links[name]].lower().lstrip("/").removeprefix("xl/")
    xml = archive.read(members[f"xl/{target}"])
    merged = [
        (int(top) - 1, int(bottom) - 1, _place(left, top)[1])
        for left, top, _, bottom in _MERGE.findall(xml)
    ]
    awaits = any(c.get("fullCalcOnLoad") in ("1", "true") for c in book.iterfind("{*}calcPr"))
    return Details(_padded(xml, part("xl/styles.xml")), merged, _uncalculated(xml, awaits))


def _padded(xml: bytes, styles: ElementTree.Element) -> dict[Place, int]:
    formats = {
        each.get("numFmtId"): _width(each.get("formatCode", ""))
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    widths = {
        b"%d" % number: width
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if (width := formats.get(style.get("numFmtId")))
    }
    cells = re.findall(_STYLED % (b"|".join(widths), _PLACE), xml) if widths else []
    return {_place(*place): widths[style] for style, *place in cells}


def _uncalculated(xml: bytes, awaits_calculation: bool) -> list[Place]:
    """Some programs store no result. Others store 0, and ask for a calculation on opening."""
    formulas = (
        _FORMULA.findall(xml) if b"<f" in xml or b":f" in xml[xml.find(b"sheetData") :] else []
    )
    results = [
        (_place(*at.groups()), result)
        for cell, result in formulas
        if (at := _CELL.search(cell)) and (result or b't="str"' not in cell or awaits_calculation)
    ]
    calculated = {column for (_, column), result in results if result not in (b"", b"0")}
    return [
        at
        for at, result in results
        if not result or (awaits_calculation and at[1] not in calculated)
    ]


def _of_xls(path: Path, name: str) -> Details:
    import xlrd

    try:
        with xlrd.open_workbook(path, io.StringIO(), formatting_info=True, on_demand=True) as book:
            formats = {key: _width(each.format_str or "") for key, each in book.format_map.items()}
            widths = [formats.get(xf.format_key) for xf in book.xf_list]
            sheet = book.sheet_by_name(name)
            places = [(r, c) for r in range(sheet.nrows * any(widths)) for c in range(sheet.ncols)]
            padded = {at: width for at in places if (width := widths[sheet.cell_xf_index(*at)])}
    except Exception:  # xlrd trips on some exported files, whose values have been read all the same
        return Details()
    return Details(padded, [(top, end - 1, left) for top, end, left, _ in sheet.merged_cells])


def _width(number_format: str) -> int:
    padding = _PADDING.fullmatch(number_format)
    return len(padding[1]) if padding else 0


def _place(letters: bytes, row: bytes) -> Place:
    column = sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1]))
    return int(row) - 1, column - 1
