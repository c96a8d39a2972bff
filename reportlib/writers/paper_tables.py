"""A table as LaTeX, Word and PDF set it: each estimate as 0.74 (0.69–0.78), and never in smaller type.

A table too wide for that is transposed. Failing that it has its intervals beneath, and failing that it is split.
In the tables that come out, a cell's notes no longer hold its `bounds`: a writer sets them after the text.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from reportlib.document.blocks import Cell, Row, Table
from reportlib.writers.table_shapes import centred, label_columns, placed
from reportlib.writers.transposing import transpositions
from reportlib.writers.widths import Needs, bracketed, column_needs, column_shares, total

PAGE = 55  # em of a table's type across A4 or a journal's page


class Part(NamedTuple):
    """A table, or some of its columns, with what they need."""

    table: Table
    columns: list[Needs]


def arranged(table: Table, narrowest: float = PAGE) -> list[Part]:
    """The table in parts that fit a page as narrow as `narrowest`, if intervals may drop beneath their values."""

    def fits(part: Part) -> bool:
        needs = total(part.columns)
        return needs.snug <= PAGE and needs.least <= narrowest

    upright = _measured(_with_intervals_inline(table))
    if fits(upright):
        return [upright]
    for turned in map(_measured, transpositions(upright.table)):
        if fits(turned):
            return [turned]
    return _split(upright, narrowest)


def fitted(table: Table) -> Iterator[tuple[Table, list[float]]]:
    """Each part as it stands on a page of known width, with its columns' shares of that width."""
    parts = arranged(table)
    is_too_wide = any(total(part.columns).snug > PAGE for part in parts)
    for part in parts:
        if is_too_wide:
            rows = [[_with_interval_beneath(cell) for cell in row] for row in part.table.rows]
            part = _measured(replace(part.table, rows=rows))
        yield part.table, column_shares(part.columns, PAGE)


def _measured(table: Table) -> Part:
    return Part(table, column_needs(table))


def _with_intervals_inline(table: Table) -> Table:
    """Columns of estimates are centred, since their decimal points cannot line up at the right."""
    columns = {column for row in table.rows for column, cell in placed(row) if cell.bounds}
    has_signs = any(_has_sign(cell) for row in table.rows for cell in row)

    def inline(row: Sequence[Cell]) -> Row:
        cells = []
        for column, cell in placed(row):
            if cell.bounds:
                cell = replace(cell, notes=cell.notes[1:], align="center", pad="", among_signs=has_signs)
            elif column in columns and cell.span == 1:
                cell = centred(cell)
            cells.append(cell)
        return cells

    return replace(
        table, head=[*map(inline, table.head)], rows=[*map(inline, table.rows)], foot=[*map(inline, table.foot)]
    )


def _has_sign(cell: Cell) -> bool:
    return cell.bounds is not None and (cell.is_signed or cell.bounds[0].startswith("−"))


def _with_interval_beneath(cell: Cell) -> Cell:
    if cell.bounds is None:
        return cell
    return replace(cell, notes=(bracketed(cell), *cell.notes), bounds=None)


def _split(whole: Part, room: float) -> list[Part]:
    """The fewest parts that fit, of about as many columns each. All repeat the columns that name the rows."""
    table, columns = whole
    labels = label_columns(table)
    # Columns under one title stay together, unless it stands over them all.
    joined: set[int] = set()
    for row in table.head:
        for column, cell in placed(row):
            if cell.span < table.width - labels:
                joined.update(range(column + 1, column + cell.span))
    edges = [column for column in range(labels, table.width + 1) if column not in joined]
    blocks = len(edges) - 1
    if total(columns).least <= room or blocks < 2:
        return [whole]
    for count in range(2, blocks + 1):
        cuts = [edges[-(-index * blocks // count)] for index in range(count + 1)]
        parts = [[*range(labels), *range(start, end)] for start, end in pairwise(cuts)]
        if all(sum(columns[column].least for column in part) <= room for part in parts):
            break
    return [Part(_only_columns(table, set(part)), [columns[column] for column in part]) for part in parts]


def _only_columns(table: Table, kept: set[int]) -> Table:
    def cut(row: Sequence[Cell]) -> Row:
        spans = [(cell, len(kept.intersection(range(column, column + cell.span)))) for column, cell in placed(row)]
        return [cell if span == cell.span else replace(cell, span=span) for cell, span in spans if span]

    return replace(table, head=[*map(cut, table.head)], rows=[*map(cut, table.rows)], foot=[*map(cut, table.foot)])
