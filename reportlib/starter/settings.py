"""Keys with their values, or with the questions that stand in for them, written as YAML."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from reportlib.config.yaml_text import NULL_SPELLINGS
from reportlib.notation import printable

COMMENT_COLUMN = 26  # wide enough for most settings, so that their comments line up
MOST_SHOWN = 5  # candidates beside a blank
NEEDS_NO_QUOTES = re.compile(r"[\w./]([\w./ -]*[\w.])?")

Value: TypeAlias = "str | Sequence[Value] | Mapping[str, Value] | None"  # None is YAML's null


class Choice(NamedTuple):
    """One answer to a question."""

    value: Value
    evidence: str
    label: str = ""  # what a terminal shows, where the value alone would not be clear


class Question(NamedTuple):
    """What the files do not settle. The likeliest answer comes first."""

    text: str
    choices: Sequence[Choice]
    typed: str = ""  # describes any other answer that may be typed: one value, or several with commas

    def first_choices(self, most: int) -> list[Choice]:
        """With any later one that stands for none of them."""
        return [choice for place, choice in enumerate(self.choices) if place < most or choice.value is None]


@dataclass(frozen=True)
class Section:
    """A mapping whose keys may be questions, as in `where`."""

    settings: Sequence["Setting"]


@dataclass(frozen=True)
class Entries:
    """A list of mappings, as `models` is."""

    items: Sequence[Sequence["Setting"]]
    offers: Sequence[Choice] = ()  # further items, written as comments


class Setting(NamedTuple):
    """One key of a config. A question is written as a blank, with its choices beside it."""

    key: str
    value: "Value | Question | Section | Entries"
    comment: str = ""
    is_offer: bool = False  # written as a comment


def as_yaml(settings: Sequence[Setting]) -> str:
    return "".join(f"{line}\n" for line in _lines(settings, indent=""))


def blanks(settings: Sequence[Setting]) -> Iterator[str]:
    """The keys that the user must fill in."""
    for key, value, *_ in settings:
        if isinstance(value, Question) or (isinstance(value, Section) and any(blanks(value.settings))):
            yield key
        elif isinstance(value, Entries):
            for entry in value.items:
                yield from blanks(entry)


def as_mapping(settings: Sequence[Setting]) -> dict[str, Value]:
    """The settings as one value, with the first choice for each question."""
    mapping: dict[str, Value] = {}
    for key, value, *_ in (setting for setting in settings if not setting.is_offer):
        if isinstance(value, Question):
            mapping[key] = value.choices[0].value if value.choices else None
        elif isinstance(value, Section):
            mapping[key] = as_mapping(value.settings)
        elif isinstance(value, Entries):
            mapping[key] = list(map(as_mapping, value.items))
        else:
            mapping[key] = value
    return mapping


def _lines(settings: Sequence[Setting], indent: str) -> Iterator[str]:
    for key, value, comment, is_offer in settings:
        start = f"{indent}{'# ' if is_offer else ''}{on_one_line(key)}:"
        if isinstance(value, Question):
            yield _commented(start, value.text)
            for choice in value.first_choices(MOST_SHOWN):
                yield _commented("", f"  {on_one_line(choice.value)}   ({choice.evidence})")
            if value.typed:
                yield _commented("", f"  or {value.typed}")
        elif isinstance(value, Section):
            yield start
            yield from _lines(value.settings, f"{indent}  ")
        elif isinstance(value, Entries):
            yield _commented(start, comment)
            yield from _entry_lines(value)
        else:
            yield _commented(f"{start} {on_one_line(value)}", comment)


def _entry_lines(entries: Entries) -> Iterator[str]:
    for entry in entries.items:
        if len(entries.items) > 2 and not any(blanks(entry)):  # so that many fit on a screen
            yield f"  - {on_one_line(as_mapping(entry))}"
        else:
            first, *others = _lines(entry, indent="    ")
            yield f"  - {first.lstrip()}"
            yield from others
    for offer in entries.offers:
        yield _commented(f"  # - {on_one_line(offer.value)}", offer.evidence)


def _commented(line: str, comment: str) -> str:
    return f"{line:{COMMENT_COLUMN}}  # {printable(comment)}" if comment else line


def on_one_line(value: Value) -> str:
    """A value as YAML that reads back as the same value."""
    if value is None:
        return "null"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{on_one_line(key)}: {on_one_line(item)}" for key, item in value.items()) + "}"
    if not isinstance(value, str):
        return f"[{', '.join(map(on_one_line, value))}]"
    if NEEDS_NO_QUOTES.fullmatch(value) and value not in NULL_SPELLINGS:
        return value
    return json.dumps(value, ensure_ascii=printable(value) != value)
