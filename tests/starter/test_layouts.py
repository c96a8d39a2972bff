"""What `init` makes of scores and answers in each of their forms. All data is simulated."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import logit, softmax
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

import reportlib
from tests.support import simulate

Y, A, B = simulate(0)
ONE, CALLED, ROWS = Y.astype(int), (A >= 0.5).astype(int), np.arange(300)
SURE = np.maximum(A, 1 - A)
AUC = roc_auc_score(Y, A)

RANDOM = np.random.default_rng(0)
NAMES = np.array(["cat", "dog", "emu", "fox"])
REAL = RANDOM.integers(4, size=300)
LOGITS = RANDOM.normal(size=(300, 4)) + 1.5 * np.eye(4)[REAL] + RANDOM.normal(size=(300, 1))
P = softmax(LOGITS, axis=1)
TOP = P.argmax(axis=1)
MEAN_AUC = roc_auc_score(REAL, P, multi_class="ovr")

TAGS = RANDOM.random((300, 4)) < 0.3
TAG_SCORES = np.clip(0.3 * TAGS + 0.7 * RANDOM.random((300, 4)), 0, 1)


def each(pattern, values, names=NAMES):
    return {pattern.format(name): values[:, place] for place, name in enumerate(names)}


def auc(models):
    (model,) = models
    return model.metrics["auc"].value


def saved(name, table):
    frame = pd.DataFrame(table)
    if name.endswith(".parquet"):
        frame.to_parquet(name)
    elif name.endswith(".jsonl"):
        frame.to_json(name, orient="records", lines=True, double_precision=15)
    else:
        frame.to_csv(name, index=False)
    return name


# Single scores


@pytest.mark.parametrize("name", ["threshold", "score_threshold"])
def test_a_threshold_column_is_the_threshold_and_no_model(audited, name):
    (model,) = audited({"y": ONE, "score": A, name: 0.3})
    assert model.confusion.tp == np.sum(Y & (A >= 0.3))


def test_labels_do_not_go_to_a_score_that_is_constant_on_their_rows(written):
    flat = np.where(CALLED & (B > 0.5), B, 0.25)
    models = written({"y": ONE, "p_rule": flat, "p_net": A, "prediction": CALLED})["models"]
    assert [(model["score"], model.get("predicted")) for model in models] == [("p_rule", None), ("p_net", "prediction")]


def test_labels_that_call_low_scores_positive_raise_a_question(written):
    assert written({"y": ONE, "score": -logit(A), "pred": CALLED})["models"][0]["direction"] == ""


def test_a_score_that_cannot_be_read_is_not_passed_over(audited):
    with pytest.raises(reportlib.InputError, match="line 2, column 'prob'"):
        audited({"y": ONE, "pred": CALLED, "prob": [f"{p:.2f} (sure)" for p in A]})


def test_a_broken_vector_is_not_passed_over(audited):
    with pytest.raises(reportlib.InputError, match="line 2, column 'probs'"):
        audited({"y": REAL, "pred": TOP, "probs": ["[0.1, 0.9]", *map(str, P[1:].tolist())]})


def test_wrapped_numbers(audited):
    assert auc(audited({"label": ONE, "pred": CALLED, "prob": [f"tensor({p})" for p in A]})) == approx(AUC)


def test_one_logit_is_cut_at_0(audited):
    (model,) = audited({"y": ONE, "logit": logit(A)})
    assert model.confusion.tp == np.sum(Y & (A >= 0.5))


def test_a_confidence_beside_its_probability_is_no_model(audited):
    assert auc(audited({"y": ONE, "pred": CALLED, "prob": A, "confidence": SURE})) == approx(AUC)


def test_a_confidence_by_name(audited):
    assert auc(audited({"y": ONE, "pred": CALLED, "confidence": SURE})) == approx(AUC)


@pytest.mark.parametrize(
    "table",
    [
        {"y": ONE, "pred": CALLED, "prob": SURE},
        {"y": ONE, "pred": CALLED, "confidence": 100 * SURE},
        {"y": NAMES[REAL]} | each("score_{}", LOGITS, range(4)),
        {"bought": ONE, "Score": SURE, "Label": CALLED},
        {"y": NAMES[REAL], "pred": NAMES[TOP], "prob": P.max(axis=1)},
        {"y": NAMES[REAL]} | each("score_{}", LOGITS),
        {"y": ONE, "score_0": -logit(A) + B, "score_1": logit(A) + B},
    ],
)
def test_what_the_scores_are_is_asked(written, table):
    (model,) = written(table)["models"]
    assert model["score_type"] == ""


# A score for each class


def test_two_logits_are_one_model(audited):
    assert auc(audited({"label": ONE, "logit_0": 5 * B, "logit_1": 5 * B + logit(A)})) == approx(AUC)


@pytest.mark.parametrize(
    "table",
    [
        {"y": NAMES[REAL]} | each("logit_{}", LOGITS),
        {"y": NAMES[REAL]} | each("{}_score", np.log(P)),
        {"y": NAMES[REAL], "age": ROWS % 50} | each("{}", P),
        {"y": NAMES[REAL], "p_value": B} | each("p_{}", P),
        {"y": REAL, "probs": list(map(str, P.tolist()))},
        {"y": REAL, "logits": list(map(str, LOGITS.tolist())), "probs": list(map(str, P.tolist())), "pred": TOP},
        each("is_{}", np.eye(4, dtype=int)[REAL]) | each("p_{}", P),
    ],
)
def test_several_classes(audited, table):
    assert auc(audited(table)) == approx(MEAN_AUC, abs=1e-4)


@pytest.mark.parametrize("pattern", ["p_{}", "{}"])
@pytest.mark.parametrize("present", [2, 3])
def test_a_class_with_no_rows_is_no_model(audited, pattern, present):
    kept = present > REAL
    (model,) = audited({"y": NAMES[REAL[kept]], "pred": NAMES[TOP[kept]]} | each(pattern, P[kept]))
    assert model.metrics["accuracy"].value == approx(accuracy_score(REAL[kept], TOP[kept]))


def test_a_vector_asks_for_its_classes_and_an_embedding_is_no_model(audited):
    table = {"y": NAMES[REAL], "embedding": list(RANDOM.normal(size=(300, 9))), "out": list(P)}
    assert auc(audited(saved("f.parquet", table), classes="[cat, dog, emu, fox]")) == approx(MEAN_AUC)


def test_numbered_columns_ask_for_their_classes(audited):
    table = {"y": NAMES[REAL]} | each("logit_{}", LOGITS, range(4))
    assert auc(audited(table, classes="[cat, dog, emu, fox]")) == approx(MEAN_AUC)


def test_arrays(audited):
    np.savez("f.npz", labels=REAL, logits=LOGITS)
    assert auc(audited("f.npz")) == approx(MEAN_AUC)


def test_two_array_files_ask_how_they_pair(written):
    np.save("y_true.npy", REAL)
    np.save("y_prob.npy", P)
    config = written("y_prob.npy", "y_true.npy")
    assert (config["truth"], config["id"], config["models"][0]["scores"]) == ("y_true", "", "y_prob")


@pytest.mark.parametrize("in_one_file", [True, False])
def test_sixty_classes_by_ten_runs_take_under_15_lines(init, in_one_file):
    real, names = ROWS % 60, [f"kind{number}" for number in range(60)]
    runs = [softmax(RANDOM.normal(size=(300, 60)) + 4 * np.eye(60)[real], axis=1) for _ in range(10)]
    tables = [pd.DataFrame({"id": ROWS, "y": np.array(names)[real]} | each("p_{}", p, names)) for p in runs]
    if in_one_file:
        config = init(pd.concat(table.assign(seed=seed) for seed, table in enumerate(tables)))
    else:
        config = init(*(saved(f"seed{seed}.csv", table) for seed, table in enumerate(tables)))
    (model,) = reportlib.build(config).models
    assert len(config.read_text().splitlines()) < 15
    assert model.metrics["accuracy"].value == approx(np.mean([p.argmax(axis=1) == real for p in runs]))


# Tools


def weka(ending, scores):
    names = ["1:no", "2:yes"]
    rows = [
        f"{row % 30 + 1},{names[real]},{names[called]},{'+' if real != called else ''},{score}"
        for row, (real, called, score) in enumerate(zip(ONE, CALLED, scores, strict=True))
    ]
    Path("weka.csv").write_text("\n".join([f"inst#,actual,predicted,error,{ending}", *rows]))
    return "weka.csv"


def test_weka(audited):
    assert auc(audited(weka("prediction", SURE), positive='"2:yes"')) == approx(AUC)


def test_wekas_distribution(audited):
    starred = [f"{1 - p},*{p}" if p >= 0.5 else f"*{1 - p},{p}" for p in A]
    assert auc(audited(weka("distribution,", starred), positive='"2:yes"')) == approx(AUC)


@pytest.mark.parametrize(
    "scores",
    [{"prediction_score": SURE}, {"prediction_score": A}, {"prediction_score_0": 1 - A, "prediction_score_1": A}],
)
def test_pycaret(audited, scores):
    table = {"share": B, "member": ROWS % 2, "bought": ONE, "prediction_label": CALLED} | scores
    assert auc(audited(table, truth="bought")) == approx(AUC)


def test_tidymodels_with_several_classes(audited):
    table = {".pred_class": NAMES[TOP]} | each(".pred_{}", P) | {"island": ROWS % 3, "species": NAMES[REAL]}
    assert auc(audited(table)) == approx(MEAN_AUC)


@pytest.mark.parametrize("has_probabilities", [True, False])
def test_spark(audited, has_probabilities):
    def dense(*columns):
        return [{"type": 1, "size": None, "indices": None, "values": list(row)} for row in zip(*columns, strict=True)]

    table = {"label": 1.0 * ONE, "features": dense(B, 1 - B), "rawPrediction": dense(-logit(A), logit(A))}
    if has_probabilities:
        table["probability"] = dense(1 - A, A)
    assert auc(audited(saved("f.parquet", table | {"prediction": 1.0 * CALLED}))) == approx(AUC)


WORDS = np.array(["NEGATIVE", "POSITIVE"])
ANSWERS = [{"label": label, "score": score} for label, score in zip(WORDS[CALLED], SURE, strict=True)]


@pytest.mark.parametrize(
    "outputs",
    [
        {"label": WORDS[CALLED], "score": SURE},
        {"output": ANSWERS},
        {"output": [[answer] for answer in ANSWERS]},
        {"output": [[{"label": "POSITIVE", "score": p}, {"label": "NEGATIVE", "score": 1 - p}] for p in A]},
    ],
)
def test_hugging_face_pipelines(audited, outputs):
    assert auc(audited(saved("f.jsonl", {"sentiment": WORDS[ONE]} | outputs), positive="POSITIVE")) == approx(AUC)


@pytest.mark.parametrize(
    ("solution", "submission", "metric", "expected"),
    [
        ({"target": ONE}, {"target": A}, "auc", AUC),
        ({"Survived": ONE}, {"Survived": CALLED}, "tpr", CALLED[Y].mean()),
        (each("{}", np.eye(4, dtype=int)[REAL]), each("{}", P), "auc", MEAN_AUC),
        ({"species": NAMES[REAL]}, each("{}", P), "auc", MEAN_AUC),
    ],
)
def test_kaggle(audited, solution, submission, metric, expected):
    backwards = pd.DataFrame({"Id": ROWS} | submission)[::-1]
    key = {"Id": ROWS, "Usage": np.where(ROWS < 90, "Public", "Private")} | solution
    (model,) = audited(saved("submission.csv", backwards), saved("solution.csv", key))
    assert model.metrics[metric].value == approx(expected)


# Refusals and several labels


def test_known_refusals_are_errors(audited):
    answers = np.where(ROWS < 20, "Indeterminate", NAMES[TOP])
    (model,) = audited({"y": NAMES[REAL], "answer": answers})
    assert model.metrics["accuracy"].value == approx(np.mean(answers == NAMES[REAL]))


@pytest.mark.parametrize("stray", ["", "I would say a bird"])
def test_other_stray_answers_are_asked_about(written, stray):
    (model,) = written({"y": NAMES[REAL], "answer": np.where(ROWS < 20, stray, NAMES[TOP])})["models"]
    assert (model["predicted"], model["abstain"]) == ("answer", "")


def as_lists(marks, form=str):
    return [form(NAMES[row].tolist()) for row in marks]


@pytest.mark.parametrize(
    "table",
    [
        {"labels": as_lists(TAGS), "predicted": as_lists(TAG_SCORES >= 0.5)},
        {"y": as_lists(TAGS, ";".join), "guess": as_lists(TAG_SCORES >= 0.5, ";".join)},
        each("{}", TAGS.astype(int)) | each("p_{}", TAG_SCORES),
        each("true_{}", TAGS) | each("pred_{}", TAG_SCORES >= 0.5),
        each("{}", TAGS) | each("{}_pred", TAG_SCORES >= 0.5) | each("{}_logit", logit(TAG_SCORES)),
    ],
)
def test_several_labels(audited, table):
    (model,) = audited(table)
    assert model.metrics["macro_f1"].value == approx(f1_score(TAGS, TAG_SCORES >= 0.5, average="macro"))


def test_the_order_of_labels_in_a_vector_is_asked(audited):
    table = {"labels": as_lists(TAGS), "probs": list(map(str, TAG_SCORES[:, ::-1].tolist()))}
    (model,) = audited(table, labels="[fox, emu, dog, cat]")
    assert model.metrics["auc"].value == approx(roc_auc_score(TAGS, TAG_SCORES))


def test_wekas_distribution_over_several_classes(audited):
    lines = ["=== Predictions on test data ===", "", "inst#,actual,predicted,error,distribution,,,"]
    for row, real, top, scores in zip(ROWS, REAL, TOP, P, strict=True):
        starred = ",".join(f"*{score}" if place == top else str(score) for place, score in enumerate(scores))
        lines.append(f"{row},{real + 1}:{NAMES[real]},{top + 1}:{NAMES[top]},{'' if real == top else '+'},{starred}")
    Path("weka.csv").write_text("\n".join(lines))
    assert auc(audited("weka.csv")) == approx(MEAN_AUC)


@pytest.mark.parametrize("name", ["ranked.jsonl", "ranked.parquet"])
def test_classes_and_scores_that_are_listed_best_first(audited, name):
    order = np.argsort(-P)
    table = {"topic": NAMES[REAL], "labels": NAMES[order].tolist(), "scores": np.take_along_axis(P, order, 1).tolist()}
    (model,) = audited(saved(name, table))
    assert model.metrics["accuracy"].value == approx(accuracy_score(REAL, TOP))
    assert model.score_type == "confidence"


def test_an_answer_of_minus_one_beside_0_and_1_is_asked_about(audited):
    answers = np.where(ROWS < 9, -1, CALLED)
    (model,) = audited({"label": ONE, "pred": answers}, abstain="rest")
    assert model.metrics["accuracy"].value == approx(accuracy_score(ONE, answers))


@pytest.mark.parametrize("name", ["keras.csv", "keras.parquet"])
def test_a_truth_of_one_hot_vectors(audited, name):
    assert auc(audited(saved(name, {"y_true": np.eye(4)[REAL].tolist(), "y_pred": P.tolist()}))) == approx(MEAN_AUC)


def test_a_pipeline_whose_classes_have_no_names(audited):
    best = [{"label": f"LABEL_{called}", "score": sure} for called, sure in zip(CALLED, SURE, strict=True)]
    assert auc(audited(saved("best.jsonl", {"label": ONE, "output": best}))) == approx(AUC)


def test_a_pipeline_that_scores_every_unnamed_class(audited):
    every = [[{"label": f"LABEL_{place}", "score": row[place]} for place in np.argsort(-row)] for row in P]
    assert auc(audited(saved("every.jsonl", {"label": REAL, "output": every}))) == approx(MEAN_AUC)


def test_a_probability_beside_its_logit_is_one_model(audited):
    risk = np.clip(A, 0.001, 0.999)
    assert auc(audited({"label": ONE, "logit": logit(risk), "prob": risk})) == approx(roc_auc_score(Y, risk))


def test_pycaret_with_several_classes(audited):
    (model,) = audited({"species": NAMES[REAL], "prediction_label": NAMES[TOP], "prediction_score": P.max(axis=1)})
    assert model.metrics["accuracy"].value == approx(accuracy_score(REAL, TOP))


def test_a_confidence_beside_answers_in_another_coding_is_asked_about(written):
    config = written({"label": ONE, "pred_label": np.where(CALLED, "POSITIVE", "NEGATIVE"), "pred_score": SURE})
    assert config["models"][0]["score_type"] == ""


def test_a_confidence_beside_unnamed_classes(audited):
    table = {"label": ONE, "pred_label": [f"LABEL_{called}" for called in CALLED], "pred_score": SURE}
    assert auc(audited(table, score_type="confidence")) == approx(AUC)


@pytest.mark.parametrize("score", [SURE, A])
def test_pycaret_2(audited, score):
    assert auc(audited({"age": ROWS % 50 + 20, "target": ONE, "Label": CALLED, "Score": score})) == approx(AUC)


def test_label_and_score_alone_are_a_truth_and_a_probability(audited):
    assert auc(audited({"Label": ONE, "Score": 0.5 + A / 2})) == approx(AUC)


def test_ranked_lists_as_text_stop_the_build_with_the_cause(audited):
    order = np.argsort(-P)
    table = {"gold": NAMES[REAL], "labels": NAMES[order].tolist(), "scores": np.take_along_axis(P, order, 1).tolist()}
    with pytest.raises(reportlib.InputError, match="save the table as JSON Lines"):
        audited(table)
