"""`compare`: race strategies over many seeds. It joins the experiments to their figure."""

import base64
import copy
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import product
from numbers import Integral
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from laal_widgets.api import Learner
from laal_widgets.causes.diagnosis import CAUSES
from laal_widgets.causes.history import History
from laal_widgets.checks import require_count
from laal_widgets.data.names import distinct
from laal_widgets.data.writing import write_file
from laal_widgets.experiments.plan import Outcome, Plan, Point
from laal_widgets.experiments.scores import Score, title_of_score
from laal_widgets.experiments.statistics import summarise
from laal_widgets.export.exporting import refuse_store
from laal_widgets.figures import files
from laal_widgets.figures.curves import causes_by_strategy, learning_curves
from laal_widgets.figures.specs import ChartSpec
from laal_widgets.learner.learner import engine_of
from laal_widgets.learner.oracle import Oracle
from laal_widgets.progress import progress
from laal_widgets.strategies.protocol import Strategy
from laal_widgets.strategies.registry import STRATEGIES, name_of, resolve, title_of

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Strategies = str | Strategy | Iterable[str | Strategy] | Mapping[str, str | Strategy]

PICTURE_INCHES, PICTURE_DPI = 7.0, 115

_NOT_FOR_COMPARE = {
    "strategy": "Use strategies=.",
    "seed": "Use seeds=.",
    "store": "To keep a run, call result.learner(strategy, seed).save(path).",
}


Run = tuple[str, int]
"""A strategy's name, and a seed."""


class Charted(ABC):
    """A frame and its figure. It also unpacks as `frame, figure`."""

    frame: pd.DataFrame

    def __init__(self, titles: Mapping[str, str]) -> None:
        self._titles = titles

    @abstractmethod
    def _charts(self) -> list[ChartSpec]: ...

    @cached_property
    def figure(self) -> "Figure":
        """As a plotly figure."""
        from laal_widgets.figures.plotly_figure import plotly_charts

        return plotly_charts(self._charts())

    def savefig(self, path: str | PathLike[str], *, width: float | None = None) -> None:
        """Write the figure for a paper, as .pdf, .svg or .png, `width` inches wide."""
        kind = files.kind_of(path)
        refuse_store(path)
        write_file(files.for_print([], self._charts(), kind, width), path)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.frame, self.figure))

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        """The chart where plotly's renderer is installed, else its picture, or the text."""
        from laal_widgets.figures.bitmap import drawn  # matplotlib is slow to import

        png = drawn([], self._charts(), PICTURE_INCHES, PICTURE_DPI, "light").file("png")
        return {
            "application/vnd.plotly.v1+json": json.loads(self.figure.to_json()),
            "image/png": base64.b64encode(png).decode(),
            "text/plain": repr(self),
        }


class Causes(Charted):
    """What `Comparison.causes` returns. Its `frame` has each cause's share of the rows."""

    def __init__(self, frame: pd.DataFrame, titles: Mapping[str, str]) -> None:
        super().__init__(titles)
        self.frame = frame

    def _charts(self) -> list[ChartSpec]:
        return causes_by_strategy(self.frame, self._titles)

    def __repr__(self) -> str:
        ends = self.frame.groupby(["strategy", "seed"], sort=False)[[*CAUSES]].last()
        means = ends.groupby("strategy", sort=False).mean()
        return f"Errors by cause at the end of {len(ends)} runs\n{means.round(3).to_string()}"


class Comparison(Charted):
    """What `compare` and `gather` return. It also unpacks as `frame, figure`."""

    def __init__(
        self,
        strategies: dict[str, Strategy],
        curves: dict[Run, list[Point]],
        reopen: Callable[[str, int], Learner],
        titles: Mapping[str, str],
        score: Score | None = None,
    ) -> None:
        super().__init__(titles)
        self._strategies, self._runs, self._reopen = strategies, list(curves), reopen
        self._column = "accuracy" if score is None else "score"
        self._score_title = title_of_score(score or "accuracy")
        points = [(*run, *point) for run, curve in curves.items() for point in curve]
        whole = pd.DataFrame(points, columns=["strategy", "seed", *Point._fields])
        self.frame = whole.drop(columns="score") if score is None else whole
        """A row for each strategy, seed and number of answers."""

    @property
    def summary(self) -> pd.DataFrame:
        """Each strategy's mean and final score, and its paired lead over the first."""
        return summarise(self.frame, self._column)

    def learner(self, strategy: str | Strategy, seed: int | None = None) -> Learner:
        """One run as it ended, with its whole history, for `lw.explore`. None is the first seed."""
        known, seeds = self._strategies, list(dict.fromkeys(run[1] for run in self._runs))
        name = next((n for n, s in known.items() if strategy in (n, s)), str(strategy))
        seed = seeds[0] if seed is None else seed
        if (name, seed) not in self._runs:
            raise ValueError(
                f"There was no run of {strategy!r} with seed {seed!r}. "
                f"The strategies were {list(known)}, and the seeds {seeds}."
            )
        return self._reopen(name, int(seed))

    def causes(self) -> Causes:
        """Each strategy's errors by cause, over the answers. It goes through the runs again."""
        rows = [
            {"strategy": name, "seed": seed, "answers": point.answers, **point.shares}
            for name, seed in progress(self._runs, "Runs", len(self._runs))
            for point in History(engine_of(self._reopen(name, seed))).whole()
        ]
        frame = pd.DataFrame(rows).drop_duplicates(["strategy", "seed", "answers"], keep="last")
        return Causes(frame.reset_index(drop=True), self._titles)

    def _charts(self) -> list[ChartSpec]:
        return [learning_curves(self.frame, self._titles, self._column, self._score_title)]

    def __repr__(self) -> str:
        title = self._score_title[:1].upper() + self._score_title[1:]
        return f"{title} in {len(self._runs)} runs\n{self.summary.round(3).to_string()}"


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
    score: Score | None = None,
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
        score: What to rank and draw by, in a new column: "accuracy", "balanced" (the classes' mean
            recall), "f1" (their mean F1), or a function of `(truth, predicted)`.
        options: `Learner`'s other keywords, such as `text=`, `graph=` or `pool=`.
    """
    from joblib import Parallel, delayed

    named, seeds = _named(strategies), _listed_seeds(seeds)
    arguments = _loaded_once(data, truth, options)
    plan = Plan(arguments, budget, batch, Oracle(noise), holdout, start, unreached, score)
    plan.split(seeds[0])  # so that bad arguments fail here, and not in a worker
    runs = list(product(named, seeds))
    # Each run gets its own copy of its strategy, as it would in another process.
    jobs = (delayed(plan.play)(copy.deepcopy(named[name]), seed) for name, seed in runs)
    outcomes = progress(Parallel(n_jobs, return_as="generator")(jobs), "Runs", len(runs))
    ended = dict(zip(runs, outcomes, strict=True))
    curves = {run: outcome.curve for run, outcome in ended.items()}
    titles = {name: entry.title for name, entry in STRATEGIES.items()}
    return Comparison(named, curves, partial(_reopen, plan, named, ended), titles, score)


def _reopen(
    plan: Plan, named: dict[str, Strategy], ended: dict[Run, Outcome], name: str, seed: int
) -> Learner:
    return plan.reopen(named[name], seed, ended[name, seed])


def _loaded_once(data: Any, truth: Any, options: dict[str, Any]) -> dict[str, Any]:
    """`Learner`'s arguments, with the file read and the features made."""
    for keyword, remedy in _NOT_FOR_COMPARE.items():
        if keyword in options:
            raise TypeError(f"compare() takes no {keyword}=. {remedy}")
    if truth is None:
        raise ValueError("compare() needs the true labels: pass a sequence or a column's name.")
    learner = Learner(data, truth=truth, **options)
    task = engine_of(learner).task
    codebook = {name: learner.describe_class(name) for name in learner.classes}
    return {
        "data": task.dataset,
        "truth": copy.copy(truth),
        "labels": copy.copy(options.get("labels")),
        "guesses": copy.copy(options.get("guesses")),
        "guess_confidence": copy.copy(options.get("guess_confidence")),
        "classes": codebook if task.closed_classes else None,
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
