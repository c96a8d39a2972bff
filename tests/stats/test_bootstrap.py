"""The bootstrap: each measure in a resample against scikit-learn, and the intervals against SciPy's."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.special import softmax
from sklearn import metrics

from reportlib.stats import bootstrap, bootstrap_curves, resampling
from reportlib.stats.design import Design
from reportlib.stats.estimate import Estimate, Method
from reportlib.stats.intervals import Intervals
from reportlib.stats.ranking import rank
from tests.support import simulate

STANDARD = Intervals(wants_standard=True)


def in_one_resample(statistic, rows):
    """The statistic's measures where exactly these rows were drawn."""
    masses = np.bincount(rows, minlength=len(statistic.columns[0])).astype(float)
    with np.errstate(divide="ignore", invalid="ignore"):
        return {key: values[0] for key, values in statistic.prepare(statistic.columns)(masses[None]).items()}


def drawn(seed, rows):
    return np.random.default_rng(seed).integers(rows, size=rows)


@pytest.mark.parametrize("decimals", [None, 1])
def test_the_curves_measures_in_a_resample(decimals):
    truth, score, _ = simulate(3, 200, decimals)
    rows = drawn(1, 200)
    got = in_one_resample(bootstrap_curves.curve_of_two_classes(truth, score, bootstrap_curves.CURVE_MEASURES), rows)
    y, p = truth[rows], score[rows]
    fpr, tpr, _ = metrics.roc_curve(y, p, drop_intermediate=False)
    depth = tpr * y.mean() + fpr * (1 - y.mean())
    assert got["auc"] == approx(metrics.roc_auc_score(y, p))
    assert got["average_precision"] == approx(metrics.average_precision_score(y, p))
    assert got["partial_auc"] == approx(metrics.roc_auc_score(y, p, max_fpr=0.2))
    assert got["captured"] == approx(np.interp(np.arange(1, 11) / 10, depth, tpr))


def test_the_measures_of_several_classes_in_a_resample():
    random, rows = np.random.default_rng(0), drawn(2, 150)
    truth = random.integers(4, size=150)
    scores = softmax(random.normal(size=(150, 4)).round() + np.eye(4)[truth], axis=1)
    called = np.where(random.random(150) < 0.1, 4, scores.argmax(axis=1))  # some are unanswered
    got = in_one_resample(bootstrap.calls_of_classes(truth, called, 4), rows)
    got |= in_one_resample(bootstrap_curves.curves_of_classes(truth, list(scores.T), with_pairs=True), rows)
    y, calls, classes = truth[rows], called[rows], range(4)
    assert got == approx(
        {
            "balanced_accuracy": metrics.recall_score(y, calls, labels=classes, average="macro"),
            "kappa": metrics.cohen_kappa_score(y, calls),
            "mcc": metrics.matthews_corrcoef(y, calls),
            "macro_f1": metrics.f1_score(y, calls, labels=classes, average="macro"),
            "weighted_f1": metrics.f1_score(y, calls, labels=classes, average="weighted"),
            "auc": metrics.roc_auc_score(y, scores[rows], multi_class="ovr"),
            "auc_hand_till": metrics.roc_auc_score(y, scores[rows], multi_class="ovo"),
        }
    )


def test_the_measures_of_several_labels_in_a_resample():
    truths, scores, _ = map(np.array, zip(*(simulate(seed, 120) for seed in range(3)), strict=True))
    rows = drawn(3, 120)
    got = in_one_resample(bootstrap.calls_of_labels(truths, scores > 0.5), rows)
    got |= in_one_resample(bootstrap_curves.curves_of_labels(truths, scores, (), ["auc", "average_precision"]), rows)
    y, p = truths.T[rows], scores.T[rows]
    assert got == approx(
        {
            "micro_f1": metrics.f1_score(y, p > 0.5, average="micro"),
            "macro_f1": metrics.f1_score(y, p > 0.5, average="macro"),
            "micro_recall": metrics.recall_score(y, p > 0.5, average="micro"),
            "micro_precision": metrics.precision_score(y, p > 0.5, average="micro"),
            "hamming_loss": metrics.hamming_loss(y, p > 0.5),
            "accuracy": metrics.accuracy_score(y, p > 0.5),
            "auc": metrics.roc_auc_score(y, p),
            "average_precision": metrics.average_precision_score(y, p),
        }
    )


def test_the_measures_of_probabilities_in_a_resample(monkeypatch):
    size = 150
    truth, _, score = simulate(4, size)
    order = np.argsort(score)
    truth, score, rows = truth[order], score[order], drawn(4, size)
    ranking = rank(truth, score, Design(size))

    def resample_once(statistic, *_):
        return in_one_resample(statistic._replace(columns=[score, truth]), rows)

    monkeypatch.setattr(bootstrap, "resample", resample_once)
    got = bootstrap.of_probabilities(ranking, STANDARD)
    y, p = truth[rows], score[rows]
    assert got["brier"] == approx(metrics.brier_score_loss(y, p))
    assert got["scaled_brier"] == approx(metrics.r2_score(y, p))
    assert got["log_loss"] == approx(metrics.log_loss(y, p))
    assert got["observed_expected"] == approx(y.sum() / p.sum())


@pytest.mark.parametrize("kinds", [3, 400])  # drawn from a multinomial, and row by row
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("clusters", [0, 40])
def test_a_mean_varies_as_in_scipys_bootstrap(kinds, is_weighted, clusters):
    random = np.random.default_rng(5)
    unit = random.integers(clusters, size=300) if clusters else np.arange(300)
    values = (random.integers(kinds, size=300) + kinds * random.integers(2, size=300)[unit]).astype(float)
    weight = random.lognormal(0, 0.7, 300) if is_weighted else np.ones(300)
    design = Design(300, weight if is_weighted else None, None, unit if clusters else None, clusters)
    expected = stats.bootstrap(
        (np.bincount(unit, weight * values), np.bincount(unit, weight)),
        lambda sums, masses, axis: sums.sum(axis) / masses.sum(axis),
        paired=True,
        method="percentile",
        n_resamples=4000,
        random_state=1,
    )
    draws = resampling.mean_draws(values, design, STANDARD)
    got = STANDARD.percentile(Estimate(np.average(values, weights=weight)), draws)
    assert got.bounds == approx(tuple(expected.confidence_interval), abs=0.25 * expected.standard_error)


def test_the_interval_is_the_draws_percentiles():
    got = STANDARD.percentile(Estimate(500, 0, 1000, method=Method.SCORE), np.arange(1001.0))
    assert (got.bounds, got.method) == (approx((25, 975)), Method.BOOTSTRAP)


@pytest.mark.parametrize(
    ("draws", "is_used"),
    [
        ([*np.linspace(0, 1, 980), *[np.nan] * 20], True),
        ([*np.linspace(0, 1, 970), *[np.nan] * 30], False),
        ([*np.linspace(0, 1, 980), *[np.inf] * 20], True),
        ([*np.linspace(0, 1, 970), *[np.inf] * 30], False),
        ([0.5] * 1000, False),
        (np.linspace(0.6, 1, 1000), False),
        (np.linspace(0, 1, 30), False),  # too few for a tail of 2.5%
    ],
)
def test_the_default_stands_in_where_the_draws_give_no_interval(draws, is_used):
    default = Estimate(0.5, 0.1, 0.9, method=Method.SCORE)
    assert (STANDARD.percentile(default, np.array(draws)) != default) == is_used
