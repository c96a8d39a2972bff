"""What the report calls each measure."""

NAMES = {
    "accuracy": ["Accuracy", "Exact match"],
    "top3_accuracy": ["Top-3 accuracy"],
    "top5_accuracy": ["Top-5 accuracy"],
    "tpr": ["TPR", "Sensitivity", "Recall", "Sensitivity (TPR, recall)", "Recall (TPR)"],
    "tnr": ["TNR", "Specificity", "Specificity (TNR)"],
    "fpr": ["FPR", "False positive rate"],
    "fnr": ["FNR"],
    "ppv": ["PPV", "Precision", "Precision (PPV)"],
    "npv": ["NPV", "Negative predictive value"],
    "selection_rate": ["Selection rate"],
    "balanced_accuracy": ["Balanced accuracy"],
    "f1": ["F1 score", "F1"],
    "macro_f1": ["Macro F1"],
    "micro_f1": ["Micro F1"],
    "micro_recall": ["Micro recall"],
    "micro_precision": ["Micro precision"],
    "hamming_loss": ["Hamming loss"],
    "weighted_f1": ["Weighted F1"],
    "mcc": ["Matthews correlation", "MCC"],
    "kappa": ["Cohen’s kappa", "Kappa"],
    "lr_positive": ["Positive likelihood ratio", "LR+"],
    "lr_negative": ["Negative likelihood ratio", "LR−"],
    "dor": ["Diagnostic odds ratio", "DOR"],
    "cost": ["Cost per case"],
    "auc": ["AUC", "Mean AUC"],
    "auc_hand_till": ["Hand and Till’s AUC", "Hand–Till AUC"],
    "partial_auc": ["Partial AUC"],
    "average_precision": ["Average precision", "AP", "Mean AP"],
    "gini": ["Gini coefficient", "Gini"],
    "ks": ["Kolmogorov–Smirnov statistic", "KS"],
    "lift": ["Lift"],
    "brier": ["Brier score"],
    "scaled_brier": ["Scaled Brier score", "Scaled Brier"],
    "ici": ["Integrated calibration index", "ICI"],
    "e90": ["E90"],
    "log_loss": ["Log loss"],
    "ece": ["Expected calibration error", "ECE", "Calibration error (ECE)"],
    "calibration_intercept": ["Calibration intercept", "Intercept"],
    "calibration_slope": ["Calibration slope", "Slope"],
    "observed_expected": ["Observed over expected", "O/E"],
}
OF_SCORES = (
    *("auc", "partial_auc", "average_precision", "gini", "ks", "lift", "brier", "scaled_brier", "log_loss"),
    *("ece", "ici", "e90", "calibration_intercept", "calibration_slope", "observed_expected"),
)
KEYS = {name.casefold(): key for key, names in NAMES.items() for name in names}


def key_of(name):
    assert name.casefold() in KEYS, f"Add “{name}” to NAMES in tests/report/names.py, and compute it in reference/."
    return KEYS[name.casefold()]


def measures_in(row):
    """The key and the cell for each of a row's columns that is headed by a measure's name."""
    return [(key_of(column), cell) for column, cell in row.cells.items() if column.casefold() in KEYS]


def value_for(model, key, label):
    """What a row or a column with this label should show: at a tuned threshold, it says which of two it is."""
    if "apparent" in label:
        return model[key] if key in OF_SCORES else model.at_threshold[key]
    assert key in OF_SCORES or ("cross-validated" in label) == getattr(model, "is_tuned", False)
    return model[key]


def filled(row):
    """As `measures_in`. A row of cross-validated values leaves blank what needs no threshold."""
    is_second = "cross-validated" in row["Model"].text
    assert not is_second or all(not cell.text for key, cell in measures_in(row) if key in OF_SCORES)
    return [(key, cell) for key, cell in measures_in(row) if not (is_second and key in OF_SCORES)]
