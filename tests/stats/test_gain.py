import math

import numpy as np
import pytest
from pytest import approx
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

import reportlib


def feature(truth, values, **more):
    data = {"y": truth, "x": values, **more}
    return reportlib.build({"file": data, "truth": "y", "features": "x", **{key: key for key in more}}).features[0]


def bits(labels):
    return entropy(np.bincount(labels), base=2)


def cuts_as_published(x, y):
    """Fayyad and Irani's rule, trying every cut."""
    trials = [((x < t).mean() * bits(y[x < t]) + (x >= t).mean() * bits(y[x >= t]), t) for t in np.unique(x)[1:]]
    if not trials:
        return []
    after, cut = min(trials)
    low = x < cut
    k, k1, k2 = (len(set(part)) for part in (y, y[low], y[~low]))
    delta = math.log2(3**k - 2) - (k * bits(y) - k1 * bits(y[low]) - k2 * bits(y[~low]))
    if bits(y) - after <= (math.log2(len(x) - 1) + delta) / len(x):
        return []
    return [*cuts_as_published(x[low], y[low]), cut, *cuts_as_published(x[~low], y[~low])]


@pytest.mark.parametrize("seed", range(10))
def test_numbers_are_cut_by_the_mdl_rule(seed):
    random = np.random.default_rng(seed)
    truth = random.integers(2 + seed % 2, size=160)
    values = (random.normal(size=160) + truth * seed / 3).round(1)
    cuts, got = cuts_as_published(values, truth), feature(truth, values)
    levels = np.searchsorted(cuts, values, "right")
    assert got.cuts == tuple(cuts)
    assert got.gain == approx(mutual_info_score(truth, levels) / math.log(2))
    assert got.gain_ratio == approx(got.gain / bits(levels) if cuts else 0)


@pytest.mark.parametrize(("usual", "odd", "is_cut"), [(10, 2, True), (12, 3, False)])
def test_a_cut_that_is_barely_worth_its_cost_or_barely_not(usual, odd, is_cut):
    sizes = [usual, odd, odd, usual]
    truth, values = np.repeat([0, 1, 0, 1], sizes), np.repeat([0.5, 0.5, 1.5, 1.5], sizes)
    assert bool(cuts_as_published(values, truth)) == bool(feature(truth, values).cuts) == is_cut


def test_missing_numbers_are_a_level_apart_from_every_interval():
    truth, values = np.repeat([0, 1, 0, 1], [30, 30, 15, 5]), np.repeat([0.5, 1.5, np.nan], [30, 30, 20])
    got = feature(truth, values)
    assert (got.levels, got.gain) == (3, approx(mutual_info_score(truth, [*map(str, values)]) / math.log(2)))


def test_missing_values_are_a_level():
    truth, values = [1, 1, 0, 0, 1, 0, 0, 1], ["a", "a", "b", "b", None, None, "a", None]
    got = feature(truth, values)
    assert (got.gain, got.missing) == (approx(mutual_info_score(truth, [*map(str, values)]) / math.log(2)), 3)


def test_counts_repeat_rows_and_weights_have_no_scale():
    random = np.random.default_rng(0)
    truth, copies = random.integers(2, size=80), random.integers(1, 6, 80)
    values = random.normal(size=80) + 2 * truth
    assert feature(truth, values, count=copies) == feature(truth.repeat(copies), values.repeat(copies))
    assert feature(truth, values, weight=copies * 1000).cuts == feature(truth, values, weight=copies / 1000).cuts != ()


def test_an_identifier_is_not_ranked():
    assert feature([0, 1] * 10, [f"case {n}" for n in range(20)]).gain is None


def test_a_stray_word_does_not_make_a_number_a_category():
    with pytest.raises(reportlib.InputError, match=r"row 20.*'see note'"):
        feature([0, 1] * 10, [*map(str, range(19)), "see note"])
