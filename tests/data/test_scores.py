"""What one column of scores is, and how it is cut."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn import metrics

import reportlib
from reportlib import InputError, evaluate
from tests.data.samples import (
    CALLED,
    CODES,
    CONFIDENCE,
    EXAMPLES,
    LABELS,
    LOGITS,
    NAMES,
    PROBABILITIES,
    RISK,
    TRUTH,
    assert_two_classes,
    one_model,
    values,
)
from tests.support import page_text


def test_one_logit_is_cut_at_0_and_calibrated_as_its_sigmoid():
    model = evaluate(TRUTH, logit(RISK), score_type="logit", groups={"half": np.arange(300) // 150})
    assert_two_classes(model)
    assert (model.threshold, model.score_type) == (0, "logit")
    assert values(model.groups[0], "observed_expected") == pytest.approx([TRUTH[:150].sum() / RISK[:150].sum()])


def test_a_value_has_no_default_threshold_and_no_calibration():
    with pytest.raises(InputError, match="no default threshold"):
        evaluate(TRUTH, RISK, score_type="value")
    model = evaluate(TRUTH, RISK, score_type="value", threshold=0.5)
    assert "brier" not in model.metrics and not model.calibration and not model.net_benefit


def test_a_score_that_leaves_0_to_1_on_one_data_set_is_a_value_on_all():
    later = np.arange(300) >= 150
    model = evaluate(TRUTH, RISK * (1 + later), datasets=later, threshold=0.5)
    assert [result.score_type for result in model.datasets.values()] == ["value", "value"]


def test_a_confidence_is_asked_about_and_then_turned_into_a_probability():
    with pytest.raises(InputError, match="score_type: confidence"):
        evaluate(TRUTH, CONFIDENCE, predicted=CALLED)
    assert_two_classes(evaluate(TRUTH, CONFIDENCE, predicted=CALLED, score_type="confidence"))
    assert_two_classes(evaluate(TRUTH, 0.5 + RISK / 2, predicted=CALLED), 0.5 + RISK / 2)


def test_a_confidence_ties_with_its_complement():
    model = evaluate([1, 0], [0.3, 0.7], predicted=[1, 0], score_type="confidence")
    assert values(model, "auc") == [0.5]


def test_a_confidence_among_several_classes_gives_no_auc():
    options = {"predicted": PROBABILITIES.argmax(axis=1), "score_type": "confidence"}
    model = evaluate(CODES, PROBABILITIES.max(axis=1), **options)
    assert len(model.classes) == 4 and "auc" not in model.metrics
    with pytest.raises(InputError, match="Remove `positive`"):
        evaluate(CODES, PROBABILITIES.max(axis=1), positive=1, negative="rest", **options)


@pytest.mark.parametrize(
    ("truth", "score", "options", "words"),
    [
        (CODES, LOGITS, {}, "row 1: .*`score_type`"),
        (CODES, expit(LOGITS).round(2), {}, "add up to .*`score_type`"),
        (CODES, LOGITS, {"score_type": "probability"}, "not all from 0 to 1"),
        (CODES, LOGITS, {"score_type": "logit", "direction": "lower"}, "direction: higher"),
        (CODES + 1, PROBABILITIES, {}, "'4' is not among .*`classes`"),
        (["yes", "no"], [[0.9, 0.1], [0.2, 0.8]], {}, "`classes`"),
        (LABELS, PROBABILITIES, {"classes": NAMES[:3]}, "have 4 scores, but `classes` lists 3"),
        ([0, 1, 1], [[0.9, 0.1], [0.2, 0.7, 0.1], [0.2, 0.8]], {}, "row 2.*length of 3"),
        ([0, 1], [[0.9, 0.1], [np.nan, 0.8]], {}, "row 2.*missing"),
        ([0, 1], [[0.9, 0.1], [-np.inf, 0.8]], {"score_type": "logit"}, "row 2.*not a finite"),
        ([0, 1], [0.2, 1.2], {"score_type": "probability"}, "row 2.*outside 0 to 1"),
        ([0, 1], [0.7, 0.8], {"score_type": "confidence"}, "`predicted`"),
        ([0, 1], ["low", "hihg"], {"order": {"score": ["low", "high"]}, "threshold": "high"}, "row 2.*`order`"),
        ([0, 1], ["low", "high"], {"order": {"score": ["low", "high"]}, "threshold": 1}, "one of its levels"),
        ([0, 1], ["low", "high"], {"order": {"score": ["low", "high"]}}, "set `threshold`"),
        ([0, 1], [0.1, 0.9], {"order": {"other": ["low", "high"]}, "threshold": "high"}, "not a threshold"),
    ],
)
def test_nothing_is_guessed(truth, score, options, words):
    with pytest.raises(InputError, match=words):
        evaluate(truth, score, **options)


def test_an_ordinal_score(write):
    places = np.minimum((RISK * 5).astype(int), 4)
    pd.DataFrame({"malignant": TRUTH, "grade": np.array(["I", "II", "III", "IV", "V"])[places]}).to_csv("biopsies.csv")
    (model,) = reportlib.build(write("a.yaml", EXAMPLES[2])).models
    expected = [metrics.roc_auc_score(TRUTH, places), metrics.recall_score(TRUTH, places >= 3)]
    assert values(model, "auc", "tpr") == pytest.approx(expected)
    text = page_text("a.yaml")
    assert "score ≥ IV" in text and "score ≥ 4" not in text and "ordered levels I, II, III, IV and V" in text


def test_levels_that_are_numbers_are_still_levels():
    model = evaluate([1, 1, 0, 0], ["5", "4a", "3", "4a"], order={"score": [3, "4a", 5]}, threshold=5)
    assert (model.confusion.tp, model.confusion.fp, model.threshold) == (1, 0, 3)


def test_order_orders_groups():
    ratings = np.array(["A", "B", "AAA", "AA"])[np.arange(300) % 4]
    groups = evaluate(TRUTH, RISK, groups={"rating": ratings}, order={"Rating": ["AAA", "AA", "A", "C"]}).groups
    assert [group.level for group in groups] == ["AAA", "AA", "A", "B"]
    assert groups[0].positives == TRUTH[2::4].sum()


def test_several_positive_labels():
    stages = np.where(TRUTH, np.where(np.arange(300) % 2, "Medium", "High"), "Low")
    model = evaluate(stages, RISK, positive=["medium", "high"])
    assert_two_classes(model)
    assert (model.positive, model.negative) == ("Medium or High", "Low")


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ({"score": "z", "score_type": "logit"}, "ranked and cut as stored, and made probabilities by the logistic"),
        ({"scores": {0: "zero", 1: "z"}, "score_type": "logit"}, "by the softmax"),
        ({"score": "c", "predicted": "called", "score_type": "confidence"}, "1 minus the score"),
        ({"score": "z", "threshold": 0}, "not taken as probabilities"),
    ],
)
def test_the_methods_say_how_scores_were_taken(model, words):
    data = {"y": TRUTH, "z": logit(RISK), "zero": 0 * RISK, "c": CONFIDENCE, "called": CALLED}
    assert words in page_text(one_model(data, model, sections=["methods"]))


def test_percentages_are_named_as_a_cause():
    with pytest.raises(InputError, match="divide them by 100"):
        evaluate(TRUTH, 100 * CONFIDENCE, predicted=CALLED, score_type="confidence")
