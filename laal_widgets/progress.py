"""Progress bars for work that runs inside a cell. Interrupting the kernel cancels it."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")

QUIET_SECONDS = 2.0


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, with a bar that appears only once the work has proved slow."""
    # Jupyter paints stderr as an error.
    stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr
    yield from tqdm(items, desc=description, total=total, delay=QUIET_SECONDS, file=stream)
