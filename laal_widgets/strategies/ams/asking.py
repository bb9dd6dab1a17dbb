"""The steps of AMS's query rule: exploring first, then gains, then acceptance."""

from collections.abc import Iterator
from typing import Protocol

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.strategies.ams import selection
from laal_widgets.strategies.ordering import ascending, near_crowd, spread_out
from laal_widgets.strategies.protocol import Belief, Problem, Query


class Settings(Protocol):
    """The part of `AMS` that its query rule reads."""

    @property
    def objective(self) -> str: ...
    @property
    def budget(self) -> int: ...
    @property
    def k(self) -> int: ...


def temperature(strategy: Settings, problem: Problem) -> float:
    """T = (l − q) / l, and zero from then on."""
    return max(1 - len(problem.rows) / strategy.budget, 0.0)


def explorations(strategy: Settings, problem: Problem, belief: Belief) -> Iterator[Query]:
    """What is asked before any gain is looked at. The paper has no such start."""
    fit, reached = belief.details, problem.candidates & belief.reached

    def ask(order: Iterator[int], reason: str) -> Iterator[Query]:
        return (Query(row, "exploration", reason) for row in apart(order, problem, strategy.k))

    yield from ask(
        ascending(-fit.model.log_degrees, problem.candidates & ~belief.reached),
        "No label reaches it, and it is the densest such point.",
    )
    if problem.known_classes < 2:
        yield from ask(
            ascending(belief.evidence, reached),
            "Only one class is known, and this point has the least evidence for it.",
        )
    elif strategy.objective == "loo":
        yield from ask(
            selection.neglected_rows(fit, reached),
            "It lies deep in a region that labels barely reach.",
        )


def gains_and_shortlist(strategy: Settings, belief: Belief, allowed: Bools) -> tuple[Floats, Ints]:
    rule = selection.repaired_gains if strategy.objective == "loo" else selection.published_gains
    return rule(belief.details, allowed)


def judge(
    strategy: Settings, problem: Problem, belief: Belief, gains: Floats, shortlist: Ints
) -> selection.Verdict:
    """Boltzmann acceptance. Once the temperature is zero, the best gain is asked untested."""
    heat = temperature(strategy, problem)
    if heat == 0:
        return selection.Verdict([], None)
    return selection.scan(belief.details, gains, shortlist, heat, problem.rng())


def apart(order: Iterator[int], problem: Problem, k: int) -> Iterator[int]:
    """Keep a batch's rows out of one another's neighbourhoods."""
    return spread_out(order, lambda row: near_crowd(problem.space.weights(k))(row))
