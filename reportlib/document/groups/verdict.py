"""How groups differ, in words that agree with the findings."""

from collections.abc import Iterator, Sequence

from reportlib.audit.ratios import is_known
from reportlib.document.blocks import Block, Paragraph, bullets, paragraph
from reportlib.document.context import Context
from reportlib.document.groups.columns import is_judged_as_risks
from reportlib.document.groups.marks import findings_on
from reportlib.document.nouns import model_noun
from reportlib.document.phrases import sentences
from reportlib.notation import joined, joined_few, with_interval
from reportlib.results.findings import GradesUnderestimated, GroupGap, LowImpactRatio, MiscalibratedLevels
from reportlib.results.model import ModelResult
from reportlib.stats.gaps import FOUR_FIFTHS, is_under_four_fifths

MOST_LISTED = 12  # levels in one sentence; the tables have them all


def verdict(context: Context, models: Sequence[ModelResult]) -> Iterator[Block]:
    """What the findings say or, without a truth, which impact ratios are low."""
    labelled = [model for model in models if model.labelled]
    unlabelled = [model for model in models if not model.labelled]
    if labelled:
        yield _introduction(context, labelled)
    if unlabelled and context.config.adverse is None:
        yield paragraph(
            "Without a truth, groups are compared by how often they are flagged. No impact ratio is given, since that "
            "depends on whether being flagged is a benefit or a harm."
        )
    elif unlabelled:
        yield paragraph(
            "By a rule of thumb, an impact ratio under four fifths calls for a closer look; it is a finding here if "
            "chance cannot explain the difference. It does not show why the rates differ, or whether that is unfair."
        )
    items = [paragraph(item) for model in unlabelled for item in _impact_ratios(context, model)]
    if items:
        yield bullets(items)


def _introduction(context: Context, models: Sequence[ModelResult]) -> Paragraph:
    claims = []
    for claim, columns_by_model in _claims(context, models).items():
        models_by_columns: dict[str, list[str]] = {}
        for label, columns in columns_by_model.items():
            models_by_columns.setdefault(joined(columns), []).append(label)
        for columns_text, labels in models_by_columns.items():
            claims.append(f"By {columns_text}, {claim}{_for_which(context, labels)}.")
    nothing = (
        "With all the comparisons allowed for, no difference between groups is both large and sure enough for a "
        "finding. That does not show that there is none."
    )
    rule = ""
    if any(is_judged_as_risks(context, model) for model in models):
        rule = "Groups are judged by discrimination and calibration, since error rates differ wherever risks do."
    return paragraph(sentences(rule, *(claims or [nothing])), judged=[GroupGap])


def _for_which(context: Context, labels: Sequence[str]) -> str:
    """Which models a claim is about. It is empty if the report has no other."""
    results = context.audit.models
    if len(results) == 1:
        return ""
    if len(labels) < len(results):
        return f" for {joined_few(labels, MOST_LISTED)}"
    return f" for each {model_noun()} on each data set" if context.later_datasets else f" for each {model_noun()}"


def _claims(context: Context, models: Sequence[ModelResult]) -> dict[str, dict[str, list[str]]]:
    """What the findings say, with each model's columns of which they say it."""
    found: dict[str, dict[str, list[str]]] = {}
    for model in models:
        for finding in findings_on(context, model):
            if isinstance(finding, MiscalibratedLevels | GradesUnderestimated):
                claim = "the probabilities are off in some levels"
            elif isinstance(finding, LowImpactRatio):
                claim = "an impact ratio is under four fifths"
            elif isinstance(finding, GroupGap) and finding.metrics == ("auc",):
                claim = "the AUC differs by more than chance explains"
            else:
                claim = "error rates differ by more than chance explains"
            columns = found.setdefault(claim, {}).setdefault(context.label(model), [])
            if finding.column not in columns:
                columns.append(finding.column or "")
    return found


def _impact_ratios(context: Context, model: ModelResult) -> Iterator[str]:
    """The levels under four fifths, whether or not that is sure."""
    whose = f" for {context.label(model)}" if len(context.audit.models) > 1 else ""
    for entry in model.group_columns:
        levels = {name: level for name, level in model.levels(entry.column).items() if is_known(level)}
        ratios = {name: level.ratios["selection_rate"] for name, level in levels.items() if level.ratios}
        values = {name: ratio.value for name, ratio in ratios.items() if ratio.value is not None}
        if len(values) < 2 or entry.grades or entry.adverse is None:
            continue
        low = sorted((name for name in values if is_under_four_fifths(values[name])), key=values.__getitem__)
        against = f"By {entry.column}{whose}, against “{entry.references['selection_rate']}”"
        if low:
            phrases = [f"“{name}” at {with_interval(ratios[name], [FOUR_FIFTHS])}" for name in low]
            yield f"{against}, the impact ratio is under four fifths for {joined_few(phrases, MOST_LISTED)}."
        else:
            yield f"{against}, no impact ratio is under four fifths."
