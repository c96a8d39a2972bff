"""Filling in the blanks is enough, whichever candidates are picked. All data is simulated."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from reportlib.config.load import load_file
from reportlib.data.study import load_study
from reportlib.starter.interview import Answer
from reportlib.starter.merge import _blank
from reportlib.starter.settings import Choice, Question
from tests.starter.samples import CALLED, LOGITS, NAMES, ONE, REAL, ROWS, SURE, TOP, A, B, P, Y, each

BLANK = re.compile(r"(?m)^( *[^\s#][^#\n]*?:) +# (.*)\n((?: +#   .*\n)+)")
CANDIDATE = re.compile(r"#   (.*)   \((?:if ([^;\n]*)(?:; )?)?([^;\n]*).*\)")  # its value, its condition and its label
TOPICS = {"real class": "truth", "a model's?": "model", "same columns": "file", "split the rows": "split"}
ILL, OTHER = np.where(Y, "ill", "well"), (B > 0.5).astype(int)


def stacked(column, values, **more):
    return pd.concat(pd.DataFrame({column: v, "y": ILL, "p": p, **more}) for v, p in zip(values, (A, B), strict=True))


LAYOUTS = {
    "truths in words and in numbers": [{"diagnosis": ILL, "relapse": (A + B > 1).astype(int), "prob": A}],
    "truths of two and four classes": [
        {"true_a": ILL, "true_b": NAMES[REAL], "pred_a": ILL[::-1], "pred_b": NAMES[TOP]}
    ],
    "markers and a reader": [
        {"state": ILL, "troponin": 50 * A, "forest": B, "reader": np.where(A > 0.4, "ill", "well")}
    ],
    "scores of every kind": [{"y": ONE, "points": 500 - 30 * logit(A), "net": B, "rule": CALLED}],
    "refusals in one column": [{"y": REAL, "first": np.where(ROWS < 9, 7, TOP), "second": TOP}],
    "a truth with blanks": [{"early": np.where(ROWS < 9, None, ILL), "late": OTHER, "prob": (A + B) / 2}],
    "a label or an answer": [{"label": np.where(CALLED, "spam", "ham"), "score": SURE}],
    "numbered classes": [{"species": NAMES[REAL], "kind": REAL} | each("score_{}", LOGITS, range(4))],
    "vectors or answers": [{"y": NAMES[REAL], "out": P.tolist(), "guess": NAMES[np.where(ROWS % 9, TOP, 0)]}],
    "epochs": [stacked("epoch", (1, 2), id=ROWS)],
    "stacked under any name": [stacked("who", "ab", id=ROWS)],
    "arms and seeds": [pd.concat(stacked("arm", "ab", id=ROWS, seed=seed) for seed in (1, 2))],
    "readers": [stacked("annotator", "ab", id=ROWS)],
    "weights and clusters with blanks": [
        {"y": ONE, "p": A, "weight": np.where(ROWS < 5, np.nan, 1 + B), "patient": np.where(ROWS < 9, None, ROWS // 6)}
    ],
    "follow-up": [{"event": ONE, "p": A, "years": 1 + 9 * B}],
    "raters and free text": [
        {"rater_a": ILL, "rater_b": np.where(ROWS < 9, "ill", ILL), "pred": np.where(CALLED, "It is ill.", "**well**")}
    ],
    "answers in other words": [{"y": ILL, "pred": CALLED == 1}],
    "classes in other words": [{"y": np.where(Y, "M", "B"), "p_malignant": A, "p_benign": 1 - A}],
    "a flag, weights and clusters": [
        {"y": ONE, "score": 9 * A, "is_test": ROWS % 2, "weight": 1 + B, "patient": ROWS // 6}
    ],
    "cohorts or models": [{"y": ILL[rows], "crp": 9 * A[rows]} for rows in (slice(150), slice(150, None))],
    "sorted models or cohorts": [{"y": np.sort(ONE), "p": p[np.argsort(ONE)]} for p in (A, B)],
    "versions with no id": [stacked("version", "ab")],
    "two tasks with two models each": [
        {"true_a": ILL, "true_b": NAMES[REAL], "a_old": A, "a_new": B}
        | {"b_old": NAMES[TOP], "b_new": NAMES[np.where(ROWS % 9, TOP, 0)]}
    ],
    "four truths in two files": [
        {name: np.where(A + 0.1 * place * B > 0.5, name, f"not {name}")[rows] for place, name in enumerate("abcd")}
        | {"prob": (A + B)[rows] / 2}
        for rows in (slice(150), slice(150, None))
    ],
    "either file": [{"id": ROWS, "label": labels} for labels in (CALLED, ONE)],
    "a file of markers": [{"key": ROWS, "state": ILL}, {"key": ROWS, "crp": 9 * A, "net": B}],
}


def candidates(question, lines):
    """Each one's value, and the routes that it is for. One that answers a fork is for its own route only."""
    topic = next((topic for words, topic in TOPICS.items() if words in question), None)
    for value, condition, label in CANDIDATE.findall(lines):
        routes = [
            dict(step.split(" is ") for step in route.split(" and ") if step) for route in condition.split(" or ")
        ]
        is_labelled = topic in ("file", "split") or label == "none" or label.endswith(".csv")
        own = {topic: label if is_labelled else value} if topic and (label or not condition) else {}
        if value != "stop":  # which asks the build to stop
            yield value.replace("HORIZON", "5"), [own | route for route in routes]


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_combination_of_candidates_that_go_together_builds(init, name):
    text = init(*LAYOUTS[name]).read_text("utf-8")
    blanks = [list(candidates(question, lines)) for _, question, lines in BLANK.findall(text)]
    tried = set()
    for picks in product(*blanks):
        if any(map(agree, product(*(routes for _, routes in picks)))):
            values = (value for value, _ in picks)
            filled = BLANK.sub(lambda blank, values=values: f"{blank[1]} {next(values)}\n", text)
            if "  predicted: first" in filled and "abstain: null" in filled:  # so does this
                continue
            Path("filled.yaml").write_text(filled, "utf-8")
            assert load_study(load_file(Path("filled.yaml")), digests=False).predictions
            tried |= {(place, value) for place, (value, _) in enumerate(picks)}
    assert tried and tried == {(place, value) for place, blank in enumerate(blanks) for value, _ in blank}, text


def agree(routes):
    answers = {answer for route in routes for answer in route.items()}
    return len(answers) == len(dict(answers))


def test_evidence_that_holds_for_one_answer_says_so():
    line = _blank(
        {(Answer("truth", "a"),): "1", (Answer("truth", "b"),): Question("Which?", [Choice("1", "AUC 0.58")])}
    )
    assert [choice.evidence for choice in line.choices] == ["AUC 0.58 if truth is b"]
