"""The short document for a pull-request comment."""

import shlex
from dataclasses import replace

from reportlib.document.assemble import document_of, section_blocks
from reportlib.document.blocks import Block, Bullets, Document, Figure, Heading, Span, Table, bullets, paragraph
from reportlib.document.cells import group_row
from reportlib.document.context import Context

MOST_LINES = 56  # of Markdown: about a screen, so that the comment does not bury the discussion
MOST_ITEMS = 20  # in a table or list, even where there is room
# Lines of Markdown, blank ones included.
TITLE_LINES = 4
TABLE_FRAME_LINES = 5  # the caption and header
PARAGRAPH_LINES = 2


def digest(context: Context) -> Document:
    """The summary, with no figure, and its tables and lists cut short until it fits. The failed gates stay."""
    with context.printing():
        return document_of(context, _fitted([*_summary_blocks(context), *_how_to_list_cases(context)]))


def _summary_blocks(context: Context) -> list[Block]:
    blocks: list[Block] = [block for block in section_blocks("summary", context) if not isinstance(block, Figure)]
    if not context.audit.models:
        blocks += [block for block in section_blocks("features", context) if isinstance(block, Table)]
    return [replace(block, level=3) if isinstance(block, Heading) else block for block in blocks]


def _how_to_list_cases(context: Context) -> list[Block]:
    """The config's folder is left out, since a path may tell of the user."""
    path = context.plan.path
    if path is None or not any(model.rows for model in context.labelled):
        return []
    command = Span(shlex.join(["reportlib", "cases", path.name, "-o", "cases.csv"]), code=True)
    return [paragraph(f"To list the {context.units} behind the errors, run this beside the config: ", command)]


def _fitted(blocks: list[Block]) -> list[Block]:
    for most in range(MOST_ITEMS, 0, -1):
        short = [_shortened(block, most) for block in blocks]
        if TITLE_LINES + sum(map(_lines, short)) <= MOST_LINES:
            break
    return short


def _shortened(block: Block, most: int) -> Block:
    if isinstance(block, Table) and len(block.rows) > most + 1:
        more = group_row(f"and {len(block.rows) - most} more in the full report", block.width)
        return replace(block, rows=[*block.rows[:most], more])
    if isinstance(block, Bullets) and block.role != "breaches" and len(block.items) > most + 1:
        more_items = bullets([paragraph(f"And {len(block.items) - most} more in the full report.")]).items
        return replace(block, items=block.items[:most] + more_items)
    return block


def _lines(block: Block) -> int:
    if isinstance(block, Table):
        note_lines = PARAGRAPH_LINES if block.note else 0
        return TABLE_FRAME_LINES + len(block.rows) + note_lines
    if isinstance(block, Bullets):
        return len(block.items) + 1
    return PARAGRAPH_LINES
