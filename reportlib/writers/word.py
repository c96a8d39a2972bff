"""Word, through python-docx, with real tables, styles and caption numbers."""

import io
import zipfile
from collections.abc import Sequence
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from reportlib.document.blocks import Block, Bullets, Cell, Code, Document, Figure, Heading, Paragraph, Table
from reportlib.figures.drawing import fonts
from reportlib.notation import printable
from reportlib.writers.assets import Assets, Files
from reportlib.writers.widths import column_widths

TEXT_WIDTH, TALLEST = Mm(166), Mm(215)
ROOM = 49  # the text's width, in a table's em
FONT = "Times New Roman"
ALIGNMENTS = {"left": WD_ALIGN_PARAGRAPH.LEFT, "center": WD_ALIGN_PARAGRAPH.CENTER, "right": WD_ALIGN_PARAGRAPH.RIGHT}
SHADES = {"right": "EAF3F8", "wrong": "FBF0E7"}
# Size, and space before and after, in points.
STYLES = {
    "Normal": (11, 0, 6),
    "Title": (20, 0, 4),
    "Subtitle": (11, 0, 6),
    "Heading 1": (14, 16, 4),
    "Heading 2": (11, 10, 3),
    "Caption": (9.5, 10, 4),
    "Table Text": (9.5, 1.5, 1.5),
    "Table Note": (8.5, 3, 8),
}


def write(document: Document, assets: Assets) -> Files:
    writer = _Writer(assets, list(fonts.extra_fonts([figure.chart for figure in document.figures], "docx")))
    writer.file.add_paragraph(printable(document.title), "Title")
    if document.byline:
        writer.file.add_paragraph(printable(document.byline), "Subtitle")
    for block in document.blocks:
        writer.add(block)
    return {"report.docx": _saved(writer.file, document)}


def _element(tag: str, **attributes: object) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


def _field(paragraph: Any, instruction: str, shown: str) -> None:
    field, run = _element("fldSimple", instr=instruction), paragraph.add_run(shown)
    run.bold = paragraph.style.name == "Caption"
    field.append(run.element)
    paragraph._p.append(field)


class _Writer:
    def __init__(self, assets: Assets, extra_fonts: list[str]) -> None:
        self.assets, self.extra_fonts = assets, extra_fonts
        self.file: Any = docx.Document()
        page = self.file.sections[0]
        page.page_width, page.page_height = Mm(210), Mm(297)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(22)
        page.footer.paragraphs[0].alignment = ALIGNMENTS["center"]
        _field(page.footer.paragraphs[0], "PAGE", "1")
        styles = self.file.styles
        for name, (size, before, after) in STYLES.items():
            style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            for themed in style.element.xpath(".//w:rFonts | .//w:pBdr | .//w:rPr/w:spacing"):
                themed.getparent().remove(themed)
            style.font.name, style.font.size, style.font.color.rgb = FONT, Pt(size), RGBColor(0, 0, 0)
            style.font.bold, style.font.italic = name == "Title" or name.startswith("Heading"), False
            spacing = style.paragraph_format
            spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.0
        self.cell_style = styles["Table Text"].style_id

    def add(self, block: Block, depth: int = 0) -> None:
        if isinstance(block, Heading):
            self.file.add_heading(printable(block.text), block.level)
        elif isinstance(block, Paragraph):
            self._paragraph(block, "Quote" if block.role == "quote" else "List Continue" if depth else "Normal")
        elif isinstance(block, Code):
            self.file.add_paragraph().add_run(block.text).font.name = "Courier New"
        elif isinstance(block, Bullets):
            self._bullets(block, depth)
        elif isinstance(block, Table):
            self._table(block)
        elif isinstance(block, Figure):
            self._figure(block)

    def _paragraph(self, block: Paragraph, style: str, size: float | None = None) -> Any:
        paragraph = self.file.add_paragraph(style=style)
        for span in block.spans:
            run = paragraph.add_run(printable(span.text))
            run.bold, run.italic, run.font.size = span.bold or None, span.italic or None, size and Pt(size)
            if span.code:
                run.font.name = "Courier New"
            if span.link:
                link = OxmlElement("w:hyperlink")
                link.set(qn("r:id"), self.file.part.relate_to(span.link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
                run.underline = True
                link.append(run.element)
                paragraph._p.append(link)
        return paragraph

    def _bullets(self, block: Bullets, depth: int) -> None:
        style = ("List Number" if block.ordered else "List Bullet") + (f" {min(depth + 1, 3)}" if depth else "")
        # A numbering of its own, or Word would go on counting from the list before.
        numbering = self.file.part.numbering_part.element
        shared = numbering.num_having_numId(self.file.styles[style].element.pPr.numPr.numId.val)
        own = numbering.add_num(shared.abstractNumId.val)
        own.add_lvlOverride(0).add_startOverride(1)
        for item in block.items:
            for index, inner in enumerate(item):
                if index == 0 and isinstance(inner, Paragraph):
                    paragraph = self._paragraph(inner, style, 9 if block.role == "references" else None)
                    paragraph._p.pPr.get_or_add_numPr().get_or_add_numId().val = own.numId
                else:
                    self.add(inner, depth + 1)

    def _caption(self, label: str, block: Table | Figure) -> Any:
        paragraph = self.file.add_paragraph(style="Caption")
        paragraph.add_run(f"{label} ").bold = True
        _field(paragraph, f"SEQ {label} \\* ARABIC", str(block.number))
        paragraph.add_run(". ").bold = True
        paragraph.add_run(printable(block.caption))
        return paragraph

    def _figure(self, block: Figure) -> None:
        paragraph = self.file.add_paragraph()
        paragraph.alignment, paragraph.paragraph_format.keep_with_next = ALIGNMENTS["center"], True
        picture = paragraph.add_run().add_picture(io.BytesIO(self.assets.picture(block, "png", self.extra_fonts)))
        shrink = min(1, TALLEST / picture.height)
        picture.width, picture.height = int(picture.width * shrink), int(picture.height * shrink)
        picture._inline.docPr.set("descr", printable(block.alt))
        self._caption("Figure", block).paragraph_format.space_before = Pt(0)

    def _table(self, block: Table) -> None:
        self._caption("Table", block).paragraph_format.keep_with_next = True
        widths = column_widths(block, ROOM)
        size = STYLES["Table Text"][0] * min(ROOM / sum(widths), 1)
        table = self.file.add_table(0, block.width)
        table.autofit = False
        margins = _element("tblCellMar")
        margins.extend(_element(side, w=60, type="dxa") for side in ("left", "right"))
        table._tbl.tblPr.find(qn("w:tblLook")).addprevious(margins)
        for column, width in zip(table.columns, widths, strict=True):
            column.width = int(TEXT_WIDTH * width / sum(widths))
        rows: Sequence[Sequence[Cell]] = [*block.head, *block.rows, *block.foot]
        rules = {0: [("top", 8)], len(rows) - 1: [("bottom", 8)]}
        rules.setdefault(len(block.head) - 1, []).append(("bottom", 4))
        for index, cells in enumerate(rows):
            row, is_head = table.add_row(), index < len(block.head)
            row._tr.get_or_add_trPr().extend([_element("cantSplit"), *[_element("tblHeader")] * is_head])
            stays = (
                is_head or cells[0].tone == "group" or (len(rows) < 20 and (index < len(rows) - 1 or bool(block.note)))
            )
            targets, column = row.cells, 0
            for cell in cells:
                target = targets[column] if cell.span == 1 else targets[column].merge(targets[column + cell.span - 1])
                self._cell(target, cell, is_head, rules.get(index, []), size).paragraph_format.keep_with_next = stays
                column += cell.span
        self.file.add_paragraph(printable(block.note), "Table Note")

    def _cell(self, target: Any, cell: Cell, is_head: bool, rules: list[tuple[str, int]], size: float) -> Any:
        properties = target._tc.get_or_add_tcPr()
        if rules:
            properties.append(borders := _element("tcBorders"))
            borders.extend(_element(side, val="single", sz=eighths) for side, eighths in rules)
        if cell.tone in SHADES:
            properties.append(_element("shd", val="clear", fill=SHADES[cell.tone]))
        if is_head:
            properties.append(_element("vAlign", val="bottom"))
        paragraph = target.paragraphs[0]
        paragraph._p.style = self.cell_style  # by id: looking a style up by name for each cell is slow
        paragraph.alignment = ALIGNMENTS[cell.align]
        run = paragraph.add_run(printable(cell.text))
        run.bold, run.font.size = is_head or bool(cell.tone) or None, Pt(size)
        if cell.pad:
            paragraph.paragraph_format.right_indent = Pt(size * (0.5 * len(cell.pad) - 0.25 * cell.pad.count(".")))
        for note in cell.notes:
            font = paragraph.add_run("\n" + printable(note)).font
            font.size, font.color.rgb = Pt(size - 1.5), RGBColor(0x55, 0x55, 0x55)
        return paragraph


def _saved(file: Any, document: Document) -> bytes:
    """Without python-docx's own name, dates and zip times, so that equal inputs give equal bytes."""
    properties = file.core_properties
    properties._element.clear()
    properties.title, properties.author = printable(document.title)[:255], printable(", ".join(document.authors))[:255]
    stamped, steady = io.BytesIO(), io.BytesIO()
    file.save(stamped)
    with zipfile.ZipFile(stamped) as source, zipfile.ZipFile(steady, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return steady.getvalue()
