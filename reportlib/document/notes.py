"""What a table says under its rows, since it may be read on its own."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from reportlib.conditions import Condition, OneOf
from reportlib.document.blocks import Block, Figure, Table
from reportlib.document.context import Context
from reportlib.document.layout import MOST_NAMED, grouped
from reportlib.document.phrases import (
    decision_phrase,
    in_quotes,
    run_noun,
    runs_note,
    sentences,
    threshold_phrase,
    tuning_phrase,
)
from reportlib.document.picking import by_dataset, by_model, is_binary
from reportlib.document.vocabulary import in_a_sentence, in_chosen_nouns
from reportlib.document.wording.conditions import describe_conditions
from reportlib.metrics import CALIBRATION_ERRORS, METRICS
from reportlib.notation import joined, joined_few
from reportlib.results.model import Key, ModelResult
from reportlib.results.records import By, Record, Role
from reportlib.stats.recalibration import HAS_FREE_SLOPE

APPARENT_NOTE = (
    "“Apparent” and “cross-validated” speak of the threshold alone, and not of the fitting of a model. Apparent rates "
    "are measured where it was tuned, which tends to flatter it; cross-validated ones allow for the tuning."
)
CROSS_VALIDATED_NOTE = "At a tuned threshold the rates are cross-validated."
APPARENT_COUNTS_NOTE = "The counts do not allow for the tuning."
BANDS_NOTE = "The bands are one convention for naming ranges of the AUC."
# Of the measures whose titles do not say what they are.
MEANINGS = {
    "ici": "ICI (integrated calibration index): mean gap between the probabilities and the smooth calibration curve.",
    "e90": "E90: 90th percentile of the gap from the smooth curve.",
    "ece": "ECE (expected calibration error): mean gap over bins of probabilities.",
    "average_precision": "AP: average precision.",
    "mcc": "MCC: Matthews correlation.",
    "lr_positive": "LR+: positive likelihood ratio.",
    "lr_negative": "LR−: negative likelihood ratio.",
    "dor": "DOR: diagnostic odds ratio.",
    "ks": "KS: Kolmogorov–Smirnov statistic.",
}
OF_REAL_CALLS = ("ppv", "npv", "selection_rate")  # to which an unanswered row is no call
QUOTED = re.compile("“[^”]*”")  # a class or a level, which is the user's own word
WORD = re.compile(r"[\w/-]+")


def notes_on(context: Context, records: Sequence[Record], has_full_names: bool = False) -> Iterator[str]:
    """All that follows from the records that a table shows."""
    roles = {record.role for record in records}
    keys = list(dict.fromkeys(record.measure for record in records))
    models = [context.results[key] for key in dict.fromkeys(record.key for record in records if record.model)]
    if Role.APPARENT in roles:
        yield APPARENT_NOTE
    elif Role.CROSS_VALIDATED in roles:
        yield CROSS_VALIDATED_NOTE
    yield from _meanings(context, keys, has_full_names)
    errors = [METRICS[key].short for key in keys if key in CALIBRATION_ERRORS]
    if errors and is_binary(models[0]):
        yield f"No interval is given for {joined(errors)}, which chance alone raises in a small sample."
    yield _left_out_note(records, models)
    if "corrected_prevalence" in keys:
        yield _correction_note(context, models)
    if "band" in keys:
        yield BANDS_NOTE
    if not any(map(_is_of_a_run, records)):
        yield runs_note([*models, *_rivals(context, records)])
    yield undefined_note(context, records)


def _meanings(context: Context, keys: Sequence[str], has_full_names: bool) -> list[str]:
    """Full names need no spelling out."""
    spelled_out = [key for key in keys if not has_full_names or (key in CALIBRATION_ERRORS and not context.explains)]
    return [MEANINGS[key] for key in spelled_out if key in MEANINGS]


def _correction_note(context: Context, models: Sequence[ModelResult]) -> str:
    checked_on = list(dict.fromkeys(model.correction.checked_on for model in models if model.correction))
    if not checked_on:
        return ""
    note = f"The correction assumes the error rates of {joined(checked_on)} for all the {context.units} here."
    if any(model.abstains for model in context.labelled):
        note += f" An unanswered {context.unit} is no false positive here, though it lowers specificity."
    return note


def _rivals(context: Context, records: Sequence[Record]) -> list[ModelResult]:
    keys = dict.fromkeys(Key(one.rival or "", one.dataset) for one in records if one.role is Role.DIFFERENCE)
    return [context.results[key] for key in keys]


def _is_of_a_run(record: Record) -> bool:
    return record.level is not None and record.level.by in (By.RUN, By.FOLD)


def _left_out_note(records: Sequence[Record], models: Sequence[ModelResult]) -> str:
    fits = [record for record in records if record.measure in HAS_FREE_SLOPE]
    most = max((record.estimate.left_out or 0 for record in fits), default=0)
    if not most:
        return ""
    is_of_one = len({(record.key, record.level) for record in fits}) == 1 and not models[0].runs
    return f"The calibration fit leaves out probabilities of exactly 0 or 1 ({'' if is_of_one else 'up to '}{most:,})."


def undefined_note(context: Context, records: Sequence[Record]) -> str:
    """Why values are undefined. Those with one reason share a sentence."""
    is_of_one = len({record.key for record in records}) == 1
    undefined = [record for record in records if record.estimate.value is None and record.estimate.reason]
    notes = []
    for reason, alike in grouped(undefined, lambda record: record.estimate.reason or "").items():
        subjects = list(dict.fromkeys(_subject(context, record, is_of_one) for record in alike))
        results = [context.result(one) for one in alike if one.model and not _is_of_a_run(one)]
        means = [result for result in results if result.runs]
        in_one = f", for at least one {run_noun(means)}" if means else ""
        notes.append(f"Undefined for {joined_few(subjects, MOST_NAMED // 2)}: {in_chosen_nouns(reason)}{in_one}.")
    return sentences(*notes)


def _subject(context: Context, record: Record, is_of_one: bool) -> str:
    measure = in_a_sentence(context.title(record))
    if record.role is Role.ANSWERED:
        measure = f"{context.words.answered} {measure}"
    if record.role is Role.DIFFERENCE:
        return f"{measure} of {record.model} − {record.rival}"
    if record.level:
        return f"{measure} of “{record.level.name}”{context.on_dataset(record)}"
    return measure if is_of_one else f"{measure} of {context.label(context.result(record))}"


def with_abbreviations(block: Block, meanings: Mapping[str, str]) -> Block:
    """A table with the meanings of those that it uses at the end of its note, or a figure at the end of its caption."""

    def spelled_out(texts: Iterable[str], said: str) -> str:
        words = set(WORD.findall(QUOTED.sub("", " ".join(texts))))
        used = [short for short in meanings if short in words and not re.search(rf"{short}(:| is [a-z])", said)]
        listed = "; ".join(f"{short}, {meanings[short]}" for short in used)
        return sentences(said, f"{listed}." if listed else "")

    if meanings and isinstance(block, Table):
        texts = [text for cell in block.cells if cell.model is None for text in (cell.text, *cell.notes)]
        return replace(block, note=spelled_out([block.caption, block.note, *texts], block.note))
    if meanings and isinstance(block, Figure):
        # The alt text names the measures that the picture prints.
        return replace(block, caption=spelled_out([block.caption, block.alt], block.caption))
    return block


def counting_note(context: Context, models: Sequence[ModelResult], keys: Sequence[str]) -> str:
    """Which classes were merged, and how unanswered rows and unknown labels count in these measures."""
    if any(map(has_unknown_labels, models)):
        return f"Some {context.units} lack the truth of some labels, and count only for their other labels."
    abstaining = [model for model in models if model.abstains]
    if not abstaining:
        return merged_note(models)
    subject = f"{context.unanswered_units} ({indeterminate_answers(context, abstaining)})"
    of_real_calls = [context.words.noun(key) for key in keys if key in OF_REAL_CALLS]
    exception = f", but only real calls count in {joined(of_real_calls)}" if of_real_calls else ""
    return sentences(merged_note(models), f"{subject} count as errors{exception}.")


def has_unknown_labels(model: ModelResult) -> bool:
    return any(label.n < model.n for label in model.labels)


def merged_note(models: Sequence[ModelResult]) -> str:
    """Which classes are behind a negative class that stands for several. The positive one's name lists its own."""
    results = by_model(models)
    notes = []
    for merged, names in grouped(results, lambda name: merged_negatives(results[name])).items():
        whose = "" if len(names) == len(results) else f" of {joined(names)}"
        if merged:
            notes.append(f"The negative class{whose} merges {merged}.")
    return sentences(*notes)


def merged_negatives(results: Sequence[ModelResult]) -> str:
    """The classes that count as negative in any of a model's results, if they are several."""
    names = dict.fromkeys(name for model in results for name in model.negative_classes)
    return joined_few(in_quotes(names), MOST_NAMED) if len(names) > 1 else ""


def indeterminate_answers(context: Context, models: Sequence[ModelResult]) -> str:
    """The answers that stand for no class, as the config lists them. The rows' own text is never printed."""
    names = {model.name for model in models}
    settings = [cell.model for cell in context.plan.cells if cell.model.name in names]
    if any(model.extract for model in settings):
        return "any answer in which no single class was found"
    answers = [answer for model in settings for answer in model.abstain]
    if any(answer.casefold() == "rest" for answer in answers):
        return "any answer that is no class"
    printed = dict.fromkeys(f"“{context.named(answer)}”" if answer else "a blank" for answer in answers)
    return joined_few(list(printed), MOST_NAMED, "or")


def calls_note(context: Context, models: Sequence[ModelResult]) -> str:
    """Which class is positive, and how the calls were made. What all models share is said once."""
    positives = grouped(models, lambda model: model.positive or "")
    notes = []
    for positive, alike in positives.items():
        whose = f" of {joined(context.names_of(alike, among=models))}" if len(positives) > 1 else ""
        if positive:
            notes.append(f"The {context.words.positive_class}{whose} is “{positive}”.")
    return sentences(*notes, decisions_note(context, models))


def decisions_note(context: Context, models: Sequence[ModelResult]) -> str:
    """How each model's calls were made. A rule that tuned them all is given once."""
    by_decision = grouped(models, decision_phrase)
    if len(by_decision) == 1:
        return f"Estimates come from {decision_phrase(models[0])}."
    tunings = {tuning_phrase(model.threshold_rule) if model.threshold_rule.tuned else "" for model in models}
    shared = tunings.pop() if len(tunings) == 1 else ""
    if shared:
        by_decision = grouped(models, threshold_phrase)
    each = [f"{', '.join(context.names_of(alike, among=models))}: {text}." for text, alike in by_decision.items()]
    return sentences(*each, f"Each threshold was {shared}." if shared else "")


def conditions_note(context: Context, models: Sequence[ModelResult]) -> str:
    """Which rows were audited, if not all."""
    with_rows = [model for model in models if model.rows]
    if not with_rows:
        return ""
    is_one_of_several = len(by_dataset(with_rows)) == 1 and with_rows[0].dataset is not None
    shared = [] if is_one_of_several else _shared_conditions(with_rows)
    notes = [f"Only {context.units} where {describe_conditions(shared)} are included."] if shared else []
    for dataset, alike in by_dataset(with_rows).items():
        notes += _particular_conditions(context, dataset, alike, shared)
    return sentences(*dict.fromkeys(notes))


def _particular_conditions(
    context: Context, dataset: str, models: Sequence[ModelResult], shared: Sequence[Condition]
) -> Iterator[str]:
    of_dataset = [condition for condition in _shared_conditions(models) if condition not in shared]
    if of_dataset and not _only_names(of_dataset, dataset):
        yield f"{dataset} has the {context.units} where {describe_conditions(of_dataset)}."
    pairs = [pair for pair in context.audit.comparisons if pair.paired and (pair.dataset or "") == dataset]
    if pairs and len({pair.n for pair in pairs} | {model.n for model in models}) == 1:
        return  # each model's conditions only pick its own rows of the same cases
    for model in models:
        particular = [condition for condition in model.conditions if condition not in (*shared, *of_dataset)]
        if particular:
            yield f"{model.name} is assessed on the {context.units} where {describe_conditions(particular)}."


def _only_names(conditions: Sequence[Condition], dataset: str) -> bool:
    """Such as: cohort is External, for the data set External. That would tell the reader nothing."""
    first = conditions[0]
    return len(conditions) == 1 and isinstance(first, OneOf) and first.values == (dataset,)


def _shared_conditions(models: Sequence[ModelResult]) -> list[Condition]:
    return [condition for condition in models[0].conditions if all(condition in model.conditions for model in models)]
