"""What a file's columns look like, by name and by value."""

import re
from collections.abc import Collection, Iterable, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportlib import limits
from reportlib.data import readers
from reportlib.data.arrow import to_numpy
from reportlib.data.labels import Labels
from reportlib.data.names import IS_POSITIVE, normalised
from reportlib.data.table import InputTable, ReadRequest
from reportlib.errors import InputError
from reportlib.starter import vocabulary
from reportlib.stats.arrays import Floats

SAMPLED_ROWS = 100_000  # enough to tell what a column is, and quick on any file
STRAY_WORDS_PER_NUMBER = 0.1  # a few do not make a column of scores any less one
NAMES_IN_A_COMMENT = 8  # about what fits on a line
SPELLINGS = 20  # enough to see a pattern in a column's values
MOST_DATASETS = 12  # a column with more values is something else
PANDAS_INDEX = re.compile(r"Unnamed: \d+|__index_level_\d+__")


@dataclass(frozen=True, eq=False)
class Column:
    """A column, as a sample of its rows shows it."""

    name: str
    labels: Labels | None  # if it could hold classes
    numbers: Floats  # empty, unless nearly every value is one
    is_unique: bool
    is_fractional: bool
    values: pa.ChunkedArray  # as text; empty if they are fractions

    @cached_property
    def spellings(self) -> list[str]:
        """The first few distinct values."""
        return list(pc.unique(self.values).drop_null()[:SPELLINGS].to_pylist())

    @cached_property
    def codes(self) -> NDArray[np.int32]:
        """For each row, a number that it shares with the rows of the same value."""
        return to_numpy(pc.dictionary_encode(self.values.combine_chunks(), null_encoding="encode").indices)

    @cached_property
    def words(self) -> list[str]:
        """The words of its name."""
        return words_of(self.name)

    @cached_property
    def classes(self) -> dict[str, str]:
        """The key and the name of each class in it, if it could hold classes."""
        return self.labels.present() if self.labels else {}

    @property
    def is_numeric(self) -> bool:
        """Whether it holds numbers."""
        return self.numbers.size > 0

    @property
    def is_probability(self) -> bool:
        """Whether it holds fractions from 0 to 1."""
        return self.is_fractional and bool(np.nanmin(self.numbers) >= 0 and np.nanmax(self.numbers) <= 1)

    @property
    def is_split(self) -> bool:
        """Whether its values are stages of a study, such as train and test, or development and external."""
        if not 2 <= len(self.classes) <= MOST_DATASETS:
            return False
        stages = {stage_of(name) for name in self.classes.values()}
        if stages <= {None, "internal", *vocabulary.ELSEWHERE}:  # internal and external may be kinds of anything
            return False
        has_training = not stages.isdisjoint(vocabulary.TRAINING)
        return None not in stages or (has_training and not stages <= {None, *vocabulary.TRAINING})

    def is_called(self, words: Set[str]) -> bool:
        """Whether its name is one of these words, with nothing more that matters."""
        return self.says(words) and set(self.words) <= {*words, *vocabulary.FILLERS}

    def says(self, words: Set[str]) -> bool:
        """Whether its name has one of these words."""
        return not words.isdisjoint(self.words)

    def has_classes_of(self, other: "Column") -> bool:
        """Whether its classes are among the other's, or both spell yes and no in some way."""
        if not self.classes:
            return False
        keys, other_keys = self.classes.keys(), other.classes.keys()
        return keys <= other_keys or (keys | other_keys) <= IS_POSITIVE.keys()


@dataclass(frozen=True, eq=False)
class File:
    """A prediction file."""

    path: str  # as the config will name it
    columns: list[Column]

    @property
    def stem(self) -> str:
        """Its name without any suffix."""
        return Path(self.path).name.partition(".")[0]

    def column(self, name: str) -> Column | None:
        """The column of exactly this name, if there is one."""
        return next((column for column in self.columns if column.name == name), None)

    def without(self, columns: Collection[Column]) -> "File":
        """The file with its other columns."""
        return File(self.path, [column for column in self.columns if column not in columns])


def words_of(name: str) -> list[str]:
    """The words and numbers in a name, in lower case: `predProb_1` has pred, prob and 1."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", normalised(spaced))


def stage_of(value: str) -> str | None:
    """The stage of a study that a value names. Of two, as in `External validation`, the later."""
    words = {word for word in words_of(value) if not word.isdigit()} - vocabulary.FILLERS
    if not words or not words.issubset(vocabulary.STAGES):
        return None
    return max(words, key=vocabulary.STAGES.index)


def names_of(columns: Iterable[Column]) -> str:
    """The first few columns' names, for a comment."""
    return ", ".join([column.name for column in columns][:NAMES_IN_A_COMMENT])


def profile(path: Path, from_config: str, encoding: str | None, sheet: str | None) -> File:
    """Read a file and describe its columns. `from_config` is its path as the config will give it."""
    whole = readers.read(path, ReadRequest(str(path), sheet=sheet, encoding=encoding))
    if not whole.columns:
        raise InputError(f"{path}: there is no header and there are no rows. Export the predictions again.")
    rows = np.sort(np.random.default_rng(0).choice(whole.length, min(whole.length, SAMPLED_ROWS), replace=False))
    flat = {name: column.take(rows) for name, column in whole.columns.items() if not pa.types.is_nested(column.type)}
    sample = InputTable(whole.request, whole.header, flat)
    return File(from_config, [_describe(sample, name) for name in flat if not PANDAS_INDEX.fullmatch(name)])


def _describe(table: InputTable, name: str) -> Column:
    numbers = _numbers_in(table, name)
    if (np.floor(numbers) < numbers).any():
        no_text = pa.chunked_array([], pa.string())
        return Column(name, labels=None, numbers=numbers, is_unique=False, is_fractional=True, values=no_text)
    values = table.columns[name].cast(pa.string())
    distinct = pc.count_distinct(values, "all").as_py()
    # Classes repeat, except in a file of very few rows.
    could_be_classes = distinct <= min(limits.CLASSES, max(table.length / 2, 3))
    labels = table.labels(name) if could_be_classes else None
    return Column(name, labels, numbers, is_unique=distinct == table.length, is_fractional=False, values=values)


def _numbers_in(table: InputTable, name: str) -> Floats:
    try:
        numbers = table.numbers(name)
    except InputError:  # the build will ask about it
        return np.empty(0)
    is_word = np.isinf(numbers)
    if is_word.sum() >= STRAY_WORDS_PER_NUMBER * np.isfinite(numbers).sum():
        return np.empty(0)
    return np.where(is_word, np.nan, numbers)
