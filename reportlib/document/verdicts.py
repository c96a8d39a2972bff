"""What the tests between models show, in words. A difference that is not clear is never called no difference."""

from collections.abc import Iterator, Mapping, Sequence

from reportlib.document.context import Context
from reportlib.document.layout import FEW
from reportlib.document.phrases import signed
from reportlib.document.vocabulary import chosen_words
from reportlib.notation import exact, joined, joined_few
from reportlib.results.audit import Comparison
from reportlib.results.model import ModelResult
from reportlib.results.profiles import PROFILES

# Past these, a sentence counts what it would otherwise list.
MOST_PAIRS = 3
MOST_NAMES = 5


def measure_names(models: Sequence[ModelResult]) -> dict[str, str]:
    """What to call each measure: first those of these models' tasks, in their order, and then any other."""
    tasks = {model.task for model in models}
    names: dict[str, str] = {}
    for task in sorted(PROFILES, key=lambda task: task not in tasks):
        for key in PROFILES[task].compared:
            names.setdefault(key, chosen_words().noun(key, task))
    return names


def compared_measures(context: Context, pairs: Sequence[Comparison]) -> dict[str, str]:
    """The names of the measures that any of these pairs has."""
    names, config = measure_names(context.labelled), context.config
    wants_accuracy = "accuracy" in (*(config.measures or ()), *config.margin)
    if config.judges_risks and len(context.binary) == len(context.labelled) and not wants_accuracy:
        del names["accuracy"]  # it moves with the prevalence, and adds nothing to sensitivity and specificity
    return {key: name for key, name in names.items() if any(key in pair.metrics for pair in pairs)}


def margins_phrase(context: Context) -> str:
    """Such as: 0.05 in sensitivity and 0.1 in specificity."""
    names = measure_names(context.labelled)
    return joined([f"{exact(margin)} in {names[key]}" for key, margin in context.config.margin.items()])


def clear_if(context: Context, p_value: str) -> str:
    """The sentence that defines a clear difference. `p_value` is what it calls the p-value."""
    level = 1 - context.audit.confidence
    return f"A difference is called clear if its {p_value} is below {level:.10g} and its interval leaves out zero."


def has_unclear(pairs: Sequence[Comparison]) -> bool:
    """Whether any difference was tested and is not clear."""
    return any(pair.is_tested(key) and key not in pair.ahead for pair in pairs for key in pair.metrics)


def verdicts(context: Context, pairs: Sequence[Comparison]) -> Iterator[str]:
    """Sentences on one data set's pairs. They speak only of what was tested."""
    names = compared_measures(context, pairs)
    decided = [pair for pair in pairs if any(key in pair.ahead for key in names)]
    if len(decided) > MOST_PAIRS:
        yield _clear_pairs_counted(pairs, names)
    else:
        yield from _leads(decided, names)
        yield _nothing_clear(context, pairs, names)
    for key in context.config.margin:
        yield non_inferiority_verdict(context, pairs, key)


def _leads(pairs: Sequence[Comparison], names: Mapping[str, str]) -> Iterator[str]:
    """Models that another one leads in the same measures share a sentence."""
    rivals_by_lead: dict[tuple[str, str], list[str]] = {}
    for pair in pairs:
        won: dict[str, list[str]] = {}
        for key, name in names.items():
            winner = pair.ahead.get(key)
            if winner:
                won.setdefault(winner, []).append(name)
        first = next(iter(won))
        second = pair.b if first == pair.a else pair.a
        measures = joined(won[first])
        if second in won:
            measures += f", but clearly behind in {joined(won[second])}"
        rivals_by_lead.setdefault((first, measures), []).append(second)
    for (first, measures), rivals in rivals_by_lead.items():
        yield f"{first} is clearly ahead of {joined(rivals)} in {measures}."


def _nothing_clear(context: Context, pairs: Sequence[Comparison], names: Mapping[str, str]) -> str:
    undecided = [key for key in names if not any(key in pair.ahead for pair in pairs)]
    tested = [names[key] for key in undecided if any(pair.is_tested(key) for pair in pairs)]
    if not tested:
        return ""
    models = {model.name for model in context.labelled if model.dataset == pairs[0].dataset}
    is_complete = 2 * len(pairs) == len(models) * (len(models) - 1)
    if is_complete and all(pair.is_tested(key) for pair in pairs for key in undecided):
        return f"These data show no clear difference in {joined(tested, 'or')}."
    return f"In the pairs that were tested, these data show no clear difference in {joined(tested, 'or')}."


def _clear_pairs_counted(pairs: Sequence[Comparison], names: Mapping[str, str]) -> str:
    counts = []
    for key, name in names.items():
        tested = sum(pair.is_tested(key) for pair in pairs)
        if tested:
            counts.append(f"{sum(key in pair.ahead for pair in pairs)} of {tested} in {name}")
    return f"The table has the clear differences in bold: {joined(counts)}."


def non_inferiority_verdict(
    context: Context, pairs: Sequence[Comparison], key: str, with_differences: bool = False
) -> str:
    """For one data set's pairs, at the margin of one measure."""
    reference, margin = context.audit.reference, context.config.margin[key]
    results = {pair.a: pair.metrics.get(key) for pair in pairs}
    by_verdict: dict[bool | None, list[str]] = {True: [], False: [], None: []}
    for model in context.labelled:
        if model.dataset == pairs[0].dataset and model.name != reference:
            difference = results.get(model.name)
            is_judged = difference is not None and difference.low is not None
            has_room = with_differences and len(pairs) <= FEW
            detail = f", with a difference of {signed(difference)}" if difference and is_judged and has_room else ""
            by_verdict[difference.non_inferior if difference and is_judged else None].append(model.name + detail)
    wording = {True: "is shown", False: "is not shown", None: "could not be tested"}
    clauses = [
        f"{wording[verdict]} for {joined_few(models, MOST_NAMES)}" for verdict, models in by_verdict.items() if models
    ]
    name = measure_names(context.labelled)[key]
    place = context.on_dataset(pairs[0]) if with_differences else ""
    return f"At a margin of {exact(margin)} in {name}{place}, non-inferiority to {reference} {'; it '.join(clauses)}."
