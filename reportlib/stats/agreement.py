"""Summaries of a K×K matrix (rows real, columns estimated), each with every cell's influence on it."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from reportlib.stats.arrays import Floats, dot
from reportlib.stats.design import Size, balanced_size
from reportlib.stats.estimate import Estimate, undefined
from reportlib.stats.intervals import Intervals

# Given shares that sum to 1: the value and its gradient, or the reason why there is none.
Summary = Callable[[Floats], tuple[float, Floats] | str]


def balanced_accuracy(shares: Floats) -> tuple[float, Floats] | str:
    real = shares.sum(axis=1)
    present = np.count_nonzero(real)
    if present < 2:
        return "only one class occurs"
    inverse = np.divide(1, real, out=np.zeros_like(real), where=real > 0)
    recall = np.divide(shares.diagonal(), real, out=np.zeros_like(real), where=real > 0)
    return recall.sum() / present, (np.eye(len(real)) - recall[:, None]) * inverse[:, None] / present


def macro_f1(shares: Floats) -> tuple[float, Floats] | str:
    both = shares.sum(axis=1) + shares.sum(axis=0)
    inverse = np.divide(1, both, out=np.zeros_like(both), where=both > 0) / np.count_nonzero(both)
    f1 = np.divide(2 * shares.diagonal(), both, out=np.zeros_like(both), where=both > 0)
    return f1.sum() / np.count_nonzero(both), np.diag(2 * inverse) - np.add.outer(f1 * inverse, f1 * inverse)


def kappa(shares: Floats) -> tuple[float, Floats] | str:
    real, estimated = shares.sum(axis=1), shares.sum(axis=0)
    room = dot(real, estimated.sum() - estimated)
    if room == 0:
        return "only one class occurs, and only that one is estimated"
    value = 1 - (shares.sum() - np.trace(shares)) / room
    return value, (np.eye(len(real)) - (1 - value) * np.add.outer(estimated, real)) / room


def mcc(shares: Floats) -> tuple[float, Floats] | str:
    real, estimated = shares.sum(axis=1), shares.sum(axis=0)
    real_room, estimated_room = dot(real, real.sum() - real), dot(estimated, estimated.sum() - estimated)
    if real_room == 0 or estimated_room == 0:
        return "only one class occurs" if real_room == 0 else "every row got the same estimate"
    scale = math.sqrt(real_room * estimated_room)
    value = (dot(real, estimated.sum() - estimated) - (shares.sum() - np.trace(shares))) / scale
    slope = (np.eye(len(real)) - np.add.outer(estimated, real)) / scale
    return value, slope + value * np.add.outer(real / real_room, estimated / estimated_room)


def summarise(
    summaries: Sequence[Summary],
    matrix: Floats,
    variance_of: Callable[[Floats], float],
    sizes: Sequence[Size],
    intervals: Intervals,
) -> dict[str, Estimate]:
    """`variance_of` takes each cell's influence, as a flat array. `sizes` are those of the classes that occur."""
    shares, size = matrix / matrix.sum(), balanced_size(sizes)
    # A small class's rate is skewed. Wilson's interval answers that by centring on z²/2 more hits and misses.
    occurs = shares.sum(axis=1) > 0
    row_mass = np.zeros(len(matrix))
    row_mass[occurs] = shares.sum(axis=1)[occurs] / [own.rows for own in sizes]
    hit_or_miss = np.where(np.eye(len(matrix)), 1, 1 / max(len(matrix) - 1, 1)) * (
        occurs | shares.any(axis=0) | (len(matrix) == 2)
    )
    smoothed = shares + intervals.z**2 / (2 * max(len(matrix) - 1, 1)) * row_mass[:, None] * hit_or_miss
    found = {}
    for summary in summaries:
        result, pulled = summary(shares), summary(smoothed / smoothed.sum())
        if isinstance(result, str) or isinstance(pulled, str):
            found[summary.__name__] = undefined(str(result))
            continue
        value, gradient = result
        variance = variance_of(((gradient - (gradient * shares).sum()) / matrix.sum()).ravel())
        lowest = -1 if summary in (kappa, mcc) else 0
        rounded = round(float(value), 14) + 0.0  # an exact 0 or 1 stays one
        around = [intervals.bounded(centre, variance, size, lowest) for centre in (rounded, float(pulled[0]))]
        found[summary.__name__] = around[0].spanning(around[1])
    return found
