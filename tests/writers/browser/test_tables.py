"""Copying, saving and sorting."""

import csv
import io
import re
import subprocess
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect
from sklearn.metrics import roc_auc_score

import reportlib
from tests.support import AWKWARD_NAMES, program, simulate

TRUTH, SCORE, OTHER = simulate(2, 400)
CONVERTIBLE_NAMES = ["1/78", "007", "3-4", "1e5", "SEPT2", "TRUE", "+x", "@SUM(A1)", "2024-03-01", "50%"]


def report(names, **keys):
    """Models whose AUCs differ so little that some print alike."""
    scores = {f"p{place}": SCORE + 0.02 * (place * 7 % 12) * OTHER for place in range(len(names))}
    models = [{"name": name, "score": column, "threshold": 0.5} for name, column in zip(names, scores, strict=True)]
    config = {"file": {"y": TRUTH, **scores}, "truth": "y", "models": models, "formats": "html"}
    reportlib.build(config | keys, "out")
    return dict(zip(names, (roc_auc_score(TRUTH, score) for score in scores.values()), strict=True))


def saved(page, holder, label):
    page.locator(holder).first.evaluate("table => table.closest('details')?.setAttribute('open', '')")
    with page.expect_download() as download:
        page.locator(holder).first.get_by_text(label).click()
    return Path(download.value.path())


def records(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def test_tables_and_figures_can_be_saved_and_copied(visit):
    report(AWKWARD_NAMES, formats=["html", "latex"], sections=["summary", "roc", "provenance"])
    page = visit("out")
    assert page.eval_on_selector_all(".tools", "all => all.every(tools => getComputedStyle(tools).opacity === '1')")
    for key in ("auc-scale", "summary"):
        latex = saved(page, f"#table-{key}", "Save LaTeX").read_text("utf-8")
        tabular = latex[latex.index(r"\begin{tabular}") : latex.index(r"\end{tabular}")]
        assert r"\_x \$5 \& 10\% \#1" in latex and tabular in Path(f"out/tables/{key}.tex").read_text("utf-8")
    assert saved(page, "#figure-roc", "Save SVG").read_text("utf-8").startswith("<svg")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator("#table-rows").get_by_text("Copy CSV").click()
    assert page.evaluate("navigator.clipboard.readText()").startswith("Model,")


def test_a_very_long_table_can_be_saved_only_as_csv(visit):
    rows = {"y": TRUTH, "p": SCORE, "site": [place % 100 for place in range(400)]}
    config = {"file": rows, "truth": "y", "models": [{"name": name, "score": "p"} for name in "ab"], "formats": "html"}
    reportlib.build(config | {"groups": "site", "min_group_size": 1, "sections": ["groups"]}, "out")
    long_table = visit("out").locator(".table:has(tbody tr:nth-child(200))").first
    assert long_table.locator(".tools button").all_text_contents() == ["Copy CSV", "Save CSV"]


def test_a_saved_table_has_each_number_in_its_own_column(visit):
    aucs = report(["a", "b"], sections=["summary", "comparisons", "matrices"])
    page = visit("out")
    first = records(saved(page, "#table-summary", "Save CSV"))[0]
    assert float(first["AUC"]) == pytest.approx(aucs["a"], abs=1e-12)
    assert float(first["AUC low"]) < aucs["a"] < float(first["AUC high"])
    pair, *remarks = records(saved(page, "#table-comparisons", "Save CSV"))
    assert abs(float(pair["AUC"])) == pytest.approx(abs(aucs["a"] - aucs["b"]), abs=1e-12)
    assert 0 < float(pair["AUC p"]) <= 1 and pair["Pair n"] == "400"
    assert page.text_content("#table-comparisons figcaption").endswith(remarks[0]["Pair"])
    flagged, _, rates, *_ = records(saved(page, ".matrix", "Save CSV"))
    column = next(name for name in flagged if name.startswith("Real condition"))
    found = (SCORE[TRUTH] >= 0.5).sum()
    assert (flagged[column], flagged[f"{column} note"]) == (str(found), "true positive")
    assert (rates[f"{column} numerator"], rates[f"{column} denominator"]) == (str(found), str(TRUTH.sum()))
    assert float(rates[column]) == pytest.approx(found / TRUTH.sum(), abs=1e-12)


def test_a_spreadsheet_reads_names_as_text_and_numbers_as_numbers(visit, tmp_path):
    office = program("soffice")
    aucs = report(AWKWARD_NAMES + CONVERTIBLE_NAMES, sections=["summary"])
    Path("summary.csv").write_bytes(saved(visit("out"), "#table-summary", "Save CSV").read_bytes())
    # Commas, quotes and UTF-8; quoted fields are not kept as text, and dates and the like are looked for, as in Excel.
    options = "--infilter=CSV:44,34,76,1,,1033,false,true"
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run([office, profile, "--headless", options, "--convert-to", "xlsx", "summary.csv"], check=True)
    head, *rows = openpyxl.load_workbook("summary.xlsx").active.iter_rows(max_row=len(aucs) + 1)
    place = [cell.value for cell in head].index("AUC")
    assert {row[0].data_type for row in rows} == {"s"}
    assert {row[0].value.removeprefix("'"): row[place].value for row in rows} == pytest.approx(aucs)


def test_a_long_table_sorts_by_its_unrounded_numbers_from_the_keyboard(visit):
    names = [f"epoch{number}" for number in range(1, 13)]
    aucs = report(names, sections=["summary", "measures"])
    page = visit("out")

    def order():
        return [text.split()[0] for text in page.locator("#table-summary tbody th").all_inner_texts()]

    as_written = order()
    assert len({round(auc, 3) for auc in aucs.values()}) < len(set(aucs.values()))
    page.press("#table-summary [aria-label='Sort by AUC']", "Enter")
    assert [aucs[name] for name in order()] == pytest.approx(sorted(aucs.values()), abs=1e-12)
    page.keyboard.press("Space")
    assert [aucs[name] for name in order()] == pytest.approx(sorted(aucs.values(), reverse=True), abs=1e-12)
    assert page.inner_text("[aria-sort=descending]") == "AUC"
    page.keyboard.press("Enter")
    assert order() == as_written
    page.click("#table-summary [aria-label='Sort by Model']")
    assert order() == names
    assert page.locator(".measures .sort").count() == 0
    marks = "all => all.map(mark => [getComputedStyle(mark).backgroundColor, getComputedStyle(mark).clipPath])"
    colours, shapes = zip(*page.eval_on_selector_all("#table-summary .swatch", marks), strict=True)
    assert len(set(colours)) == len(set(shapes)) == 12


@pytest.mark.parametrize("keys", [{}, {"datasets": {"half": [0, 1]}}], ids=["one data set", "two"])
def test_a_copied_table_keeps_its_sorted_order(visit, keys):
    random = np.random.default_rng(0)
    scores = {f"net{place}x": SCORE + random.normal(0, 0.3, 400) for place in range(4 if keys else 12)}
    models = [{"name": name, "score": name, "threshold": 0.5} for name in scores]
    config = {"file": {"y": TRUTH, "half": np.arange(400) % 2, **scores}, "truth": "y", "models": models}
    reportlib.build(config | keys | {"formats": "html", "sections": ["summary"]}, "out")
    page = visit("out")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.clock.install()
    table, texts = page.locator("#table-summary"), []
    for _ in range(3):  # as written, ascending and descending
        shown = re.findall(r"net\d+x", table.locator("tbody").inner_text())
        table.get_by_text("Copy CSV").click()
        copied = page.evaluate("navigator.clipboard.readText()")
        assert re.findall(r"net\d+x", copied) == shown
        assert saved(page, "#table-summary", "Save CSV").read_text("utf-8-sig") == copied.replace("\r", "")
        latex = saved(page, "#table-summary", "Save LaTeX").read_text("utf-8")
        texts.append((tuple(shown), copied, latex))
        page.clock.fast_forward("02")  # seconds, after which the button has its own words again
        expect(table.get_by_text("Copy CSV")).to_be_visible()
        table.get_by_label("Sort by AUC").click()
    (written, csv_text, _), (up, csv_up, latex_up), (down, _, latex_down) = texts
    assert len({written, up, down}) == 3 and sorted(csv_up.splitlines()) == sorted(csv_text.splitlines())
    assert sorted(latex_up.splitlines()) == sorted(latex_down.splitlines()) and "% row" not in latex_up
    for order, latex in ((up, latex_up), (down, latex_down)):
        names = tuple(re.findall(r"net\d+x", latex))
        assert names and names == order * (len(names) // len(order))
