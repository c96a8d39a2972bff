import numpy as np
import pytest
from pytest import approx
from sklearn import metrics

from reportlib.stats import matrix_summaries

REFERENCES = {
    matrix_summaries.BALANCED_ACCURACY: metrics.balanced_accuracy_score,
    matrix_summaries.KAPPA: metrics.cohen_kappa_score,
    matrix_summaries.MCC: metrics.matthews_corrcoef,
    matrix_summaries.MACRO_F1: lambda *labels, sample_weight: metrics.f1_score(
        *labels, average="macro", sample_weight=sample_weight
    ),
    matrix_summaries.WEIGHTED_F1: lambda *labels, sample_weight: metrics.f1_score(
        *labels, average="weighted", sample_weight=sample_weight
    ),
}


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("summary", REFERENCES, ids=lambda summary: summary.key)
def test_value_and_gradient_match_scikit_learn(summary, classes):
    random = np.random.default_rng(classes)
    shares, other = random.dirichlet(np.ones(classes**2), size=2)
    real, estimated = np.divmod(np.arange(classes**2), classes)

    def reference(weights):
        return REFERENCES[summary](real, estimated, sample_weight=weights)

    cells = matrix_summaries.MatrixCells(real, estimated, shares, classes)
    value, gradient = summary.compute(cells.marginals())
    assert value == approx(reference(shares))
    nudge = 1e-6 * (other - shares)
    change = (reference(shares + nudge) - reference(shares - nudge)) / 2
    assert cells.influence(gradient) @ nudge == approx(change, rel=1e-5)
