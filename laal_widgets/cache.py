"""A disk cache of slow results, keyed by the content that they came from.

When it outgrows its limit, the results that have gone unused the longest are deleted.
"""

import contextlib
import hashlib
import logging
import os
import re
import time
import uuid
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
import platformdirs
from numpy.typing import NDArray
from scipy import sparse

Arrays = dict[str, NDArray[Any]]

DEFAULT_MEGABYTES = 2000
# Trimming lists the whole folder, so it waits until this share of the limit has been written.
TRIM_EVERY = 0.02
ABANDONED_SECONDS = 24 * 3600

# The folder may be one of the user's own, so nothing is deleted but by these names.
_RESULT = re.compile(r".+-[0-9a-f]{32}\.npz")
_DRAFT = re.compile(r"[0-9a-f]{32}\.draft\.npz")
_written_since_trim: dict[Path, int] = {}
_log = logging.getLogger(__name__)


def folder() -> Path:
    chosen = os.environ.get("LAAL_WIDGETS_CACHE")
    return Path(chosen) if chosen else platformdirs.user_cache_path("laal-widgets")


def most_bytes() -> float:
    chosen = os.environ.get("LAAL_WIDGETS_CACHE_MB") or str(DEFAULT_MEGABYTES)
    if not re.fullmatch(r"\d+(\.\d*)?", chosen):
        raise ValueError(f"LAAL_WIDGETS_CACHE_MB must be a number such as 500, not {chosen!r}.")
    return 1e6 * float(chosen)


def content_key(kind: str, *parts: Any) -> str:
    """A file-safe name for `parts`: numeric arrays, sparse matrices, or values with a full repr."""
    digest = hashlib.sha256()
    for part in parts:
        if sparse.issparse(part):
            part = content_key("csr", part.shape, part.indptr, part.indices, part.data)
        if isinstance(part, np.ndarray):
            digest.update(f"{part.dtype}{part.shape}".encode())
            digest.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
        else:
            digest.update(repr(part).encode() + b"\0")
    return f"{kind}-{digest.hexdigest()[:32]}"


def load(key: str) -> Arrays | None:
    path = folder() / f"{key}.npz"
    try:
        with path.open("rb") as file, np.load(file) as saved:
            arrays = dict(saved)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return None
    with contextlib.suppress(OSError):
        os.utime(path)  # file systems rarely record reading
    return arrays


def write(file: Path | IO[bytes], arrays: Mapping[str, Any]) -> None:
    """As an npz. NumPy before 2.2 would store `allow_pickle=False` as one more array."""
    np.savez(file, **arrays)


def save(key: str, arrays: Arrays) -> None:
    """Keep `arrays` if the disk allows it: a cache that can't be written only costs time."""
    where, limit = folder(), most_bytes()
    size = sum(array.nbytes for array in arrays.values())
    if size >= limit:
        return
    draft = where / f"{uuid.uuid4().hex}.draft.npz"
    try:
        where.mkdir(parents=True, exist_ok=True)
        try:
            write(draft, arrays)
            size = draft.stat().st_size
            draft.replace(where / f"{key}.npz")
        finally:
            draft.unlink(missing_ok=True)
        written = _written_since_trim.get(where, int(limit)) + size
        if written >= TRIM_EVERY * limit:
            _trim(where, (1 - TRIM_EVERY) * limit, spared=f"{key}.npz")
            written = 0
        _written_since_trim[where] = written
    except OSError as error:
        _log.info("Could not cache %s: %s", key, error)


def _trim(where: Path, room: float, spared: str) -> None:
    results = []
    for path in where.iterdir():
        with contextlib.suppress(OSError):  # another process may be trimming too
            status = path.stat()
            if _RESULT.fullmatch(path.name):
                results.append((path.name == spared, status.st_mtime_ns, status.st_size, path))
            elif _DRAFT.fullmatch(path.name) and time.time() - status.st_mtime > ABANDONED_SECONDS:
                path.unlink()
    for is_spared, _, size, path in sorted(results, reverse=True):
        room -= size
        if room < 0 and not is_spared:
            with contextlib.suppress(OSError):
                path.unlink()


def cached(key: str, compute: Callable[[], Arrays]) -> Arrays:
    arrays = load(key)
    if arrays is None:
        arrays = compute()
        save(key, arrays)
    return arrays
