"""CSV and its relatives, through Arrow."""

import csv
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from reportlib.data.arrow import is_text
from reportlib.data.names import DECIMAL_COMMA
from reportlib.data.readers.header import find_columns
from reportlib.data.readers.layout import Layout, check_rows, find_layout, is_blank, records
from reportlib.data.readers.sums import refuse_total
from reportlib.data.readers.text import BLOCK, TextFile
from reportlib.data.table import InputTable, ReadRequest


def read(path: Path, request: ReadRequest) -> InputTable:
    file = TextFile(path, request)
    layout = find_layout(file, request)
    found = find_columns(layout.header, request.columns, f"{request.name}, line {layout.header_line}")
    if not found:
        return InputTable(request, layout.header, {})
    layout = _survey(file, layout)
    types, mark = _likely_types(layout, found, request)
    try:
        table = _parse(file, layout, types, mark)
    except pa.ArrowInvalid:
        table = _parse_as_text(file, layout, types, request.name)
    # With quotes about, fewer rows than lines may mean that one swallowed some.
    ending = re.split("[\r\n]+", file.tail())[-50:]
    if layout.lines is not None and (layout.lines != table.num_rows or "".join(ending[-2:]).count('"') % 2):
        check_rows(file, layout, request.name)
    table = _without_blank_rows(table, file, layout, request.name)

    def locate(row: int) -> str:
        return f"line {next(islice(records(file, layout, request.name), row, None))[0]}"

    last = [row for row in csv.reader(ending, delimiter=layout.delimiter) if not is_blank(row)][-table.num_rows :]
    if len(last) > 1 and len(layout.sample) > 1:
        refuse_total(layout.sample[0], layout.sample[1:], lambda: f"{request.name}, {locate(0)}")
        refuse_total(last[-1], last[:-1], lambda: f"{request.name}, {locate(table.num_rows - 1)}")
    columns = {name: table[str(position)] for name, position in found.items()}
    if any(cell.startswith(' "') for cell in layout.header):  # after a space, a quote is no quote to Arrow
        columns = {name: pc.utf8_trim(own, ' "') if is_text(own) else own for name, own in columns.items()}
    return InputTable(request, layout.header, columns, locate, _points_in_doubt(layout))


def _points_in_doubt(layout: Layout) -> bool:
    """Semicolons come from places where 1.200 is twelve hundred, unless some cell has a clear decimal point."""
    cells = (cell.strip() for row in layout.sample for cell in row if "," not in cell)
    return layout.delimiter == ";" and not any(DECIMAL_COMMA.fullmatch(cell.replace(".", ",")) for cell in cells)


def _likely_types(layout: Layout, found: dict[str, int], request: ReadRequest) -> tuple[dict[int, pa.DataType], str]:
    """Which columns Arrow can turn into numbers itself, going by the first rows, and with which decimal mark."""
    as_text = {position for name, position in found.items() if name not in request.numbers}
    rows = [row for row in layout.sample if len(row) == len(layout.header)]
    cells = {position: [row[position].strip() for row in rows] for position in set(found.values()) - as_text}
    has_commas = any(DECIMAL_COMMA.fullmatch(cell) for own in cells.values() for cell in own)
    mark = request.decimal or ("," if has_commas else ".")
    undecided = not request.decimal and not has_commas and _points_in_doubt(layout)
    number = re.compile(rf"[-+]?[\d{mark}]+([eE][-+]?\d+)?|NA|nan|NaN|")
    plain = {position for position, own in cells.items() if all(map(number.fullmatch, own))}
    # What one column's digits mean may depend on the marks in another, so those are all read together.
    if undecided or any(
        position not in plain and re.search(r"\d[.,]\d", " ".join(own)) for position, own in cells.items()
    ):
        plain = set()
    return {position: pa.float64() if position in plain else pa.string() for position in found.values()}, mark


def _survey(file: TextFile, layout: Layout) -> Layout:
    """If any row has a quote, add the number of lines and the escape character."""
    if not any(b'"' in block for block in file.blocks(layout.body_start)):
        return layout
    # In ordinary CSV, a quote after a backslash either ends its cell or is doubled.
    escaped = re.compile(rb'\\"[^"\r\n ' + re.escape(layout.delimiter.encode()) + b"]")
    feeds = returns = 0
    for block in file.blocks(layout.body_start):
        codes = np.frombuffer(block, np.uint8)
        feeds += int(np.count_nonzero(codes == 10))
        returns += int(np.count_nonzero(codes == 13))
        if b"\\" in block and escaped.search(block):
            layout = replace(layout, escape="\\")
    return replace(layout, lines=max(feeds, returns) + (block[-1] not in b"\r\n"))


def _parse(
    file: TextFile, layout: Layout, types: dict[int, pa.DataType], decimal: str = ".", skip_ragged: bool = False
) -> pa.Table:
    # Types are always named: left to infer them, Arrow drops leading zeros.
    schema = {str(position): kind for position, kind in types.items()}
    names = [str(position) for position in range(len(layout.header))]
    with file.open() as stream:
        if stream.size() <= layout.body_start:
            return pa.schema(schema).empty_table()
        stream.seek(layout.body_start)
        return pyarrow.csv.read_csv(
            stream,
            pyarrow.csv.ReadOptions(column_names=names, block_size=BLOCK, use_threads=not skip_ragged),
            pyarrow.csv.ParseOptions(
                delimiter=layout.delimiter,
                escape_char=layout.escape or False,
                newlines_in_values=layout.lines is not None,
                invalid_row_handler=(lambda row: "skip") if skip_ragged else None,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=schema, include_columns=[*schema], null_values=["", "NA"], decimal_point=decimal
            ),
        )


def _parse_as_text(file: TextFile, layout: Layout, positions: Iterable[int], name: str) -> pa.Table:
    """For numbers that Arrow does not know, and for blank rows with the wrong number of cells."""
    types = dict.fromkeys(positions, pa.string())
    try:
        return _parse(file, layout, types)
    except pa.ArrowInvalid as error:
        if "UTF8" in str(error):
            raise
    check_rows(file, layout, name)  # after which every ragged row is known to be blank
    return _parse(file, layout, types, skip_ragged=True)


def _without_blank_rows(table: pa.Table, file: TextFile, layout: Layout, name: str) -> pa.Table:
    """A row is blank only if the columns that were not read are empty too. Otherwise its values are missing."""
    if any(not is_text(column) and not column.null_count for column in table.columns):
        return table
    if not pc.any(_empty_rows(table)).as_py():
        return table
    return table.filter(pc.invert(_empty_rows(_parse_as_text(file, layout, range(len(layout.header)), name))))


def _empty_rows(table: pa.Table) -> pa.ChunkedArray:
    def empty(column: pa.ChunkedArray) -> pa.ChunkedArray:
        if not is_text(column):
            return column.is_null()
        return pc.invert(pc.binary_length(pc.utf8_trim_whitespace(column)).cast(pa.bool_()))

    return reduce(pc.and_, map(empty, table.columns))
