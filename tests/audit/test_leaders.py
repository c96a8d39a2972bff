import re
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit
from scipy.stats import norm

import reportlib
from tests.audit.test_comparisons import delong
from tests.support import Page, build_for_text, page_text, simulate, wins


def field(seed, separations, rows=400):
    random = np.random.default_rng(seed)
    truth, shared = random.random(rows) < 0.4, random.normal(size=rows)
    scores = [expit(gap * (truth - 0.5) + shared + random.normal(size=rows)) for gap in separations]
    data = {f"m{number}": score for number, score in enumerate(scores)}
    return {"file": data | {"y": truth}, "truth": "y", "models": [{"name": name, "score": name} for name in data]}


def places(report):
    return [(leader.name, leader.metric, leader.place) for leader in report.leaders]


@pytest.mark.parametrize("seed", range(3))
def test_the_best_of_twelve_is_tested_against_all_at_bonferronis_level(seed):
    config = field(seed, np.linspace(0.5, 2.5, 12))
    tables = {f"m{number}": wins(config["file"]["y"], config["file"][f"m{number}"]) for number in range(12)}
    best, *rivals = sorted(tables, key=lambda name: -tables[name].mean())
    gaps = {name: tables[best] - tables[name] for name in rivals}
    close = [name for name, gap in gaps.items() if 2 * norm.sf(gap.mean() / delong(gap)) * 11 >= 0.05]
    assert 0 < len(close) < 11
    assert [leader.name for leader in reportlib.build(config).leaders] == [best, *close]


def test_the_page_names_every_leader():
    config = field(1, [0.2] * 3 + [2.5] * 9) | {"sections": ["summary", "comparisons"]}
    names, text = [leader.name for leader in reportlib.build(config).leaders], page_text(config)
    assert len(names) == 9 and "cannot be told apart from 8 other models" in text and "not tested" not in text
    assert f"cannot be told apart from {', '.join(names[1:-1])} and {names[-1]}" in text


def with_rule(called, truth, score, **config):
    models = [{"name": "Model", "score": "p", **config}, {"name": "Rule", "predicted": "rule"}]
    return {"file": {"y": truth, "p": score, "rule": called}, "truth": "y", "models": models, "sections": ["summary"]}


def test_a_model_with_no_scores_that_leads_opens_the_report():
    truth, score, _ = simulate(1)
    config = with_rule(truth ^ (np.arange(300) % 20 == 0), truth, score)
    assert places(reportlib.build(config)) == [("Rule", "accuracy", "best")]
    text = page_text(config)
    assert "Rule has the highest accuracy, 0.950" in text and "In accuracy it is clearly ahead of Model" in text
    assert f"Of the models with scores, Model has the highest AUC, {wins(truth, score).mean():.3f}" in text


def test_never_calling_the_rare_class_does_not_lead_but_is_mentioned():
    random = np.random.default_rng(0)
    truth = random.random(600) < 0.05
    config = with_rule(np.arange(600) == truth.argmax(), truth, expit(2 * truth - 0.7 + random.normal(size=600)))
    assert places(reportlib.build(config)) == [("Model", "auc", "best"), ("Rule", "accuracy", "ahead")]
    assert "In accuracy it is clearly behind Rule." in page_text(config)


def test_a_poor_rule_is_clearly_behind_a_tuned_model():
    truth, score, _ = simulate(3)
    report = reportlib.build(with_rule(np.arange(300) % 2 == 0, truth, score, threshold="youden"))
    assert places(report) == [("Model", "auc", "best")]


def test_a_model_that_was_not_tested_stays_among_the_leaders():
    config = field(0, [2.5, 0.5]) | {"sections": ["summary", "comparisons"]}
    config["models"].append({"name": "Paper", "counts": {"tp": 5, "fn": 5, "fp": 5, "tn": 5}})
    assert places(reportlib.build(config)) == [("m0", "auc", "best"), ("Paper", "accuracy", "untested")]
    assert "was not tested against Paper" in page_text(config)


def test_each_data_set_has_its_own_leaders():
    config = field(0, [3, 0.3], rows=600)
    data, is_later = config["file"], np.arange(600) >= 300
    data["m0"], data["m1"] = np.where(is_later, data["m1"], data["m0"]), np.where(is_later, data["m0"], data["m1"])
    data["site"] = np.where(is_later, "Away", "Home")
    config |= {"datasets": {"site": ["Home", "Away"]}, "sections": ["summary"]}
    assert [(one.name, one.dataset) for one in reportlib.build(config).leaders] == [("m0", "Home"), ("m1", "Away")]
    assert "On Away, m1 has the highest AUC" in page_text(config)


@pytest.mark.parametrize("seed", range(16))
def test_the_words_claim_no_more_than_the_table_beside_them(seed, tmp_path):
    """Small samples, where a test and its interval can disagree, and models that lack some measures."""
    random = np.random.default_rng(seed)
    rows = int(random.integers(15, 90))
    config = field(seed, random.uniform(0, 4, 2 + seed % 2), rows) | {"sections": ["comparisons"], "formats": ["html"]}
    config["file"] |= {"w": random.lognormal(0, 1, rows), "c": np.arange(rows) // 3, "rule": config["file"]["m0"] > 0.3}
    config |= [{}, {"weight": "w"}, {"cluster": "c"}, {"paired": False}][seed // 2 % 4]
    config["models"][0] |= {"threshold": "youden"} if seed % 3 == 0 else {}
    if seed >= 8:
        config["models"][-1] = {"name": config["models"][-1]["name"], "predicted": "rule"}
    build_for_text(config, tmp_path)
    page = Page((tmp_path / "index.html").read_text("utf-8"))
    head, *body = page.tables[0]
    cells = {
        (*re.findall(r"m\d", row[0]), title.strip().lower()): cell.replace("\u2060", "").replace("−", "-")
        for row in body
        for title, cell in zip(head[1:], row[1:], strict=True)
    }

    def lead(winner, loser, measure):
        pair = (winner, loser) if (winner, loser, measure) in cells else (loser, winner)
        sign = (1 if pair[0] == winner else -1) * (-1 if measure == "brier score" else 1)
        bounds = re.search(r"(\S+) to (\S+)", cells[*pair, measure]).groups()
        return min(sign * float(bound) for bound in bounds)

    text = " ".join(page.text.split())
    best = re.search(r"(m\d) (?:has|shares) the highest", text)[1]
    standings = re.findall(r"In ([\w ]+) it ([^.]+)\.", text)
    for measure, verdict in standings:
        ahead = re.match(r"is clearly ahead of (.+?)(?: but |, (?!m)|$)", verdict)
        assert all(lead(best, rival, measure.lower()) > 0 for rival in re.findall(r"m\d", ahead[1] if ahead else ""))
    assert standings


def test_several_classes_lead_with_accuracy():
    random = np.random.default_rng(2)
    truth = random.integers(0, 3, 300)
    data = {"y": truth} | {
        name: np.where(random.random(300) < skill, truth, 0) for name, skill in (("a", 0.3), ("b", 0.8))
    }
    report = reportlib.build({"file": data, "truth": "y", "models": [{"name": n, "predicted": n} for n in "ab"]})
    assert places(report) == [("b", "accuracy", "best")]
    assert report.comparisons[0].metrics["accuracy"].value == approx(
        np.mean(data["a"] == truth) - np.mean(data["b"] == truth)
    )


def table_under(heading, config):
    build_for_text(config | {"formats": "html", "sections": ["comparisons"]}, "out")
    page = Page(Path("out/index.html").read_text("utf-8"))
    assert heading in page.text
    return next(table for table in page.tables if len(table[0]) == 2)


@pytest.mark.parametrize("keys", [{}, {"reference": "m3", "margin": {"auc": 0.05}}])
def test_many_models_get_a_table_of_differences_from_the_best(keys):
    config = field(0, np.linspace(0.5, 2.5, 12)) | keys
    tables = {f"m{number}": wins(config["file"]["y"], config["file"][f"m{number}"]) for number in range(12)}
    best, *rivals = sorted(tables, key=lambda name: -tables[name].mean())
    head, *rows = table_under("Paired differences from the best model", config)
    assert head == ["Pair", "AUC"] and [row[0].split()[:3] for row in rows] == [[name, "−", best] for name in rivals]
    for name, (_, cell) in zip(rivals, rows, strict=True):
        gap = tables[name] - tables[best]
        value, low, high, p = map(float, re.findall(r"-?\d\.\d+", cell.replace("−", "-")))
        reach = norm.isf(0.025) * delong(gap)
        assert (value, low, high) == approx((gap.mean(), gap.mean() - reach, gap.mean() + reach), abs=6e-4)
        assert p == approx(min(2 * norm.sf(-gap.mean() / delong(gap)) * 11, 0.99), abs=6e-3)
        assert "inferior" not in cell


def test_six_models_are_compared_in_all_pairs_instead():
    assert "from the best" not in page_text(field(0, np.linspace(0.5, 2.5, 6)))


def test_a_lead_over_a_model_that_is_not_the_reference_has_its_test_shown():
    config = field(0, [1, 2.5, 0.5])
    tables = [wins(config["file"]["y"], config["file"][name]) for name in ("m1", "m2")]
    _, *rows = table_under("Paired differences from the best model", config | {"reference": "m0"})
    assert rows[-1][0].startswith("m2 − m1") and f"−{tables[0].mean() - tables[1].mean():.3f}" in rows[-1][1]
    assert "from the best" not in page_text(config | {"reference": "m1"})
