"""The queries of a learner with a target: checks where they are due, and else the strategy's."""

from laal_widgets.learner.events import Event
from laal_widgets.learner.run import Run
from laal_widgets.learner.target import checks
from laal_widgets.learner.target.evidence import evidence_of
from laal_widgets.learner.target.outlook import Outlook, may_attempt
from laal_widgets.strategies.protocol import Query


def queries(run: Run, count: int) -> list[Query]:
    """It may begin an attempt, which is logged before any of its rows is known."""
    moment = run.moment()
    if not count or (evidence := evidence_of(moment)) is None:
        return run.queries(count)
    if may_attempt(moment) and (attempt := Outlook(run.snapshot(None, count)).attempt()):
        begin(run, attempt)
        return queries(run, count)
    if evidence.certificate:
        return []
    due = checks.due_checks(moment, count)
    own = []
    if evidence.checks_left is None and len(due) < count:
        own = [query for query in run.queries(count) if query.row not in due]
        if not due and not own:  # the strategy has given up, but the job must end
            due = checks.spot_checks(moment, count)
    run.offered.difference_update(query.row for query in own)
    run.offered.update(due)
    return [*map(checks.as_query, due), *own][:count]


def begin(run: Run, attempt: Event) -> None:
    """Unless another thread or kernel has begun it meanwhile."""
    with run.changing():
        run.journal.catch_up()
        evidence = evidence_of(run.moment())
        if evidence and evidence.attempts + 1 == attempt.proof["number"]:
            run.journal.record(attempt)
