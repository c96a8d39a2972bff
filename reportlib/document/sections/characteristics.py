"""Who the cases are, on each data set: what papers call Table 1."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import nlargest

from reportlib.audit.aligned_levels import aligned_levels
from reportlib.document.blocks import Block, Cell, Row, Table
from reportlib.document.cells import NOT_APPLICABLE, count_cell, group_row, header, number_cell
from reportlib.document.context import Context, by_model
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import sentences
from reportlib.notation import exact, percent
from reportlib.results.audit import Feature
from reportlib.results.model import ModelResult, TaskKind
from reportlib.results.performance import LEVELS_OF_MANY, MOST_LEVELS_IN_FULL


def characteristics(context: Context) -> Iterator[Block]:
    """The counts are those of the groups, so they disclose nothing more."""
    of_each_model = list(by_model(model for model in context.audit.models if model.rows).values())
    if not of_each_model:
        return
    results = of_each_model[0]
    features = [feature for feature in context.audit.features if feature.quartiles]
    places = {context.named(name): place for place, name in enumerate(context.config.features)}
    features.sort(key=lambda feature: places.get(feature.name, len(places)))
    level_rows = list(_level_rows(context, results))
    if not features and not level_rows:
        return
    rows = [[Cell("n"), *(count_cell(model.n) for model in results)], *_outcome_rows(results)]
    rows += [_quartiles_row(feature, results) for feature in features]

    head = header(["Characteristic"], [model.dataset or "All" for model in results])
    note = sentences(*_notes(context, of_each_model, features))
    caption = f"Characteristics of the {context.units}."
    yield Table("characteristics", caption, [head], rows + level_rows, note=note, keeps_order=True)


def _notes(
    context: Context, of_each_model: Sequence[Sequence[ModelResult]], features: Sequence[Feature]
) -> Iterator[str]:
    results = of_each_model[0]
    yield "Values are counts with their shares" + (", or medians with their quartiles." if features else ".")
    if any(pooling.pooled_levels for model in results for pooling in model.pooling):
        yield "Some levels are pooled or withheld, so that a dash need not mean none."
    if any(len(feature.quartiles) < len(results) for feature in features):
        yield f"A median needs the values of {context.least_size}."
    if any(model.weighted for model in results):
        yield "No weights are applied."
    if any(list(map(_sizes, others)) != list(map(_sizes, results)) for others in of_each_model):
        yield f"The {model_noun().plural} differ in their {context.units}; these are those of {results[0].name}."
    described = context.audit.outcome
    if features and described and described.rows not in [model.rows for model in results]:
        yield f"The medians are of the {context.units} with input variables, which may be others."


def _sizes(model: ModelResult) -> list[int | None]:
    return [model.n, model.positives, *(level.n for level in model.groups)]


def _share(count: int | None, model: ModelResult) -> Cell:
    if count is None:
        return NOT_APPLICABLE
    share = count / model.n
    return replace(count_cell(count), text=f"{count:,} ({percent(share)})", saved=(("share", share),))


def _outcome_rows(results: Sequence[ModelResult]) -> Iterator[Row]:
    """The positive class or, of several, each one."""
    counts = []
    for model in results:
        if model.task is TaskKind.SEVERAL_CLASSES and model.labelled:
            counts.append({one.name: one.positives for one in model.classes})
        else:
            counts.append({} if model.positives is None else {str(model.positive): model.positives})
    for name in dict.fromkeys(name for by_class in counts for name in by_class):
        yield [Cell(f"Outcome: {name}"), *map(_share, [by_class.get(name) for by_class in counts], results)]


def _level_rows(context: Context, results: Sequence[ModelResult]) -> Iterator[Row]:
    for column in dict.fromkeys(level.column for model in results for level in model.groups):
        aligned = aligned_levels(results, column, context.plan)
        title = column
        if len(aligned) > MOST_LEVELS_IN_FULL:
            title += f": the {LEVELS_OF_MANY} largest of {len(aligned):,} levels"
            totals = {name: sum(level.n for level in levels if level) for name, levels in aligned.items()}
            aligned = {name: aligned[name] for name in nlargest(LEVELS_OF_MANY, totals, key=totals.__getitem__)}
        yield group_row(title, len(results) + 1)
        absent = [0 if _names_every_level(model, column) else None for model in results]
        for name, levels in aligned.items():
            sizes = [
                level.n - (level.absorbed or 0) if level else size for level, size in zip(levels, absent, strict=True)
            ]
            yield [Cell(name), *map(_share, sizes, results)]


def _names_every_level(model: ModelResult, column: str) -> bool:
    return any(pooling.column == column and not pooling.pooled_levels for pooling in model.pooling)


def _quartiles_row(feature: Feature, results: Sequence[ModelResult]) -> Row:
    cells = {}
    for found in feature.quartiles:
        text = f"{exact(found.median)} ({exact(found.lower)} to {exact(found.upper)})".replace("-", "−")
        saved = (("low", found.lower), ("high", found.upper), ("missing", found.missing))
        notes = (f"{found.missing:,} missing",) if found.missing else ()
        cells[found.dataset] = replace(number_cell("median", found.median), text=text, notes=notes, saved=saved)
    return [Cell(feature.name), *(cells.get(model.dataset, NOT_APPLICABLE) for model in results)]
