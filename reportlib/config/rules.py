"""What must hold between keys, and for each model on each data set once the three levels of keys are laid together.

The rules read the raw mapping, so that they are reported along with all else. A value that is wrong in itself is passed
over here, since its own kind reports it.
"""

from collections.abc import Iterator, Mapping
from os import PathLike
from typing import NamedTuple

from reportlib import limits
from reportlib.config.gates import RULE_KEYS, Gate, parse_gate
from reportlib.config.patterns import DATASET, RELEASE, RUN, STAR, fits
from reportlib.config.presentation import as_bands
from reportlib.config.schema import COLUMN_KEYS
from reportlib.config.subsets import as_entries, name_key
from reportlib.config.thresholds import THRESHOLD_CHOICES, FromBaseline, OrdinalLevel, as_threshold
from reportlib.config.values import FALSE_WORDS, as_list
from reportlib.config.yaml_text import Place, Problem
from reportlib.errors import did_you_mean, listed, quoted
from reportlib.metrics import band_scale
from reportlib.stats.thresholds import Rule

KINDS = ("score", "predicted", "scores", "counts")
COMBINATIONS = ({"score"}, {"predicted"}, {"scores"}, {"counts"}, {"score", "predicted"}, {"scores", "predicted"})
USELESS_FOR_COUNTS = (*COLUMN_KEYS, "classes", "file", "followup", "labels", "score_type", "threshold", "where")
NOT_AT_A_HORIZON = ("abstain", "extract", "labels", "slices")
NEEDED_BY_GATE_SCOPE = {
    "group": "groups",
    "gap": "groups",
    "ratio": "groups",
    "change.group": "groups",
    "period": "time",
    "feature": "features",
}

Keys = Mapping[str, object]  # the top of a config, one data set or one model

NEEDED_FOR_ROWS = {"file": "the prediction file", "truth": "the column with the real class"}
NEEDS_PAIRING = (
    "needs `id`, the column that says which rows are the same case for every {each}, or `paired: true` if every {each} "
    "has them in the same order"
)


def broken_rules(top: Keys) -> Iterator[Problem]:
    """Each way in which the keys of a config do not fit together."""
    models, datasets = _models_in(top), _datasets_in(top)
    if len(models) > limits.MODELS:
        yield Problem(("models",), f"past the limit of {limits.MODELS} models. Split the config")
        return
    if len(datasets) > limits.DATASETS:
        yield Problem(("datasets",), f"past the limit of {limits.DATASETS} data sets. For periods, use `time`")
        return
    yield from _something_to_audit(top, datasets)
    yield from _names(top, models)
    for place, model in models.items():
        yield from _predictions(place, model, top, datasets)
    yield from _categorical(top)
    if top.get("reference_levels") and not top.get("groups"):
        yield Problem(("reference_levels",), "needs `groups` in the config")
    if RELEASE in str(top.get("baseline")) and "release" not in top:
        yield Problem(
            ("baseline",), f"{RELEASE} stands for the earlier releases, so it needs `release`: this one's name"
        )
    if datasets or not as_list(top.get("datasets", [])):  # or else they cannot be read, and what they supply is unknown
        yield from _grid_rules(top, datasets, models)
    for place, keys in [((), top), *datasets.items(), *models.items()]:
        yield from _threshold((*place, "threshold"), keys, top)
        for key in RULE_KEYS:
            for index, rule in enumerate(as_list(keys.get(key, []))):
                yield from _gate((*place, key, index), rule, top, len(datasets))


def _models_in(top: Keys) -> dict[Place, Keys]:
    models = top.get("models")
    if not isinstance(models, list | tuple):
        return {}
    return {("models", index): model for index, model in enumerate(models) if isinstance(model, Mapping)}


def _datasets_in(top: Keys) -> dict[Place, Keys]:
    try:
        entries = as_entries(top.get("datasets", []))
    except ValueError:
        return {}
    return {("datasets", index): entry for index, entry in enumerate(entries) if isinstance(entry, Mapping)}


def _something_to_audit(top: Keys, datasets: Mapping[Place, Keys]) -> Iterator[Problem]:
    if top.get("models", []) not in ([], ()):  # a blank has its own message
        return
    if not as_list(top.get("features", [])):
        yield Problem((), "there is nothing to audit. Add `models`, each with a name and a score column, or `features`")
        return
    for key in RULE_KEYS:
        if any(as_list(keys.get(key, [])) for keys in (top, *datasets.values())):
            yield Problem((key,), "has no model to judge. Add `models`, or remove the rules")


def _names(top: Keys, models: Mapping[Place, Keys]) -> Iterator[Problem]:
    names: list[str] = []
    for place, model in models.items():
        name = _as_printed(model.get("name", place))
        if name in names:
            yield Problem((*place, "name"), f"two models are called {quoted(name)}. Give each its own name")
        names.append(name)
    if "reference" in top and _as_printed(top["reference"]) not in names:
        yield Problem(("reference",), f"no model is called {quoted(top['reference'])}. The models are {listed(names)}")
    if top.get("margin") and "reference" not in top:
        yield Problem(("margin",), "needs `reference`, the model that the others must not fall short of")


def _as_printed(name: object) -> str:
    return " ".join(str(name).split())


def _predictions(place: Place, model: Keys, top: Keys, datasets: Mapping[Place, Keys]) -> Iterator[Problem]:
    kinds = {kind for kind in KINDS if kind in model}
    if kinds not in COMBINATIONS:
        found = f"has {' and '.join(sorted(kinds))}" if kinds else "has no predictions"
        yield Problem(place, f"{found}. Give one of `score`, `predicted` (or both), `scores` or `counts`")
    elif "counts" in kinds:
        for key in USELESS_FOR_COUNTS:
            if model.get(key) is not None:
                yield Problem((*place, key), "has no effect on a model given as `counts`. Remove it")
    elif (for_answers := [key for key in ("abstain", "extract") if model.get(key)]) and "predicted" not in kinds:
        yield Problem((*place, for_answers[0]), "has no effect on a model without `predicted`. Remove it")
    elif model.get("threshold") is not None:
        on_each_dataset = [{**top, **dataset, **model} for dataset in datasets.values() or [{}]]
        if not any(map(_uses_threshold, on_each_dataset)):
            yield Problem(
                (*place, "threshold"), "has no effect, as the classes come from `predicted` or `scores`. Remove it"
            )


def _threshold(place: Place, keys: Keys, top: Keys) -> Iterator[Problem]:
    threshold = _threshold_of(keys)
    if isinstance(threshold, FromBaseline) and "baseline" not in top:
        yield Problem(place, "needs `baseline` in the config: the report.json to take it from")
    if isinstance(threshold, OrdinalLevel) and not top.get("order"):
        advice = f"Write {THRESHOLD_CHOICES}. For a level of an ordinal score, list the levels in `order`"
        yield Problem(place, f"{quoted(threshold.name)} is not a threshold. {advice}")


def _categorical(top: Keys) -> Iterator[Problem]:
    columns = {str(name).casefold() for key in ("features", "slices") for name in as_list(top.get(key, []))}
    features = [str(name) for name in as_list(top.get("features", []))]
    for name in map(str, as_list(top.get("categorical", []))):
        # What a pattern stands for is known only once the file is read.
        if name.casefold() not in columns and STAR not in name and not any(fits(name, one) for one in features):
            hint = did_you_mean(name, columns)
            yield Problem(("categorical",), f"{quoted(name)} is not among `features` or `slices`.{hint}")


def _gate(place: Place, rule: object, top: Keys, datasets: int) -> Iterator[Problem]:
    try:
        gate = parse_gate(rule)
    except ValueError:
        return
    needed = NEEDED_BY_GATE_SCOPE.get(gate.scope)
    if needed and not top.get(needed):
        yield Problem(place, f"{quoted(rule)} needs `{needed}` in the config")
    levels = [top, *_datasets_in(top).values(), *_models_in(top).values()]
    if gate.scope == "pooled" and not any(keys.get("centre") for keys in levels):
        yield Problem(place, f"{quoted(rule)} needs `centre` in the config")
    if gate.is_on_change and not top.get("baseline") and not top.get("reference"):
        yield Problem(place, f"{quoted(rule)} needs `baseline` or `reference` in the config")
    if gate.is_on_change and top.get("baseline") and gate.bound != "value":
        advice = f"Remove .{gate.bound}, or list the earlier model as the `reference` in place of `baseline`"
        yield Problem(place, f"{quoted(rule)}: a change from a baseline has no interval. {advice}")
    if gate.is_against_first_dataset and datasets < 2:
        yield Problem(place, f"{quoted(rule)} needs two or more `datasets` in the config")
    if gate.metric == "band":
        yield from _band_gate(place, gate, top)


def _band_gate(place: Place, gate: Gate, top: Keys) -> Iterator[Problem]:
    try:
        bands = list(band_scale(as_bands(top["bands"]) if "bands" in top else None))
    except ValueError:
        return  # `bands` has a message of its own
    if not bands:
        advice = "Gate `auc`, or write `bands: null` for the usual scale"
        yield Problem(place, f"{quoted(gate.rule)} needs an AUC scale, which `bands` or the preset turns off. {advice}")
    elif str(gate.limit).casefold() not in map(str.casefold, bands):
        yield Problem(place, f"{quoted(gate.limit)} is not a band. The bands are {listed(bands)}")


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


def _grid_rules(top: Keys, datasets: Mapping[Place, Keys], models: Mapping[Place, Keys]) -> Iterator[Problem]:
    """Each way in which the top, the data sets and the models do not fit together."""
    with_rows = {place: model for place, model in models.items() if "counts" not in model}
    if datasets:
        for place in sorted(models.keys() - with_rows.keys()):
            yield Problem((*place, "counts"), "has no rows to divide into `datasets`. Give it a config of its own")
    yield from _datasets(top, datasets)
    cells = _cells(top, datasets, with_rows)
    is_labelled = any(cell.is_labelled for cell in cells)
    if as_list(top.get("slices", [])) and not (with_rows and is_labelled):
        yield Problem(("slices",), "needs a model with labelled rows, as it looks for those that the model gets wrong")
    has_features = bool(as_list(top.get("features", [])))
    if not with_rows and not has_features:
        return
    yield from _rows(cells)
    for cell in cells:
        yield from _runs_and_patterns(cell)
        yield from _followup(cell)
        yield from _centres(cell)
        yield from _tuning(cell, top.get("tune_on"), len(datasets))
    if has_features and not is_labelled:
        yield Problem(("features",), "needs labelled rows, as features are ranked by what they tell of the truth")


def _threshold_of(keys: Keys) -> float | Rule | FromBaseline | OrdinalLevel | None:
    """The threshold, if there is one that can be read."""
    try:
        return as_threshold(keys.get("threshold"))
    except ValueError:
        return None


def _uses_threshold(keys: Keys) -> bool:
    """Beside `predicted`, a number says where the labels were cut, but a rule would have nothing to pick."""
    if isinstance(_threshold_of(keys), Rule) and "predicted" in keys:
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
    if keys.get("reader") is not None and (keys.get("run") is not None or RUN in name):
        yield Problem(cell.place_of("reader"), "cannot be combined with runs. Make one of them null for this model")
    has_id = keys.get("id") is not None and as_list(keys["id"])
    if has_id or str(keys.get("paired", False)).casefold() not in (*FALSE_WORDS, "none"):
        return
    for key in ("run", "reader"):
        if keys.get(key) is not None:
            yield Problem(cell.place_of(key), NEEDS_PAIRING.format(each=key))
    if RUN in name:
        yield Problem(cell.place_of("file"), f"{RUN} {NEEDS_PAIRING.format(each='run')}")


def _followup(cell: RawCell) -> Iterator[Problem]:
    keys = cell.keys
    if keys.get("followup") is None or not cell.is_labelled:
        return
    clashes = [f"`{key}`" for key in NOT_AT_A_HORIZON if keys.get(key)]
    clashes += ["`disclosure: strict`"] if keys.get("disclosure") == "strict" else []
    clashes += ["several raters"] if len(as_list(keys.get("truth", []))) > 1 else []
    if clashes:
        yield Problem(cell.place_of("followup"), f"cannot be combined with {' or '.join(clashes)}. Remove one")


def _centres(cell: RawCell) -> Iterator[Problem]:
    centre, cluster = cell.keys.get("centre"), cell.keys.get("cluster")
    if centre is not None and name_key(centre) == name_key(cluster):
        advice = "Remove `cluster`: the pooled results allow for the centres"
        yield Problem(cell.place_of("centre"), f"is also the `cluster`, so no centre would have an interval. {advice}")


def _tuning(cell: RawCell, tune_on: object, datasets: int) -> Iterator[Problem]:
    rule = _threshold_of(cell.keys)
    if not isinstance(rule, Rule) or not _uses_threshold(cell.keys):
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
