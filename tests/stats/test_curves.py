import numpy as np
import pytest
from pytest import approx

from reportlib import evaluate
from tests.support import simulate


@pytest.mark.parametrize("columns", [(), ("count",), ("weight",), ("count", "weight")])
def test_a_curve_counts_the_rows_that_meet_each_threshold(columns):
    truth, score, _ = simulate(1, decimals=2)
    random = np.random.default_rng(1)
    values = {"count": random.integers(1, 5, truth.size), "weight": random.lognormal(size=truth.size)}
    curve = evaluate(truth, score, **{name: values[name] for name in columns}).curve
    people = np.repeat(score, values["count"]) if "count" in columns else score
    assert curve.rows.tolist() == [np.count_nonzero(people >= threshold) for threshold in curve.thresholds]


@pytest.mark.parametrize(
    ("counts", "least", "expected"),
    [
        ([1, 60, 2], 1, [61, 2]),
        ([1, 60, 2], 10, [63]),
        ([60, 60, 60, 2], 1, [60, 60, 60, 2]),
        ([60, 60, 60, 2], 10, [60, 60, 62]),
        ([70, 9, 60, 90], 10, [70, 69, 90]),
        ([70, 10, 60, 90], 10, [70, 10, 60, 90]),
        ([2, 2], 10, [4]),
    ],
)
def test_a_small_calibration_bin_joins_its_smaller_neighbour(counts, least, expected):
    truth, score = np.arange(len(counts)) % 2, np.linspace(0.1, 0.9, len(counts))
    bins = evaluate(truth, score, count=counts, min_group_size=least).calibration
    assert [found.n for found in bins] == expected
    outcomes = np.split(np.repeat(truth, counts), np.cumsum(expected)[:-1])
    assert [found.observed.value for found in bins] == approx([part.mean() for part in outcomes])


@pytest.mark.parametrize("seed", range(5))
def test_heavy_rows_get_no_calibration_bin_to_themselves(seed):
    truth, score, _ = simulate(seed)
    bins = evaluate(truth, score, weight=np.random.default_rng(seed).lognormal(0, 3, truth.size)).calibration
    assert min(found.n for found in bins) >= 10
    assert sum(found.n for found in bins) == truth.size
