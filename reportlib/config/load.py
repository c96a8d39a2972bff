"""A config from a file or a mapping, as a plan with a cell for each model on each data set.

Every problem is reported at once.
"""

import hashlib
import json
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from pathlib import Path

from pydantic import ValidationError

from reportlib import limits
from reportlib.config.gates import RULE_KEYS, Gate
from reportlib.config.messages import about_option, explain, refusal
from reportlib.config.patterns import DATASET, EarlierReport, FileMatch, earlier_reports, matching_files
from reportlib.config.presets import with_preset
from reportlib.config.rules import broken_rules
from reportlib.config.schema import Config, Dataset, Inherited, Model, Shared
from reportlib.config.subsets import combined
from reportlib.config.yaml_text import Null, Parsed, Place, Problem
from reportlib.errors import InputError, quoted

# These expect a label, and null is a label like any other.
LABEL_KEYS = ("positive", "negative", "keep_labels")
# A model cannot do without the first two, and its conditions only ever add to those at the top.
ALWAYS_INHERITED = ("file", "truth", "where")


@dataclass(frozen=True)
class GridCell:
    """One model on one data set."""

    dataset: str | None  # None in a config without `datasets`
    model: Model  # with all that it inherits


def cells_of(config: Config) -> tuple[GridCell, ...]:
    """The cells in the order of the data sets, and within each in that of the models."""
    return tuple(
        GridCell(name, model.model_copy(update=_inherited(config, dataset, model)))
        for name, dataset in _datasets_of(config).items()
        for model in config.models
    )


def _datasets_of(config: Config) -> dict[str | None, Dataset | None]:
    return {dataset.name: dataset for dataset in config.datasets} or {None: None}


def _inherited(config: Config, dataset: Dataset | None, model: Model | None) -> dict[str, object]:
    """The shared keys, each from the most particular level that sets it. Gates and conditions add up."""
    levels = [level for level in (config, dataset, model) if level is not None]
    keys: dict[str, object] = {}
    for level in levels:
        keys |= {key: getattr(level, key) for key in level.model_fields_set & Inherited.model_fields.keys()}
    keys["where"] = reduce(combined, [level.where for level in levels])
    keys |= {key: _rules(key, config, dataset, model) for key in RULE_KEYS}
    file = keys.get("file")
    if dataset and isinstance(file, str):
        keys["file"] = file.replace(DATASET, dataset.name)
    if model and model.counts:
        keys["labelled"] = True  # a confusion matrix always is
    if not keys.get("labelled", True):
        keys["truth"] = keys["followup"] = None
    if keys.get("reader"):
        keys["run"] = keys["reader"]  # the rows are told apart in the same way
    return keys


def _rules(key: str, config: Config, dataset: Dataset | None, model: Model | None) -> list[Gate]:
    general, own, particular = (getattr(level, key, []) for level in (config, dataset, model))
    if dataset and dataset is config.datasets[0]:
        general = [gate for gate in general if not gate.is_against_first_dataset]
        particular = [gate for gate in particular if not gate.is_against_first_dataset]
    return [*general, *own, *particular]


@dataclass(frozen=True)
class Plan:
    """A valid config, with where it came from."""

    config: Config
    folder: Path
    sha256: str  # empty if there is no config
    path: Path | None = None
    unwritten: Mapping[Path, bytes] = field(default_factory=dict)  # the report.json of others in a site being built

    @cached_property
    def models(self) -> tuple[Model, ...]:
        """The models, with the top-level defaults filled in."""
        return tuple(model.model_copy(update=_inherited(self.config, None, model)) for model in self.config.models)

    @cached_property
    def cells(self) -> tuple[GridCell, ...]:
        return cells_of(self.config)

    @cached_property
    def bases(self) -> dict[str | None, Config]:
        """The top of the config with each data set's keys laid over it, by that one's name; None without `datasets`."""
        datasets = _datasets_of(self.config).items()
        return {name: self.config.model_copy(update=_inherited(self.config, keys, None)) for name, keys in datasets}

    @property
    def templates(self) -> Path | None:
        """The folder of the user's templates, if there is one."""
        return self.locate(self.config.templates).resolve() if self.config.templates else None

    @property
    def _settings(self) -> list[Config | Model]:
        return [*self.bases.values(), *(cell.model for cell in self.cells)]

    @property
    def data_files(self) -> list[FileMatch]:
        """The files that the `file` keys stand for."""
        files = dict.fromkeys(keys.file for keys in self._settings if isinstance(keys.file, str))
        return [match for file in files for match in self.matches(file)]

    @property
    def earlier_reports(self) -> list[EarlierReport]:
        """Those that `baseline` stands for, oldest first."""
        if not self.config.baseline:
            return []
        return earlier_reports(self.locate(self.config.baseline), self.config.release, self.unwritten)

    @property
    def inputs(self) -> list[Path]:
        """Every path that a build reads."""
        paths = [match.path for match in self.data_files]
        paths += dict.fromkeys(self.locate(keys.classes) for keys in self._settings if isinstance(keys.classes, str))
        paths += [report.path for report in self.earlier_reports]
        if self.path:
            paths.append(self.path)
        return paths

    def matches(self, file: str) -> list[FileMatch]:
        """The files that a name stands for, with `{run}` and `{fold}` expanded."""
        return matching_files(file, self.locate)

    def locate(self, file: str) -> Path:
        # Backslashes are Windows' separator, and a config should build anywhere.
        return self.folder / os.path.expanduser(file.replace("\\", "/"))  # noqa: PTH111 (pathlib raises on "~name")


def load_file(path: Path) -> Plan:
    """The plan in a YAML file. Raises `InputError` with all that is wrong with it."""
    return load_text(read_config(path), path)


def read_config(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limits.CONFIG_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"{path}: cannot read the config: {error.strerror}. `reportlib init FILE` writes one."
        ) from None
    limits.enforce(len(content), limits.CONFIG_BYTES, str(path), "bytes in a config", "Is this a data file?")
    return content


def load_text(content: bytes, path: Path) -> Plan:
    """The plan in a config that stands, or will stand, at this path."""
    parsed = Parsed(content, str(path))
    if not isinstance(parsed.data, Mapping):
        raise InputError(
            f"{path}: a config is made of `key: value` lines. `reportlib init FILE` writes one for a data file."
        )
    raw = without_unset(with_preset(parsed.data))
    config, problems = _validate(raw)
    # What is left of a value that a comma cut short is often wrong too, but saying so would only mislead.
    problems = [problem for problem in problems if not _concerns_any(problem, parsed.cut_short)]
    problems = [*parsed.problems, *problems]
    if config is None or problems:
        raise refusal(problems, raw, str(path), parsed.lines)
    return _with_templates(Plan(config, path.parent, hashlib.sha256(content).hexdigest(), path), f"{path}: ")


def load_mapping(mapping: Mapping[str, object]) -> Plan:
    """The plan in a mapping with a config's keys. Its paths are relative to the working directory."""
    raw = without_unset(with_preset(mapping))
    config, problems = _validate(raw)
    if config is None or problems:
        raise refusal(problems, raw, "config", lines={})
    content = json.dumps(_describable(raw), sort_keys=True).encode()
    return _with_templates(Plan(config, Path(), hashlib.sha256(content).hexdigest()), "config: ")


def plan_for_values(settings: Mapping[str, object], model: Mapping[str, object]) -> Plan:
    """The plan for one model whose columns are in memory. It has no digest."""
    config, problems = _validate({**with_preset(settings), "models": [model]})
    if config is None or problems:
        raise InputError(*map(about_option, problems))
    return _with_templates(Plan(config, Path(), sha256=""))


def _with_templates(plan: Plan, prefix: str = "") -> Plan:
    """The plan, if any folder of templates that it names is there."""
    if plan.templates and not plan.templates.is_dir():
        beside = " beside the config" if plan.path else ""
        raise InputError(f"{prefix}`templates`: there is no folder {quoted(plan.config.templates)}{beside}.")
    return plan


def _describable(value: object, key: object = None) -> object:
    """The mapping as text, with data left out: inputs have digests of their own."""
    if key == "file" and not isinstance(value, str | Path):
        return "data frame"
    if isinstance(value, Mapping):
        return {str(name): _describable(item, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_describable(item) for item in value]
    return str(value)


def _validate(raw: Mapping[str, object]) -> tuple[Config | None, list[Problem]]:
    """The config, if each value is valid in itself, and every problem."""
    problems = list(broken_rules(raw))
    try:
        return Config.model_validate(raw), problems
    except ValidationError as error:
        return None, problems + [Problem(details["loc"], explain(details)) for details in error.errors()]


def _concerns_any(problem: Problem, places: list[Place]) -> bool:
    """Whether the problem is with a value at one of these places, or with one that holds it."""
    return bool(problem.place) and any(place[: len(problem.place)] == problem.place for place in places)


def without_unset(raw: Mapping[str, object]) -> dict[str, object]:
    """The config without its unset keys. A null that switches off an inherited value becomes the built-in one."""
    top = _given(raw, Config)
    inherited = set(top)
    datasets = top.get("datasets")
    if isinstance(datasets, list | tuple):
        can_switch_off = inherited - {"threshold"}  # it is held across data sets
        top["datasets"] = [_of_entry(dataset, Dataset, can_switch_off) for dataset in datasets]
        inherited.update(key for dataset in datasets if isinstance(dataset, Mapping) for key in dataset)
    models = top.get("models")
    if isinstance(models, list | tuple):
        top["models"] = [_of_entry(model, Model, inherited) for model in models]
    return top


def _of_entry(entry: object, holder: type[Shared], inherited: Collection[str]) -> object:
    if not isinstance(entry, Mapping):
        return entry
    given = _given(entry, holder)
    for key, declared in Inherited.model_fields.items():
        is_null = isinstance(entry.get(key), Null) and key not in given
        if is_null and key in inherited and key not in ALWAYS_INHERITED:
            given[key] = declared.get_default()
    return given


def _given(keys: Mapping[str, object], holder: type[Shared]) -> dict[str, object]:
    optional = {key for key, declared in holder.model_fields.items() if not declared.is_required()}
    nullable = optional.difference(LABEL_KEYS)
    unset = {key for key, value in keys.items() if value is None or (isinstance(value, Null) and key in nullable)}
    return {key: value for key, value in keys.items() if key not in unset}
