"""A plan's data, loaded and checked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportlib.config.load import Plan
from reportlib.config.schema import Config, Model
from reportlib.data.classes import disagreements
from reportlib.data.joins import Joiner
from reportlib.data.names import is_listed, label_key
from reportlib.data.sampler import Sample, Sampler
from reportlib.data.sources import Input, Sources, shared_columns
from reportlib.data.view import Part, View
from reportlib.errors import InputError, counted, quoted
from reportlib.stats.arrays import Ints


@dataclass(frozen=True, eq=False)
class Study:
    samples: dict[str, Sample]  # by model; a model given as counts has none
    features: Sample | None  # the rows on which input variables are ranked
    inputs: tuple[Input, ...]


def load_study(plan: Plan, digests: bool = True) -> Study:
    config = plan.config
    models = [_as_two_classes(model) for model in plan.models if not model.counts]
    extra = [_for_features(config, models)] if config.features and config.file is not None else []
    sources = Sources(plan, models + extra, digests)
    if extra and models:
        wanted = [*config.features, *shared_columns(plan, extra[0])]
        # If the top-level file cannot serve alone, the features are ranked on the first model's rows.
        extra = extra if extra[0].truth and all(name in sources.table(config) for name in wanted) else []
    models = _sharing_ids(models, sources)
    joiner, sampler = Joiner(plan, sources, models + extra), Sampler(config)
    samples: list[Sample] = []
    problems: list[str] = []
    for model in models + extra:
        try:
            view = joiner.view(model)
            if len(view.parts) > 1:
                names = [name for name in (*shared_columns(plan, model), *config.features) if name != model.fold]
                _require_agreement(names, view.parts[0], view.parts[1], view.keys if model.id else None, joiner)
            samples.append(sampler.sample(model, view, joiner.frame(model)))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    _require_one_truth(samples[: len(models)], joiner)
    features = (samples[-1] if extra else samples[0]) if config.features else None
    if features and (absent := [name for name in config.features if name not in features.view]):
        raise InputError(*map(features.view.parts[-1].table.no_such_column, absent))
    by_name = {model.name: sample for model, sample in zip(models, samples, strict=False)}
    return Study(by_name, features, tuple(sources.inputs))


def _as_two_classes(model: Model) -> Model:
    """Two columns of scores with a positive class are one score."""
    positive = [name for name in model.scores or () if label_key(name) == label_key(model.positive or "")]
    if not model.scores or len(model.scores) != 2 or len(positive) != 1:
        return model
    negative = [name for name in model.scores if name not in positive]
    return model.model_copy(update={"score": model.scores[positive[0]], "scores": None, "negative": negative})


def _for_features(config: Config, models: Sequence[Model]) -> Model:
    """A model without predictions, whose rows are those that the top-level keys and all the models agree on."""
    keys = ("truth", "positive", "negative", "missing", "weight", "count", "where")
    agreed = {key: getattr(models[0], key) for key in keys if len({repr(getattr(own, key)) for own in models}) == 1}
    if models and "where" not in agreed:
        first = models[0].where
        common = {name: own for name, own in first.items() if all(other.where.get(name) == own for other in models)}
        is_long = all(model.id and model.file is config.file for model in models) and config.paired is not False
        agreed["where"] = first if is_long else common
    return config.with_defaults(Model.model_validate({"name": "features"})).model_copy(update=agreed)


def _sharing_ids(models: Sequence[Model], sources: Sources) -> list[Model]:
    """An id that one model names for a file identifies the rows of every model that reads that file."""
    named = {sources.table(model): model.id for model in models if model.id}
    if named and sources.plan.config.file is not None:
        base, first = sources.table(sources.plan.config), next(iter(named.values()))
        if all(name in base for name in first):
            named.setdefault(base, first)
    return [own if own.id else own.model_copy(update={"id": named.get(sources.table(own))}) for own in models]


def common_rows(a: View, b: View) -> tuple[Ints, Ints] | None:
    """The rows of each view that the other has too, or None if they have the same rows."""
    if a.keys is b.keys and a.length == b.length:
        return None
    first, second = (np.arange(view.length) if view.keys is None else view.keys for view in (a, b))
    if np.array_equal(first, second):
        return None
    return np.flatnonzero(np.isin(first, second, kind="table")), np.flatnonzero(np.isin(second, first, kind="table"))


def _require_one_truth(samples: Sequence[Sample], joiner: Joiner) -> None:
    first_of = {(sample.frame, sample.model.truth): sample for sample in reversed(samples)}
    for sample in samples:
        first, name = first_of[sample.frame, sample.model.truth], sample.model.truth or ""
        a, b, keys = sample.view.holder(name), first.view.holder(name), sample.view.keys
        if a.table is b.table and (a.rows is b.rows or not sample.model.id):
            continue
        if common := common_rows(sample.view, first.view):
            a, b, keys = a.keep(common[0]), b.keep(common[1]), None if keys is None else keys[common[0]]
        _require_agreement([name], a, b, keys if sample.model.id else None, joiner)


def _require_agreement(names: Sequence[str], a: Part, b: Part, keys: Ints | None, joiner: Joiner) -> None:
    for name in names:
        if name not in a.table or name not in b.table:
            continue
        is_quantity = name in a.table.request.numbers
        if name in joiner.plan.config.features and not is_listed(name, joiner.plan.config.categorical):
            is_quantity = not np.isinf(a.numbers(name)).any()
        if is_quantity:  # files may round them differently
            first, second = a.numbers(name), b.numbers(name)
            different = ~(np.isclose(first, second, rtol=1e-6, atol=0) | np.isnan(first) | np.isnan(second))
        else:
            different = disagreements(a.labels(name), b.labels(name))
        if (rows := np.flatnonzero(different)).size:
            (here, value), (there, other) = (
                (part.table.place(part.row(rows[0]), name), part.table.cell(part.row(rows[0]), name)) for part in (a, b)
            )
            which = counted(rows.size, "row") if keys is None else joiner.ids.describe(keys[rows])
            raise InputError(
                f"{here}: {quoted(value)} disagrees with {quoted(other)} in {there}. The files differ for {which}. "
                "Mend one of them, or remove the column from the model's file."
            )
