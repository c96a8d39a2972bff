"""How one column bears on another. These figures rank candidates and rule some out; none goes into a report."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from reportlib.data.labels import Labels
from reportlib.data.names import IS_POSITIVE, pair_holding
from reportlib.starter import vocabulary
from reportlib.starter.columns import Column, adds_to
from reportlib.stats.areas import auc_influence
from reportlib.stats.arrays import Floats, Ints
from reportlib.stats.design import Design
from reportlib.stats.ranking import RocSteps, rank

CLEARLY = 3  # standard errors, so that chance seldom raises a question
ALIKE = 0.3  # a kappa at which two columns may be about the same thing
SUM_TOLERANCE = 0.03  # several probabilities, each rounded to two decimals
NEARLY_ALL = 0.98  # of the rows, since rounding makes ties and a few rows may be broken
MOST_PARTS = 20  # models or data sets in one file; nobody reads a report on more
FEWEST_IDS = 5
MOST_DISTINCT = 2 / 3  # as a share of the rows, of the values of a column that repeats
FEWEST_CHANGES = 20  # of class from row to row


class Auc(NamedTuple):
    area: float
    error: float  # its standard error, were the score useless


class Agreement(NamedTuple):
    share: float  # of the rows that have a truth
    kappa: float


@lru_cache
def auc(score: Column, truth: Column) -> Auc:
    """0.5 unless there are two classes. The positive one is so by convention, or else is the last."""
    if len(truth.classes) != 2 or not score.is_numeric:
        return Auc(0.5, np.inf)
    known = np.isfinite(score.numbers) & (truth.labels.codes >= 0)
    pair = pair_holding(truth.classes)
    is_high = truth.labels.among(pair[:1] if pair else list(truth.classes)[-1:])[known]
    pairs = int(is_high.sum()) * int((~is_high).sum())
    if not pairs:
        return Auc(0.5, np.inf)
    steps = RocSteps(rank(is_high, score.numbers[known], Design(is_high.size)))
    return Auc(auc_influence(steps).value, math.sqrt((is_high.size + 1) / (12 * pairs)))


def answers_to(column: Column, truth: Column) -> bool:
    """Whether most of its rows have a class of the truth, or both spell yes and no in some way."""
    if column.is_indicator and truth.is_indicator:
        return True
    return bool(column.labels.among(truth.classes).mean() > 0.5)


def best_match(calls: Labels, truth: Labels) -> dict[str, str]:
    """The class of the truth that each call most often goes with. No class is given twice."""
    known = (calls.codes >= 0) & (truth.codes >= 0)
    cells, sizes = np.unique(calls.codes[known].astype(int) * len(truth.keys) + truth.codes[known], return_counts=True)
    match: dict[str, str] = {}
    for cell in cells[np.argsort(-sizes, kind="stable")].tolist():
        call, real = calls.keys[cell // len(truth.keys)], truth.keys[cell % len(truth.keys)]
        if call not in match and real not in match.values():
            match[call] = real
    return match


def _likeliest_match(calls: Column, truth: Column) -> dict[str, str]:
    if calls.is_indicator and truth.is_indicator:
        return {key: real for key in calls.classes for real in truth.classes if IS_POSITIVE[key] == IS_POSITIVE[real]}
    if answers_to(calls, truth):
        return {key: key for key in truth.labels.keys}
    return best_match(calls.labels, truth.labels)


def agreement(calls: Column, truth: Column, rematched: bool = False) -> Agreement:
    """Calls in another coding are matched with the classes as best they can be; and any calls, if `rematched`."""
    if not truth.classes:
        return Agreement(0.0, 0.0)
    match = best_match(calls.labels, truth.labels) if rematched else _likeliest_match(calls, truth)
    code_of = {key: code for code, key in enumerate(truth.labels.keys)}
    known = truth.labels.codes >= 0
    real = truth.labels.codes[known].astype(int)
    called = calls.labels.recoded({key: code_of[to] for key, to in match.items() if to in code_of})[known]
    share = float(np.mean(called == real))
    called_sizes, real_sizes = (np.bincount(codes + 1, minlength=len(code_of) + 1) for codes in (called, real))
    chance = float(called_sizes @ real_sizes) / real.size**2
    return Agreement(share, (share - chance) / (1 - chance) if chance < 1 else 0.0)


def are_alike(first: Column, second: Column) -> bool:
    """Whether they have as many classes, which go together however each is coded."""
    return len(first.classes) == len(second.classes) and agreement(first, second, rematched=True).kappa >= ALIKE


def may_be_an_id(column: Column, truth: Column) -> bool:
    """One that repeats: by its name, or because it has many values and none has two truths."""
    is_a_part = column.says(vocabulary.PARTS) and column.has_at_most(MOST_PARTS)
    if column.is_fractional or is_a_part or column.distinct == column.table.length:
        return False
    if column.is_id:
        return True
    is_many = max(FEWEST_IDS, 2 * truth.distinct) <= column.distinct <= MOST_DISTINCT * column.table.length
    return is_many and len(truth.classes) > 1 and not adds_to([column], truth)


def add_up(scores: Floats) -> bool:
    """Whether nearly all the rows add up to 1, as the probabilities of all classes do."""
    totals = scores.sum(axis=1)
    totals = totals[np.isfinite(totals)]
    return bool(totals.size and np.mean(np.abs(totals - 1) < SUM_TOLERANCE) >= NEARLY_ALL and np.nanmin(scores) >= 0)


def is_miscoded(calls: Column, truth: Column) -> bool:
    """Whether the calls use the truth's labels for other classes, as when one side counts from 1."""
    return agreement(calls, truth, rematched=True).kappa - agreement(calls, truth).kappa >= ALIKE


def are_one_sequence(first: Ints, *others: Ints) -> bool:
    """Whether the classes come in the same order, and not just because they are sorted or taken in turn."""
    lags = {1, int(first.max(initial=0)) + 1}
    is_shuffled = all(np.count_nonzero(first[lag:] != first[:-lag]) >= FEWEST_CHANGES for lag in lags)
    return is_shuffled and all(np.array_equal(first, other) for other in others)
