"""What a file's columns look like, by name and by value."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportlib import limits
from reportlib.data import readers
from reportlib.data.labels import Labels
from reportlib.data.names import normalised
from reportlib.data.table import InputTable, ReadRequest
from reportlib.errors import InputError
from reportlib.stats.arrays import Floats

SAMPLE = 100_000


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    labels: Labels | None  # if it could hold classes
    numbers: Floats | None  # if every value is one
    unique: bool
    fractional: bool

    @property
    def words(self) -> list[str]:
        return words_of(self.name)

    def says(self, words: str) -> bool:
        return bool(set(self.words) & set(words.split()))

    @property
    def is_probability(self) -> bool:
        return (
            self.fractional
            and self.numbers is not None
            and bool(np.nanmin(self.numbers) >= 0 and np.nanmax(self.numbers) <= 1)
        )

    @property
    def classes(self) -> dict[str, str]:
        return self.labels.present() if self.labels else {}


@dataclass(frozen=True, eq=False)
class File:
    path: str  # as the config will name it
    columns: list[Column]


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", normalised(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def profile(path: Path, relative: str, encoding: str | None, sheet: str | None) -> File:
    whole = readers.read(path, ReadRequest(str(path), sheet=sheet, encoding=encoding))
    if not whole.columns:
        raise InputError(f"{path}: there is no header and there are no rows. Export the predictions again.")
    rows = np.sort(np.random.default_rng(0).choice(whole.length, min(whole.length, SAMPLE), replace=False))
    flat = {name: column.take(rows) for name, column in whole.columns.items() if not pa.types.is_nested(column.type)}
    table = InputTable(whole.request, whole.header, flat)
    return File(
        relative, [_column(table, name) for name in flat if not re.fullmatch(r"Unnamed: \d+|__index_level_\d+__", name)]
    )


def _column(table: InputTable, name: str) -> Column:
    try:
        numbers: Floats | None = table.numbers(name)
    except InputError:  # the build will ask about it
        numbers = None
    # A stray word does not make a column of scores any less one.
    if numbers is not None and np.isinf(numbers).sum() >= 0.1 * np.isfinite(numbers).sum():
        numbers = None
    if numbers is not None:
        numbers = np.where(np.isinf(numbers), np.nan, numbers)
    fractional = numbers is not None and bool((np.floor(numbers) < numbers).any())
    distinct = pc.count_distinct(table.columns[name].cast(pa.string()), "all").as_py()
    few = not fractional and distinct <= min(limits.CLASSES, max(table.length / 2, 3))
    return Column(
        name, table.labels(name) if few else None, numbers, distinct == table.length and not fractional, fractional
    )
