import pytest

from reportlib import InputError, evaluate


def positives(truth, **options):
    result = evaluate(truth, [0.9] + [0.1] * (len(truth) - 1), **options)
    return result.positive, result.positives


@pytest.mark.parametrize(
    ("truth", "expected"),
    [
        (["1.0", 0, "0.00"], ("1", 1)),
        ([1, -1, "+1"], ("1", 2)),
        (["TRUE", "false", "false"], ("TRUE", 1)),
        ([" Yes", "no", "NO"], ("Yes", 1)),
        (["no", "no"], ("yes", 0)),
        ([1, 1], ("1", 2)),
    ],
)
def test_well_known_pairs(truth, expected):
    assert positives(truth) == expected


@pytest.mark.parametrize(
    ("truth", "options", "count"),
    [
        (["010", "10", "10"], {"positive": "010"}, 1),
        (["1.10", "1.1", "1.1"], {"positive": "1.10"}, 1),
        (["Dan\u0303ado", "DAÑADO", "ok"], {"positive": "dañado"}, 2),
        (["NA", "EU", "EU"], {"positive": "NA"}, 1),
        (["Severe", "None", "None"], {"positive": "Severe", "negative": "None"}, 1),
        (["a", "b", "c"], {"positive": "a", "negative": "rest"}, 1),
        (["a", "b", "c"], {"positive": "a", "negative": ["b", "c"]}, 1),
        (["ok", "ok"], {"positive": "ill", "negative": "ok"}, 0),
        ([True, False, False], {"positive": 1}, 1),
        (["+", "-", "-"], {"positive": "+"}, 1),
        (["a", "b", "c"], {"positive": "a", "negative": "rest", "predicted": ["a", "d", "c"], "keep_labels": "d"}, 1),
        (["1", "0", "None"], {"missing": "drop"}, 1),
    ],
)
def test_named_classes(truth, options, count):
    assert positives(truth, **options)[1] == count


@pytest.mark.parametrize("answer", ["ERROR 500", "fraud."])
def test_the_rest_are_the_classes_that_the_truth_holds(answer):
    truth, called = ["fraud", "ok", "late", "ok"], ["fraud", "late", "ok", answer]
    keys = {"predicted": called, "positive": "fraud", "negative": "rest"}
    with pytest.raises(InputError, match="is not a class"):
        evaluate(truth, **keys)
    assert evaluate(truth, abstain=[answer], **keys).metrics["accuracy"].value == 3 / 4


@pytest.mark.parametrize(
    ("truth", "options", "words"),
    [
        (["a", "b"], {}, "which class is positive"),
        ([1, 2], {}, "which class is positive"),
        ([1, 0, -1], {}, "which class is positive"),
        (["Damaged", "ok"], {"positive": "Damagd"}, "Did you mean 'Damaged'"),
        (["a", "b", "b", "c"], {"positive": "a"}, "row 4.*'c'.*negative: rest"),
        (["a", "b", "c"], {"positive": "a", "negative": "b"}, "row 3"),
        (["Severe", "None"], {"positive": "Severe", "missing": "drop"}, "keep_labels"),
        (["Severe", "Mild", "None"], {"positive": "Severe", "missing": "drop"}, "keep_labels"),
        (["a", "#DIV/0!"], {"positive": "a", "negative": "rest"}, "formula"),
        ([1, 0], {"predicted": [0.8, 0.1]}, "'0.8' is not a class"),
        ([1, 0], {"predicted": [1, -1]}, "'-1' is not a class"),
        ([*range(5001)], {}, "limit of 5,000 classes"),
    ],
)
def test_nothing_is_guessed(truth, options, words):
    with pytest.raises(InputError, match=words):
        positives(truth, **options)


def test_stored_labels_make_the_matrix_and_scores_the_curve():
    result = evaluate([1, 1, 0, 0], [0.9, 0.8, 0.2, 0.1], predicted=[True, False, False, False])
    assert (result.confusion.fn, result.metrics["auc"].value, result.threshold) == (1, 1, None)
