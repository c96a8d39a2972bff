"""What the opening and the findings tell, and what they leave out. The data are simulated."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

import reportlib
from tests.designs import built
from tests.support import blank_pictures

RANDOM = np.random.default_rng(2)
RISK = expit(RANDOM.normal(-3.5, 1, 6000))
LOANS = pd.DataFrame(
    {"pd": RISK, "bad": RANDOM.random(6000) < RISK / 2, "noisy": expit(logit(RISK) + RANDOM.normal(0, 2, 6000))}
)
SCORECARD = {"preset": "credit", "file": LOANS, "truth": "bad", "models": [{"name": "m", "score": "pd"}]}


def opening(config):
    return built(config)[1].split("## Summary")[1].split("![")[0]


def test_a_scorecard_needs_no_cut_off():
    report, text = built(SCORECARD)
    assert "default_threshold" not in [finding.code for finding in report.findings]
    assert "score ≥ 0.5" not in text.split("## Methods")[0]


def test_failed_gates_do_not_crowd_out_a_ratio_that_is_clearly_off():
    text = opening(SCORECARD | {"gates": ["gini >= 0.9", "ks >= 0.9"], "watch": ["auc >= 0.95"]})
    assert f"observed-to-expected ratio is {LOANS.bad.sum() / RISK.sum():.3f}" in text


def test_the_table_of_differences_has_the_openings_sign():
    _, text = built(
        {"file": LOANS, "truth": "bad", "models": [{"name": name, "score": name} for name in ("noisy", "pd")]}
    )
    assert "with a difference of +" in text and "| pd − noisy<br>" in text


def test_a_score_at_the_threshold_fits_either_label():
    score = np.resize([0.2, 0.5, 0.5, 0.8], 100)
    result = reportlib.evaluate(np.resize([0, 1], 100), score, predicted=np.resize([0, 0, 1, 1], 100))
    assert result.label_check.disagree == 0


def test_a_tiny_group_that_fails_a_gate_does_not_hide_a_large_one():
    cells = [("A", 1, 600), ("A", 0, 400), ("B", 1, 350), ("B", 0, 650), ("C", 1, 3), ("C", 0, 8)]
    rows = pd.DataFrame(cells, columns=["race", "hired", "n"])
    config = {"preset": "fairness", "adverse": False, "file": rows, "labelled": False, "count": "n", "groups": "race"}
    config["models"] = [{"name": "m", "predicted": "hired"}]
    text = opening(config | {"gates": "ratio.selection_rate >= 0.8"})
    assert "0.583 for race “B” against “A” (must be at least 0.8 in every group). The worst of 2 breaches is" in text
    assert "is 0.455 for race “C”, with only 11 rows, against “A”." in text
    text = opening(config | {"gates": "ratio.selection_rate >= 0.5"})
    assert "is 0.455 for race “C”, with only 11 rows" in text and "impact ratio of 0.583" in text
    assert "at least 0.4 in every group (against “A”)." in opening(config | {"gates": "ratio.selection_rate >= 0.4"})


def test_a_file_of_the_checked_cases_is_enough_for_a_corrected_rate():
    truth = RANDOM.random(1000) < 0.4
    verdicts = pd.DataFrame({"id": range(1000), "verdict": truth ^ (RANDOM.random(1000) < 0.1)})
    checked = pd.DataFrame({"id": range(200), "y": truth[:200]})
    datasets = [{"name": "Checked", "file": checked}, {"name": "All", "labelled": False}]
    models = [{"name": "m", "file": verdicts, "predicted": "verdict"}]
    report = reportlib.build({"preset": "judge", "id": "id", "truth": "y", "datasets": datasets, "models": models})
    called = verdicts.verdict[:200]
    tpr, fpr = called[checked.y].mean(), called[~checked.y].mean()
    assert np.isclose(
        report.models[1].metrics["corrected_prevalence"].value, (verdicts.verdict.mean() - fpr) / (tpr - fpr)
    )
    assert not report.findings and report.models[0].dropped == 0


def test_of_one_kind_of_warning_the_opening_takes_the_leaders_on_held_out_rows():
    random = np.random.default_rng(0)
    risk = expit(random.normal(0, 1, 8000))
    stage, cohort = np.tile(["I", "II", "III", "IV"], 2000), np.repeat(["Fitted", "Tested"], 4000)
    shift = np.select([stage == "II", stage == "III"], [-0.7, 1.0])
    best = expit(logit(risk) + shift * (cohort == "Tested"))
    other = expit(logit(risk) * 0.6 + random.normal(0, 0.5, 8000) - shift)
    data = {"y": random.random(8000) < risk, "best": best, "other": other, "stage": stage, "cohort": cohort}
    datasets = [
        {"name": name, "where": {"cohort": name}, "apparent": name == "Fitted"} for name in ("Fitted", "Tested")
    ]
    models = [{"name": name, "score": name} for name in ("other", "best")]
    config = {"file": data, "truth": "y", "datasets": datasets, "groups": "stage", "models": models}
    first = opening(config | {"preset": "clinical", "intervals": None}).split("- **Warning, ")[1]
    assert first.startswith("best") and "Fitted" not in first.split("**")[0]
    assert "too high for “III”" in built(config)[1] and "They are also too low for “II”." in built(config)[1]


def test_methods_give_the_cut_that_stored_labels_agree_with():
    models = [{"name": "m", "score": "pd", "predicted": "called", "threshold": 0.05}]
    for cut, is_told in ((0.05, True), (0.1, False)):
        _, text = built({"file": LOANS.assign(called=cut <= RISK), "truth": "bad", "models": models})
        assert ("and agree with the scores cut at 0.05" in text) == is_told


def test_a_fairness_audit_without_groups_says_so():
    report, _ = built(SCORECARD | {"preset": "fairness", "adverse": True})
    assert any("nothing here is a fairness audit" in finding.message for finding in report.findings)


@blank_pictures()
def test_the_terminal_does_not_warn_of_what_failed_a_gate(cli, write):
    LOANS.to_csv("loans.csv")
    rules = "gates: [auc >= 0.99]\nwatch: [auc >= 0.999, gini >= 0.999]\n"
    _, said = cli("build", write("c.yaml", f"file: loans.csv\ntruth: bad\nmodels: [{{name: m, score: pd}}]\n{rules}"))
    assert "(auc >= 0.99)" in said and "(gini >= 0.999)" in said and "(auc >= 0.999)" not in said


def test_being_flagged_is_named_by_its_class_and_further_failures_repeat_no_number():
    cells = [("A", "deny", 100), ("A", "grant", 900), ("B", "deny", 400), ("B", "grant", 600)]
    rows = pd.DataFrame([*cells, ("C", "deny", 300), ("C", "grant", 700)], columns=["race", "decision", "n"])
    config = {"preset": "fairness", "adverse": True, "file": rows, "labelled": False, "count": "n", "groups": "race"}
    config |= {"positive": "deny", "gates": "ratio.selection_rate >= 0.8"}
    config |= {"models": [{"name": "m", "predicted": "decision"}], "sections": ["summary"]}
    _, text = built(config)
    assert "“B” rows are flagged as “deny” more often than “A” ones" in text
    further = text.split("### Further failures")[1].split("##")[0]
    assert f"{700 / 900:.3f} for race “C”" in further and f"{600 / 900:.3f}" not in further
