"""Which classes the reader meets first."""

from pathlib import Path

import pytest

import reportlib
from reportlib.document.confusions import gravest_confusion
from tests.support import Page

CELLS = {
    ("tiny", "huge"): 6,
    ("cat", "cat"): 200,
    ("cat", "dog"): 100,
    ("dog", "dog"): 240,
    ("dog", "cat"): 60,
    ("huge", "huge"): 9850,
    ("huge", "dog"): 150,
}


def config_of(cells):
    real, called = zip(*cells, strict=True)
    file = {"y": real, "call": called, "rows": list(cells.values())}
    return {"file": file, "truth": "y", "count": "rows", "models": [{"name": "m", "predicted": "call"}]}


@pytest.mark.parametrize("faultless", [0, 30])
def test_large_confusions_come_before_a_tiny_class_and_a_huge_ones_few_slips(faultless):
    config = config_of(CELLS | {(f"c{number}", f"c{number}"): 20 for number in range(faultless)})
    report = reportlib.build(config | {"formats": "html", "sections": ["matrices"]}, "out")
    tables = Page(Path("out/index.html").read_text("utf-8")).tables
    _, *rows = next(table for table in tables if "Most often taken for" in table[0])
    assert [row[0] for row in rows[:4]] == ["cat", "dog", "tiny", "huge"]
    assert gravest_confusion(report.models[0]) == ("cat", "dog", 100, pytest.approx(1 / 3))


def test_a_faultless_model_has_no_gravest_confusion():
    assert gravest_confusion(reportlib.build(config_of({(name, name): 9 for name in "abc"})).models[0]) is None
