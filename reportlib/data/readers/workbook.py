"""Excel workbooks, through calamine."""

import re
import zipfile
import zlib
from functools import partial
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError

from reportlib import limits
from reportlib.data.arrow import cell_text, text_column
from reportlib.data.names import normalised
from reportlib.data.readers.header import find_columns, find_header
from reportlib.data.readers.sums import refuse_total
from reportlib.data.table import InputTable, ReadRequest
from reportlib.errors import InputError, listed, quoted

CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>]*?(?<!/)>')


def read(path: Path, request: ReadRequest) -> InputTable:
    try:
        _enforce_limits(path, request.name)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheet, index = _choose_sheet(book, request)
        cells = book.get_sheet_by_name(sheet, load_merged_cells=True)
        rows: list[list[Any]] = cells.to_python(skip_empty_area=False, preserve_errors=True)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise InputError(
            f"{request.name}: not a readable workbook ({error}). If it is damaged or has a password, save it again."
        ) from None
    header = _texts(rows[index]) if rows else []
    found = find_columns(header, request.columns, f"{request.name}, sheet {quoted(sheet)}, row {index + 1}")
    kept = [number for number in range(index + 1, len(rows)) if any(str(cell).strip() for cell in rows[number])]
    for (top, column), (bottom, _) in cells.merged_cell_ranges:  # a label merged down a column is each row's
        for row in rows[top + 1 : bottom + 1] if top > index and column < len(header) else ():
            row[column] = rows[top][column]

    def locate(row: int) -> str:
        return f"sheet {quoted(sheet)}, row {kept[row] + 1}"

    for end, others in ((0, kept[1:50]), (-1, kept[-50:-1])) if len(kept) > 1 else ():
        nearby = [_texts(rows[number]) for number in others]
        refuse_total(_texts(rows[kept[end]]), nearby, partial(lambda row: f"{request.name}, {locate(row)}", end))
    columns = {name: text_column(_value(rows[number][position]) for number in kept) for name, position in found.items()}
    return InputTable(request, header, columns, locate)


def _value(cell: Any) -> Any:
    return cell.value if isinstance(cell, CellError) else cell


def _texts(row: list[Any]) -> list[str]:
    return [cell_text(cell) for cell in row]


def _choose_sheet(book: CalamineWorkbook, request: ReadRequest) -> tuple[str, int]:
    """The one sheet that holds most of the named columns, and its header row."""
    names = book.sheet_names
    if request.sheet:
        names = [name for name in names if normalised(name) == normalised(request.sheet)]
    if not names:
        raise InputError(
            f"{request.name}: no sheet is called {quoted(request.sheet)}. It has {listed(book.sheet_names)}."
        )
    headers = {}
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        top = sheet.to_python(skip_empty_area=False, nrows=limits.LINES_ABOVE_HEADER + 1)
        hits, index = find_header([_texts(row) for row in top], request.columns)
        headers[name] = hits, sheet.height if not hits else 0, index
    best = max(headers, key=lambda name: headers[name][:2])
    rivals = [name for name in names if headers[name][0] == headers[best][0] > 0]
    if len(rivals) > 1:
        raise InputError(
            f"{request.name}: the sheets {listed(rivals)} all have these columns. Choose one with `sheet`."
        )
    return best, headers[best][2]


def _enforce_limits(path: Path, name: str) -> None:
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(entry.file_size for entry in archive.infolist())
        limits.enforce(unpacked, limits.WORKBOOK_BYTES, name, "bytes in an unpacked workbook", "Save it as CSV.")
        # calamine lays a sheet out as one rectangle, so a single far-off cell could exhaust the memory.
        for entry in archive.namelist():
            if "worksheets/" in entry and entry.endswith(".xml"):
                content = archive.read(entry)
                if re.search(rb' r="[A-Z]{2,}\d', content):
                    cells = CELL.findall(content) or [(b"A", b"1")]
                    letters = max((column for column, _ in cells), key=lambda column: (len(column), column))
                    width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
                    advice = "Delete stray cells far from the table."
                    limits.enforce(width * int(cells[-1][1]), limits.WORKBOOK_CELLS, name, "cells in a sheet", advice)
