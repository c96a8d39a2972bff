"""Every metric, declared once. Tables, gates, the glossary and the manual's list read these."""

import math
from collections.abc import Mapping
from typing import NamedTuple


class Metric(NamedTuple):
    """What a measure is called, and its range. `stats` computes it under the same key."""

    key: str  # in report.json and in gates
    name: str  # at the head of a table's row
    short: str  # at the head of a column, and in a gate's message
    formula: str
    family: str  # the table it stands in: matrix, ranking or probability; `other` stands in none
    lowest: float = 0  # the range bounds the intervals of shifts and of means over runs
    highest: float = 1
    best: float = 1  # a perfect model's value; NaN if there is none


INF = math.inf

# In the order of the tables' rows. The measures table expects accuracy first.
METRICS = {
    metric.key: metric
    for metric in (
        Metric("accuracy", "Accuracy", "Accuracy", "(TP+TN)/n", "matrix"),
        Metric("top3_accuracy", "Top-3 accuracy", "Top-3", "real class among the 3 best scores", "matrix"),
        Metric("top5_accuracy", "Top-5 accuracy", "Top-5", "real class among the 5 best scores", "matrix"),
        Metric("tpr", "Recall (TPR, sensitivity)", "TPR", "TP/(TP+FN)", "matrix"),
        Metric("tnr", "Specificity (TNR)", "TNR", "TN/(FP+TN)", "matrix"),
        Metric("fpr", "Fall-out (FPR)", "FPR", "FP/(FP+TN)", "other", best=0),
        Metric("fnr", "Miss rate (FNR)", "FNR", "FN/(TP+FN)", "other", best=0),
        Metric("ppv", "Precision (PPV)", "PPV", "TP/(TP+FP)", "matrix"),
        Metric("npv", "Negative predictive value", "NPV", "TN/(TN+FN)", "matrix"),
        Metric("selection_rate", "Selection rate", "Selection rate", "(TP+FP)/n", "other", best=math.nan),
        Metric("coverage", "Coverage", "Coverage", "share of rows answered with a class", "other"),
        Metric("prevalence", "Prevalence", "Prevalence", "(TP+FN)/n", "other", best=math.nan),
        Metric(
            "corrected_prevalence", "Corrected prevalence", "Corrected prevalence",
            "(share called positive − FPR)/(TPR − FPR)", "other", best=math.nan,
        ),
        Metric("balanced_accuracy", "Balanced accuracy", "Balanced accuracy", "mean of the classes’ recalls", "matrix"),
        Metric("f1", "F1 score", "F1", "2TP/(2TP+FP+FN)", "matrix"),
        Metric("macro_f1", "Macro F1", "Macro F1", "mean of the classes’ F1 scores", "matrix"),
        Metric("weighted_f1", "Weighted F1", "Weighted F1", "the classes’ F1 scores, weighted by size", "matrix"),
        Metric("micro_f1", "Micro F1", "Micro F1", "F1 score of all labels pooled", "matrix"),
        Metric("micro_recall", "Micro recall", "Micro recall", "recall of all labels pooled", "matrix"),
        Metric("micro_precision", "Micro precision", "Micro precision", "precision of all labels pooled", "matrix"),
        Metric("hamming_loss", "Hamming loss", "Hamming loss", "share of wrong calls for labels", "matrix", best=0),
        Metric("mcc", "Matthews correlation", "MCC", "correlation of real and estimated class", "matrix", -1),
        Metric("kappa", "Cohen’s kappa", "Kappa", "(accuracy − chance)/(1 − chance)", "matrix", -1),
        Metric("lr_positive", "Positive likelihood ratio", "LR+", "TPR/FPR", "matrix", 0, INF, INF),
        Metric("lr_negative", "Negative likelihood ratio", "LR−", "FNR/TNR", "matrix", 0, INF, 0),
        Metric("dor", "Diagnostic odds ratio", "DOR", "(TP×TN)/(FP×FN)", "matrix", 0, INF, INF),
        Metric("cost", "Cost per case", "Cost", "(a×FP + b×FN)/n, for a cost rule", "matrix", 0, INF, 0),
        Metric("auc", "AUC", "AUC", "chance that a positive outranks a negative", "ranking"),
        Metric("auc_hand_till", "Hand and Till’s AUC", "Hand–Till AUC", "mean AUC over pairs of classes", "ranking"),
        Metric("partial_auc", "Partial AUC", "Partial AUC", "area for TNR 0.8 to 1, standardised", "ranking", 4 / 9),
        Metric("average_precision", "Average precision", "AP", "mean precision at the positives", "ranking"),
        Metric("gini", "Gini coefficient", "Gini", "2×AUC − 1", "scorecard", -1),
        Metric("ks", "Kolmogorov–Smirnov statistic", "KS", "largest TPR − FPR", "scorecard"),
        Metric("lift", "Lift", "Lift", "positive rate of the top tenth, over the prevalence", "scorecard", 0, 10, 10),
        Metric("brier", "Brier score", "Brier score", "mean of (p − outcome)²", "probability", 0, 2, 0),
        Metric(
            "scaled_brier", "Scaled Brier score", "Scaled Brier", "1 − Brier/(prevalence × (1 − prevalence))",
            "probability", -INF,
        ),
        Metric("log_loss", "Log loss", "Log loss", "mean of −ln p(real class)", "probability", 0, INF, 0),
        Metric("ici", "Integrated calibration index", "ICI", "mean gap from the smooth curve", "probability", best=0),
        Metric("e90", "E90", "E90", "90th percentile of the gap from the smooth curve", "probability", best=0),
        Metric(
            "ece", "Expected calibration error", "ECE", "mean gap from calibration, over bins",
            "probability", best=0,
        ),
        Metric(
            "calibration_intercept", "Calibration intercept", "Intercept", "logistic fit on logit(p), slope held at 1",
            "probability", -INF, INF, 0,
        ),
        Metric("calibration_slope", "Calibration slope", "Slope", "logistic fit on logit(p)", "probability", -INF, INF),
        Metric("observed_expected", "Observed over expected", "O/E", "positives/sum of p", "probability", 0, INF),
        Metric("psi", "Population stability index", "PSI", "Σ(b − a)·ln(b/a) over ten bins", "other", 0, INF, 0),
    )
}  # fmt: skip

SCORECARD_METRICS = tuple(key for key, metric in METRICS.items() if metric.family == "scorecard")

# What is computed for the levels of a group, and so what `group.`, `gap.` and `ratio.` gates may name.
GROUP_RATES = ("tpr", "fpr", "fnr", "tnr", "ppv", "npv", "accuracy", "selection_rate", "prevalence")
RIGHT_RATES = ("accuracy", "tpr", "tnr")  # the shares called right: of all rows, of the positives and of the negatives
COMPLEMENTS = {"fnr": "tpr", "fpr": "tnr"}
GAP_RATES = ("tpr", "fpr", "selection_rate", "accuracy")
OTHER_RATE = {"tpr": "tnr", "tnr": "tpr"}  # which a threshold trades for it
RATIO_NAMES = {"selection_rate": "Impact ratio", "tpr": "TPR ratio", "fpr": "FPR ratio"}
POOLED_RATES = ("micro_recall", "micro_precision", "hamming_loss")  # of several labels a case
MULTILABEL_METRICS = ("micro_f1", "macro_f1", *POOLED_RATES, "average_precision")
CALIBRATION_ERRORS = ("ici", "e90", "ece")
GROUP_CALIBRATION = ("observed_expected", *CALIBRATION_ERRORS, "scaled_brier")
GROUP_METRICS = ("auc", *GROUP_RATES, *GROUP_CALIBRATION, "coverage", "corrected_prevalence", *MULTILABEL_METRICS)
GAP_METRICS = ("auc", *GAP_RATES, *POOLED_RATES)
COMPARED_METRICS = ("auc", "accuracy", "tpr", "tnr", "brier", "micro_f1", "macro_f1")  # between models

WORSE_THAN_CHANCE = "Worse than chance"
BANDS = {"Fail": 0.5, "Poor": 0.6, "Fair": 0.75, "Good": 0.9, "Excellent": 0.97}


def is_loss(key: str) -> bool:
    """Whether less of this measure is better."""
    return METRICS[key].best == METRICS[key].lowest


def band_scale(bands: dict[str, float] | None) -> dict[str, float]:
    """The lower bounds, ascending and starting at 0. None stands for the usual scale, and an empty one for none."""
    if bands == {}:
        return {}
    scale = dict(sorted((bands or BANDS).items(), key=lambda band: band[1]))
    name, lowest = next(iter(scale.items()))
    if lowest == 0:
        return scale
    return {WORSE_THAN_CHANCE if lowest <= 0.5 and WORSE_THAN_CHANCE not in scale else f"Below {name}": 0.0, **scale}


def band_of(auc: float | None, scale: Mapping[str, float]) -> str | None:
    """The name of the highest band whose lower bound the AUC reaches."""
    if auc is None or not scale:
        return None
    return [name for name, bound in scale.items() if auc >= bound][-1]
