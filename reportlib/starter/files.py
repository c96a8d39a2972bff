"""A prediction file: its columns, and the tool that wrote it."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from reportlib.data.arrow import is_list, list_lengths
from reportlib.data.names import is_pattern, label_key, normalised
from reportlib.data.readers.files import read_table
from reportlib.data.readers.totals import refuse_totals
from reportlib.data.table import InputTable, ReadRequest
from reportlib.errors import InputError, listed
from reportlib.numerals import natural_order, parse_number
from reportlib.starter import vocabulary
from reportlib.starter.columns import Column, words_of
from reportlib.starter.tools import RECORDS, Tool, tool_of

PANDAS_INDEX = re.compile(r"Unnamed: \d+|__index_level_\d+__")
IGNORED_LABEL = "-100"  # PyTorch's losses and Hugging Face's trainers skip the rows that have it
LONGEST = 10  # list of records that may hold judges' answers; a longer one is of words or the like
CLASS = "{class}"
# Where a class may start or end in a column's name: at a mark, a capital, or between a letter and a digit.
STARTS = re.compile(r"^|(?<=[_ .:(\[=-])|(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)")
ENDS = re.compile(r"$|(?=[_ .:)\]-])")

Family = dict[str, Column]  # the columns that fit one pattern, by what stands for its braces


@dataclass(frozen=True, eq=False)
class File:
    path: str  # as the config will name it
    table: InputTable
    columns: list[Column]
    tool: Tool
    ignoring: str | None = None  # the column in which some rows are marked as not to be counted

    @property
    def stem(self) -> str:
        return Path(self.path).name.partition(".")[0]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        exact = {column.name: column for column in self.columns}
        return {normalised(name): column for name, column in exact.items()} | exact

    def column(self, name: str | None) -> Column | None:
        return (self._by_name.get(name) or self._by_name.get(normalised(name))) if name else None

    def present(self, *names: str | None) -> list[Column]:
        """Those of the named columns that it has."""
        return list(filter(None, map(self.column, names)))

    @cached_property
    def index(self) -> list[Column]:
        """Its first column, if that can be read. One with no name, as pandas writes, is read only when asked for."""
        table, name = self.table, self.table.header[0].strip()
        if not name and name not in table and not self.ignoring:
            table = read_table(Path(table.name), replace(table.request, columns={name, *table.columns}))
        return [Column(table, name)] if name in table else []

    @cached_property
    def has_outputs(self) -> bool:
        """Whether any column may be a model's, other than by having the truth's name."""
        words = vocabulary.OUTPUT | vocabulary.OUTPUT_HINTS
        return any(column.is_fractional or column.vectors is not None or column.says(words) for column in self.columns)

    @cached_property
    def families(self) -> dict[str, Family]:
        """Each pattern, such as p_{class}, that fits two or more columns of numbers or of yes and no."""
        found: dict[str, Family] = {}
        for column in (column for column in self.columns if column.is_numeric or column.is_indicator):
            name = column.name
            for start in (match.start() for match in STARTS.finditer(name)):
                for end in (match.start() for match in ENDS.finditer(name, start + 1) if match.start() > start):
                    found.setdefault(name[:start] + CLASS + name[end:], {})[name[start:end]] = column
        return {pattern: family for pattern, family in found.items() if len(family) > 1}


def read_file(path: Path, request: ReadRequest, config_folder: Path) -> File:
    table = _read(path, request)
    request = table.request
    names = [name for name in table.columns if not PANDAS_INDEX.fullmatch(name)]
    if not names:
        raise InputError(f"{path}: there is no header and there are no rows. Export the predictions again.")
    tool = tool_of(names)
    names = list(filter(tool.uses, names))
    if wanted := {*tool.items, *(item for name in names for item in _answers_in_lists(table, name))}:
        patterns = set(filter(is_pattern, wanted))
        items = read_table(path, replace(request, columns=wanted - patterns, patterns=patterns))
        for name in sorted(set(tool.items) - patterns - items.columns.keys()):
            raise InputError(table.no_such_column(name))
        table = InputTable(request, [*table.header, *items.columns], table.columns | items.columns, table.locate)
        names += sorted(items.columns, key=natural_order)
    called = path.stem if len(names) == 1 and names[0].isdecimal() else ""  # as pandas saves a Series with no name
    columns = [Column(table, name, called) for name in names]
    return _without_ignored_rows(File(_path_from(config_folder, path), table, columns, tool))


def _answers_in_lists(table: InputTable, name: str) -> list[str]:
    """Such as votes.0.label and votes.1.label. In a list of several records, they are read only when asked for."""
    cells = table.columns[name]
    if not is_list(cells.type) or not pa.types.is_struct(cells.type.value_type) or table.holds_vectors(name):
        return []
    longest = list_lengths(cells).max()
    words = vocabulary.OUTPUT | vocabulary.OUTPUT_HINTS | vocabulary.LABEL
    fields = [field.name for field in cells.type.value_type if words.intersection(words_of(field.name))]
    return [f"{name}.{place}.{field}" for place in range(longest) for field in fields] if 1 < longest <= LONGEST else []


def _read(path: Path, request: ReadRequest) -> InputTable:
    """A JSON file that is no table may be a log, with its rows under a well-known key."""
    try:
        return read_table(path, request)
    except InputError:
        for records in RECORDS if ".json" in path.suffixes else ():
            with suppress(InputError):
                return read_table(path, replace(request, records=records))
        raise


def _path_from(folder: Path, path: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on Windows, no relative path leads to another drive
        return path.absolute().as_posix()


def _without_ignored_rows(file: File) -> File:
    for column in file.columns:
        others = column.classes.keys() - {IGNORED_LABEL} if column.says(vocabulary.ANY_TRUTH) else ()
        if others and IGNORED_LABEL in column.classes and all(map(str.isdigit, others)):
            kept = pa.array(~column.labels.among([IGNORED_LABEL]))
            cells = {name: values.filter(kept) for name, values in file.table.columns.items()}
            table = InputTable(file.table.request, file.table.header, cells)
            columns = [replace(each, table=table) for each in file.columns]
            return replace(file, table=table, columns=columns, ignoring=column.name)
    return file


def require_cases(file: File) -> None:
    """Stop at a row of totals, whose label would pass for a class, and at a first row of data where a header is due."""
    table = file.table
    request = replace(table.request, columns=set(table.columns))
    refuse_totals(InputTable(request, table.header, table.columns, table.locate), {})
    names = [column.name for column in file.columns]
    if list(map(label_key, names)) == [str(place) for place in range(len(names))]:
        return  # pandas numbers the columns that have no names
    telling = [column for column in file.columns if column.is_numeric or column.classes]
    if telling and all(map(_name_is_a_value, telling)):
        raise InputError(
            f"{file.table.name}: the first row ({listed(names, 4)}) is data, not a header. Add a row that names the "
            "columns, such as y_true,y_prob."
        )


def _name_is_a_value(column: Column) -> bool:
    if column.is_fractional:
        return parse_number(column.name) is not None and not column.name.isdecimal()
    return label_key(column.name) in column.classes or (column.is_numeric and column.name.isdecimal())
