"""What was merged, skipped or not found while the data were read. The report states each one."""

from dataclasses import dataclass

from reportlib.name_kinds import ColumnName, LevelName


@dataclass(frozen=True)
class MergedSpellings:
    """Spellings that differ only in letter case were taken as one label."""

    column: ColumnName
    spellings: tuple[tuple[str, ...], ...]  # for each such label, the spelling that names it and then the others
    unnamed: int = 0  # further such labels, too rare to be named


@dataclass(frozen=True)
class UnmatchedValues:
    """`where` lists values that no row has, and that are no typos."""

    column: ColumnName
    values: tuple[LevelName, ...]


@dataclass(frozen=True)
class UnplacedRows:
    """Rows that are blank in a column with a range in `where`, and so were filtered out."""

    column: ColumnName
    rows: int


@dataclass(frozen=True)
class ErrorCells:
    """A spreadsheet's errors, such as #REF!, in a group or a feature. They were taken as missing."""

    column: ColumnName
    rows: int


Notice = MergedSpellings | UnmatchedValues | UnplacedRows | ErrorCells
