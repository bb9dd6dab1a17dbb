"""What the actions and the status work on."""

from dataclasses import dataclass, field

from laal_widgets.learner.moment import Moment
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.session.playground import Playground
from laal_widgets.session.question import exact_result
from laal_widgets.session.scheduler import Scheduler
from laal_widgets.session.session import Render
from laal_widgets.session.state import SessionState
from laal_widgets.session.track import Track
from laal_widgets.widgets.cards import Cards


@dataclass
class Context:
    state: SessionState
    scheduler: Scheduler | None
    """None for a recording, in which nothing is ever pending."""
    render: Render | None = None
    playground: Playground | None = None
    _cards: Cards | None = field(default=None, init=False)

    @property
    def cards(self) -> Cards:
        dataset = self.state.task.dataset
        if self._cards is None or self._cards.dataset is not dataset:
            self._cards = Cards(dataset, self.render)
        return self._cards

    def newest(self, track: Track | None = None) -> tuple[Moment, Snapshot | None]:
        """The moment on show, and its snapshot or else the last that was computed."""
        track = track or self.state.lineup.lead
        moment, result = self.state.lineup.moment(track), track.result
        return moment, exact_result(track, moment) or (result.snapshot if result else None)

    def drawn(self, track: int) -> Snapshot:
        """The snapshot that a track's map shows."""
        result = self.state.lineup.track(track).result
        if result is None:
            raise ValueError("This map has no result yet.")
        return result.snapshot
