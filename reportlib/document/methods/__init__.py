"""Methods: a few short paragraphs on what the other sections show, and on nothing else.

They also go into a manuscript on their own, so they speak of no table, figure or section, and name no key of a config.
"""

from collections.abc import Iterator, Mapping, Sequence

from reportlib.document.blocks import Block, Heading, Paragraph
from reportlib.document.context import Context
from reportlib.document.methods import cases, comparisons, intervals, measures, subgroups
from reportlib.document.methods.shown import shown_in
from reportlib.document.methods.terms import OWN
from reportlib.document.references import cited_in, reference_list, with_citations

# A paragraph each. Each part takes the context and what is shown, and yields sentences.
TOPICS = (cases.PARTS, measures.PARTS, intervals.PARTS, comparisons.PARTS, subgroups.PARTS)


def methods_paragraphs(context: Context, sections: Mapping[str, Sequence[Block]]) -> list[Paragraph]:
    """From the blocks of the report's other sections, by their names."""
    shown = shown_in(context, sections)
    texts = [" ".join(sentence for part in parts for sentence in part(context, shown)) for parts in TOPICS]
    texts.append(_software(context, has_unpublished=any(OWN in text for text in texts)))
    return with_citations(filter(None, texts))


def methods(paragraphs: Sequence[Paragraph]) -> Iterator[Block]:
    yield from paragraphs
    cited = cited_in(paragraphs)
    if cited:
        yield Heading("References", 2)
        yield reference_list(cited)


def _software(context: Context, has_unpublished: bool) -> str:
    text = f"The analysis used reportlib {context.audit.provenance.versions['reportlib']}."
    if has_unpublished:
        text += " Its own constructions are defined in the manual of that version, on the page “Methods”."
    return text
