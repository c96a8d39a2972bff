"""Numbers, labels and vectors as Python, R and Spark print them, such as tensor(0.67) or [0.3 0.7], read back."""

import ast
import re

import pyarrow as pa
import pyarrow.compute as pc

from reportlib.data.arrow import FEW_ROWS, CellError, refuse_cells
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

BRACKETED = rf"(?s)^\s*(?:\[.*\]|(?:{CALL}|\().*\))\s*$"
SPARSE = r"^\s*\(\s*(\d{1,9})\s*,\s*\[([\d,\s]*)\]\s*,\s*\[([^\]]*)\]\s*\)\s*$"  # Spark's size, indices and values
RECORDS = r"""\s*\[*\s*\{\s*(?:['"]|\d+\s*:)"""
PUNCTUATION = rf"{KEYWORD}|{CALL}|[\[\](),;]"
NOT_A_VECTOR = "is not a vector of numbers, such as [0.3, 0.7]."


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


def is_vector_text(text: pa.ChunkedArray) -> bool:
    """Whether most of the first cells hold several numbers."""
    cells = first_cells(text)
    return 2 * sum(map(_is_vector, cells)) > len(cells)


def are_ranges(text: pa.ChunkedArray) -> bool:
    """Whether the cells may be bands such as [18, 40], which are labels."""
    for cell in first_cells(text):
        ends = [float(word) for word in _words(cell) if re.fullmatch(NUMBER, word)]
        if len(ends) != 2 or ends[0] > ends[1] or (ends[0] > 0 and abs(sum(ends) - 1) < 0.01):
            return False
    return True


def parse_vectors(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Lists of numerals, Spark's structs or records. A blank cell is null."""
    text = pc.if_else(is_blank(text), None, text)
    if any(re.match(RECORDS, cell) for cell in first_cells(text)):
        return _records(text)
    refuse_cells(
        pc.match_substring(text, "..."),
        "was cut short with '...' when it was printed, so numbers are lost. Save it with .tolist(), or as Parquet.",
    )
    refuse_cells(pc.invert(pc.match_substring_regex(text, BRACKETED)), NOT_A_VECTOR)
    is_sparse = pc.match_substring_regex(text, SPARSE)
    has_rows = pc.and_not(pc.match_substring_regex(text, r"\]\s*,?\s*\["), is_sparse)
    refuse_cells(has_rows, "holds several vectors. Save one a row.")
    if not pc.any(is_sparse).as_py():
        return _split(text)
    sparse = pc.if_else(is_sparse, text, None)
    size, indices = (pc.replace_substring_regex(sparse, SPARSE, group) for group in (r"\1", r"\2"))
    values = pc.replace_substring_regex(text, SPARSE, r"\3")
    return pc.make_struct(size, _split(indices), _split(values), field_names=["size", "indices", "values"])


def _words(cell: str) -> list[str]:
    return re.sub(PUNCTUATION, " ", cell).split()


def _is_vector(cell: str) -> bool:
    if re.match(RECORDS, cell):
        return len(re.findall(r":\s*(?:np\.\w+\()?[-\d]", cell)) > 1
    if not re.match(BRACKETED, cell):
        return False
    words = _words(cell)
    return len(words) > 1 and all(re.fullmatch(rf"{NUMBER}|-?inf|\.\.\.", word) for word in words)


def _split(text: pa.ChunkedArray) -> pa.ChunkedArray:
    # Where semicolons or spaces part the numbers, a comma is a decimal mark.
    has_decimal_commas = pc.match_substring_regex(text, r";|\d\s+[-+]?\d")
    text = pc.if_else(has_decimal_commas, pc.replace_substring_regex(text, r"(\d),(\d)", r"\1.\2"), text)
    words = pc.utf8_trim_whitespace(pc.replace_substring_regex(text, PUNCTUATION, " "))
    lists = pc.utf8_split_whitespace(words)
    return pc.if_else(pc.equal(words, ""), pa.scalar([], lists.type), lists)


def _records(text: pa.ChunkedArray) -> pa.ChunkedArray:
    cells = pc.replace_substring_regex(text, r"np\.\w+\(([^()]*)\)", r"\1").to_pylist()
    records = []
    for row, cell in enumerate(cells):
        try:
            record = cell and ast.literal_eval(cell.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError):
            raise CellError(row, "is not a record of classes and their scores.") from None
        records.append({str(key): value for key, value in record.items()} if isinstance(record, dict) else record)
    try:
        return pa.chunked_array([pa.array(records)])
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
        raise CellError(0, "is not laid out as some of the cells under it are. Write all in one way.") from None
