"""Simulated studies of rare outcomes, weak slices, unanswered rows, rows with no truth, and several labels."""

import numpy as np
import pandas as pd
from scipy.special import expit

from tests.report.studies import CLASSES, welds
from tests.report.study import Study


def rare_cracks(folder):
    """A scorecard for a rare class, which brings out the root and log axes. One model's scores have many ties."""
    random = np.random.default_rng(21)
    risk = random.normal(-4.3, 1.3, 1503)
    data = pd.DataFrame({"state": np.where(random.random(len(risk)) < expit(risk), "Cracked", "Sound")})
    data["boosting"] = expit(risk + random.normal(0, 0.4, len(risk)))
    data["points"] = expit((risk + random.normal(0, 0.9, len(risk))).round(1))
    config = {
        "models": [{"name": "Boosting", "score": "boosting"}, {"name": "Points", "score": "points"}],
        "threshold": 0.06,
        "risks": [0.01, 0.25],
        "sections": ["gains", "thresholds", "calibration"],
    }
    return Study(folder, CLASSES | config, data)


def weak_on_short_welds(folder):
    """A model that guesses on short laser welds."""
    random, risk, data = welds(seed=22, rows=1100)
    data["length"] = random.integers(20, 60, len(risk))
    data["method"] = random.choice(["arc", "laser"], len(risk))
    is_hard = (data["length"] < 36) & (data["method"] == "laser")
    data["risk"] = expit(np.where(is_hard, random.permutation(risk), risk))
    config = {"models": [{"name": "Network", "score": "risk"}], "slices": ["length", "method"]}
    return Study(folder, CLASSES | config | {"sections": ["summary", "slices"]}, data)


def unsure_inspector(folder):
    """Stored verdicts with a confidence. Some welds, the cracked ones more often, got no verdict."""
    random, risk, data = welds(seed=23, rows=270)
    data["risk"] = expit(risk + random.normal(0, 1, len(risk)))
    data["verdict"] = np.where(data["risk"] >= 0.5, "Cracked", "Sound")
    data.loc[random.random(len(risk)) < np.where(data["state"] == "Cracked", 0.2, 0.07), "verdict"] = "unsure"
    models = [{"name": "Inspector", "predicted": "verdict", "score": "risk"}]
    config = {"models": models, "abstain": ["unsure"], "sections": ["summary", "matrices", "coverage"]}
    return Study(folder, CLASSES | config, data)


def awaiting_inspection(folder):
    """One set of rows with no truth, by group."""
    _, risk, data = welds(seed=24, rows=340)
    data["risk"] = expit(risk + 1.3 * (data["plant"] == "West"))
    models = [{"name": "Network", "score": "risk", "threshold": 0.3}]
    config = {"models": models, "labelled": False, "unit": "weld", "groups": ["plant"], "adverse": False}
    return Study(folder, config | {"sections": ["summary", "thresholds", "groups"]}, data.drop(columns="state"))


def harder_on_one_plant(folder):
    """A fairness audit, with the plant in the middle as its reference."""
    random, risk, data = welds(seed=26, rows=900)
    data["risk"] = expit(risk + random.normal(0, 1, len(risk)) + data["plant"].map({"East": -1, "North": 0, "West": 2}))
    config = {"models": [{"name": "Network", "score": "risk"}], "groups": ["plant"], "judge_impact": True}
    config |= {"adverse": False, "reference_levels": {"plant": "North"}, "sections": ["summary"]}
    return Study(folder, CLASSES | config, data)


def several_flaws(folder):
    """Two models, each of which may give a weld any of three labels."""
    random, columns, labels = np.random.default_rng(25), {}, ["Crack", "Pore", "Slag"]
    for label, centre in zip(labels, (-1.0, -2.0, -0.2), strict=True):
        risk = random.normal(centre, 1.8, 190)
        columns[label] = (random.random(len(risk)) < expit(risk)).astype(int)
        for model, noise in (("camera", 0.6), ("sonar", 2.2)):
            columns[f"{model} {label}"] = expit(risk + random.normal(0, noise, len(risk)))
    models = [{"name": "Camera", "score": "camera {label}"}, {"name": "Sonar", "score": "sonar {label}"}]
    config = {"labels": labels, "truth": "{label}", "unit": "weld", "threshold": 0.4, "models": models}
    sections = ["summary", "labels", "roc", "comparisons", "matrices", "measures", "calibration"]
    return Study(folder, config | {"sections": sections}, pd.DataFrame(columns))


SPECIAL_STUDIES = (
    rare_cracks,
    weak_on_short_welds,
    unsure_inspector,
    awaiting_inspection,
    several_flaws,
    harder_on_one_plant,
)
