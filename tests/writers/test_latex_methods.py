"""methods.tex and references.bib, in a manuscript that pdfLaTeX and BibTeX compile."""

import re
import subprocess

import pytest

import reportlib
from reportlib.document.blocks import Document
from reportlib.document.references import cite, with_citations
from reportlib.document.works import WORKS
from reportlib.writers.latex import methods_files
from tests.document.varied import config_of, study
from tests.support import program

OWN_WORK = "@article{wilson1927, author={A. Nother}, title={Something else}, journal={J}, year={1927}}"


def compiled(folder, inputs, bibliographies, style="unsrt"):
    """What BibTeX printed, the items of its list, and LaTeX's last log."""
    body = "\n".join(f"\\input{{{name}}}" for name in inputs)
    (folder / "own.bib").write_text(OWN_WORK)
    (folder / "paper.tex").write_text(
        f"\\documentclass[twocolumn]{{article}}\\usepackage[T1]{{fontenc}}\\usepackage{{lmodern}}\\begin{{document}}"
        f"\\cite{{wilson1927}}\n{body}\n"
        f"\\bibliographystyle{{{style}}}\\bibliography{{own,{','.join(bibliographies)}}}\\end{{document}}"
    )
    latex = [program("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "paper"]
    steps = [latex, [program("bibtex"), "paper"], latex, latex]
    done = [subprocess.run(step, cwd=folder, capture_output=True, text=True, errors="replace") for step in steps]
    assert done[-1].returncode == 0, done[-1].stdout
    items = re.findall(r"\\bibitem(?:\[.*\])?\{(.+?)\}", (folder / "paper.bbl").read_text())
    return done[1].stdout, items, done[-1].stdout


def write(folder, document):
    folder.mkdir(exist_ok=True)
    for name, content in methods_files(document).items():
        (folder / name).write_bytes(content)


def test_a_report_without_the_section_has_both_files_with_the_cited_works_alone(tmp_path):
    reportlib.build(config_of("counts", formats=["latex"], sections=["measures"]), tmp_path)
    text, records = ((tmp_path / name).read_text("utf-8") for name in ("methods.tex", "references.bib"))
    assert r"Wilson’s method~\cite{reportlib:wilson1927}" in text and not re.search(r"\[\d+\]|\\ref", text)
    assert set(re.findall(r"\\cite\{(.+?)\}", text)) == set(re.findall(r"@\w+\{(.+),", records))
    assert "author = {{Simel}, D. L. and {Samsa}, G. P. and {Matchar}, D. B.}" in records
    assert "pages = {209--212}" in records


@pytest.mark.parametrize("style", ["unsrt", "alpha"])
def test_every_work_compiles_beside_an_authors_own(tmp_path, style):
    sentence = "50% of A&B_1 " + " ".join(map(cite, WORKS))
    write(tmp_path, Document("", (), "", (), methods=tuple(with_citations([sentence]))))
    assert (tmp_path / "references.bib").read_bytes().isascii()
    said, items, log = compiled(tmp_path, ["methods"], ["references"], style)
    assert "arning" not in said and "error" not in said and "undefined" not in log
    assert len(set(items)) == len(WORKS) + 1
    assert "ROC" in (tmp_path / "paper.bbl").read_text()


def test_two_reports_in_one_manuscript_list_a_work_once(tmp_path):
    for name in ("cohorts", "several"):
        write(tmp_path / name, study(name)[1])
    inputs = [f"{name}/{file}" for name in ("cohorts", "several") for file in ("methods", "methods-further")]
    _, items, log = compiled(tmp_path, inputs, ["cohorts/references", "several/references"])
    assert "undefined" not in log and len(items) == len(set(items))
    assert {"reportlib:wilson1927", "reportlib:yurdakul2020", "reportlib:hand2001"} <= set(items)
