"""The author's notes and model card."""

from collections.abc import Iterator

from reportlib.document.blocks import Block, Heading
from reportlib.document.context import Context


def notes(context: Context) -> Iterator[Block]:
    if context.config.notes:
        yield from _from_markdown(context.config.notes)


def model_card(context: Context) -> Iterator[Block]:
    for key, text in context.config.model_card.items():
        if key:
            yield Heading(key.replace("_", " ").capitalize() if key.islower() else key, 2)
        yield from _from_markdown(text)


def _from_markdown(text: str) -> list[Block]:
    from reportlib.document.prose import prose  # its libraries are slow to load, and most reports have no Markdown

    return prose(text)
