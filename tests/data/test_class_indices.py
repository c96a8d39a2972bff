"""Classes that are stored by their position. The data are simulated, and the expected values are scikit-learn's."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import reportlib
from reportlib import InputError, evaluate

RANDOM = np.random.default_rng(0)
NAMES = ["owl", "cat", "None", "dog"]
CODES = RANDOM.integers(4, size=200)
ONE_HOT, LABELS = np.eye(4)[CODES], np.array(NAMES)[CODES]
SCORES = 0.8 * RANDOM.dirichlet(np.ones(4), 200) + 0.2 * ONE_HOT
TOP = SCORES.argmax(axis=1)


def assert_each_class(model):
    expected = dict(zip(NAMES, metrics.roc_auc_score(ONE_HOT, SCORES, average=None), strict=True))
    assert {each.name: each.metrics["auc"].value for each in model.classes} == pytest.approx(expected)
    assert model.metrics["accuracy"].value == pytest.approx(metrics.accuracy_score(CODES, TOP))


def built(config, **arrays):
    np.savez("dump.npz", **arrays)
    Path("dump.yaml").write_text(f"file: dump.npz\ntruth: y\n{config}")
    return reportlib.build("dump.yaml").models


@pytest.mark.parametrize("truth", [CODES, CODES.astype(float), ONE_HOT, LABELS, pd.get_dummies(LABELS)])
@pytest.mark.parametrize("predicted", [None, TOP, [f"LABEL_{code}" for code in TOP]])
def test_positions_stand_for_the_classes(truth, predicted):
    assert_each_class(evaluate(truth, SCORES, classes=NAMES, predicted=predicted))


def test_two_one_hot_classes_without_names():
    is_owl, risk = CODES == 0, SCORES[:, 0]
    model = evaluate(np.column_stack([~is_owl, is_owl]), np.column_stack([1 - risk, risk]))
    assert model.metrics["auc"].value == pytest.approx(metrics.roc_auc_score(is_owl, risk))


def test_a_dump_with_rows_to_ignore():
    config = "classes: [owl, cat, None, dog]\nwhere: {y: {from: 0}}\nmodels: [{name: A, scores: p}]"
    (model,) = built(config, y=np.append(CODES, -100), p=np.vstack([SCORES, SCORES[0]]))
    assert_each_class(model)


@pytest.mark.parametrize(
    ("truth", "classes"),
    [(np.minimum(CODES + 1, 3), NAMES), (CODES + 1, NAMES), (CODES * 2, NAMES), (CODES, [10, 20, 30, 40])],
)
def test_numbers_that_may_be_no_positions_stop_the_build(truth, classes):
    with pytest.raises(InputError, match="is not among the vector's classes"):
        evaluate(truth, SCORES, classes=classes)


def test_the_order_of_named_scores_says_nothing_of_positions():
    with pytest.raises(InputError, match="is not among the vector's classes"):
        evaluate(ONE_HOT, [dict(zip(NAMES, row, strict=True)) for row in SCORES])


def test_positions_cannot_have_two_meanings():
    models = "[{name: A, scores: p, classes: [a, b, c, d]}, {name: B, scores: p, classes: [d, c, b, a]}]"
    with pytest.raises(InputError, match="it numbers the classes"):
        built(f"models: {models}", y=CODES, p=SCORES)


@pytest.mark.parametrize("row", [[1, 1, 0, 0], [0, 0, 0, 0], [0.9, 0.1, 0, 0], [1, np.nan, 0, 0]])
def test_a_vector_that_is_not_one_hot_stops_the_build_with_its_row(row):
    with pytest.raises(InputError, match=r"row 200: .* no one-hot vector"):
        evaluate(np.vstack([ONE_HOT[:-1], row]), SCORES)


def test_1_stays_true_where_true_is_the_first_class():
    is_owl, risk = CODES == 0, SCORES[:, 0]
    model = evaluate(is_owl.astype(int), np.column_stack([risk, 1 - risk]), classes=[True, False])
    assert model.metrics["auc"].value == pytest.approx(metrics.roc_auc_score(is_owl, risk))


def test_named_one_hot_columns_do_not_give_the_order_of_a_matrix():
    with pytest.raises(InputError, match="Give their order in `score` as `classes`"):
        evaluate(pd.get_dummies(LABELS), SCORES)
