"""The four main plots, whether alone, among small multiples or in the overview."""

import re

import numpy as np
from sklearn.metrics import roc_curve

from tests.report.checks.groups import overview_by_group
from tests.report.claims import figure, phrase
from tests.report.geometry import HAIR, apart, distance, near
from tests.report.names import key_of
from tests.report.reader.numbers import numbers_in
from tests.report.reference.decisions import Proportion
from tests.report.reference.roc_band import rectangles
from tests.report.reference.smooth import SmoothCurve

RISKS = np.arange(100) / 100
SCALE_WORDS = {"square-root": "square-root scale", "logarithmic": "log scale|is logarithmic"}
FPR_LABELS = ("False positive rate (1 − specificity)", "1 − specificity", "False positive rate")
TPR_LABELS = ("True positive rate (sensitivity)", "Sensitivity", "True positive rate")


def panels_of(study, figure):
    """Each panel with the study of its data set, which must be its title."""
    if not study.is_grid:
        (panel,) = figure.drawing.panels
        return [(panel, study)]
    pairs = list(zip(figure.drawing.panels, study.parts.values(), strict=True))
    assert all(part.name in [text.text for text in panel.words] for panel, part in pairs)
    return pairs


def assert_gives_values(study, panel, models, measure):
    """In the legend or, where that serves several data sets, in the panel."""
    if study.is_grid:
        shown = [text.text for text in panel.words if text.text.startswith(f"{measure} ")]
    else:
        shown = [panel.drawing.entry(model.name).removeprefix(model.name) for model in models]
    assert list(map(numbers_in, shown)) == [(model[key_of(measure)].value,) for model in models]


def runs_of(model):
    return getattr(model, "runs", [model])


def with_probabilities(study):
    return [model for model in study.models.values() if runs_of(model)[0].has_probabilities]


@figure("overview")
def overview(study, figure):
    """Its panels get the checks of the plots that they are."""
    if study.config.get("judge_impact"):
        overview_by_group(study, figure)
        return
    panels = figure.drawing.panels
    named = sorted(letter for part in figure.lettered_parts for letter in part.letters)
    if len(panels) == 1:
        assert len(figure.lettered_parts) == 1 and not named and panels[0].x_label and panels[0].y_label
        return
    assert named == list("ABCDEFGHIJKLMNOP"[: len(panels)])
    corners = []
    for panel, letter in zip(panels, named, strict=True):
        (text,) = [text for text in panel.words if text.text == letter]
        corners.append((text.y, text.x))
        assert panel.x_label and panel.y_label
    assert corners == sorted(corners), "the letters are not in reading order"
    assert len({panel.rulers[-1] for panel in panels}) == len({y for y, _ in corners}), "a row is not aligned"


@phrase(r"Overview of .* on # \w+:")
def overview_size(study, model, n):
    assert n == runs_of(study.first)[0].n


@figure("roc", "plain", "grid")
def roc_curves(study, figure):
    for panel, part in panels_of(study, figure):
        assert panel.x_label in FPR_LABELS
        assert panel.named_lines("Chance")[0] == near([[0, 0], [1, 1]])
        curves = [model for model in part.models.values() if runs_of(model)[0].scores is not None]
        assert_gives_values(study, panel, curves, "AUC")
        for model in part.models.values():
            if model in curves:
                assert_is_roc_curve(panel, model.name, model)
            else:
                _assert_is_cross(panel, model)
            bands = panel.shapes(panel.drawing.key(model.name).colour)
            assert len(bands) == (curves == [model] and len(runs_of(model)) == 1)
            if bands:
                _assert_is_roc_band(bands[0], model, study.confidence)
    assert figure.drawing.panels[0].y_label in TPR_LABELS


def assert_is_roc_curve(panel, label, model):
    runs = runs_of(model)
    curves = [np.column_stack(roc_curve(run.truth, run.scores, sample_weight=run.design.weights)[:2]) for run in runs]
    (drawn,) = panel.named_lines(label)
    if len(runs) == 1:
        assert distance(drawn, curves[0]) < HAIR
        assert apart(drawn, curves[0]) < 0.01  # a long curve is thinned
    else:
        rates = np.linspace(0, 1, 2001) + 1e-9
        heights = np.mean([np.interp(rates, *curve.T) for curve in curves], axis=0)
        assert apart(drawn, np.column_stack(([0, *rates], [0, *heights]))) < 0.02
    point = np.mean([[run.at_threshold[key].value for key in ("fpr", "tpr")] for run in runs], axis=0)
    assert panel.markers(label) == near([point])


def _assert_is_cross(panel, model):
    fpr, tpr = model["fpr"], model["tpr"]
    level, upright = panel.named_lines(model.name)
    assert level == near([[fpr.low, tpr.value], [fpr.high, tpr.value]])
    assert upright == near([[fpr.value, tpr.low], [fpr.value, tpr.high]])
    assert panel.markers(model.name) == near([[fpr.value, tpr.value]])


def _assert_is_roc_band(outline, model, confidence):
    left, right, bottom, top = rectangles(model.truth, model.scores, confidence).T
    expected = np.vstack(([0, 0], np.column_stack((left, top)), [1, 1], np.column_stack((right, bottom))[::-1], [0, 0]))
    assert distance(outline, expected) < HAIR
    assert distance(expected, np.vstack((outline, outline[:1]))) < 0.06  # only some thresholds are drawn


@phrase(r"@ is a point at sensitivity # and specificity #")
def roc_point_alt_text(study, model, name, sensitivity, specificity):
    assert (sensitivity, specificity) == (study.models[name]["tpr"].value, study.models[name]["tnr"].value)


@phrase(r"against # − specificity")
def name_of_the_false_positive_rate(study, model, one):
    assert one == 1


@phrase(r"(?:pointwise|crossed by its|Crosses are) # (?:region|interval)")
def level_of_a_band(study, model, level):
    assert level == study.confidence


@figure("calibration")
def calibration_plot(study, figure):
    assert figure.drawing.panels[0].y_label == "Observed proportion"
    for panel, part in panels_of(study, figure):
        assert panel.x_label in ("Estimated probability", "Predicted probability")
        (diagonal,) = panel.named_lines("Perfect calibration")
        assert diagonal[:, 0] == near(diagonal[:, 1])
        if study.is_grid:
            assert_gives_values(study, panel, with_probabilities(part), "O/E")
        for model in with_probabilities(part):
            *band, spikes = panel.shapes(panel.drawing.key(model.name).colour)
            assert spikes[:, 1].max() < 0
            runs = runs_of(model)
            scores, weights = np.hstack([run.scores for run in runs]), np.hstack([run.design.weights for run in runs])
            colour = panel.drawing.key(model.name).colour
            *_, on_the_page = (
                stroke.points for stroke in panel.strokes if stroke.is_filled and stroke.colour == colour
            )
            assert_is_histogram(on_the_page, panel.x, scores, weights)
            if band:
                _assert_is_smooth_curve(panel, model, *band)
            else:
                _assert_are_bins(panel, model)


def _assert_is_smooth_curve(panel, model, band):
    (curve,) = panel.named_lines(model.name)
    fits = [SmoothCurve(run.truth, run.scores, run.design.weights) for run in runs_of(model)]
    points = model.stored["smooth_calibration"]  # tests/stats/ checks their bounds
    risks, lows, highs = np.array([[point[key] for key in ("predicted", "low", "high")] for point in points]).T
    heights = np.mean([fit.band(risks, 0)[:, 0] for fit in fits], axis=0)
    slack = HAIR if len(fits) == 1 else 0.01  # each run's curve is read between its own points
    assert apart(curve, np.column_stack((risks, heights))) < slack
    flares = (highs - lows > 0.1) & (highs * (1 - lows) > 10_000 * lows * (1 - highs))  # as the manual has it
    risks, lows, highs = risks[~flares], lows[~flares], highs[~flares]
    around = np.column_stack(([*risks, *risks[::-1], risks[0]], [*lows, *highs[::-1], lows[0]]))
    assert apart(np.vstack((band, band[:1])), around) < HAIR


def _assert_are_bins(panel, model):
    """Of a model with too few distinct probabilities for a curve."""
    bins = [
        (risk, Proportion(model.truth, model.scores == risk, model.design).estimate) for risk in np.unique(model.scores)
    ]
    assert panel.markers(model.name) == near([(mean, share.value) for mean, share in bins])
    bars = [line for line in panel.named_lines(model.name) if np.ptp(line[:, 0]) == 0]
    assert np.array(bars) == near([[(mean, share.low), (mean, share.high)] for mean, share in bins])


@phrase(r"has slope #")
def calibration_alt_text(study, model, slope):
    assert slope == model["calibration_slope"].value


@figure("decision-curve")
def decision_curves(study, figure):
    for panel, part in panels_of(study, figure):
        _assert_are_decision_curves(panel, part, runs_of(part.first)[0].prevalence)


@figure("restated-decision-curve")
def restated_decision_curves(study, figure):
    for panel, prevalence in zip(figure.drawing.panels, study.config["prevalence"], strict=True):
        assert f"Prevalence {prevalence:.0%}" in [text.text for text in panel.words]
        _assert_are_decision_curves(panel, study, prevalence)


def _net_benefit(model, risk, prevalence):
    benefits = []
    for run in runs_of(model):
        flagged, weights = run.scores >= risk, run.design.weights
        tpr, fpr = (np.average(flagged[rows], weights=weights[rows]) for rows in (run.truth, ~run.truth))
        benefits.append(prevalence * tpr - (1 - prevalence) * fpr * risk / (1 - risk))
    return np.mean(benefits)


def _assert_are_decision_curves(panel, study, prevalence):
    assert panel.x_label == "Threshold probability"
    y_label = panel.y_label if panel.has_y_label else panel.drawing.panels[0].y_label
    per = {"Net benefit": 1, "Net benefit per 1,000": 1000}[y_label]
    start, end = study.config.get("risks", (0, 1))
    risks = RISKS[(start <= RISKS) & (end >= RISKS)]
    curves = {m.name: [_net_benefit(m, risk, prevalence) for risk in risks] for m in with_probabilities(study)}
    curves |= {
        f"{study.verb} all": prevalence - (1 - prevalence) * risks / (1 - risks),
        f"{study.verb} none": 0 * risks,
    }
    for label, benefits in curves.items():
        expected = np.column_stack((risks, benefits))
        drawn = np.concatenate(panel.named_lines(label)) / (1, per)
        # A line is cut off where it leaves the picture.
        in_view = expected[(expected[:, 1] >= 0) & (expected[:, 0] <= drawn[:, 0].max())]
        assert drawn[0] == near(expected[0])
        assert distance(in_view, drawn) < HAIR
        assert distance(drawn[drawn[:, 0] <= RISKS[-1]], expected) < HAIR


@phrase(r"beats (?:flagging|selecting) all or none from # to #")
def decision_curves_alt_text(study, model, start, end):
    prevalence = runs_of(model)[0].prevalence
    lowest, highest = study.config.get("risks", (0, 1))
    rivals = np.maximum(prevalence - (1 - prevalence) * RISKS / (1 - RISKS), 0)
    benefits = np.array([_net_benefit(model, risk, prevalence) for risk in RISKS])
    helps = "".join(np.where((benefits > rivals + 1e-9) & (lowest <= RISKS) & (highest >= RISKS), "+", " "))
    longest = max(helps.split(), key=len)
    first = helps.index(longest)
    assert (start.value, end.value) == (RISKS[first], RISKS[first + len(longest) - 1])


@figure("score-distributions")
def score_distributions(study, figure):
    is_labelled = study.config.get("labelled", True)
    if is_labelled:
        said = " ".join([figure.caption, *(text.text for text in figure.drawing.words)])
        assert re.search("(?i)up[^“]*“{}”[^“]*down[^“]*“{}”".format(*study.class_names), said)
    for panel, part in panels_of(study, figure):
        models = [model for model in part.models.values() if runs_of(model)[0].scores is not None]
        shapes = [stroke for stroke in panel.strokes if stroke.is_filled]
        thresholds = [stroke.points for stroke in panel.strokes if np.ptp(stroke.points[:, 0]) == 0]
        assert len(shapes) == len(models) * (2 if is_labelled else 1)
        _assert_heights_as_captioned(figure.caption, panel, shapes, classes=2 if is_labelled else 1)
        for model in models:
            scale = panel.x_scale(min(level for level in panel.rulers if level > shapes[0].points[0, 1] - 0.1))
            runs = runs_of(model)
            if "predicted" not in part.settings(model.name):  # stored labels have no threshold
                cuts = [run.threshold_for(run.rule) if is_labelled else run.threshold for run in runs]
                place = thresholds.pop(0)[0, 0]
                assert scale(place - 0.1) <= np.mean(cuts) <= scale(place + 0.1)
            _assert_names(panel, model, shapes[0])
            scores = np.hstack([getattr(run, "sign", 1) * run.scores for run in runs])
            weights = np.hstack([run.design.weights for run in runs])
            truth = np.hstack([run.truth for run in runs]) if is_labelled else np.ones(scores.size, bool)
            for rows, direction in ((truth, -1), (~truth, 1))[: 1 + is_labelled]:  # a page's y grows downwards
                x, y = shapes.pop(0).points.T
                assert (direction * (y - y[0]) >= 0).all()
                assert_is_histogram(np.column_stack((x, y)), scale, scores[rows], weights[rows])
        assert not thresholds


def _assert_heights_as_captioned(caption, panel, shapes, classes):
    """Every histogram holds the whole of its class, so on one scale of height they have one area."""
    if "scaled to its tallest" in caption:
        assert np.ptp([np.ptp(shape.points[:, 1]) for shape in shapes]) < 0.05
    elif "share a scale of height" in caption:
        areas = {}
        for place, shape in enumerate(shapes):
            x, y = shape.points.T
            ruler = min(level for level in panel.rulers if level > y[0] - 0.1)
            areas.setdefault((ruler, place % classes), []).append(abs(np.trapezoid(y - y[0], x)))
        assert all(max(alike) < 1.05 * min(alike) for alike in areas.values())


def _assert_names(panel, model, shape):
    """By the words above it, or by its colour in the legend."""
    titles = [text for text in panel.words if text.text == model.name]
    if titles:
        assert 0 < shape.points[:, 1].min() - titles[0].y < 20
    else:
        assert shape.colour == panel.drawing.key(model.name).colour


def assert_is_histogram(outline, scale, scores, weights):
    """By the share of its area on the page left of each edge, which leaves room for scores that lie on one."""
    x, heights = outline[:, 0], np.abs(outline[:, 1] - outline[0, 1])
    widths = np.diff(x)
    edges, areas = x[1:][widths > 0], (widths * heights[1:])[widths > 0]
    for edge, share in zip(edges[:-1], np.cumsum(areas) / areas.sum(), strict=False):
        least, most = (np.average(scores < scale(edge + shift), weights=weights) for shift in (-0.1, 0.1))
        assert least - 2 * HAIR <= share <= most + 2 * HAIR


@phrase(r"positives centre near # and negatives near #")
def score_distributions_alt_text(study, model, *centres):
    runs = runs_of(model)
    truth, weights = np.hstack([run.truth for run in runs]), np.hstack([run.design.weights for run in runs])
    scores = np.hstack([run.sign * run.scores for run in runs])
    for centre, rows in zip(centres, (truth, ~truth), strict=True):
        lower, upper = np.quantile(scores[rows], [0.499, 0.501], weights=weights[rows], method="inverted_cdf")
        slack = np.ptp(scores) / 60 + centre.last_place / 2  # half a bar, and rounding
        assert lower - slack <= centre.value <= upper + slack


@figure("calibration|precision-recall|score-distributions", "plain")
def unusual_scales_are_named(study, figure):
    (panel,) = figure.drawing.panels
    kinds = {panel.x.kind} if figure.id == "score-distributions" else {panel.x.kind, panel.y.kind}
    said = " ".join([figure.caption, *(text.text for text in panel.words)])
    assert kinds - {"linear"} == {kind for kind, words in SCALE_WORDS.items() if re.search(words, said)}
