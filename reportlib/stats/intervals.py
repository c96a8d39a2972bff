"""Confidence intervals. docs/methods.md gives their sources and measured coverage."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist

from reportlib.stats.design import Size
from reportlib.stats.estimate import Estimate

Bounds = tuple[float, float]


@dataclass(frozen=True)
class Intervals:
    confidence: float = 0.95
    auc_method: str = "robust"
    rate_method: str = "wilson"

    @cached_property
    def z(self) -> float:
        return -NormalDist().inv_cdf((1 - self.confidence) / 2)

    def t(self, freedom: float) -> float:
        if freedom == math.inf:
            return self.z
        from scipy.special import stdtrit  # slow to import, and most audits never need it

        return -float(stdtrit(freedom, (1 - self.confidence) / 2))

    def critical(self, size: Size) -> float:
        """z, or Student's t where the variance was estimated from clusters."""
        return self.t(max(size.units - 1, 1)) if size.clustered else self.z

    def shared_by(self, statements: int) -> "Intervals":
        """Bonferroni's level, at which that many intervals hold together."""
        return replace(self, confidence=1 - (1 - self.confidence) / statements)

    def effective_size(self, share: float, variance: float, size: Size) -> float:
        """The number of independent yes-or-no rows that would pin `share` down as well.

        A variance estimated from few events is usually too small, so one event's worth of the worst case is
        mixed in. For a plain proportion the result is exactly the number of rows.
        """
        if size.units < 1.5:
            return size.units
        effective = (share * (1 - share) + 1 / size.rows) / (variance + 1 / (size.rows * size.units))
        return effective * (self.z / self.critical(size)) ** 2

    def rate(self, share: float, rows: float) -> Bounds:
        return wilson(share, rows, self.z) if self.rate_method == "wilson" else self.exact(share, rows)

    def exact(self, share: float, rows: float) -> Bounds:
        """Clopper and Pearson's interval."""
        from scipy.special import betaincinv

        tail, hits, misses = (1 - self.confidence) / 2, share * rows, (1 - share) * rows
        low = float(betaincinv(hits, misses + 1, tail)) if hits > 0 else 0.0
        high = 1 - float(betaincinv(misses, hits + 1, tail)) if misses > 0 else 1.0
        return min(low, share), max(high, share)

    def bounded(self, value: float, variance: float, size: Size, lowest: float = 0, highest: float = 1) -> Estimate:
        """Wilson's interval for any statistic with a known range and a delta-method variance."""
        width = highest - lowest
        value = min(max(value, lowest), highest)
        share = (value - lowest) / width
        low, high = wilson(share, self.effective_size(share, variance / width**2, size), self.z)
        low, high = min(lowest + low * width, value), max(min(lowest + high * width, highest), value)
        return Estimate(value, low, high, math.sqrt(variance), method="score")


def wilson(share: float, rows: float, z: float) -> Bounds:
    pull = z * z / rows
    centre, half = share + pull / 2, math.sqrt(pull * (share * (1 - share) + pull / 4))
    # The bounds' product is known, which spares the lower one a cancellation.
    return share * share / (centre + half), 1.0 if share == 1 else min((centre + half) / (1 + pull), 1.0)


def newcombe(auc: float, positives: float, negatives: float, z: float) -> Bounds:
    """Newcombe's 2006 method 5: every θ within z standard errors, taken at θ, of the AUC."""
    others = (positives + negatives) / 2 - 1

    def edge(inside: float, outside: float) -> float:
        for _ in range(54):
            theta = (inside + outside) / 2
            shape = (1 - theta) / (2 - theta) + theta / (1 + theta)
            variance = theta * (1 - theta) * (1 + others * shape) / (positives * negatives)
            inside, outside = (theta, outside) if (auc - theta) ** 2 <= z * z * variance else (inside, theta)
        return inside

    return edge(auc, 0.0), edge(auc, 1.0)


def on_logit_scale(share: float, half_width: float) -> Bounds:
    """The interval whose half-width is `half_width` to first order, made symmetric in log odds."""
    factor = math.exp(min(half_width / (share * (1 - share)), 500))
    return share / (share + (1 - share) * factor), share / (share + (1 - share) / factor)


def difference(a: Estimate, b: Estimate) -> Estimate:
    """a − b for independent estimates, from their own intervals (Zou and Donner's MOVER)."""
    assert a.value is not None and a.low is not None and a.high is not None
    assert b.value is not None and b.low is not None and b.high is not None
    value = a.value - b.value
    below, above = math.hypot(a.value - a.low, b.high - b.value), math.hypot(a.high - a.value, b.value - b.low)
    return Estimate(value, max(value - below, -1.0), min(value + above, 1.0), method="mover")
