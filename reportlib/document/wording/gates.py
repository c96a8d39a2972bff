"""How a gate was judged, in one line."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from reportlib.audit.findings import FEW_EVENTS
from reportlib.config.gates import Gate
from reportlib.document.phrases import sentences
from reportlib.document.vocabulary import in_a_sentence, in_chosen_nouns, model_noun, row_noun
from reportlib.errors import counted
from reportlib.metrics import METRICS, RATIO_NAMES
from reportlib.notation import UNDEFINED, joined_few, number
from reportlib.results.gates import Obstacle, Reading, Verdict

SIGN_IF_PASSED = {">=": "≥", ">": ">", "<=": "≤", "<": "<", "==": "="}
SIGN_IF_FAILED = {">=": "<", ">": "≤", "<=": ">", "<": "≥", "==": "≠"}
BOUND_WORDS = {"value": "", "low": " lower bound", "high": " upper bound"}
NAMES = {"band": "Band", "jeffreys_p": "Jeffreys p"}
MOST_OTHERS = 3  # further failing levels that are named
OBSTACLES = {
    Obstacle.NOT_APPLICABLE: "it does not apply to this {model}",
    Obstacle.NO_AUC: "there is no AUC",
    Obstacle.NO_INTERVAL: "this measure has no interval here",
    Obstacle.TOO_FEW_LEVELS: "under two of its levels are large enough to be judged",
    Obstacle.MOSTLY_POOLED: "over half of the {rows} are in levels too small to be judged",
    Obstacle.SUPPRESSED: "a level that would be judged is kept back, since subtraction would give away a few {rows}",
    Obstacle.LEVEL_WITHOUT_RATE: "a level has no such rate",
    Obstacle.NO_JEFFREYS_TEST: "the test needs grades cut from probabilities, with no unequal weights or clusters",
    Obstacle.NO_TRUTH: "these {rows} have no truth",
    Obstacle.FIRST_DATASET: "this is the data set that the others are set against",
    Obstacle.NO_BASELINE: "there is no earlier release or other {model} to compare with",
    Obstacle.NOT_IN_BASELINE: "the baseline has no {model} of this name",
    Obstacle.NO_BASELINE_VALUE: "one of the two has no such value for these {rows}",
    Obstacle.OTHER_CASES: "the baseline is not known to be of the same cases",
}


def describe_verdict(verdict: Verdict, bands: Mapping[str, float]) -> str:
    """The worst value against the limit, and what else fails."""
    worst = verdict.worst
    subject = _subject(verdict, worst)
    if worst.value is None:
        message = f"{subject} is undefined, as {why_undefined(worst)}"
    else:
        signs = SIGN_IF_PASSED if verdict.passed else SIGN_IF_FAILED
        value, limit = _shown(worst.value, verdict, bands), _shown(verdict.limit, verdict, bands)
        message = f"{subject} {value} {signs[verdict.gate.comparison]} {limit}"
        if verdict.failing and too_few(worst):
            message += f", on {too_few(worst)}"
    unjudged = f"; {rows_not_judged(verdict.unjudged)}" if verdict.unjudged else ""
    return message + also_failing(verdict, other_failures(verdict, worst)) + unjudged


def rows_not_judged(rows: int) -> str:
    """Such as: 9 rows were not judged."""
    return f"{counted(rows, f'{row_noun()} was', f'{row_noun().plural} were')} not judged"


def describe_found(verdict: Verdict, reading: Reading, bands: Mapping[str, float]) -> str:
    """What follows "the AUC is", such as: 0.612 for site “North”."""
    place = _place(verdict, reading)
    if reading.value is None:
        return f"undefined{place}, as {why_undefined(reading)}"
    found = _shown(reading.value, verdict, bands) + place
    if reading.between:
        found += f", with “{reading.between[0]}” above “{reading.between[1]}”"
    few = too_few(reading)
    if few:
        found += f", where one group has {few}" if reading.level is None else f", with {few}"
    if reading.reference:
        found += f"{',' if few else ''} against “{reading.reference}”"
    return f"{found}, cross-validated" if reading.cross_validated else found


def too_few(reading: Reading) -> str:
    """Such as: only 4 positive patients. Empty unless the value rests on so few that chance may decide the gate."""
    rows, kind = reading.rests_on or (FEW_EVENTS, "")
    if rows >= FEW_EVENTS:
        return ""
    one, several = (f"{kind} {noun}".lstrip() for noun in (row_noun(), row_noun().plural))
    return f"only {counted(rows, one, several)}" if rows else f"no {several}"


def describe_worst(verdict: Verdict, bands: Mapping[str, float]) -> str:
    """Sentences to follow the surest failure, if that is not the only one."""
    breaches, surest = verdict.breaches, verdict.surest
    if not breaches:
        return ""
    worst = breaches[0]
    if worst.column != surest.column:  # which tells a gap apart in fewer words than its two levels
        worst = replace(worst, between=())
    among = f" of {len(breaches):,} breaches" if breaches[1:] else ""
    unnamed = dict.fromkeys(one.column or "" for one in breaches if one.column not in (surest.column, worst.column))
    if unnamed and verdict.gate.scope != "feature":
        among += f" (also by {joined_few(list(unnamed), MOST_OTHERS)})"
    text = ""
    if worst.value != surest.value:
        text = f"The worst{among} is {describe_found(verdict, worst, bands)}."
    elif among:
        text = f"That is the worst{among}."
    return sentences(text, "Not judged in full." if verdict.is_partly_judged else "")


def _place(verdict: Verdict, reading: Reading) -> str:
    if reading.level is not None:
        kind = reading.column or ("the label" if reading.is_label else "the class")
        return f" for {kind} “{reading.level}”"
    if reading.column is None:
        return ""
    return f" for “{reading.column}”" if verdict.gate.scope == "feature" else f" by {reading.column}"


def describe_reading(verdict: Verdict, bands: Mapping[str, float], limits: Sequence[float]) -> list[str]:
    """The worst value, rounded across none of the limits, and then what it is of unless it passed."""
    worst = verdict.worst
    value = UNDEFINED if worst.value is None else _shown(worst.value, verdict, bands, limits)
    others = f" and {len(verdict.failing) - 1} more" if verdict.failing[1:] else ""
    part = _other_part(verdict, worst) if verdict.failing and (worst.column or worst.level) else ""
    details = [
        part and part + others,
        too_few(worst) if part else "",
        "cross-validated" if worst.cross_validated else "",
    ]
    if verdict.unjudged:
        details.append(rows_not_judged(verdict.unjudged))
    return [value, *filter(None, details)]


def why_undefined(reading: Reading) -> str | None:
    if isinstance(reading.obstacle, Obstacle):
        return OBSTACLES[reading.obstacle].format(model=model_noun(), rows=row_noun().plural)
    return reading.obstacle and in_chosen_nouns(reading.obstacle)


def other_failures(verdict: Verdict, told: Reading) -> list[Reading]:
    """Those in another level or column, the worst first."""
    return [one for one in verdict.failing if (one.column, one.level) != (told.column, told.level)]


def also_failing(verdict: Verdict, readings: Sequence[Reading]) -> str:
    others = [_other_part(verdict, one) for one in readings]
    if not others:
        return ""
    unnamed = f" and {len(others) - MOST_OTHERS} more" if len(others) > MOST_OTHERS else ""
    return f"; also failing: {', '.join(others[:MOST_OTHERS])}{unnamed}"


def _other_part(verdict: Verdict, reading: Reading) -> str:
    """As `_part`, for the middle of a sentence."""
    if verdict.gate.scope == "feature":
        return f"“{reading.column}”"
    if reading.column is not None and reading.level is None:
        return f"by {reading.column}"
    return _part(verdict, reading)


def measure_title(gate: Gate) -> str:
    """The short name of what a gate reads."""
    if gate.scope == "ratio":
        return RATIO_NAMES[gate.metric]
    return METRICS[gate.metric].short if gate.metric in METRICS else NAMES.get(gate.metric, gate.metric)


def _subject(verdict: Verdict, reading: Reading) -> str:
    gate, part = verdict.gate, _part(verdict, reading)
    measure = measure_title(gate) + BOUND_WORDS[gate.bound]
    if gate.is_on_change:
        return f"{part}: change in {measure}" if part else f"Change in {measure}"
    if gate.scope == "shift":
        return f"Shift in {measure}"
    if gate.scope == "pooled":
        return f"Pooled {in_a_sentence(measure)}"
    if part and reading.cross_validated:
        return f"{part}: cross-validated {measure}"
    if part:
        return f"{part}: {measure}"
    return f"Cross-validated {measure}" if reading.cross_validated else measure


def _part(verdict: Verdict, reading: Reading) -> str:
    """Which level, class or column the reading is of, if not of the whole model."""
    if reading.column is None:
        kind = "Label" if reading.is_label else "Class"
        return "" if reading.level is None else f"{kind} “{reading.level}”"
    if reading.level is not None:
        return f"{reading.column} “{reading.level}”"
    if verdict.gate.scope == "feature":
        return f"Variable “{reading.column}”"
    return f"Gap by {reading.column}" if verdict.gate.scope == "gap" else f"By {reading.column}"


def _shown(value: float, verdict: Verdict, bands: Mapping[str, float], limits: Sequence[float] = ()) -> str:
    metric = verdict.gate.metric
    if metric == "band":
        return list(bands)[int(value)]
    if metric not in METRICS and metric != "jeffreys_p":
        return f"{value:,.15g}"
    # Rounding must not move a value onto the limit, or across it.
    edges = [edge for limit in (verdict.limit, *limits) for edge in (limit, math.nextafter(limit, math.inf))]
    if metric == "auc":
        edges += bands.values()
    return number(value, edges)
