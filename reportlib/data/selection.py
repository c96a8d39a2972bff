"""The rows that a query picks, lined up between its own file and the top-level one."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from reportlib.config.schema import Shared
from reportlib.data.columns import Column, Rows
from reportlib.notices import Notice
from reportlib.stats.arrays import Flags, Ints


@dataclass(frozen=True, eq=False)
class Selection:
    """One row for each case, in each file that has something to say about it."""

    files: tuple[Rows, ...]  # the query's own file first
    keys: Ints | None = None  # ascending; equal keys mean the same case. None counts from 0
    filtered: Flags | None = None  # whether `where` left out each row of the own file
    unmatched: tuple[Rows, ...] = ()  # the rows of any file whose id is blank or has no partner
    notices: tuple[Notice, ...] = ()
    runs: Mapping[str, Rows] = field(default_factory=dict)  # the own file's rows in each run; `files` has the first
    _columns: dict[Hashable, Column] = field(default_factory=dict, init=False)

    @property
    def length(self) -> int:
        """The number of cases."""
        return self.files[0].length

    def __contains__(self, name: str) -> bool:
        return any(name in rows.table for rows in self.files)

    def rows_with(self, name: str) -> Rows:
        """The cases' rows in the first file that has this column."""
        return next(rows for rows in self.files if name in rows.table)

    def column(self, name: str, settings: Shared) -> Column:
        """A column on these cases. Models on the same cases share it, so it is gathered once."""
        key = name, settings.letter_case, settings.date_format
        if key not in self._columns:
            self._columns[key] = Column(self.rows_with(name), name, settings)
        return self._columns[key]

    def keep(self, chosen: Flags) -> "Selection":
        if chosen.all():
            return self
        indices = np.flatnonzero(chosen)
        keys = indices if self.keys is None else self.keys[indices]
        runs = {name: rows.take(indices) for name, rows in self.runs.items()}
        return replace(self, files=tuple(rows.take(indices) for rows in self.files), keys=keys, runs=runs)

    def of_each_run(self) -> list["Selection"]:
        """The same cases with each run's rows in turn."""
        later = list(self.runs.values())[1:]
        return [self, *(replace(self, files=(rows, *self.files[1:])) for rows in later)]
