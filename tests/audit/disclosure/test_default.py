"""By default, no subtraction of levels leaves one or two people. All data are simulated."""

import numpy as np
import pytest

import reportlib
from reportlib.audit.disclosure.levels import protected_from_subtraction
from reportlib.audit.settings import Settings
from reportlib.config.load import load_mapping
from reportlib.config.schema import BREAKDOWN_KEYS
from reportlib.data.study import load_study
from reportlib.results.records import By, breakdown_of
from tests.audit.disclosure import subtraction
from tests.support import page_text, simulate

ROWS = 300


def config(columns, **keys):
    truth, score, _ = simulate(0, len(next(iter(columns.values()))))
    return {"file": {"y": truth, "p": score, **columns}, "truth": "y", "models": [{"name": "m", "score": "p"}], **keys}


def known_levels(keys):
    """What a reader knows who can tell even which rows a level took in. It is checked against the report."""
    plan = load_mapping(keys)
    (predictions,) = protected_from_subtraction(load_study(plan), Settings.of(plan.config)).predictions.values()
    (model,) = reportlib.build(keys).models
    truth, everyone = keys["file"]["y"], np.ones(ROWS, int)
    breakdowns = [[(everyone, truth.sum())]]
    for grouping in (*predictions.groups, *predictions.groupings[By.PERIOD]):
        members = [np.isin(np.arange(ROWS), level.rows) * 1 for level in grouping.levels]
        shown = [one for one in (*model.groups, *model.periods) if one.column == grouping.name]
        assert [(rows.sum(), rows @ truth) for rows in members] == [
            (level.n, level.positives) for level in shown if level.level != "(other)"
        ]
        breakdowns.append([(rows, rows @ truth) for rows in (*members, everyone - sum(members))])
    return breakdowns


@pytest.mark.parametrize("seed", range(25))
def test_no_sum_or_difference_of_levels_is_one_or_two_rows(seed):
    random = np.random.default_rng(seed)
    columns = {
        "race": random.choice(list("abcd"), ROWS, p=[0.6, 0.3, 0.095, 0.005]),
        "sex": random.choice(["F", "M", ""], ROWS, p=[0.1, 0.895, 0.005]),
        "day": random.choice(["2024-01-05", "2024-02-05", "2024-03-05"], ROWS, p=[0.5, 0.495, 0.005]),
    }
    keys = config(columns, groups=["race", "sex", ["race", "sex"]], time={"day": "month"})
    assert not subtraction.small_sets(known_levels(keys), 3)


@pytest.mark.parametrize("key", BREAKDOWN_KEYS)
def test_the_total_less_the_levels_of_any_breakdown_leaves_nobody(key):
    (model,) = reportlib.build(config({"part": np.repeat(["a", "b", "c"], [100, 99, 1])}, **{key: "part"})).models
    sizes = {name: level.n for name, level in breakdown_of(model, By(key)).levels.items()}
    assert sizes == {"a": 100, "b": 100}


def test_a_level_less_its_intersection_leaves_nobody():
    cells = {("a", "F"): 100, ("a", "M"): 100, ("b", "F"): 2, ("b", "M"): 30}
    race, sex = np.repeat(list(cells), list(cells.values()), axis=0).T
    keys = config({"race": race, "sex": sex}, groups=["race", ["race", "sex"]], gates=["group.n >= 30"])
    report = reportlib.build(keys)
    sizes = {group.level: group.n for group in report.models[0].groups}
    assert sizes["b"] == sizes["b × M"] == 32 and report.passed
    assert "b × M and 2 other rows" in page_text(keys)


def test_a_least_size_of_one_shows_every_level_as_it_is():
    keys = config({"sex": ["X", *["F", "M"] * 50]}, groups="sex", min_group_size=1)
    assert {group.level: group.n for group in reportlib.build(keys).models[0].groups} == {"F": 50, "M": 50, "X": 1}


def test_a_small_data_set_stops_the_build():
    keys = config({"site": ["b", *["a"] * 99]}, datasets={"site": ["a", "b"]})
    with pytest.raises(reportlib.InputError, match="data set 'b': it has only 1 row"):
        reportlib.build(keys)
