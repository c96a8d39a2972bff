"""A site that is built over an earlier one must be what a build into an empty folder gives, byte for byte."""

import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import reportlib
from reportlib.publishing import build, reuse
from tests.support import files_in

DATA = "y,p\n1,0.9\n1,0.4\n0,0.6\n0,0.1\n"
OTHER_DATA = DATA.replace("0.4", "0.7")  # of the same size
PERFECT_DATA = "y,p\n" + "1,0.9\n1,0.8\n0,0.2\n0,0.1\n" * 20
SETTINGS = "truth: y\nsections: gates\nformats: [summary, json]\n"
MODEL = "models: [{name: m, score: p}]\n"
CONFIG = "file: d.csv\n" + SETTINGS + MODEL


@pytest.fixture
def rebuild(write, cli, monkeypatch):
    """Build the site, check it against a full build, and name the reports that were not reused."""
    write("configs/d.csv", DATA)
    write("configs/a.yaml", CONFIG)
    write("configs/b.yaml", "file: b.csv\ngates: [auc < 0.9]\n" + SETTINGS + MODEL)
    write("configs/b.csv", PERFECT_DATA)
    built, prepare = [], build.prepare

    def noting(plan, *arguments, **options):
        built.append(plan.path.stem)
        return prepare(plan, *arguments, **options)

    def rebuild(*options):
        shutil.rmtree("site-in-full", ignore_errors=True)
        status, said = cli("build", "configs", "-o", "site-in-full", *options)
        assert status == 1 and "b: serious" in said and "b: gate failed" in said, said
        built.clear()
        assert cli("build", "configs", "-o", "site", *options) == (status, said.replace("site-in-full", "site"))
        assert files_in(Path("site")) == files_in(Path("site-in-full"))
        return built

    monkeypatch.setattr(build, "prepare", noting)
    monkeypatch.setattr(reuse, "PACKAGE", reuse.PACKAGE / "publishing")  # fewer files to hash for each build
    return rebuild


def test_only_what_changed_is_built_again(rebuild, write):
    assert rebuild() == ["a", "b"]
    assert rebuild() == []
    write("configs/_site.yaml", "title: New")
    assert rebuild() == []
    write("configs/a.yaml", CONFIG + "threshold: 0.3")
    assert rebuild() == ["a"]
    write("configs/d.csv", OTHER_DATA)
    assert rebuild() == ["a"]


FOLDS = "file: '{fold}/d.csv'\n" + SETTINGS + MODEL
TWO_FILES = SETTINGS + "paired: true\nmodels: [{name: m, file: x/d.csv, score: p}, {name: n, file: z/d.csv, score: p}]"
VECTORS = "file: v.csv\nclasses: c.txt\n" + SETTINGS + "models: [{name: m, scores: p}]"
VECTOR_DATA = "y,p\na,[0.7 0.2 0.1]\nb,[0.2 0.7 0.1]\nc,[0.1 0.2 0.7]\n"
PARTS = CONFIG.replace("d.csv", "parts")
PART, OTHER_PART = (pd.read_csv(io.StringIO(data)).to_parquet() for data in (DATA, OTHER_DATA))
TEMPLATE = "t/markdown/report.md.j2"


@pytest.mark.parametrize(
    ("config", "before", "after"),
    [
        (FOLDS, {"x/d.csv": DATA}, {"z/d.csv": DATA}),
        (FOLDS, {"x/d.csv": DATA, "z/d.csv": DATA}, {"z/d.csv": OTHER_DATA}),
        (TWO_FILES, {"x/d.csv": DATA, "z/d.csv": OTHER_DATA}, {"x/d.csv": OTHER_DATA, "z/d.csv": DATA}),
        (PARTS, {"parts/1.parquet": PART}, {"parts/2.parquet": PART}),
        (PARTS, {"parts/1.parquet": PART}, {"parts/1.parquet": OTHER_PART}),
        (VECTORS, {"v.csv": VECTOR_DATA, "c.txt": "a\nb\nc"}, {"c.txt": "b\na\nc"}),
        (CONFIG + "templates: t", {TEMPLATE: "old"}, {TEMPLATE: "new"}),
        (CONFIG + "templates: t", {"t/readme": ""}, {TEMPLATE: "new"}),
        (CONFIG + "templates: t", {TEMPLATE: "{% include 'part' %}", "t/part": "old"}, {"t/part": "new"}),
    ],
    ids=["new match", "match", "swap", "new part", "part", "classes", "template", "new template", "included"],
)
def test_any_file_that_goes_in_counts(rebuild, write, config, before, after):
    write("configs/a.yaml", config)
    for files in (before, after):
        for name, content in files.items():
            write(f"configs/{name}", content)
        assert "a" in rebuild()
        assert rebuild() == []


def test_a_renamed_fold_counts(rebuild, write):
    write("configs/a.yaml", FOLDS + "min_group_size: 1")
    write("configs/x/d.csv", DATA)
    write("configs/y/d.csv", OTHER_DATA)
    rebuild()
    Path("configs/y").rename("configs/z")
    assert rebuild() == ["a"]


def test_a_link_that_leads_elsewhere_counts(rebuild, write):
    write("configs/a.yaml", TWO_FILES.replace("x/d.csv", "d.csv").replace("z/d.csv", "latest.csv"))
    link = Path("configs/latest.csv")
    link.symlink_to("d.csv")
    rebuild()
    link.unlink()
    link.symlink_to(write("configs/e.csv", OTHER_DATA))
    assert rebuild() == ["a"]


def test_the_baseline_counts(rebuild, write):
    write("configs/a.yaml", CONFIG + "baseline: old/report.json")
    for data in (DATA, OTHER_DATA):
        write("e.csv", data)
        reportlib.build(write("old.yaml", CONFIG.replace("d.csv", "e.csv")), "configs/old")
        assert "a" in rebuild()


def test_the_formats_and_the_date_count(rebuild, monkeypatch):
    rebuild()
    assert rebuild("--format", "json") == ["a", "b"]
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    assert rebuild("--format", "json") == ["a", "b"]


@pytest.mark.parametrize("folder", ["PACKAGE", "BUILT_IN"])
def test_reportlibs_files_count(rebuild, write, monkeypatch, folder):
    monkeypatch.setattr(reuse, folder, write("checkout/part/file", "old").parents[1])
    rebuild()
    write("checkout/part/__pycache__/file.pyc", "")
    assert rebuild() == []
    write("checkout/part/file", "new")
    assert rebuild() == ["a", "b"]


def test_the_versions_of_python_and_the_packages_count(rebuild, write, monkeypatch):
    package = write("packages/library-1.0.dist-info/METADATA", "").parent
    monkeypatch.syspath_prepend(package.parent)
    rebuild()
    package.rename("packages/library-1.1.dist-info")
    assert rebuild() == ["a", "b"]
    monkeypatch.setattr("sys.version", reuse.sys.version + " patched")
    assert rebuild() == ["a", "b"]


def test_installed_fonts_count_where_a_format_uses_them(write, monkeypatch):
    plan = build.plans_at(write("a.yaml", CONFIG))["a"]
    before = [reuse.Reuse().recipe(plan, [name], {}) for name in ("html", "pdf")]
    monkeypatch.setattr("reportlib.figures.drawing.fonts.installed_fonts", lambda: [write("new.ttf", "font")])
    after = [reuse.Reuse().recipe(plan, [name], {}) for name in ("html", "pdf")]
    assert after[0] == before[0] and after[1] != before[1]


def test_the_output_must_be_intact(rebuild, write, cli):
    rebuild()
    summary = Path("site/b/summary.md")
    summary.unlink()
    assert rebuild() == ["b"]
    summary.write_bytes(summary.read_bytes().replace(b"\n", b"\r\n"))
    assert rebuild() == ["b"]
    manifest = json.loads(Path("site/b/.reportlib.json").read_bytes())
    manifest["alerts"]["failed_gates"] = []
    write("site/b/.reportlib.json", json.dumps(manifest, indent=1) + "\n")
    assert rebuild() == ["b"]
    summary.write_text("All is well.")
    status, said = cli("build", "configs", "-o", "site")
    assert status == 2 and "was edited after" in said


def test_an_input_that_is_gone_stops_the_build(rebuild, cli):
    rebuild()
    Path("configs/d.csv").unlink()
    status, said = cli("build", "configs", "-o", "site")
    assert status == 2 and "d.csv" in said


def test_a_template_that_changes_during_the_build_is_not_vouched_for(rebuild, write, cli, monkeypatch):
    write("configs/a.yaml", CONFIG + "templates: t")
    write(f"configs/{TEMPLATE}", "old")
    prepare = build.prepare

    def with_an_edit(*arguments, **options):
        write(f"configs/{TEMPLATE}", "new")
        return prepare(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(build, "prepare", with_an_edit)
        cli("build", "configs", "-o", "site")
    write(f"configs/{TEMPLATE}", "old")
    assert rebuild() == ["a"]


def test_a_report_from_a_running_program_is_not_vouched_for(rebuild, cli):
    rebuild()
    cli("build", "configs/a.yaml", "-o", "site/a")
    assert rebuild() == []
    reportlib.build("configs/a.yaml", "site/a")
    assert rebuild() == ["a"]


def test_a_manifest_tells_nothing_of_where_the_site_was_built(rebuild, cli):
    rebuild()
    shutil.copytree("configs", "elsewhere/private")
    cli("build", Path("elsewhere/private").resolve(), "-o", "copy")
    assert files_in(Path("copy")) == files_in(Path("site"))
