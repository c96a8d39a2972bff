"""LaTeX in a manuscript, Word and PDF: what an author hands in."""

import re
import subprocess
import zipfile
from dataclasses import replace

import docx
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import reportlib
from reportlib.document.blocks import Cell, Document, Heading, Table, paragraph
from reportlib.document.typesetting import finished
from reportlib.writers import pdf
from reportlib.writers.assets import Assets
from reportlib.writers.latex_tables import latex_table
from reportlib.writers.latex_text import beyond_pdflatex, escape
from tests.support import ROOT, pdf_pages, program, simulate
from tests.writers.test_paper_tables import grid

PREAMBLE = re.search(r"```latex\n(\\usepackage.*)", (ROOT / "docs/publishing.md").read_text("utf-8"))[1]
COHORTS = ["Development", "Dąbrowa", "«Lyon»", "Temporal"]
SEEDS = {"first": 1, "second_report": 2}


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """Two reports with one title and the same tables: a study of four cohorts, and one of a single data set."""
    folder = tmp_path_factory.mktemp("papers")
    for name, seed in SEEDS.items():
        truth, score, other = simulate(seed, 1200)
        data = {"y": truth, "a": score, "b": other, "c": (score + other) / 2, "cohort": np.resize(COHORTS, 1200)}
        models = [{"name": f"Logistic model {column}", "score": column} for column in "abc"]
        config = {"file": data, "truth": "y", "models": models, "formats": ["latex"]}
        if name == "first":
            config["datasets"] = {"cohort": COHORTS}
        else:
            config["formats"] += ["docx", "pdf"]
        reportlib.build(config, folder / name)
    return folder


def manuscript(folder, body, options="", engine="pdflatex", passes=1):
    """The text of each page. Nothing may stick out, be missing or be labelled twice."""
    source = f"\\documentclass[{options}]{{article}}{PREAMBLE}\\begin{{document}}\n{body}\n\\end{{document}}"
    (folder / "paper.tex").write_text(source, "utf-8")
    (folder / "paper.aux").unlink(missing_ok=True)
    for _ in range(passes):
        command = [program(engine), "-halt-on-error", "paper"]
        done = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
        assert done.returncode == 0, done.stdout.decode(errors="replace")[-1500:]
    log = (folder / "paper.log").read_text("utf-8", "replace")
    assert not re.findall(r"Overfull.*|Float too large.*|Missing character.*|.*multiply defined|.*undefined on.*", log)
    return pdf_pages(folder / "paper.pdf")


def one_line_auc(seed):
    truth, score, _ = simulate(seed, 1200)
    return rf"{roc_auc_score(truth, score):.3f} \(0\.\d+–0\.\d+\)"


@pytest.mark.parametrize(("options", "engine"), [("twocolumn", "pdflatex"), ("12pt", "pdflatex"), ("", "lualatex")])
def test_two_reports_go_into_one_manuscript_unedited(reports, options, engine):
    paths = [path.relative_to(reports).with_suffix("").as_posix() for path in sorted(reports.glob("*/*/*.tex"))]
    body = "".join(f"\\input{{{path}}}\\clearpage\n" for path in paths)
    body += r"See \ref{tab:first/tables/summary}, \ref{tab:second_report/tables/summary}, \ref{fig:first/figures/roc}."
    text = "\n".join(manuscript(reports, body, options, engine, passes=2))
    assert re.search(one_line_auc(SEEDS["second_report"]), text)
    first, second = re.search(r"See (\d+), (\d+), \d+\.", text).groups()
    assert first != second
    log = (reports / "paper.log").read_text("utf-8", "replace").replace("\n", "")
    assert all(f"{name}/figures/roc.pdf" in log for name in SEEDS)


@pytest.mark.parametrize(("text_width", "wide_tables"), [("469pt", 2), ("516pt", 1)])
def test_a_table_takes_one_column_if_it_fits(tmp_path, text_width, wide_tables):
    narrow, wide = grid(9, 1), grid(9, 4)
    middling = grid(9, 2)
    middling = replace(middling, rows=[[Cell("Logistic regression"), *row[1:]] for row in middling.rows])
    body = r"\AddToHook{env/table*/begin}{\typeout{Both columns}}" + rf"\textwidth={text_width}\twocolumn"
    body += "\n" + "".join(latex_table(table, Assets(), to_paste=True) for table in (narrow, middling, wide))
    text = "\n".join(manuscript(tmp_path, body, "twocolumn", passes=2))
    assert (tmp_path / "paper.log").read_text("utf-8", "replace").count("Both columns") == wide_tables
    assert len(re.findall(r"0\.\d+ \(0\.\d+–0\.\d+\)", text)) == 9 * 7


@pytest.mark.parametrize(("names", "measures", "options"), [(900, 1, "twocolumn"), (30, 14, "12pt")])
def test_a_long_table_continues_and_keeps_its_note(tmp_path, names, measures, options):
    table = replace(grid(names, measures, ["A", "B", "C"]), note="The last word. " * 30)
    pages = manuscript(tmp_path, latex_table(table, Assets()), options)
    assert len(re.findall(r"\(0\.\d+–0\.\d+\)", "".join(pages))) == 3 * names * measures
    [noted] = [page for page in pages if "The last word" in page]
    assert f"model{names - 1}" in noted and "continued" in noted


@pytest.mark.parametrize("engine", ["pdflatex", "lualatex"])
def test_what_is_said_to_need_no_other_engine_compiles(tmp_path, engine):
    characters = [chr(code) for code in range(0x21, 0x2200) if not beyond_pdflatex(chr(code))]
    assert {"ą", "«", "ł", "†"} <= set(characters)
    [page] = manuscript(tmp_path, r"\raggedright " + escape(" ".join(characters)), engine=engine)
    assert "Z" in page


def test_word_and_pdf_have_estimates_on_one_line(reports):
    pattern = one_line_auc(SEEDS["second_report"])
    summary = docx.Document(reports / "second_report/report.docx").tables[0]
    assert any(re.fullmatch(pattern, cell.text) for row in summary.rows for cell in row.cells)
    assert re.search(pattern, pdf_pages(reports / "second_report/report.pdf")[0])


def test_word_is_current_and_its_tables_hold_together(reports):
    file = docx.Document(reports / "second_report/report.docx")
    assert file.settings.element.xpath(".//w:compatSetting[@w:name='compatibilityMode']/@w:val") == ["15"]
    used = file.element.xpath("//w:pStyle/@w:val | //w:rStyle/@w:val | //w:tblStyle/@w:val")
    assert set(used) <= {style.style_id for style in file.styles} and not file.element.xpath("//w:sz")
    for table in file.tables:
        rules = table.style.element.xpath(".//w:tblBorders/*")
        assert [rule.tag.partition("}")[2] for rule in rules] == ["top", "bottom"]
        element = table._tbl
        assert len(element.xpath("w:tr[.//w:tcBorders]")) == 1 and element.xpath("w:tr[1]//w:tblHeader")
        assert element.getprevious().xpath(".//w:keepNext")
        assert bool(element.xpath("w:tr[last()]//w:keepNext")) == bool(element.getnext().text)


def test_no_page_of_the_pdf_parts_a_heading_or_a_note_from_its_table(tmp_path):
    blocks = []
    for n in range(40):  # of many lengths, so that the page ends at every kind of place
        rows = [[Cell(f"row{n}of{row}.")] for row in range(3 + n * 7 % 23)]
        table = Table("key", f"Caption{n}.", [[Cell("Title")]], rows, note=f"Note{n}.")
        blocks += [Heading(f"Heading{n}."), paragraph(f"Introduction{n}."), table]
    document = Document("Title", (), "", tuple(finished(blocks)))
    (tmp_path / "report.pdf").write_bytes(pdf.write(document, Assets())["report.pdf"])
    pages = pdf_pages(tmp_path / "report.pdf")

    def page_of(text):
        return next(number for number, page in enumerate(pages) if text in page)

    for n, table in enumerate(document.tables):
        assert page_of(f"Heading{n}.") == page_of(f"Caption{n}.") == page_of(f"row{n}of1.")
        assert page_of(f"Note{n}.") == page_of(table.rows[-2][0].text)
        continued = [number for number, page in enumerate(pages) if f"Table {table.number}, continued" in page]
        assert continued == list(range(page_of(f"Caption{n}.") + 1, page_of(f"Note{n}.") + 1))
    assert any("continued" in page for page in pages)


def test_word_has_no_preview_of_another_document(reports):
    with zipfile.ZipFile(reports / "second_report" / "report.docx") as package:
        assert not [name for name in package.namelist() if "thumbnail" in name]
        assert b"thumbnail" not in package.read("_rels/.rels")
