"""A column in which each case has any number of labels."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportlib.data.arrow import (
    CellError,
    as_text,
    cell_text,
    is_list,
    is_text,
    list_items,
    list_lengths,
    plain,
    to_numpy,
)
from reportlib.data.labels import MISSING, encode_labels
from reportlib.data.printed import BLANK, CALL, KEYWORD, NUMBER, first_cells
from reportlib.stats.arrays import Flags, Floats

SEPARATORS = ";|,"  # the first that the column has is the one, so labels between semicolons may hold commas
BRACKETED = re.compile(rf"(?:{CALL})?\[(.*)\](?:(?:{KEYWORD})*\))?|\((.*)\)|\{{(.*)\}}|set\(\)", re.DOTALL)
QUOTED = r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\""""
NOT_A_LIST = "is not a list of labels, such as ['a', 'b']."


@dataclass(frozen=True, eq=False)
class LabelSets:
    """Each row's labels. Keys and names are as in Labels."""

    members: Flags  # rows × labels
    missing: Flags  # by row; a row with no labels is not missing
    keys: tuple[str, ...]
    names: tuple[str, ...]
    indicators: Floats | None = None  # if every list is as long as the others and like [0, 1, 1]; NaN where missing

    @property
    def may_be_indicators(self) -> bool:
        """Whether the lists may give a 0 or a 1 for each label, in place of names."""
        return self.indicators is not None


def holds_lists(column: pa.ChunkedArray) -> bool:
    """Whether the cells are lists, or text in square brackets."""
    if not is_text(column):
        return is_list(column.type)
    cells = [cell.strip() for cell in first_cells(column)]
    return bool(cells) and all(cell.startswith("[") and cell.endswith("]") for cell in cells)


def read_label_sets(column: pa.ChunkedArray, real: frozenset[str], keep_case: bool, place: str) -> LabelSets:
    """Raises CellError at a cell that is no list of labels."""
    if not pa.types.is_nested(column.type):
        column = _parse(as_text(column), real)
    if not is_list(column.type) or pa.types.is_nested(list_items(column.slice(0, 0)).type):
        raise CellError(0, NOT_A_LIST)
    items, lengths, missing = plain(list_items(column)), list_lengths(column), to_numpy(column.is_null())
    if not len(items):
        return LabelSets(np.zeros((len(column), 0), bool), missing, (), ())
    labels = encode_labels(items, real, keep_case, place)
    rows, known = np.repeat(np.arange(len(column)), lengths), labels.codes != MISSING
    members = np.zeros((len(column), len(labels.keys)), bool)
    members[rows[known], labels.codes[known]] = True
    is_binary = set(labels.keys) <= {"0", "1", "true", "false"}
    indicators = None
    if is_binary and lengths[~missing].min() == lengths.max() > 1:
        indicators = np.full((len(column), lengths.max()), np.nan, np.float16)
        indicators[~missing] = np.where(known, labels.among({"1", "true"}), np.nan).reshape(-1, lengths.max())
    return LabelSets(members, missing, labels.keys, labels.names, indicators)


def _parse(text: pa.ChunkedArray, real: frozenset[str]) -> pa.ChunkedArray:
    """Among brackets, an empty cell is missing. Without them, it is the only way to write no labels."""
    distinct = pc.unique(text).drop_null()
    cells = [cell.strip() for cell in distinct.to_pylist()]
    filled = {cell for cell in cells if cell.casefold() in real or not re.match(BLANK, cell)}
    has_brackets = 2 * sum(BRACKETED.fullmatch(cell) is not None for cell in filled) > len(filled)
    separator = next((mark for mark in SEPARATORS if any(mark in cell for cell in filled)), ",")
    lists: list[list[str] | None] = []
    for position, cell in enumerate(cells):
        if cell not in filled:
            lists.append(None if cell or has_brackets else [])
        elif match := BRACKETED.fullmatch(cell):
            lists.append(_items("".join(match.groups(""))))
        elif has_brackets:
            raise CellError(pc.index(text, distinct[position]).as_py(), NOT_A_LIST)
        else:
            lists.append(cell.split(separator))
    return pc.take(pa.array(lists, pa.list_(pa.string())), pc.index_in(text, distinct))


def _items(inside: str) -> list[str]:
    """What stands between the brackets, as JSON, Python, NumPy or Spark prints it."""
    with suppress(ValueError, RecursionError):
        return [cell_text(item) for item in json.loads(f"[{inside}]")]
    inside = re.sub(r"np\.\w+\(([^()]*)\)", r"\1", inside).strip()
    if inside.startswith(("'", '"')):
        return [re.sub(r"\\(.)", r"\1", single or double) for single, double in re.findall(QUOTED, inside)]
    if all(re.fullmatch(NUMBER, word) for word in inside.split()):
        return inside.split()
    return inside.split(",")
