"""Filter each model's rows and line them up with the top-level file: by id, or by position only if told to."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from reportlib.config.load import Plan
from reportlib.config.schema import Model
from reportlib.data.ids import IdColumns, Ids, Placed
from reportlib.data.sources import Sources, shared_columns
from reportlib.data.table import InputTable
from reportlib.data.view import DROP_HINT, Part, View
from reportlib.data.where import conditions, meeting_all
from reportlib.errors import InputError, counted, quoted
from reportlib.stats.arrays import Ints

ID_HINT = " The top-level `id` is for the top-level `file`; a model can name its own file's `id`."


class Joiner:
    def __init__(self, plan: Plan, sources: Sources, models: Sequence[Model]) -> None:
        self.plan, self.sources, self.paired = plan, sources, plan.config.paired
        self.base = None if plan.config.file is None else sources.table(plan.config)
        if problems := [problem for model in models for problem in self._lacking(model)]:
            raise InputError(*problems)
        self.ids = Ids([holder for model in models if model.id for holder in self._id_holders(model)])
        self.models = [model for model in models if model.score_columns or model.predicted]
        self._views: dict[Hashable, View] = {}
        self._placed: dict[Hashable, Placed] = {}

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
        problems = [
            own.no_such_column(name) for name in (*model.score_columns, model.predicted) if name and name not in own
        ]
        problems += [
            table.no_such_column(name) + ID_HINT
            for table, names in self._id_holders(model)
            for name in names
            if name not in table
        ]
        for name in shared_columns(self.plan, model):
            if name not in own and (self.base is None or name not in self.base):
                problems.append((self.base or own).no_such_column(name))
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

    def _peers(self, model: Model) -> list[Model]:
        """The models whose rows must match this one's, with no top-level file to stand between them."""
        paired = [other for other in self.models if self.frame(other) == self.frame(model) and other is not model]
        return (
            []
            if self._joins(model) or not any(model is own for own in self.models)
            else [other for other in paired if not self._joins(other)]
        )

    def _by_position(self, model: Model) -> View:
        tables = [self.sources.table(model), *([self.base] if self.base and self._joins(model) else [])]
        met = [conditions(table, model) for table in tables]
        kept = list(map(meeting_all, tables, met))
        for peer in self._peers(model):
            if (other := self.sources.table(peer)) is not tables[0]:
                require_equal_lengths(Part(tables[0]), Part(other))
        if len({table.length for table in tables}) > 1:  # one file may hold only the rows that `where` keeps
            parts = tuple(Part(table, np.flatnonzero(rows)) for table, rows in zip(tables, kept, strict=True))
            require_equal_lengths(*parts)
            return View(parts, parts[1].rows, Part(tables[0], np.flatnonzero(~kept[0])))
        for name in met[0].keys() & met[-1].keys():
            if differing := int(np.count_nonzero(met[0][name] != met[-1][name])):
                raise InputError(_filtered_unlike(tables[0], tables[-1], name, counted(differing, "row")))
        both = kept[0] & kept[-1]
        return replace(View(tuple(map(Part, tables))).keep(both), filtered=Part(tables[0], np.flatnonzero(~both)))

    def _place(self, holder: IdColumns, model: Model) -> Placed:
        key = holder, repr((model.where, model.missing))
        if key not in self._placed:
            self._placed[key] = self.ids.place(holder, model)
        return self._placed[key]

    def _by_id(self, model: Model) -> View:
        files = [self._place(holder, model) for holder in self._id_holders(model)]
        own, base = files[0], files[-1]
        for name in own.met.keys() & base.met.keys():
            kept_here, kept_there = own.met[name], base.met[name]
            unlike = (kept_here != kept_there) & (kept_here | own.failed[name]) & (kept_there | base.failed[name])
            if unlike.any():
                raise InputError(
                    _filtered_unlike(own.table, base.table, name, self.ids.describe(np.flatnonzero(unlike)))
                )
        matched = own.present & base.present
        # An id that `where` left out of one file is left out of the other, and is no stray.
        accounted = matched | own.left_out | base.left_out
        filtered = np.concatenate((own.filtered, own.rows[own.present & accounted & ~matched]))
        lost = [Part(file.table, file.blank) for file in files]
        peers = [(self._place(self._id_holders(peer)[0], peer), own) for peer in self._peers(model)]
        problems = []
        for file, lacking in [(base, own), (own, base), *peers]:
            strays = np.flatnonzero(file.present & ~accounted)
            accounted[strays] = True
            if strays.size:
                lost.append(Part(file.table, file.rows[strays]))
                among = f" among the rows of {quoted(model.name)}" if lacking is own and model.where else ""
                problems.append(
                    f"{file.table.name}: no partner in {lacking.table.name}{among} for {self.ids.describe(strays)}. "
                    f"Ids are compared as text, so 007 is not 7. Add the rows, {DROP_HINT}. For models tested on "
                    "different cases, set `paired: false`."
                )
        if problems and model.missing == "stop":
            raise InputError(*problems)
        keys = np.flatnonzero(matched)
        parts = tuple(Part(file.table, _or_all(file.rows[keys], file.table)) for file in files)
        return View(parts, keys, Part(own.table, filtered), tuple(lost))


def _filtered_unlike(a: InputTable, b: InputTable, name: str, which: str) -> str:
    return (
        f"{a.name}, column {quoted(name)}: it disagrees with {b.name} on whether `where` keeps {which}. "
        "Mend one of them; if this is the split, the model may have been trained on those rows."
    )


def require_equal_lengths(a: Part, b: Part) -> None:
    if a.length != b.length:
        raise InputError(
            f"{a.table.name} has {counted(a.length, 'row')} and {b.table.name} has {b.length:,}, so `paired: true` "
            "cannot pair them by position. Name the column that identifies a row with `id`."
        )


def _or_all(rows: Ints, table: InputTable) -> Ints | None:
    return None if rows.size == table.length and (rows[1:] > rows[:-1]).all() else rows
