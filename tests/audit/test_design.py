"""Counts and weights must reach every number of a report."""

import re

import numpy as np
import pytest
from pytest import approx

import reportlib
from tests.support import numbers, simulate

MODELS = {
    "two": [{"name": "a", "score": "a", "threshold": "youden"}, {"name": "b", "score": "b"}],
    "several": [
        {"name": "a", "truth": "k", "score_type": "probability", "scores": {0: "a", 1: "b", 2: "c"}},
        {"name": "b", "truth": "k", "score_type": "probability", "scores": {0: "b", 1: "c", 2: "a"}},
    ],
}


@pytest.fixture(params=MODELS)
def every_number(request):
    def every_number(data, without=(), **config):
        report = reportlib.build(
            {"file": data, "truth": "y", "models": MODELS[request.param], "groups": "g", "prevalence": 0.1, **config}
        )
        return {
            path: value
            for path, value in numbers(report.to_dict()).items()
            if not any(re.search(pattern, path) for pattern in without)
        }

    return every_number


@pytest.fixture
def data():
    truth, a, b = simulate(1, 150, 2)
    random = np.random.default_rng(1)
    extra = {name: random.integers(size, size=150) for name, size in (("g", 3), ("k", 3), ("n", 4), ("cluster", 40))}
    return {"y": truth, "a": a, "b": b, "c": a * b, "w": random.lognormal(size=150), **extra}


@pytest.mark.parametrize("more", [{}, {"cluster": "cluster"}, {"weight": "w"}])
def test_a_count_of_k_is_k_rows(every_number, data, more):
    expanded = {name: np.repeat(values, data["n"]) for name, values in data.items()}
    assert every_number(data, count="n", **more) == approx(every_number(expanded, **more))


def test_a_weight_of_0_is_no_row(every_number, data):
    kept = {name: values[data["n"] > 0] for name, values in data.items()}
    assert every_number(data, ["/rows/"], weight="n") == approx(every_number(kept, ["/rows/"], weight="n"))


@pytest.mark.parametrize("more", [{}, {"cluster": "cluster"}])
def test_the_scale_of_weights_changes_only_their_sums(every_number, data, more):
    sums = ["confusion", "matrix", "numerator", "denominator", r"gains/\d+/(n|positives)"]
    scaled = every_number(data | {"w": data["w"] * 1234.5}, sums, weight="w", **more)
    assert scaled == approx(every_number(data, sums, weight="w", **more))
    equal = every_number(data | {"w": np.full(150, 0.3)}, sums, weight="w", **more)
    assert {path: value for path, value in equal.items() if "weighted" not in path} == approx(
        every_number(data, [*sums, "weighted"], **more)
    )
