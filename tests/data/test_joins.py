import pandas as pd
import pytest

BASE = "id,y,split\n1,1,test\n2,0,test\n3,1,test\n4,0,train\n"
JOIN = "file: base.csv\ntruth: y\nmodels: [{name: m, file: p.csv, score: p}]\n"
PEERS = "truth: y\nmodels: [{name: a, file: a.csv, score: p}, {name: b, file: b.csv, score: p}]\n"


@pytest.fixture(autouse=True)
def _base(write):
    write("base.csv", BASE)


def outcome(model):
    return model.n, model.dropped, model.metrics["accuracy"].value


def test_ids_stored_as_numbers_meet_ids_stored_as_text(audit):
    pd.DataFrame({"case": [4.0, 3.0, 2.0, 1.0], "p": [0.1, 0.9, 0.1, 0.9]}).to_parquet("p.parquet")
    assert outcome(audit(JOIN.replace("p.csv", "p.parquet, id: case") + "id: id").models[0]) == (4, 0, 1)


def test_composite_ids_do_not_run_together(write, audit):
    write("base.csv", "a,b,y\n1,11,1\n11,1,0\n")
    write("p.csv", "b,a,p\n1,11,0.1\n11,1,0.9\n")
    assert outcome(audit(JOIN + "id: [a, b]").models[0]) == (2, 0, 1)


@pytest.mark.parametrize("rows", ["3,0.9\n1,0.9\n2,0.1\n", "4,0.9\n3,0.9\n1,0.9\n2,0.1\n"])
def test_a_filtered_id_is_no_stray(write, audit, rows):
    write("p.csv", "id,p\n" + rows)
    assert outcome(audit(JOIN + "id: id\nwhere: {split: test}").models[0]) == (3, 0, 1)


def test_strays_on_either_side_are_counted(write, audit):
    write("p.csv", "id,p\n9,0.9\n3,0.9\n1,0.9\n2,0.1\n,0.3\n")
    assert outcome(audit(JOIN + "id: id\nmissing: drop").models[0]) == (3, 3, 1)


@pytest.mark.parametrize(
    ("content", "keys", "words"),
    [
        ("id,p\n01,0.9\n02,0.1\n3,0.9\n4,0.1\n", "id: id", ["2 ids ('01', '02')", "no partner"]),
        ("id,p\n1,0.9\n2,0.1\n2,0.9\n", "id: id", ["line 4", "duplicate", "'2'"]),
        ("id,p,y\n2,0.1,1\n1,0.9,1\n3,0.9,1\n4,0.1,0\n", "id: id", ["line 2", "disagrees", "1 id ('2')"]),
        ("p\n0.9\n0.1\n0.9\n0.1\n", "", ["`id`", "paired: true"]),
        ("p\n0.9\n0.1\n0.9\n", "paired: true", ["3 rows", "has 4"]),
        ("p,y\n0.9,0\n0.1,1\n0.9,1\n0.1,0\n", "paired: true", ["disagrees", "2 rows"]),
        ("id,p\n1,0.9\n", "id: id\nwhere: {split: tset}", ["Did you mean 'test'"]),
    ],
)
def test_refusals(write, refusal, content, keys, words):
    write("p.csv", content)
    message = refusal(JOIN + keys)
    assert all(word in message for word in words), message


def test_pairing_by_position_when_told_to(write, audit):
    write("p.csv", "p\n0,9\n0,1\n0,9\n0,1\n")
    assert outcome(audit(JOIN + "paired: true").models[0]) == (4, 0, 1)


def test_files_that_each_have_the_truth(write, audit, refusal):
    write("a.csv", "id,y,p\n1,1,0.9\n2,0,0.1\n3,1,0.8\n")
    write("b.csv", "id,y,p\n2,0,0.1\n1,1,0.9\n")
    assert "'3'" in refusal(PEERS + "id: id")
    report = audit(PEERS + "id: id\nmissing: drop")
    assert [*map(outcome, report.models), report.comparisons[0].n] == [(3, 0, 1), (2, 1, 1), 2]
    write("b.csv", "id,y,p\n2,0,0.1\n1,1,0.9\n3,0,0.8\n")
    assert "disagrees" in refusal(PEERS + "id: id")


def test_a_long_file_is_paired_on_its_ids(write, audit):
    write("d.csv", "id,m,y,p\n1,a,1,0.9\n2,a,0,0.1\n2,b,0,0.9\n1,b,1,0.9\n")
    models = ", ".join(f"{{name: {name}, score: p, where: {{m: {name}}}}}" for name in "ab")
    (found,) = audit(f"file: d.csv\ntruth: y\nid: id\nmodels: [{models}]").comparisons
    assert (found.n, found.metrics["accuracy"].value) == (2, 0.5)
