"""A plan's data, loaded and checked. This is the data layer's whole way: files, rows, usable rows, arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportlib.config.load import Plan
from reportlib.config.schema import Config, Model
from reportlib.data.agreement import require_agreement
from reportlib.data.columns import Column
from reportlib.data.ids import Ids
from reportlib.data.joins import Joiner
from reportlib.data.names import is_listed
from reportlib.data.queries import Query, as_two_classes, query_for_features, query_for_model
from reportlib.data.sample import Binary, Predictions, Variables
from reportlib.data.sampler import Sampler
from reportlib.data.screening import Screened
from reportlib.data.selection import Selection
from reportlib.data.sources import Sources
from reportlib.data.stored import Baseline, read_baseline, require_same_positive
from reportlib.errors import InputError
from reportlib.results.provenance import Input


@dataclass(frozen=True, eq=False)
class Study:
    """All the data of a report."""

    predictions: dict[str, Predictions]  # by model; a model given as counts has none
    variables: Variables | None
    baseline: Baseline | None
    inputs: tuple[Input, ...]


def load_study(plan: Plan, digests: bool = True) -> Study:
    """Read the files, and raise every model's problems at once."""
    config = plan.config
    models = [as_two_classes(model) for model in plan.models if not model.counts]
    queries = [query_for_model(model, config) for model in models]
    for_features = [query_for_features(config, models)] if config.features and config.file is not None else []
    sources = Sources(plan, queries + for_features, digests)
    if queries:
        # If the top-level file cannot serve alone, the features are ranked on the first model's rows.
        for_features = [query for query in for_features if _serves_alone(query, config, sources)]
    models = _sharing_ids(models, config, sources)
    queries = [replace(query, settings=model) for query, model in zip(queries, models, strict=True)]

    joiner = Joiner(sources, queries + for_features, config.paired)
    sampler = Sampler(config, joiner.ids)
    screened: dict[str, Screened] = {}
    predictions: dict[str, Predictions] = {}
    problems: list[str] = []
    for model, query in zip(models, queries, strict=True):
        try:
            selection = joiner.select(query)
            _require_files_agree(query, selection, config, joiner.ids)
            screened[model.name] = sampler.screen(model, query, selection)
            predictions[model.name] = sampler.predictions(model, screened[model.name], joiner.frame(query))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    _require_one_truth(models, screened, predictions, joiner.ids)

    variables = None
    if for_features:
        (query,) = for_features
        variables = sampler.variables(query.settings, sampler.screen_for_features(query, joiner.select(query)))
    elif config.features:
        variables = sampler.variables(models[0], screened[models[0].name])
    baseline = _read_baseline(plan, predictions)
    return Study(predictions, variables, baseline, (*sources.inputs, *([baseline.input] if baseline else [])))


def _read_baseline(plan: Plan, predictions: dict[str, Predictions]) -> Baseline | None:
    if not plan.config.baseline:
        return None
    baseline = read_baseline(plan.locate(plan.config.baseline))
    for model in plan.models:
        task = predictions[model.name].sample.task if model.name in predictions else None
        require_same_positive(baseline, model.name, task.positive if isinstance(task, Binary) else model.positive)
    return baseline


def _serves_alone(query: Query, config: Config, sources: Sources) -> bool:
    table = sources.table(query.settings)
    return bool(query.settings.truth) and all(name in table for name in (*config.features, *query.shared_columns))


def _sharing_ids(models: Sequence[Model], config: Config, sources: Sources) -> list[Model]:
    """An id that one model names for a file identifies the rows of every model that reads that file."""
    id_of_table = {sources.table(model): model.id for model in models if model.id}
    if id_of_table and config.file is not None:
        base, first_id = sources.table(config), next(iter(id_of_table.values()))
        if all(name in base for name in first_id):
            id_of_table.setdefault(base, first_id)
    return [model.model_copy(update={"id": model.id or id_of_table.get(sources.table(model))}) for model in models]


def _require_files_agree(query: Query, selection: Selection, config: Config, ids: Ids) -> None:
    """On every column that both the model's file and the top-level one have, except the fold."""
    if len(selection.files) == 1:
        return
    settings = query.settings
    for name in (*query.shared_columns, *config.features):
        if name == settings.fold or not all(name in rows.table for rows in selection.files):
            continue
        column, other = (Column(rows, name, settings) for rows in selection.files)
        is_quantity = name in column.rows.table.request.numbers
        if name in config.features and not is_listed(name, config.categorical):
            is_quantity = not np.isinf(column.numbers).any()
        require_agreement(column, other, is_quantity, ids, selection.keys if settings.id else None)


def _require_one_truth(
    models: Sequence[Model], screened: dict[str, Screened], predictions: dict[str, Predictions], ids: Ids
) -> None:
    """Paired models that each bring their own copy of the truth must agree on it."""
    first_with: dict[object, Model] = {}
    for model in models:
        assert model.truth
        cases = predictions[model.name].cases
        first = first_with.setdefault((cases.frame, model.truth), model)
        rows, other_rows = (screened[name].selection.rows_with(model.truth) for name in (model.name, first.name))
        if rows.table is other_rows.table and (rows.positions is other_rows.positions or not model.id):
            continue
        keys = cases.keys if model.id else None
        shared = cases.shared_with(predictions[first.name].cases)
        if shared:
            rows, other_rows = rows.take(shared[0]), other_rows.take(shared[1])
            keys = None if keys is None else keys[shared[0]]
        require_agreement(Column(rows, model.truth, model), Column(other_rows, model.truth, model), False, ids, keys)
