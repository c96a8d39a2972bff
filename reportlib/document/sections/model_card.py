"""The author's model card."""

from collections.abc import Iterator

from reportlib.document.blocks import Block, Heading
from reportlib.document.context import Context
from reportlib.document.sections.notes import from_markdown


def model_card(context: Context) -> Iterator[Block]:
    """The section's blocks."""
    for key, text in context.config.model_card.items():
        if key:
            yield Heading(key.replace("_", " ").capitalize() if key.islower() else key, 2)
        yield from from_markdown(text)
