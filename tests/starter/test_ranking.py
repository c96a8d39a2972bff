"""Which candidate comes first, and how many are listed. The data are simulated."""

import numpy as np
from scipy.special import expit

RANDOM = np.random.default_rng(6)
RISK = expit(RANDOM.normal(0, 1.5, 400))


def outcome():
    return (RANDOM.random(400) < RISK) * 1


def test_a_flag_that_a_score_predicts_comes_before_no_truth(asked):
    assert asked({"bad_flag": outcome(), "pd": RISK})["truth"] == "bad_flag"


def test_an_input_that_a_score_barely_goes_with_raises_no_questions(asked):
    random = np.random.default_rng(0)
    odds = random.normal(size=6000)
    sex = np.where(random.random(6000) < expit(0.2 * odds), "male", "female")  # an AUC of about 0.55
    table = {"sex": sex, "rearrested": 1 * (random.random(6000) < expit(odds)), "prob": expit(odds)}
    assert asked(table) == {"truth": "rearrested"}


def test_a_column_that_is_cut_from_an_input_comes_after_one_that_a_score_predicts(asked):
    income = RANDOM.normal(50, 10, 400)
    table = {"wealthy": 1 * (income > 55), "income": income, "repaid": outcome(), "scorecard_v2": RISK}
    assert asked(table)["truth"] == "repaid"


def test_raters_come_before_a_labellers_answers(asked):
    raters = {"id": range(400), **{f"annotator_{number}": outcome() for number in (1, 2, 3)}}
    labels = {"id": range(400), "vader_label": outcome(), "textblob_label": outcome()}
    assert asked(raters, labels)["truth"] == "[annotator_1, annotator_2, annotator_3]"


def test_many_open_questions_still_fit_on_a_screen(init):
    def cohort():
        outcomes = {name: outcome() for name in ("status", "grade3", "meno", "hormon")}
        markers = {name: RISK + RANDOM.normal(0, 0.3, 400) for name in ("pgr", "nodes", "age")}
        return outcomes | markers | {"risk_basic": RISK, "risk_extended": RISK**2}

    lines = init(cohort(), cohort()).read_text("utf-8").splitlines()
    assert len(lines) <= 40 and max(map(len, lines)) < 250


def test_sex_is_not_listed_as_a_second_truth_nor_age_as_a_model(asked):
    random = np.random.default_rng(0)
    odds = random.normal(size=3000)
    sex = np.where(random.random(3000) < expit(odds), "male", "female")
    rich = 1 * (random.random(3000) < expit(3 * odds))
    table = {"age": (40 + 8 * odds + random.normal(0, 8, 3000)).round(), "sex": sex, "rich": rich}
    assert asked(table | {"model_score": expit(3 * odds)}) == {"truth": "rich"}
