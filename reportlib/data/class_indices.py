"""Classes that are stored by their position: as 0 to K−1, as LABEL_0, or as the 1 of a one-hot vector."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from reportlib.config.schema import Model
from reportlib.data.arrow import is_text
from reportlib.data.names import IS_POSITIVE, label_key
from reportlib.data.printed import are_ranges
from reportlib.data.queries import Query
from reportlib.data.sources import Sources
from reportlib.data.table import InputTable
from reportlib.data.truth_columns import MULTI_LABEL
from reportlib.errors import InputError, listed, quoted
from reportlib.numerals import parse_number

UNNAMED = "LABEL_"  # Hugging Face's prefix for a class that has no name


def read_one_hot_vectors(query: Query, sources: Sources) -> None:
    """Replace a truth of one-hot vectors by the position of each row's 1."""
    settings, name = query.settings, query.settings.truth
    if not name or (isinstance(settings, Model) and settings.labels):
        return
    for table in _tables_with(name, query, sources):
        cells = table.columns[name]
        if table.holds_vectors(name) and not (is_text(cells) and are_ranges(cells)):
            positions = _hot_positions(table, name)
            table.forget(name)
            table.columns[name] = positions


def _hot_positions(table: InputTable, name: str) -> pa.ChunkedArray:
    vectors = table.vectors(name)
    is_missing = np.isnan(vectors).all(axis=1)
    is_one_hot = (np.count_nonzero(vectors, axis=1) == 1) & (vectors.max(axis=1) == 1)
    wrong = ~is_one_hot & ~is_missing
    if wrong.any():
        row = int(wrong.argmax())
        raise InputError(
            f"{table.place(row, name)}: {quoted(table.cell(row, name))} is no class, and no one-hot vector with a "
            f"single 1. If these are the classes' scores, name the column under `scores`. {MULTI_LABEL}"
        )
    positions = pa.array(vectors.argmax(axis=1), mask=is_missing)
    classes = table.vector_classes(name)
    return pa.chunked_array([pa.array(classes).take(positions) if classes else positions])


def name_positions(query: Query, classes: Sequence[str], sources: Sources) -> None:
    """Where the truth or the answers count the config's `classes` from 0, have them read as those classes."""
    settings = query.settings
    predicted = settings.predicted if isinstance(settings, Model) else None
    truth_counts = False
    for column in filter(None, (settings.truth, predicted)):
        tables = _tables_with(column, query, sources)
        for table in tables if column == settings.truth else tables[:1]:
            names = _names_by_position(table, column, classes, counts_from_0=truth_counts and column == predicted)
            if names:
                _record(table, column, names)
                truth_counts = True


def _tables_with(column: str, query: Query, sources: Sources) -> list[InputTable]:
    tables = dict.fromkeys(sources.table(settings) for settings in (query.settings, query.base) if settings)
    return [table for table in tables if column in table]


def _names_by_position(table: InputTable, column: str, classes: Sequence[str], counts_from_0: bool) -> dict[str, str]:
    """Each class under the label that stands for it; or nothing, unless that is the only way to read the column."""
    stored = set(table.stored_labels(column).keys)
    if not stored.isdisjoint(map(label_key, classes)):
        return {}
    unnamed = {f"{UNNAMED}{position}": name for position, name in enumerate(classes)}
    if not stored.isdisjoint(map(label_key, unnamed)):
        return unnamed
    may_count_from_1 = not counts_from_0 and "0" not in stored
    if may_count_from_1 or _give_numbers_another_meaning(classes):
        return {}
    return {str(position): name for position, name in enumerate(classes)}


def _give_numbers_another_meaning(classes: Sequence[str]) -> bool:
    """Whether a class is a number, or the first is yes or true, for which 1 stands and not 0."""
    return IS_POSITIVE.get(label_key(classes[0]), False) or any(parse_number(name) is not None for name in classes)


def _record(table: InputTable, column: str, names: dict[str, str]) -> None:
    earlier = table.class_names.setdefault(column, names)
    if earlier != names:
        raise InputError(
            f"{table.column_place(column)}: it numbers the classes, but `classes` is "
            f"{listed(earlier.values())} in one place and {listed(names.values())} in another. Store their names."
        )
