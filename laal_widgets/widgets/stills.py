"""A session at any step as a PNG, a plotly figure, or an animation."""

import io
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from laal_widgets.checks import require_choice, require_count, require_positive
from laal_widgets.figures import causes, charts, files, layers, palette
from laal_widgets.figures.borders import border_lines
from laal_widgets.figures.charts import Series
from laal_widgets.figures.painting import Key, on_one_scale
from laal_widgets.figures.palette import Theme
from laal_widgets.figures.specs import ChartSpec
from laal_widgets.figures.still import Still
from laal_widgets.session.model import DEFAULT_LAYER, SessionModel
from laal_widgets.widgets.cards import class_names
from laal_widgets.widgets.context import Context
from laal_widgets.widgets.messages import TrackStatus
from laal_widgets.widgets.status import status

if TYPE_CHECKING:
    import plotly.graph_objects as go

MOST_GIF_FRAMES = 60
LAST_FRAME_MILLISECONDS = 2500
# Built-in strategies offer these. They may be asked of any run, which shows χ̂ if it lacks them.
OFFERED_LAYERS = ("first", "difference", "gain")


def picture(
    session: SessionModel,
    step: int | None,
    layer: str,
    size: int,
    theme: Theme,
    bordered: bool,
    kind: str = "png",
) -> bytes:
    from laal_widgets.figures.bitmap import MAP_INCHES, drawn  # matplotlib is slow to import

    _check_bitmap(size, theme)
    session = _at(session.onlooker(), step)
    maps, plots = _checked_stills(session, layer, bordered), _noted_charts(session, layer)
    return drawn(maps, plots, MAP_INCHES * len(maps), size / MAP_INCHES, theme).file(kind)


def for_print(
    session: SessionModel,
    step: int | None,
    layer: str,
    names: Iterable[str] | None,
    width: float | None,
    bordered: bool,
    kind: str,
) -> bytes:
    session = _at(session.onlooker(), step)
    maps = _checked_stills(session, layer, bordered)
    return files.for_print(maps, _noted_charts(session, layer, 1, names), kind, width)


def gif(session: SessionModel, size: int, seconds: float, theme: Theme, bordered: bool) -> bytes:
    from laal_widgets.figures.bitmap import bitmap

    _check_bitmap(size, theme)
    require_positive("seconds", seconds)
    session = session.onlooker()
    # Early answers change the most, so they get the most frames.
    spacing, last = np.linspace(0, 1, MOST_GIF_FRAMES) ** 2, session.lineup.last_step
    steps = range(last + 1) if last < MOST_GIF_FRAMES else np.unique(np.rint(last * spacing))
    frames = [
        bitmap(map_stills(_at(session, int(step)), DEFAULT_LAYER, bordered), [], size, theme)
        for step in steps
    ]
    durations = [1000 * seconds / len(frames)] * (len(frames) - 1) + [LAST_FRAME_MILLISECONDS]
    file = io.BytesIO()
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return file.getvalue()


def figure(session: SessionModel, step: int | None, layer: str, bordered: bool) -> "go.Figure":
    from laal_widgets.figures.plotly_figure import plotly_figure

    session = _at(session.onlooker(), step)
    return plotly_figure(
        _checked_stills(session, layer, bordered), _noted_charts(session, layer, 3)
    )


def _check_bitmap(size: int, theme: Theme) -> None:
    require_count("size", size, least=64)
    require_choice("theme", theme, ("light", "dark"))


def _at(session: SessionModel, step: int | None) -> SessionModel:
    lineup = session.lineup
    if step is not None:
        require_count("step", step, least=0)
        if step > lineup.last_step:
            raise ValueError(f"There is no step {step}: the run has {lineup.last_step}.")
    lineup.seek(step)
    lineup.compute()
    return session


def _noted_charts(
    session: SessionModel, layer: str, least: int = 2, names: Iterable[str] | None = None
) -> list[ChartSpec]:
    for track in session.lineup.tracks:
        track.engine.note_all()
    if names is None:
        return usual_charts(session, layer, least)
    return _named_charts([names] if isinstance(names, str) else names, series_so_far(session))


def series_so_far(session: SessionModel) -> list[Series]:
    """Each run up to the step on show."""
    return [
        one._replace(curve=[*one.curve[:step], one.snapshot.measures], asked=one.asked[:step])
        for one in charts.series_of(session.lineup).values()
        for step in [one.snapshot.state.step]
    ]


def usual_charts(session: SessionModel, layer: str, least: int = 2) -> list[ChartSpec]:
    """The run's measures, and then each strategy's own first chart. Causes go with their layer."""
    series = series_so_far(session)
    if layer == "causes" and session.task.truth:
        return _named_charts(["causes"], series)
    own = [(name, one) for one in series for name in list(one.snapshot.offers.charts)[:1]]
    names = ["accuracy", "borders", "reached"] if session.task.truth else ["flips", "reached"]
    names = names if session.lineup.state().sought is None else ["hits", *names[1:]]
    wanted = [*((name, series[0]) for name in names[: max(least - len(own), 1)]), *own]
    return [chart for name, one in wanted if (chart := charts.chart(name, one, series))]


def _named_charts(names: Iterable[str], series: list[Series]) -> list[ChartSpec]:
    """A chart that has a line for each run comes once, and any other for each run that has it."""
    found: list[ChartSpec] = []
    for name in names:
        subjects = [one for one in series if name in charts.chart_titles(one.snapshot)]
        if not subjects:
            known = dict.fromkeys(n for one in series for n in charts.chart_titles(one.snapshot))
            raise ValueError(f"There is no chart {name!r}. Choose from {', '.join(known)}.")
        is_shared = len(series) == 1 or name in charts.OF_EVERYONE
        for one in subjects[:1] if is_shared else subjects:
            if chart := charts.chart(name, one, series):
                found.append(
                    chart if is_shared else chart._replace(title=f"{chart.title}: {one.title}")
                )
    return causes.on_one_scale(found)


def _checked_stills(session: SessionModel, layer: str, bordered: bool) -> list[Still]:
    names = [entry.name for entry in layers.menu(session)]
    if layer not in (*names, *layers.LAYERS, *OFFERED_LAYERS):
        raise ValueError(f"Unknown layer {layer!r}. Choose from {', '.join(names)}.")
    return map_stills(session, layer, bordered)


def map_stills(session: SessionModel, layer: str, bordered: bool) -> list[Still]:
    """They go by the widget's own status, so that the two agree. Every track has a result."""
    (kind, positions), lines = session.positions.current, None
    if bordered and session.task.truth and kind == "given":
        lines = border_lines(session.task, positions)
    with session.steady():
        tracks, statuses = session.lineup.tracks, status(Context(session, None)).tracks
        results = [track.result for track in tracks]
    stills = []
    snapshots = [result.snapshot for result in results if result]
    pictures = on_one_scale(
        [
            layers.prepare(layer, snapshot, track.engine, session.own_layers)
            for track, snapshot in zip(tracks, snapshots, strict=True)
        ]
    )
    for track, shown, snapshot, picture in zip(tracks, statuses, snapshots, pictures, strict=True):
        classes = zip(class_names(snapshot.state.classes), snapshot.state.colours, strict=True)
        slots = shown.ring_classes.astype(int) % palette.CLASS_SLOTS
        stills.append(
            Still(
                title=track.title if track.role == "branch" else shown.title,
                facts=_facts(shown) + ([] if kind == "given" else [kind]),
                ink=shown.ink,
                positions=positions,
                picture=picture,
                answered=shown.ring_rows,
                answer_shades=picture.shades[shown.ring_rows].astype(int)
                if layer == "order"
                else palette.LEVELS * (slots + 1) - 1,
                query=shown.query,
                radius=(shown.radius.across, shown.radius.up) if shown.radius else None,
                classes=[
                    Key(name, palette.own_shade(id % palette.CLASS_SLOTS)) for name, id in classes
                ],
                borders=lines,
            )
        )
    return stills


def _facts(shown: TrackStatus) -> list[str]:
    facts = [f"{shown.answers:,} {'answer' if shown.answers == 1 else 'answers'}"]
    if shown.accuracy is not None:
        facts.append(f"{shown.accuracy:.1%} right")
    if shown.radius:
        facts.append(f"{shown.radius.name} = {shown.radius.value:.2g}")
    return [*facts, shown.badge] if shown.badge else facts
