"""Keys that are written but given no value: `null` or `~` in YAML, and None from Python."""

from collections.abc import Mapping

from reportlib.config.schema import Config, Model, Shared
from reportlib.config.yaml_text import Null

# These expect a label, and null is a label like any other.
LABEL_KEYS = ("positive", "negative", "keep_labels")
# A model cannot do without the first two, and its conditions only ever add to those at the top.
ALWAYS_INHERITED = ("file", "truth", "where")


def without_unset(raw: Mapping[str, object]) -> dict[str, object]:
    """The config without its unset keys. A model's null that switches off a default becomes the built-in value."""
    top = _given(raw, Config)
    models = top.get("models")
    if isinstance(models, list | tuple):
        top["models"] = [_of_model(model, top) if isinstance(model, Mapping) else model for model in models]
    return top


def _of_model(model: Mapping[str, object], top: Mapping[str, object]) -> dict[str, object]:
    given = _given(model, Model)
    for key, field in Shared.model_fields.items():
        is_null = isinstance(model.get(key), Null) and key not in given
        if is_null and key in top and key not in ALWAYS_INHERITED:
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
