"""What a clinical paper, a hiring audit and an audit of a risk score each say of groups, on simulated people."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit
from sklearn.metrics import confusion_matrix, roc_auc_score
from statsmodels.stats.proportion import proportion_confint

import reportlib
from tests.document.test_presentation import all_text, document, table, texts


def patients(rows=6000):
    """The risks are right. Large tumours have higher risks, which also vary more."""
    random = np.random.default_rng(3)
    is_large = random.random(rows) < 0.5
    risk = expit(np.where(is_large, random.normal(0.3, 1.5, rows), random.normal(-1.2, 0.5, rows))).round(3)
    return pd.DataFrame(
        {"y": 1 * (random.random(rows) < risk), "p": risk, "size": np.where(is_large, "large", "small")}
    )


def study(data, **keys):
    return {"file": data, "truth": "y", "groups": ["size"], "models": [{"name": "m", "score": "p"}]} | keys


def gaps(config):
    return [found.finding.metrics[0] for found in reportlib.build(config).findings if found.code == "group_gap"]


def test_a_sound_risk_model_is_left_in_peace_though_its_rates_and_aucs_differ():
    assert len(gaps(study(patients()))) == 2
    assert gaps(study(patients(), preset="clinical")) == []


def test_risks_that_rank_nothing_in_one_group_are_still_found():
    data = patients()
    is_large = data["size"] == "large"
    data.loc[is_large, "p"] = np.random.default_rng(1).permutation(data.p[is_large])
    assert gaps(study(data, preset="clinical")) == ["auc"]


def test_a_test_with_no_scores_has_only_its_rates_to_be_judged_by():
    data = patients().eval("call = 1 * (p > 0.3)")
    assert gaps(study(data, preset="clinical", models=[{"name": "m", "predicted": "call"}])) in (["tpr"], ["fpr"])


def test_the_expected_auc_is_that_of_outcomes_in_proportion_to_the_risks():
    data = patients(400).assign(w=np.tile([1, 2.5], 200))
    (model,) = reportlib.build(study(data, measures=["observed_expected"], weight="w")).models
    for name, rows in data.groupby("size"):
        weights = np.concatenate([rows.w * rows.p, rows.w * (1 - rows.p)])
        expected = roc_auc_score(np.repeat([1, 0], len(rows)), np.tile(rows.p, 2), sample_weight=weights)
        assert model.levels("size")[name].expected_auc == approx(expected)


def test_a_clinical_paper_has_one_table_for_each_column():
    data = patients(600)
    (found,) = document(study(data, preset="clinical", sections=["groups"])).tables
    assert texts(found.head[0]) == ["Level", "n", "Positives", "AUC", "O/E", "Sensitivity", "Specificity"]
    large = data[data["size"] == "large"]
    assert [cell.value for cell in found.rows[0][3:5]] == approx(
        [roc_auc_score(large.y, large.p), large.y.sum() / large.p.sum()]
    )


@pytest.mark.parametrize(
    ("shift", "code", "severity"), [(0.1, "near_chance", "warning"), (1.5, "worse_than_chance", "serious")]
)
@pytest.mark.parametrize("output", [{"score": "marker", "threshold": 0}, {"predicted": "call"}])
def test_only_a_model_that_is_surely_worse_than_chance_is_serious(shift, code, severity, output):
    truth = np.repeat([0, 1], 40)
    marker = np.tile(np.linspace(-2, 2, 40), 2) - shift * truth
    data = {"y": truth, "marker": marker, "call": 1 * (marker >= 0)}
    found = reportlib.build({"file": data, "truth": "y", "models": [{"name": "m"} | output]}).findings
    assert [(one.code, one.severity) for one in found if "chance" in one.code] == [(code, severity)]


def applicants(rows=2001):
    random = np.random.default_rng(5)
    sex = random.choice(["F", "M", None], rows, p=[0.45, 0.45, 0.1])
    race = random.choice(["A", "B", "C", None], rows, p=[0.6, 0.285, 0.015, 0.1])
    return pd.DataFrame({"sex": sex, "race": race, "points": random.integers(0, 40, rows) + 25 * (race == "C")})


def hiring(data, threshold):
    keys = {"preset": "fairness", "file": data, "labelled": False, "adverse": False, "min_group_size": 1}
    models = [{"name": "m", "score": "points", "threshold": threshold}]
    return keys | {"groups": ["sex", "race", ["sex", "race"]], "models": models}


@pytest.mark.parametrize("columns", [["sex"], ["race"], ["sex", "race"]])
@pytest.mark.parametrize("by_median", [False, True])
def test_a_hiring_audit_counts_the_unknown_and_takes_ratios_of_the_known(columns, by_median):
    data = applicants()
    found = table(hiring(data, {"top": 0.5} if by_median else 30), "-".join(["ratios", *columns]))
    selected = data.points > data.points.median() if by_median else data.points >= 30
    expected = selected.groupby([data[column] for column in columns]).agg(["size", "sum", "mean"])
    is_small = expected["size"] < 0.02 * len(data)
    expected["ratio"] = expected["mean"] / expected["mean"][~is_small].max()

    assert texts(found.head[0]) == ["Level", "n", "Selected", "Selection rate", "Impact ratio"]
    known = [row for row in found.rows if "(missing)" not in row[0].text]
    printed = [[1 if cell.text == "reference" else cell.value for cell in row[1:]] for row in known]
    assert np.array(printed) == approx(expected.to_numpy())
    assert [row[-1].text for row in found.rows[len(known) :]] == ["–"] * (len(columns) == 1)
    assert f"has no ratio, for {data[columns].isna().any(axis=1).sum()} rows" in found.note
    assert ("Under that share" in found.note) == is_small.any()
    assert ("scoring rate" in found.note) == by_median


def defendants(rows=4000):
    """A decile means the same in each group, but the groups differ in their deciles."""
    random = np.random.default_rng(7)
    group = random.choice(["A", "B", "C"], rows, p=[0.55, 0.445, 0.005])
    decile = 1 + random.binomial(9, random.beta(np.where(group == "A", 1.5, 0.7), 1.3))
    data = pd.DataFrame({"group": group, "decile": decile, "y": 1 * (random.random(rows) < 0.15 + 0.06 * decile)})
    keys = {"preset": "fairness", "file": data, "truth": "y", "adverse": True, "groups": ["group"]}
    return data, keys | {"models": [{"name": "m", "score": "decile", "threshold": 5}]}


def test_the_outcome_by_score_is_drawn_for_a_score_that_is_no_probability():
    data, config = defendants()
    (figure,) = [one for one in document(config).figures if one.key == "outcome-by-score-group"]
    assert [line.label for line in figure.chart.lines] == ["A", "B"]
    for line in figure.chart.lines:
        expected = data[data.group == line.label].groupby("decile").y.agg(["sum", "size", "mean"])
        assert (line.x, line.y) == (approx(list(expected.index)), approx(list(expected["mean"])))
        assert np.array(line.bounds) == approx(
            np.array(proportion_confint(expected["sum"], expected["size"], method="wilson"))
        )


def test_no_range_of_scores_is_small_and_strict_disclosure_has_none():
    _, config = defendants(300)
    for name, level in reportlib.build(config).models[0].levels("group").items():
        sizes = [one.n for one in level.by_score]
        assert min(sizes) >= 25 and sum(sizes) == level.n, name
    strict = reportlib.build(config | {"disclosure": "strict"})
    assert not any(level.by_score for level in strict.models[0].groups)


def test_beside_another_model_a_precision_says_whose_it_is():
    data, config = defendants()
    (model,) = config["models"]
    models = [model | {"name": f"From {cut}", "threshold": cut} for cut in (5, 8)]
    cut, stated = re.search(r"and the precision of From (\d) ([\d.]+)", all_text(config | {"models": models})).groups()
    assert stated == f"{data[data.decile >= int(cut)].groupby('group').y.mean().A:.3f}"


def test_a_gap_in_error_rates_comes_with_the_base_rates_and_the_precisions():
    data, config = defendants()
    base, precision = data.groupby("group").y.mean(), data[data.decile >= 5].groupby("group").y.mean()
    sentence = f"the base rate is {base.A:.3f} against {base.B:.3f}, and the precision {precision.A:.3f} against"
    assert f"{sentence} {precision.B:.3f}." in all_text(config)
    found = table(config, "groups-group")
    assert found.head[0][2].text == "Base rate" and [row[2].value for row in found.rows] == approx(list(base))


@pytest.mark.parametrize("keys", [{"reference_levels": {"group": "A"}}, {"gates": ["ratio.fpr < 2"]}])
def test_ratios_of_error_rates_are_given_on_request(keys):
    data, config = defendants()
    assert "errors-group" not in [one.key for one in document(config).tables]
    first, second = (
        confusion_matrix(rows.y, rows.decile >= 5, labels=[1, 0]) for _, rows in data[data.group < "C"].groupby("group")
    )
    ratios = (second[:, 0] / second.sum(axis=1)) / (first[:, 0] / first.sum(axis=1))
    assert [cell.value for cell in table(config | keys, "errors-group").rows[1][1:]] == approx(
        [*second.ravel(), *ratios]
    )
