"""Every gate and watch rule with the value that it read, for those who must sign off what passed as well."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

from reportlib.config.gates import Gate
from reportlib.document.blocks import Block, Cell, Row, Table
from reportlib.document.cells import DASH, NOT_APPLICABLE, group_row, header
from reportlib.document.context import Context
from reportlib.document.layout import MOST_OVERLAID, batches, grouped
from reportlib.document.phrases import sentences
from reportlib.document.picking import by_model
from reportlib.document.rules import name_subject, owners_of_grades, shown_limit
from reportlib.document.wording.gates import SIGN_IF_FAILED, describe_reading, why_undefined
from reportlib.results.audit import StatedGate

SCOPES_OF_ONE_VALUE = ("", "shift", "change")


def gates(context: Context) -> Iterator[Block]:
    if not summary_has_limits(context):
        yield from limits_tables(context)


def summary_has_limits(context: Context) -> bool:
    """They stand on the first page if `gates` follows `summary`, or if it is not listed and there are amber ones."""
    if context.shows("gates"):
        return ("summary", "gates") in pairwise(context.sections)
    return context.shows("summary") and bool(context.audit.watch)


def limits_tables(context: Context) -> Iterator[Table]:
    """A column for each data set or, where there is only one, for each model."""
    by_column = grouped(context.audit.rules, lambda rule: _column(context, rule))
    in_order = dict.fromkeys(context.dataset_name(model.dataset) or model.name for model in context.audit.models)
    for titles in batches([title for title in in_order if title in by_column], MOST_OVERLAID):
        yield _table(context, titles, [rule for rule in context.audit.rules if _column(context, rule) in titles])


def _column(context: Context, rule: StatedGate) -> str:
    return context.dataset_name(rule.dataset) or rule.model


def _table(context: Context, titles: Sequence[str], rules: Sequence[StatedGate]) -> Table:
    has_amber = bool(context.audit.watch)
    kinds = {"Amber if": True, "Red if": False} if has_amber else {"Fails if": False}
    if not context.audit.gates:
        del kinds["Red if"]
    head = header(["Measure", *kinds], titles)
    of_each_model = grouped(rules, lambda rule: rule.model)
    has_sections = titles[0] not in of_each_model and len(by_model(context.audit.models)) > 1
    rows: list[Row] = []
    for section in of_each_model.values() if has_sections else [list(rules)]:
        if has_sections:
            model = by_model(context.audit.models)[section[0].model][0]
            rows.append(group_row(model.name, len(head), context.style(model)))
        for by_column in _rows(context, section):
            alike = next(iter(by_column.values()))
            name = Cell(name_subject(context, alike[0].verdict.gate))
            limits = [_limits(alike, only_warns) for only_warns in kinds.values()]
            rows.append([name, *limits, *(_result(context, by_column.get(title, [])) for title in titles)])
    caption = "Each measure against its limits." if has_amber else "Each gate, the value that it read, and the result."
    return Table("gates", caption, [head], rows, note=_note(context, rules), keeps_order=True)


def _rows(context: Context, rules: Sequence[StatedGate]) -> Iterator[dict[str, list[StatedGate]]]:
    """Each row's rules, by column. A subject takes another row for the columns in which its limits differ."""
    as_typed = sorted(rules, key=lambda rule: rule.dataset in context.audit.datasets[:1])  # the first lacks some
    for of_subject in grouped(as_typed, lambda rule: _subject(rule.verdict.gate)).values():
        by_column = grouped(of_subject, lambda rule: _column(context, rule))
        limits = {title: frozenset(rule.verdict.gate[1:] for rule in alike) for title, alike in by_column.items()}
        for titles in grouped(by_column, limits.__getitem__).values():
            yield {title: by_column[title] for title in titles}


def _subject(gate: Gate) -> Hashable:
    """A floor and a ceiling share a row only if they read the same value, and not each its own worst level."""
    return gate.scope, gate.metric, gate.bound, gate.scope in SCOPES_OF_ONE_VALUE or gate.comparison[0]


def _limits(rules: Sequence[StatedGate], only_warns: bool) -> Cell:
    of_kind = [rule.verdict.gate for rule in rules if rule.verdict.gate.only_warns == only_warns]
    breaches = dict.fromkeys(f"{SIGN_IF_FAILED[gate.comparison]} {shown_limit(gate)}" for gate in of_kind)
    return Cell(" or ".join(breaches) or DASH)


def _result(context: Context, rules: Sequence[StatedGate]) -> Cell:
    """Of the rules on one value, the gravest that it breaks decides."""
    if not rules:
        return NOT_APPLICABLE
    deciding = min(rules, key=lambda rule: (rule.passed, rule.verdict.gate.only_warns))
    value, *details = describe_reading(deciding.verdict, context.audit.bands, [rule.verdict.limit for rule in rules])
    tone = ""
    if not deciding.passed:
        tone = "amber" if deciding.verdict.gate.only_warns else "red"
    in_colours, in_plain_words = tone or "green", "failed" if tone else "passed"
    result = in_colours if context.audit.watch else in_plain_words
    return Cell(f"{value}, {result}", tuple(details), align="right", tone=tone)


def _note(context: Context, rules: Sequence[StatedGate]) -> str:
    has_both = context.audit.watch and context.audit.gates
    owners, has_grades = owners_of_grades(context), any(rule.verdict.gate.metric == "jeffreys_p" for rule in rules)
    reasons = dict.fromkeys(why_undefined(rule.verdict.worst) for rule in rules if rule.verdict.worst.value is None)
    return sentences(
        "Red fails a gate, and amber only warns." if has_both else "",
        f"The grades are those of {owners} for every {context.words.model}." if owners and has_grades else "",
        *(f"A value is undefined, as {reason}." for reason in reasons if reason),
    )
