"""A truth that is not simply the column of its name: one that is one-hot, or whose name the predictions have too."""

from collections.abc import Collection, Mapping

import numpy as np
import pyarrow as pa

from reportlib.config.schema import Model
from reportlib.data import patterns
from reportlib.data.class_columns import columns_of_classes, matched_columns, require_several, scored_classes
from reportlib.data.columns import Column, Rows
from reportlib.data.names import IS_POSITIVE, normalised
from reportlib.data.queries import Query
from reportlib.data.sources import Sources
from reportlib.data.table import InputTable
from reportlib.errors import InputError, quoted

FROM_THE_TOP = "Name the file with the truth as the top-level `file`, and the predictions' file in the model."
MULTI_LABEL = "If a case can have several labels, name them under `labels`."


def apart_from_truth(model: Model, query: Query, sources: Sources) -> Model:
    """A submission names its predictions as the truth is named. They are renamed, so the top-level file supplies it."""
    table, truth = sources.table(model), normalised(model.truth or "")
    has_own_file = query.base is not None and sources.table(query.base) is not table
    if not has_own_file and any(
        normalised(name) == truth for name in (model.score or "", *model.score_columns) if name
    ):
        raise InputError(f"{table.name}, column {quoted(model.truth)}: it is both truth and score. {FROM_THE_TOP}")

    def renamed(name: str | None) -> str | None:
        if not name or not has_own_file or normalised(name) != truth:
            return name
        new_name = f"{name} (prediction)"
        for spelling in (name, model.truth or ""):
            for column, new_column in zip(model.columns_of(spelling), model.columns_of(new_name), strict=False):
                table.rename(column, new_column)
        return new_name if any(column in table for column in model.columns_of(new_name)) else name

    scores = model.scores
    update: dict[str, object] = {"score": renamed(model.score), "predicted": renamed(model.predicted)}
    update["scores"] = {key: renamed(scores[key]) for key in scores} if isinstance(scores, dict) else renamed(scores)
    return model.model_copy(update=update)


def add_one_hot_truth(query: Query, sources: Sources, scores: Mapping[InputTable, Collection[str]]) -> None:
    """Give the table that has the one-hot columns a column of classes, named as the pattern is."""
    settings = query.settings
    pattern = settings.truth or ""
    tables = [sources.table(keys) for keys in (settings, query.base) if keys]
    is_multilabel = isinstance(settings, Model) and settings.labels
    if is_multilabel or not patterns.is_pattern(pattern) or any(pattern in table for table in tables):
        return
    # The top-level file comes first, as bare braces would match anything in a file of predictions.
    for table in reversed(tables):
        taken = set(map(normalised, scores.get(table, ())))
        matched = matched_columns(pattern, table, query)
        columns = {name: column for name, column in matched.items() if normalised(column) not in taken}
        if len(columns) > 1:
            break
    if len(columns) < 2 and len(columns) < len(matched):
        raise InputError(f"{table.name}: the columns of {quoted(pattern)} are both truth and scores. {FROM_THE_TOP}")
    classes = settings.classes
    if not classes and isinstance(settings, Model) and patterns.is_bare(pattern):
        classes = scored_classes(settings)
    if classes:
        columns = columns_of_classes(pattern, columns, table, settings.model_copy(update={"classes": classes}))
    require_several(pattern, columns, table)
    sources.vouch_for(columns, [pattern])
    table.columns[pattern] = _classes_of_rows({name: Column(Rows(table), columns[name], settings) for name in columns})


def _classes_of_rows(columns: Mapping[str, Column]) -> pa.ChunkedArray:
    """A row that is blank in every column has no truth."""
    table = next(iter(columns.values())).rows.table
    codes = np.full(table.length, -1, np.int32)
    is_filled = np.zeros(table.length, bool)
    for code, column in enumerate(columns.values()):
        labels = column.labels
        advice = "If this column is no class, list the classes under `classes`."
        neither = labels.among(set(labels.keys) - (IS_POSITIVE.keys() - {"-1"}))
        column.refuse(neither, f"{{}} is neither 0 nor 1, as a one-hot truth must be. {advice}")
        is_hot = labels.among({key for key in labels.keys if IS_POSITIVE[key]})
        column.refuse(is_hot & (codes >= 0), f"{{}} gives the row a second class. {MULTI_LABEL}")
        codes[is_hot] = code
        is_filled |= labels.codes >= 0
    has_none = is_filled & (codes < 0)
    if has_none.any():
        raise InputError(
            f"{table.name}, {table.locate(int(has_none.argmax()))}: no column of the one-hot truth holds a 1. "
            f"Mend the row, or add its class's column. {MULTI_LABEL}"
        )
    return pa.chunked_array([pa.array(list(columns)).take(pa.array(codes, mask=codes < 0))])
