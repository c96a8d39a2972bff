"""The first screen of a fairness audit: which groups are flagged or missed more, by how much, and how surely."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from string import ascii_uppercase

from reportlib.conditions import has_a_blank
from reportlib.document.blocks import Figure, Paragraph, Span, bold, paragraph
from reportlib.document.breakdowns import level_names, records_in, size_labels
from reportlib.document.context import Context
from reportlib.document.drawn import Drawn
from reportlib.document.forests import forest
from reportlib.document.layout import FEW, MOST_NAMED, forest_rows
from reportlib.document.notes import CROSS_VALIDATED_NOTE
from reportlib.document.phrases import class_words, flagged_as, runs_note, sentences, some
from reportlib.document.picking import by_model
from reportlib.document.vocabulary import chosen_words, model_noun
from reportlib.document.wording.advice import advice_on
from reportlib.document.wording.findings import describe
from reportlib.notation import joined, joined_few, number, with_interval
from reportlib.results.claims import ClearGap, GroupsCompared
from reportlib.results.findings import Finding, GroupGap, LowImpactRatio
from reportlib.results.model import ModelResult
from reportlib.results.records import By, Record, breakdown_of, breakdowns, clear_gaps, level_of, measured
from reportlib.stats.gaps import FOUR_FIFTHS, is_under_four_fifths

NOTABLE_BASE_RATES = 0.05  # their difference
DRAWN_RATES = {"selection_rate": "selection_rate", "fpr": "fpr", "fnr": "tpr"}  # each with the key of its outcome


def groups_opening(context: Context) -> tuple[list[Paragraph], list[Finding]]:
    """The four-fifths result and the breakdown with the surest gaps; and the findings that these tell of."""
    every = _surest_first(context.claims(GroupsCompared))
    if not every:
        return [], []
    surest, *others = every
    low_ratios = context.claims(LowImpactRatio)
    gaps = [one for one in context.claims(GroupGap) if _is_on(one, surest) and "auc" not in one.metrics]
    failed = [gate.verdict.surest for gate in context.audit.gates if not gate.passed and gate.verdict.gate.is_on_impact]
    by_gate = [one for one in low_ratios if failed and one.column == failed[0].column and failed[0].level in one.levels]
    # A failed gate has said it already, unless even its surest failure could be chance.
    on_ratios = [] if failed and (by_gate or not low_ratios) else list(_four_fifths(context, low_ratios))
    told: list[Finding] = [*(by_gate or low_ratios)[:1], *(gaps if surest.gaps else [])]
    return [*on_ratios, _on_gaps(context, surest, others), *_base_rates(context, surest)], told


def _on_gaps(context: Context, surest: GroupsCompared, others: Sequence[GroupsCompared]) -> Paragraph:
    if surest.gaps:
        whose = f"{context.label(context.subject(surest))}, by" if len(context.audit.models) > 1 else "By"
        text = sentences(_gaps_in_words(context, surest), _of_the_others(context, surest, others))
        return paragraph(
            bold(f"{whose} {surest.column}."),
            f" {text}",
            role="lead",
            records=clear_gaps(surest),
            judged=[GroupsCompared],
        )
    every = [surest, *others]
    columns = joined_few(list(dict.fromkeys(claim.column or "" for claim in every)), MOST_NAMED, "or")
    keys = [key for key in surest.metrics if all(key in claim.metrics for claim in others)]
    outcomes = joined([_outcome(key, context.audit.models) for key in keys], "or")
    text = f"By {columns}, with all the comparisons allowed for, no group is shown to be {outcomes} more often."
    return paragraph(text, role="lead", judged=[GroupsCompared])


def _base_rates(context: Context, claim: GroupsCompared) -> Iterator[Paragraph]:
    """The other side of a gap in error rates. Where the base rates are alike, it would read as an excuse."""
    gap = next((gap for gap in claim.gaps if gap.metric != "selection_rate"), None)
    if gap is None:
        return
    levels = context.subject(claim).levels(claim.column or "")
    pair = levels[gap.higher], levels[gap.lower]
    base_rates, precisions = ([level.reported_metrics[key].value for level in pair] for key in ("prevalence", "ppv"))
    has_false_alarms = any(value is not None and value < 1 for value in precisions)  # or both could be equal
    if has_false_alarms and abs((base_rates[0] or 0) - (base_rates[1] or 0)) >= NOTABLE_BASE_RATES:
        precision = context.words.noun("ppv")
        whose = f" of {context.label(context.subject(claim))}" if len(context.audit.models) > 1 else ""
        yield paragraph(
            f"For “{gap.higher}” against “{gap.lower}”, the base rate is {' against '.join(map(number, base_rates))}, "
            f"and the {precision}{whose} {' against '.join(map(number, precisions))}. With unequal base rates, "
            f"error rates and {precision} cannot both be equal.",
            role="lead",
        )


def _is_on(finding: Finding, claim: GroupsCompared) -> bool:
    return (finding.model, finding.dataset, finding.column) == (claim.model, claim.dataset, claim.column)


def _impact_ratios(model: ModelResult) -> Iterator[Record]:
    """Of the known groups, but for the references."""
    for entry in (entry for entry in model.group_columns if not entry.grades):
        breakdown = breakdown_of(model, By.GROUP, entry.column)
        for name, level in model.levels(entry.column).items():
            if not has_a_blank(level.subset) and name != entry.references.get("selection_rate"):
                yield from breakdown.ratios_of(name, ["selection_rate"])


def _four_fifths(context: Context, sure: Sequence[LowImpactRatio]) -> Iterator[Paragraph]:
    """A group is named only if chance cannot explain its ratio."""
    ratios = [one for model in context.audit.models for one in _impact_ratios(model) if one.estimate.value is not None]
    if sure:
        worst = sure[0]
        whose = f"{context.label(context.subject(worst))}: " if len(context.audit.models) > 1 else ""
        stated = [one for one in ratios if one.estimate == worst.ratio]
        yield paragraph(
            bold(whose) if whose else "",
            describe(worst),
            Span(f" {advice_on(worst)}", page_only=True),
            role="lead",
            records=stated,
            judged=[LowImpactRatio],
        )
    elif ratios:
        lowest = min(ratios, key=lambda record: record.estimate.value or 0)
        value = f"{with_interval(lowest.estimate, [FOUR_FIFTHS])}, by {level_of(lowest).column}"
        text = f"No impact ratio is under four fifths; the lowest is {value}."
        if is_under_four_fifths(lowest.estimate.value):
            text = (
                f"The lowest impact ratio is {value}. That is under four fifths, though with all the "
                "comparisons allowed for, chance could explain it."
            )
        yield paragraph(text, role="lead", records=[lowest], judged=[LowImpactRatio])


def _surest_first(every: Sequence[GroupsCompared]) -> list[GroupsCompared]:
    return sorted(every, key=lambda claim: -claim.weight)


def _of_the_others(context: Context, surest: GroupsCompared, others: Sequence[GroupsCompared]) -> str:
    with_gaps = [claim for claim in others if claim.gaps]
    if with_gaps:
        claim, *rest = with_gaps
        gap = max(claim.gaps, key=lambda gap: gap.difference.low or 0)
        more, less = _more_and_less(gap)
        outcome = _outcome(gap.metric, [context.subject(claim)])
        is_of_another = context.subject(claim) is not context.subject(surest)
        whose = f"For {context.label(context.subject(claim))}, by" if is_of_another else "By"
        return sentences(
            f"{whose} {claim.column}, “{more}” ones are {outcome} more often than “{less}” ones, by "
            f"{number(gap.difference.value)}.",
            "There are further gaps." if rest else "",
        )
    if not context.audit.passed:  # a gate may have failed by the very columns that show no sure gap
        return ""
    columns = list(dict.fromkeys(claim.column or "" for claim in others if claim.column != surest.column))
    return f"No gap is shown by {joined_few(columns, FEW, 'or')} alone." if columns else ""


def _more_and_less(gap: ClearGap) -> tuple[str, str]:
    """The levels that have the outcome more and less often. That of sensitivity is being missed."""
    return (gap.lower, gap.higher) if gap.metric == "tpr" else (gap.higher, gap.lower)


def _gaps_in_words(context: Context, claim: GroupsCompared) -> str:
    models = [context.subject(claim)]
    by_pair: dict[tuple[str, str], list[str]] = {}
    for gap in claim.gaps:
        more, less = _more_and_less(gap)
        clauses = by_pair.setdefault((more, less), [])
        than = "" if clauses else f" than “{less}” ones"
        outcome = flagged_as(models[0]) if gap.metric == "selection_rate" else _outcome(gap.metric, models)
        clauses.append(f"{outcome} more often{than}, by {with_interval(gap.difference)}")
    parts = [f"“{more}” {context.units} are {', and '.join(clauses)}." for (more, _), clauses in by_pair.items()]
    return sentences(*parts)


def _outcome(key: str, models: Sequence[ModelResult]) -> str:
    """The error rates include the refusals, which are no flags."""
    has_refusals = key != "selection_rate" and any(model.abstains for model in models)
    outcome = chosen_words().outcome(key)
    return f"{outcome} or unanswered" if has_refusals else outcome


def overview_columns(context: Context) -> list[str]:
    """Those whose levels a fairness audit's overview has room for. The surest gaps get it first."""
    every = context.claims(GroupsCompared) if context.config.judge_impact else []
    if not every:
        return []
    models = _drawn(context, every).models
    columns, room = [], forest_rows(len(by_model(models)))
    for column in dict.fromkeys(one.column or "" for one in _surest_first(every)):
        levels = {(model.dataset, name) for model in models for name in model.levels(column)}
        if 0 < len(levels) <= room:
            columns.append(column)
            room -= len(levels)
    return [column for column in dict.fromkeys(one.column or "" for one in every) if column in columns]


def columns_drawn_in_full(context: Context) -> list[str]:
    """Those that need no figure beside the overview."""
    return [] if _drawn(context, context.claims(GroupsCompared)).remark else overview_columns(context)


def _drawn(context: Context, every: Sequence[GroupsCompared]) -> Drawn:
    """Of many, those with the surest gaps: the most accurate need not be the least fair."""
    models = list({model.key: model for model in map(context.subject, every)}.values())
    if not context.drawn(models).remark:
        return Drawn(models)
    named = {context.subject(one).key for one in _surest_first(every)[:FEW]}
    return Drawn([model for model in models if model.key in named], "Only the results with the surest gaps are drawn.")


def groups_overview(context: Context) -> Figure:
    """The same rates in every level, for a report that has `overview_columns`."""
    columns, every = overview_columns(context), context.claims(GroupsCompared)
    drawn = _drawn(context, every)
    results = drawn.models
    keys = [key for key in DRAWN_RATES if any(key in model.metrics for model in results)]
    each_column = [one for column in columns for one in breakdowns(results, By.GROUP, column)]
    records, level_name = records_in(each_column, keys), level_names(each_column)

    def name(record: Record) -> str:
        return f"{level_of(record).column}: {level_name(record)}"

    labels = size_labels(each_column, name)
    overall = {one.measure: one.estimate.value for one in measured(results, keys)} if len(results) == 1 else {}
    chart = forest(context, records, keys, rows=lambda record: labels[name(record)], references=overall)
    panels = [
        replace(panel, label=f"({letter}) {_outcome(DRAWN_RATES[key], results).capitalize()}")
        for letter, key, panel in zip(ascii_uppercase, keys, chart.panels, strict=False)
    ]
    caption = _caption(context, results, keys)
    left_out = list(dict.fromkeys(one.column or "" for one in every if one.column not in columns))
    if left_out:
        caption += f" There is no room for the levels of {joined(left_out)}."
    flagged = [one for one in records if one.measure == keys[0] and one.model == results[0].name]
    shares = some(f"{level_name(one)} {number(one.estimate.value)}" for one in flagged)
    whose = f" by the first {model_noun()}" if len(by_model(results)) > 1 else ""
    alt = f"Forest plot of rates by group. The shares {context.words.flagged}{whose}: {shares}."
    return drawn.noted(Figure("overview", caption, alt, replace(chart, panels=panels), records=tuple(records)))


def _caption(context: Context, results: Sequence[ModelResult], keys: Sequence[str]) -> str:
    subject = results[0].name if len(by_model(results)) == 1 else f"the {model_noun().plural}"
    parts = [
        f"Overview of {subject} by group, with {context.interval}s.",
        f"(A) The selection rate: the share {flagged_as(results[0])}.",
    ]
    if len(keys) > 1:
        positive, negative = class_words(results[0])
        or_unanswered = " or left unanswered" if any(model.abstains for model in results) else ""
        parts.append(f"(B) The share of {negative} {context.units} that is {context.words.flagged}{or_unanswered}.")
        parts.append(f"(C) The share of {positive} {context.units} that is {context.words.missed}{or_unanswered}.")
    if len(results) == 1:
        parts.append("Dotted lines mark the overall values.")
    if any(model.cross_validated for model in results):
        parts.append(CROSS_VALIDATED_NOTE)
    return sentences(*parts, runs_note(results))
