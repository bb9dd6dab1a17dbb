"""Rerun the two papers' experiments: print their tables, and write their curves and figures."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from benchmarks.papers import ams, churn, laal
from benchmarks.papers.sets import EVERY_ROW
from benchmarks.papers.study import Effort, Result
from laal_widgets.checks import require_count


class Study(NamedTuple):
    run: Callable[[Effort], Result]
    # The sizes without --full, which keep the whole command to minutes.
    seeds: int = 5
    rows: int = EVERY_ROW


STUDIES = {
    "laal-4": Study(laal.figure_4),
    "laal-5": Study(laal.figure_5),
    "laal-6": Study(laal.figure_6, rows=1000),
    "laal-churn": Study(churn.table_2),
    "ams-1": Study(ams.figure_1, seeds=20),
    "ams-3": Study(ams.figure_3, rows=400),
    "ams-4": Study(ams.figure_4, rows=400),
}


def markdown(table: pd.DataFrame) -> str:
    rows: list[list[object]] = [
        [table.index.name or "", *table.columns],
        ["---"] * (table.shape[1] + 1),
    ]
    rows += [list(row) for row in table.itertuples()]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def write(result: Result, name: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    result.measurements.to_csv(folder / f"{name}.csv", index=False)
    charts = [
        figure.to_html(full_html=False, include_plotlyjs=number == 0)
        for number, figure in enumerate(result.figures)
    ]
    if charts:
        page = f'<!doctype html><meta charset="utf-8"><title>{name}</title>{"".join(charts)}'
        (folder / f"{name}.html").write_text(page, encoding="utf-8")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.papers", description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of NAME.csv.gz; default: OpenML")
    parser.add_argument("--only", nargs="+", choices=STUDIES, default=list(STUDIES))
    parser.add_argument("--full", action="store_true", help="the papers' own sizes and repeats")
    parser.add_argument("--seeds", type=int, help="at most this many repeats")
    parser.add_argument("--rows", type=int, help="at most this many rows of each real set")
    parser.add_argument("--jobs", type=int, help="processes")
    parser.add_argument("--out", type=Path, default="build/papers", help="default: %(default)s")
    options = parser.parse_args(arguments)
    for name in options.only:
        run, seeds, rows = STUDIES[name]
        if options.full:
            seeds = rows = EVERY_ROW
        seeds = seeds if options.seeds is None else options.seeds
        rows = rows if options.rows is None else options.rows
        try:
            require_count("--seeds", seeds)
            require_count("--rows", rows)
            result = run(Effort(options.data, seeds, rows, options.jobs))
        except ValueError as error:
            sys.exit(f"{name}: {error}")
        write(result, name, options.out)
        print(f"## {run.__doc__}\n\n{result.method}\n\n{markdown(result.table)}\n", flush=True)


if __name__ == "__main__":
    main()
