"""A table of estimates turned, so that its rows' names, such as models, head the columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportlib.document.blocks import Cell, Row, Table
from reportlib.document.cells import ROLE_WORDS
from reportlib.document.phrases import capitalised
from reportlib.writers.table_shapes import centred, label_columns, placed, row_groups

Layer = list[Sequence[Cell]]  # rows that become one column each
Group = tuple[Sequence[Cell] | None, list[Layer]]  # with its heading


def transpositions(table: Table) -> Iterator[Table]:
    """The ways to turn the table, the plainest first. There are none unless all its groups name the same rows."""
    rows = [row for _, members in row_groups(table) for row in members]
    is_grid = not table.foot and label_columns(table) == 1 and all(len(row) == table.width for row in rows)
    if not (is_grid and all(row[0].text for row in rows) and any(cell.bounds for row in rows for cell in row)):
        return
    groups = row_groups(table)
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
    names = [centred(row[0]) for row in all_layers[0]]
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
                body.append([titles[column - 1], *(centred(row[column]) for row in layer)])
    head = [[Cell(table.across), *names]]
    if all(name.model is None for name in names):  # a fold's number, say, does not tell what it is
        head.insert(0, [Cell(), replace(table.head[-1][0], align="center", span=len(names))])
    return replace(table, head=head, rows=body)


def _subheading(layer: Layer, is_one_of_several: bool) -> Row:
    """The notes of its rows' names. What tells the layer from the others stands at the left, over the measures."""
    roles = {cell.record.role for row in layer for cell in row[1:] if cell.record}
    kind = ROLE_WORDS.get(roles.pop(), "") if is_one_of_several and len(roles) == 1 else ""
    title = Cell(notes=(f"{capitalised(kind)}:",)) if kind else Cell()
    return [title, *(Cell(notes=tuple(note for note in row[0].notes if note != kind), align="center") for row in layer)]


def _filled_columns(layer: Layer) -> list[int]:
    return [column for column in range(1, len(layer[0])) if any(row[column].text or row[column].notes for row in layer)]


def _titles(table: Table) -> list[Cell]:
    """Those of the columns of values, each with the titles that stand over it."""
    words: list[list[str]] = [[] for _ in range(table.width)]
    for row in table.head:
        for first, cell in placed(row):
            for column in range(first, first + cell.span):
                words[column] += [cell.text] if cell.text else []
    cells = [cell for cell in table.head[-1] for _ in range(cell.span)]
    titles = [
        replace(cell, text=": ".join(texts), align="left", span=1) for cell, texts in zip(cells, words, strict=True)
    ]
    return titles[1:]
