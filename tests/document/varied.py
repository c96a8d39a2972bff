"""Small simulated studies that between them bring out most of what a report can say. No figure is drawn."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

import reportlib
from reportlib.document.assemble import assemble
from reportlib.document.blocks import Bullets, Figure, Heading, Paragraph, Table
from reportlib.document.context import Context

ROWS = 360
GRADES = ["Absent", "Low", "Medium", "High"]


@cache
def cases():
    random = np.random.default_rng(4)
    risk = random.normal(-0.5, 1.6, ROWS)
    ill = random.random(ROWS) < expit(risk)
    data = pd.DataFrame({"id": range(ROWS), "y": ill.astype(int), "age": random.integers(20, 80, ROWS)})
    for name, noise in {"a": 0.5, "b": 1.2, "c": 2}.items():
        data[name] = expit(risk + random.normal(0, noise, ROWS))
    data["perfect"] = np.where(ill, 0.6, 0.1) + random.random(ROWS) / 4
    data["site"] = random.choice(["North", "South"], ROWS)
    data["sex"] = random.choice(["female", "male", "Male"], ROWS)
    data["ward"] = random.integers(0, 40, ROWS)
    data["weight"] = random.lognormal(0, 0.4, ROWS)
    data["day"] = random.choice(["2024-01-10", "2024-02-10", "2024-03-10"], ROWS)
    data["read"] = np.where(abs(data["b"] - 0.5) < 0.08, "equivocal", (data["b"] > 0.5).astype(int).astype(str))
    data["gappy"] = data["a"].mask(data["id"] % 30 == 0)
    grade = np.where(ill, 2, 0) + random.integers(0, 2, ROWS)
    data["grade"] = np.take(GRADES, grade)
    for name, signal in {"p": 2, "q": 1}.items():
        scores = softmax(signal * np.eye(4)[grade] + random.normal(0, 1, (ROWS, 4)), axis=1)
        data[[f"{name}_{level}" for level in GRADES]] = scores
    for label in ("cough", "fever"):
        data[label] = (random.random(ROWS) < 0.4).astype(int)
        for name in "mn":
            data[f"{name}_{label}"] = expit(2 * data[label] - 1 + random.normal(0, 1, ROWS))
    return data


def _runs():
    data = cases()
    return pd.concat(
        [data.assign(seed=seed, a=data["a"] ** (1 + seed / 3) * 0.8 + data["c"] * seed / 20) for seed in range(3)]
    )


def _scored(*names):
    return [{"name": f"Model {name}", "score": name} for name in names]


TWO = {"truth": "y", "models": _scored("a", "b")}
BY_SITE = {"datasets": {"site": ["North", "South"]}}
SEVERAL = {"truth": "grade", "models": [{"name": name, "scores": f"{name}_{{class}}"} for name in "pq"]}
APART = [model | {"where": {"site": site}} for model, site in zip(_scored("a", "b"), ["North", "South"], strict=True)]
STUDIES = {
    "plain": TWO | {"threshold": 0.4, "prevalence": 0.1, "groups": ["sex"], "features": ["age"], "checklist": True},
    "tuned": TWO | {"threshold": "youden", "reference": "Model b", "margin": {"tpr": 0.05}, "slices": ["age"]},
    "exact": TWO | {"rate_interval": "exact", "auc_interval": "delong", "gates": ["gini >= 0.1"], "fold": "sex"},
    "survey": TWO | {"weight": "weight", "cluster": "ward", "groups": ["site"], "disclosure": "strict"},
    "cohorts": TWO | BY_SITE | {"threshold": {"sensitivity": 0.9}, "tune_on": "North", "time": {"day": "month"}},
    "runs": TWO | {"file": _runs, "id": "id", "run": "seed"},
    "unpaired": {"truth": "y", "models": APART, "paired": False},
    "twins": {"truth": "y", "models": [{"name": name, "score": "a"} for name in ("One", "Other")]},
    "perfect": {"truth": "y", "models": _scored("perfect", "a")},
    "unlabelled": BY_SITE | {"models": _scored("a"), "labelled": False, "groups": ["sex"]},
    "indeterminate": {"truth": "y", "abstain": ["equivocal"], "models": [{"name": "Reader", "predicted": "read"}]},
    "merged": {"truth": "grade", "positive": ["Medium", "High"], "negative": "rest", "models": _scored("a")},
    "dropped": {"truth": "y", "missing": "drop", "where": {"age": {"from": 30}}, "models": _scored("gappy")},
    "several": SEVERAL | {"groups": ["site"]},
    "labels": {
        "labels": ["cough", "fever"],
        "truth": "{label}",
        "models": [{"name": name, "score": f"{name}_{{label}}"} for name in "mn"],
    },
    "counts": {"file": None, "models": [{"name": "Dye", "counts": {"tp": 19, "fn": 7, "fp": 14, "tn": 103}}]},
    "summary alone": TWO | {"sections": ["summary", "methods"]},
    "matrices alone": TWO | {"sections": ["matrices", "methods"]},
}
STANDARD = {"intervals": "standard", "resamples": 200}
for _name in ("plain", "tuned", "survey", "cohorts", "runs", "unpaired", "perfect", "several", "labels"):
    STUDIES[f"{_name}, standard"] = STUDIES[_name] | STANDARD
for _preset in ("clinical", "credit", "fairness", "ml"):
    STUDIES[_preset] = STUDIES["plain"] | {"preset": _preset, "resamples": 200}
STUDIES["fairness"]["adverse"] = False


def config_of(name, **changes):
    config = {"file": cases, "unit": "patient"} | STUDIES[name] | changes
    rows = config.pop("file")
    return config | {"file": rows()} if rows else config


def written(name, **changes):
    """A study's results, and its document."""
    report = reportlib.build(config_of(name, **changes))
    return report, assemble(Context(report._audit, report._plan))


study = cache(written)


def text_of(paragraphs):
    return " ".join("".join(span.text for span in paragraph.spans) for paragraph in paragraphs)


def passages(blocks):
    """Every text of these blocks, with its kind: a paragraph's role, or caption, note, cell, alt or heading."""
    for block in blocks:
        if isinstance(block, Heading):
            yield "heading", block.text
        elif isinstance(block, Paragraph):
            yield block.role, text_of([block])
        elif isinstance(block, Bullets):
            for item in block.items:
                yield from ((block.role or kind, text) for kind, text in passages(item))
        elif isinstance(block, Figure):
            yield from (("caption", block.caption), ("alt", block.alt))
        elif isinstance(block, Table):
            yield from (("caption", block.caption), ("note", block.note))
            for row in (*block.head, *block.rows, *block.foot):
                yield from (("cell", " ".join([cell.text, *cell.notes])) for cell in row)
