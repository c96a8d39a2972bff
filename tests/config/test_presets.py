import re
from typing import get_args

import numpy as np
import pytest

import reportlib
from reportlib.config.load import load_mapping
from reportlib.config.presets import Preset
from reportlib.config.sections import SECTIONS
from tests.support import build_for_text

RANDOM = np.random.default_rng(0)
RISK = RANDOM.random(400)
DATA = {"y": RANDOM.random(400) < RISK, "p": RISK, "sex": RANDOM.choice(["f", "m"], 400)}
CONFIG = {"file": DATA, "truth": "y", "groups": ["sex"], "models": [{"name": "m", "score": "p"}]}


def headings(config, folder):
    build_for_text(config, folder)
    return re.findall(r"^## (.*)", (folder / "report.md").read_text("utf-8"), re.M)


@pytest.mark.parametrize(("preset", "second"), [("credit", "Groups"), ("fairness", "Groups")])
def test_a_preset_leads_with_what_its_readers_want(preset, second, tmp_path):
    assert headings(CONFIG | {"preset": preset, "adverse": True}, tmp_path / "report")[:2] == ["Summary", second]


def test_the_configs_own_keys_win(tmp_path):
    assert headings(CONFIG | {"preset": "credit", "sections": ["summary"]}, tmp_path / "report") == ["Summary"]


@pytest.mark.parametrize("preset", get_args(Preset))
def test_no_preset_forgets_a_section(preset):
    sections = load_mapping(CONFIG | {"preset": preset}).config.sections
    assert set(SECTIONS) - set(sections) <= {
        "advice",
        "characteristics",
        "checklist",
        "features",
        "gains",
        "gates",
        "guide",
    }


@pytest.mark.parametrize("name", ["bank", "../credit", ["credit"]])
def test_an_unknown_preset_is_refused(name):
    with pytest.raises(reportlib.InputError, match="preset"):
        reportlib.build(CONFIG | {"preset": name})


@pytest.mark.parametrize(
    ("keys", "is_judged"),
    [
        ({}, False),
        ({"preset": "fairness"}, True),
        ({"judge_impact": True}, True),
        ({"preset": "fairness", "judge_impact": False}, False),
    ],
)
def test_the_impact_ratio_is_judged_beside_a_truth_only_on_request(keys, is_judged):
    favoured = DATA | {"sex": np.where(RANDOM.random(400) < RISK, "f", "m")}
    findings = reportlib.build(CONFIG | {"file": favoured, "adverse": False} | keys).findings
    assert ("low_impact_ratio" in [finding.code for finding in findings]) == is_judged
