"""Break one formula at a time in a copy of the project, and expect a test to fail: `make mutants`."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
TESTS = ("stats", "audit", "data", "writers/test_formats.py")
MUTANTS = (
    ("stats/tally.py", "of_counts(tp, fn, fp,", "of_counts(tp, fp, fn,"),
    ("audit/two_classes.py", "scores >= at_precision", "scores > at_precision"),
    ("stats/ranking.py", '"right" if strict else "left"', '"right"'),
    ("stats/design.py", "return _product(self.weight, self.count)", "return self.count"),
    ("stats/design.py", "_product(self.mass, self.weight)", "_product(self.mass, self.mass)"),
    ("stats/design.py", "value += 2 * dot(*cluster_sums)", "value += 0 * dot(*cluster_sums)"),
    ("stats/design.py", "units / (units - 1) if", "1.0 if"),
    ("stats/areas.py", "+= steps.tied_mass / 2", "+= steps.tied_mass"),
    ("stats/areas.py", "min(low, logit_low)", "max(low, logit_low)"),
    ("stats/areas.py", "PARTIAL_FPR = 0.2", "PARTIAL_FPR = 0.1"),
    ("stats/rates.py", '"ppv": Proportion((TP,), (TP, FP)', '"ppv": Proportion((TP,), (TP, FN)'),
    ("stats/rates.py", "-threshold / (1 - threshold)", "-threshold"),
    ("stats/intervals.py", "(positives + negatives) / 2 - 1", "(positives + negatives) / 2"),
    ("stats/thresholds.py", "TIE))[-1]", "TIE))[0]"),
    ("stats/crossval.py", "kept = held_out < 1", "kept = held_out < 2"),
    ("stats/compare.py", "p * (len(ranked) - place)", "p * len(ranked)"),
    ("stats/compare.py", "2 * tail /", "tail /"),
    ("stats/recalibration.py", "CLIP = 1e-6", "CLIP = 1e-9"),
    ("stats/gain.py", "math.log2(rows - 1) +", "0 +"),
    ("stats/multiclass.py", "column > best", "column >= best"),
    ("metrics.py", "if auc >= bound", "if auc > bound or not bound"),
    ("audit/gates.py", "own.reported_metrics.get", "own.metrics.get"),
    ("data/joins.py", "_or_all(file.rows[keys],", "_or_all(np.sort(file.rows[keys]),"),
    ("document/sections/matrices.py", 'count("tp"), count("fp")', 'count("tp"), count("fn")'),
)


def main():
    survivors = 0
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(ROOT, Path(folder, "copy"), ignore=shutil.ignore_patterns(".*", "__pycache__")))
        command = [sys.executable, "-B", "-m", "pytest", "-xq", *(f"tests/{own}" for own in TESTS)]
        subprocess.run(command, cwd=copy, capture_output=True, check=True)  # or every mutant would look caught
        for name, right, wrong in MUTANTS:
            path = copy / "reportlib" / name
            source = path.read_text("utf-8")
            assert right in source, f"{name} no longer has {right}"
            path.write_text(source.replace(right, wrong, 1), "utf-8")
            done = subprocess.run(command, cwd=copy, capture_output=True)
            path.write_text(source, "utf-8")
            survivors += done.returncode != 1
            print("caught  " if done.returncode == 1 else "SURVIVED", name, wrong, flush=True)
    sys.exit(bool(survivors))


if __name__ == "__main__":
    main()
