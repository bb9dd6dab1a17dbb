"""Benchmarks that can be stopped and taken up again: each run is a line of a file."""

import json
from argparse import Namespace
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

Result: TypeAlias = dict[str, Any]


def resumed(options: Namespace, measure: Callable[[Path, str, str, int], Result]) -> pd.DataFrame:
    """Every seed of `options.sets` and `options.methods`, but for those in `options.out`."""
    options.out.touch()
    runs = [json.loads(line) for line in options.out.read_text().splitlines()]
    done = {(run["seed"], run["set"], run["method"]) for run in runs}
    for seed, name, method in product(range(options.seeds), options.sets, options.methods):
        if (seed, name, method) not in done:
            found = measure(options.folder, name, method, seed)
            runs.append({"set": name, "method": method, "seed": seed, **found})
            with options.out.open("a") as file:
                print(json.dumps(runs[-1]), file=file)
    return pd.DataFrame(runs)
