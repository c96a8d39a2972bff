"""What Python and R print around a number: tensor(0.67, device='cuda:0'), np.float64(0.67), [0.67]."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from reportlib.data.arrow import FEW_ROWS
from reportlib.data.names import MISSING_LABELS
from reportlib.numerals import PLAIN

CALL = r"(?:tensor|[Aa]rray|tf\.Tensor|DenseVector|c|(?:np|numpy)\.\w+)\("
KEYWORD = r",\s*\w+=(?:\([^()]*\)|[^,()]*)"
NUMBER = rf"(?:{PLAIN}|nan)"
# Not (0.67), which in accounts is a negative number.
_OPENING = rf"^\s*(?:(?:{CALL}|\[)\s*)+"
_CLOSING = rf"(?:{KEYWORD}|[\])\s])*[\])]\s*$"
WRAPPED_NUMBER = rf"{_OPENING}({NUMBER}){_CLOSING}"
WRAPPED_LABEL = rf"""{_OPENING}(?:({NUMBER}|[Tt]rue|[Ff]alse)|'([^']*)'|"([^"]*)"){_CLOSING}"""
BLANK = rf"(?i)^\s*(?:none|{'|'.join(map(re.escape, sorted(MISSING_LABELS)))})?\s*$"


def is_blank(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Whether each cell is null, empty or a spelling of NA."""
    return pc.or_kleene(text.is_null(), pc.match_substring_regex(text, BLANK))


def first_cells(text: pa.ChunkedArray) -> list[str]:
    """Some of the first cells that are not blank."""
    cells = [cell for cell in text.slice(0, FEW_ROWS).to_pylist() if cell and not re.match(BLANK, cell)]
    if cells or len(text) <= FEW_ROWS:
        return cells
    return text.filter(pc.invert(is_blank(text))).slice(0, FEW_ROWS).to_pylist()


def unwrapped_labels(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without the wrapping, if every cell has one. Otherwise it may be what tells two labels apart."""
    cells = first_cells(text)
    if not cells or not re.match(WRAPPED_LABEL, cells[0]):
        return text
    if not pc.all(pc.or_kleene(is_blank(text), pc.match_substring_regex(text, WRAPPED_LABEL))).as_py():
        return text
    return pc.replace_substring_regex(text, WRAPPED_LABEL, r"\1\2\3")
