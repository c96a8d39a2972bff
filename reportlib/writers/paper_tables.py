"""A table as LaTeX, Word and PDF set it: each estimate as 0.74 (0.69–0.78), and never in smaller type.

A table too wide for that is transposed, unless that would make one long column of it. Failing that it has its
intervals beneath, and failing that it is split.
In the tables that come out, a cell's notes no longer hold its `bounds`: a writer sets them after the text.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from reportlib.document.blocks import Cell, Row, Table
from reportlib.document.cells import DASH, ROLE_WORDS
from reportlib.document.phrases import capitalised
from reportlib.writers.widths import Needs, bracketed, column_needs, column_shares, placed, total

PAGE = 55  # em of a table's type across A4 or a journal's page

Layer = list[Sequence[Cell]]  # rows that become one column each
Group = tuple[Sequence[Cell] | None, list[Layer]]  # with its heading

MOST_LABEL_COLUMNS = 2  # repeated in each part of a split table


class Part(NamedTuple):
    """A table, or some of its columns, with what they need."""

    table: Table
    columns: list[Needs]


def arranged(table: Table, narrowest: float = PAGE, may_turn: bool = True) -> list[Part]:
    """The table in parts that fit a page as narrow as `narrowest`, if intervals may drop beneath their values."""

    def fits(part: Part) -> bool:
        needs = total(part.columns)
        return needs.snug <= PAGE and needs.least <= narrowest

    upright = _measured(_with_intervals_inline(table))
    if fits(upright):
        return [upright]
    parts = _split(upright, narrowest)
    for turned in map(_measured, _transpositions(upright.table) if may_turn else ()):
        is_one_long_column = turned.table.width == 2 and len(row_groups(table)) > 1
        if fits(turned) and not (is_one_long_column and len(parts) == 1):
            return [turned]
    return parts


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
    """Each interval after its value. Such columns are centred, since decimal points cannot line up at the right."""
    columns = {column for row in table.rows for column, cell in placed(row) if cell.bounds}
    has_signs = any(_has_sign(cell) for row in table.rows for cell in row)

    def inline(row: Sequence[Cell]) -> Row:
        cells = []
        for column, cell in placed(row):
            if cell.bounds:
                cell = replace(cell, notes=cell.notes[1:], align="center", pad="", among_signs=has_signs)
            elif column in columns and cell.span == 1:
                cell = _centred(cell)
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
    labels = _label_columns(table)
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


def _transpositions(table: Table) -> Iterator[Table]:
    """The ways to turn the table so that its rows' names, such as models, head the columns, the plainest first.

    There are none unless all its groups name the same rows.
    """
    groups = row_groups(table)
    rows = [row for _, members in groups for row in members]
    is_grid = not table.foot and _label_columns(table) == 1 and all(len(row) == table.width for row in rows)
    if not (is_grid and all(row[0].text for row in rows) and any(cell.bounds for row in rows for cell in row)):
        return
    whole: list[Group] = [(heading, [members]) for heading, members in groups]
    layered: list[Group] = [(heading, _layers(members)) for heading, members in groups]
    for candidate in [whole] if layered == whole else [whole, layered]:
        names = {tuple(row[0].text for row in layer) for _, layers in candidate for layer in layers}
        if len(names) == 1:
            yield _turned(table, candidate)


def _layers(rows: Layer) -> list[Layer]:
    """Each name's first row, then each name's second: a model may have an apparent and a cross-validated one."""
    layers: list[Layer] = [[]]
    seen: Counter[str] = Counter()
    for row in rows:
        name = row[0].text
        if seen[name] == len(layers):
            layers.append([])
        layers[seen[name]].append(row)
        seen[name] += 1
    return layers


def _turned(table: Table, groups: Sequence[Group]) -> Table:
    all_layers = [layer for _, layers in groups for layer in layers]
    names = [_centred(row[0]) for row in all_layers[0]]
    notes_differ = len({tuple(row[0].notes for row in layer) for layer in all_layers}) > 1
    if notes_differ:  # such as each data set's n, which then gets a row
        names = [replace(name, notes=()) for name in names]
    titles = _titles(table)
    body: list[Row] = []
    for heading, layers in groups:
        if heading:
            body.append([replace(heading[0], span=len(names) + 1)])
        # Notes such as "apparent" stand over the measures that the layers share, and not over an AUC before them.
        first_shared = min(_filled_columns(layers[-1]), default=0)
        for layer in layers:
            for column in _filled_columns(layer):
                if column == first_shared and notes_differ and any(row[0].notes for row in layer):
                    body.append(_subheading(layer, is_one_of_several=len(layers) > 1))
                body.append([titles[column - 1], *(_centred(row[column]) for row in layer)])
    head = [[Cell(table.across), *names]]
    if all(name.model is None for name in names):  # a fold's number, say, does not tell what it is
        head.insert(0, [Cell(), replace(table.head[-1][0], align="center", span=len(names))])
    return replace(table, head=head, rows=body)


def _subheading(layer: Layer, is_one_of_several: bool) -> Row:
    """A row of the notes under a layer's names. What tells it from other layers stands at the left."""
    roles = {cell.record.role for row in layer for cell in row[1:] if cell.record}
    kind = ROLE_WORDS.get(roles.pop(), "") if is_one_of_several and len(roles) == 1 else ""
    title = Cell(notes=(f"{capitalised(kind)}:",)) if kind else Cell()
    return [title, *(Cell(notes=tuple(note for note in row[0].notes if note != kind), align="center") for row in layer)]


def _filled_columns(layer: Layer) -> list[int]:
    """A column of dashes, for a measure that does not apply, is as empty as one of blanks."""
    columns = range(1, len(layer[0]))
    return [at for at in columns if any(row[at].text not in ("", DASH) or row[at].notes for row in layer)]


def _titles(table: Table) -> list[Cell]:
    """The titles of the columns of values, each with those that stand over it."""
    return [
        replace(stack[-1], text=": ".join(cell.text for cell in stack if cell.text), align="left", span=1)
        for stack in table.headings[1:]
    ]


def is_group_heading(row: Sequence[Cell]) -> bool:
    return row[0].tone == "group"


def row_groups(table: Table) -> list[tuple[Sequence[Cell] | None, list[Sequence[Cell]]]]:
    """Each heading with its rows. Rows that come before any heading have None."""
    groups: list[tuple[Sequence[Cell] | None, list[Sequence[Cell]]]] = []
    for row in table.rows:
        if is_group_heading(row):
            groups.append((row, []))
        elif groups:
            groups[-1][1].append(row)
        else:
            groups.append((None, [row]))
    return groups or [(None, [])]


def _centred(cell: Cell) -> Cell:
    return cell if cell.align == "center" else replace(cell, align="center", pad="")


def _label_columns(table: Table) -> int:
    """How many columns at the left name the row."""
    titles = table.head[-1][1:MOST_LABEL_COLUMNS]
    return 1 + sum(title.align == "left" for title in titles)
