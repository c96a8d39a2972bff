"""What calamine does not tell of a workbook: an xlsx sheet's formulas and size, and an OpenDocument sheet's merges."""

import re
from collections.abc import Iterator
from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile

CELL_START = rb'<(?:\w+:)?c\s[^>]*?\br="(?P<column>[A-Z]+)(?P<row>\d+)"[^>]*?(?<!/)>'
FILLED_CELL = re.compile(CELL_START)
FORMULA_CELL = re.compile(
    CELL_START + rb"\s*<(?:\w+:)?f\b(?P<options>[^>]*?)(?:/>|>[^<]*</(?:\w+:)?f>)\s*(?:<(?:\w+:)?v>(?P<value>[^<]*))?"
)
LAST_COLUMN = re.compile(rb'\bref="[A-Z]+\d+:([A-Z]+)')  # of an array formula, which fills several

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

CellRange = tuple[tuple[int, int], tuple[int, int]]  # the row and column of its first cell and its last, from 0


def uncalculated_formulas(archive: ZipFile, sheet: str, header_row: int) -> dict[int, int]:
    """The first row with a formula that nothing has calculated, for each column that has one. Both count from 0.

    openpyxl stores no result. XlsxWriter stores 0 for each, and asks Excel to calculate them when it opens the file.
    """
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    book = archive.read("xl/workbook.xml")
    content = archive.read(_sheet_path(archive, book, sheet))
    if not re.search(rb"[<:]f[ >]", content):
        return {}
    awaits_calculation = re.search(rb'fullCalcOnLoad="(1|true)"', book) is not None
    empty: dict[int, int] = {}
    zero: dict[int, int] = {}
    calculated = set()
    for cell in FORMULA_CELL.finditer(content):
        row = int(cell["row"]) - 1
        if row <= header_row:
            continue
        is_empty_text = b't="str"' in cell[0] and not awaits_calculation  # the result of =""
        last = LAST_COLUMN.search(cell["options"])
        for column in range(_position(cell["column"]), _position(last[1] if last else cell["column"]) + 1):
            if not cell["value"] and not is_empty_text:
                empty.setdefault(column, row)
            elif cell["value"] == b"0" and awaits_calculation:
                zero.setdefault(column, row)
            else:
                calculated.add(column)
    return {column: row for column, row in zero.items() if column not in calculated} | empty


def cells_spanned(content: bytes) -> int:
    """The size of the rectangle around a sheet's values; 0 if it is within 26 columns, and so is small enough."""
    if not re.search(rb' r="[A-Z]{2,}\d', content):
        return 0
    cells = FILLED_CELL.findall(content) or [(b"A", b"1")]
    width = max(map(_position, {letters for letters, _ in cells})) + 1
    return width * int(cells[-1][1])


def _position(letters: bytes) -> int:
    """0 for the column A, and 26 for AA."""
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number - 1


def _sheet_path(archive: ZipFile, book: bytes, sheet: str) -> str:
    entry = next(entry for entry in ElementTree.fromstring(book).iterfind(".//{*}sheet") if entry.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(entry.attrib["Target"] for entry in links if entry.get("Id") == link)
    return target.lstrip("/") if target.startswith(("/", "xl/")) else f"xl/{target}"


def merged_ranges(archive: ZipFile, sheet: str) -> Iterator[CellRange]:
    """The merged cells of an OpenDocument sheet that span several rows."""
    content = archive.read("content.xml")
    if b"number-rows-spanned" not in content:
        return
    is_wanted, top = False, 0
    for event, element in ElementTree.iterparse(BytesIO(content), ("start", "end")):
        if event == "start" and element.tag == f"{TABLE}table":
            is_wanted, top = element.get(f"{TABLE}name") == sheet, 0
        elif event == "end" and element.tag == f"{TABLE}table-row":
            if is_wanted:
                yield from _starting_in(element, top)
            top += _number(element, "rows-repeated")
            element.clear()  # so that the sheet is never whole in memory


def _starting_in(row: ElementTree.Element, top: int) -> Iterator[CellRange]:
    left = 0
    for cell in row:  # the covered ones too, which keep their places
        height, width = _number(cell, "rows-spanned"), _number(cell, "columns-spanned")
        if height > 1:
            yield (top, left), (top + height - 1, left + width - 1)
        left += _number(cell, "columns-repeated")


def _number(element: ElementTree.Element, of_what: str) -> int:
    written = element.get(f"{TABLE}number-{of_what}", "")
    return int(written) if written.isdecimal() else 1
