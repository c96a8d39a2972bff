"""A table in Word: three rules, no grid, and a header that repeats on each page."""

from collections.abc import Sequence
from typing import NamedTuple

import docx.document
import docx.table
from docx.oxml.ns import qn
from docx.shared import Emu, Pt, RGBColor

from reportlib.document.blocks import Cell, Table
from reportlib.notation import printable
from reportlib.writers.widths import column_widths
from reportlib.writers.word_parts import ALIGNMENTS, TABLE_TEXT_SIZE, TEXT_WIDTH, element

ROOM = 49  # the text's width, in a table's em
SHADES = {"right": "EAF3F8", "wrong": "FBF0E7"}
NOTE_COLOUR = RGBColor(0x55, 0x55, 0x55)
HEAVY_RULE, LIGHT_RULE = 8, 4  # eighths of a point
SHORT_TABLE = 20  # a table of fewer rows stays on one page


class _RowFormat(NamedTuple):
    is_head: bool
    rules: list[tuple[str, int]]  # each one's side and weight
    stays_with_next: bool


class _Type(NamedTuple):
    style_id: str  # looking a style up by name for each cell is slow
    size: float


def add_table(file: docx.document.Document, block: Table) -> None:
    """Append the table, without its caption and note."""
    widths = column_widths(block, ROOM)
    text_type = _Type(file.styles["Table Text"].style_id, TABLE_TEXT_SIZE * min(ROOM / sum(widths), 1))
    table = file.add_table(0, block.width)
    table.autofit = False
    margins = element("tblCellMar")
    margins.extend(element(side, w=60, type="dxa") for side in ("left", "right"))
    table._tbl.tblPr.find(qn("w:tblLook")).addprevious(margins)
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Emu(int(TEXT_WIDTH * width / sum(widths)))
    rows = [*block.head, *block.rows, *block.foot]
    for index, cells in enumerate(rows):
        _fill_row(table.add_row(), cells, _format_of(block, rows, index), text_type)


def _format_of(block: Table, rows: Sequence[Sequence[Cell]], index: int) -> _RowFormat:
    is_head, is_last = index < len(block.head), index == len(rows) - 1
    rules = []
    if index == 0:
        rules.append(("top", HEAVY_RULE))
    if is_last:
        rules.append(("bottom", HEAVY_RULE))
    elif index == len(block.head) - 1:
        rules.append(("bottom", LIGHT_RULE))
    has_more = not is_last or bool(block.note)
    is_heading = is_head or rows[index][0].tone == "group"
    return _RowFormat(is_head, rules, is_heading or (len(rows) < SHORT_TABLE and has_more))


def _fill_row(row: docx.table._Row, cells: Sequence[Cell], row_format: _RowFormat, text_type: _Type) -> None:
    properties = row._tr.get_or_add_trPr()
    properties.append(element("cantSplit"))
    if row_format.is_head:
        properties.append(element("tblHeader"))
    targets, column = row.cells, 0
    for cell in cells:
        target = targets[column]
        if cell.span > 1:
            target = target.merge(targets[column + cell.span - 1])
        _frame_cell(target, cell, row_format)
        _fill_cell(target, cell, row_format, text_type)
        column += cell.span


def _frame_cell(target: docx.table._Cell, cell: Cell, row_format: _RowFormat) -> None:
    properties = target._tc.get_or_add_tcPr()
    if row_format.rules:
        borders = element("tcBorders")
        borders.extend(element(side, val="single", sz=weight) for side, weight in row_format.rules)
        properties.append(borders)
    if cell.tone in SHADES:
        properties.append(element("shd", val="clear", fill=SHADES[cell.tone]))
    if row_format.is_head:
        properties.append(element("vAlign", val="bottom"))


def _fill_cell(target: docx.table._Cell, cell: Cell, row_format: _RowFormat, text_type: _Type) -> None:
    paragraph = target.paragraphs[0]
    paragraph._p.style = text_type.style_id
    paragraph.alignment = ALIGNMENTS[cell.align]
    paragraph.paragraph_format.keep_with_next = row_format.stays_with_next
    run = paragraph.add_run(printable(cell.text))
    run.font.size = Pt(text_type.size)
    if row_format.is_head or cell.tone:
        run.bold = True
    if cell.pad:  # a digit is half an em wide, and a point a quarter
        ems = 0.5 * len(cell.pad) - 0.25 * cell.pad.count(".")
        paragraph.paragraph_format.right_indent = Pt(text_type.size * ems)
    for note in cell.notes:
        font = paragraph.add_run("\n" + printable(note)).font
        font.size, font.color.rgb = Pt(text_type.size - 1.5), NOTE_COLOUR
