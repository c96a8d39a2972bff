"""Which plots the overview holds, what it takes the place of, and how it is set."""

import numpy as np
import pytest
from PIL import Image
from scipy.special import expit

import reportlib
from reportlib.figures.drawing import pictures
from tests.figures.legibility import faults_of
from tests.report.studies import CLASSES, welds
from tests.report.study import Study
from tests.support import ROOT

MAIN_PLOTS = ["roc", "calibration", "decision-curve", "score-distributions"]
SECTIONS = ["summary", "roc", "thresholds", "calibration"]
LONG_START = "a_long_common_start_of_the_name_that_a_training_script_gave_to_each_checkpoint_"


def study_of(folder, names, rows=300, shift=0, **config):
    random, risk, data = welds(seed=13, rows=rows)
    for place in range(len(names)):
        data[f"p{place}"] = expit(risk + shift + random.normal(0, 0.5 + place / 5, len(risk)))
    if shift:
        data["state"] = np.where(random.random(rows) < expit(risk + shift), CLASSES["positive"], CLASSES["negative"])
    models = [{"name": name, "score": f"p{place}"} for place, name in enumerate(names)]
    return Study(folder, CLASSES | {"models": models, "sections": SECTIONS, "formats": ["html", "json"]} | config, data)


def plots_in(study):
    """Those in the overview, and the other figures."""
    figures = {figure.id: figure for figure in study.page.figures}
    overview = figures.pop("overview", None)
    figures.pop("precision-recall", None)
    return [part.id for part in overview.lettered_parts] if overview else [], list(figures)


@pytest.mark.parametrize(
    ("config", "in_overview", "others"),
    [
        ({}, MAIN_PLOTS, ["roc"]),
        ({"preset": "ml"}, MAIN_PLOTS, []),
        ({"preset": "ml", "large_roc": True}, MAIN_PLOTS, ["roc"]),
        ({"score_type": "value", "threshold": 0.5}, ["roc", "score-distributions"], ["roc"]),
        ({"sections": SECTIONS[1:]}, [], ["roc", "score-distributions", "calibration", "decision-curve"]),
    ],
)
def test_each_plot_is_in_the_overview_or_in_its_section(tmp_path, config, in_overview, others):
    assert plots_in(study_of(tmp_path, ["A1", "B1"], **config)) == (in_overview, others)


def test_twelve_long_names_stay_whole_and_keep_their_aucs(tmp_path):
    study = study_of(tmp_path, [f"{LONG_START}epoch{epoch}" for epoch in range(1, 13)], sections=["summary"])
    assert plots_in(study)[0] == ["roc", "decision-curve"]
    drawing = study.page.figures[0].drawing
    entries = {"".join(entry.split()): key for entry, key in drawing.legend.items()}  # a long name takes several lines
    keys = [entries[f"{name},AUC{model['auc'].value:.3f}"] for name, model in study.models.items()]
    assert len({key.colour for key in keys}) == 12


def test_latex_has_the_overview_as_a_png_and_each_plot_alone(tmp_path):
    study = study_of(tmp_path, ["A1"], preset="clinical", formats=["latex", "json"])
    assert {path.stem for path in study.output.glob("figures/*.pdf")} == {"overview", *MAIN_PLOTS}
    with Image.open(study.output / "figures/overview.png") as image:
        assert image.width == 6.5 * 300 and image.info["dpi"] == pytest.approx((300, 300), abs=0.01)


def test_a_model_that_only_does_harm_is_still_drawn(tmp_path):
    study = study_of(tmp_path, ["A1"], sections=["calibration"], risks=[0.2, 0.6], prevalence=[0.01])
    (panel,) = study.page.figures[-1].drawing.panels
    lowest_in_view = panel.y(panel.rulers[-1])
    benefits = np.concatenate(panel.named_lines("A1"))[:, 1]
    assert lowest_in_view < benefits.min() < benefits.max() <= 1e-4


def test_a_few_rows_near_certainty_do_not_stretch_a_decision_curve():
    axes = reportlib.build(ROOT / "config/pillars.yaml").figure("restated-decision-curve").axes[0]
    risks, benefits = axes.lines[1].get_data()
    assert benefits[risks > 0.85].max() > 0 and axes.get_xlim()[1] < 0.25


@pytest.mark.parametrize(
    "config",
    [
        {"groups": ["plant"], "prevalence": [0.01, 0.3], "sections": ["summary", "groups", "calibration"]},
        {"rows": 6000, "shift": -5, "sections": ["summary"]},
    ],
    ids=["usual", "rare"],
)
def test_no_words_collide_and_a_phone_cuts_none(tmp_path, monkeypatch, config):
    charts, draw = [], pictures.figure_of
    monkeypatch.setattr(pictures, "figure_of", lambda chart: charts.append(chart) or draw(chart))
    study_of(tmp_path, ["Logistic", "Random forest", "Boosting"], **config)
    assert charts and not [fault for chart in charts for fault in faults_of(chart)]
