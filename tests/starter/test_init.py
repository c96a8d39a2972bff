import ntpath
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import softmax
from sklearn.metrics import roc_auc_score

import reportlib
from reportlib.config.load import load_file
from tests.support import simulate

Y, A, B = simulate(0)
ONE, CALLED, IDS = Y.astype(int), (A >= 0.5).astype(int), [f"c{n}" for n in range(300)]
ROWS = np.arange(300)
AUC_A, AUC_B = roc_auc_score(Y, A), roc_auc_score(Y, B)


def aucs_of(models):
    return [model.metrics["auc"].value if model.band else None for model in models]


WORDS = {"truth": np.where(Y, "Yes", "No"), ".pred_No": 1 - A, ".pred_Yes": A}


@pytest.mark.parametrize(
    ("tables", "aucs"),
    [
        ([{"y_true": ONE, "y_score": A}], [AUC_A]),
        ([{"y_true": ONE, "y_score": A, "cost_usd": B, "time": 9 * B}], [AUC_A]),
        ([{"label": ONE, "prediction": A, "prior_prob": 0.4}], [AUC_A]),
        ([{"target": ONE, "prediction": CALLED, "probability": A, "sex": np.arange(300) % 2}], [AUC_A]),
        ([{"id": range(300), "y": ONE, "p_forest": A, "p_net": B}], [AUC_A, AUC_B]),
        ([{"y": ONE, "p0": 1 - A, "p1": A}], [AUC_A]),
        ([WORDS | {".pred_class": np.where(CALLED, "Yes", "No")}], [AUC_A]),
        ([{"target": Y, "False_probability": 1 - A, "True_probability": A}], [AUC_A]),
        ([{"id": IDS[::-1], "score": A[::-1]}, {"id": IDS, "outcome": ONE}, {"id": IDS, "score": B}], [AUC_A, AUC_B]),
        ([{"PatientID": IDS, "y": ONE, "p": A}, {"patient_id": IDS[::-1], "p": B[::-1]}], [AUC_A, AUC_B]),
        ([{"actual": ONE, "predicted": CALLED}], [None]),
        ([{"actual": ONE, "predicted": CALLED, "score": (ONE == CALLED).astype(int)}], [None]),
    ],
)
def test_plain_names_need_no_question(audited, tables, aucs):
    assert aucs_of(audited(*tables)) == approx(aucs)


def test_a_column_for_each_class(audited):
    random = np.random.default_rng(0)
    truth = random.integers(3, size=200)
    p = softmax(random.normal(size=(200, 3)) + np.eye(3)[truth], 1)
    names = np.array(["red", "dark red", "blue"])
    scores = {f"P({name})": p[:, place] for place, name in enumerate(names)}
    (model,) = audited({"label": names[p.argmax(1)], "colour": names[truth]} | scores, truth=...)
    assert model.metrics["auc"].value == approx(roc_auc_score(truth, p, multi_class="ovr"))


@pytest.mark.parametrize(
    ("tables", "keys"),
    [
        ([{"label": CALLED, "score": A, "churned": ONE}], ["truth"]),
        ([{"region": [*"abc"] * 100, "is_fraud": ONE, "score": A}], ["truth"]),
        ([{"is_recid": ONE | (B > 0.8), "two_year_outcome": ONE, "score": A}], ["truth"]),
        ([{"y": np.where(Y, "cat", "dog"), "score": A}], ["positive"]),
        ([{"y": np.where(Y, "cat", "dog"), "p_cat": A, "p_dog": 1 - A}], ["positive"]),
        ([{"outcome": np.where(Y, "ill", "well"), "p_well": 1 - A}], ["positive"]),
        ([{"y": ONE, "utilisation": B, "forest": A}], ["models"]),
        ([{"y": ONE, "odd: #name, [1]": A}], ["score"]),
        ([{"y": ONE, "null": A}], ["score"]),
        ([{"y": ONE, "~": A}], ["score"]),
        ([{"y": ONE, "p0": 1 - A}], ["direction"]),
        ([{"y": ONE, "score": np.log(A / (1 - A))}], ["threshold"]),
        ([{"y": ONE, "troponin": 50 * A}], ["score", "threshold"]),
        ([{"y": ONE}, {"score": A}], ["paired"]),
        ([{"pillar": IDS, "y": ONE}, {"pillar": IDS[::-1], "score": A[::-1]}], ["id"]),
    ],
)
def test_the_first_candidate_of_each_blank_is_enough(audited, tables, keys):
    assert aucs_of(audited(*tables, **dict.fromkeys(keys, ...))) == approx([AUC_A])


def test_a_blank_stops_the_build(init):
    with pytest.raises(reportlib.InputError, match="`truth`: is blank"):
        reportlib.build(init({"label": CALLED, "score": A}))


@pytest.mark.parametrize("table", [{"y": ONE, "pred": ONE}, {"y": ONE, "prob": 0.1 + 0.8 * ONE}])
def test_a_model_that_equals_the_truth_is_a_question(asked, table):
    assert list(asked(table).values()) == list(table)[1:]


def test_a_file_that_equals_the_truth_is_only_offered(init):
    text = init(*({"id": IDS, "y": ONE, "pred": answers} for answers in (CALLED, ONE))).read_text()
    assert text.count("\n  - name:") == 1 and "# - {name: pred, file: f1.csv" in text and "agrees on every row" in text


def test_two_tasks_do_not_share_a_truth(audited):
    topic, answer = np.arange(300) % 3, np.where(A > 0.2, np.arange(300) % 3, 0)
    table = {"true_tone": ONE, "true_topic": topic, "pred_tone": CALLED, "pred_topic": answer}
    (model,) = audited(table, truth="true_tone", predicted="pred_tone")
    assert model.metrics["accuracy"].value == approx(np.mean(ONE == CALLED))


def test_rows_with_no_truth(audited):
    (model,) = audited({"id": IDS, "prob": A}, labelled=...)
    assert model.metrics["selection_rate"].value == approx(CALLED.mean())


def test_no_truth_comes_before_a_column_that_nothing_speaks_for(asked):
    assert asked({"prob": A, "member": np.arange(300) % 2})["truth"] == "null"


def test_a_truth_of_measurements_is_named(init):
    assert "y_true is called a truth, but holds no classes" in init({"y_true": A, "y_pred": B}).read_text()


def test_blank_truths_are_asked_about(audited):
    (model,) = audited({"y": [None, *ONE[1:]], "p": A}, missing=...)
    assert model.n == 299


@pytest.mark.parametrize("names", [("label", "prob"), (None, None)])
@pytest.mark.parametrize("index", [pd.RangeIndex(300), pd.Index(IDS), pd.MultiIndex.from_arrays([IDS, IDS])])
def test_series_that_pandas_saved_keep_their_first_row(audited, names, index):
    pd.Series(ONE, index, name=names[0]).to_csv("y_test.csv")
    pd.Series(A, index, name=names[1]).to_csv("y_prob.csv")
    (model,) = audited("y_test.csv", "y_prob.csv", paired=...)
    assert (model.n, model.metrics["auc"].value) == (300, approx(AUC_A))


def test_a_series_may_start_with_a_blank(audited):
    pd.Series([None, *ONE[1:]], name="label").to_csv("y_test.csv")
    pd.Series(A, name="prob").to_csv("y_prob.csv")
    (model,) = audited("y_test.csv", "y_prob.csv", paired=..., missing=...)
    assert (model.n, model.metrics["auc"].value) == (299, approx(roc_auc_score(Y[1:], A[1:])))


def test_a_file_with_no_header_is_refused(cli):
    pd.DataFrame({"y": ONE, "p": A}).to_csv("f.csv", header=False, index=False)
    status, said = cli("init", "f.csv")
    assert status == 2 and "is data, not a header" in said


def test_a_row_of_totals_is_refused(cli):
    pd.DataFrame({"y": [*np.where(Y, "ill", "well"), "Total"], "p": [*A, A.sum()]}).to_csv("f.csv", index=False)
    status, said = cli("init", "f.csv")
    assert status == 2 and "line 302" in said and "'Total'" in said


def test_levels_that_differ_in_case_are_one(written):
    split = ["TRAIN", *["test", "train"] * 149, "test"]
    assert written({"y": ONE, "p": A, "split": split})["datasets"] == {"split": ["train", "test"]}


def test_data_on_another_drive_get_their_whole_path(written, monkeypatch):
    monkeypatch.setattr("os.path.relpath", lambda path, start: ntpath.relpath("D:/data", "C:/reports"))
    assert written({"y": ONE, "p": A})["file"] == Path("f0.csv").absolute().as_posix()


def test_nothing_is_overwritten_and_editors_find_the_schema(init, cli):
    before = init({"y": ONE, "p": A}).read_text()
    assert Path(before.splitlines()[0].partition("$schema=")[2]).is_file()
    assert cli("init", "f0.csv")[0] == 2 and Path("f0.yaml").read_text() == before


def test_further_columns_that_may_be_models_are_offered(cli):
    pd.DataFrame({"y": ONE, "p": A, "troponin": 50 * B}).to_csv("f.csv", index=False)
    assert "More columns may be models" in cli("init", "f.csv")[1]
    config = Path("f.yaml")
    config.write_text(config.read_text().replace("  # - ", "  - "))
    assert aucs_of(reportlib.build(config).models) == approx([AUC_A, AUC_B])


def test_the_presets_are_offered(init):
    config = init({"y": ONE, "p": A})
    (line,) = [line for line in config.read_text("utf-8").splitlines() if line.startswith("# preset: ")]
    assert all(name in line for name in ("clinical", "credit", "fairness", "ml"))
    config.write_text(config.read_text("utf-8").replace("# preset", "preset"), "utf-8")
    assert load_file(config).config.preset == "clinical"


def cohort(rows, ids):
    return {"pid": ids, "y": ONE[rows], "p_logistic": A[rows], "p_forest": B[rows]}


@pytest.mark.parametrize("first_id", [0, 200], ids=["numbered alike", "numbered on"])
def test_files_of_the_same_models_on_other_cases_are_data_sets(audited, first_id):
    early, late = slice(200), slice(200, None)
    tables = cohort(early, range(200)), cohort(late, range(first_id, first_id + 100))
    models = audited(*tables, datasets=..., paired=..., models=...)
    assert {(model.name, model.dataset): model.metrics["auc"].value for model in models} == approx(
        {
            (name, dataset): roc_auc_score(Y[rows], score[rows])
            for name, score in (("p_logistic", A), ("p_forest", B))
            for dataset, rows in (("f0", early), ("f1", late))
        }
    )


def test_files_of_the_same_cases_are_not_data_sets(written):
    assert "datasets" not in written(cohort(slice(None), range(300)), cohort(slice(290), range(290)))


def test_files_named_after_stages_are_data_sets_in_that_order(written):
    for name, rows in (("preds_external.csv", slice(150)), ("preds_train.csv", slice(150, None))):
        pd.DataFrame({"y": ONE[rows], "p": A[rows]}).to_csv(name, index=False)
    config = written("preds_external.csv", "preds_train.csv")
    assert [dataset["name"] for dataset in config["datasets"]] == ["preds_train", "preds_external"]


def test_labels_go_with_the_probability_and_not_with_a_grade_that_parts_them_too(asked):
    blanks = asked({"y": ONE, "decile_score": (A * 10).astype(int), "risk_prob": A, "pred": CALLED})
    assert blanks == {"models": "[{name: Model, score: risk_prob, predicted: pred}]"}


@pytest.mark.parametrize("names", [("troponin", "crp"), ("risk_old", "risk_new"), ("prob", "bureau_score")])
def test_one_blank_takes_several_models(audited, names):
    models = audited({"y": ONE, names[0]: A, names[1]: 9 * B}, models=re.compile(r" \+ "))
    assert [model.name for model in models] == list(names) and aucs_of(models) == approx([AUC_A, AUC_B])


def test_no_truth_needs_no_further_key(init):
    config = init({"smoker": ONE, "prob": A})
    config.write_text(
        config.read_text().replace("\ntruth:", "\ntruth: null").replace("labelled: true", "labelled: false")
    )
    assert "auc" not in reportlib.build(config).models[0].metrics


def test_large_numbers_have_no_exponent(init):
    assert (
        "(1,230 to 45,600; AUC"
        in init({"y": ONE, "points": np.interp(A, [A.min(), A.max()], [1230, 45600])}).read_text()
    )


def test_a_class_that_never_scores_highest_still_gets_its_column(audited):
    real = np.where(ROWS % 5, np.where(Y, "H", "A"), "D")
    table = {"truth": real, "p_home": 0.9 * A, "p_draw": 0.1 + 0 * A, "p_away": 0.9 * (1 - A)}
    (model,) = audited(table, scores=...)
    assert model.metrics["accuracy"].value == approx(np.mean(np.where(A > 0.5, "H", "A") == real))


def test_an_outcome_after_many_other_columns_is_listed(asked):
    inputs = {f"x{number}": np.random.default_rng(number).choice(list("abc"), 300) for number in range(40)}
    assert asked(inputs | {"prob": A, "relapsed": ONE})["truth"] == "relapsed"


def test_ids_of_other_names_are_joined_only_if_they_share_values(asked):
    answers = {"question": [f"Is it {row}?" for row in ROWS], "pred": CALLED}
    assert asked({"question_id": ROWS, "truth": ONE}, answers) == {"paired": "true"}


def test_numbered_files_may_be_folds(audited):
    parts = [{"truth": ONE[rows], "prob": A[rows]} for rows in np.split(ROWS, 3)]
    (model,) = audited(*parts, file=re.compile("is fold"), datasets="[]", paired="null", models=...)
    assert model.metrics["auc"].value == approx(AUC_A) and len(model.folds) == 3


def test_a_models_evidence_is_against_the_likeliest_truth(init):
    text = init({"relapse": ONE, "smoker": 1 * (B + (ROWS % 2) / 4 > 0.6), "risk_a": A, "risk_b": B}).read_text()
    likeliest = re.search(r"#   (relapse|smoker) ", text)[1]
    real = ONE if likeliest == "relapse" else B + (ROWS % 2) / 4 > 0.6
    for name, score in (("risk_a", A), ("risk_b", B)):
        assert re.search(rf"Model, score: {name}}}\].*AUC {roc_auc_score(real, score):.2f}", text)


def test_columns_of_a_few_names_are_offered_as_groups(init):
    table = {"y_true": ONE, "y_prob": A, "sex": np.where(ROWS % 2, "f", "m"), "income": ROWS * 7.5}
    assert "\n# groups: [sex] " in init(table).read_text("utf-8")
