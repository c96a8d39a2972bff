"""The opening sentences of a study: how each model holds up away from the first data set."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Paragraph, bold, paragraph
from reportlib.document.context import Context, by_model, is_binary
from reportlib.document.phrases import measure_name, sentences
from reportlib.errors import counted
from reportlib.notation import joined_few, number, with_interval
from reportlib.results.findings import DropOnDataset
from reportlib.results.model import ModelResult

MOST_DESCRIBED = 4  # models; more would push the table off the first screen
MOST_NAMED = 3  # data sets in one clause


def opening(context: Context) -> Iterator[Paragraph]:
    """A paragraph for each model or, of many, for those that fall farthest."""
    models = list(by_model(context.labelled).values())
    if len(models) > MOST_DESCRIBED:
        yield paragraph(
            f"Of the {len(models)} models, these {MOST_DESCRIBED} lose the most on a later data set.", role="lead"
        )
        models = sorted(models, key=_worst_shift)[:MOST_DESCRIBED]
    for results in models:
        if is_binary(results[0]):
            text = sentences(_level_and_fall(context, results), _rates_elsewhere(results))
        elif results[0].labels:
            text = sentences(_level_and_fall(context, results), _macro_f1(results))
        else:
            text = sentences(_accuracy_and_f1(results), f"It {_level_and_fall(context, results)}")
        yield paragraph(bold(results[0].name), f" {text}", role="lead")


def _worst_shift(results: Sequence[ModelResult]) -> float:
    shifts = [
        model.shift[model.main_metric].value for model in results if model.shift and model.main_metric in model.shift
    ]
    return min((shift for shift in shifts if shift is not None), default=0.0)


def _level_and_fall(context: Context, results: Sequence[ModelResult]) -> str:
    first, *later = results
    key = first.main_metric
    edges, name = context.edges(key), measure_name(first, key)
    article = "an" if name == "AUC" else "a"
    level = f"has {article} {name} of {number(first.reported_metrics[key].value, edges)} on {first.dataset}"
    defined = [model for model in later if model.reported_metrics[key].value is not None]
    if not defined:
        return f"{level}; no other data set has one."

    if first.labels and all(model.shift and model.shift[key].value is None for model in defined):
        return f"{level} and {_range(defined, key, context)} {_place(defined)}, but over different labels."

    findings = [stated.finding for stated in context.audit.findings if stated.model == first.name]
    dropped_on = {finding.dataset for finding in findings if isinstance(finding, DropOnDataset)}
    fallen = [model for model in defined if model.dataset in dropped_on]
    others = [model for model in defined if model.dataset not in dropped_on]
    clauses = [level]
    if others:
        place = (
            others[0].dataset if len(others) == 1 else joined_few([model.dataset or "" for model in others], MOST_NAMED)
        )
        clauses.append(f"and {_range(others, key, context)} on {place}")
    if not fallen:
        return f"{' '.join(clauses)}, with no fall that is both large and clear."
    falls = [f"{with_interval(model.reported_metrics[key], edges)} on {model.dataset}" for model in fallen]
    return f"{' '.join(clauses)}, but falls clearly to {joined_few(falls, MOST_NAMED)}."


def _rates_elsewhere(results: Sequence[ModelResult]) -> str:
    """What the held threshold gives away from where it was tuned."""
    home = results[0].threshold_rule.fitted_on or results[0].dataset
    elsewhere = [model for model in results if model.dataset != home]
    if not elsewhere:
        return ""
    place = _place(elsewhere)
    rates = f"sensitivity is {_range(elsewhere, 'tpr')} and specificity {_range(elsewhere, 'tnr')} {place}"
    if results[0].threshold_rule.tuned:
        return f"At the threshold tuned on {home}, {rates}."
    return f"Its {rates}."


def _accuracy_and_f1(results: Sequence[ModelResult]) -> str:
    first, *later = results
    accuracy = f"an accuracy of {_range([first], 'accuracy')} on {first.dataset}"
    f1 = f"a macro F1 of {_range([first], 'macro_f1')}"
    if later:
        accuracy += f" and {_range(later, 'accuracy')} {_place(later)}"
        f1 += f" and {_range(later, 'macro_f1')}"
    return f"has {accuracy}, with {f1}."


def _macro_f1(results: Sequence[ModelResult]) -> str:
    first, *later = results
    on_first = f"{_range([first], 'macro_f1')} on {first.dataset}"
    return f"Its macro F1 is {on_first} and {_range(later, 'macro_f1')} {_place(later)}."


def _place(results: Sequence[ModelResult]) -> str:
    return f"on {results[0].dataset}" if len(results) == 1 else f"on the other {counted(len(results), 'data set')}"


def _range(results: Sequence[ModelResult], key: str, context: Context | None = None) -> str:
    values = [model.reported_metrics[key].value for model in results]
    known = [value for value in values if value is not None]
    edges = context.edges(key) if context else ()
    lowest, highest = number(min(known, default=None), edges), number(max(known, default=None), edges)
    return lowest if lowest == highest else f"{lowest} to {highest}"
