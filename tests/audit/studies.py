"""Simulated studies, and their measures by brute force."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

import reportlib

CLASSES = {name: name for name in ("x", "w", "z")}


def cases(seed, rows=200, separation=1.5, move=0.0, first_id=0, **columns):
    """Two models' scores for the truth y, and one model's for the three classes in kind."""
    random = np.random.default_rng(seed)
    truth, kind = random.random(rows) < 0.4, random.integers(3, size=rows)
    frame = pd.DataFrame({"id": first_id + np.arange(rows), "y": truth.astype(int), "kind": np.array([*CLASSES])[kind]})
    for model in "ab":
        frame[model] = expit(separation * (truth - 0.5) + random.normal(move, 1, rows))
    frame[[*CLASSES]] = softmax(separation * np.eye(3)[kind] + random.normal(size=(rows, 3)), axis=1)
    return frame.assign(
        weight=random.lognormal(0, 0.5, rows),
        count=random.integers(1, 4, rows),
        site=frame.id // 5,
        sex=random.choice(["female", "male"], rows),
        **columns,
    )


def cohorts(seed=0, **later):
    parts = cases([seed, 0], cohort="dev"), cases([seed, 1], 150, first_id=1000, cohort="test", **later)
    return pd.concat(parts, ignore_index=True)


def repeated(frame, runs=3, noise=0.1):
    """The same cases in each run, with other scores."""
    random = np.random.default_rng(runs)
    parts = []
    for run in range(1, runs + 1):
        part = frame.assign(seed=run)
        part[["a", "b", *CLASSES]] **= np.exp(noise * random.normal(size=(len(frame), 5)))
        parts.append(part)
    return pd.concat(parts, ignore_index=True)


def report_of(data, models="a", output="out", **config):
    """report.json, for models that are named after their scores' columns or given in full."""
    models = [{"name": model, "score": model} if isinstance(model, str) else model for model in models]
    config = {"file": data, "truth": "y", "models": models, "formats": "json", **config}
    reportlib.build({key: value for key, value in config.items() if value is not None}, output)
    return json.loads(Path(output, "report.json").read_text("utf-8"))


def value(result, metric):
    return result["metrics"][metric]["value"]


def codes(report):
    return [finding["code"] for finding in report["findings"]]


def psi_of_counts(first, later):
    first, later = np.asarray(first, float), np.asarray(later, float)
    occurs = first + later > 0
    a, b = (np.where(counts > 0, counts, 0.5)[occurs] / counts.sum() for counts in (first, later))
    return ((b - a) * np.log(b / a)).sum()


def psi(first, later):
    edges = np.unique(np.quantile(first, np.arange(1, 10) / 10, method="averaged_inverted_cdf"))
    return psi_of_counts(*(np.bincount(np.searchsorted(edges, scores), minlength=10) for scores in (first, later)))
