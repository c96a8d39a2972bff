"""LaTeX: a report that compiles, and tables and figures to take into a manuscript one by one."""

import re
from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from reportlib.document.blocks import Cell, Document, Paragraph, Table
from reportlib.figures.drawing import fonts
from reportlib.writers.assets import Assets, Files
from reportlib.writers.latex_text import beyond_pdflatex, escape, escape_link
from reportlib.writers.widths import GAP, column_widths, lines_of

ROOM = 54  # the text's width, in a table's em
COLUMN = 30  # a wider table spans both columns of a two-column page
PAGE_LINES = 50
ALIGNMENTS = {"left": r"\raggedright", "center": r"\centering", "right": r"\raggedleft"}
# Tried in this order, where the document is compiled, for what Latin Modern lacks.
FALLBACK_FONTS = ("CMU Serif", "Noto Serif", "DejaVu Serif", "Times New Roman", "DejaVu Sans", "FandolSong")


def write(document: Document, assets: Assets) -> Files:
    extra = list(fonts.extra_fonts([figure.chart for figure in document.figures], "latex"))
    files = {f"figures/{figure.key}.pdf": assets.picture(figure, "pdf", extra) for figure in document.figures}

    def render(template: str, **values: Any) -> str:
        return assets.render(f"latex/{template}.tex.j2", escape, spans=_spans, **values)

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
    widths = column_widths(table, ROOM, stretch=False)

    def box(columns: slice) -> str:
        return f"p{{{sum(widths[columns]) - GAP:.1f}em}}"

    def row(cells: Sequence[Cell], is_head: bool = False) -> Markup:
        texts, column = [], 0
        for cell in cells:
            text, spec = _cell(cell, is_head), box(slice(column, column + cell.span))
            texts.append(f"\\multicolumn{{{cell.span}}}{{{spec}}}{{{text}}}" if cell.span > 1 else text)
            column += cell.span
        return Markup(" & ".join(texts) + r" \tabularnewline" + r"\addlinespace[2pt]" * any(own.notes for own in cells))

    columns = Markup("".join(box(slice(column, column + 1)) for column in range(table.width)))
    return {"columns": columns, "row": row, "pages": _pages(table, widths), "is_wide": sum(widths) > COLUMN}


def _pages(table: Table, widths: Sequence[float]) -> list[list[Sequence[Cell]]]:
    """A float cannot break, and longtable fails in two columns, so a long table becomes several floats."""
    pages: list[list[Sequence[Cell]]] = [[]]
    group: list[Sequence[Cell]] = []
    used = 0
    for row in table.rows:
        is_group = row[0].tone == "group"
        lines = 1 if is_group else max(map(lines_of, row, widths))
        if used + lines + 4 * is_group > PAGE_LINES:
            pages.append([] if is_group else list(group))
            used = 0
        pages[-1].append(row)
        used, group = used + lines, [row] if is_group else group
    return pages


def _cell(cell: Cell, is_head: bool) -> str:
    if not cell.text:
        return ""
    text = _breakable(cell.text)
    text = f"\\textbf{{{text}}}" if cell.tone or is_head else text
    pad = f"\\hphantom{{{cell.pad}}}" if cell.pad else ""
    notes = "".join(f"\\par{{\\scriptsize {_breakable(note)}}}" for note in cell.notes)
    return f"{ALIGNMENTS[cell.align]} {text}{pad}{notes}"
