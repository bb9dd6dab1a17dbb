"""One map at one step, for the exports that have no front end."""

from typing import NamedTuple

from laal_widgets.arrays import Floats, Ints
from laal_widgets.figures import palette
from laal_widgets.figures.painting import Key, Picture
from laal_widgets.figures.shading import GAP_SHADE

MOST_LISTED = 10


class Still(NamedTuple):
    title: str
    facts: list[str]
    ink: palette.Ink
    positions: Floats
    """(n, 2) within the unit square, y upwards."""
    picture: Picture
    answered: Ints
    answer_shades: Ints
    query: int | None
    radius: tuple[float, float] | None
    """Across and up, round the query."""
    classes: list[Key]
    borders: Floats | None
    """(lines, 4): where the true classes meet."""

    @property
    def caption(self) -> str:
        return " · ".join([self.title, *self.facts])

    def legend_keys(self) -> list[Key]:
        """The legend, as the widget has it."""
        legend = self.picture.legend
        keys = [*(self.classes[:MOST_LISTED] if legend.hues != "other" else ()), *legend.keys]
        if legend.hues == "belief" and self.classes:
            first = self.classes[0].shade + 1 - palette.LEVELS
            keys.append(Key("faint", first + palette.LEVELS - palette.FADES))
            keys.append(Key("contested", first + palette.FADES - 1))
        if legend.ramp:
            first = palette.QUANTITY * palette.LEVELS
            keys += [Key(legend.ramp.low, first), Key(legend.ramp.high, first + palette.LEVELS - 1)]
        return [*keys, Key(legend.gap, GAP_SHADE)] if legend.gap else keys
