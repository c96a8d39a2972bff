"""Keys that are written but given no value: `null` or `~` in YAML, and None from Python."""

from collections.abc import Collection, Mapping

from reportlib.config.schema import Config, Dataset, Inherited, Model, Shared
from reportlib.config.yaml_text import Null

# These expect a label, and null is a label like any other.
LABEL_KEYS = ("positive", "negative", "keep_labels")
# A model cannot do without the first two, and its conditions only ever add to those at the top.
ALWAYS_INHERITED = ("file", "truth", "where")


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
    for key, field in Inherited.model_fields.items():
        is_null = isinstance(entry.get(key), Null) and key not in given
        if is_null and key in inherited and key not in ALWAYS_INHERITED:
            given[key] = field.get_default()
    return given


def _given(keys: Mapping[str, object], holder: type[Shared]) -> dict[str, object]:
    optional = {key for key, field in holder.model_fields.items() if not field.is_required()}
    nullable = optional.difference(LABEL_KEYS)
    given = {}
    for key, value in keys.items():
        if value is None or (isinstance(value, Null) and key in nullable):
            continue
        given[key] = value
    return given
