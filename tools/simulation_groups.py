"""How often the findings on groups are raised, on sound data and on planted faults: `make simulation-groups`.

Every trial is a whole build on simulated rows, with a prevalence near 0.3 and an AUC near 0.8. An argument sets the
number of sound trials; a fault gets half as many.
"""

import sys

import numpy as np
from scipy.special import expit

import reportlib

TRIALS = 200
CODES = ("group_gap", "miscalibrated", "low_impact_ratio")
SHARES = {"sex": [0.5, 0.5], "region": [0.5, 0.3, 0.15, 0.04, 0.01], "site": [0.2] + [0.8 / 7] * 7}
GROUPS = ["sex", "region", "site", ["sex", "region"]]
CLUSTER = 10


def sound_rows(random, rows, design):
    """Two calibrated models, of which the first sees more. No column bears on the outcome or on a score."""
    seen_by_both, seen_by_one = random.normal(0, [[1.1], [0.8]], (2, rows))
    data = {name: random.choice(len(shares), rows, p=shares) for name, shares in SHARES.items()}
    chance = random.random(rows)
    if design == "clusters":
        data["cluster"] = cluster = np.arange(rows) // CLUSTER
        seen_by_both = (seen_by_both + random.normal(0, 1.1, rows)[cluster]) / np.sqrt(2)
        chance = np.where(random.random(rows) < 0.5, chance[cluster * CLUSTER], chance)
        data["site"] = data["site"][cluster]
    elif design == "weights":
        data["weight"] = random.lognormal(0, 0.7, rows)
    data["log_odds"] = seen_by_both + seen_by_one - 1.1
    nodes, weights = np.polynomial.hermite_e.hermegauss(20)
    data["b"] = expit(np.add.outer(seen_by_both - 1.1, 0.8 * nodes)) @ (weights / weights.sum())
    data["a"] = expit(data["log_odds"])
    data["y"] = chance < data["a"]
    data["cohort"] = np.where(np.arange(rows) < rows // 2, "first", "second")
    return data


def findings(data, models, **keys):
    """The findings on groups, of one build."""
    config = {"file": data, "truth": "y", "groups": GROUPS, "threshold": 0.3, **keys}
    report = reportlib.build(config | {"models": [{"name": name, "score": name} for name in models]})
    return [finding for finding in report.findings if finding.code in CODES and finding.column]


def false_alarm(random, rows, design):
    """Whether any is raised for two models on two data sets of this many rows."""
    keys = {"weights": {"weight": "weight"}, "clusters": {"cluster": "cluster"}, "no truth": {"labelled": False}}
    data = sound_rows(random, 2 * rows, design)
    return bool(findings(data, "ab", datasets={"cohort": ["first", "second"]}, **keys.get(design, {})))


def is_found(random, rows, fault):
    """Whether the right one is raised for a fault in the site that holds a fifth of the rows."""
    data = sound_rows(random, rows, "plain")
    planted = data["site"] == 0
    if fault == "uninformative":
        data["a"][planted] = random.permutation(data["a"][planted])
    else:
        data["a"][planted] = expit(data["log_odds"][planted] - 0.5)
    on_site = [finding for finding in findings(data, "a") if finding.column == "site"]
    if fault == "uninformative":
        return any(finding.code == "group_gap" and "AUC" in finding.message for finding in on_site)
    return any(finding.code == "miscalibrated" for finding in on_site)


def print_row(trial, kind, trials):
    """One row of the manual's table."""
    cells = []
    for rows in (1000, 6000):
        raised = sum(trial(np.random.default_rng([seed, rows]), rows, kind) for seed in range(trials))
        cells.append(f"{100 * raised / trials:.1f}")
    print(f"| {kind} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else TRIALS
    for fault in ("uninformative", "log odds 0.5 too low"):
        print_row(is_found, fault, trials // 2)
    for design in ("plain", "weights", "clusters", "no truth"):
        print_row(false_alarm, design, trials)
