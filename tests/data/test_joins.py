from decimal import Decimal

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


@pytest.mark.parametrize("top", ["file: base.csv\n", ""])
def test_a_row_lost_from_a_long_file_is_a_stray(write, audit, refusal, top):
    write("base.csv", "id,y\n1,1\n2,0\n3,1\n")
    write("d.csv", "id,m,y,p\n1,a,1,0.9\n2,a,0,0.1\n3,a,1,0.8\n2,b,0,0.1\n1,b,1,0.9\n")
    models = ", ".join(f"{{name: {name}, file: d.csv, score: p, where: {{m: {name}}}}}" for name in "ab")
    config = f"{top}truth: y\nid: id\nmodels: [{models}]\n"
    assert "1 id ('3')" in refusal(config)
    assert [*map(outcome, audit(config + "missing: drop").models)] == [(3, 0, 1), (2, 1, 1)]


@pytest.mark.parametrize("pairing", ["id: id", "paired: true"])
def test_files_must_agree_on_the_split(write, refusal, pairing):
    write("p.csv", "id,p,split\n1,0.9,test\n2,0.1,test\n3,0.9,train\n4,0.1,train\n")
    assert "disagrees" in refusal(f"{JOIN}{pairing}\nwhere: {{split: test}}")


def test_missing_ids_are_counted_and_never_joined(write, audit):
    write("base.csv", "id,y,n\n100000,1,10\n2,0,10\nNA,1,10\n,0,10\n5,0,10\n")
    write("p.csv", "id,p\n1e+05,0.9\nNA,0.1\n2,0.1\n")
    assert outcome(audit(JOIN + "id: id\ncount: n\nmissing: drop").models[0]) == (20, 31, 1)


def test_typed_columns_match_their_text(write, audit):
    days = pd.to_datetime(["2024-01-01", "2024-01-02"])
    pd.DataFrame({"id": [Decimal("10.000"), Decimal("2.000")], "day": days, "p": [0.9, 0.1]}).to_parquet("p.parquet")
    write("base.csv", "id,day,y\n2,2024-01-02,0\n10,2024-01-01,1\n")
    assert outcome(audit(JOIN.replace("p.csv", "p.parquet") + "id: [id, day]").models[0]) == (2, 0, 1)


def test_an_id_on_one_model_pairs_it_with_the_top_level_file(write, audit):
    write("base.csv", "id,y,p\n1,1,0.9\n2,0,0.1\n")
    write("p.csv", "id,p\n2,0.9\n1,0.9\n")
    report = audit("file: base.csv\ntruth: y\nmodels: [{name: a, score: p}, {name: b, file: p.csv, id: id, score: p}]")
    assert report.comparisons[0].metrics["accuracy"].value == 0.5


def test_features_follow_the_models_rows(write, audit):
    write("d.csv", "y,p,x,s,year\n1,0.9,a,test,2024\n0,0.1,b,test,2024\n0,0.1,a,train,2024\n")
    model = "{name: m, score: p, where: {s: test, year: [2024, 2025]}}"
    assert audit(f"file: d.csv\ntruth: y\nfeatures: x\nmodels: [{model}]").features[0].gain == 1


def test_a_label_named_for_one_column_is_still_missing_in_another(write, audit):
    write("d.csv", "y,p,r\na,0.9,NA\nb,0.1,NA\nNA,0.9,NA\n?,0.9,NA\n")
    keys = "positive: a\nnegative: rest\nmissing: drop\nwhere: {r: NA}"
    assert outcome(audit(f"file: d.csv\ntruth: y\nmodels: [{{name: m, score: p}}]\n{keys}").models[0]) == (2, 2, 1)
