"""What the explorer's script is given. Every number comes as it is printed, so that the script rounds nothing."""

import math
from bisect import bisect
from collections.abc import Callable, Sequence
from functools import cache, partial

from reportlib.document.blocks import ExploredModel, Explorer
from reportlib.figures.marks import mark_of
from reportlib.notation import amount, amount_decimals, as_level, number, printing_with, stated_percent
from reportlib.results.model import Target

USUAL_LIMITS = (0.8, 0.9, 0.95, 0.99)
TARGET_NAMES = {"tpr": "Sensitivity", "tnr": "Specificity", "ppv": "Precision"}
RATE_DECIMALS = 12  # later ones come from the order in which weights were added up


def explorer_data(explorer: Explorer) -> list[dict[str, object]]:
    """An entry for each model."""
    # An edge is the least value on its upper side. A gate's limit gets one on each side, since it may be strict.
    edges = {*USUAL_LIMITS, *(_just_above(_complement(limit)) for limit in USUAL_LIMITS)}
    for limit in (*explorer.limits, *map(_complement, explorer.limits)):
        edges |= {limit, _just_above(limit)}
    rate_text = cache(partial(_rate, edges=sorted(edges)))  # models on the same rows share many rates
    with printing_with(explorer.decimals):
        return [_entry(model, rate_text) for model in explorer.models]


def _complement(limit: float) -> float:
    """A limit on TPR is one on FNR too."""
    return round(1 - limit, RATE_DECIMALS)


def _just_above(limit: float) -> float:
    return math.nextafter(limit, math.inf)


def _entry(model: ExploredModel, rate_text: Callable[[float], str]) -> dict[str, object]:
    stops = model.stops
    positives, negatives = stops.tp[-1], stops.fp[-1]
    found, false_alarms = stops.tp, stops.fp
    missed, cleared = [positives - tp for tp in found], [negatives - fp for fp in false_alarms]
    counts = {"tp": found, "fn": missed, "fp": false_alarms, "tn": cleared}
    rates = {
        "tpr": [tp / positives for tp in found],
        "fnr": [fn / positives for fn in missed],
        "fpr": [fp / negatives for fp in false_alarms],
        "tnr": [tn / negatives for tn in cleared],
        "ppv": [tp / (tp + fp) for tp, fp in zip(found, false_alarms, strict=True)],
    }
    decimals = [amount_decimals(at_stop) for at_stop in zip(*counts.values(), strict=True)]
    texts = {key: list(map(amount, masses, decimals)) for key, masses in counts.items()}
    texts |= {key: [rate_text(rate) for rate in column] for key, column in rates.items()}
    targets = sorted(stops.targets, key=lambda target: (list(TARGET_NAMES).index(target.metric), target))
    return {
        "name": model.name,
        "colour": mark_of(model.style).colour,
        "classes": model.classes,
        "sign": model.sign,
        "thresholds": [as_level(threshold, model.levels) for threshold in stops.thresholds],
        "texts": texts,
        "start": stops.start,
        "targets": [(_label(target), stops.targets[target]) for target in targets],
    }


def _rate(rate: float, edges: Sequence[float]) -> str:
    rate = round(rate, RATE_DECIMALS) or rate
    place = bisect(edges, rate)
    return number(rate, edges[max(place - 1, 0) : place + 1])  # rounding would cross a neighbouring edge first


def _label(target: Target) -> str:
    subject = TARGET_NAMES[target.metric] + ("’s lower bound" if target.is_of_bound else "")
    return f"{subject} {'>' if target.is_strict else '≥'} {stated_percent(target.limit)}"
