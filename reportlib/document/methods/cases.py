"""Methods' first paragraph: which cases count, what their classes are, and how a model's calls came about."""

from collections.abc import Iterator, Sequence
from functools import partial

from reportlib.document.context import Context
from reportlib.document.layout import FEW, MOST_ROWS
from reportlib.document.methods.designs import outcome_at_horizon
from reportlib.document.methods.shown import Shown
from reportlib.document.methods.terms import for_models
from reportlib.document.notes import conditions_note, has_unknown_labels, indeterminate_answers, merged_negatives
from reportlib.document.phrases import (
    apparent_note,
    capitalised,
    class_words,
    folds_phrase,
    in_quotes,
    one_run_note,
    run_noun,
    sentences,
    threshold_phrase,
    tuning_phrase,
)
from reportlib.document.picking import by_dataset, by_model, holds_the_mean, is_binary
from reportlib.document.references import cite
from reportlib.notation import as_level, joined, joined_few, percent
from reportlib.results.findings import LabelsMerged
from reportlib.results.model import ModelResult, ScoreType
from reportlib.stats.thresholds import FOLDS, splits_for


def _rows(context: Context, shown: Shown) -> Iterator[str]:
    models = context.audit.models
    yield from filter(None, [apparent_note(context.audit), conditions_note(context, models)])
    if any(model.dropped for model in models):
        yield (
            f"{capitalised(context.units)} with a missing value, or missing from one of the files, were left out for "
            f"the {context.words.model} concerned; no value was imputed."
        )
    if any(map(has_unknown_labels, models)):
        yield (
            f"Each label was assessed on the {context.units} where its truth was known, which assumes that they are "
            "typical; an exact match needed only the known labels."
        )
    folded = [model for model in models if model.fold_pooling]
    repeated = [model for model in models if model.runs and not model.has_readers]
    if folded:
        yield f"The predictions{_if_not_everywhere(context, folded)} were pooled over {folds_phrase(models)}."
    if repeated:
        of_one_run = one_run_note(models)
        whose = f" of {joined_few(list(by_model(repeated)), FEW)}" if of_one_run else ""
        subject = f"The predictions{whose}{_if_not_everywhere(context, repeated)}"
        if repeated == folded and not whose:
            subject = "They"
        counts = {len(model.runs) for model in repeated}
        how_many = max(counts) if len(counts) == 1 else "several"
        yield sentences(
            f"{subject} came in {how_many} runs on the same {context.units}, each of which counts once; a measure is "
            "its mean over the runs.",
            of_one_run,
        )


def _if_not_everywhere(context: Context, models: Sequence[ModelResult]) -> str:
    return context.on_datasets(models) if len(by_dataset(models)) < len(context.audit.datasets) else ""


def _classes(context: Context, shown: Shown) -> Iterator[str]:
    yield from for_models(context, partial(_two_classes, context))
    merged = [finding.notice.column for finding in context.claims(LabelsMerged)]
    if merged:
        columns = joined(in_quotes(dict.fromkeys(merged)))
        yield f"In {columns}, spellings that differ only in letter case were taken as one."


def _two_classes(context: Context, model: ModelResult) -> str | None:
    if not is_binary(model):
        return None
    merged = merged_negatives(by_model(context.binary)[model.name])
    if merged:
        return f"the positive class was “{model.positive}”, and the negative class merges {merged}"
    positive, _ = class_words(model)
    return None if positive == "positive" else f"the {context.words.positive_class} was {positive}"


def _raters(context: Context, shown: Shown) -> Iterator[str]:
    counts = sorted({model.raters.raters for model in context.labelled if model.raters})
    if counts:
        yield (
            f"The truth was the most frequent answer of up to {counts[-1]} raters, and a tie left none. Their "
            f"reliability is Krippendorff’s nominal alpha {cite('krippendorff2004')}."
        )


def _extraction(context: Context, shown: Shown) -> Iterator[str]:
    def how_read(model: ModelResult) -> str | None:
        of_model = [one.extraction for one in by_model(context.audit.models)[model.name] if one.extraction]
        read, answers = sum(one.read for one in of_model), sum(one.answers for one in of_model)
        return f"the class was found by a text search in {percent(read / answers)} of the answers" if read else None

    yield from for_models(context, how_read)


def _scores(context: Context, shown: Shown) -> Iterator[str]:
    yield from for_models(context, _how_scores_were_taken)


def _how_scores_were_taken(model: ModelResult) -> str | None:
    if model.score_levels:
        levels = joined_few(model.score_levels, MOST_ROWS)
        return f"the scores are the ordered levels {levels}, and were not taken as probabilities"
    if model.score_type is ScoreType.VALUE:
        return "the scores were not taken as probabilities"
    if model.score_scale is ScoreType.LOGIT:
        has_probabilities = model.calibration or any("brier" in label.metrics for label in model.labels)
        sigmoid = ", and made probabilities by the logistic function" if has_probabilities else ""
        return f"the scores are logits, which were ranked and cut as stored{sigmoid}"
    if model.score_type is ScoreType.LOGIT:
        return "the scores are logits, which were made probabilities by the softmax before any other step"
    if model.score_type is ScoreType.CONFIDENCE:
        converted = "; where that class is the negative one, 1 minus the score was used" if model.score_scale else ""
        return f"a score is the probability of the estimated class{converted}"
    return None


def _thresholds(context: Context, shown: Shown) -> Iterator[str]:
    yield from for_models(context, partial(_how_calls_were_made, context))
    tuned = [model for model in context.audit.models if model.cross_validated]
    if tuned:
        place = context.on_dataset(tuned[0])
        folds = "keeping clusters whole" if any(model.clusters for model in tuned) else "stratified by class"
        yield (
            f"As tuning flatters them, rates at a tuned threshold{place} were also estimated by {FOLDS}-fold "
            f"cross-validation of the tuning, {folds}{_repeats(tuned)}; no model was refitted for that."
        )


def _repeats(tuned: list[ModelResult]) -> str:
    counts = {splits_for(model.n) for model in tuned}
    if counts == {1}:
        return ""
    return f" and averaged over {'up to ' if len(counts) > 1 else ''}{max(counts)} random splits"


def _how_calls_were_made(context: Context, model: ModelResult) -> str:
    rule, results = model.threshold_rule, by_model(context.audit.models)[model.name]
    subject = "each label’s threshold" if context.is_multilabel else "the threshold"
    if rule.tuned:
        if not context.is_multilabel and _are_tuned_alike(context):
            subject = f"each {context.words.model}’s threshold"
        text = f"{subject} was {tuning_phrase(rule)}"
        if any(one.runs and one.dataset == rule.fitted_on for one in results):
            text += f", once for each {run_noun(results)}"
        if holds_the_mean(results):
            return f"{text}, and the mean of these was applied to the data sets that lack those {run_noun(results)}s"
        return f"{text}, and applied unchanged to the other data sets" if len(results) > 1 else text
    value = "" if model.printed_threshold is None else f" ({threshold_phrase(model)})"
    best = "lowest" if model.direction == "lower" else "highest"
    return {
        "default": f"{subject} was left at its default{value}",
        "fixed": f"{subject} was an input to this analysis{value}",
        "baseline": f"{subject} was that of an earlier analysis{value}",
        "labels": f"the estimated classes were an input to this analysis{_as_cut(results)}",
        "highest": f"the estimated class was that with the {best} score",
        "counts": "only the counts of the confusion matrix were available",
    }[rule.kind]


def _as_cut(results: Sequence[ModelResult]) -> str:
    """For one model. Stored labels that disagree with the scores have a finding."""
    model, check = results[0], results[0].label_check
    if check is None or check.threshold is None or any(one.label_check != check for one in results) or check.disagree:
        return ""
    return f", and agree with the scores cut at {as_level(check.threshold, model.score_levels)}"


def _are_tuned_alike(context: Context) -> bool:
    """Whether one clause will tell of the thresholds of several models."""
    models = context.audit.models
    if len(by_model(models)) == 1 or not all(model.threshold_rule.tuned for model in models):
        return False
    fitted = [model for model in models if model.dataset == model.threshold_rule.fitted_on]
    return len({(tuning_phrase(model.threshold_rule), bool(model.runs)) for model in fitted}) == 1


def _answers(context: Context, shown: Shown) -> Iterator[str]:
    models = [model for model in context.labelled if model.abstains]
    if not models:
        return
    answers = indeterminate_answers(context, models)
    coverage = f"; {context.words.coverage_meaning}" if context.words.coverage_meaning else ""
    yield (
        f"Indeterminate results ({answers}) were counted as errors, and no {context.unit} was left out for that "
        f"reason{coverage}."
    )


def _answers_in_each_measure(context: Context, shown: Shown) -> Iterator[str]:
    models = [model for model in context.labelled if model.abstains]
    if any(model.confusion for model in models):
        yield (
            f"Indeterminate results lowered {context.words.noun('tpr')} among the positives and specificity among the "
            f"negatives, as in an intention-to-diagnose analysis {cite('schuetz2012')}."
        )
        if shown.has("ppv", "npv"):
            yield "The predictive values counted only the positive and the negative calls."
        if any(one.measure == "selection_rate" and one.model and context.result(one).abstains for one in shown.records):
            yield f"Indeterminate results did not count as {context.words.flagged} in the selection rate."
    if any(model.classes for model in models):
        yield "With several classes, indeterminate results lowered the recall of their real class, and formed no class."
    if any("auc" in model.metrics for model in models):
        yield f"Measures of the scores used every {context.unit}’s score, whether or not it was answered."
    if any(model.answered and model.answered.metrics.keys() - model.metrics.keys() for model in models):
        yield f"Where unanswered {context.units} had no usable score, scores were assessed on the answered ones alone."


PARTS = (_rows, _raters, _classes, outcome_at_horizon, _extraction, _thresholds, _answers)
DETAILS = (_scores, _answers_in_each_measure)
