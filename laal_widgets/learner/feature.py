"""The hooks by which a feature above the core changes what is asked, logged and exported."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from laal_widgets.arrays import Ints
from laal_widgets.learner.ranking import Ranker
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.events import Event
from laal_widgets.log.state import State
from laal_widgets.strategies.protocol import Query


class Feature(Ranker):
    """Each engine has one of every feature in api.py's list. The defaults change nothing.

    Any thread may call a hook. One that gets only a state must be quick and call no strategy.
    """

    def __init__(self, opened: State) -> None:
        """`opened` is the state in which the engine begins."""

    def asks_again(self, state: State, row: int) -> bool:
        """Whether a row that has an answer may be put to this person all the same."""
        return False

    def blind_queries(self, state: State, count: int) -> list[Query]:
        """What a view must ask now, ahead of the strategy's queries and with all guesses hidden."""
        return []

    def blind_queries_next(self, state: State, count: int) -> list[Query]:
        """The same for after the next answer, whatever that is. They may include its row."""
        return []

    def is_finished(self, state: State) -> bool:
        """Whether the job is done, so that the strategy's queries aren't put any more."""
        return False

    def amended(self, answer: Event, state: State, dealt_blind: set[int]) -> Event:
        """An answer that is about to be logged, with what the feature must remember of it."""
        return answer

    def follow_up(self, snapshot: Snapshot) -> Callable[[], Event | None] | None:
        """Slow work that a view's newest result calls for, if any. It may give an event to log.

        It is asked again and again, so it must offer each piece of work only once.
        """
        return None

    def final_labels(self, snapshot: Snapshot) -> Ints | None:
        """A class number for each row, to list and export in place of the classifier's."""
        return None

    def columns(self, snapshot: Snapshot, results: pd.DataFrame) -> dict[str, Any]:
        """Columns to add to the results, or to replace there, by position."""
        return {}

    def notices(self, state: State) -> list[str]:
        """What the person should be told now. A view shows them, and a learner warns once."""
        return []
