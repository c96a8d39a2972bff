"""A score for each class, wherever it stands."""

import hashlib
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, log_softmax, logit, softmax
from sklearn import metrics

import reportlib
from reportlib import InputError, evaluate
from tests.data.samples import (
    CALLED,
    CODES,
    EXAMPLES,
    LABELS,
    LOGITS,
    NAMES,
    PROBABILITIES,
    RISK,
    TRUTH,
    assert_several_classes,
    assert_two_classes,
    of_several,
    one_model,
    several,
    values,
)


class Tensor:
    """As much of a PyTorch tensor as is looked at."""

    def __init__(self, array):
        self.array, self.shape, self.dtype = array, array.shape, array.dtype

    def detach(self):
        return self

    cpu = detach

    def __array__(self, dtype=None, copy=None):
        return self.array


@pytest.mark.parametrize(
    "form",
    [np.asarray, np.asfortranarray, np.ndarray.tolist, pd.DataFrame, Tensor, lambda rows: pd.Series(list(rows))],
)
def test_a_matrix_in_any_form(form):
    assert_two_classes(evaluate(TRUTH, form(np.column_stack([1 - RISK, RISK]))))
    assert_several_classes(evaluate(LABELS, form(PROBABILITIES), classes=np.array(NAMES)))


def test_two_logits_are_two_classes():
    shift = np.random.default_rng(1).normal(0, 3, RISK.size)
    truth, pair = np.where(TRUTH, "spam", "ham"), np.column_stack([logit(RISK) + shift, shift])
    assert_two_classes(evaluate(truth, pair, classes=["spam", "ham"], positive="spam", score_type="logit"))
    with pytest.raises(InputError, match="which class is positive"):
        evaluate(truth, pair, classes=["spam", "ham"], score_type="logit")


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_logits_get_a_softmax_and_the_callers_array_is_left_alone(precision):
    logits = LOGITS.astype(precision)
    assert_several_classes(evaluate(CODES, logits, score_type="logit"))
    assert (logits == LOGITS.astype(precision)).all()


def test_confident_logits_in_single_precision_do_not_tie():
    truth = np.arange(900) % 3
    logits = 10 * (np.random.default_rng(0).normal(size=(900, 3)) + np.eye(3)[truth]).astype(np.float32)
    expected = metrics.roc_auc_score(truth, softmax(logits.astype(float), axis=1), multi_class="ovr")
    assert values(evaluate(truth, logits, score_type="logit"), "auc") == pytest.approx([expected], abs=1e-9)


def test_a_far_lower_logit_in_single_precision_leaves_the_log_loss_finite():
    logits = LOGITS.astype(np.float32)
    logits[0, CODES[0]] = -150
    expected = -log_softmax(logits.astype(float), axis=1)[np.arange(CODES.size), CODES].mean()
    assert values(evaluate(CODES, logits, score_type="logit"), "log_loss") == pytest.approx([expected])


def test_values_for_each_class_are_ranked_raw():
    model = evaluate(CODES, expit(LOGITS), score_type="value")
    assert values(model, "auc") == pytest.approx([metrics.roc_auc_score(np.eye(4)[CODES], LOGITS)])
    assert "log_loss" not in model.metrics


@pytest.mark.parametrize("classes", [3, 10, 60])
def test_rounding_is_no_reason_to_ask(classes):
    truth, logits = several(classes=classes)
    exact = softmax(logits, axis=1)
    for rounded in (exact.round(1), exact.round(2), exact.round(4).astype(np.float32), exact.astype(np.float16)):
        assert evaluate(truth, rounded).score_type == "probability"


@pytest.mark.parametrize(
    ("pattern", "stems", "top"),
    [
        ("p_{class}", NAMES, {}),
        ("{class}", NAMES, {}),
        ("p_{class}", NAMES, {"classes": sorted(NAMES)}),
        ("p_{class}", range(4), {"classes": NAMES}),
    ],
)
def test_patterns(pattern, stems, top):
    columns = {
        pattern.replace("{class}", str(stem)): column for stem, column in zip(stems, PROBABILITIES.T, strict=True)
    }
    pd.DataFrame({"y": LABELS, "age": 40, "p_site": "north", **columns}).to_csv("d.csv")
    assert_several_classes(reportlib.build(one_model("d.csv", {"scores": pattern}, groups="p_site", **top)).models[0])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.txt", "\ufeff" + "\r\n".join(NAMES) + "\r\n\r\n"),
        ("c.json", json.dumps(NAMES)),
        ("c.json", json.dumps({"id2label": dict(reversed(list(enumerate(NAMES)))), "vocab_size": 9})),
        ("c.json", json.dumps({name: NAMES.index(name) for name in sorted(NAMES)})),
    ],
)
def test_a_file_of_classes(write, name, content):
    digest = hashlib.sha256(write(name, content).read_bytes()).hexdigest()
    config = one_model({"y": LABELS, "p": PROBABILITIES}, {"scores": "p"}, classes=name, formats="json")
    report = reportlib.build(config, "out")
    assert_several_classes(report.models[0])
    assert digest in Path("out/report.json").read_text("utf-8")


def test_data_sets_may_store_the_classes_in_other_orders_and_lack_a_truth():
    datasets = [
        {"name": "a", "file": {"y": LABELS, "p": PROBABILITIES}, "classes": NAMES},
        {"name": "b", "file": {"y": LABELS, "p": PROBABILITIES[:, ::-1]}, "classes": NAMES[::-1]},
        {"name": "c", "file": {"p": PROBABILITIES[:, ::-1]}, "classes": NAMES[::-1], "labelled": False},
    ]
    _, second, third = reportlib.build(one_model(None, {"scores": "p"}, datasets=datasets)).models
    assert_several_classes(second)
    shares = {entry.name: values(entry, "selection_rate")[0] for entry in third.classes}
    assert shares == pytest.approx(dict(zip(NAMES, np.bincount(PROBABILITIES.argmax(axis=1)) / 200, strict=True)))


def test_a_pair_with_no_truth():
    model = evaluate(score=np.column_stack([RISK, 1 - RISK]), classes=["spam", "ham"], positive="spam")
    assert (model.positive, model.negative, values(model, "selection_rate")) == ("spam", "ham", [CALLED.mean()])


def test_sixty_classes_by_ten_runs_in_a_few_lines(audit, write):
    names = [f"intent {number}" for number in range(60)]
    write("intents.txt", "\n".join(names))
    expected = []
    for seed in range(10):
        truth, logits = several(seed, rows=180, classes=60)
        shuffled = pd.DataFrame({"utterance": range(180), "logits": list(logits)}).sample(frac=1, random_state=seed)
        shuffled.to_parquet(f"seed_{seed}.parquet")
        expected.append(of_several(truth, softmax(logits, axis=1)))
    pd.DataFrame({"utterance": range(180), "intent": np.array(names)[truth]}).to_csv("test.csv")
    (model,) = audit(EXAMPLES[0]).models
    assert len(EXAMPLES[0].splitlines()) < 15 and (len(model.runs), len(model.classes)) == (10, 60)
    assert values(model, "auc", "log_loss", "accuracy") == pytest.approx(np.mean(expected, axis=0))


@pytest.mark.parametrize("kind", [bool, int, float])
def test_a_one_hot_truth(audit, refusal, kind):
    solution = pd.get_dummies(LABELS, dtype=kind)
    solution.to_csv("solution.csv", index_label="image")
    pd.DataFrame(PROBABILITIES, columns=NAMES)[::-1].to_csv("submission.csv", index_label="image")
    assert_several_classes(audit(EXAMPLES[1]).models[0])
    assert "both truth and scores" in refusal(EXAMPLES[1].replace("solution", "submission") + f"classes: {NAMES}")
    for cells, words in [(1, "second class"), (0, "holds a 1")]:
        solution.loc[7] = kind(cells)
        solution.to_csv("solution.csv", index_label="image")
        assert re.search(f"line 9.*{words}", refusal(EXAMPLES[1]))


def test_a_score_that_is_named_as_the_truth_is():
    model = {"file": {"y": RISK}, "score": "y"}
    assert_two_classes(reportlib.build(one_model({"y": TRUTH}, model, paired=True)).models[0])
    with pytest.raises(InputError, match="both truth and score"):
        reportlib.build(one_model({"y": TRUTH}, {"score": "y"}))


def test_wekas_distribution(audit, write):
    names = ["1:yes", "2:no"]
    lines = ["inst#,actual,predicted,error,distribution,"]
    for row, (real, called, risk) in enumerate(zip(TRUTH, CALLED, RISK, strict=True)):
        shares = f"*{risk},{1 - risk}" if called else f"{risk},*{1 - risk}"
        lines.append(f"{row},{names[not real]},{names[not called]},,{shares}")
    write("d.csv", "\n".join(lines))
    config = "file: d.csv\ntruth: actual\npositive: '1:yes'\nmodels: [{name: m, scores: distribution}]"
    assert_two_classes(audit(config).models[0])


@pytest.mark.parametrize("columns", [NAMES, ["a", "b", "c", "d"], [0, 1, 2, 3]])
def test_a_frame_of_scores_goes_by_name_if_its_columns_are_the_classes(columns):
    classes = sorted(NAMES) if columns == NAMES else NAMES
    model = evaluate(LABELS, pd.DataFrame(PROBABILITIES, columns=columns), classes=classes)
    assert values(model, "auc", "log_loss", "accuracy") == pytest.approx(of_several(CODES, PROBABILITIES))


def test_vectors_that_are_sorted_by_size_are_no_scores_of_classes():
    data = pd.DataFrame({"y": LABELS, "v": (-np.sort(-PROBABILITIES)).tolist()})
    config = {"file": data, "truth": "y", "classes": NAMES, "models": [{"name": "m", "scores": "v"}]}
    with pytest.raises(InputError, match="sorted by size"):
        reportlib.build(config)
    vouched = reportlib.build(config | {"score_type": "probability"})
    assert vouched.models[0].metrics["accuracy"].value == np.mean(CODES == 0)


def test_the_files_of_a_pattern_may_store_vectors_in_different_types():
    for run, kind in enumerate((float, int)):
        points = list((100 * LOGITS).round().astype(kind))
        pd.DataFrame({"id": range(CODES.size), "y": CODES, "p": points}).to_parquet(f"seed{run}.parquet")
    (model,) = reportlib.build(one_model("seed{run}.parquet", {"scores": "p"}, id="id", score_type="value")).models
    assert values(model, "accuracy") == pytest.approx([np.mean((100 * LOGITS).round().argmax(axis=1) == CODES)])


def test_unnamed_classes_in_two_letter_cases():
    truth = [f"{'label' if row % 3 else 'LABEL'}_{code}" for row, code in enumerate(CODES)]
    assert_several_classes(evaluate(truth, PROBABILITIES, classes=["a", "b", "c", "d"]))
