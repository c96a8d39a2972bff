"""What a model risk committee and a conference paper get from `preset: credit` and `preset: ml`, on simulated data."""

from itertools import pairwise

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
    expected = []
    for name, column in (("Champion", "pd"), ("Challenger", "rival")):
        then, now = gini(THEN, column), gini(NOW, column)
        expected += [
            [name],
            ["Gini", "< 0.1", f"{then:.3f}, passed", f"{now:.3f}, passed"],
            ["Gini, change from Then", "< 0.5", "–", f"{now - then:.3f}, failed".replace("-", "−")],
        ]
    assert [texts(row) for row in table(config, "gates").rows] == expected


def test_a_gate_that_cannot_be_judged_is_listed_as_failed():
    config = CREDIT | {"models": [POINTS], "datasets": None, "gates": ["observed_expected <= 2"]}
    assert texts(table(config, "gates").rows[0])[2] == "undefined, failed"


def test_amber_and_red_limits_share_a_row_of_the_first_table():
    champion = {"name": "Champion", "score": "pd", "watch": ["auc >= 0.99", "n >= 2000", "n <= 9000"]}
    config = CREDIT | {"datasets": None, "models": [champion, POINTS], "gates": ["auc >= 0.6", "n >= 5000"]}
    limits = document(config).tables[0]
    auc = f"{metrics.roc_auc_score(LOANS['bad'], LOANS['pd']):.3f}"
    assert [texts(row) for row in (*limits.head, *limits.rows)] == [
        ["Measure", "Amber if", "Red if", "Champion", "Points"],
        ["AUC", "< 0.99", "< 0.6", f"{auc}, amber", "–"],
        ["AUC", "–", "< 0.6", "–", f"{auc}, green"],
        ["Number of rows", "< 2000 or > 9000", "< 5000", "3,000, red", "–"],
        ["Number of rows", "–", "< 5000", "–", "3,000, red"],
    ]


def test_a_value_is_not_rounded_onto_its_amber_limit():
    auc = metrics.roc_auc_score(LOANS["bad"], LOANS["pd"])
    limit = round(auc, 3)
    rules = {"gates": ["auc >= 0.5"], "watch": [f"auc {'>' if auc > limit else '<'} {limit}"]}
    shown, colour = texts(table(CREDIT | {"datasets": None} | rules, "gates").rows[0])[3].split(", ")
    assert (np.sign(float(shown) - limit), colour) == (np.sign(auc - limit), "green")


def test_a_tenth_has_its_scores_and_counts_and_no_ones_own_score():
    rows = [texts(row) for row in table(CREDIT | {"datasets": None, "models": [POINTS]}, "gains").rows]
    tenths, edges = pd.qcut(LOANS["points"], 10, retbins=True)
    inner = [f"{edge:.0f}" for edge in edges[1:-1]]
    assert [row[1] for row in rows] == [f"≤ {inner[0]}", *map(" to ".join, pairwise(inner)), f"≥ {inner[-1]}"]
    assert [row[2:4] for row in rows] == [
        ["300", str(bad)] for bad in LOANS.groupby(tenths, observed=True)["bad"].sum()
    ]
    published = [gain.edge for model in reportlib.build(CREDIT).models for gain in model.gains]
    assert not set(published) & {*LOANS["pd"], *LOANS["rival"]}


VINTAGES = CREDIT | {
    "file": LOANS.assign(opened=np.resize(["2023-02-01", "2023-05-01"], 3000)),
    "time": {"opened": "quarter"},
    "models": CREDIT["models"][:1],
}


def test_each_vintage_has_its_gini_and_its_observed_over_expected():
    periods, last = table(VINTAGES, "periods"), NOW[1::2]
    assert texts(periods.head[0]) == ["Period", "n", "Positives", "Gini", "O/E", "PSI"]
    expected = [gini(last, "pd"), last["bad"].sum() / last["pd"].sum()]
    assert [cell.value for cell in periods.rows[-1][3:5]] == pytest.approx(expected)
    gate = reportlib.build(VINTAGES | {"gates": ["period.gini >= 0.99"]}).gates[-1]
    assert gate.verdict.worst.value == pytest.approx(min(gini(last, "pd"), gini(NOW[::2], "pd")))


def test_time_figures_name_their_data_sets_and_share_their_scales():
    now, then = (figure.chart for figure in document(VINTAGES).figures if figure.key.startswith("periods"))
    assert (then.stretches, now.stretches) == ({"Then": (0, 1)}, {"Now": (0, 1)})
    for one, other in zip(then.tracks[:-1], now.tracks[:-1], strict=True):
        assert (one.y.low, one.y.high) == (other.y.low, other.y.high)


def test_a_scorecard_has_decision_curves_only_on_request():
    assert "net benefit" not in all_text(CREDIT).lower()
    assert "Net benefit" in all_text(CREDIT | {"risks": [0.05, 0.5]})


def test_a_scorecard_is_set_against_chance_and_not_against_the_largest_class():
    config = CREDIT | {"file": LOANS.assign(pd=LOANS["pd"].to_numpy()[::-1]), "datasets": None, "threshold": 0.3}
    on_champion = [found.code for found in reportlib.build(config).findings if found.model == "Champion"]
    assert sum(code in ("near_chance", "worse_than_chance") for code in on_champion) == 1
    assert "always guessing" not in all_text(config).lower()


def test_the_change_in_gini_is_twice_that_in_auc():
    shift = table(CREDIT, "shift")
    assert texts(shift.head[0])[1:3] == ["Gini", "AUC"]
    _, of_gini, of_auc, *_ = shift.rows[1]
    assert of_gini.value == pytest.approx(gini(NOW, "pd") - gini(THEN, "pd"))
    assert (of_gini.low, of_gini.high) == pytest.approx((2 * of_auc.low, 2 * of_auc.high))
    assert "change in Gini is for C" in all_text(CREDIT)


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


@pytest.mark.parametrize(("preset", "classes", "is_folded"), [("ml", 10, True), ("ml", 6, False), (None, 10, False)])
def test_a_benchmarks_main_part_has_the_commonest_errors_and_no_large_matrix(preset, classes, is_folded):
    truth = np.arange(300) % classes
    data = {"y": truth, "guess": np.where(np.arange(300) % 7, truth, 0), "w": np.resize([1, 1.25, 1.5], 300)}
    config = {"preset": preset, "file": data, "truth": "y", "models": [{"name": "m", "predicted": "guess"}]}
    matrix = table(config | {"weight": "w"}, "matrix-m")
    assert matrix.folded == is_folded and not table(config, "classes-m").folded
    assert matrix.rows[1][1].text == "0"


@pytest.mark.parametrize("has_no_events_at_low_scores", [True, False])
def test_the_calibration_band_does_not_flare_where_no_loan_is_bad(has_no_events_at_low_scores):
    random = np.random.default_rng(1)
    risk = expit(random.normal(-6, 2.5, 6000) if has_no_events_at_low_scores else random.normal(-1, 1, 6000))
    loans = {"bad": (random.random(6000) < risk) & (risk > 0.003), "pd": risk}
    blocks = document({"file": pd.DataFrame(loans), "truth": "bad", "models": [{"name": "A", "score": "pd"}]}).blocks
    overview = next(block for block in blocks if isinstance(block, Figure))
    (panel,) = [one for row in overview.chart.rows for one in row if one and one.title == "Calibration"]
    curve = panel.chart.lines[0]
    assert not (curve.band[1][curve.x < 0.05] > 0.2).any() and np.isfinite(curve.band[1][curve.x > 0.02]).all()
    assert ("left out where a class is too rare" in overview.caption) == has_no_events_at_low_scores


def test_the_opening_names_who_passed_and_the_limits_say_whose_grades_they_are():
    rival = CREDIT["models"][1] | {"gates": ["gini >= 0.99"]}
    config = CREDIT | {"gates": ["group.jeffreys_p >= 0.0000001"], "models": [CREDIT["models"][0], rival]}
    assert "Champion passed all its gates." in all_text(config)
    assert "The grades are those of Champion for every model." in table(config, "gates").note
    assert "must be at least 0.99 in every grade cut from the scores of Champion" in all_text(
        CREDIT | {"gates": ["group.jeffreys_p >= 0.99"]}
    )


def test_a_model_of_one_run_stands_in_the_table_of_means_and_may_be_the_best():
    rows = pd.concat([LOANS.assign(seed=seed, rival=LOANS["rival"] ** seed, id=LOANS.index) for seed in (1, 2)])
    models = [
        {"name": "Seeded", "score": "rival", "run": "seed"},
        {"name": "Once", "score": "pd", "where": {"seed": 1}},
    ]
    config = {"file": rows, "truth": "bad", "id": "id", "models": models, "measures": ["auc"]}
    seeded, once = table(config, "mean-sd").rows
    assert once[1].text == f"{metrics.roc_auc_score(LOANS['bad'], LOANS['pd']):.3f}"
    assert "±" in seeded[1].text and (seeded[1].tone, once[1].tone) == ("", "strong")
    assert "The predictions of Seeded came in 2 runs" in all_text(config)
    assert "For Once there was one run" in table(config, "comparisons").note


@pytest.mark.parametrize(("classes", "shown"), [(5, []), (6, ["Top-3 accuracy"]), (10, ["Top-5 accuracy"])])
def test_the_main_table_has_one_top_k_of_at_most_half_the_classes(classes, shown):
    scores = softmax(np.random.default_rng(0).normal(size=(300, classes)), axis=1)
    data = {"y": np.arange(300) % classes} | {f"p{place}": column for place, column in enumerate(scores.T)}
    head = texts(
        table({"file": data, "truth": "y", "models": [{"name": "m", "scores": "p{class}"}]}, "summary").head[-1]
    )
    assert [title for title in head if title.startswith("Top")] == shown
