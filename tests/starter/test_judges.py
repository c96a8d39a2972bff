"""What `init` makes of evaluation logs, free text and raters. All data is simulated."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from tests.starter.conftest import built
from tests.starter.samples import NAMES, ONE, REAL, ROWS, TOP, A, B, saved

WORDS = np.array(["FAIL", "PASS"])
TRUTH, FIRST, SECOND = WORDS[ONE], WORDS[1 * (A > 0.5)], WORDS[1 * (B > 0.5)]
ACCURACIES = [np.mean(TRUTH == FIRST), np.mean(TRUTH == SECOND)]


def accuracies(models):
    return [model.metrics["accuracy"].value for model in models]


def test_replies_in_a_log_of_more_cases_than_were_rated(audited):
    ratings = {"id": ROWS[:200], **{f"rater_{number}": TRUTH[:200] for number in (1, 2, 3)}}
    log = {"id": ROWS, "reply": [f"Verdict: {answer}" for answer in FIRST]}
    (model,) = audited(ratings, log, truth=..., missing=..., positive=..., predicted=..., extract=...)
    assert accuracies([model]) == approx([np.mean((TRUTH == FIRST)[:200])])


def test_cases_that_were_not_rated_are_not_said_to_lack_a_majority(init):
    ratings = {"id": ROWS[:200], **{f"rater_{number}": TRUTH[:200] for number in (1, 2, 3)}}
    assert "Some cases are not in f0.csv." in init(ratings, {"id": ROWS, "verdict": FIRST}).read_text("utf-8")


def test_the_cases_that_were_not_rated_are_offered_as_traffic(init):
    config = init({"id": ROWS[:200], "y_true": ONE[:200]}, {"id": ROWS, "y_pred": 1 * (A > 0.5)})
    text = config.read_text("utf-8")
    assert "instead of `file`" in text
    text = text.replace("file: f0.csv\n", "", 1).replace("# datasets:", "datasets:")
    config.write_text(text.replace("missing:", "missing: stop"), "utf-8")
    assert [(model.dataset, model.n) for model in built(config)] == [("Checked", 200), ("Traffic", 300)]


def dumped(document):
    Path("log.json").write_text(json.dumps(document, indent=2))
    return "log.json"


def inspect_log(*epochs, is_scored=True):
    samples = []
    for epoch, answers in enumerate(epochs, 1):
        for row, (real, answer) in enumerate(zip(TRUTH, answers, strict=True)):
            text = f"It could pass or fail.\n\nANSWER: {answer}"
            score = {"value": "C" if real == answer else "I", "answer": answer, "explanation": text}
            samples.append(
                {
                    "id": row + 1,
                    "epoch": epoch,
                    "input": f"Essay {row}",
                    "target": real,
                    "metadata": {"confidence": B[row]},
                }
                | {"output": {"model": "mock", "choices": [{"message": {"content": text}}], "completion": text}}
                | {"scores": {"answer": score} if is_scored else {}, "total_time": A[row], "uuid": f"{epoch}-{row}"}
            )
    return dumped({"version": 2, "status": "success", "results": {"scores": [{"name": "answer"}]}, "samples": samples})


def test_inspects_epochs_are_runs(audited):
    (model,) = audited(inspect_log(FIRST, SECOND), positive="PASS", models=re.compile("is scores.answer"))
    assert (model.n, len(model.runs)) == (300, 2) and accuracies([model]) == approx([np.mean(ACCURACIES)])


def test_inspects_completions(audited):
    models = audited(inspect_log(FIRST, is_scored=False), positive="PASS", predicted=..., extract=...)
    assert accuracies(models) == approx(ACCURACIES[:1])


def promptfoo_results(repeats=1):
    results = []
    for test, row in enumerate(np.repeat(ROWS, repeats).tolist()):
        for prompt, answers in enumerate((FIRST, SECOND)):
            passed, variables = bool(answers[row] == TRUTH[row]), {"essay": f"Essay {row}", "expected": TRUTH[row]}
            results.append(
                {
                    "id": f"{test}-{prompt}",
                    "testIdx": test,
                    "promptIdx": prompt,
                    "provider": {"id": "echo", "label": ""},
                }
                | {"vars": variables, "testCase": {"vars": variables}, "response": {"output": f"**{answers[row]}**."}}
                | {"success": passed, "score": int(passed), "cost": B[row], "gradingResult": {"pass": passed}}
            )
    return dumped({"evalId": "eval-1", "results": {"version": 3, "results": results}, "config": {}})


def test_each_of_promptfoos_prompts_is_a_model(audited):
    assert accuracies(audited(promptfoo_results(), positive="PASS", extract=...)) == approx(ACCURACIES)


def test_promptfoos_repeats_are_asked_about(audited):
    models = audited(promptfoo_results(repeats=2), positive="PASS", extract=..., cluster=...)
    assert [model.clusters for model in models] == [300, 300]


@pytest.mark.parametrize("name", ["f.jsonl", "f.parquet"])
def test_answers_in_a_list_of_several_records(audited, name):
    votes = [[{"by": "a", "verdict": one}, {"by": "b", "verdict": two}] for one, two in zip(FIRST, SECOND, strict=True)]
    models = audited(saved(name, {"gold": TRUTH, "votes": votes}), positive="PASS", models=re.compile(r" \+ "))
    assert accuracies(models) == approx(ACCURACIES)


def test_rows_under_a_plain_key(audited):
    rows = [{"label": real, "pred": top} for real, top in zip(NAMES[REAL], NAMES[TOP], strict=True)]
    assert accuracies(audited(dumped({"model": "m", "predictions": rows}))) == approx([np.mean(REAL == TOP)])


@pytest.mark.parametrize("form", ["{}.", "I see a {} here", '{{"label": "{}", "why": "no cat"}}', "{}, and no emu"])
def test_free_text_is_asked_about(audited, form):
    answers = np.where(ROWS < 9, "I will not say", [form.format(name) for name in NAMES[TOP]])
    models = audited({"gold": NAMES[REAL], "prediction": answers}, extract=...)
    assert accuracies(models) == approx([np.mean((REAL == TOP) & (ROWS >= 9))])


@pytest.mark.parametrize("names", [("rater_1", "rater_2", "rater_3"), ("label1", "label2", "label3")])
def test_raters_are_asked_about(audited, names):
    errs = [place == ROWS % 7 for place in range(3)]  # never two on one case, so the majority is the truth
    votes = {name: WORDS[ONE ^ wrong] for name, wrong in zip(names, errs, strict=True)}
    models = audited(votes | {"pred": FIRST}, truth=f"[{', '.join(names)}]", positive="PASS")
    assert accuracies(models) == approx(ACCURACIES[:1])


def test_raters_come_first_and_their_ties_are_asked_about(audited):
    table = {"annotator_a": TRUTH, "annotator_b": WORDS[ONE ^ (ROWS < 30)], "pred": FIRST}
    (model,) = audited(table, truth=..., positive="PASS", missing=...)
    assert model.n == 270


def test_a_judges_label_is_not_the_likeliest_truth(audited):
    table = {"judge_label": FIRST, "human_label": TRUTH, "judge_score": A.round(1)}
    assert accuracies(audited(table, truth=..., positive="PASS")) == approx(ACCURACIES[:1])
