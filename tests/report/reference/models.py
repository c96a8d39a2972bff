"""One model on one set of rows. `model["auc"]` is the estimate that the report should print."""

from functools import cache
from itertools import pairwise, permutations

import numpy as np
from sklearn import metrics

from tests.report.reference import scorecard
from tests.report.reference import scores as of_scores
from tests.report.reference.decisions import Decisions, Proportion, matrix_summary
from tests.report.reference.intervals import Counts, bessel, robust_auc

OF_SCORES = of_scores.MEASURES | scorecard.MEASURES
BANDS = {"Fail": 0.5, "Poor": 0.6, "Fair": 0.75, "Good": 0.9, "Excellent": 0.97}


def band_of(auc):
    return [name for name, lowest in BANDS.items() if auc >= lowest][-1]


class Model:
    """What two classes and several have in common. `rows` is a data frame, and `stored` the entry in report.json."""

    def __init__(self, name, rows, truth, design, stored):
        self.name, self.rows, self.truth, self.design, self.stored = name, rows, truth, design, stored
        self.n = len(truth)
        self.majority_accuracy = np.bincount(truth, design.weights).max() / design.weights.sum()
        self._estimate = cache(self.estimate)
        self.levels = cache(self._levels)

    def __getitem__(self, key):
        return self._estimate(key)

    def _levels(self, column):
        """The model on each level of a group's column or of the folds'."""
        entries = [*self.stored.get("groups", []), *self.stored.get("folds", [])]
        stored = {entry["level"]: entry for entry in entries if entry["column"] == column}
        values = self.rows[column].to_numpy()
        return {level: self.take(values == level, stored[level]) for level in sorted(set(values))}


class TwoClasses(Model):
    """`scores` are negated where lower means positive, which `sign` undoes."""

    is_binary = True

    def __init__(self, name, rows, truth, design, stored, called, scores=None, sign=1, rule=None):
        super().__init__(name, rows, truth, design, stored)
        self.scores, self.sign, self.rule = scores, sign, rule
        self.positives = truth.sum()
        self.prevalence = design.mean(truth)
        self.right = called == truth
        self.is_tuned = not isinstance(rule, float | None)
        self.has_scores = scores is not None
        self.has_probabilities = self.has_scores and sign == 1 and 0 <= scores.min() <= scores.max() <= 1
        self.costs = rule.get("cost") if isinstance(rule, dict) else None
        self.at_threshold = Decisions(truth, called, design, self.costs)
        self.reported = self._held_out() if self.is_tuned else self.at_threshold

    def _held_out(self):
        """The folds are reportlib's own, so their four mean counts are taken as given, and all else is worked out."""
        counts = self.stored["cross_validated"]["confusion"]
        counts = np.array([counts[cell] for cell in ("tn", "fp", "fn", "tp")], float)
        assert np.allclose([counts[2:].sum(), counts.sum()], [self.positives, self.n])
        cells = np.flatnonzero(counts)
        return Decisions(cells >= 2, cells % 2 == 1, Counts(counts[cells], self.design.confidence), self.costs)

    def estimate(self, key):
        if key in OF_SCORES:
            return OF_SCORES[key](self.truth, self.scores, self.design)
        if key == "ece":
            return (sum(abs(self.design.mean(rows * (self.truth - self.scores))) for rows in self.rows_of_bins()),)
        if self.is_tuned:
            return self.reported[key].spanning(self.at_threshold[key])
        return self.reported[key]

    def proportion(self, key):
        return self.reported.proportion(key)

    def take(self, rows, stored):
        called, scores = self.at_threshold.called[rows], self.scores[rows]
        return TwoClasses(
            self.name,
            self.rows[rows],
            self.truth[rows],
            self.design[rows],
            stored,
            called,
            scores,
            self.sign,
            self.rule,
        )

    def cut_at(self, threshold):
        """The decisions at a threshold in the score's own units."""
        return Decisions(self.truth, self.scores >= self.sign * threshold, self.design)

    def threshold_for(self, rule):
        if isinstance(rule, float):
            return rule
        return self.sign * of_scores.pick_threshold(rule, self.truth, self.scores, self.design.weights)

    def net_benefit(self, risk):
        decisions = self.cut_at(risk)
        return (decisions.tp - decisions.fp * risk / (1 - risk)) / self.design.weights.sum()

    def net_benefit_of_all(self, risk):
        return self.prevalence - (1 - self.prevalence) * risk / (1 - risk)

    def rows_of_bins(self):
        """Of about equal weight. Where report.json gives their sizes, those are taken as given if they are so."""
        if "calibration" not in self.stored:
            return self._nearest_bins()
        sizes, tenths = [entry["n"] for entry in self.stored["calibration"]], min(10, self.n // 25)
        edges = [*np.sort(self.scores)[np.cumsum([0, *sizes[:-1]])], np.inf]
        bins = [(low <= self.scores) & (self.scores < high) for low, high in pairwise(edges)]
        assert [rows.sum() for rows in bins] == sizes and sum(sizes) == self.n, "a tie is split"
        if len(set(self.scores)) <= tenths:
            return bins
        assert len(bins) == tenths or self.prevalence < 0.05, "only a rare class has its top bin split"
        shares = np.array([self.design.mean(rows) for rows in bins])
        assert np.abs(np.append(shares[: tenths - 1], shares[tenths - 1 :].sum()) * tenths - 1).max() < 0.3
        return bins

    def _nearest_bins(self):
        bins, cuts = np.clip(self.n // 25, 2, 10), np.unique(self.scores)
        below = np.array([self.design.mean(self.scores < cut) for cut in cuts]).round(9)
        edges = [-np.inf, *np.unique([cuts[np.abs(below - k / bins).argmin()] for k in range(1, bins)]), np.inf]
        return [(low <= self.scores) & (self.scores < high) for low, high in pairwise(edges)]

    def calibration_bins(self):
        """Each bin's mean probability and share positive."""
        for rows in self.rows_of_bins():
            yield self.design[rows].mean(self.scores[rows]), Proportion(self.truth, rows, self.design)

    def auc_influence(self):
        return of_scores.auc_influence(self.truth, self.scores, self.design.weights)

    def auc_variance(self, influence):
        return self.design.variance_by_class(influence, self.truth)


class Abstaining(TwoClasses):
    """Stored labels, of which some are no class. Those count as errors, but not as calls."""

    def __init__(self, name, rows, truth, design, stored, called, scores, is_answered):
        super().__init__(name, rows, truth, design, stored, np.where(is_answered, called, ~truth), scores)
        self.is_answered = is_answered
        self.flagged, self.cleared = called & is_answered, ~called & is_answered
        self.answered = self.take(is_answered, {})

    def estimate(self, key):
        if key == "coverage":
            return Proportion(self.is_answered, np.ones(self.n, bool), self.design).estimate
        if key in ("ppv", "f1", "selection_rate"):
            return Decisions(self.truth, self.flagged, self.design)[key]
        if key == "npv":
            return Proportion(~self.truth, self.cleared, self.design).estimate
        return super().estimate(key)


class SeveralClasses(Model):
    """`truth` holds positions in `names`, and `scores` a column for each."""

    is_binary = is_tuned = False
    has_scores = has_probabilities = True

    def __init__(self, name, rows, truth, design, stored, names, scores):
        super().__init__(name, rows, truth, design, stored)
        self.names, self.scores = names, scores
        self.estimated = scores.argmax(axis=1)
        self.right = self.estimated == truth
        self.classes = {
            label: TwoClasses(label, rows, truth == k, design, {}, self.estimated == k, scores[:, k])
            for k, label in enumerate(names)
        }

    def count(self, real, estimated):
        return np.sum((self.truth == self.names.index(real)) & (self.estimated == self.names.index(estimated)))

    def estimate(self, key):
        is_real = np.eye(len(self.names), dtype=bool)[self.truth]
        match key:
            case "accuracy":
                return self.proportion(key).estimate
            case "top3_accuracy" | "top5_accuracy":
                best = np.argsort(-self.scores, axis=1)[:, : int(key[3])]
                return Proportion(
                    (best == self.truth[:, None]).any(axis=1), np.ones(self.n, bool), self.design
                ).estimate
            case "ece":
                return self._calibration_error()
            case "auc":
                return self._mean_auc("ovr", self.auc_influence())
            case "auc_hand_till":
                return self._mean_auc("ovo", self._pairwise_influence())
            case "brier":
                return self.design.bounded_mean(((self.scores - is_real) ** 2).sum(axis=1), highest=2)
            case "log_loss":
                return self.design.log_loss(-np.log(self.scores[is_real]))
        return matrix_summary(key, self.truth, self.estimated, self.design)

    def proportion(self, key):
        assert key == "accuracy"
        return Proportion(self.right, np.ones(self.n, bool), self.design)

    def take(self, rows, stored):
        return SeveralClasses(
            self.name, self.rows[rows], self.truth[rows], self.design[rows], stored, self.names, self.scores[rows]
        )

    def confidence_bins(self):
        """The rows of each of fifteen equal bins that has any."""
        number = np.ceil(self.scores.max(axis=1) * 15)
        return [number == one for one in np.unique(number)]

    def _calibration_error(self):
        design, gap = self.design, self.right - self.scores.max(axis=1)
        signed = sum(rows * gap * np.sign(design.mean(rows * gap)) for rows in self.confidence_bins())
        errors = [np.sqrt((gap[rows] ** 2).sum() * bessel(max(rows.sum(), 2))) for rows in self.confidence_bins()]
        by_chance = np.sqrt(2 / np.pi) * sum(errors) / self.n
        estimate = design.bounded_mean(signed)
        lowest = estimate.value - by_chance - design.z * np.sqrt(design.variance_of_mean(signed))
        return estimate._replace(low=min(estimate.low, max(lowest, 0)))

    def _mean_auc(self, kind, influence):
        value = metrics.roc_auc_score(self.truth, self.scores, multi_class=kind)
        half = self.design.balanced_size(self.truth).rows / 2
        return robust_auc(value, self.auc_variance(influence), half, half, self.design.z)

    def auc_influence(self):
        return np.mean([one.auc_influence() for one in self.classes.values()], axis=0)

    def _pairwise_influence(self):
        pairs = list(permutations(range(len(self.names)), 2))
        influence = np.zeros(self.n)
        for first, second in pairs:
            rows = np.isin(self.truth, (first, second))
            truth, scores = self.truth[rows] == first, self.scores[rows, first]
            influence[rows] += of_scores.auc_influence(truth, scores, self.design.weights[rows])
        return influence / len(pairs)

    def auc_variance(self, influence):
        return self.design.variance(influence)
