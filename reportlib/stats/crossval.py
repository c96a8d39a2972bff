"""Honest calls at a tuned threshold: each row meets a threshold that was tuned without it."""

from collections.abc import Callable

import numpy as np

from reportlib.stats.arrays import Flags, Floats, Ints, in_parallel, run_edges, running_total
from reportlib.stats.design import Design
from reportlib.stats.ranking import ClassScores, Ranking, RocSteps
from reportlib.stats.resampling import multinomial, seeded
from reportlib.stats.thresholds import Rule, choose

FOLDS = 10  # the usual balance of bias and variance (Kohavi 1995)
MOST_SPLITS = 30  # into folds, which leaves under a fifth of the luck of one split
ROWS_IN_ALL_SPLITS = 50_000  # at most, so that larger samples get fewer splits
SEVERAL_FOLDS = -1  # in place of a fold's number, for equal scores that are spread over folds

HeldOut = Callable[[int], Flags | Floats]  # for a fold, the share of each sorted row that lies in it


def repeats_for(rows: int) -> int:
    """How many splits into folds are averaged. The larger the sample, the less one split differs from another."""
    return min(max(ROWS_IN_ALL_SPLITS // rows, 1), MOST_SPLITS)


def held_out_calls(truth: Flags, ranking: Ranking, rule: Rule) -> Flags | Floats:
    """For each row, the share of the splits in which it was called positive; or whether it was, if they all agree.

    Folds are drawn on the sorted scores, so neither the order of rows nor counting them changes the result.
    """
    random = seeded()
    splits = repeats_for(ranking.rows)
    of_positives, of_negatives = _calls_of_one_split(ranking, rule, random)
    for _ in range(splits - 1):
        more_of_positives, more_of_negatives = _calls_of_one_split(ranking, rule, random)
        of_positives += more_of_positives
        of_negatives += more_of_negatives
    calls = np.empty(truth.size)
    calls[np.flatnonzero(truth)[ranking.positives.order]] = of_positives
    calls[np.flatnonzero(~truth)[ranking.negatives.order]] = of_negatives
    calls /= splits
    all_whole = ((calls == 0) | (calls == 1)).all()
    return calls == 1 if all_whole else calls


def _calls_of_one_split(ranking: Ranking, rule: Rule, random: np.random.Generator) -> tuple[Floats, Floats]:
    """The share of each sorted row that is called positive, among the positives and among the negatives."""
    if ranking.positives.design.cluster is None:
        positive_folds = _folds_of_rows(ranking.positives, random)
        negative_folds = _folds_of_rows(ranking.negatives, random)
    else:
        positive_folds, negative_folds = _folds_of_clusters(ranking, random)

    def tune_without(fold: int) -> float:
        positives = _without(ranking.positives, positive_folds(fold))
        negatives = _without(ranking.negatives, negative_folds(fold))
        return choose(RocSteps(Ranking(positives, negatives)), rule)

    thresholds = in_parallel(tune_without, range(FOLDS), ranking.length)
    return _called(ranking.positives, positive_folds, thresholds), _called(
        ranking.negatives, negative_folds, thresholds
    )


def _called(class_scores: ClassScores, held_out: HeldOut, thresholds: list[float]) -> Floats:
    """The share of each sorted row that meets the threshold of its fold."""
    starts = class_scores.position(thresholds)
    called = np.zeros(class_scores.scores.size)
    for fold, start in enumerate(starts):
        called[start:] += held_out(fold)[start:]
    called[starts.max() :] = 1  # exactly, which a sum of shares may miss
    return called


def _in_one_fold_each(fold_of_row: Ints) -> HeldOut:
    return lambda fold: fold_of_row == fold


def _folds_of_clusters(ranking: Ranking, random: np.random.Generator) -> list[HeldOut]:
    """The folds of each class. Clusters with positives are dealt out first, so that rare positives reach every fold."""
    has_positives = ranking.positives.design.cluster_mass() > 0
    only_negatives = (ranking.negatives.design.cluster_mass() > 0) & ~has_positives
    dealt = np.concatenate([random.permutation(np.flatnonzero(kind)) for kind in (has_positives, only_negatives)])
    fold_of_cluster = np.zeros(has_positives.size, np.int8)
    fold_of_cluster[dealt] = np.arange(dealt.size) % FOLDS
    return [_in_one_fold_each(fold_of_cluster[class_scores.design.cluster]) for class_scores in ranking.classes]


def _folds_of_rows(class_scores: ClassScores, random: np.random.Generator) -> HeldOut:
    """The folds of one class. Scores that occur once are dealt out evenly, and the copies of others at random."""
    edges = run_edges(class_scores.scores)
    run_lengths = np.diff(edges)
    copies: Ints = run_lengths
    if class_scores.design.count is not None:
        copies = np.diff(running_total(class_scores.design.count)[edges]).astype(int)
    single = copies == 1
    fold_of_run = np.full(copies.size, SEVERAL_FOLDS, np.int8)
    fold_of_run[single] = random.permutation(np.count_nonzero(single)) % FOLDS
    if single.all():
        return _in_one_fold_each(fold_of_run)
    shares = multinomial(random, copies[~single], np.ones(FOLDS)) / copies[~single, None]

    def held_out(fold: int) -> Floats:
        share = (fold_of_run == fold).astype(float)
        share[~single] = shares[:, fold]
        return np.repeat(share, run_lengths)

    return held_out


def _without(class_scores: ClassScores, held_out: Flags | Floats) -> ClassScores:
    """The rows that are left to tune on. Tuning needs only their mass, which stands as their weight."""
    kept = held_out < 1
    mass = class_scores.design.mass
    if held_out.dtype != bool:
        mass = np.subtract(1.0, held_out) * (1.0 if mass is None else mass)
    scores = class_scores.scores[kept]
    return ClassScores(scores, Design(scores.size, weight=None if mass is None else mass[kept]))
