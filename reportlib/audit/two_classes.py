"""The audit of one model with a positive and a negative class."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from reportlib.audit.context import Assessed, Context, confusion_of, oriented, sample_fields
from reportlib.audit.groups import Level, breakdowns
from reportlib.audit.results import (
    AtPrevalence,
    LabelCheck,
    ModelResult,
    NetBenefit,
    OperatingPoint,
    Rates,
    ThresholdRule,
)
from reportlib.config.schema import Model
from reportlib.data.samples import Sample
from reportlib.metrics import GROUP_METRICS
from reportlib.stats import areas, curves, rates
from reportlib.stats.arrays import Flags, Floats, Ints, in_parallel
from reportlib.stats.compare import Influence, row_influence
from reportlib.stats.crossval import held_out_calls
from reportlib.stats.estimate import Estimate
from reportlib.stats.probability import probability_metrics
from reportlib.stats.ranking import Ranking, Steps, at_precision, rank
from reportlib.stats.tally import Tally, tallies, tally
from reportlib.stats.thresholds import NOBODY, Rule, choose, shortened

DEFAULT_THRESHOLD = 0.5
DECISION_THRESHOLDS = [percent / 100 for percent in range(1, 100)]
OPERATING_RULES = (
    *(Rule("sensitivity", target) for target in (0.95, 0.9, 0.8)),
    Rule("youden"),
    *(Rule("specificity", target) for target in (0.9, 0.95, 0.99)),
)
RARE_RULES = (Rule("top", 0.005), Rule("top", 0.001))  # for a prevalence under 2%
AREAS = (areas.auc, areas.average_precision, areas.partial_auc)
GROUP_RATES = [key for key in GROUP_METRICS if key != "auc"]


def assess_counts(model: Model, context: Context, names: tuple[str, ...]) -> Assessed:
    assert model.counts
    counts = Tally.of_counts(model.counts.tp, model.counts.fn, model.counts.fp, model.counts.tn)
    result = ModelResult(
        name=model.name,
        n=int(counts.mass()),
        positives=model.counts.tp + model.counts.fn,
        threshold_rule=ThresholdRule("counts"),
        **_from_matrix(counts, None, names, context),
    )
    return Assessed(result, counts)


def assess_two(sample: Sample, context: Context) -> Assessed:
    model, design = sample.model, sample.design
    truth: Any = sample.classes.truth
    called: Any = sample.classes.predicted
    fields: dict[str, Any] = {"threshold_rule": ThresholdRule("labels")}
    scores = held_out = influence = None
    score_metrics: dict[str, Estimate] = {}
    if sample.scores:
        (scores,) = oriented(sample)
        rule = model.threshold if isinstance(model.threshold, Rule) and called is None else None
        steps = Steps(rank(truth, scores, design, keep_order=context.paired_tests or bool(rule)))
        cut = choose(steps, rule) if rule else _given_threshold(model) * _sign(model)
        flagged = scores >= at_precision(cut, scores)
        if called is None:
            called = flagged
            fields["threshold"] = _as_typed(cut, scores, model) if rule else _given_threshold(model)
            fields["printed_threshold"] = _printed(steps.ranking, [cut], model)[0] if rule else fields["threshold"]
            fields["threshold_rule"] = (
                _rule(rule) if rule else ThresholdRule("default" if model.threshold is None else "fixed")
            )
        elif isinstance(model.threshold, float) or _within_0_and_1(steps.ranking, model):
            fields["label_check"] = LabelCheck(_given_threshold(model), design.take(flagged != called).rows)
        score_metrics, score_fields, influence = _from_scores(steps, cut, sample, context)
        fields |= score_fields
        if rule:
            held_out = held_out_calls(truth, steps.ranking, rule)
        del steps

    def level(rows: Ints) -> Level:
        return _level(truth[rows], called[rows], _take(held_out, rows), _take(scores, rows), sample, rows, context)

    counts = tally(truth, called, design)
    fields |= _from_matrix(
        counts, None if held_out is None else tally(truth, held_out, design), sample.classes.names, context
    )
    fields["metrics"] |= score_metrics
    result = ModelResult(
        **sample_fields(sample),
        **fields,
        **breakdowns(sample, level, context),
        positives=design.take(truth).rows,
        band=context.band(score_metrics),
    )
    return Assessed(result, counts, sample, called == truth if context.paired_tests else None, influence)


def _from_matrix(counts: Tally, held_out: Tally | None, names: tuple[str, ...], context: Context) -> dict[str, Any]:
    metrics = rates.matrix_metrics(counts, context.intervals)
    honest = (
        _cross_validated(held_out, rates.matrix_metrics(held_out, context.intervals), metrics) if held_out else None
    )
    return {
        "positive": names[0],
        "negative": names[1],
        "confusion": confusion_of(counts),
        "metrics": metrics,
        "cross_validated": honest,
        "majority_accuracy": max(counts.mass(rates.POSITIVES), counts.mass(rates.NEGATIVES)) / counts.mass(),
        "at_prevalence": tuple(
            AtPrevalence(prevalence, rates.predictive_values(honest.metrics if honest else metrics, prevalence))
            for prevalence in context.prevalences
        ),
    }


def _cross_validated(counts: Tally, held_out: dict[str, Estimate], tuned: dict[str, Estimate]) -> Rates:
    """The folds' thresholds differ from the reported one, so an interval must also span that one's."""
    return Rates(confusion_of(counts), {key: own.spanning(tuned[key]) for key, own in held_out.items()})


def _from_scores(
    steps: Steps, cut: float, sample: Sample, context: Context
) -> tuple[dict[str, Any], dict[str, Any], Any]:
    """The metrics and the other fields that need no threshold, and each row's influence on the AUC."""
    ranking, intervals, model = steps.ranking, context.intervals, sample.model
    metrics: dict[str, Estimate] = {}
    fields: dict[str, Any] = {}

    def of_order() -> Influence | None:
        metrics.update({area.__name__: area(steps, intervals) for area in AREAS})
        if ranking.lacks:
            return None
        fields["curve"] = _curve(ranking, None if model.predicted else cut, sample)
        fields["histogram"] = curves.histogram(ranking)
        fields["operating_points"] = _operating_points(steps, sample, context)
        return row_influence(steps) if context.paired_tests else None

    def of_probabilities() -> dict[str, Estimate]:
        if model.direction == "lower" or not _within_0_and_1(ranking, model):
            return {}
        fields["calibration"] = curves.calibration_bins(ranking, intervals)
        fields["net_benefit"] = _net_benefit(ranking, context)
        return probability_metrics(ranking, sample.design, intervals)

    jobs: list[Callable[[], Any]] = [of_order, of_probabilities]
    influence, probabilities = in_parallel(lambda job: job(), jobs, ranking.length)
    return metrics | probabilities, fields, influence


def _curve(ranking: Ranking, cut: float | None, sample: Sample) -> curves.Curve:
    curve = curves.curve(ranking, cut)
    return replace(curve, thresholds=shortened(ranking, curve.thresholds) * _sign(sample.model))


def _operating_points(steps: Steps, sample: Sample, context: Context) -> tuple[OperatingPoint, ...]:
    rare = steps.ranking.positives.total < 0.02 * sample.design.total
    chosen = {rule: choose(steps, rule) for rule in OPERATING_RULES + (RARE_RULES if rare else ())}
    ascending = sorted(chosen, key=chosen.__getitem__)
    cuts = [chosen[rule] for rule in ascending]
    rows = zip(ascending, _printed(steps.ranking, cuts, sample.model), tallies(steps.ranking, cuts), strict=True)
    return tuple(
        OperatingPoint(
            _rule(rule),
            _as_typed(chosen[rule], steps.scores, sample.model),
            printed,
            confusion_of(counts),
            rates.proportions(counts, context.intervals, ("tpr", "tnr", "ppv", "selection_rate")),
        )
        for rule, printed, counts in rows
    )


def _net_benefit(ranking: Ranking, context: Context) -> tuple[NetBenefit, ...]:
    prevalence = ranking.positives.total / (ranking.positives.total + ranking.negatives.total)
    found = []
    for threshold, counts in zip(DECISION_THRESHOLDS, tallies(ranking, DECISION_THRESHOLDS), strict=True):
        own: Any = rates.net_benefit(counts, threshold, context.intervals)
        treat_all = prevalence - (1 - prevalence) * threshold / (1 - threshold)
        found.append(NetBenefit(threshold, own.value, own.low, own.high, treat_all))
    return tuple(found)


def _level(
    truth: Flags, called: Flags, held_out: Any, scores: Floats | None, sample: Sample, rows: Ints, context: Context
) -> Level:
    design, intervals = sample.design.subset(rows), context.intervals
    counts = tally(truth, called, design)
    metrics = {} if scores is None else {"auc": areas.auc(Steps(rank(truth, scores, design)), intervals)}
    metrics |= rates.proportions(counts, intervals, GROUP_RATES)
    fields = {
        "n": design.rows,
        "positives": design.take(truth).rows,
        "confusion": confusion_of(counts),
        "metrics": metrics,
    }
    if held_out is not None:
        honest = tally(truth, held_out, design)
        fields["cross_validated"] = _cross_validated(honest, rates.proportions(honest, intervals, GROUP_RATES), metrics)
    return Level(fields | {"band": context.band(metrics)}, counts)


def _take(values: Any, rows: Ints) -> Any:
    return None if values is None else values[rows]


def _sign(model: Model) -> int:
    return 1 if model.direction == "higher" else -1


def _given_threshold(model: Model) -> float:
    return model.threshold if isinstance(model.threshold, float) else DEFAULT_THRESHOLD


def _within_0_and_1(ranking: Ranking, model: Model) -> bool:
    return all(0 <= end * _sign(model) <= 1 for end in ranking.extremes)


def _as_typed(cut: float, scores: Floats, model: Model) -> float | None:
    """An observed score as the user would type it: a float32 0.7 is 0.7, not 0.699999988."""
    return None if cut == NOBODY else float(str(scores.dtype.type(cut))) * _sign(model) + 0.0


def _printed(ranking: Ranking, cuts: list[float], model: Model) -> list[float | None]:
    short = iter(shortened(ranking, np.array([cut for cut in cuts if cut != NOBODY])).tolist())
    return [None if cut == NOBODY else next(short) * _sign(model) for cut in cuts]


def _rule(rule: Rule) -> ThresholdRule:
    costs = dict(zip(("fp", "fn"), rule.costs, strict=True)) if rule.kind == "cost" else None
    return ThresholdRule(rule.kind, rule.target or None, costs)
