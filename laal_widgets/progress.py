"""Progress of long work: a bar in the cell, or a line in the widget where a worker does it."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextvars import ContextVar
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

QUIET_SECONDS = 2.0

reporter: ContextVar[Callable[[str, float | None], None] | None] = ContextVar(
    "reporter", default=None
)
"""Takes the place of the bar. It gets the work's description and the share done, if known."""


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, with a bar that appears only once the work has proved slow."""
    if report := reporter.get():
        total = len(items) if total is None and isinstance(items, Sized) else total
        for done, item in enumerate(items):
            report(description, done / total if total else None)
            yield item
        return
    # Jupyter paints stderr as an error.
    stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr
    yield from tqdm(items, desc=description, total=total, delay=QUIET_SECONDS, file=stream)
