"""Progress of long work: a bar in the cell, or a line in the widget where a worker does it."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TextIO, TypeVar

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
    yield from tqdm(items, desc=description, total=total, delay=QUIET_SECONDS, file=_stream())


@contextmanager
def stages() -> Iterator[Callable[[str, float | None], None]]:
    """For work in another process: gives a function to call, often, with its stage and share."""
    if report := reporter.get():
        yield report
        return
    with tqdm(
        bar_format="{desc} [{elapsed}]", mininterval=1, delay=QUIET_SECONDS, file=_stream()
    ) as line:

        def show(stage: str, share: float | None) -> None:
            line.desc = stage if share is None else f"{stage}: {share:.0%}"
            line.update()

        yield show


def _stream() -> TextIO:
    """Jupyter paints stderr as an error."""
    return sys.stdout if "ipykernel" in sys.modules else sys.stderr
