"""Fields inside records and lists, under dotted names such as output.label and choices.0.label."""

import re
from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from reportlib.data.arrow import decoded, is_list, list_items, list_lengths, value_column
from reportlib.data.names import normalised
from reportlib.data.table import ReadRequest
from reportlib.data.vectors import SPARK_FIELDS, is_spark_vector

ANY_PLACE = "{class}"
DEEPEST = 8  # dots in a name that is listed unasked; no tool nests its predictions deeper


class Fields:
    """Opens only the columns that a wanted name leads into; all that hold records, if everything is wanted."""

    def __init__(self, request: ReadRequest) -> None:
        self._wants_all = request.columns is None
        self._steps: dict[str, set[str]] = {}  # what follows each beginning of a wanted name
        for name in (*(request.columns or ()), *request.patterns):
            parts = normalised(name).split(".")
            for depth in range(1, len(parts)):
                self._steps.setdefault(".".join(parts[:depth]), set()).add(parts[depth])

    def opens(self, name: str) -> bool:
        """Whether a field of this column may be wanted."""
        if self._wants_all:
            return name.count(".") < DEEPEST
        return bool(self._steps) and bool(self._next_steps(name))

    def _next_steps(self, name: str) -> set[str]:
        """In a pattern such as choices.{class}.0, the braces stand for any place in a list."""
        key = normalised(name)
        return self._steps.get(key, set()) | self._steps.get(re.sub(r"(?<=\.)\d+$", ANY_PLACE, key), set())

    def opens_stored(self, field: pa.Field) -> bool:
        """Whether a column of this name and type must be loaded to learn its fields."""
        kind = getattr(field.type, "storage_type", field.type)
        if self._wants_all and is_list(kind) and not pa.types.is_map(kind):
            kind = kind.value_type
        return pa.types.is_nested(kind) and self.opens(field.name)

    def of_column(self, name: str, column: pa.ChunkedArray) -> dict[str, pa.ChunkedArray]:
        """The fields of an Arrow column, at every depth."""
        if not self.opens(name):
            return {}
        column = decoded(column)
        children = {}
        if pa.types.is_map(column.type):
            cells = [None if pairs is None else dict(pairs) for pairs in column.to_pylist()]
            return {key: value_column(values) for key, values in self.of_values(name, cells).items()}
        if pa.types.is_struct(column.type) and not (self._wants_all and is_spark_vector(column.type)):
            children = {field.name: child for field, child in zip(column.type, column.flatten(), strict=True)}
        elif is_list(column.type):
            longest = int(list_lengths(column).max(initial=0))
            indices = self._indices(name, longest, pa.types.is_struct(column.type.value_type))
            children = {str(index): _item(column, index) for index in indices}
        fields: dict[str, pa.ChunkedArray] = {}
        for step, child in children.items():
            fields |= {f"{name}.{step}": child, **self.of_column(f"{name}.{step}", child)}
        return fields

    def of_values(self, name: str, values: Sequence[object]) -> dict[str, list[object]]:
        """The fields of Python's dicts and lists, at every depth. A cell that lacks one has None there."""
        if not self.opens(name) or not any(issubclass(kind, Mapping | list) for kind in set(map(type, values))):
            return {}
        records = [value if isinstance(value, Mapping) else {} for value in values]
        keys = dict.fromkeys(key for record in records for key in record)
        if self._wants_all and {"values"} < keys.keys() <= SPARK_FIELDS:
            return {}
        children = {str(key): [record.get(key) for record in records] for key in keys}
        lists = [value if isinstance(value, list) else [] for value in values]
        has_records = any(isinstance(items[0], Mapping) for items in lists if items)
        for index in self._indices(name, max(map(len, lists)), has_records):
            children[str(index)] = [items[index] if index < len(items) else None for items in lists]
        fields: dict[str, list[object]] = {}
        for step, child in children.items():
            fields |= {f"{name}.{step}": child, **self.of_values(f"{name}.{step}", child)}
        return fields

    def _indices(self, name: str, longest: int, has_records: bool) -> list[int]:
        """The wanted places in a list. Unasked, only a lone record is listed: the first of several may be any."""
        if self._wants_all:
            return [0] if has_records and longest == 1 else []
        steps = self._next_steps(name)
        return [index for index in range(longest) if str(index) in steps or ANY_PLACE in steps]


def _item(column: pa.ChunkedArray, index: int) -> pa.ChunkedArray:
    lengths = list_lengths(column)
    places = pa.array(lengths.cumsum() - lengths + index, mask=lengths <= index)
    return pc.take(list_items(column), places)
