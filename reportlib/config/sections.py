"""A report's sections and their headings, in the default order.

Each is written by the function of its name, in the module of its name under `reportlib.document.sections`.
"""

SECTIONS = {
    "summary": "Summary",
    "notes": "Notes",
    "model_card": "Model card",
    "roc": "ROC curves and AUC",
    "comparisons": "Comparisons",
    "matrices": "Confusion matrices",
    "measures": "Measures",
    "thresholds": "Thresholds",
    "calibration": "Calibration and usefulness",
    "groups": "Groups",
    "folds": "Folds",
    "features": "Information gain",
    "guide": "Reading the measures",
    "methods": "Methods",
    "checklist": "Reporting checklist",
    "provenance": "Data and provenance",
}
