"""A column of categories as small integers, with one name for all spellings of a label."""

import unicodedata
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportlib import limits
from reportlib.data.arrow import cell_text, to_numpy
from reportlib.data.names import MISSING_LABELS, label_key, natural_order
from reportlib.stats.arrays import Flags, Ints, chunks

MISSING = -1


@dataclass(frozen=True, eq=False)
class Labels:
    codes: Ints  # MISSING, or an index into `keys` and `names`
    keys: tuple[str, ...]
    names: tuple[str, ...]

    def take(self, rows: Ints | None) -> "Labels":
        return self if rows is None else replace(self, codes=self.codes[rows])

    def sizes(self) -> Ints:
        parts = (np.bincount(self.codes[part] + 1, minlength=len(self.keys) + 1) for part in chunks(self.codes.size))
        return sum(parts, np.zeros(len(self.keys) + 1, int))[1:]

    def present(self) -> dict[str, str]:
        """The keys and names of the labels that occur."""
        return {key: name for key, name, size in zip(self.keys, self.names, self.sizes(), strict=True) if size}

    def among(self, keys: set[str]) -> Flags:
        chosen = [code for code, key in enumerate(self.keys) if key in keys]
        if len(chosen) == 1:
            return self.codes == chosen[0]
        return np.isin(self.codes, chosen)

    def recoded(self, code_of: dict[str, int]) -> Ints:
        """Another numbering. Labels without a place in it become MISSING."""
        return np.array([*(code_of.get(key, MISSING) for key in self.keys), MISSING], np.int32)[self.codes]


def encode_labels(column: pa.ChunkedArray, keep: frozenset[str], place: str) -> Labels:
    """Blanks and the usual spellings of NA are missing, unless `keep` holds them."""
    encoded = pc.dictionary_encode(column, null_encoding="encode")
    dictionary = encoded.chunks[-1].dictionary
    limits.enforce(len(dictionary), limits.DISTINCT_LABELS, place, "distinct labels", "Is this the right column?")
    if pa.types.is_float32(column.type):
        dictionary = dictionary.cast(pa.string())  # 0.1, not its value as a double
    spellings = [" ".join(unicodedata.normalize("NFC", cell_text(value)).split()) for value in dictionary.to_pylist()]
    keys = [label_key(spelling) for spelling in spellings]
    real = {key for key in keys if key and (key in keep or key not in MISSING_LABELS)}
    if len(real) > 2 and "+" not in real:  # otherwise a dash may be the negative class
        real -= {"-", "–", "—"} - keep
    ordered = sorted(real, key=lambda key: (natural_order(key), key))
    code_of = {key: code for code, key in enumerate(ordered)}
    table = np.array([code_of.get(key, MISSING) for key in keys], np.min_scalar_type(-len(ordered) - 2))
    indices = [to_numpy(chunk.indices) for chunk in encoded.chunks]
    uses = np.zeros(len(keys), int)
    if len(set(keys)) < len(keys):
        uses = np.bincount(np.concatenate(indices), minlength=len(keys))
    # The commonest spelling names the label.
    name_of = {
        keys[i]: spellings[i] for i in sorted(range(len(keys)), key=lambda i: (-uses[i], spellings[i]), reverse=True)
    }
    names = tuple(key if key.lstrip("-").isdigit() else name_of[key] for key in ordered)
    return Labels(np.concatenate([table[part] for part in indices]), tuple(ordered), names)
