"""The file that `classes` names: one class a line, or JSON."""

import hashlib
import json
from pathlib import Path

from reportlib import limits
from reportlib.config.classes import as_classes
from reportlib.config.load import Plan
from reportlib.data.queries import Settings
from reportlib.errors import InputError
from reportlib.results.provenance import Input

JSON_FORMS = 'Write a list, or a mapping between positions and classes such as {"0": "cat", "1": "dog"}.'


class ClassLists:
    """Reads each file of classes once."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._read: dict[str, tuple[list[str], Input]] = {}

    @property
    def inputs(self) -> list[Input]:
        """The digests of the files that were read."""
        return list(dict.fromkeys(digest for _, digest in self._read.values()))

    def filled_in(self, settings: Settings) -> Settings:
        """The settings with a list in place of a file's name."""
        name = settings.classes
        if not isinstance(name, str):
            return settings
        if name not in self._read:
            self._read[name] = _read_classes(self._plan.locate(name), name)
        return settings.model_copy(update={"classes": self._read[name][0]})


def _read_classes(path: Path, name: str) -> tuple[list[str], Input]:
    """The classes in their order, and the file's digest. `name` is how the config writes the path."""
    try:
        with path.open("rb") as file:
            content = file.read(limits.CONFIG_BYTES + 1)
        limits.enforce(len(content), limits.CONFIG_BYTES, name, "bytes in a list of classes", "Is this a data file?")
        text = content.decode("utf-8-sig")
        classes = as_classes(_from_json(text) if path.suffix.lower() == ".json" else text.strip().splitlines())
    except OSError as error:
        advice = "`classes` is a file of classes, or a list in brackets such as [cat, dog]."
        raise InputError(f"{name}: cannot be read: {error.strerror}. {advice}") from None
    except UnicodeDecodeError:
        raise InputError(f"{name}: this is not UTF-8 text. Save it with the encoding UTF-8.") from None
    except (json.JSONDecodeError, RecursionError):
        raise InputError(f"{name}: this is not valid JSON. {JSON_FORMS}") from None
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{name}: as a list of classes, this file or an entry of it {error}.") from None
    return [entry.strip() for entry in classes], Input(path.name, hashlib.sha256(content).hexdigest())


def _from_json(text: str) -> list[object]:
    """A list; Hugging Face's id2label, alone or in its config.json; or the reverse, as torchvision's class_to_idx."""
    content = json.loads(text)
    if isinstance(content, list):
        return content
    if isinstance(content, dict):
        mapping = content["id2label"] if isinstance(content.get("id2label"), dict) else content
        positions = [str(position) for position in range(len(mapping))]
        reverse = {str(position): name for name, position in mapping.items()}
        # The reverse is tried first, since its classes may be digits too.
        for class_at in (reverse, mapping) if all(type(value) is int for value in mapping.values()) else (mapping,):
            if class_at.keys() == set(positions):
                return [class_at[position] for position in positions]
    raise ValueError(f"has no order. {JSON_FORMS.removesuffix('.')}")
