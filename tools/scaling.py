"""Each kind of job at a usual size and at ten times that: `make bench-scaling`, or scaling.py [NAME ...]."""

import gzip
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from simulated import predictions, write_audit, write_site
from timing import build, measure

RANDOM = np.random.default_rng(5)


def with_column(rows, folder, values, **config):
    return write_audit(predictions(rows).append_column("x", pa.array(values)), folder, **config)


def classes(count, folder):
    truth = RANDOM.integers(count, size=100_000)
    odds = np.exp(RANDOM.normal(size=(count, truth.size)) + 2 * (truth == np.arange(count)[:, None]))
    table = pa.table({"y": truth} | {f"p{k}": column for k, column in enumerate((odds / odds.sum(axis=0)).round(6))})
    return write_audit(table, folder, models=[{"name": "A", "scores": {k: f"p{k}" for k in range(count)}}])


def features(count, folder):
    truth = RANDOM.random(1_000_000) < 0.2
    columns = {f"x{k}": (RANDOM.normal(size=truth.size) + truth * k / count).round(4) for k in range(count)}
    return write_audit(pa.table({"y": truth} | columns), folder, features=list(columns))


def join(rows, folder):
    table = predictions(rows).append_column("id", pa.array([f"case-{n:09}" for n in range(rows)]))
    for name in ("m1", "m2", "m3"):
        pyarrow.csv.write_csv(table.select(["id", name]).take(RANDOM.permutation(rows)), folder / f"{name}.csv")
    models = [{"name": name, "file": f"{name}.csv", "score": name} for name in ("m1", "m2", "m3")]
    return write_audit(table.select(["id", "y"]), folder, id="id", models=models)


def ties(rows, folder):
    return write_audit(pa.table(predictions(rows).to_pandas().round(1)), folder)


def levels(count, folder):
    return with_column(1e6, folder, RANDOM.integers(count, size=10**6), groups="x")


def datasets(count, folder):
    return with_column(1e6, folder, RANDOM.integers(count, size=10**6), datasets={"x": list(range(count))})


def periods(weeks, folder):
    days = np.datetime64("2024-01-01") + RANDOM.integers(7 * weeks, size=10**6).astype("timedelta64[D]")
    return with_column(1e6, folder, days, time={"x": "week"})


def runs(count, folder):
    """A million rows in all, so more runs cover fewer cases."""
    cases = 10**6 // count
    first = predictions(cases)
    columns = {"id": np.tile(np.arange(cases), count), "seed": np.repeat(np.arange(count), cases)}
    columns["y"] = np.tile(first["y"], count)
    for name in ("m1", "m2", "m3"):
        columns[name] = np.tile(first[name], count) ** RANDOM.uniform(0.8, 1.2, cases * count)
    return write_audit(pa.table(columns), folder, id="id", run="seed")


def labels(count, folder, cases=None, **config):
    """Without `cases`, a million scores in all, so more labels leave fewer cases."""
    columns = {}
    for label in range(count):
        columns[f"y{label}"], columns[f"p{label}"] = predictions(cases or 10**6 // count, 1, seed=label).columns
    model = {"name": "A", "score": "p{label}"}
    return write_audit(pa.table(columns), folder, labels=list(range(count)), truth="y{label}", models=[model], **config)


def slice_columns(count, folder):
    table, names = predictions(1e5, 1), np.array([f"level{level}" for level in range(250)])
    for column in range(count):
        table = table.append_column(f"x{column}", pa.array(RANDOM.choice(names, table.num_rows)))
    return write_audit(table, folder, slices=table.column_names[2:])


def clinical_study(resamples, folder):
    """Five repeats of ten folds, two cohorts and four groups."""
    cases = 3700
    of_cases = {"id": np.arange(cases), "cohort": np.repeat(["development", "external"], [3000, 700])}
    groups = {f"g{number}": RANDOM.integers(levels, size=cases) for number, levels in enumerate([2, 2, 3, 3])}
    first, repeats = predictions(cases).to_pandas().assign(**of_cases, **groups), []
    for repeat in range(5):
        scores = {name: first[name] ** RANDOM.uniform(0.8, 1.2, cases) for name in ("m1", "m2", "m3")}
        repeats.append(pa.table(first.assign(**scores, repeat=repeat, fold=RANDOM.permutation(cases) % 10)))
    design = {"id": "id", "run": "repeat", "fold": "fold", "datasets": {"cohort": ["development", "external"]}}
    table = pa.concat_tables(repeats)
    return write_audit(table, folder, preset="clinical", groups=list(groups), resamples=resamples, **design)


def saved(file, write):
    return lambda rows, folder: write_audit(predictions(rows), folder, file, write)


def write_gzip(table, path):
    with gzip.open(path, "wb", 1) as file:
        pyarrow.csv.write_csv(table, file)


def in_format(name):
    return lambda models, folder: write_audit(predictions(1000, models), folder, formats=[name])


# What grows, its usual size, and how to make the job. Unless said otherwise there are three models.
JOBS = {
    "models (100,000 rows)": (5, lambda n, folder: write_audit(predictions(1e5, n), folder)),
    "data sets (1 million rows in all)": (3, datasets),
    "periods (1 million rows in all)": (24, periods),
    "runs (1 million rows in all)": (5, runs),
    "labels (1 million scores in all, one model)": (20, labels),
    "labels with youden (2,000 cases, one model)": (100, partial(labels, cases=2000, threshold="youden")),
    "slice columns of 250 levels (100,000 rows, one model)": (5, slice_columns),
    "resamples of a clinical study (3,700 patients)": (200, clinical_study),
    "group levels (1 million rows)": (100, levels),
    "classes (100,000 rows, one model)": (10, classes),
    "features (1 million rows, no model)": (20, features),
    "rows, joined on text ids": (200_000, join),
    "rows, weighted": (200_000, lambda n, f: with_column(n, f, RANDOM.uniform(0.5, 2, n), weight="x")),
    "rows, in clusters of 5": (200_000, lambda n, f: with_column(n, f, RANDOM.integers(n // 5, size=n), cluster="x")),
    "rows, tuned thresholds": (200_000, lambda n, folder: write_audit(predictions(n), folder, threshold="youden")),
    "rows, heavy ties": (200_000, ties),
    "rows, decimal commas": (200_000, saved("a.csv", lambda t, p: t.to_pandas().to_csv(p, sep=";", decimal=","))),
    "rows, gzip": (200_000, saved("a.csv.gz", write_gzip)),
    "rows, JSON Lines": (
        200_000,
        saved("a.jsonl", lambda t, p: t.to_pandas().to_json(p, orient="records", lines=True)),
    ),
    "rows, xlsx": (20_000, saved("a.xlsx", lambda t, p: t.to_pandas().to_excel(p))),
    **{
        f"models, as {name} (1,000 rows)": (3, in_format(name))
        for name in ("html", "md", "summary", "pdf", "docx", "latex")
    },
    "reports in a site (1,000 rows)": (5, write_site),
}


# Jobs whose output is large, and how to make each.
LARGE_OUTPUTS = {
    "output of 200 models (1,000 rows)": lambda folder: write_audit(predictions(1000, 200), folder),
    "output of 20 models by 1,000 group levels (100,000 rows)": lambda folder: write_audit(
        predictions(1e5, 20).append_column("x", pa.array(RANDOM.integers(1000, size=10**5))), folder, groups="x"
    ),
}
FILES = ("index.html", "report.md", "report.json")


def is_wanted(name):
    return not sys.argv[1:] or any(word in name for word in sys.argv[1:])


def print_sizes():
    print(f"\n| Job | Time, memory | {' | '.join(FILES)} |\n|---|--:|--:|--:|--:|")
    for name in filter(is_wanted, LARGE_OUTPUTS):
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "out")
            cost = measure({name: build(LARGE_OUTPUTS[name](Path(folder)), output)})[name]
            sizes = [f"{(output / file).stat().st_size / 1e6:.1f} MB" for file in FILES]
        print(f"| {name} | {cost} | {' | '.join(sizes)} |", flush=True)


def print_times():
    print("| What grows | Usual size | Time, memory | At ten times the size |\n|---|--:|--:|--:|")
    for name, (size, make) in JOBS.items():
        if not is_wanted(name):
            continue
        cells = []
        for times in (1, 10):
            with tempfile.TemporaryDirectory() as folder:
                command = build(make(size * times, Path(folder)), Path(folder, "out"))
                cells.append(str(measure({name: command})[name]))
        print(f"| {name} | {size:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    print_times()
    print_sizes()
