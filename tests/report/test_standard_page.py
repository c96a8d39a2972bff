"""With `intervals: standard`, the page shows the intervals that SciPy and statsmodels give."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit
from statsmodels.stats.proportion import proportion_confint

import reportlib
from tests.report.reader.page import Page
from tests.report.reference.intervals import Design
from tests.report.reference.scores import auc_influence
from tests.report.studies import CLASSES, welds

RANDOM, RISK, DATA = welds(seed=3, rows=240)
DATA["Network"] = expit(RISK + RANDOM.normal(0, 0.6, len(RISK)))
DATA["Tree"] = expit(RISK + RANDOM.normal(0, 1.5, len(RISK)))
TRUTH, NETWORK, TREE = (DATA.state == "Cracked").to_numpy(), DATA.Network.to_numpy(), DATA.Tree.to_numpy()
MONTE_CARLO_ERROR = 0.3  # of a bound, in standard errors: about four times that between two such bootstraps


def brier(truth, score):
    return np.mean((score - truth) ** 2)


def f1(truth, score):
    return 2 * np.sum(truth * (score >= 0.5)) / (np.sum(truth) + np.sum(score >= 0.5))


def average_precision(truth, score):
    flagged = np.less_equal.outer(score[truth == 1], score)
    return np.mean(flagged @ (1.0 * truth) / flagged.sum(axis=1))


def page_of(folder, **keys):
    models = [{"name": name, "score": name} for name in ("Network", "Tree")]
    config = {"file": DATA, "models": models, "intervals": "standard", "digits": 4, "formats": "html"}
    reportlib.build(CLASSES | config | keys, folder / "report")
    return Page((folder / "report" / "index.html").read_text("utf-8"))


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    measures = ["auc", "tpr", "f1", "average_precision", "brier"]
    page = page_of(tmp_path_factory.mktemp("standard"), sections=["summary", "comparisons"], measures=measures)
    return {table.id: table for table in page.tables}


def assert_is_scipys(cell, statistic, *columns):
    found = stats.bootstrap(columns, statistic, paired=True, method="percentile", n_resamples=4000, random_state=1)
    value, low, high = cell.numbers[:3]
    assert value == statistic(*columns)
    assert (low.value, high.value) == approx(found.confidence_interval, abs=MONTE_CARLO_ERROR * found.standard_error)


@pytest.mark.parametrize(("column", "statistic"), [("F1", f1), ("AP", average_precision), ("Brier", brier)])
def test_resampled_measures(tables, column, statistic):
    (heading,) = [heading for heading in tables["summary"].columns if heading.startswith(column)]
    assert_is_scipys(tables["summary"].rows[0][heading], statistic, TRUTH, NETWORK)


def test_closed_forms(tables):
    row, weights = tables["summary"].rows[0], np.ones(TRUTH.size)
    found = np.sum(NETWORK[TRUTH] >= 0.5)
    assert row["Sensitivity"].numbers == (found / TRUTH.sum(), *proportion_confint(found, TRUTH.sum(), method="wilson"))
    auc = np.greater.outer(NETWORK[TRUTH], NETWORK[~TRUTH]).mean()
    variance = Design(weights, None, 0.95).variance_by_class(auc_influence(TRUTH, NETWORK, weights), TRUTH)
    assert row["AUC"].numbers == (auc, *stats.norm.interval(0.95, auc, np.sqrt(variance)))


def test_a_paired_difference(tables):
    (row,) = tables["comparisons"].rows
    assert_is_scipys(row["Brier score"], lambda y, a, b: brier(y, a) - brier(y, b), TRUTH, NETWORK, TREE)
