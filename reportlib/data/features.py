"""An input variable as numbers or as categories."""

import numpy as np
import pyarrow.compute as pc

from reportlib import limits
from reportlib.data.arrow import is_text
from reportlib.data.names import fold
from reportlib.data.view import View
from reportlib.stats.arrays import Floats, Ints


def read_feature(view: View, name: str, categorical: list[str]) -> Floats | Ints:
    """Floats, with NaN where missing; or category codes, with -1."""
    holder = view.holder(name)
    column = holder.table.columns[name]
    if fold(name) not in map(fold, categorical):
        values = view.numbers(name)
        text = np.isinf(values)
        if not is_text(column) or text.sum() <= 0.1 * np.isfinite(values).sum():
            # A stray word must not silently turn a measurement into thousands of categories.
            view.refuse(name, text, "{} is not a finite number. Mend the cell, or list the column in `categorical`.")
            return values
    if view.length > limits.DISTINCT_LABELS and pc.count_distinct(column, "all").as_py() > limits.DISTINCT_LABELS:
        return holder.take(holder.table.codes(name))
    return view.labels(name).codes
