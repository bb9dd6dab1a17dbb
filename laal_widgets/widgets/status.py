"""A session's `Status`. Nothing here calls a strategy, or takes long on large data."""

from numbers import Integral

import numpy as np

from laal_widgets.data.names import bare_name, counted
from laal_widgets.figures import layers
from laal_widgets.figures.charts import chart_titles, inks_of
from laal_widgets.figures.palette import Ink
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log import settings
from laal_widgets.log.state import State
from laal_widgets.session.dealer import Question
from laal_widgets.session.model import SessionModel
from laal_widgets.session.track import Track
from laal_widgets.strategies.offers import Choice, Offers, Slider
from laal_widgets.strategies.registry import STRATEGIES, name_of, title_of
from laal_widgets.team.sharing import awaits_opinion
from laal_widgets.widgets import messages as m
from laal_widgets.widgets.cards import class_names, why
from laal_widgets.widgets.checking import audit_statuses, seek_status, target_status
from laal_widgets.widgets.context import Context
from laal_widgets.widgets.playground import PRESETS, Playground

MOST_RINGS = 3000
RECENT_STEPS = 20
FALLBACK_CARDS = 3
PATIENCE_SECONDS = 0.1
# The rest of the patience goes on the way to the kernel and back.
WORTH_WAITING_SECONDS = 0.07
FIRST_STRATEGIES = ("laal", "ams-loo", "ams", "auto", "random")


def status(context: Context) -> m.Status:
    session, scheduler = context.session, context.scheduler
    lineup, task, question = session.lineup, session.task, session.question()
    state, snapshot = context.newest()
    blind, present = bool(question and question.blind), lineup.lead.engine.state
    notes, learner = lineup.lead.engine.notes(present), lineup.told[0].learner
    flips = [note.before.get("flips") for note in notes[-RECENT_STEPS:]]
    disputed = state.disputed
    first = lineup.tracks[0].engine
    notices = " ".join(first.opening_notices), *first.notices(), session.positions.failure
    selected = None
    if session.selected is not None and not blind:
        selected = context.cards.card(session.selected, state, snapshot)
    own = [m.Named(name, title_of(strategy)) for name, strategy in session.own_strategies.items()]
    listed = {name: m.Named(name, entry.title) for name, entry in STRATEGIES.items()}
    layout_progress, source = session.positions.progress, task.dataset.path
    return m.Status(
        version=session.version,
        n=task.space.n,
        mode=lineup.mode,
        sharing=_sharing(session),
        lead=lineup.lead.id,
        tracks=[
            _track(session, track, ink, question)
            for track, ink in zip(lineup.tracks, inks_of(lineup), strict=True)
        ],
        strategies=[*(listed[name] for name in FIRST_STRATEGIES), *own],
        more_strategies=[entry for name, entry in listed.items() if name not in FIRST_STRATEGIES],
        layer=session.layer,
        layers=layers.menu(session),
        layout_progress=m.Progress(*layout_progress) if layout_progress else None,
        progress=m.Progress(*progress) if scheduler and (progress := scheduler.progress) else None,
        has_truth=task.truth is not None,
        has_table=task.dataset.frame is not None,
        has_items=not task.dataset.is_bare or context.render is not None,
        open_classes=task.truth is None and not task.closed_classes,
        blind=blind,
        audits=audit_statuses(state),
        target=target_status(lineup.lead.engine, state),
        seek=seek_status(lineup.lead.engine, state),
        card=context.cards.asked(question, state, snapshot) if question else None,
        finished=None if question else _why_finished(lineup.lead, state),
        selected=selected,
        step=lineup.step,
        steps="".join(
            note.before.get("standing", "?")[0] if step.kind == "answer" else "-"
            for step, note in zip(present.steps, notes, strict=True)
        ).ljust(lineup.last_step, "?"),
        recent_flips=[count for count in flips if count is not None],
        playing=session.playing,
        pace=session.pace,
        stopped=bool(scheduler and scheduler.stopped),
        problem=scheduler.problem if scheduler else None,
        past_branches=session.past_branches,
        can_undo=session.can_undo,
        can_redo=session.can_redo,
        closed_branch=bool(session.closed_branches),
        store=learner.store.name if learner.store else None,
        file_stem=bare_name(source) if source else "answers",
        notices=[text for text in notices if text],
        reading=str(task.dataset.reading) if source else "",
        added=settings.added_names(present),
        # With outdated data, these are a colleague's answers to rows that will come with the new.
        set_aside=0 if present.is_outdated else len(present.aside),
        team=m.TeamStatus(task.annotator, len(disputed)) if present.team or disputed else None,
        playground=_playground(context.playground) if context.playground else None,
    )


def upcoming(context: Context) -> m.Upcoming | None:
    session, scheduler, question = context.session, context.scheduler, context.session.question()
    if not scheduler or not question or session.lineup.in_past or session.playing:
        return None
    lead, cards, (state, snapshot) = session.lineup.lead, context.cards, context.newest()
    ahead = {
        state.colours[number]: Question(result.query.row, result.query, result, state=result.state)
        for number, result in scheduler.ahead().items()
        if result.query
    }
    following = session.following(question, FALLBACK_CARDS, [one.row for one in ahead.values()])
    fallback = [cards.asked(one, state, snapshot) for one in following]
    if any(one.blind for one in following):
        return m.Upcoming(question.row, [], fallback, 0)
    exact = [m.Ahead(id, cards.asked(one, state, snapshot)) for id, one in ahead.items()]
    # A quick model is timed before a person can read the card, so one that isn't timed is slow.
    hopeless = not 0 < lead.seconds < WORTH_WAITING_SECONDS
    # A little longer than the kernel's own patience, which a busy kernel can't keep to.
    return m.Upcoming(
        question.row, exact, fallback, 0 if hopeless else int(1100 * PATIENCE_SECONDS)
    )


def ringed_row(session: SessionModel, track: Track, question: Question | None) -> int | None:
    asker = session.lineup.asker(track)
    if asker is session.lineup.lead:
        if question is None or question.blind:
            return None
        # Its colour on the map would give the colleague's answer away.
        is_hidden = awaits_opinion(question.state or session.lineup.state(), question.row)
        return None if is_hidden else question.row
    exact = asker.exact(session.lineup.state(asker))
    return exact.query.row if exact and exact.query and asker.role != "player" else None


def _track(
    session: SessionModel, track: Track, ink: Ink, question: Question | None
) -> m.TrackStatus:
    lineup, result = session.lineup, track.result
    state, snapshot = lineup.state(track), result.snapshot if result else None
    offers = snapshot.offers if snapshot else Offers()
    row, colours = ringed_row(session, track, question), state.colours
    asks = (
        snapshot and snapshot.query and snapshot.query.row == row and lineup.asker(track) is track
    )
    ringed = slice(0, 0) if question and question.blind else slice(-MOST_RINGS, None)
    answered = np.bincount(state.labels, minlength=len(colours)).tolist()
    counts, strategy = result.counts if result else {}, track.engine.strategy_at(state.step)
    own = (name for name, one in session.own_strategies.items() if one is strategy)
    title = title_of(strategy)
    noted = sum(map(bool, map(track.engine.journal.note, track.engine.state.steps)))
    return m.TrackStatus(
        id=track.id,
        title="You" if track.role == "player" else title,
        role=track.role,
        origin=track.origin.id if track.origin else None,
        ink=ink,
        strategy=next(own, None) or name_of(strategy),
        locked=track.role == "player" or (lineup.has_branch and track.role != "branch"),
        revision=f"{result.serial if result else 0}:{track.steps}:{noted}",
        behind=not track.shows(state),
        failure=track.failure(state),
        badge=why(snapshot, snapshot.query)[1] if asks and snapshot and snapshot.query else "",
        query=row,
        answers=len(state.rows),
        bulk=len(state.unread),
        reached=snapshot.measures["reached"] if snapshot else None,
        accuracy=snapshot.measures["accuracy"] if snapshot else None,
        ring_rows=state.rows[ringed].astype(np.uint32),
        ring_classes=np.array(colours, dtype=np.uint16)[state.labels[ringed]],
        classes=[
            m.ClassInfo(colour, name, count, max(counts.get(colour, 0), count), definition)
            for colour, name, count, definition in zip(
                colours, class_names(state.classes), answered, state.table.definitions, strict=True
            )
        ],
        controls=[_control(control) for control in offers.controls],
        charts=[m.Named(*chart) for chart in chart_titles(snapshot).items()] if snapshot else [],
        own_charts=len(offers.charts),
        stages=len(offers.stages),
        has_table=offers.table is not None,
        radius=_radius(session, snapshot),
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


def _radius(session: SessionModel, snapshot: Snapshot | None) -> m.Radius | None:
    if not (snapshot and snapshot.offers.radius and (unit := session.positions.unit)):
        return None
    name, length = snapshot.offers.radius
    return m.Radius(name, length, length * unit[0], length * unit[1])


def _sharing(session: SessionModel) -> str:
    """Who got the answers so far, and who gets the next."""
    lineup = session.lineup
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
    asker = title_of(lineup.lead.engine.strategy_at(lineup.step))
    if lineup.share_answers():
        return f"{asker} asks, and all get the answer."
    return f"{asker} asks for all, but earlier answers differ."


def _why_finished(track: Track, state: State) -> str | None:
    if any(feature.is_finished(state) for feature in track.engine.features):
        if assumed := len(state.assumed):
            return f"The target is proven, if the {assumed:,} given labels are right."
        return "The target is proven: nothing is left to ask."
    if track.role == "player" or not track.exact(state):
        return None
    if state.open_rows().any():
        return "The strategy has nothing more to ask."
    scope = "Every row" if state.task.pool.all() else "Every row of the pool"
    skipped = len(state.skipped - state.answers.keys())
    fate = f"answered or skipped ({skipped:,})" if skipped else "answered"
    if disputed := len(state.disputed):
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
