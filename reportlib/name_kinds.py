"""The types of the user's own names in the results. A field that has one is printed as the key `names` says."""

from enum import Enum, auto
from typing import Annotated


class NameKind(Enum):
    CLASS = auto()
    COLUMN = auto()
    LEVEL = auto()
    SCORE_LEVEL = auto()
    DATASET = auto()


ClassName = Annotated[str, NameKind.CLASS]  # or a label's
ColumnName = Annotated[str, NameKind.COLUMN]
LevelName = Annotated[str, NameKind.LEVEL]  # of the nearest `column` around it. Without one, it is a class
ScoreLevel = Annotated[str, NameKind.SCORE_LEVEL]  # of the model's ordinal score
DatasetName = Annotated[str, NameKind.DATASET]
