"""A student's moves in a live page, made again on a session. js/src/live/moves.ts spells them."""

import re
from collections.abc import Callable, Sequence

from laal_widgets.session.model import SessionModel
from laal_widgets.session.simulation import simulate
from laal_widgets.session.track import Track
from laal_widgets.strategies.protocol import Strategy
from laal_widgets.widgets.live import GraphKey, asking_as_laal, method_of, strategy_of
from laal_widgets.widgets.live_messages import Method

MOST_MOVES = 5000
MOST_T = 1000
_NUMBER = r"\d{1,20}(?:\.\d+)?(?:e-?\d+)?"
_MOVE = re.compile(rf"([a-z])({_NUMBER}(?:_{_NUMBER})*)?(?:~(\d{{1,9}}))?", re.ASCII)

Move = tuple[str, list[float]]
"""A letter and its numbers."""


def parsed(texts: Sequence[str]) -> list[Move]:
    moves: list[Move] = []
    for text in texts:
        if (found := _MOVE.fullmatch(text)) is None:
            raise ValueError(f"{text[:20]!r} is no move")
        letter, numbers, times = found[1], found[2], int(found[3] or 1)
        if len(moves) + times > MOST_MOVES:
            raise ValueError(f"it has more than {MOST_MOVES:,} moves")
        moves += [(letter, [*map(float, numbers.split("_"))] if numbers else [])] * times
    return moves


class Player:
    """Raises ValueError at a move that the page would refuse too."""

    def __init__(self, session: SessionModel, graphs: Sequence[GraphKey]) -> None:
        self._session, self._lineup, self._graphs = session, session.lineup, graphs
        self._moves: dict[str, Callable[..., object]] = {
            "a": self._answer,
            "z": self._label_in_bulk,
            "s": self._skip,
            "u": session.undo,
            "r": session.redo,
            "o": lambda row=None: simulate(session, None if row is None else self._row(row)),
            "m": self._use,
            "i": self._start_with,
            "b": lambda place, *method: session.branch(
                self._track(place), self._strategy(*method) if method else None
            ),
            "c": lambda place: session.close_branch(self._track(place)),
            "k": session.reopen_branch,
            "l": lambda place: session.set_lead(self._track(place)),
            "w": lambda race: setattr(self._lineup, "mode", "race" if race else "shared"),
            "g": lambda step=None: self._lineup.seek(None if step is None else _below(2**31, step)),
            "v": lambda layer: None,
        }

    def make(self, letter: str, numbers: Sequence[float]) -> None:
        try:
            self._moves[letter](*numbers)
        except (KeyError, TypeError):
            raise ValueError(f"this page has no such move {letter!r}") from None

    def _answer(self, number: float, *rows: float) -> None:
        state = self._lineup.state()
        given, chosen = _below(len(state.classes), number), [*map(self._row, rows or [None])]
        if any(row not in state.answers or state.answers[row].number != given for row in chosen):
            self._session.tell(dict.fromkeys(chosen, state.classes[given]))

    def _label_in_bulk(self, number: float, *rows: float) -> None:
        classes = self._lineup.state().classes
        label = classes[_below(len(classes), number)]
        self._session.tell(dict.fromkeys(map(self._row, rows), label), bulk=True)

    def _skip(self, row: float | None = None) -> None:
        if (chosen := self._row(row)) not in self._lineup.lead.engine.state.skipped:
            self._session.for_each(lambda learner: learner.skip(chosen))

    def _use(self, place: float, *numbers: float) -> None:
        track, strategy = self._track(place), self._strategy(*numbers)
        methods = (method_of(one, self._graphs) for one in (track.engine.strategy, strategy))
        changed = [
            name for name, old, new in zip(Method._fields, *methods, strict=True) if old != new
        ]
        # Undo takes back all the moves of one slider together.
        is_tuned, was_past = len(changed) < 2 and "random" not in changed, self._lineup.in_past
        self._session.use(track, strategy, control=str(changed) if is_tuned else "")
        if not was_past:
            self._keep_the_game_fair(strategy)

    def _start_with(self, place: float, *numbers: float) -> None:
        self._track(place).engine.use(strategy := self._strategy(*numbers))
        self._keep_the_game_fair(strategy)

    def _keep_the_game_fair(self, strategy: Strategy) -> None:
        """Both sides have one classifier."""
        player, classifier = self._lineup.tracks[0].engine, asking_as_laal(strategy)
        if self._lineup.mode == "game" and player.strategy != classifier:
            player.use(classifier)

    def _row(self, row: float | None) -> int:
        """None is the query."""
        if row is not None:
            return _below(self._session.task.space.n, row)
        lead = self._lineup.lead
        query = lead.engine.snapshot(self._lineup.step, queries=1).query
        if query is None or lead.role == "player":
            raise ValueError("it answers where nothing was asked")
        return query.row

    def _track(self, place: float) -> Track:
        return self._lineup.tracks[_below(len(self._lineup.tracks), place)]

    def _strategy(
        self, random: float, graph: float, t: float, sigma2: float, adapt: float
    ) -> Strategy:
        whole = _below(2, random), _below(len(self._graphs), graph), _below(MOST_T, t)
        return strategy_of(Method(*whole, sigma2, _below(3, adapt)), self._graphs)


def _below(limit: int, value: float) -> int:
    if not float(value).is_integer() or value >= limit:
        raise ValueError(f"the number {value:g} is out of range")
    return int(value)
