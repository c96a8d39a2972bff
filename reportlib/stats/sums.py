"""Sums over all rows of terms that depend on a row's score and class, with their covariances.

The rows are taken a chunk at a time, so that no term is held for millions of independent rows at once.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from reportlib.stats.arrays import Floats, Ints, chunks, dot, in_parallel
from reportlib.stats.design import Design
from reportlib.stats.ranking import ClassScores, Ranking

Term = Floats | float  # each row's value, or the one that all rows of a class share
# Given some scores of one class, and whether that is the positive class: the terms, by name.
Terms = Callable[[Floats, bool], Mapping[str, Term]]


class Sums(NamedTuple):
    """Each term's total, and the sums of products of the terms named in `varying`."""

    totals: dict[str, float]
    varying: Sequence[str]
    products: Floats  # over rows of w²·a·b, or over clusters of (Σw·a)(Σw·b)

    def sum_of_squares(self, **factors: float) -> float:
        """The variance of the total of the terms' linear combination with these factors, if its mean is 0."""
        vector = np.zeros(len(self.varying))
        for name, factor in factors.items():
            vector[self.varying.index(name)] = factor
        return max(float(np.einsum("i,ij,j", vector, self.products, vector)), 0.0)


class _Chunk(NamedTuple):
    """One chunk's part of the sums. A cluster may span chunks, so its products must wait for all of them."""

    totals: dict[str, float]
    products: Floats
    cluster: Ints | None
    weighted_terms: list[Term]


def sum_terms(ranking: Ranking, terms: Terms, varying: Sequence[str]) -> Sums:
    """Sum `terms` over both classes. `varying` names those whose variances are needed."""

    def sum_chunk(job: tuple[ClassScores, slice]) -> _Chunk:
        class_scores, rows = job
        design = class_scores.design.take(rows)
        values = terms(class_scores.scores[rows].astype(float, copy=False), class_scores is ranking.positives)
        totals = {name: _total(term, design) for name, term in values.items()}
        if design.cluster is not None:
            weighted = [values[name] if design.mass is None else values[name] * design.mass for name in varying]
            return _Chunk(totals, np.zeros((len(varying), len(varying))), design.cluster, weighted)
        return _Chunk(totals, _products({name: values[name] for name in varying}, totals, design), None, [])

    jobs = [(class_scores, rows) for class_scores in ranking.classes for rows in chunks(class_scores.scores.size)]
    parts = in_parallel(sum_chunk, jobs, ranking.length)
    totals = {name: sum(part.totals[name] for part in parts) for name in parts[0].totals}
    clusters = ranking.positives.design.clusters
    if clusters:
        return Sums(totals, varying, _products_by_cluster(parts, len(varying), clusters))
    return Sums(totals, varying, sum((part.products for part in parts[1:]), parts[0].products))


def _total(term: Term, design: Design) -> float:
    return design.sum(term) if isinstance(term, np.ndarray) else term * design.total


def _products(terms: Mapping[str, Term], totals: Mapping[str, float], design: Design) -> Floats:
    """Σw²·a·b for each two terms. Where one is the same for all rows, that is a multiple of the other's Σw²·a."""
    values = list(terms.values())
    if design.weight is None:
        singles = [totals[name] for name in terms]
    else:
        singles = [_total(term, Design(design.length, weight=design.square)) for term in values]
    products = np.empty((len(values), len(values)))
    for (i, a), (j, b) in combinations_with_replacement(enumerate(values), 2):
        if not isinstance(a, np.ndarray):
            product = a * singles[j]
        elif not isinstance(b, np.ndarray):
            product = b * singles[i]
        else:
            product = dot(a if design.square is None else a * design.square, b)
        products[i, j] = products[j, i] = product
    return products


def _products_by_cluster(parts: Sequence[_Chunk], terms: int, clusters: int) -> Floats:
    by_cluster = np.zeros((terms, clusters))
    for part in parts:
        assert part.cluster is not None
        for cluster_totals, term in zip(by_cluster, part.weighted_terms, strict=True):
            np.add.at(cluster_totals, part.cluster, term)
    return np.einsum("ig,jg->ij", by_cluster, by_cluster)
