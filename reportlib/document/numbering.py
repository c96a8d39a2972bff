"""The last step before a writer: numbers for tables and figures, and a name for everything."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportlib.document.blocks import Block, Figure, Heading, Table
from reportlib.document.typesetting import typeset

LONGEST_NAME = 48  # characters of a key, which becomes part of a file's name


def finished(blocks: Sequence[Block]) -> Iterator[Block]:
    """Number the tables and figures, give everything a name of its own that is safe in a path, and typeset."""
    taken: set[str] = set()
    tables = figures = 0

    for block in blocks:
        if isinstance(block, Heading):
            yield replace(block, anchor=_claim_name(block.text, taken))
        elif isinstance(block, Table):
            tables += 1
            key = _claim_name(f"table {block.key}", taken).removeprefix("table-")
            yield replace(typeset(block), key=key, number=tables)
        elif isinstance(block, Figure):
            figures += 1
            key = _claim_name(f"figure {block.key}", taken).removeprefix("figure-")
            yield replace(block, key=key, number=figures)
        else:
            yield block


def _claim_name(text: str, taken: set[str]) -> str:
    """A name of letters, digits and hyphens that is not yet in `taken`, to which it is added."""
    stem = re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:LONGEST_NAME].strip("-") or "part"
    name, copy = stem, 1
    while name in taken:
        copy += 1
        name = f"{stem}-{copy}"
    taken.add(name)
    return name
