"""What Methods calls a measure, a method and a set of models."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from reportlib.document.context import Context
from reportlib.document.methods.shown import KeysByMethod
from reportlib.document.phrases import capitalised
from reportlib.document.picking import by_model
from reportlib.document.references import cite
from reportlib.document.vocabulary import chosen_words, in_a_sentence
from reportlib.metrics import METRICS
from reportlib.notation import joined
from reportlib.results.model import ModelResult
from reportlib.stats.estimate import UNPUBLISHED, Method

OWN = "reportlib’s own"  # wherever Methods says so, it also says where the construction is defined

# Each follows "intervals were found".
HOW_FOUND = {
    Method.WILSON: f"by Wilson’s method {cite('wilson1927')}",
    Method.EXACT: f"by Clopper and Pearson’s method {cite('clopper1934')}",
    Method.DELONG: f"by DeLong’s method {cite('delong1988')}",
    Method.LOG: "on the log scale",
    Method.WALD: "by Wald’s method",
    Method.DELTA: "by the delta method",
    Method.MCNEMAR: f"by Bonett and Price’s method {cite('bonett2012')}",
    Method.CHI_SQUARED: f"by combining the two proportions’ intervals {cite('zou2008')}",
    Method.MOVER: f"by the method of variance estimates recovery {cite('zou2008')} from the two estimates’ intervals",
    Method.BOOTSTRAP: f"by the percentile bootstrap {cite('efron1993')}",
    Method.BOOTSTRAP_SE: f"from the bootstrap standard error {cite('efron1993')}",
    Method.HARTUNG_KNAPP: f"by Hartung and Knapp’s method {cite('hartung2001')}",
    Method.LANG_REICZIGEL: f"by Lang and Reiczigel’s method {cite('lang2014')}",
    Method.OBUCHOWSKI_ROCKETTE: f"by Obuchowski and Rockette’s method {cite('obuchowski1995')}",
    Method.ROBUST: f"as the outer bounds of DeLong’s interval {cite('delong1988')} on the logit scale and of "
    f"Newcombe’s method 5 {cite('newcombe2006')}",
    Method.SCORE: f"as score intervals from the delta-method variance, after Korn and Graubard {cite('korn1998')}, "
    "with allowances for small samples",
    Method.NONCENTRAL: f"by inverting a non-central chi-squared approximation {cite('yurdakul2020')}",
    Method.EFFECTIVE_SIZE: "by taking each AUC as a proportion of as many cases as its variance implies",
    Method.WIDENED: "by widening those at a tuned threshold to span the cross-validated ones",
    Method.RUNS: "by combining the mean of their own intervals with Student’s t interval of their mean",
    Method.WELCH: f"by Welch’s t {cite('welch1947')} on the variances of the cases and of the runs",
}

# Within a sentence, where that is not the measure's name with a small first letter.
NOUNS = {
    "fnr": "false negative rate",
    "ppv": "positive predictive value",
    "observed_expected": "observed-to-expected ratio",
    "lr_positive": f"likelihood ratios {cite('simel1991')}",
    "lr_negative": f"likelihood ratios {cite('simel1991')}",
    "psi": "PSI",
    "gains": "gains",
    "net_benefit": "net benefit",
    "calibration": "calibration curve",
    "ici": "ICI",
    **dict.fromkeys(("alpha", "rater_agreement", "model_agreement", "agreement_difference"), "measures of agreement"),
}


def nouns(keys: Iterable[str]) -> str:
    """Such as: sensitivity, AUC and Brier score."""
    order = list(METRICS)
    in_order = sorted(keys, key=lambda key: order.index(key) if key in order else len(order))
    return joined(list(dict.fromkeys(map(_noun, in_order))))


def the_nouns(keys: Iterable[str]) -> str:
    """With the article, which a possessive such as Cohen’s does not take."""
    text = nouns(keys)
    return text if text.startswith(("Cohen’s", "Hand and Till’s")) else f"the {text}"


def _noun(key: str) -> str:
    if key in ("tpr", "tnr", "fpr"):
        return chosen_words().noun(key)
    return NOUNS.get(key) or in_a_sentence(METRICS[key].name)


def clauses(texts: Sequence[str]) -> str:
    """A list whose items have commas of their own."""
    *others, last = texts
    return "; ".join([*others, f"and {last}"]) if others else last


def how_found(methods: KeysByMethod, wording: Mapping[Method, str] = HOW_FOUND) -> str:
    """What follows "intervals were found". The measures are named only if they differ in method."""
    texts = [wording[method] + (f" ({OWN} construction)" if method in UNPUBLISHED else "") for method in methods]
    if len(set(map(frozenset, methods.values()))) == 1:
        return joined(texts, "or")
    each = [f"for {the_nouns(keys)}, {text}" for keys, text in zip(methods.values(), texts, strict=True)]
    return f"as follows: {clauses(each)}"


def for_models(context: Context, describe: Callable[[ModelResult], str | None]) -> Iterator[str]:
    """A sentence for each clause that `describe` gives, which names the models unless it holds for all."""
    results = by_model(context.audit.models)
    names_by_clause: dict[str | None, list[str]] = {}
    for name, alike in results.items():
        if len(set(map(describe, alike)) - {None}) > 1:
            for model in alike:
                names_by_clause.setdefault(describe(model), []).append(context.label(model))
        else:
            names_by_clause.setdefault(next(filter(None, map(describe, alike)), None), []).append(name)
    for clause, names in names_by_clause.items():
        if clause and names == list(results):
            yield f"{capitalised(clause)}."
        elif clause:
            yield f"For {joined(names)}, {clause}."
