"""How often a whole audit finds a planted defect, and how often it cries wolf: `make simulation-findings`.

Each trial is one build of two data sets of equal size, with two group columns and four columns to slice by.
"""

import itertools
import sys
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri

import reportlib

SIZES = (1500, 3000, 6000)  # rows in both data sets together
PLANTED_TRIALS, SOUND_TRIALS = 100, 300
PREVALENCE, AUC, DECAYED_AUC = 0.3, 0.8, 0.7
CONFIG = {
    "truth": "y",
    "id": "id",
    "groups": ["region", "sex"],
    "slices": ["length", "source", "hour", "device"],
    "models": [{"name": "model", "score": "p", "threshold": PREVALENCE}],
}


class Defect(NamedTuple):
    description: str
    code: str
    column: str | None = None


DEFECTS = {
    "blind group": Defect("Uninformative scores in a group with 25% of the rows", "group_gap", "region"),
    "high group": Defect("Twice the odds in that group's scores", "miscalibrated", "region"),
    "decay": Defect(f"An AUC of {DECAYED_AUC} in the later data set", "performance_drop"),
    "shift": Defect("Later scores higher by 0.6 standard deviations", "score_shift"),
    "shared": Defect("1% of the later ids in the first data set too", "datasets_overlap"),
    "slice": Defect("Uninformative scores in 10% of the rows, picked by two columns", "weak_slice"),
}


def separation(auc):
    return 2**0.5 * ndtri(auc)


def data_set(rows, is_later, defect, random):
    """A calibrated model's binormal scores, unless the defect spoils them."""
    data = {
        "y": random.random(rows) < PREVALENCE,
        "id": np.arange(rows) + is_later * rows,
        "region": random.choice(["north", "south", "east", "west"], rows),
        "sex": random.choice(["female", "male"], rows),
        "length": random.random(rows),
        "source": random.choice(["chat", "mail", "voice"], rows),
        "hour": random.integers(24, size=rows),
        "device": random.choice(["desk", "phone"], rows),
    }
    in_group, in_slice = data["region"] == "west", (data["source"] == "voice") & (data["length"] < 0.3)
    blind = {"blind group": in_group, "slice": in_slice}.get(defect, np.zeros(rows, bool))
    seen_as = np.where(blind, random.random(rows) < PREVALENCE, data["y"])
    distance = separation(DECAYED_AUC if is_later and defect == "decay" else AUC)
    log_odds = distance * (distance * (seen_as - 0.5) + random.normal(size=rows)) + logit(PREVALENCE)
    if defect == "high group":
        log_odds += np.log(2) * in_group
    if is_later and defect == "shift":
        log_odds += 0.6 * log_odds.std()
    if is_later and defect == "shared":
        data["id"][: rows // 100] -= rows
    return data | {"p": expit(log_odds)}


def findings_of(rows, defect, random):
    datasets = [
        {"name": name, "file": data_set(rows // 2, is_later, defect, random)}
        for is_later, name in enumerate(["first", "later"])
    ]
    return reportlib.build(CONFIG | {"datasets": datasets}).findings


def is_raised(defect, findings):
    return any(finding.code == defect.code and defect.column in (None, finding.column) for finding in findings)


def found(rows, name):
    """The percentage of trials with that defect in which its finding is raised."""
    random = np.random.default_rng([rows, list(DEFECTS).index(name)])
    return 100 * np.mean([is_raised(DEFECTS[name], findings_of(rows, name, random)) for _ in range(PLANTED_TRIALS)])


def false_alarms(rows):
    """On sound data, the percentage of trials with each defect's code, and last with any warning at all."""
    random, raised = np.random.default_rng(rows), []
    for _ in range(SOUND_TRIALS):
        findings = findings_of(rows, None, random)
        codes = [is_raised(defect._replace(column=None), findings) for defect in DEFECTS.values()]
        raised.append([*codes, any(finding.severity != "note" for finding in findings)])
    return 100 * np.mean(raised, axis=0)


def main():
    sizes = [int(size) for size in sys.argv[1:]] or SIZES
    with ProcessPoolExecutor() as pool:
        alarms = pool.map(false_alarms, sizes)
        power = {case: pool.submit(found, *case) for case in itertools.product(sizes, DEFECTS)}
        worst = np.max(list(alarms), axis=0)
        print("| Defect | Finding |", *(f"{rows:,} rows |" for rows in sizes), "False alarms |")
        print("|---|---|" + "--:|" * (len(sizes) + 1))
        for (name, defect), alarm in zip(DEFECTS.items(), worst[:-1], strict=True):
            cells = [f"{power[rows, name].result():.0f} |" for rows in sizes]
            print(f"| {defect.description} | `{defect.code}` |", *cells, f"{alarm:.1f} |")
        print("| None | Any warning |", *("|" for _ in sizes), f"{worst[-1]:.1f} |")


if __name__ == "__main__":
    main()
