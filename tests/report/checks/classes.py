"""Several classes: the worst of them, the heat map, mean ROC curves and the reliability of the confidence."""

import re

import numpy as np
from matplotlib.colors import to_rgb
from sklearn.metrics import roc_curve

from reportlib.figures.marks import COLOURS
from tests.report.checks.plots import assert_gives_values, panels_of
from tests.report.claims import figure, phrase, table
from tests.report.geometry import HAIR, apart_as_points, distance, near
from tests.report.names import measures_in
from tests.report.reader.heat_map import HeatMap
from tests.report.reader.numbers import numbers_in
from tests.report.reference.decisions import Proportion

MISTAKE = r"“(\w+)”: (\d+ \(.+?\))"


def owner(study, part):
    return study.models[study.names_in(part.caption)[0]]


def mistakes(model, real):
    """How often a class is taken for each other one."""
    counts = {name: model.count(real=real, estimated=name) for name in model.names if name != real}
    return {name: count for name, count in counts.items() if count}


def share(model, real, estimated):
    return model.count(real=real, estimated=estimated) / model.classes[real].positives


def gravity(one):
    return round((one.positives - one.reported.tp) ** 2 / one.positives, 9)


def listed_classes(study, model):
    tables = [one for one in study.page.tables if re.match("(other-)?classes-", one.id) and owner(study, one) is model]
    return [name for one in tables for name in one.names()]


@table("(other-)?classes-.+")
def worst_classes_first(study, table):
    model = owner(study, table)
    gravities = [gravity(model.classes[name]) for name in table.names()]
    assert gravities == sorted(gravities, reverse=True)
    if "weakest" not in table.caption:
        assert sorted(listed_classes(study, model)) == sorted(model.names)
    for row in table.rows:
        one, taken_for = model.classes[row.name], row["Most often taken for"]
        assert row["n"].number == one.positives
        for key, cell in measures_in(row):
            is_undefined = key == "ppv" and not one.reported.called.any()
            assert cell.numbers == (() if is_undefined else one[key])
        counts, named = mistakes(model, row.name), re.findall("“(.+?)”", taken_for.text)
        assert [counts[name] for name in named] == sorted(counts.values(), reverse=True)[:2]
        assert taken_for.numbers == tuple(x for name in named for x in (counts[name], counts[name] / one.positives))


@phrase(r"the # weakest of # classes")
def weakest_classes(study, model, count, total):
    assert total == len(model.names)
    weakest = listed_classes(study, model)[: int(count.value)]
    gravities = {name: gravity(one) for name, one in model.classes.items()}
    assert min(gravities.pop(name) for name in weakest) >= max(gravities.values())


@phrase(r"takes most of each of these classes for one other\. (.+)")
def no_lost_class_is_missing(study, model, listed):
    found = re.findall(rf"“(\w+)” for {MISTAKE}", listed)
    for real, estimated, how_often in found:
        assert numbers_in(how_often) == (model.count(real, estimated), share(model, real, estimated))
    lost = {
        name
        for name, one in model.classes.items()
        if one["tpr"].high < 0.5 and max(mistakes(model, name).values()) > one.positives / 2
    }
    assert {real for real, _, _ in found} == lost - set(listed_classes(study, model))


@phrase(r"Among its main errors\D+# of # “(\w+)” \w+ \(#\) for “(\w+)”")
def gravest_confusion(study, model, count, total, label, share, other):
    taken, rows = mistakes(model, label)[other], model.classes[label].positives
    assert (count, total, share) == (taken, rows, taken / rows)
    sizes = {name: one.positives for name, one in model.classes.items()}
    assert taken**2 / rows == max(n**2 / sizes[name] for name in sizes for n in mistakes(model, name).values())


@phrase(r"a macro F1 of # \(# to #\)")
def macro_f1_in_the_lead(study, model, *estimate):
    assert estimate == model["macro_f1"]


@figure("matrix-.+")
def heat_map(study, figure):
    model, drawn = owner(study, figure), HeatMap(figure.drawing)
    assert drawn.across == drawn.down
    assert "most confused" in figure.caption or sorted(drawn.across) == sorted(model.names)
    shares = {(real, other): share(model, real, other) for real in drawn.across for other in drawn.down}
    assert drawn.colours.keys() == {cell for cell, value in shares.items() if value}
    for (real, estimated), colour in drawn.colours.items():
        percent, meaning = 100 * shares[real, estimated], drawn.key[colour]
        assert (meaning == "Right") == (real == estimated)
        if real != estimated:
            low, high = re.fullmatch(r"≥?(\d*)(?: to )?<?(\d*)", meaning).groups()
            assert float(low or 0) <= percent + 1e-9 < float(high or 101)
    for cell, text in drawn.written.items():
        assert abs(float(text.strip("<>")) - 100 * shares[cell]) <= (1 if text[0] in "<>" else 0.501)
    errors = [cell for cell in drawn.colours if cell[0] != cell[1]]
    real, estimated = max(errors, key=lambda cell: shares[cell] + shares[cell[::-1]])
    assert abs(drawn.across.index(real) - drawn.across.index(estimated)) == 1
    darkness = [-sum(to_rgb(colour)) for colour, meaning in drawn.key.items() if meaning != "Right"]
    assert darkness == sorted(darkness)


@phrase(r"Only the # most confused of the # classes")
def classes_in_the_heat_map(study, model, count, total):
    (drawn,) = [HeatMap(one.drawing) for one in study.page.figures if one.id.startswith("matrix-")]
    assert (count, total) == (len(drawn.across), len(model.names))


@phrase(r"# of “(\w+)” taken for “(\w+)”")
def heat_map_alt_text(study, model, value, real, estimated):
    assert value == share(model, real, estimated)


@phrase(r"heat map is drawn only for @")
def heat_map_of_the_best(study, model, name):
    assert study.models[name].right.mean() == max(one.right.mean() for one in study.models.values())


@figure("roc-.+")
def classes_do_not_have_the_models_colours(study, figure):
    assert not {figure.drawing.key(name).colour for name in owner(study, figure).names} & set(COLOURS)


@figure("mean-roc")
def mean_roc_curves(study, figure):
    rates = np.linspace(0, 1, 2001) + 1e-9
    for panel, part in panels_of(study, figure):
        assert_gives_values(study, panel, part.models.values(), "AUC")
        for name, model in part.models.items():
            curves = [roc_curve(one.truth, one.scores)[:2] for one in model.classes.values()]
            heights = np.mean([np.interp(rates, fpr, tpr) for fpr, tpr in curves], axis=0)
            (drawn,) = panel.named_lines(name)
            assert distance(drawn, np.column_stack(([0, *rates], [0, *heights]))) < 0.02  # the curves are thinned
            assert np.trapezoid(drawn[:, 1], drawn[:, 0]) == near(model["auc"].value)


@figure("each-class")
def precision_and_recall_of_each_class(study, figure):
    for panel, part in panels_of(study, figure):
        assert (panel.x_label, panel.y_label) == ("Recall", "Precision")
        for name, model in part.models.items():
            assert apart_as_points(panel.markers(name), rates_of_classes(model)) < HAIR
        classes = [pair for model in part.models.values() for pair in given_classes(model).items()]
        named = [word for word in panel.words if word.text in dict(classes)]
        assert named
        for word in named:
            place = panel.values([word.x, word.y])
            own = [(one["tpr"].value, one["ppv"].value) for name, one in classes if name == word.text]
            assert np.abs(own - place).max(axis=1).min() < (2 * len(word.text) + 8) * panel.x.slope


def given_classes(model):
    return {name: one for name, one in model.classes.items() if one.at_threshold.called.any()}


def rates_of_classes(model):
    return sorted((one["tpr"].value, one["ppv"].value) for one in given_classes(model).values())


@phrase(r"has markers from recall # to #")
def each_class_alt_text(study, model, lowest, highest):
    rates = rates_of_classes(model)
    assert (lowest, highest) == (rates[0][0], rates[-1][0])


def shown_bins(model):
    """The size, mean confidence and share right of each bin of ten rows or more."""
    bins = [rows for rows in model.confidence_bins() if rows.sum() >= 10]
    confidence = model.scores.max(axis=1)
    return [
        (rows.sum(), confidence[rows].mean(), Proportion(model.right, rows, model.design).estimate) for rows in bins
    ]


@figure("reliability", "plain")
def reliability_plot(study, figure):
    drawing = figure.drawing
    panels = drawing.panels * len(study.models) if len(drawing.panels) == 1 else drawing.panels
    for panel, colour, model in zip(panels, COLOURS[: len(panels)], study.models.values(), strict=True):
        _assert_is_reliability(panel, colour, model)
    if len(drawing.panels) > 1:
        titles = [text.text for panel in panels for text in panel.words if text.text in study.models]
        assert titles == list(study.models)
        notes = [numbers_in(text.text) for text in drawing.words if text.text.startswith("ECE")]
        assert notes == [(model["ece"].value,) for model in study.models.values()]


@figure("reliability", "grid")
def reliability_panels(grid, figure):
    for panel, part in panels_of(grid, figure):
        assert_gives_values(grid, panel, part.models.values(), "ECE")
        for name, model in part.models.items():
            _assert_is_reliability(panel, figure.drawing.key(name).colour, model)


def _assert_is_reliability(panel, colour, model):
    assert (panel.x_label, panel.drawing.panels[0].y_label) == ("Mean confidence", "Proportion correct")
    bins = shown_bins(model)
    *intervals, curve = panel.lines(colour)
    assert curve == near([[confidence, right.value] for _, confidence, right in bins])
    assert [line[:, 1].tolist() for line in intervals] == [near(right[1:]) for _, _, right in bins]


@phrase(r"has ECE #")
def reliability_alt_text(study, model, ece):
    assert ece == model["ece"].value


@phrase(r"A bin of under # \w+ is not shown")
def smallest_bin(study, model, rows):
    assert rows == 10


@phrase(r"uses # bins of equal width")
def number_of_bins(study, model, bins):
    assert bins == 15
