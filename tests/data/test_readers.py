import csv
import gzip
import io
import random
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import brier_score_loss, roc_auc_score

from reportlib import limits
from tests.support import ONE_MODEL, simulate

TRUTH, SCORE, _ = simulate(0, 40, 2)
FRAME = pd.DataFrame({"id": [f"{n:03}" for n in range(40)], "y": TRUTH.astype(int), "p": SCORE})
CSV = "file: d.csv\n" + ONE_MODEL


def assert_clean_result(report):
    (model,) = report.models
    assert (model.n, model.confusion.tp) == (40, sum(TRUTH & (SCORE >= 0.5)))
    assert model.metrics["auc"].value == approx(roc_auc_score(TRUTH, SCORE))
    assert model.metrics["brier"].value == approx(brier_score_loss(TRUTH, SCORE))


@pytest.mark.parametrize("seed", range(150))
def test_any_dialect_gives_the_same_result(seed, write, audit):
    choose = random.Random(seed).choice
    delimiter, ending = choose(",;\t|"), choose(["\n", "\r\n", "\r"])
    spell = choose([str, lambda p: f"{p * 100:.0f}%", lambda p: f"{p * 100:.1f}\u00a0%", lambda p: f"{p:.3E}"])
    mark, pad, case = choose(".,"), choose(["", " "]), choose([str, str.upper, str.title])
    notes = choose([["ok"], ["", 'a "b"', "two\nlines", "x, y; z", "é"]])
    rows = [["", case("outcome") + pad, pad + case("risk"), "note"]]
    for index, (truth, score) in enumerate(zip(TRUTH, SCORE, strict=True)):
        label = choose([str, case])("dañado" if truth else "sound")
        rows.append([index, pad + label, pad + spell(score).replace(".", mark), choose(notes)])
    for _ in range(choose([0, 3])):
        rows.insert(choose(range(1, 42)), choose([[], [""] * 4, [" "]]))
    order, text = choose([[0, 1, 2, 3], [2, 3, 0, 1]]), io.StringIO()
    text.write(
        choose(["", f'Survey of 5" cores, level 4{ending}{ending}', f"# exported{ending}", f"sep={delimiter}{ending}"])
    )
    quoting = csv.QUOTE_ALL if ending == "\r" and len(notes) > 1 else choose([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=delimiter, lineterminator=ending, quoting=quoting)
    writer.writerows([row[i] for i in order] if len(row) == 4 else row for row in rows)
    content = choose([str, str.rstrip])(text.getvalue().replace("\t" + ending, '\t""' + ending)).encode(
        choose(["utf-8", "utf-8-sig", "utf-16", "utf-32"])
    )
    name = choose(["d.csv", "d.txt", "d.csv.gz"])
    write(name, gzip.compress(content) if name.endswith("gz") else content)
    assert_clean_result(audit(f"file: {name}\ntruth: outcome\npositive: Dañado\nmodels: [{{name: m, score: risk}}]"))


def write_workbook(frame, path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"about": ["p"]}).to_excel(book, sheet_name="Read me")
        frame.to_excel(book, sheet_name="Data", startrow=3, startcol=2)


SAVERS = {
    "d.parquet": pd.DataFrame.to_parquet,
    "parts": lambda frame, path: frame.to_parquet(path, partition_cols=["y"]),
    "d.feather": pd.DataFrame.to_feather,
    "d.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "d.jsonl.gz": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "d.json": lambda frame, path: frame.to_json(path, orient="records", indent=1),
    "d.xlsx": write_workbook,
    "numpy.txt": lambda frame, path: np.savetxt(path, frame[["y", "p"]], delimiter=",", header="y,p"),
    "numpy_spaces.txt": lambda frame, path: np.savetxt(path, frame[["y", "p"]], header="y p"),
    "quotes.tsv": lambda frame, path: path.write_text(
        "t\ty\tp\n" + "".join(f'"So" so\t{y}\t{p}\n\n' for _, y, p in frame.values)
    ),
    "spaced.csv": lambda frame, path: path.write_text(
        '"p", "y"\n' + "".join(f'{p}, "{y}"\n' for _, y, p in frame.values)
    ),
    "d.parquet.gzip": pd.DataFrame.to_parquet,
    "r_table.txt": lambda frame, path: frame.to_csv(path, sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "spark.csv": lambda frame, path: (
        frame.assign(note='say \\"a, b\\" twice').to_csv(path, quotechar="'")
        or path.write_text(path.read_text().replace("'", '"'))
    ),
    "large.jsonl": lambda frame, path: frame.assign(text="x" * 200_000).to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("name", SAVERS)
def test_every_format(name, tmp_path, audit):
    SAVERS[name](FRAME, tmp_path / name)
    assert_clean_result(audit(f"file: {name}\n{ONE_MODEL}"))


@pytest.mark.parametrize("name", ["d.parquet", "d.feather", "d.jsonl.gz", "d.json", "d.xlsx"])
def test_a_truncated_file_stops_the_build(name, tmp_path, write, refusal):
    SAVERS[name](FRAME, tmp_path / name)
    write(name, (tmp_path / name).read_bytes()[:-12])
    assert name in refusal(f"file: {name}\n{ONE_MODEL}")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('Title\n\ny,p,n\n1,0.9,"a\nb"\n\n0,0.1\n', ["line 7", "2 cells", "'n'"]),
        ("id,y,p\n1,1,0,9\n2,0,0,1\n3,1,0,8\n", ["line 2", "4 cells"]),
        ("y,p\n1,0,9\n0,0,1\n1,0,8\n", ["line 2", "3 cells"]),
        ('y,p,n\n1,0.9,ok\n0,0.1,"5 inch\n1,0.8,ok\n', ["line 3", "quote"]),
        ('y,p,n\n1,0.9,"about\n0,0.1,ok\n1,0.8,5"\n0,0.2,ok\n', ["line 2", "quote"]),
        ('y,p\n1,0.9\n0,"0.1', ["line 3", "quote"]),
        ("id,y,p\na,1,0.3\nb,0,0.1\nTotal,1,0.4\n", ["line 4", "'Total'"]),
        ("id,site,y,p\n1,a,1,0.3\n2,b,0,0.1\n3,Total,1,0.4\n", ["line 4", "'Total'"]),
        ('t,y,p\n"he said,a,a\nok,b,b\nbye",b,a\nz,a,a\nx,b,b\n', ["line 2", "quote"]),
        ("y;p\n1;1.000\n0;15\n", ["line 2", "`decimal"]),
        ("y,p,p\n1,0.9,0.1\n", ["columns 2 and 3", "'p'"]),
        ("y,p\n1,0.9\n\n0,see note\n", ["line 4", "column 'p'", "'see note'"]),
        ("y,p\n1,0.9\n0,-inf\n", ["line 3", "finite"]),
        ("y,p,n\n1,0.9,a\n,,b\n", ["line 3", "missing: drop"]),
        ("y,p\n1,0.9\n0,NaN\n", ["line 3", "missing"]),
        ("y;p\n1;1,250\n0;2,500\n", ["line 2", "'1,250'", "`decimal"]),
        ("y,p\n1,3\n0,0.1\n", ["line 2", "threshold"]),
        ("y,p\n", ["no rows"]),
        ("", ["no header"]),
        ("Y,prob\n1,0.9\n", ["no column 'p'", "'prob'"]),
        ("y,p\ndañado,0.9\n".encode("cp1252"), ["encoding"]),
        ("y,p\n1,0.9\n".encode("utf-16-le"), ["encoding"]),
        ("y,p\n" + "x" * 5_000_000, ["limit", "line"]),
    ],
    ids=lambda value: str(value)[:25],
)
def test_no_row_vanishes_or_shifts(content, words, write, refusal):
    write("d.csv", content)
    message = refusal(CSV)
    assert all(word in message for word in ["d.csv", *words]), message


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        (["−1,5", "2,250"], "", [-1.5, 2.25]),
        (["1,234.5", "2,500"], "", [1234.5, 2500]),
        (["1.234,5", "1 500,25"], "", [1234.5, 1500.25]),
        (["0.5", "0,75"], "", [0.5, 0.75]),
        (["1,250", "2,500"], "decimal: ','", [1.25, 2.5]),
        (["1,250", "2,500"], "decimal: '.'", [1250, 2500]),
        (["1.250", "2.500"], "decimal: ','", [1250, 2500]),
        (["7%", "57%"], "", [0.07, 0.57]),
    ],
)
def test_numbers_as_people_write_them(cells, options, values, write, audit):
    write("d.csv", f"y;p\n0;{cells[0]}\n1;{cells[1]}\n")
    assert sorted(audit(f"{CSV}threshold: 0\n{options}").models[0].curve.thresholds) == sorted([0, *values])


def test_grouped_thousands_are_not_read_as_a_fraction(write, refusal):
    write("d.csv", "y;p;w\n0;0,25;1.250\n1;0,5;900\n")
    assert "'1.250'" in refusal(f"{CSV}weight: w")


def test_a_named_legacy_encoding(write, audit):
    write("d.csv", "y,p\n損傷,0.9\n健全,0.1\n".encode("shift_jis"))
    assert audit(f"{CSV}encoding: shift_jis\npositive: 損傷").models[0].negative == "健全"


def test_the_flow_of_rows_adds_up(write, audit):
    write("d.csv", "y,p,s\n1,0.9,test\n0,0.1,Test\n,,\n0,NA,test\n1,oops,train\n")
    flow = audit(f"{CSV}missing: drop\nwhere: {{s: test}}").models[0].rows
    assert (flow.read, flow.filtered, flow.dropped, flow.used) == (4, 1, 1, 2)


def test_two_sheets_that_fit_need_a_choice(tmp_path, audit, refusal):
    with pd.ExcelWriter(tmp_path / "d.xlsx") as book:
        FRAME[:9].to_excel(book, sheet_name="Train")
        FRAME.to_excel(book, sheet_name="Test")
    assert "`sheet`" in refusal(f"file: d.xlsx\n{ONE_MODEL}")
    assert_clean_result(audit(f"file: d.xlsx\nsheet: test\n{ONE_MODEL}"))


def test_a_formula_error_is_no_missing_value(tmp_path, refusal):
    book = openpyxl.Workbook()
    for row in (["y", "p"], [1, 0.9], [0, "#DIV/0!"], [0, 0.2]):
        book.active.append(row)
    book.save(tmp_path / "d.xlsx")
    message = refusal(f"file: d.xlsx\nmissing: drop\n{ONE_MODEL}")
    assert "row 3" in message and "#DIV/0!" in message


def test_a_merged_label_belongs_to_each_of_its_rows(tmp_path, audit):
    book = openpyxl.Workbook()
    for row in (["site", "y", "p"], ["North", 1, 0.9], [None, 0, 0.1], ["South", 0, 0.2]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "d.xlsx")
    groups = audit(f"file: d.xlsx\ngroups: site\nmin_group_size: 1\n{ONE_MODEL}").models[0].groups
    assert [(own.level, own.n) for own in groups] == [("North", 2), ("South", 1)]


def test_limits_on_unpacking(tmp_path, write, refusal, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "p"
    book.save(tmp_path / "far.xlsx")
    assert "cells in a sheet" in refusal(f"file: far.xlsx\n{ONE_MODEL}")
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "d.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a", b"0" * 2000)
    write("d.csv.gz", gzip.compress(b"0" * 2000))
    assert all("limit of 1,000 bytes" in refusal(f"file: {name}\n{ONE_MODEL}") for name in ("d.xlsx", "d.csv.gz"))
