"""What `init` makes of rows that are not one model's cases, one a row. All data is simulated."""

import re
from pathlib import Path
from uuid import NAMESPACE_URL, uuid5

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from tests.support import simulate

Y, A, B = simulate(0)
ONE, ROWS = Y.astype(int), np.arange(300)
AUCS = [roc_auc_score(Y, A), roc_auc_score(Y, B)]


def stacked(column, **more):
    return pd.concat(pd.DataFrame({column: name, "y": ONE, "p": p, **more}) for name, p in (("forest", A), ("net", B)))


def cells(model):
    return model.confusion.tp, model.confusion.fn, model.confusion.fp, model.confusion.tn


@pytest.mark.parametrize(
    ("table", "answers"),
    [
        (stacked("model", id=ROWS).sample(frac=1, random_state=1).sort_values("model"), {}),
        (stacked("Classifier"), {"paired": ...}),
        (stacked("model_name").assign(line=range(600)), {"paired": ...}),
        (stacked("approach", patient=ROWS), {}),
    ],
)
def test_stacked_models_are_not_pooled(audited, table, answers):
    models = audited(table, **answers)
    assert [(model.name, model.n) for model in models] == [("forest", 300), ("net", 300)]
    assert [model.metrics["auc"].value for model in models] == approx(AUCS)


def test_stacked_models_with_runs(audited):
    models = audited(pd.concat(stacked("model", id=ROWS, seed=seed) for seed in (1, 2, 3)))
    assert [(model.n, len(model.runs)) for model in models] == [(300, 3), (300, 3)]


@pytest.mark.parametrize(
    ("table", "column"),
    [
        (stacked("who", id=ROWS), "who"),
        (stacked("who"), "who"),
        (stacked("epoch").sample(frac=1, random_state=1), "epoch"),
        ({"model": ["saloon"] * 200 + ["van"] * 100, "y": ONE, "p": A}, "model"),
    ],
)
def test_rows_that_may_not_belong_together_are_asked_about(init, table, column):
    assert re.search(f"\nmodels: +# What are the values of {column}", init(table).read_text())


def test_a_truth_of_minus_1_is_asked_about(written):
    assert written({"y": np.where(ROWS < 20, -1, ONE), "pred": (A > 0.5).astype(int)})["where"] == {"y": ""}


@pytest.mark.parametrize(("more", "answers"), [({"id": ROWS}, {}), ({}, {"paired": "true"})])
def test_one_blank_makes_a_model_of_each_version(audited, more, answers):
    models = audited(stacked("version", **more), models=..., **answers)
    assert [(model.name, model.n) for model in models] == [("forest", 300), ("net", 300)]
    assert [model.metrics["auc"].value for model in models] == approx(AUCS)


def test_a_grid_of_any_parameters_is_asked_about(audited):
    grid = pd.concat(stacked("kernel", id=ROWS, gamma=gamma) for gamma in (0.1, 0.2))
    models = audited(grid, models=...)
    assert [model.metrics["auc"].value for model in models] == approx(AUCS * 2)


def test_a_saved_matrix_of_named_classes(audited):
    Path("two.csv").write_text("actual,cat,dog\ncat,5,1\ndog,2,7\n")
    assert cells(audited("two.csv", positive="dog")[0]) == (7, 2, 1, 5)


@pytest.mark.parametrize("subject", ["patient_id", "Subject", "scan"])
def test_rows_of_one_subject_are_asked_about(audited, subject):
    (model,) = audited({subject: ROWS // 10, "y": ONE[ROWS // 10], "p": A}, cluster=...)
    assert model.clusters == 30


@pytest.mark.parametrize(
    ("column", "name"), [("Hospital", lambda n: n), ("wurf", lambda n: f"{n * 7919 % 1000:x}-x")], ids=["sites", "text"]
)
def test_names_that_repeat_in_any_order_are_asked_about(audited, column, name):
    random = np.random.default_rng(1)
    litter = random.integers(30, size=300)
    sick = random.random(300) < random.beta(1, 1, 30)[litter]
    table = {column: list(map(name, litter)), "y": sick, "p": 0.2 * sick + 0.8 * random.random(300)}
    (model,) = audited(table, cluster=column)
    assert model.clusters == 30


@pytest.mark.parametrize(
    ("part", "score"), [(ROWS // 200, A), (ROWS % 2, np.where(ROWS % 2, A, 0.4 * A + 0.6 * ONE))], ids=["blocks", "fit"]
)
def test_training_rows_under_any_name_are_asked_about(audited, part, score):
    _, held_out = audited({"teil": part, "y": ONE, "p": score}, datasets="{teil: [0, 1]}")
    assert held_out.metrics["auc"].value == approx(roc_auc_score(Y[part == 1], A[part == 1]))


def test_numbers_in_blocks_may_be_clusters(audited):
    assert audited({"wurf": ROWS // 10, "y": ONE, "p": A}, cluster="wurf")[0].clusters == 30


@pytest.mark.parametrize(
    "name",
    [
        "data/patient_{patient:03}/slice_{slice:03}.png",
        "P{patient:03}_s{slice}.png",
        "P{patient:03}S{row:03}",
        "TCGA-AB-{patient:04}_tile_{row}",
        "My scans/{real}/{row:05} of P{patient}.nii.gz",
    ],
)
def test_a_patient_inside_a_name_is_asked_about(asked, name):
    names = [name.format(row=row, patient=row // 10, slice=row % 10, real=ONE[row // 10]) for row in ROWS]
    assert asked({"name": names, "y_true": ONE[ROWS // 10], "y_prob": A}) == {"cluster": "NEW_COLUMN"}


def test_a_patient_inside_an_index_is_asked_about(asked):
    pd.DataFrame({"y": ONE, "p": A}, index=[f"P{row // 10}_s{row % 10}.png" for row in ROWS]).to_csv("f.csv")
    assert asked("f.csv") == {"cluster": "NEW_COLUMN"}


def test_rows_that_share_a_part_of_a_name_may_be_independent(audited):
    table = {"image": [f"{row // 2}_{('left', 'right')[row % 2]}.jpeg" for row in ROWS], "y": ONE, "p": A}
    assert audited(table, cluster="null")[0].metrics["auc"].value == approx(AUCS[0])


@pytest.mark.parametrize(
    "name",
    [
        "img_{row:03}.png",
        "data/v2/{kind}/img_{place}.png",
        "{kind}.{place}.jpg",
        "{row}.{ending}",
        "{uuid}",
        "{uuid.hex}",
    ],
)
def test_a_class_a_constant_or_an_ending_in_a_name_is_no_cluster(asked, name):
    places = np.where(Y, np.cumsum(Y), np.cumsum(~Y))  # each class numbers its own files
    kinds, endings = np.where(Y, "golden_retriever", "pug"), np.where(ROWS % 3, "png", "jpg")
    names = [
        name.format(
            row=row, place=places[row], kind=kinds[row], ending=endings[row], uuid=uuid5(NAMESPACE_URL, str(row))
        )
        for row in ROWS
    ]
    assert asked({"path": names, "y_true": ONE, "y_prob": A}) == {}


def test_a_few_mixed_values_are_no_clusters(asked):
    assert asked({"region": [f"r{row % 7}" for row in ROWS], "y": ONE, "p": A}) == {}


def test_names_in_blocks_are_likelier_clusters_than_not(asked):
    assert asked({"stay": [f"s{row // 20}" for row in ROWS], "y": ONE, "p": A}) == {"cluster": "stay"}


def test_a_column_that_mirrors_the_truth_offers_no_single_value(init):
    pairs = {"id": ROWS // 2, "query": np.where(ROWS % 2, "q2", "q1"), "y_true": ROWS % 2, "y_prob": A}
    assert "where" not in init(pairs).read_text()


def test_a_column_of_patients_makes_the_names_needless(init):
    names = [f"P{row // 10}_s{row % 10}.png" for row in ROWS]
    text = init({"image": names, "patient": ROWS // 10, "y": ONE, "p": A}).read_text()
    assert "#   patient" in text and "NEW_COLUMN" not in text


def test_a_time_and_a_constant_do_not_hide_the_outcome(asked):
    table = {"target_id": 2, "days_observed": ROWS // 2, "outcome_count": ONE, "survival": 400 - ROWS * ONE, "value": A}
    assert asked(table)["truth"] == "outcome_count"


@pytest.mark.parametrize("column", ["text", "question"])
def test_the_words_of_free_text_are_no_clusters(asked, column):
    assert asked({column: [f"I saw {row % 7} of them on day {row}" for row in ROWS], "y": ONE, "p": A}) == {}


def test_whole_numbers_that_a_model_uses_are_no_clusters(asked):
    assert asked({"y": ONE, "p": A, "priors": (20 * A).round(), "nodes": (40 * B).round()}) == {}


def test_an_id_that_repeats_only_its_blanks_is_no_cluster(asked):
    assert asked({"y": ONE, "p": A, "case_number": [f"n{row}" if row % 2 else None for row in ROWS]}) == {}


def test_repeats_of_a_case_are_asked_about(audited):
    (model,) = audited(stacked("who", id=ROWS).assign(epoch=np.repeat([1, 2], 300)).drop(columns="who"), models=...)
    assert (model.n, model.metrics["auc"].value) == (300, approx(np.mean(AUCS)))


def test_tasks_of_one_patient_are_not_pooled_unasked(audited):
    tasks = {"heart": ONE, "liver": ONE[::-1]}
    table = pd.concat(pd.DataFrame({"patient": ROWS, "organ": name, "y": y, "p": A}) for name, y in tasks.items())
    (model,) = audited(table, models=...)
    assert (model.n, model.metrics["auc"].value) == (300, approx(AUCS[0]))


@pytest.mark.parametrize("name", ["is_train", "is_test", "holdout", "_PartInd_"])
def test_a_mark_of_training_rows_is_asked_about(asked, name):
    assert list(asked({"y": ONE, "p": A, name: ROWS % 2})) == ["datasets"]


def test_a_second_name_for_each_model_is_left_out(written):
    table = stacked("model_name", id=ROWS).assign(model_id=np.repeat(["v1", "v2"], 300))
    assert [model["where"] for model in written(table)["models"]] == [{"model_name": "forest"}, {"model_name": "net"}]


def test_a_rating_of_each_reader_is_no_count_and_a_case_no_score(audited):
    table = pd.concat(pd.DataFrame({"case": ROWS, "reader": n, "y": ONE, "rating": (5 * A).round()}) for n in (1, 2))
    (model,) = audited(table, score=..., threshold=...)
    assert model.metrics["auc"].value == approx(roc_auc_score(Y, (5 * A).round()))


def test_weights_are_asked_about(audited):
    (model,) = audited({"y": ONE, "p": A, "sample_weight": 1 + ROWS % 3}, weight="sample_weight")
    assert model.metrics["auc"].value == approx(roc_auc_score(Y, A, sample_weight=1 + ROWS % 3))


def test_what_many_models_share_is_asked_once(init):
    table = pd.concat(pd.DataFrame({"model": f"m{n}", "id": ROWS, "y": ONE, "score": 9 * A + n}) for n in range(12))
    text = init(table).read_text()
    assert text.count("threshold:") == 1 and len(text.splitlines()) < 25


def test_a_run_for_each_model_is_no_repeat(audited):
    table = stacked("model", id=ROWS).assign(run_id=np.repeat(["r1", "r2"], 300))
    assert [model.metrics["auc"].value for model in audited(table[["run_id", "model", "id", "y", "p"]])] == approx(AUCS)


def test_clients_that_number_their_own_samples(audited):
    (model,) = audited({"client_id": ROWS // 30, "sample_id": ROWS % 30, "y": ONE, "p": A}, cluster="client_id")
    assert (model.n, model.clusters) == (300, 10)


def test_counted_splits_are_not_pooled(audited):
    table = pd.concat(
        pd.DataFrame(TALLY | {"split": s, "n": [n, 4, 6, 70], "cut": 0.5}) for s, n in (("val", 9), ("test", 8))
    )
    assert list(map(cells, audited(table, datasets=...))) == [(9, 4, 6, 70), (8, 4, 6, 70)]


def test_whether_an_answer_was_right_is_no_count(audited):
    table = stacked("model", line=ROWS).assign(p=lambda rows: rows.p.round(), hit=lambda rows: 1 * (rows.p == rows.y))
    assert [model.n for model in audited(table.rename(columns={"p": "pred"}))] == [300, 300]


def test_many_learners_are_no_models(audited):
    assert audited({"learner_id": ROWS // 10, "y": ONE, "p": A}, cluster=...)[0].clusters == 30


def test_a_fold_is_no_count(asked):
    table = stacked("mode", line=ROWS, part=ROWS % 5).assign(p=lambda rows: rows.p.round())
    assert "count" not in asked(table.rename(columns={"p": "pred"}))


def test_a_group_is_no_stack(written):
    config = written({"method": ["card", "cash", "cheque"] * 100, "y": ONE, "p": A})
    assert "where" not in config and len(config["models"]) == 1


TALLY = {"actual": [1, 1, 0, 0], "predicted": [1, 0, 1, 0]}


@pytest.mark.parametrize("name", ["count", "Freq", "n"])
def test_counted_rows(audited, name):
    (model,) = audited(TALLY | {name: [900, 40, 60, 7000]})
    assert cells(model) == (900, 40, 60, 7000)


def test_counted_rows_of_stacked_models(audited):
    table = pd.concat(pd.DataFrame(TALLY | {"model": name, "n": [n, 4, 6, 70]}) for name, n in (("a", 9), ("b", 8)))
    assert list(map(cells, audited(table))) == [(9, 4, 6, 70), (8, 4, 6, 70)]


@pytest.mark.parametrize("table", [TALLY | {"people": [900, 40, 60, 7000]}, {"y": ONE, "p": A, "count": 1 + ROWS % 4}])
def test_what_may_be_a_count_is_asked_about(written, table):
    assert written(table)["count"] == ""


@pytest.mark.parametrize(
    "inputs",
    [
        {"word_count": ROWS % 37, "age": ROWS // 4},
        {"smoker": np.where(ROWS % 3, "yes", "no")},
        {"genres": ["drama", "comedy", "drama;comedy"] * 100},
        {"age": 90 * B, "bmi": 40 * B[::-1], "missing_age": ROWS % 2, "missing_bmi": ROWS // 2 % 2},
    ],
)
def test_inputs_change_nothing(audited, inputs):
    (model,) = audited({"outcome": ONE, "p": A.round(3)} | inputs)
    assert (model.n, model.metrics["auc"].value) == (300, approx(roc_auc_score(Y, A.round(3))))


def test_a_fold_is_no_cluster(written):
    assert "cluster" not in written({"y": ONE, "p": A, "fold": ROWS % 5, "inner_fold_id": ROWS % 3})


def test_minus_100_is_no_class(audited):
    (model,) = audited({"label": np.where(ROWS < 50, -100, ONE), "prob": A})
    assert (model.n, model.metrics["auc"].value) == (250, approx(roc_auc_score(Y[50:], A[50:])))


def test_minus_100_in_an_input_drops_no_row(audited):
    (model,) = audited({"label": ONE, "prob": A, "children": np.where(ROWS < 50, -100, ROWS % 3)})
    assert model.n == 300


@pytest.mark.parametrize(
    "text",
    [
        ",Predicted Negative,Predicted Positive\nActual Negative,50,7\nActual Positive,3,20\n",
        ",true_1,true_0\npred_1,20,7\npred_0,3,50\n",
        "actual,0,1,All\n0,50,7,57\n1,3,20,23\nAll,53,27,80\n",
        "Prediction,no,yes\nno,50,3\nyes,7,20\n",
        "model,TP,FP,FN,TN\nforest,20,7,3,50\n",
    ],
)
def test_a_saved_matrix(audited, text):
    Path("matrix.csv").write_text(text)
    (model,) = audited("matrix.csv")
    assert cells(model) == (20, 3, 7, 50)


@pytest.mark.parametrize("text", [",0,1\n0,50,7\n1,3,20\n", "0,1\n50,7\n3,20\n"])
def test_a_matrix_that_does_not_say_which_way_round_it_is(audited, text):
    Path("matrix.csv").write_text(text)
    assert cells(audited("matrix.csv", counts=...)[0]) == (20, 3, 7, 50)


@pytest.mark.parametrize(
    ("table", "said"),
    [
        (stacked("model", id=ROWS), "It will audit 2 models; the first results are on 300 cases and 2 classes"),
        (TALLY | {"count": [900, 40, 60, 7000]}, "It will audit 1 model, 8,000 cases and 2 classes"),
        ({"actual": ROWS % 3, "predicted": ROWS // 100}, "It will audit 1 model, 300 cases and 3 classes."),
        ({"y": ONE, "p": [*A[:-1], "0.5x"]}, "the build will stop:\n  ../f.csv, line 301, column 'p'"),
        ({"y": np.where(Y, "cat", "dog"), "p": A}, "Fill in `positive`"),
    ],
)
def test_init_says_what_a_build_will_do(cli, table, said):
    pd.DataFrame(table).to_csv("f.csv", index=False)
    status, output = cli("init", "f.csv", "-o", "new/audit.yaml")
    assert status == 0 and said in output


def test_a_file_for_each_fold_is_one_model(audited):
    for fold in range(3):
        pd.DataFrame({"y": ONE, "p": A})[fold::3].to_csv(f"fold_{fold}.csv", index=False)
    (model,) = audited("fold_0.csv", "fold_1.csv", "fold_2.csv")
    assert (model.n, model.metrics["auc"].value) == (300, approx(AUCS[0]))


def test_a_pattern_takes_in_no_file_that_was_not_named(written):
    for seed in range(3):
        pd.DataFrame({"id": ROWS, "y": ONE, "p": A}).to_csv(f"seed{seed}.csv", index=False)
    assert written("seed0.csv", "seed1.csv")["file"] == "seed0.csv"


def test_a_column_about_the_predictions_is_no_model(audited):
    table = stacked("prediction_method", id=ROWS)
    (model,) = audited(table, models=re.compile("is net;"))
    assert model.metrics["auc"].value == approx(AUCS[1])


def test_counts_of_two_endpoints_are_not_pooled(audited):
    table = pd.concat(pd.DataFrame(TALLY | {"endpoint": e, "n": [n, 4, 6, 70]}) for e, n in (("death", 9), ("icu", 8)))
    assert list(map(cells, audited(table, models=re.compile("is icu;"), paired="null"))) == [(8, 4, 6, 70)]


def test_runs_of_two_arms_are_not_averaged(audited):
    table = pd.concat(stacked("arm", id=ROWS, seed=seed) for seed in (1, 2, 3))
    (model,) = audited(table.assign(run=table.arm + table.seed.astype(str)), models=re.compile("arm is net;"))
    assert (len(model.runs), model.metrics["auc"].value) == (3, approx(AUCS[1]))


def test_a_panel_is_asked_about(audited):
    days = pd.date_range("2020-01-01", periods=50)[ROWS // 6]
    (model,) = audited({"date": days, "ticker": [*"abcdef"] * 50, "y": ONE, "p": A}, cluster="date")
    assert model.clusters == 50


def test_many_names_that_repeat_are_asked_about(audited):
    (model,) = audited({"unit": [f"u{row * 7 % 30}" for row in ROWS], "y": ONE, "p": A}, cluster="unit")
    assert model.clusters == 30
