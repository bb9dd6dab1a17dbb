"""A session's `Status`. Nothing here calls a strategy, or takes long on large data."""

from itertools import islice
from numbers import Integral

import numpy as np

from laal_widgets.data.names import counted
from laal_widgets.figures.charts import chart_titles
from laal_widgets.figures.palette import Ink
from laal_widgets.learner.moment import Moment
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.learner.target.evidence import is_proven
from laal_widgets.learner.team.sharing import awaits_opinion, own_first
from laal_widgets.learner.team.teamwork import outdated_notice
from laal_widgets.session.playground import PRESETS, Playground
from laal_widgets.session.question import Question, exact_result, remaining_rows
from laal_widgets.session.state import SessionState
from laal_widgets.session.track import Track
from laal_widgets.strategies.offers import Choice, Offers, Slider
from laal_widgets.strategies.registry import STRATEGIES, name_of, title_of
from laal_widgets.widgets import audits, targets
from laal_widgets.widgets import messages as m
from laal_widgets.widgets.cards import class_names, why
from laal_widgets.widgets.context import Context

MOST_RINGS = 3000
RECENT_STEPS = 20
FALLBACK_CARDS = 3
PATIENCE_SECONDS = 0.1
# The rest of the patience goes on the way to the kernel and back.
WORTH_WAITING_SECONDS = 0.07
FIRST_STRATEGIES = ("laal", "ams-loo", "ams", "auto", "random")


def status(context: Context) -> m.Status:
    state, scheduler = context.state, context.scheduler
    lineup, task, question = state.lineup, state.task, state.question()
    moment, snapshot = context.newest()
    blind, journal = bool(question and question.blind), lineup.lead.run.journal
    present, learner = lineup.lead.run.moment(), lineup.told[0].learner
    notes = lineup.lead.run.notes(present)
    flips = [note.before.get("flips") for note in notes[-RECENT_STEPS:]]
    undoable, disputed = journal.last_own(journal.active), moment.state.disputed
    first = lineup.tracks[0].run
    notices = first.notice, outdated_notice(first), state.positions.failure
    selected = None
    if state.selected is not None and not blind:
        selected = context.cards.card(state.selected, moment, snapshot)
    own = [m.Named(name, title_of(strategy)) for name, strategy in state.own_strategies.items()]
    listed = {name: m.Named(name, entry.title) for name, entry in STRATEGIES.items()}
    layout_progress, source = state.positions.progress, task.dataset.path
    return m.Status(
        version=state.version,
        n=task.space.n,
        mode=lineup.mode,
        sharing=_sharing(state),
        lead=lineup.lead.id,
        tracks=[
            _track(state, track, ink, question)
            for track, ink in zip(lineup.tracks, lineup.inks(), strict=True)
        ],
        strategies=[*(listed[name] for name in FIRST_STRATEGIES), *own],
        more_strategies=[entry for name, entry in listed.items() if name not in FIRST_STRATEGIES],
        layer=state.layer,
        layers=state.layer_menu(),
        layout_progress=m.Progress(*layout_progress) if layout_progress else None,
        progress=m.Progress(*progress) if scheduler and (progress := scheduler.progress) else None,
        has_truth=task.truth is not None,
        has_table=task.dataset.frame is not None,
        has_items=not task.dataset.is_bare or context.render is not None,
        open_classes=task.truth is None and not task.closed_classes,
        blind=blind,
        audits=audits.statuses(moment),
        target=targets.status(lineup.lead, moment),
        card=context.cards.asked(question, moment, snapshot) if question else None,
        finished=None if question else _why_finished(lineup.lead, moment),
        selected=selected,
        step=lineup.step,
        steps="".join(
            note.before.get("standing", "?")[0] if step.kind == "answer" else "-"
            for step, note in zip(present.state.steps, notes, strict=True)
        ).ljust(lineup.last_step, "?"),
        recent_flips=[count for count in flips if count is not None],
        playing=state.playing,
        pace=state.pace,
        stopped=bool(scheduler and scheduler.stopped),
        problem=scheduler.problem if scheduler else None,
        past_branches=state.past_branches,
        can_undo=state.can_reopen_branch or (bool(undoable) and not lineup.in_past),
        can_redo=bool(journal.last_own(journal.undone)) and not lineup.in_past,
        closed_branch=bool(state.closed_branches),
        store=learner.store.name if learner.store else None,
        file_stem=source.name.split(".")[0] if source else "answers",
        notices=[text for text in notices if text],
        reading=str(task.dataset.reading) if source else "",
        set_aside=len(present.state.aside),
        team=m.TeamStatus(task.annotator, len(disputed))
        if present.state.team or disputed
        else None,
        playground=_playground(context.playground) if context.playground else None,
    )


def upcoming(context: Context) -> m.Upcoming | None:
    state, scheduler, question = context.state, context.scheduler, context.state.question()
    if not scheduler or not question or state.lineup.in_past or state.playing:
        return None
    lead, cards, (moment, snapshot) = state.lineup.lead, context.cards, context.newest()
    is_audit = state.audit_row() is not None
    if is_audit:
        pending = own_first(moment, moment.state.audit_pending())
    else:
        pending = targets.checks_after(moment, FALLBACK_CARDS + 1)
    pending = [row for row in pending if row != question.row][:FALLBACK_CARDS]
    if not is_audit:  # a card that is dealt blind stays so
        lead.run.offered.update([*pending, *[question.row] * question.blind])
    if pending or is_audit:
        blind = [cards.asked(Question(row, blind=True), moment, None) for row in pending]
        return m.Upcoming(question.row, [], blind, 0)
    exact = [
        m.Ahead(moment.state.colours[number], cards.asked(following, ahead.moment, ahead))
        for number, ahead in scheduler.ahead().items()
        if ahead.query
        for following in [Question(ahead.query.row, ahead.query, ahead)]
    ]
    rows = (row for row in remaining_rows(lead, moment) if row != question.row)
    fallback = [
        cards.asked(Question(row), moment, snapshot) for row in islice(rows, FALLBACK_CARDS)
    ]
    lead.run.offered -= {card.row for card in (*fallback, *(ahead.card for ahead in exact))}
    # A quick model is timed before a person can read the card, so one that isn't timed is slow.
    hopeless = not 0 < lead.seconds < WORTH_WAITING_SECONDS
    # A little longer than the kernel's own patience, which a busy kernel can't keep to.
    return m.Upcoming(
        question.row, exact, fallback, 0 if hopeless else int(1100 * PATIENCE_SECONDS)
    )


def ringed_row(state: SessionState, track: Track, question: Question | None) -> int | None:
    asker = state.lineup.asker(track)
    if asker is state.lineup.lead:
        if question is None or question.blind:
            return None
        # Its colour on the map would give the colleague's answer away.
        is_hidden = awaits_opinion(question.moment or state.lineup.moment(), question.row)
        return None if is_hidden else question.row
    exact = exact_result(asker, state.lineup.moment(asker))
    return exact.query.row if exact and exact.query and asker.role != "player" else None


def _track(state: SessionState, track: Track, ink: Ink, question: Question | None) -> m.TrackStatus:
    lineup, result = state.lineup, track.result
    moment, snapshot = lineup.moment(track), result.snapshot if result else None
    offers = snapshot.offers if snapshot else Offers()
    row, colours = ringed_row(state, track, question), moment.state.colours
    asks = (
        snapshot and snapshot.query and snapshot.query.row == row and lineup.asker(track) is track
    )
    ringed = slice(0, 0) if question and question.blind else slice(-MOST_RINGS, None)
    answered = np.bincount(moment.labels, minlength=len(colours)).tolist()
    counts, defined = result.counts if result else {}, moment.state.definitions
    own = (name for name, one in state.own_strategies.items() if one is moment.strategy)
    title = title_of(moment.strategy)
    noted = sum(map(bool, map(track.run.journal.note, track.run.moment().state.steps)))
    return m.TrackStatus(
        id=track.id,
        title="You" if track.role == "player" else title,
        role=track.role,
        ink=ink,
        strategy=next(own, None) or name_of(moment.strategy),
        locked=track.role == "player" or (lineup.has_branch and track.role != "branch"),
        revision=f"{result.serial if result else 0}:{track.steps}:{noted}",
        behind=not track.shows(moment),
        failure=track.failure(moment),
        badge=why(snapshot, snapshot.query)[1] if asks and snapshot and snapshot.query else "",
        query=row,
        answers=len(moment.rows),
        reached=snapshot.measures["reached"] if snapshot else None,
        accuracy=snapshot.measures["accuracy"] if snapshot else None,
        ring_rows=moment.rows[ringed].astype(np.uint32),
        ring_classes=np.array(colours, dtype=np.uint16)[moment.labels[ringed]],
        classes=[
            m.ClassInfo(
                colour, name, count, max(counts.get(colour, 0), count), defined.get(colour, "")
            )
            for colour, name, count in zip(
                colours, class_names(moment.state.classes), answered, strict=True
            )
        ],
        controls=[_control(control) for control in offers.controls],
        charts=[m.Named(*chart) for chart in chart_titles(snapshot).items()] if snapshot else [],
        own_charts=len(offers.charts),
        stages=len(offers.stages),
        has_table=offers.table is not None,
        radius=_radius(state, snapshot),
    )


def _control(control: Slider | Choice) -> m.SliderControl | m.ChoiceControl:
    named = control.name, control.label, control.hint
    if isinstance(control, Choice):
        values = list(control.options)
        place = values.index(control.value) if control.value in values else -1
        return m.ChoiceControl("choice", *named, place, list(control.options.values()))
    whole = isinstance(control.low, Integral) and isinstance(control.high, Integral)
    span = control.value, control.low, control.high
    return m.SliderControl("slider", *named, *span, whole, control.log, control.trial)


def _radius(state: SessionState, snapshot: Snapshot | None) -> m.Radius | None:
    if not (snapshot and snapshot.offers.radius and (unit := state.positions.unit)):
        return None
    name, length = snapshot.offers.radius
    return m.Radius(name, length, length * unit[0], length * unit[1])


def _sharing(state: SessionState) -> str:
    """Who got the answers so far, and who gets the next."""
    lineup = state.lineup
    if lineup.lead.role == "branch":
        return "Answers go to the branch alone."
    if lineup.has_branch:
        return "Answers go to the original run."
    if lineup.mode == "game":
        return "You pick the points on the first map."
    if len(lineup.tracks) == 1:
        return ""
    if not lineup.asks_for_all():
        return "Each asks the simulated oracle for itself."
    asker = title_of(lineup.moment().strategy)
    if lineup.share_answers():
        return f"{asker} asks, and all get the answer."
    return f"{asker} asks for all, but earlier answers differ."


def _why_finished(track: Track, moment: Moment) -> str | None:
    if is_proven(moment):
        return "The target is proven: nothing is left to ask."
    if track.role == "player" or not exact_result(track, moment):
        return None
    if moment.open_rows().any():
        return "The strategy has nothing more to ask."
    scope = "Every row" if moment.task.pool.all() else "Every row of the pool"
    skipped = len(moment.state.skipped - moment.state.answers.keys())
    fate = f"answered or skipped ({skipped:,})" if skipped else "answered"
    if disputed := len(moment.state.disputed):
        return f"{scope} is {fate}, with {counted(disputed, 'conflict')} left to settle."
    return f"{scope} is {fate}: nothing is left to ask."


def _playground(playground: Playground) -> m.PlaygroundStatus:
    setup = playground.setup
    return m.PlaygroundStatus(
        preset=setup.preset,
        presets=[m.Named(name, preset.title) for name, preset in PRESETS.items()],
        lesson=PRESETS[setup.preset].lesson if setup.preset in PRESETS else "",
        n=setup.n,
        noise=setup.noise,
        oracle_noise=setup.oracle_noise,
        seed=setup.seed,
    )
