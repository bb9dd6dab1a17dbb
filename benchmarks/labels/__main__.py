"""python -m benchmarks.labels --data FOLDER: print the label-efficiency tables as Markdown."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.labels import robustness, sets
from benchmarks.labels.studies import STUDIES, Study

Row = tuple[str, dict[str, float]]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.labels", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, help="a folder of NAME.csv.gz with a column 'label'")
    add("--study", choices=(*STUDIES, "robustness", "scale"), default="accuracy")
    add("--sets", nargs="+", help="names of files in the folder or of built-in sets")
    add("--strategies", nargs="+", default=["laal", "auto"], help="the lead is the last one's")
    add("--seeds", type=int, default=10, help="for our strategies and the peers alike")
    add("--time-limit", type=float, default=40.0, help="CPU seconds for one run of a peer")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"{options.data} is not a folder.")
    if options.seeds < 1:
        parser.error("--seeds must be at least 1.")
    for name in options.sets or ():
        if not sets.is_available(name, options.data):
            parser.error(f"There is no {name}.csv.gz in {options.data}.")
    return options


def rows_of(study: Study, names: Iterable[str], options: argparse.Namespace) -> Iterator[Row]:
    rows = []
    for name in names:
        if not sets.is_available(name, options.data):
            print(f"Left out: there is no {name}.csv.gz in {options.data}.", file=sys.stderr)
            continue
        data = study.load(name, options.data)
        if options.study == "robustness":
            rows.append(robustness.table_row(data, options.strategies, options.seeds))
        else:
            from benchmarks.labels import accuracy  # only these studies need the peers installed

            effort = options.seeds, options.time_limit
            rows.append(accuracy.table_row(study, data, options.strategies, *effort))
        yield name, rows[-1]
    table = pd.DataFrame(rows)
    means = {str(column): float(table[column].mean(skipna=False)) for column in table}
    if "±" in means:
        means["±"] = (table["±"] ** 2).sum(skipna=False) ** 0.5 / len(table)
    yield "**mean**", means


def print_table(title: str, rows: Iterable[Row]) -> None:
    for number, (name, figures) in enumerate(rows):
        if not number:
            print(f"\n| {title} | {' | '.join(figures)} |\n|---|{'--:|' * len(figures)}")
        cells = (
            "–" if pd.isna(figure) else format(figure, "+.1f" if column == "lead" else ".1f")
            for column, figure in figures.items()
        )
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    options = parse()
    if options.study == "scale":
        from benchmarks.labels import scale  # needs the module `resource`, which Windows lacks

        cases, strategy = scale.cases(options.data), options.strategies[-1]
        print_table(strategy, (row for data in cases for row in scale.table_rows(data, strategy)))
        return
    study = STUDIES["accuracy" if options.study == "robustness" else options.study]
    for title, names in ({"set": options.sets} if options.sets else study.groups).items():
        print_table(title, rows_of(study, names, options))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
