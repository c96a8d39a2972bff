"""How often intervals hold the truth and tests cry wolf, in simulation: `make simulation`, or simulation.py [REPEATS].

Scores are binormal. The truth comes from scikit-learn and statsmodels on a large draw from the same population.
"""

import itertools
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import NamedTuple

import numpy as np
import statsmodels.api as sm
from scipy.special import expit, logit, ndtri, softmax
from sklearn import metrics

import reportlib

POPULATION = 1_500_000
CLUSTER = 10
DESIGNS = ("plain", "tied", "weighted", "clustered")
SIZES = ((20, 0.5), (60, 0.5), (200, 0.5), (200, 0.05), (1000, 0.025), (1000, 0.5))  # rows, prevalence


class Setting(NamedTuple):
    design: str
    rows: int
    prevalence: float  # 0 stands for three classes
    auc: float


def settings():
    for design, (rows, prevalence), auc in itertools.product(DESIGNS, (*SIZES, (60, 0), (300, 0)), (0.7, 0.9, 0.99)):
        if design != "clustered" or rows >= 20 * CLUSTER:
            yield Setting(design, rows, prevalence, auc)


def draw(setting, rows, random):
    """Two equally good models, a and b, whose errors correlate. In a cluster, half the variance is shared."""
    clustered = setting.design == "clustered"
    cluster = np.arange(rows) // CLUSTER

    def normal(*shape):
        single = random.normal(size=(rows, *shape))
        return (single + random.normal(size=single.shape)[cluster]) / 2**0.5 if clustered else single

    shift = 2**0.5 * ndtri(setting.auc)
    cuts = [1 - setting.prevalence] if setting.prevalence else [0.5, 0.8]
    truth = np.searchsorted(ndtri(cuts), normal())
    data = {"y": truth, "site": random.integers(8, size=rows)[cluster if clustered else np.arange(rows)]}
    signal = truth[:, None] == ([1] if setting.prevalence else [0, 1, 2])
    common = normal(signal.shape[1])
    for model in "ab":
        seen = shift * (signal - 0.5) + (common + normal(signal.shape[1])) / 2**0.5
        if setting.design == "tied":
            seen = np.clip(np.round(seen), -2, 2)
        if setting.prevalence:
            data[model] = expit(shift * seen[:, 0] + logit(setting.prevalence))
        else:
            data |= {
                f"{model}{k}": column for k, column in enumerate(softmax(shift * seen + np.log([0.5, 0.3, 0.2]), 1).T)
            }
    return data | {"weight": random.lognormal(0, 0.7, rows), "cluster": cluster}


@cache
def population_of(setting):
    """The true values, and the sorted scores of each class. Weights and clusters change neither."""
    data = draw(setting, POPULATION, np.random.default_rng(0))
    return true_values(setting, data), [np.sort(data["a"][data["y"] == k]) for k in (1, 0) if setting.prevalence]


def true_values(setting, data):
    y = data["y"]
    p = data["a"] if setting.prevalence else np.column_stack([data[f"a{k}"] for k in range(3)])
    called = p >= threshold_of(setting) if setting.prevalence else p.argmax(axis=1)
    values = {
        "accuracy": metrics.accuracy_score(y, called),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, called),
        "mcc": metrics.matthews_corrcoef(y, called),
        "kappa": metrics.cohen_kappa_score(y, called),
        "auc": metrics.roc_auc_score(y, p, multi_class="ovr"),
        "brier": metrics.brier_score_loss(y, p),
        "log_loss": metrics.log_loss(y, p),
    }
    if not setting.prevalence:
        hand_till = metrics.roc_auc_score(y, p, multi_class="ovo")
        return values | {"auc_hand_till": hand_till, "macro_f1": metrics.f1_score(y, called, average="macro")}
    (tn, fp), (fn, tp) = metrics.confusion_matrix(y, called)
    tpr, fpr, x = tp / (tp + fn), fp / (fp + tn), logit(p)
    binomial = sm.families.Binomial()
    return values | {
        "tpr": tpr,
        "tnr": 1 - fpr,
        "ppv": tp / (tp + fp),
        "npv": tn / (tn + fn),
        "f1": metrics.f1_score(y, called),
        "lr_positive": tpr / fpr,
        "lr_negative": (1 - tpr) / (1 - fpr),
        "dor": tp * tn / (fp * fn),
        "average_precision": metrics.average_precision_score(y, p),
        "partial_auc": metrics.roc_auc_score(y, p, max_fpr=0.2),
        "observed_expected": y.sum() / p.sum(),
        "calibration_intercept": sm.GLM(y, np.ones(y.size), binomial, offset=x).fit().params[0],
        "calibration_slope": sm.GLM(y, sm.add_constant(x), binomial).fit().params[1],
        "net benefit": np.mean((p >= 0.2) * np.where(y, 1, -0.25)),
        "PPV at 10% prevalence": tpr / (tpr + 9 * fpr),
    }


def threshold_of(setting):
    return setting.prevalence * 0.999  # clear of the ties


def model(setting, name, data, column):
    scores = {"score": column} if setting.prevalence else {"scores": {k: f"{column}{k}" for k in range(3)}}
    return {"name": name, "file": data, **scores}


def audit(setting, models, **more):
    design = {"weighted": {"weight": "weight"}, "clustered": {"cluster": "cluster"}}.get(setting.design, {})
    config = {"truth": "y", "models": models, **design, **more}
    return reportlib.build(config | ({"threshold": threshold_of(setting)} if setting.prevalence else {}))


def holds(estimate, value):
    """An undefined interval claims nothing, and so holds any value."""
    return estimate.low is None or estimate.low - 1e-9 <= value <= estimate.high + 1e-9


def of_measures(result, truth):
    estimates = dict(result.metrics)
    if result.at_prevalence:
        estimates["PPV at 10% prevalence"] = result.at_prevalence[0].metrics["ppv"]
        estimates["net benefit"] = result.net_benefit[19]
    suffix = " (three classes)" if "macro_f1" in truth else ""
    for key in truth.keys() & estimates.keys():
        yield key + suffix, holds(estimates[key], truth[key])


def of_comparison(kind, report):
    for key, difference in report.comparisons[0].metrics.items():
        yield f"{kind} difference in {key}", holds(difference, 0)
        yield f"test: {kind} {key}", difference.p is not None and difference.p < 0.05


def of_tuned_threshold(result, by_class):
    for key, scores in zip(("tpr", "fpr"), by_class, strict=True):
        true_rate = 1 - scores.searchsorted(result.threshold) / scores.size
        yield f"cross-validated {key}", holds(result.cross_validated.metrics[key], true_rate)


def trial(setting, data, other):
    """On two samples: whether each interval held the truth, and whether each test gave a false positive."""
    truth, by_class = population_of(setting._replace(design="tied" if setting.design == "tied" else "plain", rows=0))
    first = model(setting, "a", data, "a")
    paired = audit(setting, [first, model(setting, "b", data, "b")], groups="site", min_group_size=1, prevalence=0.1)
    tuned = [model(setting, "c", other, "a") | {"threshold": "youden"}] if by_class else []
    unpaired = audit(setting, [first, model(setting, "b", other, "a"), *tuned], paired=False)
    for result in (*paired.models, unpaired.models[1]):
        yield from of_measures(result, truth)
    yield from of_comparison("paired", paired)
    yield from of_comparison("unpaired", unpaired)
    for gap in paired.models[0].gaps:
        yield "largest gap of 8 groups", holds(gap.difference, 0)
    yield "test: group_gap finding", any(finding.code == "group_gap" for finding in paired.findings)
    if tuned and unpaired.models[2].threshold is not None:
        yield from of_tuned_threshold(unpaired.models[2], by_class)


def simulate(setting, repeats):
    """For each interval the share that held the truth, and for each test the share of false positives."""
    random = np.random.default_rng([DESIGNS.index(setting.design), setting.rows, int(1000 * setting.auc)])
    outcomes = defaultdict(list)
    for _ in range(repeats):
        samples = draw(setting, setting.rows, random), draw(setting, setting.rows, random)
        if not setting.prevalence and any(np.unique(sample["y"]).size < 3 for sample in samples):
            continue
        for name, outcome in trial(setting, *samples):
            outcomes[name].append(outcome)
    return {name: np.mean(seen) for name, seen in outcomes.items()}


def is_test(name):
    return name.startswith("test:")


def falls_short(name, percent):
    return round(percent, 3) > 7 if is_test(name) else round(percent, 3) < 92


def main():
    repeats = int(sys.argv[1]) if sys.argv[1:] else 1000
    every = sorted(settings(), key=lambda setting: setting[2:])
    with ProcessPoolExecutor() as pool:
        results = dict(zip(every, pool.map(simulate, every, itertools.repeat(repeats), chunksize=6), strict=True))
    print(f"{len(every)} settings, {repeats} samples each.\n")
    print(f"| | Mean | Worst: {' | '.join(DESIGNS)} |\n|---|{'--:|' * 5}")
    misses = []
    for name in sorted(set().union(*results.values()), key=lambda name: (is_test(name), name)):
        percents = {setting: 100 * shares[name] for setting, shares in results.items() if name in shares}
        worst = max if is_test(name) else min
        cells = [worst(percents[setting] for setting in percents if setting.design == design) for design in DESIGNS]
        print(f"| {name} | {np.mean([*percents.values()]):.1f} | {' | '.join(f'{cell:.1f}' for cell in cells)} |")
        for setting, percent in percents.items():
            if falls_short(name, percent):
                misses.append(f"{name}: {percent:.1f} in {tuple(setting)}")
    print(f"\n{len(misses)} short of 92% coverage or past 7% false positives:", *misses, sep="\n")


if __name__ == "__main__":
    main()
