"""Print the table of speed and memory ratios. Run it on an idle machine."""

import argparse
import importlib
import sys
from pathlib import Path

from benchmarks.speed.measuring import Row, has_set

GROUPS = (
    "start",
    "growth",
    "metrics",
    "answers",
    "laplace",
    "keys",
    "browser",
    "graph",
    "ams",
    "side_by_side",
    "million",
    "figure_7",
)
REAL_SETS = ("magic", "covertype", "banking77")
HEADER = "| what | ours | baseline | ratio | target | |\n|---|--:|--:|--:|--:|---|"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def formatted(line: Row) -> str:
    """A target below 1 is a limit on cost, and reads better the other way up."""
    ratio, target = line["ratio"], line["target"]
    sizes = [
        f"{figure(line[key])} {line['unit']}" if line[key] else "" for key in ("ours", "baseline")
    ]
    if target and target < 1:
        ratios = [f"costs {figure(1 / ratio)}×", f"≤ {figure(1 / target)}×"]
    else:
        ratios = [f"{figure(ratio)}×" if ratio else "", f"≥ {figure(target)}×" if target else ""]
    verdict = ("met" if ratio >= target else "**missed**") if target else ""
    return f"| {' | '.join([line['what'], *sizes, *ratios, verdict])} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--data", type=Path, help=f"a folder with NAME.csv.gz for {REAL_SETS}")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS, help="groups of rows")
    options = parser.parse_args()
    if missing := [name for name in REAL_SETS if not has_set(name, options.data)]:
        print(f"Leaving out {', '.join(missing)}: not found in --data.", file=sys.stderr)
    print(HEADER, flush=True)
    for group in options.only:
        try:
            module = importlib.import_module(f"benchmarks.speed.{group}")
            lines = module.measure() if group == "ams" else module.measure(options.data)
        except ModuleNotFoundError as error:
            print(f"| {group}: needs {error.name}, from the benchmark group | | | | | not run |")
        else:
            print("\n".join(map(formatted, lines)), flush=True)


if __name__ == "__main__":
    main()
