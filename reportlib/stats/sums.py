"""Sums over all rows of terms that depend on a row's score and class, with their covariances.

The rows are taken a chunk at a time, so that no term is held for millions of independent rows at once.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from reportlib.stats.arrays import Floats, Ints, chunks, dot, in_parallel
from reportlib.stats.ranking import ClassScores, Ranking

# Given some scores of one class, and whether that is the positive class: each term's value for each row, by name.
Terms = Callable[[Floats, bool], Mapping[str, Floats]]


class Sums(NamedTuple):
    """Each term's total, and the sums of products of the terms named in `varying`."""

    totals: dict[str, float]
    varying: Sequence[str]
    products: Floats  # over rows of w²·a·b, or over clusters of (Σw·a)(Σw·b)

    def sum_of_squares(self, **factors: float) -> float:
        """That of the linear combination of terms with these factors: the variance of its total, if its mean is 0."""
        vector = np.zeros(len(self.varying))
        for name, factor in factors.items():
            vector[self.varying.index(name)] = factor
        return max(float(np.einsum("i,ij,j", vector, self.products, vector)), 0.0)


class _Chunk(NamedTuple):
    """One chunk's part of the sums. A cluster may span chunks, so its products must wait for all of them."""

    totals: dict[str, float]
    products: Floats
    cluster: Ints | None
    weighted_terms: list[Floats]


def sum_terms(ranking: Ranking, terms: Terms, varying: Sequence[str]) -> Sums:
    """Sum `terms` over both classes. `varying` names those whose variances are needed."""

    def sum_chunk(job: tuple[ClassScores, slice]) -> _Chunk:
        class_scores, rows = job
        design = class_scores.design.take(rows)
        values = terms(class_scores.scores[rows].astype(float, copy=False), class_scores is ranking.positives)
        totals = {name: design.sum(term) for name, term in values.items()}
        products = np.zeros((len(varying), len(varying)))
        if design.cluster is not None:
            return _Chunk(totals, products, design.cluster, [_times(values[name], design.mass) for name in varying])
        weighted = [_times(values[name], design.square) for name in varying]
        for i, j in combinations_with_replacement(range(len(varying)), 2):
            products[i, j] = products[j, i] = dot(weighted[i], values[varying[j]])
        return _Chunk(totals, products, None, [])

    jobs = [(class_scores, rows) for class_scores in ranking.classes for rows in chunks(class_scores.scores.size)]
    parts = in_parallel(sum_chunk, jobs, ranking.length)
    totals = {name: sum(part.totals[name] for part in parts) for name in parts[0].totals}
    clusters = ranking.positives.design.clusters
    if clusters:
        return Sums(totals, varying, _products_by_cluster(parts, len(varying), clusters))
    return Sums(totals, varying, sum((part.products for part in parts[1:]), parts[0].products))


def _times(term: Floats, factor: Floats | None) -> Floats:
    return term if factor is None else term * factor


def _products_by_cluster(parts: Sequence[_Chunk], terms: int, clusters: int) -> Floats:
    by_cluster = np.zeros((terms, clusters))
    for part in parts:
        assert part.cluster is not None
        for cluster_totals, term in zip(by_cluster, part.weighted_terms, strict=True):
            np.add.at(cluster_totals, part.cluster, term)
    return np.einsum("ig,jg->ij", by_cluster, by_cluster)
