"""Information gain, in bits."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import mutual_info_score


class Gain(NamedTuple):
    is_numeric: bool
    levels: int
    missing: int
    bits: float
    ratio: float
    share: float


def entropy(labels):
    shares = np.unique(labels, return_counts=True)[1] / len(labels)
    return -shares @ np.log2(shares)


def gain_of(column, truth):
    known = column.notna().to_numpy()
    values = column[known].to_numpy()
    is_numeric = pd.api.types.is_numeric_dtype(column)
    codes = np.full(len(truth), -1)
    codes[known] = np.digitize(values, _cuts(values, truth[known])) if is_numeric else pd.factorize(values)[0]
    bits = mutual_info_score(truth, codes) / np.log(2)
    spread = stats.entropy(np.bincount(codes + 1), base=2)
    return Gain(is_numeric, codes.max() + 1, (~known).sum(), bits, bits / spread if bits else 0, bits / entropy(truth))


def _cuts(values, truth):
    """Fayyad and Irani (1993): cut where the gain is largest, for as long as it pays for its description."""

    def left_over(cut):
        return sum(side.mean() * entropy(truth[side]) for side in (values < cut, values >= cut))

    def description(labels):
        return len(set(labels)) * entropy(labels)

    if len(set(values)) < 2:
        return []
    cut = min(np.unique(values)[1:], key=left_over)
    below = values < cut
    delta = (
        np.log2(3 ** len(set(truth)) - 2) - description(truth) + description(truth[below]) + description(truth[~below])
    )
    if entropy(truth) - left_over(cut) <= (np.log2(len(values) - 1) + delta) / len(values):
        return []
    return [*_cuts(values[below], truth[below]), cut, *_cuts(values[~below], truth[~below])]
