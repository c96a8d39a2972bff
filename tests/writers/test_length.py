"""However large the study, the main part is short, the opening is brief, and the supplement has the rest."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import recall_score, roc_auc_score

from tests.report.reader.page import Page
from tests.support import build_for_text, pdf_pages


def study(models, datasets=1, classes=2):
    random, rows = np.random.default_rng(0), 300 * datasets
    signal = random.normal(0, 1.5, (rows, classes))
    columns = {"y": (signal + random.gumbel(size=signal.shape)).argmax(axis=1), "age": random.normal(size=rows)}
    columns["site"] = [f"Site {row % datasets}" for row in range(rows)]
    entries = []
    for place in range(models):
        noisy, name = signal + random.normal(0, 0.3 + place / 8, signal.shape), f"M{place}"
        if classes == 2:
            columns[name] = expit(noisy[:, 1] - noisy[:, 0])
        else:
            columns |= {f"{name}_{label}": scores for label, scores in enumerate(softmax(noisy, axis=1).T)}
        entries.append({"name": name} | ({"score": name} if classes == 2 else {"scores": f"{name}_{{class}}"}))
    config = {"file": pd.DataFrame(columns), "truth": "y", "models": entries, "features": ["age"]}
    return config | ({"datasets": {"site": columns["site"][:datasets]}} if datasets > 1 else {})


@pytest.mark.parametrize("size", [(12, 1, 2), (7, 4, 2), (2, 20, 2), (12, 1, 5), (4, 1, 20)], ids=str)
def test_the_main_part_has_at_most_five_pages(tmp_path, size):
    build_for_text(study(*size) | {"formats": ["pdf"]}, tmp_path)
    assert any(page.startswith("Supplement") for page in pdf_pages(tmp_path / "report.pdf")[:6])


def test_of_too_many_results_the_main_table_has_the_best_and_the_supplement_all(tmp_path):
    config = study(33)
    build_for_text(config | {"formats": ["html"], "sections": ["summary", "supplement", "measures"]}, tmp_path)
    summary, *measures = Page((tmp_path / "index.html").read_text("utf-8")).tables
    data = config["file"]
    aucs = {model["name"]: roc_auc_score(data.y, data[model["name"]]) for model in config["models"]}
    assert set(summary.names()) == set(sorted(aucs, key=aucs.get)[-30:])
    (with_auc,) = [table for table in measures if "AUC" in table.columns]
    assert all(row["AUC"].numbers[0] == aucs[row.name] for row in with_auc.rows) and len(with_auc.rows) == 33


def test_four_failed_gates_are_named_with_their_numbers_in_a_short_opening(tmp_path):
    config = study(3) | {"gates": ["auc >= 0.99", "tpr >= 0.95", "tnr >= 0.95", "ppv.low >= 0.95"], "formats": ["md"]}
    build_for_text(config, tmp_path)
    opening = (tmp_path / "report.md").read_text("utf-8").partition("![")[0]
    data = config["file"]
    scores = [data.M0, data.M1, data.M2]
    assert f"AUC is {min(roc_auc_score(data.y, one) for one in scores):.3f} (must be at least 0.99). " in opening
    lowest = min(recall_score(data.y, one >= 0.5) for one in scores)
    assert f"Sensitivity is {lowest:.3f} (must be at least 0.95). " in opening
    assert len(re.findall(r"is 0\.\d+ \(must be", opening)) == 4
    assert len(opening.split()) <= 120


def test_only_the_page_says_what_the_checklist_leaves_to_the_author(tmp_path):
    build_for_text(study(1) | {"checklist": True, "formats": ["html", "md"]}, tmp_path)
    page, handed_in = ((tmp_path / name).read_text("utf-8") for name in ("index.html", "report.md"))
    assert "Left to the author" in page and "when it was chosen" in page
    assert "TRIPOD+AI" in handed_in and "author" not in handed_in


def test_a_figure_with_no_room_on_the_first_page_leaves_it_to_the_main_table(tmp_path):
    limits = [f"{key} >= 0.99" for key in ("auc", "gini", "ks", "tpr", "tnr", "ppv", "npv", "f1", "mcc")]
    build_for_text(study(2, 2) | {"preset": "credit", "watch": limits, "formats": ["pdf"]}, tmp_path)
    first, second, *_ = pdf_pages(tmp_path / "report.pdf")
    assert "Results on each data set" in first and "Overview of the models" in second
    assert "Confidence intervals are" not in first
