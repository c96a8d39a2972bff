"""The opening on one data set: the leading model, whether its lead is clear, and what it gets wrong."""

from collections.abc import Sequence

from reportlib.document.blocks import Paragraph, bold, paragraph
from reportlib.document.confusions import mistakes_of, worst_first
from reportlib.document.context import Context, is_binary
from reportlib.document.leaders import leader, other_leader, standing
from reportlib.document.nouns import in_chosen_nouns
from reportlib.document.phrases import capitalised, class_words, measure_name, sentences, with_article
from reportlib.metrics import METRICS
from reportlib.notation import amount, interval, percent, point, with_interval
from reportlib.results.model import ModelResult, TaskKind
from reportlib.results.profiles import PROFILES
from reportlib.results.records import measured
from reportlib.stats.estimate import Estimate


def leader_paragraph(context: Context, models: Sequence[ModelResult]) -> Paragraph:
    """The paragraph on the leading one of these models."""
    model, key = leader(context, models)
    rivals = [other for other in models if other is not model and key in other.metrics]
    text = sentences(
        _claim(context, model, rivals, key),
        standing(context, model),
        _label_errors(context, model) if model.labels else _errors(context, model),
        other_leader(context, models),
    )
    stated = [key, *PROFILES[model.task].of_calls] if model.task is TaskKind.SEVERAL_CLASSES else [key]
    return paragraph(bold(model.name), f" {text}", role="lead", records=measured([model], stated))


def _claim(context: Context, model: ModelResult, rivals: Sequence[ModelResult], key: str) -> str:
    """The first sentence, after the model's name."""
    estimate, edges, measure = model.reported_metrics[key], context.edges(key), measure_name(model, key)
    if estimate.value is None:
        return f"has no {measure}, as {in_chosen_nouns(estimate.reason or '')}."
    value = f"{point(estimate, edges)} ({context.interval} {interval(estimate, edges)})"
    if rivals:
        is_shared = any(rival.reported_metrics[key].value == estimate.value for rival in rivals)
        claim = f"{'shares' if is_shared else 'has'} the highest {measure} here, {value}"
    else:
        claim = f"has {with_article(measure)} of {value}"
    if model.labels:
        return f"{claim} over {_labels_in_the_mean(model, key)}."
    if model.classes and key != "auc":
        _, second = PROFILES[model.task].of_calls
        also = f"{with_article(measure_name(model, second))} of {with_interval(model.metrics[second])}"
        return f"{claim}{',' if rivals else ''} and {also}."
    return f"{claim}{_in_band(context, model) if key == 'auc' else ''}."


def _labels_in_the_mean(model: ModelResult, key: str) -> str:
    labels, with_auc = len(model.labels), sum(label.has_auc for label in model.labels)
    return f"{with_auc:,} of the {labels:,} labels" if key == "auc" and with_auc < labels else f"{labels:,} labels"


def _in_band(context: Context, model: ModelResult) -> str:
    if not model.band:
        return ""
    span = context.band_span(model)
    return f", in the band {model.band}" + (f", though the interval spans {span}" if span else "")


def _how_errors_are_counted(model: ModelResult) -> list[str]:
    """The clauses that open a sentence on a model's errors. A plain count needs none."""
    clauses = []
    if model.runs:
        clauses.append(f"on average over its {len(model.runs)} runs")
    if model.weighted:
        clauses.append("by weight")
    return clauses


def _label_errors(context: Context, model: ModelResult) -> str:
    recall, precision = (model.reported_metrics[key].value for key in ("micro_recall", "micro_precision"))
    if recall is None:
        return _weakest_label(model)
    clauses = _how_errors_are_counted(model)
    if model.cross_validated:
        clauses.append("with its thresholds cross-validated")
    clauses.append(f"it found {percent(recall)} of the labels that the {context.units} have")
    if precision is not None:
        clauses.append(f"and {percent(precision)} of those that it gave were right")
    return sentences(_weakest_label(model), capitalised(", ".join(clauses)) + ".")


def _weakest_label(model: ModelResult) -> str:
    key = "auc" if model.has_auc else "f1"
    defined = [label for label in model.labels if label.reported_metrics[key].value is not None]
    if len({label.reported_metrics[key].value for label in defined}) < 2:
        return ""
    weakest = min(defined, key=lambda label: label.reported_metrics[key].value or 0)
    return f"Its lowest {METRICS[key].short} is {with_interval(weakest.reported_metrics[key])}, for “{weakest.name}”."


def _errors(context: Context, model: ModelResult) -> str:
    """What the model's calls came to, in counts where rows are not weighted."""
    clauses = _how_errors_are_counted(model)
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
        clauses.append(f"it {context.words.missed}{or_unanswered} {_share(context, missed, model.weighted, positive)}")
    if flagged.value is not None:
        share = _share(context, flagged, model.weighted, negative)
        clauses.append(f"it wrongly {context.words.flagged}{or_unanswered} {share}")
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
