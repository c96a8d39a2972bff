"""The parts of the search for slices, against brute force and known distributions."""

from itertools import product

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from reportlib.stats.binning import round_cuts, roundest
from reportlib.stats.design import Design
from reportlib.stats.slices.candidates import Binned, BinSpan, SliceTerm, rows_in
from reportlib.stats.slices.losses import Contrast, Errors, Misranking, loss_from_prevalence
from reportlib.stats.slices.search import Means, find_slices, log_p_value, log_tail
from tests.support import simulate


@pytest.mark.parametrize(
    ("above", "at_most", "expected"),
    [(19, 22, 20), (0, 1, 1), (-3, 8, 0), (0.1234, 0.1312, 0.13), (-2.7, -1.6, -2), (48211, 53977, 50000), (7, 8, 8)],
)
def test_the_roundest_number(above, at_most, expected):
    assert roundest(above, at_most) == expected


def test_cuts_are_near_the_quantiles_and_are_no_rows_value():
    values = np.sort(np.random.default_rng(0).lognormal(10, 1, 2000))
    cuts = round_cuts(values, np.ones(values.size))
    assert values.searchsorted(cuts) / values.size == pytest.approx([0.05, *np.arange(1, 10) / 10, 0.95], abs=0.0101)
    assert not np.isin(cuts, values).any()


@pytest.mark.parametrize(("size", "chance", "hits"), [(100, 0.1, 30), (20, 0.02, 6), (1000, 0.3, 380)])
def test_the_tail_is_that_of_a_binomial(size, chance, hits):
    means = Means(np.ones(1), np.array([size]), np.array([[-chance, 1 - chance]]), np.array([[1 - chance, chance]]))
    more, at_least = stats.binom.logsf([hits, hits - 1], size, chance)
    assert more < log_tail(means, hits / size - chance) < at_least
    assert log_tail(means, 2) == pytest.approx(size * np.log(chance), rel=1e-3)


def test_the_p_value_is_that_of_resampling():
    random = np.random.default_rng(0)
    loss, inside = random.beta(0.5, 4, 400), np.arange(400) < 15
    draws = random.choice(loss, (40_000, 400))
    gaps = draws[:, inside].mean(axis=1) - draws[:, ~inside].mean(axis=1)
    contrast = Contrast(np.quantile(gaps, [0.995]), loss, np.zeros(400, int), np.ones(1))
    assert np.exp(log_p_value(contrast, inside, Design(400))) == pytest.approx(0.005, rel=0.2)


def test_the_spread_between_runs_adds_to_the_variance_of_the_gap():
    loss, inside, gaps = np.linspace(0, 1, 1000), np.arange(1000) % 5 == 0, np.array([0.05, 0.08, 0.11])
    variance = loss.var() * (1 / 200 + 1 / 800) + gaps.var(ddof=1) / 3
    contrast = Contrast(gaps, loss, np.zeros(1000, int), np.ones(1))
    expected = stats.norm.sf(gaps.mean() / np.sqrt(variance))
    assert np.exp(log_p_value(contrast, inside, Design(1000))) == pytest.approx(expected, rel=0.1)


def test_the_gap_in_auc_is_against_the_lower_of_the_rests_two():
    truth, score, _ = simulate(0, 600, decimals=1)
    weight = np.random.default_rng(1).uniform(0.5, 2, 600)
    cells = np.digitize(score + np.random.default_rng(2).normal(0, 0.3, 600), [0.1, 0.4, 0.7])

    def auc(rows):
        return roc_auc_score(truth[rows], score[rows], sample_weight=weight[rows])

    others = [cells == cell for cell in (0, 2, 3)]
    pairs = [weight[rows & truth].sum() * weight[rows & ~truth].sum() / weight[rows].sum() for rows in others]
    within = np.average([auc(rows) for rows in others], weights=pairs)
    contrast = Misranking(truth, [score], Design(600, weight), are_labels=False).contrast(cells == 1, cells)
    assert within < auc(cells != 1) and contrast.gaps == pytest.approx([within - auc(cells == 1)])


def test_the_gap_in_errors_is_mantel_and_haenszels():
    random = np.random.default_rng(0)
    truth, wrong, inside = random.integers(4, size=500), random.random(500) < 0.3, random.random(500) < 0.2
    sides = [((truth == kind) & inside, (truth == kind) & ~inside) for kind in range(4)]
    weights = [a.sum() * b.sum() / (a | b).sum() for a, b in sides]
    expected = np.average([wrong[a].mean() - wrong[b].mean() for a, b in sides], weights=weights)
    assert Errors(truth, [wrong], Design(500)).contrast(inside, truth).gaps == pytest.approx([expected])


def test_a_slice_with_the_rests_odds_ratio_loses_only_what_its_prevalence_explains():
    truth, called = np.tile([False, False, True, True], 2), np.tile([False, True], 4)
    inside = np.arange(8) < 4
    design = Design(8, count=np.array([360.0, 10, 20, 5, 300, 100, 100, 300]))  # both odds ratios are 9
    loss = loss_from_prevalence(truth, called, inside, inside.astype(int), design)
    assert loss == pytest.approx((10 / 370 + 20 / 25) / 2)


def test_every_slice_that_can_be_tested_is_counted():
    truth, score, _ = simulate(0, 120)
    spans = (BinSpan(0, 1), BinSpan(1, 3, 2), BinSpan(0, 3), BinSpan(3, 4))
    columns = [Binned(codes, 4, spans) for codes in np.random.default_rng(1).integers(4, size=(2, 120))]
    first, second = ([SliceTerm(place, span) for span in range(4)] for place in range(2))
    masks = [rows_in(terms, columns) for terms in (*zip(first + second), *product(first, second))]
    expected = sum(all(side.sum() >= 10 and len(set(truth[side])) == 2 for side in (rows, ~rows)) for rows in masks)
    search = find_slices(Misranking(truth, [score], Design(120), are_labels=False), columns, 10, 0.01)
    assert search.candidates == expected < len(masks)
