"""Several labels a case, against scikit-learn and the jackknife."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import sparse
from sklearn import metrics as sk
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

import reportlib
from reportlib import evaluate
from tests.support import blank_pictures

LABELS = ["cat", "dog", "owl", "eel"]
approx = partial(pytest.approx, rel=1e-9)


def simulate(seed=0, rows=300, strength=1.5):
    """Labels and errors that are correlated within a case. The truth does not depend on `strength`."""
    random = np.random.default_rng(seed)
    truth = random.normal(size=(rows, 1)) + random.normal(size=(rows, 4)) > [0, 0.6, 1.2, 1.6]
    noise = np.random.default_rng([seed, int(strength * 10)])
    logit = strength * (2 * truth - 1) + noise.normal(size=(rows, 1)) + noise.normal(size=(rows, 4))
    return truth, (1 / (1 + np.exp(-logit))).round(3)


def expected(truth, score, called=None, weight=None):
    called = score >= 0.5 if called is None else called
    return {
        "micro_f1": sk.f1_score(truth, called, average="micro", sample_weight=weight),
        "macro_f1": sk.f1_score(truth, called, average="macro", sample_weight=weight, zero_division=np.nan),
        "micro_recall": sk.recall_score(truth, called, average="micro", sample_weight=weight),
        "micro_precision": sk.precision_score(truth, called, average="micro", sample_weight=weight),
        "hamming_loss": np.average((truth != called).mean(axis=1), weights=weight),
        "accuracy": sk.accuracy_score(truth, called, sample_weight=weight),
        "auc": sk.roc_auc_score(truth, score, sample_weight=weight),
        "average_precision": sk.average_precision_score(truth, score, sample_weight=weight),
    }


def values(metrics):
    return {key: estimate.value for key, estimate in metrics.items() if key != "psi"}


def frame(truth, **scores):
    columns = dict(zip(LABELS, truth.T.astype(int), strict=True))
    for name, score in scores.items():
        columns |= {f"{name}_{label}": column for label, column in zip(LABELS, score.T, strict=True)}
    return pd.DataFrame(columns)


def as_lists(flags):
    return [[label for label, has in zip(LABELS, row, strict=True) if has] for row in flags]


def config(table, models="p", **keys):
    table.to_csv("rows.csv", index=False)
    if isinstance(models, str):
        models = [{"name": name, "score": name + "_{label}"} for name in models]
    keys = {"file": "rows.csv", "labels": LABELS, "truth": "{label}", "models": models, **keys}
    return yaml.safe_dump({key: value for key, value in keys.items() if value is not None})


def jackknife_se(measure, rows):
    left_out = np.array([measure(np.delete(np.arange(rows), row)) for row in range(rows)])
    return left_out.std() * np.sqrt(rows - 1)


def f1_of(truth, called, axis):
    return np.mean(2 * (truth & called).sum(axis) / (truth.sum(axis) + called.sum(axis)))


@pytest.mark.parametrize("weighted", [False, True])
def test_measures_are_scikit_learns(weighted):
    truth, score = simulate()
    weight = np.random.default_rng(1).uniform(0.5, 3, len(truth)) if weighted else None
    result = evaluate(truth, score, labels=LABELS, weight=weight)
    assert values(result.metrics) == approx(expected(truth, score, weight=weight))
    for label, real, scores in zip(result.classes, truth.T, score.T, strict=True):
        assert label.positives == real.sum()
        assert label.metrics["auc"].value == approx(sk.roc_auc_score(real, scores, sample_weight=weight))
        assert label.metrics["f1"].value == approx(sk.f1_score(real, scores >= 0.5, sample_weight=weight))
        assert label.metrics["brier"].value == approx(sk.brier_score_loss(real, scores, sample_weight=weight))


def test_standard_errors_take_the_case_as_the_unit():
    truth, score = simulate(rows=200)
    metrics, called = evaluate(truth, score, labels=LABELS).metrics, score >= 0.5

    def mean_auc(rows):
        pairs = [np.subtract.outer(s[y], s[~y]) for y, s in zip(truth[rows].T, score[rows].T, strict=True)]
        return np.mean([np.mean((gaps > 0) + (gaps == 0) / 2) for gaps in pairs])

    measures = {
        "micro_f1": lambda rows: f1_of(truth[rows], called[rows], None),
        "macro_f1": lambda rows: f1_of(truth[rows], called[rows], 0),
        "auc": mean_auc,
    }
    for key, measure in measures.items():
        assert metrics[key].se == pytest.approx(jackknife_se(measure, 200), rel=0.03)


def test_copies_of_a_label_add_no_certainty():
    truth, score = simulate(rows=2000)
    real, scores = truth[:, 0], score[:, 0]
    metrics = evaluate(np.tile(real, (4, 1)).T, np.tile(scores, (4, 1)).T, labels=LABELS).metrics
    errors = real != (scores >= 0.5)
    loss, recall = metrics["hamming_loss"], metrics["micro_recall"]
    assert (loss.low, loss.high) == pytest.approx(proportion_confint(errors.sum(), 2000, method="wilson"), abs=2e-4)
    found = proportion_confint((real & ~errors).sum(), real.sum(), method="wilson")
    assert (recall.low, recall.high) == pytest.approx(found, abs=3e-4)


def test_counts_are_copies_and_clusters_of_copies_add_nothing():
    truth, score = simulate()
    twice = np.tile(truth, (2, 1)), np.tile(score, (2, 1))
    counted = evaluate(truth, score, labels=LABELS, count=[2] * 300).metrics
    copied = evaluate(*twice, labels=LABELS).metrics
    clustered = evaluate(*twice, labels=LABELS, cluster=[*range(300)] * 2).metrics
    for key, once in evaluate(truth, score, labels=LABELS).metrics.items():
        assert (counted[key].low, counted[key].high) == approx((copied[key].low, copied[key].high))
        assert clustered[key].high - clustered[key].low == pytest.approx(once.high - once.low, rel=0.1)


FORMS = {
    "python": as_lists,
    "json": lambda flags: map(json.dumps, as_lists(flags)),
    "semicolons": lambda flags: map(";".join, as_lists(flags)),
    "indicators": lambda flags: flags.astype(int).tolist(),
    "booleans": lambda flags: flags.tolist(),
    "numpy": lambda flags: map(str, flags.astype(float)),
}


@pytest.mark.parametrize("form", FORMS)
def test_columns_of_lists(audit, form):
    truth, score = simulate()
    table = pd.DataFrame({"y": list(FORMS[form](truth)), "c": list(FORMS[form](score >= 0.7)), "p": score.tolist()})
    (model,) = audit(config(table, [{"name": "m", "predicted": "c", "score": "p"}], truth="y")).models
    assert values(model.metrics) == approx(expected(truth, score, score >= 0.7))


@pytest.mark.parametrize("form", [as_lists, sparse.csr_matrix, np.ndarray.tolist, frame, pd.DataFrame])
def test_evaluate_takes_the_usual_forms(form):
    truth, score = simulate()
    reordered = pd.DataFrame(score, columns=LABELS)[LABELS[::-1]]
    assert values(evaluate(form(truth), reordered, labels=LABELS).metrics) == approx(expected(truth, score))


def test_logits_are_cut_at_zero():
    truth, score = simulate()
    result = evaluate(truth, (score - 0.5) * 8, labels=LABELS, score_type="logit")
    assert values(result.metrics) == approx(expected(truth, score))
    brier = sk.brier_score_loss(truth[:, 0], 1 / (1 + np.exp(4 - 8 * score[:, 0])))
    assert result.classes[0].metrics["brier"].value == approx(brier)


def test_a_rule_picks_each_labels_threshold_and_is_cross_validated():
    truth, score = simulate()
    result = evaluate(truth, score, labels=LABELS, threshold={"sensitivity": 0.9})
    thresholds = []
    for real, scores in zip(truth.T, score.T, strict=True):
        _, tpr, cuts = sk.roc_curve(real, scores, drop_intermediate=False)
        thresholds.append(cuts[np.argmax(tpr >= 0.9)])
    assert [label.threshold for label in result.classes] == thresholds
    assert values(result.metrics) == approx(expected(truth, score, score >= thresholds))
    alone = [evaluate(*one, threshold={"sensitivity": 0.9}) for one in zip(truth.T, score.T, strict=True)]
    held_out = [label.cross_validated.metrics["f1"].value for label in alone]
    assert result.reported_metrics["macro_f1"].value == approx(np.mean(held_out))


def test_thresholds_are_held_on_other_datasets_and_periods(audit):
    truth, score = simulate(rows=400)
    table = frame(truth, p=score).assign(site=["a", "b"] * 200, day=np.repeat(["2024-01-05", "2024-02-05"], 200))
    keys = {"datasets": {"site": ["a", "b"]}, "threshold": "youden", "tune_on": "a", "time": {"day": "month"}}
    first, later = audit(config(table, **keys)).models
    called = score >= [label.threshold for label in first.classes]
    assert later.cross_validated is None
    assert values(later.metrics) == approx(expected(truth[1::2], score[1::2], called[1::2]))
    assert values(later.periods[1].metrics) == approx(expected(truth[201::2], score[201::2], called[201::2]))
    assert later.shift["auc"].value == approx(later.metrics["auc"].value - sk.roc_auc_score(truth[::2], score[::2]))


def test_means_over_different_labels_are_not_compared(audit):
    truth, score = simulate()
    truth[150:, 3], score[150:, 3] = False, 0.1
    other = score.copy()
    other[-1, 3] = 0.9  # one false alarm brings the absent label into macro F1
    table = frame(truth, p=score, q=other).assign(site=np.repeat(["a", "b"], 150))
    report = audit(config(table, "pq", datasets={"site": ["a", "b"]}, gates=["shift.auc >= -1"]))
    assert [pair.metrics["macro_f1"].value for pair in report.comparisons] == [0, None]
    assert report.models[2].shift["micro_f1"].value is not None
    assert not report.passed and "over different classes" in report.gates[0].message


@pytest.mark.parametrize("keys", [{"paired": False}, {"run": "seed", "threshold": "youden"}, {"cluster": "seed"}])
def test_every_section_is_written_even_where_no_case_has_a_label(cli, write, tmp_path, keys):
    truth, score = simulate(rows=80)
    table = frame(truth & False, p=score, q=score / 9).assign(seed=[0, 1] * 40, day="2024-01-05", sex=[*"ffmm"] * 20)
    keys = {"id": "id", "groups": ["sex"], "time": {"day": "month"}, "formats": ["md"], **keys}
    write("audit.yaml", config(table.assign(id=np.arange(80) // (2 if "run" in keys else 1)), "pq", **keys))
    assert cli("build", "audit.yaml", "-o", "out")[0] == 0
    assert "No case has “cat”, “dog”, “owl” or “eel”" in (tmp_path / "out/report.md").read_text()


def test_a_period_awaiting_its_truth_has_only_stability(audit):
    truth, score = simulate()
    table = frame(truth, p=score).assign(day=np.repeat(["2024-01-05", "2024-02-05"], 150)).astype(object)
    table.loc[150:, LABELS] = None
    (model,) = audit(config(table, time={"day": "month"})).models
    assert values(model.metrics) == approx(expected(truth[:150], score[:150]))
    assert list(model.periods[1].metrics) == ["psi"]


def test_runs_are_averaged(audit):
    (truth, score), (_, other) = simulate(), simulate(strength=1)
    table = pd.concat([frame(truth, p=p).assign(id=range(300), seed=seed) for seed, p in enumerate([score, other])])
    (model,) = audit(config(table, id="id", run="seed")).models
    runs = expected(truth, score), expected(truth, other)
    assert model.n == 300
    assert values(model.metrics) == approx({key: (runs[0][key] + runs[1][key]) / 2 for key in runs[0]})


def test_paired_comparisons(audit):
    (truth, score), (_, other) = simulate(rows=200), simulate(rows=200, strength=1)
    (pair,) = audit(config(frame(truth, p=score, q=other), "pq")).comparisons
    first, second = expected(truth, score), expected(truth, other)
    assert values(pair.metrics) == approx({key: first[key] - second[key] for key in pair.metrics})
    for key, axis in {"micro_f1": None, "macro_f1": 0}.items():

        def difference(rows, axis=axis):
            return f1_of(truth[rows], score[rows] >= 0.5, axis) - f1_of(truth[rows], other[rows] >= 0.5, axis)

        assert pair.metrics[key].se == pytest.approx(jackknife_se(difference, 200), rel=0.03)
    right = [((one >= 0.5) == truth).all(axis=1) for one in (score, other)]
    assert pair.metrics["accuracy"].p == approx(mcnemar(sk.confusion_matrix(*right)).pvalue)


def test_groups_gaps_and_small_levels():
    truth, score = simulate()
    site = np.array(["north"] * 150 + ["south"] * 147 + ["tiny"] * 3)
    result = evaluate(truth, score, labels=LABELS, groups={"site": site})
    north, south = (expected(truth[site == name], score[site == name]) for name in ("north", "south"))
    assert [values(level.metrics) for level in result.groups] == [approx(north), approx(south)]
    assert {gap.metric: gap.difference.value for gap in result.gaps} == approx(
        {key: abs(north[key] - south[key]) for key in ("micro_recall", "micro_precision", "hamming_loss")}
    )
    assert "tiny" not in json.dumps(result.to_dict())


def test_faults_of_single_labels_are_named_and_fail_gates():
    truth, score = simulate()
    truth[:, 3], score[:, 3] = False, 0.1
    truth[20:, 2], score[:, 2] = False, score[:, 2] / 3
    score[:, 1] = 1 - score[:, 1]
    gates = ["class.auc >= 0", "recall >= 0", "gap.accuracy <= 1", "group.micro_f1 >= 0", "gap.hamming_loss <= 1"]
    result = evaluate(truth, score, labels=LABELS, gates=gates, groups=["a", "b"] * 150)
    said = {(finding.code, name) for finding in result.findings for name in LABELS if name in finding.message}
    assert said >= {
        ("few_events", "eel"),
        ("few_events", "owl"),
        ("never_predicted", "owl"),
        ("worse_than_chance", "dog"),
    }
    assert {name for code, name in said if code != "miscalibrated"} == {"dog", "owl", "eel"}
    assert result.metrics["auc"].value == approx(sk.roc_auc_score(truth[:, :3], score[:, :3]))
    assert result.metrics["macro_f1"].value == approx(sk.f1_score(truth[:, :3], score[:, :3] >= 0.5, average="macro"))
    assert [gate.passed for gate in result.gates] == [False, False, False, True, True]
    assert result.gates[0].message.startswith("Label “eel”: AUC is undefined")


def test_baseline_and_verify(cli, write, audit):
    (truth, score), (_, other) = simulate(), simulate(strength=1)
    write("old.yaml", config(frame(truth, p=score), formats=["json"]))
    assert cli("build", "old.yaml", "-o", "old")[0] == 0
    assert cli("verify", "old.yaml", "old")[0] == 0
    report = audit(config(frame(truth, p=other), baseline="old/report.json", gates=["change.macro_f1 >= -0.01"]))
    change = next(change.change for change in report.changes if change.metric == "macro_f1")
    assert change == approx(expected(truth, other)["macro_f1"] - expected(truth, score)["macro_f1"])
    assert not report.passed


def test_a_submission_may_name_its_scores_as_the_truth_is_named(audit, refusal):
    truth, score = simulate()
    pd.DataFrame(score, columns=LABELS).assign(id=range(300))[::-1].to_csv("submission.csv", index=False)
    table, model = frame(truth).assign(id=range(300)), {"name": "m", "score": "{label}"}
    (result,) = audit(config(table, [{**model, "file": "submission.csv"}], id="id")).models
    assert values(result.metrics) == approx(expected(truth, score))
    assert "both truth and score" in refusal(config(table, [model]))


def test_files_must_agree_on_lists(refusal):
    truth, score = simulate()
    table = pd.DataFrame({"id": range(300), "y": as_lists(truth), "p": score.tolist()})
    table.assign(y=[["owl"], *as_lists(truth)[1:]]).to_csv("other.csv", index=False)
    models = [{"name": "m", "file": "other.csv", "score": "p"}]
    assert "The files differ for" in refusal(config(table, models, truth="y", id="id"))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"labels": None, "truth": "y", "models": [{"name": "m", "predicted": "y"}]}, "name them all under `labels`"),
        ({"labels": None}, "stands for each of `labels`"),
        ({"labels": LABELS[:3], "truth": "y"}, "holds 'eel', which is not among `labels`"),
        ({"labels": LABELS[:3], "models": [{"name": "m", "score": "p"}]}, "names 3 labels, and each cell holds 4"),
        ({"labels": [*LABELS, "ant"]}, "there is no column 'ant'"),
        ({"truth": "p_{label}", "models": [{"name": "m", "score": "p"}]}, "If these are scores"),
        ({"slices": ["cat"]}, "`slices` needs one outcome"),
        ({"score_type": "value"}, "no default threshold"),
        ({"models": [{"name": "m", "scores": "p"}]}, "`scores` cannot go with `labels`"),
    ],
)
def test_refusals(refusal, keys, message):
    truth, score = simulate()
    assert message in refusal(config(frame(truth, p=score).assign(y=as_lists(truth), p=score.tolist()), **keys))


@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist])
def test_a_missing_label_stops_the_build_and_a_case_with_none_is_dropped(form):
    truth, score = simulate()
    with_gap = truth.astype(float)
    with_gap[0, 2] = np.nan
    with pytest.raises(reportlib.InputError, match=r"`truth`( 'owl')?, row 1: the value is missing"):
        evaluate(form(with_gap), score, labels=LABELS)
    with_gap[0] = np.nan
    result = evaluate(form(with_gap), score, labels=LABELS, missing="drop")
    assert values(result.metrics) == approx(expected(truth[1:], score[1:]))


def test_the_page_shows_each_label_and_says_how_it_was_measured(cli, write, tmp_path):
    (truth, score), (_, other) = simulate(), simulate(strength=1)
    write("audit.yaml", config(frame(truth, p=score, q=other), "pq", formats=["md"]))
    status, printed = cli("build", "audit.yaml", "-o", "out")
    page, wanted = (tmp_path / "out/report.md").read_text(), expected(truth, score)
    assert status == 0 and f"macro F1 {wanted['macro_f1']:.3f}" in printed
    assert f"has the highest mean AUC, {wanted['auc']:.3f}" in page
    row = next(line for line in page.splitlines() if line.startswith("| owl"))
    assert f"{sk.roc_auc_score(truth[:, 2], score[:, 2]):.3f}" in row
    assert "allows for the dependence between one" in page and "Hand" not in page


def test_an_undefined_macro_f1_is_not_told_as_0():
    scores = np.random.default_rng(0).random((200, 3))
    truth = (scores > 0.5).astype(int)
    truth[100:], scores[100:] = 0, 0.3 * scores[100:]
    page = evaluate(truth, scores, labels=["x", "y", "z"], datasets=np.repeat(["A", "B"], 100))._repr_html_()
    assert "On A, " in page and "macro F1 of 0" not in page


def built(table, output="out", **keys):
    """report.json, and the text of the Markdown."""
    models = [{"name": "p", "score": "p_{label}"}]
    keys = {"file": table, "labels": LABELS, "truth": "{label}", "models": models, "formats": ["md", "json"], **keys}
    return reportlib.build(keys, output).to_dict(), Path(output, "report.md").read_text("utf-8")


def test_without_a_truth_each_label_has_its_share():
    truth, score = simulate()
    report, text = built(frame(truth, p=score).drop(columns=LABELS), labelled=False, truth=None)
    shares = (score >= 0.5).mean(axis=0)
    assert [label["metrics"]["selection_rate"]["value"] for label in report["models"][0]["classes"]] == approx(shares)
    assert "given each label where there is no truth" in text and f"| cat | {shares[0]:.3f}" in text


def test_tuned_thresholds_are_held_on_a_data_set_without_a_truth():
    truth, score = simulate(rows=600)
    table = frame(truth, p=score).assign(part=np.repeat(["dev", "live"], 300))
    datasets = [
        {"name": "dev", "where": {"part": "dev"}},
        {"name": "live", "where": {"part": "live"}, "labelled": False},
    ]
    dev, live = built(table, datasets=datasets, threshold="youden", tune_on="dev")[0]["models"]
    shares = (score[300:] >= [label["threshold"] for label in dev["classes"]]).mean(axis=0)
    assert [label["metrics"]["selection_rate"]["value"] for label in live["classes"]] == approx(shares)


def test_each_labels_predictive_value_is_restated():
    truth, score = simulate()
    report, text = built(frame(truth, p=score), prevalence=0.01)
    for label, real, called in zip(report["models"][0]["classes"], truth.T, (score >= 0.5).T, strict=True):
        weights = np.where(real, 0.01 / real.mean(), 0.99 / (1 - real.mean()))
        ppv = sk.precision_score(real, called, sample_weight=weights)
        assert label["at_prevalence"][0]["metrics"]["ppv"]["value"] == approx(ppv)
        assert f"| 1% | {ppv:.3f}" in text


def test_features_are_ranked_by_their_mean_gain_over_the_labels():
    truth, score = simulate()
    ward = np.where(score[:, 0] > 0.7, "a", np.where(score[:, 1] > 0.5, "b", "c"))
    report, text = built(frame(truth, p=score).assign(ward=ward), features=["ward"])
    bits = np.mean([sk.mutual_info_score(label, ward) for label in truth.T]) / np.log(2)
    assert report["features"][0]["gain"] == approx(bits)
    assert "mean information gain over the labels" in text and f"{bits:.3f}" in text


@blank_pictures()
def test_each_label_takes_its_threshold_from_the_baseline():
    truth, score = simulate()
    old, _ = built(frame(truth, p=score), "old", threshold="youden")
    truth, score = simulate(1)
    new, text = built(frame(truth, p=score), baseline="old/report.json", threshold="baseline")
    thresholds = [label["threshold"] for label in old["models"][0]["classes"]]
    assert len(set(thresholds)) > 1 and "The scores at which each label is given" in text
    micro_f1 = sk.f1_score(truth, score >= thresholds, average="micro")
    assert new["models"][0]["metrics"]["micro_f1"]["value"] == approx(micro_f1)
