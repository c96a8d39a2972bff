"""The corrected prevalence, against the examples in Lang and Reiczigel (2014)."""

import numpy as np
import pytest
from pytest import approx

from reportlib.stats.intervals import Intervals
from reportlib.stats.prevalence import corrected_prevalence
from reportlib.stats.shares import Share


def corrected(*fractions):
    return corrected_prevalence(*(Share(hits / rows, rows) for hits, rows in fractions), Intervals())


@pytest.mark.parametrize(
    ("called", "tpr", "fpr", "bounds"),
    [
        ((4060, 11284), (178, 179), (1, 359), (0.349, 0.372)),
        ((51, 2971), (32, 33), (0, 20), (0, 0.053)),
        ((51, 509), (23, 41), (8, 195), (0.037, 0.195)),
    ],
)
def test_the_published_intervals(called, tpr, fpr, bounds):
    assert corrected(called, tpr, fpr).estimate.bounds == approx(bounds, abs=5e-4)


def test_the_value_undoes_the_errors():
    assert corrected((0.3 * 90 + 0.7 * 20, 100), (90, 100), (20, 100)).estimate.value == approx(0.3)


@pytest.mark.parametrize(("tpr", "fpr"), [((6, 10), (4, 10)), ((50, 100), (50, 100)), ((10, 100), (90, 100))])
def test_a_model_that_is_not_clearly_better_than_chance_corrects_nothing(tpr, fpr):
    estimate, narrowed_by = corrected((50, 100), tpr, fpr)
    assert (estimate.value, narrowed_by) == (None, None)


def test_far_fewer_calls_than_false_alarms_get_no_interval():
    estimate = corrected((10, 1000), (90, 100), (30, 100)).estimate
    assert (estimate.value, estimate.high) == (0, None)


def test_the_rows_that_it_asks_for_narrow_it_most():
    random, asked = np.random.default_rng(0), set()
    for _ in range(200):
        shares = random.uniform([0.3, 0.7, 0.05], [0.7, 0.95, 0.3])
        rows = random.integers(100, 1500, 3)
        errors = [corrected(*zip(shares * more, more, strict=True)).estimate.se for more in rows + np.eye(3)]
        best, second, _ = np.sort(errors) - corrected(*zip(shares * rows, rows, strict=True)).estimate.se
        if best / second > 1.1:
            narrowed_by = corrected(*zip(shares * rows, rows, strict=True)).narrowed_by
            assert narrowed_by == ("unlabelled", "positives", "negatives")[np.argmin(errors)]
            asked.add(narrowed_by)
    assert len(asked) == 3


@pytest.mark.parametrize("traffic", [1000, 220])
def test_checked_cases_among_the_traffic_make_the_interval_too_wide(traffic):
    random, checked, covered = np.random.default_rng(3), slice(200), []
    for _ in range(500):
        truth = random.random(traffic) < 0.5
        called = random.random(traffic) < np.where(truth, 0.9, 0.1)
        parts = called, called[checked][truth[checked]], called[checked][~truth[checked]]
        estimate, _ = corrected_prevalence(*(Share(part.mean(), part.size) for part in parts), Intervals(0.95))
        covered.append(estimate.low <= 0.5 <= estimate.high)
    assert np.mean(covered) > 0.965
