"""A short guide to the measures that this report shows."""

from collections.abc import Iterator

from reportlib.document.blocks import Block, bold, bullets, paragraph
from reportlib.document.context import Context
from reportlib.document.phrases import capitalised, sentences
from reportlib.notation import percent
from reportlib.results.model import ModelResult


def guide(context: Context) -> Iterator[Block]:
    models = context.labelled
    if not models:
        return
    entries = _on_labels(context) if context.is_multilabel else _on_classes(context, models[0])
    if any(model.has_auc for model in models):
        entries["AUC"] = sentences(
            "is the probability that a random positive outranks a random negative, with ties counted half. It says "
            "nothing of calibration or of any one threshold.",
            "For a rare label it can be high while most alarms are false." if context.is_multilabel else "",
            "Its bands are a convention." if context.audit.bands else "",
        )
    entries["Intervals"] = (
        f"show sampling error only. They do not cover {context.units} unlike these, or a wrong truth."
    )
    yield bullets([paragraph(bold(term), f" {text}") for term, text in entries.items()])


def _on_classes(context: Context, model: ModelResult) -> dict[str, str]:
    place = capitalised(context.on_dataset(model).strip()) or "Here"
    entries = {
        "Accuracy": f"misleads when one class is much the larger. {place}, always guessing the largest class is right "
        f"{percent(model.majority_accuracy or 0)} of the time; balanced accuracy and MCC give that no credit.",
        "Precision": "is the share of alarms that are right. Watch it when false alarms are costly.",
        "Recall": "is the share of real positives that are found. Watch it when misses are costly.",
    }
    if context.several:
        entries["Macro F1"] = (
            "balances each class’s precision and recall, and counts all classes alike, so a small class that fails "
            "lowers it more than it lowers accuracy."
        )
    return entries


def _on_labels(context: Context) -> dict[str, str]:
    return {
        "Micro": "measures pool the calls for all labels, so common labels count the most.",
        "Macro F1": "counts every label alike, so rare labels count as much as common ones.",
        "Hamming loss": "is the share of all calls that are wrong. Where labels are rare, giving none keeps it low.",
        "Exact match": f"is the share of {context.units} with every label right. It is the stricter, the more labels "
        "there are.",
    }
