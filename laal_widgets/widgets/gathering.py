"""A class's runs, from the links that its students copied out of a live page."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple, cast
from urllib.parse import unquote

import numpy as np

from laal_widgets.api import Learner
from laal_widgets.comparison import Comparison
from laal_widgets.data.names import distinct
from laal_widgets.experiments.plan import Point
from laal_widgets.learner.engine import Engine
from laal_widgets.learner.learner import learner_of
from laal_widgets.progress import progress
from laal_widgets.session.lineup import MOST_TRACKS, Lineup
from laal_widgets.session.model import SessionModel
from laal_widgets.session.track import Role, Track
from laal_widgets.widgets import live, moves
from laal_widgets.widgets.context import Context
from laal_widgets.widgets.live_messages import LiveRun
from laal_widgets.widgets.pages import fingerprint

REFERENCE = "laal"
LEAST_ANSWERS = 10
# A lesson's page has a run for each widget: run=…&run2=…
_RUN = re.compile(r"(?:^|[#&])run\d*=([0-9a-f]{4}),([^&\s<>\"')\]]*)")


class Replayed(NamedTuple):
    problem: int
    """Its place among the page's: the widget's own data, and then the playground's presets."""
    step: int | None
    """Where the widget's run stood when the page was written. None is the present."""
    engine: Engine


def gather(context: Context, links: Any) -> Comparison:
    if not callable(getattr(links, "items", None)):
        raise TypeError(
            'gather takes a dict of links by name, as in {"Team 1": "…#run=6853,a1,o~40"}.'
        )
    if context.session.task.truth is None:
        raise ValueError("gather() scores the runs, and so needs the true labels: pass truth=.")
    given, page = list(links.items()), Page(context)
    names = distinct([REFERENCE, *(str(name) for name, _ in given)])[1:]
    runs: dict[str, Replayed] = {}
    faults: dict[str, str] = {}
    for name, (_, link) in progress(zip(map(str, names), given, strict=True), "Links", len(given)):
        try:
            runs[name] = page.replay(link)
        except ValueError as error:
            faults[name] = str(error)
    problem = max(
        votes := Counter(one.problem for one in runs.values()), key=votes.__getitem__, default=0
    )
    for name in [name for name, one in runs.items() if one.problem != problem]:
        theirs, others = page.title(runs.pop(name).problem), page.title(problem)
        faults[name] = f"It is a run on {theirs}, and this comparison is on {others}."
    for name, fault in faults.items():
        warnings.warn(f"The link of {name!r} is passed over. {fault}", stacklevel=3)
    answers = max([LEAST_ANSWERS, *(len(one.engine.state.answers) for one in runs.values())])
    step = next((one.step for one in runs.values()), None)
    engines = {REFERENCE: page.reference(problem, step, answers)}
    engines |= {name: one.engine for name, one in runs.items()}
    seed = context.session.task.seed
    return Comparison(
        {name: engine.strategy for name, engine in engines.items()},
        {(name, seed): _curve(engine) for name, engine in engines.items()},
        lambda name, _: learner_of(engines[name], Learner),
        {REFERENCE: "LAAL"},
    )


class Page:
    """The live page that a widget writes now, or wrote before its run went on."""

    def __init__(self, context: Context) -> None:
        self._session, self._playground = context.session.onlooker(), context.playground
        self._session.lineup = live.computed_lineup(self._session)
        self._live = live.live(
            Context(self._session, None, None, self._playground), "teach", (), False
        )
        self._print = fingerprint(self._live)

    def title(self, problem: int) -> str:
        shown = self._live.problems[problem].playground
        titles = dict(shown.presets) if shown else {}
        return repr(titles.get(shown.preset, "your drawing") if shown else "your data")

    def replay(self, link: Any) -> Replayed:
        found = dict(_RUN.findall(unquote(link).strip())) if isinstance(link, str) else {}
        if not found:
            raise ValueError("It holds no run: a link to one ends in #run= and its moves.")
        ours = next((one for one in found if one == self._print or one in self._earlier), None)
        if ours is None:
            raise ValueError("It was made for a page with other data, or another start.")
        step = None if ours == self._print else self._earlier[ours]
        try:
            return self._played(
                step, moves.parsed([*filter(None, found[ours].rstrip(".").split(","))])
            )
        except ValueError as error:
            raise ValueError(f"It is damaged: {str(error).rstrip('.')}.") from None

    def reference(self, problem: int, step: int | None, answers: int) -> Engine:
        """LAAL with the page's settings and oracle, from where the students began."""
        session = self._preset(problem) if problem else self._opened(step)
        first = session.lineup.tracks[0]
        learner = first.learner.branch(strategy=live.asking_as_laal(first.engine.strategy))
        track = Track(learner)
        while len(track.engine.state.answers) < answers and session.oracle.answer(learner):
            pass
        return track.engine

    def _played(self, step: int | None, made: list[moves.Move]) -> Replayed:
        problem, session = 0, self._opened(step)
        source = self._session if step is None else session
        graphs = live.graph_keys(source, spares=self._playground is None)
        if made and made[0][0] == "n":
            problem, session = self._restarted(made.pop(0)[1])
            graphs = graphs[:1] if problem else graphs
        player = moves.Player(session, graphs)
        for move in made:
            player.make(*move)
        lineup, problems = session.lineup, self._live.problems
        own = lineup.tracks[0] if lineup.mode == "game" else lineup.lead
        is_widgets = problems[problem].playground == problems[0].playground
        return Replayed(0 if is_widgets else problem, step, own.engine)

    def _opened(self, step: int | None) -> SessionModel:
        """Copies of the learners. At an earlier step there were no branches."""
        lineup = self._session.lineup
        copies = {
            one: Track(one.learner.branch(None if step is None else min(step, one.steps)), one.role)
            for one in lineup.tracks
            if step is None or one.role != "branch"
        }
        session = SessionModel(Lineup([*copies.values()], lineup.mode), self._session.oracle)
        session.set_lead(copies.get(lineup.lead, session.lineup.lead))
        return session

    def _restarted(self, numbers: list[float]) -> tuple[int, SessionModel]:
        """A new run in the playground: a game, or a race of so many."""
        limits = len(self._live.problems), MOST_TRACKS + 1
        if len(numbers) != 2 or any(
            n not in range(top) for n, top in zip(numbers, limits, strict=True)
        ):
            raise ValueError("it names a set-up that this page lacks")
        problem, racers = map(int, numbers)
        source = self._preset(problem) if problem else self._session
        roles = cast(list[Role], ["plain"] * racers or ["player", "plain"])
        tracks = [
            Track(source.lineup.lead.learner.branch(0, strategy="laal"), role) for role in roles
        ]
        return problem, SessionModel(Lineup(tracks, "race" if racers else "game"), source.oracle)

    def _preset(self, problem: int) -> SessionModel:
        return self._presets[problem - 1].session

    @cached_property
    def _presets(self) -> list[Context]:
        return live.presets(self._playground.setup) if self._playground else []

    @cached_property
    def _earlier(self) -> dict[str, int]:
        """By the fingerprint that its page had, each step that the widget's run has passed."""
        runs = [run for run in self._live.runs if run.role != "branch"]
        return {
            fingerprint(self._live._replace(runs=[_run_at(run, step) for run in runs])): step
            for step in range(self._session.lineup.last_step, -1, -1)
        }


def _run_at(run: LiveRun, step: int) -> LiveRun:
    later = [(place, act.note) for place, act in enumerate(run.acts) if act.note][step:]
    return LiveRun(run.role, later[0][1].method, run.acts[: later[0][0]]) if later else run


def _curve(engine: Engine) -> list[Point]:
    """A correction leaves the number of answers as it was, and replaces the point before it."""
    return [*{point.answers: point for point in _points(engine)}.values()]


def _points(engine: Engine) -> Iterator[Point]:
    engine.note_all()
    state = engine.state
    phases = ["given", *(note.phase for note in engine.notes(state))]
    for step, measures in enumerate(engine.curve(state, engine.snapshot().measures)):
        found = len(set(engine.journal.state_at(step).labels.tolist()))
        accuracy, reached = np.array([measures.get("accuracy"), measures.get("reached")], float)
        yield Point(measures["answers"], accuracy, reached, found, phases[step])
