"""What a reader must know of the columns themselves: grades, unknown groups, and levels too small to name."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Block, paragraph
from reportlib.document.context import Context
from reportlib.document.phrases import or_suppressed, why_absorbed
from reportlib.document.picking import by_model, is_binary
from reportlib.notation import joined
from reportlib.results.model import ModelResult


def is_graded(model: ModelResult, column: str) -> bool:
    """Whether this entry of `groups` is, or is crossed with, a grade that is cut from a score."""
    return any(entry.column == column and entry.grades for entry in model.group_columns)


def is_grade(model: ModelResult, column: str) -> bool:
    """Whether this entry of `groups` is a grade, and is crossed with nothing."""
    return any(entry.column == column and column in entry.grades for entry in model.group_columns)


def is_judged_as_risks(context: Context, model: ModelResult) -> bool:
    return context.config.judges_risks and is_binary(model) and model.has_auc


def grades(context: Context, models: Sequence[ModelResult]) -> Iterator[Block]:
    """Which columns are cut from the score, and what follows from that."""
    every_model = context.audit.models
    for column in dict.fromkeys(name for one in models for entry in one.group_columns for name in entry.cut_from_score):
        graded = [model for model in models if any(column in entry.cut_from_score for entry in model.group_columns)]
        whose = "" if len(graded) == len(every_model) else f" of {joined(context.names_of(graded, among=every_model))}"
        yield paragraph(
            f"The levels of {column} hold separate ranges of the scores{whose}, as grades that are cut from them do. "
            "Their selection and error rates differ by construction, which is no finding."
        )


def unknown(context: Context, models: Sequence[ModelResult]) -> Iterator[Block]:
    """How many rows have a blank for their group, unless the tables of impact ratios say so."""
    if context.config.adverse is not None and all(any(level.ratios for level in one.groups) for one in models):
        return
    columns = dict.fromkeys(entry.column for model in models for entry in model.group_columns)
    counts = {column: unknown_rows(context, models, column) for column in columns}
    phrases = [f"by {column} for {rows}" for column, rows in counts.items() if rows]
    if phrases:
        yield paragraph(f"The group is unknown {'; '.join(phrases)}.")


def unknown_rows(context: Context, models: Sequence[ModelResult], column: str) -> str:
    """Such as: 12 applicants on Test. It is empty if there are none."""
    by_phrase: dict[str, list[str]] = {}
    for model in models:
        for entry in model.group_columns:
            if entry.column == column and entry.unknown_rows:
                phrase = f"{context.count(entry.unknown_rows)}{context.on_dataset(model)}"
                by_phrase.setdefault(phrase, []).append(model.name)
    return _listed(by_phrase, models)


def pooled(context: Context, models: Sequence[ModelResult]) -> Iterator[Block]:
    """How many rows are in levels too small to be named."""
    by_phrase: dict[str, list[str]] = {}
    for model in models:
        for pooling in model.pooling:
            if pooling.pooled_rows:
                fate = "too few to be shown even together" if pooling.withheld else "shown together as (other)"
                phrase = f"{context.count(pooling.pooled_rows)} by {pooling.column}{context.on_dataset(model)}, {fate}"
                by_phrase.setdefault(phrase, []).append(model.name)
    if by_phrase:
        least = context.least_size
        least += or_suppressed(*(pooling for model in models for pooling in model.pooling))
        yield paragraph(f"Levels with fewer than {least} are not named. That leaves {_listed(by_phrase, models)}.")
    if any(level.absorbed for model in models for level in model.groups):
        yield paragraph(why_absorbed())


def _listed(by_phrase: dict[str, list[str]], models: Sequence[ModelResult]) -> str:
    """Each phrase once, with the models that it holds for unless that is all of them."""
    return "; ".join(
        phrase if len(names) == len(by_model(models)) else f"{phrase} (for {joined(names)})"
        for phrase, names in by_phrase.items()
    )
