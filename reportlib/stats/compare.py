"""Differences between models, and between the levels of a group."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportlib.stats.areas import auc_influence
from reportlib.stats.arrays import NOISE, Flags, Floats, chunks, dot
from reportlib.stats.design import Design, Spread, bessel, variance
from reportlib.stats.estimate import Estimate, undefined
from reportlib.stats.intervals import Intervals, difference
from reportlib.stats.ranking import RocSteps
from reportlib.stats.rates import Share

Influence = tuple[Floats, ...]  # each row's influence on an AUC, in the rows' own order: an array for each stratum


def row_influence(steps: RocSteps) -> Influence:
    _, of_positives, of_negatives = auc_influence(steps)
    positives, negatives = steps.ranking.classes
    return positives.by_row(steps.positive_edges, of_positives), negatives.by_row(steps.negative_edges, of_negatives)


def paired_variance(a: Influence, b: Influence, designs: Sequence[Design]) -> float:
    return variance(*map(_spread_between, designs, a, b)).value


def _spread_between(design: Design, a: Floats, b: Floats) -> Spread:
    if not design.plain:
        return design.spread(a - b)
    return Spread(design, sum(dot(gap := a[part] - b[part], gap) for part in chunks(a.size)), None)


def auc_difference(a: Estimate, b: Estimate, variance: float, freedom: float, intervals: Intervals) -> Estimate:
    """DeLong's test, given the variance of the difference."""
    if a.value is None or b.value is None:
        return undefined(a.reason or b.reason or "")
    value = a.value - b.value
    if a.se is None or b.se is None or variance <= NOISE**2:
        # With no variance to go by, the two AUCs' own intervals give a cautious one for the difference.
        if abs(value) < NOISE:
            return replace(difference(a, b), value=0.0, p=1.0)
        return replace(difference(a, b), reason="the difference has no variance to test it against")
    se = math.sqrt(variance)
    half = intervals.t(freedom) * se
    low, high = max(value - half, -1.0), min(value + half, 1.0)
    return Estimate(value, low, high, se, method="delong", p=_two_sided(value / se, freedom))


def unpaired_aucs(a: Estimate, b: Estimate, units: Sequence[float], freedom: float, intervals: Intervals) -> Estimate:
    """DeLong's test for independent samples, with Student's t as in pROC (Robin et al. 2011).

    `units` are the two samples' effective numbers of independent units. The degrees of freedom are Welch's, but at
    most `freedom`, which is what weights or clusters leave.
    """
    variances = [(a.se or 0) ** 2, (b.se or 0) ** 2]
    return auc_difference(a, b, sum(variances), min(_welch_freedom(variances, units), freedom), intervals)


def _welch_freedom(variances: Sequence[float], units: Sequence[float]) -> float:
    """(Σv)² / Σ(v²/(n − 1)), for variances v that were each estimated from n units (Welch 1947)."""
    if not any(variances):
        return math.inf
    shares = [part / sum(variances) for part in variances]
    return 1 / sum(share**2 / max(count - 1, 1) for share, count in zip(shares, units, strict=True))


def _two_sided(statistic: float, freedom: float = math.inf) -> float:
    if freedom == math.inf:
        return math.erfc(abs(statistic) / math.sqrt(2))
    from scipy.special import stdtr

    return 2 * float(stdtr(freedom, -abs(statistic)))


def paired_accuracy(a_right: Flags, b_right: Flags, design: Design, intervals: Intervals) -> Estimate:
    """The exact McNemar test, with Bonett and Price's interval. Weights and clusters shrink the counts."""
    only_a, only_b = a_right & ~b_right, b_right & ~a_right
    if design.plain:
        wins, losses = float(np.count_nonzero(only_a)), float(np.count_nonzero(only_b))
    else:
        wins, losses = design.sum(only_a), design.sum(only_b)
    size, value = design.size, (wins - losses) / design.total
    unit = design.total / size.rows  # the mass that counts as one independent row
    if wins + losses and (design.weight is not None or size.clustered):
        spread = design.spread(only_a.astype(float) - only_b)
        squares = spread.squares
        if spread.by_cluster is not None:
            squares = max(squares, dot(spread.by_cluster, spread.by_cluster) * bessel(size.units))
        unit = squares / (wins + losses)
    rows = design.total / unit + 2
    first, second = (wins / unit + 1) / rows, (losses / unit + 1) / rows
    half = intervals.critical(size) * math.sqrt((first + second - (first - second) ** 2) / rows)
    low, high = max(min(first - second - half, value), -1.0), min(max(first - second + half, value), 1.0)
    return Estimate(value, low, high, method="mcnemar", p=_sign_test(wins / unit, losses / unit))


def _sign_test(wins: float, losses: float) -> float:
    fewer, trials = min(wins, losses), wins + losses
    if fewer % 1 or trials % 1 or trials > 10_000:
        from scipy.special import betainc

        return min(1.0, 2 * float(betainc(trials - fewer, fewer + 1, 0.5)))
    # Small audits stay in whole numbers, and never wait for SciPy to import.
    ways = tail = 1
    for heads in range(int(fewer)):
        ways = ways * (int(trials) - heads) // (heads + 1)
        tail += ways
    return min(1.0, 2 * tail / (1 << int(trials)))


def unpaired_shares(a: Share, b: Share, intervals: Intervals) -> Estimate:
    """The 'N − 1' chi-squared test of two independent proportions, with Newcombe's interval."""
    estimates = (Estimate(share.value, *intervals.rate(share.value, share.rows)) for share in (a, b))
    rows = a.rows + b.rows
    pooled = (a.value * a.rows + b.value * b.rows) / rows
    null_variance = pooled * (1 - pooled) * (1 / a.rows + 1 / b.rows) * bessel(rows)
    p = _two_sided((a.value - b.value) / math.sqrt(null_variance)) if null_variance > 0 else 1.0
    return replace(difference(*estimates), method="chi_squared", p=p)


def holm(tests: Sequence[Estimate]) -> list[Estimate]:
    ranked = sorted((test.p, index) for index, test in enumerate(tests) if test.p is not None)
    adjusted, highest = list(tests), 0.0
    for place, (p, index) in enumerate(ranked):
        highest = max(highest, min(1.0, p * (len(ranked) - place)))
        adjusted[index] = replace(tests[index], p_adjusted=highest)
    return adjusted


def extreme_gaps(shares: Sequence[Share], intervals: Intervals) -> list[tuple[int, int, Estimate]]:
    """The largest gap between two shares, and the one whose interval lies farthest above 0.

    Both were picked for their size, so the intervals are made to hold for all pairs at once.
    """
    joint = intervals.shared_by(math.comb(len(shares), 2))
    values = np.array([share.value for share in shares])
    lows, highs = np.array([joint.exact(share.value, share.rows) for share in shares]).T
    gaps = np.subtract.outer(values, values)
    floors = gaps - np.hypot.outer(values - lows, highs - values)
    np.fill_diagonal(gaps, -np.inf)
    np.fill_diagonal(floors, -np.inf)
    found = []
    for table in (gaps, floors):
        pair = divmod(int(table.argmax()), len(shares))
        found.append((*pair, difference(*(Estimate(values[i].item(), lows[i].item(), highs[i].item()) for i in pair))))
    return found
