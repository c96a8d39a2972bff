"""The manual's examples run, and its lists are complete."""

import re
import shlex
import shutil
from pathlib import Path
from typing import get_args

import pytest
import yaml

import reportlib
from reportlib import limits
from reportlib.config.schema import Config, Format, Model, SectionName
from reportlib.metrics import METRICS
from reportlib.results import findings
from tests.support import ROOT

PAGES = {path.stem: path for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def text_of(page):
    return PAGES[page].read_text("utf-8")


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", text_of(page), re.S | re.M)


@pytest.fixture
def _clone():
    shutil.copytree(ROOT / "config", "config")


@pytest.mark.usefixtures("_clone")
def test_the_readmes_config(audit):
    (config,) = [text for kind, text in blocks("README") if kind == "yaml"]
    assert len(config.splitlines()) == 10 and audit(config).passed


@pytest.mark.usefixtures("_clone")
def test_the_tutorial(cli, write):
    config = ""
    for kind, text in blocks("tutorial"):
        if kind == "yaml":
            config = text if text.startswith("title") else config + text
            assert reportlib.build(write("study.yaml" if "datasets" in config else "first.yaml", config)).passed
        for line in text.splitlines() if kind == "console" else ():
            assert cli(*shlex.split(line)[2:])[0] == 0, line
    assert all(Path(name).exists() for name in ("output/first/index.html", "paper/report.docx", "gated/summary.md"))


def test_the_python_examples():
    names = {}
    for _, text in blocks("python"):
        exec(text, names)
    assert names["auc"].value == 14 / 15 and Path("output/example/index.html").exists()


def test_the_ci_recipes_build(cli, write):
    write("audits/model.yaml", "models: [{name: m, counts: {tp: 2, fn: 1, fp: 1, tn: 2}}]")
    recipes = [text for kind, text in blocks("publishing") if kind == "yaml" and yaml.safe_load(text)]
    assert [cli(*re.search(r"reportlib (build[^|\n]*)", text)[1].split())[0] for text in recipes] == [0, 0, 0]
    assert Path("public/index.html").exists() and Path("review/summary.md").exists()


def test_the_lists_are_complete():
    kinds = vars(findings)
    codes = [kind.code for kind in kinds.values() if hasattr(kind, "code")]
    wanted = {
        "config": [f"`{key}`" for key in (*Config.model_fields, *Model.model_fields, *get_args(Format))],
        "metrics": [f"| `{metric.key}` | {metric.name} | {metric.formula} |" for metric in METRICS.values()],
        "publishing": [f"`{name}`" for name in get_args(SectionName)],
        "methods": [f"`{code}`" for code in codes],
        "inputs": [f"| {value:,} |" for value in vars(limits).values() if type(value) is int],
    }
    assert [entry for page, entries in wanted.items() for entry in entries if entry not in text_of(page)] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text_of(page)):
        target = PAGES[page].parent / path if path else PAGES[page]
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
