"""The sets of rows on which a model does worse, and the search that found them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from reportlib.conditions import Subset
from reportlib.name_kinds import ColumnName
from reportlib.results.as_json import NOT_WRITTEN
from reportlib.results.performance import Performance


@dataclass(frozen=True, kw_only=True)
class SliceResult(Performance):
    """One weak slice. It was picked for being bad, so its measures tend to be worse than they will be on new rows."""

    description: str = ""  # `document` words it
    conditions: tuple[Mapping[str, object], ...]  # the subset, as report.json has it
    subset: Subset = field(metadata=NOT_WRITTEN)
    rest: Performance  # on all other rows
    p_adjusted: float  # for the search, over all models and data sets


@dataclass(frozen=True)
class SliceSearch:
    """What was searched."""

    metric: str  # the measure by which slices were judged
    candidates: int  # slices with enough rows to be tested
    columns: tuple[ColumnName, ...]
    unusable_columns: tuple[ColumnName, ...]  # with one value, or with no level that is large enough
