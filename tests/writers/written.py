"""The tables and figures of a report, read from the files of each format with no help from reportlib."""

import base64
import io
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import docx
import lxml.html
import numpy as np
import typst
from docx.oxml.ns import qn
from PIL import Image
from pypdf import PdfReader

PIXELS_PER_POINT = 2  # with fewer, an axis's thin line is dark or pale by where it falls


class Cell(NamedTuple):
    text: str
    span: int = 1
    notes: str = ""  # the small print at the end of `text`; only the page marks it


class Grid(NamedTuple):
    head: list
    body: list


@dataclass
class Table:
    """On paper, a wide or a long table has several grids."""

    number: str
    caption: str
    note: str = ""
    grids: list = field(default_factory=list)


@dataclass
class Figure:
    number: str
    caption: str
    pixels: Image.Image
    text: str | None = None  # a PNG has none


@dataclass
class Written:
    tables: list = field(default_factory=list)
    figures: list = field(default_factory=list)


def numbered(caption):
    number, words = re.fullmatch(r"\s*(?:Table|Figure)\s+(S?\s*\d+)\s*\.(.*)", caption, re.DOTALL).groups()
    return "".join(number.split()), words


def rasterised(folder, picture, kind, page=1):
    """An SVG, or a page of a PDF. typst reads only from `folder`."""
    (folder / f"picture.{kind}").write_bytes(picture)
    source = f'#set page(width: auto, height: auto, margin: 0pt)\n#image("picture.{kind}", page: {page})'
    (folder / "picture.typ").write_text(source)
    png = typst.compile(str(folder / "picture.typ"), format="png", ppi=72 * PIXELS_PER_POINT, ignore_system_fonts=True)
    return Image.open(io.BytesIO(png))


def read_html(folder):
    def text_of(element):
        return element.text_content().replace("\u2060", "")

    def rows(element, path):
        return [[cell_of(cell) for cell in row] for row in element.xpath(path)]

    def cell_of(element):
        return Cell(text_of(element), int(element.get("colspan", 1)), " ".join(map(text_of, element.iter("small"))))

    page, written = lxml.html.parse(folder / "index.html"), Written()
    for element in page.xpath("//*[starts-with(@id, 'table-')]"):
        grid = Grid(rows(element, ".//thead/tr"), rows(element, ".//tbody/tr | .//tfoot/tr"))
        note = " ".join(map(text_of, element.findall("p")))
        written.tables.append(Table(*numbered(text_of(element[0])), note, [grid]))
    for element in page.xpath("//*[starts-with(@id, 'figure-')]"):
        svg = base64.b64decode(element.xpath(".//img/@src | .//image/@href")[0].partition(",")[2])
        text = " ".join(map(text_of, lxml.html.fromstring(svg.decode()).iter("text")))
        caption = text_of(element.find("figcaption"))
        written.figures.append(Figure(*numbered(caption), rasterised(folder, svg, "svg"), text))
    return written


def read_word(folder):
    def text_of(element):
        return "".join(part.text or " " for part in element.iter(qn("w:t"), qn("w:br")))

    def rows(element, path):
        return [[Cell(text_of(cell), cell.grid_span) for cell in row.tc_lst] for row in element.xpath(path)]

    file, written = docx.Document(folder / "report.docx"), Written()
    for element in file.element.body.iterchildren(qn("w:p"), qn("w:tbl")):
        if element.tag == qn("w:tbl"):
            table = written.tables[-1]
            table.grids.append(Grid(rows(element, "w:tr[.//w:tblHeader]"), rows(element, "w:tr[not(.//w:tblHeader)]")))
            table.note += text_of(element.getnext())
        elif element.xpath("w:fldSimple[contains(@w:instr, 'Table')]"):
            written.tables.append(Table(*numbered(text_of(element))))
        elif links := element.xpath(".//a:blip/@r:embed"):
            pixels = Image.open(io.BytesIO(file.part.related_parts[links[0]].blob))
            written.figures.append(Figure(*numbered(text_of(element.getnext())), pixels))
    return written


TEX_SYMBOLS = {
    "geq": "≥", "leq": "≤", "neq": "≠", "times": "×", "pm": "±", "to": "→", "approx": "≈",
    "textless": "<", "textgreater": ">", "detail": " ", "kappa": "κ", "chi": "χ", "alpha": "α",
}  # fmt: skip
TEX_CAPTION = r"\\caption\{(.*)\}\\label"


def from_tex(source):
    """The text that TeX prints."""
    source = re.sub(r"\\hphantom\{.*?\}|\\penalty\d+", "", source)
    source = source.replace(r"\ensuremath{-}", "−").replace("--", "–").replace("~", " ")
    source = re.sub(r"\\([a-zA-Z]+)", lambda command: TEX_SYMBOLS.get(command[1], ""), source)
    return re.sub(r"\\(.)|[{}]", lambda escape: escape[1] or "", source)


def _tex_rows(source):
    def cell_of(text):
        spanning = re.fullmatch(r"\\multicolumn\{(\d+)\}\{p\{.*?\}\}\}(.*)", text.strip())
        return Cell(from_tex(spanning[2]), int(spanning[1])) if spanning else Cell(from_tex(text))

    rows = re.findall(r"^(.*)\\tabularnewline", source, re.MULTILINE)
    return [[cell_of(text) for text in re.split(r"(?<!\\)&", row)] for row in rows]


def _inputs(report, kind):
    """The file of each table or figure, after the number that LaTeX gives it."""
    for prefix, part in zip(("", "S"), report.split(rf"\setcounter{{{kind}}}{{0}}"), strict=False):
        for number, path in enumerate(re.findall(rf"\\input\{{({kind}s/.*)\}}", part), 1):
            yield f"{prefix}{number}", path


def read_latex(folder):
    """A table that comes in two forms, for wide and narrow pages, is listed twice."""
    report, written = (folder / "report.tex").read_text("utf-8"), Written()
    for number, path in _inputs(report, "table"):
        for form in (folder / f"{path}.tex").read_text("utf-8").split("\n\\else\n"):
            tabulars = re.findall(r"\\toprule(.*?)\\midrule(.*?)\\bottomrule", form, re.DOTALL)
            grids = [Grid(_tex_rows(head), _tex_rows(body)) for head, body in tabulars]
            note = "".join(re.findall(r"\\smallskip (.*)\\par", form))
            written.tables.append(Table(number, from_tex(re.search(TEX_CAPTION, form)[1]), from_tex(note), grids))
    for number, path in _inputs(report, "figure"):
        source = (folder / f"{path}.tex").read_text("utf-8")
        picture = folder / "figures" / re.search(r"\\includegraphics\{\\thisfolder (.*?)\}", source)[1]
        caption, text = from_tex(re.search(TEX_CAPTION, source)[1]), PdfReader(picture).pages[0].extract_text()
        written.figures.append(Figure(number, caption, rasterised(folder, picture.read_bytes(), "pdf"), text))
    return written


class TaggedPdf:
    """A PDF by its tags, which say what each piece of a page belongs to: a cell, a figure or a caption."""

    def __init__(self, path):
        self.path, self.reader = path, PdfReader(path)
        self.texts = defaultdict(str)  # by page and piece, as are the corners of what is drawn
        self.corners = defaultdict(list)
        for page in self.reader.pages:
            self._read_pieces(page)

    def _read_pieces(self, page):
        open_pieces = [None]

        def note_operator(operator, operands, matrix, _):
            if operator in (b"BDC", b"BMC"):
                is_tagged = isinstance(operands[-1], dict) and "/MCID" in operands[-1]
                open_pieces.append((page.page_number, operands[-1]["/MCID"]) if is_tagged else open_pieces[-1])
            elif operator == b"EMC":
                open_pieces.pop()
            elif operator in (b"m", b"l"):
                self.corners[open_pieces[-1]].append(np.array([*operands, 1], float) @ np.reshape(matrix, (3, 2)))

        def note_text(text, *_):
            self.texts[open_pieces[-1]] += text

        page.extract_text(visitor_operand_before=note_operator, visitor_text=note_text)

    def children(self, node):
        kids = node.get("/K", [])
        return [kid.get_object() for kid in (kids if isinstance(kids, list) else [kids])]

    def pieces(self, node):
        for kid in self.children(node):
            if isinstance(kid, int):
                yield self.reader.get_page_number(node["/Pg"]), kid
            elif "/MCID" in kid:
                yield self.reader.get_page_number(kid["/Pg"]), kid["/MCID"]
            else:
                yield from self.pieces(kid)

    def text(self, node):
        return " ".join(self.texts[piece] for piece in self.pieces(node)).replace("\u200b", "")

    def blocks(self, node=None):
        """The tables, figures and runs of text, in reading order."""
        for kid in self.children(node or self.reader.root_object["/StructTreeRoot"]):
            if kid["/S"] in ("/Document", "/Div"):
                yield from self.blocks(kid)
            else:
                yield kid

    def grid(self, table):
        """Without the empty first column, whose cells hold rows together."""

        def span(cell, name):
            return next((attributes[name] for attributes in cell.get("/A", []) if name in attributes), 1)

        head, body, held = [], [], 0
        for section in self.children(table):
            for row in self.children(section) if section["/S"] != "/TR" else [section]:
                cells = self.children(row)
                held = (held or span(cells.pop(0), "/RowSpan")) - 1
                is_head = not body and len(cells) > 1 and all(cell["/S"] == "/TH" for cell in cells)
                (head if is_head else body).append([Cell(self.text(cell), span(cell, "/ColSpan")) for cell in cells])
        return Grid(head, body)

    def pixels(self, figure):
        """The part of the page that the picture's background covers."""
        [(page, piece)] = self.pieces(figure)
        corners = np.array(self.corners[page, piece][:4]) * PIXELS_PER_POINT
        (left, bottom), (right, top) = corners.min(axis=0), corners.max(axis=0)
        whole = rasterised(self.path.parent, self.path.read_bytes(), "pdf", page + 1)
        return whole.crop((left, whole.height - top, right, whole.height - bottom))


def read_pdf(folder):
    pdf, written = TaggedPdf(folder / "report.pdf"), Written()
    blocks = list(pdf.blocks())

    def caption_at(place):
        return numbered(pdf.text(blocks[place]) + pdf.text(blocks[place + 1]))

    for place, block in enumerate(blocks):
        if block["/S"] == "/Table":
            grid = pdf.grid(block)
            written.tables[-1].grids.append(grid)
            written.tables[-1].note += grid.body.pop()[0].text
        elif block["/S"] == "/Figure":
            written.figures.append(Figure(*caption_at(place + 1), pdf.pixels(block), pdf.text(block)))
        elif block["/S"] == "/Strong" and pdf.text(block).strip().startswith("Table"):
            written.tables.append(Table(*caption_at(place)))
    return written
