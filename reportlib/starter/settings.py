"""Keys with their values and comments, written as YAML."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reportlib.config.yaml_text import NULL_SPELLINGS
from reportlib.notation import printable

COMMENT_COLUMN = 28  # wide enough for most settings, so that their comments line up
NEEDS_NO_QUOTES = re.compile(r"[\w./]([\w./ -]*[\w.])?")


@dataclass(frozen=True)
class Entries:
    """A list whose items have settings of their own, as `models` is."""

    items: Sequence[Sequence["Setting"]]


@dataclass(frozen=True)
class Flow:
    """A mapping that is written on one line: `{opened: month}`."""

    items: Mapping[str, "Value"]


Value = str | list[str] | Flow


class Setting(NamedTuple):
    """One key of a config. None is a blank for the user to fill in."""

    key: str
    value: Value | Mapping[str, Value | None] | Entries | None
    comment: str = ""
    suggested: bool = False  # written as a comment


def as_yaml(settings: Sequence[Setting]) -> str:
    """The text of a config."""
    return "".join(f"{line}\n" for line in _lines(settings))


def blanks(settings: Sequence[Setting]) -> Iterator[str]:
    """The keys that the user must fill in, in backticks."""
    for key, value, *_ in settings:
        if isinstance(value, Entries):
            for entry in value.items:
                yield from blanks(entry)
        elif value is None or (isinstance(value, Mapping) and None in value.values()):
            yield f"`{key}`"


def _lines(settings: Sequence[Setting]) -> Iterator[str]:
    for setting in settings:
        yield _first_line(setting)
        if isinstance(setting.value, Mapping):
            for key, value in setting.value.items():
                yield f"  {_scalar(key)}: {on_one_line(value)}".rstrip()
        elif isinstance(setting.value, Entries):
            for entry in setting.value.items:
                first, *others = _lines(entry)
                yield f"  - {first}"
                yield from (f"    {line}" for line in others)


def _first_line(setting: Setting) -> str:
    line = f"{setting.key}:"
    if isinstance(setting.value, str | list | Flow):
        line += f" {on_one_line(setting.value)}"
    if setting.suggested:
        line = f"# {line}"
    if setting.comment:
        line = f"{line:{COMMENT_COLUMN}}  # {printable(setting.comment)}"
    return line


def on_one_line(value: Value | None) -> str:
    """A value as YAML."""
    if isinstance(value, Flow):
        pairs = (f"{_scalar(key)}: {on_one_line(item)}" for key, item in value.items.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_scalar, value))}]"
    return _scalar(value)


def _scalar(text: str | None) -> str:
    """The text as YAML that reads back as the same text."""
    if text is None:
        return ""
    if NEEDS_NO_QUOTES.fullmatch(text) and text not in NULL_SPELLINGS:
        return text
    return json.dumps(text, ensure_ascii=printable(text) != text)
