import os
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import same_color
from matplotlib.figure import Figure
from pytest import approx

from reportlib.figures.charts import (
    Axis,
    Bars,
    Distribution,
    Distributions,
    Facet,
    Forest,
    HeatMap,
    Line,
    Lines,
    Note,
    Overview,
    Panel,
    Panels,
    Timeline,
    Track,
    Volume,
)
from reportlib.figures.drawing import lines
from reportlib.figures.drawing.pictures import matplotlib_figure, render
from reportlib.figures.marks import COLOURS
from reportlib.stats.curves import Histogram
from reportlib.stats.estimate import Estimate
from tests.figures.legibility import faults_of, shown_texts
from tests.support import ROOT, page_text, simulate

CURVE = Lines(Axis("x"), Axis("y"), [Line("模型", 0, [0, 1], [0, 1])])


def texts(figure):
    return [text.get_text() for text in shown_texts(figure)]


def extents(figure, wanted):
    renderer = FigureCanvasAgg(figure).get_renderer()
    return [text.get_window_extent(renderer) for text in shown_texts(figure) if wanted(text.get_text())]


def histogram(low, high):
    return Histogram(np.linspace(low, high, 3), np.array([0.25, 0.75]), np.array([0.6, 0.4]))


def test_a_marker_stays_on_its_curve_under_a_root_scale():
    chart = Lines(Axis("x"), Axis("y", root=True), [Line("m", 0, [0, 0.5], [1, 0.09], point=(0.5, 0.09))])
    axes = Figure().add_subplot()
    lines.draw(chart, axes)
    curve, marker, *_ = axes.lines
    assert marker.get_xydata()[0] == approx(curve.get_xydata()[1]) and marker.get_transform() is axes.transData
    bottom, place, top = axes.transData.transform([(0, 0), (0.5, 0.09), (0, 1)])[:, 1]
    assert (place - bottom) / (top - bottom) == approx(0.3)


def test_panels_share_their_axes_and_one_legend():
    facets = [
        Facet(
            f"Site {top}",
            Lines(Axis("x"), Axis("y", 0, top), [Line("m", 1, [0, 1], [0, top])]),
            [Note(f"AUC {top}", 1)],
        )
        for top in (1, 2, 3)
    ]
    figure = matplotlib_figure(Panels(facets))
    assert len({axes.get_ylim() for axes in figure.axes}) == 1 and figure.axes[0].get_ylim()[1] >= 3
    assert [axes.lines[0].get_ydata()[-1] for axes in figure.axes] == [1, 2, 3]
    assert [texts(figure).count(text) for text in ("m", "y", "x", "Site 2")] == [1, 1, 3, 1]
    (note,) = [text for text in shown_texts(figure) if text.get_text() == "AUC 2"]
    assert same_color(note.get_color(), COLOURS[1])
    assert figure.axes[1].bbox.contains(*note.get_window_extent().p0)


def test_panels_of_different_things_keep_their_axes():
    other = Lines(Axis("risk"), Axis("benefit", 0, 0.2), [])
    figure = matplotlib_figure(Panels([Facet("A", Lines(Axis("x"), Axis("y"), [])), Facet("B", other)]))
    assert figure.axes[1].get_ylim()[1] < 0.21 and {"y", "benefit"} <= set(texts(figure))


def test_histograms_keep_to_their_span_and_may_show_one_class():
    labelled = Distributions([Distribution("m", 0, histogram(0, 1), None, (0, 1))], "Score", "Ill", "Well")
    unlabelled = Distributions([Distribution("m", 0, histogram(0.5, 1), None, (0, 1))], "Score", "All rows")
    figure = matplotlib_figure(Panels([Facet("Test", labelled), Facet("Live", unlabelled)]))
    assert [len(axes.patches) for axes in figure.axes] == [2, 1]
    whole, half = (np.ptp(axes.patches[0].get_path().vertices[:, 0]) for axes in figure.axes)
    assert half == approx(whole / 2)
    assert {"Test. Upwards: Ill. Downwards: Well.", "Live. All rows."} <= set(texts(figure))


@pytest.mark.parametrize(("low", "ratio"), [(0.5, 2), (0.99, 1)], ids=["comparable", "a spike"])
def test_models_on_one_axis_share_their_heights_unless_one_would_vanish(low, ratio):
    rows = [Distribution("m", 0, histogram(start, 1), None, (0, 1)) for start in (0, low)]
    chart = Distributions([*rows, Distribution("points", 0, histogram(0, 50), None, (0, 50))], "Score", "Ill", "Well")
    probabilities, points = matplotlib_figure(chart).axes
    heights = np.array([np.ptp(patch.get_path().vertices[:, 1]) for patch in probabilities.patches])
    assert heights[2:] / heights[:2] == approx([ratio] * 2) and chart.shares_heights == (ratio > 1)
    assert np.ptp(points.patches[0].get_path().vertices[:, 1]) == approx(heights[2])


@pytest.mark.parametrize("count", [1, 24, 61, 240])
def test_periods_are_named_rightly_and_never_overlap(count):
    periods = [f"{2000 + month // 12}-{month % 12 + 1:02}" for month in range(count)]
    figure = matplotlib_figure(Timeline(periods, [Volume("Rows", [5] * count)]))
    boxes = extents(figure, periods.__contains__)
    places = figure.axes[0].transData.inverted().transform([(box.intervalx.mean(), 0) for box in boxes])[:, 0]
    assert places == approx([periods.index(text) for text in texts(figure) if text in periods], abs=0.01)
    assert len(boxes) >= min(count, 4) and all(left.x1 < right.x0 for left, right in pairwise(boxes))


def test_a_missing_period_leaves_a_gap_and_a_lone_one_still_shows():
    values = np.array([0.7, 0.8, np.nan, 0.6, np.nan])
    track = Track(Axis("AUC"), [Line("m", 0, range(5), values, band=(values - 0.1, values + 0.1))])
    top, bottom = matplotlib_figure(Timeline(list("abcde"), [track, Volume("Rows", [30, 40, 0, 20, 0])])).axes
    assert top.lines[0].get_ydata() == approx(values, nan_ok=True)
    assert [line.get_xydata().tolist() for line in top.lines if line.get_linestyle() == "None"] == [[[3, 0.6]]]
    band = top.patches[0].get_path().to_polygons()[0]
    assert (band.min(0), band.max(0)) == (approx([0, 0.6]), approx([1, 0.9]))
    bars = bottom.patches[0].get_path()
    assert bars.contains_point((1, 39)) and not bars.contains_point((3, 21)) and top.get_xlim() == bottom.get_xlim()


def test_a_forest_shows_each_runs_value():
    panel = Panel("AUC", {0: [Estimate(0.8, 0.75, 0.85), None]}, dots={0: [[0.7, 0.9], []]})
    axes = matplotlib_figure(Forest(["a", "b"], [panel], {})).axes[0]
    assert [0.7, 0.9] in [list(line.get_xdata()) for line in axes.lines]
    assert axes.get_xlim()[0] < 0.7 and axes.get_xlim()[1] > 0.9


def test_drawing_in_threads_leaves_the_callers_settings_alone():
    expected = render(CURVE, "svg").content
    with matplotlib.rc_context({"font.size": 21, "lines.solid_capstyle": "round"}):
        settings, filters = dict(dict.items(matplotlib.rcParams)), list(warnings.filters)
        with ThreadPoolExecutor(4) as pool:
            assert {drawn.content for drawn in pool.map(render, [CURVE] * 8, ["svg"] * 8)} == {expected}
        assert dict(dict.items(matplotlib.rcParams)) == settings and warnings.filters == filters


def charts_naming(names):
    """One of each kind, with the names wherever a user's words can stand."""
    styles = dict(enumerate(names))
    curves = [Line(name, style, [0, 1], [0, 0.001 * style]) for style, name in styles.items()]
    plot = Lines(Axis("Risk"), Axis("Net benefit", -0.0005, 0.002), curves)
    rows = [Distribution(name, style, histogram(0, 1), 0.5, (0, 1)) for style, name in styles.items()]
    histograms = Distributions(rows, "Score", *names[:2])
    estimates = {style: [Estimate(0.5, 0.4, 0.6)] * len(names) for style in styles}
    return [
        plot,
        histograms,
        Lines(Axis("Recall"), Axis("Precision"), [Line("m", 0, [0, 0, 1], [0, 1, 0.5], names=names)]),
        Bars("Gain", dict.fromkeys(names, 0.5)),
        Forest(names, [Panel(label, estimates) for label in ("AUC", "Difference in sensitivity", "F1")], styles),
        Panels([Facet(name, plot, [Note("AUC 0.9", 0)]) for name in names]),
        Panels([Facet(name, histograms) for name in names]),
        Overview([[Facet(name, plot, letter="A") for name in names]], styles),
        Timeline(["2024", "2025"], [Track(plot.y, curves), Volume(names[0], [1, 2_000_000])], names[1]),
        HeatMap(names, np.eye(len(names)).tolist(), "Real", "Estimated"),
    ]


@pytest.mark.parametrize(
    "name", ["m", "WOMEN WHO WORK FROM HOME", "a_long_name_of_a_checkpoint_from_a_training_script_"]
)
def test_no_words_collide_or_leave_the_picture(name):
    charts = charts_naming([f"{name}{number}" for number in range(3)])
    assert not [(type(chart).__name__, fault) for chart in charts for fault in faults_of(chart)]


@pytest.mark.parametrize("classes", [3, 12, 300])
def test_a_name_is_nearest_to_its_own_marker(classes):
    places = np.random.default_rng(classes).beta(4, 1.5, (2, 2, classes))
    places[:, :, 0] = 0  # a class that no model gets right
    names = [f"class {number}" for number in range(classes)]
    lines = [Line("m", style, *rates, names=names) for style, rates in enumerate(places)]
    chart = Lines(Axis("Recall"), Axis("Precision"), lines)
    figure = matplotlib_figure(chart)
    (axes,) = figure.axes
    markers = axes.transData.transform(np.hstack(places).T)
    assert "class 0" in [text.get_text() for text in axes.texts] and not faults_of(chart)
    for text in axes.texts:
        box = text.get_window_extent(FigureCanvasAgg(figure).get_renderer())
        distances = np.linalg.norm(markers - markers.clip(box.min, box.max), axis=1)
        assert names[distances.argmin() % classes] == text.get_text()


def test_dollar_signs_are_never_mathematics():
    names = [r"$\oops$", "_$5 or $6", r"\$7$"]
    for chart in charts_naming(names):
        shown = "".join(ElementTree.fromstring(render(chart, "svg").content).itertext())
        assert all(name in shown for name in names), type(chart)


def test_a_callers_own_labels_may_be_mathematics():
    figure = matplotlib_figure(Lines(Axis("x"), Axis("y"), []))
    figure.axes[0].set(title=r"$\alpha$", xlabel=r"$\beta$")
    assert figure.axes[0].title.get_parse_math() and figure.axes[0].xaxis.label.get_parse_math()


@pytest.mark.parametrize(("backend", "kept"), [("module://matplotlib_inline.backend_inline", False), ("pdf", True)])
def test_the_callers_backend_does_not_matter(backend, kept):
    script = (
        "import os; from reportlib.figures.charts import Bars; from reportlib.figures.drawing.pictures import render;"
        "open('bars.svg', 'wb').write(render(Bars('Gain', {'age': 1}), 'svg').content);"
        "import matplotlib; print(os.environ['MPLBACKEND'], dict.get(matplotlib.rcParams, 'backend'))"
    )
    environment = os.environ | {"MPLBACKEND": backend, "PYTHONPATH": str(ROOT)}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).split()
    assert "Gain" in "".join(ElementTree.parse("bars.svg").getroot().itertext())
    assert printed[0] == backend and (printed[1] == backend or not kept)


def test_a_heat_maps_long_names_stay_distinct_and_inside_the_figure():
    names = [f"wrong_exchange_{number}_rate_for_cash_withdrawal" for number in range(30)]
    figure = matplotlib_figure(HeatMap(names, np.eye(30).tolist(), "Real", "Estimated"))
    assert len({text for text in texts(figure) if text.startswith("wrong")}) == 30
    boxes = extents(figure, lambda text: text.startswith("wrong"))
    assert all(figure.bbox.count_contains(box.corners()) == 4 for box in boxes)


@pytest.mark.parametrize("kind", ["png", "svg"])
def test_a_caller_can_change_a_figure_and_save_it_with_its_own_settings(kind):
    figure = matplotlib_figure(Lines(Axis("x"), Axis("y"), [Line("m", 0, [0, 1], [0, 1])]))
    figure.axes[0].axhline(0.5)
    figure.axes[0].set_title("Mine")
    figure.savefig(f"mine.{kind}", bbox_inches="tight")
    assert Path(f"mine.{kind}").read_bytes() and {"Mine", "0.4", "m"} <= set(texts(figure))


def test_a_curve_with_no_points_beside_one_that_has_some():
    truth, score, _ = simulate(0, 90)
    data = {"y": truth, "p": score, "k": np.arange(90) % 3, "t": [f"2024-0{1 + row // 30}-01" for row in range(90)]}
    models = [{"name": "Scores", "score": "p"}, {"name": "Labels", "predicted": "k", "truth": "k"}]
    assert "Over time" in page_text({"file": data, "truth": "y", "time": {"t": "month"}, "models": models})


@pytest.mark.parametrize("models", [2, 3, 4])
def test_operating_points_at_one_place_all_show(models):
    curves = [Line("", style, np.array([]), np.array([]), point=(0.3, 0.8)) for style in range(models)]
    figure = matplotlib_figure(Lines(Axis("x", 0, 1), Axis("y", 0, 1), curves))
    figure.set_dpi(300)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[..., :3]
    for colour in COLOURS[:models]:
        assert (pixels == list(bytes.fromhex(colour[1:]))).all(axis=2).sum() > 80
