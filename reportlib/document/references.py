"""Citations in running text, and the numbered list of what they cite."""

import re
from collections.abc import Iterable, Iterator, Sequence

from reportlib.document.blocks import Bullets, Paragraph, Span, bullets, paragraph
from reportlib.document.works import WORKS, Article, Book, Work

MARK = "\ufdd0"  # a noncharacter, which Unicode keeps for a program's internal use
CITATION = re.compile(f"{MARK}([a-z0-9]+){MARK}")


def cite(key: str) -> str:
    """What stands for a citation in a sentence, until `with_citations` makes it a span."""
    assert key in WORKS
    return f"{MARK}{key}{MARK}"


def with_citations(texts: Iterable[str]) -> list[Paragraph]:
    """A paragraph for each text. Works are numbered in the order in which they are first cited."""
    numbers: dict[str, int] = {}
    return [paragraph(*_spans(text, numbers)) for text in texts]


def _spans(text: str, numbers: dict[str, int]) -> Iterator[str | Span]:
    for place, piece in enumerate(CITATION.split(text)):
        if place % 2 == 1 and piece in WORKS:
            number = numbers.setdefault(piece, len(numbers) + 1)
            yield Span(f"[{number}]", work=piece)
        else:
            yield piece


def cited_in(paragraphs: Iterable[Paragraph]) -> list[str]:
    """The keys of the works that are cited, in the order of their numbers."""
    return list(dict.fromkeys(span.work for block in paragraphs for span in block.spans if span.work))


def reference_list(keys: Sequence[str]) -> Bullets:
    """The works, numbered, in the Vancouver style."""
    return bullets([paragraph(_reference(WORKS[key])) for key in keys], ordered=True, role="references")


def _reference(work: Work) -> str:
    text = f"{work.authors}. {work.title}. {_source(work)}."
    return f"{text} doi:{work.doi}" if work.doi else text


def _source(work: Work) -> str:
    if isinstance(work, Article):
        issue = f"({work.issue})" if work.issue else ""
        return f"{work.journal}. {work.year};{work.volume}{issue}:{work.pages}"
    if isinstance(work, Book):
        edition = f"{work.edition} ed. " if work.edition else ""
        return f"{edition}{work.place}: {work.publisher}; {work.year}"
    return f"In: {work.proceedings}; {work.year}. p. {work.pages}"
