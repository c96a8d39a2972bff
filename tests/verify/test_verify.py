import json
from pathlib import Path

import pytest

from reportlib.verify import changed_values
from tests.support import ONE_MODEL

DATA = "y,p\n1,0.9\n1,0.4\n0,0.6\n0,0.1\n"
CONFIG = "file: d.csv\nsections: [summary, provenance]\n" + ONE_MODEL


@pytest.fixture(autouse=True)
def _audit(write):
    write("d.csv", DATA)
    write("a.yaml", CONFIG)


@pytest.mark.parametrize("formats", ["html,md,json", "html"])
def test_without_the_dotfile_an_edited_page_does_not_match(cli, formats):
    cli("build", "a.yaml", "-o", "out", "--format", formats)
    Path("out/.reportlib.json").unlink()
    assert cli("verify", "a.yaml", "out")[0] == 0
    page = Path("out/index.html")
    page.write_bytes(page.read_bytes().replace(b"0.750", b"0.950"))
    status, said = cli("verify", "a.yaml", "out")
    assert status == 1 and "index.html is not what a build writes" in said


@pytest.mark.parametrize("has_dotfile", [True, False])
@pytest.mark.parametrize(("built", "checked_out"), [(b"\n", b"\r\n"), (b"\r\n", b"\n")])
def test_a_checkout_with_other_line_ends_matches(cli, write, tmp_path, built, checked_out, has_dotfile):
    def check_out(line_end):
        for path in filter(Path.is_file, tmp_path.rglob("*")):
            path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", line_end))

    check_out(built)
    cli("build", "a.yaml", "-o", "out")
    if not has_dotfile:
        Path("out/.reportlib.json").unlink()
    check_out(checked_out)
    assert cli("verify", "a.yaml", "out")[0] == 0
    write("d.csv", DATA.replace("0.9", "0.90").encode().replace(b"\n", checked_out))
    status, said = cli("verify", "a.yaml", "out")
    assert status == 1 and "the input d.csv has changed" in said and "config has changed" not in said


@pytest.mark.parametrize("has_dotfiles", [True, False])
def test_an_edited_index_does_not_match(cli, write, has_dotfiles):
    write("configs/a.yaml", CONFIG.replace("d.csv", "../d.csv") + "gates: [auc >= 0.9]")
    cli("build", "configs", "-o", "site")
    if not has_dotfiles:
        for dotfile in Path("site").rglob(".reportlib.json"):
            dotfile.unlink()
    assert cli("verify", "configs", "site")[0] == 0
    write("site/index.html", Path("site/index.html").read_bytes().replace(b"Gate failed", b"Passed"))
    status, said = cli("verify", "configs", "site")
    assert status == 1 and "The index of site does not match" in said


def test_a_key_cut_from_a_report_of_this_release_is_a_difference(cli, write):
    cli("build", "a.yaml", "-o", "out", "--format", "json")
    Path("out/.reportlib.json").unlink()
    report = json.loads(Path("out/report.json").read_bytes())
    del report["models"][0]["metrics"]["auc"]
    write("out/report.json", json.dumps(report))
    assert "models/m/metrics/auc: the report has nothing" in cli("verify", "a.yaml", "out")[1]
    report["provenance"]["versions"]["reportlib"] = "0.0.1"
    write("out/report.json", json.dumps(report))
    assert cli("verify", "a.yaml", "out")[0] == 0


def test_another_numpy_is_named_only_beside_a_number_that_differs(cli, write):
    cli("build", "a.yaml", "-o", "out", "--format", "json")
    Path("out/.reportlib.json").unlink()
    report = json.loads(Path("out/report.json").read_bytes())
    report["provenance"]["versions"]["numpy"] = "1.0.0"
    write("out/report.json", json.dumps(report))
    assert cli("verify", "a.yaml", "out")[0] == 0
    report["models"][0]["metrics"]["auc"]["low"] = 0.01
    write("out/report.json", json.dumps(report))
    status, said = cli("verify", "a.yaml", "out")
    assert status == 1 and "made with NumPy 1.0.0" in said


def test_an_older_report_is_held_to_its_numbers_alone():
    stored = {"models": [{"name": "method", "n": 4}], "gates": [{"rule": "r", "message": "Old"}], "findings": []}
    fresh = {
        "models": [{"name": "method", "dataset": "Test", "n": 5, "gains": [1.0]}],
        "gates": [{"rule": "r", "dataset": "Test", "message": "New"}],
        "findings": [{"code": "new"}],
    }
    assert list(changed_values(stored, fresh, only_stored=True)) == [
        "models/method/n: the report has 4, but it is now 5"
    ]


def test_entries_are_named_by_their_data_set():
    stored, fresh = (
        {"models": [{"name": "m", "dataset": "A", "n": 1}, {"name": "m", "dataset": "B", "n": n}]} for n in (2, 3)
    )
    assert list(changed_values(stored, fresh, only_stored=False)) == ["models/m B/n: the report has 2, but it is now 3"]


def test_a_bound_near_zero_may_differ_in_its_last_digits():
    stored = {"low": -1.5427261738e-05}
    assert not list(changed_values(stored, {"low": -1.5427261705e-05}, only_stored=False))
    assert list(changed_values(stored, {"low": -1.5428e-05}, only_stored=False))
