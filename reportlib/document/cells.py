"""The cells, rows and notes that tables share."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from reportlib.document.blocks import Cell, Row
from reportlib.document.context import Context
from reportlib.document.nouns import in_chosen_nouns
from reportlib.metrics import METRICS
from reportlib.notation import amount, estimate_texts, joined_few
from reportlib.results.model import ModelResult
from reportlib.results.performance import Metrics, Performance
from reportlib.stats.estimate import Estimate

DASH = "–"
NOT_APPLICABLE = Cell(DASH, align="right")
APPARENT, CROSS_VALIDATED = "apparent", "cross-validated"
MOST_SUBJECTS = 5  # named in a note, which should stay a line or two


def numeric(text: str, *notes: str) -> Cell:
    """A cell in a column of numbers."""
    return Cell(text, notes, align="right")


def centred(text: str, span: int = 1) -> Cell:
    """A cell with its text in the middle."""
    return Cell(text, align="center", span=span)


def name_cell(context: Context, model: ModelResult, *notes: str) -> Cell:
    """The model's name, with its colour."""
    return Cell(context.label(model), notes, model=context.style(model))


def model_cell(context: Context, model: ModelResult, *notes: str) -> Cell:
    """A model's name and colour, under a row that names the data set."""
    return Cell(model.name, notes, model=context.style(model))


def estimate_cell(estimate: Estimate | None, edges: Collection[float] = (), signed: bool = False) -> Cell:
    """A value with its interval beneath."""
    if estimate is None:
        return NOT_APPLICABLE
    value, low, high = estimate_texts(estimate, edges, signed)
    bounds = None if estimate.low is None else (low, high)
    return Cell(
        value,
        notes=(" to ".join(bounds),) if bounds else (),
        align="right",
        value=estimate.value,
        low=estimate.low,
        high=estimate.high,
        bounds=bounds,
        edges=tuple(edges),
        form="difference" if signed else "",
    )


def number_cell(value: float | None, edges: Collection[float] = (), signed: bool = False) -> Cell:
    """A measure that has no interval."""
    return estimate_cell(Estimate(value), edges, signed)


def probability_cell(value: float) -> Cell:
    """A mean of probabilities, which a table may give as <0.001."""
    return replace(number_cell(value), form="share")


def value_and_interval(cell: Cell) -> tuple[Cell, Cell]:
    """An estimate's cell as two, for a table that gives intervals a column of their own."""
    if cell.bounds is None:
        return cell, numeric("")
    value = replace(cell, notes=(), low=None, high=None, bounds=None)
    return value, replace(cell, text=cell.notes[0], notes=cell.notes[1:], value=None)


def metric_cell(context: Context, performance: Performance, key: str) -> Cell:
    """A measure as it is reported, which at a tuned threshold is cross-validated."""
    return replace(estimate_cell(performance.reported_metrics.get(key), context.edges(key)), measure=key)


def cross_validated_among(performance: Performance, keys: Sequence[str]) -> Metrics:
    """The cross-validated values to show beside the apparent ones. Empty unless a tuned threshold bears on `keys`."""
    held_out = performance.cross_validated.metrics if performance.cross_validated else {}
    return {key: held_out[key] for key in keys if key in held_out}


def metric_rows(context: Context, label: Cell, performance: Performance, keys: Sequence[str]) -> list[Row]:
    """One row of measures. At a tuned threshold there are two, the apparent values over the cross-validated ones."""
    apparent = [replace(estimate_cell(performance.metrics.get(key), context.edges(key)), measure=key) for key in keys]
    held_out = cross_validated_among(performance, keys)
    if not held_out:
        return [[label, *apparent]]
    cross_validated = [estimate_cell(held_out[key]) if key in held_out else Cell() for key in keys]
    return [
        [replace(label, notes=(", ".join([*label.notes, APPARENT]),)), *apparent],
        [replace(label, notes=(CROSS_VALIDATED,)), *cross_validated],
    ]


def count_cell(mass: float | None) -> Cell:
    """A count, or a sum of weights."""
    if mass is None:
        return NOT_APPLICABLE
    return Cell(amount(mass), align="right", value=mass, form="count")


def header(labels: Sequence[str], numbers: Iterable[str] = ()) -> Row:
    """A header row: the titles of the columns of text, then those of the columns of numbers."""
    return [*map(Cell, labels), *map(numeric, numbers)]


def group_row(text: str, width: int, model: int | None = None) -> Row:
    """A row across the whole table, such as the title of the rows below it."""
    return [Cell(text, span=width, tone="group", model=model)]


def model_title(context: Context, model: ModelResult, width: int) -> list[Row]:
    """The row that names the model above its own rows, or no row in a report of one."""
    if len(context.audit.models) == 1:
        return []
    return [group_row(context.label(model), width, context.style(model))]


def undefined_note(entries: Iterable[tuple[str, Estimate | None]]) -> str:
    """Why values are undefined, from pairs of a subject and its estimate."""
    by_reason: dict[str, list[str]] = {}
    for subject, estimate in entries:
        if estimate and estimate.value is None and estimate.reason:
            by_reason.setdefault(estimate.reason, []).append(subject)
    notes = []
    for reason, repeated in by_reason.items():
        subjects = joined_few(list(dict.fromkeys(repeated)), MOST_SUBJECTS)
        notes.append(f"Undefined for {subjects}: {in_chosen_nouns(reason)}.")
    return " ".join(notes)


def undefined_in(rows: Iterable[tuple[str, Performance]], keys: Sequence[str]) -> str:
    """Why these measures are undefined, from pairs of a row's name, which may be empty, and its results."""
    entries = []
    for name, performance in rows:
        for key in keys:
            subject = f"{METRICS[key].short} of {name}" if name else METRICS[key].short
            entries.append((subject, performance.reported_metrics.get(key)))
    return undefined_note(entries)


def undefined_in_models(models: Sequence[ModelResult], keys: Sequence[str]) -> str:
    """As `undefined_in`. A lone model needs no naming."""
    if len(models) == 1:
        return undefined_in([("", models[0])], keys)
    return undefined_in([(str(model.key), model) for model in models], keys)
