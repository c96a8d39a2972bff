"""What a column looks like, by name and by value."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportlib import limits, notation
from reportlib.data.arrow import SAMPLE_ROWS, to_numpy
from reportlib.data.features import MOST_STRAY_WORDS
from reportlib.data.labels import MISSING, SEPARATORS, Labels
from reportlib.data.names import IS_POSITIVE, normalised
from reportlib.data.table import InputTable
from reportlib.data.vectors import without_single_lists
from reportlib.errors import InputError
from reportlib.starter import vocabulary
from reportlib.stats.arrays import Flags, Floats, Ints

MOST_NAMED = 4  # values in a line of evidence
LONGEST_NAMED = 20  # characters of each


@dataclass(frozen=True, eq=False)
class Column:
    """What cannot be read in some way, such as words as `numbers`, is empty in that way."""

    table: InputTable
    name: str
    called: str = ""  # the file's name, where the column's own says nothing

    @property
    def cells(self) -> pa.ChunkedArray:
        return self.table.columns[self.name]

    def holding(self, values: pa.Array | pa.ChunkedArray, name: str = "") -> "Column":
        """A column with other values."""
        name = name or self.name
        cells = values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
        return Column(InputTable(self.table.request, [name], {name: cells}), name)

    @cached_property
    def head(self) -> "Column":
        return self.holding(self.cells.slice(0, SAMPLE_ROWS))

    def only_where(self, rows: Flags) -> "Column":
        """With blanks in the other rows."""
        return self.holding(pc.if_else(pa.array(rows), self.text, None))

    @cached_property
    def emptied(self) -> "Column":
        """A column of as many blanks. It stands for a truth that is not known."""
        return self.holding(pa.nulls(self.table.length, pa.string()))

    @cached_property
    def numbers(self) -> Floats:
        """Empty, unless nearly every value is a number. The first rows rule out words, which are slow to try."""
        if self.table.length > SAMPLE_ROWS and self.head.labels.keys and not self.head.is_numeric:
            return np.empty(0)
        try:
            numbers = self.table.numbers(self.name)
        except InputError:
            return np.empty(0)
        is_word = np.isinf(numbers)
        if is_word.sum() >= MOST_STRAY_WORDS * np.isfinite(numbers).sum():
            return np.empty(0)
        return np.where(is_word, np.nan, numbers)

    @cached_property
    def text(self) -> pa.ChunkedArray:
        """Its values as text. Lists and records are null."""
        cells = without_single_lists(self.cells)
        if pa.types.is_nested(cells.type):
            return pa.chunked_array([pa.nulls(len(cells), pa.string())])
        return cells.cast(pa.string())

    @cached_property
    def codes(self) -> Ints:
        """For each row, a number that it shares with the rows of the same value."""
        cells = self.cells if self.cells.type in (pa.float64(), pa.int64()) else self.text  # numbers are quicker
        return to_numpy(pc.dictionary_encode(cells.combine_chunks(), null_encoding="encode").indices)

    @cached_property
    def distinct(self) -> int:
        return int(self.codes.max()) + 1

    def has_at_most(self, values: int) -> bool:
        """Whether it has so few distinct values. The first rows rule out most columns that are slow to count."""
        return self.head.distinct <= values and self.distinct <= values

    @cached_property
    def labels(self) -> Labels:
        with suppress(InputError):
            if not self.is_fractional:
                return self.table.labels(self.name)
        return Labels(np.full(self.table.length, MISSING), (), (), {})

    @cached_property
    def classes(self) -> dict[str, str]:
        """The name of each class under its key; empty unless the values repeat as classes do."""
        is_named = self.says(vocabulary.ANY_TRUTH | vocabulary.PREDICTION)
        share = 0.8 if is_named else 0.5  # a name makes up for few rows of many classes
        most = min(max(share * self.table.length, 3), limits.CLASSES)
        return self.labels.present() if not self.is_fractional and self.distinct <= most else {}

    @cached_property
    def vectors(self) -> Floats | None:
        """Rows × classes, if each cell holds several numbers."""
        try:
            return self.table.vectors(self.name) if self.table.holds_vectors(self.name) else None
        except InputError:
            return None

    @cached_property
    def listed_labels(self) -> list[str]:
        """The labels in cells that hold any number of them: `['a', 'b']`, or `a;b` beside `a` and `b`."""
        joined = (re.split(f" ?[{SEPARATORS}] ?", key) for key in self.classes)
        joins_its_own = any(len(parts) > 1 and self.classes.keys() >= set(parts) for parts in joined)
        if self.is_numeric or self.vectors is not None or not (joins_its_own or self.table.holds_lists(self.name)):
            return []
        with suppress(InputError):
            sets = self.table.label_sets(self.name)
            sizes = sets.members.sum(axis=1)[~sets.missing]
            is_free_text = len(sets.keys) > self.table.length / 2
            if (sizes != 1).any() and (sizes < len(sets.keys)).any() and not is_free_text:
                return list(sets.names)
        return []

    @property
    def levels(self) -> list[str]:
        """Its values, in the order of the file."""
        return [value for (value,) in level_sizes([self])]

    @property
    def is_numeric(self) -> bool:
        return self.numbers.size > 0

    @cached_property
    def is_fractional(self) -> bool:
        return bool((np.floor(self.numbers) < self.numbers).any())

    @cached_property
    def is_probability(self) -> bool:
        return self.is_numeric and bool(np.nanmin(self.numbers) >= 0 and np.nanmax(self.numbers) <= 1)

    @property
    def is_indicator(self) -> bool:
        """Whether it holds only yes and no, in some spelling."""
        return bool(self.classes) and self.classes.keys() <= IS_POSITIVE.keys()

    @property
    def holds_counts(self) -> bool:
        return self.is_numeric and not self.is_fractional and bool((self.numbers >= 0).all())

    @property
    def has_blanks(self) -> bool:
        if self.is_fractional:
            return bool(np.isnan(self.table.numbers(self.name)).any())
        return bool(0 < self.labels.sizes.sum() < self.table.length)

    @property
    def is_in_blocks(self) -> bool:
        """Whether the rows of each value stand together."""
        return bool(np.count_nonzero(np.diff(self.codes)) < self.distinct)

    @cached_property
    def words(self) -> list[str]:
        return words_of(self.called or self.name)

    def says(self, words: Set[str]) -> bool:
        """Whether its name has one of these words."""
        return not words.isdisjoint(self.words)

    def is_called(self, words: Set[str]) -> bool:
        """Whether its name is made of these words, with nothing more that matters."""
        return self.says(words) and set(self.words) <= {*words, *vocabulary.FILLERS}

    @property
    def is_called_a_truth(self) -> bool:
        """A `y` counts only at the start, since coord_y is a place. And days_observed is a time."""
        if self.says(vocabulary.TIME) and not self.has_at_most(MOST_NAMED):
            return False
        return self.says(vocabulary.ANY_TRUTH - {"y"}) or self.words[:1] == ["y"]

    @property
    def is_id(self) -> bool:
        """Whether its name says that it tells cases or subjects apart."""
        is_named = self.says(vocabulary.ID) or self.is_called(vocabulary.SUBJECT)
        return is_named and not self.is_fractional and not self.says(vocabulary.OUTCOME | vocabulary.OUTPUT)

    @property
    def summary(self) -> str:
        """Its values, in a few words."""
        if self.is_numeric and not 0 < len(self.classes) <= MOST_NAMED:
            show = notation.number if self.is_fractional else notation.amount
            return f"{show(float(np.nanmin(self.numbers)))} to {show(float(np.nanmax(self.numbers)))}"
        return some_of(self.classes.values()) or f"{self.distinct:,} values"


def words_of(name: str) -> list[str]:
    """The words and numbers in a name, in lower case: `predProb_1` has pred, prob and 1."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", normalised(spaced))


def some_of(values: Iterable[str]) -> str:
    """The first few values, cut short."""
    names = [name if len(name) <= LONGEST_NAMED else f"{name[:LONGEST_NAMED]}..." for name in values]
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def joint_codes(columns: Sequence[Column]) -> Ints:
    """For each row, a number from 0 up that it shares with the rows that are the same in all these columns."""
    codes = columns[0].codes.astype(np.int64)
    for column in columns[1:]:
        codes = to_numpy(pc.dictionary_encode(codes * column.distinct + column.codes).indices).astype(np.int64)
    return codes


def combinations_in(columns: Sequence[Column]) -> int:
    return int(joint_codes(columns).max()) + 1


def adds_to(known: Sequence[Column], column: Column) -> bool:
    """Whether it tells apart rows that are the same in the known columns."""
    return combinations_in([*known, column]) > combinations_in(known)


def level_sizes(columns: Sequence[Column]) -> dict[tuple[str, ...], int]:
    """How many rows each combination of values has, in the order of the file. Those with a blank are left out."""
    labels = [column.table.labels(column.name) for column in columns]  # spelled as `where` reads them
    _, first_rows, sizes = np.unique(joint_codes(columns), return_index=True, return_counts=True)
    levels: Counter[tuple[str, ...]] = Counter()
    for row, size in sorted(zip(first_rows.tolist(), sizes.tolist(), strict=True)):
        if all(each.codes[row] != MISSING for each in labels):
            levels[tuple(each.names[each.codes[row]] for each in labels)] += size
    return levels


def tell_rows_apart(columns: Sequence[Column]) -> bool:
    return combinations_in(columns) == columns[0].table.length
