"""LaTeX: a report that compiles, and tables and figures to take into a manuscript one by one."""

import re
from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from reportlib.document.blocks import Cell, Document, Paragraph, Table
from reportlib.writers import fonts
from reportlib.writers.kit import Files, Kit
from reportlib.writers.latex_text import beyond_pdflatex, escape, escape_link
from reportlib.writers.widths import GAP, column_widths

ROOM = 54  # the text's width, in a table's em
LONG_TABLE = 44  # lines of text; more cannot float on one page
ALIGNMENTS = {"left": r"\raggedright", "center": r"\centering", "right": r"\raggedleft"}
# Tried in this order, where the document is compiled, for what Latin Modern lacks.
FALLBACK_FONTS = ("CMU Serif", "Noto Serif", "DejaVu Serif", "Times New Roman", "DejaVu Sans", "FandolSong")


def write(document: Document, kit: Kit) -> Files:
    extra = list(fonts.extra_fonts([figure.chart for figure in document.figures], "latex"))
    files = {f"figures/{figure.key}.pdf": kit.picture(figure, "pdf", extra) for figure in document.figures}

    def render(template: str, **values: Any) -> str:
        return kit.render(f"latex/{template}.tex.j2", escape, spans=_spans, **values)

    tables = {table.key: render("table", table=table, **_layout(table)) for table in document.tables}
    for key, text in tables.items():
        advice = "% Compile with LuaLaTeX and a font that has these characters.\n" if beyond_pdflatex(text) else ""
        files[f"tables/{key}.tex"] = (advice + text).encode()
    report = render("report", document=document, fallbacks=[])
    if rare := beyond_pdflatex("".join([report, *tables.values()])):
        report = render(
            "report", document=document, fallbacks=[*FALLBACK_FONTS, *fonts.extra_fonts(sorted(rare), "latex")]
        )
    return {"report.tex": report.encode(), **files}


def _spans(paragraph: Paragraph) -> Markup:
    parts = []
    for span in paragraph.spans:
        text = _breakable(span.text)
        for is_set, command in ((span.code, "texttt"), (span.italic, "emph"), (span.bold, "textbf")):
            text = f"\\{command}{{{text}}}" if is_set else text
        parts.append(f"\\href{{{escape_link(span.link)}}}{{{text}}}" if span.link else text)
    return Markup("".join(parts))


def _breakable(text: str) -> str:
    """TeX would let a long unbroken name, or a line of Chinese, run into the next column."""
    pieces = re.split(r"(\S{22,}|[\u2e80-\ud7a3]{2,})", text)
    return "".join(
        r"\hspace{0pt}".join(map(escape, piece)) if index % 2 else escape(piece) for index, piece in enumerate(pieces)
    )


def _layout(table: Table) -> dict[str, Any]:
    widths = column_widths(table, ROOM)
    shares = [width / sum(widths) for width in widths]
    is_long = sum(1 + max(len(cell.notes) for cell in row) + len(row[0].text) // 40 for row in table.rows) > LONG_TABLE

    def box(share: float) -> str:
        # A floating table has a fixed width, and shrinks to fit; a long one cannot be shrunk.
        if is_long:
            return f"p{{\\dimexpr{share:.3f}\\linewidth-{GAP}em\\relax}}"
        return f"p{{{share * sum(widths) - GAP:.1f}em}}"

    def row(cells: Sequence[Cell], is_head: bool = False) -> Markup:
        texts, column = [], 0
        for cell in cells:
            text = _cell(cell, is_head)
            spec = box(sum(shares[column : column + cell.span]))
            texts.append(f"\\multicolumn{{{cell.span}}}{{{spec}}}{{{text}}}" if cell.span > 1 else text)
            column += cell.span
        ending = "*" if cells[0].tone == "group" else r"\addlinespace[2pt]" if any(cell.notes for cell in cells) else ""
        return Markup(" & ".join(texts) + r" \tabularnewline" + ending)

    return {"columns": Markup("".join(map(box, shares))), "row": row, "is_long": is_long}


def _cell(cell: Cell, is_head: bool) -> str:
    if not cell.text:
        return ""
    text = _breakable(cell.text)
    text = f"\\textbf{{{text}}}" if cell.tone or is_head else text
    pad = f"\\hphantom{{{cell.pad}}}" if cell.pad else ""
    notes = "".join(f"\\par{{\\scriptsize {_breakable(note)}}}" for note in cell.notes)
    return f"{ALIGNMENTS[cell.align]} {text}{pad}{notes}"
