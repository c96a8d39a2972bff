"""Subtraction finds small sets of rows in a standard report, and none in a strict one. All data are simulated."""

from itertools import pairwise

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import reportlib
from tests.audit.disclosure import subtraction
from tests.support import page_text, simulate

LEAST = 10
PRIVATE = {"disclosure": "standard", "min_group_size": 1}
ONE_MODEL = [{"name": "m", "score": "p"}]


def population(seed, rows=400, decimals=None):
    random = np.random.default_rng(seed)
    truth, score, other_score = simulate(seed, rows, decimals)
    days = ["2024-01-05", "2024-02-05", "2024-03-05", "2024-04-05", ""]
    return {
        "y": truth,
        "p": score,
        "q": other_score,
        "site": random.choice(list("abcde"), rows, p=[0.5, 0.3, 0.1, 0.06, 0.04]),
        "sex": random.choice(["F", "M"], rows, p=[0.2, 0.8]),
        "age": random.integers(20, 80, rows),
        "part": random.choice(list("uvwx"), rows, p=[0.33, 0.33, 0.32, 0.02]),
        "day": random.choice(days, rows, p=[0.4, 0.3, 0.27, 0.02, 0.01]),
    }


def config(people, **keys):
    return {"file": people, "truth": "y", "models": ONE_MODEL, "disclosure": "strict", **keys}


def leaks(people, everyone=None, **keys):
    models = reportlib.build(config(people, **keys)).to_dict()["models"]
    everyone = everyone or [np.ones(people["y"].size, bool)] * len(models)
    known = [
        levels
        for model, rows in zip(models, everyone, strict=True)
        for levels in subtraction.breakdowns(model, people, rows).values()
    ]
    found = subtraction.small_sets(known, LEAST)
    assert all((rows * people["y"]).sum() == positives for rows, positives in found)
    return found


BREAKDOWNS = {
    "intersection": {"groups": ["site", "sex", ["site", "sex"]]},
    "two cuts": {"groups": [{"age": [30, 40, 60]}, {"age": [35, 41, 70]}]},
    "folds": {"fold": "part"},
    "periods": {"time": {"day": "month"}},
}


@pytest.mark.parametrize("kind", BREAKDOWNS)
def test_levels_can_be_subtracted_unless_strict(kind):
    populations = [population(seed) for seed in range(6)]
    assert any(leaks(people, **PRIVATE, **BREAKDOWNS[kind]) for people in populations)
    assert not any(leaks(people, **BREAKDOWNS[kind]) for people in populations)


@pytest.mark.parametrize("seed", range(4))
def test_all_breakdowns_together(seed):
    groups = [*BREAKDOWNS["intersection"]["groups"], *BREAKDOWNS["two cuts"]["groups"]]
    assert not leaks(population(seed), groups=groups, fold="part", time={"day": "month"})


def test_no_small_cell_follows_from_two_columns_and_their_intersection():
    def solvable_cells(people, disclosure):
        keys = config(people, **BREAKDOWNS["intersection"], **disclosure)
        (model,) = reportlib.build(keys).to_dict()["models"]
        known = subtraction.breakdowns(model, people, np.ones(400, bool)).values()
        cells = [(people["site"] == site) & (people["sex"] == sex) for site in "abcde" for sex in "FM"]
        sets = [first | second for first in cells for second in cells]
        return sum(0 < rows.sum() < LEAST and subtraction.follows_from(rows, known) for rows in sets)

    for people in map(population, range(8)):
        assert solvable_cells(people, PRIVATE) and not solvable_cells(people, {})


def test_only_as_much_is_pooled_as_it_takes():
    cells = {("a", "F"): 100, ("a", "M"): 100, ("b", "F"): 40, ("b", "M"): 50, ("c", "F"): 2, ("c", "M"): 30}
    site, sex = np.repeat(list(cells), list(cells.values()), axis=0).T
    keys = config(population(0, site.size) | {"site": site, "sex": sex}, **BREAKDOWNS["intersection"])
    (model,) = reportlib.build(keys).models
    assert [group.level for group in model.groups] == ["a", "b", "c", "F", "M", "a × F", "a × M", "(other)"]
    assert "Levels with fewer than 10 rows (or more, where subtraction would give others away)" in page_text(keys)


def test_a_level_of_two_models_on_nearly_the_same_rows():
    people = population(1)
    has_score = np.ones(400, bool)
    has_score[np.flatnonzero(people["site"] == "a")[:20]] = has_score[np.flatnonzero(people["site"] == "b")[:2]] = False
    people["q"] = np.where(has_score, people["q"], np.nan)
    keys = {"models": [*ONE_MODEL, {"name": "n", "score": "q"}], "missing": "drop", "groups": "site"}
    everyone = [np.ones(400, bool), has_score]
    assert leaks(people, everyone, **PRIVATE, **keys)
    assert not leaks(people, everyone, **keys)


@pytest.mark.parametrize(
    ("rows", "decimals", "threshold"),
    [(83, None, 0.5), (200, None, "youden"), (403, 2, {"top": 0.1}), (3000, None, {"sensitivity": 0.9})],
)
def test_thresholds_lie_apart_only_if_strict(rows, decimals, threshold):
    people = population(rows, rows, decimals)
    standard = subtraction.published_depths(config(people, threshold=threshold, disclosure="standard"), people["p"])
    strict = subtraction.published_depths(config(people, threshold=threshold), people["p"])
    assert subtraction.narrowest_step(standard, rows) < LEAST <= subtraction.narrowest_step(strict, rows)
    assert len(strict["explorer"]) >= min(rows / (2 * LEAST), 100)


def test_outcomes_can_move_between_two_stops_and_change_no_figure():
    truth, score, _ = simulate(1, 300)
    order = np.argsort(-score)

    def audit(truth, disclosure):
        return reportlib.evaluate(truth, -score, direction="lower", threshold=-0.5, disclosure=disclosure)

    before = audit(truth, "strict")
    stops = before.curve.rows
    assert before.curve.tp.tolist() == np.cumsum(truth[order])[stops - 1].tolist()
    assert before.histogram.positives.sum() == pytest.approx(1)
    standard, hidden_moves = audit(truth, "standard"), 0
    for start, end in pairwise(stops[1:-1]):  # the outermost rows set the histogram's range
        moved = truth.copy()
        moved[order[start:end]] = truth[order[start:end]][::-1]
        after = audit(moved, "strict")
        if np.array_equal(after.curve.rows, stops):  # or else an operating point moved with them
            assert after.histogram.positives == pytest.approx(before.histogram.positives)
            assert after.curve.tp.tolist() == before.curve.tp.tolist()
            hidden_moves += not np.allclose(audit(moved, "standard").histogram.positives, standard.histogram.positives)
    assert hidden_moves


def test_tenths_that_split_a_row_are_withheld():
    whole, split = (reportlib.evaluate(*simulate(1, rows)[:2], threshold=0, disclosure="strict") for rows in (400, 403))
    assert len(whole.gains) == 10 and whole.metrics["lift"].value > 1
    assert not split.gains and split.metrics["lift"].value is None
    keys = config(population(1, 403), gates=["lift >= 1"], sections=["summary", "gains"])
    assert not reportlib.build(keys).passed
    assert "Strict disclosure withholds the tenths" in page_text(keys)


def test_ks_is_withheld_since_it_is_one_more_threshold():
    truth, score, _ = simulate(1, 300)
    assert reportlib.evaluate(truth, score).metrics["ks"].value > 0
    assert reportlib.evaluate(truth, score, disclosure="strict").metrics["ks"].value is None


def test_a_data_set_with_its_parts_is_refused():
    people = population(0) | {"site": np.array(["a"] * 200 + ["b"] * 199 + ["c"])}
    datasets = [{"name": "All"}, *({"name": site, "where": {"site": site}} for site in "ab")]
    with pytest.raises(reportlib.InputError, match="'All' shares cases with 'a', 'b'"):
        reportlib.build(config(people, datasets=datasets))


def test_counts_are_rows_and_weights_are_not():
    truth, score, weight = simulate(3, 150)
    copies = np.resize([1, 2, 5], 150)
    result = reportlib.evaluate(truth, score, count=copies, weight=weight * 100, disclosure="strict")
    thresholds = [
        *result.curve.thresholds,
        *(point.threshold for point in (*result.operating_points, *result.net_benefit)),
    ]
    depths = {"all": [copies[score >= threshold].sum() for threshold in thresholds if threshold is not None]}
    assert LEAST <= subtraction.narrowest_step(depths, copies.sum()) < 2 * LEAST


def test_no_threshold_comes_near_stored_labels():
    truth, score, _ = simulate(2, 300)
    labels = score >= 0.5
    labels[[score.argmin(), score.argmax()]] = True, False
    result = reportlib.evaluate(truth, score, predicted=labels, disclosure="strict")
    assert all(((score >= threshold) != labels).sum() >= LEAST for threshold in result.curve.thresholds)


def test_the_measures_stay_and_the_page_says_that_it_was_thinned():
    people = population(5)
    standard, strict = (reportlib.build(config(people, disclosure=mode)) for mode in ("standard", "strict"))
    assert strict.models[0].metrics == standard.models[0].metrics
    assert strict.models[0].metrics["auc"].value == pytest.approx(roc_auc_score(people["y"], people["p"]))
    assert strict.to_dict()["disclosure"] == "strict" and "disclosure" not in standard.to_dict()
    text = page_text(config(people))
    assert "This report was thinned" in text and "The measures were computed before this thinning" in text


def test_a_gate_fails_on_what_is_kept_back():
    gates = ["group.accuracy >= 0", "gap.accuracy <= 1", "period.accuracy >= 0"]
    keys = config(population(0), gates=gates, **BREAKDOWNS["intersection"])
    keys["file"]["day"] = np.array([""] + ["2024-01-05", "2024-02-05", "2024-03-05"] * 133)
    keys["time"] = {"day": "month"}
    assert reportlib.build(keys | {"disclosure": "standard"}).passed
    verdicts = reportlib.build(keys).gates
    assert all(not gate.passed and "is kept back" in gate.message for gate in verdicts)


def test_several_classes_get_no_curves_and_leave_no_small_bin():
    random = np.random.default_rng(0)
    scores = random.dirichlet([1, 1, 1], 400)
    truth = (scores.cumsum(axis=1) < random.random((400, 1))).sum(axis=1)
    standard, strict = (reportlib.evaluate(truth, scores, disclosure=mode) for mode in ("standard", "strict"))
    assert (
        0
        < 400 - sum(bin_.n for bin_ in standard.reliability)
        < LEAST
        <= 400 - sum(bin_.n for bin_ in strict.reliability)
    )
    assert not any(result.curve for result in strict.classes)
    columns = {"y": truth, **{f"p{number}": scores[:, number] for number in range(3)}}
    assert "single classes were withheld" in page_text(config(columns, models=[{"name": "m", "scores": "p{class}"}]))


def test_a_study_with_unlabelled_rows_and_one_class():
    people = population(7)
    people["y"][people["site"] == "c"] = False
    datasets = [{"name": site, "where": {"site": site}, "labelled": site != "b"} for site in "abc"]
    assert "This report was thinned" in page_text(config(people, datasets=datasets, groups="sex", positive=True))


TWO_LABELS = {"labels": ["a", "b"], "truth": "y_{label}", "models": [{"name": "m", "predicted": "y_{label}"}]}
TWO_MISSING = {"q": np.append([np.nan] * 2, simulate(0, 398)[1])}


@pytest.mark.parametrize(
    ("columns", "keys", "message"),
    [
        ({}, {"threshold": {"top": 0.01}}, "flags only 4 of 400 rows"),
        ({}, {"slices": "site"}, "cannot go with `slices`"),
        ({"y_a": [0, 1] * 200, "y_b": [1, 0] * 200}, TWO_LABELS, "cannot go with `labels`"),
        ({}, {"min_group_size": 500}, "fewer rows than `min_group_size`"),
        (TWO_MISSING, {"models": [*ONE_MODEL, {"name": "n", "score": "q"}], "missing": "drop"}, "differ in, or share"),
        (TWO_MISSING, {"models": [{"name": "n", "score": "q"}, *ONE_MODEL], "missing": "drop"}, "differ in, or share"),
        (TWO_MISSING, {"models": [{"name": "n", "score": "q"}], "missing": "drop", "features": "age"}, "`features`"),
        ({}, {"models": [{"name": "m", "predicted": "y", "abstain": ["?"]}]}, "cannot go with `abstain`"),
        (
            {"case": np.arange(400) // 2, "seed": np.arange(400) % 2, "y": np.arange(400) < 100},
            {"id": "case", "run": "seed"},
            "cannot go with `run`",
        ),
    ],
)
def test_what_cannot_be_protected_is_refused(columns, keys, message):
    with pytest.raises(reportlib.InputError, match=message):
        reportlib.build(config(population(0) | columns, **keys))
