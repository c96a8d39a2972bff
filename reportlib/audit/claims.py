"""The claims that are no findings: on groups, input variables, raters and net benefit."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportlib.audit.decision import sigmoid
from reportlib.audit.drift import has_shifted
from reportlib.audit.groups import pairs_of
from reportlib.audit.settings import Settings
from reportlib.results.audit import Feature
from reportlib.results.claims import Claim, ClearGap, GroupsCompared, NoNetBenefit, RatersDisagree, VariableMoved
from reportlib.results.model import ModelResult, ScoreType
from reportlib.results.performance import GroupColumn, GroupResult
from reportlib.stats.arrays import NOISE
from reportlib.stats.gaps import Pairs
from reportlib.stats.intervals import Intervals
from reportlib.stats.net_benefit import benefit_of_all

RATES_OF_TREATMENT = ("selection_rate", "fpr", "tpr")
RELIABLE_ALPHA = 0.667  # below it, Krippendorff (2004) allows not even tentative conclusions


def claims_on(results: Sequence[ModelResult], features: Sequence[Feature], settings: Settings) -> Iterator[Claim]:
    if settings.judges_impact:
        yield from _groups_compared(results, settings.intervals)
    yield from _variables_moved(features, settings.intervals)
    for model in results:
        if model.raters and model.raters.alpha.value is not None and model.raters.alpha.value < RELIABLE_ALPHA:
            yield RatersDisagree(model=model.name, dataset=model.dataset)
        if settings.judges_risks and not settings.prevalences:  # with those, the rows' own net benefit is not at issue
            yield from _without_net_benefit(model)


def _without_net_benefit(model: ModelResult) -> Iterator[NoNetBenefit]:
    """Whether acting on all, or on none, does better. The predictive values' intervals tell whether that is clear.

    Acting on all does if those not flagged have a risk above the threshold; on none, if those flagged have one below.
    """
    cells, threshold = model.confusion, model.threshold
    has_a_given_risk = bool(model.net_benefit) and model.threshold_rule.kind == "fixed"
    if not has_a_given_risk or cells is None or threshold is None or model.abstains:
        return
    risk = float(sigmoid(np.array(threshold))) if model.score_scale is ScoreType.LOGIT else threshold
    if not 0 < risk < 1:
        return
    total = cells.tp + cells.fn + cells.fp + cells.tn
    benefit = (cells.tp - cells.fp * risk / (1 - risk)) / total
    of_all = benefit_of_all((cells.tp + cells.fn) / total, risk)
    if benefit < max(of_all, 0) - NOISE:
        high, needed = (model.metrics["npv"].high, 1 - risk) if of_all > 0 else (model.metrics["ppv"].high, risk)
        yield NoNetBenefit(
            model=model.name,
            dataset=model.dataset,
            risk=risk,
            benefit=benefit,
            acts_on_all=of_all > 0,
            rival_benefit=max(of_all, 0),
            is_clear=high is not None and high < needed,
        )


def _groups_compared(results: Sequence[ModelResult], usual: Intervals) -> Iterator[GroupsCompared]:
    """With Bonferroni's correction for every model, data set, column and rate, and then for the pairs of levels."""
    searches = [
        (model, entry, _rates_in(model, entry.column))
        for model in results
        if not model.classes
        for entry in _leading_columns(model)
    ]
    strict = usual.shared_by(max(sum(len(rates) for *_, rates in searches), 1))
    for model, entry, rates in searches:
        levels = list(model.levels(entry.column).values())
        gaps = tuple(filter(None, (_clear_gap(levels, entry, key, usual, strict) for key in rates)))
        if rates:
            yield GroupsCompared(model=model.name, dataset=model.dataset, column=entry.column, metrics=rates, gaps=gaps)


def _leading_columns(model: ModelResult) -> list[GroupColumn]:
    """Grades differ by construction, and an intersection only refines its columns."""
    entries = [entry for entry in model.group_columns if not entry.grades]
    parts = [_columns_in(model, entry.column) for entry in entries]
    return [entry for entry, own in zip(entries, parts, strict=True) if not any(set() < other < own for other in parts)]


def _columns_in(model: ModelResult, column: str) -> set[str]:
    subsets = [level.subset for level in model.levels(column).values() if level.subset]
    return {condition.column for subset in subsets for condition in subset.conditions}


def _rates_in(model: ModelResult, column: str) -> tuple[str, ...]:
    """Those that two known groups have."""
    known = [level for level in model.levels(column).values() if level.is_known]
    return tuple(key for key in RATES_OF_TREATMENT if sum(key in level.shares for level in known) > 1)


def _clear_gap(
    levels: Sequence[GroupResult], entry: GroupColumn, key: str, usual: Intervals, strict: Intervals
) -> ClearGap | None:
    """The surest pair of known groups. One with the author's reference comes first."""
    shares = {level.level: level.shares[key] for level in levels if key in level.shares and level.is_known}
    clear = Pairs(shares, strict).clear(0)
    if not clear:
        return None
    named = entry.references.get(key) if entry.has_named_reference else None
    higher, lower = max(clear, key=lambda pair: (named in pair, clear[pair]))
    pairs, method = pairs_of(levels, key, usual)
    return ClearGap(key, *pairs.between(higher, lower, method))


def _variables_moved(features: Sequence[Feature], usual: Intervals) -> Iterator[VariableMoved]:
    """Those whose PSI is large enough to matter, with Bonferroni's correction for every variable and data set."""
    indices = [(feature, dataset, psi) for feature in features for dataset, psi in (feature.psi or {}).items()]
    strict = usual.shared_by(max(len(indices), 1))
    for feature, dataset, psi in indices:
        if has_shifted(psi, strict):
            yield VariableMoved(dataset=dataset, column=feature.name, psi=psi)
