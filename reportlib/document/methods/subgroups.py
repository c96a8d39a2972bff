"""Methods' paragraph on groups and weak slices, and on what is too small to be shown."""

from collections.abc import Iterator

from reportlib.document.context import Context
from reportlib.document.layout import MOST_NAMED
from reportlib.document.methods.shown import Shown
from reportlib.document.methods.terms import HOW_FOUND, OWN, how_found, nouns
from reportlib.document.phrases import capitalised
from reportlib.document.references import cite
from reportlib.document.vocabulary import model_noun
from reportlib.notation import joined, joined_few, stated_percent
from reportlib.results.claims import GroupsCompared
from reportlib.results.findings import FINDING_CONFIDENCE, OnLevels
from reportlib.results.records import Role, every_breakdown
from reportlib.stats.estimate import Method
from reportlib.stats.slices.search import LEAST_GAP

OF_RATIOS = HOW_FOUND | {
    Method.MOVER: f"by variance estimates recovery from those of the two rates {cite('donner2012')}"
}


def _groups(context: Context, shown: Shown) -> Iterator[str]:
    poolings = [pooling for model in context.audit.models for pooling in model.pooling]
    has_results = any(level.metrics for model in context.audit.models for level in model.groups)
    if not has_results or not shown.has_section("groups"):
        return
    columns = joined_few(list(dict.fromkeys(pooling.column for pooling in poolings)), MOST_NAMED)
    yield f"Results were broken down by {columns}, with no threshold tuned anew."
    if any(level.expected_auc is not None for model in context.audit.models for level in model.groups):
        yield f"A gap in AUC counted only beyond that which the spread of risks implies {cite('vanklaveren2016')}."
    if any(pooling.pooled_levels for pooling in poolings):
        yield f"Levels of under {context.least_size} were pooled or withheld."
    if shown.has("p"):
        yield f"Each grade’s mean probability was tested for being too low by the Jeffreys test {cite('ecb2019')}."


def _gaps(context: Context, shown: Shown) -> Iterator[str]:
    gaps = shown.intervals(Role.GAP)
    if gaps:
        has_wilsons = context.config.intervals == "standard" and context.config.rate_interval != "exact"
        parts = "Wilson" if has_wilsons else "Clopper–Pearson"
        levels = [level for model in context.audit.models for level in model.groups]
        if has_wilsons and any(level.small_sample or level.cross_validated for level in levels):
            parts = "Wilson (with a small level or a tuned threshold, Clopper–Pearson)"
        wording = HOW_FOUND | {
            Method.MOVER: f"by variance estimates recovery from two {parts} intervals {cite('zou2008')}"
        }
        yield (
            "Intervals of gaps between levels have Bonferroni’s correction over all pairs, and were found "
            f"{how_found(gaps, wording)}."
        )


def _claims_on_groups(context: Context, shown: Shown) -> Iterator[str]:
    correction = f"Bonferroni’s correction for every level, column, measure and {model_noun()} examined"
    if GroupsCompared in shown.judged:
        yield f"Two groups are said to differ in a rate only after {correction}."
    if any(issubclass(kind, OnLevels) for kind in shown.judged):
        correction = "that correction" if GroupsCompared in shown.judged else correction
        yield f"A finding on groups needs {stated_percent(FINDING_CONFIDENCE)} confidence after {correction}."


def _ratios(context: Context, shown: Shown) -> Iterator[str]:
    ratios = shown.intervals(Role.RATIO)
    if ratios:
        yield f"Intervals of ratios between levels have no correction, and were found {how_found(ratios, OF_RATIOS)}."


def _slices(context: Context, shown: Shown) -> Iterator[str]:
    searches = [model.slice_search for model in context.audit.models if model.slice_search]
    columns = list(dict.fromkeys(column for search in searches for column in search.columns))
    if not columns or not shown.has_section("summary", "slices"):
        return
    metrics = {search.metric for search in searches}
    searched = f"one or two of {joined_few(columns, MOST_NAMED)}" if columns[1:] else columns[0]
    yield (
        f"In an exploratory search ({OWN} procedure), weak slices were sought among all conditions on {searched}, "
        "with numbers cut near their deciles and their 5th and 95th percentiles."
    )
    of_two_classes = [nouns([metric]) for metric in ("auc", "balanced_accuracy") if metric in metrics]
    if of_two_classes:
        yield (
            f"A slice’s {joined(of_two_classes, 'or')} was set against that of the other {context.units}, taken within "
            f"the bins of the same columns where that was lower {cite('janes2009')}."
        )
    if "balanced_accuracy" in metrics:
        yield "Where stored labels follow a slice’s other prevalence, the fall that this explains was discounted."
    if "accuracy" in metrics:
        yield f"With several classes, error rates were compared within each real class {cite('mantel1959')}."
    yield (
        f"A slice is named if it is worse by {LEAST_GAP} or more and its one-sided saddlepoint p-value "
        f"{cite('davison1988')} is below 0.01 after a layered Bonferroni correction {cite('webb2008')} for all slices, "
        f"{model_noun().plural} and data sets. Its measures and intervals are not corrected for the search."
    )


def _strict_disclosure(context: Context, shown: Shown) -> Iterator[str]:
    models = context.audit.models
    if not context.audit.disclosure:
        return
    if any(breakdown.pooling for model in models for breakdown in every_breakdown(model)):
        yield (
            "To limit disclosure, levels were pooled or left out until no difference between two breakdowns rested on "
            f"fewer than {context.least_size}."
        )
    if any(model.histogram or model.calibration for model in models):
        yield (
            f"{capitalised(model_noun().indefinite)}’s thresholds were shown only if at least {context.least_size} "
            "apart and from either end. Curves join those that remain, bins of probabilities end at them, and "
            "histograms spread the scores evenly between them. The measures were computed before this thinning."
        )
    if context.several and shown.has("auc"):
        yield "The ROC curves of single classes were withheld."


PARTS = (_groups, _gaps, _ratios)
DETAILS = (_claims_on_groups, _slices, _strict_disclosure)
