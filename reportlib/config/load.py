"""A config from a file or a mapping, with every problem reported at once."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from reportlib import limits
from reportlib.config.rules import Problem, broken_rules
from reportlib.config.schema import Config, Counts, Model
from reportlib.config.yaml_text import Parsed, Place
from reportlib.errors import InputError, did_you_mean, listed, quoted


@dataclass(frozen=True)
class Plan:
    """A valid config, with where it came from."""

    config: Config
    models: tuple[Model, ...]  # with the top-level defaults filled in
    folder: Path
    sha256: str
    path: Path | None = None

    @property
    def templates(self) -> Path | None:
        return self.locate(self.config.templates).resolve() if self.config.templates else None

    @property
    def inputs(self) -> list[Path]:
        """Every path that a build reads."""
        named = (self.config.file, self.config.baseline, *(model.file for model in self.models))
        return [*(self.locate(name) for name in named if isinstance(name, str)), *([self.path] if self.path else [])]

    def locate(self, file: str) -> Path:
        # Backslashes are Windows' separator, and a config should build anywhere.
        return self.folder / os.path.expanduser(file.replace("\\", "/"))  # noqa: PTH111 (pathlib raises on "~name")


def load_file(path: Path) -> Plan:
    try:
        with path.open("rb") as file:
            content = file.read(limits.CONFIG_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"{path}: cannot read the config: {error.strerror}. `reportlib init FILE` writes one."
        ) from None
    limits.enforce(len(content), limits.CONFIG_BYTES, str(path), "bytes in a config", "Is this a data file?")
    parsed = Parsed(content, str(path))
    config = _validate(parsed.data, str(path), parsed.lines, parsed.problems)
    return _plan(config, path.parent, content, path)


def load_mapping(raw: Mapping[str, Any]) -> Plan:
    raw = _without_none(raw)
    config = _validate(raw, "config", {}, [])
    return _plan(config, Path(), json.dumps(_describable(raw), sort_keys=True).encode())


def _plan(config: Config, folder: Path, content: bytes, path: Path | None = None) -> Plan:
    models = tuple(map(config.with_defaults, config.models))
    plan = Plan(config, models, folder, hashlib.sha256(content).hexdigest(), path)
    if plan.templates and not plan.templates.is_dir():
        raise InputError(
            f"{path or 'config'}: `templates`: there is no folder {quoted(config.templates)} beside the config."
        )
    return plan


def _without_none(raw: Mapping[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in raw.items() if value is not None}
    if isinstance(kept.get("models"), list | tuple):
        kept["models"] = [_without_none(model) if isinstance(model, Mapping) else model for model in kept["models"]]
    return kept


def _describable(value: Any, key: Any = None) -> Any:
    """The mapping as text, with data left out: inputs have digests of their own."""
    if key == "file" and not isinstance(value, str | Path):
        return "data frame"
    if isinstance(value, Mapping):
        return {str(key): _describable(item, key) for key, item in value.items()}
    return [_describable(item) for item in value] if isinstance(value, list | tuple) else str(value)


def _validate(raw: Any, name: str, lines: dict[Place, int], problems: list[Problem]) -> Config:
    if not isinstance(raw, Mapping):
        raise InputError(
            f"{name}: a config is made of `key: value` lines. `reportlib init FILE` writes one for a data file."
        )
    problems = [*problems, *broken_rules(raw)]
    try:
        config = Config.model_validate(raw)
    except ValidationError as error:
        problems += map(_explain, error.errors())
    if not problems:
        return config

    def line_of(place: Place) -> int:
        return next((lines[place[:length]] for length in range(len(place), 0, -1) if place[:length] in lines), 0)

    messages = []
    for place, text in sorted(problems, key=lambda problem: line_of(problem[0])):
        where = f"{name}, line {line_of(place)}" if line_of(place) else name
        subject = _subject(place, raw)
        messages.append(f"{where}: {subject}{text}{'' if text.endswith(('?', '.')) else '.'}")
    raise InputError(*messages)


def _subject(place: Place, raw: Mapping[str, Any]) -> str:
    words = [f"`{step}`" for step in place if isinstance(step, str) and step not in ("", "[key]")]
    if place[:1] == ("models",) and len(place) > 1 and isinstance(place[1], int):
        model = raw["models"][place[1]]
        named = isinstance(model, Mapping) and model.get("name")
        words[0] = f"model {quoted(model['name']) if named else place[1] + 1}"
    return ", ".join(words) + ": " if words else ""


def _explain(error: ErrorDetails) -> Problem:
    place, given = error["loc"], error["input"]
    if error["type"] == "extra_forbidden":
        keys = (Counts if "counts" in place[:-1] else Model if len(place) > 1 else Config).model_fields
        hint = did_you_mean(str(place[-1]), keys)
        if place[-1] in Config.model_fields.keys() ^ Model.model_fields.keys():
            hint = " It belongs at the top." if place[-1] in Config.model_fields else " It belongs in a model."
        return place, f"unknown key.{hint or f' The keys here are {listed(keys, 60)}'}"
    if error["type"] == "missing":
        return place, "is missing. Add it"
    if isinstance(given, str) and not given.strip() and "delimiter" not in place:
        return place, "is blank. Fill it in or remove it"
    match error["type"]:
        case "value_error":
            return place, str(error["ctx"]["error"])
        case "literal_error":
            return place, f"{quoted(given)} is not a choice. Write {error['ctx']['expected']}"
        case "bool_parsing" | "bool_type":
            return place, f"{quoted(given)} must be true or false"
        case "list_type":
            return place, "must be a list. Start each item on a line with `- `, or write [a, b]"
        case "dict_type" | "model_type":
            return place, "must be made of `key: value` pairs, with a space after each colon"
    return place, error["msg"].replace(" after validation", "")
