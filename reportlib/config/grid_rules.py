"""What must hold for each model on each data set, once the keys of all three levels are laid together.

Like those in `rules.py`, these read the raw mapping.
"""

from collections.abc import Iterator, Mapping
from os import PathLike
from typing import NamedTuple

from reportlib.config.datasets import name_key
from reportlib.config.patterns import DATASET, RUN
from reportlib.config.thresholds import FromBaseline, OrdinalLevel, as_threshold
from reportlib.config.values import FALSE_WORDS, as_list
from reportlib.config.yaml_text import Place, Problem
from reportlib.errors import did_you_mean, listed, quoted
from reportlib.stats.thresholds import Rule

Keys = Mapping[str, object]  # the top of a config, one data set or one model

NEEDED_FOR_ROWS = {"file": "the prediction file", "truth": "the column with the real class"}


class RawCell(NamedTuple):
    """One model on one data set. A config may have no data sets, or no models."""

    levels: dict[Place, Keys]  # from the most general to the most particular
    dataset: str | None
    model: Place | None

    @property
    def keys(self) -> Keys:
        """Each key, from the most particular level that has it."""
        return {key: value for level in self.levels.values() for key, value in level.items()}

    @property
    def is_labelled(self) -> bool:
        return str(self.keys.get("labelled")).casefold() not in FALSE_WORDS

    def place_of(self, key: str) -> Place:
        """Where the value that holds is written."""
        return next((*place, key) for place, level in reversed(self.levels.items()) if key in level)


def broken_grid_rules(top: Keys, datasets: Mapping[Place, Keys], models: Mapping[Place, Keys]) -> Iterator[Problem]:
    """Each way in which the top, the data sets and the models do not fit together."""
    with_rows = {place: model for place, model in models.items() if "counts" not in model}
    if datasets:
        for place in sorted(models.keys() - with_rows.keys()):
            yield Problem((*place, "counts"), "has no rows to divide into `datasets`. Give it a config of its own")
    yield from _datasets(top, datasets)
    yield from _slices(top, datasets, with_rows)
    has_features = bool(as_list(top.get("features", [])))
    if not with_rows and not has_features:
        return
    cells = _cells(top, datasets, with_rows)
    yield from _rows(cells)
    for cell in cells:
        yield from _runs_and_patterns(cell)
        yield from _tuning(cell, top.get("tune_on"), len(datasets))
    if has_features and not any(cell.is_labelled for cell in cells):
        yield Problem(("features",), "needs labelled rows, as features are ranked by what they tell of the truth")


def _slices(top: Keys, datasets: Mapping[Place, Keys], with_rows: Mapping[Place, Keys]) -> Iterator[Problem]:
    cells = _cells(top, datasets, with_rows) if with_rows else []
    if as_list(top.get("slices", [])) and not any(cell.is_labelled for cell in cells):
        yield Problem(("slices",), "needs a model with labelled rows, as it looks for those that the model gets wrong")


def threshold_of(keys: Keys) -> float | Rule | FromBaseline | OrdinalLevel | None:
    """The threshold, if there is one that can be read."""
    try:
        return as_threshold(keys.get("threshold"))
    except ValueError:
        return None


def uses_threshold(keys: Keys) -> bool:
    """Beside `predicted`, a number says where the labels were cut, but a rule would have nothing to pick."""
    if isinstance(threshold_of(keys), Rule) and "predicted" in keys:
        return False
    scores = keys.get("scores")
    if isinstance(scores, Mapping):
        return len(scores) == 2
    return "score" in keys or "scores" in keys  # only the file says how many classes a vector has


def _cells(top: Keys, datasets: Mapping[Place, Keys], models: Mapping[Place, Keys]) -> list[RawCell]:
    bases = [RawCell({(): top, place: keys}, str(keys.get("name")), None) for place, keys in datasets.items()]
    bases = bases or [RawCell({(): top}, None, None)]
    if not models:
        return bases
    return [
        RawCell({**base.levels, place: keys}, base.dataset, place) for base in bases for place, keys in models.items()
    ]


def _datasets(top: Keys, datasets: Mapping[Place, Keys]) -> Iterator[Problem]:
    names: dict[str, str] = {}
    for place, dataset in datasets.items():
        name = str(dataset.get("name", place))
        if name_key(name) in names:
            yield Problem((*place, "name"), f"two data sets are called {quoted(name)}. Give each its own name")
        names[name_key(name)] = name
        if "threshold" in dataset:
            yield Problem((*place, "threshold"), "is held across data sets. Move it to the top or into a model")
    if "tune_on" not in top:
        return
    wanted = str(top["tune_on"])
    if not datasets:
        yield Problem(("tune_on",), f"{quoted(wanted)} must name one of `datasets`, and the config has none")
    elif name_key(wanted) not in names:
        hint = did_you_mean(wanted, names.values())
        known = listed(names.values())
        yield Problem(("tune_on",), f"no data set is called {quoted(wanted)}.{hint} The data sets are {known}")


def _rows(cells: list[RawCell]) -> Iterator[Problem]:
    """A model that lacks a key on several data sets is told so once."""
    lacking: dict[tuple[Place | None, str], list[str]] = {}
    for cell in cells:
        needed = NEEDED_FOR_ROWS if cell.is_labelled else ["file"]
        for key in needed:
            if key not in cell.keys:
                datasets = lacking.setdefault((cell.model, key), [])
                datasets += [cell.dataset] if cell.dataset else []
    for (model, key), datasets in lacking.items():
        meaning = NEEDED_FOR_ROWS[key]
        if model and datasets:
            yield Problem(model, f"has no `{key}` for {listed(datasets)}. Name {meaning}, here, there or at the top")
        elif model:
            yield Problem(model, f"has no `{key}`. Name {meaning}, here or at the top")
        elif datasets:
            yield Problem(("features",), f"needs `{key}` at the top, or in {listed(datasets)}")
        else:
            yield Problem(("features",), f"needs `{key}` at the top")


def _runs_and_patterns(cell: RawCell) -> Iterator[Problem]:
    keys = cell.keys
    file = keys.get("file")
    name = str(file) if isinstance(file, str | PathLike) else ""
    if DATASET in name and cell.dataset is None:
        yield Problem(cell.place_of("file"), f"{DATASET} stands for a data set's name, so it needs `datasets`")
    if keys.get("id") is not None and as_list(keys["id"]):
        return
    advice = "needs `id`, the column that says which rows are the same case in every run"
    if keys.get("run") is not None:
        yield Problem(cell.place_of("run"), advice)
    if RUN in name:
        yield Problem(cell.place_of("file"), f"{RUN} {advice}")


def _tuning(cell: RawCell, tune_on: object, datasets: int) -> Iterator[Problem]:
    rule = threshold_of(cell.keys)
    if not isinstance(rule, Rule) or not uses_threshold(cell.keys):
        return
    can_be_fitted = cell.is_labelled or rule.kind == "top"
    advice = "Write a number or {top: 0.05} as the threshold"
    if datasets > 1 and tune_on is None:
        yield Problem(
            cell.place_of("threshold"),
            "a rule is fitted on one data set and held on the others. Name that data set in `tune_on`",
        )
    elif datasets <= 1 and not can_be_fitted:
        yield Problem(cell.place_of("threshold"), f"this rule needs labelled rows to be fitted on. {advice}")
    elif name_key(tune_on) == name_key(cell.dataset) and not can_be_fitted:
        yield Problem(
            ("tune_on",), f"{quoted(tune_on)} is not labelled, so the rule cannot be fitted on it. Name one that is"
        )
