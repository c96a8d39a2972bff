"""The table builder: records in rows, columns and sections, with the notes that follow from them."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby
from typing import NamedTuple

from reportlib.document.blocks import Cell, Row, Table
from reportlib.document.cells import NOT_APPLICABLE, ROLE_WORDS, name_cell, record_cell
from reportlib.document.context import Context
from reportlib.document.layout import MOST_COLUMNS, batches, grouped
from reportlib.document.notes import notes_on
from reportlib.document.phrases import level_title, sentences
from reportlib.document.vocabulary import NO_WORDS, in_chosen_nouns, model_noun
from reportlib.metrics import METRICS
from reportlib.results.model import ModelResult
from reportlib.results.profiles import PROFILES
from reportlib.results.records import Record, Role, level_of

# What a measure is set against, in the row under it.
TRIVIAL_MODELS = {
    "majority_accuracy": "Always guessing the largest class",
    "constant_loss": "Always giving each label its commoner answer",
}


class Dimension(NamedTuple):
    """One way to tell records apart, which can run down a table or across it."""

    key: Callable[[Record], Hashable]
    heading: Callable[[Record], Sequence[Cell]]  # of one key: side by side in a row, or stacked over a column
    titles: Sequence[str] = ()  # over those cells, where it runs down
    is_measure: bool = False


UNDIVIDED = Dimension(lambda record: None, lambda record: ())


def table(
    context: Context,
    key: str,
    title: str,
    records: Sequence[Record],
    *,
    rows: Dimension | None = None,
    columns: Dimension | None = None,
    sections: Dimension | None = None,
    cell: Callable[[Record], Cell] | None = None,
    notes: Iterable[str] = (),
    folded: bool = False,
) -> Table:
    """A cell for each record, by default its value over its interval. The caption is the title, and names the level.

    The usual form has a row for each model, a column for each measure, and a section for each data set.
    A lone data set is named in the caption.
    """
    rows, columns = rows or each_model(context), columns or each_measure(context)
    if sections is None and len({record.dataset for record in records}) == 1:
        dataset = context.dataset_name(records[0].dataset)
        sections, title = UNDIVIDED, f"{title} ({dataset})" if dataset else title
    sections = sections or each_dataset(context)
    make_cell = cell or partial(record_cell, context)
    by_column = grouped(records, columns.key)
    by_row = grouped(records, lambda record: (sections.key(record), rows.key(record)))
    column_keys = _merged([columns.key(record) for record in row] for row in by_row.values())
    width = len(rows.titles) + len(column_keys)
    has_both_roles = any(record.role is Role.APPARENT for record in records)

    def missing(*neighbours: Record) -> Cell:
        """Beside the apparent values, what needs no threshold is not given again."""
        is_repeat = has_both_roles and any(record.role is Role.CROSS_VALIDATED for record in neighbours)
        return Cell() if is_repeat else NOT_APPLICABLE

    body: list[Row] = []
    alignments: dict[Hashable, str] = {}
    for section in grouped(records, sections.key).values():
        body += [[replace(heading, span=width, tone="group")] for heading in sections.heading(section[0])]
        section_rows = _in_rows(section, rows, columns)
        for row, stub in zip(section_rows, _stubs(section_rows, rows), strict=True):
            cells = {columns.key(record): make_cell(record) for record in row}
            alignments |= {column: one.align for column, one in cells.items()}
            values = [cells.get(column) or missing(row[0], by_column[column][0]) for column in column_keys]
            body.append([*stub, *values])
    headings = [[replace(one, align=alignments[at]) for one in columns.heading(by_column[at][0])] for at in column_keys]
    has_intervals = any(one.low is not None for one in chain(*body))
    caption = f"{title}, with {context.interval}s." if has_intervals else f"{title}."
    note = sentences(*notes, *notes_on(context, records, has_full_names=rows.is_measure))
    head = _head(rows.titles, headings)
    return Table(key, caption, head, body, note=note, folded=folded, lists_measures=rows.is_measure)


def _in_rows(records: Sequence[Record], rows: Dimension, columns: Dimension) -> list[list[Record]]:
    """Each row's records. The rows are in the order in which the columns have them."""
    by_row = grouped(records, rows.key)
    return [by_row[key] for key in _merged(list(map(rows.key, one)) for one in grouped(records, columns.key).values())]


def _stubs(each_row: Sequence[Sequence[Record]], rows: Dimension) -> Iterator[Row]:
    """The cells that name each row. Of several, the first is left blank where it would repeat the one above."""
    above = None
    for record, *_ in each_row:
        first, *others = rows.heading(record)
        yield [Cell() if others and first == above else first, *others]
        above = first


def _merged(orders: Iterable[Sequence[Hashable]]) -> list[Hashable]:
    """Every key once. One that an earlier list lacks goes before the next that it has, or else last."""
    merged: list[Hashable] = []
    known: set[Hashable] = set()
    for order in orders:
        new: list[Hashable] = []
        for key in dict.fromkeys(order):
            if key not in known:
                new.append(key)
            elif new:
                place = merged.index(key)
                merged[place:place], new = new, []
        merged += new
        known.update(order)
    return merged


def _head(titles: Sequence[str], headings: Sequence[Sequence[Cell]]) -> list[Row]:
    """Neighbours with the same upper heading share it."""
    *upper, lowest = zip(*headings, strict=True) if headings else [()]
    head = []
    for row in upper:
        spanning = [replace(cell, span=len(list(same)), align="center") for cell, same in groupby(row)]
        head.append([*(Cell() for _ in titles), *spanning])
    return [*head, [*map(Cell, titles), *lowest]]


def each_measure(context: Context, titles: Mapping[str, str] = NO_WORDS) -> Dimension:
    """Under its title, unless `titles` has another for its key."""

    def heading(record: Record) -> list[Cell]:
        own_title = None if record.role is Role.RATIO else titles.get(record.measure)
        return [Cell(own_title or context.title(record))]

    return Dimension(lambda record: (record.measure, record.role is Role.RATIO), heading, ["Measure"], is_measure=True)


def each_model(context: Context, name: Callable[[ModelResult], Cell] | None = None, by_role: bool = False) -> Dimension:
    """`name` makes a result's heading. `by_role` sets its apparent and its cross-validated values apart."""

    def heading(record: Record) -> list[Cell]:
        model = context.result(record)
        cell = name(model) if name else Cell(model.name, model=context.style(model))
        if not (by_role and record.role in ROLE_WORDS):
            return [cell]
        if record.role is Role.CROSS_VALIDATED:  # the line before has the details
            cell = replace(cell, notes=(), saved=None)
        saved = cell.saved and (*cell.saved, ("note", ROLE_WORDS[record.role]))
        return [replace(cell, notes=(*cell.notes, ROLE_WORDS[record.role]), saved=saved)]

    return Dimension(
        lambda record: (record.key, by_role and record.role is Role.CROSS_VALIDATED), heading, [model_noun().title]
    )


def each_level(title: str, name: Callable[[Record], Cell] | None = None) -> Dimension:
    def heading(record: Record) -> list[Cell]:
        return [name(record) if name else Cell(level_title(level_of(record)))]

    return Dimension(lambda record: record.level, heading, [title])


def each_place(title: str, name: Callable[[float], str]) -> Dimension:
    return Dimension(lambda record: record.at, lambda record: [Cell(name(record.at or 0))], [title])


def each_dataset(context: Context) -> Dimension:
    """For a table's sections. A report's only data set needs no heading."""

    def heading(record: Record) -> list[Cell]:
        name = context.dataset_name(record.dataset)
        return [Cell(name)] if name else []

    return Dimension(lambda record: record.dataset, heading)


def each_result(context: Context) -> Dimension:
    """For a table's sections. A report's only result needs no heading."""

    def heading(record: Record) -> list[Cell]:
        return [name_cell(context, context.result(record))] if len(context.audit.models) > 1 else []

    return Dimension(lambda record: record.key, heading)


def crossed(outer: Dimension, inner: Dimension) -> Dimension:
    """Each of the inner one within each of the outer."""
    return Dimension(
        lambda record: (outer.key(record), inner.key(record)),
        lambda record: [*outer.heading(record), *inner.heading(record)],
        [*outer.titles, *inner.titles],
    )


def measure_tables(
    context: Context, key: str, title: str, records: Sequence[Record], notes: Sequence[str] = ()
) -> Iterator[Table]:
    """Many measures of one task. They run down if the results fit across a page, and otherwise across, in batches."""
    results = each_model(context, partial(name_cell, context), by_role=True)
    if not records:
        return
    if len({results.key(record) for record in records}) < MOST_COLUMNS:
        rows = Dimension(lambda record: record.measure, partial(_defined, context), ["Measure"], is_measure=True)
        yield table(context, key, title, records, rows=rows, columns=results, sections=UNDIVIDED, notes=notes)
        return
    keys = [measure for measure in METRICS if any(record.measure == measure for record in records)]
    for place, batch in enumerate(batches(keys, MOST_COLUMNS)):
        of_batch = _without_lone_roles([record for record in records if record.measure in batch])
        heading, rows = f"{title}, continued" if place else title, each_model(context, by_role=True)
        yield table(context, key, heading, of_batch, rows=rows, notes=() if place else notes)


def _without_lone_roles(records: Sequence[Record]) -> list[Record]:
    """A value is called apparent only beside a cross-validated one."""
    tuned = {record.key for record in records if record.role is Role.CROSS_VALIDATED}
    return [
        replace(record, role=Role.REPORTED) if record.role is Role.APPARENT and record.key not in tuned else record
        for record in records
    ]


def _defined(context: Context, record: Record) -> list[Cell]:
    """A measure's full name, over its definition."""
    model, key = context.result(record), record.measure
    if key not in METRICS:
        return [Cell(TRIVIAL_MODELS[key])]
    formula = PROFILES[model.task].formulas.get(key) or in_chosen_nouns(METRICS[key].formula)
    # Refusals are in no cell of the matrix, so formulas of its cells would not give the values.
    has_refusals = record.role is not Role.ANSWERED and any(one.abstains for one in context.labelled)
    has_formula = context.explains and not (has_refusals and METRICS[key].family == "matrix")
    return [Cell(context.words.name(key, model.task), (formula,) if has_formula else ())]
