"""Tables in which a row stands for many cases."""

from reportlib.starter import vocabulary
from reportlib.starter.columns import Column, tell_rows_apart
from reportlib.starter.files import File
from reportlib.starter.repeats import Design
from reportlib.starter.settings import Setting


def count_in(file: File) -> Design:
    """`count`, if a column says how many cases a row stands for. It is blank if that column may be an input."""
    whole_numbers = [column for column in file.columns if column.holds_counts and not column.says(vocabulary.ID)]
    for column in whole_numbers:
        if column.says(vocabulary.COUNT | vocabulary.AMOUNT) and _is_tally(file, column):
            return Design([column], [Setting("count", column.name, "a row stands for this many cases")])
    for column in whole_numbers:
        is_spare = column.is_unique and not column.says(vocabulary.SCORE)
        if column.is_called(vocabulary.COUNT) or (is_spare and _is_full_tally(file, column)):
            comment = f"{column.name}, if a row stands for that many cases; else remove this line"
            return Design([column], [Setting("count", None, comment)])
    return Design([], [])


def _is_tally(file: File, count: Column) -> bool:
    """Whether the other columns repeat their values, but never all at once, as after a GROUP BY."""
    others = file.without([count]).columns
    if len(others) < 2 or any(column.distinct == column.table.length > 2 for column in others):
        return False
    return tell_rows_apart(others)


def _is_full_tally(file: File, count: Column) -> bool:
    """Whether the only other columns are two, with each pair of their values once."""
    others = file.without([count]).columns
    if len(others) != 2 or others[0].distinct * others[1].distinct != count.table.length:
        return False
    return _is_tally(file, count)
