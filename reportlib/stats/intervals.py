"""Confidence intervals. docs/methods.md says which measure gets which, and gives their measured coverage."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from statistics import NormalDist

import numpy as np

from reportlib.stats.arrays import NOISE, Flags, Floats, Ints
from reportlib.stats.design import Design, Size
from reportlib.stats.estimate import Estimate, Method, Values

Bounds = tuple[float, float]

SMALL_SAMPLE = 30  # rows of a class, or clusters: the textbooks' rule of thumb for large-sample intervals
FEWEST_UNITS = 1.5  # an effective size under this rounds to one unit, from which no variance can be estimated
MOST_ITERATIONS = 50  # of Newcombe's bounds, which gain a digit or more with each
WIDEST_LOGIT = 500  # exp overflows at 710


@dataclass(frozen=True)
class Intervals:
    """A confidence level, and the chosen methods for AUCs and for proportions."""

    confidence: float = 0.95
    auc_choice: Method | None = None  # None leaves it to `is_standard`
    rate_choice: Method | None = None
    wants_standard: bool = False  # `intervals: standard`
    is_small_sample: bool = False  # whether the default's intervals therefore stand in for the standard ones
    resamples: int = 2000
    progress: Callable[[float], None] = field(default=lambda share: None, compare=False)  # of one bootstrap

    @property
    def is_standard(self) -> bool:
        """Whether published intervals and the bootstrap are used."""
        return self.wants_standard and not self.is_small_sample

    def on_sample(self, design: Design, truths: Iterable[Flags | Ints]) -> "Intervals":
        """The methods for these rows. `truths` has the real classes: one array, one for each label, or none."""
        if not self.wants_standard:
            return self
        sizes: list[float] = [design.rows]
        if design.cluster is not None:
            sizes.append(design.units)
        for truth in truths:
            class_rows = np.bincount(truth, design.count)
            sizes += class_rows[class_rows > 0].tolist()
        return replace(self, is_small_sample=min(sizes) < SMALL_SAMPLE)

    def at_tuned_threshold(self) -> "Intervals":
        """The default's methods, since no standard interval allows for a threshold that was tuned on the same rows."""
        return replace(self, wants_standard=False)

    def auc_method(self, fits_delong: bool) -> Method:
        """DeLong's interval was published for two classes, and independent rows of equal weight."""
        if self.auc_choice or not self.is_standard:
            return self.auc_choice or Method.ROBUST
        return Method.DELONG if fits_delong else Method.BOOTSTRAP

    @property
    def resamples_anything(self) -> bool:
        """Whether the bootstrap may be used at all."""
        return self.wants_standard or self.auc_choice is Method.BOOTSTRAP

    @property
    def resamples_rates(self) -> bool:
        """Whether proportions get the bootstrap's interval, where weights or clusters rule out Wilson's."""
        return self.is_standard and self.rate_choice is None

    @property
    def rate_method(self) -> Method:
        """The formula for a proportion's interval, where it is not resampled."""
        return self.rate_choice or Method.WILSON

    @cached_property
    def z(self) -> float:
        """The two-sided normal quantile."""
        return -NormalDist().inv_cdf((1 - self.confidence) / 2)

    def t(self, freedom: float) -> float:
        """The two-sided quantile of Student's t, on these degrees of freedom."""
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

    def effective_size(self, share: Values, variance: Values, size: Size) -> Values:
        """The number of independent yes-or-no rows that would pin `share` down as well.

        Korn and Graubard (1998) take θ(1 − θ)/v · (z/t)². A variance v estimated from few events is usually too
        small, so reportlib mixes in one worst-case row: (θ(1 − θ) + 1/n) / (v + 1/(n·g)), for n rows in g units.
        For a plain proportion the result is exactly n.
        """
        if size.units < FEWEST_UNITS:
            return size.units + 0 * share
        effective = (share * (1 - share) + 1 / size.rows) / (variance + 1 / (size.rows * size.units))
        return effective * (self.z / self.critical(size)) ** 2

    def rate(self, share: float, rows: float) -> Bounds:
        """The interval of a proportion, by the chosen method."""
        return wilson(share, rows, self.z) if self.rate_method is Method.WILSON else self.exact(share, rows)

    def exact(self, share: float, rows: float) -> Bounds:
        """Clopper and Pearson's (1934) interval: quantiles of Beta(hits, misses + 1) and Beta(hits + 1, misses)."""
        tail = (1 - self.confidence) / 2
        hits, misses = share * rows, (1 - share) * rows
        low = _beta_quantile(hits, misses + 1, tail) if hits > 0 else 0.0
        high = 1 - _beta_quantile(misses, hits + 1, tail) if misses > 0 else 1.0
        return min(low, share), max(high, share)

    def percentile_bounds(self, value: float, draws: Floats) -> Bounds | None:
        """The percentile interval (Efron 1979). Resamples with no value are left out, up to the share of one tail.

        None if there are more, or if the percentiles are infinite, are equal, or both lie on one side of the value.
        """
        tail = (1 - self.confidence) / 2
        missing = int(np.count_nonzero(np.isnan(draws)))
        if tail * draws.size < 1 or missing / draws.size > tail:
            return None
        # What `np.quantile` gives, but sooner: a decision curve asks at each of its thresholds. NaN sorts last.
        last = draws.size - missing - 1
        ranks = [tail * last, (1 - tail) * last]
        around = sorted({nearest(rank) for rank in ranks for nearest in (math.floor, math.ceil)})
        low, high = np.interp(ranks, around, np.partition(draws, around)[around]).tolist()
        rounding = NOISE * max(abs(value), 1)
        if not rounding < high - low < math.inf or not low - rounding <= value <= high + rounding:
            return None
        return min(low, value), max(high, value)

    def percentile(self, estimate: Estimate, draws: Floats | None) -> Estimate:
        """The estimate with the percentile interval of its `draws`. Where those give none, it keeps its own."""
        bounds = None if estimate.value is None or draws is None else self.percentile_bounds(estimate.value, draws)
        if bounds is None:
            return estimate
        test = None if estimate.p is None else estimate.tested_by
        return replace(estimate, low=bounds[0], high=bounds[1], method=Method.BOOTSTRAP, test=test, draws=draws)

    def percentiles(self, estimates: Mapping[str, Estimate], draws: Mapping[str, Floats]) -> dict[str, Estimate]:
        """Each of the estimates that has draws gets their percentile interval."""
        return {key: self.percentile(estimate, draws.get(key)) for key, estimate in estimates.items()}

    def between_samples(
        self, contrast: Estimate, a: Estimate, b: Estimate, combine: np.ufunc = np.subtract
    ) -> Estimate:
        """A difference or a ratio of independent estimates, with the bootstrap's interval if both have that."""
        if a.draws is None or b.draws is None:
            return contrast
        with np.errstate(divide="ignore", invalid="ignore"):
            # All resamples start from one seed, so they are independent only when paired in opposite orders.
            return self.percentile(contrast, combine(a.draws, b.draws[::-1]))

    def bounded(self, value: float, variance: float, size: Size, lowest: float = 0, highest: float = 1) -> Estimate:
        """The score interval, reportlib's own, for any statistic with a known range and a delta-method variance.

        The range is mapped onto [0, 1], where the statistic gets Wilson's interval at its effective size.
        """
        width = highest - lowest
        value = min(max(value, lowest), highest)
        share = (value - lowest) / width
        low_share, high_share = wilson(share, self.effective_size(share, variance / width**2, size), self.z)
        low, high = lowest + low_share * width, min(lowest + high_share * width, highest)
        return Estimate(value, min(low, value), max(high, value), se=math.sqrt(variance), method=Method.SCORE)


@lru_cache(maxsize=1 << 14)  # the levels of a group have the same few counts over and over
def _beta_quantile(a: float, b: float, share: float) -> float:
    from scipy.special import betaincinv

    return float(betaincinv(a, b, share))


def wilson(share: float, rows: float, z: float) -> Bounds:
    """Wilson's (1927) interval: every θ with (θ − share)² ≤ z²·θ(1 − θ)/n."""
    low, high = wilson_roots(share, rows, z)
    return low, 1.0 if share == 1 else min(high, 1.0)


def wilson_roots(share: Values, rows: Values, z: float) -> tuple[Values, Values]:
    """The bounds of Wilson's interval. Rounding may leave the upper one a little off 1."""
    z2_per_row = z * z / rows
    upper_numerator = share + z2_per_row / 2 + (z2_per_row * (share * (1 - share) + z2_per_row / 4)) ** 0.5
    # The bounds' product is known, which spares the lower one a cancellation.
    return share * share / upper_numerator, upper_numerator / (1 + z2_per_row)


def newcombe_rows(auc: float, positives: float, negatives: float) -> float:
    """The rows of a proportion that is as precise as an AUC of θ, by Newcombe's (2006) variance for m and n rows:

    V(θ) = θ(1 − θ)·[1 + ((m + n)/2 − 1)·((1 − θ)/(2 − θ) + θ/(1 + θ))] / (mn).
    """
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return positives * negatives / (1 + ((positives + negatives) / 2 - 1) * shape)


def newcombe(auc: float, positives: float, negatives: float, z: float) -> Bounds:
    """Newcombe's (2006) method 5: every θ with (AUC − θ)² ≤ z²·V(θ).

    Each bound is Wilson's, at the `newcombe_rows` of that bound. Those change slowly with θ, so iterating finds it.
    """

    def bound(side: int) -> float:
        theta = auc
        for _ in range(MOST_ITERATIONS):
            previous, theta = theta, wilson(auc, newcombe_rows(theta, positives, negatives), z)[side]
            if abs(theta - previous) <= NOISE * theta:
                break
        return theta

    return min(bound(0), auc), max(bound(1), auc)


def on_logit_scale(share: float, half_width: float) -> Bounds:
    """An interval made symmetric in log odds by the delta method: logit(θ) ± half_width / (θ(1 − θ))."""
    odds_factor = math.exp(min(half_width / (share * (1 - share)), WIDEST_LOGIT))
    return share / (share + (1 - share) * odds_factor), share / (share + (1 - share) / odds_factor)


def difference(a: Estimate, b: Estimate, span: float = 1.0) -> Estimate:
    """a − b for independent estimates, from their intervals (MOVER: Zou and Donner 2008).

    The distance to each bound is the root sum of squares of the two distances that lead that way. `span` is the
    width of the measure's range, which no difference can exceed.
    """
    assert a.value is not None and b.value is not None
    value = a.value - b.value
    if a.low is None or a.high is None or b.low is None or b.high is None:
        return Estimate(value)
    below = math.hypot(a.value - a.low, b.high - b.value)
    above = math.hypot(a.high - a.value, b.value - b.low)
    return Estimate(value, max(value - below, -span), min(value + above, span), method=Method.MOVER)


def lowest_ratio(a: Estimate, b: Estimate) -> float:
    """The lower bound of a / b: the R at which the MOVER interval of a − R·b just reaches 0 (Donner and Zou 2012).

    That is the smaller root of R²·u(2b − u) − 2R·ab + l(2a − l), for a's lower bound l and b's upper bound u.
    """
    assert a.value is not None and a.low is not None and b.value is not None and b.high is not None
    constant_term = a.low * (2 * a.value - a.low)
    if constant_term <= 0:
        return 0.0
    product = a.value * b.value
    discriminant = product**2 - constant_term * b.high * (2 * b.value - b.high)
    return constant_term / (product + math.sqrt(max(discriminant, 0)))
