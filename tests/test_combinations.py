"""Random combinations of options, built through to Markdown. All data are simulated."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportlib
from tests.audit.studies import CLASSES, cases

LABELS = {"labels": ["u", "v"], "truth": "y_{label}"}
TASKS = [
    {"truth": "y", "models": [{"name": "m", "score": "a"}, {"name": "n", "score": "b"}]},
    {"truth": "y", "models": [{"name": "m", "score": "a"}]},
    {"truth": "y", "abstain": ["?"], "models": [{"name": "m", "predicted": "call"}, {"name": "n", "score": "b"}]},
    {"truth": "kind", "models": [{"name": "m", "scores": CLASSES}]},
    {"truth": "kind", "abstain": "rest", "models": [{"name": "m", "predicted": "answer"}]},
    {**LABELS, "models": [{"name": "m", "score": "p_{label}"}]},
]
DEV, LATER = {"name": "dev", "where": {"cohort": "dev"}}, {"name": "later", "where": {"cohort": "later"}}
OPTIONS = [
    [{"weight": "weight"}, {"count": "count"}, {"cluster": "site"}],
    [{"datasets": [DEV, LATER], "tune_on": "dev"}, {"datasets": [DEV, LATER | {"labelled": False}], "tune_on": "dev"}],
    [{"groups": "sex"}, {"groups": ["sex", "ward", ["sex", "ward"]], "gates": ["group.accuracy >= 0.5"]}],
    [{"time": {"day": "month"}}, {"fold": "ward"}, {"slices": ["sex", "ward"]}],
    [{"threshold": "youden"}, {"threshold": {"top": 0.2}}, {"threshold": 0.3}],
    [{"run": "seed", "id": "id", "where": {}}],
    [{"features": ["weight", "sex"]}, {"prevalence": 0.05}],
    [{"preset": preset, "resamples": 200} for preset in ("clinical", "credit", "fairness", "ml")],
    [{"disclosure": "strict"}, {"min_group_size": 1}, {"min_group_size": 25}],
]


def simulated(random):
    rows = cases(random.integers(2**32), 160)
    is_refused = random.random(160) < random.choice([0.01, 0.2])
    rows = rows.assign(
        call=np.where(is_refused, "?", (rows.a > 0.5) * 1),
        answer=np.where(is_refused, "no idea", rows[[*CLASSES]].idxmax(axis=1)),
        y_u=rows.y,
        y_v=(rows.kind == "x") * 1,
        p_u=rows.a,
        p_v=rows.x,
        cohort=np.repeat(["dev", "later"], 80),
        ward=random.choice(["a", "b", "c", ""], 160, p=[0.5, 0.42, 0.06, 0.02]),
        day=random.choice(["2024-01-05", "2024-02-05", "2024-03-05", ""], 160, p=[0.5, 0.42, 0.06, 0.02]),
    )
    return pd.concat([rows.assign(seed=1), rows.assign(seed=2, a=rows.a**1.1)])


def random_config(seed):
    random = np.random.default_rng(seed)
    config = {"file": simulated(random), "where": {"seed": 1}, "adverse": True, **TASKS[seed % len(TASKS)]}
    for choices in OPTIONS:
        if random.random() < 0.45:
            config |= choices[random.integers(len(choices))]
    return config | {"formats": ["md", "json"]}


def assert_reads_well(config):
    reportlib.build(config, "out")
    text = Path("out/report.md").read_text("utf-8")
    assert "## Summary" in text and not re.search(r"\b(nan|None|inf)\b|\{\w*\}", text)


@pytest.mark.parametrize("seed", range(24))
def test_a_combination_gives_a_report_or_a_refusal(seed):
    config = random_config(seed)
    try:
        assert_reads_well(config)
    except reportlib.InputError as refusal:
        assert "`disclosure: strict`" in str(refusal) or "`slices` needs one outcome" in str(refusal)


def test_several_classes_with_refusals_groups_and_no_truth():
    keys = TASKS[4] | OPTIONS[1][1] | {"groups": "sex", "where": {"seed": 1}, "formats": ["md"]}
    assert_reads_well({"file": simulated(np.random.default_rng(0)), **keys})
