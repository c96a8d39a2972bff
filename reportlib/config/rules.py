"""What must hold between keys. These read the raw mapping, so that they are reported along with all else."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from reportlib import limits
from reportlib.config.gates import parse_gate
from reportlib.config.values import as_list, as_number
from reportlib.config.yaml_text import Place
from reportlib.errors import did_you_mean, listed, quoted
from reportlib.metrics import band_scale

Problem = tuple[Place, str]
KINDS = ("score", "predicted", "scores", "counts")
COMBINATIONS = ({"score"}, {"predicted"}, {"scores"}, {"counts"}, {"score", "predicted"}, {"scores", "predicted"})


def broken_rules(raw: Mapping[str, Any]) -> Iterator[Problem]:
    listing = raw["models"] if isinstance(raw.get("models"), list | tuple) else []
    models: dict[Place, Mapping[str, Any]] = {
        ("models", index): model for index, model in enumerate(listing) if isinstance(model, Mapping)
    }
    if len(models) > limits.MODELS:
        yield ("models",), f"past the limit of {limits.MODELS} models. Split the config"
        return
    if not raw.get("models") and not raw.get("features"):
        yield (), "there is nothing to audit. Add `models`, each with a name and a score column, or `features`"
    if raw.get("features") and all("counts" in model for model in models.values()):
        yield from ((("features",), f"needs `{key}` at the top") for key in ("file", "truth") if key not in raw)
    names: list[str] = []
    for place, model in models.items():
        name = " ".join(str(model.get("name", place)).split())
        if name in names:
            yield (*place, "name"), f"two models are called {quoted(name)}. Give each its own name"
        names.append(name)
        yield from _of_model(place, model, raw)
    if "reference" in raw and " ".join(str(raw["reference"]).split()) not in names:
        yield ("reference",), f"no model is called {quoted(raw['reference'])}. The models are {listed(names)}"
    features = [str(name).casefold() for name in as_list(raw.get("features", []))]
    for name in as_list(raw.get("categorical", [])):
        if str(name).casefold() not in features:
            yield ("categorical",), f"{quoted(name)} is not among `features`.{did_you_mean(str(name), features)}"
    with suppress(ValueError):
        if 0 < as_number(raw.get("confidence", 0.95)) < 0.5:
            yield ("confidence",), "must be at least 0.5. For a 95% interval write 0.95"
    for owner, holder in [((), raw), *models.items()]:
        yield from _of_gates((*owner, "gates"), as_list(holder.get("gates", [])), raw)


def _of_model(place: Place, model: Mapping[str, Any], raw: Mapping[str, Any]) -> Iterator[Problem]:
    kinds = {kind for kind in KINDS if kind in model}
    if kinds not in COMBINATIONS:
        found = f"has {' and '.join(sorted(kinds))}" if kinds else "has no predictions"
        yield place, f"{found}. Give one of `score`, `predicted` (or both), `scores` or `counts`"
    elif "counts" in kinds:
        with suppress(ValueError, AttributeError):
            if not sum(map(as_number, model["counts"].values())):
                yield (*place, "counts"), "are all 0. Fill in the matrix"
        for key in sorted(model.keys() & {"file", "threshold", "where", "weight", "count", "cluster", "fold"}):
            yield (*place, key), "has no effect on a model given as `counts`. Remove it"
    else:
        for key, what in (("file", "the prediction file"), ("truth", "the column with the real class")):
            if key not in model and key not in raw:
                yield place, f"has no `{key}`. Name {what}, here or at the top"
        threshold = model.get("threshold")
        is_rule = isinstance(threshold, Mapping) or str(threshold).casefold() == "youden"
        classes = len(model["scores"]) if isinstance(model.get("scores"), Mapping) else None
        one_score = "score" in kinds or (classes == 2 and ("positive" in model or "positive" in raw))
        if threshold is not None and (not one_score or (is_rule and "predicted" in kinds)):
            yield (*place, "threshold"), "has no effect, as the classes come from `predicted` or `scores`. Remove it"
        if classes is not None and not 2 <= classes <= limits.CLASSES:
            yield (*place, "scores"), f"needs from 2 classes up to the limit of {limits.CLASSES}"


def _of_gates(place: Place, rules: list[Any], raw: Mapping[str, Any]) -> Iterator[Problem]:
    for index, rule in enumerate(rules):
        # A rule or a scale that does not parse is reported by the schema.
        with suppress(ValueError, AttributeError):
            gate = parse_gate(rule)
            needs = {"group": "groups", "gap": "groups", "change": "baseline"}.get(gate.scope)
            if needs and not raw.get(needs):
                yield (*place, index), f"{quoted(rule)} needs `{needs}` in the config"
            bands = band_scale({str(name): as_number(bound) for name, bound in (raw.get("bands") or {}).items()})
            if gate.metric == "band" and str(gate.limit).casefold() not in map(str.casefold, bands):
                yield (*place, index), f"{quoted(gate.limit)} is not a band. The bands are {listed(bands)}"
