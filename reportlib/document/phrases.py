"""The phrases that sections share."""

import re
from collections.abc import Iterable, Sequence

from reportlib.data.names import IS_POSITIVE, label_key
from reportlib.document.layout import FEW
from reportlib.document.picking import beside_runs, by_model
from reportlib.document.vocabulary import chosen_words, model_noun, row_noun
from reportlib.errors import counted
from reportlib.notation import (
    as_level,
    estimate_texts,
    exact,
    joined,
    joined_few,
    number,
    printing_finely,
    stated_percent,
)
from reportlib.results.audit import Results
from reportlib.results.model import FollowupSummary, ModelResult, ThresholdRule
from reportlib.results.performance import Pooling
from reportlib.results.records import Level
from reportlib.stats.estimate import Estimate

TIME_UNITS = ("hour", "day", "week", "month", "year")
MOST_IN_ALT_TEXT = 6  # a screen reader reads it all, with no way to skim


def sentences(*parts: str) -> str:
    """The parts that are not empty, as one text."""
    return " ".join(part for part in parts if part)


def capitalised(text: str) -> str:
    """With a capital first letter. Unlike `str.capitalize`, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def with_article(noun: str) -> str:
    """Such as: an AUC, or a macro F1."""
    return f"{'an' if noun[0] in 'Aaeo' else 'a'} {noun}"


def some(phrases: Iterable[str], most: int = MOST_IN_ALT_TEXT) -> str:
    """For alt text, which should state a result but stay short."""
    items = list(phrases)
    if len(items) > most:
        items = [*items[:most], f"and {len(items) - most} more"]
    return "; ".join(items)


def in_quotes(names: Iterable[str]) -> list[str]:
    return [f"“{name}”" for name in names]


def class_words(model: ModelResult) -> tuple[str, str]:
    """The two classes as adjectives, which codes such as 1 and 0 are not."""
    keys = {label_key(model.positive or ""), label_key(model.negative or "")}
    if keys <= {*IS_POSITIVE, "positive", "negative"}:
        return "positive", "negative"
    return f"“{model.positive}”", f"“{model.negative}”"


def flagged_as(model: ModelResult) -> str:
    """Such as: flagged as “deny”. The other verbs, such as "selected", need no class."""
    verb, (positive, _) = chosen_words().flagged, class_words(model)
    return f"{verb} as {positive}" if verb == "flagged" and model.positive and positive != "positive" else verb


def measure_name(model: ModelResult, key: str) -> str:
    """A measure as it stands inside a sentence."""
    return chosen_words().noun(key, model.task)


def signed(difference: Estimate) -> str:
    """Such as: +0.031 (−0.004 to 0.066)."""
    with printing_finely():
        value, low, high = estimate_texts(difference, signed=True)
    return value if difference.low is None else f"{value} ({low} to {high})"


def run_noun(models: Iterable[ModelResult]) -> str:
    """What these results' runs are."""
    return "reader" if all(model.has_readers for model in models if model.runs) else "run"


def runs_note(models: Sequence[ModelResult], subject: str = "Values") -> str:
    """A sentence that says that the numbers are means over runs, or nothing."""
    repeated = [model for model in models if model.runs]
    if not repeated:
        return ""
    runs, counts = f"{run_noun(repeated)}s", {len(model.runs) for model in repeated}
    datasets = list(dict.fromkeys(model.dataset or "" for model in repeated))
    datasets_of_others = {model.dataset or "" for model in models if not model.runs}
    place = f" on {joined_few(datasets, FEW)}" if datasets_of_others.difference(datasets) else ""
    if len(counts) > 1:
        return f"{subject}{place} are means over {runs}: {_counts_of_runs(repeated)}."
    if datasets_of_others.intersection(datasets):
        subject += f" of {joined_few(list(dict.fromkeys(model.name for model in repeated)), MOST_IN_ALT_TEXT)}"
    return f"{subject}{place} are means over {max(counts)} {runs}."


def one_run_note(models: Sequence[ModelResult]) -> str:
    """A sentence on those that stand beside models of several runs with only one, or nothing."""
    names = list(by_model(model for model in beside_runs(models) if model.rows))
    return f"For {joined_few(names, FEW)} there was one run, so no spread over runs is allowed for." if names else ""


def _counts_of_runs(models: Sequence[ModelResult]) -> str:
    """By model or, where one's data sets differ in their runs, by result."""
    each = dict.fromkeys(f"{len(model.runs)} for {model.name}" for model in models)
    if len(each) > len({model.name for model in models}):
        each = dict.fromkeys(f"{len(model.runs)} for {model.key}" for model in models)
    return joined_few(list(each), MOST_IN_ALT_TEXT)


def weights_note(models: Sequence[ModelResult], subject: str = "The counts") -> str:
    """A sentence that says that they count no rows, or nothing."""
    if any(model.censored for model in models):
        return f"{subject} are estimates, weighted to allow for censoring."
    return f"{subject} are sums of weights." if any(model.weighted for model in models) else ""


def horizon_phrase(followup: FollowupSummary) -> str:
    """Such as: 5 years; or time 5, where the column's name tells no unit."""
    duration = in_time_units(followup, followup.horizon)
    return f"time {duration}" if duration == exact(followup.horizon) else duration


def in_time_units(followup: FollowupSummary, time: float) -> str:
    words = re.findall("[a-z]+", followup.column.casefold())
    units = [unit for unit in TIME_UNITS if unit in words or f"{unit}s" in words]
    return f"{exact(time)} {units[0]}{'' if time == 1 else 's'}" if len(units) == 1 else exact(time)


def apparent_note(audit: Results) -> str:
    """That some values are those of the rows that the models were fitted on, if any are."""
    if not audit.apparent:
        return ""
    are_several = len({model.name for model in audit.models}) > 1
    subject = f"The {model_noun().plural} were" if are_several else f"The {model_noun()} was"
    return f"{subject} fitted on {joined(audit.apparent)}, so the values there are apparent, and tend to be optimistic."


def rule_phrase(rule: ThresholdRule) -> str:
    """What a threshold was tuned for, such as: sensitivity of at least 90%."""
    if rule.costs:
        return f"the least cost ({exact(rule.costs['fp'])} × FP + {exact(rule.costs['fn'])} × FN)"
    if rule.target is None:
        return "the largest TPR − FPR (Youden)"
    if rule.kind == "top":
        return f"{chosen_words().flagging} at most {stated_percent(rule.target)}"
    return f"{_target_name(rule)} of at least {stated_percent(rule.target)}"


def _target_name(rule: ThresholdRule) -> str:
    key = {"sensitivity": "tpr", "specificity": "tnr", "precision": "ppv"}.get(rule.kind)
    return chosen_words().noun(key) if key else rule.kind


def rule_label(rule: ThresholdRule) -> str:
    """As `rule_phrase`, for a table's row, such as: Sensitivity ≥ 90%."""
    if rule.target is not None and rule.kind != "top":
        return f"{capitalised(_target_name(rule))} ≥ {stated_percent(rule.target)}"
    return capitalised(rule_phrase(rule).removeprefix("the "))


def threshold_sign(model: ModelResult) -> str:
    """How a flagged score compares with the threshold."""
    return "≤" if model.direction == "lower" else "≥"


def threshold_phrase(model: ModelResult) -> str:
    """Which rows the model flags, such as: score ≥ 0.5."""
    if model.threshold_range:
        ends, levels = model.threshold_range, model.score_levels
        lowest, highest = (as_level(end, levels) if levels else number(end) for end in ends)
        return f"score {threshold_sign(model)} {lowest} to {highest}, by {run_noun([model])}"
    if model.printed_threshold is None:
        return f"nobody {chosen_words().flagged}"
    return f"score {threshold_sign(model)} {as_level(model.printed_threshold, model.score_levels)}"


def tuning_phrase(rule: ThresholdRule) -> str:
    """Where a threshold was tuned, and for what."""
    return f"tuned on {rule.fitted_on or 'these data'} for {rule_phrase(rule)}"


def decision_phrase(model: ModelResult) -> str:
    """How the model's calls were made."""
    rule = model.threshold_rule
    if rule.tuned:
        return f"{'a threshold for each label' if model.labels else threshold_phrase(model)}, {tuning_phrase(rule)}"
    if model.labels and rule.varies_by_label:
        return "each label’s threshold in the baseline report"
    if rule.kind == "labels" and "auc" in model.metrics:
        return f"{chosen_words().stored_labels}, while the curves come from the scores"
    if rule.kind == "highest" and model.direction == "lower":
        return "the class with the lowest score"
    return {
        "default": f"{threshold_phrase(model)}, the default threshold",
        "fixed": f"{threshold_phrase(model)}, a given threshold",
        "baseline": f"{threshold_phrase(model)}, the threshold of the baseline report",
        "labels": chosen_words().stored_labels,
        "highest": "the class with the highest score",
        "counts": "counts as given",
    }[rule.kind]


def folds_phrase(models: Sequence[ModelResult]) -> str:
    """Such as: the folds of the 10-fold cross-validation. The models must agree on the number."""
    counts = {model.fold_count for model in models if model.fold_pooling}
    count = counts.pop() if len(counts) == 1 else None
    return f"the folds of the {count:,}-fold cross-validation" if count else "the cross-validation folds"


def or_suppressed(*poolings: Pooling | None) -> str:
    """What follows "fewer than 10 rows", if larger levels were kept back too."""
    if any(pooling and pooling.suppressed_levels for pooling in poolings):
        return " (or more, where subtraction would give others away)"
    return ""


def level_title(level: Level) -> str:
    """Such as: Female and 1 other row."""
    if not level.absorbed:
        return level.name
    return f"{level.name} and {counted(level.absorbed, f'other {row_noun()}', f'other {row_noun().plural}')}"


def why_absorbed() -> str:
    """For a section in which a level has such a title."""
    return f"Where subtraction would give away one or two {row_noun().plural}, a larger level takes them in."
