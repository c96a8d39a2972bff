"""Markdown as GitHub renders it."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from markupsafe import Markup

from reportlib.document.blocks import Block, Bullets, Cell, Code, Document, Paragraph, Span, Table, by_heading
from reportlib.notation import printable
from reportlib.writers.assets import Assets, Files
from reportlib.writers.csv_tables import without_spans

ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
SPECIAL = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|!$")  # before a link, ! would make it an image
# GitHub finds mentions, issue numbers, emoji and addresses after unescaping, so only a word joiner stops them.
AUTOMATIC = re.compile(r"@(?=\w)|(#|\bGH-)(?=\d)|:(?=//|[\w+-]+:)|www(?=\.)", re.IGNORECASE)
# A paragraph that starts like a list's item, or like the line under a heading.
LIST_LIKE = re.compile(r"^(\d+)([.)] )|^([-+=])")
RULES = {"left": ":--", "center": ":-:", "right": "--:"}


def write(document: Document, assets: Assets) -> Files:
    """report.md and its figures."""
    figures = {f"figures/{figure.key}.svg": assets.picture(figure, "svg").content for figure in document.figures}
    return {"report.md": _render(document, assets, comment=False), **figures}


def write_comment(document: Document, assets: Assets) -> Files:
    """summary.md, for a pull request."""
    return {"summary.md": _render(document, assets, comment=True)}


def _render(document: Document, assets: Assets, comment: bool) -> bytes:
    helpers = {"by_heading": by_heading, "text_of": _text_of, "grid": _grid, "alt": _alt}
    text = assets.render("markdown/report.md.j2", escape, document=document, comment=comment, **helpers)
    return (text.rstrip() + "\n").encode()


def escape(text: str) -> str:
    """Text that GitHub shows as it stands. It finds mathematics after unescaping too, but not across tags."""
    return _escape_without_tags(text).replace("\\$", "<span>$</span>")


def _escape_without_tags(text: str) -> str:
    text = AUTOMATIC.sub(lambda match: match[0] + "\u2060", printable(text))
    text = re.sub("[&<>]", lambda match: ENTITIES[match[0]], text)
    return SPECIAL.sub(lambda match: "\\" + match[0], text)


def _alt(text: str) -> Markup:
    """A picture's description, in which a tag would be read out."""
    return Markup(_escape_without_tags(text))


def _fence(code: str, shortest: int) -> str:
    """More backticks than any run of them in `code`."""
    longest_run = max(map(len, re.findall("`+", code)), default=0)
    return "`" * max(longest_run + 1, shortest)


def _inline_code(code: str) -> str:
    fence = _fence(code, shortest=1)
    return f"{fence} {code} {fence}" if "`" in code else f"`{code}`"


def _span(span: Span) -> str:
    words = printable(span.text).strip()  # emphasis cannot start or end with a space
    if not words:
        return " "
    text = _inline_code(words) if span.code else escape(words)
    if span.italic:
        text = f"*{text}*"
    if span.bold:
        text = f"**{text}**"
    if span.link:
        text = f"[{text}]({quote(span.link, ':/?#@&=+%,;~')})"
    if span.text[0].isspace():
        text = f" {text}"
    if span.text[-1].isspace():
        text = f"{text} "
    return text


def _text_of(block: Block) -> Markup:
    """A paragraph, a list or code: the blocks that can stand inside one another."""
    if isinstance(block, Paragraph):
        text = LIST_LIKE.sub(r"\1\\\2\3", "".join(map(_span, block.spans)).strip())
        return Markup(f"> {text}" if block.role == "quote" else text)
    if isinstance(block, Code):
        fence = _fence(block.text, shortest=3)
        return Markup(f"{fence}\n{block.text}\n{fence}")
    assert isinstance(block, Bullets)
    items = []
    for number, item in enumerate(block.items, block.start):
        marker = f"{number}. " if block.ordered else "- "
        items.append(marker + "\n\n".join(map(_text_of, item)).replace("\n", "\n" + " " * max(len(marker), 4)))
    return Markup("\n".join(items))


def _grid(table: Table) -> Markup:
    rules = [RULES[cell.align] for cell in table.head[-1]]
    rows = [[*map(_heading, table.headings)], rules, *map(_row, table.rows), *map(_row, table.foot)]
    return Markup("\n".join(f"| {' | '.join(row)} |" for row in rows))


def _heading(stack: Sequence[Cell]) -> str:
    """Markdown has one header row and no spans, so a spanning header goes in front of each one under it."""
    return ": ".join([*(escape(above.text) for above in stack[:-1] if above.text), _cell(stack[-1])])


def _row(row: Sequence[Cell]) -> list[str]:
    return [_cell(cell) for cell in without_spans(row)]


def _cell(cell: Cell) -> str:
    text = escape(cell.text).strip()
    if text and cell.tone:
        text = f"**{text}**"
    return "<br>".join((text, *(escape(note) for note in cell.notes)))
