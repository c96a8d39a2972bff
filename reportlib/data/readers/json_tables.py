"""A table as one JSON object, in the shapes that pandas and MLflow write."""

from collections.abc import Callable

from reportlib.data.names import normalised
from reportlib.data.table import ReadRequest
from reportlib.errors import InputError, counted

Record = dict[str, object]


def rows_of(
    document: Record, request: ReadRequest, as_record: Callable[[list[tuple[str, object]]], Record]
) -> list[object]:
    """The table's rows as records. An object of no known shape is itself the only one."""
    columns, data = document.get("columns"), document.get("data")
    if isinstance(data, list) and isinstance(columns, list):
        names = [str(name) for name in columns]
        for number, row in enumerate(data, 1):
            if not isinstance(row, list) or len(row) != len(names):
                expected = counted(len(names), "value")
                raise InputError(f"{request.name}, record {number}: `columns` asks for a list of {expected} here.")
        return [as_record(list(zip(names, row, strict=True))) for row in data]
    if isinstance(data, list) and "schema" in document:
        return data
    lists = {name: cells for name, cells in document.items() if isinstance(cells, list)}
    if lists and len(lists) == len(document):
        if len({len(cells) for cells in lists.values()}) > 1:
            raise InputError(f"{request.name}: its lists differ in length. Give one value a row in each.")
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    records = {name: cells for name, cells in document.items() if isinstance(cells, dict)}
    if not records or len(records) < len(document):
        return [document]
    inner_keys = list(dict.fromkeys(key for cells in records.values() for key in cells))
    if _likeness_to_header(inner_keys, request) > _likeness_to_header(list(records), request):  # orient="index"
        return list(records.values())
    return [{name: cells.get(key) for name, cells in records.items()} for key in inner_keys]


def _likeness_to_header(keys: list[str], request: ReadRequest) -> tuple[int, bool]:
    wanted = {normalised(name) for name in request.columns or ()}
    return len(wanted.intersection(map(normalised, keys))), not all(map(str.isdigit, keys))
