"""How far a distribution has moved from another, by the population stability index, and whether a measure fell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from reportlib.stats.arrays import NOISE, Floats, Ints, running_total, sort_with_order
from reportlib.stats.design import Design
from reportlib.stats.estimate import Estimate, Method, undefined
from reportlib.stats.intervals import Intervals
from reportlib.stats.ranking import TENTHS

NOTABLE_PSI, LARGE_PSI = 0.1, 0.25  # the customary marks of credit scoring (Siddiqi 2006)
EMPTY_BIN_ROWS = 0.5  # keeps the logarithm finite
NEARLY_NORMAL = 1e5  # past this the exact inversion is slow, and the normal one agrees with it to five digits

Shape = Literal["step", "slide", "dip"]


@dataclass(frozen=True, eq=False)
class BinShares:
    """A sample's share in each bin."""

    shares: Floats
    design: Design


def binned(codes: Ints, bins: int, design: Design) -> BinShares:
    return BinShares(design.sum_by(codes, bins) / design.total, design)


def decile_edges(values: Floats, design: Design) -> Floats:
    """The values that end each tenth. Ties are never split, so there may be fewer than nine."""
    if not values.size:
        return np.zeros(0)
    shares = np.arange(1, TENTHS) / TENTHS
    if design.mass is None:
        ascending, running = np.sort(values), None
    else:
        ascending, order = sort_with_order(values)
        running = running_total(design.mass[order])[1:]

    def value_at(masses: Floats) -> Floats:
        rows = np.ceil(masses).astype(int) - 1 if running is None else running.searchsorted(masses)
        return _as_written(ascending[np.clip(rows, 0, values.size - 1)])

    # Where a tenth ends exactly between two values, the edge lies halfway.
    masses = shares * design.total
    edges = value_at(masses * (1 - NOISE)) / 2 + value_at(masses * (1 + NOISE)) / 2
    # An edge at the highest value would part nothing from it, so it moves under that value.
    lower_values = ascending[: ascending.searchsorted(ascending[-1])]
    if lower_values.size:
        edges[edges == _as_written(ascending[-1:])] = _as_written(lower_values[-1:])
    else:  # a constant gets a bin to itself, wide enough to hold it at either precision
        precision = np.finfo(np.float32)
        edges[0] -= max(abs(edges[0]) * 2 * float(precision.eps), float(precision.tiny))
    return np.unique(edges)


def _as_written(values: Floats) -> Floats:
    """A float32 0.7 becomes 0.7, not 0.699999988, so that it shares a bin with another file's float64 0.7."""
    return values.astype(str).astype(float)


def bins_of(values: Floats, edges: Floats) -> Ints:
    """A value on an edge belongs to the bin below. NaN has the last bin to itself, of `edges.size` + 2."""
    codes = np.zeros(values.size, np.int8)
    for edge in edges.astype(values.dtype):  # there are few, so this beats a search
        codes += values > edge
    codes[np.isnan(values)] = edges.size + 1
    return codes


def stability_index(reference: BinShares, later: BinShares, intervals: Intervals) -> Estimate:
    """Σ(b − a)·ln(b/a) over the bins, for shares a of the reference and b of the later sample.

    With n and m independent units, the index over (1/n + 1/m) is nearly chi-squared (Yurdakul and Naranjo 2020). The
    interval, which is reportlib's own, inverts the non-central form of that. The p-value is that of Pearson's test of
    the same table, which is the steadier where bins are nearly empty.

    A cluster counts as one unit, which is the worst case. The inversion would then put too much of the index down to
    chance, so the upper bound is the delta method's for its square root, which takes nothing off.
    """
    from scipy.special import chdtrc

    occurs = (reference.shares > 0) | (later.shares > 0)
    freedom = int(occurs.sum()) - 1
    if not occurs.any():
        return undefined("there are no values")
    if not freedom:
        return Estimate(0.0, 0.0, 0.0, method=Method.NONCENTRAL, p=1.0)

    value = float(psi_terms(reference.shares, later.shares, (reference.design, later.design))[occurs].sum())
    n, m = reference.design.size.units, later.design.size.units
    scale = 1 / n + 1 / m
    pooled = (n * reference.shares + m * later.shares)[occurs] / (n + m)
    pearson = float(((later.shares - reference.shares)[occurs] ** 2 / pooled).sum()) / scale
    tail = (1 - intervals.confidence) / 2
    low, high = (scale * _noncentrality(value / scale, freedom, chance) for chance in (1 - tail, tail))
    if reference.design.size.clustered or later.design.size.clustered:
        high = (value**0.5 + intervals.z * scale**0.5) ** 2
    p = float(chdtrc(freedom, pearson))
    return Estimate(value, min(low, value), max(high, value), method=Method.NONCENTRAL, p=p, test=Method.CHI_SQUARED)


def psi_terms(before: Floats, after: Floats, designs: Sequence[Design]) -> Floats:
    """Each bin's (b − a)·ln(b/a), for its shares of the two samples with these designs."""
    a, b = map(_without_empty_bins, (before, after), designs)
    terms: Floats = (b - a) * np.log(b / a)
    return terms


def _without_empty_bins(shares: Floats, design: Design) -> Floats:
    return np.where(shares > 0, shares, EMPTY_BIN_ROWS / design.size.rows)


def _noncentrality(statistic: float, freedom: int, chance_below: float) -> float:
    """The noncentrality that puts a chi-squared variable under the statistic with this chance, or 0 if none does."""
    from scipy.special import chdtr, chndtrinc, ndtri

    if chdtr(freedom, statistic) <= chance_below:
        return 0.0
    if statistic > NEARLY_NORMAL:
        return statistic - freedom - float(ndtri(chance_below)) * 2 * statistic**0.5
    return float(chndtrinc(statistic, freedom, chance_below))


class Decline(NamedTuple):
    """The fall that fits the periods best."""

    shape: Shape  # to a lower level for good, steadily from some period on, or in one period only
    start: int  # the place of the first period that is lower
    usual: float  # the fitted level before it or, for a dip, elsewhere
    lowest: float  # and the fitted level at its worst


def find_decline(
    times: Sequence[int], estimates: Sequence[Estimate], intervals: Intervals, strict: Intervals
) -> Decline | None:
    """The best of all steps, slides and dips, if it is clear at the `strict` level.

    Each is a least-squares fit with inverse-variance weights. The search, which is reportlib's own, is allowed for by
    Bonferroni's correction. A standard error is taken from the interval's width, which unlike the estimated variance is
    never 0.
    """
    if len(estimates) < 2:
        return None
    values, lows, highs = np.array([(one.value, one.low, one.high) for one in estimates], float).T
    weights = (2 * intervals.z / np.maximum(highs - lows, np.finfo(float).eps)) ** 2
    candidates = list(_candidates(np.array(times, float)))
    critical = strict.shared_by(len(candidates)).z
    clear = []
    for shape, start, depth in candidates:
        fit = _fit(values, weights, depth)
        # A period that is low only beside later ones has not fallen.
        so_far = slice(start + 1)
        if fit.z > critical and (shape != "dip" or _fit(values[so_far], weights[so_far], depth[so_far]).z > critical):
            clear.append((fit.z, Decline(shape, start, fit.usual, fit.usual - fit.fall)))
    return max(clear, key=lambda found: found[0])[1] if clear else None


class _Fit(NamedTuple):
    usual: float
    fall: float
    z: float  # the fall over its standard error, rounded so that noise breaks no tie


def _fit(values: Floats, weights: Floats, depth: Floats) -> _Fit:
    """The weighted least-squares fit of values = usual − fall·depth."""
    mean_depth = np.average(depth, weights=weights)
    information = float(weights @ (depth - mean_depth) ** 2)
    fall = -float(weights @ ((depth - mean_depth) * values)) / information
    usual = float(np.average(values, weights=weights) + fall * mean_depth)
    return _Fit(usual, fall, round(fall * information**0.5, 9))


def _candidates(times: Floats) -> Iterator[tuple[Shape, int, Floats]]:
    """For each fall that is looked for, how deep it is in each period: from 0 to 1."""
    places = np.arange(times.size)
    for start in range(1, times.size):
        yield "step", start, (places >= start) * 1.0
        if start < times.size - 1:  # in the last period, all three are the same
            since = np.maximum(times - times[start - 1], 0)
            yield "slide", start, since / since[-1]
            yield "dip", start, (places == start) * 1.0
