"""Arrow columns to NumPy arrays and to text."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

KEPT_TYPES = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_nested)
BINARY_TYPES = (pa.binary(), pa.large_binary())
# Arrow has few functions for the views that polars writes.
WITHOUT_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
CONTROL_CHARACTER = r"[\x00-\x1f]"


def to_numpy(column: pa.ChunkedArray | pa.Array) -> NDArray[Any]:
    """Arrow's own conversion imports pandas where it is installed, which takes longer than a small audit."""
    if column.null_count or not len(column) or pa.types.is_boolean(column.type):
        return np.asarray(column)
    parts = [np.from_dlpack(chunk) for chunk in getattr(column, "chunks", [column]) if len(chunk)]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def is_text(column: pa.ChunkedArray) -> bool:
    """Whether the column holds strings."""
    return column.type in (pa.string(), pa.large_string())


def cell_text(value: object) -> str:
    """A cell as a text file would hold it."""
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e18:  # beyond, the digits are not meant
        return str(int(value))
    return str(value)


def text_column(values: Iterable[object]) -> pa.ChunkedArray:
    """Python values as a column of text."""
    return pa.chunked_array([[cell_text(value) for value in values]], pa.string())


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A plain column as text, of one type whatever it was."""
    return column.cast(pa.large_string())


def plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Numbers, booleans and lists stay. Other types become the text that a CSV file of the table would hold."""
    if getattr(column.type, "extension_name", None) == "arrow.uuid":
        return text_column(column.to_pylist())
    column = decoded(column)
    kind = column.type
    if is_text(column) or any(is_kind(kind) for is_kind in KEPT_TYPES):
        return column
    if kind in BINARY_TYPES or pa.types.is_fixed_size_binary(kind):
        return _bytes_as_text(column)
    text = column.cast(pa.string())
    if pa.types.is_decimal(kind):
        text = pc.replace_substring_regex(text, r"^0E-\d+$", "0")
    if pa.types.is_decimal(kind) or pa.types.is_timestamp(kind):
        # How many zeros trail depends on the type, which may differ between files.
        text = pc.replace_substring_regex(text, r"(?:\.0+|(\.\d*[1-9])0+)(Z|[-+]\d{4})?$", r"\1\2")
        text = pc.replace_substring_regex(text, r" 00:00:00$", "")
    return text


def decoded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The values themselves, in place of a dictionary's codes, an extension's wrapping or a view."""
    if pa.types.is_dictionary(column.type):
        kind = decoded(pa.chunked_array([], column.type.value_type)).type
        chunks = [decoded(pa.chunked_array([chunk.dictionary])).take(chunk.indices) for chunk in column.chunks]
        return pa.chunked_array([piece for chunk in chunks for piece in chunk.chunks], kind)
    if isinstance(column.type, pa.BaseExtensionType):
        return decoded(pa.chunked_array([chunk.storage for chunk in column.chunks], column.type.storage_type))
    if column.type in WITHOUT_VIEWS:
        return column.cast(WITHOUT_VIEWS[column.type])
    return column


def _bytes_as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Older writers store text as bytes. Other bytes, such as hashed ids, are written in hexadecimal."""
    if column.type in BINARY_TYPES:
        with suppress(pa.ArrowInvalid):
            text = as_text(column)
            if not pc.any(pc.match_substring_regex(text, CONTROL_CHARACTER)).as_py():
                return text
    return text_column(None if value is None else value.hex() for value in column.to_pylist())
