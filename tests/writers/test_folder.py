import errno
import json
from pathlib import Path

import pytest

from tests.support import Page, files_in

COUNTS = "models: [{name: m, counts: {tp: 2, fn: 1, fp: 1, tn: 2}}]\n"
CHANGED = COUNTS.replace("tp: 2", "tp: 5")


@pytest.fixture
def before(write, cli):
    assert cli("build", write("a.yaml", COUNTS), "-o", "out")[0] == 0
    write("out/CNAME", "example.org")
    write("out/.git/HEAD", "ref")
    write("a.yaml", CHANGED)
    return files_in(Path("out"))


def test_a_rebuild_removes_only_its_own_stale_files(before, write, cli):
    write("out/report.md", "my edits")
    assert cli("build", "a.yaml", "-o", "out", "--format", "json")[0] == 0
    assert set(files_in(Path("out"))) == set(before) - {"index.html"}


@pytest.mark.parametrize("method", ["write_bytes", "replace"])
@pytest.mark.parametrize(("error", "status"), [(OSError(errno.ENOSPC, "No space left"), 2), (KeyboardInterrupt(), 130)])
@pytest.mark.parametrize("failing_call", [1, 3])
def test_a_failure_midway_leaves_the_previous_report(before, cli, monkeypatch, method, error, status, failing_call):
    real, calls = getattr(Path, method), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == failing_call:
            raise error
        return real(*arguments)

    monkeypatch.setattr(Path, method, failing)
    assert cli("build", "a.yaml", "-o", "out", "--format", "html,json,summary")[0] == status
    assert files_in(Path("out")) == before


def test_nobody_elses_file_is_overwritten(before, write, cli):
    write("mine/index.html", "home page")
    status, said = cli("build", "a.yaml", "-o", "mine")
    assert status == 2 and "not written by reportlib" in said and files_in(Path("mine")) == {"index.html": b"home page"}
    write("out/index.html", "edited")
    assert "edited after" in cli("build", "a.yaml", "-o", "out")[1]


def test_an_input_is_not_overwritten(before, write, cli):
    status, said = cli("build", write("a.yaml", CHANGED + "baseline: out/report.json"), "-o", "out")
    assert status == 2 and "is an input" in said and files_in(Path("out")) == before


def test_a_manifest_cannot_reach_out_of_the_folder(before, write, cli):
    manifest = json.loads(before[".reportlib.json"])
    outside = write("outside.md", before["report.md"])
    manifest["files"] |= dict.fromkeys(["../outside.md", str(outside)], manifest["files"]["report.md"])
    write("out/.reportlib.json", json.dumps(manifest))
    assert cli("build", "a.yaml", "-o", "out")[0] == 0 and outside.exists()


def test_a_site(write, cli):
    write("configs/first #1.yaml", COUNTS + "title: <One>\ngates: [tpr >= 0.9]")
    second = write("configs/second.yml", COUNTS)
    assert cli("build", "configs", "-o", "site")[0] == 1
    page = Page(Path("site/index.html").read_text("utf-8"))
    assert "<One>" in page.text and page.tables[0][1][-1] == "1 of 1 failed"
    assert "./first%20%231/index.html" in [own.get("href") for _, own in page.tags]
    published = files_in(Path("site"))
    write("configs/first #1.yaml", CHANGED)
    write("configs/second.yml", "file: absent.csv\ntruth: y\nfeatures: x")
    status, said = cli("build", "configs", "-o", "site")
    assert status == 2 and "second.yml" in said and files_in(Path("site")) == published
    second.unlink()
    assert cli("build", "configs", "-o", "site")[0] == 0 and not Path("site/second").exists()
