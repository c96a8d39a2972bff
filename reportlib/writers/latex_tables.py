"""A table as LaTeX: for the files in `tables/`, and for the page's buttons."""

from collections.abc import Sequence

from markupsafe import Markup

from reportlib.document.blocks import Cell, Table
from reportlib.writers.assets import Assets
from reportlib.writers.latex_text import beyond_pdflatex, breakable, escape, spans
from reportlib.writers.widths import GAP, column_widths, lines_of

ROOM = 54  # the text's width, in a table's em
COLUMN = 30  # a wider table spans both columns of a two-column page
PAGE_LINES = 50  # what fits on a page, under a caption
LINES_UNDER_HEADING = 4  # a group of rows starts on a page only if this many more fit
ALIGNMENTS = {"left": r"\raggedright", "center": r"\centering", "right": r"\raggedleft"}

Row = Sequence[Cell]


def latex_table(table: Table, assets: Assets) -> str:
    """A booktabs float with its caption and label."""
    widths = column_widths(table, ROOM, stretch=False)
    text = assets.render(
        "latex/table.tex.j2",
        escape,
        table=table,
        columns=Markup("".join(_box([width]) for width in widths)),
        row=lambda cells, is_head=False: _row(cells, widths, is_head),
        pages=_pages(table, widths),
        is_wide=sum(widths) > COLUMN,
        spans=spans,
    )
    if beyond_pdflatex(text):
        return f"% Compile with LuaLaTeX and a font that has these characters.\n{text}"
    return text


def _box(widths: Sequence[float]) -> str:
    return f"p{{{sum(widths) - GAP:.1f}em}}"


def _row(cells: Row, widths: Sequence[float], is_head: bool) -> Markup:
    texts, column = [], 0
    for cell in cells:
        text = _cell(cell, is_head)
        if cell.span > 1:
            text = f"\\multicolumn{{{cell.span}}}{{{_box(widths[column : column + cell.span])}}}{{{text}}}"
        texts.append(text)
        column += cell.span
    line = " & ".join(texts) + r" \tabularnewline"
    if any(cell.notes for cell in cells):
        line += r"\addlinespace[2pt]"
    return Markup(line)


def _cell(cell: Cell, is_head: bool) -> str:
    if not cell.text:
        return ""
    text = breakable(cell.text)
    if cell.tone or is_head:
        text = f"\\textbf{{{text}}}"
    if cell.pad:
        text += f"\\hphantom{{{cell.pad}}}"
    notes = "".join(f"\\par{{\\scriptsize {breakable(note)}}}" for note in cell.notes)
    return f"{ALIGNMENTS[cell.align]} {text}{notes}"


def _pages(table: Table, widths: Sequence[float]) -> list[list[Row]]:
    """A float cannot break, and longtable fails in two columns, so a long table becomes several floats."""
    pages: list[list[Row]] = [[]]
    heading: list[Row] = []  # of the current group of rows, repeated on a new page
    used = 0
    for row in table.rows:
        if row[0].tone == "group":
            heading, repeated = [row], []
            lines, needed = 1, 1 + LINES_UNDER_HEADING
        else:
            repeated = heading
            lines = needed = max(map(lines_of, row, widths))
        if used + needed > PAGE_LINES:
            pages.append(list(repeated))
            used = 0
        pages[-1].append(row)
        used += lines
    return pages
