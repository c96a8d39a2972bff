"""One simulated table, and the result that every way of saving it must give."""

import pandas as pd
from pytest import approx
from sklearn.metrics import brier_score_loss, roc_auc_score

from tests.support import ONE_MODEL, simulate

TRUTH, SCORE, _ = simulate(0, 40, 2)
FRAME = pd.DataFrame({"id": [f"{n:03}" for n in range(40)], "y": TRUTH.astype(int), "p": SCORE})
AUC, BRIER = roc_auc_score(TRUTH, SCORE), brier_score_loss(TRUTH, SCORE)
CSV = "file: d.csv\n" + ONE_MODEL


def assert_clean_result(report):
    (model,) = report.models
    assert (model.n, model.confusion.tp) == (40, sum(TRUTH & (SCORE >= 0.5)))
    assert model.metrics["auc"].value == approx(AUC)
    assert model.metrics["brier"].value == approx(BRIER)


def levels(report):
    """The size of each group, by its name."""
    return {group.level: group.n for group in report.models[0].groups}
