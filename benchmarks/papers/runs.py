"""Finished runs, kept on disk so that an interrupted experiment goes on where it stopped."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.labels.sets import DataSet

# Runs are saved after this many seeds. They share one graph, so single runs would be slower.
BLOCK = 10


class Runs:
    """A run is known by its data, its description and its seed, but not by the code that ran it."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path = path
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(
                "CREATE TABLE IF NOT EXISTS runs (data, what, seed, result, "
                "PRIMARY KEY (data, what, seed))"
            )

    def results(
        self, data: DataSet, what: str, seeds: int, run: Callable[[list[int]], Iterable[Any]]
    ) -> list[Any]:
        """The result of each seed, as JSON holds it. `run` is given only the seeds not yet kept."""
        key = fingerprint(data), what
        query = "SELECT seed, result FROM runs WHERE data = ? AND what = ?"
        with closing(sqlite3.connect(self._path)) as db:
            kept = dict(db.execute(query, key))
            for block in _blocks([seed for seed in range(seeds) if seed not in kept]):
                found = dict(zip(block, map(json.dumps, run(block)), strict=True))
                with db:
                    rows = [(*key, *one) for one in found.items()]
                    db.executemany("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?)", rows)
                kept |= found
        return [json.loads(kept[seed]) for seed in range(seeds)]


def fingerprint(data: DataSet) -> str:
    values: Any = data.features
    parts = [values.data, values.indices, values.indptr] if sparse.issparse(values) else [values]
    digest = hashlib.sha256()
    for part in (*parts, data.truth):
        digest.update(np.ascontiguousarray(part, dtype=float).data)
    return f"{data.name} {len(data.truth)} {digest.hexdigest()[:12]}"


def _blocks(seeds: list[int]) -> Iterator[list[int]]:
    return (seeds[start : start + BLOCK] for start in range(0, len(seeds), BLOCK))
