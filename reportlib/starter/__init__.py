"""`reportlib init`: from prediction files to a config.

A key is filled only where a known tool's layout says so, or a name says so and has no rival. Values rule candidates out
and rank them, but never choose. All else that changes a number is a `Question`, which the `Interview` puts to the user
or leaves as a blank. `draft` has the list of questions, `tools` the table of layouts and `vocabulary` the names.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, get_args

from reportlib.config.json_schema import json_schema
from reportlib.config.load import load_mapping, load_text
from reportlib.config.presets import Preset
from reportlib.config.schema import UNTITLED
from reportlib.data.sample import BinaryOutputs
from reportlib.data.study import load_study
from reportlib.data.table import ReadRequest
from reportlib.errors import InputError, counted
from reportlib.starter.datasets import fitted_on_one
from reportlib.starter.draft import config_for
from reportlib.starter.files import read_file
from reportlib.starter.interview import Interview
from reportlib.starter.merge import Offers
from reportlib.starter.settings import Keys, blanks, commented, on_one_line, yaml_lines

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
    encoding = load_mapping({**options, "file": "-", "truth": "-", "features": "-"}).config.encoding
    requests = {path: ReadRequest(str(path), sheet=sheet, encoding=encoding) for path in paths}
    files = [read_file(path, request, output.parent) for path, request in requests.items()]
    for records in filter(None, (file.table.request.records for file in files)):
        options["records"] = records
    keys, offers = config_for(files, output.parent, interview or Interview(is_live=False))
    text = "".join(f"{line}\n" for line in _lines({"title": UNTITLED, **options, **keys}, offers))
    _write(output, text)
    if to_fill := list(dict.fromkeys(blanks(keys))):
        return Started(to_fill, bool(offers.models))
    try:
        return Started([], bool(offers.models), _outlook(text, output))
    except InputError as error:
        return Started([], bool(offers.models), problems=error.problems)


def _lines(keys: Keys, offers: Offers) -> Iterator[str]:
    yield f"# yaml-language-server: $schema={SCHEMA}"
    for key, value in keys.items():
        yield from yaml_lines({key: value})
        if key == "file" and offers.traffic:
            replaced = "`file` and `datasets`" if "datasets" in keys else "`file`"
            line = f"# datasets: {on_one_line(offers.traffic.value)}"
            yield commented(line, f"instead of {replaced}, {offers.traffic.evidence}")
    yield from (commented(f"  # - {on_one_line(offer.value)}", offer.evidence) for offer in offers.models)
    if "datasets" not in blanks(keys):
        for choice in fitted_on_one(keys.get("datasets"))[:1]:
            yield commented(f"# datasets: {on_one_line(choice.value)}", f"instead, {choice.evidence}")
    if "truth" in blanks(keys) and "labelled" not in keys:
        yield commented("labelled: true", "or false, with `truth: null`, if these rows have no truth")
    if offers.groups:
        yield commented(f"# groups: {on_one_line(offers.groups)}", "to give the results in each level of these")
    preset, *others = get_args(Preset)
    yield commented(f"# preset: {preset}", f"or {', '.join(others)}: what that field's readers expect")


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


def _outlook(text: str, path: Path) -> str:
    """What a build of this config will audit. Raises `InputError` with what it would stop for."""
    plan = load_text(text.encode(), path)
    samples = [predictions.sample for predictions in load_study(plan, digests=False).predictions.values()]
    models = counted(len(plan.models), "model")
    if not samples:
        return f"It will audit {models}."
    task, cases = samples[0].task, counted(samples[0].design.rows, "case")
    classes = f"2 classes ({task})" if isinstance(task, BinaryOutputs) else task
    link = "; the first results are on" if len(samples) > 1 else ","
    return f"It will audit {models}{link} {cases} and {classes}."
