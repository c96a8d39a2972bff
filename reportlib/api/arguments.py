"""The arguments of `evaluate`, sorted into columns and settings. One that is not named here is a setting as it is."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reportlib.config.classes import LABEL
from reportlib.config.schema import COLUMN_KEYS
from reportlib.config.values import as_list
from reportlib.data.names import label_key
from reportlib.data.readers import frames
from reportlib.data.sources import Given
from reportlib.data.table import ReadRequest
from reportlib.errors import InputError, did_you_mean, listed, quoted

ONE_COLUMN = ("truth", "predicted", *COLUMN_KEYS)
OF_THE_MODEL = ("name", "counts")
NEEDED_BY = {
    "cuts": "groups",
    "intersections": "groups",
    "reference_levels": "groups",
    "time_unit": "time",
    "horizon": "followup",
    "dataset_order": "datasets",
    "apparent": "datasets",
}

CALLER = "evaluate"  # what messages call the table


class ColumnKey(NamedTuple):
    """A column's name, and the parameter that brought it. Two parameters may bring the same column."""

    parameter: str
    name: str

    def __str__(self) -> str:
        return self.name


class Columns:
    """The values that `evaluate` is given, as the columns of one table."""

    def __init__(self) -> None:
        self.values: dict[ColumnKey, object] = {}
        self._subjects: dict[str, str] = {}  # what a message calls each column

    def add(self, parameter: str, values: object, name: str | None = None) -> str:
        """Add a parameter's only column, and return its name."""
        return self._add(ColumnKey(parameter, name or parameter), values, f"`{parameter}`")

    def add_named(self, parameter: str, named: Mapping[str, object], prefix: str = "") -> list[str]:
        """Add a parameter's several columns, and return their names."""
        return [
            self._add(ColumnKey(parameter, prefix + name), values, f"`{parameter}` {quoted(name)}")
            for name, values in named.items()
        ]

    def add_by_label(self, parameter: str, values: object, labels: Sequence[str]) -> str:
        """Add a matrix, a table by label or a column of lists, and return what a config would call it."""
        by_label = _by_label(parameter, values, labels)
        if not by_label:
            return self.add(parameter, values)
        prefix = f"{parameter} of "
        self.add_named(parameter, by_label, prefix)
        return prefix + LABEL

    def _add(self, key: ColumnKey, values: object, subject: str) -> str:
        self.values[key] = values
        self._subjects.setdefault(key.name, subject)
        return key.name

    def reworded(self, problem: str) -> str:
        """One of the data layer's messages, pointing at a parameter in place of a column."""
        for name, subject in self._subjects.items():
            place = re.search(rf"{CALLER}(, row [\d,]+)?, column {re.escape(quoted(name))}", problem)
            if place:
                problem = problem.replace(place[0], f"{CALLER}: {subject}{place[1] or ''}")
        problem = problem.replace(f"{CALLER}, row", "row", 1)
        # A data set's name, or a limit, may stand before the place.
        return f"{CALLER}: {problem.replace(f'{CALLER}: ', '', 1)}"


class Arguments:
    """The values in `columns`, and in `model` and `settings` what to do with them."""

    def __init__(self, arguments: Mapping[str, object]) -> None:
        self.columns = Columns()
        # Each step takes its own arguments out of the settings, and puts back what they come to.
        self.settings = {"title": "Evaluation"} | {key: value for key, value in arguments.items() if value is not None}
        self.model: dict[str, object] = {"name": "Model"}

    def sort(self) -> None:
        """Move all values into the columns."""
        for parameter, needed in NEEDED_BY.items():
            if parameter in self.settings and needed not in self.settings:
                raise _refusal(parameter, f"has no effect without `{needed}`. Give that too.")
        for parameter in self.settings.keys() & OF_THE_MODEL:
            self.model[parameter] = self.settings.pop(parameter)
        if not self.settings.get("paired"):  # one model has none to be independent of
            self.settings.pop("paired", None)
        self._raters()
        self._labels()
        self._one_hot_truth()
        for parameter in ONE_COLUMN:
            if parameter in self.settings:
                self.model[parameter] = self.columns.add(parameter, self.settings.pop(parameter))
        self._scores()
        self._check_predictions()
        self._ids()
        self._groups()
        for parameter, default_name in (("features", "feature"), ("slices", "column")):
            if parameter in self.settings:
                self.settings[parameter] = self._add_one_or_several(parameter, default_name)
        self._where()
        self._column_with_setting("time", "time_unit", "the length of a period, as in time_unit='month'")
        self._column_with_setting("followup", "horizon", "the time of the outcome, as in horizon=5")
        self._datasets()
        if "counts" not in self.model:
            self.model["file"] = Given(CALLER, self.columns.values)

    def _raters(self) -> None:
        if "raters" not in self.settings:
            return
        by_rater = _named_columns(self.settings.pop("raters"))
        if len(by_rater) < 2 or "truth" in self.settings:
            raise _refusal("raters", "takes the place of `truth`, as a mapping or a data frame of two or more columns.")
        self.model["truth"] = self.columns.add_named("raters", by_rater, prefix="rater ")

    def _labels(self) -> None:
        if "labels" not in self.settings:
            return
        labels = self.settings["labels"] = _names(self.settings["labels"])
        if "score" not in self.settings and "scores" in self.settings:
            self.settings["score"] = self.settings.pop("scores")
        for parameter in self.settings.keys() & {"scores", "classes"}:
            raise _refusal(parameter, "cannot go with `labels`, which names the columns of `score`.")
        for parameter in ("truth", "predicted", "score"):
            if parameter in self.settings:
                self.model[parameter] = self.columns.add_by_label(parameter, self.settings.pop(parameter), labels)

    def _one_hot_truth(self) -> None:
        by_class = _named_columns(self.settings.get("truth"))
        if len(by_class) < 2:
            return
        score = self.settings.get("scores", self.settings.get("score"))
        has_no_names = "classes" not in self.settings and not _named_columns(score) and _is_matrix(score)
        if has_no_names and not all(map(str.isdigit, by_class)):
            advice = "Give their order in `score` as `classes` or, if a case can have several, as `labels`."
            raise _refusal("truth", f"has columns for {listed(by_class)}. {advice}")
        del self.settings["truth"]
        self.columns.add_named("truth", by_class, prefix="truth of ")
        self.model["truth"] = "truth of {class}"

    def _scores(self) -> None:
        if "score" in self.settings and "scores" in self.settings:
            raise _refusal("scores", "is another name for `score`. Give only one.")
        score = self.settings.pop("scores", self.settings.pop("score", None))
        by_class = _named_columns(score)
        if by_class and (isinstance(score, Mapping) or self._are_the_classes(list(by_class))):
            names = self.columns.add_named("score", by_class, prefix="score of ")
            self.model["scores"] = dict(zip(by_class, names, strict=True))
        elif score is not None:
            self.model["scores" if _is_matrix(score) else "score"] = self.columns.add("score", score)

    def _are_the_classes(self, columns: list[str]) -> bool:
        """Whether a data frame's columns are named after the classes. Otherwise it is a matrix in their order."""
        if "classes" not in self.settings:
            return True
        if columns == [str(position) for position in range(len(columns))]:  # pandas' own numbering
            return False
        return set(map(label_key, columns)) == set(map(label_key, _names(self.settings["classes"])))

    def _check_predictions(self) -> None:
        has_rows = bool(self.model.keys() & {"score", "scores", "predicted"})
        if "counts" not in self.model:
            if not has_rows:
                raise InputError(f"{CALLER}: there are no predictions. Give `score`, `predicted` or `counts`.")
        elif not isinstance(self.model["counts"], Mapping):
            raise _refusal("counts", "give the cells by name, as in counts=dict(tp=45, fn=5, fp=12, tn=138).")
        elif has_rows or self.settings.keys() & {"features", "datasets"}:
            raise _refusal("counts", "has no rows, so it cannot go with predictions, `features` or `datasets`.")

    def _ids(self) -> None:
        if "id" in self.settings:
            ids = self.settings.pop("id")
            parts = _named_columns(ids)
            self.model["id"] = self.columns.add_named("id", parts) if parts else self.columns.add("id", ids)

    def _add_one_or_several(self, parameter: str, default_name: str) -> list[str]:
        given = self.settings.pop(parameter)
        if isinstance(given, Mapping) or _named_columns(given):
            return self.columns.add_named(parameter, _named_columns(given))
        return [self.columns.add(parameter, given, _name_of(given) or default_name)]

    def _groups(self) -> None:
        if "groups" not in self.settings:
            return
        names = self._add_one_or_several("groups", "group")
        cuts = self.settings.pop("cuts", {})
        if not isinstance(cuts, Mapping):
            raise _refusal("cuts", "needs each group's name with its numbers, as in cuts={'age': [40, 65]}.")
        crossed = [_names(parts) for parts in as_list(self.settings.pop("intersections", []))]
        if any(len(parts) < 2 for parts in crossed):
            raise _refusal("intersections", "needs two or more groups in each, as in intersections=[('age', 'sex')].")
        _require_among("cuts", _names(list(cuts)), names, "groups")
        _require_among("intersections", [name for parts in crossed for name in parts], names, "groups")
        cuts_of = {str(name): numbers for name, numbers in cuts.items()}
        with_cuts = {name: {name: cuts_of.get(name, ())} for name in names}
        self.settings["groups"] = [*with_cuts.values(), *([with_cuts[name] for name in parts] for parts in crossed)]

    def _where(self) -> None:
        where = self.settings.get("where", {})
        if not isinstance(where, Mapping):
            if np.asarray(where).dtype != bool:
                raise _refusal("where", "must be True or False for each row, or like {'age': (ages, {'from': 18})}.")
            self.settings["where"] = {self.columns.add("where", where, "mask"): "true"}
            return
        conditions = dict(where)
        for name, given in where.items():
            if isinstance(given, tuple) and len(given) == 2 and _is_column(given[0]):
                values, conditions[name] = given
                self.columns.add_named("where", {str(name): values})
        self.settings["where"] = conditions

    def _column_with_setting(self, key: str, setting: str, example: str) -> None:
        """For the keys that a config writes as {column: setting}."""
        if key not in self.settings:
            return
        if setting not in self.settings:
            raise _refusal(key, f"needs {example}.")
        values = self.settings[key]
        self.settings[key] = {self.columns.add(key, values, _name_of(values)): self.settings.pop(setting)}

    def _datasets(self) -> None:
        """The data sets, and which of them are labelled."""
        names = []
        if "datasets" in self.settings:
            values = self.settings["datasets"]
            self.columns.add("datasets", values)
            order = self.settings.pop("dataset_order", None)
            names = self._in_order_of_appearance(values) if order is None else _names(order)
        has_truth = bool(self.model.keys() & {"truth", "counts"})
        labelled = self.settings.pop("labelled", has_truth)
        if labelled is not False and not has_truth:
            raise _refusal("labelled", "needs `truth`.")
        with_truth = names
        if isinstance(labelled, bool):
            self.settings["labelled"] = labelled
        else:
            with_truth = _names(labelled)
            _require_among("labelled", with_truth, names, "datasets")
        apparent = _names(self.settings.pop("apparent", []))
        _require_among("apparent", apparent, names, "datasets")
        if "datasets" in self.settings:
            self.settings["datasets"] = [
                {"name": name, "where": {"datasets": name}, "apparent": name in apparent}
                | ({} if name in with_truth else {"labelled": False})
                for name in names
            ]

    def _in_order_of_appearance(self, values: object) -> list[str]:
        real = {label_key(label) for label in _names(self.settings.get("keep_labels", []))}
        table = frames.read({"datasets": values}, ReadRequest(CALLER, {"datasets"}, named_labels={None: real}))
        labels = table.labels("datasets", keep_case=self.settings.get("letter_case") == "keep")
        first_rows = dict(zip(*np.unique(labels.codes, return_index=True), strict=True))
        first_blank = first_rows.pop(-1, None)
        if first_blank is not None and (self.settings.get("missing") != "drop" or not first_rows):
            place = table.place(first_blank, "datasets")
            raise InputError(f"{place}: the value is missing. Fill it in, or pass missing='drop' to leave it out.")
        return [labels.names[code] for code in sorted(first_rows, key=first_rows.__getitem__)]


def _names(given: object) -> list[str]:
    return [str(name) for name in as_list(given)]


def _require_among(parameter: str, names: list[str], known: list[str], source: str) -> None:
    for name in names:
        if name not in known:
            choices = f" Those are {listed(known)}." if known else ""
            raise _refusal(parameter, f"{quoted(name)} is not among `{source}`.{did_you_mean(name, known)}{choices}")


def _refusal(parameter: str, problem: str) -> InputError:
    return InputError(f"{CALLER}: `{parameter}`: {problem}")


def _is_column(value: object) -> bool:
    """Whether this is many values, and not one label or a mapping."""
    return hasattr(value, "__len__") and not isinstance(value, str | Mapping)


def _named_columns(table: object) -> dict[str, object]:
    """The columns of a mapping or a data frame. Anything else has none."""
    if isinstance(table, Mapping):
        return {str(name): values for name, values in table.items()}
    names = getattr(table, "column_names", getattr(table, "columns", None))  # Arrow's `columns` are the values
    if names is None or not hasattr(table, "__getitem__"):
        return {}
    return {str(name): table[name] for name in names}


def _name_of(values: object) -> str | None:
    """The name of a pandas or polars column."""
    name = getattr(values, "name", None)
    return name if isinstance(name, str) and name else None


def _is_matrix(score: object) -> bool:
    """Whether each row has several scores."""
    shape: tuple[int, ...] = getattr(score, "shape", ())
    if len(shape) > 1:
        return math.prod(shape[1:]) > 1
    first = next(iter(score), None) if isinstance(score, Iterable) else None
    if isinstance(first, pa.Scalar):
        first = first.as_py()
    if isinstance(first, list | tuple | Mapping):
        return len(first) > 1
    return math.prod(getattr(first, "shape", ())) > 1


def _by_label(parameter: str, values: object, labels: Sequence[str]) -> dict[str, object]:
    named = _named_columns(values)
    if named.keys() >= set(labels):
        return {label: named[label] for label in labels}
    if list(named) == [str(place) for place in range(len(labels))] and named.keys().isdisjoint(labels):
        return dict(zip(labels, named.values(), strict=True))
    if named:
        absent = [label for label in labels if label not in named]
        raise _refusal(
            parameter, f"has no column for {listed(absent)}. Name its columns as in `labels`, or pass a matrix."
        )
    shape: tuple[int, ...] = getattr(values, "shape", ())
    if len(shape) != 2:
        return {}
    if shape[1] != len(labels):
        raise _refusal(parameter, f"has {shape[1]} columns, and `labels` names {len(labels)}. Give one for each label.")
    dense = values.toarray() if hasattr(values, "toarray") else values  # SciPy's sparse matrices
    return dict(zip(labels, np.ascontiguousarray(np.asarray(dense).T), strict=True))
