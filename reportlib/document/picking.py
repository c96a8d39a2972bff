"""Picks and groups results, and the measures that they have."""

from collections.abc import Iterable, Sequence

from reportlib.data.names import label_key
from reportlib.document.layout import grouped
from reportlib.results.model import ModelResult, TaskKind
from reportlib.results.performance import Metrics
from reportlib.results.profiles import PROFILES


def is_binary(model: ModelResult) -> bool:
    """Whether the model tells two classes apart, on rows with a truth."""
    return model.task is TaskKind.TWO_CLASSES and model.labelled


def with_curves(models: Iterable[ModelResult]) -> list[ModelResult]:
    """The results of two classes that have scores, and rows of both classes."""
    return [model for model in models if is_binary(model) and model.curve]


def present(keys: Iterable[str], models: Sequence[ModelResult]) -> list[str]:
    """Those of the measures that any of the models has."""
    return [key for key in keys if any(key in model.metrics for model in models)]


def without_full_coverage(keys: Iterable[str], models: Sequence[ModelResult]) -> list[str]:
    """For a breakdown, in which a coverage of 1 in every level would say nothing."""
    is_full = all(model.metrics["coverage"].value == 1 for model in having(models, "coverage"))
    return [key for key in keys if key != "coverage" or not is_full]


def having(results: Sequence[ModelResult], key: str) -> list[ModelResult]:
    """The results in which this measure is defined."""
    return [model for model in results if key in model.metrics and model.reported_metrics[key].value is not None]


def by_task(models: Iterable[ModelResult]) -> list[list[ModelResult]]:
    """The labelled results in lists that can share a table: of two classes, then of several. None is empty."""
    alike = grouped((model for model in models if model.labelled), lambda model: model.task)
    return [alike[task] for task in TaskKind if task in alike]


def by_dataset(models: Iterable[ModelResult]) -> dict[str, list[ModelResult]]:
    """The results on each data set that has any, in order."""
    return grouped(models, lambda model: model.dataset or "")


def by_model(models: Iterable[ModelResult]) -> dict[str, list[ModelResult]]:
    """Each model's results, in the order of the data sets."""
    return grouped(models, lambda model: model.name)


def beside_runs(models: Sequence[ModelResult]) -> list[ModelResult]:
    """The results with no runs, on the data sets where others have them."""
    datasets = {model.dataset for model in models if model.runs and not model.has_readers}
    return [model for model in models if not model.runs and model.dataset in datasets]


def tracked_measures(models: Sequence[ModelResult]) -> list[str]:
    """The measures that are followed over data sets and periods. They include the one that judges a fall."""
    usual = [key for task in TaskKind if any(model.task is task for model in models) for key in PROFILES[task].tracked]
    judged = [model.main_metric for model in models if model.labelled and model.main_metric not in usual]
    return list(dict.fromkeys([*judged, *usual]))


def answered_metrics(model: ModelResult) -> Metrics:
    """Its measures on the answered rows alone. Without `abstain`, or with no answer at all, there are none."""
    return model.answered.metrics if model.answered else {}


def holds_the_mean(results: Sequence[ModelResult]) -> bool:
    """Whether one model's runs were each tuned, and some data set has the mean of their thresholds."""
    tuned = [one for one in results if one.threshold_rule.tuned and one.threshold_rule.fitted_on == one.dataset]
    if not tuned or not tuned[0].runs:
        return False
    tuned_runs = _run_names(tuned[0])
    return any(not one.runs or not _run_names(one) <= tuned_runs for one in results)


def _run_names(result: ModelResult) -> set[str]:
    return {label_key(run.level) for run in result.runs}
