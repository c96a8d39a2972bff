"""A number with its interval, or the reason why there is none."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from reportlib.stats.arrays import Floats
from reportlib.stats.methods import Method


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
    def bounds(self) -> tuple[float, float]:
        """The estimate must have an interval."""
        assert self.low is not None and self.high is not None
        return self.low, self.high

    @property
    def tested_by(self) -> Method | None:
        """The method of the p-value."""
        return self.test or self.method

    def mapped(self, monotone: Callable[[float], float]) -> "Estimate":
        """The value and its bounds on another scale. The standard error, the fraction and any test are dropped."""
        if self.value is None or self.low is None or self.high is None:
            return undefined(self.reason or "")
        low, high = sorted((monotone(self.low), monotone(self.high)))
        draws = None if self.draws is None else np.array([*map(monotone, self.draws.tolist())])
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
