"""The error that users can mend, the phrases that its messages share, and how to tell a lack of memory from a fault."""

import difflib
import errno
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

MOST_PROBLEMS = 10  # about a screen of messages
LONGEST_QUOTE = 60  # characters, so that a message stays a line or two
LONGEST_MATCHED = 100  # characters compared for a suggestion, which takes quadratic time

# What the loader, Python's threads, Arrow, its codecs and C++ say when the system refuses them memory.
MEMORY_SYMPTOMS = re.compile(
    "failed to map segment|cannot map zero-fill|cannot allocate|paging file is too small|out of memory"
    "|can't start new thread|can't allocate lock|failed to launch worker thread|bad_alloc|allocation (error|failed)",
    re.IGNORECASE,
)


class InputError(ValueError):
    """A fault in the config or the data. Each problem says where it is, what is wrong and how to mend it."""

    def __init__(self, *problems: str) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        super().__init__("\n".join(self.problems))


def quoted(text: object) -> str:
    """A user's value for a message: short, with invisible characters spelled out."""
    shown = str(text)
    if len(shown) > LONGEST_QUOTE:
        shown = shown[: LONGEST_QUOTE - len("...")] + "..."
    return repr(shown)


def listed(values: Iterable[object], most: int = 12) -> str:
    """The first values, quoted, and a count of the rest."""
    items = list(values)
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(quoted, items[:most])) + more


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that suggests the nearest choice, with a leading space; empty if none is near."""
    folded = {choice.casefold(): choice for choice in choices}
    if "," in word and all(part.strip().casefold() in folded for part in word.split(",")):
        return f" For a list, write [{word}] in brackets."
    nearest = difflib.get_close_matches(word.casefold()[:LONGEST_MATCHED], folded, n=1)
    return f" Did you mean {quoted(folded[nearest[0]])}?" if nearest else ""


def counted(number: float, noun: str, plural: str = "") -> str:
    """A number with its noun, such as 1 row or 1,200 rows. Give `plural` if adding an s does not make it."""
    if number == 1:
        return f"{number:,} {noun}"
    return f"{number:,} {plural or noun + 's'}"


def first_few(problems: Iterable[str]) -> list[str]:
    """The first distinct problems. Wording one can be slow, and nobody reads a thousand."""
    found: dict[str, None] = {}
    for problem in problems:
        if len(found) == MOST_PROBLEMS and problem not in found:
            return [*found, "There are more problems like these."]
        found[problem] = None
    return list(found)


def ran_out_of_memory(error: BaseException | None) -> bool:
    """Whether this error, or one that led to it, came from a lack of memory."""
    while error is not None:
        if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM):
            return True
        # A ValueError or a LookupError may quote the user's data, which can say anything.
        if not isinstance(error, ValueError | LookupError) and MEMORY_SYMPTOMS.search(str(error)):
            return True
        error = error.__context__
    return False


@contextmanager
def as_memory_error() -> Iterator[None]:
    """Raise MemoryError for whatever came from a lack of memory, which under a cap has many guises."""
    try:
        yield
    except Exception as error:
        if ran_out_of_memory(error) and not isinstance(error, MemoryError):
            raise MemoryError("there is not enough memory for this audit") from error
        raise
