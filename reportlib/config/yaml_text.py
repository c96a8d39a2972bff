"""YAML to dicts, lists and text, with the line of each. No scalar is given a type here, so `no` stays `no`."""

from typing import Any

import yaml

from reportlib import limits
from reportlib.errors import InputError, quoted

Place = tuple[str | int, ...]


class Parsed:
    def __init__(self, content: bytes, name: str) -> None:
        self.name = name
        self.lines: dict[Place, int] = {}
        self.problems: list[tuple[Place, str]] = []
        self._values = 0
        try:
            self._check_depth(content)
            root = yaml.compose(content, Loader=yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            start = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
            raise InputError(
                f"{name}, line {line}: this is not valid YAML: {error.problem}{start}. Indent with spaces, "
                "and put single quotes around text that holds a colon or a backslash."
            ) from None
        except InputError:
            raise
        except (yaml.YAMLError, ValueError, OverflowError):
            raise InputError(
                f"{name}: this is not plain UTF-8 text. Save the config with the encoding UTF-8."
            ) from None
        self.data = {} if root is None else self._convert(root, ())

    def _check_depth(self, content: bytes) -> None:
        depth = 0
        for count, event in enumerate(yaml.parse(content, Loader=yaml.BaseLoader)):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            self._enforce(depth, count // 2)

    def _enforce(self, depth: int, values: int) -> None:
        limits.enforce(depth, limits.YAML_DEPTH, self.name, "levels of nesting", "Does an alias refer to itself?")
        limits.enforce(values, limits.YAML_VALUES, self.name, "values, with aliases expanded", "Split the config.")

    def _convert(self, node: yaml.Node, place: Place, merges: int = 0) -> Any:
        self._values += 1
        self._enforce(len(place) + merges, self._values)
        self.lines.setdefault(place, node.start_mark.line + 1)
        if isinstance(node, yaml.ScalarNode):
            return node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins "\ud83d\ude00"
        if isinstance(node, yaml.SequenceNode):
            return [self._convert(item, (*place, index), merges) for index, item in enumerate(node.value)]
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key_node, value in node.value:
            key = key_node.value if isinstance(key_node, yaml.ScalarNode) else "?"
            if key == "<<":
                for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(source, yaml.MappingNode):
                        raise InputError(f"{self.name}, line {key_node.start_mark.line + 1}: << needs a mapping.")
                    merged = self._convert(source, place, merges + 1) | merged
                continue
            if key in own:
                first = self.lines[*place, key]
                self.problems.append(((*place, key), f"the key {quoted(key)} is already set on line {first}. Keep one"))
            self.lines[*place, key] = key_node.start_mark.line + 1
            own[key] = self._convert(value, (*place, key), merges)
        return merged | own
