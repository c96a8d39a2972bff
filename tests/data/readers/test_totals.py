import re

import numpy as np
import pandas as pd
import pytest

import reportlib
from tests.data.readers.samples import FRAME, SCORE, assert_clean_result
from tests.support import ONE_MODEL

COUNTS = pd.DataFrame(
    {
        "region": ["north"] * 4 + ["south"] * 4,
        "y": [0, 0, 1, 1] * 2,
        "c": [0, 1] * 4,
        "n": [31, 7, 5, 22, 40, 11, 3, 18],
    }
).astype({"y": str, "c": str})
CONFIG = {"truth": "y", "count": "n", "missing": "drop", "models": [{"name": "m", "predicted": "c"}]}
SAVERS = {
    "d.csv": lambda frame, name: frame.to_csv(name, index=False),
    "d.parquet": pd.DataFrame.to_parquet,
    "d.xlsx": pd.DataFrame.to_excel,
    "d.json": lambda frame, name: frame.to_json(name, orient="records"),
}


def build(frame, name="d.csv", **config):
    if name:
        SAVERS[name](frame, name)
    return reportlib.build({"file": name or frame, **CONFIG, **config})


def margin(frame, column, label):
    kept = [name for name in frame if name not in (column, "n")]
    return pd.concat([frame, frame.groupby(kept, as_index=False).n.sum().assign(**{column: label})], ignore_index=True)


def with_row(frame, **cells):
    return pd.concat([frame, pd.DataFrame([cells])], ignore_index=True)


@pytest.mark.parametrize("name", [*SAVERS, None])
@pytest.mark.parametrize("label", ["Total", "All", "Sum", "Overall", "(all)", "All regions", "Both sexes", "Gesamt"])
def test_a_block_of_sums(label, name):
    with pytest.raises(reportlib.InputError, match=re.escape(f"'{label}' looks like")):
        build(margin(COUNTS, "region", label).sample(frac=1, random_state=0), name)


NORTH, SOUTH = COUNTS[:4], COUNTS[4:]
MARGINS = {
    "every margin": margin(margin(margin(COUNTS, "region", "Sum"), "y", "Sum"), "c", "Sum"),
    "in the truth": margin(COUNTS, "y", "Sum"),
    "one row": with_row(COUNTS, region="Sum", n=137),
    "one row in the truth": with_row(COUNTS, y="Sum", c="1", n=137),
    "of one region": margin(NORTH, "region", "Sum"),
    "subtotals": pd.concat([with_row(NORTH, region="north Sum", n=65), with_row(SOUTH, region="south Sum", n=72)]),
    "and a grand total": with_row(
        pd.concat([with_row(NORTH, region="Sum", n=65), with_row(SOUTH, region="Sum", n=72)]), region="Sum", n=137
    ),
    "with shares": margin(COUNTS, "region", "Sum").eval("share = n / 137"),
}


@pytest.mark.parametrize("layout", MARGINS)
def test_other_layouts_of_sums(layout):
    with pytest.raises(reportlib.InputError, match="Sum' looks like"):
        build(MARGINS[layout])


def test_a_margin_in_an_index_or_a_partition():
    frame = margin(COUNTS, "region", "All")
    frame.to_parquet("parts", partition_cols=["region"])
    for file in ("parts", frame.set_index("region").rename_axis(None)):
        with pytest.raises(reportlib.InputError, match="'All' looks like"):
            reportlib.build({"file": file, **CONFIG})


def test_a_margin_without_a_label():
    with pytest.raises(reportlib.InputError, match="no label add up"):
        build(margin(COUNTS, "region", None))


@pytest.mark.parametrize("config", [{"where": {"region": "All"}}, {"keep_labels": ["All"]}])
def test_a_label_that_the_config_names_is_data(config):
    assert build(margin(COUNTS, "region", "All"), **config).models[0].n == (137 if "where" in config else 274)


def test_total_as_a_kind_of_surgery_must_be_kept_in_a_table_of_counts():
    frame = COUNTS.replace({"north": "total", "south": "partial"})
    with pytest.raises(reportlib.InputError, match="keep_labels"):
        build(frame)
    assert build(frame, keep_labels=["total"]).models[0].n == 137


@pytest.mark.parametrize(
    "notes",
    [["All ages"] * 8, ["small", "tall"] * 4, ["all of these were checked twice", "no"] * 4, [None, "x", "x", "x"] * 2],
)
def test_what_totals_no_other_row_is_data(notes):
    assert build(COUNTS.assign(note=notes)).models[0].n == 137


def test_total_is_also_a_class():
    frame = NORTH.replace({"0": "partial", "1": "total"}).assign(n=[40, 10, 10, 40])
    assert build(frame, positive="total").models[0].n == 100


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("rows", [[0, 7], [20], [0], [39]])
def test_total_is_data_in_a_row_that_is_otherwise_like_the_rest(rows, name, audit):
    SAVERS[name](FRAME.assign(surgery=np.where(FRAME.index.isin(rows), "Total", "partial")), name)
    assert_clean_result(audit(f"file: {name}\n{ONE_MODEL}"))


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("score", [None, SCORE.sum(), SCORE.mean().round(3)])
def test_a_last_row_that_sums_up_the_truth(score, name, refusal):
    SAVERS[name](with_row(FRAME.astype({"y": str}), y="Total", p=score), name)
    assert "'Total' looks like" in refusal(f"file: {name}\npositive: 1\nnegative: rest\nmissing: drop\n{ONE_MODEL}")


@pytest.mark.parametrize("name", ["d.csv", "d.xlsx", "d.json"])
@pytest.mark.parametrize("truth", [None, FRAME.y.sum()])
def test_a_last_row_that_is_labelled_in_an_unused_column(truth, name, refusal):
    SAVERS[name](with_row(FRAME.assign(site="north"), site="Total", y=truth, p=SCORE.mean()), name)
    assert "'Total' looks like" in refusal(f"file: {name}\npositive: 1\nnegative: rest\nmissing: drop\n{ONE_MODEL}")
