"""Coverage and false alarms across data sets, periods and runs: `make simulation-studies`, or this file with PARTs.

Scores are binormal, so every true value follows from the normal distribution. Shifts and findings come from whole
builds. Runs and the stability index call the statistics directly, as they need many more samples.
"""

import itertools
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtr, ndtri

import reportlib
from reportlib.stats import areas, compare, drift, rates, runs
from reportlib.stats.design import Design
from reportlib.stats.intervals import Intervals
from reportlib.stats.ranking import RocSteps, rank
from reportlib.stats.tally import tally

INTERVALS = Intervals()
PREVALENCE = 0.2
AUC = 0.8  # that of a sound model
SAMPLES, BUILDS, LONG_BUILDS = 1000, 500, 200
MONTHS = np.arange(24)
START = 14  # the place of the first month that a planted fall touches
CLUSTER = 10
NORMAL_GRID = ndtri((np.arange(20_000) + 0.5) / 20_000)


def separation(auc):
    """The distance between the classes' means that gives this AUC."""
    return 2**0.5 * ndtri(auc)


def risk(evidence):
    """Calibrated where the AUC is that of a sound model."""
    return expit(separation(AUC) * evidence + logit(PREVALENCE))


def draw(aucs, rows, random):
    """That many rows for each AUC, numbered by `part`."""
    part = np.repeat(np.arange(len(aucs)), rows)
    truth = random.random(part.size) < PREVALENCE
    evidence = separation(np.array(aucs))[part] * (truth - 0.5) + random.normal(size=part.size)
    return {"part": part, "y": truth, "p": risk(evidence)}


def build(data, **config):
    models = [{"name": "m", "score": "p"}]
    return reportlib.build({"file": data, "truth": "y", "threshold": PREVALENCE, "models": models, **config})


def covers(estimate, truth):
    """An undefined estimate claims nothing."""
    return estimate.low is None or estimate.low - 1e-9 <= truth <= estimate.high + 1e-9


def true_values(auc):
    half = separation(auc) / 2

    def excess_risk(intercept):
        positives, negatives = (expit(logit(risk(NORMAL_GRID + mean)) + intercept).mean() for mean in (half, -half))
        return PREVALENCE * positives + (1 - PREVALENCE) * negatives - PREVALENCE

    return {"auc": auc, "tpr": ndtr(half), "accuracy": ndtr(half), "calibration_intercept": brentq(excess_risk, -5, 5)}


def shifts(random, rows, later_auc):
    """Coverage of a later data set's difference from the first."""
    before, after = true_values(AUC), true_values(later_auc)
    for _ in range(BUILDS):
        shift = build(draw([AUC, later_auc], rows, random), datasets={"part": [0, 1]}).models[1].shift
        yield {key: covers(shift[key], after[key] - before[key]) for key in before}


def draw_runs(truth, shared_error, count, noise, random):
    """A model's runs. Each has its own separation, and a fifth of each error's variance is the run's."""
    distances = separation(AUC) + noise * random.normal(size=(count, 1))
    of_model, of_runs = random.normal(size=truth.size), random.normal(size=(count, truth.size))
    return distances * (truth - 0.5) + 0.6**0.5 * shared_error + 0.2**0.5 * (of_model + of_runs)


def measure_runs(truth, scores):
    """Each run's AUC and accuracy, and for each case its mean influence on the AUC and its share of right runs."""
    design = Design(truth.size)
    steps = [RocSteps(rank(truth, run, design, True)) for run in scores]
    aucs = [areas.auc(run, INTERVALS) for run in steps]
    accuracies = [rates.proportions(tally(truth, run > 0, design), INTERVALS, ["accuracy"]) for run in scores]
    influence = [np.mean(stratum, axis=0) for stratum in zip(*map(compare.row_influence, steps), strict=True)]
    return aucs, [run["accuracy"] for run in accuracies], influence, ((scores > 0) == truth).mean(axis=0)


def repeated_runs(random, rows, count, noise):
    """Coverage of a mean over runs, and false leads between two equal models."""
    true_auc, true_accuracy = ndtr(separation(AUC) / np.sqrt(np.array([2, 4]) + noise**2))
    for _ in range(SAMPLES):
        truth, shared_error = random.random(rows) < PREVALENCE, random.normal(size=rows)
        models = [measure_runs(truth, draw_runs(truth, shared_error, count, noise, random)) for _ in "ab"]
        aucs, accuracies, influences, right = zip(*models, strict=True)
        variance = compare.paired_variance(*influences, [Design(int(truth.sum())), Design(int((~truth).sum()))])
        auc_lead = compare.wald_difference(*map(runs.mean_over_cases, aucs), variance, np.inf, INTERVALS)
        accuracy_lead = runs.paired_mean(right[0] - right[1], Design(rows), INTERVALS)
        yield {
            "auc": covers(runs.mean_over_runs(aucs[0], INTERVALS), true_auc),
            "accuracy": covers(runs.mean_over_runs(accuracies[0], INTERVALS), true_accuracy),
            "false lead in auc": runs.with_spread_of_runs(auc_lead, aucs, np.inf, INTERVALS).p < 0.05,
            "false lead in accuracy": runs.with_spread_of_runs(accuracy_lead, accuracies, np.inf, INTERVALS).p < 0.05,
        }


def stability_index(random, rows, shared):
    """Coverage of PSI, for scores that move by some standard deviations. Clusters share that part of the variance."""
    cluster = np.arange(rows) // CLUSTER
    design = Design(rows) if shared is None else Design(rows, cluster=cluster, clusters=rows // CLUSTER)

    def scores():
        of_cluster = random.normal(size=rows)[cluster]
        return (shared or 0) ** 0.5 * of_cluster + (1 - (shared or 0)) ** 0.5 * random.normal(size=rows)

    for _, move in itertools.product(range(SAMPLES), (0, 0.1, 0.3, 0.5, 1, 2)):
        shares = np.diff(ndtr(ndtri(np.linspace(0, 1, 11)) - move))
        truth = ((shares - 0.1) * np.log(shares / 0.1)).sum()
        samples = scores(), scores() + move
        edges = drift.decile_edges(samples[0], design)
        binned = [drift.binned(drift.bins_of(sample, edges), edges.size + 2, design, INTERVALS) for sample in samples]
        yield {f"PSI {truth:.2f}": covers(drift.stability_index(*binned, INTERVALS), truth)}


def raised(report):
    codes = {finding.code for finding in report.findings}
    return {code: code in codes for code in ("performance_drop", "score_shift")}


def sound_datasets(random, rows):
    """Findings on four data sets from one population."""
    for _ in range(BUILDS):
        yield raised(build(draw([AUC] * 4, rows, random), datasets={"part": [0, 1, 2, 3]}))


def months(random, rows, shape):
    """Findings over 24 months, in which the AUC holds or else ends 0.1 lower."""
    depth = {"sound": 0 * MONTHS, "step": MONTHS >= START, "slide": np.maximum(MONTHS - START + 1, 0) / (24 - START)}
    names = (np.datetime64("2023-01") + MONTHS.astype("timedelta64[M]")).astype(str)
    for _ in range(LONG_BUILDS):
        data = draw(AUC - 0.1 * depth[shape], rows, random)
        report = build(data | {"month": names[data["part"]]}, time={"month": "month"})
        outcome = raised(report)
        for finding in report.findings:
            if finding.code == "performance_drop" and shape != "sound":
                start = names.tolist().index(finding.finding.start)
                outcome["of those, start within two months"] = abs(start - START) <= 2
        yield outcome


PARTS = {
    "shifts": (shifts, {"rows": (100, 1000), "later AUC": (0.8, 0.65)}),
    "runs": (repeated_runs, {"cases": (200, 2000), "runs": (3, 5, 10), "noise": (0.03, 0.3)}),
    "psi": (stability_index, {"rows": (200, 2000), "shared in clusters": (None, 0.0, 0.5)}),
    "datasets": (sound_datasets, {"rows": (100, 1000)}),
    "months": (months, {"rows": (200, 1000), "shape": ("sound", "step", "slide")}),
}


def percentages(part, number, setting):
    """How often each outcome came about in one setting."""
    random = np.random.default_rng([list(PARTS).index(part), number])
    outcomes = defaultdict(list)
    for sample in PARTS[part][0](random, *setting):
        for name, happened in sample.items():
            outcomes[name].append(happened)
    return {name: f"{100 * np.mean(happened):.1f}" for name, happened in outcomes.items()}


def main():
    for part in sys.argv[1:] or PARTS:
        factors = PARTS[part][1]
        settings = list(itertools.product(*factors.values()))
        with ProcessPoolExecutor() as pool:
            results = list(pool.map(percentages, itertools.repeat(part), itertools.count(), settings))
        names = list(dict.fromkeys(name for result in results for name in result))
        rows = [[*factors, *names], ["--:"] * (len(factors) + len(names))]
        for setting, result in zip(settings, results, strict=True):
            rows.append([*map(str, setting), *(result.get(name, "") for name in names)])
        print(f"\n{part}\n", *(f"| {' | '.join(row)} |" for row in rows), sep="\n", flush=True)


if __name__ == "__main__":
    main()
