"""The table of net benefit where models differ in their rows. tests/report/ reads back the usual one."""

import numpy as np
import pandas as pd
import pytest

from tests.report.reader.page import Page
from tests.support import build_for_text, simulate

TRUTH, RISK, OTHER = simulate(1, 400)
DATA = pd.DataFrame({"y": TRUTH, "a": RISK, "b": OTHER, "site": np.repeat(["north", "south"], 200)})
ONE_MODEL = [{"name": "A", "score": "a"}]


def tables_of(folder, data, **config):
    usual = {"file": data, "truth": "y", "models": ONE_MODEL, "sections": ["calibration"], "formats": "html"}
    build_for_text(usual | config, folder)
    return {table.id: table for table in Page((folder / "index.html").read_text("utf-8")).tables}


def benefit_at_a_fifth(truth, flagged):
    prevalence = truth.mean()
    return prevalence * flagged[truth].mean() - (1 - prevalence) * flagged[~truth].mean() / 4


def test_models_on_other_rows_each_get_their_own_flag_all(tmp_path):
    models = [{"name": site, "score": "a", "where": {"site": site}} for site in ("north", "south")]
    table = tables_of(tmp_path, DATA, models=models, paired=False, risks=[0.1, 0.5])["net-benefit"]
    assert table.names() == ["north", "Flag all", "south", "Flag all", "Flag none"]
    for row, truth in zip(table.rows[1::2], (TRUTH[:200], TRUTH[200:]), strict=True):
        assert row["Strategy"].number == truth.mean()
        assert row["20%"].number == benefit_at_a_fifth(truth, np.ones(200))


@pytest.mark.parametrize(
    ("risks", "headings"),
    [([0.05, 0.5], "5% 10% 20% 30% 40% 50%"), ([0, 0.025], "0.5% 1% 1.5% 2% 2.5%"), ([0, 1], "20% 40% 60% 80%")],
)
def test_the_columns_are_round_thresholds_in_the_range(tmp_path, risks, headings):
    table = tables_of(tmp_path, DATA, risks=risks)["net-benefit"]
    assert table.columns[1:] == headings.split()
    assert all(len(table.rows[0][heading].numbers) == 3 for heading in headings.split())
