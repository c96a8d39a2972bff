"""The manual's Spark recipe, against a real local Spark: `make test-spark`."""

import re

import numpy as np
import pandas as pd
import pytest
from pyspark.sql import SparkSession
from pytest import approx
from sklearn.metrics import roc_auc_score

import reportlib
from tests.support import ROOT, numbers, simulate, wins

pytestmark = pytest.mark.filterwarnings("ignore")
MANUAL = (ROOT / "docs/performance.md").read_text("utf-8")


def test_reduced_rows_give_the_same_report(write, tmp_path, monkeypatch):
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    truth, old, new = simulate(0, 200_000)
    rows = pd.DataFrame(
        {"fraud": truth, "old": old, "new": new, "region": np.resize(["north", "south", None], 200_000)}
    )
    random = np.random.default_rng(0)
    rows["cohort"] = random.choice(["test", "live"], len(rows))
    rows["opened"] = (
        np.datetime64("2024-01-01") + random.integers(182, size=len(rows)).astype("timedelta64[D]")
    ).tolist()
    rows.to_parquet("rows.parquet")
    spark = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate()
    code = re.search(r"```python\n(.*?)```", MANUAL, re.S)[1].replace('"reduced"', repr(str(tmp_path / "reduced")))
    exec(code, {"predictions": spark.read.parquet(str(tmp_path / "rows.parquet"))})
    spark.stop()
    config = re.search(r"```yaml\n(.*?)```", MANUAL, re.S)[1]
    reduced = reportlib.build(write("reduced.yaml", config))
    rows.round({"old": 3, "new": 3}).to_parquet("rounded.parquet")
    whole = reportlib.build(
        write("whole.yaml", re.sub("count:.*", "", config.replace("file: reduced", "file: rounded.parquet")))
    )
    # The calibration fits stop at a tolerance, which the order of the rows can move.
    assert numbers(reduced.to_dict()) == approx(numbers(whole.to_dict()), rel=1e-6, abs=1e-7)
    tied = np.mean(wins(truth[:9000], old[:9000].round(3)) == 0.5)
    of_old = {model["dataset"]: model for model in reduced.to_dict()["models"] if model["name"] == "Old"}
    for cohort in ("test", "live"):
        part = rows[rows.cohort == cohort]
        assert abs(of_old[cohort]["metrics"]["auc"]["value"] - roc_auc_score(part.fraud, part.old)) < tied / 2
        by_month = part.opened.map("{:%Y-%m}".format).value_counts().to_dict()
        assert {period["level"]: period["n"] for period in of_old[cohort]["periods"]} == by_month
