"""What a score is, and where it stands. The data are simulated, and the expected values are scikit-learn's."""

import hashlib
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit, softmax
from sklearn import metrics

import reportlib
from reportlib import InputError, evaluate
from tests.support import ROOT, page_text, simulate

TRUTH, RISK, _ = simulate(0)
CALLED = RISK >= 0.5
CONFIDENCE = np.maximum(RISK, 1 - RISK)
NAMES = ["owl", "cat", "None", "dog"]
EXAMPLES = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/scores.md").read_text("utf-8"), re.S)


def several(seed=0, rows=200, classes=4):
    """Each row's class, and logits whose rows are shifted, so that ranking them raw goes wrong."""
    random = np.random.default_rng(seed)
    truth = np.arange(rows) % classes
    return truth, random.normal(size=(rows, classes)) + 1.5 * np.eye(classes)[truth] + random.normal(0, 2, (rows, 1))


CODES, LOGITS = several()
LABELS, PROBABILITIES = np.array(NAMES)[CODES], softmax(LOGITS, axis=1)


def values(model, *keys):
    return [model.metrics[key].value for key in keys]


def assert_two_classes(model, risk=RISK):
    expected = [metrics.roc_auc_score(TRUTH, risk), metrics.brier_score_loss(TRUTH, risk), np.mean(TRUTH == CALLED)]
    assert values(model, "auc", "brier", "accuracy") == pytest.approx(expected)


def of_several(codes, probabilities):
    return [
        metrics.roc_auc_score(codes, probabilities, multi_class="ovr"),
        metrics.log_loss(codes, probabilities),
        metrics.accuracy_score(codes, probabilities.argmax(axis=1)),
    ]


def assert_several_classes(model):
    assert values(model, "auc", "log_loss", "accuracy") == pytest.approx(of_several(CODES, PROBABILITIES), rel=1e-5)


def one_model(data, model, **top):
    return {"file": data, "truth": "y", "models": [{"name": "m", **model}], **top}


def test_one_logit_is_cut_at_0_and_calibrated_as_its_sigmoid():
    model = evaluate(TRUTH, logit(RISK), score_type="logit", groups={"half": np.arange(300) // 150})
    assert_two_classes(model)
    assert (model.threshold, model.score_type) == (0, "logit")
    assert values(model.groups[0], "observed_expected") == pytest.approx([TRUTH[:150].sum() / RISK[:150].sum()])


def test_a_value_has_no_default_threshold_and_no_calibration():
    with pytest.raises(InputError, match="no default threshold"):
        evaluate(TRUTH, RISK, score_type="value")
    model = evaluate(TRUTH, RISK, score_type="value", threshold=0.5)
    assert "brier" not in model.metrics and not model.calibration and not model.net_benefit


def test_a_score_that_leaves_0_to_1_on_one_data_set_is_a_value_on_all():
    later = np.arange(300) >= 150
    model = evaluate(TRUTH, RISK * (1 + later), datasets=later, threshold=0.5)
    assert [result.score_type for result in model.datasets.values()] == ["value", "value"]


def test_a_confidence_is_asked_about_and_then_turned_into_a_probability():
    with pytest.raises(InputError, match="score_type: confidence"):
        evaluate(TRUTH, CONFIDENCE, predicted=CALLED)
    assert_two_classes(evaluate(TRUTH, CONFIDENCE, predicted=CALLED, score_type="confidence"))
    assert_two_classes(evaluate(TRUTH, 0.5 + RISK / 2, predicted=CALLED), 0.5 + RISK / 2)


def test_a_confidence_ties_with_its_complement():
    model = evaluate([1, 0], [0.3, 0.7], predicted=[1, 0], score_type="confidence")
    assert values(model, "auc") == [0.5]


def test_a_confidence_among_several_classes_gives_no_auc():
    options = {"predicted": PROBABILITIES.argmax(axis=1), "score_type": "confidence"}
    model = evaluate(CODES, PROBABILITIES.max(axis=1), **options)
    assert len(model.classes) == 4 and "auc" not in model.metrics
    with pytest.raises(InputError, match="Remove `positive`"):
        evaluate(CODES, PROBABILITIES.max(axis=1), positive=1, negative="rest", **options)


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
    ("truth", "score", "options", "words"),
    [
        (CODES, LOGITS, {}, "row 1: .*`score_type`"),
        (CODES, expit(LOGITS).round(2), {}, "add up to .*`score_type`"),
        (CODES, LOGITS, {"score_type": "probability"}, "not all from 0 to 1"),
        (CODES, LOGITS, {"score_type": "logit", "direction": "lower"}, "direction: higher"),
        (CODES + 1, PROBABILITIES, {}, "'4' is not among .*`classes`"),
        (["yes", "no"], [[0.9, 0.1], [0.2, 0.8]], {}, "`classes`"),
        (LABELS, PROBABILITIES, {"classes": NAMES[:3]}, "have 4 scores, but `classes` lists 3"),
        ([0, 1, 1], [[0.9, 0.1], [0.2, 0.7, 0.1], [0.2, 0.8]], {}, "row 2.*length of 3"),
        ([0, 1], [[0.9, 0.1], [np.nan, 0.8]], {}, "row 2.*missing"),
        ([0, 1], [[0.9, 0.1], [-np.inf, 0.8]], {"score_type": "logit"}, "row 2.*not a finite"),
        ([0, 1], [0.2, 1.2], {"score_type": "probability"}, "row 2.*outside 0 to 1"),
        ([0, 1], [0.7, 0.8], {"score_type": "confidence"}, "`predicted`"),
        ([0, 1], ["low", "hihg"], {"order": {"score": ["low", "high"]}, "threshold": "high"}, "row 2.*`order`"),
        ([0, 1], ["low", "high"], {"order": {"score": ["low", "high"]}, "threshold": 1}, "one of its levels"),
        ([0, 1], ["low", "high"], {"order": {"score": ["low", "high"]}}, "set `threshold`"),
        ([0, 1], [0.1, 0.9], {"order": {"other": ["low", "high"]}, "threshold": "high"}, "not a threshold"),
    ],
)
def test_nothing_is_guessed(truth, score, options, words):
    with pytest.raises(InputError, match=words):
        evaluate(truth, score, **options)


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
    report = reportlib.build(one_model({"y": LABELS, "p": PROBABILITIES}, {"scores": "p"}, classes=name), "out")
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


def test_an_ordinal_score(write):
    places = np.minimum((RISK * 5).astype(int), 4)
    pd.DataFrame({"malignant": TRUTH, "grade": np.array(["I", "II", "III", "IV", "V"])[places]}).to_csv("biopsies.csv")
    (model,) = reportlib.build(write("a.yaml", EXAMPLES[2])).models
    expected = [metrics.roc_auc_score(TRUTH, places), metrics.recall_score(TRUTH, places >= 3)]
    assert values(model, "auc", "tpr") == pytest.approx(expected)
    text = page_text("a.yaml")
    assert "score ≥ IV" in text and "score ≥ 4" not in text and "ordered levels I, II, III, IV and V" in text


def test_levels_that_are_numbers_are_still_levels():
    model = evaluate([1, 1, 0, 0], ["5", "4a", "3", "4a"], order={"score": [3, "4a", 5]}, threshold=5)
    assert (model.confusion.tp, model.confusion.fp, model.threshold) == (1, 0, 3)


def test_order_orders_groups():
    ratings = np.array(["A", "B", "AAA", "AA"])[np.arange(300) % 4]
    groups = evaluate(TRUTH, RISK, groups={"rating": ratings}, order={"Rating": ["AAA", "AA", "A", "C"]}).groups
    assert [group.level for group in groups] == ["AAA", "AA", "A", "B"]
    assert groups[0].positives == TRUTH[2::4].sum()


def test_several_positive_labels():
    stages = np.where(TRUTH, np.where(np.arange(300) % 2, "Medium", "High"), "Low")
    model = evaluate(stages, RISK, positive=["medium", "high"])
    assert_two_classes(model)
    assert (model.positive, model.negative) == ("Medium or High", "Low")


def test_a_published_matrix(write):
    (model,) = reportlib.build(write("a.yaml", EXAMPLES[3])).models
    counts = [41, 3, 0, 2, 35, 6, 0, 4, 29]
    real, estimated = np.repeat(np.arange(9) // 3, counts), np.repeat(np.arange(9) % 3, counts)
    expected = [metrics.cohen_kappa_score(real, estimated), metrics.f1_score(real, estimated, average="macro")]
    assert model.n == 120 and values(model, "kappa", "macro_f1") == pytest.approx(expected)
    assert "counts as given" in page_text("a.yaml")


def test_a_published_matrix_of_two_classes():
    counts = {"well": {"well": 8, "ill": 2}, "ill": {"well": 1, "ill": 4}}
    cells = {"tp": 4, "fn": 1, "fp": 2, "tn": 8}
    assert evaluate(counts=counts, positive="ill").confusion == evaluate(counts=cells).confusion
    with pytest.raises(InputError, match="which class is positive"):
        evaluate(counts=counts)
    with pytest.raises(InputError, match="'il' has no row"):
        evaluate(counts=counts | {"ill": {"il": 4}})


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ({"score": "z", "score_type": "logit"}, "ranked and cut as stored, and made probabilities by the logistic"),
        ({"scores": {0: "zero", 1: "z"}, "score_type": "logit"}, "by the softmax"),
        ({"score": "c", "predicted": "called", "score_type": "confidence"}, "1 minus the score"),
        ({"score": "z", "threshold": 0}, "used only to rank"),
    ],
)
def test_the_methods_say_how_scores_were_taken(model, words):
    data = {"y": TRUTH, "z": logit(RISK), "zero": 0 * RISK, "c": CONFIDENCE, "called": CALLED}
    assert words in page_text(one_model(data, model, sections=["methods"]))


@pytest.mark.parametrize("columns", [NAMES, ["a", "b", "c", "d"], [0, 1, 2, 3]])
def test_a_frame_of_scores_goes_by_name_if_its_columns_are_the_classes(columns):
    classes = sorted(NAMES) if columns == NAMES else NAMES
    model = evaluate(LABELS, pd.DataFrame(PROBABILITIES, columns=columns), classes=classes)
    assert values(model, "auc", "log_loss", "accuracy") == pytest.approx(of_several(CODES, PROBABILITIES))


def test_percentages_are_named_as_a_cause():
    with pytest.raises(InputError, match="divide them by 100"):
        evaluate(TRUTH, 100 * CONFIDENCE, predicted=CALLED, score_type="confidence")


def test_vectors_that_are_sorted_by_size_are_no_scores_of_classes():
    data = pd.DataFrame({"y": LABELS, "v": (-np.sort(-PROBABILITIES)).tolist()})
    config = {"file": data, "truth": "y", "classes": NAMES, "models": [{"name": "m", "scores": "v"}]}
    with pytest.raises(InputError, match="sorted by size"):
        reportlib.build(config)
    vouched = reportlib.build(config | {"score_type": "probability"})
    assert vouched.models[0].metrics["accuracy"].value == np.mean(CODES == 0)
