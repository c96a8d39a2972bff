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
        own = random.normal(size=(rows, *shape))
        return (own + random.normal(size=own.shape)[cluster]) / 2**0.5 if clustered else own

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
            data |= {f"{model}{k}": own for k, own in enumerate(softmax(shift * seen + np.log([0.5, 0.3, 0.2]), 1).T)}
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
    tpr, fpr, x = tp / (tp + fn), fp / (fp + tn), logit(np.clip(p, 1e-6, 1 - 1e-6))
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


def audit(setting, models, **more):
    def model(name, data, column, **keys):
        scores = {"score": column} if setting.prevalence else {"scores": {k: f"{column}{k}" for k in range(3)}}
        return {"name": name, "file": data, **scores, **keys}

    design = {"weighted": {"weight": "weight"}, "clustered": {"cluster": "cluster"}}.get(setting.design, {})
    config = {"truth": "y", "models": [model(*own[:3], **dict(own[3:])) for own in models], **design, **more}
    return reportlib.build(config | ({"threshold": threshold_of(setting)} if setting.prevalence else {}))


def simulate(setting, repeats):
    """For each interval the share that held the truth, and for each test the share of false positives."""
    random = np.random.default_rng([DESIGNS.index(setting.design), setting.rows, int(1000 * setting.auc)])
    truth, by_class = population_of(setting._replace(design="tied" if setting.design == "tied" else "plain", rows=0))
    outcomes = defaultdict(list)

    def record(name, value, low, high):
        outcomes[name].append(low is None or low - 1e-9 <= value <= high + 1e-9)  # undefined claims nothing

    for _ in range(repeats):
        data, other = draw(setting, setting.rows, random), draw(setting, setting.rows, random)
        if not setting.prevalence and min(np.bincount(own["y"], minlength=3).min() for own in (data, other)) == 0:
            continue
        paired = audit(setting, [("a", data, "a"), ("b", data, "b")], groups="site", min_group_size=1, prevalence=0.1)
        tuned = [("c", other, "a", ("threshold", "youden"))] if by_class else []
        unpaired = audit(setting, [("a", data, "a"), ("b", other, "a"), *tuned], paired=False)
        for model in (*paired.models, unpaired.models[1]):
            estimates = dict(model.metrics)
            if model.at_prevalence:
                estimates["PPV at 10% prevalence"] = model.at_prevalence[0].metrics["ppv"]
                estimates["net benefit"] = model.net_benefit[19]
            for key in truth.keys() & estimates.keys():
                record(key + " (three classes)" * (not by_class), truth[key], estimates[key].low, estimates[key].high)
        for kind, report in (("paired", paired), ("unpaired", unpaired)):
            for key, own in report.comparisons[0].metrics.items():
                record(f"{kind} difference in {key}", 0, own.low, own.high)
                outcomes[f"test: {kind} {key}"].append(own.p is not None and own.p < 0.05)
        for gap in paired.models[0].gaps:
            record("largest gap of 8 groups", 0, gap.difference.low, gap.difference.high)
        outcomes["test: group_gap finding"].append(paired.models[0].clear_gap is not None)
        if tuned and (model := unpaired.models[2]).threshold is not None:
            for key, scores in zip(("tpr", "fpr"), by_class, strict=True):
                own = model.cross_validated.metrics[key]
                record(
                    f"cross-validated {key}", 1 - scores.searchsorted(model.threshold) / scores.size, own.low, own.high
                )
    return {name: np.mean(own) for name, own in outcomes.items()}


def main():
    repeats, every = int(sys.argv[1]) if sys.argv[1:] else 1000, sorted(settings(), key=lambda own: own[2:])
    with ProcessPoolExecutor() as pool:
        results = dict(zip(every, pool.map(simulate, every, itertools.repeat(repeats), chunksize=6), strict=True))
    print(
        f"{len(every)} settings, {repeats} samples each.\n\n| | Mean | Worst: {' | '.join(DESIGNS)} "
        f"|\n|---|{'--:|' * 5}"
    )
    misses = []
    for name in sorted(
        {name for own in results.values() for name in own}, key=lambda name: (name[:5] == "test:", name)
    ):
        shares = {setting: 100 * own[name] for setting, own in results.items() if name in own}
        worst, is_miss = (max, (7.001).__lt__) if name.startswith("test:") else (min, (91.999).__gt__)
        cells = [worst(share for setting, share in shares.items() if setting.design == design) for design in DESIGNS]
        print(f"| {name} | {np.mean([*shares.values()]):.1f} | {' | '.join(f'{own:.1f}' for own in cells)} |")
        misses += [f"{name}: {share:.1f} in {tuple(setting)}" for setting, share in shares.items() if is_miss(share)]
    print(f"\n{len(misses)} short of 92% coverage or past 7% false positives:", *misses, sep="\n")


if __name__ == "__main__":
    main()
