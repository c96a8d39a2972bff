"""The report.md of each example and study, against the page kept here. After a change that is meant, run `make golden`.

These pages are reportlib's own output, so they show what a change does, and not that it is right: tests/report/ does.
"""

import os
import re
from pathlib import Path

import pytest

import reportlib
from tests.golden.studies import STUDIES
from tests.support import ROOT

PAGES = Path(__file__).parent
EXAMPLES = {path.stem: path for path in sorted((ROOT / "config").glob("*.yaml"))}


def masked(page):
    """Without the versions and digests, which vary from one machine to the next."""
    page = re.sub(r"\b(reportlib|Python|NumPy|PyArrow) \d+(\.[\w+]+)+", r"\1 VERSION", page)
    return re.sub(r"\b[0-9a-f]{64}\b", "DIGEST", page)


@pytest.mark.parametrize("name", [*EXAMPLES, *STUDIES])
def test_a_report_gives_its_golden_page(name, tmp_path):
    config = EXAMPLES[name] if name in EXAMPLES else STUDIES[name]()
    reportlib.build(config, tmp_path / "report")
    page = masked((tmp_path / "report" / "report.md").read_text("utf-8"))
    golden = PAGES / f"{name}.md"
    if os.environ.get("REPORTLIB_REWRITE_GOLDEN"):
        golden.write_text(page, "utf-8")
    assert page == golden.read_text("utf-8"), "If the change is meant, run `make golden` and read the diff."


def test_every_golden_page_has_its_config():
    assert {page.stem for page in PAGES.glob("*.md")} == {*EXAMPLES, *STUDIES}


def test_every_preset_has_a_study():
    presets = {path.stem for path in (ROOT / "reportlib/config/presets").glob("*.yaml")}
    assert presets == {study().get("preset") for study in STUDIES.values()} - {None}
