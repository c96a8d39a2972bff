"""What a reader returns: the wanted columns of one file, and the way to point at a cell in it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pyarrow as pa

from reportlib.data.arrow import cell_text, is_text, plain, to_numpy
from reportlib.data.labels import Labels, encode_labels
from reportlib.data.numbers import AmbiguousNumberError, decimal_marks, parse_numbers
from reportlib.errors import InputError, did_you_mean, listed, quoted
from reportlib.stats.arrays import Floats


@dataclass
class ReadRequest:
    """What to read from a file."""

    name: str  # for messages
    columns: set[str] | None = None  # None asks for all
    numbers: set[str] = field(default_factory=set)  # those that are only ever used as numbers
    sheet: str | None = None
    delimiter: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    named_labels: dict[str | None, set[str]] = field(default_factory=dict)  # by column; under None, for all
    counts: set[str] = field(default_factory=set)  # the columns that say how many rows a row stands for
    keep_case: set[str] = field(default_factory=set)  # the columns in whose labels letter case counts

    def kept(self, column: str) -> frozenset[str]:
        """The labels that the config names for a column. They are real, even if spelled NA."""
        return frozenset().union(*(self.named_labels.get(key, ()) for key in (None, column)))


class InputTable:
    def __init__(
        self,
        request: ReadRequest,
        header: list[str],
        columns: dict[str, pa.ChunkedArray],
        locate: Callable[[int], str] = lambda row: f"row {row + 1}",
        points_in_doubt: bool = False,  # whether 1.200 needs evidence to be read as 1.2
    ) -> None:
        self._possible_marks = {".", ","} if points_in_doubt else set()
        self.request, self.name, self.header, self.locate = request, request.name, header, locate
        self.columns = {name: self._plain(name, column) for name, column in columns.items()}
        self.length = len(next(iter(columns.values()), ()))
        self._numbers: dict[str, Floats] = {}
        self._labels: dict[str, Labels] = {}
        if columns and not self.length:
            raise InputError(f"{self.name}: there are no rows under the header. Export the predictions again.")

    def _plain(self, name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
        column = plain(column)
        if pa.types.is_nested(column.type) and self.request.columns is not None:
            raise InputError(
                f"{self.name}, column {quoted(name)}: each cell holds a list or a record. "
                "Save the value that you need, such as the positive class's probability, as a column of its "
                "own. From pandas, save JSON with orient='records'."
            )
        return column

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def holds_numbers(self, name: str) -> bool:
        """Whether the file itself stores the column as numbers."""
        column = self.columns[name]
        return column is None or not (is_text(column) or column.type == pa.bool_())

    def no_such_column(self, name: str) -> str:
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
            self._labels[name] = encode_labels(column, self.request.kept(name), f"{self.name}, column {quoted(name)}")
        return self._labels[name]

    def categories(self, name: str) -> Labels:
        """Labels for a breakdown. Among codes such as EU and APAC, NA is one of them."""
        labels = self.labels(name)
        if sum(own.isalpha() and own.isupper() and 2 <= len(own) <= 5 for own in labels.names) < 2:
            return labels
        return encode_labels(self.columns[name], self.request.kept(name) | {"na"}, self.name)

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
        texts = [own.slice(0, 1000) for own in columns if own is not None and is_text(own)]
        return set().union(*map(decimal_marks, texts)) or self._possible_marks
