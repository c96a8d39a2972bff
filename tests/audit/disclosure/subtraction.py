"""A reader who knows everyone's attributes and scores, but no outcome, and subtracts what a report publishes."""

import json
from itertools import combinations, product
from pathlib import Path

import numpy as np

from reportlib.config.load import load_mapping
from reportlib.document.assemble import assemble
from reportlib.document.context import Context
from tests.support import build_for_text, explored_models


def rows_named(people, column, level):
    """The rows that a level's name describes."""
    rows = True
    for part, name in zip(column.split(" cut at ")[0].split(" × "), level.split(" × "), strict=True):
        values = people[part]
        if part == "age":
            rows &= within(values, name)
        else:
            rows &= np.char.startswith(values, name) if part == "day" else values == name.replace("(missing)", "")
    return rows


def within(ages, name):
    if name.startswith("≥"):
        return ages >= float(name[1:])
    start, _, below = name.rpartition("<")
    return (ages >= float(start.removesuffix(" to ") or 0)) & (ages < float(below))


def breakdowns(model, people, everyone):
    """By column, each level's rows and positives. The total less the named levels counts as a level."""
    levels = {"total": []}
    for entry in (entry for key in ("groups", "folds", "periods") for entry in model.get(key, [])):
        if entry["level"] != "(other)":
            rows = rows_named(people, entry["column"], entry["level"]) & everyone
            assert rows.sum() == entry["n"]
            levels.setdefault(entry["column"], []).append((rows * 1, entry["positives"]))
    for named in levels.values():
        named.append((everyone - sum(rows for rows, _ in named), model["positives"] - sum(count for _, count in named)))
    return levels


def differences(first, second):
    """Each level, and each sum of one breakdown's levels less those of the other that leave the fewest rows."""
    yield from (*first, *second)
    fewer, more = sorted((first, second), key=len)
    for chosen in product((False, True), repeat=len(fewer)):
        taken = [level for level, is_chosen in zip(fewer, chosen, strict=True) if is_chosen]
        rows, positives = sum(rows for rows, _ in taken), sum(count for _, count in taken)
        for other_rows, other_positives in more:
            if taken and 2 * (rows * other_rows).sum() > other_rows.sum():
                rows, positives = rows - other_rows, positives - other_positives
        yield rows, positives


def small_sets(all_breakdowns, least):
    """The differences that rest on too few rows: each row's sign, and the signed number of positives."""
    found = (found for pair in combinations(all_breakdowns, 2) for found in differences(*pair))
    return [(rows, positives) for rows, positives in found if 0 < np.count_nonzero(rows) < least]


def follows_from(rows, all_breakdowns):
    """Whether any linear combination of the levels gives these rows."""
    known = np.array([rows for levels in all_breakdowns for rows, _ in levels], float).T
    return np.allclose(known @ np.linalg.lstsq(known, rows * 1.0, rcond=None)[0], rows)


def published_depths(config, scores):
    """By source, the numbers of rows flagged at which the one model's report gives the positives."""
    report = build_for_text(config | {"formats": "html,json"}, "out")
    (model,) = json.loads(Path("out/report.json").read_text("utf-8"))["models"]
    n, positives = model["n"], model["positives"]
    texts = [model["texts"] for model in explored_models("out/index.html")]
    stops = [counts for model in texts for counts in zip(model["tp"], model["fp"], strict=True)]
    blocks = assemble(Context(report._audit, load_mapping(config))).blocks
    charts = {block.key: block.chart for block in blocks if block.kind == "figure"}
    roc, precision = charts["roc"].lines[0], charts["precision-recall"].lines[0]
    matrices = [entry["confusion"] for entry in (model, *model.get("operating_points", []))]
    tenths = [gain["depth"] * n for gain in model.get("gains", [])]
    if model["metrics"].get("lift", {}).get("value") is not None:
        tenths.append(n / 10)
    return {
        "matrices": [cells["tp"] + cells["fp"] for cells in matrices],
        "explorer": [sum(int(count.replace(",", "")) for count in counts) for counts in stops],
        "roc": roc.x * (n - positives) + roc.y * positives,
        "precision": precision.x[1::2] * positives / precision.y[1::2],
        "calibration": np.cumsum([entry["n"] for entry in model["calibration"][::-1]]),
        "decision curve": [(scores >= point["threshold"]).sum() for point in model["net_benefit"]],
        "gains": [depth for edge in tenths for depth in depths_around(round(edge, 6), scores)],
    }


def depths_around(edge, scores):
    """An edge inside a tie, or inside a row, mixes the counts on both sides of it."""
    depths = np.append(0, np.cumsum(np.unique(-scores, return_counts=True)[1]))
    return depths[depths <= edge].max(), depths[depths >= edge].min()


def narrowest_step(depths, rows):
    """The fewest rows between two of the depths, or between one and an end."""
    return np.diff(np.unique(np.round([0, rows, *(depth for source in depths.values() for depth in source)]))).min()
