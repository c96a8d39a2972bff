"""A column with several scores in each cell, as a matrix: lists, Spark's vectors, and records that name classes."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportlib import limits
from reportlib.data.arrow import (
    CellError,
    cell_text,
    decoded,
    is_list,
    is_present,
    is_text,
    list_items,
    list_lengths,
    plain,
    refuse_cells,
    to_numpy,
)
from reportlib.data.numbers import parse_numbers
from reportlib.data.printed import NOT_A_VECTOR, is_vector_text, parse_vectors
from reportlib.stats.arrays import Flags, Floats, Ints

SPARK_FIELDS = {"type", "size", "indices", "values"}
PIPELINE_FIELDS = {"label", "score"}  # of each record that a Hugging Face pipeline returns


@dataclass(frozen=True, eq=False)
class Vectors:
    """One row of scores a cell. A missing cell is a row of NaN."""

    values: Floats
    classes: tuple[str, ...] | None = None  # if the cells name them


def holds_vectors(column: pa.ChunkedArray) -> bool:
    """Whether the cells hold several numbers each."""
    if is_text(column):
        return is_vector_text(column)
    column = without_single_lists(column)
    if is_list(column.type):
        items = list_items(column.slice(0, 0))
        return _is_numeric(items.type) or _field_names(items.type) >= PIPELINE_FIELDS or pa.types.is_map(column.type)
    names = _field_names(column.type)
    if is_spark_vector(column.type):
        return True
    return len(names) > 1 and not names >= PIPELINE_FIELDS and all(_is_numeric(field.type) for field in column.type)


def is_spark_vector(kind: pa.DataType) -> bool:
    """In JSON, a dense vector has only `type` and `values`."""
    return {"values"} < _field_names(kind) <= SPARK_FIELDS and is_list(kind.field("values").type)


def without_single_lists(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The items themselves, as long as every list has just one."""
    while is_list(column.type) and not pa.types.is_map(column.type):
        present = is_present(column)
        if (list_lengths(column)[present] != 1).any():
            break
        items = plain(list_items(column))
        column = items if present.all() else items.take(pa.array(np.cumsum(present) - 1, mask=~present))
    return column


def read_vectors(column: pa.ChunkedArray) -> Vectors:
    """Raises CellError at a cell that is no vector, or not as long as the others."""
    if is_text(column):
        column = parse_vectors(column)
    if is_list(column.type) and is_list(list_items(column.slice(0, 0)).type):  # a batch of one
        column = without_single_lists(column)
    if is_spark_vector(column.type):
        return Vectors(_from_spark(column))
    if pa.types.is_struct(column.type) and holds_vectors(column):
        return _from_record(column)
    if not is_list(column.type):
        raise CellError(0, NOT_A_VECTOR)
    items, lengths, present = list_items(column), list_lengths(column), is_present(column)
    if pa.types.is_map(column.type):
        return _from_pairs(pc.struct_field(items, [0]), pc.struct_field(items, [1]), lengths, present)
    if _field_names(items.type) >= PIPELINE_FIELDS:
        return _from_pairs(pc.struct_field(items, "label"), pc.struct_field(items, "score"), lengths, present)
    width = _common_length(lengths, present)
    values = _numbers(items, lengths).reshape(int(present.sum()), width)
    if present.all():
        return Vectors(values)
    matrix = np.full((len(column), width), np.nan, values.dtype)
    matrix[present] = values
    return Vectors(matrix)


def _field_names(kind: pa.DataType) -> set[str]:
    return {field.name for field in kind} if pa.types.is_struct(kind) else set()


def _is_numeric(kind: pa.DataType) -> bool:
    kinds = (pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal, pa.types.is_boolean)
    return any(is_kind(kind) for is_kind in kinds)


def _common_length(lengths: Ints, present: Flags) -> int:
    """The length that most vectors have, which all must have."""
    if not present.any():
        raise CellError(0, "is empty, as is every cell of this column.")
    found, uses = np.unique(lengths[present], return_counts=True)
    width = int(found[uses.argmax()])
    wrong = present & (lengths != width)
    if wrong.any():
        row = int(wrong.argmax())
        raise CellError(row, f"has a length of {lengths[row]:,}, but other vectors have {width:,}. Mend the row.")
    if not width:
        raise CellError(int(present.argmax()), NOT_A_VECTOR)
    return width


def _rows_of_items(lengths: Ints) -> Ints:
    return np.repeat(np.arange(lengths.size), lengths)


def _numbers(items: pa.ChunkedArray, lengths: Ints) -> Floats:
    """The items of all cells, end to end. `lengths` says how many are each cell's."""
    if pa.types.is_floating(items.type):
        return to_numpy(items)
    items = plain(items)
    if pa.types.is_nested(items.type):
        raise CellError(int((lengths > 0).argmax()), NOT_A_VECTOR)
    if not is_text(items):
        return to_numpy(items.cast(pa.float64(), safe=False))
    numbers = parse_numbers(items, ".", set)
    if (numbers == np.inf).any():
        raise CellError(int(_rows_of_items(lengths)[(numbers == np.inf).argmax()]), NOT_A_VECTOR)
    return numbers


def _from_spark(column: pa.ChunkedArray) -> Floats:
    """A sparse vector has a size, and indices for its values. A dense one has only values."""
    stored = decoded(pc.struct_field(column, "values"))
    lengths, present = list_lengths(stored), is_present(stored)
    sizes = np.full(len(column), np.nan)
    if "size" in _field_names(column.type):
        sizes = to_numpy(pc.struct_field(column, "size").cast(pa.float64()))
    is_sparse = present & ~np.isnan(sizes)
    if not is_sparse.any():
        return read_vectors(stored).values
    width = _common_length(np.where(is_sparse, sizes, lengths).astype(np.int64), present)
    if width > limits.CLASSES:  # such as hashed words, which would fill the memory once they were dense
        complaint = f"has {width:,} places, past the limit of {limits.CLASSES:,} classes. Is this the column of scores?"
        raise CellError(int(present.argmax()), complaint)
    values, rows = _numbers(list_items(stored), lengths), _rows_of_items(lengths)
    places = np.arange(rows.size) - (np.cumsum(lengths) - lengths)[rows]

    complaint = "is a sparse vector whose indices do not fit its size or its values."
    if "indices" not in _field_names(column.type) or not is_list(column.type.field("indices").type):
        raise CellError(int(is_sparse.argmax()), complaint)
    indices = pc.struct_field(column, "indices")
    refuse_cells(list_lengths(indices) != lengths * is_sparse, complaint)
    places[is_sparse[rows]] = np.nan_to_num(_numbers(list_items(indices), lengths * is_sparse), nan=-1)
    refuse_cells(np.bincount(rows, (places < 0) | (places >= width)) > 0, complaint)

    matrix = np.zeros((len(column), width), values.dtype)
    matrix[~present] = np.nan
    matrix[rows, places] = values
    return matrix


def _from_record(column: pa.ChunkedArray) -> Vectors:
    """Each cell is a record from class to score."""
    classes = tuple(field.name for field in column.type)
    fields = column.flatten()
    absent = np.column_stack([to_numpy(field.is_null()) for field in fields])
    _refuse_absent(absent, absent.sum(axis=1) < len(classes), classes)
    one_each = np.ones(len(column), int)
    return Vectors(np.column_stack([_numbers(field, one_each) for field in fields]), classes)


def _from_pairs(labels: pa.ChunkedArray, scores: pa.ChunkedArray, lengths: Ints, present: Flags) -> Vectors:
    """Each cell lists classes with their scores, in any order."""
    labels, rows = plain(labels), _rows_of_items(lengths)
    refuse_cells(np.bincount(rows, to_numpy(labels.is_null())) > 0, "has a score with no label.")
    width = _common_length(lengths, present)
    distinct = pc.unique(labels).sort()
    classes = tuple(map(cell_text, distinct.to_pylist()))
    places = to_numpy(pc.index_in(labels, distinct))
    if len(classes) > width:
        first = np.isin(np.arange(len(classes)), places[:width])
        raise _lacks(int(rows[0]), classes[first.argmin()])
    absent = np.ones((lengths.size, len(classes)), bool)
    absent[rows, places] = False
    _refuse_absent(absent, present, classes)
    refuse_cells(lengths > len(classes), "names a class twice.")
    values = _numbers(scores, lengths)
    matrix = np.full(absent.shape, np.nan, values.dtype)
    matrix[rows, places] = values
    return Vectors(matrix, classes)


def _refuse_absent(absent: Flags, present: Flags, classes: tuple[str, ...]) -> None:
    wrong = present & absent.any(axis=1)
    if wrong.any():
        row = int(wrong.argmax())
        raise _lacks(row, classes[absent[row].argmax()])


def _lacks(row: int, name: str) -> CellError:
    advice = "Save every class's score; in a Hugging Face pipeline, pass top_k=None."
    return CellError(row, f"has no score for the class {name!r}. {advice}")
