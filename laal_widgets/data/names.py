"""Names of columns and files, as a person types and reads them."""

import unicodedata
from collections.abc import Hashable, Iterable
from pathlib import Path

MOST_LISTED = 40


def loose(name: Hashable) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[Hashable]) -> str:
    names = list(names)
    more = f" and {len(names) - MOST_LISTED:,} more" if len(names) > MOST_LISTED else ""
    return ", ".join(map(repr, names[:MOST_LISTED])) + more


def resolve(name: Hashable, names: Iterable[Hashable], kind: str = "column") -> Hashable:
    """The one of `names` that `name` means, whatever its case and spacing."""
    names = list(names)
    matches = [n for n in names if n == name] or [n for n in names if loose(n) == loose(name)]
    # A survey's column, such as "Q1: How was it?", answers to either half of its name.
    matches = matches or [n for n in names if loose(name) in loose(n).split(": ", 1)]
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


def bare_name(file: Path) -> str:
    """Without the ending that says what kind of file it is."""
    if file.is_dir():
        return file.name
    return Path(file.stem).stem if file.suffix.lower() in (".gz", ".bz2", ".xz") else file.stem


def typed_path(text: str) -> Path:
    """File managers copy a path in quotes."""
    text = text.strip()
    is_quoted = len(text) > 1 and text[0] + text[-1] in ('""', "''", "“”", "‘’")
    return Path(text[1:-1] if is_quoted else text).expanduser()
