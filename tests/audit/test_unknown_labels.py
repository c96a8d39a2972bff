"""A multi-label truth in which some labels are unknown, on simulated cases."""

import numpy as np
import pytest
from sklearn import metrics

import reportlib
from tests.support import build_for_text, page_text

RANDOM = np.random.default_rng(0)
LABELS = ["a", "b", "c"]
SCORES = RANDOM.random((300, 3))
REAL = RANDOM.random((300, 3)) < SCORES
KNOWN = RANDOM.random((300, 3)) < [0.9, 0.6, 0.4]
TRUTH = np.where(KNOWN, REAL, np.nan)
SITE = np.where(KNOWN[:, 2], "x", RANDOM.choice(["x", "y"], 300))  # y never has the last label
OPTIONS = {"labels": LABELS, "missing": "drop"}


def expected(rows):
    rows = rows[KNOWN[rows].any(axis=1)]
    known, real, scores = KNOWN[rows], REAL[rows], SCORES[rows]
    called = scores >= 0.5
    labels = [(known[:, label], label) for label in range(3) if known[:, label].any()]
    return {
        "auc": np.mean([metrics.roc_auc_score(real[at], scores[at]) for at in labels]),
        "macro_f1": np.mean([metrics.f1_score(real[at], called[at]) for at in labels]),
        "micro_f1": metrics.f1_score(real[known], called[known]),
        "hamming_loss": np.mean(real[known] != called[known]),
        "accuracy": np.mean(((real == called) | ~known).all(axis=1)),
    }


@pytest.mark.parametrize("truth", [TRUTH, TRUTH.tolist()])
def test_every_measure_uses_the_known_labels(truth):
    result = reportlib.evaluate(truth, SCORES, groups={"site": SITE}, **OPTIONS)
    assert [label.n for label in result.classes] == KNOWN.sum(axis=0).tolist()
    assert result.n == KNOWN.any(axis=1).sum()
    for measured, rows in [(result, SITE != ""), *((group, group.level == SITE) for group in result.groups)]:
        for key, value in expected(np.flatnonzero(rows)).items():
            assert measured.metrics[key].value == pytest.approx(value)


@pytest.fixture(scope="module")
def draws():
    random = np.random.default_rng(1)
    return [expected(random.integers(300, size=300)) for _ in range(100)]


@pytest.mark.parametrize("options", [{}, {"intervals": "standard", "auc_interval": "bootstrap"}])
def test_intervals_are_near_those_of_resampled_cases(options, draws):
    result = reportlib.evaluate(TRUTH, SCORES, **OPTIONS, **options)
    for key in draws[0]:
        estimate, values = result.metrics[key], [draw[key] for draw in draws]
        assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * np.std(values), rel=0.2)
        assert (estimate.high + estimate.low) / 2 == pytest.approx(np.mean(values), abs=0.01)


@pytest.mark.parametrize("options", [{}, {"intervals": "standard", "resamples": 100}, {"threshold": "youden"}])
def test_models_are_compared_on_the_known_labels(options, tmp_path):
    other = np.where(KNOWN, SCORES, 1 - SCORES)
    data = {"y": TRUTH.tolist(), "p": SCORES.tolist(), "q": other.tolist(), "site": SITE}
    models = [{"name": name, "score": name} for name in "pq"]
    config = {"file": data, "truth": "y", "models": models, "features": "site", **OPTIONS, **options}
    (comparison,) = build_for_text(config, tmp_path / "out").comparisons
    assert [comparison.metrics[key].value for key in ("auc", "micro_f1", "macro_f1", "accuracy")] == [0] * 4


def test_a_label_that_is_never_known_stops_the_build():
    with pytest.raises(reportlib.InputError, match="no usable row has a truth for 'c'"):
        reportlib.evaluate(TRUTH * [1, 1, np.nan], SCORES, **OPTIONS)


def test_the_page_says_that_labels_are_unknown():
    config = {"truth": "y", "models": [{"name": "m", "score": "p"}], **OPTIONS}
    for truth in (TRUTH, 1 * REAL):
        text = page_text(config | {"file": {"y": truth.tolist(), "p": SCORES.tolist()}})
        assert ("lack the truth of some labels" in text) == ("where its truth was known" in text) == (truth is TRUTH)


def test_a_label_changes_on_the_cases_where_it_is_known():
    other = np.random.default_rng(2).random(SCORES.shape)
    data = {"y": TRUTH.tolist(), "p": SCORES.tolist(), "q": other.tolist()}
    models = [{"name": name, "score": name} for name in "pq"]
    changes = reportlib.build({"file": data, "truth": "y", "models": models, "reference": "p", **OPTIONS}).level_changes
    for number, label in enumerate(LABELS):
        at = KNOWN[:, number], number
        before, after = (metrics.f1_score(REAL[at], scores[at] >= 0.5) for scores in (SCORES, other))
        (change,) = [one for one in changes if (one.level, one.metric) == (label, "f1")]
        assert change.change.value == pytest.approx(after - before)
