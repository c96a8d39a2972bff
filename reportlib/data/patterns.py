"""Patterns that stand for one column a class or a label, such as p_{class}."""

import re
from collections.abc import Iterable
from functools import cache

PLACEHOLDER = re.compile(r"\{(?:class|label)\}")


def is_pattern(name: str) -> bool:
    """Whether the name stands for several columns."""
    return PLACEHOLDER.search(name) is not None


def filled(pattern: str, name: str) -> str:
    """The column that the pattern gives for one class or label."""
    return name.join(PLACEHOLDER.split(pattern, maxsplit=1))


def is_bare(pattern: str) -> bool:
    """Whether the pattern is only its braces, and so matches every column."""
    return PLACEHOLDER.fullmatch(pattern.strip()) is not None


def matching(pattern: str, header: Iterable[str]) -> dict[str, str]:
    """The names that fit the pattern, in order, each under what the braces matched."""
    matches = map(_regex(pattern).fullmatch, map(str.strip, header))
    return {match[1]: match[0] for match in matches if match}


@cache
def _regex(pattern: str) -> re.Pattern[str]:
    """As in any column's name, letter case and the width of a space do not count."""
    before, after = (re.escape(part) for part in PLACEHOLDER.split(pattern.strip(), maxsplit=1))
    return re.compile(re.sub(r"(\\ )+", r"\\s+", f"{before}(.+){after}"), re.IGNORECASE | re.DOTALL)
