"""What a reader returns: the wanted columns of one file, and the way to point at a cell in it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportlib.data.arrow import cell_text, is_text, to_numpy
from reportlib.data.labels import MISSING, Labels, encode_labels, identifiers
from reportlib.data.names import NOT_AVAILABLE
from reportlib.data.numbers import AmbiguousNumberError, decimal_marks, parse_numbers
from reportlib.errors import InputError, did_you_mean, listed, quoted
from reportlib.stats.arrays import Floats, Ints


@dataclass
class Request:
    """What to read from a file."""

    name: str  # for messages
    columns: set[str] | None = None  # None asks for all
    numbers: set[str] = field(default_factory=set)  # those that are only ever used as numbers
    sheet: str | None = None
    delimiter: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    keep_labels: frozenset[str] = frozenset()


class Table:
    def __init__(
        self,
        request: Request,
        header: list[str],
        columns: dict[str, pa.ChunkedArray],
        locate: Callable[[int], str] = lambda row: f"row {row + 1}",
    ) -> None:
        self.request, self.name, self.header, self.locate = request, request.name, header, locate
        self.columns = {name: self._plain(name, column) for name, column in columns.items()}
        self.length = len(next(iter(columns.values()), ()))
        self._numbers: dict[str, Floats] = {}
        self._labels: dict[str, Labels] = {}
        if columns and not self.length:
            raise InputError(f"{self.name}: there are no rows under the header. Export the predictions again.")

    def _plain(self, name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
        kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
        if pa.types.is_nested(kind) and self.request.columns is not None:
            raise InputError(
                f"{self.name}, column {quoted(name)}: each cell holds a list or a record. "
                "Save the value that you need, such as the positive class's probability, as a column of its own."
            )
        if pa.types.is_dictionary(column.type):
            column = column.cast(kind)
        if pa.types.is_integer(kind) or pa.types.is_floating(kind) or kind == pa.bool_() or pa.types.is_nested(kind):
            return column
        return column if is_text(column) else column.cast(pa.string())

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def holds_numbers(self, name: str) -> bool:
        """Whether the file itself stores the column as numbers."""
        column = self.columns[name]
        return column is None or not (is_text(column) or column.type == pa.bool_())

    def lacks(self, name: str) -> str:
        names = [cell.strip() for cell in self.header if cell.strip()]
        found = f"Its columns are {listed(names, 30)}." if names else "It has no header and no rows."
        return f"{self.name}: there is no column {quoted(name)}.{did_you_mean(name, names)} {found}"

    def place(self, row: int, name: str) -> str:
        return f"{self.name}, {self.locate(int(row))}, column {quoted(name)}"

    def cell(self, row: int, name: str) -> str:
        column = self.columns[name]
        return cell_text(self._numbers[name][row].item() if column is None else column[int(row)].as_py())

    def labels(self, name: str) -> Labels:
        if name not in self._labels:
            column = self.columns[name]
            column = column.cast(pa.float32()) if column.type == pa.float16() else column
            self._labels[name] = encode_labels(column, self.request.keep_labels, f"{self.name}, column {quoted(name)}")
        return self._labels[name]

    def categories(self, name: str) -> Labels:
        """Labels for a breakdown. Among codes such as EU and APAC, NA is one of them."""
        labels = self.labels(name)
        if sum(own.isalpha() and own.isupper() and 2 <= len(own) <= 5 for own in labels.names) < 2:
            return labels
        return encode_labels(self.columns[name], self.request.keep_labels | {"na"}, self.name)

    def codes(self, name: str) -> Ints:
        """For a column of many ids, such as clusters: numbered in sorted order, so that row order plays no part."""
        text = identifiers(self.columns[name]).combine_chunks()
        encoded = pc.dictionary_encode(text, null_encoding="encode")
        values = encoded.dictionary
        code_of = np.argsort(to_numpy(pc.sort_indices(values))).astype(np.int32)
        absent = [word for word in (*NOT_AVAILABLE, "nan", "NULL") if word.casefold() not in self.request.keep_labels]
        missing = pc.or_(values.is_null(), pc.match_substring_regex(values, _any_of(absent)).fill_null(True))
        code_of[to_numpy(missing)] = MISSING
        return code_of[to_numpy(encoded.indices)]

    def numbers(self, name: str) -> Floats:
        """At the column's own precision. NaN is a missing value, and infinity anything that is no finite number."""
        if name not in self._numbers:
            column = self.columns[name]
            self._numbers[name] = self._parse(name, column) if is_text(column) else self._convert(name, column)
            if name in self.request.numbers and self.holds_numbers(name):
                self.columns[name] = None  # large inputs cannot afford two copies
                del column
                pa.default_memory_pool().release_unused()
        return self._numbers[name]

    def _convert(self, name: str, column: pa.ChunkedArray) -> Floats:
        if pa.types.is_floating(column.type):
            return to_numpy(column)
        try:
            return to_numpy(column.cast(pa.float64()))
        except pa.ArrowInvalid:
            raise InputError(
                f"{self.name}, column {quoted(name)}: whole numbers above 2^53 cannot be told apart. Rescale them."
            ) from None

    def _parse(self, name: str, column: pa.ChunkedArray) -> Floats:
        try:
            return parse_numbers(column, self.request.decimal, lambda: self._decimal_marks)
        except AmbiguousNumberError as error:
            raise InputError(
                f"{self.place(error.row, name)}: {quoted(self.cell(error.row, name))} may have a decimal mark or a "
                "thousands separator. Say which mark is the decimal one, with `decimal: ','` or `decimal: '.'`."
            ) from None

    @cached_property
    def _decimal_marks(self) -> set[str]:
        columns: list[Any] = [self.columns.get(name) for name in self.request.numbers]
        return {
            mark for own in columns if own is not None and is_text(own) for mark in decimal_marks(own.slice(0, 1000))
        }


def _any_of(words: list[str]) -> str:
    return "^(" + "|".join(word.replace("\\", "\\\\") for word in words) + ")$"
