"""Shortlist slices, test them with the whole search allowed for, take the surest, and go on without its rows."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from reportlib.stats.arrays import NOISE, Flags, Floats, Ints, in_parallel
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
from reportlib.stats.slices.losses import Losses
from reportlib.stats.slices.tails import log_p_value

LEAST_GAP = 0.05  # of AUC or accuracy: the least that is worth a finding, however sure it is
MOST_SLICES = 5  # a reader takes in no more
SHORTLIST = 20  # slices tested in a round. This bounds the time, and has no bearing on false alarms
MOST_OF_A_COLUMN = 5  # among those, so that one column cannot crowd out the others
MOST_SHARED = 0.5  # of a slice's rows, with those found before it; past this it repeats them

Places = tuple[int, ...]  # of one column, or of two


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
