import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import reportlib
from reportlib import InputError, evaluate

TRUTH, SCORE = [1, 1, 0, 0, 0], [0.9, 0.4, 0.6, 0.1, 0.2]
CONFIG = {"truth": "y", "models": [{"name": "Model", "score": "p"}]}


@pytest.mark.parametrize(
    "kind", [list, tuple, np.array, pd.Series, pl.Series, pa.array, pd.array, lambda own: np.array(own)[:, None]]
)
def test_columns_of_any_kind(kind):
    assert evaluate(kind(TRUTH), kind(SCORE)).metrics["auc"].value == 5 / 6


@pytest.mark.parametrize("kind", [pd.Categorical, lambda own: pl.Series(own, dtype=pl.Categorical), np.array])
def test_categories(kind):
    assert evaluate(kind(["yes" if own else "no" for own in TRUTH]), SCORE).positives == 2


@pytest.mark.parametrize("kind", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_to_dict_is_an_entry_of_report_json(kind):
    reportlib.build(CONFIG | {"file": kind({"y": TRUTH, "p": SCORE}), "formats": "json"}, "out")
    assert json.loads(Path("out/report.json").read_bytes())["models"] == [evaluate(TRUTH, SCORE).to_dict()]


def test_nothing_is_written_without_an_output(tmp_path):
    assert reportlib.build(CONFIG | {"file": {"y": TRUTH, "p": SCORE}}).passed and not any(tmp_path.iterdir())


def test_the_callers_arrays_are_left_alone():
    score = np.array(SCORE)
    evaluate(TRUTH, score, direction="lower", threshold="youden")
    assert score.tolist() == SCORE


def test_a_notebook_shows_the_matrix_and_the_curve():
    html = evaluate(TRUTH, SCORE)._repr_html_()
    assert "Type II error" in html and "image/svg+xml" in html and "<script" not in html


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        ((TRUTH, SCORE[:3]), {}, "differ in length"),
        ((TRUTH, np.ones((5, 2))), {}, "2 columns"),
        ((TRUTH, [None, *SCORE[1:]]), {}, "row 1.*missing"),
        ((TRUTH, np.ma.masked_greater(SCORE, 0.8)), {}, "row 1.*missing"),
        ((pd.Series(TRUTH), pd.Series(SCORE).sort_values()), {}, "different orders"),
        ((TRUTH, SCORE), {"treshold": 1}, "Did you mean 'threshold'"),
        ((TRUTH, SCORE), {"weight": [1, 1, -1, 1, 1]}, "row 3.*not a weight"),
        ((TRUTH, SCORE), {"count": [1, 1.5, 1, 1, 1]}, "row 2.*not a count"),
        ((TRUTH, SCORE), {"cluster": [1] * 5}, "one cluster"),
        (([], []), {}, "no rows"),
    ],
)
def test_refusals(arguments, options, words):
    with pytest.raises(InputError, match=words):
        evaluate(*arguments, **options)


def test_two_columns_with_a_positive_class_are_one_score():
    both = np.column_stack([1 - np.array(SCORE), SCORE])
    assert evaluate(TRUTH, both, classes=[0, 1], positive=1).confusion == evaluate(TRUTH, SCORE).confusion


def test_groups_from_pandas_bins():
    groups = evaluate(TRUTH, SCORE, groups=pd.cut(pd.Series([1, 1, 9, 9, 9]), [0, 5, 10]), min_group_size=1).groups
    assert [(own.level, own.n) for own in groups] == [("(0, 5]", 2), ("(5, 10]", 3)]
