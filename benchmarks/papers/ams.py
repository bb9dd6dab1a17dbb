"""Zhao, Wang, Zhang and Song: Figs. 1, 3 and 4."""

import laal_widgets as lw
from benchmarks.labels.sets import DataSet
from benchmarks.papers import sets
from benchmarks.papers.study import Effort, Result, maps, race


def figure_1(effort: Effort) -> Result:
    """AMS Fig. 1: two moons, one answer each, two values of σ"""
    points, truth = lw.datasets.moons(200)
    strategies = {f"σ = {sigma}": lw.AMS(sigma=sigma) for sigma in (0.15, 0.4)}
    result = race({"moons": DataSet("moons", points, truth)}, strategies, effort, 20, budget=2)
    first = lw.compare(points, truth, strategies, 2, 1, start="each")
    drawn = maps(points, {name: first.learner(name, 0) for name in strategies})
    return result._replace(figures=[drawn])


def figure_3(effort: Effort) -> Result:
    """AMS Fig. 3: ways of choosing σ, on six two-class tasks"""
    folder, rows = effort.folder, effort.most_rows
    tasks = {
        "breast cancer": sets.read("breast_cancer_wisconsin", folder, rows),
        "ionosphere": sets.read("ionosphere", folder, rows),
        "USPS 1 v 2": sets.read("usps", folder, rows, [1, 2]),
        "USPS 7 v 9": sets.read("usps", folder, rows, [7, 9]),
        "autos v motorcycles": sets.read("news20_rec", folder, rows, [0, 1]),
        "baseball v hockey": sets.read("news20_rec", folder, rows, [2, 3]),
    }
    strategies = ["ams", "sic", "sigma-entropy", "sigma-loo", "sigma-evidence", "ams-loo"]
    return race(tasks, strategies, effort, seeds=20, budget=100)


def figure_4(effort: Effort) -> Result:
    """AMS Fig. 4: other classifiers, on two four-class tasks"""
    tasks = {
        "USPS 1 to 4": sets.read("usps", effort.folder, effort.most_rows, [1, 2, 3, 4]),
        "rec newsgroups": sets.read("news20_rec", effort.folder, effort.most_rows),
    }
    strategies = ["ams", "knn", "svm", "llgc", "harmonic", "ams-loo"]
    return race(tasks, strategies, effort, seeds=50, budget=50)
