"""What shows where: on a laptop, on a phone and on paper."""

import io

import numpy as np
import pytest
from PIL import Image

import reportlib
from tests.support import ROOT, build_for_text, require, simulate

AXE = ROOT / ".venv/node_modules/axe-core/axe.min.js"
EXAMPLES = sorted(path.stem for path in (ROOT / "config").glob("*.yaml"))
UNFOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)"
CUT_OFF = "all => all.filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.closest('[id]').id)"


@pytest.mark.parametrize("name", ["", *EXAMPLES])
def test_pages_are_accessible_and_fit(visit, examples, name):
    require(AXE.exists(), "axe-core (npm install --no-save --prefix .venv axe-core)")
    page = visit(examples / name)
    page.evaluate(UNFOLD)
    page.evaluate(f"() => {{ {AXE.read_text('utf-8')} }}")
    for scheme, width in (("light", 1280), ("dark", 390)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        found = page.evaluate("async () => (await axe.run({resultTypes: ['violations']})).violations")
        grave = [fault for fault in found if fault["impact"] in ("serious", "critical")]
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in grave] == [], scheme


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_first_screen_has_the_verdict_the_worst_finding_and_a_figure(visit, examples, name):
    page = visit(examples / name, 1366, 660)
    for part in (".lead", "[data-section=summary] :is(.passed, .failed)", ".findings :is(.serious, .warning)"):
        for box in (found.bounding_box() for found in page.locator(part).all()[:1]):
            assert box["y"] + box["height"] <= 660, part
    if name != "four_counts":  # which has nothing to draw
        assert page.locator("#figure-overview").bounding_box()["y"] < 660 - 250  # room for a row of panels


def test_on_a_phone_too_the_worst_finding_is_on_the_first_screen(visit, examples):
    assert visit(examples / "cohorts", 390).locator(".findings li").first.bounding_box()["y"] < 660


def test_on_a_phone_a_row_keeps_its_words_whole_and_its_values_on_its_first_line(visit, examples):
    page = visit(examples / "four_counts", 390)
    page.evaluate(UNFOLD)
    row = page.locator("tr", has_text="Negative predictive value")
    drop = "cell => { const text = new Range(); text.selectNodeContents(cell); return text.getBoundingClientRect().y }"
    assert abs(row.locator("th").evaluate(drop) - row.locator("td").first.evaluate(drop)) < 3
    page = visit(examples / "breast_cancer", 390)
    page.evaluate(UNFOLD)
    topic = page.locator("th", has_text="Interpretation")
    assert topic.bounding_box()["height"] < 30


def test_failed_gates_span_a_wide_page_and_their_table_fits_a_phone(visit):
    truth, score, _ = simulate(0)
    columns = {"y": truth, "p": score, "part": np.resize(["Development", "Out of time"], truth.size)}
    config = {"file": columns, "truth": "y", "models": [{"name": "m", "score": "p"}], "formats": "html"}
    config |= {"gates": ["gini >= 0.99", "tpr >= 0.99"]}
    build_for_text(config, "plain")
    page = visit("plain", 1280)
    breaches, figure = (page.locator(part).bounding_box() for part in (".breaches", "#figure-overview"))
    assert breaches["width"] > 800 and breaches["y"] + breaches["height"] < figure["y"]
    study = {"datasets": {"part": ["Development", "Out of time"]}, "watch": ["shift.gini >= -0.05"]}
    build_for_text(config | study, "limits")
    assert visit("limits", 390).eval_on_selector_all("#table-gates .scroll", CUT_OFF) == []


def test_the_showcase_is_short_and_sets_things_side_by_side(visit, examples):
    page = visit(examples / "pillars", 1440)
    assert page.evaluate("document.documentElement.scrollHeight") < 7500
    assert len({matrix.bounding_box()["y"] for matrix in page.locator(".matrix table").all()}) == 1
    curves = page.locator("#figure-roc").bounding_box()
    for beside in ("#table-auc-scale", ".explorer"):
        box = page.locator(beside).bounding_box()
        assert box["x"] + box["width"] <= curves["x"] and curves["y"] < box["y"] < curves["y"] + curves["height"]


def test_a_matrix_of_ten_classes_is_whole_on_a_laptop(visit):
    random = np.random.default_rng(0)
    names = np.array(["airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"])
    truth = random.choice(names, 20_000)
    columns = {"y": truth, "called": np.where(random.random(truth.size) < 0.8, truth, random.permutation(truth))}
    models = [{"name": "m", "predicted": "called"}]
    reportlib.build({"file": columns, "truth": "y", "models": models, "formats": "html"}, "out")
    page = visit("out", 1280)
    page.evaluate(UNFOLD)
    assert page.locator("#table-matrix-m tbody tr").count() >= 10
    assert page.eval_on_selector_all(".scroll", CUT_OFF) == []


@pytest.mark.parametrize("name", EXAMPLES)
def test_on_a_phone_a_swipe_keeps_the_names_of_the_rows(visit, examples, name):
    page = visit(examples / name, 390)
    page.evaluate(UNFOLD)
    assert page.eval_on_selector_all(".matrix .scroll, .picture, .picture > div", CUT_OFF) == []
    swiped = page.eval_on_selector_all(
        ".table .scroll",
        """all => all.map(box => {
            box.scrollLeft = box.scrollWidth;
            const row = box.querySelector('tbody tr:has(> :nth-child(2))');
            const [frame, name, last] = [box, row.firstChild, row.lastChild].map(part => part.getBoundingClientRect());
            return [box.closest('[id]').id, name.left >= frame.left - 1, last.left >= name.right - 1];
        })""",
    )
    assert swiped and [table for table, has_name, has_last in swiped if not (has_name and has_last)] == []


@pytest.mark.parametrize("name", ["pillars", "cohorts"])
def test_the_page_is_complete_without_scripts_and_prints_whole(visit, examples, name):
    page = visit(examples / name, 658, java_script_enabled=False)
    assert page.locator(".explorer:visible").count() == 0 and page.locator("table").first.is_visible()
    page.emulate_media(media="print")
    boxes = [part.bounding_box() for part in page.locator("table, img, .whole, .references, .terms p").all()]
    assert all(box["height"] and box["x"] + box["width"] <= 659 for box in boxes)


def test_a_pointer_opens_its_fold_and_no_other(visit, examples):
    page = visit(examples / "pillars")
    assert not page.locator("#table-comparisons").is_visible()
    for _ in range(2):  # the second time, the address does not change
        page.click("a[href='#table-comparisons']")
        assert 0 <= page.locator("#table-comparisons").bounding_box()["y"] < 400
        assert page.locator("details[open]").count() == 1
        page.click("summary >> text=Comparisons")


def test_the_contents_follow_the_reader(visit, examples):
    page = visit(examples / "pillars")
    page.click("nav >> text=Groups")
    page.wait_for_selector("nav a[aria-current][href='#groups']")
    assert page.inner_text("nav [aria-current]") == "Groups"


@pytest.mark.parametrize("name", ["pillars", "cohorts"])
def test_on_a_phone_a_wide_figure_is_stacked_whole_and_legible(visit, examples, name):
    page = visit(examples / name, 390, java_script_enabled=False)
    assert page.locator(".whole:visible").count() == 0
    tiles = page.locator(".tiles > svg").all()
    assert tiles
    for tile in tiles:
        box, points_wide = tile.bounding_box(), float(tile.get_attribute("viewBox").split()[2])
        assert box["x"] >= 0 and box["x"] + box["width"] <= 390
        assert box["width"] / points_wide >= 1.1  # so that 8-point text has about nine pixels
    with Image.open(io.BytesIO(tiles[0].screenshot())) as seen:
        assert seen.convert("L").getextrema()[0] < 100, "the tile is blank"
