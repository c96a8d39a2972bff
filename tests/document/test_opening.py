"""The opening answers the config's question, names a planted problem, and then stops. All data are simulated."""

import json
import re
from itertools import takewhile

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit, softmax
from sklearn.metrics import f1_score, roc_auc_score

import reportlib
from reportlib import cli
from reportlib.document.blocks import Figure, Paragraph, Table, flattened
from tests.audit.studies import cases
from tests.document.test_presentation import document
from tests.golden.studies import STUDIES
from tests.support import page_text

TWO_MODELS = [{"name": "new", "score": "a"}, {"name": "old", "score": "b"}]


def config(data, **keys):
    return {"file": data, "truth": "y", "models": TWO_MODELS[:1], "sections": ["summary"], **keys}


def opening(keys):
    """As a file that is handed in has it."""
    blocks = takewhile(lambda block: not isinstance(block, Table | Figure), document(keys).blocks)
    paragraphs = [part for block in blocks for part in flattened(block) if isinstance(part, Paragraph)]
    return " ".join("".join(span.text for span in one.spans if not span.page_only) for one in paragraphs)


@pytest.mark.parametrize("name", STUDIES)
def test_it_is_short_and_names_no_key(name):
    text = opening(STUDIES[name]() | {"sections": ["summary"]})
    assert len(re.findall(r"\S*\w\S*", text)) <= 135 and "`" not in text


def test_each_failed_gate_is_named_first_with_its_number():
    data = cases(0)
    text = opening(config(data, gates=["auc >= 0.99", "n >= 500"]))
    assert text.startswith("2 of 2 gates failed.")
    assert f"AUC is {roc_auc_score(data.y, data.a):.3f} (must" in text and "rows is 200 (must" in text


def test_the_worst_failure_of_a_gate_gives_the_number():
    data = cases(0)
    text = opening(config(data, models=TWO_MODELS, gates=["auc >= 0.99"], watch=["n >= 500", "tpr >= 0.99"]))
    assert (
        f"For old, AUC is {roc_auc_score(data.y, data.b):.3f} (must be at least 0.99). Also breached for new." in text
    )
    assert "To watch. The table of limits also has 4 results in amber." in text


def test_the_opening_accounts_for_every_failure_and_calls_none_a_breach_that_was_not_measured():
    data = pd.concat([cases(0, part="test"), cases(1, part="live").assign(y=None)])
    datasets = [{"name": "test", "where": {"part": "test"}}, {"name": "live", "where": {"part": "live"}}]
    datasets[1]["labelled"] = False
    keys = config(data, models=TWO_MODELS, datasets=datasets)
    text = opening(keys | {"gates": ["auc >= 0.99", "tpr >= 0.99"]}).partition("On test")[0]
    assert text.startswith("2 of 2 gates failed. For old on test: AUC is")
    assert text.count("0.99). Also breached for new on test. It is undefined for every model on live.") == 2
    assert "fail" not in opening(keys | {"watch": ["auc >= 0.99"]})


def test_several_failed_gates_are_an_item_each():
    blocks = document(config(cases(0), gates=["auc >= 0.99", "n >= 500"])).blocks
    items = next(block.items for block in blocks if block.kind == "bullets")
    assert [item.spans[0].text.partition(" is ")[0] for (item,) in items] == ["AUC", "The number of rows"]


@pytest.mark.parametrize(
    ("gate", "remark"),
    [("period.auc >= 0.999", "only 4 positive rows"), ("period.tnr >= 0.999", ""), ("period.n >= 500", "")],
)
def test_a_large_level_says_when_it_has_few_of_the_class_that_its_measure_needs(gate, remark):
    data = cases(0).sort_values("y").reset_index(drop=True).assign(day="2024-01-15")
    data = data.iloc[: (data.y == 0).sum() + 4].assign(a=lambda rows: np.resize([0.2, 0.7, 0.4], len(rows)))
    later = cases(1).assign(day="2024-02-15", a=lambda rows: rows.y * 0.8 + 0.1)
    text = opening(config(pd.concat([data, later]), time={"day": "month"}, gates=[gate]))
    assert "".join(re.findall(r"“2024-01”, with (only [^(]+) \(must", text)) == remark and "“2024-01”" in text


def test_a_failure_on_few_events_is_told_last_and_a_gap_names_each_column_that_breaches():
    data = cases(0, 2000).assign(site="large")
    data.loc[np.flatnonzero(data.y == 0)[:40], "site"] = "small"
    data.loc[np.flatnonzero((data.y == 1) & (data.a < 0.5))[:5], "site"] = "small"
    keys = config(data, groups=["site", "sex"], gates=["group.tpr >= 0.1", "gap.fpr <= 0.0001"])
    text = opening(keys)
    assert text.index("2 breaches (also by ") < text.index("“small”, with only 5 positive rows (must")
    assert "TPR 0.000 < 0.100, on only 5 positive rows" in reportlib.build(keys).gates[0].message


def test_a_level_without_a_positive_is_said_to_have_none():
    data = cases(0, 2000).assign(site="large")
    data.loc[np.flatnonzero((data.y == 0) & (data.a > 0.5))[:40], "site"] = "small"
    keys = config(data, groups=["site"], gates=["group.observed_expected >= 0.5"])
    assert "“small”, with no positive rows (must" in opening(keys)


def test_gates_on_some_models_do_not_pass_for_all():
    models = [TWO_MODELS[0] | {"gates": ["auc >= 0.5", "n >= 9"]}, TWO_MODELS[1]]
    assert "All gates passed. For new, AUC is" in opening(config(cases(0), models=models, preset="credit"))


def test_a_gate_is_listed_as_passed_only_if_every_model_passes_it():
    data = cases(0)
    between = np.mean([roc_auc_score(data.y, data[name]) for name in "ab"])
    text = page_text(config(data, models=TWO_MODELS, gates=[f"auc >= {between:.3f}", "n >= 9"], sections="summary"))
    assert "1 of 2 gates failed." in text and "Passed gates For every model, the number of rows is at least 9." in text


def test_a_measured_breach_is_told_before_a_level_that_could_not_be_judged():
    data = cases(0).assign(site=np.resize(["x", "y"], 200))
    data.loc[np.flatnonzero(data.y == 0)[:20], "site"] = "no positives"
    text = opening(config(data, groups="site", gates=["group.tpr >= 0.999"]))
    assert re.search(r"sensitivity is 0\.\d+ for site “[xy]” \(must .* of 2 breaches.*\. Not judged in full\.", text)


def test_a_scorecard_whose_gate_fails_still_tells_a_slope_that_is_clearly_off():
    random = np.random.default_rng(0)
    log_odds = random.normal(0, 1, 2000)
    data = {"y": random.random(2000) < expit(log_odds), "a": expit(2 * log_odds)}
    gates = [f"{key} >= 0.99" for key in ("auc", "gini", "ks", "tpr")]
    slope = re.search(r"and calibration slope ([\d.]+)", opening(config(data, preset="credit", gates=gates)))
    assert float(slope[1]) == pytest.approx(0.5, abs=0.06)


def test_a_margin_is_the_question():
    text = opening(config(cases(0, 2000), models=TWO_MODELS, reference="old", margin={"auc": 0.05}))
    assert text.startswith("At a margin of 0.05 in AUC, non-inferiority to old is shown for new, with a difference of")


def test_a_fall_too_small_for_a_finding_is_given_and_not_denied():
    first, later = cases(1, 6000, part="dev"), cases(2, 6000, separation=1.43, part="later")
    keys = config(pd.concat([first, later]), datasets={"part": ["dev", "later"]}, measures=["auc", "gini"])
    before, after = (2 * roc_auc_score(rows.y, rows.a) - 1 for rows in (first, later))
    assert "performance_drop" not in [finding.code for finding in reportlib.build(keys).findings]
    assert (
        f"Gini goes from {before:.3f} on dev to {after:.3f} on later, a difference of −{before - after:.3f}"
        in opening(keys)
    )


def test_a_split_result_is_told_as_split():
    random = np.random.default_rng(0)
    truth = random.random((1500, 2)) < 0.3
    scores = {
        "timid": expit(2 * truth + random.normal(-3, 1, truth.shape)),
        "rough": expit(1.5 * truth + random.normal(-1, 1, truth.shape)),
    }
    data = {
        f"{name}_{label}": values[:, place]
        for name, values in (scores | {"y": truth}).items()
        for place, label in enumerate("uv")
    }
    models = [{"name": name, "score": name + "_{label}"} for name in scores]
    text = opening(config(data, truth="y_{label}", labels=["u", "v"], models=models))
    timid, rough = (f1_score(truth, score >= 0.5, average="micro") for score in scores.values())
    assert "clearly ahead of rough" in text and re.search(
        rf"F1 it is clearly behind rough, by {rough - timid:.2f}"[:-1], text
    )


@pytest.mark.parametrize(("measures", "is_told"), [(["auc", "tnr"], True), (["auc", "gini"], False)])
def test_a_loss_at_the_threshold_is_told_only_beside_a_table_of_rates(measures, is_told):
    data = cases(0, 2000).assign(
        b=lambda rows: (rows.a + rows.b * 3) / 5, a=lambda rows: (rows.a + rows.b) ** 0.5 / 1.42
    )
    assert (
        "specificity it is clearly behind" in opening(config(data, models=TWO_MODELS, measures=measures))
    ) == is_told


def test_a_collapse_has_its_date():
    quarters = [
        cases(number, 800, separation=1.5 * (number < 2), day=f"2024-{3 * number + 1:02}-01") for number in range(4)
    ]
    assert "fell around 2024-Q3" in opening(config(pd.concat(quarters), time={"day": "quarter"}))


@pytest.mark.parametrize("keys", [{}, {"preset": "clinical", "resamples": 100}])
def test_lost_rows_come_before_other_warnings(keys):
    data = cases(0, 1000)
    data["a"] = expit(3 * logit(data.a)).mask(data.index < 410)
    assert re.search(
        r"Warning\. Missing values or unmatched ids cost 410 of 1,000 \w+ \(41%\)",
        opening(config(data, missing="drop", **keys)),
    )


def test_a_default_threshold_that_misses_nearly_all_is_one_warning():
    data = cases(0, 600)
    data["a"] = expit(logit(data.a) - 3)
    missed = (data.a < 0.5)[data.y == 1]
    assert f"the default threshold, the model misses {missed.mean():.0%} of the {len(missed)} rows" in opening(
        config(data)
    )
    assert "default_threshold" not in [
        finding.code for finding in reportlib.build(config(data, threshold=0.5)).findings
    ]


def test_one_cause_is_one_warning_on_the_page_and_in_the_terminal(write, capsys):
    data = cases(0, 400, part=np.resize(["dev", "test"], 400))
    data.loc[:99, "y"] = None
    keys = config(data, models=TWO_MODELS, missing="drop", datasets={"part": ["dev", "test"]})
    assert opening(keys).count("Missing values or unmatched ids") == 1
    data.to_csv("a.csv")
    write("a.yaml", json.dumps(keys | {"file": "a.csv", "formats": ["json"]}))
    cli.main(["build", "a.yaml"])
    assert capsys.readouterr().out.count("Missing values or unmatched ids") == 1


def test_a_watch_limit_is_named_unless_its_gate_failed():
    keys = config(cases(0), watch=["auc >= 0.99"])
    assert re.search(r"To watch\. For new, AUC is 0\.\d+ \(should be at least 0\.99\)", opening(keys))
    assert "To watch" not in opening(keys | {"gates": ["auc >= 0.98"]})


def risks(cells, **keys):
    """A clinical study with these numbers of TP, FN, FP and TN at a threshold of 0.25, whose odds are a third."""
    data = {"y": np.repeat([1, 1, 0, 0], cells), "a": np.repeat([0.4, 0.2, 0.3, 0.1], cells)}
    return config(data, preset="clinical", resamples=100, **{"threshold": 0.25} | keys)


@pytest.mark.parametrize(
    ("cells", "verdict"),
    [
        ((200, 200, 300, 300), "treating all has a higher net benefit (0.200) than new (0.100)."),
        ((290, 110, 300, 300), "treating all has a higher net benefit (0.200) than new (0.190), though not clearly."),
        ((50, 50, 300, 600), "treating none has a higher net benefit (0.000) than new (−0.050)."),
    ],
)
def test_it_says_when_no_model_does_better_at_the_threshold(cells, verdict):
    assert f"At a threshold of 25%, {verdict}" in opening(risks(cells))


def test_the_threshold_of_logits_is_a_risk_too():
    keys = risks((200, 200, 300, 300), score_type="logit", threshold=float(logit(0.25)))
    keys["file"]["a"] = logit(keys["file"]["a"])
    assert "At a threshold of 25%, treating all has a higher net benefit (0.200) than new (0.100)." in opening(keys)


@pytest.mark.parametrize(
    ("cells", "keys"),
    [
        ((350, 50, 300, 300), {}),
        ((300, 100, 300, 300), {}),  # a tie
        ((200, 200, 300, 300), {"threshold": None}),
        ((200, 200, 300, 300), {"prevalence": [0.05]}),
    ],
)
def test_net_benefit_is_left_out_if_the_model_has_it_or_the_config_does_not_ask(cells, keys):
    assert "net benefit" not in opening(risks(cells, **keys))


@pytest.mark.parametrize("noise", [0, 1.5])
def test_a_crowded_opening_tells_a_shift_only_if_it_is_a_fall(noise, monkeypatch):
    monkeypatch.setattr("reportlib.document.opening.WORDS", 30)
    random = np.random.default_rng(2)
    risk = expit(random.normal(0, 1.5, 400))
    first = pd.DataFrame({"y": random.random(400) < risk, "a": risk, "set": "dev"})
    later = first.assign(set="later", a=expit(logit(risk) + noise * random.normal(0, 0.6, 400)))
    fall = roc_auc_score(first["y"], first["a"]) - roc_auc_score(later["y"], later["a"])
    text = opening(config(pd.concat([first, later]), datasets={"set": ["dev", "later"]}))
    assert ("Its AUC goes from" in text) == (fall > 0.01) == bool(noise)


def test_models_that_are_level_in_accuracy_but_err_on_other_classes_do_not_read_alike():
    truth = np.arange(200) < 100
    strict = np.where(np.isin(np.arange(200), range(14)), False, truth)
    lax = np.where(np.isin(np.arange(200), [*range(20, 27), *range(100, 110)]), ~truth, truth)
    models = [{"name": name, "predicted": name} for name in ("strict", "lax")]
    text = opening(config({"y": truth, "strict": strict, "lax": lax}, models=models))
    assert "cannot be told apart from lax" in text and "In specificity it is clearly ahead of lax, by 0.100" in text
    assert "; in sensitivity the difference is −0.070" in text


def test_a_change_from_the_baseline_is_ranked_only_within_its_data_set():
    data = pd.concat([cases(1, part="dev"), cases(2, part="later")])
    keys = config(data, models=TWO_MODELS, datasets={"part": ["dev", "later"]})
    reportlib.build(keys | {"formats": ["json"]}, "before")
    assert "The least favourable change in AUC on later is for " in opening(keys | {"baseline": "before/report.json"})


def test_a_change_or_a_shift_in_scores_that_fails_a_gate_is_told_once():
    first, later = cases(1, 3000, part="dev"), cases(2, 3000, part="later")
    keys = config(pd.concat([first, later.assign(a=later.a / 2)]), datasets={"part": ["dev", "later"]})
    assert "distributed otherwise" in opening(keys | {"preset": "credit"})
    assert opening(keys | {"preset": "credit", "gates": ["psi <= 0.25"]}).count("PSI") == 1
    reportlib.build(config(first, formats=["json"]), "before")
    keys = config(cases(1, 3000, separation=0.8), baseline="before/report.json")
    assert "in the baseline, and is" in opening(keys)
    assert "in the baseline, and is" not in opening(keys | {"gates": ["change.auc >= -0.01"]})


def test_a_class_that_is_mostly_missed_is_named_beside_a_larger_confusion():
    cells = {"aa": 1700, "bb": 600, "ba": 400, "cc": 80, "ca": 160, "cb": 160}
    truth, calls = zip(*cells, strict=True)
    data = {"y": truth, "call": calls, "n": list(cells.values())}
    text = opening(config(data, count="n", models=[{"name": "m", "predicted": "call"}]))
    assert "it took 400 of 1,000 “b” rows (40%) for “a”. Its recall for “c” is only 20%." in text


def test_a_fall_that_fails_a_gate_is_told_once():
    first, later = cases(1, 3000, part="dev"), cases(2, 3000, separation=0.8, part="later")
    keys = config(pd.concat([first, later]), datasets={"part": ["dev", "later"]}, gates=["shift.auc >= -0.05"])
    fall = roc_auc_score(first.y, first.a) - roc_auc_score(later.y, later.a)
    assert opening(keys).count(f"−{fall:.3f}") == 1


@pytest.mark.parametrize(("sharpness", "is_told"), [(1, False), (5, True)])
def test_a_large_calibration_error_of_several_classes_is_told(sharpness, is_told):
    random = np.random.default_rng(0)
    logits = random.normal(size=(2000, 3))
    truth = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)  # so their softmax is calibrated
    data = dict(zip(["p0", "p1", "p2"], softmax(sharpness * logits, axis=1).T, strict=True)) | {"y": truth}
    text = opening(config(data, models=[{"name": "m", "scores": "p{class}"}]))
    assert ("Its expected calibration error is 0.2" in text) == is_told
