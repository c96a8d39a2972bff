"""From a selection of rows to what the audit takes: a model's predictions, or the input variables."""

from collections.abc import Hashable
from functools import cache, partial

from reportlib.conditions import Condition, OneOf
from reportlib.config.schema import Config, Model, Shared
from reportlib.data.columns import Column
from reportlib.data.features import read_outcome, read_variable
from reportlib.data.groupings import Breakdown, Cuts, named_breakdowns, read_grouping
from reportlib.data.ids import Ids
from reportlib.data.queries import Query
from reportlib.data.sample import Cases, Grouping, Predictions, Sample, Variable, Variables
from reportlib.data.screening import Blanks, Screened, Screener, blank_labels, blank_scores, weightless_rows
from reportlib.data.selection import Selection
from reportlib.data.tasks import TaskReader, merged_classes
from reportlib.data.where import identifies_people
from reportlib.errors import InputError, first_few
from reportlib.stats.design import Design


class Sampler:
    """Models on the same rows share their classes, design and groups, so each is worked out once."""

    def __init__(self, config: Config, ids: Ids) -> None:
        self._config, self._ids = config, ids
        self._screener, self._tasks = Screener(), TaskReader()
        self._breakdowns = named_breakdowns(config.groups)
        self._grouping = cache(self._read_grouping)

    def screen(self, model: Model, query: Query, selection: Selection) -> Screened:
        """The rows on which a model can be judged."""
        weightless = weightless_rows(selection, model)
        blanks: list[Blanks] = []
        for name in model.score_columns:
            blanks += blank_scores(selection.column(name, model), weightless)
        if model.predicted:
            blanks.append(blank_labels(selection.column(model.predicted, model), bool(model.scores)))
        return self._screener.screen(query, selection, blanks)

    def screen_for_features(self, query: Query, selection: Selection) -> Screened:
        """The rows on which the input variables can be ranked."""
        return self._screener.screen(query, selection)

    def predictions(self, model: Model, screened: Screened, frame: Hashable) -> Predictions:
        """A model's sample, with its groups and folds."""
        assert model.truth
        selection, design, flow = screened
        truth = selection.column(model.truth, model)
        predicted = selection.column(model.predicted, model) if model.predicted else None
        task = self._tasks.read(
            model, truth, predicted, [selection.column(name, model) for name in model.score_columns]
        )

        def grouping(name: str, breakdown: Breakdown) -> Grouping:
            parts = tuple((selection.column(column, model), cuts) for column, cuts in breakdown)
            return self._grouping(name, parts, design)

        groups = tuple(grouping(name, breakdown) for name, breakdown in self._breakdowns.items())
        folds = grouping(model.fold, ((model.fold, ()),)) if model.fold else None
        notices = [*selection.notices, *merged_classes(truth, predicted)]
        for found in filter(None, (*groups, folds)):
            notices += found.notices
        id_digest = partial(self._ids.digest, selection.keys) if model.id and selection.keys is not None else None
        return Predictions(
            sample=Sample(task, design, model.direction),
            cases=Cases(frame, selection.length, selection.keys, id_digest),
            groups=groups,
            folds=folds,
            flow=flow,
            conditions=_printable_conditions(model),
            notices=tuple(notices),
        )

    def variables(self, settings: Shared, screened: Screened) -> Variables:
        """The input variables on the screened rows."""
        assert settings.truth
        selection, design, flow = screened
        absent = [name for name in self._config.features if name not in selection]
        if absent:
            raise InputError(*first_few(map(selection.files[-1].table.no_such_column, absent)))

        def read(name: str) -> Variable:
            # Not the selection's shared column, which would keep every variable in memory.
            return read_variable(Column(selection.rows_with(name), name, settings), self._config)

        truth = selection.column(settings.truth, settings)
        classes, codes = read_outcome(truth, settings)
        return Variables(
            names=tuple(self._config.features),
            read=read,
            classes=classes,
            truth=codes,
            design=design,
            flow=flow,
            conditions=_printable_conditions(settings),
            notices=(*selection.notices, *merged_classes(truth, None)),
        )

    def _read_grouping(self, name: str, parts: tuple[tuple[Column, Cuts], ...], design: Design) -> Grouping:
        return read_grouping(name, parts, design.count, self._config.min_group_size)


def _printable_conditions(settings: Shared) -> tuple[Condition, ...]:
    """The conditions in `where`, without any ids that they list."""
    conditions = []
    for condition in settings.conditions:
        is_private = isinstance(condition, OneOf) and identifies_people(condition.column, settings)
        conditions.append(OneOf(condition.column, ()) if is_private else condition)
    return tuple(conditions)
