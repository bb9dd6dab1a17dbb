"""Labelling new rows, beside joining them to the data and opening it again.

python -m benchmarks.new_rows FOLDER [--only accuracy unfamiliar growth]

FOLDER has NAME.csv.gz for each set, with its class in the column `label`.
"""

import argparse
import os
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import laal_widgets as lw

TABLES = ("churn_telco", "mlc_churn", "hpc_jobs", "credit", "splice")
TEXTS: dict[str, dict[str, Any]] = {
    "TF-IDF": {"text": "text"},
    "MiniLM": {"text": "text", "embed": True},
}
OLD, NEW, ANSWERS, BATCH = 1800, 700, 200, 20
Row = dict[str, Any]


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    started = time.process_time()
    return work(*arguments), time.process_time() - started


def read(folder: Path, name: str) -> pd.DataFrame:
    return pd.read_csv(folder / f"{name}.csv.gz").drop(columns="rownames", errors="ignore")


def topics(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The messages of banking77's first 20 classes by name, and the rest."""
    table = read(folder, "banking77")
    is_known = table.label.isin(sorted(set(table.label))[:20])
    return table[is_known], table[~is_known]


def both_routes(table: pd.DataFrame, options: dict[str, Any], seed: int) -> Iterator[Row]:
    table = table.sample(OLD + NEW, random_state=seed).reset_index(drop=True)
    truth = table.pop("label").to_numpy()
    blank = lw.Learner(table[:OLD], **options)
    for strategy in ("auto", "laal"):
        learner = blank.branch(strategy=strategy)
        for _ in range(ANSWERS // BATCH):
            learner.tell_many({query.row: truth[query.row] for query in learner.ask_many(BATCH)})
        known = pd.Series(truth).where(table.index.isin(learner.history.row))

        def joining(strategy: str = strategy, known: Any = known) -> Any:
            return lw.Learner(table, labels=known, strategy=strategy, **options).predict()[OLD:]

        row: Row = {"strategy": strategy}
        for route, (labels, seconds) in {
            "new": timed(learner.predict, table[OLD:]),
            "joined": timed(joining),
        }.items():
            row |= {f"{route} %": 100 * np.mean(labels == truth[OLD:]), f"{route} s": seconds}
        yield row


def accuracy(folder: Path, seeds: int) -> Iterator[Row]:
    jobs = {f"banking77, {name}": (topics(folder)[0], how) for name, how in TEXTS.items()}
    jobs |= {name: (read(folder, name), {}) for name in TABLES}
    for seed in range(seeds):
        for name, (table, options) in jobs.items():
            yield from ({"case": name} | row for row in both_routes(table, options, seed))


def unfamiliar(folder: Path, seeds: int) -> Iterator[Row]:
    """2,500 old messages; then 600 more, and 12 of each other topic."""
    known, others = topics(folder)
    for seed in range(seeds):
        sample = known.sample(3100, random_state=seed)[["text"]]
        strange = others.groupby("label").sample(12, random_state=seed)[["text"]]
        for name, options in TEXTS.items():
            learner = lw.Learner(sample[:2500], **options)
            false, caught = (
                100 * np.mean(learner.to_frame(rows).source == "unfamiliar")
                for rows in (sample[2500:], strange)
            )
            yield {"case": name, "strategy": "any", "false alarms %": false, "caught %": caught}


def growth(folder: Path, seeds: int) -> Iterator[Row]:
    table = read(folder, "covertype").sample(frac=1, random_state=0)
    truth = table.pop("label").to_numpy()
    learner = lw.Learner(table[:5000], strategy="auto")
    learner.tell_many(dict(enumerate(truth[:ANSWERS])))
    learner.predict()
    yield {"case": "fitting", "strategy": "auto", "s": timed(learner.predict, table[-1:])[1]}
    for rows in (5000, 20_000, 80_000):
        seconds = timed(learner.predict, table[-rows:])[1]
        yield {"case": f"{rows:,} rows", "strategy": "auto", "s": seconds}


def main() -> None:
    studies = {study.__name__: study for study in (accuracy, unfamiliar, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=studies, default=list(studies))
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    for name in arguments.only:
        rows = []
        for row in studies[name](arguments.folder, arguments.seeds):
            rows.append(row)
            sys.stderr.write(f"{row}\n")
        means = pd.DataFrame(rows).groupby(["case", "strategy"], sort=False).mean()
        sys.stdout.write(means.round(2).to_string() + "\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as cache:  # so that the times are those of a first run
        os.environ["LAAL_WIDGETS_CACHE"] = cache
        main()
