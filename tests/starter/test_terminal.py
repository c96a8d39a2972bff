"""The questions, as a person at a real terminal meets them. All data is simulated."""

import json
import os
import select
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from pytest import approx
from sklearn.metrics import roc_auc_score

import reportlib
from tests.starter.conftest import built
from tests.starter.samples import AUC, CALLED, ONE, ROWS, A, B, Y, saved

pty = pytest.importorskip("pty")
END_OF_INPUT = "\x04"
PATIENCE = 120  # seconds, so that a question that nobody answers fails and does not hang
MARKERS = {"diagnosis": np.where(Y, "ill", "well"), "sex": ROWS % 2, "troponin": 50 * A, "crp": 9 * B}


def converse(arguments, *replies):
    """Run `init` on a pseudo-terminal, with a reply to each prompt. Gives the status and all that was shown."""
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-m", "reportlib", "init", *arguments, "-o", "audit.yaml"]
    environment = os.environ | {"PYTHONPATH": str(Path(reportlib.__file__).parents[1])}
    process = subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal, env=environment)
    os.close(terminal)
    shown, left = "", list(replies)
    try:
        while text := read(keyboard):
            shown += text
            if shown.endswith(("]: ", "Type it: ")):
                assert left, f"one question too many:\n{shown}"
                reply = left.pop(0)
                os.write(keyboard, (reply if reply == END_OF_INPUT else f"{reply}\n").encode())
        assert not left, shown
        return process.wait(PATIENCE), shown.replace("\r\n", "\n")
    finally:
        process.kill()
        process.wait()
        os.close(keyboard)


def read(keyboard):
    assert select.select([keyboard], [], [], PATIENCE)[0]
    try:
        return os.read(keyboard, 4096).decode()
    except OSError:  # how Linux says that the program has ended
        return ""


def config():
    return yaml.load(Path("audit.yaml").read_text("utf-8"), yaml.BaseLoader)


def test_enter_takes_each_first_candidate_and_builds():
    status, shown = converse([saved("f.csv", MARKERS)], "", "", "", "", "")
    assert status == 0
    assert "Which column holds the real class?\n  1. diagnosis" in shown
    assert f"AUC {AUC:.2f}" in shown.partition("1. troponin")[2].splitlines()[0]
    (model,) = json.loads(Path("output/audit/report.json").read_text())["models"]
    assert model["metrics"]["auc"]["value"] == approx(AUC)


def test_answers_by_name_by_several_numbers_and_typed():
    status, shown = converse([saved("f.csv", MARKERS)], "Diagnosis", "9", "1 2", "ill", "4", "2,5", "4", "1.5", "n")
    assert status == 0 and "Type a number from 1 to" in shown and not Path("output").exists()
    models = built("audit.yaml")
    assert [model.metrics["auc"].value for model in models] == approx([AUC, roc_auc_score(Y, B)])
    assert [model.threshold for model in models] == [2.5, 1.5]


def test_plain_names_are_only_asked_whether_to_build(answer):
    status, shown = answer([saved("f.csv", {"y_true": ONE, "y_prob": A})], "n")
    assert status == 0 and shown.startswith("Wrote audit.yaml. It will audit 1 model, 300 cases")


def test_the_end_of_input_leaves_blanks():
    status, shown = converse([saved("f.csv", MARKERS)], "", END_OF_INPUT)
    assert status == 0 and "Fill in" in shown
    assert (config()["truth"], config()["positive"]) == ("diagnosis", "")


def test_no_input_asks_nothing(answer):
    assert answer([saved("f.csv", MARKERS), "--no-input"])[0] == 0
    assert config()["truth"] == ""


@pytest.fixture
def answer(cli, monkeypatch):
    """As `converse`, without the cost of a process."""

    def answer(arguments, *replies):
        left = list(replies)
        monkeypatch.setattr("builtins.input", lambda prompt: left.pop(0))
        for stream in (sys.stdin, sys.stdout):
            monkeypatch.setattr(stream, "isatty", lambda: True)
        status, said = cli("init", *arguments, "-o", "audit.yaml")
        assert not left, said
        return status, said

    return answer


@pytest.fixture
def interviewed(answer):
    """The models of a build, after these replies."""

    def interviewed(files, *replies):
        status, said = answer(files, *replies, "n")
        assert status == 0, said
        return built("audit.yaml")

    return interviewed


@pytest.mark.parametrize(
    ("replies", "sizes", "runs"),
    [(["models"], [300, 300], 0), (["runs"], [300], 2), (["keep one", "b"], [300], 0), (["pooled"], [600], 0)],
)
def test_what_repeated_cases_are(interviewed, replies, sizes, runs):
    table = pd.concat(pd.DataFrame({"id": ROWS, "who": who, "y": ONE, "p": p}) for who, p in (("a", A), ("b", B)))
    models = interviewed([saved("f.csv", table)], *replies)
    assert [model.n for model in models] == sizes and len(models[0].runs) == runs


@pytest.mark.parametrize(("replies", "datasets"), [(["data set", "none"], 2), (["model"], 1)])
def test_whether_files_are_cohorts(interviewed, replies, datasets):
    files = [saved("north.csv", {"y": ONE[:200], "p": A[:200]}), saved("south.csv", {"y": ONE[200:], "p": A[200:]})]
    models = interviewed(files, *replies)
    assert [model.n for model in models] == [200, 100] and len({model.dataset for model in models}) == datasets


def test_where_the_models_were_fitted_is_asked(interviewed):
    interviewed([saved("f.csv", {"y": ONE, "p": A, "split": ["test", "train"] * 150})], "train")
    assert [dataset.get("apparent") for dataset in config()["datasets"]] == ["true", None]


def test_there_may_be_no_truth(interviewed):
    (model,) = interviewed([saved("f.csv", {"sex": ROWS % 2, "prob": A})], "none")
    assert "auc" not in model.metrics and model.metrics["selection_rate"].value == approx(CALLED.mean())


def test_further_models_can_be_added(interviewed):
    models = interviewed([saved("f.csv", {"y": ONE, "prob": A, "forest": B})], "forest")
    assert [model.name for model in models] == ["prob", "forest"]


def test_which_file_holds_the_truth(interviewed):
    files = [saved("a.csv", {"id": ROWS, "label": CALLED}), saved("b.csv", {"id": ROWS, "label": ONE})]
    (model,) = interviewed(files, "b.csv")
    assert model.metrics["tpr"].value == approx(CALLED[Y].mean())


def test_enter_does_not_take_a_patients_slices_as_independent(answer):
    table = {"path": [f"patient_{row // 10}/slice_{row % 10}.png" for row in ROWS], "y": ONE, "p": A}
    status, shown = answer([saved("f.csv", table)], "")
    assert status == 0 and "first make a column" in shown and "the build will stop" in shown


def test_the_horizon_is_typed(answer):
    table = {"y": ONE, "p": A, "followup_years": 1 + 9 * B[::-1]}
    status, shown = answer([saved("f.csv", table)], "", "5", "n")
    assert status == 0 and "Up to which time" in shown and config()["followup"] == {"followup_years": "5"}


def test_repeated_cases_may_be_readers(interviewed):
    table = pd.concat(pd.DataFrame({"id": ROWS, "who": who, "y": ONE, "p": p}) for who, p in (("a", A), ("b", B)))
    (model,) = interviewed([saved("f.csv", table)], "readers")
    assert (model.n, config()["reader"]) == (300, "who")


def test_cases_with_no_truth_may_be_traffic(answer):
    files = saved("f.csv", {"id": ROWS[:200], "y_true": ONE[:200]}), saved("g.csv", {"id": ROWS, "y_prob": A})
    status, shown = answer(files, "yes", "n")
    assert status == 0 and "Only some cases are in f.csv" in shown
    checked, traffic = built("audit.yaml")
    assert checked.metrics["auc"].value == approx(roc_auc_score(Y[:200], A[:200]))
    assert traffic.metrics["selection_rate"].value == approx(np.mean(A >= 0.5))
