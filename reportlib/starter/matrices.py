"""A confusion matrix that was saved as a table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from reportlib import limits
from reportlib.config.classes import CELLS
from reportlib.data.names import label_key
from reportlib.data.readers.files import read_table
from reportlib.data.readers.totals import is_total_label
from reportlib.data.table import InputTable
from reportlib.starter import vocabulary
from reportlib.starter.columns import Column, words_of
from reportlib.starter.files import File
from reportlib.starter.settings import Choice, Question, Setting, Value

Grid = dict[str, dict[str, str]]  # a row's class to a column's class to the count
ModelEntry = list[Setting]  # one of `models`

AXIS_WORDS = vocabulary.TRUTH | vocabulary.PREDICTION | vocabulary.LABEL


def matrix_models(path: Path, file: File) -> list[ModelEntry]:
    """The models of a file that holds counts in place of cases; none for any other file."""
    table = file.table
    if table.length > limits.CLASSES + 1:
        return []
    return list(_rows_of_four_cells(file)) or list(_grid(path, table, file))


def _rows_of_four_cells(file: File) -> Iterator[ModelEntry]:
    """Columns tp, fn, fp and tn, with a row for each model."""
    cells = {column.name.casefold(): column for column in file.columns if column.holds_counts}
    if not cells.keys() >= set(CELLS) or max(cells[cell].numbers.max() for cell in CELLS) <= 1:
        return  # with only 0 and 1, they mark each case's cell
    names = next(
        (column for column in file.columns if column.distinct == file.table.length and not column.is_numeric), None
    )
    for row in range(cells["tp"].table.length):
        name = names.table.cell(row, names.name) if names else f"{file.stem} {row + 1}"
        counts = {cell: str(int(cells[cell].numbers[row])) for cell in CELLS}
        yield [Setting("name", name), Setting("counts", counts)]


def _grid(path: Path, table: InputTable, file: File) -> Iterator[ModelEntry]:
    """A row and a column for each class. Tools differ in which is the real one, so only the names can tell."""
    corner = table.header[0].strip()
    columns = [column for column in file.columns if not is_total_label(column.name)]
    if len(columns) + 2 < table.length or not all(column.holds_counts for column in columns[1:]):
        return
    is_all_counts = corner and len(columns) == table.length and columns[0].holds_counts
    if is_all_counts and not is_total_label(table.cell(table.length - 1, corner)):
        row_names, corner = [column.name for column in columns], ""
    else:
        row_names = _first_column(path, table)
        columns = [column for column in columns if column.name != corner]
    counts = _counts(row_names, columns)
    if not counts:
        return
    rows_are_real = _rows_are_real(corner, row_names, columns)
    yield [Setting("name", file.stem), *_settings(counts, rows_are_real)]


def _first_column(path: Path, table: InputTable) -> list[str]:
    name = table.header[0].strip()
    if name not in table:  # a column with no name is read only when asked for
        table = read_table(path, replace(table.request, columns={name, *table.columns}))
    return [table.cell(row, name).strip() for row in range(table.length)] if name in table else []


def _counts(row_names: Sequence[str], columns: Sequence[Column]) -> Grid | None:
    """The cells, if the rows and the columns name the same classes."""
    rows = {label_key(_class_in(name)): row for row, name in enumerate(row_names) if not is_total_label(name)}
    by_key = {label_key(_class_in(column.name)): column for column in columns if column.holds_counts}
    if len(by_key) < 2 or rows.keys() != by_key.keys() or len(by_key) != len(columns):
        return None
    if max(column.numbers.max() for column in columns) <= 1:  # a few rows of labels, which happen to be square
        return None
    names = {key: _class_in(column.name) for key, column in by_key.items()}
    return {
        names[row_key]: {names[key]: str(int(column.numbers[rows[row_key]])) for key, column in by_key.items()}
        for row_key in by_key
    }


def _class_in(name: str) -> str:
    """`Actual Negative` and `pred_cat` without their first word."""
    words = words_of(name)
    if len(words) < 2 or words[0] not in AXIS_WORDS:
        return name
    return name[name.casefold().find(words[0]) + len(words[0]) :].strip(" _:.=-")


def _rows_are_real(corner: str, row_names: Sequence[str], columns: Sequence[Column]) -> bool | None:
    """By the first word of the rows' names, of the columns' names, or of the corner: `actual \\ predicted`."""
    names = [(row_names[0], True), (columns[0].name, False)]
    for name, is_row in [(name, is_row) for name, is_row in names if _class_in(name) != name] + [(corner, True)]:
        if row_names[0] == columns[0].name and name != corner:
            continue
        first_word = set(words_of(name)[:1])
        if first_word & (vocabulary.TRUTH | vocabulary.PREDICTION):
            return is_row == bool(first_word & vocabulary.TRUTH)
    return None


def _settings(counts: Grid, rows_are_real: bool | None) -> Iterator[Setting]:
    transposed = {column: {row: counts[row][column] for row in counts} for column in counts}
    if len(counts) == 2 and not _positive_first(counts):
        yield Setting(
            "positive", Question("Which class is positive?", [Choice(name, "a class of the matrix") for name in counts])
        )
    if rows_are_real is None:
        choices = [
            Choice(_as_value(counts), "the rows are the real classes, as in scikit-learn", label="rows"),
            Choice(_as_value(transposed), "the columns are, as in caret", label="columns"),
        ]
        yield Setting("counts", Question("Which way round is the matrix?", choices))
    else:
        yield Setting("counts", _as_value(counts if rows_are_real else transposed))


def _positive_first(counts: Grid) -> list[str]:
    """The two classes, if convention says which is positive."""
    by_side = {vocabulary.SIDES.get(label_key(name)): name for name in counts}
    return [by_side[True], by_side[False]] if len(counts) == 2 and by_side.keys() == {True, False} else []


def _as_value(counts: Grid) -> Value:
    classes = _positive_first(counts)
    cells = [counts[real][estimated] for real in classes for estimated in classes]
    return dict(zip(CELLS, cells, strict=True)) if classes else counts
