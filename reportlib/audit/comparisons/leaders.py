"""The best model, and how each other one stands to it.

The best was picked for its value, so it could have been any of the k − 1 rivals of the model that is truly best.
Each test allows for that many: Hsu's (1984) multiple comparisons with the best, with Bonferroni's critical value.
"""

from collections.abc import Sequence
from dataclasses import replace

from reportlib.audit.comparisons.contender import Contender
from reportlib.audit.comparisons.paired import compare_paired
from reportlib.audit.comparisons.pairs import most_rows, with_leads
from reportlib.audit.comparisons.unpaired import compare_unpaired
from reportlib.audit.settings import Settings
from reportlib.config.schema import Config
from reportlib.results.audit import Comparison, Placing, Standing
from reportlib.results.model import ModelResult, TaskKind
from reportlib.stats import compare
from reportlib.stats.arrays import in_parallel


def standings(
    contenders: Sequence[Contender], comparisons: Sequence[Comparison], config: Config, settings: Settings
) -> list[Standing]:
    """Within one data set: the best model, then the others from the highest value down."""
    if not contenders:
        return []
    results = [contender.result for contender in contenders]
    of_calls = "micro_f1" if results[0].task is TaskKind.MULTILABEL else "accuracy"
    main = "auc" if _leads_by_auc(results, of_calls) else of_calls

    def metric_of(model: Contender) -> str:
        return main if model.result.has_auc else of_calls

    best, *rivals = sorted(
        contenders, key=lambda model: (metric_of(model) != main, -_value(model.result, metric_of(model)))
    )
    published = {frozenset((pair.a, pair.b)): pair for pair in comparisons}
    test = compare_unpaired if config.paired is False else compare_paired

    def standing_of(rival: Contender) -> Standing:
        key = metric_of(rival)
        # A pair that the report shows keeps its verdict, which is adjusted too, so that the two cannot disagree.
        pair = published.get(frozenset((best.result.name, rival.result.name)))
        is_flattered = key == "accuracy" and (best.result.cross_validated or rival.result.cross_validated)
        if pair is None or is_flattered:
            pair = test(best, rival, [key], settings, cross_validated=True)
            if pair:
                pair = replace(pair, metrics={key: compare.bonferroni(pair.metrics[key], len(rivals))})
                pair = with_leads(pair, config.confidence)
        place = _place(rival.result.name, pair, key)
        return Standing(rival.result.name, rival.result.dataset, key, place, _from_best(rival.result.name, pair, key))

    first = Standing(best.result.name, best.result.dataset, main, Placing.BEST)
    return [first, *in_parallel(standing_of, rivals, most_rows(contenders))]


def _leads_by_auc(models: Sequence[ModelResult], of_calls: str) -> bool:
    """Not with several classes, where nearly every mean AUC is high; nor if a model with no scores calls best."""
    if not any(model.has_auc and model.task is not TaskKind.SEVERAL_CLASSES for model in models):
        return False
    best = max(models, key=lambda model: (_value(model, of_calls), model.has_auc))
    if best.has_auc:
        return True
    # Accuracy alone would favour a model that hardly ever calls the rare class.
    return any(
        _value(model, "balanced_accuracy") > _value(best, "balanced_accuracy") for model in models if model.has_auc
    )


def _value(model: ModelResult, key: str) -> float:
    estimate = model.reported_metrics.get(key)
    return (estimate.value or 0.0) if estimate else 0.0


def _place(rival: str, pair: Comparison | None, key: str) -> Placing:
    if pair is None or not pair.is_tested(key):
        return Placing.UNTESTED
    winner = pair.ahead.get(key)
    if winner is None:
        return Placing.CLOSE
    return Placing.AHEAD if winner == rival else Placing.BEHIND


def _from_best(rival: str, pair: Comparison | None, key: str) -> Comparison | None:
    """The rival minus the best, in one measure. A verdict of non-inferiority is on the reference, and so is dropped."""
    if pair is None or key not in pair.metrics:
        return None
    unconfirmed = (key,) if key in pair.unconfirmed else ()
    pair = replace(pair, metrics={key: replace(pair.metrics[key], non_inferior=None)}, unconfirmed=unconfirmed)
    return pair if pair.a == rival else pair.reversed()
