"""Each of several classes ranked against the rest, and the means of their AUCs.

A row of the rest that scores under every row of the class is simply outranked, by however much. With many classes most
rows are, so only the others, the class's *rivals*, are sorted and visited.
"""

from typing import NamedTuple

import numpy as np

from reportlib.stats.areas import auc_influence, auc_interval, without_noise
from reportlib.stats.arrays import Flags, Floats, Ints, dot, index_type, running_total, sort_with_order
from reportlib.stats.compare import Influence
from reportlib.stats.design import Design, Size, variance
from reportlib.stats.estimate import ONE_CLASS, Estimate, undefined
from reportlib.stats.intervals import Intervals
from reportlib.stats.ranking import ClassScores, Ranking, RocSteps


class RankedClass(NamedTuple):
    """One class's ROC curve against the rest, with the rows of the class and of its rivals by ascending score."""

    steps: RocSteps
    members: Ints
    rivals: Ints


def rank_class(in_class: Flags, scores: Floats, design: Design) -> RankedClass:
    """Rank a class against the rest. The outranked rows all get the lowest score, which leaves the curve as it is."""
    member_scores, members = _sorted_rows(in_class, scores)
    is_outranked = scores < (member_scores[0] if members.size else np.inf)
    rival_scores, rivals = _sorted_rows(~(is_outranked | in_class), scores)
    rest_scores = np.full(scores.size - members.size, scores.min())
    rest_scores[rest_scores.size - rivals.size :] = rival_scores
    rest = Design(rest_scores.size)
    if not design.plain:
        rest = design.take(np.concatenate((np.flatnonzero(is_outranked), rivals)))
    ranking = Ranking(ClassScores(member_scores, design.take(members)), ClassScores(rest_scores, rest))
    return RankedClass(RocSteps(ranking), members, rivals)


def _sorted_rows(wanted: Flags, scores: Floats) -> tuple[Floats, Ints]:
    rows = np.flatnonzero(wanted)
    ascending, order = sort_with_order(scores[rows])
    return ascending, rows[order].astype(index_type(scores.size))


class MeanAucs:
    """Two means of AUCs over the classes that occur, gathered a class at a time.

    One is the unweighted mean of each class against the rest. The other is Hand and Till's (2001) mean over pairs of
    classes, which equals the first if every class in "the rest" is given the same total mass.
    """

    def __init__(self, truth: Ints, classes: int, design: Design) -> None:
        self._truth, self._design = truth, design
        self._class_mass = design.sum_by(truth, classes)
        self._other_classes = np.count_nonzero(self._class_mass) - 1
        mass = 1 if design.mass is None else design.mass
        self._share_of_class = mass / self._class_mass[truth]  # of each row
        self._sizes: list[Size] = []
        self._auc_sum = self._pair_sum = 0.0
        self._auc_influence = np.zeros(truth.size)  # less `_of_outranked`, which every row has
        self._of_outranked = 0.0
        self._pair_influence = np.zeros(truth.size)  # of each row as a member of its class
        self._outranking = np.zeros(truth.size)  # the shares of the other classes that each row outranks, summed

    def add(self, ranked: RankedClass) -> None:
        steps, members, rivals = ranked
        if steps.ranking.undefined_reason:
            return
        value, of_positives, of_negatives = auc_influence(steps)
        of_outranked = of_negatives[0]
        of_rivals = np.repeat(of_negatives[1:] - of_outranked, np.diff(steps.negative_edges[1:]))
        self._auc_sum += value
        self._of_outranked += of_outranked
        self._auc_influence[members] += np.repeat(of_positives - of_outranked, np.diff(steps.positive_edges))
        np.add.at(self._auc_influence, rivals, of_rivals)  # which is quicker than +=
        np.add.at(self._outranking, rivals, of_rivals * -steps.ranking.negatives.total)
        self._add_pairs(ranked)
        self._sizes.append(steps.ranking.positives.design.size)

    def _add_pairs(self, ranked: RankedClass) -> None:
        """Add Hand and Till's term, in which a rival counts by its share of its own class."""
        steps, members, rivals = ranked
        positives, negatives = steps.ranking.classes
        first_rival = negatives.scores.size - rivals.size
        share_below = running_total(self._share_of_class.take(rivals)) / self._other_classes
        share_below += 1 - share_below[-1]
        outranked = share_below[steps.first_flagged - first_rival]
        outranked[steps.tied] = (outranked[steps.tied] + share_below[steps.tie_ends - first_rival]) / 2
        value = dot(steps.mass, outranked) / positives.total
        self._pair_sum += value
        self._pair_influence[members] = np.repeat(outranked - value, np.diff(steps.positive_edges)) / positives.total

    def metrics(self, intervals: Intervals) -> dict[str, Estimate]:
        if not self._sizes:
            return dict.fromkeys(("auc", "auc_hand_till"), undefined(ONE_CLASS))
        return {
            "auc": self._mean(self._auc_sum, self._auc_influence + self._of_outranked, intervals),
            "auc_hand_till": self._mean(self._pair_sum, self._pair_influence + self._as_rivals(), intervals),
        }

    def _as_rivals(self) -> Floats:
        """Each row's influence on the other classes' terms of Hand and Till's sum."""
        # A row's mass also counts in its class's total, so its influence is centred within its class.
        mass_of_class = self._class_mass[self._truth]
        class_means = self._design.sum_by(self._truth, self._class_mass.size, self._outranking / mass_of_class)
        return (class_means[self._truth] - self._outranking) / mass_of_class / self._other_classes

    def _mean(self, total: float, influence: Floats, intervals: Intervals) -> Estimate:
        classes = len(self._sizes)
        influence /= classes
        spread = self._design.spread(influence)
        method = intervals.auc_method(fits_delong=False)
        return auc_interval(without_noise(total / classes), variance(spread), self._sizes, intervals, method)

    def row_influence(self) -> Influence | None:
        """Each row's influence on the mean against the rest, if there is such a mean."""
        return ((self._auc_influence + self._of_outranked) / len(self._sizes),) if self._sizes else None
