import getpass
import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import docx
import numpy as np
import pandas as pd
import pytest
import yaml
from markdown_it import MarkdownIt
from pypdf import PdfReader
from sklearn.metrics import confusion_matrix, roc_auc_score

import reportlib
from reportlib.figures.drawing import fonts
from reportlib.writers import formats
from tests.support import AWKWARD_NAMES, ROOT, Page, blank_pictures, files_in, pdf_pages, program, require, simulate

EVERY_FORMAT = ["html", "md", "json", "summary", "pdf", "docx", "latex"]
TRUTH, SCORE, OTHER = simulate(1)
(TN, FP), (FN, TP) = confusion_matrix(TRUTH, SCORE >= 0.5)
AUC = f"{roc_auc_score(TRUTH, SCORE):.3f}"


def build(folder, names, **more):
    folder.mkdir(exist_ok=True)
    data = {"id": [f"secret{n}" for n in range(300)], "y": np.where(TRUTH, "Ill", "Well"), "p": SCORE, "q": OTHER}
    pd.DataFrame(data | {"site": np.resize(names, 300)}).to_csv(folder / "data.csv", index=False)
    models = [{"name": name, "score": "q" if index else "p"} for index, name in enumerate(names)]
    config = {"file": str(folder / "data.csv"), "truth": "y", "positive": "Ill", "id": "id", "groups": ["site", "id"]}
    config |= {"title": names[0], "models": models, "features": ["site", "id"], "formats": EVERY_FORMAT, **more}
    (folder / "audit.yaml").write_text(yaml.safe_dump(config))
    reportlib.build(folder / "audit.yaml", folder / "out")
    return folder / "out"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return build(
        tmp_path_factory.mktemp("formats"),
        AWKWARD_NAMES,
        notes="- One\n    1. `a\\b` [link](https://example.org/a_b#c%20)\n\n> Two\n\n    code {}",
    )


def from_markdown(path):
    return Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(path.read_text("utf-8")))


def pdf_text(path):
    return " ".join(" ".join(pdf_pages(path)).replace("\u200b", "").split())


def compiled(out, engine, name="report"):
    done = subprocess.run(
        [program(engine), "-halt-on-error", "-jobname=tex", name],
        cwd=out,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-1500:]
    return pdf_text(out / "tex.pdf")


def test_the_matrix_reads_back_from_every_table(out):
    word = [
        [[cell.text for cell in row.cells] for row in table.rows] for table in docx.Document(out / "report.docx").tables
    ]
    assert FP != FN
    for tables in (Page((out / "index.html").read_text("utf-8")).tables, from_markdown(out / "report.md").tables, word):
        matrix = next(table for table in tables if "Real condition" in "".join(table[0]))
        head, *rows = ([" ".join(cell.split()) for cell in row] for row in matrix[-5:])
        assert head[0] == "Estimated condition" and head[1].endswith("Ill") and head[2].endswith("Well")
        assert rows[0] == ["Ill", f"{TP} true positive", f"{FP} false positive (Type I error)"]
        assert rows[1] == ["Well", f"{FN} false negative (Type II error)", f"{TN} true negative"]
        assert (
            f"TP/(TP+FN) = {TP}/{TP + FN} = {TP / (TP + FN):.3f}" in rows[2][1]
            and f"FP/(FP+TN) = {FP}/{FP + TN}" in rows[2][2]
        )
        assert f"FN/(TP+FN) = {FN}/{TP + FN}" in rows[3][1] and f"TN/(FP+TN) = {TN}/{FP + TN}" in rows[3][2]
        assert tables[0][1][1].startswith(AUC)
    assert from_markdown(out / "summary.md").tables[0][1][1].startswith(AUC)
    assert json.loads((out / "report.json").read_bytes())["models"][0]["confusion"] == {
        "tp": TP,
        "fn": FN,
        "fp": FP,
        "tn": TN,
    }


@pytest.mark.parametrize("engine", ["typst", "pdflatex", "lualatex"])
def test_the_matrix_and_the_names_read_back_from_paper(out, engine):
    text = (pdf_text(out / "report.pdf") if engine == "typst" else compiled(out, engine)).replace(" ", "")
    assert f"Ill{TP}truepositive{FP}falsepositive(TypeIerror)Well{FN}falsenegative(TypeIIerror){TN}truenegative" in text
    assert f"AUC,{AUC}" in text
    assert all(name.replace(" ", "") in text for name in AWKWARD_NAMES)


def test_a_table_compiles_alone_in_a_manuscript(out):
    preamble = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}"
    body = r"\input{tables/summary}\input{tables/measures}\includegraphics{figures/roc}"
    (out / "paper.tex").write_text(preamble + r"\begin{document}" + body + r"\end{document}")
    assert AUC in compiled(out, "pdflatex", "paper")


def test_names_stay_text(out):
    pages = (
        Page((out / "index.html").read_text("utf-8")),
        from_markdown(out / "report.md"),
        from_markdown(out / "summary.md"),
    )
    word = "\n".join(paragraph.text for paragraph in docx.Document(out / "report.docx").paragraphs)
    figure = "".join(ElementTree.parse(out / "figures/roc.svg").getroot().itertext())
    for name in AWKWARD_NAMES:
        assert all(name in text for text in (*(page.text for page in pages), word, figure)), name
    assert [sum(tag == "script" for tag, _ in page.tags) for page in pages] == [1, 0, 0]


def test_nothing_private_is_published(out):
    texts = [
        content.decode()
        for name, content in files_in(out).items()
        if name.endswith((".html", ".md", ".json", ".tex", ".svg"))
    ]
    texts += [pdf_text(out / "report.pdf"), docx.Document(out / "report.docx").element.xml]
    assert not [
        text for text in texts if "secret" in text or str(out.parent) in text or f"/{getpass.getuser()}/" in text
    ]
    assert docx.Document(out / "report.docx").core_properties.author == ""


def test_links_lead_somewhere(out):
    page = Page((out / "index.html").read_text("utf-8"))
    ids = [attributes["id"] for _, attributes in page.tags if "id" in attributes]
    assert len(ids) == len(set(ids)) and {
        attributes["href"][1:] for _, attributes in page.tags if attributes.get("href", "")[:1] == "#"
    } <= set(ids)
    images = [attributes for tag, attributes in from_markdown(out / "report.md").tags if tag == "img"]
    assert images and all((out / attributes["src"]).is_file() and attributes["alt"] for attributes in images)


def test_equal_inputs_give_equal_bytes(tmp_path, monkeypatch):
    for seed, (folder, zone) in enumerate({"a": "UTC", "b": "Asia/Tokyo"}.items()):
        monkeypatch.setenv("PYTHONHASHSEED", str(seed))
        monkeypatch.setenv("TZ", zone)
        command = [sys.executable, ROOT / "generate.py", ROOT / "config/pillars.yaml", "-o", folder]
        subprocess.run([*command, "--format", ",".join(EVERY_FORMAT)], check=True, capture_output=True)
        Path("matplotlibrc").write_text("lines.linewidth: 9\nfont.size: 20\nfigure.facecolor: red\n")
    assert files_in(tmp_path / "a") == files_in(tmp_path / "b")
    assert b"/Type3" not in (tmp_path / "a/figures/roc.pdf").read_bytes()  # which many journals refuse
    assert (tmp_path / "a/index.html").stat().st_size < 400_000


def test_other_scripts_are_set_and_not_boxed(tmp_path):
    require(any("模" in fonts._characters(path) for path in fonts.installed_fonts()), "a font with Chinese characters")
    names = ["模型", "Μοντέλο", "Модель"]
    out = build(tmp_path, names, sections=["summary", "roc"])
    embedded = {
        str(font["/BaseFont"])
        for page in PdfReader(out / "report.pdf").pages
        for font in page["/Resources"]["/Font"].values()
    }
    assert any(not re.search("Libertinus|DejaVu", font) for font in embedded)
    for text in (pdf_text(out / "report.pdf"), compiled(out, "lualatex")):
        assert all(name in text.replace(" ", "") for name in names)


@pytest.mark.parametrize("name", ["pdf", "docx", "latex"])
def test_a_character_without_a_font_stops_the_build(tmp_path, monkeypatch, name):
    monkeypatch.setattr(fonts, "installed_fonts", list)
    with pytest.raises(reportlib.InputError, match=r"no installed font has '型', '模'"):
        build(tmp_path, ["模型"], formats=[name])


def test_a_missing_extra_is_named_before_any_work(monkeypatch):
    monkeypatch.setattr(formats, "find_spec", lambda name: None)
    with pytest.raises(reportlib.InputError, match="pip install typst"):
        reportlib.build({"file": "absent.csv", "truth": "y", "features": "x", "formats": "pdf"}, "out")


def test_the_comment_stays_short(tmp_path):
    names = [f"model {n}" for n in range(40)]
    out = build(tmp_path, names, formats=["json"])
    (tmp_path / "old.json").write_bytes((out / "report.json").read_bytes())
    build(tmp_path, names, formats=["summary"], gates=["auc >= 0.99"], baseline="old.json", threshold="youden")
    text = (out / "summary.md").read_text("utf-8")
    assert len(text.splitlines()) < 60 and "![" not in text
    assert all(part in text for part in ("and 37 more.", "baseline", "findings", "more in the full report"))


def test_the_page_does_not_grow_with_the_rows(tmp_path):
    sizes = []
    for rows in (2000, 200_000):
        data = dict(zip("yab", simulate(0, rows), strict=True))
        reportlib.build(
            {"file": data, "truth": "y", "models": [{"name": "a", "score": "a"}], "formats": "html"}, tmp_path
        )
        sizes.append((tmp_path / "index.html").stat().st_size)
    assert sizes[1] < 1.15 * sizes[0]


@blank_pictures()
def test_templates_restyle_within_a_sandbox(tmp_path, write):
    write("theme/html/custom.css", "h1 { color: teal }")
    write(
        "theme/html/report.html.j2",
        '{% extends "base/html/report.html.j2" %}{% block footer %}Lab of {{ document.title }}{% endblock %}',
    )
    page = (build(tmp_path, ["<i>"], formats=["html"], templates="theme") / "index.html").read_text("utf-8")
    assert "color: teal" in page and "Lab of &lt;i&gt;" in page
    write("theme/markdown/report.md.j2", "{{ document.__class__.__init__.__globals__ }}")
    with pytest.raises(reportlib.InputError, match="unsafe"):
        build(tmp_path, ["m"], formats=["md"], templates="theme")


def test_the_date_comes_only_from_the_config_or_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    assert "1970-01-02" in (build(tmp_path, ["m"], formats=["md"], sections=["guide"]) / "report.md").read_text("utf-8")


def test_report_json_has_a_line_for_each_measure_and_level():
    model = {"metrics": {"auc": {"value": 0.5, "low": None}}, "groups": [{"level": 'ü"\n'}, {"n": [1]}], "none": {}}
    text = formats.report_json({"models": [model], "gates": []}).decode()
    assert json.loads(text) == {"models": [model], "gates": []}
    assert {'"auc": {"value":0.5,"low":null}', '{"n":[1]}'} <= {line.strip() for line in text.splitlines()}
