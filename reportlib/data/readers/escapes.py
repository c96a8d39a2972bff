r"""Backslashes in a file that writes a quote as \", as Spark does.

Arrow and the csv module take every backslash for an escape, so those that are text are doubled before they see them.
"""

import re

# The runs that are passed over are matched too, so that a quote is known to open a cell or to close one.
BACKSLASHES = re.compile(
    rb'(?P<before>(?:[^"\\]++|"[^"\\]*+")*+)(?:(?P<quoted>"(?:[^"\\]++|\\.)*+")|(?P<bare>\\"?|"|\Z))', re.DOTALL
)


def has_escaped_quote(block: bytes, delimiter: str) -> bool:
    """In ordinary CSV, a quote after a backslash either ends its cell or is doubled."""
    return re.search(rb'\\" *[^"\r\n ' + re.escape(delimiter.encode()) + b"]", block) is not None


def has_literal_backslash(text: bytes) -> bool:
    """Whether some backslash escapes neither a quote nor another backslash."""
    return b"\\" in text.replace(b"\\\\", b"").replace(b'\\"', b"")


def with_literal_backslashes_doubled(text: bytes) -> bytes:
    """The same rows, with every backslash an escape."""
    return BACKSLASHES.sub(_doubled, text)


def _doubled(match: re.Match[bytes]) -> bytes:
    cell = match["quoted"] or match["bare"]
    # Spark doubles the backslashes in a quoted cell. R does not, which a single one gives away.
    if has_literal_backslash(cell):
        cell = re.sub(rb'(\\\\(?="\Z)|\\")|(\\)', rb"\1\2\2", cell)
    return match["before"] + cell
