import io
import subprocess
import sys

import lxml.html
import matplotlib.figure
import nh3
import numpy as np
import pytest
from matplotlib.text import Text
from sklearn.metrics import accuracy_score, f1_score, recall_score, roc_auc_score
from statsmodels.stats.proportion import proportion_confint

import reportlib
from reportlib import evaluate
from tests.support import AWKWARD_NAMES, ROOT, simulate, two_models

TRUTH, A, B = simulate(0)


def test_the_frame_has_the_main_tables_numbers():
    models = [{"name": "scores", "score": "a"}, {"name": "labels", "predicted": "b"}]
    frame = reportlib.build({"file": {"y": TRUTH, "a": A, "b": B > 0.3}, "truth": "y", "models": models}).to_frame()
    assert list(frame.index) == ["scores", "labels"] and list(frame["n"]) == [300, 300]
    assert [name for name in frame if f"{name}_low" in frame] == ["auc", "tpr", "tnr", "ppv", "accuracy"]
    assert frame.loc["scores", "auc"] == pytest.approx(roc_auc_score(TRUTH, A))
    assert np.isnan(frame.loc["labels", "auc"]) and frame["threshold"].dtype == float
    assert frame.loc["labels", "tpr"] == pytest.approx(recall_score(TRUTH, B > 0.3))
    bounds = proportion_confint(np.sum(B[TRUTH] > 0.3), TRUTH.sum(), method="wilson")
    assert tuple(frame.loc["labels", ["tpr_low", "tpr_high"]]) == pytest.approx(bounds)


def test_the_frame_of_a_study_and_of_other_tasks():
    study = evaluate(TRUTH, A, name="m", datasets=["dev", "test"] * 150).to_frame()
    assert study.loc[("m", "test"), "auc"] == pytest.approx(roc_auc_score(TRUTH[1::2], A[1::2]))
    classes, called = np.arange(300) % 3, np.arange(300) % 6 // 2
    several = evaluate(classes, predicted=called).to_frame().iloc[0]
    assert several["accuracy"] == pytest.approx(accuracy_score(classes, called)) and "band" not in several
    truths, scores = np.c_[TRUTH, A > 0.5], np.c_[A, B]
    labels = evaluate(truths, scores, labels=["x", "z"]).to_frame().iloc[0]
    assert labels["micro_f1"] == pytest.approx(f1_score(truths, scores >= 0.5, average="micro"))
    assert evaluate(score=A).to_frame().iloc[0]["selection_rate"] == pytest.approx(np.mean(A >= 0.5))
    assert reportlib.build({"file": {"y": TRUTH, "a": A}, "truth": "y", "features": "a"}).to_frame().empty


def test_the_frame_is_cross_validated_at_a_tuned_threshold():
    result = evaluate(TRUTH, A, threshold="youden")
    assert result.to_frame()["tpr"].item() == result.cross_validated.metrics["tpr"].value != result.metrics["tpr"].value


def test_only_the_frame_needs_pandas():
    program = (
        "import sys, reportlib; sys.modules['pandas'] = None; "
        "result = reportlib.evaluate(counts=dict(tp=4, fn=1, fp=1, tn=4)); result._repr_html_(); result.to_frame()"
    )
    run = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert run.stderr.endswith("to_frame needs pandas. Run: pip install pandas\n")


def test_every_figure_is_a_matplotlib_figure():
    result = evaluate(TRUTH, A, name="$\\frac$", groups={"site": np.arange(300) % 2})
    assert {"overview", "roc", "calibration"} <= set(result.figure_names())
    for name in result.figure_names():
        figure = result.figure(name)
        assert isinstance(figure, matplotlib.figure.Figure)
        figure.savefig(io.BytesIO(), dpi=40)
    curves = [line.get_xydata() for line in result.figure("roc").axes[0].lines]
    area = max(np.trapezoid(curve[:, 1], curve[:, 0]) for curve in curves)
    assert area == pytest.approx(roc_auc_score(TRUTH, A), abs=0.002)
    with pytest.raises(reportlib.InputError, match="Did you mean 'roc'"):
        result.figure("rocs")


def ticks_in_view(ruler):
    """Each label's number, and the value at which it stands."""
    ruler.figure.savefig(io.BytesIO(), dpi=40)
    low, high = ruler.get_view_interval()
    ticks = [tick for tick in ruler.get_major_ticks() if low <= tick.get_loc() <= high]
    return [float(tick.label1.get_text()) for tick in ticks], [tick.get_loc() for tick in ticks]


def test_a_figure_has_ordinary_limits_ticks_and_labels():
    (axes,) = evaluate(TRUTH, A, name="m").figure("roc").axes
    assert ticks_in_view(axes.xaxis)[0] == [0, 0.2, 0.4, 0.6, 0.8, 1] and "False positive rate" in axes.get_xlabel()
    axes.set(xlim=(0, 0.1), xlabel="Alarms", yticks=[0.25, 0.75])
    labels, places = ticks_in_view(axes.xaxis)
    assert labels == pytest.approx(places) and len(labels) > 2 and ticks_in_view(axes.yaxis)[0] == [0.25, 0.75]
    words = [text.get_text() for text in axes.figure.findobj(Text) if text.get_visible()]
    assert "Alarms" in words and not any("False positive rate" in text for text in words)
    assert axes.legend().get_texts()[0].get_text().startswith("m, AUC")


@pytest.mark.parametrize(
    ("name", "side", "scale", "per"),
    [
        ("calibration", "x", "function", 1),
        ("score-distributions", "x", "log", 1),
        ("decision-curve", "y", "linear", 1e3),
    ],
)
def test_the_limits_of_any_scale_are_in_the_datas_units(name, side, scale, per):
    random = np.random.default_rng(0)
    truth = random.random(20_000) < 0.01
    (axes,) = evaluate(truth, 1 / (1 + np.exp(5 - 2 * truth - random.normal(size=truth.size)))).figure(name).axes
    ruler = getattr(axes, f"{side}axis")
    axes.set(**{f"{side}lim": (0.001, 0.008)})
    labels, places = ticks_in_view(ruler)
    assert ruler.get_scale() == scale and len(labels) > 2 and labels == pytest.approx(np.multiply(places, per))


def test_names_and_values_stay_with_their_bars():
    figure = evaluate(TRUTH, A, features={"a": A, "$b$": B}).figure("information-gain")
    (axes,) = figure.axes
    figure.set_size_inches(6, 5)
    axes.set_xlim(0, 2)
    figure.savefig(io.BytesIO(), bbox_inches="tight", dpi=40)
    assert {label.get_text() for label in axes.get_yticklabels()} == {"a", "$b$"} and len(axes.texts) == 2
    figure.draw_without_rendering()
    for text in axes.texts:
        x, _ = axes.transData.inverted().transform(text.get_window_extent().p0)
        assert x == pytest.approx(float(text.get_text()), abs=0.02)


def test_a_notebooks_output_survives_a_strict_sanitiser():
    html = two_models({"y": TRUTH, "a": A, "b": B}, gates=["auc > 0.99"])._repr_html_()
    output = lxml.html.fromstring(nh3.clean(html, url_schemes={"data", "https"}))  # no style, class or frame is left
    assert output.xpath("//img/@src") == lxml.html.fromstring(html).xpath("//img/@src")
    assert "Confusion matrices" in output.xpath("//summary/text()") and "Type II error" in output.text_content()
    for fold in output.xpath("//details"):
        fold.drop_tree()
    assert "The gate failed" in output.text_content()
    assert len(output.xpath("//table")) == len(output.xpath("//img")) == 1


def test_a_notebooks_output_keeps_text_as_text_and_has_nothing_to_navigate_to():
    models = [{"name": name, "score": "a"} for name in AWKWARD_NAMES]
    config = {"file": {"y": TRUTH, "a": A}, "truth": "y", "models": models, "sections": "summary, guide"}
    output = lxml.html.fromstring(reportlib.build(config)._repr_html_())
    assert all(name in output.text_content() for name in AWKWARD_NAMES)
    assert output.xpath("//script | //iframe | //*[@id] | //a[starts-with(@href, '#')]") == []
