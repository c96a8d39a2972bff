import hashlib

import pytest

from reportlib.data.readers import files
from tests.data.readers.samples import CSV, FRAME, assert_clean_result
from tests.support import ONE_MODEL


def replace_while_reading(monkeypatch, replace, times):
    """Have `replace` called just before each of the first reads."""
    read, calls = files.read_table, iter(range(times))

    def replace_and_read(path, request):
        if (call := next(calls, None)) is not None:
            replace(call)
        return read(path, request)

    monkeypatch.setattr(files, "read_table", replace_and_read)


@pytest.mark.parametrize("small_bytes", [0, files.SMALL_BYTES])
def test_the_digest_is_of_the_version_that_was_read(small_bytes, tmp_path, audit, monkeypatch):
    def replace(call):
        FRAME.to_csv("new.csv")
        (tmp_path / "new.csv").replace("d.csv")

    FRAME[:20].to_csv("d.csv")
    monkeypatch.setattr(files, "SMALL_BYTES", small_bytes)
    replace_while_reading(monkeypatch, replace, 1)
    report = audit(CSV)
    assert_clean_result(report)
    assert report.provenance.inputs[0].sha256 == hashlib.sha256((tmp_path / "d.csv").read_bytes()).hexdigest()


def test_a_part_added_during_a_build(tmp_path, audit, monkeypatch):
    (tmp_path / "table").mkdir()
    FRAME[:20].to_parquet("table/a.parquet")
    replace_while_reading(monkeypatch, lambda call: FRAME[20:].to_parquet("table/b.parquet"), 1)
    report = audit(f"file: table\n{ONE_MODEL}")
    assert_clean_result(report)
    parts = sorted((tmp_path / "table").iterdir())
    lines = "".join(f"{hashlib.sha256(part.read_bytes()).hexdigest()}  {part.name}\n" for part in parts)
    assert report.provenance.inputs[0].sha256 == hashlib.sha256(lines.encode()).hexdigest()


def test_a_file_that_keeps_changing(refusal, monkeypatch):
    FRAME.to_csv("d.csv")
    replace_while_reading(monkeypatch, lambda call: FRAME[: 20 + call].to_csv("d.csv"), 10)
    assert "kept changing" in refusal(CSV)


def test_a_thread_that_cannot_start(audit, monkeypatch):
    def fail(thread):
        raise RuntimeError("can't start new thread")

    FRAME.to_csv("d.csv")
    monkeypatch.setattr(files, "SMALL_BYTES", 0)
    monkeypatch.setattr("threading.Thread.start", fail)
    with pytest.raises(MemoryError):
        audit(CSV)
