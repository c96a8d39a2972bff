"""Information gain, in bits, with Fayyad and Irani's rule for cutting numbers."""

import math

import numpy as np

from reportlib.stats.arrays import NOISE, TINY, Flags, Floats, Ints, mass_by_value, run_edges, running_total
from reportlib.stats.design import Design


def entropy(masses: Floats) -> float:
    """Shannon's (1948) entropy −Σp·log₂p of the shares p of `masses`."""
    shares = masses[masses > 0] / masses.sum()
    return float(-(shares * np.log2(shares)).sum()) + 0.0  # adding 0 turns -0.0 into 0.0


def gain_and_ratio(table: Floats) -> tuple[float, float]:
    """The gain H(variable) + H(class) − H(both), and the gain ratio: gain / H(variable) (Quinlan 1986).

    The `table` has the mass of each level in each class.
    """
    variable_entropy = entropy(table.sum(axis=1))
    gain = variable_entropy + entropy(table.sum(axis=0)) - entropy(table.ravel())
    return (gain, gain / variable_entropy) if gain > NOISE else (0.0, 0.0)


def mdl_intervals(values: Floats, truth: Ints, classes: int, design: Design) -> tuple[Floats, Floats]:
    """Cut `values` by Fayyad and Irani's (1993) rule. Returns each interval's lowest value, and its mass by class.

    The cut with the most gain is made if it passes the test of minimum description length, and each part is then
    cut in the same way.
    """
    if not values.size:
        return values, np.zeros((0, classes))
    ascending, by_value = _by_class_and_value(values, truth, classes, design)
    boundaries = _boundaries(by_value > 0)
    mass_below = np.array([running_total(of_class)[boundaries] for of_class in by_value])
    mass_below *= design.size.rows / design.total  # in effective rows, so that rescaling the weights changes no cut
    starts, stretches = [], [(0, boundaries.size - 1)]
    while stretches:
        start, stop = stretches.pop()
        place = _accepted_cut(mass_below[:, start : stop + 1])
        if place is None:
            starts.append(boundaries[start])
        else:
            stretches += [(start, start + place), (start + place, stop)]
    starts.sort()
    return ascending[starts], np.add.reduceat(by_value, starts, axis=1).T


def _by_class_and_value(values: Floats, truth: Ints, classes: int, design: Design) -> tuple[Floats, Floats]:
    """The distinct values, ascending, and each class's mass at each of them."""
    members = (truth == number for number in range(classes))
    of_classes = [mass_by_value(np.compress(rows, values), design.take(rows).mass) for rows in members]
    # A stable sort only has to merge the classes' values, since each class's are in order.
    merged = np.sort(np.concatenate([occurring for occurring, _ in of_classes]), kind="stable")
    ascending = merged[run_edges(merged)[:-1]]
    by_value = np.zeros((classes, ascending.size))
    for of_class, (occurring, mass) in zip(by_value, of_classes, strict=True):
        of_class[ascending.searchsorted(occurring)] = mass
    return ascending, by_value


def _boundaries(occurs: Flags) -> Ints:
    """Both ends, and the places worth a cut. The best never lies between two values whose rows all share one class.

    `occurs` has a row for each class, and a column for each distinct value.
    """
    is_mixed = (occurs[:, :-1] | occurs[:, 1:]).sum(axis=0) > 1
    return np.flatnonzero(np.concatenate(([True], is_mixed, [True])))


def _accepted_cut(mass_below: Floats) -> int | None:
    """The best inner boundary of a stretch, if it is worth its cost. `mass_below` is by class and then boundary.

    For N rows of k classes with the entropy H, and parts with k₁, H₁ and k₂, H₂, the gain must exceed
    (log₂(N − 1) + log₂(3ᵏ − 2) − (k·H − k₁·H₁ − k₂·H₂)) / N.
    """
    whole = mass_below[:, -1] - mass_below[:, 0]
    rows = float(whole.sum())
    has_inner_boundary = mass_below.shape[1] > 2
    if not has_inner_boundary or rows < 2:
        return None
    left = mass_below[:, 1:-1] - mass_below[:, :1]
    right = mass_below[:, -1:] - mass_below[:, 1:-1]
    entropy_after = (_total_entropy(left) + _total_entropy(right)) / rows
    best = int(np.argmax(entropy_after <= entropy_after.min() + NOISE))  # the first among equals
    gain = entropy(whole) - entropy_after[best]
    saved = (
        _classes_times_entropy(whole) - _classes_times_entropy(left[:, best]) - _classes_times_entropy(right[:, best])
    )
    cost = math.log2(rows - 1) + math.log2(3 ** int(np.count_nonzero(whole)) - 2) - saved
    return best + 1 if gain > max(cost / rows, NOISE) else None


def _classes_times_entropy(masses: Floats) -> float:
    return int(np.count_nonzero(masses)) * entropy(masses)


def _total_entropy(masses: Floats) -> Floats:
    """Each column's entropy times its mass."""
    return _x_log_x(masses.sum(axis=0)) - sum(map(_x_log_x, masses))


def _x_log_x(values: Floats) -> Floats:
    return values * np.log2(np.maximum(values, TINY))
