"""Keys with their values and comments, written as YAML."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from reportlib.notation import printable


class Setting(NamedTuple):
    key: str
    value: Any  # text; a list of texts; a mapping; a list of lists of settings; or None for a blank
    comment: str = ""
    suggested: bool = False  # written as a comment


def as_yaml(settings: Sequence[Setting]) -> str:
    return "".join(f"{line}\n" for line in _lines(settings))


def blanks(settings: Sequence[Setting]) -> Iterator[str]:
    for setting in settings:
        if setting.key == "models":
            yield from (key for model in setting.value for key in blanks(model))
        elif setting.value is None or (isinstance(setting.value, dict) and None in setting.value.values()):
            yield f"`{setting.key}`"


def _lines(settings: Sequence[Setting]) -> Iterator[str]:
    for key, value, comment, suggested in settings:
        nested: list[str] = []
        if key == "models" and isinstance(value, list):
            nested = [("  - " if not n else "    ") + line for model in value for n, line in enumerate(_lines(model))]
        elif isinstance(value, dict):
            nested = [f"  {_scalar(name)}: {_scalar(own)}".rstrip() for name, own in value.items()]
        line = f"{'# ' * suggested}{key}: {'' if nested else _scalar(value)}".rstrip()
        yield f"{line:28}  # {printable(comment)}" if comment else line
        yield from nested


def _scalar(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_scalar, value))}]"
    if value is None or re.fullmatch(r"[\w./]([\w./ -]*[\w.])?", value):
        return value or ""
    return json.dumps(value, ensure_ascii=printable(value) != value)
