"""The findings of a whole study: a drop in performance, a shift in scores, and cases that data sets share."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportlib.audit.few_rows import has_few_rows, lies_above
from reportlib.audit.settings import Settings
from reportlib.data.sample import Cases, Predictions
from reportlib.results import findings as kinds
from reportlib.results.claims import IncludesChecked
from reportlib.results.findings import FINDING_CONFIDENCE, Finding, Severity
from reportlib.results.model import Key, ModelResult
from reportlib.stats.drift import LARGE_PSI, NOTABLE_PSI, find_decline
from reportlib.stats.estimate import Estimate
from reportlib.stats.intervals import Intervals

NOTABLE_DROP = 0.03  # six points of Gini; less is seldom acted on, however sure it is
SERIOUS_DROP = 0.1  # about the width of a band of the AUC scale


def findings_on_drift(results: Sequence[ModelResult], settings: Settings) -> list[Finding]:
    """Drops and shifts that are both large enough to matter and too sure for chance."""
    first_of = {result.name: result for result in reversed(results)}
    later = [result for result in results if result is not first_of[result.name]]
    over_time = [result for result in results if result.periods]
    if not later and not over_time:
        return []
    strict = replace(settings.intervals, confidence=FINDING_CONFIDENCE).shared_by(len(later) + len(over_time))
    found: list[Finding] = []
    for result in results:
        on_each_dataset = [other for other in results if other.name == result.name]
        first = on_each_dataset[0]
        drops = [
            *_drop_on_dataset(result, on_each_dataset, settings.intervals, strict),
            *_drop_over_time(result, settings.intervals, strict),
        ]
        # If a whole data set has shifted, so have its periods.
        shifts = [*_shift_on_dataset(result, first, strict)] or [*_shift_over_time(result, first, strict)]
        found += [replace(finding, model=result.name, dataset=result.dataset) for finding in (*drops, *shifts)]
    return found


def in_view_of_fitting(finding: Finding, apparent: Collection[str]) -> Finding:
    """Some findings call for other advice if they rest on the rows that the model was fitted on."""
    if finding.code in ("miscalibrated", "tuned_threshold") and finding.dataset in apparent:
        return replace(finding, is_apparent=True)
    if isinstance(finding, kinds.DropOnDataset) and finding.first in apparent and finding.dataset not in apparent:
        return replace(finding, from_apparent=True)
    return finding


def findings_on_overlap(predictions: Mapping[Key, Predictions]) -> list[Finding]:
    """For each pair of labelled data sets that share cases, the most that any model sees."""
    largest: dict[tuple[str, str], kinds.DatasetsOverlap] = {}
    for model in dict.fromkeys(key.model for key in predictions):
        tests = [key for key in predictions if key.model == model and predictions[key].sample.truths]
        cases = {key.dataset: predictions[key].cases for key in tests if key.dataset}
        for finding in _overlaps(cases):
            pair = finding.dataset or "", finding.earlier
            if pair not in largest or finding.shared > largest[pair].shared:
                largest[pair] = finding
    # Shared cases say it all, so shared clusters are only told of other pairs.
    clusters = [found for found in _shared_clusters(predictions) if (found.dataset, found.earlier) not in largest]
    return [*largest.values(), *clusters]


def claims_on_overlap(predictions: Mapping[Key, Predictions]) -> Iterator[IncludesChecked]:
    """By the first model. It is no fault, since rows with no truth test nothing."""
    first_model = next((key.model for key in predictions), None)
    by_dataset = {key.dataset: rows for key, rows in predictions.items() if key.model == first_model and key.dataset}
    unlabelled = {name for name, rows in by_dataset.items() if not rows.sample.truths}
    if not unlabelled:
        return
    for one in _overlaps({name: rows.cases for name, rows in by_dataset.items()}):
        if one.dataset in unlabelled and one.earlier not in unlabelled:
            yield IncludesChecked(dataset=one.dataset, earlier=one.earlier, shared=one.shared, by_id=one.by_id)


def _shared_clusters(predictions: Mapping[Key, Predictions]) -> Iterator[kinds.ClustersOverlap]:
    """By the first model that has clusters on each data set. A cluster counts towards where it was first seen."""
    first_seen_in: dict[str, set[str]] = {}
    for key, predicted in predictions.items():
        read_clusters = predicted.cases.read_clusters
        if not read_clusters or not key.dataset or key.dataset in first_seen_in:
            continue
        clusters = read_clusters()
        for earlier, seen in first_seen_in.items():
            shared = len(seen & clusters)
            if shared:
                yield kinds.ClustersOverlap(dataset=key.dataset, earlier=earlier, shared=shared, clusters=len(clusters))
        first_seen_in[key.dataset] = set(clusters).difference(*first_seen_in.values())


def _overlaps(cases_by_dataset: Mapping[str, Cases]) -> Iterator[kinds.DatasetsOverlap]:
    names = list(cases_by_dataset)
    for origin in dict.fromkeys(cases.origin for cases in cases_by_dataset.values()):
        keys = {name: cases.all_keys() for name, cases in cases_by_dataset.items() if cases.origin == origin}
        first_seen_in = np.full(max(int(some[-1]) for some in keys.values()) + 1, -1, np.int16)
        for name, dataset_keys in keys.items():
            seen_in = first_seen_in[dataset_keys]
            for number, shared in enumerate(np.bincount(seen_in[seen_in >= 0]).tolist()):
                if shared:
                    yield kinds.DatasetsOverlap(
                        dataset=name,
                        earlier=names[number],
                        shared=shared,
                        cases=dataset_keys.size,
                        by_id=origin == "id",
                    )
            first_seen_in[dataset_keys[seen_in < 0]] = names.index(name)


def _severity_of_drop(drop: float) -> Severity:
    return "serious" if drop >= SERIOUS_DROP else "warning"


def _severity_of_shift(psi: Estimate) -> Severity:
    return "warning" if (psi.value or 0) >= LARGE_PSI else "note"


def _drop_on_dataset(
    result: ModelResult, on_each_dataset: Sequence[ModelResult], usual: Intervals, strict: Intervals
) -> Iterator[Finding]:
    first = on_each_dataset[0]
    metric = result.comparable_metric(on_each_dataset)
    shift = (result.shift or {}).get(metric)
    if shift is None or shift.value is None or shift.high is None:
        return
    if (has_few_rows(first) or has_few_rows(result)) and not lies_above(first, result, metric, usual):
        return
    strict_reach = (shift.high - shift.value) * strict.z / usual.z
    if -shift.value >= max(NOTABLE_DROP, strict_reach):
        yield kinds.DropOnDataset(
            severity=_severity_of_drop(-shift.value),
            metric=metric,
            first=first.dataset or "",
            before=first.metrics[metric].value,
            after=result.metrics[metric].value,
            shift=shift,
        )


def _drop_over_time(result: ModelResult, usual: Intervals, strict: Intervals) -> Iterator[Finding]:
    metric = result.comparable_metric(result.periods)
    periods = [
        period for period in result.periods if period.labelled and period.reported_metrics[metric].value is not None
    ]
    estimates = [period.reported_metrics[metric] for period in periods]
    decline = find_decline([period.number for period in periods], estimates, usual, strict)
    if decline and decline.usual - decline.lowest >= NOTABLE_DROP:
        yield kinds.DropOverTime(
            severity=_severity_of_drop(decline.usual - decline.lowest),
            column=periods[0].column,
            metric=metric,
            shape=decline.shape,
            start=periods[decline.start].level,
            last=periods[-1].level,
            usual=decline.usual,
            lowest=decline.lowest,
        )


def has_shifted(psi: Estimate, strict: Intervals) -> bool:
    return psi.value is not None and psi.p is not None and psi.value >= NOTABLE_PSI and psi.p < 1 - strict.confidence


def _shift_on_dataset(result: ModelResult, first: ModelResult, strict: Intervals) -> Iterator[Finding]:
    psi = result.metrics.get("psi")
    if psi and has_shifted(psi, strict):
        of_scores = result.direction is not None
        yield kinds.ShiftOnDataset(
            severity=_severity_of_shift(psi), first=first.dataset or "", psi=psi, of_scores=of_scores
        )


def _shift_over_time(result: ModelResult, first: ModelResult, strict: Intervals) -> Iterator[Finding]:
    for_each_period = strict.shared_by(max(len(result.periods), 1))
    shifted = [period for period in result.periods if has_shifted(period.metrics["psi"], for_each_period)]
    if shifted:
        worst = max(shifted, key=lambda period: period.metrics["psi"].value or 0)
        yield kinds.ShiftOverTime(
            severity=_severity_of_shift(worst.metrics["psi"]),
            column=worst.column,
            reference=first.dataset or result.periods[0].level,
            start=shifted[0].level,
            periods=len(shifted),
            worst=worst.level,
            psi=worst.metrics["psi"],
            of_scores=result.direction is not None,
        )
