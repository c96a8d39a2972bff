"""What a reader returns: the wanted columns of one file, and the way to point at a cell in it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa

from reportlib.data.arrow import cell_text, is_text, plain, to_numpy
from reportlib.data.dates import DateError, Dates, parse_dates
from reportlib.data.labels import Labels, encode_labels
from reportlib.data.numbers import AmbiguousNumberError, decimal_marks, parse_numbers
from reportlib.errors import InputError, did_you_mean, listed, quoted
from reportlib.stats.arrays import Floats

ROWS_THAT_SHOW_THE_MARK = 1000  # enough to meet a fraction, and quick in a file of any length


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

    def kept(self, column: str) -> frozenset[str]:
        """The labels that the config names for a column. They are real, even if spelled NA."""
        return frozenset().union(*(self.named_labels.get(key, ()) for key in (None, column)))


class InputTable:
    """Each column is turned into labels, numbers or dates once, however many models use it."""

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
        self._labels: dict[tuple[str, bool, bool], Labels] = {}
        self._dates: dict[tuple[str, str | None], Dates] = {}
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
        """The message for a column that the file lacks."""
        names = [cell.strip() for cell in self.header if cell.strip()]
        found = f"Its columns are {listed(names, 30)}." if names else "It has no header and no rows."
        return f"{self.name}: there is no column {quoted(name)}.{did_you_mean(name, names)} {found}"

    def place(self, row: int, name: str) -> str:
        """Where a cell stands, for a message."""
        return f"{self.name}, {self.locate(int(row))}, column {quoted(name)}"

    def cell(self, row: int, name: str) -> str:
        """A cell's text, for a message."""
        column = self.columns[name]
        if column is None:  # only its numbers were kept
            return cell_text(self._numbers[name][row].item())
        return cell_text(column[int(row)].as_py())

    def labels(self, name: str, keep_case: bool = False, keep_na: bool = False) -> Labels:
        """The column as categories. With `keep_na`, NA is one of them and no missing value."""
        key = name, keep_case, keep_na
        if key not in self._labels:
            column = self.columns[name]
            if column.type == pa.float16():
                column = column.cast(pa.float32())
            real = self.request.kept(name) | ({"na"} if keep_na else set())
            self._labels[key] = encode_labels(column, real, keep_case, f"{self.name}, column {quoted(name)}")
        return self._labels[key]

    def dates(self, name: str, date_format: str | None) -> Dates:
        """The column as days. A cell that is no date stops the build."""
        if (name, date_format) not in self._dates:
            try:
                self._dates[name, date_format] = parse_dates(self.columns[name], date_format)
            except DateError as error:
                cell = quoted(self.cell(error.row, name))
                raise InputError(f"{self.place(error.row, name)}: {cell} {error.complaint}") from None
        return self._dates[name, date_format]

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
        marks: set[str] = set()
        for name in self.request.numbers:
            column = self.columns.get(name)
            if column is not None and is_text(column):
                marks |= decimal_marks(column.slice(0, ROWS_THAT_SHOW_THE_MARK))
        return marks or self._possible_marks
