from dataclasses import astuple

import numpy as np
import pytest
from pytest import approx
from statsmodels.stats.proportion import proportion_confint

from reportlib import InputError, evaluate
from tests.report.reference.intervals import Design, Estimate, mover
from tests.support import simulate


@pytest.mark.parametrize("clusters", [None, np.arange(300) % 20])
def test_net_benefit_by_its_definition(clusters):
    truth, score, weight = simulate(3, decimals=2)
    curve, design = evaluate(truth, score, weight=weight, cluster=clusters).net_benefit, Design(weight, clusters, 0.95)
    assert [point.threshold for point in curve] == [percent / 100 for percent in range(1, 100)]
    for point in curve:
        harm = point.threshold / (1 - point.threshold)
        worth = np.where(truth, 1, -harm)
        gained = worth * (score >= point.threshold)
        variance = design.count_variance((gained - design.mean(gained)) / weight.sum(), design.size)
        expected = design.score_interval(design.mean(gained), variance, design.size, -harm, 1)
        assert (point.model, point.low, point.high) == approx(expected)
        assert point.treat_all == approx(design.mean(worth))


@pytest.mark.parametrize(
    "risks, expected",
    [
        ([0.05, "50%"], np.arange(5, 51) / 100),
        ([0, 1], np.arange(1, 100) / 100),
        ([0.1, 0.3], np.arange(10, 31) / 100),
        ([0, 0.05], np.arange(1, 51) / 1000),
        ([0.075, 0.305], [0.075, *np.arange(8, 31) / 100, 0.305]),
    ],
)
def test_risks_set_the_thresholds(risks, expected):
    assert [point.threshold for point in evaluate(*simulate(1)[:2], risks=risks).net_benefit] == list(expected)


@pytest.mark.parametrize("risks", [0.2, [0.5, 0.1], [0.2, 0.2], [5, 50], [-0.1, 0.5], [0, 5, 0, 5], "0.1-0.5"])
def test_a_bad_range_is_refused(risks):
    with pytest.raises(InputError, match="risks"):
        evaluate(*simulate(1)[:2], risks=risks)


def test_at_another_prevalence_it_is_that_of_reweighted_rows():
    truth, score, _ = simulate(2)
    for restated in evaluate(truth, score, prevalence=[0.02, 0.7]).at_prevalence:
        share = restated.prevalence
        weight = np.where(truth, share / truth.sum(), (1 - share) / (~truth).sum())
        assert len(restated.net_benefit) == 99
        for risk, *benefit, of_all, _ in map(astuple, restated.net_benefit[::7]):
            worth = weight * np.where(truth, 1, -risk / (1 - risk))
            assert (benefit[0], of_all) == approx((worth @ (score >= risk), worth.sum()))
            parts = []
            for rows in (truth, ~truth):
                flagged = score[rows] >= risk
                rate = [flagged.mean(), *proportion_confint(flagged.sum(), rows.sum(), method="wilson")]
                parts.append(Estimate(*abs(worth[rows].sum()) * np.array(rate)))
            assert benefit == approx(mover(*parts))


def test_strict_disclosure_thins_the_restated_curve_alike():
    result = evaluate(*simulate(4)[:2], prevalence=0.1, disclosure="strict")
    kept = [point.threshold for point in result.net_benefit]
    assert 0 < len(kept) < 99 and kept == [point.threshold for point in result.at_prevalence[0].net_benefit]


@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_standard_intervals_are_near_those_of_resampled_rows(prevalence):
    truth, score, _ = simulate(4, 500)
    result = evaluate(truth, score, intervals="standard", prevalence=prevalence)
    curve = result.at_prevalence[0].net_benefit if prevalence else result.net_benefit
    (point,) = [point for point in curve if point.threshold == 0.3]
    rows = np.random.default_rng(0).integers(500, size=(4000, 500))
    real, flagged = truth[rows], score[rows] >= 0.3
    tpr, fpr = ((flagged & side).sum(axis=1) / side.sum(axis=1) for side in (real, ~real))
    share = prevalence or real.mean(axis=1)
    expected = np.quantile(share * tpr - (1 - share) * fpr * 0.3 / 0.7, [0.025, 0.975])
    assert point.method == "bootstrap"
    assert (point.low, point.high) == approx(expected, abs=0.06 * np.ptp(expected))
