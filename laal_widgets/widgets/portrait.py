"""A small picture of what some widgets show, for wherever there is no kernel."""

import base64
import html
import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from laal_widgets.figures import charts
from laal_widgets.figures.specs import ChartSpec
from laal_widgets.figures.still import Still
from laal_widgets.widgets import stills
from laal_widgets.widgets.context import Context
from laal_widgets.widgets.messages import Options

WIDTH = 900
# In a notebook, as base64, it is a third larger.
MOST_BYTES = 112_000
PICTURED = ("view", "map", "chart")


class Portrait(NamedTuple):
    context: Context
    parts: Sequence[Options]

    @property
    def wanted(self) -> bool:
        hidden = any("picture" in one.hidden for one in self.parts)
        return not hidden and any(one.part in PICTURED for one in self.parts)

    def catch_up(self) -> None:
        """Compute what the picture needs, on this thread."""
        if scheduler := self.context.scheduler:
            scheduler.compute_now(self.context.session.lineup.tracks)
        if any(one.part != "map" for one in self.parts):
            for track in self.context.session.lineup.tracks:
                track.engine.note_all()

    def output(self) -> dict[str, str]:
        """A notebook's output, from the results at hand. It is empty if a map has none."""
        from laal_widgets.figures.bitmap import bitmap  # matplotlib is slow to import

        if not all(track.result for track in self.context.session.lineup.tracks):
            return {}
        maps, plots = self._maps(), self._charts()
        if not maps and not plots:
            return {}
        alone = len(maps) == 1
        image = bitmap(maps, plots, WIDTH // max(len(maps), 2), "light", beside=alone, smooth=alone)
        png, alt = base64.b64encode(_small_png(image)).decode(), _description(maps, plots)
        # Only HTML gives the picture its alt text, and a mark by which the widget hides it.
        tag = f'<img {self.mark} alt="{html.escape(alt)}" style="max-width:100%;height:auto"'
        return {
            "image/png": png,
            "text/html": f'{tag} src="data:image/png;base64,{png}">',
            "text/plain": alt,
        }

    @property
    def mark(self) -> str:
        """What js/src/loader.ts looks for."""
        return f'data-laal-picture="{self.parts[0].session}"'

    def _maps(self) -> list[Still]:
        session = self.context.session
        parts = [one for one in self.parts if one.part in ("view", "map")]
        if not parts:
            return []
        every = stills.map_stills(session, session.layer, "truth" not in parts[0].hidden)
        if any(one.part == "view" for one in parts):
            return every
        # As in the page, a branch that leads takes the place of the run that it came from.
        tracks, lead = session.lineup.tracks, session.lineup.lead
        shown = (track for one in parts for track in tracks[one.learner or 0 :][:1])
        return [every[tracks.index(lead if lead.origin is track else track)] for track in shown]

    def _charts(self) -> list[ChartSpec]:
        session = self.context.session
        if any(one.part == "view" and "charts" not in one.hidden for one in self.parts):
            return stills.usual_charts(session, session.layer)
        series, found = stills.series_so_far(session), []
        for part in (one for one in self.parts if one.part == "chart"):
            subjects = series if part.learner is None else series[part.learner :][:1]
            found += [*filter(None, (charts.chart(part.chart, one, series) for one in subjects))][
                :1
            ]
        return found


def _small_png(image: Image.Image) -> bytes:
    """Fewer colours and then fewer pixels, until it is small enough."""
    while True:
        for colours in (256, 96):
            few = image.quantize(colours, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
            # The paper shares its entry with other pale colours, whose mean would show on a page.
            table, paper = few.getpalette() or [], 3 * int(np.asarray(few)[0, 0])
            few.putpalette([*table[:paper], 255, 255, 255, *table[paper + 3 :]])
            few.save(file := io.BytesIO(), "PNG")
            if file.tell() <= MOST_BYTES:
                return file.getvalue()
        image = image.resize((image.width * 5 // 6, image.height * 5 // 6))


def _description(maps: Sequence[Still], plots: Sequence[ChartSpec]) -> str:
    sentences = [
        f"A map of {len(still.positions):,} points for {still.title}: {', '.join(still.facts)}."
        for still in maps
    ]
    sentences += dict.fromkeys(filter(None, (still.picture.legend.caption for still in maps)))
    return " ".join([*sentences, *(f"A chart: {plot.title}." for plot in plots)])
