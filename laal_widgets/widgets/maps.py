"""Each map's colours as a change to the last, so that a large map is sent only once."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from laal_widgets.figures import layers, palette, shading
from laal_widgets.figures.painting import Legend, Picture, Unpainted, on_one_scale
from laal_widgets.graph.hops import hop_counts
from laal_widgets.learner.calls import StuckError
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.session.model import SessionModel
from laal_widgets.session.track import Track
from laal_widgets.widgets.messages import Constants, Layout, MapUpdate, Spread

# The spreading of an answer is animated up to this many rows.
MOST_ANIMATED = 50_000
BLIND = Legend("Colours are hidden during blind checks.")


class Drawn(NamedTuple):
    subject: Hashable
    """What it is a picture of."""
    prepared: Picture | Unpainted
    company: list[Hashable]
    """The subjects of the other maps with which it shares a scale."""
    step: int
    picture: Picture
    update: MapUpdate


class Maps:
    def __init__(self, session: SessionModel) -> None:
        self._session = session
        self._drawn: dict[int, Drawn] = {}

    def due(self) -> Track | None:
        """A track whose result has not been drawn as it should be."""
        for track in self._session.lineup.tracks:
            drawn = self._drawn.get(track.id)
            if track.result and (not drawn or drawn.subject != self._subject(track)):
                return track
        for track in self._session.lineup.tracks:
            drawn = self._drawn.get(track.id)
            if drawn and drawn.company != [
                one.subject for one in self._beside(track, drawn.prepared)
            ]:
                return track
        return None

    def draw(self, track: Track) -> Drawn:
        """The slow part. `keep` it when it is sent."""
        subject, result, last = self._subject(track), track.result, self._drawn.get(track.id)
        assert result is not None
        snapshot = result.snapshot
        is_current = last and last.subject == subject
        prepared = last.prepared if last and is_current else self._prepare(track, snapshot)
        others = self._beside(track, prepared)
        # In the maps' order, so that categories get the same colours whichever is being drawn.
        maps = {one.update.track: one.prepared for one in others} | {track.id: prepared}
        order = sorted(maps)
        picture = on_one_scale([maps[id] for id in order])[order.index(track.id)]
        update = MapUpdate(track.id, 0, None, None, picture.shades, None, picture.legend)
        if last:
            rows = np.flatnonzero(picture.shades != last.picture.shades).astype(np.uint32)
            spread = _spread(snapshot, rows) if snapshot.state.step == last.step + 1 else None
            update = update._replace(serial=last.update.serial + 1)
            if spread or 3 * len(rows) <= len(picture.shades):
                patch = picture.shades[rows]
                update = update._replace(
                    base=last.update.serial, rows=rows, shades=patch, spread=spread
                )
        company = [one.subject for one in others]
        return Drawn(subject, prepared, company, snapshot.state.step, picture, update)

    def keep(self, drawn: Drawn) -> None:
        self._drawn = self._drawn | {drawn.update.track: drawn}
        self.forget_closed()

    def forget_closed(self) -> None:
        """As the page does, so that a map which comes back is sent whole."""
        shown = {track.id for track in self._session.lineup.tracks}
        self._drawn = {id: one for id, one in self._drawn.items() if id in shown}

    def whole(self) -> list[MapUpdate]:
        """For a page that has just opened."""
        return [
            drawn.update._replace(base=None, rows=None, shades=drawn.picture.shades, spread=None)
            for drawn in self._drawn.values()
        ]

    def _beside(self, track: Track, prepared: Picture | Unpainted) -> list[Drawn]:
        """The other maps that show this layer's values now."""
        others = (one for one in self._session.lineup.tracks if one is not track)
        return [
            drawn
            for one in (others if isinstance(prepared, Unpainted) else ())
            if (drawn := self._drawn.get(one.id))
            and isinstance(drawn.prepared, Unpainted)
            and drawn.subject == self._subject(one)
        ]

    def _subject(self, track: Track) -> Hashable:
        session = self._session
        if session.is_blind:
            return "blind"
        return (
            track.result and track.result.serial,
            session.layer,
            session.own_layers.get(session.layer),
        )

    def _prepare(self, track: Track, snapshot: Snapshot) -> Picture | Unpainted:
        session = self._session
        blank = np.full(snapshot.task.space.n, shading.GAP_SHADE, dtype=np.uint16)
        if session.is_blind:
            return Picture(blank, BLIND)
        try:
            return layers.prepare(session.layer, snapshot, track.engine, session.own_layers)
        except Exception as error:  # a user's own layer: say so where its colours would be
            return Picture(blank, Legend(f"This layer raised {type(error).__name__}: {error}"))


def _spread(snapshot: Snapshot, rows: np.ndarray) -> Spread | None:
    step, most = snapshot.state.steps[-1], min(snapshot.offers.hops or 0, 255)
    if not most or len(step.rows) != 1 or step.rows[0] < 0 or len(rows) > MOST_ANIMATED:
        return None
    try:
        hops = hop_counts(snapshot.graph, np.array(step.rows), most)[rows]
    except StuckError:
        return None
    return Spread(np.minimum(hops, most).astype(np.uint8), most)


def layout(session: SessionModel) -> Layout:
    kind, points = session.positions.current
    return Layout(kind, np.rint(points * 65535).astype(np.uint16))


def constants() -> Constants:
    return Constants(
        light=palette.colour_table("light"),
        dark=palette.colour_table("dark"),
        levels=palette.LEVELS,
        fades=palette.FADES,
        class_slots=palette.CLASS_SLOTS,
        quantity_slot=palette.QUANTITY,
        gap_shade=shading.GAP_SHADE,
        standings=palette.STANDING_INKS,
    )
