"""LaTeX: a report that compiles, and tables, figures, Methods and references to take into a manuscript one by one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest

from reportlib.document.blocks import Document, Figure, Paragraph
from reportlib.document.references import cited_in
from reportlib.document.works import WORKS, Article, Book, Work
from reportlib.figures.charts import Overview
from reportlib.figures.drawing import fonts
from reportlib.writers.assets import Assets, Files
from reportlib.writers.latex_tables import latex_table
from reportlib.writers.latex_text import NEEDS_LUALATEX, beyond_pdflatex, escape, running_text, spans
from reportlib.writers.page_breaks import in_order_of_pages, introductions

# Tried in this order, where the document is compiled, for what Latin Modern lacks.
FALLBACK_FONTS = ("CMU Serif", "Noto Serif", "DejaVu Serif", "Times New Roman", "DejaVu Sans", "FandolSong")

# No author's own keys start so. A work has the same key in every report, so a manuscript lists it once.
KEY_PREFIX = "reportlib:"
USAGE = "% To \\input under a heading of your own. Add references.bib, beside this file, to \\bibliography.\n"
# Looser lines where needed, or one that ends in a citation would stick out of a narrow column.
OPENING, CLOSING = "\\begingroup\\emergencystretch=3em\n", "\\par\\endgroup\n"


def write(document: Document, assets: Assets) -> Files:
    """report.tex, with a file for each table and figure."""
    texts = {f"tables/{table.key}.tex": latex_table(table, assets) for table in document.tables}
    files = methods_files(document)
    for figure in document.figures:
        files |= _pictures(figure, assets)
        texts[f"figures/{figure.key}.tex"] = assets.render(
            "latex/figure.tex.j2", escape, figure=figure, text=running_text
        )
    blocks = in_order_of_pages(document.blocks, assets, "pdf")
    report = partial(
        assets.render,
        "latex/report.tex.j2",
        escape,
        document=replace(document, blocks=tuple(blocks)),
        spans=spans,
        introductions=introductions(blocks),
    )
    texts["report.tex"] = report(fallbacks=[])
    if rare_characters := beyond_pdflatex("".join(texts.values())):
        texts["report.tex"] = report(fallbacks=[*FALLBACK_FONTS, *fonts.extra_fonts(sorted(rare_characters))])
    return files | {name: text.encode() for name, text in texts.items()}


def _pictures(figure: Figure, assets: Assets) -> Files:
    """The figure as a PDF. The overview is also a PNG, and its plots are also PDFs of their own."""
    singles = figure.chart.singles if isinstance(figure.chart, Overview) else {}
    plots = [figure, *(replace(figure, key=key, chart=chart) for key, chart in singles.items())]
    files = {f"figures/{plot.key}.pdf": assets.picture(plot, "pdf").content for plot in plots}
    if figure.key == "overview":
        files["figures/overview.png"] = assets.picture(figure, "png").content
    return files


def methods_files(document: Document) -> Files:
    """The Methods and the further ones, whether or not the report has that section, and their references."""
    brief = [paragraph for paragraph in document.methods if paragraph.role != "detail"]
    texts = {
        "methods.tex": _manuscript_text(brief),
        "methods-further.tex": _manuscript_text(document.methods[len(brief) :]),
        "references.bib": "\n".join(_entry(key, WORKS[key]) for key in cited_in(document.methods)),
    }
    return {name: text.encode() for name, text in texts.items()}


def _manuscript_text(paragraphs: Sequence[Paragraph]) -> str:
    text = "\n\n".join(map(_paragraph, paragraphs))
    engine = NEEDS_LUALATEX if beyond_pdflatex(text) else ""
    return f"{engine}{USAGE}{OPENING}{text}\n{CLOSING}"


def _paragraph(block: Paragraph) -> str:
    parts = []
    for span, following in zip_longest(block.spans, block.spans[1:]):
        if span.work:
            parts.append(f"~\\cite{{{KEY_PREFIX}{span.work}}}")
        elif following and following.work:
            parts.append(escape(span.text.rstrip()))
        else:
            parts.append(escape(span.text))
    return "".join(parts)


def _entry(key: str, work: Work) -> str:
    kind, source = _source(work)
    fields = {
        "author": " and ".join(map(_author, work.authors.split(", "))),
        "title": f"{{{_text(work.title)}}}",  # the braces keep a style from lowering the capitals of ROC or Wald
        **{name: _text(value) for name, value in source.items()},
        "year": str(work.year),
        "doi": work.doi,
    }
    lines = [f"  {name} = {{{value}}},\n" for name, value in fields.items() if value]
    return f"@{kind}{{{KEY_PREFIX}{key},\n{''.join(lines)}}}\n"


def _source(work: Work) -> tuple[str, dict[str, str]]:
    """The entry's type, and the fields that say where the work appeared."""
    if isinstance(work, Article):
        fields = {"journal": work.journal, "volume": str(work.volume), "number": work.issue, "pages": work.pages}
        return "article", fields
    if isinstance(work, Book):
        return "book", {"edition": work.edition, "address": work.place, "publisher": work.publisher}
    return "inproceedings", {"booktitle": work.proceedings, "pages": work.pages}


def _author(name: str) -> str:
    """A name as BibTeX wants it: van Klaveren D becomes {van Klaveren}, D."""
    surname, _, initials = name.rpartition(" ")
    if not initials.isupper():  # an institution
        return f"{{{_text(name)}}}"
    return f"{{{_text(surname)}}}, {'. '.join(initials)}."


def _text(text: str) -> str:
    """The text in ASCII, since BibTeX takes text apart byte by byte."""
    spellings = {"–": "--", "‘": "`", "’": "'", "ñ": r"{\~n}", "ö": r"{\"o}"}
    return escape(text).translate(str.maketrans(spellings))
