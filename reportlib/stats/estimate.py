"""A number with its interval and the name of its method, or the reason why there is none."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Protocol, TypeVar

from reportlib.stats.arrays import Floats

Values = TypeVar("Values", float, Floats)  # one, or many at once


class Monotone(Protocol):
    """A change of scale that keeps or reverses the order."""

    def __call__(self, values: Values, /) -> Values: ...


class Method(StrEnum):
    """How an interval was found. A difference's p-value comes from the same method, unless its `test` names another."""

    # Published
    WILSON = "wilson"  # Wilson (1927); with weights or clusters, at an effective size
    EXACT = "exact"  # Clopper and Pearson (1934); likewise
    DELONG = "delong"  # DeLong et al. (1988), for an AUC or a difference of two
    OBUCHOWSKI_ROCKETTE = "obuchowski_rockette"  # for means over readers, with Hillis's (2007) degrees of freedom
    LOG = "log"  # normal on the log scale: Simel et al. (1991), Woolf (1955), and Katz et al. (1978) between levels
    WALD = "wald"  # the estimate ± a multiple of its standard error: calibration, and paired differences
    DELTA = "delta"  # the same for a difference, with Student's t and variances by the delta method
    MCNEMAR = "mcnemar"  # McNemar's (1947) exact test, with Bonett and Price's (2012) interval
    CHI_SQUARED = "chi_squared"  # the N − 1 chi-squared test, with Newcombe's (1998) interval
    MOVER = "mover"  # two intervals combined into one of a difference or a ratio (Zou and Donner 2008)
    BOOTSTRAP = "bootstrap"  # the percentiles of seeded resamples of rows or clusters (Efron 1979)
    BOOTSTRAP_SE = "bootstrap_se"  # normal, with the resamples' standard deviation: a gap, at Bonferroni's level
    HARTUNG_KNAPP = "hartung_knapp"  # Hartung and Knapp (2001), for a mean over centres
    LANG_REICZIGEL = "lang_reiczigel"  # Lang and Reiczigel (2014), for a corrected prevalence

    # reportlib's own
    ROBUST = "robust"  # an AUC's: the outer bounds of DeLong's on the logit scale and Newcombe's (2006)
    SCORE = "score"  # Wilson's at the size that a delta-method variance implies, widened for some measures
    NONCENTRAL = "noncentral"  # a stability index's, from the non-central chi-squared distribution
    EFFECTIVE_SIZE = "effective_size"  # a gap in AUC, with each AUC taken as a proportion at its effective size
    WIDENED = "widened"  # a difference at tuned thresholds, whose interval also spans the cross-validated one
    RUNS = "runs"  # a mean over runs that differ: their mean interval, combined with Student's t for their spread
    WELCH = "welch"  # a difference between such means, by Welch's t on the variances of cases and of runs


UNPUBLISHED = frozenset(
    {Method.ROBUST, Method.SCORE, Method.NONCENTRAL, Method.EFFECTIVE_SIZE, Method.WIDENED, Method.RUNS, Method.WELCH}
)


@dataclass(frozen=True)
class Estimate:
    """A measure or a difference. Where `value` is None, `reason` says why."""

    value: float | None
    low: float | None = None
    high: float | None = None
    se: float | None = None
    numerator: float | None = None
    denominator: float | None = None
    method: Method | None = None  # of the interval
    reason: str | None = None
    p: float | None = None
    p_adjusted: float | None = None
    test: Method | None = None  # what gave `p`, where that is not `method`
    non_inferior: bool | None = None  # of a difference from the reference, where there is a margin
    left_out: int | None = None  # of a fit on logits: the rows with a probability of exactly 0 or 1
    sd: float | None = None  # of the runs' values, if this is their mean
    within_runs: Method | None = None  # of the runs' own intervals, if they differ
    # Its value in each resample, if the interval is the bootstrap's. report.json leaves it out.
    draws: Floats | None = field(default=None, compare=False, repr=False, metadata={"json": False})

    @property
    def holds_zero(self) -> bool:
        """Whether there is an interval, and 0 lies in it."""
        return self.low is not None and self.high is not None and self.low <= 0 <= self.high

    @property
    def bounds(self) -> tuple[float, float]:
        """The estimate must have an interval."""
        assert self.low is not None and self.high is not None
        return self.low, self.high

    @property
    def tested_by(self) -> Method | None:
        """The method of the p-value."""
        return self.test or self.method

    def mapped(self, monotone: Monotone) -> "Estimate":
        """The value and its bounds on another scale. The standard error, the fraction and any test are dropped."""
        if self.value is None or self.low is None or self.high is None:
            return undefined(self.reason or "")
        low, high = sorted((monotone(self.low), monotone(self.high)))
        draws = None if self.draws is None else monotone(self.draws)
        return Estimate(monotone(self.value), low, high, method=self.method, draws=draws)

    def negated(self) -> "Estimate":
        """A difference taken the other way round."""
        value, low, high = (None if number is None else -number for number in (self.value, self.high, self.low))
        return replace(self, value=value, low=low, high=high)

    def spanning(self, other: "Estimate") -> "Estimate":
        """This estimate, with the outer bounds of both intervals."""
        if self.low is None or self.high is None or other.low is None or other.high is None:
            return self
        return replace(self, low=min(self.low, other.low), high=max(self.high, other.high))


def undefined(reason: str) -> Estimate:
    """An estimate that has no value, for this reason."""
    return Estimate(None, reason=reason)


NO_POSITIVES = "there are no real positives"
NO_NEGATIVES = "there are no real negatives"
OTHER_CLASSES = "the two means are over different classes"
ONE_CLASS = "only one class occurs"
