"""The columns that a pattern such as V* stands for in `features` and `categorical`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportlib.config.load import Plan
from reportlib.config.patterns import STAR, fits
from reportlib.data.names import filled_pattern, is_listed, is_pattern, normalised
from reportlib.data.queries import Query
from reportlib.data.sources import Sources
from reportlib.data.study import queries_of
from reportlib.errors import InputError, listed, quoted


def with_features_named(plan: Plan) -> Plan:
    """The plan with each pattern's columns in its place."""
    config = plan.config
    features = _columns_of_features(plan) if any(STAR in name for name in config.features) else config.features
    if features == config.features and not any(STAR in name for name in config.categorical):
        return plan
    categorical = _categorical(config.categorical, [*features, *config.slices])
    return replace(plan, config=config.model_copy(update={"features": features, "categorical": categorical}))


def _columns_of_features(plan: Plan) -> list[str]:
    """Those of the first data set, in its files' order."""
    config = plan.config
    queries, sources = queries_of(plan)
    taken = {normalised(name) for query in queries for name in _columns_with_a_role(query, sources)}
    taken.update([normalised(config.time.column)] if config.time else [])
    first = next(query for query in queries if query.dataset == next(iter(plan.bases)))
    tables = sources.tables_of(first)[::-1]  # the top-level file leads
    header = [name.strip() for table in tables for name in table.header if name.strip()]
    free = [name for name in header if normalised(name) not in taken]

    def columns_for(pattern: str) -> list[str]:
        if STAR not in pattern or any(pattern in table for table in tables):
            return [pattern]
        matched = _fitting(pattern, free)
        if matched:
            return matched
        problem = f"no column fits {quoted(pattern)}. The columns are {listed(_once_each(header), 30)}"
        if fitting := _fitting(pattern, header):
            problem = f"{quoted(pattern)} fits only {listed(fitting)}, which the config uses for something else"
        raise InputError(f"{tables[0].name}: in `features`, {problem}.")

    return _once_each([name for pattern in config.features for name in columns_for(pattern)])


def _categorical(patterns: Sequence[str], variables: Sequence[str]) -> list[str]:
    names = []
    for pattern in patterns:
        matched = [pattern] if is_listed(pattern, variables) else _fitting(pattern, variables)
        if not matched:
            raise InputError(f"`categorical`: {quoted(pattern)} is not among `features` or `slices`.")
        names += matched
    return names


def _fitting(pattern: str, names: Sequence[str]) -> list[str]:
    return _once_each([name for name in names if fits(normalised(name), normalised(pattern))])


def _once_each(names: Sequence[str]) -> list[str]:
    """Each column in its first spelling."""
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(normalised(name), name)
    return list(spellings.values())


def _columns_with_a_role(query: Query, sources: Sources) -> Iterator[str]:
    """Those that hold the outcome, a prediction or the study's design, and so are no model's input."""
    for keys in filter(None, (query.settings, query.base)):
        yield from keys.id or ()
        yield from filter(None, (keys.truth, keys.weight, keys.count, keys.cluster, keys.run, keys.followup_column))
        yield from keys.breakdown_columns.values()
    settings = query.settings
    yield from settings.columns_of(settings.truth)
    for name in query.prediction_columns:
        holder, _, item = name.rpartition(".")
        yield from (name, holder) if item.isdigit() else (name,)  # as in probs.1, an item of a list
    truth = settings.truth or ""
    for table in sources.tables_of(query):
        if is_pattern(truth) and truth in table:  # one-hot columns, which are now one column of classes
            yield from (filled_pattern(truth, name) for name in table.labels(truth, True).names)
