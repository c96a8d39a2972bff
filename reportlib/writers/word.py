"""Word, through python-docx, with real tables and caption numbers.

Text takes its look from styles, so that an author can restyle it.
"""

import io
import zipfile

import docx.document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Emu, Mm
from docx.text.paragraph import Paragraph as WordParagraph

from reportlib.document.blocks import Block, Bullets, Code, Document, Figure, Heading, Paragraph, Span, Table
from reportlib.notation import printable
from reportlib.writers.assets import Assets, Files
from reportlib.writers.page_breaks import in_order_of_pages, introductions
from reportlib.writers.paper_tables import fitted
from reportlib.writers.word_styles import TEXT_WIDTH, styled_file
from reportlib.writers.word_tables import word_table

TALLEST = Mm(200)  # a figure that leaves room on its page for a heading and the caption
DEEPEST_LIST = 3  # Word has styles for so many levels
LONGEST_PROPERTY = 255  # characters; Word's limit


def write(document: Document, assets: Assets) -> Files:
    writer = _Writer(assets)
    writer.new_paragraph("Title", document.title)
    if document.byline:
        writer.new_paragraph("Subtitle", document.byline)
    blocks = in_order_of_pages(document.blocks, assets, "png")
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
    def __init__(self, assets: Assets) -> None:
        self.assets = assets
        self.file = styled_file()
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

    def new_paragraph(self, style: str, text: str = "") -> WordParagraph:
        paragraph = WordParagraph(OxmlElement("w:p"), self.file)
        paragraph._p.style = self._style_ids[style]
        self._end.addprevious(paragraph._p)
        if text:
            paragraph.add_run(printable(text))
        return paragraph

    def add_paragraph(self, block: Paragraph, style: str) -> WordParagraph:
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
        png = io.BytesIO(self.assets.picture(block, "png").content)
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
            self._end.addprevious(word_table(part, shares, has_note=bool(note)))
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
