"""A disk cache of slow results, keyed by the content that they came from."""

import hashlib
import logging
import os
import uuid
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray
from scipy import sparse

Arrays = dict[str, NDArray[Any]]

_log = logging.getLogger(__name__)


def folder() -> Path:
    chosen = os.environ.get("LAAL_WIDGETS_CACHE")
    return Path(chosen) if chosen else platformdirs.user_cache_path("laal-widgets")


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
    try:
        with (folder() / f"{key}.npz").open("rb") as file, np.load(file) as arrays:
            return dict(arrays)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return None


def save(key: str, arrays: Arrays) -> None:
    """Keep `arrays` if the disk allows it: a cache that can't be written only costs time."""
    draft = folder() / f"{uuid.uuid4().hex}.draft.npz"
    try:
        folder().mkdir(parents=True, exist_ok=True)
        try:
            np.savez(draft, allow_pickle=False, **arrays)
            draft.replace(folder() / f"{key}.npz")
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        _log.info("Could not cache %s: %s", key, error)


def cached(key: str, compute: Callable[[], Arrays]) -> Arrays:
    arrays = load(key)
    if arrays is None:
        arrays = compute()
        save(key, arrays)
    return arrays
