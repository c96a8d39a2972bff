import hashlib
import os
import subprocess
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

import reportlib
from tests.data.readers.samples import FRAME, SCORE, TRUTH, assert_clean_result, levels
from tests.support import ONE_MODEL, ROOT

GROUPED = {"truth": "y", "groups": ["g"], "models": [{"name": "m", "score": "p"}]}


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical, pl.Enum(["west", "east", "unused"]), pl.Binary])
@pytest.mark.parametrize("method", ["write_ipc", "write_ipc_stream", "write_parquet", None])
def test_what_polars_writes(kind, method, tmp_path):
    frame = pl.DataFrame({"y": TRUTH, "p": SCORE, "g": pl.Series(["east", "west"] * 20).cast(kind)})
    if method:
        getattr(frame, method)(tmp_path / "d.arrow")
    report = reportlib.build({"file": "d.arrow" if method else frame, **GROUPED})
    assert_clean_result(report)
    assert levels(report) == {"east": 20, "west": 20}


def test_a_stream_cut_between_batches(tmp_path, refusal):
    table = pa.Table.from_pandas(FRAME)
    with (tmp_path / "d.arrows").open("wb") as file, pa.ipc.new_stream(file, table.schema) as stream:
        stream.write(table[:20])
        cut = file.tell()
        stream.write(table[20:])
    os.truncate(tmp_path / "d.arrows", cut)
    assert "truncated" in refusal(f"file: d.arrows\n{ONE_MODEL}")


@pytest.mark.parametrize("frequency", ["M", "Q", "Q-MAR", "Y", "D", "W", "W-WED", "h", "min", "s"])
@pytest.mark.parametrize("method", ["to_parquet", "to_feather", None])
def test_periods_have_the_names_that_pandas_gives_them(frequency, method, tmp_path):
    periods = pd.period_range("2024-01-31", periods=2, freq=frequency)
    frame = FRAME.assign(g=periods.repeat(20))
    if method:
        getattr(frame, method)(tmp_path / "d.arrow")
    report = reportlib.build({"file": "d.arrow" if method else frame, **GROUPED})
    assert levels(report) == {str(period).replace("Q", "-Q"): 20 for period in periods}


def test_intervals_in_a_frame():
    report = reportlib.build({"file": FRAME.assign(g=pd.cut(range(40), [0, 20, 40.5], right=False)), **GROUPED})
    assert levels(report) == {"[0, 20)": 20, "[20, 40.5)": 20}


@pytest.mark.skipif(pa.__version__.startswith("18."), reason="PyArrow 18 cannot write a categorical of periods")
def test_periods_and_intervals_where_pandas_is_not_loaded(tmp_path):
    months = pd.period_range("2024-01", periods=2, freq="M").repeat(20)
    ages = pd.cut(range(40), [-1, 19, 40])
    FRAME.assign(month=months).assign(age=pd.arrays.IntervalArray(list(ages))).to_parquet(tmp_path / "d.parquet")
    FRAME.assign(month=pd.Categorical(months), age=ages).to_feather(tmp_path / "d.feather")
    program = """if True:
        import sys, pathlib
        from reportlib.data import table
        from reportlib.data.readers.files import read_table
        for name in sys.argv[1:]:
            read = read_table(pathlib.Path(name), table.ReadRequest(name, {"month", "age"}))
            print(read.cell(0, "month"), read.cell(39, "age"))
    """
    files = [tmp_path / "d.feather", tmp_path / "d.parquet"]
    printed = subprocess.run([sys.executable, "-c", program, *files], cwd=ROOT, capture_output=True, text=True)
    assert printed.stdout.splitlines() == ["2024-01 (19, 40]"] * 2, printed.stderr


@pytest.mark.parametrize("index", [pd.RangeIndex(100, 180, 2, name="id"), pd.Index(FRAME.id)], ids=["range", "text"])
@pytest.mark.parametrize("form", ["to_parquet", "to_feather", "frame", "table"])
def test_an_id_kept_as_an_index(index, form, tmp_path):
    scores = pd.DataFrame({"p": SCORE}, index=index)
    file = {"frame": scores, "table": pa.Table.from_pandas(scores)}.get(form, "d.arrow")
    if form.startswith("to_"):
        getattr(scores, form)(tmp_path / "d.arrow")
    truth = pd.DataFrame({"id": index, "y": TRUTH})[::-1]
    models = [{"name": "m", "file": file, "score": "p"}]
    assert_clean_result(reportlib.build({"file": truth, "truth": "y", "id": "id", "models": models}))


@pytest.mark.parametrize(
    "ids", [[bytes([n]) for n in range(40)], [hashlib.sha256(bytes([n])).digest() for n in range(40)]]
)
def test_binary_ids(ids, tmp_path, audit):
    pq.write_table(pa.table({"id": ids[::-1], "y": TRUTH[::-1]}), tmp_path / "truth.parquet")
    pq.write_table(pa.table({"id": pa.array(ids, pa.binary(len(ids[0]))), "p": SCORE}), tmp_path / "d.parquet")
    assert_clean_result(audit("file: truth.parquet\ntruth: y\nid: id\nmodels: [{name: m, file: d.parquet, score: p}]"))
