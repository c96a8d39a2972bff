"""Row ids: one numbering for all files, and where each id stands in a file."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportlib.config.schema import Model
from reportlib.data.arrow import cell_text, is_text, to_numpy
from reportlib.data.labels import MISSING
from reportlib.data.names import NOT_AVAILABLE
from reportlib.data.table import InputTable
from reportlib.data.view import DROP_HINT, Part, View
from reportlib.data.where import conditions, meeting_all
from reportlib.errors import InputError, counted, listed
from reportlib.stats.arrays import Flags, Ints

IdColumns = tuple[InputTable, tuple[str, ...]]
ROUND_NUMBER = r"^\d(\.\d+)?e\+[01]\d$"  # R writes 100000 as 1e+05


class Placed(NamedTuple):
    """One file's rows by id. `rows`, `failed` and `met` have an entry for each id of any file."""

    table: InputTable
    rows: Ints  # -1 where the id is absent or filtered out
    met: dict[str, Flags]
    failed: dict[str, Flags]
    filtered: Ints
    blank: Ints

    @property
    def present(self) -> Flags:
        return self.rows >= 0

    @property
    def left_out(self) -> Flags:
        """The ids that `where` removes as cases. A condition that picks one of an id's several rows removes none."""
        of_cases = [failed for name, failed in self.failed.items() if not (failed & self.met[name]).any()]
        return np.logical_or.reduce(of_cases) if of_cases else np.zeros(self.rows.size, bool)


class Ids:
    def __init__(self, holders: Sequence[IdColumns]) -> None:
        texts = {holder: _joined_text(*holder) for holder in dict.fromkeys(holders)}
        self._codes: dict[IdColumns, Ints] = {}
        if texts:
            encoded = pc.dictionary_encode(pa.concat_arrays([own for text in texts.values() for own in text.chunks]))
            self._values = encoded.dictionary
            codes = to_numpy(encoded.indices.fill_null(MISSING) if encoded.null_count else encoded.indices)
            ends = np.cumsum([len(text) for text in texts.values()])
            self._codes = dict(zip(texts, np.split(codes, ends[:-1]), strict=True))

    def describe(self, codes: Ints) -> str:
        first = listed(self._values[int(code)].as_py().replace("\x1f", " / ") for code in codes[:5])
        return f"{counted(codes.size, 'id')} ({first}{', ...' if codes.size > 5 else ''})"

    def place(self, holder: IdColumns, model: Model) -> Placed:
        (table, names), codes = holder, self._codes[holder]
        met = conditions(table, model)
        kept = meeting_all(table, met)
        blank = kept & (codes < 0)
        if model.missing == "stop":
            advice = f"Fill it in, {DROP_HINT}. If it is a real id, list it in `keep_labels`."
            View((Part(table),)).refuse(names[0], blank, f"the id is missing ({{}}). {advice}")
        rows = np.flatnonzero(kept & ~blank)
        repeated = np.flatnonzero(np.bincount(codes[rows]) > 1)
        if repeated.size:
            first, second = rows[codes[rows] == repeated[0]][:2]
            raise InputError(
                f"{table.place(second, names[0])}: duplicate id, already on {table.locate(int(first))}. "
                f"Repeated in all: {self.describe(repeated)}. Remove the repeats, or list more columns in `id`. "
                "If these are several rows of one subject, name the column in `cluster` instead."
            )
        by_id = np.full(len(self._values), -1)
        by_id[codes[rows]] = rows

        def ids_of(chosen: Flags) -> Flags:
            return np.bincount(codes[chosen] + 1, minlength=by_id.size + 1)[1:] > 0

        meeting, failing = ({name: ids_of(own == wanted) for name, own in met.items()} for wanted in (True, False))
        return Placed(table, by_id, meeting, failing, np.flatnonzero(~kept), np.flatnonzero(blank))


def sorted_codes(table: InputTable, name: str) -> Ints:
    """A column of many ids, such as clusters, numbered in sorted order so that row order plays no part."""
    encoded = pc.dictionary_encode(_text(table, name).combine_chunks(), null_encoding="encode")
    code_of = np.argsort(to_numpy(pc.sort_indices(encoded.dictionary))).astype(np.int32)
    if encoded.dictionary.null_count:
        code_of[code_of == code_of.size - 1] = MISSING  # null sorts last
    return code_of[to_numpy(encoded.indices)]


def _joined_text(table: InputTable, names: tuple[str, ...]) -> pa.ChunkedArray:
    parts = [_text(table, name) for name in names]
    return pc.binary_join_element_wise(*parts, pa.scalar("\x1f", pa.large_string())) if parts[1:] else parts[0]


def _text(table: InputTable, name: str) -> pa.ChunkedArray:
    """Null where missing. 7 and 7.0 are one id; 007 is another."""
    column = table.columns[name]
    if pa.types.is_floating(column.type):
        column = pa.chunked_array([[cell_text(own) for own in column.to_pylist()]], pa.string())
    text = pc.utf8_trim_whitespace(column if is_text(column) else column.cast(pa.string()))
    if pc.all(pc.string_is_ascii(text)).as_py() is False or pc.any(pc.match_substring(text, "e+")).as_py():
        text = pa.chunked_array([[own and _normal(own) for own in text.to_pylist()]], pa.string())
    if pc.any(pc.ends_with(text, ".0")).as_py():
        text = pc.replace_substring_regex(text, r"^(-?(?:0|[1-9]\d*))\.0$", r"\1")
    absent = [own for own in (*NOT_AVAILABLE, "nan", "NULL") if own.casefold() not in table.request.kept(name)]
    missing = pc.match_substring_regex(text, f"^(|{'|'.join(map(re.escape, absent))})$")
    return (pc.if_else(missing, None, text) if pc.any(missing).as_py() else text).cast(pa.large_string())


def _normal(text: str) -> str:
    return cell_text(float(text)) if re.match(ROUND_NUMBER, text) else unicodedata.normalize("NFC", text)
