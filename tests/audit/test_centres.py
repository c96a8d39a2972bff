"""`centre`, against R: pROC and glm in each centre, then predict(rma(y, v, test = "knha"), pi.type = "Riley")."""

import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

import reportlib
from tests.designs import built, multicentre

DATA = multicentre()
CONFIG = {"file": DATA, "truth": "y", "centre": "hospital", "unit": "patient", "models": [{"name": "m", "score": "p"}]}
METAFOR = {
    "auc": (0.8216992, 0.7301762, 0.8869831, 0.5666877, 0.9419942, 0.4036224, 0.7037830),
    "observed_expected": (0.9236276, 0.7860858, 1.0852352, 0.6529157, 1.3065822, 0.1080412, 0.5005749),
    "calibration_slope": (1.0129784, 0.8078472, 1.2181096, 0.7914194, 1.2345374, 0, 0),
}


def numbers(pooled):
    return pooled.value, pooled.low, pooled.high, pooled.prediction_low, pooled.prediction_high, pooled.tau, pooled.i2


@pytest.mark.parametrize("key", METAFOR)
def test_pooled_values(key):
    result = reportlib.build(CONFIG).models[0]
    assert numbers(result.pooled[key]) == approx(METAFOR[key], abs=1e-4)


def test_the_page_opens_with_what_a_new_centre_can_expect():
    report, text = built(CONFIG | {"digits": 2})
    for centre, (_, rows) in zip(report.models[0].centres, DATA.groupby("hospital"), strict=True):
        assert centre.metrics["auc"].value == approx(roc_auc_score(rows.y, rows.p))
    opening = text.split("## Summary")[1].strip()
    assert opening.startswith(
        "In a new centre, **m** can be expected to have an AUC of 0.57 to 0.94 and an observed-to-expected ratio of "
        "0.65 to 1.31 (95% prediction intervals). Pooled over 6 centres, its AUC is 0.82 (0.73 to 0.89)"
    )
    assert "| AUC | 6 | 0.82<br>0.73 to 0.89 | 0.57 to 0.94 | 0.40 | 70% |" in text
    assert "Hartung–Knapp" in text


def test_centres_too_small_for_an_estimate_are_counted_and_change_nothing():
    extra = pd.DataFrame(
        {
            "hospital": ["S1"] * 6 + ["S2"] * 6 + ["No events"] * 20 + [None] * 12,
            "y": [0, 1] * 6 + [0] * 20 + [0, 1] * 6,
        }
    )
    report, text = built(CONFIG | {"file": pd.concat([DATA, extra.assign(p=DATA.p[:44].to_numpy())])})
    assert numbers(report.models[0].pooled["auc"]) == approx(METAFOR["auc"], abs=1e-4)
    assert "2 centres with fewer than 10 patients are shown together as (other), and not pooled." in text
    assert "The centre is unknown for 12 patients" in text
    assert "For the AUC, O/E and calibration slope, “No events” is left out of the pooling" in text


def test_two_centres_predict_no_third_and_one_is_not_pooled():
    _, text = built(CONFIG | {"where": {"hospital": ["H0", "H1"]}})
    assert "has too few centres to say what a new one can expect" in text and "A new centre" not in text
    report, text = built(CONFIG | {"where": {"hospital": "H0"}, "gates": "pooled.auc >= 0.5"})
    assert "nothing is pooled" in text and not report.passed


def test_many_small_centres_open_with_no_pooled_ratio_and_the_largest_are_drawn():
    small = DATA.assign(hospital=DATA.index % 45)
    report, text = built(CONFIG | {"file": small, "digits": 2})
    opening = text.split("## Summary")[1].split("![")[0]
    assert "small_centres" in [finding.code for finding in report.findings]
    assert opening.count("observed-to-expected") == opening.count("slope") == 1
    assert f"On all patients together, the observed-to-expected ratio is {DATA.y.sum() / DATA.p.sum():.2f} (" in opening
    assert "the pooled O/E runs high" in text
    assert "The 30 largest of 45 are drawn." in text


def test_equal_weights_change_nothing():
    weighted = reportlib.build(CONFIG | {"file": DATA.assign(w=7), "weight": "w"}).models[0]
    assert numbers(weighted.pooled["observed_expected"]) == approx(METAFOR["observed_expected"], abs=1e-4)


def test_gates_on_pooled_values():
    gates = reportlib.build(CONFIG | {"gates": ["pooled.auc >= 0.8", "pooled.auc.low >= 0.75"]}).gates
    assert gates[0].message.startswith("Pooled AUC 0.")
    assert [(gate.passed, round(gate.verdict.worst.value, 3)) for gate in gates] == [(True, 0.822), (False, 0.730)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cluster": "hospital"}, "is also the `cluster`"),
        ({"centre": None, "gates": "pooled.auc > 0"}, "needs `centre`"),
    ],
)
def test_refusals(change, message):
    with pytest.raises(reportlib.InputError, match=message):
        reportlib.build(CONFIG | change)
