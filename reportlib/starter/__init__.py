"""`reportlib init`: from prediction files to a config.

A key is filled only where a known tool's layout says so, or a name says so and has no rival. Values rule candidates out
and rank them, but never choose. All else that changes a number is a `Question`, which the `Interview` puts to the user
or leaves as a blank. `draft` has the order of the questions, `tools` the layouts and `vocabulary` the names.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, get_args

from reportlib.config.json_schema import json_schema
from reportlib.config.load import load_mapping
from reportlib.config.presets import Preset
from reportlib.data.table import ReadRequest
from reportlib.errors import InputError
from reportlib.starter.draft import draft
from reportlib.starter.files import read_file, require_cases
from reportlib.starter.interview import Interview
from reportlib.starter.matrices import ModelEntry, matrix_models
from reportlib.starter.settings import Entries, Setting, as_yaml, blanks
from reportlib.starter.trial import try_config

SCHEMA = "reportlib.schema.json"


class Started(NamedTuple):
    """What the user should know of a new config."""

    blanks: list[str]  # the keys to fill in
    has_offers: bool  # whether further columns that may be models stand in it as comments
    outlook: str = ""  # what a build will audit
    problems: Sequence[str] = ()  # or what it will stop for


def write_starter(
    paths: Sequence[Path],
    output: Path,
    encoding: str | None = None,
    sheet: str | None = None,
    interview: Interview | None = None,
) -> Started:
    """Write a config for these files, with the JSON Schema beside it. With no interview, questions become blanks."""
    if output.exists() or output.is_symlink():
        raise InputError(f"{output}: this file exists and is not overwritten. Name another with -o.")
    options = {key: value for key, value in (("encoding", encoding), ("sheet", sheet)) if value}
    # The options are checked as a config's would be, in the smallest config that is valid.
    checked = load_mapping({**options, "file": "-", "truth": "-", "features": "-"}).config
    preset, *others = get_args(Preset)
    settings = [
        Setting("title", "Classifier audit"),
        *(Setting(key, value) for key, value in options.items()),
        *_settings_for(paths, output.parent, checked.encoding, sheet, interview or Interview(is_live=False)),
        Setting("preset", preset, f"or {', '.join(others)}: what that field's readers expect", is_offer=True),
    ]
    text = f"# yaml-language-server: $schema={SCHEMA}\n{as_yaml(settings)}"
    _write(output, text)
    has_offers = any(isinstance(setting.value, Entries) and setting.value.offers for setting in settings)
    if to_fill := list(dict.fromkeys(blanks(settings))):
        return Started(to_fill, has_offers)
    try:
        return Started([], has_offers, try_config(text, output))
    except InputError as error:
        return Started([], has_offers, problems=error.problems)


def _settings_for(
    paths: Sequence[Path], folder: Path, encoding: str | None, sheet: str | None, interview: Interview
) -> list[Setting]:
    files = []
    matrices: list[ModelEntry] = []
    for path in dict.fromkeys(paths):
        file = read_file(path, ReadRequest(str(path), sheet=sheet, encoding=encoding), folder)
        if models := matrix_models(path, file):
            matrices += map(interview.settle, models)
        else:
            require_cases(file)
            files.append(file)
    return draft(files, folder, interview, matrices) if files else [Setting("models", Entries(matrices))]


def _write(output: Path, text: str) -> None:
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with output.open("x", encoding="utf-8") as file:
            file.write(text)
        schema = output.with_name(SCHEMA)
        if not schema.exists():
            schema.write_text(json_schema(), "utf-8")
    except OSError as error:
        raise InputError(f"{output}: cannot be written: {error.strerror}. Name another place with -o.") from None
