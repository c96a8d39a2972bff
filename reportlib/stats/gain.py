"""Information gain, in bits, with Fayyad and Irani's rule for cutting numbers."""

import math

import numpy as np

from reportlib.stats.arrays import NOISE, Floats, Ints, run_edges, running_total, sort_with_order
from reportlib.stats.design import Design


def entropy(masses: Floats) -> float:
    shares = masses[masses > 0] / masses.sum()
    return float(-(shares * np.log2(shares)).sum()) + 0.0


def gain_and_ratio(levels: Ints, truth: Ints, classes: int, design: Design) -> tuple[float, float]:
    """The gain, and the gain over the variable's own entropy (0 for a variable with one level)."""
    table = design.sum_by(levels.astype(int) * classes + truth, (int(levels.max()) + 1) * classes).reshape(-1, classes)
    own = entropy(table.sum(axis=1))
    gain = own + entropy(table.sum(axis=0)) - entropy(table.ravel())
    return (gain, gain / own) if gain > NOISE else (0.0, 0.0)


def mdl_cuts(values: Floats, truth: Ints, classes: int, design: Design) -> list[float]:
    """The lowest value of each interval but the first."""
    if not values.size:
        return []
    ascending, order = sort_with_order(values)
    labels = truth[order]
    edges = run_edges(ascending)
    # The best cut never lies between two values whose rows all share one class.
    changes = running_total(labels[1:] != labels[:-1])
    keep = np.ones(edges.size, bool)
    keep[1:-1] = changes[edges[2:] - 1] != changes[edges[:-2]]
    edges = edges[keep]
    # In effective rows, so that rescaling the weights changes no cut.
    mass = 1.0 if design.mass is None else design.mass[order] * (design.size.rows / design.total)
    running = np.array([running_total((labels == number) * mass)[edges] for number in range(classes)])
    cuts, stretches = [], [(0, edges.size - 1)]
    while stretches:
        start, stop = stretches.pop()
        if place := _accepted_cut(running[:, start : stop + 1]):
            cuts.append(float(ascending[edges[start + place]]))
            stretches += [(start, start + place), (start + place, stop)]
    return sorted(cuts)


def _accepted_cut(running: Floats) -> int | None:
    whole = running[:, -1] - running[:, 0]
    rows = float(whole.sum())
    if running.shape[1] < 3 or rows < 2:
        return None
    left = running[:, 1:-1] - running[:, :1]
    right = running[:, -1:] - running[:, 1:-1]
    cost = sum(_x_log_x(side.sum(axis=0)) - _x_log_x(side).sum(axis=0) for side in (left, right)) / rows
    best = int(np.argmax(cost <= np.min(cost) + NOISE))
    gain = entropy(whole) - cost[best]  # type: ignore[index]
    before, below, above = (np.count_nonzero(part) * entropy(part) for part in (whole, left[:, best], right[:, best]))
    description = math.log2(rows - 1) + math.log2(3 ** int(np.count_nonzero(whole)) - 2) - (before - below - above)
    return best + 1 if gain > max(description / rows, NOISE) else None


def _x_log_x(values: Floats) -> Floats:
    return values * np.log2(np.maximum(values, 1e-300))
