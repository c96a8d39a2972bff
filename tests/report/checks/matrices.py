"""Confusion matrices: the estimated class in the rows, and the real one in the columns."""

import pytest

from tests.report.claims import phrase, table
from tests.report.names import key_of


@table("matrix-.+")
def confusion_matrix(study, table):
    (name,) = study.names_in(table.caption)
    model = study.models[name]
    assert table.columns[0] == "Estimated condition"
    if model.is_binary:
        _two_classes(study, model, table)
    else:
        _several_classes(model, table)


def _two_classes(study, model, table):
    positive, negative = study.class_names
    rows = {row.name: row for row in table.rows}
    decisions = getattr(model, "answered", model).at_threshold
    if "abstain" in study.config:
        for real, is_real in ((positive, model.truth), (negative, ~model.truth)):
            assert rows["No answer"][f"Real condition: {real}"].number == (is_real & ~model.is_answered).sum()
    for estimated, real, count, words in (
        (positive, positive, decisions.tp, "true positive"),
        (positive, negative, decisions.fp, "false positive (Type I error)"),
        (negative, positive, decisions.fn, "false negative (Type II error)"),
        (negative, negative, decisions.tn, "true negative"),
    ):
        cell = rows[estimated][f"Real condition: {real}"]
        assert cell.number == count
        assert cell.text.endswith(words)
    for real, keys in ((positive, ["tpr", "fnr"]), (negative, ["fpr", "tnr"])):
        for row, key in zip(table.foot, keys, strict=True):
            cell, rate = row[f"Real condition: {real}"], model.at_threshold.proportion(key)
            value, low, high = rate.estimate
            assert key_of(cell.text.partition(",")[0]) == key
            assert cell.numbers == (rate.numerator, rate.denominator, value, study.confidence, low, high)


def _several_classes(model, table):
    assert table.names() == model.names
    (recalls,) = table.foot
    for real in model.names:
        column = f"Real condition: {real}"
        for row in table.rows:
            count = model.count(real=real, estimated=row.name)
            assert row[column].number == count
            assert row[column].is_wrong == (real != row.name and count >= model.classes[real].positives / 10)
        assert recalls[column].number == model.classes[real][key_of(recalls.name)].value


@phrase(r"Cross-validated, sensitivity is # and false positive rate is #")
def cross_validated_rates_under_the_matrix(study, model, tpr, fpr):
    assert model.is_tuned
    assert (tpr, fpr) == (model["tpr"].value, model["fpr"].value)


@phrase(r"positive class is “(\w+)”")
def positive_class(study, model, label):
    assert label == study.class_names[0]


@phrase(r"(\w+) and (\w+) share the real (positives|negatives) and add up to #")
def rates_that_add_up(study, model, first, second, real, total):
    rates = [model.proportion(key_of(name)) for name in (first, second)]
    assert total == rates[0].value + rates[1].value
    assert rates[0].denominator == pytest.approx(model.design.weights[model.truth == (real == "positives")].sum())
