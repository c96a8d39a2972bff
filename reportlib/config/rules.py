"""What must hold between keys. These read the raw mapping, so that they are reported along with all else.

A value that is wrong in itself is passed over here, since its own kind reports it.
"""

from collections.abc import Iterator, Mapping

from reportlib import limits
from reportlib.config.datasets import as_entries
from reportlib.config.gates import Gate, parse_gate
from reportlib.config.grid_rules import Keys, broken_grid_rules, threshold_of, uses_threshold
from reportlib.config.presentation import as_bands
from reportlib.config.thresholds import FROM_BASELINE, THRESHOLD_CHOICES, OrdinalLevel
from reportlib.config.values import as_list
from reportlib.config.yaml_text import Place, Problem
from reportlib.errors import did_you_mean, listed, quoted
from reportlib.metrics import band_scale

KINDS = ("score", "predicted", "scores", "counts")
COMBINATIONS = ({"score"}, {"predicted"}, {"scores"}, {"counts"}, {"score", "predicted"}, {"scores", "predicted"})
USELESS_FOR_COUNTS = (
    "classes",
    "cluster",
    "count",
    "file",
    "fold",
    "labels",
    "run",
    "score_type",
    "threshold",
    "weight",
    "where",
)
NEEDED_BY_GATE_SCOPE = {"group": "groups", "gap": "groups", "ratio": "groups", "change": "baseline", "period": "time"}


def broken_rules(top: Keys) -> Iterator[Problem]:
    """Each way in which the keys of a config do not fit together."""
    models, datasets = _models_in(top), _datasets_in(top)
    if len(models) > limits.MODELS:
        yield Problem(("models",), f"past the limit of {limits.MODELS} models. Split the config")
        return
    if len(datasets) > limits.DATASETS:
        yield Problem(("datasets",), f"past the limit of {limits.DATASETS} data sets. For periods, use `time`")
        return
    yield from _something_to_audit(top)
    yield from _names(top, models)
    for place, model in models.items():
        yield from _predictions(place, model, top, datasets)
    yield from _categorical(top)
    if top.get("reference_levels") and not top.get("groups"):
        yield Problem(("reference_levels",), "needs `groups` in the config")
    if datasets or not _has_datasets(top):  # or else they cannot be read, and nobody knows what they would supply
        yield from broken_grid_rules(top, datasets, models)
    for place, keys in [((), top), *datasets.items(), *models.items()]:
        yield from _threshold((*place, "threshold"), keys, top)
        for index, rule in enumerate(as_list(keys.get("gates", []))):
            yield from _gate((*place, "gates", index), rule, top, len(datasets))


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


def _has_datasets(top: Keys) -> bool:
    return bool(as_list(top.get("datasets", [])))


def _something_to_audit(top: Keys) -> Iterator[Problem]:
    if not top.get("models") and not as_list(top.get("features", [])):
        yield Problem((), "there is nothing to audit. Add `models`, each with a name and a score column, or `features`")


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
    elif model.get("abstain") not in (None, []) and "predicted" not in kinds:
        yield Problem((*place, "abstain"), "has no effect on a model without `predicted`. Remove it")
    elif model.get("threshold") is not None:
        on_each_dataset = [{**top, **dataset, **model} for dataset in datasets.values() or [{}]]
        if not any(map(uses_threshold, on_each_dataset)):
            yield Problem(
                (*place, "threshold"), "has no effect, as the classes come from `predicted` or `scores`. Remove it"
            )


def _threshold(place: Place, keys: Keys, top: Keys) -> Iterator[Problem]:
    threshold = threshold_of(keys)
    if threshold is FROM_BASELINE and "baseline" not in top:
        yield Problem(place, "needs `baseline` in the config: the report.json to take it from")
    if isinstance(threshold, OrdinalLevel) and not top.get("order"):
        advice = f"Write {THRESHOLD_CHOICES}. For a level of an ordinal score, list the levels in `order`"
        yield Problem(place, f"{quoted(threshold.name)} is not a threshold. {advice}")


def _categorical(top: Keys) -> Iterator[Problem]:
    columns = {str(name).casefold() for key in ("features", "slices") for name in as_list(top.get(key, []))}
    for name in map(str, as_list(top.get("categorical", []))):
        if name.casefold() not in columns:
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
