"""Read each input once, with every column that any query wants from it."""

from bisect import bisect_right
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from reportlib import limits
from reportlib.conditions import OneOf
from reportlib.config.load import Plan
from reportlib.config.patterns import FileMatch
from reportlib.config.schema import Config, Model, Shared
from reportlib.data.columns import levels_in_order
from reportlib.data.names import is_listed, is_pattern, label_key, normalised
from reportlib.data.queries import Query
from reportlib.data.readers import frames
from reportlib.data.readers.files import read_table, read_with_digest
from reportlib.data.readers.parts import stacked_as_text, stacked_column
from reportlib.data.table import InputTable, ReadRequest
from reportlib.errors import InputError
from reportlib.results.provenance import Input


class Given(NamedTuple):
    """Columns in memory that stand as a model's `file`, and get no digest."""

    name: str  # for messages
    columns: frames.Frame


class Sources:
    """The tables of a study, and the digests of the files that they came from."""

    def __init__(self, plan: Plan, queries: Sequence[Query], digests: bool, more_columns: Sequence[str]) -> None:
        self._plan, self._digests = plan, digests
        self.inputs: list[Input] = []
        self._keys: dict[Hashable, Hashable] = {}

        wanted: dict[Hashable, tuple[Shared, set[str]]] = {}
        for query in queries:
            shared = {*query.shared_columns, *plan.config.features}
            for settings in filter(None, (query.settings, query.base)):
                _, columns = wanted.setdefault(self._key(settings), (settings, set()))
                columns.update(shared, settings.id or query.settings.id or (), filter(None, [settings.run]))
                columns.update(query.prediction_columns if settings is query.settings else ())

        text_columns = _text_columns(plan.config, queries)
        self._named_labels: dict[str | None, set[str]] = {None: set(map(label_key, plan.config.keep_labels))}
        self._vouch_for_named(plan.config, queries)
        self._tables: dict[Hashable, InputTable] = {}
        self._frames = 0
        for key, (settings, columns) in wanted.items():
            column_patterns = set(filter(is_pattern, columns))
            request = ReadRequest(
                name=self._name(settings),
                columns=(columns - column_patterns) | set(more_columns),
                patterns=column_patterns,
                numbers=columns - column_patterns - text_columns,
                sheet=settings.sheet,
                records=settings.records,
                delimiter=settings.delimiter,
                encoding=settings.encoding,
                decimal=settings.decimal,
                named_labels=self._named_labels,
                counts={query.settings.count for query in queries if query.settings.count},
            )
            self._tables[key] = self._read(settings, request)

    def table(self, settings: Shared) -> InputTable:
        return self._tables[self._key(settings)]

    def tables_of(self, query: Query) -> list[InputTable]:
        """The query's own table, and then the top-level file's if that is another."""
        return list(dict.fromkeys(self.table(settings) for settings in (query.settings, query.base) if settings))

    def vouch_for(self, labels: Iterable[str], columns: Iterable[str | None]) -> None:
        """Say that these labels are real in these columns, even if spelled NA, as the config would by naming them."""
        keys = set(map(label_key, labels))
        for column in filter(None, columns):
            self._named_labels.setdefault(column, set()).update(keys)

    def _vouch_for_named(self, config: Config, queries: Sequence[Query]) -> None:
        for breakdown in config.groups:
            for column, _ in breakdown:
                self.vouch_for(levels_in_order(column, config.order), [column])
        for settings in (query.settings for query in queries):
            classes = [*(settings.positive or ()), *(settings.negative or ()), *(settings.classes or ())]
            columns = [settings.truth, *settings.columns_of(settings.truth)]
            if isinstance(settings, Model):
                columns += settings.columns_of(settings.predicted)
                classes += settings.scores if isinstance(settings.scores, dict) else ()
                self.vouch_for(settings.labels or (), [settings.truth, settings.predicted])
                self.vouch_for(levels_in_order(settings.score or "", config.order), [settings.score])
            self.vouch_for(classes, columns)
            for condition in settings.conditions:
                if isinstance(condition, OneOf):
                    self.vouch_for(condition.values, [condition.column])

    def _key(self, settings: Shared) -> Hashable:
        """Two spellings of one path have one key."""
        if not isinstance(settings.file, str):
            return id(settings.file)
        if settings.file not in self._keys:
            path = self._plan.locate(settings.file)
            self._keys[settings.file] = path.resolve() if path.exists() else path
        options = normalised(settings.sheet or ""), settings.delimiter, settings.encoding, settings.decimal
        return self._keys[settings.file], settings.records, options

    def _name(self, settings: Shared) -> str:
        if isinstance(settings.file, Given):
            return settings.file.name
        if isinstance(settings.file, str):
            return settings.file
        self._frames += 1
        return "data" if self._frames == 1 else f"data frame {self._frames}"

    def _read(self, settings: Shared, request: ReadRequest) -> InputTable:
        if isinstance(settings.file, Given):
            return frames.read(settings.file.columns, request)
        if not isinstance(settings.file, str):
            table = frames.read(settings.file, request)
            if self._digests:
                self.inputs.append(Input(request.name, frames.sha256(table)))
            return table
        matches = self._plan.matches(settings.file)
        if not matches:
            raise InputError(f"{request.name}: no file matches this pattern. Paths are relative to the config.")
        if not matches[0].values:
            return self._read_file(matches[0].path, request, settings)
        limits.enforce(len(matches), limits.MATCHED_FILES, request.name, "files for one pattern", "Stack them first.")
        tables = []
        for number, match in enumerate(matches, 1):
            # A fold may be one person, and so is not named.
            part = f"file {number} of {len(matches)}" if "fold" in match.values else f"run {match.values['run']}"
            tables.append(self._read_file(match.path, replace(request, name=match.name), settings, part))
        return _stacked(request, matches, tables)

    def _read_file(self, path: Path, request: ReadRequest, settings: Shared, part: str | None = None) -> InputTable:
        if not self._digests or not (path.is_file() or path.is_dir()):
            return read_table(path, request)
        table, sha256 = read_with_digest(path, request)
        if not any((known.name, known.sha256) == (path.name, sha256) for known in self.inputs):
            cells = [cell for cell in self._plan.cells if self._key(settings) == self._key(cell.model)]
            models = tuple(dict.fromkeys(cell.model.name for cell in cells))
            datasets = tuple(dict.fromkeys(cell.dataset for cell in cells if cell.dataset))
            self.inputs.append(Input(path.name, sha256, models, datasets, part))
        return table


def _text_columns(config: Config, queries: Sequence[Query]) -> set[str]:
    """The columns that must keep their spelling. Any other is only ever used as numbers, or may turn out to be."""
    names: set[str | None] = {
        name for name in (*config.features, *config.slices) if is_listed(name, config.categorical)
    }
    names.update(column for breakdown in config.groups for column, cuts in breakdown if not cuts)
    names.add(config.time.column if config.time else None)
    for query in queries:
        settings = query.settings
        names.update((settings.cluster, settings.run), settings.where, settings.id or ())
        names.update(settings.columns_of(settings.truth))
        names.update(settings.breakdown_columns.values())
        if query.base:
            names.update(query.base.id or (), [query.base.run])
        if isinstance(settings, Model):
            names.update(settings.columns_of(settings.predicted))
            if settings.score and is_listed(settings.score, config.order):
                names.add(settings.score)
    return {name for name in names if name}


def _stacked(request: ReadRequest, matches: Sequence[FileMatch], tables: Sequence[InputTable]) -> InputTable:
    """The files that a pattern such as seed{run}.csv matches, as one table with a column `run` or `fold`."""
    _require_every_fold(request.name, matches)
    from_names = list(matches[0].values)
    wanted = dict.fromkeys(name for table in tables for name in table.columns if name not in from_names)
    columns = {}
    for name in wanted:
        for table in tables:
            if name not in table:
                raise InputError(table.no_such_column(name))
        pieces = [table.columns[name] for table in tables]
        if any(pa.types.is_nested(piece.type) for piece in pieces):
            columns[name] = stacked_column(pieces, name, request.name)
        else:
            columns[name] = stacked_as_text(pieces)
    for name in from_names:
        parts = [pa.repeat(match.values[name], table.length) for match, table in zip(matches, tables, strict=True)]
        columns[name] = pa.chunked_array(parts, pa.string())
    starts = [0, *accumulate(table.length for table in tables)]

    def locate(row: int) -> str:
        part = bisect_right(starts, row) - 1
        return f"{tables[part].name}, {tables[part].locate(row - starts[part])}"

    points_in_doubt = any(table.points_in_doubt for table in tables)
    return InputTable(request, [*tables[0].header, *from_names], columns, locate, points_in_doubt)


def _require_every_fold(pattern: str, matches: Sequence[FileMatch]) -> None:
    """Numbered folds have no gaps, so a gap is a lost file, and with it a share of the cases."""
    folds = {match.values.get("fold", "") for match in matches}
    if not all(fold.isdecimal() for fold in folds):
        return
    numbers = {int(fold) for fold in folds}
    first = min(min(numbers), 1)
    absent = next((number for number in range(first, max(numbers)) if number not in numbers), None)
    if absent is not None:
        raise InputError(
            f"{pattern}: there is no file for the fold {absent}. Add it, or number the folds without a gap."
        )
