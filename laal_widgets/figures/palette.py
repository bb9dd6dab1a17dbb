"""The colours. A point's *shade* is `slot * LEVELS + level`: a hue, and a variation of it.

A class's levels form a grid. Less agreement greys the hue, and less evidence pales it, so that a
contested point and a faint one never look alike.
"""

import colorsys
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Theme = Literal["light", "dark"]

AGREEMENTS, FADES = 8, 16
LEVELS = AGREEMENTS * FADES
CLASS_SLOTS = 80
QUANTITY, ALERT, GAP, CATEGORIES = range(CLASS_SLOTS, CLASS_SLOTS + 4)
"""After the classes: a sequential ramp, a warning, small grey dots, and a layer's categories."""

# Orange and purple stay apart under every kind of colour blindness, and on a washed-out projector.
_CLASSES = {
    "light": "e07b0e 5e3c99 009e73 2f9fe0 c8234f c9b100 17468f e278c0 7a4a1e 7fb82e 00696e 55555f",
    "dark": "ffa033 a68bff 2fd0a0 62c3ff ff5f7e f0e04a 4f7dff ffa6e0 c08a5a a6e04f 20a3a8 d8d8e0",
}
_QUANTITY = {"light": "e9edc9 6cc3b0 2276b4 101f5c", "dark": "2c3a5c 2a7f9e 4fc98f f7f06a"}
_CATEGORIES = "2a7fb8 d1495b 66a61e 8c6d31 17becf e377c2 bcbd22 3b3b8f 8a8a96"
CATEGORY_SLOTS = len(_CATEGORIES.split())
CAUSES = CATEGORIES + CATEGORY_SLOTS
"""The first of the slots of `CAUSE_INKS`."""
_CONTESTED = {"light": "3c414d", "dark": "e4e6ee"}
_GAP = {"light": "9d9da6", "dark": "7c7c88"}
_ALERT = {"light": "d81b3c", "dark": "ff4d6a"}
BACKGROUND = {"light": "#ffffff", "dark": "#16161a"}
INK = {"light": "#17171c", "dark": "#f4f4f7"}

PALEST = 0.26
_GOLDEN_TURN = 0.381966


class Ink(NamedTuple):
    """A colour of a chart, for each theme."""

    light: str
    dark: str


MUTED = Ink("#8a8a96", "#8a8a96")
# A strategy has one colour in every chart, and none is the first two classes' orange or purple.
STRATEGY_INKS = {
    "laal": Ink("#2f66d8", "#6c9bff"),
    "ams": Ink("#d6336c", "#ff6b9d"),
    "ams-loo": Ink("#0b8f78", "#2fd0b0"),
    "auto": Ink("#8f7a00", "#d9c23a"),
    "random": Ink("#74747f", "#a6a6b2"),
}
SPARE_INKS = (
    Ink("#5c8a12", "#a6d84f"),
    Ink("#8a4b2a", "#d29a72"),
    Ink("#0e8fb8", "#4cc9f0"),
    Ink("#b03ab8", "#e58bec"),
    Ink("#24324f", "#d5dcf0"),
    Ink("#c2402a", "#ff8a70"),
)
# Why a row was asked, in greys, which are no class's and no strategy's.
STANDING_INKS = {
    "unreached": Ink("#cfcfd6", "#494953"),
    "faint": Ink("#92929e", "#8a8a96"),
    "contested": Ink("#2b2f3a", "#f0f1f6"),
    "sure": Ink("#b9ad94", "#776d57"),
}
# Blues want exploration, and gold and brown want refinement.
CAUSE_INKS = {
    "unreached": Ink("#72aedc", "#4a7db0"),
    "misled": Ink("#e0447c", "#ff5f94"),
    "undiscovered": Ink("#155fae", "#7ccbff"),
    "border": Ink("#54371c", "#b07d58"),
    "leak": Ink("#d9a400", "#f5d547"),
}


def _rgb(code: str) -> NDArray[np.float64]:
    return np.array(list(bytes.fromhex(code)), dtype=float)


def _class_colour(slot: int, theme: Theme) -> NDArray[np.float64]:
    listed = _CLASSES[theme].split()
    if slot < len(listed):
        return _rgb(listed[slot])
    lightness = (0.36, 0.5, 0.62)[slot % 3] + (0.12 if theme == "dark" else 0)
    channels = colorsys.hls_to_rgb(slot * _GOLDEN_TURN % 1, lightness, 0.62)
    return np.array([255 * channel for channel in channels])


def _grid(colour: NDArray[np.float64], theme: Theme) -> NDArray[np.float64]:
    """(LEVELS, RGB), by agreement and then by evidence. The last is the colour itself."""
    agreement = np.linspace(0, 1, AGREEMENTS)[:, None, None]
    evidence = np.linspace(0, 1, FADES)[None, :, None]
    hue = np.clip((agreement - 0.1) / 0.6, 0, 1)
    # A contest stays visible however little evidence is behind it.
    palest = PALEST + (1 - hue) * (0.6 - PALEST)
    strength = palest + (1 - palest) * evidence
    mixed = hue * colour + (1 - hue) * _rgb(_CONTESTED[theme])
    levels: NDArray[np.float64] = strength * mixed + (1 - strength) * _rgb(BACKGROUND[theme][1:])
    return levels.reshape(LEVELS, 3)


@cache
def colour_table(theme: Theme) -> NDArray[np.uint8]:
    """(shades, RGB)."""
    stops = np.array([_rgb(code) for code in _QUANTITY[theme].split()])
    places = np.linspace(0, len(stops) - 1, LEVELS)
    ramp = np.column_stack([np.interp(places, range(len(stops)), channel) for channel in stops.T])
    causes = (getattr(ink, theme)[1:] for ink in CAUSE_INKS.values())
    plain = (_ALERT[theme], _GAP[theme], *_CATEGORIES.split(), *causes)
    slots = [
        *(_grid(_class_colour(slot, theme), theme) for slot in range(CLASS_SLOTS)),
        ramp,
        *(np.tile(_rgb(code), (LEVELS, 1)) for code in plain),
    ]
    return np.round(np.concatenate(slots)).astype(np.uint8)


def css(shade: int, theme: Theme) -> str:
    return f"#{bytes(colour_table(theme)[shade]).hex()}"


def own_shade(slot: int) -> int:
    """A slot's colour at full strength."""
    return slot * LEVELS + LEVELS - 1
