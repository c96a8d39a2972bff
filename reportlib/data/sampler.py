"""From a selection of rows to a model's predictions, as the audit takes them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cache, partial, reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from reportlib import limits
from reportlib.conditions import OneOf, Subset
from reportlib.config.classes import Raters
from reportlib.config.schema import Config, Inherited, Model, Shared
from reportlib.config.subsets import Breakdown
from reportlib.data import multilabel
from reportlib.data.answers import Answers, blank_outputs, read_answers, read_texts, read_with_answers, scores_every_row
from reportlib.data.breakdowns import last_day, named_breakdowns, read_calendar, read_grouping
from reportlib.data.columns import Column, Ordinal, Selection, VectorColumn, levels_in_order
from reportlib.data.extraction import Extracted, extraction_of
from reportlib.data.features import SliceReader, read_variable
from reportlib.data.followup import FollowupReader, blank_times, require_one_kind_of_event
from reportlib.data.ids import distinct_ids
from reportlib.data.joins import Joiner
from reportlib.data.queries import ModelQuery, Query
from reportlib.data.raters import blank_majority, read_votes, tied_rows
from reportlib.data.sample import Cases, Grouping, Outputs, Predictions, Run, Sample, Variable
from reportlib.data.screening import (
    Blanks,
    Screened,
    Screener,
    blank_labels,
    require_no_pass_by_dropping,
    weightless_rows,
)
from reportlib.data.tasks import (
    ModelColumns,
    TaskClasses,
    decide_score_type,
    decide_task,
    merged_classes,
    present_classes,
    read_task,
)
from reportlib.data.where import identifies_people, printable_conditions
from reportlib.errors import InputError, quoted
from reportlib.results.provenance import Extraction, RowFlow
from reportlib.results.records import By
from reportlib.stats.arrays import Floats
from reportlib.stats.design import Design

MOST_DESCRIBED = 40  # categorical features; disclosure checks every pair of them


class Usable(NamedTuple):
    """A model's usable rows on one data set."""

    audited: Screened
    scored: Screened  # the same, or with `time` or raters also the rows that lack only their truth


class Sampler:
    """Models on the same rows share their design and their groups, so each is worked out once."""

    def __init__(self, config: Config, joiner: Joiner) -> None:
        self._config, self._joiner = config, joiner
        self._screener = Screener()
        self._breakdowns = named_breakdowns(config.groups)
        self._grouping = cache(partial(read_grouping, config))
        self._calendar = cache(read_calendar)
        self._slices = SliceReader(config)
        self._followups = FollowupReader()
        self._truths: dict[str, list[Column]] = {}  # by model, on each data set
        self._texts: dict[Hashable, Extracted] = {}
        self._last_truths: dict[str, np.datetime64] = {}  # by model, the latest date that has one on any data set

    def note_truth(self, model: Model, selection: Selection) -> None:
        """Before any screening: what the truth holds on one data set bears on the others."""
        if not model.truth:
            return
        if model.predicted and not model.labels:
            self._truths.setdefault(model.name, []).append(Column(selection.rows_with(model.truth), model.truth, model))
        self._note_last_truth(model.name, model, selection, _blank_truths(model, selection))

    def _note_last_truth(self, name: str, settings: Shared, selection: Selection, no_truth: list[Blanks]) -> None:
        time = self._config.time
        if time and time.column in selection:
            day = last_day(selection.column(time.column, settings), ~reduce(or_, (blank.rows for blank in no_truth)))
            if day is not None:
                self._last_truths[name] = max(day, self._last_truths.get(name, day))

    def screen(self, query: ModelQuery, selection: Selection) -> Usable:
        """The rows on which a model can be judged. A case that lacks its prediction in one run is lost to all."""
        model = query.settings
        weightless = weightless_rows(selection, model)
        blanks = _lacking_a_run(model, selection)
        for run in selection.of_each_run():
            blanks += multilabel.blank_predictions(model, run, weightless) if model.labels else []
            blanks += blank_outputs(model, self._columns(model, run), weightless)
        no_truth = _blank_truths(model, selection)
        left_out = reduce(or_, (blank.rows for blank in no_truth), weightless)
        require_no_pass_by_dropping(model, selection, blanks, left_out)
        if not model.truth:
            audited = self._screener.screen(query, selection, blanks)
            return Usable(audited, audited)
        audited = self._screen_labelled(query, selection, blanks, no_truth)
        if (self._config.time or isinstance(model.truth, Raters)) and any(blank.rows.any() for blank in no_truth):
            return Usable(audited, self._screener.screen(query, selection, blanks))
        return Usable(audited, audited)

    def screen_for_features(self, query: Query, selection: Selection) -> Screened:
        """The rows on which the input variables can be ranked."""
        settings = query.settings
        if not settings.truth:
            return self._screener.screen(query, selection, [])
        no_truth = _blank_truths(settings, selection, for_features=True)
        if self._last_truths:
            self._last_truths.setdefault(query.name, min(self._last_truths.values()))
        self._note_last_truth(query.name, settings, selection, no_truth)
        return self._screen_labelled(query, selection, [], no_truth)

    def _screen_labelled(
        self, query: Query, selection: Selection, blanks: list[Blanks], no_truth: list[Blanks]
    ) -> Screened:
        for blank in no_truth:
            if blank.rows.all():
                advice = "If it is not known yet, set `labelled: false` for these rows."
                raise InputError(f"{blank.column.place}: no row of {quoted(query.name)} has a truth. {advice}")
        awaiting, time = None, self._config.time
        if time and time.column in selection and query.name in self._last_truths:
            # The truth of a row that is later than every row with one is not missing: it has yet to come.
            awaiting = selection.column(time.column, query.settings).dates.days > self._last_truths[query.name]
        return self._screener.screen(query, selection, [*blanks, *no_truth], awaiting)

    def tasks(self, on_each_dataset: Sequence[tuple[Model, Usable]]) -> list[TaskClasses]:
        """What a model tells apart, and what its scores are on each data set."""
        first = on_each_dataset[0][0]
        runs = [(model, run) for model, usable in on_each_dataset for run in usable.scored.selection.of_each_run()]
        if first.labels:
            return [TaskClasses(False, {}, score_type=multilabel.type_of_scores(runs))] * len(on_each_dataset)
        columns = [self._columns(model, usable.audited.selection) for model, usable in on_each_dataset]
        task = decide_task(first, columns, self._config.order)
        for (model, _), (truth, _, _) in zip(on_each_dataset, columns, strict=True):
            if model.followup and truth:
                require_one_kind_of_event(truth, present_classes(truth), model)
        scores = [self._score(model.score, model, run) for model, run in runs if model.score]
        abstaining = [self._columns(model, run) for model, run in runs if model.abstain]
        task = task._replace(scores_every_row=all(scores_every_row(first, run) for run in abstaining))
        return [task._replace(score_type=decide_score_type(model, scores)) for model, _ in on_each_dataset]

    def predictions(self, query: ModelQuery, usable: Usable, kind: TaskClasses) -> Predictions:
        """A model's runs, with its groups and periods."""
        model, (selection, design, flow) = query.settings, usable.audited
        runs = self._runs(model, usable, kind)
        groups = [self._by(name, breakdown, selection, model, design) for name, breakdown in self._breakdowns.items()]
        truth, predicted, _ = self._columns(model, selection)
        notices = [*selection.notices, *merged_classes(truth, predicted)]
        notices += [notice for grouping in groups for notice in grouping.notices]
        groupings = {By.GROUP: tuple(groups)}
        for key, name in model.breakdown_columns.items():
            of_each_run = [self._by(name, ((name, ()),), run, model, design) for run in selection.of_each_run()]
            groupings[By(key)] = tuple(of_each_run)
            notices += of_each_run[0].notices
        slice_columns = self._slices.columns(selection, model, design) if model.truth else ()
        notices += [notice for column in slice_columns for notice in column.notices]
        calendar, time = None, self._config.time
        if time:
            dates, scored_dates = (screened.selection.column(time.column, model) for screened in usable)
            calendar, periods = self._calendar(dates, scored_dates, time.unit, design, self._config.min_group_size)
            groupings[By.PERIOD] = (periods,)
        measurements: dict[str, Callable[[], Floats]] = {}
        described = next(model.name for model in self._config.models if not model.counts)
        if model.name == described and "characteristics" in (self._config.sections or ()):
            groupings[By.VARIABLE], measurements = self._characteristics(model, selection, design)
        votes, tied = None, 0
        if truth and isinstance(model.truth, Raters):
            scored_truth = usable.scored.selection.column(model.truth, model)
            votes = read_votes(scored_truth, truth, model, runs[0])
            tied = usable.scored.design.take(tied_rows(scored_truth)).rows
        return Predictions(
            votes=votes,
            tied=tied,
            extraction=self._extraction(model, selection),
            has_readers=bool(model.reader) and len(runs) > 1,
            horizon=model.followup,
            measurements=measurements,
            runs=tuple(runs),
            cases=self._cases(query, selection),
            groupings=groupings,
            calendar=calendar,
            slice_columns=slice_columns,
            fold_count=_fold_count(model, selection),
            flow=flow,
            conditions=printable_conditions(model),
            notices=tuple(notices),
        )

    def _characteristics(
        self, model: Model, selection: Selection, design: Design
    ) -> tuple[tuple[Grouping, ...], dict[str, Callable[[], Floats]]]:
        """The features that are categories, and a reader for each of the numeric ones."""

        def numbers(name: str) -> Floats:
            return Column(selection.rows_with(name), name, model).numbers

        groupings, measurements = [], dict[str, Callable[[], Floats]]()
        for name in self._config.features:
            is_a_group = ((name, ()),) in self._breakdowns.values()
            if name not in selection or is_a_group or identifies_people(name, model):
                continue
            variable = read_variable(Column(selection.rows_with(name), name, model), self._config)
            if _is_category(variable):
                groupings.append(self._by(name, ((name, ()),), selection, model, design))
            elif variable.numbers is not None:
                measurements[name] = partial(numbers, name)
        return tuple(groupings[:MOST_DESCRIBED]), measurements

    def _runs(self, model: Model, usable: Usable, kind: TaskClasses) -> list[Run]:
        audited, scored = usable
        subsets: list[Subset | None] = [None]
        if model.run and len(audited.selection.runs) > 1:
            subsets = [Subset((OneOf(model.run, (name,)),)) for name in audited.selection.runs]
        runs = []
        selections = zip(subsets, audited.selection.of_each_run(), scored.selection.of_each_run(), strict=True)
        for subset, selection, scored_selection in selections:
            task = self._outputs(model, kind, selection, audited.flow, with_truth=True)
            if model.followup:
                task = self._followups.at_horizon(task, model, audited.selection, audited.design)
            sample = scored_sample = Sample(task, audited.design, model.direction)
            if scored is not audited:
                outputs = self._outputs(model, kind, scored_selection, scored.flow, with_truth=False)
                scored_sample = Sample(outputs, scored.design, model.direction)
            runs.append(Run(subset, sample, scored_sample, self._answered(model, kind, selection, sample)))
        return runs

    def _outputs(
        self, model: Model, kind: TaskClasses, selection: Selection, flow: RowFlow, with_truth: bool
    ) -> Outputs:
        if model.labels:
            return multilabel.read_task(model, kind.score_type, selection, with_truth)
        columns = self._columns(model, selection)
        return read_with_answers(model, kind, columns if with_truth else columns._replace(truth=None), flow)

    def _answered(
        self, model: Model, kind: TaskClasses, selection: Selection, sample: Sample[Outputs]
    ) -> Sample[Outputs] | None:
        """The answered rows are read afresh, since they may have scores that the others lack."""
        predicted = self._columns(model, selection).predicted
        if kind.scores_every_row and not (isinstance(predicted, Answers) and predicted.unanswered.any()):
            return sample
        answered = ~predicted.unanswered if isinstance(predicted, Answers) else np.ones(selection.length, bool)
        if not answered.any():
            return None
        task = read_task(model, kind, self._columns(model, selection.keep(answered)))
        return Sample(task, sample.design.subset(np.flatnonzero(answered)), sample.direction)

    def _columns(self, model: Model, selection: Selection) -> ModelColumns:
        if model.labels:  # which have columns of their own kinds
            return ModelColumns(None, None, [])
        predicted = selection.column(model.predicted, model) if model.predicted else None
        if predicted and model.extract:
            predicted = self._extracted(predicted, model)
        if predicted and model.abstain:
            predicted = read_answers(predicted, model, self._truths.get(model.name, ()))
        return ModelColumns(
            truth=selection.column(model.truth, model) if model.truth else None,
            predicted=predicted,
            scores=[self._score(name, model, selection) for name in model.score_columns],
        )

    def _extracted(self, texts: Column, model: Model) -> Extracted:
        """A file's texts are searched once for each model, whichever rows are wanted."""
        key = texts.rows.table, texts.name, model.name, model.extract, tuple(model.abstain)
        if key not in self._texts:
            self._texts[key] = read_texts(texts, model, self._truths.get(model.name, ()))
        return replace(self._texts[key], rows=texts.rows, settings=model)

    def _extraction(self, model: Model, selection: Selection) -> Extraction | None:
        if not (model.extract and model.predicted):
            return None
        runs = []
        for run in selection.of_each_run():
            answers = self._columns(model, run).predicted
            assert isinstance(answers, Answers)
            runs.append((self._extracted(answers, model), answers.unanswered))
        return extraction_of(runs, selection.column(model.count, model) if model.count else None)

    def _score(self, name: str, model: Model, selection: Selection) -> Column:
        if model.scores:  # not the selection's shared columns, which would keep a copy of every class's scores
            return (VectorColumn if isinstance(model.scores, str) else Column)(selection.files[0], name, model)
        levels = levels_in_order(name, self._config.order)
        return Ordinal(selection.files[0], name, model, levels) if levels else selection.column(name, model)

    def _cases(self, query: Query, selection: Selection) -> Cases:
        joiner, keys = self._joiner, selection.keys
        id_digest = partial(joiner.ids.digest, keys) if query.settings.id and keys is not None else None
        read_clusters = None
        if query.settings.cluster and query.dataset:
            rows = selection.rows_with(query.settings.cluster)
            read_clusters = partial(distinct_ids, rows.table, query.settings.cluster, rows.positions)
        return Cases(joiner.frame(query), selection.length, keys, joiner.origin(query), id_digest, read_clusters)

    def _by(self, name: str, breakdown: Breakdown, selection: Selection, model: Model, design: Design) -> Grouping:
        parts = tuple((selection.column(column, model), cuts) for column, cuts in breakdown)
        return self._grouping(name, parts, design)


def _is_category(variable: Variable) -> bool:
    """Numbers with two values are codes, and as many names as ids describe nobody."""
    if variable.numbers is None:
        return 0 < len(variable.names) < limits.GROUP_LEVELS
    return 0 < np.unique(variable.numbers[~np.isnan(variable.numbers)]).size <= 2


def _lacking_a_run(model: Model, selection: Selection) -> list[Blanks]:
    if selection.lacks_a_run is None or not model.id:
        return []
    ids = Column(selection.files[0], model.id[0], model)
    return [Blanks(ids, selection.lacks_a_run, problem="a run has no prediction for {}")]


def _blank_truths(model: Inherited, selection: Selection, for_features: bool = False) -> list[Blanks]:
    """A model is judged on whichever of a case's labels are known, but features are ranked on whole cases."""
    if not model.truth:
        return []
    if isinstance(model, Model) and model.labels and model.missing == "drop" and not for_features:
        return [multilabel.blank_truths(model, selection)]
    if model.labels:
        return multilabel.blank_answers(model, model.truth, selection)
    if isinstance(model.truth, Raters):
        return blank_majority(selection.column(model.truth, model))
    has_named_classes = isinstance(model, Model) and bool(model.scores)
    return [blank_labels(selection.column(model.truth, model), has_named_classes), *blank_times(model, selection)]


def _fold_count(model: Model, selection: Selection) -> int | None:
    """None if the runs differ in it, a row has no fold, or one of the file's folds was left out."""
    if not model.fold:
        return None
    in_each_run = [run.column(model.fold, model).labels for run in selection.of_each_run()]
    counts = {len(folds.present()) for folds in in_each_run}
    is_whole = {key for folds in in_each_run for key in folds.present()} == set(in_each_run[0].keys)
    has_blanks = any((folds.codes < 0).any() for folds in in_each_run)
    return max(counts) if len(counts) == 1 and max(counts) > 1 and is_whole and not has_blanks else None
