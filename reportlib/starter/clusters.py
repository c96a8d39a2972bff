"""Which rows belong together, as the slices of one patient do.

Any names that repeat may mark clusters. Numbers are taken for inputs, unless they are called ids or behave as ids do.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from reportlib.starter import vocabulary
from reportlib.starter.columns import Column, tell_rows_apart
from reportlib.starter.evidence import MOST_DISTINCT, answers_to, may_be_an_id
from reportlib.starter.files import File
from reportlib.starter.settings import Choice, Keys, Question

FEWEST_VALUES = 10  # a column with fewer is taken for an input
FEWEST_NAMES = 20  # among which to look for shared parts
NAME = re.compile(r"^\S+$|[/\\]|\.\w{2,4}$")  # which, unlike free text, has no space or is a file's
EXTENSION = re.compile(r"(\.[^\W\d_]\w*)+$")
# A hash or a UUID is one part, and P017S42 is two.
PART = re.compile(r"(?i)[0-9a-f]{8}(?:-?[0-9a-f]{4}){2,}[^\W_]*|[^\W\d_]+\d{2,}|[^\W_]+")
BY_CHANCE = 0.1  # the share of the names that may repeat a part of another


def clusters(file: File, real: Column, spare: Sequence[Column], within: Sequence[Column], is_pooled: bool) -> Keys:
    """A case is expected once for each combination of the columns `within`, unless its repeats are pooled."""
    whole = [column for column in spare if not column.is_fractional]
    unique = [column for column in whole if tell_rows_apart([column, *within])]
    found = [column for column in whole if column not in unique and _holds_names(column, real)]
    if is_pooled and len(found) == 1 and may_be_an_id(found[0], real):
        return {"cluster": found[0].name}
    likely = [column for column in found if _is_likely(column, real)]
    likely.sort(key=lambda column: (not column.says(vocabulary.SUBJECT), not column.is_id, column.distinct))
    choices = [*map(_choice, likely), Choice(None, "the rows are independent", "none")]
    choices += [_choice(column) for column in found if column not in likely]
    text = "Which rows belong together? Taken as independent, they make intervals too narrow."
    of_cases = file.present(file.tool.case) or [column for column in file.index if not file.column(column.name)]
    if not likely and (compound := next((c for c in unique + of_cases if _has_shared_parts(c, real)), None)):
        text = f"Rows seem to share a part of their names, such as a patient. {text}"
        choices.insert(0, Choice("NEW_COLUMN", f"first make a column of that part of names like {compound.text[0]}"))
    return {"cluster": Question(text, choices, typed="another column")} if len(choices) > 1 else {}


def _choice(column: Column) -> Choice:
    return Choice(column.name, f"{column.distinct:,} values in {column.table.length:,} rows")


def _holds_names(column: Column, real: Column) -> bool:
    """Whether its repeated values name something, as a patient's number does and an age does not."""
    if column.has_blanks:
        return column.is_id and column.labels.sizes.max() > 1
    if may_be_an_id(column, real):
        return True
    is_an_amount = column.is_numeric and not column.says(vocabulary.GROUP) and not column.is_in_blocks
    is_explained = column.says(vocabulary.EXPLAINED - {"date", "time"})  # the rows of one day may share its luck
    repeats_often = FEWEST_VALUES <= column.distinct <= MOST_DISTINCT * column.table.length
    return repeats_often and not (is_an_amount or is_explained or answers_to(column, real))


def _is_likely(column: Column, real: Column) -> bool:
    """It takes two signs: that it holds words, that its rows come in blocks, or that no value has two truths."""
    signs = [not column.is_numeric, column.is_in_blocks, may_be_an_id(column, real)]
    return column.is_id or sum(signs) >= 2


@lru_cache
def _has_shared_parts(names: Column, truth: Column) -> bool:
    """Whether some names of a class have a part that its other names lack, as in data/patient_017/slice_042.png.

    Each class is taken alone, since it may have its own folder and number its files from 1.
    """
    if names.is_numeric or names.distinct <= FEWEST_NAMES or names.says(vocabulary.EXPLAINED):
        return False
    first = [name for name in names.head.text.to_pylist() if name]
    if 2 * sum(bool(NAME.search(name)) for name in first) <= len(first):
        return False
    by_class: dict[int, set[str]] = defaultdict(set)
    for name, real in zip(names.text.to_pylist(), truth.codes.tolist(), strict=True):
        by_class[real].add(EXTENSION.sub("", name or ""))
    repeats = 0
    for own in by_class.values():
        uses = Counter(part for name in own for part in set(PART.findall(name)))
        repeats += sum(count - 1 for count in uses.values() if count < len(own))
    return repeats > BY_CHANCE * sum(map(len, by_class.values()))
