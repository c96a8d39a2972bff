"""The sections, in order, as one numbered document."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain

from reportlib.document.blocks import Block, Document, Heading, Paragraph, Span, Table, paragraph
from reportlib.document.context import Context
from reportlib.document.drawn import ranking_of
from reportlib.document.methods import methods, methods_paragraphs
from reportlib.document.notes import with_abbreviations, with_fitting_told
from reportlib.document.opening.gates import failed_gates
from reportlib.document.sections import (
    calibration,
    characteristics,
    comparisons,
    coverage,
    features,
    folds,
    gains,
    gates,
    groups,
    guide,
    labels,
    matrices,
    measures,
    notes,
    periods,
    provenance,
    roc,
    runs,
    shift,
    slices,
    summary,
    thresholds,
)
from reportlib.document.sections.checklist import checklist
from reportlib.document.sections.thresholds import explorer
from reportlib.document.typesetting import finished
from reportlib.errors import InputError

# By their names in `config/sections.py`. Methods and the checklist are written last, from the others.
SECTION_WRITERS: dict[str, Callable[[Context], Iterable[Block]]] = {
    "summary": summary.summary,
    "gates": gates.gates,
    "notes": notes.notes,
    "model_card": notes.model_card,
    "characteristics": characteristics.characteristics,
    "labels": labels.labels,
    "roc": roc.roc,
    "shift": shift.shift,
    "periods": periods.periods,
    "runs": runs.runs,
    "comparisons": comparisons.comparisons,
    "matrices": matrices.matrices,
    "measures": measures.measures,
    "coverage": coverage.coverage,
    "thresholds": thresholds.thresholds,
    "gains": gains.gains,
    "calibration": calibration.calibration,
    "groups": groups.groups,
    "slices": slices.slices,
    "folds": folds.folds,
    "features": features.features,
    "guide": guide.guide,
    "provenance": provenance.provenance,
}
APPENDIX = "Appendix"

OF_THE_DATA_ALONE = ("notes", "model_card", "characteristics", "features", "provenance")  # they measure no model


def assemble(context: Context) -> Document:
    """The report, with the sections and the decimals that the config asks for."""
    with context.printing():
        content = {name: section_blocks(name, context) for name in context.sections}
        paragraphs = methods_paragraphs(context, content)
        if "methods" in content:
            content["methods"] = list(methods(paragraphs))
        # The explorer joins a section that has more to show, since other formats leave it out.
        host = content.get("roc") or content.get("matrices")
        if host:
            host.extend(explorer(context))
        headings = context.words.headings
        if "checklist" in content or context.config.checklist:
            content["checklist"] = list(checklist(context, {name: headings[name] for name in content if content[name]}))
        # A section that yields no block does not apply, and gets no heading.
        sections = {headings[name]: blocks for name, blocks in content.items() if blocks}
        blocks = _laid_out(list(_preface(context)), sections, _has_appendix(context))
        return replace(document_of(context, blocks), methods=tuple(paragraphs))


def section_blocks(name: str, context: Context) -> list[Block]:
    """One section, without its heading."""
    blocks = list(SECTION_WRITERS[name](context)) if name in SECTION_WRITERS else []
    return blocks if name in OF_THE_DATA_ALONE else [with_fitting_told(block, context) for block in blocks]


def _preface(context: Context) -> Iterator[Block]:
    """What no choice of sections may hide."""
    if context.audit.disclosure and context.audit.models:
        yield paragraph(
            "This report was thinned for strict disclosure. Levels, thresholds and points of curves are left out where "
            f"subtracting them from others would give results on fewer than {context.least_size}."
        )
    if not context.shows("summary"):
        yield from failed_gates(context)


def _has_appendix(context: Context) -> bool:
    """Data sets, periods and labels each multiply the tables."""
    return bool(context.later_datasets or context.config.time or context.is_multilabel)


def _laid_out(preface: Sequence[Block], sections: Mapping[str, Sequence[Block]], has_appendix: bool) -> list[Block]:
    """The sections under their headings. An appendix takes their folded tables, which paper cannot fold away."""

    def is_moved(block: Block) -> bool:
        return has_appendix and isinstance(block, Table) and (block.folded or block.is_secondary)

    body, appendix = list(preface), list[Block]()
    last_number = sum(isinstance(block, Table) and not is_moved(block) for block in chain(preface, *sections.values()))
    for title, section in sections.items():
        kept = [block for block in section if not is_moved(block)]
        moved = [replace(block, folded=True) for block in section if isinstance(block, Table) and is_moved(block)]
        if moved:
            kept = _without_bare_headings(kept)
        if kept:
            body += [Heading(title), *kept]
        if kept and moved:
            body.append(_pointer(last_number + 1, last_number + len(moved)))
        if moved:
            appendix += [Heading(title, level=2), *moved]
        last_number += len(moved)
    return [*body, Heading(APPENDIX), *appendix] if appendix else body


def _without_bare_headings(blocks: Sequence[Block]) -> list[Block]:
    following = [*blocks[1:], None]
    return [
        block
        for block, after in zip(blocks, following, strict=False)
        if not (isinstance(block, Heading) and (after is None or isinstance(after, Heading)))
    ]


def _pointer(first: int, last: int) -> Paragraph:
    if first == last:
        tables, verb = f"Table {first}", "has"
    else:
        tables, verb = f"Tables {first} {'and' if last == first + 1 else 'to'} {last}", "have"
    return paragraph(Span(tables, table=first), f", in the appendix, {verb} more detail.", role="small")


def document_of(context: Context, blocks: Sequence[Block]) -> Document:
    """The blocks, numbered and typeset, under the config's title, authors and date."""
    config = context.config
    numbered = finished([with_abbreviations(block, context.words.abbreviations) for block in blocks])
    date, model_names = config.date or _source_date(), tuple(model.name for model in config.models)
    ranking = ranking_of(context.audit.models, context.style)
    return Document(
        config.title, tuple(config.authors), date, tuple(numbered), model_names, context.nouns, ranking=ranking
    )


def _source_date() -> str:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return datetime.fromtimestamp(int(epoch), UTC).date().isoformat() if epoch else ""
    except (ValueError, OverflowError, OSError):
        raise InputError(f"SOURCE_DATE_EPOCH is {epoch!r}. Set it to whole seconds since 1970, or unset it.") from None
