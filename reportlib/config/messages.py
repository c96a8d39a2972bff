"""The problems of a config as sentences, each with its line and its key."""

from collections.abc import Mapping

from pydantic_core import ErrorDetails

from reportlib.config.classes import CELLS
from reportlib.config.schema import Config, Dataset, Model
from reportlib.config.yaml_text import Place, Problem
from reportlib.errors import InputError, did_you_mean, listed, quoted


def about_option(problem: Problem) -> str:
    """The problem for someone who passed the key as an option, and wrote no config."""
    place, text = problem
    names = _keys_in(tuple(step for step in place if step != "models"))
    sentence = text.replace(" in the config", "").replace("the config has none", "there are none")
    return f"{', '.join(names)}: {_with_full_stop(sentence)}"


def _keys_in(place: Place) -> list[str]:
    """The keys on the way to a value, without list positions or the step by which pydantic points at a key."""
    return [f"`{step}`" for step in place if isinstance(step, str) and step not in ("", "[key]")]


def _with_full_stop(text: str) -> str:
    return text if text.endswith(("?", ".")) else f"{text}."


def refusal(problems: list[Problem], raw: Mapping[str, object], name: str, lines: Mapping[Place, int]) -> InputError:
    """One error for all the problems, in the order of their lines."""
    messages = []
    for place, text in sorted(problems, key=lambda problem: _line_of(problem.place, lines)):
        line = _line_of(place, lines)
        location = f"{name}, line {line}" if line else name
        messages.append(f"{location}: {_subject(place, raw)}{_with_full_stop(text)}")
    return InputError(*messages)


def _line_of(place: Place, lines: Mapping[Place, int]) -> int:
    """The line of the value, or of the nearest one that holds it; 0 if there is none."""
    for length in range(len(place), 0, -1):
        if place[:length] in lines:
            return lines[place[:length]]
    return 0


def _subject(place: Place, raw: Mapping[str, object]) -> str:
    """The start of a message, such as "model 'Forest', `threshold`: "."""
    words = _keys_in(place)
    match place:
        case ("models" | "datasets" as key, int(index), *_):
            entries = raw[key]
            if isinstance(entries, list | tuple):
                entry = entries[index]
                name = entry.get("name") if isinstance(entry, Mapping) else None
                noun = "model" if key == "models" else "data set"
                words[0] = f"{noun} {quoted(name) if name else index + 1}"
    return ", ".join(words) + ": " if words else ""


def explain(error: ErrorDetails) -> str:
    place, given = error["loc"], error["input"]
    if error["type"] == "extra_forbidden":
        return _explain_unknown_key(place)
    if error["type"] == "missing":
        return "is missing. Add it"
    if isinstance(given, str) and not given.strip() and "delimiter" not in place:
        return "is blank. Fill it in or remove it"
    match error["type"]:
        case "value_error":
            return str(error["ctx"]["error"])
        case "literal_error":
            return f"{quoted(given)} is not a choice. Write {error['ctx']['expected']}"
        case "bool_parsing" | "bool_type":
            return f"{quoted(given)} must be true or false"
        case "list_type":
            return "must be a list. Start each item on a line with `- `, or write [a, b]"
        case "dict_type" | "model_type":
            return "must be made of `key: value` pairs, with a space after each colon"
    return error["msg"].replace(" after validation", "")


def _explain_unknown_key(place: Place) -> str:
    key = str(place[-1])
    if key in Config.model_fields and key in Model.model_fields and "counts" not in place:
        return "unknown key. It belongs at the top or in a model."
    if key in Config.model_fields and key not in Model.model_fields:
        return "unknown key. It belongs at the top."
    if key in Model.model_fields and key not in Config.model_fields:
        return "unknown key. It belongs in a model."
    if "counts" in place[:-1]:
        return "unknown key." + (did_you_mean(key, CELLS) or f" The keys here are {listed(CELLS)}")
    if place[0] == "datasets":
        keys = Dataset.model_fields
    elif len(place) > 1:
        keys = Model.model_fields
    else:
        keys = Config.model_fields
    if suggestion := did_you_mean(key, keys):
        return f"unknown key.{suggestion}"
    return "unknown key. Remove it, or find the one that you mean in the manual or in `reportlib schema`"
