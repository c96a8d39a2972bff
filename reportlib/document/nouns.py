"""What a report calls a model and a row: the config's `model_noun` and `unit`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class Noun:
    """A noun, which prints as its singular."""

    singular: str
    plural: str

    @classmethod
    def of(cls, forms: Sequence[str]) -> "Noun":
        """From a config's one word, or its word and plural."""
        return cls(forms[0], forms[1] if len(forms) > 1 else forms[0] + "s")

    def __str__(self) -> str:
        return self.singular

    @property
    def indefinite(self) -> str:
        """Such as: an assay."""
        return f"{'an' if self.singular[0].lower() in 'aeio' else 'a'} {self.singular}"

    @property
    def title(self) -> str:
        """At the head of a column."""
        return self.singular[0].upper() + self.singular[1:]


MODEL, ROW = Noun("model", "models"), Noun("row", "rows")

GENERAL_NOUN = re.compile(r"\b(?:(?P<article>[Aa]) )?(?P<noun>model|row|case)(?P<plural>s?)\b")

# Set for a whole document, since findings and many phrases are worded without its config.
_nouns: ContextVar[tuple[Noun, Noun]] = ContextVar("nouns", default=(MODEL, ROW))


@contextmanager
def wording_with(model: Noun, row: Noun) -> Iterator[None]:
    """Within this, sentences use these nouns."""
    token = _nouns.set((model, row))
    try:
        yield
    finally:
        _nouns.reset(token)


def model_noun() -> Noun:
    """What is audited, such as: assay."""
    return _nouns.get()[0]


def row_noun() -> Noun:
    """What one row is, such as: patient."""
    return _nouns.get()[1]


def in_chosen_nouns(text: str) -> str:
    """A fixed text of reportlib's, such as why a value is undefined, in the config's nouns. It must hold no name."""

    def chosen(match: re.Match[str]) -> str:
        noun = model_noun() if match["noun"] == "model" else row_noun()
        if noun in (MODEL, ROW):
            return match[0]
        if match["article"]:
            return match["article"] + noun.indefinite[1:]
        return noun.plural if match["plural"] else noun.singular

    return GENERAL_NOUN.sub(chosen, text)
