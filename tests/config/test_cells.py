"""Data sets, periods, runs and file patterns, as a plan holds them."""

from pathlib import Path

import pytest

from reportlib.config.load import load_file
from reportlib.config.subsets import Time
from reportlib.config.thresholds import FromBaseline

BASE = "file: d.csv\ntruth: y\n"
MODEL = "models: [{name: m, score: p}]\n"
TWO = "datasets: {cohort: [dev, test]}\n"
UNLABELLED = "datasets: [{name: old}, {name: new, labelled: false}]\n"


@pytest.fixture
def load(write):
    return lambda text: load_file(write("a.yaml", text))


def test_the_most_particular_key_wins(load):
    plan = load(
        BASE + "weight: w\nwhere: {site: a, sex: f}\n"
        "datasets: [{name: Dev, where: {site: b}}, {name: Ext, file: e.csv, weight: null, cluster: c}]\n"
        "models: [{name: m, score: p}, {name: n, score: q, file: 'n_{dataset}.csv', where: {sex: m}, cluster: ~}]"
    )
    models = [cell.model for cell in plan.cells]
    assert [cell.dataset for cell in plan.cells] == ["Dev", "Dev", "Ext", "Ext"]
    assert [(model.name, model.file, model.weight, model.cluster) for model in models] == [
        ("m", "d.csv", "w", None),
        ("n", "n_Dev.csv", "w", None),
        ("m", "e.csv", None, "c"),
        ("n", "n_Ext.csv", None, None),
    ]
    assert models[1].where == {"site": ("b",), "sex": ("m",)}
    assert {name: base.file for name, base in plan.bases.items()} == {"Dev": "d.csv", "Ext": "e.csv"}
    assert {path.name for path in plan.inputs} == {"a.yaml", "d.csv", "e.csv", "n_Dev.csv", "n_Ext.csv"}


def test_without_data_sets_a_cell_is_a_model(load):
    plan = load(BASE + MODEL + "time: {opened: month}\nthreshold: Baseline\nbaseline: b.json")
    (cell,) = plan.cells
    assert (cell.dataset, plan.bases) == (None, {None: plan.config})
    assert (cell.model.threshold, plan.config.time) == (FromBaseline(), Time("opened", "month"))


def test_the_short_form(load):
    plan = load(BASE + MODEL + TWO + "threshold: youden\ntune_on: DEV")
    assert [cell.model.where for cell in plan.cells] == [{"cohort": ("dev",)}, {"cohort": ("test",)}]
    assert plan.config.tune_on == "dev"


def test_gates_against_the_first_data_set_skip_it(load):
    plan = load(
        BASE + "gates: [psi < 0.2, auc > 0.7]\ndatasets: [{name: a, gates: n > 9}, {name: b}]\n"
        "models: [{name: m, score: p, gates: shift.auc.low > -0.1}]"
    )
    assert [[gate.rule for gate in cell.model.gates] for cell in plan.cells] == [
        ["auc > 0.7", "n > 9"],
        ["psi < 0.2", "auc > 0.7", "shift.auc.low > -0.1"],
    ]


def test_unlabelled_rows_have_no_truth(load):
    plan = load(BASE + MODEL + UNLABELLED + "threshold: {top: 0.1}\ntune_on: new")
    assert [(cell.model.truth, plan.bases[cell.dataset].truth) for cell in plan.cells] == [("y", "y"), (None, None)]


@pytest.mark.parametrize(
    ("file", "names", "values"),
    [
        ("p[1]_{run}.csv", ["p[1]_2.csv", "p[1]_10.csv"], {"run": "2"}),
        ("s{run}/f{fold}.csv", ["s1/f1.csv", "s1/f2.csv", "s2/f1.csv"], {"run": "1", "fold": "1"}),
        ("s{run}\\f{run}.csv", ["s1\\f1.csv"], {"run": "1"}),
        ("s1/{fold}.csv", ["s1/f1.csv", "s1/f2.csv"], {"fold": "f1"}),
        ("absent.csv", ["absent.csv"], {}),
        ("absent/{run}.csv", [], None),
    ],
)
def test_file_patterns(load, write, file, names, values):
    for name in ["p[1]_10.csv", "p[1]_2.csv", "s2/f1.csv", "s1/f2.csv", "s1/f1.csv", "s1/._f1.csv", "s3"]:
        write(name, "")
    plan = load(f"file: '{file}'\ntruth: y\nid: i\n{MODEL}")
    matches = plan.matches(file)
    assert [match.name for match in matches] == names
    assert (matches[0].values if matches else None) == values
    assert plan.inputs[:-1] == [Path.cwd() / name.replace("\\", "/") for name in names]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TWO + "threshold: youden", "Name that data set in `tune_on`"),
        (TWO + "tune_on: devx", "no data set is called 'devx'. Did you mean 'dev'?"),
        ("tune_on: dev", "'dev' must name one of `datasets`"),
        (UNLABELLED + "threshold: youden\ntune_on: new", "'new' is not labelled"),
        ("labelled: false\nthreshold: youden", "needs labelled rows"),
        ("labelled: false\nfeatures: x", "`features`: needs labelled rows"),
        ("datasets: {cohort: [dev, Dev]}", "two data sets are called 'Dev'"),
        ("datasets: [{name: a, threshold: 0.3}]", "data set 'a', `threshold`: is held across data sets"),
        ("datasets: [{name: a, wher: {b: c}}]", "data set 'a', `wher`: unknown key. Did you mean 'where'?"),
        ("datasets: [dev, test]", "data set 1: must be made of `key: value` pairs"),
        ("datasets: cohort", "like {cohort: [dev, test]}"),
        (f"datasets: {{cohort: {list(range(51))}}}", "past the limit of 50 data sets"),
        ("time: opened", "like {opened: month}"),
        ("time: {opened: monthly}", "Did you mean 'month'?"),
        ("threshold: baseline", "needs `baseline`"),
        ("run: seed", "`run`: needs `id`"),
        ("datasets: [{name: a, file: '{run}.csv'}]", "{run} needs `id`"),
        ("datasets: {cohort: dev}\ngates: psi < 0.1", "needs two or more `datasets`"),
        (TWO + "gates: shift.psi < 0.1", "'psi' cannot be gated"),
        ("gates: period.auc > 0.7", "needs `time`"),
    ],
)
def test_refusals(refusal, text, message):
    assert message in refusal(BASE + MODEL + text)


def test_what_a_model_lacks_is_said_once(refusal):
    message = refusal("truth: y\ndatasets: [{name: a}, {name: b, file: b.csv}, {name: c}]\n" + MODEL)
    assert message.count("\n") == 0 and "model 'm': has no `file` for 'a', 'c'" in message


def test_counts_cannot_be_divided(refusal):
    assert "has no rows to divide" in refusal(TWO + "models: [{name: m, counts: {tp: 1, fn: 1, fp: 1, tn: 1}}]")
