"""The arguments of `evaluate`, sorted into columns and settings. One that is not named here is a setting as it is."""

from collections.abc import Mapping

import numpy as np

from reportlib.api.columns import CALLER, Columns, is_column, is_matrix, name_of, named_columns, refusal
from reportlib.api.labels import add_by_label
from reportlib.config.values import as_list
from reportlib.data.names import label_key
from reportlib.data.readers import frames
from reportlib.data.table import ReadRequest
from reportlib.errors import InputError, did_you_mean, listed, quoted

ONE_COLUMN = ("truth", "predicted", "weight", "count", "cluster", "fold", "run")
OF_THE_MODEL = ("name", "counts")
NEEDED_BY = {
    "cuts": "groups",
    "intersections": "groups",
    "reference_levels": "groups",
    "time_unit": "time",
    "dataset_order": "datasets",
    "apparent": "datasets",
}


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
                raise refusal(parameter, f"has no effect without `{needed}`. Give that too.")
        for parameter in self.settings.keys() & OF_THE_MODEL:
            self.model[parameter] = self.settings.pop(parameter)
        self._labels()
        self._one_hot_truth()
        for parameter in ONE_COLUMN:
            if parameter in self.settings:
                self.model[parameter] = self.columns.add(parameter, self.settings.pop(parameter))
        self._scores()
        self._check_predictions()
        self._ids()
        self._groups()
        self._features()
        self._slices()
        self._where()
        self._time()
        self._datasets()

    def _labels(self) -> None:
        if "labels" not in self.settings:
            return
        labels = self.settings["labels"] = _names(self.settings["labels"])
        if "score" not in self.settings and "scores" in self.settings:
            self.settings["score"] = self.settings.pop("scores")
        for parameter in self.settings.keys() & {"scores", "classes"}:
            raise refusal(parameter, "cannot go with `labels`, which names the columns of `score`.")
        for parameter in ("truth", "predicted", "score"):
            if parameter in self.settings:
                self.model[parameter] = add_by_label(self.columns, parameter, self.settings.pop(parameter), labels)

    def _one_hot_truth(self) -> None:
        by_class = named_columns(self.settings.get("truth"))
        if len(by_class) < 2:
            return
        score = self.settings.get("scores", self.settings.get("score"))
        has_no_names = "classes" not in self.settings and not named_columns(score) and is_matrix(score)
        if has_no_names and not all(map(str.isdigit, by_class)):
            advice = "Give their order in `score` as `classes` or, if a case can have several, as `labels`."
            raise refusal("truth", f"has columns for {listed(by_class)}. {advice}")
        del self.settings["truth"]
        self.columns.add_named("truth", by_class, prefix="truth of ")
        self.model["truth"] = "truth of {class}"

    def _scores(self) -> None:
        if "score" in self.settings and "scores" in self.settings:
            raise refusal("scores", "is another name for `score`. Give only one.")
        score = self.settings.pop("scores", self.settings.pop("score", None))
        by_class = named_columns(score)
        if by_class and (isinstance(score, Mapping) or self._are_the_classes(list(by_class))):
            names = self.columns.add_named("score", by_class, prefix="score of ")
            self.model["scores"] = dict(zip(by_class, names, strict=True))
        elif score is not None:
            self.model["scores" if is_matrix(score) else "score"] = self.columns.add("score", score)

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
            raise refusal("counts", "give the cells by name, as in counts=dict(tp=45, fn=5, fp=12, tn=138).")
        elif has_rows or self.settings.keys() & {"features", "datasets"}:
            raise refusal("counts", "has no rows, so it cannot go with predictions, `features` or `datasets`.")

    def _ids(self) -> None:
        if "id" in self.settings:
            ids = self.settings.pop("id")
            parts = named_columns(ids)
            self.model["id"] = self.columns.add_named("id", parts) if parts else self.columns.add("id", ids)
        elif "run" in self.model:
            raise refusal("run", "needs `id`, which says which rows are the same case in every run.")

    def _add_one_or_several(self, parameter: str, default_name: str) -> list[str]:
        given = self.settings.pop(parameter)
        if isinstance(given, Mapping) or named_columns(given):
            return self.columns.add_named(parameter, named_columns(given))
        return [self.columns.add(parameter, given, name_of(given) or default_name)]

    def _groups(self) -> None:
        if "groups" not in self.settings:
            return
        names = self._add_one_or_several("groups", "group")
        cuts = self.settings.pop("cuts", {})
        if not isinstance(cuts, Mapping):
            raise refusal("cuts", "needs each group's name with its numbers, as in cuts={'age': [40, 65]}.")
        crossed = [_names(parts) for parts in as_list(self.settings.pop("intersections", []))]
        if any(len(parts) < 2 for parts in crossed):
            raise refusal("intersections", "needs two or more groups in each, as in intersections=[('age', 'sex')].")
        _require_among("cuts", _names(list(cuts)), names, "groups")
        _require_among("intersections", [name for parts in crossed for name in parts], names, "groups")
        cuts_of = {str(name): numbers for name, numbers in cuts.items()}
        with_cuts = {name: {name: cuts_of.get(name, ())} for name in names}
        self.settings["groups"] = [*with_cuts.values(), *([with_cuts[name] for name in parts] for parts in crossed)]

    def _features(self) -> None:
        if "features" in self.settings:
            self.settings["features"] = self._add_one_or_several("features", "feature")

    def _slices(self) -> None:
        if "slices" in self.settings:
            self.settings["slices"] = self._add_one_or_several("slices", "column")

    def _where(self) -> None:
        where = self.settings.get("where", {})
        if not isinstance(where, Mapping):
            if np.asarray(where).dtype != bool:
                raise refusal("where", "must be True or False for each row, or like {'age': (ages, {'from': 18})}.")
            self.settings["where"] = {self.columns.add("where", where, "mask"): "true"}
            return
        conditions = dict(where)
        for name, given in where.items():
            if isinstance(given, tuple) and len(given) == 2 and is_column(given[0]):
                values, conditions[name] = given
                self.columns.add_named("where", {str(name): values})
        self.settings["where"] = conditions

    def _time(self) -> None:
        if "time" not in self.settings:
            return
        if "time_unit" not in self.settings:
            raise refusal("time", "needs the length of a period, as in time_unit='month'.")
        dates = self.settings["time"]
        self.settings["time"] = {self.columns.add("time", dates, name_of(dates)): self.settings.pop("time_unit")}

    def _datasets(self) -> None:
        """Also settles which rows are labelled, as that may differ between data sets."""
        names = []
        if "datasets" in self.settings:
            values = self.settings["datasets"]
            self.columns.add("datasets", values)
            order = self.settings.pop("dataset_order", None)
            names = self._in_order_of_appearance(values) if order is None else _names(order)
        has_truth = bool(self.model.keys() & {"truth", "counts"})
        labelled = self.settings.pop("labelled", has_truth)
        if labelled is not False and not has_truth:
            raise refusal("labelled", "needs `truth`.")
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
            raise refusal(parameter, f"{quoted(name)} is not among `{source}`.{did_you_mean(name, known)}{choices}")
