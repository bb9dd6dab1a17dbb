"""The strategies that can be chosen by name."""

import copy
import dataclasses
import inspect
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from laal_widgets.strategies import baselines
from laal_widgets.strategies.ams import AMS
from laal_widgets.strategies.auto import Auto
from laal_widgets.strategies.laal import LAAL
from laal_widgets.strategies.laal.random_queries import RandomQueries
from laal_widgets.strategies.laal.scored import Score, ScoredQueries
from laal_widgets.strategies.protocol import Strategy

StrategyLike: TypeAlias = str | Strategy | Score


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


def resolve(strategy: StrategyLike) -> Strategy:
    if isinstance(strategy, str):
        if strategy not in STRATEGIES:
            raise ValueError(f"Unknown strategy {strategy!r}. Choose from {', '.join(STRATEGIES)}.")
        return STRATEGIES[strategy].strategy
    if isinstance(strategy, type):
        raise TypeError(f"strategy= takes an instance: write {strategy.__name__}().")
    if isinstance(strategy, Strategy):
        return strategy
    try:
        inspect.signature(strategy).bind("problem", "belief")
    except (TypeError, ValueError):
        raise TypeError(
            "strategy= takes a name, a function(problem, belief) that scores each row, or an "
            "object with the methods classify(problem) and rank(problem, belief), "
            f"not {strategy!r}."
        ) from None
    return ScoredQueries(score=strategy)


def tuned(strategy: Any, settings: Mapping[str, Any]) -> Strategy:
    """A copy of the strategy with other values for some attributes."""
    changed: Strategy
    if dataclasses.is_dataclass(strategy) and not isinstance(strategy, type):
        changed = dataclasses.replace(strategy, **settings)  # type: ignore[assignment]
    else:
        changed = copy.copy(strategy)
        vars(changed).update(settings)
    return changed


def describe(strategy: Strategy) -> dict[str, Any]:
    """A built-in strategy as JSON: the nearest listed name, and the settings that differ.

    Empty for a user's own, whose code can't be stored.
    """
    relatives: list[dict[str, Any]] = [
        {"name": name, "settings": _settings_beyond(strategy, entry.strategy)}
        for name, entry in STRATEGIES.items()
        if type(entry.strategy) is type(strategy)
    ]
    nearest = min(relatives, key=lambda relative: len(relative["settings"]), default={})
    values = nearest.get("settings", {}).values()
    return nearest if all(isinstance(value, str | int | float | None) for value in values) else {}


def from_description(description: Mapping[str, Any]) -> Strategy | None:
    """None if it is empty, or describes what this release lacks."""
    try:
        return tuned(STRATEGIES[description["name"]].strategy, description["settings"])
    except (KeyError, TypeError, ValueError):
        return None


def _settings_beyond(strategy: Strategy, listed: Strategy) -> dict[str, Any]:
    differing = (
        (key, value) for key, value in vars(strategy).items() if value != vars(listed)[key]
    )
    return {key: value.item() if hasattr(value, "item") else value for key, value in differing}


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
        if key != "title"
    ]
    own = getattr(strategy, "title", None)
    title = own if isinstance(own, str) else kind.__name__
    return f"{title}({', '.join(changed)})" if changed else title
