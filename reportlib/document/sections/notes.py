"""The author's notes."""

from collections.abc import Iterator

from reportlib.document.blocks import Block
from reportlib.document.context import Context


def notes(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    if context.config.notes:
        yield from from_markdown(context.config.notes)


def from_markdown(text: str) -> list[Block]:
    """The author's Markdown as blocks."""
    from reportlib.document.prose import prose  # most reports have no Markdown to parse

    return prose(text)
