"""Figures with a panel, or a row, for each data set."""

import numpy as np
import pytest
from sklearn.metrics import roc_curve

from tests.report.checks.calibration import RISKS
from tests.report.checks.thresholds import assert_is_histogram, steps
from tests.report.claims import grid_figure, phrase
from tests.report.geometry import HAIR, apart, distance, near
from tests.report.names import key_of
from tests.report.reader.drawing import Scale
from tests.report.reader.numbers import numbers_in


def each_curve(grid, figure, measure=None):
    """Each panel with each of its models, once the titles and the values written into the panels are checked."""
    drawing = figure.drawing
    assert [text.text for text in drawing.words if text.text in grid.parts] == list(grid.parts)
    pairs = zip(drawing.panels, grid.parts.values(), strict=True)
    curves = [(panel, model) for panel, part in pairs for model in part.models.values()]
    if measure:
        notes = sorted(
            (text for text in drawing.words if text.text.startswith(f"{measure} ")), key=lambda at: (at.x // 20, at.y)
        )
        assert [numbers_in(note.text) for note in notes] == [(model[key_of(measure)].value,) for _, model in curves]
    return curves


@grid_figure("roc")
def roc_panels(grid, figure):
    for panel, model in each_curve(grid, figure, "AUC"):
        fpr, tpr, _ = roc_curve(model.truth, model.scores)
        (drawn,) = panel.named_lines(model.name)
        assert apart(drawn, np.column_stack((fpr, tpr))) < 0.01
        assert panel.markers(model.name) == near([[model.at_threshold["fpr"].value, model.at_threshold["tpr"].value]])


@grid_figure("precision-recall")
def precision_recall_panels(grid, figure):
    for panel, model in each_curve(grid, figure, "AP"):
        (drawn,) = panel.named_lines(model.name)
        assert apart(drawn, steps(model)) < 0.01
        assert panel.named_lines("Prevalence")[0] == near([[0, model.prevalence], [1, model.prevalence]])
        assert panel.markers(model.name) == near([[model.at_threshold["tpr"].value, model.at_threshold["ppv"].value]])


@grid_figure("calibration")
def calibration_panels(grid, figure):
    for panel, model in each_curve(grid, figure, "O/E"):
        assert panel.markers(model.name) == near([(mean, share.value) for mean, share in model.calibration_bins()])


@phrase(r", O/E #")
def calibration_panels_alt_text(study, model, ratio):
    assert ratio == model["observed_expected"].value


@grid_figure("decision-curve")
def decision_curve_panels(grid, figure):
    for panel, model in each_curve(grid, figure):
        for label, net_benefit in ((model.name, model.net_benefit), ("Treat all", model.net_benefit_of_all)):
            drawn = np.concatenate(panel.named_lines(label))
            expected = np.array([(risk, net_benefit(risk)) for risk in RISKS])
            assert drawn[0] == near(expected[0])
            assert distance(drawn[drawn[:, 0] <= RISKS[-1]], expected) < HAIR


@grid_figure("score-distributions")
def distribution_panels(grid, figure):
    drawing = figure.drawing
    lefts = [text.x for part in grid.parts for text in drawing.words if text.text == part]
    for part, left, right in zip(grid.parts.values(), lefts, [*lefts[1:], np.inf], strict=True):
        texts = [text for text in drawing.texts if left - 1 < text.x < right - 1]
        for name, model in part.models.items():
            (top,) = [text.y for text in texts if text.text == name]
            bottom = min(text.y for text in texts if text.value is not None and text.y > top)
            ticks = [text for text in texts if abs(text.y - bottom) < 1]
            scale = Scale([tick.x for tick in ticks], [tick.value for tick in ticks])
            corner, far_corner = (left, top), (right, bottom)
            inside = [
                s for s in drawing.strokes if ((corner < s.points.mean(0)) & (s.points.mean(0) < far_corner)).all()
            ]
            _assert_shows_scores(model, inside, scale, grid.config.get("labelled", True))


def _assert_shows_scores(model, strokes, scale, is_labelled):
    (threshold,) = [stroke.points[0, 0] for stroke in strokes if np.ptp(stroke.points[:, 0]) == 0]
    expected = model.threshold_for(model.rule) if is_labelled else model.threshold
    assert scale(threshold) == pytest.approx(expected, abs=abs(scale.slope) / 10)
    shapes = [stroke.points for stroke in strokes if stroke.is_filled and np.ptp(stroke.points[:, 1])]
    classes = (model.truth, ~model.truth) if is_labelled else (slice(None),)
    for shape, rows in zip(sorted(shapes, key=lambda shape: shape[:, 1].mean()), classes, strict=True):
        assert_is_histogram(shape, scale, model.scores[rows], model.design.weights[rows])


@phrase(r"they centre near #")
def centre_of_unlabelled_scores(study, model, centre):
    assert centre.value == pytest.approx(np.median(model.scores), abs=1 / 30)  # a bar's width


@grid_figure("data-sets")
def measures_by_dataset(grid, figure):
    for panel in figure.drawing.panels:
        for name in grid.models:
            results = grid.results_of(name)
            expected = {dataset: near(model[key_of(panel.x_label)]) for dataset, model in results.items()}
            assert panel.intervals(figure.drawing.key(name).colour) == expected


@phrase(r"(?<=[:;] )@ on (\w+) #(?=[;.])")
def measures_by_dataset_alt_text(study, model, name, dataset, accuracy):
    assert accuracy == study.grid.results_of(name)[dataset]["accuracy"].value
