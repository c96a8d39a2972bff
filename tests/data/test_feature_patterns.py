"""`features: V*`."""

import numpy as np
import pandas as pd
import pytest

import reportlib
from reportlib.errors import InputError
from tests.support import page_text, simulate

TRUTH, SCORE, OTHER = simulate(1)
ROWS = np.arange(300)
INPUTS = {"V1": OTHER, "v2": ROWS % 3, "V10": np.where(SCORE > 0.5, "high", "low"), "Amount": ROWS % 7}
MODEL = {"truth": "y", "models": [{"name": "m", "score": "p"}]}
COLUMNS = {"y": TRUTH, "p": SCORE} | INPUTS


def kinds(columns=COLUMNS, **keys):
    report = reportlib.build({"file": columns} | MODEL | keys)
    return {feature.name: feature.kind for feature in report.features}


@pytest.mark.parametrize("file", ["d.csv", "d.parquet", "d.xlsx", "d.jsonl"])
def test_a_pattern_gives_the_page_that_its_columns_give(file):
    frame = pd.DataFrame(COLUMNS)
    frame.to_csv("d.csv")
    frame.to_parquet("d.parquet")
    frame.to_excel("d.xlsx", index=False)
    frame.to_json("d.jsonl", orient="records", lines=True)
    config = MODEL | {"file": file, "sections": ["features"]}
    text = page_text(config | {"features": "V*"})
    assert text == page_text(config | {"features": ["V1", "v2", "V10"]})
    assert "V10" in text and "Amount" not in text


def test_columns_with_another_use_are_never_matched():
    design = {"Id": ROWS, "w": 1 + ROWS % 2, "k": ROWS % 5, "ward": ROWS // 3, "call": SCORE > 0.5}
    models = [{"name": "a", "score": "P"}, {"name": "b", "predicted": "call"}]
    found = kinds(COLUMNS | design, features="*", models=models, id="id", weight="w", fold="k", cluster="ward")
    assert found.keys() == INPUTS.keys()


def test_nor_are_the_columns_of_a_one_hot_truth_or_of_each_classes_score():
    classes = {f"is_{name}": place == ROWS % 3 for place, name in enumerate("abc")}
    scores = {"p_a": SCORE / 2, "p_b": (1 - SCORE) / 2, "p_c": np.full(300, 0.5)}
    models = [{"name": "m", "scores": "p_{class}"}]
    assert kinds(classes | scores | INPUTS, features="*", truth="is_{class}", models=models).keys() == INPUTS.keys()


def test_evaluate_takes_a_pattern_in_categorical():
    features = {"V1": ROWS % 30, "V2": ROWS % 40, "a*b": OTHER}
    result = reportlib.evaluate(TRUTH, SCORE, features=features, categorical="V*")
    assert {feature.name: feature.kind for feature in result.features} == kinds(
        COLUMNS | features, features=[*features], categorical=["V1", "V2"]
    )
    with pytest.raises(InputError, match=r"evaluate: `categorical`: 'Z\*' is not among"):
        reportlib.evaluate(TRUTH, SCORE, features=features, categorical="Z*")


def test_a_pattern_in_categorical_is_refused_where_no_model_has_rows(refusal):
    config = "categorical: V*\nmodels: [{name: m, counts: {tp: 1, fn: 1, fp: 1, tn: 1}}]"
    assert "'V*' is not among `features` or `slices`" in refusal(config)


def test_a_column_that_is_named_so_wins():
    assert list(kinds(COLUMNS | {"V*": OTHER}, features="V*")) == ["V*"]
    result = reportlib.evaluate(TRUTH, SCORE, features={"V*": OTHER, "V1": OTHER})
    assert {feature.name for feature in result.features} == {"V*", "V1"}


def test_only_the_star_is_special_and_a_column_counts_once():
    columns = COLUMNS | {"dose[mg]": OTHER, "dosem": OTHER}
    assert kinds(columns, features=["V1", "v1*", "dose[*]"]).keys() == {"V1", "V10", "dose[mg]"}


def test_features_alone_and_beside_a_file_of_predictions():
    assert len(kinds(features="V*", models=[])) == 3
    models = [{"name": "m", "file": {"id": ROWS, "Value": SCORE}, "score": "Value"}]
    assert len(kinds({"id": ROWS, "y": TRUTH} | INPUTS, features="V*", id="id", models=models)) == 3


@pytest.mark.parametrize("categorical", ["V2", "*2"])
def test_a_matched_column_can_be_categorical(categorical):
    found = kinds(features="V*", categorical=categorical)
    assert found == {"V1": "numeric", "v2": "categorical", "V10": "categorical"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"features": "W*"}, "no column fits .W.*The columns are .*Amount"),
        ({"features": "p*"}, "fits only .p., which the config uses for something else"),
        ({"features": "V*", "categorical": "V99"}, "V99. is not among"),
        ({"features": "V1", "categorical": "A*"}, "is not among"),
    ],
)
def test_a_pattern_that_fits_nothing_stops_the_build(keys, message):
    with pytest.raises(InputError, match=message):
        kinds(**keys)
