"""What the opening says of rows that a model did not answer, and of rows with no truth."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Paragraph, paragraph
from reportlib.document.context import Context
from reportlib.document.layout import FEW
from reportlib.document.phrases import run_noun, sentences
from reportlib.document.picking import by_dataset, by_model
from reportlib.document.vocabulary import in_a_sentence
from reportlib.notation import amount, joined, joined_few, percent, with_interval
from reportlib.results.model import ModelResult
from reportlib.results.profiles import PROFILES
from reportlib.results.records import Role, in_role


def unanswered_paragraphs(context: Context) -> Iterator[Paragraph]:
    """Who left how many rows unanswered."""
    models = [model for model in context.audit.models if model.abstains]
    if not models:
        return
    if len(models) <= FEW:
        parts = [f"{context.label(model)} {_left_unanswered(context, model)}." for model in models]
    else:
        least = min(models, key=lambda model: model.metrics["coverage"].value or 0)
        left = _left_unanswered(context, least)
        tied = [context.label(model) for model in models if _left_unanswered(context, model) == left]
        parts = [f"Coverage is lowest for {joined_few(tied, FEW)}: {'each' if tied[1:] else 'it'} {left}."]
    if all(model.labelled for model in models):
        parts.append(f"{context.unanswered_units} count as errors.")
    elif any(model.labelled for model in models):
        parts.append(f"{context.unanswered_units} count as errors where there is a truth.")
    records = []
    if len(models) == 1 and models[0].answered:
        records = in_role(models[0], Role.ANSWERED, models[0].answered.metrics, PROFILES[models[0].task].of_calls)
    if records:
        values = [f"{in_a_sentence(context.title(one))} is {with_interval(one.estimate)}" for one in records]
        parts.append(f"On the {context.words.answered} ones alone, {joined(values)}.")
    yield paragraph(sentences(*parts), records=records)


def _left_unanswered(context: Context, model: ModelResult) -> str:
    share = percent(1 - (model.metrics["coverage"].value or 0))
    weighting = " by weight" if model.weighted else ""
    average = f", on average over its {run_noun([model])}s" if model.runs else ""
    left = context.words.left_unanswered.format(f"{unanswered_count(model)} of {context.count(model.n)}")
    return f"{left} ({share}{weighting}){average}"


def unanswered_count(model: ModelResult) -> str:
    """A mean over runs has one decimal."""
    assert model.unanswered
    return amount(round(model.unanswered.n, 1) or model.unanswered.n)


def unlabelled_paragraph(context: Context) -> Paragraph:
    """For a report in which no row has a truth."""
    subject = context.words.model.indefinite
    text = f"These {context.units} have no truth, so this report cannot say how often {subject} is right."
    flagging = [model for model in context.unlabelled if "selection_rate" in model.metrics]
    shares = [f"{_shares_flagged(results)} for {name}" for name, results in by_model(flagging).items()]
    if shares:
        opening = "Across the data sets, the" if len(by_dataset(flagging)) > 1 else "The"
        text += f" {opening} share that is {context.words.flagged} is {joined_few(shares, FEW)}."
    return paragraph(text, role="lead")


def _shares_flagged(results: Sequence[ModelResult]) -> str:
    """The range of the shares that a model flags, such as: 17% to 25%."""
    shares = [model.metrics["selection_rate"].value or 0 for model in results]
    lowest, highest = percent(min(shares)), percent(max(shares))
    return lowest if lowest == highest else f"{lowest} to {highest}"
