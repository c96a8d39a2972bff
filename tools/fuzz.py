"""Mutated configs and files must give a report or a clean refusal: `make fuzz`, or fuzz.py [SECONDS] [SEED]."""

import collections
import copy
import gzip
import os
import random
import shutil
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import xlwt
import yaml

import reportlib
from reportlib.config.presets import Preset
from reportlib.config.schema import Config, Model
from reportlib.starter import write_starter

PIECES = [*(bytes([byte]) for byte in b'",;\n\r\t\0\xff -%[{\\01'), b"NA", b"e308", b"e-320", b": ", b"&a ", b"*a"]
VALUES = [
    "", "y", "a", "b", "g", "w", "n", "k", "id", "0", "1", "-1", "0.5", "1e300", "1e-300", "yes", "rest", "drop",
    "lower", "youden", "false", "true", "delong", "exact", "0.999999", "\0", "\ud800", "<a> *b* [c](<d\x01>) &#1;",
    [], {}, [[]], ["g", "k"],
    [["g", {"w": [1]}]], {"g": "x"}, {"a": []}, {"top": "1"}, {"precision": "1"}, {"cost": {"fp": "0", "fn": "1"}},
    {"0": "a", "1": "b"}, {"A": "0", "B": "1"}, ["group.auc > 0.5", "gap.tpr.low < 1", "band > Fail", "class.tpr > 0"],
    {"tp": "0", "fn": "0", "fp": "1e15", "tn": "1"},
    "logit", "confidence", "value", "standard", "strict", "bootstrap", "none", "keep", "baseline", "%d/%m/%Y", "a, b",
    "p_{class}", "{class}", "{label}", "v", "v.0", "o.label", "t", "x" * 300, "s{run}.csv", ["0", "1"], ["2", "0", "1"],
    ["", "2"], ["0", "1e-300"], ["auc", "psi", "ece"], {"t": "day"}, {"a": "year"}, {"g": ["x", "y"]}, {"tpr": "0.1"},
    {"k": ["0", "1", "2"]}, {"w": {"from": "0.5"}}, {"t": {"below": "2024-02"}}, {"1": "<b>", "g": {"name": "G"}},
]  # fmt: skip
FIRST_MODELS = [
    {"score": "a"},
    {"score": "a"},
    {"scores": {"0": "a", "1": "b", "2": "w"}, "truth": "k", "score_type": "logit"},
    {"scores": "v", "truth": "k"},
    {"scores": "p_{class}"},
    {"score": "a", "predicted": "o.label", "score_type": "confidence"},
    {"predicted": "k", "abstain": "rest"},
    {"predicted": "text", "extract": "class"},
    {"predicted": "text", "extract": r"is (\d)", "truth": "k"},
    {"score": "a", "truth": ["y", "r", "o.label"]},
    {"predicted": "y", "truth": ["k", "n", "r"], "missing": "drop"},
    {"score": "k", "order": {"k": ["0", "1", "2"]}, "threshold": "1"},
]
SECOND_MODELS = [{"score": "b"}, {"predicted": "k", "truth": "k"}, {"file": "other.csv", "score": "b", "id": "id"}]
OPTIONS = [
    {"groups": "g"}, {"slices": ["w", "g"]}, {"features": ["w", "g"]}, {"weight": "w"}, {"count": "n"},
    {"cluster": "k"}, {"fold": "k"}, {"id": "id"}, {"missing": "drop"}, {"threshold": "youden"}, {"prevalence": "0.1"},
    {"min_group_size": "1"}, {"paired": "false"}, {"time": {"t": "month"}}, {"datasets": {"r": ["0", "1"]}},
    {"run": "r", "id": "case"}, {"intervals": "standard", "resamples": "100"}, {"disclosure": "strict"},
    {"reference": "A", "margin": {"tpr": "0.1"}}, {"where": {"w": {"from": "0.1"}}}, {"risks": ["0", "0.5"]},
    {"digits": "1"}, {"bands": "none"}, {"names": {"1": "One"}}, {"measures": ["ici", "ks", "psi"]},
    {"run": "r", "paired": "true"}, {"run": "k", "id": "case", "missing": "drop"},
    {"followup": {"w": "0.5"}}, {"followup": {"b": "0.3"}, "groups": "k"}, {"centre": "k", "min_group_size": "1"},
    {"reader": "r", "id": "case"},
    {"labelled": "false"}, *({"preset": name, "resamples": "100"} for name in get_args(Preset)),
]  # fmt: skip


def flat(frame):
    """With the record's field as a column, for the formats that hold no records."""
    return frame.drop(columns="o").assign(**{"o.label": [cell["label"] for cell in frame.o]})


def save_arrays(frame, path):
    np.savez(path, **{name: np.array(list(cells)) for name, cells in flat(frame).items()})


def save_weka(frame, path):
    lines = [f"{row.id + 1},{row.y + 1}:c{row.y},2:c1,,{row.p_0},*{row.p_1}" for row in frame.itertuples()]
    path.write_text("\n".join(["inst#,actual,predicted,error,distribution,", *lines]))


def save_excel_97(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, cells in enumerate([list(flat(frame)), *flat(frame).values]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, str(cell))
    book.save(path)


SAVERS = {
    "csv": lambda frame, path: flat(frame).to_csv(path, index=False),
    "txt": lambda frame, path: flat(frame).to_csv(path, sep=";", decimal=",", quoting=1),
    "csv.gz": lambda frame, path: path.write_bytes(gzip.compress(flat(frame).to_csv().encode(), mtime=0)),
    "weka.csv": save_weka,
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "json": lambda frame, path: frame.to_json(path, orient="records"),
    "log.json": lambda frame, path: path.write_text('{"log": {"rows": ' + frame.to_json(orient="records") + "}}"),
    "split.json": lambda frame, path: frame.to_json(path, orient="split"),
    "columns.json": pd.DataFrame.to_json,
    "parquet": pd.DataFrame.to_parquet,
    "feather": pd.DataFrame.to_feather,
    "npz": save_arrays,
    "npy": lambda frame, path: np.save(path, frame[["p_0", "p_1"]].to_numpy()),
    "xlsx": lambda frame, path: flat(frame).to_excel(path),
    "ods": lambda frame, path: flat(frame).set_index(["r", "id"]).to_excel(path),  # which merges cells
    "xls": save_excel_97,
}
# These kinds of file have their own columns.
CONFIGS = {
    "log.json": {"records": "log.rows"},
    "weka.csv": {"truth": "actual", "positive": "2:c1", "models": [{"name": "A", "scores": "distribution"}]},
    "npy": {"file": "other.csv", "paired": "true", "models": [{"name": "A", "file": "d.npy", "scores": "d"}]},
}


def mutated(content, dice):
    """Some bytes replaced. Half the time the length stays, or no binary file would be read past its index."""
    keeps_length = dice.random() < 0.5
    for _ in range(dice.choice([1, 1, 2, 5])):
        start, piece = dice.randrange(len(content) + 1), dice.choice([*PIECES, b""])
        replaced = len(piece) if keeps_length else dice.choice([0, 1, 1, 3, 10**6])
        content = content[:start] + piece + content[start + replaced :]
    return content


def damage(path, dice):
    """Mutate the file or, to get past an archive's checksums, one of its members."""
    if not zipfile.is_zipfile(path) or dice.random() < 0.3:
        path.write_bytes(mutated(path.read_bytes(), dice))
        return
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    (name,) = dice.choices(list(members), [len(content) for content in members.values()])
    members[name] = mutated(members[name], dice)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def simulated_table(dice):
    rows, random = dice.choice([1, 2, 6, 30, 30]), np.random.default_rng(dice.getrandbits(32))
    columns = {name: random.integers(size, size=rows) for name, size in (("y", 2), ("k", 3), ("n", 4))}
    columns |= {name: random.random(rows).round(dice.choice([0, 1, 9])) ** dice.choice([1, 1, 40]) for name in "abw"}
    return pd.DataFrame(columns).assign(
        id=range(rows),
        case=np.arange(rows) // 2,
        r=np.arange(rows) % 2,
        g=random.choice(["x", "y", ""], rows),
        t=(np.datetime64("2024-01-01") + random.integers(90, size=rows).astype("timedelta64[D]")).astype(str),
        text=random.choice(["It is 1.", "It is 0, not 1", "Well,\nit is 0", "**0**", "2", ""], rows),
        p_0=1 - columns["a"],
        p_1=columns["a"],
        v=random.dirichlet([1, 1, 1], rows).tolist(),
        o=[{"label": int(score > 0.5)} for score in columns["b"]],
    )


def random_config(kind, dice):
    first = {"name": "A", **dice.choice(FIRST_MODELS)}
    config = {"file": f"d.{kind}", "truth": "y", "order": first.pop("order", {})}
    config["models"] = [first, {"name": "B", **dice.choice(SECOND_MODELS)}][: dice.choice([1, 2])]
    config |= copy.deepcopy(CONFIGS.get(kind, {}))
    for option in dice.sample(OPTIONS, dice.randrange(2 if kind in CONFIGS else 5)):
        config |= option
    config["formats"] = dice.choices(["json", "json,summary", "html,md", "pdf,latex,docx"], [40, 30, 6, 1])[0]
    return config


def trial(dice):
    frame, kind = simulated_table(dice), dice.choice(list(SAVERS))
    path = Path(f"d.{kind}")
    SAVERS[kind](frame, path)
    flat(frame).sample(frac=dice.choice([1, 1, 0.8]), random_state=0).to_csv("other.csv")
    config = random_config(kind, dice)
    target = dice.choice(["file", "file", "text", "key", "key", "none"])
    if target == "key":
        holder, keys = dice.choice([(config, Config), (config["models"][0], Model)])
        holder[dice.choice(list(keys.model_fields))] = dice.choice(VALUES)
    if target == "file":
        damage(path, dice)
    text = yaml.safe_dump(config).encode()
    Path("a.yaml").write_bytes(mutated(text, dice) if target == "text" else text)
    if dice.random() < 0.15:
        write_starter([path], Path("b.yaml"))
        Path("b.yaml").replace("a.yaml")
    reportlib.build("a.yaml", "out")


def main():
    seconds, seed = (int(value) for value in [*sys.argv[1:], *["180", "0"][len(sys.argv) - 1 :]])
    outcomes, stop = collections.Counter(), time.monotonic() + seconds
    warnings.simplefilter("error", RuntimeWarning)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        while time.monotonic() < stop:
            seed += 1
            try:
                trial(random.Random(seed))
                outcome = "reports"
            except reportlib.InputError:
                outcome = "refusals"
            except BaseException as error:  # a panic in a Rust library is no Exception
                frames = [
                    frame
                    for frame in traceback.extract_tb(error.__traceback__)
                    if "site-packages" not in frame.filename
                ]
                outcome = f"{type(error).__name__} at {Path(frames[-1].filename).name}:{frames[-1].lineno}"
                if outcome not in outcomes:
                    print(f"seed {seed}: {outcome}: {str(error)[:150]!r}", flush=True)
            outcomes[outcome] += 1
            shutil.rmtree("out", ignore_errors=True)
    print(dict(outcomes))
    sys.exit(bool(outcomes.keys() - {"reports", "refusals"}))


if __name__ == "__main__":
    main()
