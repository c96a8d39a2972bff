"""What `init` writes for cohorts, dates and repeated predictions."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

import reportlib
from tests.support import simulate

Y, A, B = simulate(0)
PLAIN = {"y": Y.astype(int), "p": A}
ROWS = np.arange(300)
WORDS = np.where(Y, "Yes", "No")


def stacked(one_run, runs=3):
    """The rows that `one_run` gives for each run's number and scores."""
    scores = [A, B, (A + B) / 2]
    return pd.concat(pd.DataFrame(one_run(run + 1, scores[run])) for run in range(runs))


def caret(name=lambda run, row: f"Fold{row % 10 + 1:02}.Rep{run}", runs=3):
    def one_run(run, p):
        columns = {"pred": np.where(p >= 0.5, "Yes", "No"), "obs": WORDS, "No": 1 - p, "Yes": p, "rowIndex": ROWS + 1}
        return columns | {"alpha": 0.55, "Resample": [name(run, row) for row in ROWS]}

    return stacked(one_run, runs)


def tidymodels():
    def one_run(run, p):
        resample = {"id": f"Repeat{run}", "id2": [f"Fold{row % 5 + 1}" for row in ROWS], ".row": ROWS + 1}
        return resample | {".pred_No": 1 - p, ".pred_Yes": p, "relapse": WORDS, ".config": "Preprocessor1_Model1"}

    return stacked(one_run)


def seeds(run_column="seed", id_column="image"):
    return stacked(lambda run, p: {id_column: [f"c{row}" for row in ROWS], run_column: run, "y": PLAIN["y"], "p": p})


@pytest.mark.parametrize(
    ("column", "in_order"),
    [
        ("part", ["train", "val", "test"]),
        ("arm", ["Development", "Internal test", "External validation"]),
        ("part", ["Training set", "test2", "other"]),
        ("Cohort", ["derivation", "Leeds", "Oslo"]),
        ("data_set", ["site 2", "site 10"]),
    ],
)
def test_cohorts_become_data_sets_in_the_order_of_a_study(written, column, in_order):
    config = written(PLAIN | {column: np.resize(in_order[::-1], 300)})
    assert config["datasets"] == {column: in_order} and "tune_on" not in config


def test_a_split_comes_before_a_cohort_and_has_its_warning(init):
    text = init(PLAIN | {"cohort": [*"abc"] * 100, "part": np.repeat(["test", "train", "valid"], 100)}).read_text()
    assert "datasets: {part: [train, valid, test]}" in text
    assert "training flatter a model" in text and "# tune_on: valid" in text


@pytest.mark.parametrize(
    "table",
    [
        {"cohort": np.where(Y, "case", "control"), "p": A},
        {"y": np.where(Y, "valid", "not valid"), "p": A},
        PLAIN | {"referral": ["internal", "external"] * 150},
        PLAIN | {"vehicle": ["train", "bus", "car"] * 100},
        PLAIN | {"birth_cohort": ["early", "late"] * 150},
    ],
)
def test_what_only_looks_like_a_cohort(written, table):
    config = written(table)
    assert "datasets" not in config and config["truth"] == next(iter(table))


def spread(first, last, form, rows=3000):
    return pd.date_range(first, last, rows).strftime(form)


@pytest.mark.parametrize(
    ("column", "values", "unit"),
    [
        ("opened", spread("2024-03-01", "2024-03-20", "%Y-%m-%d %H:%M"), "day"),
        ("opened", spread("2024-01-01", "2024-04-30", "%d/%m/%Y"), "week"),
        ("opened", spread("2023-01-01", "2024-12-31", "%Y-%m-%d"), "month"),
        ("opened", spread("2019-01-01", "2024-12-31", "%b %Y"), "quarter"),
        ("vintage", spread("2024-01-01", "2024-03-31", "%Y%m"), "month"),
        ("year", spread("2021-01-01", "2024-12-31", "%Y"), "year"),
        ("dose", spread("2021-01-01", "2024-12-31", "%Y"), None),
        ("date_of_birth", spread("1990-01-01", "2004-12-31", "%Y-%m-%d"), None),
        ("exported", spread("2024-01-01", "2024-01-01", "%Y-%m-%d"), None),
        ("died", [*spread("2023-01-01", "2024-12-31", "%Y-%m-%d", 1500), *[""] * 1500], None),
    ],
)
def test_dates_get_a_fitting_period(written, column, values, unit):
    config = written({"y": np.tile(PLAIN["y"], 10), "p": np.tile(A, 10), column: values})
    assert config.get("time") == ({column: unit} if unit else None) and "date_format" not in config


def test_real_dates_in_parquet(cli):
    pd.DataFrame(PLAIN | {"seen": pd.date_range("2022-01-01", "2024-12-31", 300)}).to_parquet("f.parquet")
    assert cli("init", "f.parquet")[0] == 0
    assert "\ntime: {seen: year}" in Path("f.yaml").read_text()


def test_day_against_month_is_left_blank(written):
    config = written(PLAIN | {"opened": [f"01/{month:02}/2024" for month in range(1, 13)] * 25})
    assert list(config["time"]) == ["opened"] and config["date_format"] == ""


@pytest.mark.parametrize(
    ("table", "keys"),
    [
        (caret(), {"id": "rowIndex", "run": "Resample", "fold": "Resample"}),
        (caret(lambda run, row: f"Fold{row % 5 + 1}", runs=1), {"id": "rowIndex", "fold": "Resample"}),
        (caret(lambda run, row: f"Resample{run}"), {"id": ["rowIndex", "Resample"], "cluster": "rowIndex"}),
        (tidymodels(), {"id": ".row", "run": "id", "fold": "id2"}),
        (seeds(), {"id": "image", "run": "seed"}),
        (seeds("run_id", "patient"), {"id": "patient", "run": "run_id"}),
        (seeds().drop(columns="image"), {"id": "", "run": "seed"}),
        (PLAIN | {"repeat": (ROWS % 10 == 0).astype(int)}, {}),
    ],
)
def test_repeats(written, table, keys):
    config = written(table)
    assert {key: config[key] for key in ("id", "run", "fold", "cluster") if key in config} == keys
    assert config["truth"] in ("obs", "relapse", "y")
    assert [model["score"] for model in config["models"]] in (["Yes"], [".pred_Yes"], ["p"])


def test_each_tuning_candidate_has_its_runs(audited):
    table = pd.concat([tidymodels(), tidymodels().assign(**{".config": "Preprocessor1_Model2"})])
    assert [(model.name, model.n, len(model.runs)) for model in audited(table)] == [
        ("Preprocessor1_Model1", 300, 3),
        ("Preprocessor1_Model2", 300, 3),
    ]


@pytest.mark.parametrize("second", [{"alpha": 0.1}, {"alpha": 1e-05, "size": 3}])
def test_carets_parameters_are_not_pooled(audited, second):
    first = caret(runs=1).assign(size=1, ward=ROWS % 2)
    models = audited(pd.concat([first, first.assign(No=1 - B, Yes=B, pred=np.where(B >= 0.5, "Yes", "No"), **second)]))
    assert [model.metrics["auc"].value for model in models] == approx([roc_auc_score(Y, A), roc_auc_score(Y, B)])
    assert models[0].name.startswith("alpha 0.55")


def test_of_a_large_grid_the_user_picks_one(audited):
    grid = pd.concat(caret(runs=1).assign(alpha=step / 100) for step in range(25))
    (model,) = audited(grid, alpha=0.07)
    assert model.n == 300


@pytest.mark.parametrize("table", [caret(), tidymodels(), seeds()])
def test_repeats_build_with_each_case_counted_once(init, table):
    (model,) = reportlib.build(init(table)).models
    mean = np.mean([roc_auc_score(Y, p) for p in (A, B, (A + B) / 2)])
    assert (model.n, model.metrics["auc"].value) == (300, approx(mean))


def test_training_rows_and_dates_build_apart(init):
    table = PLAIN | {"set": ["test", "train"] * 150, "seen": spread("2023-01-01", "2024-12-31", "%d.%m.%Y", 300)}
    train, test = reportlib.build(init(table)).models
    assert (train.n, train.metrics["auc"].value) == (150, approx(roc_auc_score(Y[1::2], A[1::2])))
    assert (test.n, test.metrics["auc"].value) == (150, approx(roc_auc_score(Y[::2], A[::2])))


@pytest.mark.parametrize(
    ("table", "n"),
    [
        (caret(runs=1), 300),
        (caret(lambda run, row: f"Fold{row % 5 + 1}", runs=1), 300),
        (caret(lambda run, row: f"Resample{run}"), 900),
    ],
)
def test_other_resampling_builds(init, table, n):
    assert reportlib.build(init(table)).models[0].n == n
