"""The audit of one model with a positive and a negative class."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from reportlib.audit import cuts
from reportlib.audit.groups import Level, breakdowns
from reportlib.audit.results import AtPrevalence, LabelCheck, ModelResult, NetBenefit, Rates, ThresholdRule
from reportlib.audit.settings import Assessed, Settings, confusion_of, oriented, sample_fields
from reportlib.config.schema import Model
from reportlib.data.sampler import Sample
from reportlib.metrics import GROUP_METRICS
from reportlib.stats import areas, curves, rates
from reportlib.stats.arrays import Flags, Floats, Ints, in_parallel
from reportlib.stats.compare import Influence, row_influence
from reportlib.stats.crossval import held_out_calls
from reportlib.stats.design import Design
from reportlib.stats.estimate import Estimate
from reportlib.stats.probability import probability_metrics
from reportlib.stats.ranking import Ranking, RocSteps, at_precision, rank
from reportlib.stats.tally import Tally, tallies, tally

DECISION_THRESHOLDS = [percent / 100 for percent in range(1, 100)]
AREAS = (areas.auc, areas.average_precision, areas.partial_auc)
GROUP_RATES = [key for key in GROUP_METRICS if key != "auc"]

Metrics = dict[str, Estimate]
Fields = dict[str, Any]  # of a result


class Calls(NamedTuple):
    """One value a row."""

    truth: Flags
    called: Flags
    held_out: Flags | Floats | None = None  # the calls at thresholds tuned without the row
    scores: Floats | None = None

    def take(self, rows: Ints) -> "Calls":
        parts: list[Any] = [None if values is None else values[rows] for values in self]
        return Calls(*parts)


def assess_counts(model: Model, settings: Settings, names: tuple[str, ...]) -> Assessed:
    assert model.counts
    counts = Tally.of_counts(model.counts.tp, model.counts.fn, model.counts.fp, model.counts.tn)
    metrics = rates.matrix_metrics(counts, settings.intervals)
    result = ModelResult(
        name=model.name,
        n=int(counts.mass()),
        positives=model.counts.tp + model.counts.fn,
        threshold_rule=ThresholdRule("counts"),
        confusion=confusion_of(counts),
        metrics=metrics,
        **_about_classes(counts, names, metrics, settings),
    )
    return Assessed(result, counts)


def assess_two(sample: Sample, settings: Settings) -> Assessed:
    truth: Any = sample.classes.truth
    labels: Any = sample.classes.predicted
    calls, of_scores, fields, influence = (
        _from_scores(truth, labels, sample, settings) if sample.scores else (Calls(truth, labels), {}, {}, None)
    )
    rule = cuts.tuning_rule(sample.model)

    def measure(counts: Tally) -> Metrics:
        cost = (
            {"cost": rates.mean_cost(counts, *rule.costs, settings.intervals)} if rule and rule.kind == "cost" else {}
        )
        return rates.matrix_metrics(counts, settings.intervals) | cost

    performance, counts, _ = _performance(calls, sample.design, measure, of_scores, settings)
    honest = performance["cross_validated"].metrics if rule else performance["metrics"]
    fields.setdefault("threshold_rule", ThresholdRule("labels"))
    result = ModelResult(
        **sample_fields(sample) | performance | fields,
        **_about_classes(counts, sample.classes.names, honest, settings),
        **breakdowns(sample, lambda rows: _level(calls.take(rows), sample.design.subset(rows), settings), settings),
    )
    return Assessed(result, counts, sample, calls.called == truth if settings.paired_tests else None, influence)


def _level(calls: Calls, design: Design, settings: Settings) -> Level:
    of_scores = {}
    if calls.scores is not None:
        of_scores["auc"] = areas.auc(RocSteps(rank(calls.truth, calls.scores, design)), settings.intervals)
    measure = partial(rates.proportions, intervals=settings.intervals, keys=GROUP_RATES)
    return _performance(calls, design, measure, of_scores, settings)


def _performance(
    calls: Calls, design: Design, measure: Callable[[Tally], Metrics], of_scores: Metrics, settings: Settings
) -> Level:
    counts = tally(calls.truth, calls.called, design)
    metrics = measure(counts)
    fields: Fields = {
        "n": design.rows,
        "positives": design.take(calls.truth).rows,
        "band": settings.band(of_scores),
        "confusion": confusion_of(counts),
        "metrics": metrics | of_scores,
    }
    honest = None
    if calls.held_out is not None:
        honest = tally(calls.truth, calls.held_out, design)
        # The folds' thresholds differ from the reported one, so an interval must also span that one's.
        spanning = {key: own.spanning(metrics[key]) for key, own in measure(honest).items()}
        fields["cross_validated"] = Rates(confusion_of(honest), spanning)
    return Level(fields, counts, honest)


def _about_classes(counts: Tally, names: tuple[str, ...], metrics: Metrics, settings: Settings) -> Fields:
    return {
        "positive": names[0],
        "negative": names[1],
        "majority_accuracy": max(counts.mass(rates.POSITIVES), counts.mass(rates.NEGATIVES)) / counts.mass(),
        "at_prevalence": tuple(
            AtPrevalence(own, rates.predictive_values(metrics, own)) for own in settings.prevalences
        ),
    }


def _from_scores(
    truth: Flags, labels: Flags | None, sample: Sample, settings: Settings
) -> tuple[Calls, Metrics, Fields, Influence | None]:
    """Everything that needs the ranking, which is large and is let go on return."""
    model, intervals, rule = sample.model, settings.intervals, cuts.tuning_rule(sample.model)
    (scores,) = oriented(sample)
    ranking = rank(truth, scores, sample.design, keep_order=settings.paired_tests or bool(rule))
    steps = RocSteps(ranking)
    cut, fields = cuts.own_cut(steps, model)
    flagged = scores >= at_precision(cut, scores)
    if labels is not None:
        comparable = isinstance(model.threshold, float) or cuts.within_0_and_1(ranking, model)
        check = LabelCheck(cuts.given_threshold(model), sample.design.take(flagged != labels).rows)
        fields = {"label_check": check} if comparable else {}

    def of_order() -> tuple[Metrics, Influence | None]:
        metrics = {area.__name__: area(steps, intervals) for area in AREAS}
        if ranking.undefined_reason:
            return metrics, None
        fields["curve"] = cuts.curve_of(ranking, cut, model)
        fields["histogram"] = curves.histogram(ranking)
        fields["operating_points"] = cuts.operating_points(steps, model, settings)
        return metrics, row_influence(steps) if settings.paired_tests else None

    def of_probabilities() -> Metrics:
        if model.direction == "lower" or not cuts.within_0_and_1(ranking, model):
            return {}
        fields["calibration"] = curves.calibration_bins(ranking, intervals, settings.min_group_size)
        fields["net_benefit"] = _net_benefit(ranking, settings)
        return probability_metrics(ranking, sample.design, intervals)

    jobs: list[Callable[[], Any]] = [of_order, of_probabilities]
    (metrics, influence), probabilities = in_parallel(lambda job: job(), jobs, ranking.length)
    held_out = held_out_calls(truth, ranking, rule) if rule else None
    return (
        Calls(truth, flagged if labels is None else labels, held_out, scores),
        metrics | probabilities,
        fields,
        influence,
    )


def _net_benefit(ranking: Ranking, settings: Settings) -> tuple[NetBenefit, ...]:
    prevalence = ranking.positives.total / (ranking.positives.total + ranking.negatives.total)
    found = []
    for threshold, counts in zip(DECISION_THRESHOLDS, tallies(ranking, DECISION_THRESHOLDS), strict=True):
        own: Any = rates.net_benefit(counts, threshold, settings.intervals)
        treat_all = prevalence - (1 - prevalence) * threshold / (1 - threshold)
        found.append(NetBenefit(threshold, own.value, own.low, own.high, treat_all))
    return tuple(found)
