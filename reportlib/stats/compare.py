"""Differences between two models."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from reportlib.stats.areas import auc_influence
from reportlib.stats.arrays import CHUNK, NOISE, Flags, Floats, chunks, dot
from reportlib.stats.design import Design, Spread, bessel, mean_and_variance, variance
from reportlib.stats.estimate import Estimate, Method, undefined
from reportlib.stats.intervals import Intervals, difference
from reportlib.stats.ranking import RocSteps
from reportlib.stats.shares import Share

Influence = tuple[Floats, ...]  # each row's influence on an AUC, in the rows' own order: an array for each stratum

MOST_SUMMED_TRIALS = 1000  # of a sign test, which then need not import SciPy. A float ends at 2 to the 1024th


def row_influence(steps: RocSteps) -> Influence:
    """The influence on the AUC of each positive and of each negative. The ranking needs `keep_order`."""
    _, of_positives, of_negatives = auc_influence(steps)
    positives, negatives = steps.ranking.classes
    return positives.by_row(steps.positive_edges, of_positives), negatives.by_row(steps.negative_edges, of_negatives)


def paired_variance(a: Influence, b: Influence, designs: Sequence[Design]) -> float:
    """The variance of the difference of two AUCs on the same rows, from the differences of their influences.

    This equals DeLong's (1988) var(a) + var(b) − 2·cov(a, b). `designs` are those of the strata.
    """
    return variance(*map(_spread_between, designs, a, b)).value


def _spread_between(design: Design, a: Floats, b: Floats) -> Spread:
    if not design.plain:
        return design.spread(a - b)
    squares = 0.0
    for part in chunks(a.size):
        gap = a[part] - b[part]
        squares += dot(gap, gap)
    return Spread(design, squares, by_cluster=None)


def variance_of_mean(terms: Callable[[slice], Floats], design: Design) -> float:
    """The variance of the mean of the rows' terms. Plain rows are taken a stretch at a time, to spare memory."""
    if not design.plain:
        return mean_and_variance(terms(slice(None)), design)[1]
    origin = float(terms(slice(CHUNK)).mean())  # near the mean, so that the squares do not cancel
    total = squares = 0.0
    for part in chunks(design.length):
        values = terms(part) - origin
        total += float(values.sum())
        squares += dot(values, values)
    return max(squares - total**2 / design.length, 0.0) * bessel(design.length) / design.length**2


def wald_difference(
    a: Estimate, b: Estimate, variance: float, freedom: float, intervals: Intervals, span: float = 1.0
) -> Estimate:
    """The test of (a − b) / SE, given the difference's variance and its degrees of freedom.

    For AUCs it is DeLong's (1988). `span` is the width of the measure's range, which no difference can exceed.
    """
    if a.value is None or b.value is None:
        return undefined(a.reason or b.reason or "")
    value = a.value - b.value
    if a.se is None or b.se is None or variance <= NOISE**2:
        # With no variance to go by, the two estimates' own intervals give a cautious one for the difference.
        if abs(value) < NOISE:
            return replace(difference(a, b, span), value=0.0, p=1.0)
        return replace(difference(a, b, span), reason="the difference has no variance to test it against")
    se = math.sqrt(variance)
    half_width = intervals.t(freedom) * se
    low, high = max(value - half_width, -span), min(value + half_width, span)
    return Estimate(value, low, high, se, method=Method.DELONG, p=two_sided_p(value / se, freedom))


def relabelled(difference: Estimate, method: Method) -> Estimate:
    """The test of two AUCs serves any measure with influence values, but is DeLong's only for AUCs."""
    return replace(difference, method=method) if difference.method is Method.DELONG else difference


def unpaired_difference(
    a: Estimate, b: Estimate, units: Sequence[float], freedom: float, intervals: Intervals, span: float = 1.0
) -> Estimate:
    """The test of (a − b) / SE for independent samples, with Student's t as in pROC (Robin et al. 2011).

    `units` are the two samples' effective numbers of independent units. The degrees of freedom are Welch's, but at
    most `freedom`, which is what weights or clusters leave.
    """
    variances = [(a.se or 0) ** 2, (b.se or 0) ** 2]
    return wald_difference(a, b, sum(variances), min(_welch_freedom(variances, units), freedom), intervals, span)


def _welch_freedom(variances: Sequence[float], units: Sequence[float]) -> float:
    """(Σv)² / Σ(v²/(n − 1)), for variances v that were each estimated from n units (Welch 1947)."""
    if not any(variances):
        return math.inf
    shares = [part / sum(variances) for part in variances]
    return 1 / sum(share**2 / max(count - 1, 1) for share, count in zip(shares, units, strict=True))


def two_sided_p(statistic: float, freedom: float = math.inf) -> float:
    """The p-value of a statistic that follows Student's t, or by default the normal distribution."""
    if freedom == math.inf:
        return math.erfc(abs(statistic) / math.sqrt(2))
    from scipy.special import stdtr

    return 2 * float(stdtr(freedom, -abs(statistic)))


def only_one_right(a_right: Flags, b_right: Flags, among: Flags | None = None) -> tuple[Flags, Flags]:
    """The rows that only `a` has right, and those that only `b` has."""
    differ = a_right != b_right
    if among is not None:
        differ &= among
    return differ & a_right, differ & b_right


def paired_accuracy(
    a_right: Flags | Floats, b_right: Flags | Floats, design: Design, intervals: Intervals, among: Flags | None = None
) -> Estimate:
    """The difference in accuracy on the same rows, or `among` those of one class, with the exact McNemar (1947) test.

    The interval is Bonett and Price's (2012): p₁ − p₂ ± z·√((p₁ + p₂ − (p₁ − p₂)²) / (n + 2)), where p₁ is
    (wins + 1)/(n + 2) and p₂ is (losses + 1)/(n + 2). A win is a row that only `a` has right. Weights and clusters
    divide all counts by their design effect.

    A row may be right in a share of the splits of a cross-validation. It then counts by its chance of being a win or
    a loss, with a split drawn for each model.
    """
    only_a: Flags | Floats
    only_b: Flags | Floats
    are_whole = a_right.dtype == bool and b_right.dtype == bool
    if are_whole:
        only_a, only_b = only_one_right(a_right.view(bool), b_right.view(bool), among)
    else:
        only_a, only_b = a_right * (1.0 - b_right), b_right * (1.0 - a_right)
    if among is not None:
        design = design.take(among)
    if design.plain and are_whole:  # such rows are only counted
        won_mass, lost_mass = float(np.count_nonzero(only_a)), float(np.count_nonzero(only_b))
    else:
        if among is not None:
            only_a, only_b = only_a[among], only_b[among]
        won_mass, lost_mass = design.sum(only_a), design.sum(only_b)
    value = (won_mass - lost_mass) / design.total
    mass_per_row = design.total / design.size.rows  # the mass that counts as one independent row
    if won_mass + lost_mass and (design.weight is not None or design.size.clustered):
        mass_per_row = _discordant_variance(only_a, only_b, design) / (won_mass + lost_mass)
    wins, losses = won_mass / mass_per_row, lost_mass / mass_per_row

    rows = design.total / mass_per_row + 2
    win_rate, loss_rate = (wins + 1) / rows, (losses + 1) / rows
    centre = win_rate - loss_rate
    half_width = intervals.critical(design.size) * math.sqrt((win_rate + loss_rate - centre**2) / rows)
    low, high = max(min(centre - half_width, value), -1.0), min(max(centre + half_width, value), 1.0)
    if design.is_simple:  # mean counts are rounded, for the exact test
        wins, losses = round(wins), round(losses)
    return Estimate(value, low, high, method=Method.MCNEMAR, p=_sign_test(wins, losses))


def _discordant_variance(only_a: Flags | Floats, only_b: Flags | Floats, design: Design) -> float:
    """The null variance of wins less losses: over rows, or over clusters (Eliasziw and Donner 1991) if larger."""
    discordant = only_a + only_b
    of_rows = float(discordant.sum()) if design.square is None else dot(design.square, discordant)
    if design.cluster is None:
        return of_rows
    by_cluster = design.sum_by(design.cluster, design.clusters, only_a.astype(float) - only_b)
    return max(of_rows, dot(by_cluster, by_cluster) * bessel(design.size.units))


def _sign_test(wins: float, losses: float) -> float:
    """The two-sided p-value 2·P(X ≤ the fewer), for X binomial with a chance of one half."""
    fewer, more = sorted((wins, losses))
    if more <= fewer + 1:  # exactly, which the incomplete beta function may miss
        return 1.0
    if fewer % 1 == more % 1 == 0 and fewer + more <= MOST_SUMMED_TRIALS:
        heads = np.arange(1, fewer + 1)
        ways = np.cumprod((fewer + more + 1 - heads) / heads)  # the binomial coefficients, but for the first
        return 2 * (1 + float(ways.sum())) * math.pow(0.5, fewer + more)
    from scipy.special import betainc

    return min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))


def unpaired_shares(a: Share, b: Share, intervals: Intervals) -> Estimate:
    """The difference of two independent proportions, with Newcombe's (1998) interval.

    The 'N − 1' chi-squared test (Campbell 2007) gives it the variance p(1 − p)·(1/n₁ + 1/n₂)·N/(N − 1), for the
    pooled proportion p of all N rows.
    """
    first, second = (Estimate(share.value, *intervals.rate(share.value, share.rows)) for share in (a, b))
    rows = a.rows + b.rows
    pooled = (a.value * a.rows + b.value * b.rows) / rows
    null_variance = pooled * (1 - pooled) * (1 / a.rows + 1 / b.rows) * bessel(rows)
    p = two_sided_p((a.value - b.value) / math.sqrt(null_variance)) if null_variance > 0 else 1.0
    return replace(difference(first, second), method=Method.CHI_SQUARED, p=p)


def bonferroni(test: Estimate, tests: int) -> Estimate:
    return test if test.p is None else replace(test, p_adjusted=min(1.0, test.p * tests))


def holm(tests: Sequence[Estimate]) -> list[Estimate]:
    """Holm's (1979) adjustment: the i-th smallest of m p-values is multiplied by m − i + 1, and their order is kept."""
    ranked = sorted((test.p, index) for index, test in enumerate(tests) if test.p is not None)
    adjusted, highest = list(tests), 0.0
    for place, (p, index) in enumerate(ranked):
        highest = max(highest, min(1.0, p * (len(ranked) - place)))
        adjusted[index] = replace(tests[index], p_adjusted=highest)
    return adjusted
