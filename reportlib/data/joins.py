"""Filter each model's rows and line them up with the top-level file: by id, or by position only if told to."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportlib.config.load import Plan
from reportlib.config.schema import Model
from reportlib.data.arrow import to_numpy
from reportlib.data.labels import identifiers
from reportlib.data.names import label_key
from reportlib.data.sources import Sources, shared_columns
from reportlib.data.table import Table
from reportlib.data.view import Part, View
from reportlib.errors import InputError, counted, did_you_mean, listed, quoted
from reportlib.stats.arrays import Flags, Ints

IdColumns = tuple[Table, tuple[str, ...]]
ID_HINT = " The top-level `id` is for the top-level `file`; a model can name its own file's `id`."
DROP_HINT = "or set `missing: drop` to leave such rows out"


class Ids:
    """One numbering of the ids of all files. A blank id is -1."""

    def __init__(self, holders: Sequence[IdColumns]) -> None:
        texts = {holder: self._text(*holder) for holder in dict.fromkeys(holders)}
        self.codes: dict[IdColumns, Ints] = {}
        if not texts:
            return
        chunks = [chunk for text in texts.values() for chunk in text.chunks]
        encoded = pc.dictionary_encode(pa.concat_arrays(chunks))
        self.values = encoded.dictionary
        codes = to_numpy(encoded.indices.fill_null(-1) if encoded.null_count else encoded.indices)
        self.codes = dict(zip(texts, np.split(codes, np.cumsum([len(text) for text in texts.values()])), strict=False))

    @staticmethod
    def _text(table: Table, names: tuple[str, ...]) -> pa.ChunkedArray:
        parts = [identifiers(table.columns[name]) for name in names]
        return (
            parts[0] if len(parts) == 1 else pc.binary_join_element_wise(*parts, pa.scalar("\x1f", pa.large_string()))
        )

    def describe(self, codes: Ints) -> str:
        first = listed(self.values[int(code)].as_py().replace("\x1f", " / ") for code in codes[:5])
        return f"{counted(codes.size, 'id')} ({first}{', ...' if codes.size > 5 else ''})"


class Joiner:
    def __init__(self, plan: Plan, sources: Sources, models: Sequence[Model]) -> None:
        self.plan, self.sources, self.paired = plan, sources, plan.config.paired
        self.base = None if plan.config.file is None else sources.table(plan.config)
        if problems := [problem for model in models for problem in self._lacking(model)]:
            raise InputError(*problems)
        self.ids = Ids([holder for model in models if model.id for holder in self._id_holders(model)])
        self._views: dict[Hashable, View] = {}

    def _joins(self, model: Model) -> bool:
        own = self.sources.table(model)
        if self.base is None or own is self.base:
            return False
        if self.paired is False:
            return bool(model.id) and not all(name in own for name in shared_columns(self.plan, model))
        return bool(model.id or self.paired)

    def _id_holders(self, model: Model) -> list[IdColumns]:
        holders = [(self.sources.table(model), tuple(model.id or ()))]
        if self.base and self._joins(model):
            holders.append((self.base, tuple(self.plan.config.id or model.id or ())))
        return holders

    def _lacking(self, model: Model) -> list[str]:
        own = self.sources.table(model)
        problems = [own.lacks(name) for name in (*model.score_columns, model.predicted) if name and name not in own]
        problems += [
            table.lacks(name) + ID_HINT
            for table, names in self._id_holders(model)
            for name in names
            if name not in table
        ]
        for name in shared_columns(self.plan, model):
            if name not in own and (self.base is None or name not in self.base):
                problems.append((self.base or own).lacks(name))
            elif name not in own and self.base and not self._joins(model):
                problems.append(
                    f"{own.name}: there is no column {quoted(name)}, and nothing says which row of {self.base.name} "
                    "is which. Name the column that identifies a row with `id`, or set `paired: true` if both "
                    "files have the same rows in the same order."
                )
        return problems

    def frame(self, model: Model) -> Hashable:
        """Models with the same frame are paired: their keys mean the same cases."""
        if self.paired is False:
            return model.name
        return "id" if model.id else "position" if self.paired else self.sources.table(model)

    def view(self, model: Model) -> View:
        key = self.sources.table(model), repr((model.id, model.where, model.missing)), self._joins(model)
        if key not in self._views:
            self._views[key] = self._by_id(model) if model.id else self._by_position(model)
        return self._views[key]

    def _by_position(self, model: Model) -> View:
        tables = [self.sources.table(model), *([self.base] if self.base and self._joins(model) else [])]
        kept = [_matching(table, model) for table in tables]
        filtered = np.flatnonzero(~kept[0])
        if len({table.length for table in tables}) == 1:
            both = kept[0] & kept[-1]
            return replace(View(tuple(map(Part, tables))).keep(both), filtered=np.flatnonzero(~both))
        parts = tuple(Part(table, np.flatnonzero(rows)) for table, rows in zip(tables, kept, strict=True))
        require_equal_lengths(*parts)
        return View(parts, parts[1].rows, filtered)

    def _by_id(self, model: Model) -> View:
        holders = self._id_holders(model)
        matching = [_matching(table, model) for table, _ in holders]
        places, blanks = zip(*(self._places(*pair, model) for pair in zip(holders, matching, strict=True)), strict=True)
        present = [place >= 0 for place in places]
        # An id that `where` left out of one file is left out of the other, and is no stray.
        left_out = np.zeros(present[0].size, bool)
        for holder, rows, own in zip(holders, matching, present, strict=True):
            gone = np.zeros(own.size + 1, bool)
            gone[self.ids.codes[holder][~rows]] = True
            left_out |= gone[:-1] & ~own
        strays = (present[0] != present[-1]) & ~left_out
        if strays.any() and model.missing == "stop":
            raise InputError(*(
                no_partner(holders[side][0].name, holders[1 - side][0].name, self.ids, np.flatnonzero(alone))
                for side in (0, 1) if (alone := strays & present[side]).any()
            ))  # fmt: skip
        keys = np.flatnonzero(present[0] & present[-1])
        parts = tuple(
            Part(table, _or_all(place[keys], table)) for (table, _), place in zip(holders, places, strict=True)
        )
        filtered = np.concatenate((np.flatnonzero(~matching[0]), places[0][present[0] & left_out]))
        return View(parts, keys, filtered, int(strays.sum()) + blanks[0])

    def _places(self, holder: IdColumns, matching: Flags, model: Model) -> tuple[Ints, int]:
        """The row of each id in one file (-1 where it has none), and the number of blank ids."""
        (table, names), codes = holder, self.ids.codes[holder]
        blank = matching & (codes < 0)
        if model.missing == "stop":
            View((Part(table),)).refuse(names[0], blank, f"the id is missing. Fill it in, {DROP_HINT}.")
        rows = np.flatnonzero(matching & ~blank)
        repeated = np.flatnonzero(np.bincount(codes[rows]) > 1)
        if repeated.size:
            first, second = rows[codes[rows] == repeated[0]][:2]
            raise InputError(
                f"{table.place(second, names[0])}: duplicate id, already on {table.locate(int(first))}. "
                f"{self.ids.describe(repeated)} in all. Remove the repeats, or list more columns in `id`. "
                "If these are several rows of one subject, name the column in `cluster` instead."
            )
        places = np.full(len(self.ids.values), -1)
        places[codes[rows]] = rows
        return places, int(blank.sum())

    def with_peers(self, model: Model, models: Sequence[Model]) -> View:
        """The model's view, checked against other models' files where no top-level file stands between them."""
        view = self.view(model)
        if len(view.parts) > 1 or self.base:
            return view
        peers = [
            self.view(other)
            for other in models
            if self.frame(other) == self.frame(model) and other.where == model.where
        ]
        absent = np.zeros(0, int)
        for peer in dict.fromkeys(peers):
            if not model.id:
                require_equal_lengths(view.parts[0], peer.parts[0])
            elif peer is not view:
                assert peer.keys is not None and view.keys is not None
                alone = np.setdiff1d(peer.keys, view.keys, assume_unique=True)
                if alone.size and model.missing == "stop":
                    raise InputError(no_partner(peer.parts[0].table.name, view.parts[0].table.name, self.ids, alone))
                absent = np.union1d(absent, alone)
        return replace(view, unmatched=view.unmatched + absent.size) if absent.size else view


def no_partner(name: str, other: str, ids: Ids, codes: Ints) -> str:
    return (
        f"{name}: no partner in {other} for {ids.describe(codes)}. Ids are compared as text, so 007 is not 7. "
        f"Add the rows, {DROP_HINT}."
    )


def require_equal_lengths(a: Part, b: Part) -> None:
    if a.length != b.length:
        raise InputError(
            f"{a.table.name} has {counted(a.length, 'row')} and {b.table.name} has {b.length:,}, so `paired: true` "
            "cannot pair them by position. Name the column that identifies a row with `id`."
        )


def _or_all(rows: Ints, table: Table) -> Ints | None:
    return None if rows.size == table.length and (rows[1:] > rows[:-1]).all() else rows


def _matching(table: Table, model: Model) -> Flags:
    kept = np.ones(table.length, bool)
    for name, values in model.where.items():
        if name in table:
            labels = table.labels(name)
            for value in values:
                if label_key(value) not in labels.keys:
                    raise InputError(
                        f"{table.name}, column {quoted(name)}: no row has the value {quoted(value)} that `where` asks "
                        f"for.{did_you_mean(value, labels.names[:1000])} The values are {listed(labels.names)}."
                    )
            kept &= labels.among(set(map(label_key, values)))
    return kept
