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
    rows.to_parquet("rows.parquet")
    spark = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate()
    code = re.search(r"```python\n(.*?)```", MANUAL, re.S)[1].replace('"reduced"', repr(str(tmp_path / "reduced")))
    exec(code, {"predictions": spark.read.parquet(str(tmp_path / "rows.parquet"))})
    spark.stop()
    config = re.search(r"```yaml\n(.*?)```", MANUAL, re.S)[1]
    reduced = reportlib.build(write("reduced.yaml", config))
    rows.round(3).to_parquet("rounded.parquet")
    whole = reportlib.build(
        write("whole.yaml", re.sub("count:.*", "", config.replace("file: reduced", "file: rounded.parquet")))
    )
    assert numbers(reduced.to_dict()) == approx(numbers(whole.to_dict()))
    tied = np.mean(wins(truth[:9000], old[:9000].round(3)) == 0.5)
    assert abs(reduced.models[0].metrics["auc"].value - roc_auc_score(truth, old)) < tied / 2
