"""Which sets, peers and pace make up each study of accuracy."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from benchmarks.labels import everyday, sets
from benchmarks.labels.protocol import IN_TENS, ONE_BY_ONE, Pace

GRAPHS = ("Laplace", "PWLL", "MC-VOpt")
MARGINS = ("Forest", "Logistic", "SVM")


class Study(NamedTuple):
    load: Callable[[str, Path], sets.DataSet]
    groups: dict[str, Collection[str]]
    peers: tuple[str, ...]
    pace: Pace


STUDIES = {
    "accuracy": Study(
        sets.load,
        {"held-out set": sets.HELD_OUT, "design set": sets.DESIGN},
        (*GRAPHS, *MARGINS),
        ONE_BY_ONE,
    ),
    "tables": Study(
        sets.load_table,
        {"held-out table": everyday.HELD_OUT, "design table": everyday.DESIGN},
        MARGINS,
        IN_TENS,
    ),
    "embeddings": Study(
        sets.load_embedded,
        {"embedded texts": sets.TEXTS},
        ("Laplace", "Logistic", "SVM", "TypiClust", "ProbCover"),
        IN_TENS,
    ),
}
