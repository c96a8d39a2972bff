import errno
import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

import reportlib
from tests.support import ROOT, Page, files_in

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
    assert cli("build", "a.yaml", "-o", "out", "--format", "json")[0] == 0
    assert set(files_in(Path("out"))) == set(before) - {"index.html", "report.md"}


def test_the_edited_page_of_a_removed_report_does_not_stay_online_unnoticed(write, cli):
    write("configs/kept.yaml", COUNTS)
    write("configs/withdrawn.yaml", CHANGED)
    assert cli("build", "configs", "-o", "site")[0] == 0
    write("site/withdrawn/index.html", "my edits")
    Path("configs/withdrawn.yaml").unlink()
    published = files_in(Path("site"))

    status, said = cli("build", "configs", "-o", "site")
    assert status == 2 and f"{Path('site/withdrawn/index.html')}: this was edited" in said
    assert files_in(Path("site")) == published

    Path("site/withdrawn/index.html").unlink()
    assert cli("build", "configs", "-o", "site")[0] == 0
    assert not Path("site/withdrawn").exists()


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
    assert "<One>" in page.text and page.tables[0][1][-1] == "Gate failed"
    assert "./first%20%231/index.html" in [attributes.get("href") for _, attributes in page.tags]
    published = files_in(Path("site"))
    write("configs/first #1.yaml", CHANGED)
    write("configs/second.yml", "file: absent.csv\ntruth: y\nfeatures: x")
    status, said = cli("build", "configs", "-o", "site")
    assert status == 2 and "second.yml" in said and files_in(Path("site")) == published
    second.unlink()
    assert cli("build", "configs", "-o", "site")[0] == 0 and not Path("site/second").exists()


@pytest.fixture
def site(write, cli):
    """A site of two reports, whose gates pass. The second has no report.json."""
    write("configs/first.yaml", COUNTS + "gates: [tpr >= 0.5]\nformats: [json]")
    write("configs/Second.yaml", COUNTS + "gates: [tpr >= 0.6]\nformats: [summary]")
    assert cli("build", "configs", "-o", "site")[0] == 0
    return files_in(Path("site"))


def verdicts():
    return [table[1][-1] for table in Page(Path("site/index.html").read_text("utf-8")).tables]


def test_a_report_and_a_site_never_replace_each_other(site, cli):
    status, said = cli("build", "configs/first.yaml", "-o", "site")
    assert status == 2 and "holds a site" in said
    status, said = cli("build", "configs", "-o", "site/first")
    assert status == 2 and "holds a single report" in said
    assert files_in(Path("site")) == site


def test_the_index_follows_one_rebuilt_report(site, write, cli):
    config = write("configs/first.yaml", COUNTS + "gates: [tpr >= 0.9]\nformats: [json]")
    assert cli("build", config, "-o", "site/first")[0] == 1
    assert verdicts() == ["Gate failed", "1 warning, gate passed"]
    cli("build", "configs", "-o", "whole")
    assert files_in(Path("site")) == files_in(Path("whole"))


def test_a_report_beside_a_site_is_left_alone(site, write, cli):
    assert cli("build", write("other.yaml", COUNTS), "-o", "site/other", "--format", "json")[0] == 0
    assert cli("build", "configs", "-o", "site")[0] == 0 and Path("site/other/report.json").exists()


def test_a_site_from_the_first_release_is_verified_and_rebuilt(write, cli):
    shutil.copytree(ROOT / "tests/stored/site-0.1.0", ".", dirs_exist_ok=True)
    assert cli("verify", "configs", "site")[0] == 0
    config = write("configs/counts.yaml", COUNTS + "gates: [tpr >= 0.9]")
    assert cli("build", config, "-o", "site/counts")[0] == 1
    assert verdicts() == ["Gate failed", "1 warning, gate passed"]
    assert "./words/summary.md" in Path("site/index.html").read_text("utf-8")
    assert cli("build", "configs", "-o", "site")[0] == 1 and cli("verify", "configs", "site")[0] == 0


@pytest.mark.parametrize("refusal", [None, errno.ENOLCK, errno.EOPNOTSUPP])
def test_builds_at_once_take_turns_even_where_flock_is_refused(tmp_path, monkeypatch, refusal):
    def refuse(*_):
        raise OSError(refusal, os.strerror(refusal))

    if refusal and sys.platform != "win32":
        monkeypatch.setattr("fcntl.flock", refuse)

    def build(number):
        counts = {"tp": number + 1, "fn": 1, "fp": 1, "tn": 1}
        reportlib.build({"models": [{"name": "m", "counts": counts}], "formats": ["json", "summary"]}, "out")

    def slow_replace(source, target):
        time.sleep(0.005)  # lets the others in, if anything would
        os.replace(source, target)  # noqa: PTH105

    monkeypatch.setattr(Path, "replace", slow_replace)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(build, range(12)))
    files = files_in(Path("out"))
    listed = json.loads(files.pop(".reportlib.json"))["files"]
    assert listed == {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


KILLED_BUILD = """
import os, pathlib, reportlib
moves = []
def replace(source, target):
    os.replace(source, target)
    moves.append(target)
    if len(moves) == 2:
        os._exit(9)
pathlib.Path.replace = replace
reportlib.build("a.yaml", "out")
"""


def test_the_next_build_clears_up_after_a_hard_kill(before, write, cli):
    killed = subprocess.run([sys.executable, "-c", KILLED_BUILD], env=os.environ | {"PYTHONPATH": str(ROOT)})
    assert killed.returncode == 9 and Path("out/index.html").read_bytes() != before["index.html"]
    write("out/.reportlib-k2x_81aa/new-0", "staged by the first release")
    write("a.yaml", COUNTS.replace("tp: 2", "tp: 7"))
    assert cli("build", "a.yaml", "-o", "out")[0] == cli("verify", "a.yaml", "out")[0] == 0
    assert set(files_in(Path("out"))) == set(before)
    assert [path.name for path in Path("out").glob(".reportlib*")] == [".reportlib.json"]


@pytest.fixture
def disk_that_ignores_case(monkeypatch):
    def as_stored(path):
        if not isinstance(path, str | Path) or "site" not in Path(path).parts:
            return path
        stored = Path()
        for part in Path(path).parts:
            with suppress(OSError):
                part = next((name for name in os.listdir(stored) if name.lower() == part.lower()), part)  # noqa: PTH208
            stored /= part
        return stored

    def ignoring_case(function):
        return lambda *arguments, **options: function(*map(as_stored, arguments), **options)

    for name in ("stat", "mkdir", "rmdir", "unlink", "replace"):
        monkeypatch.setattr(os, name, ignoring_case(getattr(os, name)))
    monkeypatch.setattr(io, "open", ignoring_case(io.open))
    monkeypatch.setattr(shutil, "copy2", ignoring_case(shutil.copy2))


def test_a_rename_of_letter_case_alone_keeps_the_report(site, cli, disk_that_ignores_case):
    Path("configs/Second.yaml").rename("configs/second.yaml")
    assert Path("site/SECOND/summary.md").exists()
    assert cli("build", "configs", "-o", "site")[0] == 0
    assert files_in(Path("site"))["second/summary.md"] == site["Second/summary.md"]


def test_files_are_staged_with_the_folders_own_permissions(before, cli, monkeypatch):
    modes, replace = set(), Path.replace

    def watched(source, target):
        modes.add(source.parent.stat().st_mode)
        replace(source, target)

    monkeypatch.setattr(Path, "replace", watched)
    assert cli("build", "a.yaml", "-o", "out")[0] == 0
    assert modes == {Path("out").stat().st_mode}
