"""The strategies that can be chosen by name."""

from typing import NamedTuple

from laal_widgets.strategies import baselines
from laal_widgets.strategies.ams import AMS
from laal_widgets.strategies.auto import Auto
from laal_widgets.strategies.laal import LAAL
from laal_widgets.strategies.protocol import Strategy
from laal_widgets.strategies.random_queries import RandomQueries


class Entry(NamedTuple):
    title: str
    strategy: Strategy


STRATEGIES: dict[str, Entry] = {
    "laal": Entry("LAAL", LAAL()),
    "laal-unadapted": Entry("LAAL without adaptation", LAAL(adapt=False)),
    "ams": Entry("AMS", AMS()),
    "ams-loo": Entry("AMS, repaired", AMS(objective="loo")),
    "auto": Entry("Auto", Auto()),
    "random": Entry("Random", RandomQueries()),
    "bayes": Entry("Bayes uncertainty", baselines.BayesUncertainty()),
    "simple": Entry("SVM margin (SIMPLE)", baselines.Simple()),
    "kff": Entry("Kernel farthest-first", baselines.FarthestFirst()),
    "osugi": Entry("Explore or refine (Osugi)", baselines.Osugi()),
    "comb": Entry("COMB", baselines.COMB()),
    "plus-explore": Entry("+EXPLORE", baselines.PlusExplore()),
    "sic": Entry("SIC", baselines.SIC()),
    "sigma-entropy": Entry("σ by minimum entropy", baselines.LLGC("entropy")),
    "sigma-loo": Entry("σ by leave-one-out", baselines.LLGC("leave-one-out")),
    "sigma-evidence": Entry("σ by evidence", baselines.LLGC("evidence")),
    "llgc": Entry("LLGC", baselines.LLGC()),
    "harmonic": Entry("Harmonic function", baselines.Harmonic()),
    "knn": Entry("k-NN", baselines.KNN()),
    "svm": Entry("SVM", baselines.SVM()),
}


def resolve(strategy: str | Strategy) -> Strategy:
    if isinstance(strategy, str):
        if strategy not in STRATEGIES:
            raise ValueError(f"Unknown strategy {strategy!r}. Choose from {', '.join(STRATEGIES)}.")
        return STRATEGIES[strategy].strategy
    if isinstance(strategy, type):
        raise TypeError(f"strategy= takes an instance: write {strategy.__name__}().")
    if not isinstance(strategy, Strategy):
        raise TypeError(
            "strategy= takes a name, or an object with the methods classify(problem) and "
            f"rank(problem, belief), not {strategy!r}."
        )
    return strategy


def name_of(strategy: Strategy) -> str | None:
    """The name of the listed strategy that equals this one, if any does."""
    return next((name for name, entry in STRATEGIES.items() if entry.strategy == strategy), None)


def title_of(strategy: Strategy) -> str:
    """What to call a strategy in a chart: its listed title, or its class and changed settings."""
    name = name_of(strategy)
    if name is not None:
        return STRATEGIES[name].title
    kind = type(strategy)
    changed = [
        f"{key}={value!r}"
        for key, value in getattr(strategy, "__dict__", {}).items()
        if isinstance(value, str | int | float) and value != getattr(kind, key, value)
    ]
    return f"{kind.__name__}({', '.join(changed)})" if changed else kind.__name__
