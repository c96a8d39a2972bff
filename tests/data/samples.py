"""Simulated scores of two classes and of four, and scikit-learn's values for them."""

import re

import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics

from tests.support import ROOT, simulate

TRUTH, RISK, _ = simulate(0)
CALLED = RISK >= 0.5
CONFIDENCE = np.maximum(RISK, 1 - RISK)
NAMES = ["owl", "cat", "None", "dog"]
EXAMPLES = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/scores.md").read_text("utf-8"), re.S)


def several(seed=0, rows=200, classes=4):
    """Each row's class, and logits whose rows are shifted, so that ranking them raw goes wrong."""
    random = np.random.default_rng(seed)
    truth = np.arange(rows) % classes
    return truth, random.normal(size=(rows, classes)) + 1.5 * np.eye(classes)[truth] + random.normal(0, 2, (rows, 1))


CODES, LOGITS = several()
LABELS, PROBABILITIES = np.array(NAMES)[CODES], softmax(LOGITS, axis=1)


def values(model, *keys):
    return [model.metrics[key].value for key in keys]


def of_two(risk):
    return [metrics.roc_auc_score(TRUTH, risk), metrics.brier_score_loss(TRUTH, risk), np.mean(TRUTH == CALLED)]


def of_several(codes, probabilities):
    return [
        metrics.roc_auc_score(codes, probabilities, multi_class="ovr"),
        metrics.log_loss(codes, probabilities),
        metrics.accuracy_score(codes, probabilities.argmax(axis=1)),
    ]


OF_TWO, OF_SEVERAL = of_two(RISK), of_several(CODES, PROBABILITIES)


def assert_two_classes(model, risk=None):
    assert values(model, "auc", "brier", "accuracy") == pytest.approx(OF_TWO if risk is None else of_two(risk))


def assert_several_classes(model):
    assert values(model, "auc", "log_loss", "accuracy") == pytest.approx(OF_SEVERAL, rel=1e-5)


def one_model(data, model, **top):
    return {"file": data, "truth": "y", "models": [{"name": "m", **model}], **top}
