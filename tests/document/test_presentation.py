"""The keys that choose what is printed: `measures`, `digits`, `names`, `bands`, `explain` and `operating_points`."""

import json
import re

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn import metrics

import reportlib
from reportlib.config.load import load_mapping
from reportlib.document.assemble import assemble
from reportlib.document.context import Context
from reportlib.notation import p_value, printing_with, with_interval
from reportlib.stats.estimate import Estimate

RANDOM = np.random.default_rng(4)
N = 900
SITE = RANDOM.choice(["zq_north", "zq_south"], N)
RISK = RANDOM.beta(2, 3, N)
ILL = RANDOM.random(N) < RISK
NOISY = np.where(SITE == "zq_south", RANDOM.random(N), RISK)  # no use in the south, so findings name it
CLASS = RANDOM.choice(["zq_a", "zq_b", "zq_c"], N, p=[0.6, 0.385, 0.015])
DATA = {
    "y": ILL.astype(int),
    "zq_state": np.where(ILL, "zq_ill", "zq_well"),
    "p": RISK,
    "noisy": NOISY,
    "marker": np.round(100 * RISK),
    "zq_site": SITE,
    "zq_cohort": RANDOM.choice(["zq_dev", "zq_test"], N),
    "zq_ward": np.arange(N) // 3,
    "zq_seen": [f"2024-0{1 + row % 3}-15" for row in range(N)],
    "grade": np.where(RISK < 0.4, "zq_low", "zq_high"),
    "smokes": RANDOM.integers(0, 2, N),
    "kind": CLASS,
    "guess": np.where(RANDOM.random(N) < 0.7, CLASS, RANDOM.choice(["zq_a", "zq_b", "zq_unsure"], N)),
}
CONFIG = {"file": DATA, "truth": "y", "models": [{"name": "Risk", "score": "p"}, {"name": "Noisy", "score": "noisy"}]}


def document(config):
    return assemble(Context(reportlib.build(config)._audit, load_mapping(config)))


def table(config, key):
    (found,) = [block for block in document(config).tables if block.key == key]
    return found


def all_text(config):
    """With what the charts are given to draw."""
    return " ".join(re.findall(r"'((?:[^'\\]|\\.)*)'", repr(document(config).blocks)))


def texts(row):
    return [cell.text for cell in row]


def test_measures_are_the_main_tables_columns():
    summary = table(CONFIG | {"measures": "Gini, specificity, brier, psi"}, "summary")
    assert texts(summary.head[0]) == ["Model", "Gini", "Specificity", "Brier score"]
    gini, specificity = 2 * metrics.roc_auc_score(ILL, RISK) - 1, metrics.recall_score(~ILL, RISK < 0.5)
    expected = [gini, specificity, metrics.brier_score_loss(ILL, RISK)]
    assert texts(summary.rows[0]) == ["Risk", *(f"{value:.3f}" for value in expected)]


def test_a_list_for_two_classes_leaves_several_their_usual_columns():
    config = {"file": DATA, "truth": "kind", "models": [{"name": "m", "predicted": "guess", "abstain": "zq_unsure"}]}
    assert "Macro F1" in texts(table(config | {"preset": "clinical"}, "summary").head[0])
    assert texts(table(config | {"measures": ["kappa"]}, "summary").head[0]) == ["Model", "Kappa"]


@pytest.mark.parametrize("digits", [2, 4])
def test_digits_hold_in_tables_and_sentences(digits):
    config = CONFIG | {"digits": digits, "bands": "none"}
    auc = f"{metrics.roc_auc_score(ILL, RISK):.{digits}f}"
    assert table(config, "summary").rows[0][1].text == auc
    assert f"highest AUC, {auc} (95%" in all_text(config)


@pytest.mark.parametrize("digits", [None, 2])
@pytest.mark.parametrize("extra", [{"groups": ["zq_site"]}, {"datasets": {"zq_cohort": ["zq_dev", "zq_test"]}}])
def test_a_measure_keeps_one_number_of_decimals(digits, extra):
    for block in document(CONFIG | extra | {"digits": digits, "prevalence": 0.01, "features": ["marker"]}).tables:
        rows = [row for row in block.rows if len(row) == block.width and all(cell.span == 1 for cell in row)]
        for column in rows if block.lists_measures else zip(*rows, strict=True):
            numbers = [text for cell in column if cell.align == "right" for text in (cell.text, *(cell.bounds or ()))]
            decimals = {len(found[1]) for text in numbers if (found := re.fullmatch(r"[+−]?[\d,]+\.(\d+)", text))}
            assert len(decimals) <= 1, (block.key, numbers)


@pytest.mark.parametrize(
    ("p", "printed"), [(1, ">0.99"), (0.9996, ">0.99"), (0.99, "0.990"), (0.0496, "0.0496"), (0.0004, "<0.001")]
)
def test_a_p_value_is_never_1(p, printed):
    assert p_value(p) == printed


def test_without_bands_nothing_speaks_of_them_and_the_leader_stays():
    config = CONFIG | {"bands": "none"}
    report = reportlib.build(config)
    assert [model.band for model in report.models] == [None, None]
    assert (report.leaders[0].name, report.leaders[0].metric) == ("Risk", "auc")
    assert not re.search(r"\b(Band|Poor|Fair|AUC scale|in the band)\b", all_text(config))


def test_a_band_cannot_be_gated_without_a_scale(tmp_path):
    with pytest.raises(reportlib.InputError, match="needs an AUC scale"):
        reportlib.build(CONFIG | {"preset": "clinical", "gates": ["band >= Poor"]})
    path = tmp_path / "config.yaml"
    path.write_text("preset: clinical\nbands: null\nmodels: [{name: m, counts: {tp: 4, fn: 1, fp: 1, tn: 4}}]")
    assert reportlib.build(path, tmp_path / "out").bands["Good"] == 0.9


def test_a_clinical_report_has_no_lessons_formulas_or_other_thresholds():
    config = CONFIG | {"preset": "clinical", "resamples": 200}
    text = all_text(config)
    assert "Treat all" in text
    assert not re.search(r"TP/\(|outranks|Each rate stands|laxer|Operating points|Matthews|Precision|Band", text)


@pytest.mark.parametrize(
    ("task", "lessons"),
    [
        ({"labels": ["a", "b"], "truth": "y_{label}"}, ["outranks a random"]),
        ({"truth": "kind"}, ["each is set against the rest"]),
    ],
)
def test_several_classes_or_labels_need_no_lessons_either(task, lessons):
    data = {
        "y_a": ILL,
        "y_b": ~ILL,
        "kind": np.resize(list("abc"), N),
        "p_a": RISK / 2,
        "p_b": RISK / 2,
        "p_c": 1 - RISK,
    }
    scores = {"score": "p_{label}"} if "labels" in task else {"scores": "p_{class}"}
    config = {"file": data, "models": [{"name": "m", **scores}], **task}
    explained, bare = all_text(config), all_text(config | {"preset": "ml"})
    assert all(lesson in explained and lesson not in bare for lesson in lessons)


def test_a_gate_on_each_label_speaks_of_labels():
    data = {"y_a": ILL, "y_b": ~ILL, "p_a": RISK, "p_b": RISK}
    config = {"file": data, "labels": ["a", "b"], "truth": "y_{label}", "gates": ["class.auc >= 0.6"]}
    text = all_text(config | {"models": [{"name": "m", "score": "p_{label}"}]})
    assert "for the label “b” (must be at least 0.6 for every label)" in text


def test_a_banks_report_treats_nobody():
    assert not re.search("treat", all_text(CONFIG | {"preset": "credit"}), re.IGNORECASE)


def test_operating_points_are_those_asked_for():
    model = {"name": "Marker", "score": "marker", "threshold": 40, "operating_points": [60, 20]}
    points = table(CONFIG | {"models": [model]}, "operating-points")
    assert texts(points.head[0]) == ["Threshold", "Sensitivity", "Specificity", "Precision", "NPV", "Selection rate"]
    for row, cut in zip(points.rows, [20, 60], strict=True):
        flagged = DATA["marker"] >= cut
        rates = [flagged[ILL], ~flagged[~ILL], ILL[flagged], ~ILL[~flagged], flagged]
        assert texts(row) == [f"≥ {cut}", *(f"{rate.mean():.3f}" for rate in rates)]


def test_a_given_cut_is_listed_on_every_data_set_and_a_rule_on_one():
    config = CONFIG | {"datasets": {"zq_cohort": ["zq_dev", "zq_test"]}, "operating_points": [0.3, "youden"]}
    rows = table(config | {"models": CONFIG["models"][:1]}, "operating-points").rows
    assert [row[0].text.split()[0] for row in rows].count("As") == 2
    assert sum("Youden" in row[0].text for row in rows) == 1


@pytest.mark.parametrize("points", [["baseline"], ["high"], list(range(41))])
def test_bad_operating_points_are_refused(points):
    with pytest.raises(reportlib.InputError, match=r"operating_points|not a threshold"):
        reportlib.build(CONFIG | {"operating_points": points})


def test_many_variables_with_no_gain_take_one_line():
    noise = {f"noise{number}": RANDOM.random(N) for number in range(12)}
    config = CONFIG | {"file": DATA | noise, "features": ["marker", *noise]}
    gains = table(config, "information-gain")
    assert [row[0].text for row in gains.rows] == ["marker"]
    assert gains.note.startswith("12 variables have a gain of 0: noise0, ")


NAMES = {name: name.removeprefix("zq_").title() for name in {*DATA, *np.concatenate([SITE, CLASS])} if "zq_" in name}
NAMES |= {"zq_ill": "Ill", "zq_well": "Well", "zq_dev": "Development", "zq_test": "Test", "zq_unsure": "Unsure"}
BROKEN_DOWN = {
    "groups": ["zq_site", ["zq_site", "smokes"]],
    "features": ["zq_site"],
    "where": {"zq_site": ["zq_north", "zq_south"]},
    "names": NAMES,
}
TWO_CLASSES = CONFIG | {"truth": "zq_state", "positive": "zq_ill", "gates": ["group.auc >= 0.7", "gap.tpr <= 0.01"]}
SEVERAL = {"file": DATA, "truth": "kind", "models": [{"name": "m", "predicted": "guess", "abstain": "zq_unsure"}]}


@pytest.mark.parametrize(
    "config",
    [
        TWO_CLASSES | {"slices": ["zq_site"], "preset": "fairness", "adverse": False, "fold": "zq_cohort"},
        TWO_CLASSES | {"datasets": {"zq_cohort": ["zq_dev", "zq_test"]}, "threshold": "youden", "tune_on": "zq_dev"},
        TWO_CLASSES | {"time": {"zq_seen": "month"}, "cluster": "zq_ward"},
        SEVERAL | {"gates": ["class.tpr >= 0.9"]},
        SEVERAL | {"positive": ["zq_b", "zq_c"], "negative": "zq_a"},
    ],
)
def test_no_stored_name_is_printed_and_report_json_has_no_other(config, tmp_path):
    config = config | BROKEN_DOWN
    assert re.findall(r".{0,40}zq_.{0,40}", all_text(config)) == []
    with_names, without = (reportlib.build(config | {"names": names}).to_dict() for names in (NAMES, None))
    assert json.dumps(with_names | {"provenance": None}) == json.dumps(without | {"provenance": None})


def test_a_classes_name_is_not_a_levels():
    config = CONFIG | {"groups": ["smokes"], "names": {1: "Ill", 0: "Well"}, "models": CONFIG["models"][:1]}
    assert texts(table(config, "matrix-risk").head[1]) == ["Estimated condition", "Ill", "Well"]
    assert [row[0].text for row in table(config, "groups-smokes").rows] == ["0", "1"]
    config["names"] |= {"smokes": {"name": "Smoker", 0: "No", 1: "Yes"}}
    rows = table(config, "groups-smoker").rows
    assert {row[0].text: row[1].text for row in rows}["Yes"] == str(DATA["smokes"].sum())


def test_an_ordinal_scores_levels_take_the_names_under_its_column():
    model = {"name": "Grade", "score": "grade", "threshold": "zq_high", "predicted": "smokes"}
    names = {"grade": {"zq_low": "Low", "zq_high": "High"}}
    text = all_text(CONFIG | {"models": [model], "order": {"grade": ["zq_low", "zq_high"]}, "names": names})
    assert "cut at High" in text
    assert "zq_" not in text


def test_a_shift_over_time_names_its_data_set():
    data = DATA | {"p": np.where(np.arange(N) % 3 == 2, RISK**6, RISK)}
    names = {"zq_seen": "Seen", "zq_cohort": {"name": "Cohort", "zq_dev": "Development"}}
    study = {"datasets": {"zq_cohort": ["zq_dev"]}, "time": {"zq_seen": "month"}, "names": names}
    text = all_text(CONFIG | study | {"file": data})
    assert "The scores have moved from those of Development as a whole in" in text
    assert "zq_" not in text


def test_a_unit_keeps_its_capitals():
    text = all_text(CONFIG | {"unit": "CT scan", "time": {"zq_seen": "month"}})
    assert set(re.findall("(?i)ct scans", text)) == {"CT scans"}


def test_periods_are_set_against_a_lone_data_set():
    config = CONFIG | {"time": {"zq_seen": "month"}, "datasets": {"zq_cohort": ["zq_dev"]}}
    assert reportlib.build(config).to_dict()["models"][0]["periods"][0]["metrics"]["psi"]["value"] > 0
    assert "have moved from those of zq_dev." in all_text(config)


def test_digits_hold_for_a_failed_gate_without_a_summary():
    config = CONFIG | {"models": CONFIG["models"][:1], "digits": 5, "sections": ["roc"], "gates": ["auc >= 0.99"]}
    assert f"AUC is {metrics.roc_auc_score(ILL, RISK):.5f} (must" in all_text(config)


def test_digits_hold_in_a_comment_on_features(tmp_path):
    config = {"file": DATA, "truth": "y", "features": ["marker"], "digits": 5, "formats": ["summary"]}
    gain = reportlib.build(config, tmp_path).to_dict()["features"][0]["gain"]
    assert f"| {gain:.5f} |" in (tmp_path / "summary.md").read_text("utf-8")


def test_two_classes_cannot_share_a_name():
    with pytest.raises(reportlib.InputError, match="would both be printed as 'Case'"):
        document(CONFIG | {"names": {0: "Case", 1: "Case"}})


@pytest.mark.parametrize(
    ("numbers", "printed"),
    [
        ((0.997, 0.98, 0.9995), "0.997 (0.980 to 1.000)"),
        ((0.98, 0.95, 0.997), "0.98 (0.95 to 1.00)"),
        ((0.9996, 0.9, 1.1), "1.00 (0.90 to 1.10)"),
        ((0.02, -0.0004, 0.04), "0.02 (0.00 to 0.04)"),
    ],
)
def test_with_few_digits_only_a_share_is_kept_from_1(numbers, printed):
    with printing_with(2):
        assert with_interval(Estimate(*numbers)) == printed


def test_differences_are_each_model_minus_the_reference():
    row = table(CONFIG | {"reference": "Risk"}, "comparisons").rows[0]
    assert row[0].text == "Noisy − Risk"
    difference = metrics.roc_auc_score(ILL, NOISY) - metrics.roc_auc_score(ILL, RISK)
    assert row[1].low < row[1].value == pytest.approx(difference)
    assert row[1].value < row[1].high < 0


def test_a_regression_on_its_own_rows_has_an_intercept_of_zero_and_no_exponent():
    fitted = sm.Logit(ILL, sm.add_constant(RISK)).fit(disp=0).predict()
    text = all_text({"file": {"y": ILL, "p": fitted}, "truth": "y", "models": [{"name": "m", "score": "p"}]})
    assert "Calibration intercept" in text and not re.search(r"\de−\d", text)
