"""The opening: the answer to the config's question, and the few findings that matter most."""

from collections.abc import Iterable, Iterator, Sequence

from reportlib.document.blocks import Block, Paragraph, bullets, flattened, paragraph
from reportlib.document.context import Context
from reportlib.document.groups.first_screen import groups_opening
from reportlib.document.judges import corrected_paragraph, raters_paragraph
from reportlib.document.layout import FEW, grouped
from reportlib.document.opening.designs import centres_paragraph, followup_paragraph, readers_paragraph
from reportlib.document.opening.differences import (
    from_baseline,
    from_first_dataset,
    from_no_model,
    is_fall_told_by_a_gate,
    non_inferiority,
)
from reportlib.document.opening.findings import Cause, cause_item, causes
from reportlib.document.opening.gates import gates_verdicts, is_told_by_a_gate
from reportlib.document.opening.leader import leader_paragraph
from reportlib.document.opening.unanswered import unanswered_paragraphs, unlabelled_paragraph
from reportlib.document.phrases import apparent_note, sentences
from reportlib.document.picking import by_dataset
from reportlib.document.verdicts import leader
from reportlib.errors import counted
from reportlib.results.findings import DropOnDataset, Finding, GroupGap, LowImpactRatio, ShiftOnDataset
from reportlib.results.model import ModelResult

WORDS = 120  # past these, only the first finding and the serious ones get in


def opening(context: Context) -> tuple[list[Block], list[Cause]]:
    """Its blocks, and the findings that it has no room for.

    What failed comes first, then what the config asks about, then the best model, and then the warnings.
    """
    models = _tested_models(context)
    verdicts = list(gates_verdicts(context))
    on_groups, told = groups_opening(context)
    is_all_met = all(rule.passed for rule in context.audit.rules)
    answers = [*([] if is_all_met else verdicts), *non_inferiority(context, models), *on_groups]
    is_brief = bool(on_groups) or (not is_all_met and _words(answers) > WORDS / 3)
    if models:
        answers += _on_the_best(context, models, is_brief)
    elif context.unlabelled and not on_groups:
        answers.append(unlabelled_paragraph(context))
    rest = [*from_baseline(context, models), *unanswered_paragraphs(context), *(verdicts if is_all_met else [])]

    best = leader(context, models)[0].name if models else None
    every = [cause for cause in causes(context, best) if not all(finding in told for finding in cause)]
    answered = (GroupGap, LowImpactRatio) if on_groups else ()
    candidates = [one for one in every if not isinstance(one[0], answered) and not _repeats_a_gate(context, one[0])]
    room = WORDS - _words([*answers, *rest, *_small_print(context, [])])
    chosen = _chosen(context, candidates, room, needs_one=context.audit.passed)
    fallen = [context.subject(first).key for first, *_ in chosen if isinstance(first, DropOnDataset)]
    shift = from_first_dataset(context, fallen, room)
    blocks: list[Block] = [*answers, *shift, *rest]
    if chosen:
        blocks.append(bullets([cause_item(context, cause) for cause in chosen], role="findings"))
    further = [cause for cause in every if cause not in chosen]
    return [*blocks, *_small_print(context, further)], further


def _repeats_a_gate(context: Context, finding: Finding) -> bool:
    if isinstance(finding, ShiftOnDataset):
        return is_told_by_a_gate(context, context.subject(finding).key, "", "psi")
    return isinstance(finding, DropOnDataset) and is_fall_told_by_a_gate(context, context.subject(finding))


def _on_the_best(context: Context, models: Sequence[ModelResult], is_brief: bool) -> Iterator[Paragraph]:
    best, _ = leader(context, models)
    on_centres = list(centres_paragraph(context, best))
    yield from on_centres
    yield leader_paragraph(context, models, is_brief or bool(on_centres))
    yield from from_no_model(context, models)
    yield from raters_paragraph(context, best)
    yield from corrected_paragraph(context, best)
    yield from readers_paragraph(context, models)
    yield from followup_paragraph(context, best)


def _tested_models(context: Context) -> Sequence[ModelResult]:
    """The results on the last data set that tests the models: one with both classes, and not of their fitting."""

    def fitness(models: Sequence[ModelResult]) -> tuple[bool, bool]:
        is_measured = any(model.metrics[model.main_metric].value is not None for model in models)
        return is_measured, models[0].dataset not in context.audit.apparent

    return max(reversed(by_dataset(context.labelled).values()), key=fitness, default=[])


def _chosen(context: Context, candidates: Sequence[Cause], room: int, needs_one: bool) -> list[Cause]:
    """The gravest of each kind, as far as there is room. Unless a gate has failed, one warning always gets in."""
    chosen: list[Cause] = []
    gravest = [alike[0] for alike in grouped(candidates, lambda cause: type(cause[0]).__name__).values()]
    for cause in gravest[:FEW]:
        room -= _words([cause_item(context, cause)])
        fits = room >= 0 or (needs_one and not chosen)
        if cause[0].severity == "serious" or (cause[0].severity == "warning" and fits):
            chosen.append(cause)
        elif room < 0:
            break
    return chosen


def _words(blocks: Iterable[Block]) -> int:
    paragraphs = (one for block in blocks for one in flattened(block) if isinstance(one, Paragraph))
    return sum(len(span.text.split()) for one in paragraphs for span in one.spans if not span.page_only)


def _small_print(context: Context, further: Sequence[Cause]) -> list[Paragraph]:
    count = sum(cause[0].severity != "note" for cause in further)
    pointer = f"{counted(count, 'further finding follows', 'further findings follow')} the tables."
    text = sentences(apparent_note(context.audit), pointer if count else "")
    return [paragraph(text, role="small")] if text else []
