"""What `preset: fairness` opens with, and which findings it spares its readers, on tables made by hand."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import reportlib
from reportlib.document.blocks import Paragraph, Table
from reportlib.figures.charts import Forest
from tests.document.test_opening import opening
from tests.document.test_presentation import all_text, document


def audit(false_alarms, **keys):
    """Each race and sex has 1,000 negatives, of which so many are flagged, and 1,000 positives, of which 700 are."""
    rows = []
    for (race, sex), flagged in zip(product("AB", "fm"), false_alarms, strict=True):
        cells = [(0, 1, flagged), (0, 0, 1000 - flagged), (1, 1, 700), (1, 0, 300)]
        rows += [(race, sex, *cell) for cell in cells]
    data = pd.DataFrame(rows, columns=["race", "sex", "y", "flag", "n"])
    config = {"preset": "fairness", "adverse": False, "file": data, "truth": "y", "count": "n"}
    return config | {"groups": ["race", "sex", ["race", "sex"]], "models": [{"name": "m", "predicted": "flag"}]} | keys


def leads(config):
    blocks = [block for block in document(config).blocks if isinstance(block, Paragraph) and block.role == "lead"]
    return ["".join(span.text for span in block.spans) for block in blocks]


def test_the_groups_come_before_the_whole_model():
    impact, by_race, whole = leads(audit([100, 100, 400, 400]))
    assert f"so the impact ratio of {0.4 / 0.55:.3f} (" in impact and "under four fifths" in impact
    assert by_race.startswith("By race. “B” rows are selected more often than “A” ones, by 0.150 (")
    assert "and wrongly selected more often, by 0.300 (" in by_race
    assert by_race.endswith("No gap is shown by sex alone.")
    assert whole.startswith("m has an accuracy")


def test_with_no_gap_the_opening_names_no_group():
    impact, gaps, _ = leads(audit([100, 110, 105, 100]))
    assert impact.startswith("No impact ratio is under four fifths; the lowest is")
    assert gaps.startswith("By race or sex, with all the comparisons allowed for, no group is shown to be selected,")


def test_with_no_truth_there_are_only_selection_rates():
    config = audit([100, 100, 400, 400], labelled=False, truth=None)
    assert "wrongly" not in leads(config)[1] and "selected more often" in leads(config)[1]
    (panel,) = document(config).figures[0].chart.panels
    assert [rate.value for rate in panel.series[0]] == pytest.approx([0.4, 0.55, 0.475, 0.475])


def test_an_intersection_leads_if_its_columns_are_not_listed():
    assert leads(audit([100, 100, 400, 400], groups=[["race", "sex"]]))[1].startswith("By race × sex.")


def test_with_no_groups_the_opening_is_the_usual_one():
    config = audit([100] * 4, groups=[])
    assert leads(config)[0].startswith("m has an accuracy")
    assert not any(isinstance(figure.chart, Forest) for figure in document(config).figures)


@pytest.mark.parametrize(("false_alarms", "is_news"), [([100, 110, 400, 420], False), ([100, 110, 200, 620], True)])
def test_an_intersections_finding_is_shown_only_if_it_adds_to_its_columns(false_alarms, is_news):
    config = audit(false_alarms)
    assert "race × sex" in [found.column for found in reportlib.build(config).findings if found.code == "group_gap"]
    assert "and wrongly selected more often" in all_text(config)
    assert ("By race × sex, FPR is" in all_text(config)) == is_news


def test_a_column_is_drawn_once():
    def keys(**more):
        return [figure.key for figure in document(audit([100] * 4, **more)).figures]

    assert keys(sections=["summary", "groups"]) == ["overview"]
    assert keys(sections=["groups"]) == ["groups-race", "groups-sex", "groups-race-sex"]


def test_the_opening_says_that_a_refusal_counts_as_an_error():
    config = audit([100, 100, 400, 400], abstain=["?"])
    data = config["file"]
    data["flag"] = data["flag"].astype(str).mask((data["y"] == 0) & (data["flag"] == 1), "?")
    text = all_text(config)
    assert "“B” rows are wrongly selected or unanswered more often" in text and "wrongly selected more" not in text


@pytest.mark.parametrize(("unfair", "of_others"), [(1, "No gap is shown by race"), (4, ". For skewed")])
def test_of_many_models_the_overview_draws_the_gap_that_the_opening_tells_of(unfair, of_others):
    config = audit([100] * 4, groups=["race", "sex"])
    data = config["file"]
    data["skewed"] = data["flag"].mask((data["sex"] == "f") & (data["y"] == 0), 1)  # and so the least accurate
    columns = ["flag"] * (13 - unfair) + ["skewed"] * unfair
    config["models"] = [{"name": f"{column} {place}", "predicted": column} for place, column in enumerate(columns)]
    overview, *others = document(config).figures
    assert f"skewed {13 - unfair}" in overview.chart.legend.values()
    assert {"groups-race", "groups-sex"} <= {figure.key for figure in others}
    assert of_others in all_text(config)


def test_the_column_with_the_gap_gets_the_room(monkeypatch):
    monkeypatch.setattr("reportlib.document.groups.first_screen.forest_rows", lambda models: 2)
    overview = document(audit([100, 400, 100, 400])).figures[0]
    assert overview.caption.endswith("There is no room for the levels of race.")


def null_audit(seed):
    """Simulated calls that depend on the truth alone, by six columns of two to five levels."""
    random = np.random.default_rng(seed)
    truth = random.random(1500) < 0.4
    data = {"y": truth, "flag": random.random(1500) < np.where(truth, 0.7, 0.2)}
    columns = {f"g{number}": random.choice(list("abcde")[: 2 + number % 4], 1500) for number in range(6)}
    config = {"preset": "fairness", "adverse": False, "file": data | columns, "truth": "y", "groups": list(columns)}
    return config | {"models": [{"name": "m", "predicted": "flag"}], "sections": ["summary"]}


def test_with_no_effect_the_opening_seldom_names_a_group():
    assert sum("“" in " ".join(leads(null_audit(seed))) for seed in range(40)) <= 2


def test_the_opening_rests_on_no_unknown_group():
    config = audit([100, 100, 400, 400], groups=["race"])
    data = config["file"]
    config["file"] = pd.concat([data.replace({"race": {"B": None}}), data[data["race"] == "A"].assign(race="C")])
    assert "no group is shown to be selected," in leads(config)[1] and "(missing)" not in " ".join(leads(config))


def test_methods_give_the_correction_of_each_claim_that_is_made():
    correction = "Two groups are said to differ in a rate only after Bonferroni’s correction"
    assert correction in all_text(audit([100] * 4, sections=["summary", "methods"]))
    assert correction not in all_text(audit([100] * 4, sections=["groups", "methods"]))


def with_a_tiny_race(**keys):
    """Race C has 10 negatives, of which 8 are flagged, and 2 positives, which both are."""
    config = audit([100, 100, 400, 400], adverse=True, groups=["race"], **keys)
    tiny = pd.DataFrame([("C", "f", 0, 1, 8), ("C", "f", 0, 0, 2), ("C", "f", 1, 1, 2)], columns=config["file"].columns)
    return config | {"file": pd.concat([config["file"], tiny])}


@pytest.mark.parametrize(
    ("gate", "told", "others", "worst"),
    [
        ("ratio.fpr <= 1.25", "4.000 for race “B” against “A” (must", "breaches is 8.000 for race “C”", 8),
        ("group.fpr <= 0.2", "0.400 for race “B” (must", "breaches is 0.800 for race “C”", 0.8),
        ("group.fpr <= 0.5", "0.800 for race “C”, with only 10 negative rows (must", "0.5 in every group)", 0.8),
        ("group.selection_rate <= 0.5", "0.550 for race “B” (must", "breaches is 0.833 for race “C”", 10 / 12),
        (
            "gap.selection_rate <= 0.1",
            "0.150 by race, with “B” above “A”",
            "The worst is 0.433 by race, with “C” above “A”, where one group has only 12 rows",
            10 / 12 - 0.4,
        ),
    ],
)
def test_a_failed_gate_leads_with_the_group_that_fails_most_surely(gate, told, others, worst):
    config = with_a_tiny_race(gates=[gate], reference_levels={"race": "A"})
    text = opening(config)
    assert f"is {told}" in text and others in text
    assert reportlib.build(config).gates[0].verdict.worst.value == pytest.approx(worst)


def test_the_real_class_is_not_named_after_the_answer_that_stands_for_it():
    config = audit([100] * 4, positive=["rich", "approve"], negative="rest", keep_labels=["approve", "decline"])
    data = config["file"]
    named = data.assign(y=np.where(data.y, "rich", "poor"), flag=np.where(data.flag, "approve", "decline"))
    text = all_text(config | {"file": named})
    assert "4,000 “rich”" in text and "approve" not in text


def test_both_levels_of_a_gap_that_fails_a_gate_are_marked():
    blocks = document(audit([100, 100, 104, 104], groups=["race"], gates="gap.fpr <= 0.001")).blocks
    cells = [cell for block in blocks if isinstance(block, Table) for row in block.rows for cell in row]
    assert {"0.100", "0.104"} <= {cell.text for cell in cells if cell.tone == "wrong"}


def test_further_gaps_come_with_their_size():
    text = " ".join(leads(audit([100, 200, 400, 500], groups=["race", "sex"])))
    assert "By sex, “m” ones are wrongly selected more often than “f” ones, by 0.100." in text
