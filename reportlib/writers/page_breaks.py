"""Where a page may not end, in LaTeX, Word and PDF alike."""

from collections.abc import Sequence
from itertools import chain, pairwise

from reportlib.document.blocks import Block, Cell, Figure, Heading, Paragraph, Table
from reportlib.writers.assets import Assets
from reportlib.writers.paper_tables import row_groups

SHORT_RUN = 8  # so many rows, as a table or a group, are not broken across pages
SHORT_GROUP = 10  # lines; a taller group would leave much of a page blank
SHORT_TABLE = 24  # lines, with its groups' titles; such a table is not broken between its groups either
ROWS_AT_A_BREAK = 2  # the fewest that a longer run leaves on either page
LONGEST_INTRODUCTION = 400  # characters; more is enough text to stand under a heading alone
PAGE_HIGH = 480  # points; a figure of two thirds of the page


def in_order_of_pages(blocks: Sequence[Block], assets: Assets, kind: str) -> list[Block]:
    """Without floats, a page-high figure leaves the page before it blank, unless the table after it fills that."""
    ordered = list(blocks)
    for place, (block, following) in enumerate(pairwise(blocks)):
        is_page_high = isinstance(block, Figure) and assets.picture(block, kind).whole.height > PAGE_HIGH
        if is_page_high and isinstance(following, Table):
            ordered[place : place + 2] = following, block
    return ordered


def introductions(blocks: Sequence[Block]) -> set[int]:
    """The places of the few lines between a heading and a table, figure or subheading, which stay with what follows.

    Left behind, they and their heading would stand above blank space.
    """
    held: set[int] = set()
    pending: list[int] = []
    length, heading = 0, None
    for place, block in enumerate(blocks):
        if isinstance(block, Paragraph) and block.role != "quote":
            pending.append(place)
            length += sum(len(span.text) for span in block.spans)
            continue
        if heading and length <= LONGEST_INTRODUCTION and _is_part_of(heading, block):
            held.update(pending)
        pending, length, heading = [], 0, block if isinstance(block, Heading) else None
    return held


def _is_part_of(heading: Heading, block: Block) -> bool:
    return isinstance(block, Table | Figure) or (isinstance(block, Heading) and block.level > heading.level)


def unbroken_runs(table: Table, parts_tall_groups: bool = False) -> list[list[Sequence[Cell]]]:
    """The rows and the foot, in runs that no page break should part.

    `parts_tall_groups` suits a format that has no floats to fill a page, and repeats a group's title on the next.
    """
    runs: list[list[Sequence[Cell]]] = []
    groups = row_groups(table)
    for heading, rows in groups:
        is_tall = parts_tall_groups and heading is not None and _lines(rows) > SHORT_GROUP
        breaks = _breaks(rows) if is_tall or len(rows) > SHORT_RUN else []
        first, *others = (rows[start:end] for start, end in pairwise([0, *breaks, len(rows)]))
        runs += [[heading, *first] if heading else first, *others]
    runs[-1] += table.foot
    if len(groups) > 1 and _lines(table.rows) <= SHORT_TABLE:
        return [list(chain(*runs))]
    return runs


def _lines(rows: Sequence[Sequence[Cell]]) -> int:
    return sum(max(bool(cell.text) + len(cell.notes) for cell in row) for row in rows)


def _breaks(rows: Sequence[Sequence[Cell]]) -> Sequence[int]:
    """The places of a group's rows that may open a page."""
    # In a transposed table, a row of notes alone, such as "cross-validated", tells what the rows below it are.
    subheadings = [place for place, row in enumerate(rows) if not any(cell.text for cell in row)]
    if any(subheadings):
        return [place for place in subheadings if place]
    return range(len(subheadings) + ROWS_AT_A_BREAK, len(rows) - ROWS_AT_A_BREAK + 1)
