"""Input variables: as numbers or categories to rank against the outcome, and as bins in which to seek slices."""

from functools import partial
from itertools import combinations

import numpy as np
import pyarrow.compute as pc

from reportlib import limits
from reportlib.conditions import Condition, Missing, OneOf, Range
from reportlib.config.schema import Config, Shared
from reportlib.data.arrow import is_text
from reportlib.data.classes import read_two_classes
from reportlib.data.columns import Column, Rows, Selection
from reportlib.data.followup import known_outcomes
from reportlib.data.ids import sorted_codes
from reportlib.data.levels import merged_spellings, read_levels
from reportlib.data.multilabel import read_labels
from reportlib.data.names import is_listed
from reportlib.data.queries import Query
from reportlib.data.sample import SliceColumn, Variable, Variables
from reportlib.data.screening import Screened
from reportlib.data.tasks import merged_classes, present_classes
from reportlib.data.where import identifies_people, printable_conditions
from reportlib.errors import InputError, first_few, quoted
from reportlib.notation import bound_text
from reportlib.stats.arrays import Floats, Ints, in_parallel, mass_by_value
from reportlib.stats.binning import SHARES, round_cuts
from reportlib.stats.design import Design
from reportlib.stats.ranking import at_precision
from reportlib.stats.slices.candidates import Binned, BinSpan

MOST_STRAY_WORDS = 0.1  # for each number; a text column with more is a category

Choices = dict[BinSpan, Condition]


def read_variables(config: Config, query: Query, screened: Screened, must_have_all: bool) -> Variables:
    """The input variables on the screened rows, with the outcomes that they are ranked against."""
    settings, (selection, design, flow) = query.settings, screened
    absent = [name for name in config.features if name not in selection]
    if absent and must_have_all:
        raise InputError(*first_few(map(selection.files[-1].table.no_such_column, absent)))

    def read(cases: Selection, name: str) -> Variable:
        # Not the selection's shared column, which would keep every variable in memory.
        return read_variable(Column(cases.rows_with(name), name, settings), config)

    truth = None
    classes: tuple[str, ...] = ()
    truths: list[Ints] = []
    known, known_design = selection, design
    if settings.truth and settings.labels:
        classes = tuple(settings.labels)
        truths = [has_it.astype(np.int16) for has_it in read_labels(settings, settings.truth, selection)]
    elif settings.truth and settings.followup:
        truth = selection.column(settings.truth, settings)
        classes, codes, known, known_design = known_outcomes(truth, settings, selection, design)
        truths = [codes]
    elif settings.truth:
        truth = selection.column(settings.truth, settings)
        classes, codes = _read_outcome(truth, settings)
        truths = [codes]
    return Variables(
        dataset=query.dataset,
        names=tuple(name for name in config.features if name in selection),
        read=partial(read, known),
        classes=classes,
        truths=tuple(truths),
        has_labels=bool(settings.labels),
        design=known_design,
        read_every_case=lambda name: (read(selection, name), design),
        flow=flow,
        conditions=printable_conditions(settings),
        notices=(*known.notices, *merged_classes(truth, None)),
    )


def _read_outcome(truth: Column, settings: Shared) -> tuple[tuple[str, ...], Ints]:
    """The classes' names, and each row's class. Ranking needs no positive class, but follows one that is named."""
    classes = present_classes(truth)
    if settings.positive:
        two = read_two_classes(truth, None, settings, classes)
        return (two.positive, two.negative), (~two.truth).astype(np.int16)
    return tuple(classes.values()), truth.labels.numbered_as(classes).astype(np.int16)


def read_variable(column: Column, config: Config) -> Variable:
    """A column as numbers if nearly all of its values are, and otherwise as categories."""
    table, name = column.rows.table, column.name
    stores_numbers = table.holds_numbers(name)
    if not is_listed(name, config.categorical) and (stores_numbers or is_text(table.columns[name])):
        words = np.isinf(column.numbers)
        if stores_numbers or words.sum() <= MOST_STRAY_WORDS * np.isfinite(column.numbers).sum():
            # A stray word must not silently turn a measurement into thousands of categories.
            column.refuse(words, "{} is not a finite number. Mend the cell, or list the column in `categorical`.")
            return Variable(numbers=column.numbers)
    if table.length > limits.DISTINCT_LABELS and len(pc.unique(table.columns[name])) > limits.DISTINCT_LABELS:
        return Variable(codes=column.rows.pick(sorted_codes(table, name)))
    labels, notices = read_levels(column)
    notices += merged_spellings(column, config.min_group_size)
    return Variable(codes=labels.codes, keys=labels.keys, names=labels.names, notices=tuple(notices))


class SliceReader:
    """Models on the same rows share their bins, so each column is binned once."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._read: dict[tuple[Rows, str, Design, str | None], SliceColumn] = {}

    def columns(self, selection: Selection, settings: Shared, design: Design) -> tuple[SliceColumn, ...]:
        """Each column in `slices`, on the selected rows."""
        names = dict.fromkeys(self._config.slices)
        limits.enforce(len(names), limits.SLICE_COLUMNS, "`slices`", "columns", "List those that matter most.")
        for name in names:
            if identifies_people(name, settings):
                raise InputError(
                    f"`slices`: {quoted(name)} is an `id` or a `cluster`, whose values a report never holds. Remove it."
                )

        def read(name: str) -> SliceColumn:
            rows = selection.rows_with(name)
            key = rows, name, design, settings.letter_case
            if key not in self._read:  # not the selection's shared column, which would keep its values in memory
                self._read[key] = self._binned(Column(rows, name, settings), design.count)
            return self._read[key]

        return tuple(in_parallel(read, names, selection.length))

    def _binned(self, column: Column, count: Floats | None) -> SliceColumn:
        variable = read_variable(column, self._config)
        least_rows = max(self._config.min_group_size, 1)
        if variable.numbers is None:
            codes, choices = _by_level(column, variable, count, least_rows)
        else:
            codes, choices = _by_range(column.name, variable.numbers, count, least_rows)
        bins = max(int(codes.max()) + 1, *(span.stop for span in choices), 1)
        binned = Binned(codes.astype(np.min_scalar_type(bins)), bins, tuple(choices))
        return SliceColumn(column.name, binned, tuple(choices.values()), variable.notices)


def _by_level(column: Column, variable: Variable, count: Floats | None, least_rows: int) -> tuple[Ints, Choices]:
    """A bin for each large level and for the blanks, and a last one, which no slice names, for the small levels."""
    assert variable.codes is not None
    if not variable.names:  # they are as many as ids, or all are blank
        return np.zeros(variable.codes.size, int), {}
    blank = len(variable.names)
    levels = np.where(variable.codes < 0, blank, variable.codes)
    sizes = np.bincount(levels, count, blank + 1)
    large = sorted(np.flatnonzero(sizes[:blank] >= least_rows).tolist(), key=variable.names.__getitem__)
    advice = "Merge levels, raise `min_group_size`, or remove the column. For dates, use `time`."
    limits.enforce(len(large), limits.SLICE_LEVELS, column.place, "levels for `slices`", advice)
    conditions: list[Condition] = [OneOf(column.name, (variable.names[level],)) for level in large]
    if sizes[blank] >= least_rows:
        large.append(blank)
        conditions.append(Missing(column.name))
    bin_of_level = np.full(blank + 1, len(large))
    bin_of_level[large] = np.arange(len(large))
    choices = {BinSpan(place, place + 1): condition for place, condition in enumerate(conditions)}
    return bin_of_level[levels], choices if np.count_nonzero(sizes) > 1 else {}


def _by_range(name: str, values: Floats, count: Floats | None, least_rows: int) -> tuple[Ints, Choices]:
    """A bin between each two cuts, and a last one for the blanks. A slice may take any run of the former."""
    is_blank = np.isnan(values)
    distinct, rows = mass_by_value(values[~is_blank], None if count is None else count[~is_blank])
    cuts = round_cuts(distinct, rows)
    codes = np.zeros(values.size, np.uint8)
    for cut in at_precision(cuts, values):  # there are few, so this beats a search
        codes += values >= cut
    ends = [None, *cuts, None]
    blank = len(cuts) + 1
    codes[is_blank] = blank

    choices: Choices = {}
    for start, stop in combinations(range(blank + 1), 2):
        bounds = (ends[start] is not None) + (ends[stop] is not None)
        is_one_value = distinct.size <= len(SHARES) + 1 and stop == start + 1
        if bounds and is_one_value and rows[start] >= least_rows:
            choices[BinSpan(start, stop)] = OneOf(name, (bound_text(float(str(distinct[start]))),))
        elif bounds:
            choices[BinSpan(start, stop, bounds)] = Range(name, ends[start], ends[stop])
    if is_blank.any() and distinct.size:
        choices[BinSpan(blank, blank + 1)] = Missing(name)
    return codes, choices
