"""What a column looks like, by name and by value."""

import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportlib import limits
from reportlib.data.arrow import is_text, to_numpy
from reportlib.data.features import MOST_STRAY_WORDS
from reportlib.data.label_sets import SEPARATORS, LabelSets
from reportlib.data.labels import Labels
from reportlib.data.names import IS_POSITIVE, normalised
from reportlib.data.table import InputTable
from reportlib.data.vectors import without_single_lists
from reportlib.errors import InputError
from reportlib.starter import vocabulary
from reportlib.stats.arrays import Floats, Ints

NAMES_IN_A_COMMENT = 8  # about what fits on a line
SPELLINGS = 20  # enough to see a pattern in a column's values
MOST_DATASETS = 12  # a column with more values is something else


@dataclass(frozen=True, eq=False)
class SampledColumn:
    """A column, as a sample of its rows shows it. What cannot be read in some way is empty or None in that way."""

    table: InputTable
    name: str

    @property
    def cells(self) -> pa.ChunkedArray:
        """Its cells, as stored."""
        return self.table.columns[self.name]

    @cached_property
    def numbers(self) -> Floats:
        """Empty, unless nearly every value is a number."""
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
    def distinct(self) -> int:
        """How many different values it has."""
        return int(pc.count_distinct(self.text, "all").as_py())

    @cached_property
    def labels(self) -> Labels | None:
        """Its values as classes, if they could be that."""
        if self.is_fractional or self.distinct > limits.CLASSES:
            return None
        # Classes repeat, except in a file of very few rows. A name can make up for how seldom they do.
        is_named = self.says(vocabulary.TRUTH | vocabulary.OUTCOME | vocabulary.PREDICTION) and not self.is_unique
        if self.distinct > max(self.table.length / 2, 3) and not is_named:
            return None
        try:
            return self.table.labels(self.name)
        except InputError:
            return None

    @cached_property
    def vectors(self) -> Floats | None:
        """Rows × classes, if each cell holds several numbers."""
        try:
            return self.table.vectors(self.name) if self.holds_vectors else None
        except InputError:
            return None

    @cached_property
    def holds_vectors(self) -> bool:
        """Whether the cells look like vectors, even if some cannot be read."""
        return self.table.holds_vectors(self.name)

    @cached_property
    def label_sets(self) -> LabelSets | None:
        """Each row's labels, if some rows have several or none: `['a', 'b']`, or `a;b` beside `a` and `b`."""
        if self.is_numeric or not (self.table.holds_lists(self.name) or self._joins_its_own_values()):
            return None
        if self.vectors is not None and not np.isin(self.vectors, (0, 1)).all():
            return None
        try:
            sets = self.table.label_sets(self.name)
        except InputError:
            return None
        sizes = sets.members.sum(axis=1)[~sets.missing]
        is_ranking = (sizes == len(sets.keys)).all()  # every row has every class
        return None if (sizes == 1).all() or is_ranking or not 2 <= len(sets.keys) <= limits.CLASSES else sets

    def _joins_its_own_values(self) -> bool:
        if not is_text(self.cells) or self.distinct > limits.CLASSES:
            return False
        values = {value.strip() for value in pc.unique(self.text).drop_null().to_pylist()}
        split = ([part.strip() for part in re.split(f"[{SEPARATORS}]", value)] for value in values)
        return any(len(parts) > 1 and values.issuperset(parts) for parts in split)

    @cached_property
    def spellings(self) -> list[str]:
        """The first few distinct values."""
        return list(pc.unique(self.text).drop_null()[:SPELLINGS].to_pylist())

    @cached_property
    def codes(self) -> Ints:
        """For each row, a number that it shares with the rows of the same value."""
        return to_numpy(pc.dictionary_encode(self.text.combine_chunks(), null_encoding="encode").indices)

    @cached_property
    def words(self) -> list[str]:
        """The words of its name."""
        return words_of(self.name)

    @cached_property
    def classes(self) -> dict[str, str]:
        """The key and the name of each class in it, if it could hold classes."""
        return self.labels.present() if self.labels else {}

    @cached_property
    def classes_by_words(self) -> dict[tuple[str, ...], str]:
        """Each class's key, under the words by which another column's name may spell it, as 1 has true and yes."""
        found: dict[tuple[str, ...], str] = {}
        for key in self.classes:
            # A name's words keep no sign, so -1 would be taken for 1.
            synonyms = [other for other, sign in IS_POSITIVE.items() if sign == IS_POSITIVE.get(key) and other != "-1"]
            found |= {tuple(words_of(synonym)): key for synonym in synonyms}
        return found | {tuple(words_of(key)): key for key in self.classes}

    @property
    def is_numeric(self) -> bool:
        """Whether it holds numbers."""
        return self.numbers.size > 0

    @cached_property
    def is_fractional(self) -> bool:
        """Whether some of its numbers are not whole."""
        return bool((np.floor(self.numbers) < self.numbers).any())

    @property
    def has_fractional_vectors(self) -> bool:
        """Whether it holds vectors in which some numbers are not whole."""
        return self.vectors is not None and bool((np.floor(self.vectors) < self.vectors).any())

    @property
    def is_unique(self) -> bool:
        """Whether it could tell all rows apart, as an id does."""
        return not self.is_fractional and not self.holds_vectors and self.distinct == self.table.length

    @cached_property
    def is_probability(self) -> bool:
        """Whether it holds fractions from 0 to 1."""
        return self.is_fractional and bool(np.nanmin(self.numbers) >= 0 and np.nanmax(self.numbers) <= 1)

    @property
    def is_constant(self) -> bool:
        """Whether it holds one number throughout."""
        return self.is_numeric and bool(np.nanmin(self.numbers) == np.nanmax(self.numbers))

    @property
    def holds_counts(self) -> bool:
        """Whether every cell is a whole number from 0 up."""
        return self.is_numeric and not self.is_fractional and bool((self.numbers >= 0).all())

    @property
    def is_fold(self) -> bool:
        """Whether its name or its values say that it holds folds."""
        return self.says(vocabulary.FOLD) or (bool(self.classes) and self.is_all_like(r"(?i)fold[ _-]?\d+"))

    @cached_property
    def is_split(self) -> bool:
        """Whether its values are stages of a study, such as train and test, or development and external."""
        if not 2 <= len(self.classes) <= MOST_DATASETS:
            return False
        stages = {stage_of(name) for name in self.classes.values()}
        if stages <= {None, "internal", *vocabulary.ELSEWHERE}:  # internal and external may be kinds of anything
            return False
        has_training = not stages.isdisjoint(vocabulary.TRAINING)
        return None not in stages or (has_training and not stages <= {None, *vocabulary.TRAINING})

    def is_all_like(self, pattern: str) -> bool:
        """Whether its first few values fit a regular expression."""
        return bool(self.spellings) and all(re.fullmatch(pattern, spelling) for spelling in self.spellings)

    def is_called(self, words: Set[str]) -> bool:
        """Whether its name is one of these words, with nothing more that matters."""
        return self.says(words) and set(self.words) <= {*words, *vocabulary.FILLERS}

    def says(self, words: Set[str]) -> bool:
        """Whether its name has one of these words."""
        return not words.isdisjoint(self.words)

    def has_classes_of(self, other: "SampledColumn") -> bool:
        """Whether its classes are among the other's, or both spell yes and no in some way."""
        if not self.classes:
            return False
        keys, other_keys = self.classes.keys(), other.classes.keys()
        return keys <= other_keys or (keys | other_keys) <= IS_POSITIVE.keys()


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


def names_of(columns: Iterable[SampledColumn]) -> str:
    """The first few columns' names, for a comment."""
    return some_of(column.name for column in columns)


def some_of(names: Iterable[str]) -> str:
    """The first few names, for a comment."""
    return ", ".join(list(names)[:NAMES_IN_A_COMMENT])


def joint_codes(columns: Sequence[SampledColumn]) -> Ints:
    """For each row, a number from 0 up that it shares with the rows that are the same in all these columns."""
    codes = columns[0].codes.astype(np.int64)
    for column in columns[1:]:
        codes = np.unique(codes * column.distinct + column.codes, return_inverse=True)[1]
    return codes


def combinations_in(columns: Sequence[SampledColumn]) -> int:
    """How many different rows these columns have."""
    return int(joint_codes(columns).max()) + 1


def tell_rows_apart(columns: Sequence[SampledColumn]) -> bool:
    """Whether no two rows are the same in all these columns."""
    return combinations_in(columns) == columns[0].table.length
