"""Array types, and the few array operations whose speed decides that of the whole audit."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Numbers = Floats | Ints | Flags
Masses = NDArray[np.number[Any]]  # of resamples: whole numbers unless there are weights, since those add up sooner
Scalar = TypeVar("Scalar", np.floating[Any], np.integer[Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

CHUNK = 1 << 16  # rows whose temporaries stay in the processor's cache
LARGE = 100_000  # rows from which threads and packed sorting pay
LARGE_PART = 20_000  # of those rows; with fewer, most of the time is spent in the interpreter
NOISE = 1e-12  # relative differences below this are rounding, not data
QUANTILE_DIGITS = 3  # significant ones
SINGLE_PRECISION = 1e-6  # the relative difference that saving a number as a float32, or to seven digits, can make
TINY = 1e-300  # stands in for 0 in a logarithm, and dividing by less may overflow
MOST_THREADS = 4  # each holds temporaries as large as its input, so more would raise the peak memory


def dot(a: Numbers, b: Numbers) -> float:
    """Σa·b, without BLAS, whose last digits depend on the number of threads."""
    return float(np.einsum("i,i", a, b))


def chunks(size: int) -> list[slice]:
    """Slices of at most `CHUNK` rows that cover `size` rows."""
    return [slice(start, min(start + CHUNK, size)) for start in range(0, size, CHUNK)]


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item], rows: int) -> list[Result]:
    """Map over `items`, in threads if `rows` is large enough: NumPy releases the interpreter's lock."""
    todo = list(items)
    if rows < LARGE or len(todo) < 2:
        return [work(item) for item in todo]
    pool = ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1))
    try:
        # The first runs here, where it can reuse memory that this thread has freed.
        others = pool.map(work, todo[1:])
        return [work(todo[0]), *others]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def over_parts(work: Callable[[Item], Result], parts: Sequence[Item], rows: int) -> list[Result]:
    """As `in_parallel`, for parts that share the `rows` out. On small ones, threads only wait for each other."""
    return in_parallel(work, parts, rows if rows >= LARGE_PART * len(parts) else 0)


def two_at_a_time(work: Callable[[int], Result], count: int, rows: int) -> Iterator[Result]:
    """As `in_parallel` over the numbers under `count`, for results too large to hold all at once."""
    for first in range(0, count, 2):
        yield from in_parallel(work, range(count)[first : first + 2], rows)


def side_by_side(first: Callable[[], Item], second: Callable[[], Result], rows: int) -> tuple[Item, Result]:
    """Do two different jobs, at once if `rows` is large enough."""
    if rows < LARGE:
        return first(), second()
    pool = ThreadPoolExecutor(1)
    try:
        other = pool.submit(second)
        return first(), other.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def sort_with_order(values: Floats) -> tuple[Floats, Ints]:
    """Return the finite `values` ascending, and their positions.

    Sorting integers is several times as fast as argsort. So each value's leading bits are packed with its
    position into one integer, and the few values that those bits cannot tell apart are put right afterwards.
    """
    if values.size < LARGE:
        order: Ints = np.argsort(values)
        return values[order], order
    order, same_bits = _order_by_leading_bits(values)
    ascending = np.empty_like(values)
    in_parallel(lambda part: values.take(order[part], out=ascending[part], mode="clip"), chunks(order.size), order.size)
    if (ascending[1:] < ascending[:-1]).any():
        unsure = np.flatnonzero(same_bits[1:] | same_bits[:-1])
        mended = unsure[np.argsort(ascending[unsure])]
        ascending[unsure], order[unsure] = ascending[mended], order[mended]
    return ascending, order


def _order_by_leading_bits(values: Floats) -> tuple[Ints, Flags]:
    """The positions in that order, and for each place in it whether its bits equal those of the place before."""
    position_bits = values.size.bit_length()
    lowest, highest = map(int, _ordinals(np.array([values.min(), values.max()])))
    dropped_bits = max(0, (highest - lowest).bit_length() + position_bits - 64)
    keys = np.empty(values.size, np.uint64)
    for part in chunks(values.size):
        leading = (_ordinals(values[part]) - np.uint64(lowest)) >> np.uint64(dropped_bits)
        keys[part] = leading << np.uint64(position_bits) | np.arange(part.start, part.stop, dtype=np.uint64)
    keys.sort()
    order = np.empty(values.size, index_type(values.size))
    same_bits = np.zeros(values.size + 1, bool)
    for part in chunks(values.size):
        order[part] = keys[part] & np.uint64((1 << position_bits) - 1)
        leading = keys[part.start : part.stop + 1] >> np.uint64(position_bits)
        same_bits[part.start + 1 : part.start + leading.size] = leading[1:] == leading[:-1]
    return order, same_bits


def index_type(size: int) -> type[np.int32] | type[np.int64]:
    """The type for positions among `size` rows: 32 bits where they suffice, which halves the memory."""
    return np.int32 if size < 1 << 31 else np.int64


def _ordinals(values: Floats) -> NDArray[np.uint64]:
    """Unsigned integers in the same order as the floats."""
    bits = np.add(values, 0.0, dtype=np.float64).view(np.int64)  # adding zero turns -0.0 into 0.0
    # Flip the sign bit of a positive float, and every bit of a negative one.
    return (bits ^ (bits >> 63 | np.int64(-(1 << 63)))).view(np.uint64)


def run_edges(ascending: Numbers) -> Ints:
    """Where each run of equal values starts, followed by the length."""
    starts = np.ones(ascending.size + 1, bool)
    np.not_equal(ascending[1:], ascending[:-1], out=starts[1:-1])
    return np.flatnonzero(starts)


def distinct(*values: NDArray[Scalar]) -> NDArray[Scalar]:
    """The distinct values of some arrays, ascending."""
    return np.unique(np.concatenate(values))


def mass_by_value(values: Floats, mass: Floats | None) -> tuple[Floats, Floats]:
    """The values that occur, ascending, and the mass of each. Without `mass`, each row has a mass of 1."""
    if mass is None:
        occurring, rows = np.unique(values, return_counts=True)
        return occurring, rows.astype(float)
    ascending, order = sort_with_order(values)
    starts = run_edges(ascending)[:-1]
    return ascending[starts], np.add.reduceat(mass[order], starts, dtype=float)


def renumbered(codes: Ints) -> tuple[Ints, Ints]:
    """The codes that occur, ascending, and each one's place among them."""
    if codes.max() > 4 * codes.size:  # counting is far quicker than sorting, while its array stays small
        present, places = np.unique(codes, return_inverse=True)
        return present, places
    occurs = np.bincount(codes) > 0
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[codes]


def running_total(values: Numbers) -> Floats:
    """Cumulative sums with a leading zero."""
    totals = np.zeros(values.size + 1)
    if values.dtype == bool:  # counting is several times as fast as adding floats
        totals[1:] = np.cumsum(values, dtype=index_type(values.size))
    else:
        np.cumsum(values, out=totals[1:])
    return totals


def split_by(codes: Ints, levels: int) -> list[Ints]:
    """The rows of each level."""
    order = np.argsort(codes.astype(np.min_scalar_type(levels)), kind="stable")
    return np.split(order, np.cumsum(np.bincount(codes, minlength=levels))[:-1])


def blurred(value: float, spread: float) -> float:
    """A quantile is often one row's value, which no format may give in full.

    Large values that lie close together, as years do, keep two digits of their spread, but no fraction.
    """
    if not value or not math.isfinite(value + spread):
        return value
    decimals = QUANTILE_DIGITS - 1 - math.floor(math.log10(abs(value)))
    for_spread = 1 - math.floor(math.log10(spread)) if spread else 0
    return round(value, max(decimals, min(for_spread, 0)))
