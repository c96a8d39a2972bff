"""The coverage of both kinds of `intervals` on the same samples: `make simulation-standard`, or give it REPEATS.

The samples and the true values are those of simulation.py, in fewer settings, since a bootstrap is slow.
"""

import argparse
import itertools
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

import numpy as np
import simulation_multilabel as multilabel
from scipy.special import expit, ndtr, ndtri
from simulation import CLUSTER, Setting, audit, draw, holds, model, of_tuned_threshold, threshold_of, true_values
from sklearn import metrics

import reportlib

POPULATION = 300_000
RESAMPLES = 500
KINDS = ("robust", "standard")
AUCS = (0.7, 0.9, 0.99)
INDEPENDENT = ("plain", "tied", "weighted")
SCENARIOS = {  # rows, prevalence and designs; a sample's design and AUC are taken in turn
    "200 rows, 5% positive": (200, 0.05, INDEPENDENT),
    "80 rows, half positive": (80, 0.5, INDEPENDENT),
    "1,000 rows, half positive": (1000, 0.5, INDEPENDENT),
    "20 clusters of ten": (200, 0.5, ("clustered",)),
    "50 clusters of ten": (500, 0.5, ("clustered",)),
}
OTHER_SCENARIOS = {  # without ties, for which the deciles are not known
    "100 rows": (100, 0.5, ("plain", "weighted")),
    "250 rows": (250, 0.5, ("plain", "weighted")),
    "1,000 rows": (1000, 0.5, ("plain", "weighted")),
    "20 clusters of ten": (200, 0.5, ("clustered",)),
    "50 clusters of ten": (500, 0.5, ("clustered",)),
}
GATE_POSITIVES, GATE_NEGATIVES = (10, 30, 100), 190
GATE_OPTIONS = {"`intervals: robust`": {}, "`preset: clinical`": {"preset": "clinical"}}
GATE_OPTIONS["`auc_interval: delong`"] = {"auc_interval": "delong"}


@cache
def population_of(is_tied, prevalence, auc):
    """The true values, and the sorted scores of each class."""
    setting = Setting("tied" if is_tied else "plain", 0, prevalence, auc)
    data = draw(setting, POPULATION, np.random.default_rng(0))
    y, p = data["y"], data["a"]
    fpr, tpr, _ = metrics.roc_curve(y, p)
    values = true_values(setting, data)
    values |= {"ks": (tpr - fpr).max(), "scaled_brier": 1 - values["brier"] / y.var()}
    return values, [np.sort(p[y == k]) for k in (1, 0)]


def trial(setting, data, kind):
    """Whether each interval held the truth. The two models are equally good, and so are the eight sites."""
    truth, by_class = population_of(setting.design == "tied", setting.prevalence, setting.auc)
    options = {"intervals": kind, "resamples": RESAMPLES}
    models = [model(setting, "a", data, "a"), model(setting, "b", data, "b") | {"threshold": "youden"}]
    scored = audit(setting, models, prevalence=0.1, risks=[0.2, 0.4], **options)
    fixed, tuned = scored.models
    estimates = dict(fixed.metrics, **{"net benefit": fixed.net_benefit[0]})
    estimates["PPV at 10% prevalence"] = fixed.at_prevalence[0].metrics["ppv"]
    for key, value in truth.items():
        yield key, holds(estimates[key], value)
    if tuned.threshold is not None:
        yield from of_tuned_threshold(tuned, by_class)
    for key in ("auc", "brier"):
        yield f"paired difference in {key}", holds(scored.comparisons[0].metrics[key], 0)

    labels = data | {name: (data[name] >= threshold_of(setting)).astype(int) for name in "ab"}
    models = [{"name": name, "file": labels, "predicted": name} for name in "ab"]
    labelled = audit(setting, models, groups="site", min_group_size=1, **options)
    yield "paired difference in accuracy", holds(labelled.comparisons[0].metrics["accuracy"], 0)
    for gap in labelled.models[0].gaps:
        yield "largest gap of 8 groups", holds(gap.difference, 0)


def of_halves(setting, data, kind):
    """The same for two halves of the sites, as the levels of a group and as data sets."""
    truth, _ = population_of(setting.design == "tied", setting.prevalence, setting.auc)
    data = data | {"half": np.where(data["site"] % 2, "odd", "even")}
    options = {"file": data, "intervals": kind, "resamples": RESAMPLES, "risks": [0.2, 0.4], "min_group_size": 1}
    models = [{"name": "a", "score": "a"}]
    [grouped] = audit(setting, models, groups="half", reference_levels={"half": "even"}, **options).models
    for level in grouped.groups:
        yield "auc of one of 2 groups", holds(level.metrics["auc"], truth["auc"])
        if level.level == "odd":
            yield "ratio between 2 groups", holds(level.ratios["selection_rate"], 1)
    _, later = audit(setting, models, datasets={"half": ["even", "odd"]}, **options).models
    for key in ("auc", "brier", "tpr"):
        yield f"shift in {key}", holds(later.shift[key], 0)


@cache
def truth_of_classes(auc):
    """The true values with three classes. The probabilities are calibrated."""
    setting = Setting("plain", 0, 0, auc)
    return true_values(setting, draw(setting, POPULATION, np.random.default_rng(0)))


def three_classes(setting, random):
    """A trial on a new sample of three classes."""
    setting = setting._replace(prevalence=0)
    data = draw(setting, setting.rows, random)
    for kind in KINDS if np.unique(data["y"]).size == 3 else ():
        [result] = audit(setting, [model(setting, "a", data, "a")], intervals=kind, resamples=RESAMPLES).models
        for key, value in truth_of_classes(setting.auc).items():
            yield f"Three classes: {key}", kind, holds(result.metrics[key], value)


@cache
def truth_of_labels():
    """The true values with three labels."""
    return multilabel.true_values(3)


def three_labels(setting, random):
    """A trial on a new sample of simulation_multilabel.py's cases."""
    truth, (score, _) = multilabel.draw(random, 3, setting.rows, CLUSTER if setting.design == "clustered" else 1)
    data = {"weight": random.lognormal(0, 0.7, setting.rows), "cluster": np.arange(setting.rows) // CLUSTER}
    for place, label in enumerate("uvw"):
        data |= {label: truth[:, place].astype(int), f"p_{label}": score[:, place]}
    models = [{"name": "a", "file": data, "score": "p_{label}", "threshold": multilabel.THRESHOLD}]
    for kind in KINDS:
        options = {"labels": list("uvw"), "truth": "{label}", "intervals": kind, "resamples": RESAMPLES}
        [result] = audit(setting._replace(prevalence=0), models, **options).models
        for key, value in truth_of_labels().items():
            yield f"Three labels: {key}", kind, holds(result.metrics[key], value)


def stability_index(setting, random):
    """A trial of normal scores that move by some standard deviations in a second data set."""
    rows, cluster = setting.rows, np.arange(2 * setting.rows) // CLUSTER
    noise = random.normal(size=2 * rows)
    if setting.design == "clustered":
        noise = (noise + random.normal(size=2 * rows)[cluster]) / 2**0.5
    is_later = np.arange(2 * rows) >= rows
    data = {"set": np.where(is_later, "later", "first"), "weight": random.lognormal(0, 0.7, 2 * rows)}
    for move, kind in itertools.product((0, 0.3, 1), KINDS):
        shares = np.diff(ndtr(ndtri(np.linspace(0, 1, 11)) - move))
        truth = ((shares - 0.1) * np.log(shares / 0.1)).sum()
        options = {"truth": None, "labelled": False, "datasets": {"set": ["first", "later"]}, "intervals": kind}
        file = data | {"cluster": cluster, "a": expit(noise + move * is_later)}
        report = audit(setting, [{"name": "a", "score": "a"}], file=file, resamples=RESAMPLES, **options)
        yield f"PSI of {truth:.2f}", kind, holds(report.models[1].metrics["psi"], truth)


def two_classes(setting, random):
    """The outcomes of `trial` on a new sample."""
    data = draw(setting, setting.rows, random)
    for kind in KINDS if data["y"].any() else ():
        for name, outcome in itertools.chain(trial(setting, data, kind), of_halves(setting, data, kind)):
            yield name, kind, outcome


PARTS = {  # a table's trials, its scenarios and its number of samples
    "two": ((two_classes,), SCENARIOS, 180),
    "others": ((three_classes, three_labels, stability_index), OTHER_SCENARIOS, 180),
}


def simulate(scenario, trials, repeats):
    """For each interval and kind, the percentage that held the truth."""
    rows, prevalence, designs = scenario
    random = np.random.default_rng([rows, len(designs)])
    outcomes = defaultdict(list)
    for design, auc in itertools.islice(itertools.cycle(itertools.product(designs, AUCS)), repeats):
        for one_trial in trials:
            for name, kind, outcome in one_trial(Setting(design, rows, prevalence, auc), random):
                outcomes[name, kind].append(outcome)
    return {key: f"{100 * np.mean(seen):.0f}" for key, seen in outcomes.items()}


def print_table(trials, scenarios, repeats):
    """A row for each interval and a column for each scenario."""
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(partial(simulate, trials=trials, repeats=repeats), scenarios.values()))
    print(f"{repeats} samples in each column; {' / '.join(KINDS)}.\n")
    print(f"| Interval | {' | '.join(scenarios)} |\n|---|{'--:|' * len(scenarios)}")
    for name in sorted({name for name, _ in results[0]}, key=str.lower):
        cells = [" / ".join(result.get((name, kind), "–") for kind in KINDS) for result in results]
        print(f"| {name} | {' | '.join(cells)} |")


def wrong_passes(positives, auc, options, repeats):
    """The percentage of samples that pass a gate which the true AUC only just fails."""
    random, truth = np.random.default_rng(positives), np.arange(positives + GATE_NEGATIVES) < positives
    config = {"threshold": 1, "gates": [f"auc.low > {auc}"], "operating_points": "none", "resamples": 100, **options}
    samples = (random.normal(2**0.5 * ndtri(auc) * truth) for _ in range(repeats))
    return 100 * np.mean([reportlib.evaluate(truth, scores, **config).passed for scores in samples])


def print_gates(repeats):
    """A row for each way to find the AUC's interval, and a column for each number of positives."""
    print(f"\n{repeats} samples in each cell; at true AUCs of {' / '.join(map(str, AUCS))}.\n")
    print(f"| Wrong passes | {' | '.join(f'{count} positives' for count in GATE_POSITIVES)} |")
    print(f"|---|{'--:|' * len(GATE_POSITIVES)}")
    for name, options in GATE_OPTIONS.items():
        cells = [[wrong_passes(count, auc, options, repeats) for auc in AUCS] for count in GATE_POSITIVES]
        print(f"| {name} | {' | '.join(' / '.join(f'{share:.1f}' for share in cell) for cell in cells)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repeats", type=int, nargs="?", help="samples in each column")
    parser.add_argument("--only", choices=[*PARTS, "gates"], help="one of the tables")
    arguments = parser.parse_args()
    for part, (trials, scenarios, repeats) in PARTS.items():
        if arguments.only in (None, part):
            print_table(trials, scenarios, arguments.repeats or repeats)
    if arguments.only in (None, "gates"):
        print_gates(arguments.repeats or 500)


if __name__ == "__main__":
    main()
