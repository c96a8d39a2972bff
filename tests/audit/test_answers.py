"""Refusals and indeterminate results."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

import reportlib
from reportlib.errors import InputError
from tests.audit.studies import codes, psi_of_counts, report_of, value
from tests.support import Page, files_in, numbers

TREES = ["ash", "elm", "oak", "yew"]
RESULTS = ["ill", "well"]
PRIVATE = "I cannot discuss Ms Quux"
STRAYS = [PRIVATE, PRIVATE.upper(), "ash or elm", None]
MODEL = {"name": "m", "predicted": "c"}
CONFIDENT = {**MODEL, "score": "p", "score_type": "confidence"}


def answers(classes, seed=0, rows=400, strays=STRAYS, share=0.2):
    """Simulated answers with a confidence, which the unanswered rows lack."""
    random = np.random.default_rng(seed)
    truth = np.resize(classes, rows)[np.random.default_rng(0).permutation(rows)]
    confidence = random.uniform(0.5, 1, rows).round(2)
    called = np.where(random.random(rows) < confidence, truth, random.choice(classes, rows)).astype(object)
    unanswered = random.random(rows) < share
    called[unanswered] = random.choice(np.array(strays, object), unanswered.sum())
    return pd.DataFrame(
        {
            "id": range(rows),
            "y": truth,
            "c": called,
            "p": np.where(unanswered, np.nan, confidence),
            "answered": ~unanswered,
            "w": random.uniform(0.5, 3, rows),
            "k": random.integers(1, 4, rows),
            "site": np.arange(rows) % 40,
            "sex": np.resize(["f", "m", "m"], rows),
            "day": np.repeat(["2024-01-05", "2024-02-05"], rows // 2),
        }
    )


def audited(data, model=MODEL, **config):
    positive = "ill" if "y" in data and "ill" in set(data.y) else None
    return report_of(data, [model], **{"abstain": "rest", "positive": positive, **config})["models"][0]


def values(result, keys):
    return {key: value(result, key) for key in keys}


def of_several(data, weight=None):
    called, weighting = data.c.where(data.answered, "none"), {"sample_weight": weight}
    return {
        "accuracy": metrics.accuracy_score(data.y, called, **weighting),
        "macro_f1": metrics.f1_score(data.y, called, labels=TREES, average="macro", **weighting),
        "balanced_accuracy": metrics.recall_score(data.y, called, labels=TREES, average="macro", **weighting),
        "kappa": metrics.cohen_kappa_score(data.y, called, **weighting),
        "mcc": metrics.matthews_corrcoef(data.y, called, **weighting),
    }


def of_two(data, weight=None):
    truth, weighting = data.y == "ill", {"sample_weight": weight}
    called = np.where(data.answered, data.c == "ill", ~truth)
    answers = data.c.where(data.answered, "none")
    precision, npv = metrics.precision_score(data.y, answers, labels=RESULTS, average=None, **weighting)
    return {
        "accuracy": metrics.accuracy_score(truth, called, **weighting),
        "tpr": metrics.recall_score(truth, called, **weighting),
        "tnr": metrics.recall_score(~truth, ~called, **weighting),
        "ppv": precision,
        "npv": npv,
        "selection_rate": np.average(data.c == "ill", weights=weight),
    }


@pytest.mark.parametrize("intervals", ["robust", "standard"])
def test_each_measure_of_the_matrix_takes_a_refusal_as_an_error_or_as_no_call(intervals):
    data = answers(RESULTS)
    called = data.c.where(data.answered, "none")
    tpr, tnr = metrics.recall_score(data.y, called, labels=RESULTS, average=None)
    expected = {
        **of_two(data),
        "f1": metrics.f1_score(data.y, called, labels=["ill"], average="macro"),
        "kappa": metrics.cohen_kappa_score(data.y, called),
        "mcc": metrics.matthews_corrcoef(data.y, called),
        "fpr": 1 - tnr,
        "fnr": 1 - tpr,
        "balanced_accuracy": (tpr + tnr) / 2,
        "lr_positive": tpr / (1 - tnr),
        "lr_negative": (1 - tpr) / tnr,
        "dor": tpr * tnr / ((1 - tpr) * (1 - tnr)),
        "prevalence": (data.y == "ill").mean(),
        "coverage": data.answered.mean(),
    }
    model = audited(data, intervals=intervals, resamples=200)
    assert model["metrics"].keys() == expected.keys(), "Say above what a new measure makes of a refusal."
    assert values(model, expected) == approx(expected)
    flags = data[called == "ill"]
    ppv = model["metrics"]["ppv"]
    assert (ppv["low"], ppv["high"]) == approx(
        proportion_confint((flags.y == "ill").sum(), len(flags), method="wilson")
    )


def test_the_classes_of_a_few_unanswered_rows_are_withheld():
    data = answers(RESULTS, share=0.01)
    assert 0 < (~data.answered).sum() < 10
    assert "by_class" not in audited(data)["unanswered"]
    assert audited(data, min_group_size=1)["unanswered"]["by_class"]


TASKS = pytest.mark.parametrize(("classes", "expected_of"), [(TREES, of_several), (RESULTS, of_two)])


@TASKS
@pytest.mark.parametrize("design", [{}, {"weight": "w"}, {"count": "k"}, {"cluster": "site"}])
def test_abstentions_are_errors_on_all_rows_in_groups_and_in_periods(classes, expected_of, design):
    data = answers(classes)
    data["mass"] = data.get(design.get("weight", design.get("count")), 1)
    model = audited(data, groups="sex", time={"day": "month"}, **design)
    parts = [(model, data)]
    parts += zip(model["groups"], (rows for _, rows in data.groupby("sex")), strict=True)
    parts += zip(model["periods"], (rows for _, rows in data.groupby("day")), strict=True)
    for result, rows in parts:
        expected = expected_of(rows, rows.mass) | {"coverage": np.average(rows.answered, weights=rows.mass)}
        assert values(result, expected) == approx(expected)
    answered = data[data.answered]
    expected = expected_of(answered, answered.mass)
    assert values(model["answered"], expected) == approx(expected)
    assert model["unanswered"]["by_class"] == approx(data[~data.answered].groupby("y").mass.sum().to_dict())
    assert model["dropped"] == 0


@pytest.mark.parametrize("classes", [TREES, RESULTS])
def test_the_answered_rows_have_the_intervals_of_a_file_without_the_others(classes):
    data = answers(classes)
    model = audited(data, CONFIDENT, weight="w", cluster="site")
    alone = audited(data[data.answered], CONFIDENT, weight="w", cluster="site", abstain=None)
    assert numbers(model["answered"]["metrics"]) == approx(numbers(alone["metrics"]))
    assert not {"auc", "ece"} & model["metrics"].keys()


def test_coverage_has_wilsons_interval_and_no_class_is_added():
    data = answers(TREES)
    model = audited(data)
    coverage = model["metrics"]["coverage"]
    assert (coverage["low"], coverage["high"]) == approx(proportion_confint(data.answered.sum(), 400, method="wilson"))
    assert [result["name"] for result in model["classes"]] == list(model["matrix"]["ash"]) == TREES
    weighted_f1 = metrics.f1_score(data.y, data.c.fillna(""), labels=TREES, average="weighted")
    assert value(model, "weighted_f1") == approx(weighted_f1)


def test_scores_on_every_row_are_all_used():
    data = answers(RESULTS, strays=["unclear"])
    data["p"] = np.where(data.answered, np.where(data.c == "ill", data.p + 0.001, 0.999 - data.p).clip(0, 1), 0.5)
    model = audited(data, {**MODEL, "score": "p"}, abstain=["unclear"])
    assert value(model, "auc") == approx(metrics.roc_auc_score(data.y == "ill", data.p))
    answered = data[data.answered]
    assert value(model["answered"], "auc") == approx(metrics.roc_auc_score(answered.y == "ill", answered.p))
    assert model["label_check"]["disagree"] == 0


def test_an_unanswered_row_needs_no_scores_and_is_never_dropped():
    data = answers(TREES)
    for tree in TREES:
        data[tree] = np.where(data.c == tree, data.p, (1 - data.p) / 3)
    model = audited(data, {**MODEL, "scores": {tree: tree for tree in TREES}}, missing="drop")
    answered = data[data.answered]
    assert (model["n"], value(model, "accuracy")) == (400, approx((data.y == data.c).mean()))
    assert value(model["answered"], "auc") == approx(
        metrics.roc_auc_score(answered.y, answered[TREES], multi_class="ovr")
    )


@pytest.mark.parametrize("classes", [TREES, RESULTS])
def test_accuracy_against_coverage(classes):
    data = answers(classes)
    curve = audited(data, CONFIDENT, weight="w")["coverage_curve"]
    cuts = {cut: data[data.p >= cut] for cut in data.p.dropna()}
    by_coverage = {round(kept.w.sum() / data.w.sum(), 9): kept for kept in cuts.values()}
    sizes = [0]
    for point in curve:
        kept = by_coverage[round(point["coverage"], 9)]
        assert point["accuracy"]["value"] == approx(np.average(kept.y == kept.c, weights=kept.w))
        sizes.append(len(kept))
    assert len(curve) > 15 and sizes[-1] == data.answered.sum() and np.diff(sizes).min() >= 10


def test_no_step_of_the_curve_is_a_small_set():
    curve = audited(answers(TREES, rows=60), CONFIDENT)["coverage_curve"]
    assert np.diff([0, *(point["accuracy"]["denominator"] for point in curve)]).min() >= 10


@TASKS
def test_runs_are_averaged(classes, expected_of):
    runs = [answers(classes, seed, share=share).assign(seed=seed) for seed, share in enumerate([0, 0.1, 0.3])]
    model = audited(pd.concat(runs), CONFIDENT, id="id", run="seed")
    expected = pd.DataFrame([expected_of(run) | {"coverage": run.answered.mean()} for run in runs]).mean().to_dict()
    assert values(model, expected) == approx(expected)
    expected = pd.DataFrame([expected_of(run[run.answered]) for run in runs]).mean().to_dict()
    assert values(model["answered"], expected) == approx(expected)
    assert model["unanswered"]["n"] == approx(np.mean([(~run.answered).sum() for run in runs]))
    assert model["coverage_curve"][-1]["accuracy"]["value"] == approx(expected["accuracy"])


@pytest.mark.parametrize("classes", [TREES, RESULTS])
def test_data_sets_show_a_rise_in_abstentions(classes):
    first, later = answers(classes, share=0).assign(part="a"), answers(classes, 1, share=0.3).assign(part="b")
    config = {"abstain": "rest", "datasets": {"part": ["a", "b"]}, "positive": "ill" if classes is RESULTS else None}
    _, model = report_of(pd.concat([first, later]), [MODEL], **config)["models"]
    assert model["shift"]["coverage"]["value"] == approx(later.answered.mean() - 1)
    counts = [[*((rows.c == name).sum() for name in classes), (~rows.answered).sum()] for rows in (first, later)]
    assert value(model, "psi") == approx(psi_of_counts(*counts))


def test_a_class_that_only_another_data_set_has_is_an_answer():
    first, later = answers(TREES), answers(TREES, 1).query("y != 'yew'")
    datasets = [{"name": "a", "file": first}, {"name": "b", "file": later}]
    _, model = report_of(None, [MODEL], abstain="rest", datasets=datasets)["models"]
    assert value(model, "coverage") == approx(later.answered.mean())


@pytest.mark.parametrize("classes", [TREES, RESULTS])
def test_models_are_compared_on_all_rows(classes):
    data = answers(classes).assign(d=answers(classes, 1, share=0.05).c)
    config = {"abstain": "rest", "positive": "ill" if classes is RESULTS else None}
    (comparison,) = report_of(data, [MODEL, {"name": "n", "predicted": "d"}], **config)["comparisons"]
    right, other = data.c == data.y, data.d == data.y
    assert (comparison["n"], value(comparison, "accuracy")) == (400, approx(right.mean() - other.mean()))
    test = stats.binomtest(int((right & ~other).sum()), int((right != other).sum()))
    assert comparison["metrics"]["accuracy"]["p"] == approx(test.pvalue)


def test_the_gap_in_selection_rates_counts_only_those_selected():
    data = answers(RESULTS)
    (gap,) = [gap for gap in audited(data, groups="sex")["gaps"] if gap["metric"] == "selection_rate"]
    assert gap["difference"]["value"] == approx(np.ptp((data.c == "ill").groupby(data.sex).mean()))


def test_gates_and_a_baseline():
    audited(answers(TREES, share=0.05), output="before")
    gates = {"coverage >= 0.7": True, "coverage.low >= 0.8": False, "group.coverage >= 0.7": True}
    gates |= {"change.coverage >= -0.05": False, "dropped == 0": True}
    config = {"abstain": "rest", "groups": "sex", "baseline": "before/report.json", "gates": list(gates)}
    assert {gate["rule"]: gate["passed"] for gate in report_of(answers(TREES), [MODEL], **config)["gates"]} == gates


def test_a_model_of_scores_alone_answers_everything():
    data = answers(RESULTS).assign(a=np.linspace(0, 1, 400))
    report = report_of(data, [MODEL, "a"], abstain="rest", positive="ill", gates=["coverage >= 0.9"])
    assert [gate["passed"] for gate in report["gates"]] == [False, True]


@pytest.mark.parametrize("classes", [TREES, RESULTS])
def test_a_model_that_never_answers(classes):
    data = answers(classes, strays=["unclear"], share=1)
    config = {"abstain": ["unclear"], "positive": "ill" if classes is RESULTS else None, "formats": ["json", "md"]}
    report = report_of(data, [CONFIDENT], **config)
    (model,) = report["models"]
    assert (value(model, "accuracy"), value(model, "coverage"), model["answered"]["metrics"]) == (0, 0, {})
    assert "worse_than_chance" not in codes(report)


@pytest.mark.parametrize(("classes", "named"), [(TREES, {"classes": TREES}), (["yes", "no"], {})])
def test_rows_with_no_truth_have_a_coverage(classes, named):
    data = answers(classes)
    model = audited(data.drop(columns="y"), truth=None, labelled=False, formats=["json", "md"], **named)
    assert value(model, "coverage") == approx(data.answered.mean())
    assert "unanswered" in Path("out/report.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("truth", "called", "abstain", "coverage", "accuracy"),
    [
        ([1, 0, 1, 0], [1, 0, -1, 1], "rest", 0.75, 0.5),
        ([1, 0, 1, 0], [1, 0, -1, 1], [-1], 0.75, 0.5),
        ([1, -1, 1, -1], [1, -1, 0, 0], "rest", 0.5, 0.5),
        ([1, 0, 1, 0], ["Yes", "no", "maybe", "yes"], "rest", 0.75, 0.5),
        ([1, 0, 1, 0], [1, 0, np.nan, 0], [""], 0.75, 0.75),
        ([1, 0, 1, 0], ["1", "0", "N/A", "None"], ["N/A"], 0.5, 0.5),
        (list("abca"), ["a", "b", " Unsure ", "UNSURE"], ["unsure", "never given"], 0.5, 0.5),
        (list("abca"), ["a", "b", "c", "None"], "rest", 0.75, 0.75),
    ],
)
def test_spellings_and_codings(truth, called, abstain, coverage, accuracy):
    result = reportlib.evaluate(truth, predicted=called, abstain=abstain)
    assert (result.metrics["coverage"].value, result.metrics["accuracy"].value) == (coverage, accuracy)


@pytest.mark.parametrize(
    ("called", "config", "message"),
    [
        (["a", "b", "I cannot help"], {}, "I cannot help.*`abstain`"),
        (["a", "b", None], {}, r'abstain: \[""\]'),
        (["a", "unsure", None], {"abstain": ["unsure"]}, r'row 3.*abstain: \[""\]'),
        (["a", "unsure", "pass"], {"abstain": ["unsure"]}, "'pass'.*`abstain`"),
        (["a", "b", None], {"missing": "drop", "gates": ["accuracy >= 0.9"]}, "could pass a gate.*abstain"),
        (["a", "b", "c"], {"abstain": ["c"]}, "'c' is a real class"),
        (["A1", "B1", "C1"], {"abstain": "rest"}, "no answer is one of the classes"),
        (["a", "b", "c"], {"abstain": "rest", "truth": None, "labelled": False}, "cannot tell"),
    ],
)
def test_what_is_asked_about(called, config, message):
    with pytest.raises(InputError, match=message):
        report_of({"y": list("abc"), "c": called}, [MODEL], **config)


def test_a_stray_answer_beside_two_classes_is_asked_about():
    with pytest.raises(InputError, match=r"'unclear'.*`abstain`"):
        reportlib.evaluate([1, 0, 1], predicted=["1", "0", "unclear"])


def test_blanks_may_be_dropped_under_a_gate_on_them():
    data = {"y": list("abca"), "c": ["a", "b", "c", None]}
    report = report_of(data, [MODEL], missing="drop", gates=["accuracy >= 0.9", "dropped <= 1"])
    assert all(gate["passed"] for gate in report["gates"]) and "rows_dropped" in codes(report)


def page_of(data, **config):
    audited(data, CONFIDENT, formats=["html", "md", "json", "summary"], groups="sex", **config)
    assert not any(b"quux" in content.lower() for content in files_in(Path("out")).values())
    return Page(Path("out/index.html").read_text("utf-8"))


def test_the_page_has_the_three_by_two_table():
    data = answers(RESULTS)
    page = page_of(data)
    (matrix,) = [table for table in page.tables if table[0][-1] == "Real condition"]
    expected = pd.crosstab(data.c.where(data.answered, "No answer"), data.y).loc[[*RESULTS, "No answer"]]
    assert [[row[0], *(int(cell.split()[0]) for cell in row[1:])] for row in matrix[2:5]] == [
        [name, *counts] for name, counts in expected.iterrows()
    ]
    for words in (
        f"left {(~data.answered).sum()} of 400 rows unanswered",
        "intention-to-diagnose",
        "against coverage",
    ):
        assert words in " ".join(page.text.split())


def test_the_page_of_several_classes():
    data = answers(TREES)
    page = page_of(data)
    (row,) = [row for table in page.tables for row in table if row[0] == "No answer"]
    assert list(map(int, row[1:])) == data[~data.answered].groupby("y").size().tolist()
    (beside,) = [table[2] for table in page.tables if "Answered" in table[1]]
    right = data.y == data.c
    shown = [float(cell.split()[0]) for cell in beside[1:4]]
    assert shown == approx([data.answered.mean(), right.mean(), right[data.answered].mean()], abs=6e-4)


def test_the_page_of_a_study_has_the_extra_row_for_each_data_set():
    parts = [answers(RESULTS, seed, share=share).assign(part=f"part {seed}") for seed, share in enumerate([0, 0.3])]
    page = page_of(pd.concat(parts), datasets={"part": ["part 0", "part 1"]}, time={"day": "month"})
    shown = [list(map(int, row[1:])) for table in page.tables for row in table if row[0] == "No answer"]
    assert shown == [[(~part.answered & (part.y == real)).sum() for real in RESULTS] for part in parts]


def test_many_classes_have_the_extra_row_in_their_heat_map():
    data = answers([f"kind {number}" for number in range(13)], share=0.5)
    page = page_of(data)
    assert any("No answer" in drawing.read_text("utf-8") for drawing in Path("out").rglob("*matrix*.svg"))
    (row,) = [row for table in page.tables for row in table if row[0] == "kind 0"]
    assert int(row[-1]) == (~data.answered & (data.y == "kind 0")).sum()


def test_verify_accepts_the_report(cli):
    answers(TREES).to_csv("answers.csv", index=False)
    Path("config.yaml").write_text(
        "{file: answers.csv, truth: y, abstain: rest, formats: json, models: [" + str(CONFIDENT) + "]}"
    )
    assert cli("build", "config.yaml", "-o", "out")[0] == 0
    assert cli("verify", "config.yaml", "out")[0] == 0
