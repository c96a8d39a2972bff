"""The opening's sentences on the leading model: how good it is, whether its lead is clear, and what it gets wrong."""

from collections.abc import Mapping, Sequence
from itertools import product

from reportlib.document.blocks import Paragraph, bold, paragraph
from reportlib.document.confusions import gravest_confusion, gravest_first, mostly_missed
from reportlib.document.context import Context
from reportlib.document.phrases import (
    capitalised,
    class_words,
    horizon_phrase,
    measure_name,
    run_noun,
    sentences,
    signed,
    threshold_phrase,
    with_article,
)
from reportlib.document.picking import by_model, is_binary
from reportlib.document.verdicts import leader, other_leader, runner_up, standing
from reportlib.document.vocabulary import in_chosen_nouns
from reportlib.metrics import METRICS, OTHER_RATE, is_loss
from reportlib.notation import interval, joined, percent, point, with_interval
from reportlib.results.audit import Comparison
from reportlib.results.model import ModelResult, TaskKind
from reportlib.results.profiles import PROFILES
from reportlib.results.records import Record, differences, measured
from reportlib.stats.estimate import Estimate

CALIBRATION = {"observed_expected": "observed-to-expected ratio", "calibration_slope": "calibration slope"}
NOTABLE_SHORTFALL = 0.01  # a difference that is smaller is left to the table
LARGE_CALIBRATION_ERROR = 0.1

Stated = tuple[str, list[Record]]  # a sentence, and the estimates in it


def leader_paragraph(context: Context, models: Sequence[ModelResult], is_brief: bool) -> Paragraph:
    """For one data set's models. It is brief where the report has another question to answer first."""
    model, key = leader(context, models)
    rivals = [other for other in models if other is not model and key in other.metrics]
    headline = [key, *PROFILES[model.task].of_calls] if model.task is TaskKind.SEVERAL_CLASSES else [key]
    pairs = _pairs_of(context, model)
    on_another_measure, stated = _behind(context, model, pairs, key)
    if not on_another_measure and not is_brief:
        on_another_measure, stated = _ahead_in_a_rate(model, pairs, key)
    parts: list[Stated] = [
        (_claim(context, model, rivals, key), measured([model], headline)),
        (standing(context, model), []) if is_brief else _standing_with_lead(context, model, pairs, key),
        (on_another_measure, stated),
        (other_leader(context, models), []),
    ]
    if not is_brief:
        parts += [_calibration(context, model), _calls(context, model)]
    elif _is_clearly_miscalibrated(model) and not model.pooled:
        parts.append(_calibration(context, model))
    place = context.dataset_name(model.dataset)
    scene = [f"on {place}"] if place else []
    scene += [f"at {horizon_phrase(model.followup)}"] if model.followup else []
    scene += [f"with all {context.units} taken together"] if model.pooled else []
    return paragraph(
        f"{capitalised(', '.join(scene))}, " if scene else "",
        bold(model.name),
        f" {sentences(*(text for text, _ in parts))}",
        role="lead",
        records=[record for _, records in parts for record in records],
    )


def _pairs_of(context: Context, model: ModelResult) -> list[Comparison]:
    """This model minus each one that it was compared with."""
    pairs = [pair for pair in context.audit.comparisons if pair.dataset == model.dataset]
    return [pair if pair.a == model.name else pair.reversed() for pair in pairs if model.name in (pair.a, pair.b)]


def _standing_with_lead(context: Context, model: ModelResult, pairs: Sequence[Comparison], key: str) -> Stated:
    """With the difference from the reference or, failing that, from the next best."""
    has_reference = context.config.reference and context.audit.reference != model.name
    rival = context.audit.reference if has_reference else runner_up(context, model)
    pair = next((pair for pair in pairs if pair.b == rival and key in pair.metrics), None)
    is_flattered = key != "auc" and any(one.cross_validated for one in context.labelled)
    # An interval that is not adjusted for the other pairs would seem to contradict a lead that is not clear.
    if pair is None or is_flattered or (key not in pair.ahead and not pair.metrics[key].holds_zero):
        return standing(context, model), []
    lead = signed(pair.metrics[key])
    if len(by_model(context.labelled)) == 2:
        return standing(context, model, remark=f", with a difference of {lead}"), differences([pair], [key])
    return standing(context, model, remark=f"; its difference from {rival} is {lead}"), differences([pair], [key])


def _behind(context: Context, model: ModelResult, pairs: Sequence[Comparison], main: str) -> Stated:
    """A split result is told as split: by the largest of the clear differences that go the other way."""
    told = {main}
    if model.threshold_rule.tuned:  # which trades one rate for the other on purpose
        told.update(("tpr", "tnr"))
    if not context.has_main_rates(model):  # so the threshold is a side issue
        told.update(key for key in METRICS if METRICS[key].family == "matrix")
    lost = [(pair, key) for pair in pairs for key, ahead in pair.ahead.items() if ahead == pair.b and key not in told]
    sizes = [abs(pair.metrics[key].value or 0) for pair, key in lost]
    if max(sizes, default=0) < NOTABLE_SHORTFALL:
        return "", []
    pair, key = lost[sizes.index(max(sizes))]
    shortfall = pair.metrics[key] if is_loss(key) else pair.metrics[key].negated()
    other_rate = OTHER_RATE.get(key, "")
    trade = f", though ahead in {measure_name(model, other_rate)}" if pair.ahead.get(other_rate) == model.name else ""
    text = f"In {measure_name(model, key)} it is clearly behind {pair.b}, by {with_interval(shortfall)}{trade}."
    return text, differences([pair], [key])


def _ahead_in_a_rate(model: ModelResult, pairs: Sequence[Comparison], main: str) -> Stated:
    """Two models that are level in accuracy may err on different classes, and must not read as interchangeable."""
    if main != "accuracy":
        return "", []
    level = [pair for pair in pairs if main not in pair.ahead]
    for pair, (key, other) in product(level, OTHER_RATE.items()):
        if pair.ahead.get(key) == model.name and other in pair.metrics:
            lead = f"it is clearly ahead of {pair.b}, by {with_interval(pair.metrics[key])}"
            other_side = f"in {measure_name(model, other)} the difference is {signed(pair.metrics[other])}"
            return f"In {measure_name(model, key)} {lead}; {other_side}.", differences([pair], [key, other])
    return "", []


def _calibration(context: Context, model: ModelResult) -> Stated:
    """For readers whose main table has it. Several classes have no finding on it, so a large error is told here."""
    error = model.metrics.get("ece")
    if model.task is TaskKind.SEVERAL_CLASSES and error and (error.low or 0) >= LARGE_CALIBRATION_ERROR:
        return f"Its expected calibration error is {with_interval(error)}.", measured([model], ["ece"])
    listed = [key for key in CALIBRATION if key in (context.config.measures or ())]
    records = [record for record in measured([model], listed) if record.estimate.value is not None]
    values = named_values({CALIBRATION[one.measure]: one.estimate for one in records})
    return f"Its {values}." if records else "", records


def _is_clearly_miscalibrated(model: ModelResult) -> bool:
    ratios = [model.metrics[key] for key in CALIBRATION if key in model.metrics]
    return any(ratio.low is not None and not ratio.low <= 1 <= ratio.bounds[1] for ratio in ratios)


def _calls(context: Context, model: ModelResult) -> Stated:
    """For readers whose main table has any measure of the calls."""
    if all(METRICS[key].family != "matrix" for key in context.main_measures([model])):
        return "", []
    if model.labels:
        return _label_errors(context, model), []
    if not is_binary(model):
        return _gravest_confusion(context, model), []
    if not context.words.states_rates:
        return _errors(context, model), []
    records = [one for one in measured([model], PROFILES[model.task].of_calls) if one.estimate.value is not None]
    rates = named_values({measure_name(model, one.measure): one.estimate for one in records})
    scene = [] if model.threshold is None else [f"at {threshold_phrase(model)}"]
    scene += ["with its tuning cross-validated"] if model.cross_validated else []
    return f"{capitalised(', '.join([*scene, rates]))}." if records else "", records


def named_values(estimates: Mapping[str, Estimate]) -> str:
    """Such as: sensitivity is 0.80 (0.75 to 0.84) and specificity 0.70 (0.66 to 0.74)."""
    clauses: list[str] = []
    for name, estimate in estimates.items():
        verb = "" if clauses else " is"
        clauses.append(f"{name}{verb} {with_interval(estimate)}")
    return joined(clauses)


def _claim(context: Context, model: ModelResult, rivals: Sequence[ModelResult], key: str) -> str:
    """The first sentence, after the model's name."""
    estimate, edges, measure = model.reported_metrics[key], context.edges(key), measure_name(model, key)
    if estimate.value is None:
        return f"has no {measure}, as {in_chosen_nouns(estimate.reason or '')}."
    value = f"{point(estimate, edges)} ({context.interval} {interval(estimate, edges)})"
    if rivals:
        is_shared = any(rival.reported_metrics[key].value == estimate.value for rival in rivals)
        claim = f"{'shares' if is_shared else 'has'} the highest {measure}, {value}"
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
        clauses.append(f"on average over its {len(model.runs)} {run_noun([model])}s")
    if model.censored:
        clauses.append("allowing for censoring")
    elif model.weighted:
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
    clauses.append(_misses_and_false_alarms(context, model))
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
        if clauses and context.words.wrongly_flagged == context.words.missed:
            return f"{clauses[0]} and {share}"
        clauses.append(f"it {context.words.wrongly_flagged}{or_unanswered} {share}")
    return ", and ".join(clauses)


def _gravest_confusion(context: Context, model: ModelResult) -> str:
    mistake = gravest_confusion(model)
    if mistake is None:
        return ""
    rate = Estimate(mistake.share, numerator=mistake.mass, denominator=model.class_masses[mistake.real])
    taken = _share(context, rate, model.weighted, f"“{mistake.real}”")
    scene = ", ".join(["Among its main errors", *_how_errors_are_counted(model)])
    text = f"{scene}, it took {taken} for “{mistake.estimated}”."
    weakest = next(iter(mostly_missed(gravest_first(model))), None)
    if weakest and weakest.name != mistake.real:
        text += f" Its recall for “{weakest.name}” is only {percent(weakest.metrics['tpr'].value or 0)}."
    return text


def _share(context: Context, rate: Estimate, weighted: bool, adjective: str) -> str:
    """Such as: 3 of 12 positive pillars (25%). Sums of weights count nothing, so they are left out."""
    share = percent(rate.value or 0)
    if weighted:
        return f"{share} of the {adjective} {context.units}"
    return f"{round(rate.numerator or 0):,} of {context.count(round(rate.denominator or 0), adjective)} ({share})"
