"""What is wanted from the files: for each model, and for the ranking of input variables."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportlib.config.schema import Config, Model, Shared
from reportlib.data.names import label_key


@dataclass(frozen=True, eq=False)
class Query:
    """One set of rows, and the columns that are wanted on it."""

    name: str  # for messages
    settings: Shared
    base: Shared | None  # the top-level file, which stands in for columns that the query's own file lacks
    shared_columns: tuple[str, ...]  # from either file
    prediction_columns: tuple[str, ...] = ()  # from its own file only


def query_for_model(model: Model, config: Config) -> Query:
    """The rows on which a model is judged."""
    grouped = [column for breakdown in config.groups for column, _ in breakdown]
    predictions = tuple(filter(None, [*model.score_columns, model.predicted]))
    return Query(model.name, model, _base(config), _shared_columns(model, [model.fold, *grouped]), predictions)


def query_for_features(config: Config, models: Sequence[Model]) -> Query:
    """The rows of the top-level file that the top-level keys, and all the models, agree on."""
    agreed = {}
    for key in ("truth", "positive", "negative", "missing", "weight", "count", "letter_case", "date_format"):
        if len({repr(getattr(model, key)) for model in models}) == 1:
            agreed[key] = getattr(models[0], key)
    if models:
        first = models[0].where
        common = {name: first[name] for name in first if all(model.where.get(name) == first[name] for model in models)}
        # In a long file each model has the same cases, so the first model's rows hold each case once.
        is_long = all(model.id and model.file is config.file for model in models) and config.paired is not False
        agreed["where"] = first if is_long else common
    settings = config.model_copy(update=agreed)
    return Query("the features", settings, _base(config), _shared_columns(settings, ()))


def as_two_classes(model: Model) -> Model:
    """Two columns of scores with a positive class are one score."""
    if not model.scores or len(model.scores) != 2 or not model.positive:
        return model
    keep_case = model.letter_case == "keep"
    positive = [name for name in model.scores if label_key(name, keep_case) == label_key(model.positive, keep_case)]
    if len(positive) != 1:
        return model
    negative = [name for name in model.scores if name not in positive]
    return model.model_copy(update={"score": model.scores[positive[0]], "scores": None, "negative": negative})


def _base(config: Config) -> Shared | None:
    return None if config.file is None else config


def _shared_columns(settings: Shared, more: Sequence[str | None]) -> tuple[str, ...]:
    names = [settings.truth, settings.weight, settings.count, settings.cluster, *more, *settings.where]
    return tuple(name for name in dict.fromkeys(names) if name)
