"""The short document for a pull-request comment."""

from dataclasses import replace

from reportlib.document.assemble import document_of
from reportlib.document.blocks import Block, Bullets, Document, Heading, Table, bullets, paragraph
from reportlib.document.context import Context, group_row
from reportlib.document.sections import features, summary

MOST_LINES = 56


def digest(context: Context) -> Document:
    blocks: list[Block] = list(summary.summary(context))
    if not context.audit.models:
        blocks += [block for block in features.features(context) if isinstance(block, Table)]
    blocks = [replace(block, level=3) if isinstance(block, Heading) else block for block in blocks]
    for most in range(20, 0, -1):
        short = [_shortened(block, most) for block in blocks]
        if 4 + sum(map(_lines, short)) <= MOST_LINES:
            break
    return document_of(context, short)


def _shortened(block: Block, most: int) -> Block:
    if isinstance(block, Table) and len(block.rows) > most + 1:
        more = group_row(f"and {len(block.rows) - most} more in the full report", block.width)
        return replace(block, rows=[*block.rows[:most], more])
    if isinstance(block, Bullets) and len(block.items) > most + 1:
        more_items = bullets([paragraph(f"And {len(block.items) - most} more in the full report.")]).items
        return replace(block, items=block.items[:most] + more_items)
    return block


def _lines(block: Block) -> int:
    if isinstance(block, Table):
        return len(block.rows) + 5 + 2 * bool(block.note)
    return len(block.items) + 1 if isinstance(block, Bullets) else 2
