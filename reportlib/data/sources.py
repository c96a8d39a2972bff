"""Read each input once, with every column that any model wants from it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportlib.conditions import OneOf
from reportlib.config.load import Plan
from reportlib.config.schema import Model, Shared
from reportlib.data import readers
from reportlib.data.names import is_listed, label_key, normalised
from reportlib.data.readers import frames
from reportlib.data.readers.digests import read_with_digest
from reportlib.data.table import InputTable, ReadRequest


@dataclass(frozen=True)
class Input:
    name: str  # without folders, which could tell of the user or the machine
    sha256: str


def shared_columns(plan: Plan, model: Model) -> list[str]:
    """Those that come from the model's file or, failing that, from the top-level one."""
    grouped = [column for breakdown in plan.config.groups for column, _ in breakdown]
    names = [model.truth, model.weight, model.count, model.cluster, model.fold, *grouped, *model.where]
    return [name for name in dict.fromkeys(names) if name]


class Sources:
    def __init__(self, plan: Plan, models: Sequence[Model], digests: bool = True) -> None:
        self.plan = plan
        self._requests: dict[Hashable, tuple[Any, ReadRequest]] = {}
        self._keep = _named_labels(plan, models)
        as_text: set[str] = {name for name in plan.config.features if is_listed(name, plan.config.categorical)}
        as_text |= {column for breakdown in plan.config.groups for column, cuts in breakdown if not cuts}
        for model in models:
            as_text |= {name for name in (model.truth, model.predicted, model.cluster, model.fold) if name}
            as_text |= {*model.where, *(model.id or ())}
            shared = [*shared_columns(plan, model), *plan.config.features]
            self._want(model, [*shared, *model.score_columns, model.predicted, *(model.id or ())])
            if plan.config.file is not None:
                self._want(plan.config, [*shared, *(plan.config.id or model.id or ())])
        self._tables: dict[Hashable, InputTable] = {}
        self.inputs: list[Input] = []
        for key, (source, request) in self._requests.items():
            request.numbers = (request.columns or set()) - as_text
            request.counts = {model.count for model in models if model.count}
            self._tables[key] = self._read(source, request, digests)

    def table(self, settings: Shared) -> InputTable:
        return self._tables[self._key(settings)]

    def _key(self, settings: Shared) -> Hashable:
        if not isinstance(settings.file, str):
            return id(settings.file)
        path = self.plan.locate(settings.file)
        place = path.resolve() if path.exists() else path
        return place, normalised(settings.sheet or ""), settings.delimiter, settings.encoding, settings.decimal

    def _want(self, settings: Shared, columns: Sequence[str | None]) -> None:
        key, file = self._key(settings), settings.file
        if key not in self._requests:
            frames_so_far = sum(not isinstance(source, Path) for source, _ in self._requests.values())
            name = file if isinstance(file, str) else f"data frame {frames_so_far + 1}" if frames_so_far else "data"
            options = settings.sheet, settings.delimiter, settings.encoding, settings.decimal
            source = self.plan.locate(file) if isinstance(file, str) else file
            self._requests[key] = source, ReadRequest(name, set(), set(), *options, self._keep)
        wanted = self._requests[key][1].columns
        assert wanted is not None
        wanted.update(filter(None, columns))

    def _read(self, source: Any, request: ReadRequest, digest: bool) -> InputTable:
        if not isinstance(source, Path):
            table = frames.read(source, request)
            if digest:
                self.inputs.append(Input(request.name, frames.sha256(table)))
            return table
        if not digest or not (source.is_file() or source.is_dir()):
            return readers.read(source, request)
        table, sha256 = read_with_digest(source, request)
        if (entry := Input(source.name, sha256)) not in self.inputs:
            self.inputs.append(entry)
        return table


def _named_labels(plan: Plan, models: Sequence[Model]) -> dict[str | None, set[str]]:
    named: dict[str | None, set[str]] = {None: set(map(label_key, plan.config.keep_labels))}
    for model in models:
        classes = [model.positive or "", *(model.negative or ()), *(model.scores or ())]
        listed = [(wanted.column, wanted.values) for wanted in model.conditions if isinstance(wanted, OneOf)]
        for column, labels in (*listed, (model.truth, classes), (model.predicted, classes)):
            if column:
                named.setdefault(column, set()).update(map(label_key, labels))
    return named
