"""Changes by class, label and group, against a baseline or a reference. All data are simulated."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics

import reportlib
from tests.document.test_presentation import document, texts
from tests.support import page_text, simulate, two_models

CLASSES, ROWS_OF_A_CLASS = 30, 100


def called(truth, recalls, random):
    wrong = (truth + random.integers(1, CLASSES, truth.size)) % CLASSES
    return np.where(random.random(truth.size) < recalls[truth], truth, wrong)


def intents(seed, collapsed=0.6):
    """An old model, and a new one with another recall in class 7."""
    random = np.random.default_rng(seed)
    truth, recalls = np.repeat(np.arange(CLASSES), ROWS_OF_A_CLASS), np.full(CLASSES, 0.95)
    old = called(truth, recalls, random)
    recalls[7] = collapsed
    columns = {"y": truth, "old": old, "new": called(truth, recalls, random)}
    named = {name: [f"i{code}" for code in codes] for name, codes in columns.items()}
    return pd.DataFrame(named | {"g": random.choice(["east", "west"], truth.size)})


def against(side, data, **keys):
    """The config that sets `new` against `old`."""
    config = {"file": data, "truth": "y", "groups": "g", **keys}
    old, new = ({"name": name, "predicted": name} for name in ("old", "new"))
    if side == "reference":
        return config | {"models": [old, new], "reference": "old"}
    reportlib.build({"file": data, "truth": "y", "groups": "g", "models": [old], "formats": "json"}, "before")
    return config | {"models": [new], "baseline": "before/report.json"}


def regressions(report):
    return [stated.finding for stated in report.findings if stated.code == "regression"]


both_sides = pytest.mark.parametrize("side", ["baseline", "reference"])


@both_sides
def test_gates_read_the_worst_class_and_level(side):
    data = intents(0)
    recalls = [metrics.recall_score(data["y"], data[name], average=None) for name in ("new", "old")]
    by_level = [(rows["new"] == rows["y"]).mean() - (rows["old"] == rows["y"]).mean() for _, rows in data.groupby("g")]
    report = reportlib.build(against(side, data, gates=["change.class.tpr >= -0.2", "change.group.accuracy >= -0.1"]))
    of_classes, of_groups = (gate.verdict for gate in report.gates)
    assert [(gate.model, gate.passed) for gate in report.gates] == [("new", False), ("new", True)]
    assert (of_classes.worst.level, of_classes.worst.value) == ("i7", pytest.approx(min(recalls[0] - recalls[1])))
    assert of_groups.worst.value == pytest.approx(min(by_level))


@both_sides
def test_the_page_names_the_class_with_both_values(side):
    data = intents(1)
    rows = data[data["y"] == "i7"]
    before, now = ((rows[name] == "i7").mean() for name in ("old", "new"))
    text = page_text(against(side, data, names={"i7": "Refund"}))
    assert f"“Refund”, recall is {now:.3f}, against {before:.3f} " in text
    assert f"Refund n = 100 Recall {before:.3f} {now:.3f} −{before - now:.3f}".replace(" ", "") in text.replace(" ", "")


@both_sides
def test_a_collapse_is_named_and_a_retraining_is_not(side):
    def found(seed, collapsed):
        return [one.levels for one in regressions(reportlib.build(against(side, intents(seed, collapsed))))]

    assert [found(seed, 0.6) for seed in range(4)] == [[("i7",)]] * 4
    assert not any(found(seed, 0.95) for seed in range(4))


def test_a_class_has_mcnemars_test():
    data = intents(2)
    rows = data[data["y"] == "i7"]
    is_right = rows["new"] == "i7", rows["old"] == "i7"
    fixed, broken = int((is_right[0] & ~is_right[1]).sum()), int((~is_right[0] & is_right[1]).sum())
    (change,) = [one.change for one in reportlib.build(against("reference", data)).level_changes if one.level == "i7"]
    assert change.p == pytest.approx(binomtest(fixed, fixed + broken).pvalue)


MEASURES = {
    "ppv": metrics.precision_score,
    "npv": lambda truth, call: metrics.precision_score(~truth, ~call),
    "f1": metrics.f1_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "selection_rate": lambda truth, call: call.mean(),
    "fpr": lambda truth, call: call[~truth].mean(),
}


@pytest.mark.parametrize("key", MEASURES)
def test_paired_intervals_agree_with_the_jackknife(key):
    truth, a, b = simulate(3, 240)

    def change(rows):
        return MEASURES[key](truth[rows], b[rows] >= 0.5) - MEASURES[key](truth[rows], a[rows] >= 0.5)

    cells = 4 * truth + 2 * (a >= 0.5) + (b >= 0.5)
    _, one_of_each, sizes = np.unique(cells, return_index=True, return_counts=True)
    left_out = np.repeat([change(np.arange(240) != row) for row in one_of_each], sizes)
    low = change(slice(None)) - 1.96 * np.sqrt(239 * left_out.var())
    (gate,) = two_models({"y": truth, "a": a, "b": b}, reference="a", gates=f"change.{key}.low >= -1").gates
    assert gate.verdict.worst.value == pytest.approx(low, abs=0.004)


def test_a_gate_on_a_bound_reads_the_comparison():
    truth, a, b = simulate(4)
    report = two_models(
        {"y": truth, "a": a, "b": b}, reference="a", gates=["change.auc.low > -1", "change.gini.low > -1"]
    )
    low = -report.comparisons[0].metrics["auc"].high
    assert [gate.verdict.worst.value for gate in report.gates] == pytest.approx([low, 2 * low])


def test_labels_and_levels_regress():
    truth, good, _ = simulate(5, 2000)
    noise, west = np.random.default_rng(5).random(2000), np.arange(2000) % 2 == 0
    data = {"y": truth, "a": good, "b": np.where(west, noise, good), "g": np.where(west, "west", "east")}
    assert ("g", ("west",)) in [
        (one.column, one.levels) for one in regressions(two_models(data, reference="a", groups="g"))
    ]
    data = {"y_u": truth, "y_v": truth, "a_u": good, "a_v": good, "b_u": good, "b_v": noise}
    models = [{"name": name, "score": name + "_{label}"} for name in "ab"]
    report = reportlib.build(
        {"file": data, "truth": "y_{label}", "labels": ["u", "v"], "models": models, "reference": "a"}
    )
    (found,) = regressions(report)
    assert (found.levels, found.after) == (("v",), pytest.approx(metrics.f1_score(truth, noise >= 0.5)))


def test_what_cannot_be_judged_fails():
    data = intents(6)
    config = against("baseline", data, gates="change.group.accuracy >= -1")
    moved = data.assign(g=np.roll(data["g"].where(data.index > 99, "east"), 1))
    for other in (data.assign(g=data["g"].str.upper()), moved, data[1:]):
        assert not reportlib.build(config | {"file": other}).passed
    assert reportlib.build(config).passed and not regressions(reportlib.build(config | {"file": data[1:]}))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"gates": "change.auc >= 0"}, "needs `baseline` or `reference`"),
        ({"gates": "change.auc.low >= 0", "baseline": "x.json"}, "a change from a baseline has no interval"),
        ({"gates": "change.kappa.low >= 0", "reference": "a"}, "this change has no interval"),
        ({"gates": "change.group.auc >= 0", "reference": "a"}, "needs `groups`"),
        ({"baseline": "{release}.json"}, "needs `release`"),
    ],
)
def test_refusals(keys, cause):
    with pytest.raises(reportlib.InputError, match=cause):
        two_models({"y": [0, 1], "a": [0, 1], "b": [0, 1]}, **keys)


@pytest.mark.parametrize(("key", "score"), [("tpr", metrics.recall_score), ("ppv", metrics.precision_score)])
def test_a_class_changes_as_in_scikit_learn_with_refusals(key, score):
    data = intents(3)
    data.loc[::7, "new"] = data.loc[::11, "old"] = "?"
    report = reportlib.build(against("reference", data, abstain="?", gates=f"change.class.{key} >= -1"))
    changes = {one.level: one.change.value for one in report.level_changes if one.metric == key and not one.column}
    classes = sorted(set(data["y"]))
    before, after = (score(data["y"], data[name], labels=classes, average=None) for name in ("old", "new"))
    assert [changes[name] for name in classes] == pytest.approx(after - before)


def test_each_level_is_listed_with_the_measure_in_which_it_fell():
    truth, site = np.tile([True, False], 600), np.repeat(["east", "west"], 600)
    errs = np.arange(1200) % 10 < np.where(site == "east", 4, 2)
    new = np.where(errs, site == "west", truth)  # misses in the east, and false alarms in the west
    config = against("reference", pd.DataFrame({"y": truth, "old": truth, "new": new, "g": site}))
    text = page_text(config)
    assert "For g “east”, sensitivity is 0.600" in text and "Also clearly worse in specificity: “west”." in text
    (listed,) = [table for table in document(config).tables if table.key.startswith("level")]
    assert [texts(row)[:2] for row in listed.rows[1:]] == [["g: east", "Sensitivity"], ["g: west", "Specificity"]]
    assert texts(listed.head[-1])[2:] == ["old", "This model", "Difference"]


def test_the_references_own_grades_show_no_regression():
    truth, old, new = simulate(0, rows=4000)
    data = pd.DataFrame({"y": truth, "old": old, "new": new, "grade": np.digitize(old, [0.2, 0.5, 0.7])})
    models = [{"name": name, "score": name} for name in ("old", "new")]
    report = reportlib.build({"file": data, "truth": "y", "groups": "grade", "models": models, "reference": "old"})
    assert (new[truth & (data["grade"] == 2)] >= 0.5).mean() < 0.8  # where the reference finds all
    assert not [found for found in regressions(report) if found.column]
