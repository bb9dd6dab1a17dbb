"""What the actions and the status work on."""

from dataclasses import dataclass, field
from functools import cached_property

from laal_widgets.causes.background import Background
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.state import State
from laal_widgets.session.model import SessionModel
from laal_widgets.session.scheduler import Scheduler
from laal_widgets.session.track import Track
from laal_widgets.widgets.cards import Cards, Render
from laal_widgets.widgets.playground import Playground


@dataclass
class Context:
    session: SessionModel
    scheduler: Scheduler | None
    """None for a recording, in which nothing is ever pending."""
    render: Render | None = None
    playground: Playground | None = None
    _cards: Cards | None = field(default=None, init=False)

    @property
    def cards(self) -> Cards:
        dataset = self.session.task.dataset
        if self._cards is None or self._cards.dataset is not dataset:
            self._cards = Cards(dataset, self.render)
        return self._cards

    @cached_property
    def histories(self) -> Background:
        return Background(lambda: bool(self.scheduler and self.scheduler.busy))

    def newest(self, track: Track | None = None) -> tuple[State, Snapshot | None]:
        """The state on show, and its snapshot or else the last that was computed."""
        track = track or self.session.lineup.lead
        state = self.session.lineup.state(track)
        return state, track.newest(state)

    def drawn(self, track: int) -> Snapshot:
        """The snapshot that a track's map shows."""
        result = self.session.lineup.track(track).result
        if result is None:
            raise ValueError("This map has no result yet.")
        return result.snapshot
