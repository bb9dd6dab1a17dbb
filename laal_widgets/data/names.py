"""Find a column from its name as a person types it."""

import unicodedata
from collections.abc import Hashable, Iterable

MOST_LISTED = 40


def _loose(name: Hashable) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def listed(names: Iterable[Hashable]) -> str:
    names = list(names)
    more = f" and {len(names) - MOST_LISTED:,} more" if len(names) > MOST_LISTED else ""
    return ", ".join(map(repr, names[:MOST_LISTED])) + more


def resolve(name: Hashable, names: Iterable[Hashable], kind: str = "column") -> Hashable:
    """The one of `names` that `name` means, whatever its case and spacing."""
    names = list(names)
    matches = [n for n in names if n == name] or [n for n in names if _loose(n) == _loose(name)]
    if not matches:
        raise ValueError(f"There is no {kind} {name!r}. The {kind}s are {listed(names)}.")
    if len(matches) > 1:
        raise ValueError(f"{name!r} could be any of {listed(matches)}. Give the exact name.")
    return matches[0]


def distinct(names: Iterable[Hashable]) -> list[Hashable]:
    """`names` with repeats numbered as pandas numbers them: a, a.1, a.2."""
    names = list(names)
    taken = set(names)
    result: dict[Hashable, None] = {}
    for name in names:
        free, count = name, 0
        while free in result or (count and free in taken):
            count += 1
            free = f"{name}.{count}"
        result[free] = None
    return list(result)
