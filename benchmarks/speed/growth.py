"""LAAL's first question on 100,000 rows, against the same on 10,000."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.speed.measuring import Row, has_set, noise_18
from benchmarks.speed.start import compared, first_question
from laal_widgets.data.loading import load

ROWS = 100_000
AT_MOST_TIMES_A_TENTH = 15


def _mixed_table(rng: np.random.Generator) -> pd.DataFrame:
    """Independent columns, so there are no clusters to exploit."""
    numbers = {f"amount {i}": rng.lognormal(0, 0.5, ROWS) for i in range(8)}
    categories = {f"kind {n}": rng.choice(list("abcdefghijkl"[:n]), ROWS) for n in (3, 4, 7, 12)}
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(1500, size=ROWS), "D")
    return pd.DataFrame({**numbers, **categories, "joined": days})


def _kinds(folder: Path | None) -> Iterator[tuple[str, Any]]:
    rng = np.random.default_rng(0)
    yield "a mixed table", _mixed_table(rng)
    yield "18 columns of noise", noise_18(ROWS)[0]
    if folder and has_set("banking77", folder):
        # The set is too small, so each row joins two of its texts.
        texts = pd.read_csv(folder / "banking77.csv.gz")["text"].to_numpy(object)
        first, second = rng.integers(len(texts), size=(2, ROWS))
        yield "TF-IDF", list(texts[first] + " " + texts[second])
        vectors = load(list(texts), embed=True).features
        sums = vectors[first] + vectors[second]
        yield "embeddings", sums / np.linalg.norm(sums, axis=1, keepdims=True)


def measure(folder: Path | None) -> list[Row]:
    lines = []
    for name, data in _kinds(folder):
        whole, tenth = first_question(data), first_question(data[: ROWS // 10])
        what = f"the first question, {name}, {ROWS:,} rows (recall {whole.recall:.3f})"
        lines += compared(f"{what} against a tenth", [whole], [tenth], AT_MOST_TIMES_A_TENTH)
    return lines
