import numpy as np
import pandas as pd
import pytest

from tests.data.readers.samples import FRAME, assert_clean_result, levels
from tests.support import ONE_MODEL

FOLDER = f"file: table\n{ONE_MODEL}"


@pytest.fixture
def save(tmp_path):
    def save(name, frame=FRAME):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        frame.to_parquet(tmp_path / name, index=False)

    return save


def test_linked_folders_are_read_once(tmp_path, save, audit):
    save("table/day=1/a.parquet", FRAME[:20])
    save("elsewhere/a.parquet", FRAME[20:])
    for link, target in {"day=2": "elsewhere", "a-latest": "table/day=1", "loop": "table", "day=1/up": "."}.items():
        (tmp_path / "table" / link).symlink_to(tmp_path / target)
    report = audit(f"{FOLDER}groups: day")
    assert_clean_result(report)
    assert levels(report) == {"1": 20, "2": 20}


@pytest.mark.parametrize(("target", "words"), [("gone", "Mend the link"), ("day=1", "two partitions")])
def test_a_link_that_leaves_the_rows_in_doubt(target, words, tmp_path, save, refusal):
    save("table/day=1/a.parquet")
    (tmp_path / "table/day=2").symlink_to(target)
    assert words in refusal(FOLDER)


@pytest.mark.parametrize(
    ("log", "kind"),
    [("_delta_log/0.json", "Delta"), (".hoodie/a", "Hudi"), ("metadata/v1.metadata.json", "Iceberg")],
)
@pytest.mark.parametrize("folder", ["lake", "lake/t", "lake/t/data", "lake/t/data/day=1"])
def test_snapshots_are_not_stacked(log, kind, folder, save, write, refusal):
    save("lake/t/data/day=1/a.parquet")
    write(f"lake/t/{log}", "{}")
    assert kind in refusal(f"file: {folder}\n{ONE_MODEL}")


def test_parts_that_databricks_replaced(save, write, refusal):
    save("table/old.parquet")
    save("table/new.parquet")
    write("table/_committed_1", '{"added":["new.parquet"],"removed":["old.parquet"]}')
    assert "old.parquet was replaced" in refusal(FOLDER)


def test_a_partition_may_start_with_an_underscore(save, write, audit):
    save("table/_day=1/a.parquet")
    save("table/_temporary/a.parquet")
    save("table/_day=1/empty.parquet", pd.DataFrame())
    write("table/_SUCCESS", "")
    assert levels(audit(f"{FOLDER}groups: _day")) == {"1": 40}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (pd.Categorical(["a"] * 20), "b", {"a": 20, "b": 20}),
        (None, "b", {"(missing)": 20, "b": 20}),
        (np.nan, "b", {"(missing)": 20, "b": 20}),
        (np.int8(1), 2.5, {"1": 20, "2.5": 20}),
        (1.0, "1", {"1": 40}),
        (True, 1, {"1": 40}),
        (np.float32(2), 0.1, {"2": 20, "0.1": 20}),
        (np.float32(0.1), float(np.float32(0.1)), {"0.1": 40}),
        (pd.Timestamp("2024-01-02").as_unit("ns"), pd.Timestamp("2024-01-02").date(), {"2024-01-02": 40}),
    ],
)
def test_parts_with_unlike_types(first, second, expected, save, audit):
    save("table/a.parquet", FRAME[:20].assign(g=first))
    save("table/b.parquet", FRAME[20:].assign(g=second))
    report = audit(f"{FOLDER}groups: g")
    assert_clean_result(report)
    assert levels(report) == expected


def test_scores_at_two_precisions(save, refusal):
    save("table/a.parquet", FRAME.astype({"p": "float32"}))
    save("table/b.parquet")
    assert "precisions" in refusal(FOLDER)
