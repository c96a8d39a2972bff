"""A judge against its raters, and the rate that it reports, from the config to the page. All data are simulated."""

import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa
from statsmodels.stats.proportion import proportion_confint

import reportlib
from tests.support import ROOT, Page, page_text
from tools.manual import commands_of

RATERS = ["r1", "r2", "r3"]


def verdicts(cases, prevalence=0.5, raters_right=0.9, judge_right=0.85, seed=0):
    random = np.random.default_rng(seed)
    real = random.random(cases) < prevalence
    rights = dict.fromkeys(RATERS, raters_right) | {"real": 1, "call": judge_right}
    table = {name: np.where(real == (random.random(cases) < right), "pass", "fail") for name, right in rights.items()}
    return pd.DataFrame(table | {"score": real + random.normal(0, 0.5, cases), "topic": random.choice([*"ab"], cases)})


def config(checked, live=None, truth=RATERS, model=None, **keys):
    datasets = [{"name": "Checked", "file": checked}]
    if live is not None:
        datasets.append({"name": "Live", "file": live.drop(columns=[*RATERS, "real"]), "labelled": False})
    models = [{"name": "m", **(model or {"predicted": "call"})}]
    return {"preset": "judge", "truth": truth, "positive": "pass", "datasets": datasets, "models": models, **keys}


def agreement_by_case(table):
    """That of the raters with each other, and of the judge with them."""
    cases = [(row[RATERS].dropna(), row["call"]) for _, row in table.iterrows() if row[RATERS].count() >= 2]
    among = [np.mean([a == b for a, b in combinations(votes, 2)]) for votes, _ in cases]
    return np.array(among), np.array([np.mean(votes == call) for votes, call in cases])


def test_alpha_is_fleiss_kappa_but_for_drawing_without_replacement():
    table = verdicts(200)
    kappa = fleiss_kappa(aggregate_raters(table[RATERS].to_numpy(str))[0])
    assert reportlib.build(config(table)).models[0].raters.alpha.value == approx(1 - (1 - kappa) * 599 / 600)


def test_agreement_counts_ties_blanks_and_refusals():
    table = verdicts(300)
    table.loc[:99, "r1"] = table.loc[90:119, "r2"] = None
    table.loc[::15, "call"] = "?"
    keys = {"missing": "drop", "model": {"predicted": "call", "abstain": "?"}}
    raters = reportlib.build(config(table, **keys)).models[0].raters
    among, with_judge = agreement_by_case(table)
    assert (raters.n, raters.tied) == (290, np.sum(among == 0))
    assert (raters.agreement.value, raters.model_agreement.value) == approx((among.mean(), with_judge.mean()))

    # Wilson's interval at the effective size, on the range from -1 to 1, as docs/methods.md defines it.
    shares, n = (with_judge - among + 1) / 2, among.size
    share = shares.mean()
    size = (share * (1 - share) + 1 / n) / (shares.var(ddof=1) / n + 1 / n**2)
    bounds = 2 * np.array(proportion_confint(share * size, size, method="wilson")) - 1
    assert (raters.difference.value, *raters.difference.bounds) == approx((2 * share - 1, *bounds), abs=1e-4)


@pytest.mark.parametrize(
    ("raters_right", "judge_right", "standing"),
    [(0.97, 0.8, "is clearly below"), (0.95, 0.95, "cannot be told apart from"), (0.8, 0.99, "is clearly above")],
)
def test_the_opening_sets_the_judge_against_the_raters(raters_right, judge_right, standing):
    table = verdicts(400, raters_right=raters_right, judge_right=judge_right)
    among, with_judge = agreement_by_case(table)
    text = page_text(config(table))
    assert f"3 raters, {with_judge.mean():.0%}, {standing} theirs with each other, {among.mean():.0%};" in text
    assert ("an uncertain truth" in text) == (raters_right == 0.8)


def rogan_gladen(checked, live):
    passed = (checked["call"] == "pass").groupby(checked["real"]).mean()
    return (np.mean(live["call"] == "pass") - passed["fail"]) / (passed["pass"] - passed["fail"])


def corrected(rows):
    return rows.metrics["corrected_prevalence"]


def test_the_corrected_rate_by_group_and_period_takes_a_refusal_for_no_pass():
    checked, live = verdicts(200), verdicts(1000, 0.8, seed=1).assign(day=["2024-01-05", "2024-02-05"] * 500)
    checked.loc[::10, "call"] = live.loc[::9, "call"] = "?"
    keys = {"model": {"predicted": "call", "abstain": "?"}, "groups": "topic", "time": {"day": "month"}}
    result = reportlib.build(config(checked.assign(day="2024-01-05"), live, "real", **keys)).models[-1]
    parts = [live, *(part for column in ("topic", "day") for _, part in live.groupby(column))]
    values = [corrected(rows).value for rows in (result, *result.groups, *result.periods)]
    assert values == approx([rogan_gladen(checked, part) for part in parts])


def test_the_corrected_rate_has_lang_and_reiczigels_interval():
    """The counts are those of an example in their paper."""
    checked = verdicts(236).assign(real=np.repeat(["pass", "fail"], [41, 195]))
    checked["call"] = np.repeat(["pass", "fail"] * 2, [23, 18, 8, 187])
    live = verdicts(509).assign(call=np.repeat(["pass", "fail"], [51, 458]))
    keys = config(checked, live, "real")
    assert corrected(reportlib.build(keys).models[-1]).bounds == approx((0.037, 0.195), abs=5e-4)
    assert f"the real share is {rogan_gladen(checked, live):.0%} (3.7% to " in page_text(keys)


def test_a_tuned_threshold_widens_the_interval():
    checked, live = verdicts(60), verdicts(1000, 0.7, seed=1)
    keys = {"model": {"score": "score", "threshold": "youden"}, "tune_on": "Checked"}
    tuned = reportlib.build(config(checked, live, "real", **keys)).models[-1]
    for table in (checked, live):
        table["call"] = np.where(table["score"] >= tuned.threshold, "pass", "fail")
    fixed = corrected(reportlib.build(config(checked, live, "real")).models[-1])
    assert corrected(tuned).value == approx(rogan_gladen(checked, live))
    assert corrected(tuned).high - corrected(tuned).low > fixed.high - fixed.low


def test_runs_are_corrected_by_their_mean_error_rates():
    def in_runs(table):
        strict = table.assign(call=table["call"].mask(table.index % 50 == 0, "fail"))
        return pd.concat([table.assign(epoch=1), strict.assign(epoch=2)]).reset_index(names="id")

    checked, live = in_runs(verdicts(200)), in_runs(verdicts(1000, 0.7, seed=1))
    result = reportlib.build(config(checked, live, "real", id="id", run="epoch")).models[-1]
    assert corrected(result).value == approx(rogan_gladen(checked, live))


def test_the_opening_says_that_a_coin_corrects_nothing():
    text = page_text(config(verdicts(100, judge_right=0.5), verdicts(500, seed=1)))
    assert "That cannot be corrected" in text and "not clearly better than chance" in text


def test_coverage_has_a_column_only_where_it_is_not_full():
    table, keys = verdicts(200), {"model": {"predicted": "call", "extract": "class"}, "groups": "topic"}
    assert "Coverage" not in page_text(config(table, **keys))
    table.loc[::10, "call"] = "I cannot say."
    text = page_text(config(table, **keys))
    assert re.search(r"Precision\s*Coverage", text) and "(any answer in which no single class was found)" in text


def test_the_how_to(cli):
    assert [cli(*arguments)[0] for _, *arguments in commands_of("judges")] == [0, 0, 0]
    text = Path("judge.yaml").read_text("utf-8")
    assert len(text.splitlines()) < 20 and (ROOT / "config/judge_prompts.yaml").read_text("utf-8").endswith(text)

    log = pd.read_json("data/judge_rubric.jsonl", lines=True)
    log["call"] = log["reply"].str.extract(r"Verdict:\W*(\w+)")[0].str.lower()
    checked = pd.read_csv("data/judge_ratings.csv").merge(log)
    checked["real"] = checked.filter(like="rater").mode(axis=1)[0]
    is_right = checked["call"] == checked["real"]
    page = Page(Path("review/index.html").read_text("utf-8")).text
    assert f"Rubric has the highest accuracy, {is_right.mean():.3f}" in page
    assert f"the real share is {rogan_gladen(checked, log[log['batch'] == 'Traffic']):.0%}" in page
    assert set(pd.read_csv("cases.csv").query("Rubric != truth")["id"]) == set(checked["id"][~is_right])


@pytest.mark.parametrize(("first_unchecked", "note"), [(0, "Traffic includes 100 of the ids in Checked."), (100, None)])
def test_the_page_says_if_the_traffic_includes_the_checked_cases(first_unchecked, note):
    log = verdicts(300).assign(id=range(300))
    datasets = [{"name": "Checked", "file": log[:100]}]
    datasets += [{"name": "Traffic", "file": log[first_unchecked:], "labelled": False}]
    text = page_text(config(log, id="id", datasets=datasets))
    assert (note in text) if note else ("Traffic includes" not in text)


@pytest.mark.parametrize("refusals", [0, 10])
def test_the_page_says_why_the_correction_does_not_follow_from_specificity(refusals):
    checked = verdicts(200)
    checked.loc[checked.index < refusals, "call"] = "unsure"
    model = {"predicted": "call"} | ({"abstain": "unsure"} if refusals else {})
    assert ("is no false positive here" in page_text(config(checked, verdicts(300), model=model))) == bool(refusals)
