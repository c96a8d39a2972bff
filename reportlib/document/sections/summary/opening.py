"""The opening sentences: the leading model, whether its lead is clear, and what it gets wrong."""

from collections.abc import Callable, Sequence

from reportlib.document.blocks import Paragraph, bold, paragraph
from reportlib.document.classes.confusions import mistakes_of, worst_first
from reportlib.document.context import Context, is_binary
from reportlib.document.leaders import leader, other_leader, standing
from reportlib.document.phrases import capitalised, class_words, sentences
from reportlib.notation import amount, interval, percent, point, with_interval
from reportlib.results.model import ModelResult
from reportlib.stats.estimate import Estimate


def opening(context: Context, models: Sequence[ModelResult]) -> Paragraph:
    """The paragraph on the leading one of these models."""
    return lead_paragraph(context, models, _claim, errors_sentence)


def lead_paragraph(
    context: Context,
    models: Sequence[ModelResult],
    claim: Callable[[Context, ModelResult, Sequence[ModelResult], str], str],
    errors: Callable[[Context, ModelResult], str],
) -> Paragraph:
    """`claim` words the leader's result, given its rivals and the measure's key, and `errors` what it gets wrong."""
    model, key = leader(context, models)
    rivals = [other for other in models if other is not model and key in other.metrics]
    text = sentences(
        claim(context, model, rivals, key),
        standing(context, model),
        errors(context, model),
        other_leader(context, models),
    )
    return paragraph(bold(model.name), f" {text}", role="lead")


def _claim(context: Context, model: ModelResult, rivals: Sequence[ModelResult], key: str) -> str:
    """The first sentence, after the model's name."""
    estimate, edges = model.reported_metrics[key], context.edges(key)
    value = f"{point(estimate, edges)} ({context.level} interval {interval(estimate, edges)})"
    if key == "accuracy":
        article, measure = "an", "accuracy"
    elif is_binary(model):
        article, measure = "an", "AUC"
    else:
        article, measure = "a", "mean AUC"

    if not rivals:
        claim = f"has {article} {measure} of {value}"
    elif any(rival.reported_metrics[key].value == estimate.value for rival in rivals):
        claim = f"shares the highest {measure} here, {value}"
    else:
        claim = f"has the highest {measure} here, {value}"

    if key == "accuracy" and not is_binary(model):
        with_f1 = f"and a macro F1 of {with_interval(model.metrics['macro_f1'])}."
        return f"{claim}, {with_f1}" if rivals else f"{claim} {with_f1}"
    if key != "auc" or not model.band:
        return f"{claim}."
    span = context.band_span(model)
    if span:
        return f"{claim}, in the band {model.band}, though the interval spans {span}."
    return f"{claim}, in the band {model.band}."


def how_errors_are_counted(model: ModelResult) -> list[str]:
    """The clauses that open a sentence on a model's errors. A plain count needs none."""
    clauses = []
    if model.runs:
        clauses.append(f"on average over its {len(model.runs)} runs")
    if model.weighted:
        clauses.append("by weight")
    return clauses


def errors_sentence(context: Context, model: ModelResult) -> str:
    """What the model's calls came to, in counts where rows are not weighted."""
    clauses = how_errors_are_counted(model)
    if model.cross_validated:
        clauses.append("at its tuned threshold")
    if is_binary(model):
        clauses.append(_misses_and_false_alarms(context, model))
    else:
        clauses.append(_accuracy_and_weakest_class(context, model))
    return capitalised(", ".join(clauses)) + _cross_validated_shares(model) + "."


def _cross_validated_shares(model: ModelResult) -> str:
    """The counts are those of the confusion matrix, which tuning flatters."""
    if not model.cross_validated:
        return ""
    missed, flagged = (model.cross_validated.metrics[key].value for key in ("fnr", "fpr"))
    if missed is None or flagged is None:
        return ""
    return f"; cross-validated, those shares are {percent(missed)} and {percent(flagged)}"


def _misses_and_false_alarms(context: Context, model: ModelResult) -> str:
    positive, negative = class_words(model)
    missed, flagged = model.metrics["fnr"], model.metrics["fpr"]
    or_unanswered = " or left unanswered" if model.abstains else ""
    clauses = []
    if missed.value is not None:
        clauses.append(f"it missed{or_unanswered} {_share(context, missed, model.weighted, positive)}")
    if flagged.value is not None:
        clauses.append(f"it wrongly flagged{or_unanswered} {_share(context, flagged, model.weighted, negative)}")
    return ", and ".join(clauses)


def _accuracy_and_weakest_class(context: Context, model: ModelResult) -> str:
    weakest = worst_first(model.classes)[0]
    right = _share(context, model.reported_metrics["accuracy"], model.weighted)
    found = _share(context, weakest.reported_metrics["tpr"], model.weighted, f"“{weakest.name}”")
    text = f"it rightly classed {right}"
    mistakes = mistakes_of(model, weakest.name)
    if not mistakes:
        return text
    commonest = mistakes[0]
    taken = f"{percent(commonest.share)} of them" if model.weighted or model.runs else amount(commonest.mass)
    return f"{text}. In the class with the lowest recall, it found {found} and took {taken} for “{commonest.estimated}”"


def _share(context: Context, rate: Estimate, weighted: bool, adjective: str = "") -> str:
    """Such as: 3 of 12 positive pillars (25%). Sums of weights count nothing, so they are left out."""
    share = percent(rate.value or 0)
    if weighted:
        units = f"{adjective} {context.units}" if adjective else context.units
        return f"{share} of the {units}"
    return f"{round(rate.numerator or 0):,} of {context.count(round(rate.denominator or 0), adjective)} ({share})"
