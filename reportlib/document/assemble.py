"""The sections, in order, as one document."""

import os
from dataclasses import replace
from datetime import UTC, datetime
from importlib import import_module
from importlib.util import find_spec

from reportlib.document.appendix import with_appendix
from reportlib.document.blocks import Block, Document, Heading
from reportlib.document.context import Context, by_model
from reportlib.document.disclosure import strict_note
from reportlib.document.explorer import explorer
from reportlib.document.methods import methods, methods_paragraphs
from reportlib.document.numbering import finished
from reportlib.document.sections.checklist import checklist
from reportlib.document.sections.summary import failed_gates
from reportlib.document.sections.summary.findings import for_the_authors
from reportlib.document.short_names import with_short_names
from reportlib.errors import InputError

ABOUT_THE_OTHERS = ("methods", "checklist")  # sections that are written last, from the rest


def assemble(context: Context) -> Document:
    """The report, with the sections and the decimals that the config asks for."""
    with context.printing():
        return _assembled(context)


def _assembled(context: Context) -> Document:
    chosen, headings = context.sections, context.words.headings
    content = {name: [] if name in ABOUT_THE_OTHERS else section_blocks(name, context) for name in chosen}
    paragraphs = methods_paragraphs(context, content)
    if "methods" in content:
        content["methods"] = list(methods(paragraphs))
    # The explorer joins a section that has more to show, since other formats leave it out.
    host = content.get("roc") or content.get("matrices")
    if host:
        host.extend(explorer(context))
    if "checklist" in content or context.config.checklist:
        content["checklist"] = list(checklist(context, {name: headings[name] for name in content if content[name]}))
    blocks = list(strict_note(context))
    if "summary" not in chosen:
        blocks += failed_gates(context)
    # A section that yields no block does not apply, and gets no heading.
    sections = {headings[name]: section for name, section in content.items() if section}
    if context.is_grid or context.config.time or context.is_multilabel:
        blocks = with_appendix(blocks, sections)
    else:
        for title, section in sections.items():
            blocks += [Heading(title), *section]
    if "summary" in chosen:
        blocks += for_the_authors(context)
    return replace(document_of(context, blocks), methods=tuple(paragraphs))


def section_blocks(name: str, context: Context) -> list[Block]:
    """One section, without its heading. Several data sets have their own form of some, and some only they have."""
    packages = {"multilabel": context.is_multilabel, "study": context.is_grid, "sections": True}
    for package in filter(packages.get, packages):
        module = f"reportlib.document.{package}.{name}"
        if find_spec(module):
            return list(getattr(import_module(module), name)(context))
    return []


def document_of(context: Context, blocks: list[Block]) -> Document:
    """The blocks, numbered, under the config's title, authors and date."""
    config = context.config
    blocks = with_short_names(blocks, list(by_model(context.audit.models)))
    if context.words.for_a_journal:
        from reportlib.document.abbreviations import with_abbreviations

        blocks = list(map(with_abbreviations, blocks))
    numbered = tuple(finished(blocks))
    date, model_names = config.date or _source_date(), tuple(model.name for model in config.models)
    return Document(config.title, tuple(config.authors), date, numbered, model_names, context.nouns)


def _source_date() -> str:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return datetime.fromtimestamp(int(epoch), UTC).date().isoformat() if epoch else ""
    except (ValueError, OverflowError, OSError):
        raise InputError(f"SOURCE_DATE_EPOCH is {epoch!r}. Set it to whole seconds since 1970, or unset it.") from None
