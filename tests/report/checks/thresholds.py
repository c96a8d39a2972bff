"""What other thresholds would give."""

from sklearn.metrics import precision_recall_curve

from tests.report.claims import figure, phrase, table
from tests.report.geometry import HAIR, apart, near
from tests.report.names import measures_in
from tests.report.reader.numbers import numbers_in


@table("operating-points")
def operating_points(study, table):
    for row in table.rows:
        model = study.results[row.under] if row.under else study.first
        assert model in study.parts[study.config.get("tune_on", "")].models.values()
        decisions = model.cut_at(model.threshold_for(_rule_in(row["Target"])))
        assert row["Threshold"].text[0] == ("≥" if model.sign == 1 else "≤")
        assert (model.cut_at(row["Threshold"].number.value).called == decisions.called).all()
        for key, cell in measures_in(row):
            assert cell.numbers == decisions[key]


def _rule_in(cell):
    """The rule that a cell names, as a config would give it."""
    if "Youden" in cell.text:
        return "youden"
    if "cost" in cell.text:
        fp, fn = cell.numbers
        return {"cost": {"fp": fp.value, "fn": fn.value}}
    return {cell.text.split()[0].lower(): cell.number.value}


@figure("precision-recall", "plain")
def precision_recall_curves(study, figure):
    (panel,) = figure.drawing.panels
    prevalence = study.first.prevalence
    assert panel.x_label.startswith("Recall")
    assert panel.y_label.startswith("Precision")
    assert panel.named_lines("Prevalence")[0] == near([[0, prevalence], [1, prevalence]])
    assert numbers_in(figure.drawing.entry("Prevalence")) == (prevalence,)
    for name, model in study.models.items():
        (drawn,) = panel.named_lines(name)
        assert apart(drawn, steps(model)) < HAIR
        assert panel.markers(name) == near([[model.at_threshold["tpr"].value, model.at_threshold["ppv"].value]])
        assert numbers_in(figure.drawing.entry(name)) == (model["average_precision"].value,)


def steps(model):
    """The corners of the staircase whose area is the average precision."""
    precision, recall, _ = precision_recall_curve(model.truth, model.scores, sample_weight=model.design.weights)
    corners = []
    for height, right, left in zip(precision, recall, recall[1:], strict=False):
        if right > left:
            corners += [(right, height), (left, height)]
    return corners


@phrase(r", AP #")
def precision_recall_alt_text(study, model, average_precision):
    assert average_precision == model["average_precision"].value


@phrase(r"costs # \(# to #\) per\D+none would cost #\D+all #")
def cost_per_case(study, model, value, low, high, of_none, of_all):
    assert (value, low, high) == model["cost"]
    assert of_none == model.costs["fn"] * model.prevalence
    assert of_all == model.costs["fp"] * (1 - model.prevalence)
