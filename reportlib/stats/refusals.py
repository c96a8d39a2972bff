"""The measures of two classes in which a refusal is no call. In the others, it is the wrong one."""

from collections.abc import Collection

import numpy as np

from reportlib.stats import bootstrap, rates
from reportlib.stats.arrays import Flags
from reportlib.stats.design import Design
from reportlib.stats.estimate import Estimate
from reportlib.stats.intervals import Intervals
from reportlib.stats.multiclass import ClassMatrix
from reportlib.stats.tally import tally

NO_ANSWER = 2  # beside the classes 0 and 1


class RealCalls:
    """Which rows were called positive, which negative, and which neither."""

    def __init__(self, truth: Flags, flagged: Flags, answered: Flags, design: Design, intervals: Intervals) -> None:
        self._truth, self._flagged, self._answered = truth, flagged, answered
        self._design, self._intervals = design, intervals
        self.positive_calls = tally(truth, flagged, design, intervals)  # its TP and FP hold no refusal
        self.negative_calls = tally(truth, flagged | ~answered, design, intervals)  # nor do its TN and FN

    def measures(self, keys: Collection[str]) -> dict[str, Estimate]:
        """Those of these measures that count only real calls."""
        flagged, intervals = self.positive_calls, self._intervals
        metrics = rates.proportions(flagged, intervals, ["ppv", "selection_rate"])
        metrics |= rates.proportions(self.negative_calls, intervals, ["npv"])
        if "f1" in keys:
            metrics |= rates.resampled({"f1": rates.f1(flagged, intervals)}, flagged, intervals)
        if "kappa" in keys:
            metrics |= self._agreement()
        return {key: estimate for key, estimate in metrics.items() if key in keys}

    def predictive_values(self, prevalence: float) -> dict[str, Estimate]:
        """PPV and NPV at another prevalence."""
        values = {}
        for key, cells in (("ppv", self.positive_calls), ("npv", self.negative_calls)):
            proportions = rates.proportions(cells, self._intervals)
            values[key] = rates.predictive_values(proportions, cells, prevalence, self._intervals)[key]
        return values

    def _agreement(self) -> dict[str, Estimate]:
        """Kappa and MCC take a refusal as one more answer, which is never right."""
        truth, called = self._truth.astype(int), np.where(self._answered, self._flagged, NO_ANSWER)
        summaries = ClassMatrix(truth, called, NO_ANSWER, self._design).summaries(self._intervals)
        metrics = {key: summaries[key] for key in ("kappa", "mcc")}
        if not self._intervals.is_standard:
            return metrics
        statistic = bootstrap.matrices.several_classes(truth, called, NO_ANSWER)
        return bootstrap.resampling.with_percentiles(metrics, statistic, self._design, self._intervals)
