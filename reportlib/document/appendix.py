"""A study's detailed tables go to an appendix, since paper cannot fold them away."""

from collections.abc import Mapping, Sequence
from itertools import chain

from reportlib.document.blocks import Block, Heading, Paragraph, Span, Table, paragraph

APPENDIX = "Appendix"


def with_appendix(opening: Sequence[Block], sections: Mapping[str, Sequence[Block]]) -> list[Block]:
    """The sections under their headings, each with a pointer to its folded tables, which follow them all."""
    body = list(opening)
    appendix: list[Block] = []
    everything = chain(opening, *sections.values())
    last_number = sum(isinstance(block, Table) and not block.folded for block in everything)
    for title, section in sections.items():
        kept = [block for block in section if not _is_detail(block)]
        moved = [block for block in section if _is_detail(block)]
        if kept:
            body += [Heading(title), *kept]
        if kept and moved:
            body.append(_pointer(last_number + 1, last_number + len(moved)))
        if moved:
            appendix += [Heading(title, level=2), *moved]
        last_number += len(moved)
    return [*body, Heading(APPENDIX), *appendix] if appendix else body


def _is_detail(block: Block) -> bool:
    return isinstance(block, Table) and block.folded


def _pointer(first: int, last: int) -> Paragraph:
    if first == last:
        tables, verb = f"Table {first}", "has"
    else:
        tables, verb = f"Tables {first} {'and' if last == first + 1 else 'to'} {last}", "have"
    return paragraph(Span(tables, table=first), f", in the appendix, {verb} more detail.", role="small")
