"""A column of categories as small integers, with one name for all spellings of a label."""

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportlib import limits
from reportlib.data.arrow import cell_text, to_numpy
from reportlib.data.names import DASHES, MISSING_LABELS, label_key, normalised
from reportlib.numerals import natural_order
from reportlib.stats.arrays import Flags, Ints, chunks

MISSING = -1


@dataclass(frozen=True, eq=False)
class Labels:
    """Each row's label. A label's key is what its spellings share, and its name the commonest of them."""

    codes: Ints  # MISSING, or an index into `keys` and `names`
    keys: tuple[str, ...]
    names: tuple[str, ...]
    case_variants: Mapping[str, tuple[str, ...]]  # by key, the spellings of a label that differ in letter case

    def take(self, rows: Ints | None) -> "Labels":
        """The labels of some rows; of all, for None."""
        return self if rows is None else replace(self, codes=self.codes[rows])

    @cached_property
    def sizes(self) -> Ints:
        """How many rows have each label."""
        sizes = np.zeros(len(self.keys) + 1, int)
        for chunk in chunks(self.codes.size):
            sizes += np.bincount(self.codes[chunk] + 1, minlength=sizes.size)
        return sizes[1:]

    def present(self) -> dict[str, str]:
        """The keys and names of the labels that occur."""
        return {key: name for key, name, size in zip(self.keys, self.names, self.sizes, strict=True) if size}

    def among(self, keys: Collection[str]) -> Flags:
        """Whether each row has one of these labels."""
        chosen = [code for code, key in enumerate(self.keys) if key in keys]
        if len(chosen) == 1:
            return self.codes == chosen[0]
        return np.isin(self.codes, chosen)

    def recoded(self, code_of: Mapping[str, int]) -> Ints:
        """Another numbering. Labels without a place in it become MISSING."""
        return np.array([*(code_of.get(key, MISSING) for key in self.keys), MISSING], np.int32)[self.codes]

    def without(self, keys: Collection[str]) -> "Labels":
        """The column with these labels taken as missing."""
        return self._only({key: name for key, name in zip(self.keys, self.names, strict=True) if key not in keys})

    def renamed(self, new_names: Mapping[str, str], keep_case: bool) -> "Labels":
        """The new names must not be in use."""
        name_of = {label_key(old, keep_case): new for old, new in new_names.items()}
        keys = tuple(label_key(name_of[key], keep_case) if key in name_of else key for key in self.keys)
        variants = {key: spellings for key, spellings in self.case_variants.items() if key not in name_of}
        return Labels(self.codes, keys, tuple(map(name_of.get, self.keys, self.names)), variants)

    def starting_with(self, keys: Sequence[str]) -> "Labels":
        """The column with these labels numbered first, in this order."""
        if not keys:
            return self
        name_of = dict(zip(self.keys, self.names, strict=True))
        return self._only({key: name_of[key] for key in (*keys, *self.keys) if key in name_of})

    def _only(self, name_of: Mapping[str, str]) -> "Labels":
        codes = self.recoded({key: code for code, key in enumerate(name_of)})
        return Labels(codes, tuple(name_of), tuple(name_of.values()), self.case_variants)


def encode_labels(column: pa.ChunkedArray, real: frozenset[str], keep_case: bool, place: str) -> Labels:
    """Blanks and the usual spellings of NA are missing, unless `real` holds them."""
    encoded = pc.dictionary_encode(column, null_encoding="encode")
    dictionary = encoded.chunks[-1].dictionary
    limits.enforce(len(dictionary), limits.DISTINCT_LABELS, place, "distinct labels", "Is this the right column?")
    if pa.types.is_float32(column.type):
        dictionary = dictionary.cast(pa.string())  # 0.1, not its value as a double
    spellings = [" ".join(unicodedata.normalize("NFC", cell_text(value)).split()) for value in dictionary.to_pylist()]
    key_of_spelling = [label_key(spelling, keep_case) for spelling in spellings]
    keys = sorted(_not_missing(key_of_spelling, real), key=lambda key: (natural_order(key), key))

    code_of = {key: code for code, key in enumerate(keys)}
    smallest_type = np.min_scalar_type(-len(keys) - 2)
    code_of_spelling = np.array([code_of.get(key, MISSING) for key in key_of_spelling], smallest_type)
    indices = [to_numpy(chunk.indices) for chunk in encoded.chunks]
    codes = np.concatenate([code_of_spelling[chunk] for chunk in indices])

    by_key = _commonest_first(spellings, key_of_spelling, indices)
    names = tuple(key if key.lstrip("-").isdigit() else by_key[key][0] for key in keys)
    return Labels(codes, tuple(keys), names, _case_variants(by_key, keys))


def _not_missing(keys: Sequence[str], real: frozenset[str]) -> set[str]:
    found = {key for key in keys if key and (key.casefold() in real or key.casefold() not in MISSING_LABELS)}
    if len(found) > 2 and "+" not in found:  # otherwise a dash may be the negative class
        found -= DASHES - real
    return found


def _commonest_first(spellings: Sequence[str], keys: Sequence[str], indices: Sequence[Ints]) -> dict[str, list[str]]:
    """Each key's spellings."""
    if len(set(keys)) == len(keys):
        return {key: [spelling] for key, spelling in zip(keys, spellings, strict=True)}
    uses = np.bincount(np.concatenate(indices), minlength=len(keys))
    by_key: dict[str, list[str]] = {}
    for _, spelling, key in sorted(zip((-uses).tolist(), spellings, keys, strict=True)):
        by_key.setdefault(key, []).append(spelling)
    return by_key


def _case_variants(spellings_by_key: Mapping[str, list[str]], keys: Sequence[str]) -> dict[str, tuple[str, ...]]:
    variants = {}
    for key in keys:
        if len(spellings_by_key[key]) == 1:
            continue
        cased = dict.fromkeys(normalised(spelling, keep_case=True) for spelling in spellings_by_key[key])
        words = tuple(spelling for spelling in cased if spelling.casefold() == key)  # and not 1.0 beside 1
        if len(words) > 1:
            variants[key] = words
    return variants
