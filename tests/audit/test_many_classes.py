import json
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import yaml
from pytest import approx
from scipy.special import softmax
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

import reportlib
from reportlib.audit import each_class
from reportlib.audit.settings import Settings
from reportlib.audit.several_classes import assess_several_classes
from reportlib.data.sample import Multiclass, Sample
from reportlib.stats.design import Design
from reportlib.stats.intervals import Intervals
from reportlib.stats.reliability import reliability
from tests.support import build_for_text


def simulated(rows, classes, seed=0):
    random = np.random.default_rng(seed)
    truth = random.permutation(np.arange(rows) % classes)
    return truth, softmax(2 * (random.normal(size=(rows, classes)) + 2 * np.eye(classes)[truth]), 1)


def evaluate(truth, p, **options):
    return reportlib.evaluate(truth, p, classes=range(p.shape[1]), **options)


@pytest.mark.parametrize("weighted", [False, True])
def test_top_k_accuracy_and_calibration_error(weighted):
    truth, p = simulated(300, 8)
    weight = np.random.default_rng(1).uniform(0.5, 3, 300) if weighted else np.ones(300)
    got = evaluate(truth, p, weight=weight if weighted else None).metrics
    for k in (3, 5):
        assert got[f"top{k}_accuracy"].value == approx(
            metrics.top_k_accuracy_score(truth, p, k=k, sample_weight=weight)
        )
    gap = weight * ((p.argmax(1) == truth) - p.max(1))
    sums = [gap[(p.max(1) > low / 15) & (p.max(1) <= (low + 1) / 15)].sum() for low in range(15)]
    assert got["ece"].value == approx(np.abs(sums).sum() / weight.sum())


def test_top_k_accuracy_has_wilsons_interval_and_needs_more_than_k_classes():
    truth, p = simulated(300, 5)
    got = evaluate(truth, p).metrics
    hits = metrics.top_k_accuracy_score(truth, p, k=3, normalize=False)
    assert (got["top3_accuracy"].low, got["top3_accuracy"].high) == approx(
        proportion_confint(hits, 300, method="wilson")
    )
    assert "top5_accuracy" not in got


def test_ties_count_as_the_mean_over_every_order_of_the_classes():
    random = np.random.default_rng(2)
    truth, votes = np.arange(40) % 5, random.multinomial(4, np.full(5, 0.2), 40)
    hits = [
        (np.argsort(-(votes + np.array(order) / 10), axis=1)[:, :3] == truth[:, None]).any(axis=1).mean()
        for order in permutations(range(5))
    ]
    assert evaluate(truth, votes / 4).metrics["top3_accuracy"].value == approx(np.mean(hits))


def test_copies_in_one_cluster_add_no_precision():
    truth, p = simulated(200, 6)
    once = evaluate(truth, p, cluster=np.arange(200)).metrics
    thrice = evaluate(truth.repeat(3), p.repeat(3, 0), cluster=np.arange(200).repeat(3)).metrics
    for key in ("top3_accuracy", "weighted_f1", "ece"):
        assert (thrice[key].low, thrice[key].high) == approx((once[key].low, once[key].high), abs=0.01), key


def test_counted_rows_are_so_many_rows():
    random = np.random.default_rng(3)
    confidence, right, count = random.random(80), random.random(80) < 0.6, random.integers(1, 5, 80)
    counted = reliability(confidence, right, Design(80, count=count * 1.0), Intervals(), 10)
    copied = reliability(confidence.repeat(count), right.repeat(count), Design(count.sum()), Intervals(), 10)
    assert (counted.ece.low, counted.ece.high) == approx((copied.ece.low, copied.ece.high))
    assert [one.observed.low for one in counted.bins] == approx([one.observed.low for one in copied.bins])


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_a_small_bin_is_not_shown_but_counts_and_an_edge_belongs_to_the_bin_below(precision):
    confidence, right = np.array([0.6] * 10 + [0.9] * 2, precision), np.arange(12) < 5
    ece, (shown,) = reliability(confidence, right, Design(12), Intervals(), least_rows=10)
    assert (shown.n, shown.up_to, shown.observed.value) == (10, 0.6, 0.5)
    assert ece.value == approx((10 * 0.1 + 2 * 0.9) / 12)


@pytest.mark.parametrize("overconfidence", [0, 0.1])
def test_the_interval_of_the_calibration_error_covers_it(overconfidence):
    random, covered = np.random.default_rng(4), 0
    for _ in range(100):
        confidence = random.uniform(0.2, 1, 300)
        right = random.random(300) < confidence - overconfidence
        ece = reliability(confidence, right, Design(300), Intervals(), least_rows=1000).ece
        covered += ece.low <= overconfidence <= ece.high
    assert covered >= 92


def test_very_many_classes_keep_their_numbers_in_fewer_words(monkeypatch):
    monkeypatch.setattr(each_class, "MOST_IN_FULL", 20)
    truth, p = simulated(150, 30)
    got, matrix = evaluate(truth, p), metrics.confusion_matrix(truth, p.argmax(1))
    cells = {(int(real), int(called)): n for real, row in got.matrix.items() for called, n in row.items()}
    assert cells == {cell: n for cell, n in np.ndenumerate(matrix) if n}
    assert got.classes[0].metrics.keys() == {"tpr", "ppv", "f1", "auc"}
    assert [one.metrics["f1"].value for one in got.classes] == approx(
        metrics.f1_score(truth, p.argmax(1), average=None)
    )
    assert got.metrics["auc_hand_till"].value == approx(metrics.roc_auc_score(truth, p, multi_class="ovo"))


def built(folder, parts, **keys):
    """The JSON and the Markdown of a report on stacked parts, each a truth and its probabilities."""
    classes = range(parts[0][1].shape[1])
    tables = [
        pd.DataFrame(p).add_prefix("p").assign(y=truth, part=f"part{number}", case=range(truth.size))
        for number, (truth, p) in enumerate(parts)
    ]
    pd.concat(tables).to_csv(folder / "data.csv", index=False)
    config = {"file": "data.csv", "truth": "y", "models": [{"name": "m", "scores": {k: f"p{k}" for k in classes}}]}
    (folder / "config.yaml").write_text(yaml.safe_dump(config | keys))
    build_for_text(folder / "config.yaml", folder / "out")
    return json.loads((folder / "out/report.json").read_text("utf-8")), (folder / "out/report.md").read_text("utf-8")


def with_skill(truth, skill, seed):
    classes = truth.max() + 1
    return softmax(
        2 * (np.random.default_rng(seed).normal(size=(truth.size, classes)) + skill * np.eye(classes)[truth]), 1
    )


def test_runs_average_their_sparse_matrices_and_their_bins(tmp_path, monkeypatch):
    monkeypatch.setattr(each_class, "MOST_IN_FULL", 10)
    truth = np.arange(280) % 14
    runs = [with_skill(truth, 2, seed) for seed in (1, 2)]
    report, _ = built(tmp_path, [(truth, p) for p in runs], run="part", id="case")
    (model,) = report["models"]
    matrix = np.mean([metrics.confusion_matrix(truth, p.argmax(1)) for p in runs], axis=0)
    assert [[row.get(str(k), 0) for k in range(14)] for row in model["matrix"].values()] == approx(matrix)
    assert model["reliability"]
    for shown in model["reliability"]:
        inside = [(p.max(1) > shown["above"]) & (p.max(1) <= shown["up_to"]) for p in runs]
        assert min(rows.sum() for rows in inside) >= 10
        right = [(p.argmax(1) == truth)[rows].mean() for p, rows in zip(runs, inside, strict=True)]
        assert shown["observed"]["value"] == approx(np.mean(right))


def test_a_high_mean_auc_neither_suggests_a_leak_nor_hides_a_fall(tmp_path):
    truth = np.arange(4000) % 100
    first, later = with_skill(truth, 4.1, 1), with_skill(truth, 3.2, 2)
    report, page = built(tmp_path, [(truth, first), (truth, later)], datasets={"part": ["part0", "part1"]})
    aucs = [model["metrics"]["auc"] for model in report["models"]]
    assert aucs[0]["low"] > 0.995 and aucs[0]["value"] - aucs[1]["value"] < 0.03
    codes = {finding["code"] for finding in report["findings"]}
    assert "performance_drop" in codes and "possible_leak" not in codes
    a, b = (metrics.accuracy_score(truth, p.argmax(1)) for p in (first, later))
    assert f"has an accuracy of {b:.3f}" in page and f"falls from {a:.3f} on part0 to {b:.3f}" in page


def test_a_confidence_alone_has_a_calibration_error():
    truth, called, confidence = np.arange(20) % 3, np.arange(20) % 4 % 3, np.full(20, 0.9)
    task = Multiclass(classes=("a", "b", "c"), truth=truth, predicted=called, scores=(), confidence=confidence)
    settings = Settings(Intervals(), bands={}, prevalences=(), least_rows=10, is_strict=False, has_paired_tests=False)
    got = assess_several_classes("m", Sample(task, Design(20)), settings).result.metrics
    assert got["ece"].value == approx(0.9 - np.mean(truth == called)) and "brier" not in got


def test_a_class_of_one_row_in_a_level_does_not_blow_up_the_gap_in_mean_auc():
    truth, p = simulated(1200, 60)
    place_in_class = pd.Series(truth).groupby(truth).cumcount().to_numpy()
    is_north = place_in_class < np.where(truth == 0, 1, 10)
    (gap,) = (gap for gap in evaluate(truth, p, groups={"site": is_north}).gaps if gap.metric == "auc")
    aucs = [metrics.roc_auc_score(truth[rows], p[rows], multi_class="ovr") for rows in (is_north, ~is_north)]
    assert gap.difference.value == approx(abs(aucs[0] - aucs[1]))
    # No wider than the exact intervals of two proportions over the same rows, laid end to end.
    low, high = proportion_confint(np.multiply(aucs, 591), 591, method="beta")
    assert gap.difference.low < 0 < gap.difference.high < gap.difference.low + sum(high - low)
