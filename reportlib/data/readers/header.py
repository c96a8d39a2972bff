"""Which row of a file is its header, and where in it the wanted columns stand."""

from collections import Counter
from collections.abc import Collection, Sequence

from reportlib.data.names import normalised
from reportlib.errors import InputError, quoted


def find_columns(header: Sequence[str], names: Collection[str] | None, place: str) -> dict[str, int]:
    """The position of each name that the header has. With no names, of every named column."""
    keys = _header_keys(header)
    if names is None:
        names = [name.strip() for name in header if name.strip()]
    found = {}
    for name in names:
        wanted = normalised(name)
        near = [index for index, key in enumerate(keys) if wanted in key]
        exact = [index for index in near if header[index].strip() == name.strip()]
        if len(near) > 1 and len(exact) != 1:
            raise InputError(
                f"{place}: columns {near[0] + 1} and {near[1] + 1} are both called {quoted(name)}. "
                "Rename or remove one."
            )
        if near:
            found[name] = (exact or near)[0]
    return found


def _header_keys(cells: Sequence[str]) -> list[tuple[str, ...]]:
    keys: list[tuple[str, ...]] = [(normalised(cell), normalised(cell.strip().strip('"'))) for cell in cells]
    if cells and cells[0].startswith("#"):  # NumPy writes its header as a comment
        keys[0] += (normalised(cells[0][1:]),)
    return keys


def find_header(rows: Sequence[Sequence[str]], names: Collection[str] | None) -> tuple[int, int]:
    """How many of the names the likeliest header row has, and that row's index."""
    wanted = set(map(normalised, names or ()))
    best = (0, False, 0)
    for index, row in enumerate(rows if wanted else ()):
        hits = len(wanted.intersection(key for keys in _header_keys(row) for key in keys))
        best = max(best, (hits, bool(hits) and not row[0].startswith("#"), -index))
        if best[:2] == (len(wanted), True):
            break
    if best[0]:
        return best[0], -best[2]
    # No name to go by: the first row that is about as full as most.
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = Counter(count for count in reversed(filled) if count).most_common(1)
    return 0, next(
        (i for i, count in enumerate(filled) if usual and count >= max(usual[0][0] - 1, min(usual[0][0], 2))), 0
    )
