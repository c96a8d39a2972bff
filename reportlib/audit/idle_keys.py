"""Keys that the author set, and that no result rests on. Unnoticed, each would be believed to have done its work."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from reportlib.config.presets import with_preset
from reportlib.config.schema import BREAKDOWN_KEYS, Config, Shared
from reportlib.data.names import is_listed
from reportlib.results.audit import Comparison
from reportlib.results.findings import KeyUnused
from reportlib.results.model import ModelResult, TaskKind
from reportlib.results.records import restated


class Need(NamedTuple):
    """What a key needs if it is to have any effect."""

    words: str
    is_met_by: Callable[[ModelResult], object]
    serves_features: bool = False


def _is_cut(model: ModelResult) -> bool:
    return model.threshold_rule.kind not in ("labels", "highest", "counts")


def _has_ratios(model: ModelResult) -> bool:
    return any(level.ratios for level in model.groups)


def _has_results_by_group(model: ModelResult) -> bool:
    """Levels that are all too small have a finding of their own."""
    return bool(model.pooling) and all(level.metrics for level in model.groups)


def _has_grades(model: ModelResult) -> bool:
    return any(column.grades for column in model.group_columns)


ROWS = Need("a model with a prediction file", lambda model: model.rows)
ROWS_OR_FEATURES = ROWS._replace(serves_features=True)
SCORES = Need("a model with scores", lambda model: model.score_type)
TWO_SIDES = Need(
    "two classes, where these models tell several apart",
    lambda model: model.task is not TaskKind.SEVERAL_CLASSES,
    serves_features=True,
)
ANSWERS = Need("a model with `predicted`", lambda model: "coverage" in model.metrics)
RATIOS = Need("`groups`, and a model of two classes", _has_ratios)
NEEDS = {
    "threshold": Need("scores to cut, where these classes come from `predicted` or the highest score", _is_cut),
    "tune_on": Need("a rule as the `threshold`", lambda model: model.threshold_rule.tuned),
    "operating_points": Need("scores of two classes, and a truth", lambda model: model.operating_points),
    "prevalence": Need("two classes or `labels`, and a truth", lambda model: restated(model, ["ppv"])),
    "risks": Need("probabilities of two classes, and a truth", lambda model: model.net_benefit),
    "auc_interval": Need("a model with an AUC", lambda model: "auc" in model.metrics),
    "bands": Need("a model with an AUC", lambda model: "auc" in model.metrics),
    "abstain": ANSWERS,
    "extract": ANSWERS,
    "positive": TWO_SIDES,
    "negative": TWO_SIDES,
    "direction": SCORES,
    "score_type": SCORES,
    "reference_levels": RATIOS,
    "adverse": RATIOS,
    "judge_impact": RATIOS,
    "share_grades": Need("a column of `groups` that is a grade", _has_grades),
    "groups": Need("a model with a prediction file, and a truth unless it has two classes", _has_results_by_group),
    "time": ROWS,
    **dict.fromkeys(BREAKDOWN_KEYS, ROWS),
    "run": ROWS_OR_FEATURES,
    "reader": ROWS_OR_FEATURES,
    "followup": Need("a model with a prediction file and a truth", lambda model: model.rows and model.labelled, True),
    "cluster": ROWS_OR_FEATURES,
    "weight": ROWS_OR_FEATURES,
    "count": ROWS_OR_FEATURES,
    "where": ROWS_OR_FEATURES,
}


def findings_on_keys(
    config: Config, results: Sequence[ModelResult], comparisons: Sequence[Comparison]
) -> Iterator[KeyUnused]:
    """A note for each idle key: at the top, in a data set or in a model. A preset's own keys raise none."""
    unasked = Config.model_validate(with_preset({"preset": config.preset}))
    levels: list[tuple[Shared, str | None, str | None]] = [(config, None, None)]
    levels += [(dataset, dataset.name, None) for dataset in config.datasets]
    levels += [(model, None, model.name) for model in config.models]
    for level, dataset, model in levels:
        under_it = [one for one in results if dataset in (None, one.dataset) and model in (None, one.name)]
        for key, need in NEEDS.items():
            if _is_set(key, level, unasked) and not _is_used(key, level, under_it, bool(config.features)):
                yield KeyUnused(key=key, needs=need.words, dataset=dataset, model=model)
    for key, needs in _idle_in_study(config, unasked, comparisons):
        yield KeyUnused(key=key, needs=needs)


def _is_set(key: str, level: Shared, unasked: Config) -> bool:
    return key in level.model_fields_set and getattr(level, key) not in (getattr(unasked, key), None, (), [], {})


def _is_used(key: str, level: Shared, results: Sequence[ModelResult], has_features: bool) -> bool:
    if key == "threshold" and isinstance(level.threshold, float) and any(result.label_check for result in results):
        return True  # beside stored labels, a number still says where they should have been cut
    return (NEEDS[key].serves_features and has_features) or any(map(NEEDS[key].is_met_by, results))


def _idle_in_study(config: Config, unasked: Config, comparisons: Sequence[Comparison]) -> Iterator[tuple[str, str]]:
    """The keys whose need no single model can meet."""
    if config.reference and not comparisons:
        yield "reference", "another model that can be compared with it"
    if config.preset == "fairness" and not config.groups:
        yield "judge_impact", "`groups`, without which nothing here is a fairness audit"
    for key in config.margin:
        if not any(key in comparison.metrics for comparison in comparisons):
            yield f"margin: {key}", "two models that are compared in that measure"
    for column in config.order:
        if not is_listed(column, _columns_with_levels(config)):
            yield f"order: {column}", "that column among the groups, slices, features, scores or classes"
    if config.paired is False and not comparisons:
        yield "paired", "two models with a truth"
    if not config.same_cases and not config.baseline:
        yield "same_cases", "a `baseline`"
    is_resampled = config.intervals == "standard" or config.auc_interval == "bootstrap"
    if config.resamples != unasked.resamples and not is_resampled:
        yield "resamples", "`intervals: standard` or `auc_interval: bootstrap`"


def _columns_with_levels(config: Config) -> list[str]:
    columns = [*config.slices, *config.features, *(column for group in config.groups for column, _ in group)]
    for level in (config, *config.datasets, *config.models):
        columns += filter(None, (level.truth, level.run, *level.breakdown_columns.values()))
    for model in config.models:
        columns += filter(None, (model.score, model.predicted))
    return columns
