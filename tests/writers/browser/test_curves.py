"""Singling out curves among many."""

import io

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image
from sklearn.metrics import roc_auc_score

import reportlib
from reportlib.figures.marks import COLOURS
from tests.audit.test_leaders import field

SEPARATIONS = np.random.default_rng(0).permutation(np.linspace(0.3, 3, 12))
KEYS = {"formats": "html", "sections": ["roc"]}


def ink(page, picture):
    """How many pixels have each model's full colour."""
    page.wait_for_timeout(200)  # an SVG's <image> tells nobody when it has been drawn anew
    seen = Image.open(io.BytesIO(picture.screenshot())).convert("RGB")
    counts, shades = map(np.array, zip(*seen.getcolors(seen.width * seen.height), strict=True))
    return np.array([counts[np.abs(shades / 255 - to_rgb(colour)).max(1) < 0.02].sum() for colour in COLOURS])


@pytest.mark.parametrize("datasets", [{}, {"datasets": {"half": [0, 1]}}], ids=["one panel", "two"])
def test_the_leading_curves_among_twelve_can_be_singled_out(visit, datasets):
    config = field(0, SEPARATIONS, 2000)
    columns = config["file"]
    columns["half"] = np.arange(2000) % 2
    best_first = sorted(range(12), key=lambda number: -roc_auc_score(columns["y"], columns[f"m{number}"]))
    reportlib.build(config | KEYS | datasets, "out")
    page = visit("out", device_scale_factor=2)
    figure = page.locator("#figure-roc")
    picture, buttons = figure.locator("img, .whole"), figure.locator(".single-out [aria-pressed]")
    assert buttons.all_inner_texts() == [f"m{number}" for number in best_first]
    at_first = ink(page, picture)

    def in_full():
        """A faded model keeps only its entry in the legend."""
        return set(np.flatnonzero(ink(page, picture) > at_first / 2))

    figure.get_by_text("Best 3 by AUC").press("Enter")
    assert in_full() == set(best_first[:3])
    buttons.nth(0).click()
    buttons.nth(7).click()
    assert in_full() == {*best_first[1:3], best_first[7]}
    assert figure.locator("[aria-pressed=true]").count() == 3
    figure.get_by_text("Show all").click()
    assert (ink(page, picture) == at_first).all()


def test_a_few_curves_need_no_buttons(visit):
    reportlib.build(field(0, SEPARATIONS[:4]) | KEYS, "out")
    page = visit("out")
    assert page.get_by_text("Save SVG").count() and not page.locator(".single-out").count()
