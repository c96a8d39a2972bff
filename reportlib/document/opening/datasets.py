"""The opening where there are later data sets: how each model holds up away from the first data set."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Paragraph, bold, paragraph
from reportlib.document.context import Context, by_model, having, is_binary
from reportlib.document.layout import FEW, MOST_OPENED
from reportlib.document.leaders import leaders_by_dataset
from reportlib.document.nouns import model_noun
from reportlib.document.opening.unanswered import shares_flagged
from reportlib.document.phrases import measure_name, range_of, sentences, with_article
from reportlib.notation import joined, joined_few, number, with_interval
from reportlib.results.findings import DropOnDataset
from reportlib.results.model import ModelResult
from reportlib.results.profiles import PROFILES
from reportlib.results.records import measured, without_interval


def validation_paragraphs(context: Context) -> Iterator[Paragraph]:
    """A paragraph for each model or, of many, for those that fall farthest."""
    models = list(by_model(context.labelled).values())
    preface = ""
    if len(models) > MOST_OPENED:
        models.sort(key=lambda results: (not _fallen(context, results), min(_shifts(results), default=0.0)))
        shown = f"these {MOST_OPENED} hold up least well on another data set"
        if not any(map(_shifts, models)):
            shown = f"these are the first {MOST_OPENED}"
        preface = f"Of the {len(models)} {model_noun().plural}, {shown}. "
    for results in models[:MOST_OPENED]:
        if is_binary(results[0]):
            parts = _level_and_fall(context, results), _gini(context, results) or _rates_elsewhere(results)
        elif results[0].labels or _main_metric(results) != results[0].main_metric:
            parts = _level_and_fall(context, results), _elsewhere_too(results, PROFILES[results[0].task].of_calls[1])
        else:
            parts = _calls_everywhere(results), f"It {_level_and_fall(context, results)}"
        text = sentences(*parts, _without_truth(context, results[0].name))
        falls = measured(_fallen(context, results), [_main_metric(results)])
        stated = map(without_interval, measured(results, [_main_metric(results)]))
        yield paragraph(preface, bold(results[0].name), f" {text}", role="lead", records=[*stated, *falls])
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
    dropped_on = {drop.dataset for drop in context.claims(DropOnDataset) if drop.model == results[0].name}
    return [model for model in results if model.dataset in dropped_on]


def _level_and_fall(context: Context, results: Sequence[ModelResult]) -> str:
    key = _main_metric(results)
    edges, name = context.edges(key), measure_name(results[0], key)
    defined = having(results, key)
    if not defined:
        return f"has no {name} on any data set."
    first, *later = defined
    level = f"has {with_article(name)} of {number(first.reported_metrics[key].value, edges)} on {first.dataset}"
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
    return f"{level}, but falls clearly to {joined_few(falls, FEW)}."


def _gini(context: Context, results: Sequence[ModelResult]) -> str:
    """For readers who go by it, unless a tuned threshold is what the study tests."""
    is_wanted = "gini" in (context.config.measures or ()) and not results[0].threshold_rule.tuned
    return _elsewhere_too(results, "gini") if is_wanted and len(having(results, "gini")) > 1 else ""


def _rates_elsewhere(results: Sequence[ModelResult]) -> str:
    """What the held threshold gives away from where it was tuned."""
    rule = results[0].threshold_rule
    home = rule.fitted_on or results[0].dataset
    elsewhere = [model for model in results if model.dataset != home]
    # A data set of one class has only one of the two rates.
    rates_by_place: dict[str, list[str]] = {}
    for key in PROFILES[results[0].task].of_calls:
        defined, name = having(elsewhere, key), measure_name(results[0], key)
        if defined:
            verb = "" if rates_by_place else " is"
            rates_by_place.setdefault(_places(defined), []).append(f"{name}{verb} {range_of(defined, key)}")
    if not rates_by_place:
        return ""
    rates = ", and ".join(f"{joined(rates)} on {place}" for place, rates in rates_by_place.items())
    return f"At the threshold tuned on {home}, {rates}." if rule.tuned else f"Its {rates}."


def _calls_everywhere(results: Sequence[ModelResult]) -> str:
    first, *later = results
    main, second = PROFILES[first.task].of_calls
    of_main = f"{with_article(measure_name(first, main))} of {range_of([first], main)} on {first.dataset}"
    of_second = f"{with_article(measure_name(first, second))} of {range_of([first], second)}"
    if later:
        of_main += f" and {range_of(later, main)} on {_places(later)}"
        of_second += f" and {range_of(later, second)}"
    return f"has {of_main}, with {of_second}{_over_other_classes(results, second)}."


def _elsewhere_too(results: Sequence[ModelResult], key: str) -> str:
    """A measure on the first data set that has it, and on the others."""
    defined = having(results, key)
    if not defined:
        return ""
    first, *later = defined
    elsewhere = f" and {range_of(later, key)} on {_places(later)}" if later else ""
    values = f"{range_of([first], key)} on {first.dataset}{elsewhere}"
    return f"Its {measure_name(first, key)} is {values}{_over_other_classes(defined, key)}."


def _over_other_classes(results: Sequence[ModelResult], key: str) -> str:
    if all(model.averages_alike(key, results[0]) for model in results):
        return ""
    return f", but over different {PROFILES[results[0].task].part[1]}"


def _without_truth(context: Context, name: str) -> str:
    flagging = having([model for model in context.unlabelled if model.name == name], "selection_rate")
    if not flagging:
        return ""
    return (
        f"On {_places(flagging)}, with no truth, the share that it {context.words.flags} is {shares_flagged(flagging)}."
    )


def _places(results: Sequence[ModelResult]) -> str:
    return joined_few([model.dataset or "" for model in results], FEW)
