"""Unanswered rows, the results on the answered ones, and accuracy against coverage."""

import numpy as np

from tests.report.checks.gains import assert_is_band
from tests.report.checks.measures import DEFINED_WITH
from tests.report.claims import figure, phrase, table
from tests.report.geometry import HAIR, apart, near
from tests.report.names import key_of
from tests.report.reference.decisions import Proportion


@table("answers")
def answers_table(study, table):
    assert table.names() == list(study.models)
    for row in table.rows:
        model = study.models[row.name]
        assert row["Model"].number == model.n - model.answered.n
        assert row["Coverage"].numbers == model["coverage"]
        for title in ("Sensitivity", "Specificity"):
            assert row[f"{title}: All"].numbers == model[key_of(title)]
            assert row[f"{title}: Answered"].numbers == model.answered[key_of(title)]


@table("answered")
def measures_on_the_answered(study, table):
    for row in table.rows:
        assert row["Measure"].numbers == DEFINED_WITH.get(row.name, ())
        assert row[study.first.name].numbers == study.first.answered[key_of(row.name)], row.name


@phrase(r"left # of # \w+ unanswered \(#\)")
def left_unanswered(study, model, count, total, share):
    assert (count, total, share) == (model.n - model.answered.n, model.n, 1 - model["coverage"].value)


@phrase(r"(missed|wrongly flagged) or left unanswered # of # “(\w+)” \w+ \(#\)")
def errors_with_the_unanswered(study, model, verb, count, total, label, share):
    rate = model.proportion("fnr" if verb == "missed" else "fpr")
    assert (count, total, share) == (rate.numerator, rate.denominator, rate.value)
    assert label == study.class_names[verb != "missed"]


@phrase(r"answered ones alone, sensitivity is # \(# to #\) and specificity is # \(# to #\)")
def rates_of_the_answers(study, model, *rates):
    assert rates == (*model.answered["tpr"], *model.answered["tnr"])


def coverage_curve(model):
    """The coverage, the accuracy and its bounds at each twentieth of the answers, which have no ties."""
    answered = model.answered
    confidence = np.where(answered.at_threshold.called, answered.scores, 1 - answered.scores)
    rank = np.argsort(np.argsort(-confidence))
    sizes = np.ceil(answered.n * np.arange(1, 21) / 20)
    return np.array([(n / model.n, *Proportion(answered.right, rank < n, answered.design).estimate) for n in sizes])


@figure("coverage")
def accuracy_against_coverage(study, figure):
    (panel,) = figure.drawing.panels
    assert (panel.x_label, panel.y_label) == ("Coverage", "Accuracy of the answers kept")
    for name, model in study.models.items():
        expected = coverage_curve(model)
        (curve,) = panel.named_lines(name)
        assert apart(curve, expected[:, :2]) < HAIR
        assert panel.markers(name) == near([[model["coverage"].value, model.answered["accuracy"].value]])
        assert_is_band(panel, name, *expected[:, [0, 2, 3]].T)


@phrase(r"goes from # at a coverage of # to # at #")
def coverage_alt_text(study, model, *ends):
    assert ends == tuple(coverage_curve(model)[[0, -1], 1::-1].ravel())
