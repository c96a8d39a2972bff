"""The digests on the page are those of the files that they stand beside."""

import hashlib
import re
from itertools import product
from pathlib import Path

import reportlib
from tests.document.varied import cases, written
from tests.support import blank_pictures

CONFIGS = Path(__file__).parents[2] / "config"


def test_each_input_is_named_before_its_digest(tmp_path):
    config = tmp_path / "audit.yaml"
    data = CONFIGS / "data" / "pillars.csv"
    config.write_text(
        f"file: {data}\ntruth: condition\npositive: Damaged\nmodels: [{{name: m, score: p_logistic}}]\n"
        "sections: [provenance]\nformats: [md]\n"
    )
    reportlib.build(config, tmp_path / "out")
    text = (tmp_path / "out" / "report.md").read_text("utf-8")
    for name, path in (("The settings", config), ("pillars.csv", data)):
        assert f"{name}: `{hashlib.sha256(path.read_bytes()).hexdigest()}`" in text


def test_files_of_one_name_are_told_apart_with_no_folder(tmp_path):
    expected = {}
    for number, (model, dataset, seed) in enumerate(product(["Ours", "Theirs"], ["Dev", "Test"], "12")):
        path = tmp_path / f"zq_{model}" / dataset / f"zq_{seed}" / "out.csv"
        path.parent.mkdir(parents=True)
        path.write_text("id,y,p\n" + "".join(f"{dataset}{row},{row % 2},0.{row}{number}\n" for row in range(12)))
        expected[f"out.csv ({model}, {dataset}, run {seed})"] = hashlib.sha256(path.read_bytes()).hexdigest()
    models = [
        {"name": name, "score": "p", "file": f"{tmp_path}/zq_{name}/{{dataset}}/zq_{{run}}/out.csv"}
        for name in ("Ours", "Theirs")
    ]
    config = {"truth": "y", "id": "id", "datasets": [{"name": "Dev"}, {"name": "Test"}], "models": models}
    reportlib.build(config | {"sections": ["provenance"], "formats": ["md", "json"]}, tmp_path / "report")
    text = (tmp_path / "report" / "report.md").read_text("utf-8")
    assert dict(re.findall(r"- (out.*): `(\w+)`", text)) == expected
    assert "zq" not in text + (tmp_path / "report" / "report.json").read_text("utf-8")


@blank_pictures()
def test_a_weight_of_0_is_named_as_a_filter_only_where_there_are_weights():
    truth, score, kept = [1, 0, 1, 0, 1], [0.9, 0.2, 0.6, 0.7, 0.4], [True] * 4 + [False]
    assert "do not have a weight of 0" in reportlib.evaluate(truth, score, weight=[1, 2, 1, 2, 0])._repr_html_()
    assert "eligible if they meet the conditions." in reportlib.evaluate(truth, score, where=kept)._repr_html_()


def test_the_other_data_sets_of_a_file_are_not_called_filtered_out():
    data = cases()
    _, document = written("cohorts", missing="drop", models=[{"name": "Gappy", "score": "gappy"}])
    (table,) = (table for table in document.tables if table.key == "rows")
    assert [cell.text for cell in table.head[0][1:]] == ["Read", "Eligible", "Dropped", "Used"]
    for row, (_, scores) in zip(table.rows, data.groupby("site")["gappy"], strict=True):
        assert [cell.value for cell in row[1:]] == [len(data), len(scores), scores.isna().sum(), scores.count()]
