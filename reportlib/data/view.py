"""The rows that one model is judged on, drawn from its own file and from the top-level one."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportlib.data.labels import Labels
from reportlib.data.table import InputTable
from reportlib.errors import InputError
from reportlib.stats.arrays import Flags, Floats, Ints

DROP_HINT = "or set `missing: drop` to leave such rows out"


@dataclass(frozen=True, eq=False)
class Part:
    table: InputTable
    rows: Ints | None = None  # None stands for all, in order, and spares large inputs a copy

    def row(self, index: int) -> int:
        return int(index if self.rows is None else self.rows[index])

    def take(self, values: Any) -> Any:
        return values if self.rows is None else values[self.rows]

    def keep(self, rows: Ints) -> "Part":
        return Part(self.table, rows if self.rows is None else self.rows[rows])

    def labels(self, name: str) -> Labels:
        return self.table.labels(name).take(self.rows)

    def numbers(self, name: str) -> Floats:
        return self.take(self.table.numbers(name))

    @property
    def length(self) -> int:
        return self.table.length if self.rows is None else self.rows.size


@dataclass(frozen=True, eq=False)
class View:
    parts: tuple[Part, ...]  # the model's own file first
    keys: Ints | None = None  # ascending; equal keys mean the same case. None counts from 0
    filtered: Part | None = None  # rows of the own file that `where` left out
    unmatched: tuple[Part, ...] = ()  # rows of any file whose id is blank or has no partner

    @property
    def length(self) -> int:
        return self.parts[0].length

    def __contains__(self, name: str) -> bool:
        return any(name in part.table for part in self.parts)

    def holder(self, name: str) -> Part:
        return next(part for part in self.parts if name in part.table)

    def labels(self, name: str) -> Labels:
        return self.holder(name).labels(name)

    def categories(self, name: str) -> Labels:
        holder = self.holder(name)
        return holder.table.categories(name).take(holder.rows)

    def numbers(self, name: str) -> Floats:
        return self.holder(name).numbers(name)

    def keep(self, rows: Flags) -> "View":
        if rows.all():
            return self
        kept = np.flatnonzero(rows)
        keys = kept if self.keys is None else self.keys[kept]
        return replace(self, parts=tuple(part.keep(kept) for part in self.parts), keys=keys)

    def refuse(self, name: str, wrong: Flags, message: str) -> None:
        """Raise at the first wrong row, if there is one. `{}` in the message is the cell's value."""
        if not wrong.any():
            return
        part, rows = self.holder(name), np.flatnonzero(wrong)
        row = int(rows[0] if part.rows is None else part.rows[rows].min())
        value = part.table.cell(row, name).strip()
        more = f" ({rows.size:,} rows are like this.)" if rows.size > 1 else ""
        shown = repr(value[:60]) if value else "an empty cell"
        raise InputError(f"{part.table.place(row, name)}: {message.replace('{}', shown, 1)}{more}")
