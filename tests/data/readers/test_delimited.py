import csv
import gzip
import io
import random

import pytest

from reportlib.config.load import load_mapping
from reportlib.data.study import load_study
from tests.data.readers.samples import CSV, FRAME, SCORE, TRUTH, assert_clean_result, levels


@pytest.mark.parametrize("seed", range(150))
def test_any_dialect_gives_the_same_rows(seed, write):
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
    plan = load_mapping(
        {"file": name, "truth": "outcome", "positive": "Dañado", "models": [{"name": "m", "score": "risk"}]}
    )
    (predictions,) = load_study(plan).predictions.values()
    task = predictions.sample.task
    assert (list(task.truth), list(task.score), task.score_type) == (list(TRUTH), list(SCORE), "probability")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('Title\n\ny,p,n\n1,0.9,"a\nb"\n\n0,0.1\n', ["line 7", "2 cells", "'n'"]),
        ("id,y,p\n1,1,0,9\n2,0,0,1\n3,1,0,8\n", ["line 2", "4 cells"]),
        ("y,p\n1,0,9\n0,0,1\n1,0,8\n", ["line 2", "3 cells"]),
        ('y,p,n\n1,0.9,ok\n0,0.1,"5 inch\n1,0.8,ok\n', ["line 3", "quote"]),
        ('y,p,n\n1,0.9,"about\n0,0.1,ok\n1,0.8,5"\n0,0.2,ok\n', ["line 2", "quote"]),
        ('n,y,p\nok,1,0.9\n"about,1,0.3\n5",0,0.2\n', ["line 3", "quote"]),
        ('n,y,p\nok,1,0.9\n"about,1,NA\n5",0,0.2\n', ["line 3", "quote"]),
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


@pytest.mark.parametrize(
    ("written", "level"),
    [
        (r"EU\north", r"EU\north"),
        (r"\\server\share", r"\\server\share"),
        (r'"a,b\\c"', r"a,b\c"),
        (r'"ends,\\"', "ends,\\"),
        (r'"C:\new \"x\""', r'C:\new "x"'),
        ("dir\\", "dir\\"),
    ],
)
def test_only_an_escape_loses_its_backslash(written, level, write, audit):
    rows = [r'1,0.9,US,"said \"hi\" twice"', r"\N,0.5,US,x", f"0,0.1,{written},x", f"1,0.8,{written},x"]
    write("d.csv", "\n".join(["y,p,g,note", *rows]))
    report = audit(f"{CSV}missing: drop\ngroups: g\nmin_group_size: 1")
    assert levels(report) == {"US": 1, level: 2}


def test_a_file_that_doubles_every_backslash(tmp_path, audit):
    frame = FRAME.assign(g=['a "b" c', "EU\\north"] * 20)
    frame.to_csv(tmp_path / "d.csv", escapechar="\\", doublequote=False, quoting=csv.QUOTE_NONNUMERIC)
    assert levels(audit(f"{CSV}groups: g")) == {'a "b" c': 20, "EU\\north": 20}


def test_a_second_header_is_no_class(write, refusal):
    write("d.csv", "y,c\na,a\nb,c\ny,c\nc,c\n")
    assert "line 4: this row repeats the header" in refusal("file: d.csv\ntruth: y\nmodels: [{name: m, predicted: c}]")


@pytest.mark.parametrize("columns", [["text", "y", "p"], ["y", "text", "p"], ["y", "p", "text"]], ids=",".join)
@pytest.mark.parametrize("text", ["One.\nTwo.", "One.\nWell, two.", "Well, so, one.\n\nTwo."])
def test_a_text_of_several_lines_may_stand_in_any_column(columns, text, audit):
    FRAME.assign(text=text)[columns].to_csv("d.csv", index=False)
    assert_clean_result(audit(CSV))
