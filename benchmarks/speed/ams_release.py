"""An AMS answer against an earlier release's, in CPU time, with the two taking turns.

Both are told the rows that the release asks, and the table says how often they asked the same.
That release could stall at a wide published σ. On two classes it does, so "ams" asks other rows.
"""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.speed.measuring import Row, row
from laal_widgets.arrays import Floats, Ints

RELEASE = "372e0c2"
ROOT = Path(__file__).parents[2]
ROWS, COLUMNS = 6000, 18
GIVEN, TIMED = 80, 10


def clusters(classes: int) -> tuple[Floats, Ints]:
    """A normal cluster a class. σ comes out narrow, and the systems are slow to solve."""
    rng, truth = np.random.default_rng(0), np.arange(ROWS) % classes
    return rng.normal(size=(classes, COLUMNS))[truth] + rng.normal(size=(ROWS, COLUMNS)), truth


def noise(classes: int) -> tuple[Floats, Ints]:
    """One cloud, cut into wedges. σ comes out wide, and the systems are quick to solve."""
    rng = np.random.default_rng(0)
    points = rng.normal(size=(ROWS, COLUMNS))
    return points, (points @ rng.normal(size=(COLUMNS, classes))).argmax(axis=1)


# Data, classes, strategy and seed. On 77 classes the published σ stays wide from seed 0's start,
# and collapses from seed 3's.
CASES = [
    *product((clusters, noise), (77, 2), ("ams-loo", "ams"), [0]),
    (clusters, 77, "ams", 3),
]


@contextmanager
def player(tree: Path, strategy: str, data: Path) -> Iterator[Callable[[list[int]], list[float]]]:
    """A function from the rows to answer to the next query and the time, using `tree`'s code."""
    script = Path(__file__).with_name("ams_player.py")
    with subprocess.Popen(
        [sys.executable, "-P", script, strategy, data],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": str(tree), "OMP_NUM_THREADS": "1"},
        text=True,
    ) as process:

        def play(rows: list[int]) -> list[float]:
            assert process.stdin and process.stdout
            print(json.dumps(rows), file=process.stdin, flush=True)
            return list(json.loads(process.stdout.readline()))

        yield play


def race(release: Path, strategy: str, data: Path) -> tuple[float, float, int]:
    """Our mean time, the release's, and how many of the timed queries were the same."""
    rows, turns = list(range(GIVEN)), []
    with player(ROOT, strategy, data) as ours, player(release, strategy, data) as theirs:
        for _ in range(1 + TIMED):
            turns.append([ours(rows), theirs(rows)])
            rows = [int(turns[-1][1][0])]
    queries, times = np.transpose(turns[1:])
    return times[0].mean(), times[1].mean(), int((queries[0] == queries[1]).sum())


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        archive, release, data = (Path(folder, name) for name in ("old.zip", "old", "data.npz"))
        subprocess.run(
            ["git", "archive", "-o", archive, RELEASE, "laal_widgets"], cwd=ROOT, check=True
        )
        with zipfile.ZipFile(archive) as files:
            files.extractall(release)
        for make, classes, strategy, seed in CASES:
            points, truth = make(classes)
            np.savez(data, points=points, truth=truth, seed=seed)
            ours, theirs, same = race(release, strategy, data)
            what = (
                f'an "{strategy}" answer, {ROWS:,} × {COLUMNS} {make.__name__}, {classes} classes, '
                f"seed {seed}, against {RELEASE} ({same} of {TIMED} queries the same)"
            )
            yield row(what, ours, theirs, "s", 5 if classes > 2 else 1)
