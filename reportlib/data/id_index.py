"""Where each id stands in one file, once `where` has had its say."""

from dataclasses import dataclass

import numpy as np

from reportlib.config.schema import Shared
from reportlib.data.columns import DROP_HINT, Column, Rows
from reportlib.data.ids import IdColumns, Ids
from reportlib.data.table import InputTable
from reportlib.data.where import filter_rows
from reportlib.errors import InputError
from reportlib.notices import Notice
from reportlib.stats.arrays import Flags, Ints

ABSENT = -1


@dataclass(frozen=True, eq=False)
class IdIndex:
    """`row_of`, and the arrays in `meeting` and `failing`, have an entry for each id of the study."""

    table: InputTable
    row_of: Ints  # ABSENT where the file lacks the id, or `where` left it out
    meeting: dict[str, Flags]  # for each condition, the ids with a row that meets it
    failing: dict[str, Flags]  # and those with a row that does not
    filtered_rows: Ints
    blank_rows: Ints
    notices: tuple[Notice, ...]

    @property
    def present(self) -> Flags:
        """The ids that have a row here."""
        return self.row_of != ABSENT

    @property
    def left_out(self) -> Flags:
        """The ids that `where` removes as cases. A condition that picks one of an id's several rows removes none."""
        left_out = np.zeros(self.row_of.size, bool)
        for name, failing in self.failing.items():
            if not (failing & self.meeting[name]).any():
                left_out |= failing
        return left_out


def index_by_id(ids: Ids, columns: IdColumns, settings: Shared) -> IdIndex:
    """Find each id's row. A repeated id stops the build, and so may a blank one."""
    table, codes = columns.table, ids.codes(columns)
    row_filter = filter_rows(table, settings)
    blank = row_filter.kept & (codes < 0)
    if settings.missing == "stop":
        advice = f"Fill it in, {DROP_HINT}. If it is a real id, list it in `keep_labels`."
        Column(Rows(table), columns.names[0], settings).refuse(blank, f"the id is missing ({{}}). {advice}")
    rows = np.flatnonzero(row_filter.kept & ~blank)
    _refuse_repeats(ids, columns, rows)
    row_of = np.full(ids.count, ABSENT)
    row_of[codes[rows]] = rows

    def ids_of(chosen: Flags) -> Flags:
        return np.bincount(codes[chosen] + 1, minlength=ids.count + 1)[1:] > 0

    return IdIndex(
        table=table,
        row_of=row_of,
        meeting={name: ids_of(met) for name, met in row_filter.met.items()},
        failing={name: ids_of(~met) for name, met in row_filter.met.items()},
        filtered_rows=np.flatnonzero(~row_filter.kept),
        blank_rows=np.flatnonzero(blank),
        notices=row_filter.notices,
    )


def _refuse_repeats(ids: Ids, columns: IdColumns, rows: Ints) -> None:
    codes = ids.codes(columns)[rows]
    repeated = np.flatnonzero(np.bincount(codes) > 1)
    if repeated.size:
        first, second = rows[codes == repeated[0]][:2]
        table = columns.table
        raise InputError(
            f"{table.place(second, columns.names[0])}: duplicate id, already on {table.locate(int(first))}. "
            f"Repeated in all: {ids.describe(repeated)}. Remove the repeats, or list more columns in `id`. "
            "If these are several rows of one subject, name the column in `cluster` instead."
        )
