"""Word, through python-docx, with real tables and caption numbers.

Text takes its look from styles, so that an author can restyle it.
"""

import io
import zipfile
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import docx.document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.image.image import Image
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Emu, Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from reportlib.document.blocks import Block, Bullets, Cell, Code, Document, Figure, Heading, Paragraph, Span, Table
from reportlib.figures.drawing import fonts
from reportlib.notation import printable
from reportlib.writers.assets import Assets, Files
from reportlib.writers.page_breaks import in_order_of_pages, introductions, unbroken_runs
from reportlib.writers.paper_tables import fitted
from reportlib.writers.widths import bracketed

TALLEST = Mm(200)  # a figure that leaves room on its page for a heading and the caption
DEEPEST_LIST = 3  # Word has styles for so many levels
LONGEST_PROPERTY = 255  # characters; Word's limit

PAGE_WIDTH, PAGE_HEIGHT, MARGIN = Mm(210), Mm(297), Mm(20)  # A4
TEXT_WIDTH = Mm(170)
FONT, CODE_FONT = "Times New Roman", "Courier New"
TABLE_TEXT_SIZE, DETAIL_SIZE = 9, 8  # points
HEAVY_RULE, LIGHT_RULE = 8, 4  # eighths of a point
CELL_MARGIN = 50  # twentieths of a point
CURRENT_WORD = "15"  # a file for an earlier version opens in compatibility mode

SHADES = {"right": "EAF3F8", "wrong": "FBF0E7", "amber": "FDEFC3", "red": "F9D9D5"}
WHOLE_WIDTH = 5000  # fiftieths of a percent, so that a table that is pasted elsewhere fits there too


def write(document: Document, assets: Assets) -> Files:
    """report.docx."""
    writer = _Writer(assets, list(fonts.extra_fonts([figure.chart for figure in document.figures], "docx")))
    writer.new_paragraph("Title", document.title)
    if document.byline:
        writer.new_paragraph("Subtitle", document.byline)
    blocks = in_order_of_pages(document.blocks, writer.height_of)
    held = introductions(blocks)
    for place, block in enumerate(blocks):
        if isinstance(block, Paragraph) and place in held:
            layout = writer.add_paragraph(block, "Normal").paragraph_format
            layout.keep_together = layout.keep_with_next = True
        else:
            writer.add(block)
    return {"report.docx": _saved(writer.file, document)}


def _add_field(paragraph: WordParagraph, instruction: str, shown: str, bold: bool | None = None) -> None:
    """A number that Word keeps up to date."""
    run = paragraph.add_run(shown)
    run.bold = bold
    field = OxmlElement("w:fldSimple", {qn("w:instr"): instruction})
    field.append(run.element)
    paragraph._p.append(field)


def _style_of(paragraph: Paragraph, depth: int) -> str:
    if paragraph.role == "quote":
        return "Quote"
    return "List Continue" if depth else "Normal"


class _Writer:
    def __init__(self, assets: Assets, extra_fonts: list[str]) -> None:
        self.assets, self.extra_fonts = assets, extra_fonts
        self.file = _styled_file()
        # python-docx would search all styles, and the whole body, for each paragraph that it adds.
        self._style_ids = {style.name: style.style_id for style in self.file.styles}
        self._end = self.file.element.body.sectPr
        footer = self.file.sections[0].footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
        _add_field(footer, "PAGE", "1")

    def add(self, block: Block, depth: int = 0) -> None:
        """Append a block, which lies inside `depth` lists."""
        if isinstance(block, Heading):
            heading = self.new_paragraph(f"Heading {block.level}", block.text)
            if block.folded and block.level == 1:
                heading.paragraph_format.page_break_before = True
        elif isinstance(block, Paragraph):
            self.add_paragraph(block, _style_of(block, depth))
        elif isinstance(block, Code):
            self.new_paragraph("Normal").add_run(block.text, "Code")
        elif isinstance(block, Bullets):
            self._bullets(block, depth)
        elif isinstance(block, Table):
            self._table(block)
        elif isinstance(block, Figure):
            self._figure(block)

    def height_of(self, figure: Figure) -> float:
        """In points."""
        return float(Image.from_blob(self.assets.picture(figure, "png", self.extra_fonts)).height.pt)

    def new_paragraph(self, style: str, text: str = "") -> WordParagraph:
        """Append a paragraph of plain text, or an empty one."""
        paragraph = WordParagraph(OxmlElement("w:p"), self.file)
        paragraph._p.style = self._style_ids[style]
        self._end.addprevious(paragraph._p)
        if text:
            paragraph.add_run(printable(text))
        return paragraph

    def add_paragraph(self, block: Paragraph, style: str) -> WordParagraph:
        """Append a paragraph, with its emphasis and links."""
        paragraph = self.new_paragraph(style)
        for span in block.spans:
            self._span(paragraph, span)
        return paragraph

    def _span(self, paragraph: WordParagraph, span: Span) -> None:
        run = paragraph.add_run(printable(span.text))
        run.bold, run.italic = span.bold or None, span.italic or None  # None leaves it to the style
        if span.code:
            run.element.style = self._style_ids["Code"]
        if span.link:
            target = self.file.part.relate_to(span.link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
            link = OxmlElement("w:hyperlink", {qn("r:id"): target})
            run.element.style = self._style_ids["Hyperlink"]
            link.append(run.element)
            paragraph._p.append(link)

    def _bullets(self, block: Bullets, depth: int) -> None:
        list_style = "List Number" if block.ordered else "List Bullet"
        if depth:
            list_style += f" {min(depth + 1, DEEPEST_LIST)}"
        # A numbering of its own, or Word would go on counting from the list before.
        numbering = self.file.part.numbering_part.element
        shared = numbering.num_having_numId(self.file.styles[list_style].element.pPr.numPr.numId.val)
        restarted = numbering.add_num(shared.abstractNumId.val)
        restarted.add_lvlOverride(0).add_startOverride(block.start)
        for item in block.items:
            for index, inner in enumerate(item):
                if index == 0 and isinstance(inner, Paragraph):
                    paragraph = self.add_paragraph(inner, "Bibliography" if block.role == "references" else list_style)
                    paragraph._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = restarted.numId
                else:
                    self.add(inner, depth + 1)

    def _caption(self, label: str, block: Table | Figure, style: str) -> WordParagraph:
        paragraph = self.new_paragraph(style)
        prefix = "S" if block.folded else ""  # the supplement has a sequence of its own
        paragraph.add_run(f"{label} {prefix}").bold = True
        _add_field(paragraph, f"SEQ {prefix}{label} \\* ARABIC", block.number.removeprefix(prefix), bold=True)
        paragraph.add_run(". ").bold = True
        paragraph.add_run(printable(block.caption))
        return paragraph

    def _figure(self, block: Figure) -> None:
        png = io.BytesIO(self.assets.picture(block, "png", self.extra_fonts))
        picture = self.new_paragraph("Figure").add_run().add_picture(png)
        shrink = min(1, TALLEST / picture.height, TEXT_WIDTH / picture.width)
        picture.width, picture.height = Emu(int(picture.width * shrink)), Emu(int(picture.height * shrink))
        picture._inline.docPr.set("descr", printable(block.alt))
        self._caption("Figure", block, "Figure Caption")

    def _table(self, block: Table) -> None:
        self._caption("Table", block, "Caption").paragraph_format.keep_with_next = True
        parts = list(fitted(block))
        for place, (part, shares) in enumerate(parts, 1):
            note = block.note if place == len(parts) else ""
            self._end.addprevious(_word_table(part, shares, has_note=bool(note)))
            self.new_paragraph("Table Note", note)  # even if empty, or Word would join two tables


def _saved(file: docx.document.Document, document: Document) -> bytes:
    """The file without python-docx's name and preview, or any date or time, so that equal inputs give equal bytes."""
    properties = file.core_properties
    properties._element.clear()
    properties.title = printable(document.title)[:LONGEST_PROPERTY]
    properties.author = printable(", ".join(document.authors))[:LONGEST_PROPERTY]
    relations = file.part.package.rels
    for key, relation in list(relations.items()):
        if relation.reltype == RELATIONSHIP_TYPE.THUMBNAIL:  # a file browser would show it as the first page
            del relations[key]
    stamped, steady = io.BytesIO(), io.BytesIO()
    file.save(stamped)
    with zipfile.ZipFile(stamped) as source, zipfile.ZipFile(steady, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return steady.getvalue()


class _Style(NamedTuple):
    """A paragraph's style, in points."""

    size: float
    before: float
    after: float
    bold: bool = False
    base: str = "Normal"  # for those that Word does not bring


PARAGRAPH_STYLES = {
    "Normal": _Style(11, 0, 6),
    "Title": _Style(20, 0, 4, bold=True),
    "Subtitle": _Style(11, 0, 6),
    "Heading 1": _Style(14, 16, 4, bold=True),
    "Heading 2": _Style(11, 10, 3, bold=True),
    "Heading 3": _Style(10, 8, 2, bold=True),
    "Caption": _Style(9.5, 10, 4),
    "Figure Caption": _Style(9.5, 0, 10, base="Caption"),
    "Figure": _Style(11, 6, 4),
    "Table Text": _Style(TABLE_TEXT_SIZE, 0.5, 1),
    "Table Heading": _Style(TABLE_TEXT_SIZE, 2.5, 1, bold=True, base="Table Text"),
    "Table Note": _Style(8.5, 3, 8),
    "Bibliography": _Style(9, 0, 2, base="List Number"),
}

TABLE_STYLE = f"""
<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="ThreeRules">
  <w:name w:val="Three Rules"/><w:basedOn w:val="TableNormal"/>
  <w:tblPr>
    <w:tblBorders>
      <w:top w:val="single" w:sz="{HEAVY_RULE}"/><w:bottom w:val="single" w:sz="{HEAVY_RULE}"/>
    </w:tblBorders>
    <w:tblCellMar>
      <w:left w:w="{CELL_MARGIN}" w:type="dxa"/><w:right w:w="{CELL_MARGIN}" w:type="dxa"/>
    </w:tblCellMar>
  </w:tblPr>
</w:style>"""


def _styled_file() -> docx.document.Document:
    """An empty file, with the page and the styles set."""
    file = docx.Document()
    page = file.sections[0]
    page.page_width, page.page_height = PAGE_WIDTH, PAGE_HEIGHT
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = MARGIN
    for setting in file.settings.element.xpath(".//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), CURRENT_WORD)
    _set_paragraph_styles(file)
    _add_character_styles(file)
    file.styles.element.append(parse_xml(TABLE_STYLE))
    return file


def _set_paragraph_styles(file: docx.document.Document) -> None:
    styles = file.styles
    for name, wanted in PARAGRAPH_STYLES.items():
        if name not in styles:
            added = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin=name == "Bibliography")
            added.base_style = styles[wanted.base]
        style = styles[name]
        for themed in style.element.xpath(".//w:rFonts | .//w:pBdr | .//w:rPr/w:spacing"):
            themed.getparent().remove(themed)
        style.font.name, style.font.size, style.font.color.rgb = FONT, Pt(wanted.size), RGBColor(0, 0, 0)
        style.font.bold, style.font.italic = wanted.bold, False
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(wanted.before), Pt(wanted.after), 1.0
        spacing.widow_control = True
    styles["Figure"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    styles["Figure"].paragraph_format.keep_with_next = True
    for name in ("Caption", "Table Note"):
        styles[name].paragraph_format.keep_together = True


def _add_character_styles(file: docx.document.Document) -> None:
    detail = file.styles.add_style("Table Detail", WD_STYLE_TYPE.CHARACTER).font
    detail.size, detail.color.rgb = Pt(DETAIL_SIZE), RGBColor(0x55, 0x55, 0x55)
    file.styles.add_style("Code", WD_STYLE_TYPE.CHARACTER).font.name = CODE_FONT
    file.styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER, builtin=True).font.underline = True


class _RowFormat(NamedTuple):
    stays_with_next: bool
    is_head: bool = False
    is_ruled_off: bool = False
    is_bottom_aligned: bool = False


def _word_table(table: Table, shares: Sequence[float], has_note: bool) -> BaseOxmlElement:
    """A table without its caption and note. `shares` are its columns' parts of the text's width.

    It is written as XML, since python-docx takes minutes to fill thousands of cells one by one.
    """
    rows = []
    for cells in table.head:
        has_notes = any(cell.notes for cell in cells)  # the titles then line up at the top
        head = _RowFormat(True, is_head=True, is_ruled_off=cells is table.head[-1], is_bottom_aligned=not has_notes)
        rows.append(_row(cells, shares, head))
    runs = unbroken_runs(table)
    for run in runs:
        leads_to_note = has_note and run is runs[-1]
        rows += [_row(cells, shares, _RowFormat(leads_to_note or cells is not run[-1])) for cells in run]
    grid = "".join(f'<w:gridCol w:w="{round(share * TEXT_WIDTH.twips)}"/>' for share in shares)
    return parse_xml(
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblStyle w:val="ThreeRules"/><w:tblW w:w="{WHOLE_WIDTH}" w:type="pct"/>'
        '<w:tblLayout w:type="fixed"/><w:tblLook w:val="0020" w:firstRow="1"/></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


def _row(cells: Sequence[Cell], shares: Sequence[float], row: _RowFormat) -> str:
    parts = ["<w:tr><w:trPr><w:cantSplit/>", "<w:tblHeader/>" if row.is_head else "", "</w:trPr>"]
    column = 0
    for cell in cells:
        frame = _frame(cell, sum(shares[column : column + cell.span]), row)
        parts.append(f"<w:tc><w:tcPr>{frame}</w:tcPr>{_cell_paragraph(cell, row)}</w:tc>")
        column += cell.span
    return "".join(parts) + "</w:tr>"


def _frame(cell: Cell, share: float, row: _RowFormat) -> str:
    frame = f'<w:tcW w:w="{round(share * WHOLE_WIDTH)}" w:type="pct"/>'
    if cell.span > 1:
        frame += f'<w:gridSpan w:val="{cell.span}"/>'
    if row.is_ruled_off:
        frame += f'<w:tcBorders><w:bottom w:val="single" w:sz="{LIGHT_RULE}"/></w:tcBorders>'
    if cell.tone in SHADES:
        frame += f'<w:shd w:val="clear" w:fill="{SHADES[cell.tone]}"/>'
    if row.is_bottom_aligned:
        frame += '<w:vAlign w:val="bottom"/>'
    return frame


def _cell_paragraph(cell: Cell, row: _RowFormat) -> str:
    is_heading = row.is_head or cell.tone == "group"
    layout = f'<w:pStyle w:val="{"TableHeading" if is_heading else "TableText"}"/>'
    if row.stays_with_next:
        layout += "<w:keepNext/>"
    if cell.pad:  # a digit is half an em wide, and a point a quarter
        ems = 0.5 * len(cell.pad) - 0.25 * cell.pad.count(".")
        layout += f'<w:ind w:right="{Pt(TABLE_TEXT_SIZE * ems).twips}"/>'
    emphasis = '<w:rPr><w:rStyle w:val="Strong"/></w:rPr>' if cell.tone and not is_heading else ""
    runs = f"<w:r>{emphasis}{_text(cell.text)}</w:r>"
    if cell.bounds:
        runs += f"<w:r>{_text(' ' + bracketed(cell))}</w:r>"
    if cell.notes:
        lines = ("<w:br/>" if cell.text else "") + "<w:br/>".join(map(_text, cell.notes))
        runs += f'<w:r><w:rPr><w:rStyle w:val="TableDetail"/><w:b w:val="0"/></w:rPr>{lines}</w:r>'
    return f'<w:p><w:pPr>{layout}<w:jc w:val="{cell.align}"/></w:pPr>{runs}</w:p>'


def _text(text: str) -> str:
    return f'<w:t xml:space="preserve">{escape(printable(text))}</w:t>'
