import numpy as np
from pytest import approx
from scipy.stats import norm

from reportlib.stats.curves import roc_band
from reportlib.stats.design import Design
from reportlib.stats.intervals import Intervals
from reportlib.stats.ranking import rank
from tests.report.reference.roc_band import rectangles


def band_of(truth, scores, **design):
    return roc_band(rank(truth, scores, Design(truth.size, **design)), np.unique(scores)[::-1], Intervals())


def height(edge, fpr):
    return np.interp(fpr, *edge.T)


def graded(seed, rows=150):
    random = np.random.default_rng(seed)
    truth = random.random(rows) < 0.4
    return truth, (random.normal(truth) * 2).round()


def test_the_edges_are_the_corners_of_wilsons_rectangles():
    truth, scores = graded(1)
    left, right, bottom, top = rectangles(truth, scores, 0.95).T
    band = band_of(truth, scores)
    assert band.upper[1:-1] == approx(np.column_stack((left, top)), abs=1e-9)
    assert band.lower[1:-1] == approx(np.column_stack((right, bottom)), abs=1e-9)


def test_counts_are_rows_and_equal_weights_change_nothing():
    truth, scores = graded(2)
    thrice = band_of(np.tile(truth, 3), np.tile(scores, 3))
    assert band_of(truth, scores, count=np.full(truth.size, 3.0)).upper == approx(thrice.upper)
    assert band_of(truth, scores, weight=np.full(truth.size, 3.0)).upper == approx(band_of(truth, scores).upper)


def test_copies_in_one_cluster_do_not_narrow_the_band():
    truth, scores = graded(3)
    clusters = np.tile(np.arange(truth.size), 5)
    copied = band_of(np.tile(truth, 5), np.tile(scores, 5), cluster=clusters, clusters=truth.size)
    once = band_of(truth, scores)
    for edge in ("upper", "lower"):
        assert height(getattr(copied, edge), 0.3) == approx(height(getattr(once, edge), 0.3), abs=0.02)


def test_the_band_holds_a_binormal_curve_on_weighted_clusters():
    random, rates = np.random.default_rng(4), np.array([0.1, 0.3, 0.6])
    expected = norm.cdf(norm.ppf(rates) + 1 / np.sqrt(2))
    held = []
    for _ in range(100):
        cluster = np.repeat(np.arange(40), 6)
        truth = random.random(cluster.size) < 0.4
        scores = random.normal(truth + random.normal(size=40)[cluster])
        band = band_of(truth, scores, weight=random.lognormal(0, 0.5, cluster.size), cluster=cluster, clusters=40)
        held.append((height(band.lower, rates) <= expected) & (expected <= height(band.upper, rates)))
    assert np.mean(held, axis=0).min() >= 0.95
