"""The quartiles of numeric input variables, for the table of characteristics."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportlib.data.sample import Variables
from reportlib.results.audit import Feature, Quartiles
from reportlib.stats.smooth_calibration import percentiles

SIGNIFICANT_DIGITS = 3  # a quartile is often one row's value, which no format may give in full


def with_quartiles(feature: Feature, by_dataset: Sequence[Variables], least_rows: int) -> Feature:
    """On each data set that has enough values of it. They describe the sample, so counts apply and weights do not."""
    return replace(feature, quartiles=tuple(_quartiles(feature.name, by_dataset, least_rows)))


def _quartiles(name: str, by_dataset: Sequence[Variables], least_rows: int) -> Iterator[Quartiles]:
    for variables in by_dataset:
        numbers = variables.read(name).numbers if name in variables.names else None
        if numbers is None:
            continue
        known = ~np.isnan(numbers)
        design = variables.design.take(known)
        if design.rows < least_rows:
            continue
        counts = np.ones(design.length) if design.count is None else design.count
        exact = percentiles(numbers[known], counts, design.rows, [0.25, 0.5, 0.75]).tolist()
        lower, median, upper = (_rounded(value, spread=exact[2] - exact[0]) for value in exact)
        yield Quartiles(variables.dataset, lower, median, upper, missing=variables.design.rows - design.rows)


def _rounded(value: float, spread: float) -> float:
    """Large values that lie close together, as years do, keep two digits of their spread, but no fraction."""
    if not value or not math.isfinite(value + spread):
        return value
    decimals = SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(abs(value)))
    for_spread = 1 - math.floor(math.log10(spread)) if spread else 0
    return round(value, max(decimals, min(for_spread, 0)))
