"""An input variable as numbers or as categories."""

import numpy as np
import pyarrow.compute as pc

from reportlib import limits
from reportlib.data.arrow import is_text
from reportlib.data.ids import sorted_codes
from reportlib.data.names import is_listed
from reportlib.data.view import View
from reportlib.stats.arrays import Floats, Ints


def read_feature(view: View, name: str, categorical: list[str]) -> Floats | Ints:
    """Floats, with NaN where missing; or category codes, with -1."""
    holder = view.holder(name)
    table = holder.table
    if not is_listed(name, categorical) and (table.holds_numbers(name) or is_text(table.columns[name])):
        values = view.numbers(name)
        text = np.isinf(values)
        if table.holds_numbers(name) or text.sum() <= 0.1 * np.isfinite(values).sum():
            # A stray word must not silently turn a measurement into thousands of categories.
            view.refuse(name, text, "{} is not a finite number. Mend the cell, or list the column in `categorical`.")
            return values
    if table.length > limits.DISTINCT_LABELS and len(pc.unique(table.columns[name])) > limits.DISTINCT_LABELS:
        return holder.take(sorted_codes(table, name))
    return view.categories(name).codes
