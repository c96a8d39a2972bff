"""Outcomes at a horizon, where some cases left before it.

A case is positive if its event came by the horizon, negative if it was followed past it, and else *censored*. Each
known case is weighted by the inverse of the Kaplan–Meier chance of being uncensored (Graf et al. 1999, Uno et al.
2007), which assumes that leaving is unrelated to risk. Among ties, events come first.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportlib.stats.arrays import NOISE, TINY, Flags, Floats, Ints, Masses, Numbers
from reportlib.stats.design import Design, Weighting, variance
from reportlib.stats.estimate import Estimate, undefined
from reportlib.stats.intervals import Intervals
from reportlib.stats.resampling import Draws, OfMasses, Statistic, resample, sums, totals_by


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Who is positive, negative or censored."""

    positive: Flags
    censored: Flags
    weighting: Weighting

    @property
    def sample(self) -> Design:
        """All the cases, as they were sampled."""
        return self.weighting.sample

    @property
    def known(self) -> Ints:
        """The rows that are positive or negative."""
        return np.flatnonzero(~self.censored)

    @property
    def followed(self) -> int:
        """The number of cases that were followed past the horizon, which are the negatives."""
        return self.sample.take(~(self.positive | self.censored)).rows

    def design(self) -> Design | None:
        """The design of the `known` rows. None if some left and nobody was `followed`, who could stand for them."""
        if not self.censored.any():
            return self.sample
        if not self.followed:
            return None
        known = self.known
        weight = _weights(self.weighting.key, _masses(self.sample))[0, known]
        design = self.sample.take(known)
        if design.weight is not None:
            weight *= design.weight
        return replace(design, weight=weight, weighting=self.weighting, place=known)


def at_horizon(time: Floats, event: Flags, horizon: float, design: Design) -> Outcomes:
    """`event` says whether follow-up ended in the event. Call it anew for each group, whose censoring may differ."""
    ended = time <= horizon
    censored = ended & ~event
    return Outcomes(ended & event, censored, Weighting(design, _turns(time, censored)[1], _weights))


def median_followup(time: Floats, event: Flags, design: Design) -> float | None:
    """The time by which half would have left if none had had the event: the reverse Kaplan–Meier estimate.

    None if that is never reached (Schemper and Smith 1996).
    """
    departures, turns = _turns(time, ~event)
    half_have_left = _inverse_chances(turns, _masses(design))[0, 1 : departures.size + 1] >= 2 - NOISE
    return float(departures[half_have_left.argmax()]) if half_have_left.any() else None


def observed_expected(outcomes: Outcomes, known: Design, risks: Floats, intervals: Intervals) -> Estimate:
    """The Kaplan–Meier risk over the mean of every case's predicted risk. `known` is the `outcomes`' design."""
    sample, rows = outcomes.sample, outcomes.known
    observed, expected = (
        known.sum(outcomes.positive[rows]) / known.total,
        sample.sum(risks.astype(float)) / sample.total,
    )
    if expected <= TINY:
        return undefined("every probability is 0")
    weight = _weights(outcomes.weighting.key, _masses(sample))[0]
    influence = weight * (outcomes.positive - observed) - observed * (risks / expected - 1)
    of_observed = variance(sample.spread(influence / sample.total)).value
    ratio = intervals.bounded(observed, of_observed, known.size).mapped(lambda share: share / expected)
    if not intervals.is_standard:
        return ratio

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        turns, terms = columns[0].astype(int), np.column_stack(columns[1:]).astype(float)

        def measures(masses: Masses) -> Draws:
            events = sums(masses * _weights(turns, masses), terms[:, :1])
            return {"ratio": (events / sums(masses, terms[:, 1:]))[:, 0]}

        return measures

    statistic = Statistic([outcomes.weighting.key, outcomes.positive, risks], prepare)
    return intervals.percentile(ratio, resample(statistic, sample, intervals)["ratio"])


def _turns(time: Floats, left: Flags) -> tuple[Floats, Ints]:
    """The distinct times at which cases left, ascending, and each case's *turn*: all that its weight depends on.

    That is twice the number of those times before its own, and one more if it left.
    """
    departures = np.unique(time[left])
    return departures, 2 * departures.searchsorted(time) + left


def _weights(turns: Ints, masses: Masses) -> Floats:
    """Each row's weight, which is 0 if it left, for each row of masses."""
    return np.where(turns % 2, 0.0, _inverse_chances(turns, masses).take(turns // 2, axis=1))


@np.errstate(divide="ignore", invalid="ignore")
def _inverse_chances(turns: Ints, masses: Masses) -> Floats:
    """1 over the chance of not having left: at the start, and after each departure. Infinite once nobody remains.

    Those who leave hand their mass on to those who remain (Efron 1967).
    """
    by_turn = totals_by(turns, 2 * (int(turns.max()) // 2) + 3, masses)
    from_turn_on = np.cumsum(by_turn[:, ::-1], axis=1)[:, ::-1]
    leaving, remaining = by_turn[:, 1::2], from_turn_on[:, 2::2]
    growth = 1 + np.where(leaving > 0, leaving / remaining, 0)
    return np.cumprod(np.insert(growth, 0, 1, axis=1), axis=1)


def _masses(design: Design) -> Floats:
    """The sample's own, in the shape of one resample."""
    return np.ones((1, design.length)) if design.mass is None else design.mass[None]
