"""Each example's report.md, against the page kept here. After a change that is meant, run `make golden`.

These pages are reportlib's own output, so they show what a change does, and not that it is right: tests/report/ does.
"""

import os
import re
from pathlib import Path

import pytest

import reportlib
from tests.support import ROOT

PAGES = Path(__file__).parent
EXAMPLES = sorted((ROOT / "config").glob("*.yaml"))


def masked(page):
    """Without the versions and digests, which vary from one machine to the next."""
    page = re.sub(r"\b(reportlib|Python|NumPy|PyArrow) \d+(\.[\w+]+)+", r"\1 VERSION", page)
    return re.sub(r"\b[0-9a-f]{64}\b", "DIGEST", page)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.stem)
def test_an_example_gives_its_golden_page(example, tmp_path):
    reportlib.build(example, tmp_path / "report")
    page = masked((tmp_path / "report" / "report.md").read_text("utf-8"))
    golden = PAGES / f"{example.stem}.md"
    if os.environ.get("REPORTLIB_REWRITE_GOLDEN"):
        golden.write_text(page, "utf-8")
    assert page == golden.read_text("utf-8"), "If the change is meant, run `make golden` and read the diff."


def test_every_golden_page_has_an_example():
    assert {page.stem for page in PAGES.glob("*.md")} == {example.stem for example in EXAMPLES}
