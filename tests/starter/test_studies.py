"""What `init` writes for cohorts, dates and repeated predictions."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

import reportlib
from tests.designs import built, followed, reader_study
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
        return resample | {".pred_No": 1 - p, ".pred_Yes": p, "outcome": WORDS, ".config": "Preprocessor1_Model1"}

    return stacked(one_run)


def seeds(run_column="seed", id_column="image"):
    return stacked(lambda run, p: {id_column: [f"c{row}" for row in ROWS], run_column: run, "y": PLAIN["y"], "p": p})


@pytest.mark.parametrize(
    ("column", "in_order", "answers"),
    [
        ("split", ["train", "val", "test"], {}),
        ("Cohort", ["derivation", "Leeds", "Oslo"], {}),
        ("data_set", ["site 2", "site 10"], {"datasets": ...}),
        ("arm", ["Development", "Internal test", "External validation"], {"datasets": ...}),
        ("part", ["Training set", "test2", "other"], {"datasets": ...}),
    ],
)
def test_cohorts_become_data_sets_in_the_order_of_a_study(audited, column, in_order, answers):
    models = audited(PLAIN | {column: np.resize(in_order[::-1], 300)}, **answers)
    assert [model.dataset for model in models] == in_order


def test_cohorts_of_no_known_order_ask_where_the_models_were_fitted(audited):
    models = audited(PLAIN | {"cohort": ["Oslo", "Leeds"] * 150}, datasets=re.compile("fitted on Oslo"))
    assert [model.dataset for model in models] == ["Oslo", "Leeds"]
    assert list(reportlib.build("f0.yaml").apparent) == ["Oslo"]


def test_files_may_be_cohorts_of_which_one_is_apparent(audited):
    tables = [pd.DataFrame(PLAIN)[rows] for rows in (slice(200), slice(200, None))]
    audited(*tables, datasets=re.compile("fitted on f1"), paired=..., models=...)
    assert list(reportlib.build("f0.yaml").apparent) == ["f1"]


def test_a_development_cohort_is_offered_as_apparent(init):
    config = init(PLAIN | {"sample": ["Holdout", "Development"] * 150})
    assert not reportlib.build(config).apparent
    config.write_text(re.sub(r"(?m)^datasets:.*\n", "", config.read_text()).replace("# datasets:", "datasets:"))
    assert list(reportlib.build(config).apparent) == ["Development"]


def test_a_threshold_is_fitted_on_one_data_set(audited):
    table = {"y": PLAIN["y"], "score": 9 * A, "split": ["test", "train"] * 150}
    train, test = audited(table, threshold=..., tune_on=...)
    assert train.threshold == test.threshold


def test_a_split_in_the_models_file_is_not_pooled(audited):
    models = audited({"id": ROWS, "y": PLAIN["y"]}, {"id": ROWS, "p": A, "split": ["test", "train"] * 150})
    assert [(model.dataset, model.n) for model in models] == [("train", 150), ("test", 150)]


@pytest.mark.parametrize(
    "table",
    [
        {"y": np.where(Y, "valid", "not valid"), "p": A},
        PLAIN | {"referral": ["internal", "external"] * 150},
        PLAIN | {"vehicle": ["train", "bus", "car"] * 100},
        PLAIN | {"birth_cohort": ["early", "late"] * 150},
    ],
)
def test_what_only_looks_like_a_cohort(written, table):
    config = written(table)
    assert "datasets" not in config and config["truth"] == next(iter(table))


@pytest.mark.parametrize(
    ("table", "keys"),
    [
        (caret(), {"id": "rowIndex", "run": "Resample", "fold": "Resample"}),
        (caret(lambda run, row: f"Fold{row % 5 + 1}", runs=1), {"id": "rowIndex", "fold": "Resample"}),
        (caret(lambda run, row: f"Resample{run}"), {"id": ["rowIndex", "Resample"], "cluster": "rowIndex"}),
        (tidymodels(), {"id": ".row", "run": "id", "fold": "id2"}),
        (seeds(), {"id": "image", "run": "seed"}),
        (seeds("run_id", "patient"), {"id": "patient", "run": "run_id"}),
        (PLAIN | {"repeat": (ROWS % 10 == 0).astype(int)}, {}),
    ],
)
def test_repeats(written, table, keys):
    config = written(table)
    assert {key: config[key] for key in ("id", "run", "fold", "cluster", "where") if key in config} == keys
    assert config["truth"] in ("obs", "outcome", "y") and len(config["models"]) == 1


def test_seeds_with_no_id_are_asked_about(written):
    assert written(seeds().drop(columns="image"))["models"] == ""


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


def test_training_rows_build_apart(audited):
    train, test = audited(PLAIN | {"set": ["test", "train"] * 150})
    assert (train.n, train.metrics["auc"].value) == (150, approx(roc_auc_score(Y[1::2], A[1::2])))
    assert (test.n, test.metrics["auc"].value) == (150, approx(roc_auc_score(Y[::2], A[::2])))


@pytest.mark.parametrize(
    ("table", "n"),
    [
        (caret(runs=1), 300),
        (caret(lambda run, row: f"Fold{row % 5 + 1}", runs=1), 300),
        (caret(lambda run, row: f"Resample{run}"), 900),
        (caret(lambda run, row: "AllData" if run == 3 else f"Resample{run}"), 600),
        (
            tidymodels().drop(columns="id2").replace({"Repeat1": "Boot1", "Repeat2": "Boot2", "Repeat3": "Apparent"}),
            600,
        ),
    ],
)
def test_other_resampling_builds(init, table, n):
    assert reportlib.build(init(table)).models[0].n == n


def test_a_value_that_a_data_set_lacks_can_be_kept(audited):
    tasks = (("north", "heart", Y), ("north", "liver", Y[::-1]), ("south", "lung", Y), ("south", "liver", Y[::-1]))
    table = pd.concat(
        pd.DataFrame({"cohort": cohort, "organ": organ, "patient": [f"{cohort}{row}" for row in ROWS], "y": y, "p": A})
        for cohort, organ, y in tasks
    )
    (model,) = audited(table, models=..., datasets=...)
    assert (model.n, model.metrics["auc"].value) == (300, approx(roc_auc_score(Y, A)))


TIMES = np.where(Y, 5, 9) * (1 + B)  # the events come sooner


@pytest.mark.parametrize(("truth", "time"), [("y", "followup_years"), ("event", "time"), ("y", "months")])
def test_follow_up_is_asked_about(asked, truth, time):
    assert asked({truth: PLAIN["y"], "p": A, time: TIMES})["followup"] == f"{{{time}: HORIZON}}"


@pytest.mark.parametrize("other", [{"time": 9 * B}, {"age_years": TIMES}, {"first_time": ROWS % 2}])
def test_what_only_looks_like_follow_up(written, other):
    assert "followup" not in written(PLAIN | other)


def test_a_horizon_that_was_not_filled_in_stops_the_build(audited):
    with pytest.raises(reportlib.InputError, match="HORIZON"):
        audited(PLAIN | {"years": TIMES}, followup=...)


def numbers(models):
    return [(model.n, model.confusion, dict(model.metrics)) for model in models]


def test_follow_up_gives_the_numbers_of_a_config_written_by_hand(audited):
    table = followed().rename(columns={"sharp": "p_sharp", "blunt": "p_blunt"}).drop(columns="site")
    models = [{"name": name, "score": name} for name in ("p_sharp", "p_blunt")]
    by_hand, _ = built({"file": table, "truth": "event", "followup": {"years": 5}, "models": models})
    started = audited(table, truth=..., followup="{years: 5}")
    assert numbers(started) == numbers(by_hand.models)
    assert started[0].censored == np.sum((table.years <= 5) & (table.event == 0))


def test_a_reader_study_gives_the_numbers_of_a_config_written_by_hand(init):
    table = reader_study().rename(columns={"way": "modality", "rating": "score"}).drop(columns="ai")
    ways = [{"name": way, "score": "score", "threshold": 1, "where": {"modality": way}} for way in ("aided", "unaided")]
    by_hand, _ = built({"file": table, "truth": "y", "id": "case", "reader": "reader", "models": ways})
    config = init(table)
    config.write_text(config.read_text().replace("\nthreshold:", "\nthreshold: 1"))
    started = reportlib.build(config)
    assert numbers(started.models) == numbers(by_hand.models)
    assert started.comparisons and started.comparisons == by_hand.comparisons


@pytest.mark.parametrize(("other", "answers"), [("Build", {}), ("Stichprobe", {"datasets": re.compile("on Stich")})])
def test_a_holdout_is_never_pooled_unasked(audited, other, answers):
    models = audited(PLAIN | {"Sample": ["Holdout", other] * 150}, **answers)
    assert [model.dataset for model in models] == [other, "Holdout"]
