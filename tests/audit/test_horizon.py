"""`followup`, from a config to the page, against R's riskRegression (Score) and survival (survfit)."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import beta

import reportlib
from tests.designs import built, followed

DATA = followed()
MODELS = [{"name": "sharp", "score": "sharp"}, {"name": "blunt", "score": "blunt"}]
CONFIG = {"file": DATA, "truth": "event", "followup": {"years": 5}, "unit": "patient", "models": MODELS}


def values(result, *keys):
    return [result.metrics[key].value for key in keys]


def test_the_whole_cohort_and_a_group_with_censoring_of_its_own():
    report = reportlib.build(CONFIG | {"groups": "site"})
    sharp = report.models[0]
    assert (sharp.n, sharp.positives, sharp.censored) == (500, 184, 164)
    expected = [0.834305824, 0.163844893, 0.435295153, 0.883366061]
    assert values(sharp, "auc", "brier", "prevalence", "observed_expected") == approx(expected)
    site = sharp.levels("site")["B"]
    assert (site.n, site.positives, site.censored) == (250, 89, 120)
    assert values(site, "auc", "prevalence", "observed_expected") == approx([0.862477592, 0.480470218, 0.964788469])
    assert site.mean_probability == approx(DATA.sharp[DATA.site == "B"].mean())


def test_models_are_compared_on_the_whole_and_in_a_group():
    report = reportlib.build(CONFIG | {"groups": "site", "reference": "sharp", "gates": "change.group.auc >= -0.1"})
    (pair,) = report.comparisons
    auc, brier = pair.metrics["auc"], pair.metrics["brier"]
    assert (pair.n, auc.value, brier.value) == approx((500, 0.11011352, -0.071409109))
    assert (auc.se, brier.se) == approx((0.0247130, 0.0143685), rel=0.05)
    (in_b,) = (one for one in report.level_changes if (one.level, one.metric) == ("B", "auc"))
    assert in_b.change.value == approx(-0.0968949623)


def test_the_page_gives_the_follow_up_marks_estimates_and_states_the_assumption():
    _, text = built(CONFIG | {"preset": "clinical", "groups": "site", "resamples": 200})
    assert "At 5 years, **sharp** has the highest AUC, 0.83 (" in text
    assert "Of 500 patients, 184 had the event by 5 years, and 164 were censored before then." in text
    assert "Median follow-up was 5.75 years." in text
    assert "(Kaplan–Meier risk 44%)" in text
    assert "| n | 500 | 184 (37%) | 152 (30%) | 164 (33%) |" in text
    assert "The cells are estimates, weighted to allow for censoring." in text
    assert "This assumes that leaving is unrelated to risk" in text
    assert "sums of weights" not in text


def test_a_column_whose_name_tells_no_unit():
    config = CONFIG | {"file": DATA.rename(columns={"years": "t"}), "followup": {"t": 5}}
    assert "had the event by time 5," in built(config)[1]
    assert "had the event by 5 months," in built(config | {"names": {"t": "months"}})[1]


def test_with_nobody_censored_nothing_changes():
    complete = DATA[(DATA.event == 1) | (DATA.years > 5)].assign(y=lambda rows: rows.event * (rows.years <= 5))
    at_horizon = reportlib.build(CONFIG | {"file": complete}).models[0]
    plain = reportlib.build({"file": complete, "truth": "y", "models": MODELS}).models[0]
    assert (at_horizon.metrics, at_horizon.weighted, at_horizon.censored) == (plain.metrics, False, 0)


def test_a_level_that_has_not_matured_has_only_its_share_flagged_and_fails_a_gate():
    young = DATA.assign(years=np.where(DATA.site == "B", DATA.years.clip(upper=2), DATA.years))
    report = reportlib.build(CONFIG | {"file": young, "groups": "site", "gates": "group.auc >= 0.5"})
    site = report.models[0].levels("site")["B"]
    assert site.metrics["auc"].reason == "nobody was followed past the horizon"
    assert site.metrics["selection_rate"].value == approx((DATA.sharp[DATA.site == "B"] >= 0.5).mean())
    assert not report.passed


def test_a_grade_is_tested_at_its_kaplan_meier_risk():
    graded = DATA.assign(grade=np.digitize(DATA.sharp, [0.3, 0.6]))
    for grade in reportlib.build(CONFIG | {"file": graded, "groups": "grade"}).models[0].groups:
        size = grade.positives / grade.metrics["prevalence"].value
        expected = beta.cdf(grade.mean_probability, grade.positives + 0.5, size - grade.positives + 0.5)
        assert grade.jeffreys_p == approx(expected)


def test_few_followed_is_one_warning():
    codes = [finding.code for finding in reportlib.build(CONFIG | {"followup": {"years": 15}}).findings]
    assert (DATA.years > 15).sum() < 30
    assert "few_followed" in codes and "few_events" not in codes
    assert "few_followed" not in [finding.code for finding in reportlib.build(CONFIG).findings]


def test_the_censored_are_listed_as_no_error():
    result = reportlib.evaluate(DATA.event, DATA.sharp, followup=DATA.years, horizon=5)
    assert result.metrics["auc"].value == approx(0.834305824)
    assert (result.cases(all=True).truth == "(censored)").sum() == 164
    known = DATA[(DATA.event == 1) | (DATA.years > 5)]
    assert len(result.cases()) == ((known.sharp >= 0.5) != (known.years <= 5)).sum()


def test_features_are_ranked_against_the_outcome_at_the_horizon():
    risk = 0.435295153
    entropy = -risk * np.log2(risk) - (1 - risk) * np.log2(1 - risk)
    assert reportlib.build(CONFIG | {"features": "sharp"}).outcome.entropy == approx(entropy)


def test_a_missing_time_is_a_missing_outcome():
    blank = CONFIG | {"file": DATA.assign(years=DATA.years.mask(DATA.index < 3))}
    with pytest.raises(reportlib.InputError, match=r"'years'.*missing"):
        reportlib.build(blank)
    assert reportlib.build(blank | {"missing": "drop"}).models[0].rows.without_truth == 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"file": DATA.assign(event=DATA.event + (DATA.index < 9))}, "Competing events are not supported"),
        ({"file": DATA.assign(event=DATA.event + (DATA.index < 9)), "positive": 1, "negative": "rest"}, "Competing"),
        ({"file": DATA.assign(years=DATA.years - 1)}, "not a time of follow-up"),
        ({"followup": {"years": 1826}}, "nobody was followed past the horizon of 1,?826"),
        ({"file": DATA.assign(years=DATA.years.clip(upper=5))}, "at that very time as negative, add 1"),
        ({"followup": {"years": 0}}, "must be above 0"),
        ({"followup": "years"}, r"Write it like \{years: 5\}"),
        ({"slices": "site"}, "cannot be combined with `slices`"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(reportlib.InputError, match=message):
        reportlib.build(CONFIG | change)


def test_several_kinds_of_event_may_all_be_positive():
    kinds = DATA.assign(event=DATA.event * np.resize([1, 2, 2], 500))
    result = reportlib.build(CONFIG | {"file": kinds, "positive": [1, 2]}).models[0]
    assert result.metrics["auc"].value == approx(0.834305824)


def test_an_inputs_stability_counts_the_censored_too():
    keys = {"datasets": {"site": ["A", "B"]}, "features": ["blunt"]}
    (at_horizon,) = reportlib.build(CONFIG | keys).features
    edges = np.quantile(DATA.blunt[DATA.site == "A"], np.arange(1, 10) / 10)
    before, after = (np.bincount(edges.searchsorted(DATA.blunt[DATA.site == site])) / 250 for site in "AB")
    assert at_horizon.psi["B"].value == approx(np.sum((after - before) * np.log(after / before)), abs=0.005)
