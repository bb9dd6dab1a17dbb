"""Looking at a run as it was, without touching it."""

from laal_widgets.learner.run import Run


class Rewinder:
    """Keeps one spare run and moves it about, so that a nearby step is quick to reach."""

    def __init__(self, live: Run) -> None:
        self._live = live
        self._past: Run | None = None
        self._showing: tuple[int, int] | None = None

    def at(self, step: int | None) -> Run:
        """The run after `step` steps, valid until the next call. None or more is the present."""
        live = self._live
        if step is None or step >= len(live.state.steps):
            return live
        strategy, wanted = live.strategy_at(step), (step, len(live.journal.events))
        if self._past is None or self._past.strategy is not strategy:
            self._past = Run(live.setting, live.journal.up_to(step), strategy)
        elif self._showing != wanted:
            self._past.follow(live.journal.up_to(step))
        self._showing = wanted
        return self._past
