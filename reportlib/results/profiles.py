"""What each task is measured by: which measures of the catalogue, in which order, and under which names."""

from collections.abc import Mapping
from typing import NamedTuple

from reportlib.results.model import TaskKind


class Profile(NamedTuple):
    """One task's measures. Each list has the most telling first, since a narrow table or chart takes the first few."""

    main: tuple[str, ...]  # of the main table
    validation: tuple[str, ...]  # the same where later data sets test the model
    compared: tuple[str, ...]  # between models
    tracked: tuple[str, ...]  # over data sets and periods
    by_level: tuple[str, ...]  # of groups, folds and runs
    by_class: tuple[str, ...]  # of each class or label
    of_calls: tuple[str, ...]  # the few that sum up the calls, whatever the scores
    ranks_levels: str  # the measure by which a level is said to fare badly
    titles: Mapping[str, str]  # where the catalogue's would mislead
    formulas: Mapping[str, str]  # likewise
    part: tuple[str, str] = ("class", "classes")  # what a mean is taken over


_OF_MACHINE_LEARNING = (
    "average_precision",
    "partial_auc",
    "f1",
    "mcc",
    "kappa",
    "balanced_accuracy",
    "log_loss",
    "ece",
)
_RATIOS_OF_RATES = ("lr_positive", "lr_negative", "dor")
# Measures of two classes that only some fields read. Where a config lists its `measures`, each is shown only if that
# list has one of its companions.
COMPANIONS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(_OF_MACHINE_LEARNING, _OF_MACHINE_LEARNING),
    **dict.fromkeys(_RATIOS_OF_RATES, (*_RATIOS_OF_RATES, "tpr", "tnr")),
    "majority_accuracy": ("accuracy",),
    "psi": ("psi",),
}

_OF_SEVERAL_CLASSES = ("accuracy", "macro_f1", "top3_accuracy", "top5_accuracy", "balanced_accuracy", "ece", "auc")
_OF_SEVERAL_LABELS = ("auc", "average_precision", "micro_f1", "macro_f1", "hamming_loss", "accuracy")

PROFILES = {
    TaskKind.TWO_CLASSES: Profile(
        main=("auc", "tpr", "tnr", "ppv", "accuracy"),
        validation=("auc", "calibration_intercept", "calibration_slope", "tpr", "tnr", "ppv"),
        compared=("auc", "tpr", "tnr", "accuracy", "brier"),
        tracked=("auc", "tpr", "tnr"),
        by_level=("auc", "tpr", "fpr", "ppv", "coverage"),
        by_class=(),
        of_calls=("tpr", "tnr"),
        ranks_levels="tpr",
        titles={},
        formulas={},
    ),
    TaskKind.SEVERAL_CLASSES: Profile(
        main=_OF_SEVERAL_CLASSES,
        validation=_OF_SEVERAL_CLASSES,
        compared=("accuracy", "macro_f1", "auc", "brier"),
        tracked=("accuracy", "macro_f1", "balanced_accuracy", "auc"),
        by_level=("accuracy", "balanced_accuracy", "auc", "coverage"),
        by_class=("tpr", "ppv", "f1"),
        of_calls=("accuracy", "macro_f1"),
        ranks_levels="accuracy",
        titles={"auc": "Mean AUC", "ece": "Calibration error (ECE)"},
        formulas={
            "accuracy": "share estimated right",
            "auc": "mean of each class against the rest",
            "brier": "summed over the classes",
        },
    ),
    TaskKind.MULTILABEL: Profile(
        main=_OF_SEVERAL_LABELS,
        validation=_OF_SEVERAL_LABELS,
        compared=("auc", "micro_f1", "macro_f1", "accuracy"),
        tracked=("auc", "micro_f1", "macro_f1", "hamming_loss"),
        by_level=("auc", "micro_f1", "micro_recall", "macro_f1", "hamming_loss"),
        by_class=("auc", "average_precision", "tpr", "ppv", "f1"),
        of_calls=("micro_f1", "macro_f1"),
        ranks_levels="micro_recall",
        titles={"auc": "Mean AUC", "average_precision": "Mean AP", "accuracy": "Exact match"},
        formulas={
            "accuracy": "share with every label right",
            "auc": "mean of the labels’ AUCs",
            "average_precision": "mean of the labels’ average precisions",
            "macro_f1": "mean of the labels’ F1 scores",
        },
        part=("label", "labels"),
    ),
}
