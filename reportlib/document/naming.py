"""The results under the names in `names`, for printing. report.json keeps the stored ones."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Annotated, NamedTuple, Union, get_args, get_origin, get_type_hints

from reportlib.config.load import Plan
from reportlib.config.presentation import Names
from reportlib.data.names import label_key
from reportlib.errors import InputError, quoted
from reportlib.name_kinds import NameKind
from reportlib.results.audit import StatedAudit
from reportlib.results.findings import Finding
from reportlib.results.model import ModelResult
from reportlib.stats.estimate import Estimate
from reportlib.stats.gaps import PairGap

CROSSED, MERGED = " × ", " or "  # between the parts of an intersection, and of a class that stands for several


def with_names(audit: StatedAudit, plan: Plan) -> StatedAudit:
    """The audit with each class, column, level and data set as it is to be printed."""
    renamed = _Namer(plan.config.names or Names({}, {}), audit, plan).renamed(audit, StatedAudit, _Scope())
    assert isinstance(renamed, StatedAudit)
    return renamed


def printed_name(stored: str, names: Names) -> str:
    """For a column or an answer that only the config names, and the results do not."""
    return _look_up(stored, _by_key(names.anywhere))


def _by_key(names: Mapping[str, str]) -> dict[str, str]:
    """A spelling as typed comes first, and then any other spelling of that label."""
    return {label_key(stored): name for stored, name in names.items()} | dict(names)


def _look_up(stored: str, names: Mapping[str, str]) -> str:
    return names.get(stored) or names.get(label_key(stored), stored)


class _Scope(NamedTuple):
    """What the levels in a part of the results belong to."""

    model: str | None = None
    column: str | None = None

    def within(self, result: object) -> "_Scope":
        model = self.model
        if isinstance(result, ModelResult | Finding):
            model = result.name if isinstance(result, ModelResult) else result.model
        return _Scope(model, getattr(result, "column", None) or self.column)


@cache
def _field_types(result_type: type) -> dict[str, object]:
    types = get_type_hints(result_type, include_extras=True)
    return {field.name: types[field.name] for field in fields(result_type)} if is_dataclass(result_type) else types


class _Namer:
    def __init__(self, names: Names, audit: StatedAudit, plan: Plan) -> None:
        self._by_column = {label_key(column): _by_key(levels) for column, levels in names.by_column.items()}
        self._of_columns = _by_key(names.anywhere)
        truths = [keys.truth for keys in (plan.config, *(cell.model for cell in plan.cells)) if keys.truth]
        self._of_classes = self._of_columns | self._of_levels_in(truths)
        # With {1: Fraud}, a group's level 1 is no fraud.
        classes = _class_keys(audit)
        self._of_levels = {key: name for key, name in self._of_columns.items() if label_key(key) not in classes}
        cohorts = [condition.column for dataset in plan.config.datasets for condition in dataset.conditions]
        self._of_datasets = self._of_levels | self._of_levels_in(cohorts)
        self._score_columns = {cell.model.name: cell.model.score for cell in plan.cells}
        self._positives_not_in_truth = positives_not_in_truth(audit)
        self._stored_as: dict[tuple[str, str], str] = {}

    def _of_levels_in(self, columns: list[str]) -> dict[str, str]:
        return {key: name for column in columns for key, name in self._by_column.get(label_key(column), {}).items()}

    def renamed(self, value: object, declared: object, scope: _Scope) -> object:
        """Any part of the results. Its declared type says which of its texts are names, and of what."""
        origin, arguments = get_origin(declared), get_args(declared)
        if isinstance(value, PairGap) or (is_dataclass(value) and not isinstance(value, Estimate)):
            return self._with_fields_renamed(value, scope.within(value))
        if origin in (Union, UnionType):  # with None
            return self.renamed(value, arguments[0], scope)
        if origin is Annotated and isinstance(value, str):
            return self._name(value, arguments[1], scope)
        if origin is tuple and isinstance(value, tuple):
            return tuple(self.renamed(item, arguments[0], scope) for item in value)
        if origin is Mapping and isinstance(value, Mapping):
            of_keys, of_items = arguments
            return {
                self.renamed(key, of_keys, scope): self.renamed(item, of_items, scope) for key, item in value.items()
            }
        return value

    def _with_fields_renamed(self, result: object, scope: _Scope) -> object:
        result_type: type = type(result)
        types = _field_types(result_type)
        return result_type(**{name: self.renamed(getattr(result, name), types[name], scope) for name in types})

    def _name(self, stored: str, kind: NameKind, scope: _Scope) -> str:
        if kind is NameKind.COLUMN:
            return self._column(stored)
        if kind is NameKind.DATASET:
            return self._dataset(stored)
        if kind is NameKind.SCORE_LEVEL:
            return self._level(self._score_columns[scope.model or ""], stored)
        if kind is NameKind.LEVEL and scope.column:
            return self._level(scope.column, stored)
        return self._class(stored)

    def _class(self, stored: str) -> str:
        name = _look_up(stored, self._of_classes)
        if name == stored:
            parts = stored.split(MERGED)
            real = [part for part in parts if part not in self._positives_not_in_truth] or parts
            name = MERGED.join(_look_up(part, self._of_classes) for part in real)
        return self._unique("classes", stored, name)

    def _column(self, stored: str) -> str:
        name = CROSSED.join(_look_up(part, self._of_columns) for part in stored.split(CROSSED))
        return self._unique("columns", stored, name)

    def _dataset(self, stored: str) -> str:
        return self._unique("data sets", stored, _look_up(stored, self._of_datasets))

    def _level(self, column: str | None, stored: str) -> str:
        columns, parts = (column or "").split(CROSSED), stored.split(CROSSED)
        if len(columns) != len(parts):
            columns, parts = [column or ""], [stored]
        names = [
            _look_up(part, self._of_levels | self._of_levels_in([of])) for of, part in zip(columns, parts, strict=True)
        ]
        return self._unique(f"levels of {quoted(column)}", stored, CROSSED.join(names))

    def _unique(self, among: str, stored: str, name: str) -> str:
        """Two things under one name would be taken for one."""
        other = self._stored_as.setdefault((among, name), stored)
        if label_key(other, keep_case=True) != label_key(stored, keep_case=True):
            raise InputError(
                f"`names`: the {among} {quoted(other)} and {quoted(stored)} would both be printed as {quoted(name)}. "
                "Give each its own name."
            )
        return name


def positives_not_in_truth(audit: StatedAudit) -> set[str]:
    """What `positive` lists beside the truth's own labels, such as a model's "Approve" for "High income"."""
    named = {part for model in audit.models if model.positive_classes for part in (model.positive or "").split(MERGED)}
    real = {part for model in audit.models for name in model.positive_classes for part in name.split(MERGED)}
    return named - real


def _class_keys(audit: StatedAudit) -> set[str]:
    names = list(audit.outcome.classes) if audit.outcome else []
    for model in audit.models:
        names += [model.positive or "", model.negative or "", *(result.name for result in model.classes)]
    return {label_key(part) for name in names for part in (name, *name.split(MERGED))}
