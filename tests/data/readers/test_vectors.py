"""Vectors, wrapped numbers, lists of labels, nested fields and patterns, in the forms that tools save them."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from reportlib.data.readers import frames
from reportlib.data.readers.files import read_table
from reportlib.data.table import ReadRequest
from reportlib.errors import InputError

ROWS = [[0.25, 0.75], None, [1.0, 0.0]]
MATRIX = np.array([[0.25, 0.75], [np.nan, np.nan], [1, 0]])
SPARK = [{"type": 1, "values": ROWS[0]}, None, {"type": 0, "size": 2, "indices": [0], "values": [1.0]}]
PIPELINE = [
    [{"label": "b", "score": 0.75}, {"label": "a", "score": 0.25}],
    None,
    [{"label": "a", "score": 1.0}, {"label": "b", "score": 0.0}],
]
BY_CLASS = [{"a": 0.25, "b": 0.75}, None, {"b": 0.0, "a": 1.0}]


def read(path, *columns, patterns=()):
    return read_table(path, ReadRequest(path.name, set(columns) or None, patterns=set(patterns)))


def column(cells):
    return frames.read({"p": cells}, ReadRequest("data", {"p"}))


class Tensor:
    """Refuses what a PyTorch tensor refuses."""

    def __init__(self, values, dtype="torch.bfloat16", requires_grad=True):
        self.values, self.dtype, self.requires_grad = values, dtype, requires_grad

    def detach(self):
        return Tensor(self.values, self.dtype, False)

    def cpu(self):
        return self

    def float(self):
        return Tensor(self.values, "torch.float32", self.requires_grad)

    def __array__(self, dtype=None, copy=None):
        assert not self.requires_grad and self.dtype == "torch.float32"
        return np.array(self.values, np.float32)


@pytest.mark.parametrize(
    "cells",
    [
        ROWS,
        MATRIX,
        np.asfortranarray(MATRIX),
        list(MATRIX),
        pd.DataFrame(MATRIX),
        sparse.csr_matrix(MATRIX),
        Tensor(MATRIX),
        [Tensor(row) for row in MATRIX],
        [row and [row] for row in ROWS],
        *(pa.array(ROWS, kind(pa.float32())) for kind in (pa.large_list, pa.list_view, lambda item: pa.list_(item, 2))),
        pa.array([row and list(row.items()) for row in BY_CLASS], pa.map_(pa.string(), pa.float64())),
        ["[0.25 0.75]", "", "[1. 0.]"],
        ["[0,25; 0,75]", "NA", "(1, 0)"],
        ["tensor([0.25, 0.75], device='cuda:0', grad_fn=<SoftmaxBackward0>)", None, "array([1., 0.], dtype=float32)"],
        ["[np.float32(0.25), np.float32(0.75)]", "", "DenseVector([1.0, 0.0])"],
        ["[0.25,0.75]", "", "(2,[0],[1.0])"],
        [row and str(row) for row in PIPELINE],
    ],
)
def test_every_form_gives_the_same_matrix(cells):
    table = column(cells)
    assert len(frames.sha256(table)) == 64
    assert table.holds_vectors("p")
    assert_array_equal(table.vectors("p"), MATRIX)
    for ask in (table.numbers, table.labels):
        with pytest.raises(InputError, match="`scores`"):
            ask("p")


@pytest.mark.parametrize("name", ["d.parquet", "d.jsonl"])
@pytest.mark.parametrize(
    ("cells", "classes"), [(ROWS, None), (SPARK, None), (PIPELINE, ("a", "b")), (BY_CLASS, ("a", "b"))]
)
def test_vectors_in_files(name, cells, classes, tmp_path):
    pyarrow.parquet.write_table(pa.table({"p": cells}), tmp_path / "d.parquet")
    (tmp_path / "d.jsonl").write_text("\n".join(json.dumps({"p": cell}) for cell in cells))
    table = read(tmp_path / name, "p")
    assert_array_equal(table.vectors("p"), MATRIX)
    assert table.vector_classes("p") == classes


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([[1, 0], [1, 0, 0], [0, 1]], "row 2.*length of 3"),
        (["[1 0]", "[1 ... 0]"], "row 2.*cut short"),
        (["[1 0]", "[1 x]"], "row 2.*not a vector"),
        (["[1,0]", "(2,[2],[1.0])"], "row 2.*indices"),
        ([{"a": 1, "b": 0}, {"a": 1}], "row 2.*class 'b'"),
        ([PIPELINE[0][:1], PIPELINE[2][:1]], "row 1.*top_k"),
    ],
)
def test_a_wrong_vector_is_placed(cells, message):
    with pytest.raises(InputError, match=message):
        column(cells).vectors("p")


def test_a_matrix_is_not_copied():
    matrix = MATRIX.astype(np.float32)
    assert np.shares_memory(column(matrix).vectors("p"), matrix)


def test_wrapped_values():
    cells = ["tensor(0.5, device='cuda:0')", "[0.5]", "np.float64(0.5)", "*0.5", "0.5", "", "(0.5)"]
    assert_array_equal(column(cells).numbers("p"), [0.5] * 5 + [np.nan, np.inf])
    assert_array_equal(column([[0.5], None, [1]]).numbers("p"), [0.5, np.nan, 1])
    for cells in (["tensor(1)", "", "[0]"], [[1], None, [0]]):
        assert column(cells).labels("p").codes.tolist() == [1, -1, 0]
    for cells in (["[1]", "1"], ["[18, 40]", "[41, 65]"]):
        assert set(column(cells).labels("p").names) == set(cells)


@pytest.mark.parametrize(
    "cells",
    [
        [["a", "b c"], [], None, ["b c"]],
        ["['a', 'b c']", "[]", "", '["b c"]'],
        ["['a' 'b c']", "[]", "NA", "[b c]"],
        *([f"a{mark}b c", "", "NA", "B c"] for mark in (";", "|", ", ")),
    ],
)
def test_lists_of_labels(cells):
    sets = column(cells).label_sets("p")
    assert sets.keys == ("a", "b c")
    assert sets.members.tolist() == [[1, 1], [0, 0], [0, 0], [0, 1]]
    assert sets.missing.tolist() == [0, 0, 1, 0]


@pytest.mark.parametrize("name", ["d.parquet", "d.jsonl", "large.jsonl", "frame"])
def test_nested_fields(name, tmp_path):
    padding = "x" * 2_500_000 if name == "large.jsonl" else ""
    records = [
        {"out": {"p": 0.5, "q": 1.0}, "out.q": 7.0, "choices": [{"label": "a"}], "text": padding},
        {"out": None, "out.q": 8.0, "choices": [], "text": padding},
    ]
    if name == "d.parquet":
        pyarrow.parquet.write_table(pa.Table.from_pylist(records), tmp_path / name)
    else:
        (tmp_path / name).write_text("\n".join(map(json.dumps, records)))
    for names in ({"out.p", "out.q", "choices.0.label"}, None):
        request = ReadRequest(name, names)
        table = frames.read(pd.DataFrame(records), request) if name == "frame" else read_table(tmp_path / name, request)
        assert_array_equal(table.numbers("out.p"), [0.5, np.nan])
        assert_array_equal(table.numbers("out.q"), [7, 8])
        assert table.labels("choices.0.label").codes.tolist() == [0, -1]


@pytest.mark.parametrize("orient", ["split", "table", "columns", "index"])
@pytest.mark.parametrize("indent", [0, 2])
def test_json_as_pandas_writes_it(orient, indent, tmp_path):
    pd.DataFrame({"y": ["a", "b", "a"], "p": [0.5, None, 1]}).to_json(tmp_path / "d.json", orient=orient, indent=indent)
    for table in (read(tmp_path / "d.json", "y", "p"), read(tmp_path / "d.json")):
        assert_array_equal(table.numbers("p"), [0.5, np.nan, 1])


def test_numpy_files(tmp_path):
    np.save(tmp_path / "p.npy", MATRIX.astype(">f4"))
    assert_array_equal(read(tmp_path / "p.npy", "p").vectors("p"), MATRIX)
    np.savez(tmp_path / "d.npz", y=["a", "b", "a"], p=MATRIX, classes=["a", "b"], settings={"seed": 1})
    assert list(read(tmp_path / "d.npz").columns) == ["y", "p"]
    assert read(tmp_path / "d.npz", "y").labels("y").names == ("a", "b")
    with pytest.raises(InputError, match="can run code"):
        read(tmp_path / "d.npz", "settings")
    with pytest.raises(InputError, match="differ in length"):
        read(tmp_path / "d.npz", "y", "classes")


def test_patterns(tmp_path):
    (tmp_path / "d.csv").write_text("p_values of a run\nid;P_Oak;p_ash\n007;0,25;\n008;1;0\n")
    table = read_table(tmp_path / "d.csv", ReadRequest("d.csv", set(), patterns={"p_{class}"}))
    assert list(table.matching("p_{class}").items()) == [("Oak", "P_Oak"), ("ash", "p_ash")]
    assert_array_equal(table.numbers("P_Oak"), [0.25, 1])
    assert np.isnan(table.numbers("p_ash")[0])
    assert table.cell(0, "p_ash") == ""
    table = read(tmp_path / "d.csv", "id", patterns=["{class}"])
    assert list(table.matching("{class}")) == ["id", "P_Oak", "p_ash"]
    assert table.labels("id").names == ("007", "008")


def test_wekas_distribution(tmp_path):
    (tmp_path / "d.csv").write_text(
        "=== Predictions on test data ===\n\ninst#,actual,predicted,error,distribution,,age\n"
        "1,2:'very ill',2:very ill,,0.25,*0.75,40\n2,1:?,?,,?,?,50\n1,2:'very ill',1:well,+,*1,0,60\n\n"
    )
    table = read(tmp_path / "d.csv", "actual", "distribution")
    assert_array_equal(table.vectors("distribution"), MATRIX)
    assert table.vector_classes("distribution") == ("1:well", "2:very ill")
    assert table.labels("actual").names == ("2:very ill",)


def test_null_is_missing_and_empty_text_is_no_labels(tmp_path):
    (tmp_path / "d.json").write_text(json.dumps({"tags": ["a;b", "", None]}))
    assert read(tmp_path / "d.json", "tags").label_sets("tags").missing.tolist() == [0, 0, 1]


def test_a_bare_pattern_passes_over_what_is_no_column():
    given = {"y": [0, 1, 1], "oak": [0.5, 0.5, 1], "classes": ["oak"], "note": "run 2"}
    table = frames.read(given, ReadRequest("data", {"y"}, patterns={"{class}"}))
    assert list(table.matching("{class}")) == ["y", "oak"]
