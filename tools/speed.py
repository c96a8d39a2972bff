"""reportlib beside its peers, as whole processes: `make bench`, or speed.py [ROWS ...].

evidently runs if EVIDENTLY_PYTHON names an interpreter that has it, and pROC if Rscript can load it.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet
from sklearn.metrics import roc_auc_score
from timing import REPORTLIB, cell, measure, predictions, seconds

import reportlib

PEERS = Path(__file__).with_name("peers")
MODELS = "models: [{name: A, score: m1}, {name: B, score: m2}, {name: C, score: m3}]"
COLUMNS = ("reportlib", "--format json", "from Parquet", "scikit-learn", "evidently", "pROC")


def has_proc():
    return (
        shutil.which("Rscript")
        and not subprocess.run(["Rscript", "-e", "library(pROC)"], capture_output=True).returncode
    )


def commands(rows, folder):
    def build(name, *options):
        (folder / f"{name}.yaml").write_text(f"file: data.{name}\ntruth: y\n{MODELS}\n")
        return [REPORTLIB, "build", folder / f"{name}.yaml", "-o", folder / (name + "".join(options)), *options]

    table, csv = predictions(rows), folder / "data.csv"
    pyarrow.parquet.write_table(table, folder / "data.parquet")
    found = {"from Parquet": build("parquet")}
    if rows <= 1e7:
        pyarrow.csv.write_csv(table, csv)
        found |= {"reportlib": build("csv"), "--format json": build("csv", "--format", "json")}
        found["scikit-learn"] = [sys.executable, PEERS / "with_sklearn.py", csv, folder / "sklearn"]
    if rows <= 1e6 and "EVIDENTLY_PYTHON" in os.environ:
        found["evidently"] = [os.environ["EVIDENTLY_PYTHON"], PEERS / "with_evidently.py", csv, folder / "evidently"]
    if rows <= 1e6 and has_proc():
        found["pROC"] = ["Rscript", PEERS / "with_proc.R", csv, folder / "proc"]
    return found


def main():
    print(f"| Rows | {' | '.join(COLUMNS)} | index.html |\n|{'--:|' * (len(COLUMNS) + 2)}")
    for rows in map(float, sys.argv[1:] or ["1e3", "1e6", "1e7"]):
        with tempfile.TemporaryDirectory() as folder:
            results = measure(commands(rows, Path(folder)), 9 if rows < 1e5 else 3 if rows < 1e8 else 1)
            size = Path(folder, "parquet", "index.html").stat().st_size
        print(
            f"| {rows:,.0f} | {' | '.join(cell(results.get(name)) for name in COLUMNS)} | {size / 1000:.0f} KB |",
            flush=True,
        )
    print(f"\n--help: {measure({'help': [REPORTLIB, '--help']}, 9)['help'][0]:.2f} s")
    for rows, repeats in ((200, 200), (10_000_000, 3)):
        arrays = [column.to_numpy() for column in predictions(rows, 1).columns]
        ours, theirs = (seconds(lambda f=f, a=arrays: f(*a), repeats) for f in (reportlib.evaluate, roc_auc_score))
        print(f"{rows:,} rows: evaluate {ours * 1000:,.1f} ms, roc_auc_score {theirs * 1000:,.1f} ms")


if __name__ == "__main__":
    main()
