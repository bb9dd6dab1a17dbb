"""Every audit of a run, so that a new one doesn't hide what an earlier one found."""

from weakref import WeakKeyDictionary

from laal_widgets.learner.audit import assess
from laal_widgets.learner.moment import Moment
from laal_widgets.learner.state import State
from laal_widgets.learner.task import Task
from laal_widgets.widgets.messages import AuditStatus

# The state at which each later audit began, by that audit's place in the log and its digest.
_before: WeakKeyDictionary[Task, dict[tuple[int, bytes], State]] = WeakKeyDictionary()


def statuses(moment: Moment) -> list[AuditStatus]:
    """Oldest first. An earlier audit stands as it did when the next one began."""
    if moment.state.audit is None:
        return []
    events, known = moment.state.events, _before.setdefault(moment.task, {})
    later = [(at, event.digest) for at, event in enumerate(events) if event.kind == "audit"][1:]
    known.update({key: State.of(events[: key[0]]) for key in later if key not in known})
    return [_status(state, moment.step) for state in (*map(known.__getitem__, later), moment.state)]


def _status(state: State, steps: int) -> AuditStatus:
    audit, sample = assess(state), state.audit
    assert audit is not None
    assert sample is not None
    since = max(0, steps - sample.step - audit.checked)
    counts = len(audit.pending), audit.checked, audit.correct, audit.skipped
    return AuditStatus(*counts, audit.accuracy, audit.low, audit.high, since)
