"""No format shows an outcome, a rate or a name for fewer than `min_group_size` rows."""

from pathlib import Path

import numpy as np
import pytest

import reportlib
from tests.support import build_for_text, explored_models, files_in, page_text, simulate

TRUTH, SCORE, WEIGHT = simulate(4, 200)


def config(columns, **keys):
    return {"file": {"y": TRUTH, "p": SCORE, **columns}, "truth": "y", "models": [{"name": "m", "score": "p"}], **keys}


@pytest.mark.parametrize("seed", range(20))
def test_every_level_that_is_shown_is_large_enough(seed):
    random = np.random.default_rng(seed)
    least = int(random.integers(2, 30))
    columns = {name: random.choice(["a", "b", "c", "d", ""], 200, p=random.dirichlet([0.4] * 5)) for name in "gh"}
    keys = {"groups": ["g", ["g", "h"]], "fold": "h", "min_group_size": least}
    (model,) = reportlib.build(config(columns, **keys)).to_dict()["models"]
    assert all(entry["n"] >= least for key in ("groups", "folds", "calibration") for entry in model.get(key, []))
    for pooling in model["pooling"]:
        shown = sum(group["n"] for group in model["groups"] if group["column"] == pooling["column"])
        assert shown + pooling["pooled_rows"] * pooling["withheld"] == 200


def test_a_lone_person_is_counted_but_not_shown():
    keys = config({"sex": ["Unusual", "", *["F", "M"] * 99]}, groups="sex")
    groups = reportlib.build(keys).models[0].groups
    assert [(group.level, group.n, group.absorbed) for group in groups] == [("F", 101, 2), ("M", 99, None)]
    text = page_text(keys)
    assert "F and 2 other rows" in text
    assert not any(name in text for name in ("Unusual", "(other)", "(missing)"))


def test_three_people_are_counted_but_not_shown():
    keys = config({"sex": ["Unusual", "", "", "F", *["F", "M"] * 98]}, groups="sex")
    assert [(group.level, group.n) for group in reportlib.build(keys).models[0].groups] == [("F", 99), ("M", 98)]
    text = page_text(keys)
    assert "3 rows by sex, too few to be shown even together" in text
    assert not any(name in text for name in ("Unusual", "(other)", "(missing)"))


def test_leave_one_out_folds_name_nobody():
    keys = config({"patient": [f"secret{n}" for n in range(200)]}, fold="patient", formats="html,md,json,summary,latex")
    assert reportlib.build(keys, "out").models[0].folds == ()
    assert not any(b"secret" in content for content in files_in(Path("out")).values())
    assert "200 folds have fewer than 10 rows" in page_text(keys)


@pytest.mark.parametrize("keys", [{}, {"threshold": 0.97}, {"threshold": "youden"}, {"weight": "w"}, {"count": "n"}])
def test_the_explorers_stops_lie_far_enough_apart(keys):
    copies = np.resize([1, 2, 3], 200) if "count" in keys else np.ones(200, int)
    (model,) = reportlib.build(config({"w": WEIGHT, "n": copies}, **keys)).models
    flagged = [copies[threshold <= SCORE].sum() for threshold in model.explorer.thresholds]
    in_the_matrix = copies[model.threshold <= SCORE].sum()
    assert len(flagged) > 10 and np.diff([0, *flagged]).min() >= 10 and flagged[-1] == copies.sum()
    assert all(rows == in_the_matrix or abs(rows - in_the_matrix) >= 10 for rows in flagged)


def test_the_page_holds_only_those_stops():
    build_for_text(config({}, formats="html"), "out")
    (model,) = explored_models("out/index.html")
    assert len(model["thresholds"]) == len(model["texts"]["tp"]) <= 200 / 10
