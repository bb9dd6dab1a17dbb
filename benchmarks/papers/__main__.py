"""Rerun the two papers' experiments: print their tables, and write their curves and figures.

Finished runs are kept in --out, and the same command goes on from them. Delete that folder after
changing a strategy.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from benchmarks.papers import ams, churn, laal
from benchmarks.papers.runs import Runs
from benchmarks.papers.sets import EVERY_ROW
from benchmarks.papers.study import Effort, Result
from laal_widgets.checks import require_count

STUDIES = {
    "laal-4": laal.figure_4,
    "laal-5": laal.figure_5,
    "laal-6": laal.figure_6,
    "laal-adaptation": laal.adaptation,
    "laal-churn": churn.table_2,
    "ams-1": ams.figure_1,
    "ams-3": ams.figure_3,
    "ams-4": ams.figure_4,
}
LEGEND = (
    "A cell a / b is per cent right: the mean of the curve / its end. ▲ and ▼ mark a mean above or "
    "below the first column's, by a paired 95 % interval."
)


def markdown(table: pd.DataFrame) -> str:
    rows: list[list[object]] = [
        [table.index.name or "", *table.columns],
        ["---"] * (table.shape[1] + 1),
    ]
    rows += [list(row) for row in table.itertuples()]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def write(result: Result, name: str, folder: Path) -> None:
    result.measurements.to_csv(folder / f"{name}.csv", index=False)
    if result.figure is not None:
        result.figure.savefig(folder / f"{name}.png")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.papers", description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of NAME.csv.gz; default: OpenML")
    parser.add_argument("--only", nargs="+", choices=STUDIES, default=list(STUDIES))
    parser.add_argument("--full", action="store_true", help="the papers' sizes, as by default")
    parser.add_argument("--seeds", type=int, default=EVERY_ROW, help="at most this many repeats")
    parser.add_argument(
        "--rows", type=int, default=EVERY_ROW, help="at most this many rows of each real set"
    )
    parser.add_argument("--jobs", type=int, help="processes")
    parser.add_argument("--out", type=Path, default="build/papers", help="default: %(default)s")
    options = parser.parse_args(arguments)
    runs = Runs(options.out / "runs.sqlite")
    effort = Effort(options.data, runs, options.seeds, options.rows, options.jobs)
    print(f"{LEGEND}\n")
    for name in options.only:
        try:
            require_count("--seeds", options.seeds)
            require_count("--rows", options.rows)
            result = STUDIES[name](effort)
        except ValueError as error:
            sys.exit(f"{name}: {error}")
        write(result, name, options.out)
        print(f"## {STUDIES[name].__doc__}\n")
        for caption, table in result.tables.items():
            print(f"{caption}:\n\n{markdown(table)}\n", flush=True)


if __name__ == "__main__":
    main()
