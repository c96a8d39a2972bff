"""A prediction file, as a sample of its rows shows it."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from reportlib.data import readers
from reportlib.data.table import InputTable, ReadRequest
from reportlib.errors import InputError
from reportlib.starter.columns import SampledColumn
from reportlib.stats.arrays import Ints

# Enough to tell what a column is, and quick on any file.
SAMPLED_ROWS = 100_000
SAMPLED_CELLS = 10_000_000
PANDAS_INDEX = re.compile(r"Unnamed: \d+|__index_level_\d+__")


@dataclass(frozen=True, eq=False)
class File:
    """A prediction file or, where it stacks several models, one model's rows of it."""

    path: str  # as the config will name it
    header: list[str]
    columns: list[SampledColumn]
    is_sampled: bool  # whether the file has more rows than its columns show
    where: Mapping[str, str] = field(default_factory=dict)  # what picks this model's rows

    @property
    def stem(self) -> str:
        """Its name without any suffix."""
        return Path(self.path).name.partition(".")[0]

    @cached_property
    def _by_name(self) -> dict[str, SampledColumn]:
        return {column.name: column for column in self.columns}

    def column(self, name: str | None) -> SampledColumn | None:
        """The column of exactly this name, if there is one."""
        return self._by_name.get(name) if name else None

    def without(self, columns: Collection[SampledColumn]) -> "File":
        """The file with its other columns."""
        return replace(self, columns=[column for column in self.columns if column not in columns])

    def take(self, rows: Ints) -> "File":
        """The file with only some rows."""
        cells = {column.name: column.cells.take(rows) for column in self.columns}
        table = InputTable(self.columns[0].table.request, self.header, cells)
        return replace(self, columns=[SampledColumn(table, name) for name in cells])


def read_table(path: Path, request: ReadRequest) -> InputTable:
    """All of a file's columns."""
    table = readers.read(path, request)
    if not table.columns:
        raise InputError(f"{path}: there is no header and there are no rows. Export the predictions again.")
    return table


def sample_of(whole: InputTable, from_config: str) -> File:
    """Describe a table by some of its rows. `from_config` is its path as the config will give it."""
    size = min(whole.length, SAMPLED_ROWS, SAMPLED_CELLS // len(whole.columns))
    rows = np.sort(np.random.default_rng(0).choice(whole.length, size, replace=False))
    cells = {name: column.take(rows) for name, column in whole.columns.items()}
    sample = InputTable(whole.request, whole.header, cells)
    columns = [SampledColumn(sample, name) for name in cells if not PANDAS_INDEX.fullmatch(name)]
    return File(from_config, whole.header, columns, is_sampled=size < whole.length)
