"""What a model risk committee and a conference paper get from `preset: credit` and `preset: ml`, on simulated data."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn import metrics

import reportlib
from reportlib.document.blocks import Figure
from reportlib.notation import with_interval
from reportlib.stats.estimate import Estimate
from tests.document.test_presentation import all_text, document, table, texts

RANDOM = np.random.default_rng(8)
LOG_ODDS = RANDOM.normal(-1, 1.3, 3000)
LOANS = pd.DataFrame(
    {
        "bad": (RANDOM.random(3000) < expit(LOG_ODDS)).astype(int),
        "pd": expit(LOG_ODDS),
        "points": 500 - 30 * LOG_ODDS,
        "rival": expit(LOG_ODDS + RANDOM.normal(0, 0.5, 3000)),
        "grade": np.take(["A", "B", "C"], np.digitize(expit(LOG_ODDS), [0.2, 0.5])),
        "sample": np.repeat(["Then", "Now"], 1500),
    }
)
THEN, NOW = LOANS[:1500], LOANS[1500:]
POINTS = {"name": "Points", "score": "points", "direction": "lower", "threshold": 520}
CREDIT = {
    "preset": "credit",
    "file": LOANS,
    "truth": "bad",
    "datasets": {"sample": ["Then", "Now"]},
    "groups": ["grade"],
    "models": [{"name": "Champion", "score": "pd"}, {"name": "Challenger", "score": "rival"}],
}


def gini(loans, column):
    return 2 * metrics.roc_auc_score(loans["bad"], loans[column]) - 1


def keys_about_grades(config):
    return [block.key for block in document(config).tables if "grade" in block.key or block.key == "gaps"]


def test_a_champions_grades_are_no_gap_of_the_challengers():
    def gaps(config):
        return {found.model for found in reportlib.build(config).findings if found.code == "group_gap"}

    assert not gaps(CREDIT)
    assert gaps(CREDIT | {"preset": None}) == {"Challenger"}
    assert gaps(CREDIT | {"share_grades": False}) == {"Challenger"}


def test_grades_get_their_default_rates_and_no_error_rates():
    assert keys_about_grades(CREDIT) == ["risks-grade", "stability-grade"]
    worst = NOW[NOW["grade"] == "C"]
    expected = [worst["rival"].mean(), worst["bad"].mean(), worst["bad"].sum() / worst["rival"].sum()]
    row = table(CREDIT, "risks-grade").rows[-1]
    assert texts(row)[:3] == ["C", str(len(worst)), str(worst["bad"].sum())]
    assert [cell.value for cell in row[3:6]] == pytest.approx(expected)


def test_grades_of_points_alone_get_their_default_rates():
    config = CREDIT | {"models": [POINTS]}
    assert keys_about_grades(config) == ["observed-grade", "stability-grade"]
    assert table(config, "observed-grade").rows[-1][3].value == pytest.approx(NOW["bad"][NOW["grade"] == "C"].mean())


def test_a_gate_on_error_rates_brings_their_table_back():
    assert "groups-grade" in keys_about_grades(CREDIT | {"gates": ["group.fpr <= 0.5"]})


def test_every_gate_is_listed_with_its_value_and_result():
    config = CREDIT | {"gates": ["gini >= 0.1", "shift.gini >= 0.5"]}
    columns = ["pd", "rival"]
    changes = [f"{gini(NOW, column) - gini(THEN, column):.3f}, failed".replace("-", "−") for column in columns]
    assert [texts(row) for row in table(config, "gates").rows] == [
        ["Then"],
        ["Gini is at least 0.1", *(f"{gini(THEN, column):.3f}, passed" for column in columns)],
        ["Now"],
        ["Gini is at least 0.1", *(f"{gini(NOW, column):.3f}, passed" for column in columns)],
        ["The change from the first data set in Gini is at least 0.5", *changes],
    ]


def test_a_gate_that_cannot_be_judged_is_listed_as_failed():
    config = CREDIT | {"models": [POINTS], "datasets": None, "gates": ["observed_expected <= 2"]}
    assert texts(table(config, "gates").rows[0])[1] == "undefined, failed"


def test_the_change_in_gini_is_twice_that_in_auc():
    shift = table(CREDIT, "shift")
    assert texts(shift.head[0])[1:3] == ["Gini", "AUC"]
    _, of_gini, of_auc, *_ = shift.rows[1]
    assert of_gini.value == pytest.approx(gini(NOW, "pd") - gini(THEN, "pd"))
    assert (of_gini.low, of_gini.high) == pytest.approx((2 * of_auc.low, 2 * of_auc.high))
    assert "its Gini goes from" in all_text(CREDIT)


def test_a_ratio_may_round_to_1_inside_its_interval():
    assert with_interval(Estimate(1.00003, 0.8993, 1.1076)) == "1.000 (0.899 to 1.108)"
    assert with_interval(Estimate(0.99996, 0.99, 1.0)).startswith("0.99996")


TRUTH = RANDOM.integers(0, 3, 200)
SIGNALS = {"Weak": 2.0, "Fair": 2.4, "Strong": 3.2}
SCORES = {
    name: [softmax(signal * np.eye(3)[TRUTH] + RANDOM.normal(0, 1, (200, 3)), axis=1) for _ in range(3)]
    for name, signal in SIGNALS.items()
}


def benchmark():
    def model(name):
        runs = [
            pd.DataFrame(scores, columns=["p_0", "p_1", "p_2"]).assign(y=TRUTH, image=range(200), seed=seed)
            for seed, scores in enumerate(SCORES[name])
        ]
        return {"name": name, "file": pd.concat(runs), "scores": "p_{class}"}

    return {"preset": "ml", "truth": "y", "id": "image", "run": "seed", "models": list(map(model, SCORES))}


def test_a_benchmark_gets_mean_and_sd_with_the_best_in_bold():
    found = table(benchmark(), "mean-sd")
    assert texts(found.head[0])[:3] == ["Model", "Accuracy", "Macro F1"]
    for row, (name, runs) in zip(found.rows, SCORES.items(), strict=True):
        f1 = [metrics.f1_score(TRUTH, scores.argmax(axis=1), average="macro") for scores in runs]
        assert row[2].text.split() == [f"{np.mean(f1):.3f}", "±", f"{np.std(f1, ddof=1):.3f}"]
        assert (row[2].tone == "strong") == (name == "Strong")
    (lowest_error,) = [row[3] for row in found.rows if row[3].tone == "strong"]
    assert lowest_error.text == min(row[3].text for row in found.rows)


def test_only_the_highest_of_an_unbounded_measure_is_in_bold():
    config = benchmark() | {"positive": 1, "negative": "rest", "measures": ["lr_positive"], "threshold": 0.2}
    config["models"] = [{"name": one["name"], "file": one["file"], "score": "p_1"} for one in config["models"]]
    cells = [row[1] for row in table(config, "mean-sd").rows]
    highest = max(cells, key=lambda cell: float(cell.text.split()[0]))
    assert [cell for cell in cells if cell.tone == "strong"] == [highest]


def test_the_overview_has_the_only_mean_roc_curves_and_spreads_out_the_classes():
    figures = {block.key: block for block in document(benchmark()).blocks if isinstance(block, Figure)}
    assert "mean-roc" not in figures
    rates = figures["overview"].chart.rows[0][-1].chart
    lowest = min(min(*line.x, *line.y) for line in rates.lines)
    assert 0 < lowest - rates.x.low <= 0.1


@pytest.mark.parametrize(
    ("preset", "across", "down"),
    [("ml", "True class", "Predicted class"), (None, "Real condition", "Estimated condition")],
)
@pytest.mark.parametrize("classes", [2, 3, 15])
def test_a_matrix_has_its_readers_words(preset, across, down, classes):
    truth = np.arange(300) % classes
    data = {"y": truth, "guess": np.where(np.arange(300) % 7, truth, 0)}
    config = {"preset": preset, "file": data, "truth": "y", "models": [{"name": "m", "predicted": "guess"}]}
    report = document(config | {"sections": ["matrices"]})
    if report.figures:
        assert (report.figures[0].chart.across, report.figures[0].chart.down) == (across, down)
    else:
        assert (report.tables[0].head[0][1].text, report.tables[0].head[1][0].text) == (across, down)
