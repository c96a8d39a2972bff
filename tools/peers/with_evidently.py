"""One page of evidently's classification preset for each score column. Usage: CSV FOLDER."""

import sys
from pathlib import Path

import evidently
import pandas as pd
from evidently import presets

data, folder = pd.read_csv(sys.argv[1]), Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
for name in data.columns.drop("y"):
    task = evidently.BinaryClassification(target="y", prediction_probas=name)
    dataset = evidently.Dataset.from_pandas(data[["y", name]], evidently.DataDefinition(classification=[task]))
    snapshot = evidently.Report([presets.ClassificationPreset()]).run(dataset)
    snapshot.save_html(str(folder / f"{name}.html"))
