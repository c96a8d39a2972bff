"""What it means to do worse on a slice, such that another mix of classes is not enough."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reportlib.stats.areas import auc_influence
from reportlib.stats.arrays import Flags, Floats, Ints, run_edges, running_total, sort_with_order
from reportlib.stats.design import Design
from reportlib.stats.ranking import RocSteps, rank
from reportlib.stats.slices.candidates import Screen

OTHER_PREVALENCE = 1.5  # a ratio of odds; within it, following the prevalence costs too little to make a slice weak


class Contrast(NamedTuple):
    """A slice against the rest. To first order, a gap is Σ share·(mean loss inside − outside) over the classes."""

    gaps: Floats  # in each run; positive where the slice is worse
    loss: Floats  # of each row, from 0 to 1, as the mean over the runs; NaN where it has none
    classes: Ints
    shares: Floats  # of each class


@dataclass(frozen=True, eq=False)
class Misranking:
    """Two classes. A row's loss is the share of the other class that it is ranked wrongly against.

    In each class its mean is 1 − AUC. Stored labels are scores of 0 and 1, whose AUC is the balanced accuracy.
    """

    truth: Flags
    scores: Sequence[Floats]  # of each run; higher ones point to the positive class
    design: Design
    are_labels: bool

    def take(self, rows: Ints) -> "Misranking":
        scores = [score[rows] for score in self.scores]
        return Misranking(self.truth[rows], scores, self.design.take(rows), self.are_labels)

    def screen(self) -> Screen:
        together = np.zeros(self.truth.size, np.uint8)
        loss = np.mean([self._losses(run, together) for run in self._sorted], axis=0)
        return Screen(np.nan_to_num(loss), self.truth.astype(np.uint8), 2, self.design)

    def contrast(self, inside: Flags, cells: Ints) -> Contrast:
        """The slice's AUC against the lower of two: the rest's, and the rest's within the `cells` of the same columns.

        Rows that differ in prevalence are easy to rank against each other, which lifts the first but not the second.
        """
        positives = self.design.sum_by(cells, int(cells.max()) + 1, self.truth.astype(float))
        mass = self.design.sum_by(cells, positives.size)
        # Van Elteren's weights: a cell counts by its pairs over its size.
        cell_weight = ((mass - positives) / np.where(mass > 0, mass, 1))[cells]
        gaps, losses = [], []
        for score, run in zip(self.scores, self._sorted, strict=True):
            by_cell = self._losses(run, cells)
            of_slice = self._misranked(score, inside)
            of_rest = max(self._misranked(score, ~inside), self._mean(by_cell, cell_weight * ~inside))
            if self.are_labels:
                of_rest = max(of_rest, loss_from_prevalence(self.truth, score > 0, inside, cells, self.design))
            gaps.append(of_slice - of_rest)
            losses.append(by_cell)
        return Contrast(np.array(gaps), np.mean(losses, axis=0), self.truth.astype(np.intp), np.ones(2))

    @cached_property
    def _sorted(self) -> list[tuple[Floats, Ints]]:
        return [sort_with_order(score) for score in self.scores]

    def _misranked(self, score: Floats, rows: Flags) -> float:
        """1 − the AUC of these rows, or 0 if they have only one class."""
        ranking = rank(self.truth[rows], score[rows], self.design.take(rows))
        return 0.0 if ranking.undefined_reason else 1 - auc_influence(RocSteps(ranking)).value

    def _mean(self, loss: Floats, weight: Floats) -> float:
        """The mean loss of the positives that have one, or 0 if none has."""
        weight = weight * (self.truth & ~np.isnan(loss))
        total = self.design.sum(weight)
        return self.design.sum(weight * np.nan_to_num(loss)) / total if total else 0.0

    def _losses(self, run: tuple[Floats, Ints], cells: Ints) -> Floats:
        """Each row's loss against the other class in its cell, with ties as a half. NaN if the cell has only one."""
        ascending, order = run
        cells = cells.astype(np.min_scalar_type(int(cells.max())))[order]
        by_cell = np.argsort(cells, kind="stable")
        ascending, order, cells = ascending[by_cell], order[by_cell], cells[by_cell]
        truth = self.truth[order]
        mass = None if self.design.mass is None else self.design.mass[order]
        starts_tie = np.ones(truth.size + 1, bool)
        starts_tie[1:-1] = (ascending[1:] != ascending[:-1]) | (cells[1:] != cells[:-1])
        tie_edges, cell_edges = np.flatnonzero(starts_tie), run_edges(cells)
        loss = _share_below(truth, mass, tie_edges, cell_edges)
        np.subtract(1, _share_below(~truth, mass, tie_edges, cell_edges), out=loss, where=truth)
        by_row = np.empty(truth.size)
        by_row[order] = loss
        return by_row


def _share_below(in_class: Flags, mass: Floats | None, tie_edges: Ints, cell_edges: Ints) -> Floats:
    """For each row, the share of a class's mass in its cell that comes before it, with half of what ties with it."""
    before = running_total(in_class if mass is None else mass * in_class)
    before_cell, cell_lengths = before[cell_edges], np.diff(cell_edges)
    totals = np.diff(before_cell)
    totals[totals == 0] = np.nan
    has_ties = tie_edges.size < before.size
    before_tie = before[tie_edges] if has_ties else before
    shares = before_tie[:-1] + before_tie[1:]  # changed in place, since there may be millions
    shares /= 2
    if has_ties:
        shares = np.repeat(shares, np.diff(tie_edges))
    shares -= np.repeat(before_cell[:-1], cell_lengths)
    shares /= np.repeat(totals, cell_lengths)
    return shares.clip(0, 1, out=shares)


@dataclass(frozen=True, eq=False)
class Errors:
    """Several classes. A row's loss is 1 if it was called wrongly, and it is compared only within its real class."""

    truth: Ints
    wrong: Sequence[Flags]  # in each run
    design: Design

    def take(self, rows: Ints) -> "Errors":
        return Errors(self.truth[rows], [wrong[rows] for wrong in self.wrong], self.design.take(rows))

    def screen(self) -> Screen:
        excess = self._excess(np.mean(self.wrong, axis=0))
        return Screen(excess, np.zeros(excess.size, np.uint8), 1, self.design)

    def contrast(self, inside: Flags, cells: Ints) -> Contrast:
        """The mean of the classes' differences in error rate, with Mantel and Haenszel's (1959) weights."""
        mass_inside = self.design.sum_by(self.truth, self._mass.size, inside.astype(float))
        mass_outside = self.design.sum_by(self.truth, self._mass.size, (~inside).astype(float))
        weights = mass_inside * mass_outside / self._mass
        total = float(weights.sum()) or np.inf  # no class is on both sides, so there is no gap
        gaps = [self.design.sum(self._excess(wrong.astype(float)) * inside) / total for wrong in self.wrong]
        return Contrast(np.array(gaps), np.mean(self.wrong, axis=0), self.truth.astype(np.intp), weights / total)

    @cached_property
    def _mass(self) -> Floats:
        """Each class's mass, with 1 for one that is absent."""
        mass = self.design.sum_by(self.truth, int(self.truth.max()) + 1)
        return np.where(mass > 0, mass, 1)

    def _excess(self, loss: Floats) -> Floats:
        """Each row's loss less the mean loss of its class."""
        return loss - (self.design.sum_by(self.truth, self._mass.size, loss) / self._mass)[self.truth]


Losses = Misranking | Errors


def loss_from_prevalence(truth: Flags, called: Flags, inside: Flags, cells: Ints, design: Design) -> float:
    """1 − the balanced accuracy that the slice would have if its calls told as much as the rest's.

    It is right to flag few where few are positive, although that takes the balanced accuracy towards one half. So where
    the calls follow another prevalence, the slice keeps its totals and is given the rest's odds ratio, which is Mantel
    and Haenszel's (1959) over the `cells`. Elsewhere the result is 0.
    """
    outcomes = 2 * truth + called
    tn, fp, fn, tp = design.sum_by(outcomes, 4, inside.astype(float)).tolist()
    positives, negatives, flagged, unflagged = tp + fn, fp + tn, tp + fp, fn + tn
    rest = design.sum_by(4 * cells + outcomes, 4 * (int(cells.max()) + 1), (~inside).astype(float)).reshape(-1, 4)
    rest = rest[rest.any(axis=1)]
    rest_tn, rest_fp, rest_fn, rest_tp = rest.T

    odds_ratio = positives / negatives / float((rest_tp + rest_fn).sum() / (rest_fp + rest_tn).sum())
    flags_more = flagged * (rest_fn + rest_tn).sum() > unflagged * (rest_tp + rest_fp).sum()
    follows_prevalence = odds_ratio >= OTHER_PREVALENCE if flags_more else odds_ratio <= 1 / OTHER_PREVALENCE
    if not follows_prevalence:
        return 0.0

    right = float(np.sum(rest_tp * rest_tn / rest.sum(axis=1)))
    wrong = float(np.sum(rest_fp * rest_fn / rest.sum(axis=1)))
    # The expected TP is the x with wrong·x·(negatives − flagged + x) = right·(positives − x)·(flagged − x).
    linear = wrong * (negatives - flagged) + right * (positives + flagged)
    constant = right * positives * flagged
    denominator = linear + math.sqrt(max(linear**2 + 4 * (wrong - right) * constant, 0))
    if denominator <= 0:  # the rest's calls tell nothing
        return 0.5
    expected_tp = 2 * constant / denominator
    return (1 - expected_tp / positives + (flagged - expected_tp) / negatives) / 2
