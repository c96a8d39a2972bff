"""The baseline: scikit-learn's own displays and reports, with no interval or test. Usage: CSV FOLDER."""

import sys
from pathlib import Path

import pandas as pd
from matplotlib import pyplot
from sklearn.calibration import CalibrationDisplay
from sklearn.metrics import ConfusionMatrixDisplay, PrecisionRecallDisplay, RocCurveDisplay, classification_report

pyplot.switch_backend("agg")
data = pd.read_csv(sys.argv[1])
truth, folder = data.pop("y"), Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
figures, tables = {}, []
for kind in (RocCurveDisplay, PrecisionRecallDisplay, CalibrationDisplay):
    figures[kind.__name__], shared_axes = pyplot.subplots()
    for name, scores in data.items():
        kind.from_predictions(truth, scores, ax=shared_axes, name=name)
for name, scores in data.items():
    labels = scores.ge(0.5).astype(int)
    figures[name] = ConfusionMatrixDisplay.from_predictions(truth, labels).figure_
    tables.append(pd.DataFrame(classification_report(truth, labels, output_dict=True)).to_html())
for name, figure in figures.items():
    figure.savefig(folder / f"{name}.svg")
folder.joinpath("index.html").write_text("".join([*(f"<img src='{name}.svg'>" for name in figures), *tables]))
