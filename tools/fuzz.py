"""Mutated configs and files must give a report or a clean refusal: `make fuzz`, or fuzz.py [SECONDS] [SEED]."""

import collections
import gzip
import os
import random
import shutil
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import reportlib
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
]  # fmt: skip
SAVERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "txt": lambda frame, path: frame.to_csv(path, sep=";", decimal=",", quoting=1),
    "csv.gz": lambda frame, path: path.write_bytes(gzip.compress(frame.to_csv().encode())),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "json": lambda frame, path: frame.to_json(path, orient="records"),
    "parquet": pd.DataFrame.to_parquet,
    "feather": pd.DataFrame.to_feather,
    "xlsx": pd.DataFrame.to_excel,
}


def mutated(content, dice):
    for _ in range(dice.choice([1, 1, 2, 5])):
        start = dice.randrange(len(content) + 1)
        content = content[:start] + dice.choice([*PIECES, b""]) + content[start + dice.choice([0, 1, 1, 3, 10**6]) :]
    return content


def trial(dice):
    rows, random = dice.choice([1, 2, 5, 30]), np.random.default_rng(dice.getrandbits(32))
    columns = {name: random.integers(size, size=rows) for name, size in (("y", 2), ("k", 3), ("n", 4))}
    columns |= {name: random.random(rows).round(dice.choice([0, 1, 9])) ** dice.choice([1, 1, 40]) for name in "abw"}
    frame = pd.DataFrame(columns | {"id": range(rows), "g": random.choice(["x", "y", ""], rows)})
    kind = dice.choice(list(SAVERS))
    path = Path(f"d.{kind}")
    SAVERS[kind](frame, path)
    frame.sample(frac=dice.choice([1, 0.8]), random_state=0).to_csv("other.csv")
    second = dice.choice(
        [{"score": "b"}, {"predicted": "k", "truth": "k"}, {"file": "other.csv", "score": "b", "id": "id"}]
    )
    first = dice.choice([{"score": "a"}, {"scores": {"0": "a", "1": "b", "2": "w"}, "truth": "k"}])
    config = {"file": path.name, "truth": "y", "models": [{"name": "A", **first}, {"name": "B", **second}]}
    options = {
        "groups": "g",
        "slices": ["w", "g"],
        "features": ["w", "g"],
        "weight": "w",
        "count": "n",
        "cluster": "k",
        "fold": "k",
        "id": "id",
    }
    options |= {"missing": "drop", "threshold": "youden", "prevalence": "0.1", "min_group_size": "1", "paired": "false"}
    config |= dict(dice.sample(sorted(options.items()), dice.randrange(6)))
    config["formats"] = dice.choices(["json", "json,summary", "html,md", "pdf,latex,docx"], [40, 30, 6, 1])[0]
    target = dice.choice(["file", "text", "key", "key", "none"])
    if target == "key":
        holder, keys = dice.choice([(config, Config), (config["models"][0], Model)])
        holder[dice.choice(list(keys.model_fields))] = dice.choice(VALUES)
    if target == "file":
        path.write_bytes(mutated(path.read_bytes(), dice))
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
