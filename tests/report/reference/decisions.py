"""What follows from a confusion matrix."""

from functools import partial

import numpy as np
from scipy import optimize
from sklearn import metrics

from tests.report.reference.intervals import Estimate, gradient

# scikit-learn's function, and the lowest value that it can take.
SUMMARIES = {
    "balanced_accuracy": (metrics.balanced_accuracy_score, 0),
    "mcc": (metrics.matthews_corrcoef, -1),
    "kappa": (metrics.cohen_kappa_score, -1),
    "macro_f1": (partial(metrics.f1_score, average="macro"), 0),
    "weighted_f1": (partial(metrics.f1_score, average="weighted"), 0),
}


class Proportion:
    """The weighted share of `hits` among the rows in `among`."""

    def __init__(self, hits, among, design):
        self.design = design
        self.numerator, self.denominator = design.weights[hits & among].sum(), design.weights[among].sum()
        self.value = self.numerator / self.denominator
        self.influence = among * (hits - self.value) / self.denominator
        size = design[among].size
        self.rows = size.rows
        if design.is_clustered:
            variance = design.count_variance(self.influence, size)
            self.rows = min(design.effective_size(self.value, variance, size), size.rows)

    @property
    def estimate(self):
        return self.design.binomial(self.value, self.rows)


class Decisions:
    """Rows called positive or negative. `decisions["tpr"]` is an estimate."""

    def __init__(self, truth, called, design, costs=None):
        self.truth, self.called, self.design, self.costs = truth, called, design, costs
        self.tn, self.fp, self.fn, self.tp = np.bincount(2 * truth + called, design.weights, 4)

    def proportion(self, key):
        truth, called, everyone = self.truth, self.called, np.ones_like(self.truth)
        hits, among = {
            "tpr": (called, truth),
            "fnr": (~called, truth),
            "fpr": (called, ~truth),
            "tnr": (~called, ~truth),
            "ppv": (truth, called),
            "npv": (~truth, ~called),
            "accuracy": (truth == called, everyone),
            "selection_rate": (called, everyone),
            "prevalence": (truth, everyone),
            "jaccard": (truth & called, truth | called),
        }[key]
        return Proportion(hits, among, self.design)

    def __getitem__(self, key):
        match key:
            case "f1":
                return self["jaccard"].mapped(lambda jaccard: 2 * jaccard / (1 + jaccard))
            case "lr_positive":
                return self._ratio("tpr", "fpr")
            case "lr_negative":
                return self._ratio("fnr", "tnr")
            case "dor":
                return self._ratio("tpr", "fpr", of_odds=True)
            case "cost":
                return self._cost()
            case _ if key in SUMMARIES:
                return matrix_summary(key, self.truth.astype(int), self.called.astype(int), self.design)
        return self.proportion(key).estimate

    def _ratio(self, above, below, of_odds=False):
        """Normal on the log scale (Simel 1991). Shared clusters correlate the two rates."""
        a, b = self.proportion(above), self.proportion(below)
        if of_odds:
            value = a.value / (1 - a.value) / (b.value / (1 - b.value))
            errors = [(rate.rows * rate.value * (1 - rate.value)) ** -0.5 for rate in (a, b)]
        else:
            value = a.value / b.value
            errors = [np.sqrt((1 - rate.value) / (rate.rows * rate.value)) for rate in (a, b)]
        correlation = np.corrcoef(self.design.by_unit(a.influence), self.design.by_unit(b.influence))[0, 1]
        half = self.design.z * np.sqrt(errors[0] ** 2 + errors[1] ** 2 - 2 * correlation * errors[0] * errors[1])
        return Estimate(value, value * np.exp(-half), value * np.exp(half))

    def _cost(self):
        design = self.design
        costs = self.costs["fp"] * (self.called & ~self.truth) + self.costs["fn"] * (self.truth & ~self.called)
        variance = design.count_variance((costs - design.mean(costs)) / design.weights.sum(), design.size)
        return design.score_interval(design.mean(costs), variance, design.size, 0, max(self.costs.values()))


def matrix_summary(key, truth, estimate, design):
    """The outer bounds of score intervals around the value, and around that with more hits and misses."""
    function, lowest = SUMMARIES[key]
    classes = truth.max() + 1
    real, estimated = np.divmod(np.arange(classes**2), classes)

    def of_cells(cells):
        return function(real, estimated, sample_weight=cells)

    cell = truth * classes + estimate
    cells = np.bincount(cell, design.weights, classes**2)
    influence = gradient(of_cells, cells, only=np.flatnonzero(cells))[cell]
    size = design.size if key == "weighted_f1" else design.balanced_size(truth)
    variance = design.count_variance(influence, size) if classes == 2 else design.variance(influence)

    row_weight = np.array([design.weights[truth == k].sum() / design[truth == k].size.rows for k in range(classes)])
    added = design.z**2 / (2 * (classes - 1)) * row_weight[real] * np.where(real == estimated, 1, 1 / (classes - 1))
    plain, padded = (design.score_interval(of_cells(c), variance, size, lowest) for c in (cells, cells + added))
    return plain.spanning(padded)


def predictive_value(right, wrong, share):
    """Bayes' rule. The bounds of right/wrong are the R at which MOVER's interval of right − R·wrong reaches 0."""

    def lower_end(ratio):
        return right.value - ratio * wrong.value - np.hypot(right.value - right.low, ratio * (wrong.high - wrong.value))

    def upper_end(ratio):
        return right.value - ratio * wrong.value + np.hypot(right.high - right.value, ratio * (wrong.value - wrong.low))

    ratios = Estimate(right.value / wrong.value, *(optimize.brentq(end, 0, 1e4) for end in (lower_end, upper_end)))
    return ratios.mapped(lambda ratio: share * ratio / (share * ratio + 1 - share))
