import numpy as np
import pytest
from pytest import approx
from scipy.special import softmax
from sklearn import metrics

import reportlib


@pytest.fixture
def classes():
    random = np.random.default_rng(0)
    truth = random.choice(4, 200, p=[0.4, 0.3, 0.2, 0.1])
    return (
        truth,
        softmax((random.normal(size=(200, 4)) + 1.5 * np.eye(4)[truth]).round(), 1),
        random.uniform(0.5, 3, 200),
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_against_scikit_learn(classes, weighted):
    truth, p, weight = classes
    called, options = p.argmax(1), {"sample_weight": weight if weighted else None}
    got = reportlib.evaluate(truth, p, classes=range(4), weight=options["sample_weight"])
    assert [list(row.values()) for row in got.matrix.values()] == approx(
        metrics.confusion_matrix(truth, called, **options)
    )
    expected = {
        "accuracy": metrics.accuracy_score(truth, called, **options),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, called, **options),
        "kappa": metrics.cohen_kappa_score(truth, called, **options),
        "mcc": metrics.matthews_corrcoef(truth, called, **options),
        "macro_f1": metrics.f1_score(truth, called, average="macro", **options),
        "weighted_f1": metrics.f1_score(truth, called, average="weighted", **options),
        "auc": metrics.roc_auc_score(truth, p, multi_class="ovr", **options),
        "log_loss": metrics.log_loss(truth, p, **options),
        "brier": np.average(((p - np.eye(4)[truth]) ** 2).sum(1), weights=options["sample_weight"]),
    }
    assert {key: got.metrics[key].value for key in expected} == approx(expected)
    assert [one_class.metrics["ppv"].value for one_class in got.classes] == approx(
        metrics.precision_score(truth, called, average=None, **options)
    )


def test_hand_and_till(classes):
    truth, p, weight = classes
    copies = weight.round().astype(int)
    expected = metrics.roc_auc_score(truth.repeat(copies), p.repeat(copies, 0), multi_class="ovo")
    assert reportlib.evaluate(truth, p, classes=range(4), weight=copies).metrics["auc_hand_till"].value == approx(
        expected
    )


def test_standard_errors_match_numerical_derivatives(classes):
    truth, p, _ = (column[:60] for column in classes)

    def with_weights(weight):
        return reportlib.evaluate(truth, p, classes=range(4), weight=weight).metrics

    base, nudged = with_weights(None), [with_weights(1 + 1e-6 * row) for row in np.eye(60)]
    for key in base.keys() - {"accuracy", "top3_accuracy"}:
        squares = sum(((moved[key].value - base[key].value) / 1e-6) ** 2 for moved in nudged)
        assert base[key].se == approx(np.sqrt(squares * 60 / 59), rel=1e-3), key


def test_labels_alone_and_a_class_that_never_occurs():
    got = reportlib.evaluate([*"aabbc"], predicted=[*"abbbd"], keep_labels="d")
    assert got.matrix["c"] == {"a": 0, "b": 0, "c": 0, "d": 1}
    assert got.metrics["balanced_accuracy"].value == approx(0.5) and got.classes[3].metrics["tpr"].value is None


def test_a_cluster_that_spans_the_classes_counts_once():
    truth = np.tile(np.arange(10), 40)
    result = reportlib.evaluate(truth, predicted=truth, cluster=np.arange(400) // 10)
    # If 4% of clusters were wholly wrong, 40 faultless ones would still turn up in a fifth of samples.
    assert result.metrics["macro_f1"].low < 0.96 and result.metrics["balanced_accuracy"].low < 0.96
