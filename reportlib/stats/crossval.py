"""Honest calls at a tuned threshold: each row meets a threshold that was tuned without it."""

from collections.abc import Callable

import numpy as np

from reportlib.stats.arrays import Flags, Floats, Ints, in_parallel, run_edges, running_total
from reportlib.stats.design import Design
from reportlib.stats.ranking import ClassScores, Ranking, RocSteps
from reportlib.stats.thresholds import Rule, choose

FOLDS = 10
SEED = 1

HeldOut = Callable[[int], Flags | Floats]  # for a fold, the share of each sorted row that lies in it


def held_out_calls(truth: Flags, ranking: Ranking, rule: Rule) -> Flags | Floats:
    """For each row, whether it was called positive; a share where identical rows fell into several folds.

    Folds are drawn on the sorted scores, so neither the order of rows nor counting them changes the result.
    """
    random = np.random.default_rng(SEED)
    if ranking.positives.design.cluster is None:
        folds = [_folds_of_rows(side, random) for side in ranking.classes]
    else:
        folds = _folds_of_clusters(ranking, random)

    def tune(fold: int) -> float:
        sides = (_without(side, held_out(fold)) for side, held_out in zip(ranking.classes, folds, strict=True))
        return choose(RocSteps(Ranking(*sides)), rule)

    thresholds = in_parallel(tune, range(FOLDS), ranking.length)
    calls = np.empty(truth.size)
    for side, held_out, rows in zip(ranking.classes, folds, (truth, ~truth), strict=True):
        starts = side.position(thresholds)
        called = np.zeros(side.scores.size)
        for fold, start in enumerate(starts):
            called[start:] += held_out(fold)[start:]
        called[starts.max() :] = 1
        calls[np.flatnonzero(rows)[side.order]] = called
    return calls == 1 if ((calls == 0) | (calls == 1)).all() else calls


def _folds_of_clusters(ranking: Ranking, random: "np.random.Generator") -> list[HeldOut]:
    """Clusters with positives are dealt out first, so that rare positives reach every fold."""
    has_positives, has_negatives = (side.design.by_cluster(None) > 0 for side in ranking.classes)
    kinds = np.flatnonzero(has_positives), np.flatnonzero(has_negatives & ~has_positives)
    dealt = np.concatenate([random.permutation(kind) for kind in kinds])
    fold_of = np.zeros(has_positives.size, np.int8)
    fold_of[dealt] = np.arange(dealt.size) % FOLDS
    return [fold_of[side.design.cluster].__eq__ for side in ranking.classes]


def _folds_of_rows(side: ClassScores, random: "np.random.Generator") -> HeldOut:
    edges = run_edges(side.scores)
    lengths = np.diff(edges)
    copies: Ints = lengths
    if side.design.count is not None:
        copies = np.diff(running_total(side.design.count)[edges]).astype(int)
    single = copies == 1
    fold_of = np.full(copies.size, -1, np.int8)
    fold_of[single] = random.permutation(np.count_nonzero(single)) % FOLDS
    if single.all():
        return fold_of.__eq__
    shares = random.multinomial(copies[~single], [1 / FOLDS] * FOLDS) / copies[~single, None]

    def held_out(fold: int) -> Floats:
        share = (fold_of == fold).astype(float)
        share[~single] = shares[:, fold]
        return np.repeat(share, lengths)

    return held_out


def _without(side: ClassScores, held_out: Flags | Floats) -> ClassScores:
    kept = held_out < 1
    mass = side.design.mass
    if held_out.dtype != bool:
        mass = np.subtract(1.0, held_out) * (1.0 if mass is None else mass)
    scores = side.scores[kept]
    return ClassScores(scores, Design(scores.size, None if mass is None else mass[kept]))
