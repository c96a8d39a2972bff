"""The results under the names in `names`, for printing. report.json keeps the stored ones."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass, replace
from functools import partial
from typing import TypeVar, cast

from reportlib.config.load import Plan
from reportlib.config.presentation import Names
from reportlib.data.names import label_key
from reportlib.errors import InputError, quoted
from reportlib.results.audit import Feature, StatedAudit
from reportlib.results.findings import LabelsDisagree
from reportlib.results.gates import Reading
from reportlib.results.model import ModelResult
from reportlib.results.performance import ClassResult
from reportlib.results.study_findings import ShiftOverTime
from reportlib.stats.estimate import Estimate
from reportlib.stats.gaps import PairGap

Result = TypeVar("Result")
Rename = Callable[[str], str]

# The fields of results and findings that hold each kind of name. A level belongs to the `column` beside it.
CLASS_FIELDS = {
    "positive",
    "negative",
    "negative_classes",
    "class_name",
    "classes",
    "labels",
    "others",
    "by_class",
    "matrix",
}
COLUMN_FIELDS = {"column", "columns", "unusable_columns", "cut_from_score", "cut_from_rival"}
LEVEL_FIELDS = {"level", "levels", "higher", "lower", "reference", "references", "rates", "values"}
DATASET_FIELDS = {"dataset", "datasets", "apparent", "fitted_on", "earlier", "first", "psi"}
KEYED_BY_NAME = {"by_class", "matrix", "rates", "psi"}  # other mappings are keyed by measure
CROSSED, MERGED = " × ", " or "  # between the parts of an intersection, and of a class that stands for several


def with_names(audit: StatedAudit, plan: Plan) -> StatedAudit:
    """The audit with each class, column, level and data set as it is to be printed.

    An apparent data set has that word in its name, which so stands wherever its values do.
    """
    return _Namer(plan.config.names or Names({}, {}), audit, plan).renamed(audit)


def printed_name(stored: str, names: Names) -> str:
    """For a column or an answer that only the config names, and the results do not."""
    return _look_up(stored, _by_key(names.anywhere))


def _by_key(names: Mapping[str, str]) -> dict[str, str]:
    """A spelling as typed comes first, and then any other spelling of that label."""
    return {label_key(stored): name for stored, name in names.items()} | dict(names)


def _look_up(stored: str, names: Mapping[str, str]) -> str:
    return names.get(stored) or names.get(label_key(stored), stored)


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
        self._apparent = audit.apparent
        self._score_columns = {cell.model.name: cell.model.score for cell in plan.cells}
        self._stored_as: dict[tuple[str, str], str] = {}

    def _of_levels_in(self, columns: list[str]) -> dict[str, str]:
        return {key: name for column in columns for key, name in self._by_column.get(label_key(column), {}).items()}

    def renamed(self, result: Result, column: str | None = None) -> Result:
        """Any part of the results. `column` is the one that its levels belong to."""
        changed: object = result
        if isinstance(result, PairGap):
            changed = PairGap(self._level(column, result.higher), self._level(column, result.lower), result.difference)
        elif isinstance(result, tuple) and not hasattr(result, "_fields"):
            changed = tuple(self.renamed(item, column) for item in result)
        elif is_dataclass(result) and not isinstance(result, type | Estimate):
            column = getattr(result, "column", None) or column
            values = {field.name: self._field(result, field.name, column) for field in fields(result)}
            changed = replace(result, **values)
        return cast(Result, changed)

    def _field(self, result: object, field: str, column: str | None) -> object:
        value = self.renamed(getattr(result, field), column)
        rename = self._rename_for(result, field, column)
        return _each_name(value, rename, field in KEYED_BY_NAME) if rename else value

    def _rename_for(self, result: object, field: str, column: str | None) -> Rename | None:
        is_gated_class = isinstance(result, Reading) and field == "level" and column is None
        if field in CLASS_FIELDS or is_gated_class or (isinstance(result, ClassResult) and field == "name"):
            return self._class
        if field in COLUMN_FIELDS or (isinstance(result, Feature) and field == "name"):
            return self._column
        if field in DATASET_FIELDS or (isinstance(result, ShiftOverTime) and field == "reference"):
            return self._dataset
        if isinstance(result, ModelResult) and field == "score_levels":
            return partial(self._level, self._score_columns[result.name])
        if isinstance(result, LabelsDisagree) and field == "levels":
            return partial(self._level, self._score_columns[result.model or ""])
        if isinstance(result, StatedAudit):  # whose `reference` is a model
            return None
        return partial(self._level, column) if field in LEVEL_FIELDS else None

    def _class(self, stored: str) -> str:
        name = _look_up(stored, self._of_classes)
        if name == stored:
            name = MERGED.join(_look_up(part, self._of_classes) for part in stored.split(MERGED))
        return self._unique("classes", stored, name)

    def _column(self, stored: str) -> str:
        name = CROSSED.join(_look_up(part, self._of_columns) for part in stored.split(CROSSED))
        return self._unique("columns", stored, name)

    def _dataset(self, stored: str) -> str:
        name = _look_up(stored, self._of_datasets)
        if stored in self._apparent and "apparent" not in name.casefold():
            name = f"{name[:-1]}, apparent)" if name.endswith(")") else f"{name} (apparent)"
        return self._unique("data sets", stored, name)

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


def _class_keys(audit: StatedAudit) -> set[str]:
    names = list(audit.outcome.classes) if audit.outcome else []
    for model in audit.models:
        names += [model.positive or "", model.negative or "", *(result.name for result in model.classes)]
    return {label_key(part) for name in names for part in (name, *name.split(MERGED))}


def _each_name(value: object, rename: Rename, in_keys: bool) -> object:
    """A field's one name, its tuple of them, or those in its mapping."""
    if isinstance(value, str):
        return rename(value)
    if type(value) is tuple:
        return tuple(_each_name(item, rename, in_keys) for item in value)
    if isinstance(value, Mapping):
        return {rename(key) if in_keys else key: _each_name(item, rename, in_keys) for key, item in value.items()}
    return value
