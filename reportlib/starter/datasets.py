"""The columns that may split rows into data sets, and what was fitted on which of those."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportlib.config.schema import Config
from reportlib.config.subsets import as_entries
from reportlib.numerals import parse_number
from reportlib.starter import vocabulary
from reportlib.starter.columns import Column, combinations_in, level_sizes, some_of, words_of
from reportlib.starter.evidence import NEARLY_ALL
from reportlib.starter.interview import Interview
from reportlib.starter.outputs import Output
from reportlib.starter.settings import Choice, Keys, Question, Value, fillings

FEWEST_ROWS = Config.model_fields["min_group_size"].default  # of a data set
MOST_UNNAMED = 4  # data sets in a column whose name and values do not say so
CLEAR_GAP = 5  # between strengths on Fisher's scale, times the root of the rows; chance seldom gives as much
MOST_FITTED = 2  # data sets that a blank lists as the one on which the models were fitted
FITTED = "Were the models fitted on one of the data sets, and not scored out of fold?"


def stage_of(name: str) -> int:
    """The place in a study of the latest stage that a name holds, as `External validation` holds two; else the end."""
    places = [vocabulary.STAGES.index(word) for word in words_of(name) if word in vocabulary.STAGES]
    return max(places, default=len(vocabulary.STAGES))


def named_splits(columns: Sequence[Column]) -> list[Column]:
    """Those that hold stages, or else those that are called a cohort or a holdout."""
    marks = vocabulary.COHORT | vocabulary.IN_STAGE
    called = [column for column in columns if column.is_called(marks) or "".join(column.words) in marks]
    return list(filter(_holds_stages, columns)) or called


def _holds_stages(column: Column) -> bool:
    """Whether its values are such as train and test, or one is a holdout.

    Internal and external alone may be kinds of anything.
    """
    stages = {word for name in column.classes.values() for word in words_of(name) if word in vocabulary.STAGES}
    return (len(stages) > 1 and stages != {"internal", "external"}) or not stages.isdisjoint(vocabulary.HELD_OUT)


def stands_out(column: Column, real: Column, outputs: Sequence[Output]) -> bool:
    """Whether it may mark training rows under any name: its few values come in blocks, or their results differ."""
    if not column.classes or column.distinct > MOST_UNNAMED or column.has_blanks or column.says(vocabulary.EXPLAINED):
        return False
    fewest_rows = np.bincount(column.codes).min()
    if fewest_rows < FEWEST_ROWS or (real.classes and combinations_in([column, real]) < 2 * column.distinct):
        return False
    parts = [real.only_where(column.codes == code) for code in range(column.distinct)]
    for output in outputs:
        strengths = np.clip([output.strength(part) for part in parts], 0, NEARLY_ALL)
        marks_the_errors = strengths.min() == 0 and strengths.max() == NEARLY_ALL
        if np.ptp(np.arctanh(strengths)) > CLEAR_GAP / fewest_rows**0.5 and not marks_the_errors:
            return True
    return column.is_in_blocks


def is_sure_split(column: Column) -> bool:
    is_named = column.is_called(vocabulary.COHORT | {"sample", "stage", "phase"})
    return is_named and min(level_sizes([column]).values()) >= FEWEST_ROWS


def split_by(column: Column) -> Choice:
    """Data sets too small to report are left out, unless all are, as in a table of counts."""
    sizes = {name: rows for (name,), rows in level_sizes([column]).items()}
    small = [name for name in sizes if sizes[name] < FEWEST_ROWS <= max(sizes.values())]
    names = sorted((name for name in column.classes.values() if name not in small), key=stage_of)
    evidence = f"without {some_of(small)}, of under {FEWEST_ROWS} rows" if small else "each is set against the first"
    return Choice({column.name: names}, evidence, column.name)


def _entries(datasets: Value) -> list[Keys]:
    """Of the likeliest answer, if it is a question."""
    likeliest = next(fillings(datasets))
    return [entry for entry in as_entries(likeliest) if isinstance(entry, dict)] if likeliest else []


def fitted_on_one(datasets: Value) -> list[Choice]:
    """The same data sets, with each in turn as `apparent`, and first; only the first, if its name says so."""
    entries = _entries(datasets)
    if any("apparent" in entry for entry in entries):
        return []
    choices = []
    for place, entry in enumerate(entries[:1] if _are_in_order(entries) else entries):
        name, marked = str(entry["name"]), [entry | {"apparent": "true"}, *entries[:place], *entries[place + 1 :]]
        choices.append(Choice(marked, f"with the models fitted on {name}", name, is_listed=place < MOST_FITTED))
    return choices


def _are_in_order(entries: Sequence[Keys]) -> bool:
    """Whether the names say that the last data set, on which a report's opening judges the models, is held out."""
    stages = [stage_of(str(entry["name"])) for entry in entries]
    return bool(stages) and (stages[0] < len(vocabulary.FITTING) or stages[-1] < len(vocabulary.STAGES))


def with_apparent(datasets: Value, interview: Interview) -> Value:
    """With nobody to ask, it becomes a blank only if the opening might judge the models where they were fitted."""
    fitted = fitted_on_one(datasets)
    if isinstance(datasets, Question):  # an open fork, whose first choice is this route's
        taken, *others = datasets.choices
        marked = [replace(choice, label=taken.label) for choice in fitted if choice.is_listed]
        return replace(datasets, choices=[taken, *marked, *others])
    if not fitted:
        return datasets
    question = Question(FITTED, [Choice(datasets, "no model saw these rows", "none"), *fitted])
    if picked := interview.pick(question):
        return picked[0].value
    return datasets if _are_in_order(_entries(datasets)) else question


def tune_on(datasets: Value, models: Sequence[Keys]) -> Keys:
    """A rule for a threshold is fitted on one of the data sets."""
    cuts = [model["threshold"] for model in models if "threshold" in model]
    choices = [Choice(entry["name"], "and held on the others") for entry in _entries(datasets)]
    if not choices or all(isinstance(cut, str) and parse_number(cut) is not None for cut in cuts):
        return {}
    return {"tune_on": Question("On which data set is the threshold fitted?", choices)}
