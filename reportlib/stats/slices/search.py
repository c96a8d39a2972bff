"""Shortlist slices, test them with the whole search allowed for, take the surest, and go on without its rows."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from reportlib.stats.arrays import NOISE, Flags, Floats, Ints, dot, in_parallel
from reportlib.stats.design import Design
from reportlib.stats.slices.candidates import (
    MOST_BOUNDS,
    RANKING_DECIMALS,
    Binned,
    Screen,
    Slice,
    SliceTerm,
    bounds_of,
    cells_of,
    rows_in,
)
from reportlib.stats.slices.losses import Contrast, Losses

LEAST_GAP = 0.05  # of AUC or accuracy: the least that is worth a finding, however sure it is
MOST_SLICES = 5  # a reader takes in no more
SHORTLIST = 20  # slices tested in a round. This bounds the time, and has no bearing on false alarms
MOST_OF_A_COLUMN = 5  # among those, so that one column cannot crowd out the others
MOST_SHARED = 0.5  # of a slice's rows, with those found before it; past this it repeats them

Places = tuple[int, ...]  # of one column, or of two

LOSS_STEPS = 60  # losses are rounded to so many steps; it divides by the usual numbers of runs
BISECTIONS = 40  # of the saddlepoint's tilt
MOST_DOUBLINGS = 20  # of the tilt; a gap that is not reached by then is the largest possible
NORMAL_RANGE = 30  # of z; the tail beyond it is too small for a float


class Found(NamedTuple):
    """A slice on which the model does worse."""

    terms: Slice
    p_adjusted: float  # for the search


class Search(NamedTuple):
    """What was found, surest first, among how many slices."""

    found: list[Found]
    candidates: int


class _Lead(NamedTuple):
    """The most promising slice with so many bounds on one or two columns."""

    terms: Slice
    bounds: int
    evidence: float


class _Scan(NamedTuple):
    leads: list[_Lead]
    counts: Ints  # of the testable slices, by their number of bounds


def find_slices(losses: Losses, columns: Sequence[Binned], least_rows: int, level: float) -> Search:
    """The chance of finding any, if the model does equally well everywhere, is at most about `level`.

    By Webb's (2008) layered critical values, that level is split equally among the slices with one to four bounds, and
    then equally within each of those layers. So a plain description needs less evidence than an intricate one.
    """
    usable = [place for place, column in enumerate(columns) if column.spans]
    places = [*combinations(usable, 1), *combinations(usable, 2)]
    scan = _scan(losses, columns, places, least_rows)
    candidates = int(scan.counts.sum())
    penalties = np.log(np.maximum(scan.counts * np.count_nonzero(scan.counts), 1))
    # Later rounds look only at the columns that showed something in the first.
    places = list(dict.fromkeys(_places(lead) for lead in scan.leads if lead.evidence > penalties[lead.bounds]))

    found: list[Found] = []
    is_taken = np.zeros(losses.design.length, bool)
    left, left_columns = losses, columns
    while places:
        shortlist = _shortlist(scan.leads, penalties)
        shortlist = [lead for lead in shortlist if _is_new(rows_in(lead.terms, columns), is_taken, losses)]
        log_ps = in_parallel(partial(_test, left, left_columns), shortlist, left.design.length)
        tested = [(log_p + penalties[lead.bounds], lead) for log_p, lead in zip(log_ps, shortlist, strict=True)]
        log_p, best = min(tested, key=lambda test: round(test[0], RANKING_DECIMALS), default=(0.0, None))
        if best is None or log_p > math.log(level):
            break
        found.append(Found(best.terms, math.exp(log_p)))
        if len(found) == MOST_SLICES:
            break
        is_taken |= rows_in(best.terms, columns)
        rows = np.flatnonzero(~is_taken)
        left, left_columns = losses.take(rows), [column.take(rows) for column in columns]
        scan = _scan(left, left_columns, places, least_rows)
    return Search(found, candidates)


def _scan(losses: Losses, columns: Sequence[Binned], places: Sequence[Places], least_rows: int) -> _Scan:
    screen = losses.screen()
    scans = in_parallel(lambda chosen: _scan_one(screen, columns, chosen, least_rows), places, losses.design.length)
    counts = sum((scan.counts for scan in scans), np.zeros(MOST_BOUNDS + 1, int))
    return _Scan([lead for scan in scans for lead in scan.leads], counts)


def _scan_one(screen: Screen, columns: Sequence[Binned], places: Places, least_rows: int) -> _Scan:
    chosen = [columns[place] for place in places]
    # The screen's gap is only near the tested one, so it is given room.
    is_testable, evidence = screen.rank(chosen, least_rows, LEAST_GAP / 2)
    bounds = bounds_of(chosen)
    leads = []
    for layer in np.unique(bounds[evidence > 0]).tolist():
        spans = np.unravel_index(np.where(bounds == layer, evidence, 0).argmax(), evidence.shape)
        terms = tuple(SliceTerm(place, int(span)) for place, span in zip(places, spans, strict=True))
        leads.append(_Lead(terms, layer, float(evidence[spans])))
    return _Scan(leads, np.bincount(bounds[is_testable], minlength=MOST_BOUNDS + 1))


def _places(lead: _Lead) -> Places:
    return tuple(term.column for term in lead.terms)


def _shortlist(leads: Sequence[_Lead], penalties: Floats) -> list[_Lead]:
    """The best leads. One that only narrows a better lead is left out."""
    shortlist: list[_Lead] = []
    uses: Counter[int] = Counter()
    for lead in sorted(leads, key=lambda lead: penalties[lead.bounds] - lead.evidence):
        if lead.evidence <= penalties[lead.bounds] or len(shortlist) == SHORTLIST:
            break
        only_narrows = any(set(better.terms) < set(lead.terms) for better in shortlist)
        if not only_narrows and all(uses[place] < MOST_OF_A_COLUMN for place in _places(lead)):
            shortlist.append(lead)
            uses.update(_places(lead))
    return shortlist


def _is_new(inside: Flags, is_taken: Flags, losses: Losses) -> bool:
    return losses.design.sum(inside & is_taken) <= MOST_SHARED * losses.design.sum(inside)


def _test(losses: Losses, columns: Sequence[Binned], lead: _Lead) -> float:
    """ln p, which is 0 for a gap too small to matter."""
    inside = rows_in(lead.terms, columns)
    contrast = losses.contrast(inside, cells_of([columns[place] for place in _places(lead)]))
    if contrast.gaps.mean() < LEAST_GAP - NOISE:
        return 0.0
    return log_p_value(contrast, inside, losses.design)


class Means(NamedTuple):
    """Σ coefficient·mean, over independent means of `size` draws from a distribution of losses, one a row."""

    coefficients: Floats
    sizes: Floats
    values: Floats  # less their mean
    chances: Floats

    def cumulants(self, tilt: float) -> tuple[float, float, float]:
        """The cumulant generating function at `tilt`, and its first two derivatives."""
        steps = (self.coefficients / self.sizes)[:, None] * self.values
        exponents = np.where(self.chances > 0, tilt * steps, -np.inf)
        largest = exponents.max(axis=1)
        tilted = self.chances * np.exp(exponents - largest[:, None])
        totals = tilted.sum(axis=1)
        means = (tilted * steps).sum(axis=1) / totals
        variances = (tilted * (steps - means[:, None]) ** 2).sum(axis=1) / totals
        return dot(self.sizes, largest + np.log(totals)), dot(self.sizes, means), dot(self.sizes, variances)


def log_tail(means: Means, observed: float) -> float:
    """ln P(sum ≥ observed), by the saddlepoint approximation in Barndorff-Nielsen's (1986) form.

    A search needs the far tail, where a normal curve is far off. The approximation is the normal tail at
    w + ln(u/w)/w, for w = √(2(tx − K(t))) and u = t·√K″(t) at the t with K′(t) = x.
    Chernoff's bound, exp(−w²/2), stands in where it is lower, as at the largest possible sum.
    """
    variance = means.cumulants(0)[2]
    if observed <= 0 or variance <= NOISE**2:
        return 0.0
    low, high = 0.0, observed / variance
    for _ in range(MOST_DOUBLINGS):
        if means.cumulants(high)[1] >= observed * (1 - NOISE):
            break
        low, high = high, 2 * high
    else:  # the gap is more than these losses can add up to, so take the chance of their largest sum
        value, largest, _ = means.cumulants(low)
        return min(value - low * largest, 0.0)
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if means.cumulants(middle)[1] < observed else (low, middle)
    value, _, curvature = means.cumulants(high)
    bound = min(value - high * observed, 0.0)
    w, u = math.sqrt(-2 * bound), high * math.sqrt(curvature)
    if w < 1 or u <= 0:  # the formula is unsteady near the mean, where the answer does not matter
        return bound
    return min(bound, _log_normal_tail(w + math.log(u / w) / w))


def _log_normal_tail(z: float) -> float:
    if z > NORMAL_RANGE:
        return -z * z / 2 - math.log(z * math.sqrt(2 * math.pi))
    return math.log(math.erfc(z / math.sqrt(2)) / 2)


def log_p_value(contrast: Contrast, inside: Flags, design: Design) -> float:
    """ln of the one-sided p-value of the gap, if each class's losses were drawn alike inside the slice and outside.

    Weights enter by Kish's effective sizes. Those shrink further by the design effect, and for the spread between runs.
    """
    classes = contrast.shares.size
    has_loss = ~np.isnan(contrast.loss)
    loss = np.nan_to_num(contrast.loss)
    steps = contrast.classes * (LOSS_STEPS + 1) + np.rint(loss * LOSS_STEPS + NOISE).astype(np.intp)
    chances = design.sum_by(steps, classes * (LOSS_STEPS + 1), has_loss.astype(float)).reshape(classes, -1)
    used = np.flatnonzero(contrast.shares > 0)
    if not used.size or not chances[used].any(axis=1).all():
        return 0.0
    chances[used] /= chances[used].sum(axis=1, keepdims=True)
    values = np.linspace(0, 1, LOSS_STEPS + 1)
    class_means = chances @ values

    strata = contrast.classes + classes * inside  # each class outside the slice, then each inside
    kept = np.concatenate([used, used + classes])
    class_of = kept % classes
    coefficients = np.concatenate([-contrast.shares, contrast.shares])
    mass = design.sum_by(strata, 2 * classes)
    sizes = mass[kept] ** 2 / np.bincount(strata, design.square, 2 * classes)[kept]
    class_sizes = np.bincount(class_of, sizes)[class_of]
    sizes *= 1 - 1 / class_sizes  # Bessel's correction, which matters with many small classes
    means = Means(coefficients[kept], sizes, values - class_means[class_of, None], chances[class_of])

    inflation = 1.0
    if design.weight is not None or design.cluster is not None:
        excess = (loss - class_means[contrast.classes]) * has_loss
        inflation = _design_effect(excess, strata, coefficients, design)
    if contrast.gaps.size > 1:
        inflation += float(contrast.gaps.var(ddof=1)) / contrast.gaps.size / max(means.cumulants(0)[2], NOISE**2)
    return log_tail(means._replace(sizes=sizes / inflation), float(contrast.gaps.mean()))


def _design_effect(excess: Floats, strata: Ints, coefficients: Floats, design: Design) -> float:
    """The gap's variance from each row's influence, over what the effective sizes imply; at least 1.

    Losses are centred on their class and not on the slice, so a slice that is one bad cluster counts as one case.
    """
    mass = design.sum_by(strata, coefficients.size)
    mass[mass == 0] = 1
    influence = (coefficients / mass)[strata] * excess
    found = design.spread(influence).over_units
    mean_squares = design.sum_by(strata, mass.size, influence**2) / mass
    implied = dot(mean_squares, np.bincount(strata, design.square, mass.size).astype(float))
    return max(found / implied, 1.0) if implied else 1.0
