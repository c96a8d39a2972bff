"""What the opening says of a difference: from the reference, from no model, the first data set or the baseline."""

import math
from collections.abc import Collection, Iterator, Sequence

from reportlib.document.blocks import Paragraph, bold, paragraph
from reportlib.document.context import Context
from reportlib.document.layout import FEW, grouped
from reportlib.document.opening.gates import is_told_by_a_gate
from reportlib.document.opening.leader import NOTABLE_SHORTFALL
from reportlib.document.phrases import capitalised, measure_name, signed
from reportlib.document.picking import by_model
from reportlib.document.verdicts import leader, non_inferiority_verdict
from reportlib.metrics import is_loss
from reportlib.notation import joined_few, number, printing_finely
from reportlib.results.claims import NoNetBenefit
from reportlib.results.model import Key, ModelResult
from reportlib.results.records import Record, Role, differences, in_role


def non_inferiority(context: Context, models: Sequence[ModelResult]) -> Iterator[Paragraph]:
    """On these models' data set, for each margin."""
    pairs = [pair for pair in context.audit.comparisons if pair.dataset == models[0].dataset]
    keys = list(context.config.margin)
    if pairs and keys:
        verdicts = [non_inferiority_verdict(context, pairs, key, with_differences=True) for key in keys]
        yield paragraph(" ".join(verdicts), role="lead", records=differences(pairs, keys))


def from_no_model(context: Context, models: Sequence[ModelResult]) -> Iterator[Paragraph]:
    """Which of one data set's models have less net benefit than acting on all, or on none."""
    claims = [claim for claim in context.claims(NoNetBenefit) if claim.dataset == models[0].dataset]
    for alike in grouped(claims, lambda one: (one.risk, number(one.rival_benefit), one.is_clear)).values():
        first = alike[0]
        with printing_finely():
            rival = number(first.rival_benefit, [math.nextafter(one.benefit, math.inf) for one in alike])
            beaten = [f"{one.model} ({number(one.benefit, [one.rival_benefit])})" for one in alike]
        yield paragraph(
            f"At a threshold of {100 * first.risk:.3g}%, ",
            bold(f"{context.words.acting} {'all' if first.acts_on_all else 'none'} has a higher net benefit"),
            f" ({rival}) than {joined_few(beaten, FEW)}{'' if first.is_clear else ', though not clearly'}.",
            role="lead",
        )


def is_fall_told_by_a_gate(context: Context, result: ModelResult) -> bool:
    """Its fall from the first data set, in the main measure or in Gini."""
    return is_told_by_a_gate(context, result.key, "shift", "gini", result.main_metric)


def from_first_dataset(context: Context, told: Collection[Key], room: int) -> Iterator[Paragraph]:
    """The least favourable shift, unless it is of a result whose fall is `told`. Only a fall may exceed the room."""
    of_each_model = by_model(context.labelled)
    shifts = [record for results in of_each_model.values() for record in _shifts(context, results)]
    if not shifts:
        return
    worst = min(shifts, key=lambda record: record.estimate.value or 0)
    if worst.key in told or is_fall_told_by_a_gate(context, context.result(worst)):
        return
    first, later, key = of_each_model[worst.key.model][0], context.result(worst), worst.measure
    before, after = (number(result.metrics[key].value, context.edges(key)) for result in (first, later))
    measure, change = measure_name(later, key), worst.estimate
    if len(shifts) > 1:
        start = _least_favourable(measure, worst.model if len(of_each_model) > 1 else "")
    else:
        start = f"its {measure} goes" if len(of_each_model) == 1 else f"the {measure} of {worst.model} goes"
    doubt = ", perhaps by chance" if change.holds_zero else ""
    text = (
        f"{capitalised(start)} from {before} on {first.dataset} to {after} on {later.dataset}, a difference of "
        f"{signed(change)}{doubt}."
    )
    if len(text.split()) <= room or (change.value or 0) <= -NOTABLE_SHORTFALL:
        yield paragraph(text, role="lead", records=[worst])


def _least_favourable(measure: str, model: str | None) -> str:
    return f"the least favourable change in {measure} is" + (f" for {model}," if model else "")


def _shifts(context: Context, results: Sequence[ModelResult]) -> list[Record]:
    """In the main measure, or in Gini for readers who go by it."""
    key = results[0].comparable_metric(results)
    if context.config.is_on_scorecards and "gini" in results[0].metrics:
        key = "gini"
    records = [record for result in results for record in in_role(result, Role.SHIFT, result.shift, [key])]
    return [record for record in records if record.estimate.value is not None]


def from_baseline(context: Context, models: Sequence[ModelResult]) -> Iterator[Paragraph]:
    """In the first gated measure, or else the main one, for the model whose change is least favourable."""
    if not models:
        return
    key = next((key for key in context.gated_in("change") if key in models[0].metrics), leader(context, models)[1])
    changes = [one for one in context.audit.changes if (one.dataset, one.metric) == (models[0].dataset, key)]
    known = [one for one in changes if one.change is not None]
    worst = (max if is_loss(key) else min)(known, key=lambda one: one.change or 0, default=None)
    if worst and not is_told_by_a_gate(context, Key(worst.model, worst.dataset), "change", key):
        measure = measure_name(models[0], key)
        then, now = (number(value, context.edges(key)) for value in (worst.baseline, worst.value))
        if len(known) > 1:
            start = _least_favourable(measure + context.on_dataset(models[0]), worst.model)
            text = f"{start} from {then} in {context.changed_from} to {now} now."
        else:
            subject = f"its {measure}" if len(models) == 1 else f"the {measure} of {worst.model}"
            text = f"{subject} was {then} in {context.changed_from}, and is {now} now."
        yield paragraph(capitalised(text), role="lead")
