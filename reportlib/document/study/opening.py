"""The opening sentences of a study: how each model holds up away from the first data set."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Paragraph, bold, paragraph
from reportlib.document.context import Context, by_model, having, is_binary
from reportlib.document.leaders import leaders_by_dataset
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import measure_name, range_of, sentences
from reportlib.document.sections.summary.unlabelled import shares_flagged
from reportlib.notation import joined, joined_few, number, with_interval
from reportlib.results.model import ModelResult
from reportlib.results.study_findings import DropOnDataset

MOST_DESCRIBED = 4  # models; more would push the table off the first screen
MOST_NAMED = 3  # data sets in one clause


def opening(context: Context) -> Iterator[Paragraph]:
    """A paragraph for each model or, of many, for those that fall farthest."""
    models = list(by_model(context.labelled).values())
    preface = ""
    if len(models) > MOST_DESCRIBED:
        models.sort(key=lambda results: (not _fallen(context, results), min(_shifts(results), default=0.0)))
        shown = f"these {MOST_DESCRIBED} hold up least well on another data set"
        if not any(map(_shifts, models)):
            shown = f"these are the first {MOST_DESCRIBED}"
        preface = f"Of the {len(models)} {model_noun().plural}, {shown}. "
    for results in models[:MOST_DESCRIBED]:
        if is_binary(results[0]):
            parts = _level_and_fall(context, results), _gini(context, results) or _rates_elsewhere(results)
        elif results[0].labels or _main_metric(results) != results[0].main_metric:
            parts = _level_and_fall(context, results), _macro_f1(results)
        else:
            parts = _accuracy_and_f1(results), f"It {_level_and_fall(context, results)}"
        text = sentences(*parts, _without_truth(context, results[0].name))
        yield paragraph(preface, bold(results[0].name), f" {text}", role="lead")
        preface = ""
    leaders = sentences(*leaders_by_dataset(context))
    if leaders:
        yield paragraph(leaders, role="lead")


def _main_metric(results: Sequence[ModelResult]) -> str:
    return results[0].comparable_metric(results)


def _shifts(results: Sequence[ModelResult]) -> list[float]:
    """The main measure's differences from the first data set, where there are any."""
    shifts = [(model.shift or {}).get(_main_metric(results)) for model in results]
    return [shift.value for shift in shifts if shift and shift.value is not None]


def _fallen(context: Context, results: Sequence[ModelResult]) -> list[ModelResult]:
    findings = [stated.finding for stated in context.audit.findings if stated.model == results[0].name]
    dropped_on = {finding.dataset for finding in findings if isinstance(finding, DropOnDataset)}
    return [model for model in results if model.dataset in dropped_on]


def _level_and_fall(context: Context, results: Sequence[ModelResult]) -> str:
    key = _main_metric(results)
    edges, name = context.edges(key), measure_name(results[0], key)
    defined = having(results, key)
    if not defined:
        return f"has no {name} on any data set."
    first, *later = defined
    article = "an" if name[0] in "Aa" else "a"
    level = f"has {article} {name} of {number(first.reported_metrics[key].value, edges)} on {first.dataset}"
    if not later:
        return f"{level}; no other data set has one."

    fallen = _fallen(context, later)
    others = [model for model in later if model.dataset not in {each.dataset for each in fallen}]
    if others:
        level += f" and {range_of(others, key, edges)} on {_places(others)}"
    if not _shifts(results):
        return f"{level}. No fall was tested for, as {context.audit.datasets[0]} has no {name} to compare with."
    if not fallen:
        return f"{level}, with no fall that is both large and sure enough for a finding."
    falls = [f"{with_interval(model.reported_metrics[key], edges)} on {model.dataset}" for model in fallen]
    return f"{level}, but falls clearly to {joined_few(falls, MOST_NAMED)}."


def _gini(context: Context, results: Sequence[ModelResult]) -> str:
    """For readers who go by it, unless a tuned threshold is what the study tests."""
    defined = having(results, "gini")
    if "gini" not in (context.config.measures or ()) or len(defined) < 2 or results[0].threshold_rule.tuned:
        return ""
    first, *later = defined
    on_first, elsewhere = range_of([first], "gini"), range_of(later, "gini")
    return f"Its Gini is {on_first} on {first.dataset} and {elsewhere} on {_places(later)}."


def _rates_elsewhere(results: Sequence[ModelResult]) -> str:
    """What the held threshold gives away from where it was tuned."""
    rule = results[0].threshold_rule
    home = rule.fitted_on or results[0].dataset
    elsewhere = [model for model in results if model.dataset != home]
    # A data set of one class has only one of the two rates.
    rates_by_place: dict[str, list[str]] = {}
    for key, name in (("tpr", "sensitivity"), ("tnr", "specificity")):
        defined = having(elsewhere, key)
        if defined:
            verb = "" if rates_by_place else " is"
            rates_by_place.setdefault(_places(defined), []).append(f"{name}{verb} {range_of(defined, key)}")
    if not rates_by_place:
        return ""
    rates = ", and ".join(f"{joined(rates)} on {place}" for place, rates in rates_by_place.items())
    return f"At the threshold tuned on {home}, {rates}." if rule.tuned else f"Its {rates}."


def _accuracy_and_f1(results: Sequence[ModelResult]) -> str:
    first, *later = results
    accuracy = f"an accuracy of {range_of([first], 'accuracy')} on {first.dataset}"
    f1 = f"a macro F1 of {range_of([first], 'macro_f1')}"
    if later:
        accuracy += f" and {range_of(later, 'accuracy')} on {_places(later)}"
        f1 += f" and {range_of(later, 'macro_f1')}"
    return f"has {accuracy}, with {f1}{_over_other_classes(results)}."


def _macro_f1(results: Sequence[ModelResult]) -> str:
    defined = having(results, "macro_f1")
    if not defined:
        return ""
    first, *later = defined
    on_first = f"{range_of([first], 'macro_f1')} on {first.dataset}"
    elsewhere = f" and {range_of(later, 'macro_f1')} on {_places(later)}" if later else ""
    return f"Its macro F1 is {on_first}{elsewhere}{_over_other_classes(defined)}."


def _over_other_classes(results: Sequence[ModelResult]) -> str:
    if all(model.averages_alike("macro_f1", results[0]) for model in results):
        return ""
    return f", but over different {'labels' if results[0].labels else 'classes'}"


def _without_truth(context: Context, name: str) -> str:
    flagging = having([model for model in context.unlabelled if model.name == name], "selection_rate")
    if not flagging:
        return ""
    return f"On {_places(flagging)}, with no truth, the share that it flags is {shares_flagged(flagging)}."


def _places(results: Sequence[ModelResult]) -> str:
    return joined_few([model.dataset or "" for model in results], MOST_NAMED)
