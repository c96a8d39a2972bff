"""A report's sections and their headings, in the default order.

Each is written by the function of its name, in the module of its name under `reportlib.document.sections`.
With several data sets, a module of that name under `reportlib.document.study` takes its place.
With `labels`, one under `reportlib.document.multilabel` comes before both. Methods are written by
`reportlib.document.methods`.
"""

SECTIONS = {
    "summary": "Summary",
    "gates": "Gates",
    "notes": "Notes",
    "model_card": "Model card",
    "characteristics": "Characteristics",
    "labels": "Labels",
    "roc": "ROC curves and AUC",
    "shift": "Differences between data sets",
    "periods": "Over time",
    "runs": "Runs",
    "comparisons": "Comparisons",
    "matrices": "Confusion matrices",
    "measures": "Measures",
    "coverage": "Coverage",
    "thresholds": "Thresholds",
    "gains": "Gains and lift",
    "calibration": "Calibration and usefulness",
    "groups": "Groups",
    "slices": "Weak slices",
    "folds": "Folds",
    "features": "Information gain",
    "guide": "Reading the measures",
    "methods": "Methods",
    "checklist": "Reporting checklist",
    "provenance": "Data and provenance",
}
