"""Where two files both have a column, they must say the same about each case."""

import numpy as np

from reportlib.data.columns import Column
from reportlib.data.ids import Ids
from reportlib.data.labels import Labels
from reportlib.data.names import IS_POSITIVE
from reportlib.errors import InputError, counted, quoted
from reportlib.stats.arrays import Flags, Ints

ROUNDING = 1e-6  # the relative difference that saving a number in single precision can make


def differing_rows(column: Column, other: Column, is_quantity: bool) -> Ints:
    """The cases on which two columns disagree. A blank contradicts nothing."""
    if not is_quantity:
        return np.flatnonzero(_labels_differ(column.labels, other.labels))
    agree = np.isclose(column.numbers, other.numbers, rtol=ROUNDING, atol=0)
    return np.flatnonzero(~(agree | np.isnan(column.numbers) | np.isnan(other.numbers)))


def require_agreement(column: Column, other: Column, is_quantity: bool, ids: Ids, keys: Ints | None) -> None:
    """Raise at the first case on which the columns disagree. `keys` are the cases' ids, if they have any."""
    rows = differing_rows(column, other, is_quantity)
    if not rows.size:
        return
    (here, value), (there, other_value) = column.cell(rows[0]), other.cell(rows[0])
    which = counted(rows.size, "row") if keys is None else ids.describe(keys[rows])
    raise InputError(
        f"{here}: {quoted(value)} disagrees with {quoted(other_value)} in {there}. The files differ for {which}. "
        "Mend one of them, or remove the column from the model's file."
    )


def _labels_differ(labels: Labels, other: Labels) -> Flags:
    keys = list(dict.fromkeys((*labels.keys, *other.keys)))
    code_of = {key: code for code, key in enumerate(keys)}
    if max(len(labels.keys), len(other.keys)) <= 2 and all(key in IS_POSITIVE for key in keys):
        code_of = {key: int(IS_POSITIVE[key]) for key in keys}  # one file's true is the other's 1
    codes, other_codes = labels.recoded(code_of), other.recoded(code_of)
    return (codes != other_codes) & (np.minimum(codes, other_codes) >= 0)
