"""The main part's limits, and the supplement's place, numbers and pointers, read from the written files."""

import re
import subprocess

import docx
import lxml.html
import pytest

import reportlib
from tests.golden.studies import STUDIES
from tests.support import build_for_text, pdf_pages, program, simulate
from tests.writers.test_against_the_page import CONFIGS

MOST_PAGES, MOST_TABLES_AND_FIGURES, MOST_WORDS, MOST_WORDS_OF_METHODS = 5, 8, 2500, 350
CAPTION = r"(Table|Figure) (S?\d+)\.(?= [A-Z])"


@pytest.fixture(scope="module", params=CONFIGS)
def folder(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    build_for_text(CONFIGS[request.param]() | {"formats": ["html", "md", "pdf"]}, folder)
    return folder


def parts_of(pdf):
    """The text of each page before the one that starts with "Supplement", and of each from there on."""
    pages = pdf_pages(pdf)
    (start,) = (place for place, page in enumerate(pages) if page.lstrip().startswith("Supplement"))
    return pages[:start], pages[start:]


def numbers_of(kind, text):
    return [number for found, number in re.findall(CAPTION, text) if found == kind]


def test_the_main_part_keeps_its_limits(folder):
    main, _ = parts_of(folder / "report.pdf")
    assert len(main) <= MOST_PAGES
    assert len(" ".join(main).split()) <= MOST_WORDS
    text = (folder / "report.md").read_text("utf-8").partition("\n## Supplement\n")[0]
    assert 2 <= len(re.findall(CAPTION, text.replace("**", ""))) <= MOST_TABLES_AND_FIGURES
    methods = re.search(r"\n## Methods\n(.*?)\n### References", text, re.DOTALL)[1]
    assert len(re.sub(r" \\\[\d+\\\]", "", methods).split()) <= MOST_WORDS_OF_METHODS


@pytest.mark.parametrize("kind", ["Table", "Figure"])
def test_each_part_is_numbered_from_one(folder, kind):
    parts = (folder / "report.md").read_text("utf-8").replace("**", "").split("\n## Supplement\n")
    for prefix, text in zip(("", "S"), parts, strict=True):
        numbers = numbers_of(kind, text)
        assert numbers == [f"{prefix}{place + 1}" for place in range(len(numbers))]


def test_the_page_folds_the_supplement_and_points_to_all_of_it(folder):
    page = lxml.html.parse(folder / "index.html")
    captions = {one: re.match(CAPTION, one.text_content()).groups() for one in page.xpath("//figcaption")}
    folded = {label for caption, label in captions.items() if caption.xpath("ancestor::details[not(@open)]")}
    assert folded == {label for label in captions.values() if label[1].startswith("S")}
    pointed_to = set()
    for link in page.xpath("//main//p/a[starts-with(@href, '#')]"):
        (target,) = page.xpath("//details//*[@id = $id]", id=link.get("href")[1:])
        if named := re.fullmatch(r"(Table|Figure)s? S(\d+)(?: (?:and|to) S(\d+))?", link.text):
            kind, first, last = named.groups()
            span = [(kind, f"S{number}") for number in range(int(first), int(last or first) + 1)]
            in_fold = [captions[one] for one in target.xpath("ancestor::details//figcaption")]
            assert captions[target.find("figcaption")] == span[0]
            assert [label for label in in_fold if label[0] == kind] == span
            pointed_to.update(span)
    assert pointed_to == folded


def test_with_no_preset_the_main_part_has_the_curves_the_scale_each_matrix_and_the_gains(tmp_path):
    build_for_text(CONFIGS["pillars"]() | {"formats": ["md"]}, tmp_path)
    main = (tmp_path / "report.md").read_text("utf-8").partition("\n## Supplement\n")[0]
    assert all(f".** {caption}" in main for caption in ("ROC curves.", "The AUC scale", "Information gain of"))
    assert main.count(".** Confusion matrix of") == 3


def test_word_and_latex_start_the_supplement_on_a_new_page(tmp_path):
    reportlib.build(STUDIES["clinical"]() | {"formats": ["docx", "latex"]}, tmp_path)
    starts = [
        one for one in docx.Document(tmp_path / "report.docx").paragraphs if one.paragraph_format.page_break_before
    ]
    assert [one.text for one in starts] == ["Supplement"]
    command = [program("pdflatex"), "-halt-on-error", "report"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL, check=True)
    main, supplement = parts_of(tmp_path / "report.pdf")
    assert len(main) <= MOST_PAGES
    assert re.search(r"able 1\.", " ".join(main)) and re.search(r"able S1\.", " ".join(supplement))


def test_a_table_fills_the_page_before_a_page_high_figure(tmp_path):
    truth, score, _ = simulate(1, 400)
    data = {"y": truth, "a": score, "cohort": list("ABCD") * 100}
    config = {"file": data, "truth": "y", "models": [{"name": "m", "score": "a"}], "datasets": {"cohort": list("ABCD")}}
    reportlib.build(config | {"sections": ["summary"], "formats": ["docx", "latex"]}, tmp_path)
    assert re.findall(r"\\input\{(\w+)/", (tmp_path / "report.tex").read_text("utf-8")) == ["tables", "figures"]
    styles = [one.style.name for one in docx.Document(tmp_path / "report.docx").paragraphs]
    assert [style for style in styles if "Caption" in style] == ["Caption", "Figure Caption"]


def test_advice_is_on_the_page_alone(tmp_path):
    truth, score, _ = simulate(1, 400)
    config = {"file": {"y": truth, "s": 1 - score}, "truth": "y", "models": [{"name": "Backwards", "score": "s"}]}
    reportlib.build(config | {"formats": ["html", "md", "pdf", "docx", "latex"]}, tmp_path)
    texts = [(tmp_path / name).read_text("utf-8") for name in ("report.md", "report.tex")]
    texts.append(" ".join(pdf_pages(tmp_path / "report.pdf")))
    texts.append(" ".join(one.text for one in docx.Document(tmp_path / "report.docx").paragraphs))
    assert "<code>direction" in (tmp_path / "index.html").read_text("utf-8")
    assert all("Serious" in text and "direction" not in text for text in texts)
