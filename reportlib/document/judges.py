"""What the summary says of several raters, and of a rate that is corrected for a model's errors."""

from collections.abc import Iterator

from reportlib.document.blocks import Paragraph, Table, paragraph
from reportlib.document.context import Context
from reportlib.document.phrases import class_words, sentences, signed
from reportlib.document.picking import by_model
from reportlib.document.tables import table
from reportlib.document.vocabulary import in_chosen_nouns
from reportlib.notation import percent, point
from reportlib.results.claims import RatersDisagree
from reportlib.results.model import ModelResult
from reportlib.results.records import Record, measured, record_of
from reportlib.stats.estimate import Estimate

CORRECTED = "corrected_prevalence"


def raters_paragraph(context: Context, model: ModelResult) -> Iterator[Paragraph]:
    """For the leading model."""
    raters = model.raters
    if raters is None or raters.agreement.value is None or raters.difference.low is None:
        return
    low, high = raters.difference.bounds
    standing = "is clearly above" if low > 0 else "is clearly below" if high < 0 else "cannot be told apart from"
    whose = f"{model.name}’s" if len(by_model(context.labelled)) > 1 else "Its"
    text = (
        f"{whose} agreement with the {raters.raters} raters, {percent(raters.model_agreement.value or 0)}, {standing} "
        f"theirs with each other, {percent(raters.agreement.value)}; the difference is {signed(raters.difference)}."
    )
    if any(context.subject(claim) is model for claim in context.claims(RatersDisagree)):
        text += (
            f" With an alpha of only {point(raters.alpha)}, the raters’ majority is an uncertain truth, so some "
            f"of the {context.words.model}’s errors may be theirs."
        )
    yield paragraph(text, role="lead", records=_records(model)[-1:])


def _records(model: ModelResult) -> list[Record]:
    assert model.raters
    estimates = {
        "alpha": model.raters.alpha,
        "rater_agreement": model.raters.agreement,
        "model_agreement": model.raters.model_agreement,
        "agreement_difference": model.raters.difference,
    }
    return [record_of(model, key, estimate) for key, estimate in estimates.items()]


def raters_table(context: Context) -> Iterator[Table]:
    models = [model for model in context.in_main_table if model.raters]
    if not models:
        return
    records = [record for model in models for record in _records(model)]
    ties = {model.raters.tied for model in models if model.raters}
    notes = [f"Agreement is the share of pairs of answers that match, on each {context.unit} with two or more raters."]
    notes.append("Alpha is Krippendorff’s.")
    if any(ties):
        count = ("up to " if len(ties) > 1 else "") + context.count(max(ties))
        notes.append(f"Ties among the raters ({count}) count here, but have no truth, and so are in no other result.")
    title = f"Agreement among the raters, and of the {context.words.model} with them"
    yield table(context, "raters", title, records, notes=notes)


def corrected_paragraph(context: Context, leader: ModelResult) -> Iterator[Paragraph]:
    """For the leading model, on the last data set that has no truth."""
    results = [one for one in by_model(context.unlabelled).get(leader.name, ()) if one.correction]
    if not results:
        return
    model = results[-1]
    assert model.correction
    estimate, checked, (positive, negative) = model.metrics[CORRECTED], model.correction.checked_on, class_words(model)
    raw = f"On {model.dataset}, it calls {percent(model.metrics['selection_rate'].value or 0)} {positive}"
    if estimate.low is None:
        yield paragraph(f"{raw}. That cannot be corrected, as {in_chosen_nouns(estimate.reason or '')}.", role="lead")
        return
    more = {
        "positives": f"checked {positive} {context.units}",
        "negatives": f"checked {negative} {context.units}",
        "unlabelled": f"{context.units} in {model.dataset}",
    }
    text = sentences(
        f"{raw}. If it errs there as on {checked}, the real share is {_in_percent(estimate)}.",
        f"More {more[model.correction.narrowed_by]} would narrow that most." if model.correction.narrowed_by else "",
    )
    yield paragraph(text, role="lead", records=measured([model], [CORRECTED]))


def _in_percent(estimate: Estimate) -> str:
    low, high = estimate.bounds
    digits = 0 if round(100 * low) < round(100 * high) else 1
    return f"{percent(estimate.value or 0, digits)} ({percent(low, digits)} to {percent(high, digits)})"
