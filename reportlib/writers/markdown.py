"""Markdown as GitHub renders it."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from markupsafe import Markup

from reportlib.document.blocks import Block, Bullets, Cell, Code, Document, Paragraph, Span, Table
from reportlib.notation import printable
from reportlib.writers.assets import Assets, Files

ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
SPECIAL = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
# GitHub finds mentions, issue numbers, emoji and addresses after unescaping, so only a word joiner stops them.
AUTOMATIC = re.compile(r"@(?=\w)|#(?=\d)|:(?=//|[a-z_+]\w*:)|www(?=\.)")


def write(document: Document, assets: Assets) -> Files:
    figures = {f"figures/{figure.key}.svg": assets.picture(figure, "svg") for figure in document.figures}
    return {"report.md": _render(document, assets, comment=False), **figures}


def write_comment(document: Document, assets: Assets) -> Files:
    return {"summary.md": _render(document, assets, comment=True)}


def _render(document: Document, assets: Assets, comment: bool) -> bytes:
    text = assets.render(
        "markdown/report.md.j2", escape, document=document, comment=comment, text_of=_text_of, grid=_grid
    )
    return (text.rstrip() + "\n").encode()


def escape(text: str) -> str:
    text = AUTOMATIC.sub(lambda match: match[0] + "\u2060", printable(text))
    return SPECIAL.sub(lambda match: "\\" + match[0], re.sub("[&<>]", lambda match: ENTITIES[match[0]], text))


def _span(span: Span) -> str:
    core = printable(span.text).strip()
    if not core:
        return " "
    fence = "`" * (max(map(len, re.findall("`+", core)), default=0) + 1)
    text = (f"{fence} {core} {fence}" if "`" in core else f"`{core}`") if span.code else escape(core)
    stars = "*" * (2 * span.bold + span.italic)
    text = f"{stars}{text}{stars}"
    if span.link:
        text = f"[{text}]({quote(span.link, ':/?#@&=+%,;~')})"
    return f"{' ' * span.text[:1].isspace()}{text}{' ' * span.text[-1:].isspace()}"


def _text_of(block: Block) -> Markup:
    """A paragraph, a list or code: the blocks that can stand inside one another."""
    if isinstance(block, Paragraph):
        text = re.sub(r"^(\d+)([.)] )|^([-+=])", r"\1\\\2\3", "".join(map(_span, block.spans)).strip())
        return Markup(f"> {text}" if block.role == "quote" else text)
    if isinstance(block, Code):
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", block.text)))
        return Markup(f"{fence}\n{block.text}\n{fence}")
    assert isinstance(block, Bullets)
    items = []
    for number, item in enumerate(block.items, 1):
        body = "\n\n".join(map(_text_of, item)).replace("\n", "\n    ")
        items.append(f"{number}. {body}" if block.ordered else f"- {body}")
    return Markup("\n".join(items))


def _grid(table: Table) -> Markup:
    """Markdown has one header row and no spans, so a spanning header goes in front of each one under it."""
    above = [cell.text for row in table.head[:-1] for cell in row for _ in range(cell.span)] or [""] * table.width
    head = [
        f"{escape(top)}: {_cell(cell)}" if top else _cell(cell) for top, cell in zip(above, table.head[-1], strict=True)
    ]
    rule = [{"left": ":--", "center": ":-:", "right": "--:"}[cell.align] for cell in table.head[-1]]
    return Markup("\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *map(_row, (*table.rows, *table.foot)))))


def _row(row: Sequence[Cell]) -> list[str]:
    return [text for cell in row for text in (_cell(cell), *[""] * (cell.span - 1))]


def _cell(cell: Cell) -> str:
    text = escape(cell.text).strip()
    if text and cell.tone:
        text = f"**{text}**"
    return "<br>".join((text, *(escape(note) for note in cell.notes)))
