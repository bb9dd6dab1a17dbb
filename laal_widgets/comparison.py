"""`compare`: race strategies over many seeds. It joins the experiments to their figure."""

import base64
import copy
import json
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import product
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from laal_widgets.api import Learner
from laal_widgets.checks import require_count
from laal_widgets.data.names import distinct
from laal_widgets.experiments.plan import Outcome, Plan, Point
from laal_widgets.experiments.statistics import summarise
from laal_widgets.figures.curves import curves_png, learning_curves
from laal_widgets.learner.learner import engine_of
from laal_widgets.learner.oracle import Oracle
from laal_widgets.progress import progress
from laal_widgets.strategies.protocol import Strategy
from laal_widgets.strategies.registry import STRATEGIES, name_of, resolve, title_of

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Strategies = str | Strategy | Iterable[str | Strategy] | Mapping[str, str | Strategy]

_NOT_FOR_COMPARE = {
    "strategy": "Use strategies=.",
    "seed": "Use seeds=.",
    "store": "To keep a run, call result.learner(strategy, seed).save(path).",
}


class Comparison:
    """What `compare` returns. It also unpacks as `frame, figure`."""

    def __init__(
        self, plan: Plan, strategies: dict[str, Strategy], runs: dict[tuple[str, int], Outcome]
    ) -> None:
        self._plan, self._strategies, self._runs = plan, strategies, runs
        self.frame = pd.DataFrame(
            [(*run, *point) for run, outcome in runs.items() for point in outcome.curve],
            columns=["strategy", "seed", *Point._fields],
        )
        """A row for each strategy, seed and number of answers."""

    @cached_property
    def figure(self) -> "Figure":
        """The learning curves, as a plotly figure."""
        return learning_curves(self.frame, _titles())

    @property
    def summary(self) -> pd.DataFrame:
        """Each strategy's mean and final accuracy, and its paired lead over the first."""
        return summarise(self.frame)

    def learner(self, strategy: str | Strategy, seed: int) -> Learner:
        """One run as it ended, with its whole history, for `lw.explore`."""
        known = self._strategies
        name = next((n for n, s in known.items() if strategy in (n, s)), strategy)
        if not isinstance(name, str) or (name, seed) not in self._runs:
            seeds = list(dict.fromkeys(run[1] for run in self._runs))
            raise ValueError(
                f"There was no run of {strategy!r} with seed {seed!r}. "
                f"The strategies were {list(known)}, and the seeds {seeds}."
            )
        return self._plan.reopen(known[name], int(seed), self._runs[name, seed])

    def __iter__(self) -> Iterator[Any]:
        return iter((self.frame, self.figure))

    def __repr__(self) -> str:
        return f"Accuracy in {len(self._runs)} runs\n{self.summary.round(3).to_string()}"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        """The chart where plotly's renderer is installed, else its picture, or the summary."""
        return {
            "application/vnd.plotly.v1+json": json.loads(self.figure.to_json()),
            "image/png": base64.b64encode(curves_png(self.frame, _titles())).decode(),
            "text/plain": repr(self),
        }


def compare(
    data: Any,
    truth: Any,
    strategies: Strategies = ("laal", "random"),
    budget: int = 100,
    seeds: int | Iterable[int] = 10,
    n_jobs: int | None = None,
    *,
    batch: int = 1,
    noise: float = 0.0,
    holdout: float = 0,
    start: int | Literal["each"] = 1,
    unreached: Literal["wrong", "guess"] = "wrong",
    **options: Any,
) -> Comparison:
    """Run each strategy against a simulated oracle, once for each seed.

    A seed gives every strategy the same first answers, held-out rows and wrong answers.

    Args:
        data, truth: As for `Learner`.
        strategies: Names or objects, or a dict of them under names of your own.
        budget: The number of answers at which a run ends, its first ones included.
        seeds: How many, or which.
        n_jobs: Processes, as in joblib: −1 is one a core. None follows `joblib.parallel_config`.
        batch: Rows asked at once.
        noise: The share of rows for which the oracle gives a wrong class.
        holdout: A share or a count of rows that are never asked, and on which accuracy is scored.
            With none, it is scored on the rows not yet answered.
        start: How many random rows are answered first, always rightly, or "each" for one a class.
        unreached: A row that no label reaches is "wrong", or gets the expected score of a "guess".
        options: `Learner`'s other keywords, such as `text=`, `graph=` or `pool=`.
    """
    from joblib import Parallel, delayed

    named, seeds = _named(strategies), _listed_seeds(seeds)
    arguments = _loaded_once(data, truth, options)
    plan = Plan(arguments, budget, batch, Oracle(noise), holdout, start, unreached)
    plan.split(seeds[0])  # so that bad arguments fail here, and not in a worker
    runs = list(product(named, seeds))
    # Each run gets its own copy of its strategy, as it would in another process.
    jobs = (delayed(plan.play)(copy.deepcopy(named[name]), seed) for name, seed in runs)
    outcomes = progress(Parallel(n_jobs, return_as="generator")(jobs), "Runs", len(runs))
    return Comparison(plan, named, dict(zip(runs, outcomes, strict=True)))


def _titles() -> dict[str, str]:
    return {name: entry.title for name, entry in STRATEGIES.items()}


def _loaded_once(data: Any, truth: Any, options: dict[str, Any]) -> dict[str, Any]:
    """`Learner`'s arguments, with the file read and the features made."""
    for keyword, remedy in _NOT_FOR_COMPARE.items():
        if keyword in options:
            raise TypeError(f"compare() takes no {keyword}=. {remedy}")
    if truth is None:
        raise ValueError("compare() needs the true labels: pass a sequence or a column's name.")
    learner = Learner(data, truth=truth, **options)
    task = engine_of(learner).task
    return {
        "data": task.dataset,
        "truth": copy.copy(truth),
        "labels": copy.copy(options.get("labels")),
        "classes": learner.classes if task.closed_classes else None,
        "graph": task.space.graph,
        "pool": task.pool,
    }


def _named(strategies: Strategies) -> dict[str, Strategy]:
    if isinstance(strategies, Mapping):
        names, chosen = list(strategies), [resolve(value) for value in strategies.values()]
    else:
        single = isinstance(strategies, str) or not isinstance(strategies, Iterable)
        given: list[Any] = [strategies] if single else list(strategies)  # type: ignore[arg-type]
        chosen = [resolve(value) for value in given]
        names = [name_of(strategy) or title_of(strategy) for strategy in chosen]
    if not chosen:
        raise ValueError('strategies= is empty. Name at least one, such as ["laal", "random"].')
    return dict(zip(map(str, distinct(map(str, names))), chosen, strict=True))


def _listed_seeds(seeds: Any) -> list[int]:
    if isinstance(seeds, Integral) or not isinstance(seeds, Iterable):
        require_count("seeds", seeds)
        return list(range(seeds))
    listed = list(seeds)
    for seed in listed:
        require_count("A seed", seed, least=0)
    if not listed or len(set(listed)) < len(listed):
        raise ValueError(f"seeds= takes a count, or at least one seed with no repeats: {listed}.")
    return [int(seed) for seed in listed]
