"""Zhao, Wang, Zhang and Song: Figs. 1, 3 and 4."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

import laal_widgets as lw
from benchmarks.labels.sets import DataSet
from benchmarks.papers import drawing, sets
from benchmarks.papers.ams_dense import Dense
from benchmarks.papers.study import Effort, Entry, Result, race, standings
from laal_widgets.strategies.ams.ladder import RUNGS

# The rungs from 0.05 s₀ to 0.69 s₀. Beyond them a dense graph classifies no better.
HELD_RUNGS = range(0, 13, 2)


def figure_1(effort: Effort) -> Result:
    """AMS Fig. 1: two moons, one answer each, two values of σ"""
    points, truth = lw.datasets.moons(200)
    strategies = {f"σ = {sigma}": lw.AMS(sigma=sigma) for sigma in (0.15, 0.4)}
    frame = race("moons", DataSet("moons", points, truth), strategies, effort, 20, budget=2)
    first = lw.compare(points, truth, strategies, 2, 1, start="each")
    drawn = drawing.maps(points, {name: first.learner(name, 0) for name in strategies})
    return Result({"Two moons": standings(frame)}, frame, drawn)


def two_class_tasks(effort: Effort) -> Iterator[tuple[str, DataSet]]:
    for title, name, classes in [
        ("breast cancer", "breast_cancer_wisconsin", None),
        ("ionosphere", "ionosphere", None),
        ("USPS 1 v 2", "usps", [1, 2]),
        ("USPS 7 v 9", "usps", [7, 9]),
        ("autos v motorcycles", "news20_rec", [0, 1]),
        ("baseball v hockey", "news20_rec", [2, 3]),
    ]:
        yield title, sets.read(name, effort.folder, effort.most_rows, classes)


def four_class_tasks(effort: Effort) -> Iterator[tuple[str, DataSet]]:
    yield "USPS 1 to 4", sets.read("usps", effort.folder, effort.most_rows, [1, 2, 3, 4])
    yield "rec newsgroups", sets.read("news20_rec", effort.folder, effort.most_rows)


def best_rung(data: DataSet, effort: Effort, budget: int, batch: int) -> int:
    """The σ at which random answers classify best, found by looking at the truth."""
    held = {str(rung): Entry(Dense(rung, "random"), batch) for rung in HELD_RUNGS}
    frame = race("", data, held, effort, 5, budget=budget)
    return int(str(frame.groupby("strategy")["accuracy"].mean().idxmax()))


def contest(
    tasks: Iterator[tuple[str, DataSet]],
    rivals: dict[str, Any],
    readings: dict[str, Any],
    effort: Effort,
    *,
    seeds: int,
    budget: int,
    batch: int,
) -> Result:
    """AMS against `rivals`, and then its other readings. Curves are scored every `batch`."""
    frames = []
    for title, data in tasks:
        rung = best_rung(data, effort, budget, batch)
        others = {
            **readings,
            "best σ, AMS's queries": Dense(rung, budget=budget),
            "best σ, random queries": Entry(Dense(rung, "random"), batch),
        }
        strategies = {"AMS": Dense(budget=budget), **rivals, **others}
        frame = race(title, data, strategies, effort, seeds, budget=budget)
        frames.append(frame.assign(best_sigma=math.exp(RUNGS[rung])))
    frame = pd.concat(frames)
    main, held = ["AMS", *rivals], ["best σ, AMS's queries", "best σ, random queries"]
    tables = {
        "On the paper's dense graph": standings(frame, main),
        "Other readings": standings(frame, ["AMS", *readings]),
        "With σ held at its best": standings(frame, [*held, *rivals]),
    }
    return Result(tables, frame, drawing.curves(frame, [*main, held[0]]))


def figure_3(effort: Effort) -> Result:
    """AMS Fig. 3: ways of choosing σ, on six two-class tasks"""
    batch = 7
    rivals = {
        "SIC": Dense(asks="uncertainty"),
        "MinEnt": Entry(Dense("entropy", "random"), batch),
        "LOO": Entry(Dense("leave-one-out", "random"), batch),
        "LEM": Entry(Dense("evidence", "random"), batch),
    }
    readings = {
        "least Q, random queries": Entry(Dense(asks="random"), batch),
        "`ams`": Entry(lw.AMS(), seeds=5),
    }
    tasks = two_class_tasks(effort)
    return contest(tasks, rivals, readings, effort, seeds=20, budget=100, batch=batch)


def figure_4(effort: Effort) -> Result:
    """AMS Fig. 4: other classifiers, on two four-class tasks"""
    batch = 8
    rivals = {
        "k-NN": Entry("knn", batch),
        "SVM": Entry("svm", batch),
        "LLGC": Entry(Dense("errors", "random"), batch),
        "harmonic": Entry("harmonic", batch),
    }
    readings = {
        "0/1 columns": Dense(signed=False, budget=50),
        "least Q, random queries": Entry(Dense(asks="random"), batch),
        "`ams`": lw.AMS(budget=50),
        "`ams-loo`": Entry(lw.AMS("loo", budget=50), seeds=10),
    }
    tasks = four_class_tasks(effort)
    return contest(tasks, rivals, readings, effort, seeds=50, budget=50, batch=batch)
