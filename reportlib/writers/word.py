"""Word, through python-docx, with real tables, styles and caption numbers."""

import io
import zipfile

import docx
import docx.document
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.shared import Emu, Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from reportlib.document.blocks import Block, Bullets, Code, Document, Figure, Heading, Paragraph, Table
from reportlib.figures.drawing import fonts
from reportlib.notation import printable
from reportlib.writers.assets import Assets, Files
from reportlib.writers.word_parts import ALIGNMENTS, TABLE_TEXT_SIZE, element
from reportlib.writers.word_tables import add_table

TALLEST = Mm(215)  # a figure that leaves room on its page for the caption
FONT, CODE_FONT = "Times New Roman", "Courier New"
REFERENCES_SIZE = 9  # points
DEEPEST_LIST = 3  # Word has styles for so many levels
LONGEST_PROPERTY = 255  # characters; Word's limit
# Size, and space before and after, in points.
STYLES = {
    "Normal": (11, 0, 6),
    "Title": (20, 0, 4),
    "Subtitle": (11, 0, 6),
    "Heading 1": (14, 16, 4),
    "Heading 2": (11, 10, 3),
    "Caption": (9.5, 10, 4),
    "Table Text": (TABLE_TEXT_SIZE, 1.5, 1.5),
    "Table Note": (8.5, 3, 8),
}


def write(document: Document, assets: Assets) -> Files:
    """report.docx."""
    writer = _Writer(assets, list(fonts.extra_fonts([figure.chart for figure in document.figures], "docx")))
    writer.file.add_paragraph(printable(document.title), "Title")
    if document.byline:
        writer.file.add_paragraph(printable(document.byline), "Subtitle")
    for block in document.blocks:
        writer.add(block)
    return {"report.docx": _saved(writer.file, document)}


def _add_field(paragraph: WordParagraph, instruction: str, shown: str, bold: bool) -> None:
    """A number that Word keeps up to date."""
    run = paragraph.add_run(shown)
    run.bold = bold
    field = element("fldSimple", instr=instruction)
    field.append(run.element)
    paragraph._p.append(field)


def _set_page(file: docx.document.Document) -> None:
    page = file.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(22)
    page.footer.paragraphs[0].alignment = ALIGNMENTS["center"]
    _add_field(page.footer.paragraphs[0], "PAGE", "1", bold=False)


def _set_styles(file: docx.document.Document) -> None:
    styles = file.styles
    for name, (size, before, after) in STYLES.items():
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style = styles[name]
        for themed in style.element.xpath(".//w:rFonts | .//w:pBdr | .//w:rPr/w:spacing"):
            themed.getparent().remove(themed)
        style.font.name, style.font.size, style.font.color.rgb = FONT, Pt(size), RGBColor(0, 0, 0)
        style.font.bold = name == "Title" or name.startswith("Heading")
        style.font.italic = False
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.0


def _style_of(paragraph: Paragraph, depth: int) -> str:
    if paragraph.role == "quote":
        return "Quote"
    return "List Continue" if depth else "Normal"


class _Writer:
    def __init__(self, assets: Assets, extra_fonts: list[str]) -> None:
        self.assets, self.extra_fonts = assets, extra_fonts
        self.file = docx.Document()
        _set_page(self.file)
        _set_styles(self.file)

    def add(self, block: Block, depth: int = 0) -> None:
        """Append a block, which lies inside `depth` lists."""
        if isinstance(block, Heading):
            self.file.add_heading(printable(block.text), block.level)
        elif isinstance(block, Paragraph):
            self._paragraph(block, _style_of(block, depth))
        elif isinstance(block, Code):
            self.file.add_paragraph().add_run(block.text).font.name = CODE_FONT
        elif isinstance(block, Bullets):
            self._bullets(block, depth)
        elif isinstance(block, Table):
            self._table(block)
        elif isinstance(block, Figure):
            self._figure(block)

    def _paragraph(self, block: Paragraph, style: str, size: float | None = None) -> WordParagraph:
        paragraph = self.file.add_paragraph(style=style)
        for span in block.spans:
            run = paragraph.add_run(printable(span.text))
            run.bold, run.italic = span.bold or None, span.italic or None  # None leaves it to the style
            if size:
                run.font.size = Pt(size)
            if span.code:
                run.font.name = CODE_FONT
            if span.link:
                link = element("hyperlink")
                link.set(qn("r:id"), self.file.part.relate_to(span.link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
                run.underline = True
                link.append(run.element)
                paragraph._p.append(link)
        return paragraph

    def _bullets(self, block: Bullets, depth: int) -> None:
        style = "List Number" if block.ordered else "List Bullet"
        if depth:
            style += f" {min(depth + 1, DEEPEST_LIST)}"
        size = REFERENCES_SIZE if block.role == "references" else None
        # A numbering of its own, or Word would go on counting from the list before.
        numbering = self.file.part.numbering_part.element
        shared = numbering.num_having_numId(self.file.styles[style].element.pPr.numPr.numId.val)
        restarted = numbering.add_num(shared.abstractNumId.val)
        restarted.add_lvlOverride(0).add_startOverride(1)
        for item in block.items:
            for index, inner in enumerate(item):
                if index == 0 and isinstance(inner, Paragraph):
                    paragraph = self._paragraph(inner, style, size)
                    paragraph._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = restarted.numId
                else:
                    self.add(inner, depth + 1)

    def _caption(self, label: str, block: Table | Figure) -> WordParagraph:
        paragraph = self.file.add_paragraph(style="Caption")
        paragraph.add_run(f"{label} ").bold = True
        _add_field(paragraph, f"SEQ {label} \\* ARABIC", str(block.number), bold=True)
        paragraph.add_run(". ").bold = True
        paragraph.add_run(printable(block.caption))
        return paragraph

    def _figure(self, block: Figure) -> None:
        paragraph = self.file.add_paragraph()
        paragraph.alignment, paragraph.paragraph_format.keep_with_next = ALIGNMENTS["center"], True
        picture = paragraph.add_run().add_picture(io.BytesIO(self.assets.picture(block, "png", self.extra_fonts)))
        shrink = min(1, TALLEST / picture.height)
        picture.width, picture.height = Emu(int(picture.width * shrink)), Emu(int(picture.height * shrink))
        picture._inline.docPr.set("descr", printable(block.alt))
        self._caption("Figure", block).paragraph_format.space_before = Pt(0)

    def _table(self, block: Table) -> None:
        self._caption("Table", block).paragraph_format.keep_with_next = True
        add_table(self.file, block)
        self.file.add_paragraph(printable(block.note), "Table Note")


def _saved(file: docx.document.Document, document: Document) -> bytes:
    """Without python-docx's own name, dates and zip times, so that equal inputs give equal bytes."""
    properties = file.core_properties
    properties._element.clear()
    properties.title = printable(document.title)[:LONGEST_PROPERTY]
    properties.author = printable(", ".join(document.authors))[:LONGEST_PROPERTY]
    stamped, steady = io.BytesIO(), io.BytesIO()
    file.save(stamped)
    with zipfile.ZipFile(stamped) as source, zipfile.ZipFile(steady, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return steady.getvalue()
